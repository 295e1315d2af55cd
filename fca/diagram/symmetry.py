"""Mirror symmetries of an order: automorphisms that are their own inverse."""

import numpy as np

_MOST_STEPS = 400


def mirrors(members: np.ndarray, kinds: np.ndarray, count: int) -> list[np.ndarray]:
    """Up to `count` ways to pair off a set representation's sets, each moving most of the nodes.

    `members` is (sets, nodes), and only sets of equal `kinds` may swap.
    """
    overlaps = members.astype(np.float32) @ members.T.astype(np.float32)
    profiles = np.column_stack([kinds, overlaps.diagonal(), np.sort(overlaps, axis=1)])
    colours = np.unique(profiles, axis=0, return_inverse=True)[1].ravel()
    nodes = {node.tobytes() for node in members.T}
    found: dict[bytes, np.ndarray] = {}
    for seed in range(count if colours.max() + 1 < len(colours) else 0):
        pairing = _pairing(overlaps, colours, np.random.default_rng(seed))
        if pairing is None or {node.tobytes() for node in members[pairing].T} != nodes:
            continue
        # The nodes that stay must all stand on the axis.
        if 2 * np.count_nonzero((members[pairing] != members).any(axis=0)) >= len(nodes) - 2:
            found[pairing.tobytes()] = pairing
    return list(found.values())


def _pairing(
    overlaps: np.ndarray, colours: np.ndarray, random: np.random.Generator
) -> np.ndarray | None:
    """Backtracking for an involution that keeps all overlaps; a set stays put only if it must."""
    partial = [np.full(len(colours), -1)]
    for _ in range(_MOST_STEPS):
        if not partial:
            return None
        image = partial.pop()
        done, free = np.flatnonzero(image >= 0), np.flatnonzero(image < 0)
        if not len(free):
            return image
        first, others = free[0], random.permutation(free[1:])
        for other in (first, *others[colours[others] == colours[first]]):
            if np.array_equal(overlaps[first, done], overlaps[other, image[done]]):
                partial.append(image.copy())
                partial[-1][[first, other]] = other, first
    return None
