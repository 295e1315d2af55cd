"""Annealing and iterated local search on a user's function, which has no incremental gains."""

from collections.abc import Iterator

import numpy as np

from solver.portfolio.chains import NOISE
from solver.search.optimiser import Task


class BlackBoxChain:
    width = 1
    # A user's function may be slow.
    sweeps_a_step = 1

    def __init__(self, task: Task) -> None:
        self._task = task
        self._random = np.random.default_rng(task.settings.seed)
        self._gains = np.zeros(task.problem.size)
        self._has_begun = False
        self.best_fitness = -np.inf
        self.best_solution = np.zeros(task.problem.size, np.uint8)
        self.restart(0.0)
        if task.starts:
            # The first flip is of variable 0, and so calls the function at the start itself.
            self._solution = task.starts[0].solution.astype(np.uint8)
            self._solution[0] ^= 1

    def solutions(self) -> np.ndarray:
        return self._solution[None]

    def barriers(self) -> np.ndarray:
        return -self._gains[np.isfinite(self._gains)]

    def restart(self, hot: float) -> None:
        self._solution = self._random.integers(2, size=len(self._gains), dtype=np.uint8)
        # The next flip is then taken whatever it gives, and sets the fitness.
        self.mean_fitness = -np.inf

    def sweep(self, temperatures: np.ndarray) -> int:
        size = len(self._gains)
        thresholds = np.outer(temperatures, self._random.choice(NOISE, size)).ravel()
        for index, threshold in enumerate(thresholds.tolist()):
            if self._is_over():
                return index
            self._offer(index % size, threshold)
        return len(thresholds)

    def _is_over(self) -> bool:
        task = self._task
        return self.best_fitness >= task.goal or (self._has_begun and task.should_stop())

    def _offer(self, variable: int, threshold: float) -> None:
        problem = self._task.problem
        self._solution[variable] ^= 1
        fitness = problem.sign * problem.evaluate(self._solution)
        self._has_begun = True
        self._gains[variable] = fitness - self.mean_fitness
        if fitness > self.best_fitness:
            self.best_fitness, self.best_solution = fitness, self._solution.copy()
        if fitness >= self.mean_fitness + threshold:
            self.mean_fitness = fitness
        else:
            self._solution[variable] ^= 1

    def kicks_and_climbs(self) -> Iterator[int]:
        """Climb, go back to the last local optimum if it was better, and kick; a sweep a yield."""
        size = len(self._gains)
        kept, kept_fitness = self._solution.copy(), -np.inf
        while True:
            before = self.mean_fitness
            yield self.sweep(np.zeros(1))
            if self.mean_fitness > before:
                continue
            if self.mean_fitness >= kept_fitness:
                kept, kept_fitness = self._solution, self.mean_fitness
            # Kicks of every magnitude are equally likely.
            share = size ** -self._random.random()
            self._solution = kept ^ (self._random.random(size) < share)
            self.mean_fitness = -np.inf
