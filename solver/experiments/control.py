"""The control that learns nothing: a fixed cut-off on the distance between linked variables."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from solver.problems.problem import AnyProblem
from solver.problems.strengths import HORIZON, strongest_pairs

# In edges. In most graphs, the last already cuts next to nothing that a model would link.
_GRAPH_CUTOFFS = [1.0, 2.0, 3.0, 4.0]
# In any other distance, the cut-offs leave a typical variable about this many others.
_NEIGHBOURS = np.array([4, 8, 16, 32])


def measured_by_strength(problem: AnyProblem) -> AnyProblem:
    """With those distances as its matrix, which is what a cut-off goes by."""
    first, second, bits = strongest_pairs(problem.known_terms, HORIZON)
    distances = np.full((problem.size, problem.size), np.inf)
    np.fill_diagonal(distances, 0)
    distances[first, second] = bits
    return replace(problem, distances=distances)


def cutoffs_for(problem: AnyProblem) -> list[float]:
    if problem.distances is None:
        return _GRAPH_CUTOFFS
    ordered = np.sort(problem.distances, axis=1)[:, _NEIGHBOURS.clip(max=problem.size - 1)]
    usable = np.median(ordered, axis=0).clip(np.finfo(float).tiny, np.finfo(float).max)
    return [float(cutoff) for cutoff in usable]


def best_cutoff(training: Iterable[Mapping[str, Any]]) -> int | None:
    """The place of the cut-off that failed least often, and then took the least CPU time.

    `training` holds the results of the learning step, each with a trial of every cut-off.
    """
    trials = [learned["cutoffs"] for learned in training if "cutoffs" in learned]
    if not trials:
        return None

    def demerit(place: int) -> tuple[int, float]:
        solved = [own[place]["cpu_seconds"] for own in trials if "failure" not in own[place]]
        return -len(solved), sum(map(math.log, filter(None, solved)))

    return min(range(len(trials[0])), key=demerit)
