"""What the portfolio's optimisers share."""

import numpy as np

from solver.problems.problem import Problem
from solver.search.optimiser import Optimiser


class SingleSearch(Optimiser):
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
