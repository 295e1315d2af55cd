"""The derivation operator on many packed sets at once."""

import numpy as np

from solver.runtime.bits import ONE, lowest_bit, pack_rows
from solver.runtime.kernel import kernel


def pack_columns(incidence: np.ndarray) -> np.ndarray:
    """Each attribute's extent as a bitset."""
    return pack_rows(np.ascontiguousarray(incidence.T))


def derive(sets: np.ndarray, rows: np.ndarray, width: int) -> np.ndarray:
    """For each set, the intersection of its members' rows, which are `width` bits long."""
    shared = np.repeat(pack_rows(np.ones((1, width), bool)), len(sets), axis=0)
    _intersect(np.ascontiguousarray(sets), rows, shared)
    return shared


@kernel
def _intersect(sets: np.ndarray, rows: np.ndarray, shared: np.ndarray) -> None:
    """The prime operator, as an AND of bitsets over each set's members."""
    for index in range(len(sets)):
        for word in range(sets.shape[1]):
            members = sets[index, word]
            while members:
                member = 64 * word + lowest_bit(members)
                members &= members - ONE
                for place in range(rows.shape[1]):
                    shared[index, place] &= rows[member, place]
