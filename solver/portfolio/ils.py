"""Iterated local search: tabu walks in kicked regions, joined by partition crossover."""

from itertools import count

import numpy as np

from solver.portfolio.arena import Arena
from solver.portfolio.crossover import cross, new_scratch
from solver.portfolio.hard_clauses import least_hard_cost, relax, with_hard_cost
from solver.portfolio.solo import Solo
from solver.portfolio.walks import descend, improve
from solver.problems.landscape import fitness_of, flip_work, new_position
from solver.runtime.random import random_state
from solver.search import costs
from solver.search.optimiser import Task
from solver.search.scheduler import Steps

# In variables. Each walk draws one, since no size suits every instance.
_REGION_SIZES = np.array([16, 32, 64, 128, 256, 512])
# Where variables have this many neighbours, a flip costs as much as scanning a larger region.
_DENSE_DEGREE = 32
_DENSE_REGION_SIZES = np.array([32, 128, 512, 2048])
# The regions of one step hold this many variables, which takes about a millisecond.
_VARIABLES_A_STEP = 1500
# Passes over all variables that bring a random start near a local optimum.
_DESCENT_PASSES = 4
# A search starts anew at this multiple of the age at which it last improved.
_PATIENCE = 3
# The share of a hard clause's raised cost that outlasts a step, so that old trouble fades.
_KEPT_HARD_COST = 0.9


def _region_sizes(size: int, neighbours: int) -> np.ndarray:
    sizes = _DENSE_REGION_SIZES if neighbours >= _DENSE_DEGREE * size else _REGION_SIZES
    return np.unique(sizes.clip(max=size))


def alone(task: Task) -> Solo:
    return Solo(task, search, heuristic=search)


def search(arena: Arena) -> Steps:
    """The first search goes on from the incumbent, and the later ones start at random."""
    size, scale, land = arena.problem.size, arena.problem.scale, arena.land
    random, state = np.random.default_rng(arena.seed), random_state(arena.seed)
    scratch, least = new_scratch(arena.graph), min(least_hard_cost(land), scale.penalty)
    working = with_hard_cost(land, least)
    own, walker = new_position(land), new_position(land)
    choices = _region_sizes(size, len(scratch.neighbours))
    walks_a_step = 1 + int(max(_VARIABLES_A_STEP, size / 8) / choices.mean())
    flip = flip_work(land)
    for attempt in count():
        is_fresh = attempt or arena.best_fitness == -np.inf
        own.solution[:] = random.integers(2, size=size) if is_fresh else arena.best_solution
        arena.offer_summed(own.solution, descend(land, own, _DESCENT_PASSES))
        yield size * flip
        age, improved_at, record = 0, 0, -np.inf
        while age <= _PATIENCE * improved_at + 1:
            walker.solution[:] = own.solution
            relax(working, least, _KEPT_HARD_COST)
            sizes = choices[random.integers(len(choices), size=walks_a_step)]
            walks, moves, fitness = improve(
                land, own, working, walker, scratch, sizes, scale.penalty, arena.goal, state
            )
            arena.count(walks, moves)
            arena.mean_fitness, age = fitness, age + 1
            if fitness > record + land.tolerance:
                improved_at, record = age, fitness
            if improved_at == age and arena.is_promising(fitness):
                arena.offer_summed(own.solution, fitness_of(land, own.solution))
            yield size * flip + moves * (
                2 * flip + costs.TABU_SCAN_VARIABLE * (sizes @ sizes) / sizes.sum()
            )
        arena.meet(own.solution, fitness_of(land, own.solution))
        # A stalled search may still hold parts that the incumbent lacks.
        arena.offer(own.solution, cross(land, own, scratch, arena.best_solution))
