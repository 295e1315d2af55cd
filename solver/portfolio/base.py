"""What the portfolio's optimisers share."""

import weakref
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from solver.problems.problem import Problem
from solver.search.optimiser import Optimiser, Task


class SingleSearch(Optimiser):
    """An optimiser written as one loop, which yields after each step."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        # Through a proxy, so that the loop's arrays are freed as soon as the run is dropped.
        self._steps = type(self).steps(weakref.proxy(self))

    @abstractmethod
    def steps(self) -> Iterator[None]: ...

    def step(self) -> None:
        next(self._steps, None)

    def offer(self, solution: np.ndarray, fitness: float = np.inf) -> None:
        """Keep a solution if it is the best. A sum of gains drifts, so it is evaluated afresh."""
        problem = self.task.problem
        if fitness <= self.best_fitness + problem.scale.rounding:
            return
        if isinstance(problem, Problem):
            penalties = problem.violations(solution) * problem.scale.penalty
            fitness = problem.sign * problem.evaluate(solution) - penalties
        if fitness > self.best_fitness:
            self.best_fitness, self.best_solution = fitness, solution.copy()
