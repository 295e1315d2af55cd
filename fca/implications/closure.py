"""Closing sets of attributes under implications."""

import numpy as np

from solver.runtime.bits import ZERO
from solver.runtime.kernel import kernel


def close(sets: np.ndarray, premises: np.ndarray, closures: np.ndarray) -> np.ndarray:
    """Each packed set with all that the packed implications conclude from it."""
    closed = sets.copy()
    _close(closed, np.ascontiguousarray(premises), np.ascontiguousarray(closures))
    return closed


@kernel
def _close(sets: np.ndarray, premises: np.ndarray, closures: np.ndarray) -> None:
    """Forward chaining to a fixed point."""
    for index in range(len(sets)):
        gained = True
        while gained:
            gained = False
            for rule in range(len(premises)):
                missing = ZERO
                for word in range(sets.shape[1]):
                    missing |= premises[rule, word] & ~sets[index, word]
                if not missing:
                    for word in range(sets.shape[1]):
                        gained |= closures[rule, word] & ~sets[index, word] != ZERO
                        sets[index, word] |= closures[rule, word]
