"""A problem's interactions, and where to draw them."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from solver.inspection.effects import Effects
from solver.inspection.interactions import Interactions, Pairs, read_structure, sets_of, tightness
from solver.inspection.layout import lay_out
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress

# A drawing is a blob if it has more lines than can be followed, and they would cover it: their
# summed length, with the drawing's side as 1, is this many times the root of the variables.
_FEW_LINES = 150
_MOST_INK = 6


class ProblemPicture(NamedTuple):
    interactions: Interactions
    # (variables, 2); None if there is no graph to draw.
    places: np.ndarray | None

    @property
    def is_blob(self) -> bool:
        lines = self.interactions.pairs
        # Wide sets are drawn as chains; where those are all there is, every pair would be a line.
        is_all_wide = self.interactions.wide.nnz >= len(lines.first) > 0
        return self.places is not None and (is_all_wide or is_blob(self.places, lines))


# Every view of a problem draws it the same way.
_pictures: WeakKeyDictionary[AnyProblem, ProblemPicture] = WeakKeyDictionary()
_structures: WeakKeyDictionary[AnyProblem, tuple[Interactions, Effects] | None] = (
    WeakKeyDictionary()
)


def structure_of(problem: AnyProblem) -> tuple[Interactions, Effects] | None:
    if problem not in _structures:
        _structures[problem] = read_structure(problem.known_terms)
    return _structures[problem]


def declared_interactions(problem: AnyProblem) -> Interactions | None:
    """A function's subsets, which are taken at their word."""
    sets = sets_of(*problem.scopes(), problem.size)
    return Interactions.within(sets, tightness(sets)) if sets.nnz else None


def picture_problem(problem: AnyProblem, progress: Progress) -> ProblemPicture:
    if problem not in _pictures:
        structure, places = structure_of(problem), None
        found = structure[0] if structure else Interactions.too_large(problem.size)
        if structure and (
            drawn := declared_interactions(problem) if problem.counts_calls else found
        ):
            found, places = drawn, lay_out(drawn.pairs.matrix(problem.size), progress)
        _pictures[problem] = ProblemPicture(found, places)
    return _pictures[problem]


def is_blob(places: np.ndarray, lines: Pairs) -> bool:
    ink = np.linalg.norm(places[lines.first] - places[lines.second], axis=1).sum()
    room = _MOST_INK * np.ptp(places, axis=0).max() * np.sqrt(len(places))
    return len(lines.first) > _FEW_LINES and bool(ink > room)
