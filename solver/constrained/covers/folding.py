"""Exact reductions of a graph: dominance, simplicial and unconfined vertices, and folding."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from solver.constrained.covers.graph import ConflictGraph
from solver.runtime.kernel import inline, inner, kernel
from solver.search import costs

# About 10 ms.
_READS_A_STEP = 2_000_000
# All passes together stop here, so that the rules never cost more than searching would.
_READS_AN_EDGE = 150
# Places in `counters`.
_POOL_END, _WAITING, _UNDOINGS, _MARK, _READS, _PASSES, _NEXT = range(7)
_NONE, _SEVERAL = -1, -2
# The most neighbours that the test for an unconfined vertex follows.
_FRONTIER = 128
# Another pass over all vertices follows one that removed this share of them.
_WORTHWHILE = 0.01


class _Shrinking(NamedTuple):
    # Vertex v's list is `pool[firsts[v]:ends[v]]`, with room up to `limits[v]`. It may still
    # name removed vertices, whose degree is -1.
    pool: np.ndarray
    firsts: np.ndarray
    ends: np.ndarray
    limits: np.ndarray
    degrees: np.ndarray
    weights: np.ndarray
    marks: np.ndarray
    # For `_is_unconfined`: the neighbours of what is held, and the held weight beside each.
    frontier: np.ndarray
    displaced: np.ndarray
    # A ring of the vertices to look at.
    waiting: np.ndarray
    is_waiting: np.ndarray
    # A vertex that is chosen unless one in its list is; and, for a fold, a neighbour that
    # takes the value of the other.
    undoings: np.ndarray
    counters: np.ndarray


class Folded:
    """A graph's irreducible part."""

    def __init__(self, state: _Shrinking) -> None:
        self._state = state
        self.kept = np.flatnonzero(state.degrees >= 0)
        starts = np.append(0, np.cumsum(state.degrees[self.kept], dtype=np.int64))
        neighbours = np.empty(starts[-1], np.int32)
        _gather(state, self.kept, np.cumsum(state.degrees >= 0) - 1, neighbours)
        self.graph = ConflictGraph(starts, neighbours, state.weights[self.kept])

    def unfolded(self, chosen: np.ndarray) -> np.ndarray:
        """The whole graph's set, which is optimal if the part's is."""
        whole = np.zeros(len(self._state.weights), np.uint8)
        whole[self.kept] = chosen
        _unfold(self._state, whole)
        return whole


def fold(graph: ConflictGraph) -> Generator[float, None, Folded]:
    size, entries = graph.size, len(graph.neighbours)
    degrees = np.diff(graph.starts).astype(np.int32)
    state = _Shrinking(
        np.append(graph.neighbours, np.empty(2 * entries + 64, np.int32)),
        graph.starts[:-1].copy(),
        graph.starts[1:].copy(),
        graph.starts[1:].copy(),
        degrees,
        graph.weights.copy(),
        np.zeros(size, np.int64),
        np.zeros(_FRONTIER, np.int32),
        np.zeros(size, np.int64),
        np.zeros(size, np.int32),
        np.zeros(size, np.bool_),
        np.empty((size, 3), np.int32),
        np.array([entries, 0, 0, 0, 0, 0, 0]),
    )
    counters, remaining = state.counters, np.inf
    while len(left := np.flatnonzero(degrees >= 0)) < (1 - _WORTHWHILE) * remaining:
        # The other rules hold only once the vertices without weight are gone.
        left = left[np.argsort(state.weights[left] > 0, kind="stable")]
        remaining = len(left) if counters[_PASSES] else np.inf
        state.waiting[: len(left)], state.is_waiting[left] = left, True
        counters[_NEXT], counters[_WAITING] = 0, len(left)
        while counters[_WAITING] and counters[_READS] < _READS_AN_EDGE * (entries + size):
            before = counters[_READS]
            _shrink(state, before + _READS_A_STEP)
            yield costs.GRAPH_READ * int(counters[_READS] - before)
        counters[_PASSES] += 1
    return Folded(state)


@kernel
def _shrink(state: _Shrinking, reads: int) -> None:
    while state.counters[_WAITING] and state.counters[_READS] < reads:
        state.counters[_WAITING] -= 1
        vertex = state.waiting[state.counters[_NEXT]]
        state.counters[_NEXT] = (state.counters[_NEXT] + 1) % len(state.waiting)
        state.is_waiting[vertex] = False
        if state.degrees[vertex] >= 0:
            _reduce(state, vertex)


@inline
def _reduce(state: _Shrinking, vertex: int) -> None:
    weight, weights = state.weights[vertex], state.weights
    if weight <= 0:
        _remove(state, vertex)
        return
    around = state.pool[state.firsts[vertex] : _mark_neighbours(state, vertex)]
    is_outweighing = weight >= _total(weights, around)
    is_simplicial, has_shrunk = True, False
    for other in around:
        is_dominated = is_outweighing or _holds_all_marked(state, other, state.degrees[vertex] - 1)
        if is_outweighing or (is_dominated and weights[other] <= weight):
            _remove(state, other)
            has_shrunk = True
        is_simplicial &= is_dominated
    if has_shrunk:
        return
    if is_simplicial:
        # At most one neighbour is chosen, and then only in place of this vertex.
        for other in around:
            weights[other] -= weight
        _set_aside(state, vertex, -1, -1)
        for other in around:
            _wake_around(state, other)
    elif len(around) == 2 and weight >= max(weights[around[0]], weights[around[1]]):
        larger = int(state.degrees[around[1]] > state.degrees[around[0]])
        _fold(state, vertex, around[larger], around[1 - larger])
    elif state.counters[_PASSES] and _is_unconfined(state, vertex):
        _remove(state, vertex)


@inline
def _is_unconfined(state: _Shrinking, vertex: int) -> bool:
    """Whether some optimum does without a vertex (Xiao and Nagamochi).

    Suppose that all optima hold it. A neighbour that outweighs what it would displace must then
    have another chosen neighbour. If it has one candidate, all optima hold that too.
    """
    state.counters[_MARK] += 1
    mark, held, frontier, found = state.counters[_MARK], vertex, state.frontier, 0
    while held >= 0 and found + state.degrees[held] <= len(frontier):
        state.marks[held] = mark
        for other in state.pool[state.firsts[held] : state.ends[held]]:
            if state.degrees[other] >= 0 and state.marks[other] != mark:
                state.marks[other], state.displaced[other], frontier[found] = mark, 0, other
                found += 1
            state.displaced[other] += state.weights[held]
        held = -1
        for child in frontier[:found]:
            if state.displaced[child] <= state.weights[child]:
                candidate = _sole_unmarked(state, child)
                if candidate == _NONE:
                    return True
                held = max(held, candidate)
        state.counters[_READS] += found
    return False


@inline
def _sole_unmarked(state: _Shrinking, vertex: int) -> int:
    sole = _NONE
    for other in state.pool[state.firsts[vertex] : state.ends[vertex]]:
        state.counters[_READS] += 1
        if state.degrees[other] >= 0 and state.marks[other] != state.counters[_MARK]:
            if sole != _NONE:
                return _SEVERAL
            sole = other
    return sole


@inline
def _total(weights: np.ndarray, vertices: np.ndarray) -> int:
    total = 0
    for vertex in vertices:
        total += weights[vertex]
    return total


@inner
def _mark_neighbours(state: _Shrinking, vertex: int) -> int:
    """Clear a vertex's list of removed ones, give the rest a new mark, and return its end."""
    state.counters[_MARK] += 1
    state.counters[_READS] += 8 + state.ends[vertex] - state.firsts[vertex]
    end = state.firsts[vertex]
    for other in state.pool[state.firsts[vertex] : state.ends[vertex]]:
        if state.degrees[other] >= 0:
            state.marks[other], state.pool[end] = state.counters[_MARK], other
            end += 1
    state.ends[vertex] = end
    return int(end)


@inline
def _holds_all_marked(state: _Shrinking, vertex: int, marked: int) -> bool:
    spare = state.degrees[vertex] - marked
    place = state.firsts[vertex]
    while marked > 0 and spare >= 0:
        other = state.pool[place]
        place += 1
        if state.degrees[other] >= 0:
            is_marked = state.marks[other] == state.counters[_MARK]
            marked, spare = marked - is_marked, spare - (not is_marked)
    state.counters[_READS] += 2 + place - state.firsts[vertex]
    return marked <= 0


@inline
def _wake(state: _Shrinking, vertex: int) -> None:
    if not state.is_waiting[vertex]:
        last = (state.counters[_NEXT] + state.counters[_WAITING]) % len(state.waiting)
        state.is_waiting[vertex], state.waiting[last] = True, vertex
        state.counters[_WAITING] += 1


@inner
def _wake_around(state: _Shrinking, vertex: int) -> None:
    state.counters[_READS] += state.ends[vertex] - state.firsts[vertex]
    for other in state.pool[state.firsts[vertex] : state.ends[vertex]]:
        _wake(state, other)


@inner
def _remove(state: _Shrinking, vertex: int) -> None:
    _wake_around(state, vertex)
    state.degrees[vertex] = -1
    for other in state.pool[state.firsts[vertex] : state.ends[vertex]]:
        state.degrees[other] -= state.degrees[other] >= 0


@inner
def _set_aside(state: _Shrinking, vertex: int, leader: int, follower: int) -> None:
    undoing = state.undoings[state.counters[_UNDOINGS]]
    undoing[0], undoing[1], undoing[2] = vertex, leader, follower
    state.counters[_UNDOINGS] += 1
    _remove(state, vertex)


@inline
def _fold(state: _Shrinking, middle: int, leader: int, follower: int) -> None:
    """Either the middle or both its neighbours are chosen, so these merge into one."""
    joining = state.pool[state.firsts[follower] : _mark_neighbours(state, follower)]
    _mark_neighbours(state, leader)
    if not _make_room(state, leader, len(joining)):
        return
    for other in joining:
        if state.marks[other] != state.counters[_MARK]:
            state.pool[state.ends[leader]] = other
            state.ends[leader] += 1
            state.degrees[leader] += 1
            place = state.firsts[other]
            while state.pool[place] != follower:
                place += 1
            state.counters[_READS] += place - state.firsts[other]
            state.pool[place] = leader
            state.degrees[other] += 1
    state.weights[leader] += state.weights[follower] - state.weights[middle]
    _remove(state, follower)
    _set_aside(state, middle, leader, follower)
    _wake_around(state, leader)


@inline
def _make_room(state: _Shrinking, vertex: int, more: int) -> bool:
    if state.ends[vertex] + more <= state.limits[vertex]:
        return True
    length, first = state.ends[vertex] - state.firsts[vertex], state.counters[_POOL_END]
    limit = first + 2 * (length + more)
    if limit > len(state.pool):
        return False
    for index in range(length):
        state.pool[first + index] = state.pool[state.firsts[vertex] + index]
    state.firsts[vertex], state.ends[vertex], state.limits[vertex] = first, first + length, limit
    state.counters[_POOL_END] = limit
    return True


@kernel
def _gather(
    state: _Shrinking, kept: np.ndarray, renumbered: np.ndarray, neighbours: np.ndarray
) -> None:
    end = 0
    for vertex in kept:
        for other in state.pool[state.firsts[vertex] : _mark_neighbours(state, vertex)]:
            neighbours[end] = renumbered[other]
            end += 1


@kernel
def _unfold(state: _Shrinking, chosen: np.ndarray) -> None:
    for index in range(state.counters[_UNDOINGS] - 1, -1, -1):
        vertex, leader, follower = state.undoings[index]
        if leader >= 0:
            chosen[follower] = chosen[leader]
        chosen[vertex] = 1
        for other in state.pool[state.firsts[vertex] : state.ends[vertex]]:
            chosen[vertex] &= 1 - chosen[other]
