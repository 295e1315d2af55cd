"""Learning where interactions tend to be, so that group tests look there first."""

import numpy as np

from solver.functions.archive import bits_of, members
from solver.problems.walsh import Terms

# Hinted or not; a usual gap between indices or not; and four degrees of nearness.
_KINDS = 16
# A gap between indices is usual once this many partners had it, as the neighbours in a grid do.
_PARTNERS_AT_USUAL_GAP = 3


class Partners:
    """The chance that two variables interact, by how often pairs of their kind have done so."""

    def __init__(self, neighbours: list[int], hints: Terms | None) -> None:
        self._neighbours, self._size = neighbours, len(neighbours)
        self._hinted = [0] * self._size
        for first, second in hints.pairs() if hints else ():
            self._hinted[first] |= 1 << second
            self._hinted[second] |= 1 << first
        self._gaps = np.zeros(self._size, np.int64)
        self._hits = np.full(_KINDS, 0.5)
        # Imagined trials make pairs that are close or hinted likelier at first.
        self._trials = np.array(
            [self._size / 6 + 1, self._size / 12 + 1, 3, 1] + [2, 2, 1, 1] + [1] * 8
        )

    def kinds(self, variable: int, others: np.ndarray) -> np.ndarray:
        once = twice = further = 0
        for neighbour in members(self._neighbours[variable]):
            twice |= once & self._neighbours[neighbour]
            once |= self._neighbours[neighbour]
        for second in members(once)[:64]:
            further |= self._neighbours[second]
        nearness = sum(self._among(mask, others) for mask in (further | once, once, twice))
        is_usual = self._gaps[np.abs(others - variable)] >= max(
            _PARTNERS_AT_USUAL_GAP, self._gaps.max() / 4
        )
        return nearness + 4 * is_usual + 8 * self._among(self._hinted[variable], others)

    def chances(self, kinds: np.ndarray) -> np.ndarray:
        return (self._hits / self._trials)[kinds]

    def note_strangers(self, kinds: np.ndarray) -> None:
        self._trials += np.bincount(kinds, minlength=_KINDS)

    def note_partner(self, kind: int, gap: int) -> None:
        self._hits[kind] += 1
        self._trials[kind] += 1
        self._gaps[gap] += 1

    def _among(self, mask: int, others: np.ndarray) -> np.ndarray:
        return bits_of(mask, self._size)[others].astype(np.int64)
