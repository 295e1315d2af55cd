"""Simulated annealing that sets its own schedule."""

from collections.abc import Iterator

import numpy as np

from solver.portfolio.base import SingleSearch
from solver.portfolio.black_box import BlackBoxChain
from solver.portfolio.chains import Chain
from solver.portfolio.landscape_chain import LandscapeChain
from solver.portfolio.quadratic_chains import QuadraticChains, suits_lanes
from solver.problems.landscape import landscape_of
from solver.problems.problem import BlackBox
from solver.search.optimiser import Task

# The first temperature as a share of the typical barrier, and the last of the low ones.
_HOT = 0.2
_COLD = 0.1
_FIRST_SWEEPS = 32
# On a large instance another try adds little to a slower one, so the length grows faster.
_GROWTH, _LARGE_GROWTH, _LARGE = 1.5, 2.0, 1000
_QUENCH_SWEEPS = 3


def temperature_range(barriers: np.ndarray, tolerance: float) -> tuple[float, float]:
    """Hot enough to climb the usual barrier of a local optimum, and too cold for the low ones."""
    barriers = np.sort(barriers[barriers > max(tolerance, 1e-12 * barriers.max(initial=0))])
    if len(barriers) == 0:
        return _HOT, _COLD
    typical = barriers[-1] * np.sqrt(np.square(barriers / barriers[-1]).mean())
    return _HOT * float(typical), _COLD * float(barriers[len(barriers) // 10])


def _chain(task: Task) -> Chain:
    problem, seed = task.problem, task.settings.seed
    if isinstance(problem, BlackBox):
        return BlackBoxChain(task)
    land = landscape_of(problem)
    if suits_lanes(land):
        return QuadraticChains(land, seed)
    return LandscapeChain(land, problem.scale.penalty, seed, task.goal)


class Annealing(SingleSearch):
    """Anneals from random solutions again and again, each time more slowly."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._chain = _chain(task)
        self.population = self._chain.width
        self._steps = self._schedule()

    def step(self) -> None:
        chain = self._chain
        self.evaluations += chain.sweep(next(self._steps))
        self.mean_fitness = chain.mean_fitness
        self.offer(chain.best_solution, chain.best_fitness)

    def _schedule(self) -> Iterator[np.ndarray]:
        """The temperatures of each step's sweeps."""
        chain = self._chain
        hot, cold = temperature_range(chain.barriers(), self.task.problem.scale.rounding)
        at_once = chain.sweeps_a_step
        sweeps = _FIRST_SWEEPS
        while True:
            chain.restart(hot)
            for start in range(0, sweeps + _QUENCH_SWEEPS, at_once):
                elapsed = np.arange(start, min(start + at_once, sweeps + _QUENCH_SWEEPS)) / sweeps
                yield np.where(elapsed < 1, hot * (cold / hot) ** elapsed, 0.0)
            sweeps = int(sweeps * (_LARGE_GROWTH if self.task.problem.size > _LARGE else _GROWTH))
