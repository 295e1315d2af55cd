"""A quick proof that a lattice is too large, so that it is refused before memory goes into it.

Random walks down from the top set one bit for the hash of each extent that they meet, as in linear
counting. Different bits are different concepts, so the count never refuses a lattice that fits.
"""

import numpy as np

from fca.context.derivation import pack_columns
from fca.lattice.extents import Extents, all_objects, narrow, similar_together
from solver.runtime.clock import work_time
from solver.runtime.kernel import inline, kernel
from solver.runtime.progress import Progress
from solver.runtime.random import random_below, random_state

_PATIENCE_SECONDS = 0.25
_DEPTHS = 64
_WORDS_A_ROUND = 4_000_000
_WORDS_A_CONCEPT = 400
# Where one concept is new, its siblings are likely to be: a find earns more tries.
_ATTRIBUTES_A_RETRY = 16
_MARK_BITS = 27
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class ConceptCountBound:
    """Stands by while a search runs, and counts once if the search turns out to be long."""

    def __init__(self, incidence: np.ndarray, min_support: int, limit: int) -> None:
        self._question = incidence, min_support, limit
        self._due = work_time() + _PATIENCE_SECONDS

    def exceeds_limit(self, progress: Progress) -> bool:
        if work_time() < self._due:
            return False
        self._due = np.inf
        return surely_exceeds(*self._question, progress)


def surely_exceeds(incidence: np.ndarray, min_support: int, limit: int, progress: Progress) -> bool:
    """Walk until more than `limit` concepts are seen, or the rest would take too long."""
    if 0 in incidence.shape:
        return False
    columns = pack_columns(incidence[similar_together(incidence)])
    extents, state = all_objects(len(incidence), _DEPTHS + 1), random_state(0)
    marks = np.zeros(2 ** (_MARK_BITS - 3), np.uint8)
    least = max(1, min(min_support, len(incidence) + 1))
    seen = 0
    while seen <= limit:
        progress.check()
        new = _walk(columns, extents, least, _WORDS_A_ROUND, state, marks)
        seen += new
        if (limit + 1 - seen) * _WORDS_A_ROUND > new * (limit + 1) * _WORDS_A_CONCEPT:
            break
    return seen > limit


@kernel
def _walk(
    columns: np.ndarray,
    extents: Extents,
    min_support: int,
    words: int,
    state: np.ndarray,
    marks: np.ndarray,
) -> int:
    """Random descents for about so many word operations; returns the number of new marks."""
    new = 0
    while words > 0:
        support = 64 * columns.shape[1] + 1
        for depth in range(_DEPTHS):
            # The top is soon known by heart, so deeper concepts get more tries.
            onward = -1
            tries = 2 + 4 * depth
            while tries:
                tries -= 1
                attribute = random_below(state, len(columns))
                words -= extents.lengths[depth] + 8
                if min_support <= narrow(extents, depth, columns, attribute) < support:
                    onward = attribute
                    if _mark(extents, depth + 1, marks):
                        new += 1
                        tries = max(tries, len(columns) // _ATTRIBUTES_A_RETRY)
            if onward < 0:
                break
            support = narrow(extents, depth, columns, onward)
    return new


@inline
def _mark(extents: Extents, depth: int, marks: np.ndarray) -> bool:
    code = _MIXER
    for index in range(extents.lengths[depth]):
        word = extents.words[depth, index]
        spread = (word ^ word >> np.uint64(32)) * (
            _MIXER + np.uint64(2 * extents.places[depth, index])
        )
        code += (spread ^ spread >> np.uint64(29)) * _MIXER
    place = np.int64(code >> np.uint64(64 - _MARK_BITS))
    is_new = not marks[place >> 3] >> (place & 7) & 1
    marks[place >> 3] |= 1 << (place & 7)
    return is_new
