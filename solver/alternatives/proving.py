"""Asking a solver whether any good solution has certain values."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solver.alternatives.search import fitness_bound, solve_above
from solver.problems.constraints import Constraints
from solver.problems.holding import hold
from solver.problems.mixed import Domains, MixedProblem
from solver.problems.problem import Problem
from solver.runtime.progress import Progress
from solver.search.settings import Settings

# By a variable's place, its lowest and highest value.
Ranges = Mapping[int, tuple[float, float]]
# A bound must miss the value by this share, which is more than HiGHS's rounding.
_MARGIN = 1e-6


class Verdict(NamedTuple):
    """Neither, if the time ran out."""

    is_impossible: bool
    example: np.ndarray | None


def any_as_good(
    problem: Problem,
    ranges: Ranges,
    value: float,
    start: np.ndarray,
    seconds: float,
    progress: Progress,
) -> Verdict:
    """Whether a solution within these ranges is worth `value`, or better."""
    narrow: Problem
    if isinstance(problem, MixedProblem):
        lower, upper = _narrowed(problem, ranges)
        narrow = replace(
            problem, optimum=None, domains=Domains(lower, upper, problem.domains.is_integer)
        )
        start = start.clip(lower[: len(start)], upper[: len(start)])
    else:
        narrow = hold(problem, {problem.names[at]: max(low, 0) for at, (low, _) in ranges.items()})
    floor = problem.sign * value - (0.5 if problem.is_whole else _MARGIN * max(1, abs(value)))
    settings = Settings(time_limit=seconds, target=value, start=narrow.space.plain(start))
    result = solve_above(narrow, floor, settings, progress)
    if result.best is not None and problem.sign * result.best > floor:
        return Verdict(False, result.point)
    return Verdict(bool(fitness_bound(problem, result) <= floor), None)


def one_row_forbids(problem: Problem, rows: Constraints, ranges: Ranges) -> bool:
    """Whether some row cannot hold within these ranges, whatever its other variables are."""
    lower, upper = _narrowed(problem, ranges)
    entries = np.flatnonzero(rows.variables == next(iter(ranges)))
    for row in (rows.starts.searchsorted(entries, "right") - 1).tolist():
        span = np.arange(rows.starts[row], rows.starts[row + 1])
        span = span[rows.coefficients[span] != 0]
        ends = rows.coefficients[span] * [lower[rows.variables[span]], upper[rows.variables[span]]]
        least, most, slack = ends.min(axis=0).sum(), ends.max(axis=0).sum(), rows.tolerances[row]
        if least > rows.upper[row] + slack or most < rows.lower[row] - slack:
            return True
    return False


def _narrowed(problem: Problem, ranges: Ranges) -> tuple[np.ndarray, np.ndarray]:
    lower, upper = np.zeros(problem.size), np.ones(problem.size)
    if isinstance(problem, MixedProblem):
        lower, upper = problem.domains.lower.copy(), problem.domains.upper.copy()
    for at, (low, high) in ranges.items():
        lower[at], upper[at] = max(lower[at], low), min(upper[at], high)
    return lower, upper
