"""A problem without some of its solutions, so that solving it gives the next best."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from solver.problems.constraints import Constraints
from solver.problems.holding import with_hard_clauses
from solver.problems.mixed import Domains, MixedProblem
from solver.problems.problem import Problem
from solver.problems.terms import Tables

# How far an integer may stray from the known values. With more, HiGHS's tolerance of 10^-6 on a
# switch would come near to a whole step of the integer that it governs.
_REACH = 10_000

Row = tuple[dict[int, float], float | None, float | None]


class Remainder(NamedTuple):
    """The user's variables keep their places."""

    near: Problem
    # Holds what `near` leaves out, where integers stray far; None if it leaves out nothing.
    far: Problem | None = None
    # An integer without a lower bound may stray where neither looks.
    is_all: bool = True


def without(problem: Problem, solutions: Sequence[np.ndarray]) -> Remainder:
    """Each solution is ruled out, whatever the values of its reals and auxiliary variables."""
    problem = replace(problem, optimum=None, held={}, names=(), distances=None)
    if isinstance(problem, MixedProblem):
        return _without_mixed(problem, np.array(solutions)[:, : problem.shown])
    shown, count = problem.shown, len(solutions)
    unlike = np.concatenate([1 - solution[:shown] for solution in solutions])
    variables = np.tile(np.arange(shown), count)
    return Remainder(with_hard_clauses(problem, np.full(count, shown), variables, unlike))


def _without_mixed(problem: MixedProblem, points: np.ndarray) -> Remainder:
    """An integer at a bound can only move inwards. Another gets a switch for each direction."""
    own = problem.domains.first(problem.shown)
    lower, upper, is_integer = own.lower, own.upper, own.is_integer
    is_inside = is_integer & (lower < points) & (points < upper)
    needs_switch = is_inside.any(axis=0)
    least = np.where(needs_switch, np.maximum(lower, points.min(axis=0) - _REACH), lower)
    most = np.where(needs_switch, np.minimum(upper, points.max(axis=0) + _REACH), upper)
    switches: dict[tuple[int, float, int], int] = {}
    rows: list[Row] = []
    for point, inside in zip(points, is_inside, strict=True):
        signs = np.where(point == lower, 1.0, -1.0) * (is_integer & ~inside)
        places = np.flatnonzero(signs)
        terms = dict(zip(places.tolist(), signs[places].tolist(), strict=True))
        for at in np.flatnonzero(inside).tolist():
            for way in (1, -1):
                terms[switches.setdefault((at, point[at], way), len(own) + len(switches))] = 1.0
        rows.append((terms, 1 + float(signs @ point), None))
    for (at, value, way), switch in switches.items():
        end = least[at] if way > 0 else most[at]
        rows.append(({at: way, switch: -(abs(value - end) + 1)}, way * end, None))
    near = _with_switches(problem, least, most, len(switches))
    strays = np.flatnonzero(most < upper)
    is_all = bool((least == lower).all())
    if not (len(strays) and is_all):
        return Remainder(_with_rows(near, rows), None, is_all)
    total = float(lower[strays].sum() + (most - lower)[strays].min())
    far = _with_rows(problem, [(dict.fromkeys(strays.tolist(), 1.0), total, None)])
    return Remainder(_with_rows(near, rows), far)


def _with_switches(
    problem: MixedProblem, least: np.ndarray, most: np.ndarray, count: int
) -> MixedProblem:
    """They go between the user's variables, which get these bounds, and the products."""
    shown, domains = problem.shown, problem.domains

    def moved(part: Any) -> Any:
        return replace(part, variables=part.variables + np.int32(count) * (part.variables >= shown))

    ones = np.ones(count)
    return replace(
        problem,
        size=problem.size + count,
        tables=moved(
            Tables(problem.tables.starts, problem.tables.variables, problem.tables.values)
        ),
        constraints=moved(problem.constraints),
        domains=Domains(
            np.concatenate([least, 0 * ones, domains.lower[shown:]]),
            np.concatenate([most, ones, domains.upper[shown:]]),
            np.insert(domains.is_integer, shown, ones > 0),
        ),
    )


def _with_rows(problem: MixedProblem, rows: list[Row]) -> MixedProblem:
    own = replace(problem.constraints, names=())
    names = [f"added {number}" for number in range(len(rows))]
    return replace(problem, constraints=own.joined(Constraints.of(rows, names)))
