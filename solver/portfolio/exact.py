"""The exact methods as an optimiser."""

from solver.portfolio.base import SingleSearch
from solver.portfolio.proofs import proof
from solver.runtime.errors import InputError
from solver.search.optimiser import Task


class Exact(SingleSearch):
    """Raises InputError at once for an instance out of reach."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._steps = proof(task.problem)
        # A run that is stopped early still has an answer.
        self.offer(self.best_solution)

    def step(self) -> None:
        try:
            solution = next(self._steps)
        except StopIteration:
            problem = self.task.problem
            if problem.violations(self.best_solution):
                raise InputError("no solution satisfies all hard clauses", problem.name) from None
            self.finished = self.proved = True
            return
        if solution is not None:
            self.evaluations += 1
            self.offer(solution)
