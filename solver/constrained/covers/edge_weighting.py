"""Swaps with edge weighting, forgetting and configuration checking, after NuMVC (Cai et al.).

The set always outweighs the best one found, and so holds conflicts: edges with both ends chosen.
"""

from typing import NamedTuple

import numpy as np

from solver.constrained.bounds import Bounds
from solver.constrained.covers.graph import ConflictGraph
from solver.constrained.grouping import grouped
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_below, random_state
from solver.search import costs
from solver.search.scheduler import Steps

METHOD = "edge weighting"
_VERTEX_BITS = 13
_LAST_TIME = (1 << 31 - _VERTEX_BITS) - 1
# Added to the pressure on a chosen vertex, which hides it from the search for the least.
_CHOSEN = 1 << 30
_MOST_PRESSURE = 1 << 29
_NEVER = np.int32(2**31 - 1)
# Places in `counters`.
_CONFLICTS, _WEIGHT, _BEST_WEIGHT, _TIME, _RAISES, _DROPPED = range(6)


class _Swaps(NamedTuple):
    # Beside the graph's neighbours: the place of the same edge in that neighbour's list, and
    # the edge's weight times the neighbour's unit.
    twins: np.ndarray
    loads: np.ndarray
    # Per vertex. The unit is inverse to its weight, so that pressures compare as ratios.
    units: np.ndarray
    # The loads on it from chosen neighbours, and from all.
    pressures: np.ndarray
    capacities: np.ndarray
    # When it last moved, then its number.
    stamps: np.ndarray
    may_drop: np.ndarray
    best: np.ndarray
    conflicts: np.ndarray
    counters: np.ndarray
    random: np.ndarray


def swap_vertices(bounds: Bounds) -> Steps:
    """For up to 2^13 vertices."""
    graph = bounds.graph
    size, weights, entries = graph.size, graph.weights, len(graph.neighbours)
    # Sorted by neighbour and then by source, the places line up with those sorted the other way.
    by_neighbour = grouped(graph.neighbours, size)[1]
    by_source = by_neighbour[grouped(graph.sources[by_neighbour], size)[1]]
    twins = np.empty(entries, np.int32)
    twins[by_neighbour] = by_source
    units = np.rint((32 * np.median(weights) / weights).clip(1, 1024)).astype(np.int32)
    units //= np.gcd.reduce(units)
    state = _Swaps(
        twins,
        units[graph.neighbours],
        units,
        np.zeros(size, np.int32),
        np.diff(graph.starts) * units,
        np.arange(size, dtype=np.int32),
        np.ones(size, np.bool_),
        np.zeros(size, np.uint8),
        np.empty(entries, np.int32),
        np.zeros(6, np.int64),
        random_state(bounds.seed),
    )
    yield costs.SORTED_ENTRY * entries
    swap_nanoseconds = costs.vertex_swap(size, entries)
    swaps = int(bounds.step_nanoseconds) // swap_nanoseconds
    held, margin = None, int(np.median(weights))
    while True:
        if held is not bounds.best and not bounds.violations:
            state.counters[_BEST_WEIGHT] = weights @ bounds.best
            if held is None:
                _start(graph, state, bounds.best)
        before = state.counters[_BEST_WEIGHT]
        _swap(graph, state, swaps, margin, entries * size // 4)
        if state.counters[_BEST_WEIGHT] > before:
            bounds.offer(state.best, METHOD)
        held = bounds.best
        bounds.flips += 2 * swaps
        yield swaps * swap_nanoseconds


@kernel
def _start(graph: ConflictGraph, state: _Swaps, chosen: np.ndarray) -> None:
    for vertex in range(len(chosen)):
        if chosen[vertex]:
            _add(graph, state, vertex)


@kernel
def _swap(graph: ConflictGraph, state: _Swaps, swaps: int, margin: int, most_raises: int) -> None:
    """Add a vertex, and drop ends of conflicts until the set is within a margin of the best."""
    counters, pressures = state.counters, state.pressures
    for _ in range(swaps):
        is_heavier = counters[_WEIGHT] > counters[_BEST_WEIGHT]
        if is_heavier and not counters[_CONFLICTS]:
            counters[_BEST_WEIGHT] = counters[_WEIGHT]
            for vertex in range(len(pressures)):
                state.best[vertex] = pressures[vertex] >= _CHOSEN
            continue
        added = _least_pressed(state)
        if pressures[added] < _CHOSEN:
            _add(graph, state, added)
        while is_heavier and counters[_CONFLICTS]:
            _drop(graph, state, _end_to_drop(graph, state))
            is_heavier = counters[_WEIGHT] > counters[_BEST_WEIGHT] + margin
        if _raise_conflicts(graph, state) or counters[_RAISES] > most_raises:
            _forget(graph, state)


@inline
def _least_pressed(state: _Swaps) -> int:
    """Among equals the one that moved longest ago; both loops vectorise."""
    pressures, stamps, dropped = state.pressures, state.stamps, state.counters[_DROPPED]
    hidden = pressures[dropped]
    pressures[dropped] = max(hidden, _CHOSEN - 1)
    least = oldest = _NEVER
    for vertex in range(len(pressures)):
        least = min(least, pressures[vertex])
    for vertex in range(len(pressures)):
        oldest = min(oldest, np.int32(stamps[vertex] | _NEVER * (pressures[vertex] != least)))
    pressures[dropped] = hidden
    return int(oldest & (1 << _VERTEX_BITS) - 1)


@inline
def _end_to_drop(graph: ConflictGraph, state: _Swaps) -> int:
    place = state.conflicts[random_below(state.random, state.counters[_CONFLICTS])]
    one, other = graph.neighbours[place], graph.neighbours[state.twins[place]]
    if state.may_drop[one] != state.may_drop[other]:
        return int(one if state.may_drop[one] else other)
    if state.pressures[one] != state.pressures[other]:
        return int(one if state.pressures[one] > state.pressures[other] else other)
    return int(one if state.stamps[one] < state.stamps[other] else other)


@inline
def _stamp(state: _Swaps, vertex: int) -> None:
    if state.counters[_TIME] == _LAST_TIME - 1:
        state.counters[_TIME] //= 2
        for other in range(len(state.stamps)):
            state.stamps[other] = state.stamps[other] >> _VERTEX_BITS + 1 << _VERTEX_BITS | other
    state.counters[_TIME] += 1
    state.stamps[vertex] = state.counters[_TIME] << _VERTEX_BITS | vertex


@inline
def _add(graph: ConflictGraph, state: _Swaps, vertex: int) -> None:
    for place in range(np.uint64(graph.starts[vertex]), np.uint64(graph.starts[vertex + 1])):
        other = np.uint32(graph.neighbours[place])
        state.pressures[other] += state.loads[place]
        if state.pressures[other] >= _CHOSEN:
            state.may_drop[other], state.conflicts[state.counters[_CONFLICTS]] = True, place
            state.counters[_CONFLICTS] += 1
    state.pressures[vertex] += _CHOSEN
    state.may_drop[vertex] = False
    state.counters[_WEIGHT] += graph.weights[vertex]
    _stamp(state, vertex)


@inline
def _drop(graph: ConflictGraph, state: _Swaps, vertex: int) -> None:
    for place in range(np.uint64(graph.starts[vertex]), np.uint64(graph.starts[vertex + 1])):
        state.pressures[np.uint32(graph.neighbours[place])] -= state.loads[place]
    state.pressures[vertex] -= _CHOSEN
    remaining = 0
    for place in state.conflicts[: state.counters[_CONFLICTS]]:
        one, other = graph.neighbours[place], graph.neighbours[state.twins[place]]
        if vertex in (one, other):
            state.may_drop[one] = state.may_drop[other] = True
        else:
            state.conflicts[remaining] = place
            remaining += 1
    state.counters[_CONFLICTS], state.counters[_DROPPED] = remaining, vertex
    state.counters[_WEIGHT] -= graph.weights[vertex]
    _stamp(state, vertex)


@inline
def _raise_conflicts(graph: ConflictGraph, state: _Swaps) -> bool:
    """Add one to the weight of each conflict, and say whether a pressure could overflow."""
    is_full = False
    for conflict in state.conflicts[: state.counters[_CONFLICTS]]:
        for place in (conflict, state.twins[conflict]):
            vertex = graph.neighbours[place]
            state.loads[place] += state.units[vertex]
            state.pressures[vertex] += state.units[vertex]
            state.capacities[vertex] += state.units[vertex]
            is_full |= state.capacities[vertex] > _MOST_PRESSURE
    state.counters[_RAISES] += state.counters[_CONFLICTS]
    return is_full


@inline
def _forget(graph: ConflictGraph, state: _Swaps) -> None:
    for vertex in range(len(state.pressures)):
        for place in range(graph.starts[vertex], graph.starts[vertex + 1]):
            other = graph.neighbours[place]
            lost = state.loads[place] - max(state.units[other], state.loads[place] // 3)
            state.loads[place] -= lost
            state.capacities[other] -= lost
            state.pressures[other] -= lost * (state.pressures[vertex] >= _CHOSEN)
    state.counters[_RAISES] //= 3
