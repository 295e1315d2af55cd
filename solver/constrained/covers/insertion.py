"""Annealing over independent sets: a vertex is inserted, and its chosen neighbours make way.

Each move costs only its neighbourhood, and every few sweeps the best set takes whichever parts
are better. So all of a huge graph improves at once, and no budget has to be known.
"""

from itertools import count
from typing import NamedTuple

import numpy as np

from solver.constrained.bounds import Bounds
from solver.constrained.covers.graph import ConflictGraph
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_below, random_state
from solver.search import costs
from solver.search.scheduler import Steps

METHOD = "cover annealing"
# The first and last temperatures, in a chosen vertex's mean weight: a set freezes between them.
_HOT = 0.195
_COLD = 0.13
# Unequal weights differ by less, so they cool further.
_COLD_IF_WEIGHTED = 0.04
# Keeps most even swaps from being made, which successive sweeps would otherwise undo in turn.
_RELUCTANCE = 0.75
# The first anneal's sweeps, and the factor to the next one's, so that no budget has to be known.
_FIRST_SWEEPS = 24
_GROWTH = 3
# The sweeps between merges into the best set, which cost a few sweeps each.
_SWEEPS_A_MERGE = 16
_OUT_OF_REACH = 1 << 61
# The random numbers that are drawn once and reused; they fit the first-level cache.
_NOISE = 4096
# The kernel counts its work in visits to a vertex; a move takes this many, beside its edges.
_VISITS_A_MOVE = 45


class _Packing(NamedTuple):
    chosen: np.ndarray
    # What inserting each vertex would lose; beyond all reach for a chosen one.
    losses: np.ndarray
    # Exponentially distributed, for Metropolis's rule.
    noise: np.ndarray
    random: np.ndarray


def anneal_cover(bounds: Bounds) -> Steps:
    graph, random = bounds.graph, np.random.default_rng(bounds.seed)
    noise = random.exponential(size=2 * _NOISE) - _RELUCTANCE
    state = _Packing(
        np.zeros(graph.size, np.uint8), -graph.weights, noise, random_state(bounds.seed)
    )
    _insert_all(graph, state, np.flatnonzero(bounds.best))
    typical = graph.weights[state.chosen > 0].mean()
    cold = _COLD_IF_WEIGHTED if np.ptp(graph.weights) else _COLD
    best, held = bounds.best.copy(), bounds.best
    for cycle in count():
        sweeps = _FIRST_SWEEPS * _GROWTH ** min(cycle, 8)
        temperatures = typical * np.append(np.geomspace(_HOT, cold, sweeps), np.zeros(4))
        while len(temperatures):
            if bounds.best is not held:
                best, held = bounds.best.copy(), bounds.best
            budget = int(bounds.step_nanoseconds / costs.COVER_VISIT)
            done, visits = _anneal(graph, state, best, temperatures, budget)
            if graph.weights @ best > graph.weights @ held:
                bounds.offer(best, METHOD)
            temperatures = temperatures[done:]
            bounds.flips += done * graph.size
            yield costs.COVER_VISIT * visits


@kernel
def _insert_all(graph: ConflictGraph, state: _Packing, vertices: np.ndarray) -> None:
    for vertex in vertices:
        _toggle(graph, state, vertex)


@inline
def _toggle(graph: ConflictGraph, state: _Packing, vertex: int | np.uint32) -> int:
    sign = 1 - 2 * np.int64(state.chosen[vertex])
    state.chosen[vertex] ^= 1
    state.losses[vertex] += sign * _OUT_OF_REACH
    weight = sign * graph.weights[vertex]
    for place in range(np.uint64(graph.starts[vertex]), np.uint64(graph.starts[vertex + 1])):
        state.losses[np.uint32(graph.neighbours[place])] += weight
    return int(graph.starts[vertex + 1] - graph.starts[vertex])


@kernel
def _anneal(
    graph: ConflictGraph, state: _Packing, best: np.ndarray, temperatures: np.ndarray, budget: int
) -> tuple[int, int]:
    """One sweep at each temperature, until the budget is spent: how many, and their work."""
    work = done = 0
    is_open, group = np.empty(len(best), np.bool_), np.empty(len(best), np.int32)
    while done < len(temperatures) and work < budget:
        work += _sweep(graph, state, temperatures[done])
        done += 1
        if done % _SWEEPS_A_MERGE == 0 or done == len(temperatures) or work >= budget:
            work += _merge(graph, state.chosen, best, is_open, group)
    return done, work


@inline
def _sweep(graph: ConflictGraph, state: _Packing, temperature: float) -> int:
    work = len(state.chosen)
    for first in range(0, len(state.chosen), _NOISE):
        noise = state.noise[random_below(state.random, _NOISE) :]
        losses = state.losses[first : first + _NOISE]
        for index in range(len(losses)):
            if losses[index] <= temperature * noise[index]:
                work += _VISITS_A_MOVE + _insert(graph, state, first + index)
    return work


@inline
def _insert(graph: ConflictGraph, state: _Packing, vertex: int) -> int:
    reads, place = 0, graph.starts[vertex]
    while state.losses[vertex] > -graph.weights[vertex]:
        other = np.uint32(graph.neighbours[np.uint64(place)])
        if state.chosen[other]:
            reads += _toggle(graph, state, other)
        place += 1
    return reads + _toggle(graph, state, vertex)


@inline
def _merge(
    graph: ConflictGraph,
    chosen: np.ndarray,
    best: np.ndarray,
    is_open: np.ndarray,
    group: np.ndarray,
) -> int:
    """Partition crossover: `best` takes each connected difference that loses no weight."""
    work = 2 * len(best)
    for vertex in range(len(best)):
        is_open[vertex] = chosen[vertex] != best[vertex]
    for first in range(len(best)):
        if not is_open[first]:
            continue
        is_open[first], group[0] = False, first
        done, found, gain = 0, 1, 0
        while done < found:
            vertex = group[done]
            done += 1
            work += 20 + graph.starts[vertex + 1] - graph.starts[vertex]
            gain += graph.weights[vertex] if chosen[vertex] else -graph.weights[vertex]
            for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
                if is_open[other]:
                    is_open[other], group[found] = False, other
                    found += 1
        if gain >= 0:
            for vertex in group[:found]:
                best[vertex] ^= 1
    return work
