"""Annealing and iterated local search on a user's function, which has no incremental gains."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from solver.portfolio.chains import FIRST_SWEEPS, NOISE, QUENCH_SWEEPS, cooling, temperature_range
from solver.search.optimiser import Optimiser, Task

# Each anneal has this many times the sweeps of the last, so that no budget has to be known.
_GROWTH = 1.8
# No budget of calls outlasts so many sweeps, unless its anneals end early.
_MOST_SWEEPS = 1e9
# After this many sweeps in a row without a new call, a chain only goes round points it knows.
_MOST_IDLE_SWEEPS = 8


class _Chain(Optimiser):
    """Sweeps of single flips, a call each. `mean_fitness` is that of the current solution."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._random = np.random.default_rng(task.settings.seed)
        self._gains = np.zeros(task.problem.size)
        # The variables whose gain holds for the current solution.
        self._known: set[int] = set()
        self._restart()
        if task.starts:
            # The first flip is of variable 0, and so calls the function at the start itself.
            self._solution = task.starts[0].solution.astype(np.uint8)
            self._solution[0] ^= 1
        self._steps = self._moves()

    def step(self) -> None:
        next(self._steps)

    @abstractmethod
    def _moves(self) -> Iterator[None]:
        """Yields after each step."""

    def _restart(self) -> None:
        self._solution = self._random.integers(2, size=len(self._gains), dtype=np.uint8)
        # The next flip is then taken whatever it gives, and sets the fitness.
        self.mean_fitness = -np.inf

    def _sweep(self, temperatures: np.ndarray) -> None:
        task, size = self.task, len(self._gains)
        if self.mean_fitness == -np.inf or (task.ledger and task.ledger.noisy):
            self._known.clear()
        thresholds = np.outer(temperatures, self._random.choice(NOISE, size)).ravel()
        for index, threshold in enumerate(thresholds.tolist()):
            if self.best_fitness >= task.goal or (self.evaluations and task.should_stop()):
                return
            variable = index % size
            # A flip that is known to be refused is not asked about again.
            if variable not in self._known or self._gains[variable] >= threshold:
                self._offer(variable, threshold)

    def _offer(self, variable: int, threshold: float) -> None:
        problem = self.task.problem
        self._solution[variable] ^= 1
        fitness = problem.sign * problem.evaluate(self._solution)
        self.evaluations += 1
        self._gains[variable] = fitness - self.mean_fitness
        if fitness > self.best_fitness:
            self.best_fitness, self.best_solution = fitness, self._solution.copy()
        if fitness >= self.mean_fitness + threshold:
            self.mean_fitness = fitness
            self._known.clear()
        else:
            self._known.add(variable)
            self._solution[variable] ^= 1


class Annealing(_Chain):
    def _moves(self) -> Iterator[None]:
        self._sweep(np.zeros(QUENCH_SWEEPS + 1))
        yield
        hot, cold = temperature_range(-self._gains[np.isfinite(self._gains)], 0.0)
        ledger, sweeps = self.task.ledger, float(FIRST_SWEEPS)
        while True:
            self._restart()
            idle = 0
            for temperatures in cooling(hot, cold, int(sweeps), 1):
                calls = ledger.count if ledger else -1
                self._sweep(temperatures)
                idle = idle + 1 if ledger and ledger.count == calls else 0
                yield
                if idle == _MOST_IDLE_SWEEPS:
                    break
            sweeps = min(sweeps * _GROWTH, _MOST_SWEEPS)


class LocalSearch(_Chain):
    def _moves(self) -> Iterator[None]:
        """Climb, go back to the last local optimum if it was better, and kick."""
        size = len(self._gains)
        kept, kept_fitness = self._solution.copy(), -np.inf
        while True:
            before = self.mean_fitness
            self._sweep(np.zeros(1))
            yield
            if self.mean_fitness > before:
                continue
            if self.mean_fitness >= kept_fitness:
                kept, kept_fitness = self._solution, self.mean_fitness
            # Kicks of every magnitude are equally likely.
            share = size ** -self._random.random()
            self._solution = kept ^ (self._random.random(size) < share)
            self.mean_fitness = -np.inf
