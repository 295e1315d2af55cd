"""Among solutions that are as good, one near the start: a search also changes what it need not."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import numpy as np
from scipy import sparse

from solver.constrained.lockstep import pauses
from solver.linear.program import LinearProgram
from solver.problems.problem import Problem

# The nanoseconds after which the nearest so far must do.
_MOST_WORK = 1e9
# A few more changes than the fewest are not worth waiting for.
_OPTIONS = {"mip_rel_gap": 0.05}


def nearest_as_good(
    problem: Problem, solution: np.ndarray, start: np.ndarray, should_stop: Callable[[], bool]
) -> np.ndarray:
    """Each variable lies between its values in the valid `solution` and in `start`."""
    program = LinearProgram.of(problem)
    here, there = program.lifted(solution), program.lifted(start)
    if not (moved := here != there).any():
        return solution
    part, ends = program.part(moved, here), np.array([here[moved], there[moved]])
    # A whole change counts as one, however far it goes.
    prices = np.sign(steps := ends[0] - ends[1]) / np.maximum(1, np.abs(steps))
    nearer = replace(
        part,
        prices=prices,
        offset=-prices @ ends[1],
        domains=replace(part.domains, lower=ends.min(axis=0), upper=ends.max(axis=0)),
        matrix=sparse.vstack([part.matrix, sparse.csr_array(part.prices[None])], format="csr"),
        row_lower=np.append(part.row_lower, -np.inf),
        row_upper=np.append(part.row_upper, part.prices @ ends[0]),
    )
    floor, work = problem.sign * problem.evaluate(solution) - problem.scale.rounding, 0.0
    with closing(pauses(nearer.job(_OPTIONS, ends[0]), should_stop)) as reports:
        for report in reports:
            if report.solution is not None:
                here[moved] = nearer.domains.nearest(report.solution)
                found = problem.completed(here[: problem.size].astype(solution.dtype))
                # The program leaves out products in the objective.
                is_as_good = problem.sign * problem.evaluate(found) >= floor
                solution = found if is_as_good and not problem.violations(found) else solution
            if (work := work + report.work) > _MOST_WORK or should_stop():
                break
    return solution
