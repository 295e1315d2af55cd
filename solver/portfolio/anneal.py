"""Simulated annealing that sets its own schedule: again and again, each time more slowly."""

from collections.abc import Generator

import numpy as np

from solver.portfolio.arena import Arena
from solver.portfolio.chains import (
    FIRST_SWEEPS,
    QUENCH_SWEEPS,
    Chain,
    cooling,
    sweeps_in_a_step,
    temperature_range,
)
from solver.portfolio.landscape_chain import LandscapeChain
from solver.portfolio.low_degree import Reduction
from solver.portfolio.quadratic_chains import QuadraticChains, suits_lanes
from solver.portfolio.recombination import Recombiner, is_sparse
from solver.portfolio.solo import Solo
from solver.problems.distances import graph_of
from solver.problems.landscape import fitness_of
from solver.search import costs
from solver.search.optimiser import Task
from solver.search.scheduler import Steps

# Each anneal has this many times the sweeps of the last: many short ones pay where they can be
# recombined, or on at most so many variables,
_SLOW_GROWTH = 1.2
_FEW_VARIABLES = 1000
# and a few long ones elsewhere.
_FAST_GROWTH = 2.0
# The most times that an anneal replaces its worst chains; more would leave them all alike early.
_RESAMPLINGS = 48
# The sweeps that a copied chain needs to part from its original.
_LEAST_SWEEPS_BETWEEN = 16
# Resampling makes use of a start this many times hotter.
_HOTTER = 1.35
# The earlier champions that join each crossing with the incumbent.
_KEPT_CHAMPIONS = 3
# Past this, sixteen chains outgrow the caches, and one longer chain ends better.
_MOST_COUPLINGS_IN_LANES = 2**21
# With fewer sweeps, recombining sixteen chains would cost more than annealing them.
_BALANCED_SWEEPS = 130


def alone(task: Task) -> Solo:
    return Solo(task, search, heuristic=search)


def search(arena: Arena) -> Steps:
    reduction = Reduction(arena.land)
    # Eliminating a spin adds up its weights, which would lose the small beside the large.
    if suits_lanes(arena.land) and is_sparse(arena.graph):
        yield from reduction.reduce()
    if len(reduction.kept):
        yield from _Annealer(arena, reduction).anneals()
    else:
        arena.offer(reduction.restored(np.zeros(0, np.uint8)))


class _Annealer:
    def __init__(self, arena: Arena, reduction: Reduction) -> None:
        self._arena, self._reduction, land = arena, reduction, reduction.land
        self._chain: Chain = (
            QuadraticChains(land, arena.seed)
            if suits_lanes(land) and len(land.coupled) <= _MOST_COUPLINGS_IN_LANES
            else LandscapeChain(land, arena.problem.scale.penalty, arena.seed, arena.goal)
        )
        self._recombiner: Recombiner | None = None
        if land is not arena.land:
            self._recombiner = Recombiner(land, graph_of(land))
        elif is_sparse(arena.graph):
            self._recombiner = arena.recombiner
        self._champions: list[np.ndarray] = []
        self._offered = -np.inf

    def anneals(self) -> Steps:
        chain, size = self._chain, len(self._reduction.kept)
        yield costs.CHAIN_SET_UP_IN_SWEEPS * chain.sweep_work + self._sweep(
            np.zeros(QUENCH_SWEEPS + 1)
        )
        hot, cold = temperature_range(chain.barriers(), self._arena.problem.scale.rounding)
        sweeps, is_recombining = FIRST_SWEEPS, self._recombiner is not None
        while True:
            is_resampling = chain.width > 1 and not is_recombining
            yield from self._anneal(
                hot * (_HOTTER if is_resampling else 1), cold, sweeps, is_resampling
            )
            self._arena.meet(self._reduction.restored(chain.best_solution), chain.best_fitness)
            has_paid = yield from self._recombine(1 if is_resampling else chain.width)
            is_recombining = (
                has_paid if is_recombining and sweeps <= _BALANCED_SWEEPS else is_recombining
            )
            is_slow = size <= _FEW_VARIABLES or (is_recombining and chain.width > 1)
            sweeps = int(sweeps * (_SLOW_GROWTH if is_slow else _FAST_GROWTH))
            sweeps = max(sweeps, _BALANCED_SWEEPS * (is_recombining and chain.width > 1))

    def _anneal(self, hot: float, cold: float, sweeps: int, is_resampling: bool) -> Steps:
        """With resampling this is population annealing, which ends better but all alike."""
        chain, at_once = self._chain, sweeps_in_a_step(self._chain.sweep_work)
        between = max(sweeps // _RESAMPLINGS, _LEAST_SWEEPS_BETWEEN) if is_resampling else np.inf
        chain.restart(hot)
        since = 0
        for temperatures in cooling(hot, cold, sweeps, int(min(at_once, between))):
            work = self._sweep(temperatures)
            since += len(temperatures)
            if since >= between:
                chain.resample()
                since = 0
            yield work

    def _sweep(self, temperatures: np.ndarray) -> float:
        arena, chain = self._arena, self._chain
        arena.count(chain.sweep(temperatures))
        arena.population, arena.mean_fitness = chain.width, chain.mean_fitness
        if chain.best_fitness != self._offered:
            self._offer(chain.best_solution, chain.best_fitness, is_summed=chain.width > 1)
            self._offered = chain.best_fitness
        return costs.SWEEP_CALL + (len(temperatures) + costs.REFRESH_IN_SWEEPS) * chain.sweep_work

    def _recombine(self, count: int) -> Generator[float, None, bool]:
        """Join the ends of an anneal, then the incumbent; True if the first gained much."""
        recombiner, chain = self._recombiner, self._chain
        if not recombiner:
            return False
        champion = yield from recombiner.knock_out(chain.solutions()[:count])
        gain = recombiner.fitness(champion) - chain.best_fitness
        best = self._arena.best_solution[self._reduction.kept]
        child = recombiner.child([best, champion, *self._champions])
        self._champions = [champion, *self._champions][:_KEPT_CHAMPIONS]
        for solution in (champion, child):
            self._offer(solution, recombiner.fitness(solution), is_summed=True)
        yield recombiner.take_work()
        return chain.width == 1 or gain > (chain.best_fitness - chain.mean_fitness) / 2

    def _offer(self, solution: np.ndarray, fitness: float, is_summed: bool) -> None:
        arena, reduction = self._arena, self._reduction
        if arena.is_promising(fitness):
            # A sum of gains drifts.
            fitness = fitness if is_summed else fitness_of(reduction.land, solution)
            arena.offer_summed(reduction.restored(solution), fitness)
