"""Distances between variables, in the graph that joins those sharing a subfunction."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from solver.problems.landscape import Landscape, by_variable, landscape_of, row_numbers
from solver.problems.pairs import PairTables
from solver.problems.problem import AnyProblem
from solver.runtime.kernel import inline, inner, kernel

# A subfunction this wide would add tens of thousands of edges, so its edges are never listed.
WIDE = 256
# Of distances from one variable to all, which bounds their memory.
_ROWS_AT_ONCE = 256


class Incidence(NamedTuple):
    """Each subfunction's variables, and each variable's subfunctions.

    Subfunctions of two variables may instead be listed as each variable's partners, which takes a
    fifth of the memory.
    """

    scope_starts: np.ndarray
    variables: np.ndarray
    member_starts: np.ndarray
    scopes: np.ndarray
    partner_starts: np.ndarray
    partners: np.ndarray


class Graph:
    """Variable v is joined to `neighbours[starts[v]:starts[v + 1]]`.

    Those lists leave out subfunctions wider than `WIDE`; distances count them all.
    """

    def __init__(
        self,
        size: int,
        scope_starts: np.ndarray,
        variables: np.ndarray,
        partners: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> None:
        self.size = size
        member_starts, members = by_variable(variables, size)
        scopes = row_numbers(scope_starts)[members]
        partners = partners or (np.zeros(size + 1, np.int64), np.zeros(0, np.int32))
        self.incidence = Incidence(scope_starts, variables, member_starts, scopes, *partners)

    @cached_property
    def most_edges(self) -> int:
        """A bound on `len(neighbours)` that does not list them."""
        widths = np.diff(self.incidence.scope_starts)
        widths = widths[widths <= WIDE]
        return min(int(widths @ (widths - 1)) + len(self.incidence.partners), self.size**2)

    @cached_property
    def counted_edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(starts, neighbours, how many subfunctions each edge's ends share)."""
        return _list_edges(self.incidence, self.most_edges)

    @property
    def starts(self) -> np.ndarray:
        incidence = self.incidence
        return self.counted_edges[0] if len(incidence.variables) else incidence.partner_starts

    @property
    def neighbours(self) -> np.ndarray:
        incidence = self.incidence
        return self.counted_edges[1] if len(incidence.variables) else incidence.partners


def interaction_graph(problem: AnyProblem) -> Graph:
    if isinstance(problem.known_terms.tables, PairTables):
        return graph_of(landscape_of(problem.known_terms))
    return Graph(problem.size, *problem.scopes())


def graph_of(land: Landscape) -> Graph:
    """The same graph, sharing a landscape's memory."""
    starts = np.concatenate([land.table_starts, land.clause_starts[1:] + land.table_starts[-1]])
    variables = np.concatenate([land.table_variables, land.clause_variables])
    return Graph(len(land.linear), starts, variables, (land.coupling_starts, land.coupled))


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
    edge_starts, neighbours, shared = graph.counted_edges
    edges = sparse.csr_array((1 / shared, neighbours, edge_starts), (size, size))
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


@inner
def grow_ball(
    starts: np.ndarray,
    neighbours: np.ndarray,
    ball: np.ndarray,
    count: int,
    size: int,
    marked: np.ndarray,
) -> int:
    """Extend `ball[:count]` breadth first, until it has at least `size`; return how many it has.

    `marked` is all 0, before and after.
    """
    for index in range(count):
        marked[ball[index]] = 1
    visited = 0
    while visited < count < size:
        for entry in range(starts[ball[visited]], starts[ball[visited] + 1]):
            other = neighbours[entry]
            if not marked[other]:
                marked[other], ball[count] = 1, other
                count += 1
        visited += 1
    for index in range(count):
        marked[ball[index]] = 0
    return count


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
    first, end = incidence.partner_starts[variable], incidence.partner_starts[variable + 1]
    queued = _enqueue(search, variable, incidence.partners[first:end], queued, most)
    for member in range(incidence.member_starts[variable], incidence.member_starts[variable + 1]):
        scope = incidence.scopes[member]
        if search.scope_marks[scope] != source and queued < most:
            search.scope_marks[scope] = source
            first, end = incidence.scope_starts[scope], incidence.scope_starts[scope + 1]
            queued = _enqueue(search, variable, incidence.variables[first:end], queued, most)
    return queued


@inline
def _enqueue(search: _Search, variable: int, others: np.ndarray, queued: int, most: int) -> int:
    source = search.queue[0]
    for other in others:
        if queued == most:
            break
        if search.variable_marks[other] != source:
            search.variable_marks[other] = source
            search.depths[other] = search.depths[variable] + 1
            search.queue[queued] = other
            queued += 1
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
        # The turn before the first member is that of the partners.
        first_member = incidence.member_starts[source]
        for member in range(first_member - 1, incidence.member_starts[source + 1]):
            if member < first_member:
                first, end = incidence.partner_starts[source], incidence.partner_starts[source + 1]
                others = incidence.partners[first:end]
            else:
                scope = incidence.scopes[member]
                first, end = incidence.scope_starts[scope], incidence.scope_starts[scope + 1]
                others = incidence.variables[first : end if end - first <= WIDE else first]
            for other in others:
                if edge_to[other] >= starts[source]:
                    shared[edge_to[other]] += 1
                elif other != source:
                    edge_to[other], neighbours[edges], shared[edges] = edges, other, 1
                    edges += 1
        starts[source + 1] = edges
    return starts, neighbours[:edges], shared[:edges]
