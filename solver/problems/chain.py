"""The maximum of a nearest-neighbour NK landscape, by dynamic programming along its chain."""

import numpy as np

# About a second's work; a position costs at least `_POSITION_CELLS`.
_MAX_CELLS = 2**29
_POSITION_CELLS = 2**11


def chain_maximum(values: np.ndarray, size: int, k: int, step: int, wraps: bool) -> float | None:
    """Row t of `values` reads k + 1 bits from position t * step. None if it would take too long.

    `best[f, w]` is the most that the tables so far give when the first k bits are f (one row
    serves if nothing wraps) and the k bits from this position on are w.
    """
    states = 1 << k
    if size * max(_POSITION_CELLS, states * (states if wraps else 1)) > _MAX_CELLS:
        return None
    best = np.where(np.eye(states), 0.0, -np.inf) if wraps else np.zeros((1, states))
    for position in range(size):
        best = best.repeat(2, axis=1)
        if position % step == 0:
            missing = 0 if wraps else max(0, position + k + 1 - size)
            best += values[position // step, : 2 * states >> missing].repeat(1 << missing)
        best = np.maximum(best[:, :states], best[:, states:])
    return float(best.diagonal().max() if wraps else best.max())
