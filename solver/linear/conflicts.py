"""A minimal set of constraints and bounds that cannot hold together, by a deletion filter."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import highspy
import numpy as np
from scipy import sparse

from solver.constrained.highs_server import loaded
from solver.constrained.lockstep import pauses
from solver.linear.program import LinearProgram
from solver.problems.explanation import Explanation
from solver.problems.problem import Problem
from solver.proofs.simplex import IN_STEPS, pivots_to_the_end
from solver.search import costs
from solver.search.result import Conflict

# The nanoseconds after which the search for a smaller set is given up.
_MOST_WORK = 5e9
# Without its bound, an integer may go this much further; with none, branching might never end.
_LOOSENING = 1000
# A bound stays listed if these nanoseconds do not show that the conflict stands without it.
_MOST_WORK_A_BOUND = 5e7
# A row with a smaller share of the LP's proof is there only by rounding.
_LEAST_MULTIPLIER = 1e-9


class _GivenUp(Exception):
    pass


def find_conflict(problem: Problem, should_stop: Callable[[], bool]) -> Conflict:
    """For a problem that is infeasible."""
    program, clauses = LinearProgram.of(problem), problem.clauses
    first_bound = len(program.row_lower)
    program, bounds = _with_bounds_as_rows(replace(program, prices=0 * program.prices), problem)
    # The clauses that tie a product to its factors are not the user's, and always stay.
    explanation = Explanation(problem, np.zeros(problem.size))
    is_own = np.append(
        np.ones(len(problem.constraints), bool), explanation.hard_clauses[clauses.hard]
    )
    own = np.append(np.flatnonzero(is_own), first_bound + np.arange(len(bounds)))
    ties, work = np.setdiff1d(np.arange(len(program.row_lower)), own), 0.0
    size, rows = len(program.prices), int(is_own.sum())
    kept, is_minimal = np.arange(len(own)), False

    def spend(more: float) -> None:
        nonlocal work
        if (work := work + more) > _MOST_WORK or should_stop():
            raise _GivenUp

    def clash(some: np.ndarray, patience: float = math.inf) -> bool:
        part = program.with_rows(np.append(own[some], ties))
        used = np.isin(np.arange(size), np.append(part.matrix.indices, 0))
        part = part.part(used, program.domains.nearest(np.zeros(size)))
        with closing(pauses(part.job({}), should_stop)) as reports:
            for report in reports:
                if report.solution is not None or report.lower == math.inf:
                    spend(report.work + costs.PART + costs.PART_LOADED_ENTRY * part.entries)
                    return report.solution is None
                spend(report.work)
                if (patience := patience - report.work) < 0:
                    return False
        raise _GivenUp

    def thin(first: int, patience: float) -> None:
        """Try leaving out ever fewer at a time, until each from this place on is needed."""
        nonlocal kept
        width = 2 * (len(kept) - first)
        while width > 1:
            width, at = math.ceil(width / 2), first
            while at < len(kept):
                if clash(fewer := np.delete(kept, slice(at, at + width)), patience):
                    kept = fewer
                else:
                    at += width

    def in_order(some: np.ndarray) -> np.ndarray:
        """The rows, and then the bounds of their variables."""
        named, limits = some[some < rows], some[some >= rows]
        bounded, read = (program.matrix[own[each]].indices for each in (limits, named))
        return np.append(named, limits[np.isin(bounded, read)])

    try:
        simplex = loaded(program.job(IN_STEPS), relaxed=True)
        for pivots in pivots_to_the_end(simplex):
            spend(costs.pivots(pivots, program.entries))
        if simplex.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
            # Farkas's lemma names the rows that even fractions cannot satisfy.
            ray = np.abs(simplex.getDualRay()[2])[own]
            named = np.flatnonzero(ray > _LEAST_MULTIPLIER * ray.max(initial=0))
            kept = named if clash(named) else kept
        limits = kept[kept >= rows]
        kept = np.append(limits, kept[kept < rows])
        thin(len(limits), math.inf)
        kept = in_order(kept)
        thin(int((kept < rows).sum()), _MOST_WORK_A_BOUND)
        is_minimal = True
    except _GivenUp:
        if len(kept) == len(own):
            return Conflict()
    listed = in_order(kept).tolist()
    names = (explanation.row_name(at) if at < rows else bounds[at - rows] for at in listed)
    return Conflict(tuple(names), is_minimal)


def _with_bounds_as_rows(
    program: LinearProgram, problem: Problem
) -> tuple[LinearProgram, list[str]]:
    """And those rows' names. That a variable is a bit or not negative goes without saying."""
    domains = program.domains
    is_free = np.arange(len(domains)) < problem.shown
    is_free &= np.array(domains.types) != "bit"
    # The ties of a product rest on its factors' bounds.
    is_free[problem.definitions.variables] = False
    has_lower = is_free & np.isfinite(domains.lower) & (domains.lower != 0)
    has_upper = is_free & np.isfinite(domains.upper)
    lower, upper = domains.lower[has_lower], domains.upper[has_upper]
    columns = np.append(np.flatnonzero(has_lower), np.flatnonzero(has_upper))
    ends = [f"≥ {end:.15g}" for end in lower] + [f"≤ {end:.15g}" for end in upper]
    room = np.where(domains.is_integer, _LOOSENING, np.inf)
    loosened = (
        domains.lower - np.where(has_lower, room, 0),
        domains.upper + np.where(has_upper, room, 0),
    )
    rows = sparse.eye_array(len(domains), format="csr")[columns]
    return replace(
        program,
        domains=replace(domains, lower=loosened[0], upper=loosened[1]),
        matrix=sparse.vstack([program.matrix, rows], format="csr"),
        row_lower=np.concatenate([program.row_lower, lower, upper - np.inf]),
        row_upper=np.concatenate([program.row_upper, lower + np.inf, upper]),
    ), [f"{problem.names[at]} {end}" for at, end in zip(columns.tolist(), ends, strict=True)]
