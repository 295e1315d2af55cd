"""Simulated annealing that sets its own schedule."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from solver.portfolio.base import SingleSearch
from solver.portfolio.black_box import BlackBoxChain
from solver.portfolio.chains import Chain
from solver.portfolio.crossover import cross, new_scratch
from solver.portfolio.landscape_chain import LandscapeChain
from solver.portfolio.quadratic_chains import QuadraticChains, suits_lanes
from solver.problems.distances import interaction_graph
from solver.problems.landscape import Landscape, landscape_of, new_position
from solver.problems.problem import BlackBox, Problem
from solver.search.optimiser import Task

# The first temperature as a share of the typical barrier, and the last of the low ones.
_HOT = 0.2
_COLD = 0.1
_FIRST_SWEEPS = 32
# Many short anneals pay where they can be merged, unless the instance is large.
_SLOW_GROWTH, _FAST_GROWTH, _LARGE = 1.2, 1.8, 1000
_QUENCH_SWEEPS = 3
_SWEEPS_A_MERGE = 64
_MERGED_DEGREE = 16


def temperature_range(barriers: np.ndarray, tolerance: float) -> tuple[float, float]:
    """Hot enough to climb the usual barrier of a local optimum, and too cold for the low ones."""
    barriers = np.sort(barriers[barriers > max(tolerance, 1e-12 * barriers.max(initial=0))])
    if len(barriers) == 0:
        return _HOT, _COLD
    typical = barriers[-1] * np.sqrt(np.square(barriers / barriers[-1]).mean())
    return _HOT * float(typical), _COLD * float(barriers[len(barriers) // 10])


def _cooling(hot: float, cold: float, sweeps: int, at_once: int) -> Iterator[np.ndarray]:
    """One anneal's temperatures, a step's worth at a time, ending in a quench."""
    end = sweeps + _QUENCH_SWEEPS
    for start in range(0, end, at_once):
        elapsed = np.arange(start, min(start + at_once, end)) / sweeps
        yield np.where(elapsed < 1, hot * (cold / hot) ** elapsed, 0)


class _Merger:
    """Joins the ends of anneals by partition crossover, since each gets other parts right."""

    def __init__(self, problem: Problem, land: Landscape) -> None:
        self._land, self._position = land, new_position(land)
        self._scratch = new_scratch(interaction_graph(problem))
        # In a denser graph, the differences between two solutions are all of one piece.
        self.is_useful = len(self._scratch.neighbours) <= _MERGED_DEGREE * problem.size
        pulls = np.bincount(land.coupled, land.coupling_weights, problem.size)
        only_pairs = not (len(land.values) or len(land.clause_costs))
        self._is_symmetric = only_pairs and np.abs(2 * land.linear + pulls).max() <= land.tolerance

    def merged(self, best: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, float]:
        self._position.solution[:] = best
        # A spin glass gives a solution and its opposite the same value, and they part differently.
        for other in np.vstack([others, others ^ 1]) if self._is_symmetric else others:
            fitness = cross(self._land, self._position, self._scratch, other)
        return self._position.solution, fitness


class Annealing(SingleSearch):
    """Anneals from random solutions again and again, each time more slowly."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        problem, seed = task.problem, task.settings.seed
        self._chain: Chain
        if isinstance(problem, BlackBox):
            self._chain = BlackBoxChain(task)
        else:
            self._land = landscape_of(problem)
            self._chain = (
                QuadraticChains(self._land, seed)
                if suits_lanes(self._land)
                else LandscapeChain(self._land, problem.scale.penalty, seed, task.goal)
            )
        self.population = self._chain.width

    def steps(self) -> Iterator[None]:
        chain, problem = self._chain, self.task.problem
        self._sweep(np.zeros(_QUENCH_SWEEPS + 1))
        yield
        hot, cold = temperature_range(chain.barriers(), problem.scale.rounding)
        sweeps = _FIRST_SWEEPS
        while True:
            chain.restart(hot)
            for temperatures in _cooling(hot, cold, sweeps, chain.sweeps_a_step):
                self._sweep(temperatures)
                yield
            if self._merger:
                ends = chain.solutions()[: 1 + sweeps // _SWEEPS_A_MERGE]
                self.offer(*self._merger.merged(self.best_solution, ends))
            slowly = self._merger and problem.size <= _LARGE
            sweeps = int(sweeps * (_SLOW_GROWTH if slowly else _FAST_GROWTH))

    @cached_property
    def _merger(self) -> _Merger | None:
        problem = self.task.problem
        merger = _Merger(problem, self._land) if isinstance(problem, Problem) else None
        return merger if merger and merger.is_useful else None

    def _sweep(self, temperatures: np.ndarray) -> None:
        chain = self._chain
        self.evaluations += chain.sweep(temperatures)
        self.mean_fitness = chain.mean_fitness
        self.offer(chain.best_solution, chain.best_fitness)
