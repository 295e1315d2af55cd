"""Annealing over independent sets: a vertex is inserted, and its chosen neighbours make way.

Each move costs only its neighbourhood, so every part of a huge graph improves at once.
"""

from itertools import count
from typing import NamedTuple

import numpy as np

from solver.constrained.bounds import Bounds, Steps
from solver.constrained.covers.graph import ConflictGraph
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_below, random_state

METHOD = "cover annealing"
# As shares of a chosen vertex's typical weight.
_HOT, _COLD = 0.22, 0.11
# Keeps most even swaps from being made, which successive sweeps would otherwise undo in turn.
_RELUCTANCE = 1.0
_FIRST_SWEEPS, _GROWTH = 24, 2.5
_OUT_OF_REACH = 1 << 61
_NOISE = 4096
_VISIT_NANOSECONDS, _MOVE_NANOSECONDS, _READ_NANOSECONDS = 1, 25, 1


class _Packing(NamedTuple):
    chosen: np.ndarray
    # What inserting each vertex would lose; beyond all reach for a chosen one.
    losses: np.ndarray
    # Exponentially distributed, for Metropolis's rule.
    noise: np.ndarray
    random: np.ndarray


def anneal_cover(bounds: Bounds, graph: ConflictGraph) -> Steps:
    random = np.random.default_rng(bounds.seed)
    noise = random.exponential(size=2 * _NOISE) - _RELUCTANCE
    state = _Packing(
        np.zeros(graph.size, np.uint8), -graph.weights, noise, random_state(bounds.seed)
    )
    _insert_all(graph, state, np.flatnonzero(bounds.best))
    typical = graph.weights[state.chosen > 0].mean() * (1 if np.ptp(graph.weights) == 0 else 0.5)
    for cycle in count():
        sweeps = int(_FIRST_SWEEPS * _GROWTH ** min(cycle, 10))
        temperatures = typical * np.append(np.geomspace(_HOT, _COLD, sweeps), np.zeros(4))
        while len(temperatures):
            done, work = _sweep(graph, state, temperatures, int(bounds.step_nanoseconds))
            temperatures = temperatures[done:]
            bounds.flips += done * graph.size
            yield work
        merged = bounds.best.copy()
        if _merge(graph, state.chosen, merged):
            bounds.offer(merged, METHOD)
        yield 5 * (graph.size + len(graph.neighbours))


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
def _sweep(
    graph: ConflictGraph, state: _Packing, temperatures: np.ndarray, budget: int
) -> tuple[int, int]:
    """One sweep at each temperature, until the budget is spent: how many, and their work."""
    size, work, done = len(state.chosen), 0, 0
    while done < len(temperatures) and work < budget:
        temperature = temperatures[done]
        for first in range(0, size, _NOISE):
            noise = state.noise[random_below(state.random, _NOISE) :]
            losses = state.losses[first : first + _NOISE]
            for index in range(len(losses)):
                if losses[index] <= temperature * noise[index]:
                    work += _MOVE_NANOSECONDS + _READ_NANOSECONDS * _insert(
                        graph, state, first + index
                    )
        work += _VISIT_NANOSECONDS * size
        done += 1
    return done, work


@inline
def _insert(graph: ConflictGraph, state: _Packing, vertex: int) -> int:
    reads, place = 0, graph.starts[vertex]
    while state.losses[vertex] > -graph.weights[vertex]:
        other = np.uint32(graph.neighbours[np.uint64(place)])
        if state.chosen[other]:
            reads += _toggle(graph, state, other)
        place += 1
    return reads + _toggle(graph, state, vertex)


@kernel
def _merge(graph: ConflictGraph, chosen: np.ndarray, best: np.ndarray) -> bool:
    """Partition crossover: `best` takes each connected difference that gains weight."""
    is_open, group = chosen != best, np.empty(len(best), np.int32)
    has_gained = False
    for first in range(len(best)):
        if not is_open[first]:
            continue
        is_open[first], group[0] = False, first
        done, found, gain = 0, 1, 0
        while done < found:
            vertex = group[done]
            done += 1
            gain += graph.weights[vertex] if chosen[vertex] else -graph.weights[vertex]
            for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
                if is_open[other]:
                    is_open[other], group[found] = False, other
                    found += 1
        if gain > 0:
            has_gained = True
            for vertex in group[:found]:
                best[vertex] ^= 1
    return has_gained
