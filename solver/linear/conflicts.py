"""A minimal set of constraints that cannot hold together, by a deletion filter."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import highspy
import numpy as np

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
# A row with a smaller share of the LP's proof is there only by rounding.
_LEAST_MULTIPLIER = 1e-9


class _GivenUp(Exception):
    pass


def find_conflict(problem: Problem, should_stop: Callable[[], bool]) -> Conflict:
    """For a problem that is infeasible. Variables keep their bounds and types throughout."""
    program, clauses = LinearProgram.of(problem), problem.clauses
    program = replace(program, prices=0 * program.prices)
    # The clauses that tie a product to its factors are not the user's, and always stay.
    explanation = Explanation(problem, np.zeros(problem.size))
    is_own = np.append(
        np.ones(len(problem.constraints), bool), explanation.hard_clauses[clauses.hard]
    )
    own, ties, work = np.flatnonzero(is_own), np.flatnonzero(~is_own), 0.0

    def spend(more: float) -> None:
        nonlocal work
        if (work := work + more) > _MOST_WORK or should_stop():
            raise _GivenUp

    def clash(rows: np.ndarray) -> bool:
        part = program.with_rows(np.append(own[rows], ties))
        used = np.isin(np.arange(problem.size), part.matrix.indices) | (
            np.arange(problem.size) == 0
        )
        part = part.part(used, program.domains.nearest(np.zeros(problem.size)))
        with closing(pauses(part.job({}), should_stop)) as reports:
            for report in reports:
                if report.solution is not None or report.lower == math.inf:
                    spend(report.work + costs.PART + costs.PART_LOADED_ENTRY * part.entries)
                    return report.solution is None
                spend(report.work)
        raise _GivenUp

    kept, is_minimal = np.arange(len(own)), False
    try:
        simplex = loaded(program.job(IN_STEPS), relaxed=True)
        for pivots in pivots_to_the_end(simplex):
            spend(costs.pivots(pivots, program.entries))
        if simplex.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
            # Farkas's lemma names the rows that even fractions cannot satisfy.
            ray = np.abs(simplex.getDualRay()[2])[own]
            named = np.flatnonzero(ray > _LEAST_MULTIPLIER * ray.max(initial=0))
            kept = named if clash(named) else kept
        # Try leaving out ever fewer rows at a time, until each single one is needed.
        width = len(kept)
        while width > 1:
            width, at = math.ceil(width / 2), 0
            while at < len(kept):
                if clash(fewer := np.delete(kept, slice(at, at + width))):
                    kept = fewer
                else:
                    at += width
        is_minimal = True
    except _GivenUp:
        if len(kept) == len(own):
            return Conflict()
    return Conflict(tuple(map(explanation.row_name, kept.tolist())), is_minimal)
