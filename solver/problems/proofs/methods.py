"""Choosing the exact method that suits an instance."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from solver.problems.problem import AnyProblem, Problem
from solver.problems.proofs.branch_and_cut import FEW_EDGES, BranchAndCut, fits_lp, is_grid_like
from solver.problems.proofs.elimination import Plan, eliminate, plan_elimination
from solver.problems.proofs.forms import Cut, as_cut, highest_order
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

# Below this, elimination takes milliseconds, which the LP cannot promise.
_QUICK_CELLS = 2**22
# What `is_in_reach` worked out, for the next proof of that problem.
_prepared: WeakKeyDictionary[Problem, Plan | Cut | None] = WeakKeyDictionary()


def is_in_reach(problem: AnyProblem) -> bool:
    if not isinstance(problem, Problem):
        return False
    method = _prepared[problem] = _method(problem)
    return method is not None


def proof(problem: AnyProblem) -> Iterator[np.ndarray | None]:
    """Short steps, each giving a better solution or None; the last solution given is optimal.

    Raises InputError at once if no method is likely to finish.
    """
    if not isinstance(problem, Problem):
        raise InputError("exact needs tables and clauses; it cannot see inside a function")
    method = _prepared.pop(problem, None) or _method(problem)
    if method is None:
        raise InputError(
            "is out of reach of exact, which needs a nearly chain- or tree-like instance, "
            "or a small sparse one with interactions in pairs; try anneal, ils or hboa",
            problem.name,
        )
    if isinstance(method, Plan):
        return eliminate(problem, method)
    return BranchAndCut(method).solutions()


def _method(problem: Problem) -> Plan | Cut | None:
    """A plan for elimination, or a cut for the LP."""
    plan = plan_elimination(problem)
    if (plan is None or plan.cells > _QUICK_CELLS) and highest_order(problem) <= 2:
        cut = as_cut(problem, problem.scale.penalty)
        if fits_lp(cut) and (is_grid_like(cut) or (plan is None and len(cut.edges) <= FEW_EDGES)):
            return cut
    return plan


def proved_optimum(problem: Problem, progress: Progress) -> float:
    best = np.zeros(problem.size, np.uint8)
    for solution in proof(problem):
        progress.check()
        best = best if solution is None else solution
    return problem.evaluate(best)
