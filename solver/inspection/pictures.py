"""All that the views of a problem and of a run's models need, worked out in one job."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from solver.inspection.histogram import DistanceHistogram
from solver.inspection.interactions import MOST_VARIABLES, Interactions
from solver.inspection.layout import lay_out
from solver.inspection.linkage import Dependencies, Linkage
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress

if TYPE_CHECKING:
    from solver.experience.split_statistics import SplitStatistics


class ProblemPicture(NamedTuple):
    interactions: Interactions
    # (variables, 2); None if there is no graph to draw.
    places: np.ndarray | None


class ModelPicture(NamedTuple):
    linkage: Linkage
    # By the problem's graph, or where that is unknown by the links found; None if too large.
    places: np.ndarray | None
    # The groups of two or more variables.
    groups: list[np.ndarray]
    # None where the problem's graph is unknown.
    histogram: DistanceHistogram | None


# Every view of a problem draws it the same way.
_pictures: WeakKeyDictionary[AnyProblem, ProblemPicture] = WeakKeyDictionary()


def picture_problem(problem: AnyProblem, progress: Progress) -> ProblemPicture:
    if problem not in _pictures:
        interactions, places = Interactions.of(problem), None
        if interactions.graph is not None:
            places = lay_out(interactions.pairs.matrix(problem.size), progress)
        _pictures[problem] = ProblemPicture(interactions, places)
    return _pictures[problem]


def picture_models(
    problem: AnyProblem,
    models: Sequence[Dependencies],
    bias: "SplitStatistics | None",
    progress: Progress,
    last_counts: bool = False,
) -> ModelPicture:
    interactions, places = picture_problem(problem, progress)
    linkage = Linkage.of(interactions, models, last_counts)
    progress.check()
    if places is None and problem.size <= MOST_VARIABLES:
        places = lay_out(linkage.network(None).links.matrix(problem.size), progress)
    histogram = DistanceHistogram.of(linkage, bias) if interactions.graph else None
    return ModelPicture(linkage, places, linkage.groups, histogram)
