"""Kernels for the cut LP, in which `crossing[e]` from 0 to 1 says how far edge e is cut.

A true cut crosses every cycle an even number of times. So for any odd set F of a cycle's edges,
Σ_F (1 − crossing) + Σ_others crossing ≥ 1. The graph is given as by `Cut.adjacency`.
"""

import heapq

import numpy as np

from solver.runtime.kernel import inner, kernel

# A cycle that is violated by less would barely move the bound.
_LEAST_VIOLATION = 1e-3
# Among equally violated cycles the shortest is found, which keeps the LP sparse.
_EDGE_TOLL = 1e-4
# Passes over all nodes that polish a rounded cut; the bound keeps rounding from looping.
_CLIMBING_PASSES = 8


@kernel
def violated_cycles(
    starts: np.ndarray,
    neighbours: np.ndarray,
    edge_of: np.ndarray,
    crossing: np.ndarray,
    sources: np.ndarray,
    cycles: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Find the most violated cycle through each source (Barahona and Mahjoub's separation).

    State 2 * node + parity counts the edges of F on the way there. Two shortest paths that reach
    a node with unlike parity close an odd cycle, so Dijkstra's search need only go halfway.
    Row i of `cycles` gets `lengths[i]` entries, each 2 * edge + (1 if the edge is in F).
    """
    states = 2 * (len(starts) - 1)
    distance = np.empty(states)
    parent = np.empty(states, np.int64)
    arrival = np.empty(states, np.int64)
    for row, source in enumerate(sources):
        distance.fill(1.0)
        distance[2 * source] = 0.0
        shortest, meeting = 1.0 - _LEAST_VIOLATION, -1
        queue = [(0.0, 2 * source)]
        while queue:
            so_far, state = heapq.heappop(queue)
            if 2 * so_far >= shortest:
                break
            if so_far > distance[state]:
                continue
            for slot in range(starts[state >> 1], starts[(state >> 1) + 1]):
                edge = edge_of[slot]
                for odd in range(2):
                    reached = 2 * neighbours[slot] + ((state & 1) ^ odd)
                    length = so_far + abs(odd - crossing[edge]) + _EDGE_TOLL
                    if length < distance[reached]:
                        distance[reached] = length
                        parent[reached], arrival[reached] = state, 2 * edge + odd
                        if length < 0.5:
                            heapq.heappush(queue, (length, reached))
                        if length + distance[reached ^ 1] < shortest:
                            shortest, meeting = length + distance[reached ^ 1], reached
        lengths[row] = 0
        if meeting >= 0:
            lengths[row] = _trace_cycle(parent, arrival, 2 * source, meeting, cycles[row])


@inner
def _trace_cycle(
    parent: np.ndarray, arrival: np.ndarray, source: int, meeting: int, cycle: np.ndarray
) -> int:
    """Write the two paths from a meeting back to the source, and return their length."""
    length = 0
    for state in (meeting, meeting ^ 1):
        while state != source:
            cycle[length] = arrival[state]
            length += 1
            state = parent[state]
    return length


@kernel
def rounded_cut(
    edges: np.ndarray, crossing: np.ndarray, surest_first: np.ndarray, sides: np.ndarray
) -> None:
    """Set `sides` to the cut that follows the LP along a spanning tree of its surest edges."""
    parent = np.arange(len(sides))
    differs = np.zeros(len(sides), np.uint8)
    for edge in surest_first:
        first, first_side = _root(parent, differs, edges[edge, 0])
        second, second_side = _root(parent, differs, edges[edge, 1])
        if first != second:
            parent[max(first, second)] = min(first, second)
            differs[max(first, second)] = first_side ^ second_side ^ (crossing[edge] > 0.5)
    for node in range(len(sides)):
        sides[node] = _root(parent, differs, node)[1]


@inner
def _root(parent: np.ndarray, differs: np.ndarray, node: int) -> tuple[int, int]:
    side = 0
    while parent[node] != node:
        side ^= differs[node]
        node = parent[node]
    return node, side


@kernel
def climb(
    starts: np.ndarray,
    neighbours: np.ndarray,
    edge_of: np.ndarray,
    weights: np.ndarray,
    sides: np.ndarray,
) -> None:
    """Move each node across unless that loses weight; taking ties lets it cross plateaus."""
    for _ in range(_CLIMBING_PASSES):
        for node in range(len(sides)):
            gain = 0.0
            for slot in range(starts[node], starts[node + 1]):
                weight = weights[edge_of[slot]]
                gain += weight if sides[node] == sides[neighbours[slot]] else -weight
            sides[node] ^= gain >= 0
