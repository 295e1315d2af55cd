"""The exact methods as an optimiser."""

from collections.abc import Iterator

from solver.portfolio.base import SingleSearch
from solver.problems.problem import AnyProblem
from solver.problems.proofs.methods import is_in_reach, proof
from solver.runtime.errors import InputError
from solver.search.optimiser import Task


def refusal(problem: AnyProblem) -> str | None:
    return None if is_in_reach(problem) else "it is out of reach of the exact methods"


class Exact(SingleSearch):
    """Raises InputError at once for an instance out of reach."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._proof = proof(task.problem)

    def steps(self) -> Iterator[None]:
        problem = self.task.problem
        # A run that is stopped early still has an answer.
        self.offer(self.best_solution)
        for solution in self._proof:
            if solution is not None:
                self.evaluations += 1
                self.offer(solution)
            yield
        if problem.violations(self.best_solution):
            raise InputError("no solution satisfies all hard clauses", problem.name)
        self.finished = self.proved = True
