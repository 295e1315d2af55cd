"""The exact methods, as a member of a run and as an algorithm of their own."""

from solver.constrained.reduction import infeasibility
from solver.portfolio.arena import Arena
from solver.portfolio.members import HIGHS_ALONE, REDUCTIONS, lazily, specialist_share
from solver.portfolio.solo import Solo
from solver.portfolio.turns import Runner, Share
from solver.problems.problem import Problem
from solver.proofs.elimination import planning_nanoseconds
from solver.proofs.methods import is_in_reach, proofs
from solver.runtime.errors import InputError
from solver.search.optimiser import Task
from solver.search.scheduler import Steps


def refusal(problem: Problem) -> str | None:
    if specialist_share(problem) or is_in_reach(problem):
        return None
    return (
        "it is out of reach of Exact, which needs clauses or constraints, a nearly chain- or "
        "tree-like instance, or a small sparse one with interactions in pairs"
    )


def search(arena: Arena) -> Steps:
    """Elimination or branch and cut, if the instance is in their reach."""
    problem = arena.problem
    # Counted beforehand, so that a run which is over sooner does not pay for it.
    yield planning_nanoseconds(problem)
    for method, proof in proofs(problem):
        for step in proof:
            if step.solution is not None:
                arena.count(1)
                arena.offer(step.solution, method=method)
            if step.is_proved:
                if problem.violations(arena.best_solution):
                    raise infeasibility(problem)
                arena.prove()
            yield step.nanoseconds


def _no_search(arena: Arena) -> Steps:
    """Only HiGHS takes integers and reals."""
    arena.offer(arena.problem.completed(arena.best_solution))
    yield 0


class Exact(Solo):
    def __init__(self, task: Task) -> None:
        is_binary = task.problem.space.is_binary
        super().__init__(task, search if is_binary else _no_search)
        if cause := refusal(self.arena.problem):
            raise InputError(cause, task.problem.name)
        self.arena.is_for_proof = True
        if not is_binary:
            self.turns.add(Runner("HiGHS", lazily(HIGHS_ALONE, self.arena)))
        elif specialist_share(self.arena.problem):
            self.turns.add(REDUCTIONS.runner(self.arena, Share(1)))
