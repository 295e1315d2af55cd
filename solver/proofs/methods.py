"""Choosing the exact method that suits an instance's tables."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from solver.problems.problem import Problem
from solver.proofs.branch_and_cut import FEW_EDGES, MAX_EDGES, BranchAndCut, is_grid_like
from solver.proofs.cuts import Cut, as_cut, is_pairwise
from solver.proofs.elimination import (
    EliminationPlan,
    eliminate,
    plan_elimination,
)
from solver.proofs.steps import Proof
from solver.runtime.progress import Progress
from solver.search import costs

# Below this, elimination takes milliseconds, which the LP cannot promise.
_QUICK_CELLS = 2**22
_planned: WeakKeyDictionary[Problem, tuple[Cut | None, EliminationPlan | None]] = (
    WeakKeyDictionary()
)


def is_in_reach(problem: Problem) -> bool:
    """Whether elimination or the cut LP is likely to finish."""
    return any(_methods(problem))


def proofs(problem: Problem) -> list[tuple[str, Proof]]:
    """The methods that are likely to finish, by name, the most promising first."""
    cut, plan = _methods(problem)
    methods = [("elimination", eliminate(problem, plan))] if plan else []
    if cut:
        # The LP is mostly quicker, but only elimination's work is known beforehand.
        most = costs.ELIMINATED_CELL * plan.cells if plan else math.inf
        methods.insert(0, ("branch and cut", _within(BranchAndCut(cut).solutions(), most)))
    return methods


def _within(proof: Proof, nanoseconds: float) -> Proof:
    for step in proof:
        yield step
        if (nanoseconds := nanoseconds - step.nanoseconds) < 0:
            return


def _methods(problem: Problem) -> tuple[Cut | None, EliminationPlan | None]:
    if problem not in _planned:
        plan = plan_elimination(problem)
        is_quick = plan is not None and plan.cells <= _QUICK_CELLS
        _planned[problem] = None if is_quick else _promising_cut(problem, plan), plan
    return _planned[problem]


def _promising_cut(problem: Problem, plan: EliminationPlan | None) -> Cut | None:
    if len(problem.tables) + len(problem.clauses) > 4 * MAX_EDGES or not is_pairwise(problem):
        return None
    cut = as_cut(problem)
    if not 0 < len(cut.edges) <= 2 * MAX_EDGES:
        return None
    return cut if is_grid_like(cut) or (plan is None and len(cut.edges) <= FEW_EDGES) else None


def proved_optimum(problem: Problem, progress: Progress) -> float | None:
    """None if no method gives a proof."""
    best = np.zeros(problem.size, np.uint8)
    for _, proof in proofs(problem):
        for step in proof:
            progress.check()
            best = best if step.solution is None else step.solution
            if step.is_proved:
                return problem.evaluate(best)
    return None
