"""The value to aim for on an instance that states no optimum."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from solver.experience.bias import Bias
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS
from solver.search.optimiser import Optimiser
from solver.search.result import Point, Result
from solver.search.run import solve
from solver.search.settings import Settings

# A population keeps doubling, so its steps are limited by their evaluations too.
_EVALUATIONS_A_STEP = 100


class Target(NamedTuple):
    # None if no algorithm found a valid solution.
    value: float | None
    is_optimum: bool


def best_known(problem: AnyProblem, limits: Settings, progress: Progress) -> Target:
    """The optimum if it is stated or can be proved, else the best that any algorithm finds.

    Each algorithm gets the seed, time limit and generations of `limits`.
    """
    if problem.optimum is not None:
        return Target(problem.optimum, True)
    values = []
    searches = (one for one in ALGORITHMS.values() if not one.is_paper)
    for algorithm in sorted(searches, key=lambda one: not one.is_exact):
        settings = replace(limits, algorithm=algorithm.name)
        budget = algorithm.shows_model and _EVALUATIONS_A_STEP * (limits.generations or 0)
        # An algorithm refuses what is beyond it.
        with suppress(InputError):
            result = solve_within(problem, settings, None, progress, budget)
            if result.proved:
                return Target(result.best, True)
            if result.best is not None:
                values.append(result.best)
    return Target(max(values, key=lambda value: problem.sign * value, default=None), False)


def solve_within(
    problem: AnyProblem,
    settings: Settings,
    bias: Bias | None,
    progress: Progress,
    evaluations: int | None,
) -> Result:
    """A silent run that ends after the step that spends its evaluations, or raises `Cancelled`."""

    def end_at_budget(point: Point, optimiser: Optimiser) -> None:
        if evaluations and point.evaluations >= evaluations:
            optimiser.finished = True

    result = solve(problem, settings, bias, progress.silent(), end_at_budget)
    progress.check()
    return result
