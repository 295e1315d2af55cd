"""Distances between variables, in the graph that joins those sharing a subfunction."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from solver.problems.landscape import by_variable, row_numbers
from solver.problems.problem import AnyProblem
from solver.runtime.kernel import inline, kernel

# A subfunction this wide would add tens of thousands of edges, so its edges are never listed.
WIDE = 256
_ROWS_AT_ONCE = 256


class Incidence(NamedTuple):
    """Each subfunction's variables, and each variable's subfunctions."""

    scope_starts: np.ndarray
    variables: np.ndarray
    member_starts: np.ndarray
    scopes: np.ndarray


class Graph:
    """Variable v is joined to `neighbours[starts[v]:starts[v + 1]]`, by `shared` subfunctions each.

    Those lists leave out subfunctions wider than `WIDE`; distances count them all.
    """

    def __init__(self, size: int, scope_starts: np.ndarray, variables: np.ndarray) -> None:
        self.size = size
        member_starts, members = by_variable(variables, size)
        scopes = row_numbers(scope_starts)[members]
        self.incidence = Incidence(scope_starts, variables, member_starts, scopes)

    @cached_property
    def _edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        widths = np.diff(self.incidence.scope_starts)
        most = min(int((widths[widths <= WIDE] ** 2).sum()), self.size**2)
        return _list_edges(self.incidence, most)

    @property
    def starts(self) -> np.ndarray:
        return self._edges[0]

    @property
    def neighbours(self) -> np.ndarray:
        return self._edges[1]

    @property
    def shared(self) -> np.ndarray:
        return self._edges[2]


def interaction_graph(problem: AnyProblem) -> Graph:
    return Graph(problem.size, *problem.scopes())


def distances_between(graph: Graph, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The fewest edges between each pair of variables, or the graph's size if there is no path."""
    first, second = np.array(first, np.int32), np.array(second, np.int32)
    if (first[1:] >= first[:-1]).all():
        return _path_lengths(graph.incidence, first, second)
    order = np.argsort(first)
    lengths = np.empty(len(first), np.int32)
    lengths[order] = _path_lengths(graph.incidence, first[order], second[order])
    return lengths


def weighted_distances(graph: Graph, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Shortest paths where an edge's length is 1 / the subfunctions it shares; inf if none."""
    from scipy import sparse

    size, incidence = graph.size, graph.incidence
    edges = sparse.csr_array((1 / graph.shared, graph.neighbours, graph.starts), (size, size))
    # A wide subfunction is a hub, half an edge from each of its variables.
    halves = np.full(len(incidence.variables), 0.5)
    shape = (len(incidence.scope_starts) - 1, size)
    spokes = sparse.csr_array((halves, incidence.variables, incidence.scope_starts), shape)
    hubs = spokes[np.diff(incidence.scope_starts) > WIDE]
    network = sparse.block_array([[edges, hubs.T], [hubs, None]], format="csr")

    lengths = np.empty(len(first))
    starts, order = by_variable(first, size)
    for low in range(0, size, _ROWS_AT_ONCE):
        high = min(low + _ROWS_AT_ONCE, size)
        rows = sparse.csgraph.dijkstra(network, indices=np.arange(low, high))
        pairs = order[starts[low] : starts[high]]
        lengths[pairs] = rows[first[pairs] - low, second[pairs]]
    return lengths


def nearest_pairs(graph: Graph, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each variable, each of up to `count` that are nearest to it, and their distance."""
    return _nearest(graph.incidence, min(count, graph.size - 1))


class _Search(NamedTuple):
    """A breadth-first search that can be continued. Marks hold the number of its source."""

    queue: np.ndarray
    depths: np.ndarray
    variable_marks: np.ndarray
    scope_marks: np.ndarray


@kernel
def _new_search(incidence: Incidence) -> _Search:
    size, scopes = len(incidence.member_starts) - 1, len(incidence.scope_starts) - 1
    return _Search(
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.full(size, -1, np.int32),
        np.full(scopes, -1, np.int32),
    )


@inline
def _begin(search: _Search, source: int) -> None:
    search.queue[0] = search.variable_marks[source] = source
    search.depths[source] = 0


@inline
def _expand(incidence: Incidence, search: _Search, head: int, queued: int, most: int) -> int:
    """Queue the unseen neighbours of the variable at `head`, up to `most` in all."""
    source, variable = search.queue[0], search.queue[head]
    for member in range(incidence.member_starts[variable], incidence.member_starts[variable + 1]):
        scope = incidence.scopes[member]
        if search.scope_marks[scope] == source:
            continue
        search.scope_marks[scope] = source
        for entry in range(incidence.scope_starts[scope], incidence.scope_starts[scope + 1]):
            other = incidence.variables[entry]
            if search.variable_marks[other] != source:
                search.variable_marks[other] = source
                search.depths[other] = search.depths[variable] + 1
                search.queue[queued] = other
                queued += 1
                if queued == most:
                    return queued
    return queued


@kernel
def _path_lengths(incidence: Incidence, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`first` is sorted, so that one search serves all the pairs of a variable."""
    search = _new_search(incidence)
    size = len(search.queue)
    lengths = np.empty(len(first), np.int32)
    head = queued = 0
    for pair in range(len(first)):
        source, wanted = first[pair], second[pair]
        if pair == 0 or source != first[pair - 1]:
            _begin(search, source)
            head, queued = 0, 1
        while head < queued and search.variable_marks[wanted] != source:
            queued = _expand(incidence, search, head, queued, size)
            head += 1
        lengths[pair] = search.depths[wanted] if search.variable_marks[wanted] == source else size
    return lengths


@kernel
def _nearest(incidence: Incidence, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    search = _new_search(incidence)
    size = len(search.queue)
    first, second = np.empty(size * count, np.int32), np.empty(size * count, np.int32)
    lengths = np.empty(size * count, np.int32)
    pairs = 0
    for source in range(size):
        _begin(search, source)
        head, queued = 0, 1
        while head < queued <= count:
            queued = _expand(incidence, search, head, queued, count + 1)
            head += 1
        for other in search.queue[1:queued]:
            first[pairs], second[pairs], lengths[pairs] = source, other, search.depths[other]
            pairs += 1
    return first[:pairs], second[:pairs], lengths[:pairs]


@kernel
def _list_edges(incidence: Incidence, most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = len(incidence.member_starts) - 1
    starts = np.zeros(size + 1, np.int64)
    neighbours, shared = np.empty(most, np.int32), np.empty(most, np.int32)
    edge_to = np.full(size, -1, np.int64)
    edges = 0
    for source in range(size):
        for member in range(incidence.member_starts[source], incidence.member_starts[source + 1]):
            scope = incidence.scopes[member]
            first, end = incidence.scope_starts[scope], incidence.scope_starts[scope + 1]
            if end - first > WIDE:
                continue
            for other in incidence.variables[first:end]:
                if edge_to[other] >= starts[source]:
                    shared[edge_to[other]] += 1
                elif other != source:
                    edge_to[other], neighbours[edges], shared[edges] = edges, other, 1
                    edges += 1
        starts[source + 1] = edges
    return starts, neighbours[:edges], shared[:edges]
