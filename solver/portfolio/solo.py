"""Members of the portfolio as optimisers."""

import math
from abc import abstractmethod
from collections.abc import Iterator

from solver.portfolio.arena import Arena, Search
from solver.runtime.progress import Cancelled
from solver.search.optimiser import Optimiser, Task


class ArenaOptimiser(Optimiser):
    """Shows an arena's incumbent after each whole step."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.arena = Arena(task)

    @abstractmethod
    def advance(self) -> None: ...

    def step(self) -> None:
        arena, is_first = self.arena, self.best_fitness == -math.inf
        self.advance()
        if arena.best_fitness == -math.inf:
            # A run that is stopped at once still has an answer.
            arena.offer(arena.best_solution)
        if arena.was_interrupted and not is_first:
            raise Cancelled
        self.best_solution, self.best_fitness, self.method = arena.best
        self.evaluations, self.hc_steps = arena.evaluations, arena.hc_steps
        self.population, self.mean_fitness = arena.population, arena.mean_fitness
        self.proved = arena.proved


class Solo(ArenaOptimiser):
    """One member alone."""

    def __init__(self, task: Task, search: Search) -> None:
        super().__init__(task)
        self._steps: Iterator[float] = search(self.arena)

    def advance(self) -> None:
        self.finished = next(self._steps, None) is None
