"""Iterated local search: tabu walks in kicked regions, joined by partition crossover."""

from collections.abc import Iterator

import numpy as np

from solver.portfolio.base import SingleSearch
from solver.portfolio.black_box import BlackBoxChain
from solver.portfolio.crossover import cross, new_scratch
from solver.portfolio.hard_clauses import relax, with_hard_cost
from solver.portfolio.walks import descend, improve
from solver.problems.distances import interaction_graph
from solver.problems.landscape import Landscape, landscape_of, new_position
from solver.problems.problem import Problem
from solver.runtime.random import random_state

_REGION_SIZES = np.array([16, 32, 64, 128, 256, 512])
# Where variables have this many neighbours, a flip costs as much as scanning a larger region.
_DENSE_DEGREE, _DENSE_REGION_SIZES = 32, np.array([32, 128, 512, 2048])
_VARIABLES_A_STEP = 1500
_DESCENT_PASSES = 4
# A search starts anew at this multiple of the age at which it last improved.
_PATIENCE = 3
_KEPT_HARD_COST = 0.9


def _least_hard_cost(land: Landscape) -> float:
    """Twice the mean soft term, so that breaking a hard clause seldom pays."""
    terms = [land.linear, land.coupling_weights, land.clause_costs[~land.clause_hard], land.values]
    sizes = np.abs(np.concatenate(terms))
    return 2 * float(sizes[sizes > 0].mean()) if sizes.any() else 1.0


def _region_sizes(size: int, neighbours: int) -> np.ndarray:
    sizes = _DENSE_REGION_SIZES if neighbours >= _DENSE_DEGREE * size else _REGION_SIZES
    return np.unique(sizes.clip(max=size))


class IteratedLocalSearch(SingleSearch):
    def steps(self) -> Iterator[None]:
        problem = self.task.problem
        if not isinstance(problem, Problem):
            chain = BlackBoxChain(self.task)
            for evaluations in chain.kicks_and_climbs():
                self.evaluations += evaluations
                self.mean_fitness = chain.mean_fitness
                self.offer(chain.best_solution, chain.best_fitness)
                yield
            return
        seed, scale = self.task.settings.seed, problem.scale
        random, state = np.random.default_rng(seed), random_state(seed)
        land, scratch = landscape_of(problem), new_scratch(interaction_graph(problem))
        least = min(_least_hard_cost(land), scale.penalty)
        working = with_hard_cost(land, least)
        incumbent, walker = new_position(land), new_position(land)
        choices = _region_sizes(problem.size, len(scratch.neighbours))
        walks_a_step = 1 + int(max(_VARIABLES_A_STEP, problem.size / 8) / choices.mean())
        searchers = land, incumbent, working, walker, scratch
        while True:
            # A stalled search may still hold parts that the best solution lacks.
            self.offer(incumbent.solution, cross(land, incumbent, scratch, self.best_solution))
            incumbent.solution[:] = random.integers(2, size=problem.size)
            descend(land, incumbent, _DESCENT_PASSES)
            age, improved_at, self.mean_fitness = 0, 0, -np.inf
            while age <= _PATIENCE * improved_at + 1:
                walker.solution[:] = incumbent.solution
                relax(working, least, _KEPT_HARD_COST)
                sizes = choices[random.integers(len(choices), size=walks_a_step)]
                walks, moves, fitness = improve(
                    *searchers, sizes, scale.penalty, self.task.goal, state
                )
                self.evaluations += walks
                self.hc_steps += moves
                age += 1
                if fitness > self.mean_fitness + scale.rounding:
                    improved_at = age
                self.mean_fitness = fitness
                self.offer(incumbent.solution, fitness)
                yield
