"""The additive layout, in which a node's position is a sum of vectors.

There is a vector for each meet-irreducible node above it and for each join-irreducible node that
is not below it (a set representation in the sense of Ganter and Wille). The vectors are fitted to
the layered layout, and then annealed.
"""

import numpy as np

from fca.diagram.clearing import NODE_GAP
from fca.diagram.layered import layered
from fca.diagram.measures import (
    draw_edge,
    earlier_crossings,
    flat_arrays,
    nodes_near,
    nodes_on_edge,
    touches,
)
from fca.diagram.order import CLEARANCE, COLUMN, ROW, Order
from solver.runtime.kernel import inner, kernel
from solver.runtime.random import random_below, random_state, random_unit

_WORK = 800_000_000
_MOVES_PER_VECTOR = 1500
_LEAST_DROP = ROW / 2


def additive(order: Order) -> np.ndarray:
    """Positions (nodes, 2), the same for the same order."""
    target = layered(order, moves_per_node=450, effort=0.3)
    if not len(order.edges):
        return target
    members = representation(order)
    work_per_move = len(order.edges) * (len(order.edges) / 2 + order.size) + order.size**2
    moves = int(min(_MOVES_PER_VECTOR * len(members), _WORK / work_per_move))
    thorough = moves >= 100 * len(members)
    # Whole steps give equal slopes, but only a thorough search can repair the rounding.
    step = np.array([COLUMN / 2, ROW / 2]) / (1 if thorough else 8)
    vectors = _descending(order, members, np.round(_fitted(members, target) / step) * step, step[1])
    points, lines = flat_arrays(order, members.T @ vectors)
    drawing = points, lines, (order.upper, order.lower), members, vectors
    if thorough:
        _anneal(*drawing, step, moves, max(1.5, len(order.edges) / 60), random_state(0))
    else:
        _anneal(*drawing, 4 * step, moves, 0.0, random_state(0))
    if thorough and touches(order, points.T):
        _anneal(*drawing, step / 8, moves // 3, 0.0, random_state(1))
    return members.T @ vectors


def representation(order: Order) -> np.ndarray:
    """(vectors, nodes): whether each vector is in each node's sum."""
    return np.ascontiguousarray(np.vstack([_below_irreducibles(order), _objects_lacking(order)]))


def _objects_lacking(order: Order) -> np.ndarray:
    # An iceberg has no bottom, so its join-irreducibles say nothing.
    is_lattice = np.count_nonzero(order.dual.depths == 0) == 1
    return ~_below_irreducibles(order.dual) if is_lattice else np.zeros((0, order.size), bool)


def _below_irreducibles(order: Order) -> np.ndarray:
    irreducible = np.flatnonzero(np.bincount(order.lower, minlength=order.size) == 1)
    below = np.zeros((order.size, len(irreducible)), bool)
    below[irreducible, np.arange(len(irreducible))] = True
    for upper, lower in order.edges[np.argsort(order.depths[order.upper])].tolist():
        below[lower] |= below[upper]
    return below.T


def _fitted(members: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Least squares, with no vector pointing upwards."""
    centred = members - members.mean(axis=1, keepdims=True)
    gram = centred @ centred.T + 0.01 * np.eye(len(members))
    goal = centred @ target
    across = np.linalg.solve(gram, goal[:, 0])
    down = np.zeros(len(members))
    for _ in range(max(3, min(100, 4000 // len(members)))):
        for index, row in enumerate(gram):
            down[index] = max(0, down[index] + (goal[index, 1] - row @ down) / row[index])
    return np.column_stack([across, down])


def _descending(order: Order, members: np.ndarray, vectors: np.ndarray, step: float) -> np.ndarray:
    """Lengthen vectors until every edge falls far enough."""
    heights = vectors[:, 1] @ members
    for upper, lower in order.edges[heights[order.lower] - heights[order.upper] < _LEAST_DROP]:
        added = np.flatnonzero(members[:, lower] & ~members[:, upper])
        while vectors[added, 1].sum() < _LEAST_DROP:
            vectors[added[vectors[added, 1].argmin()], 1] += step
    return vectors


@kernel
def _anneal(
    points: np.ndarray,
    lines: np.ndarray,
    edges: tuple,
    members: np.ndarray,
    vectors: np.ndarray,
    stride: np.ndarray,
    moves: int,
    heat: float,
    state: np.ndarray,
) -> None:
    """Shift one vector by whole strides and, half of the time, another one the opposite way."""
    cost = _cost(points, lines, edges, np.inf) if moves else 0.0
    for move in range(moves):
        first, second = random_below(state, len(members)), random_below(state, len(members))
        axis = int(random_unit(state) < 0.25)
        shift = stride[axis] * (1 + int(4 * random_unit(state) ** 3))
        shift *= 2 * random_below(state, 2) - 1
        counter = -shift * random_below(state, 2)
        if axis == 1 and min(vectors[first, 1] + shift, vectors[second, 1] + counter) < 0:
            continue
        _shift(points, members, vectors, first, axis, shift)
        _shift(points, members, vectors, second, axis, counter)
        limit = cost - heat * 0.02 ** (move / moves) * np.log(1 - random_unit(state))
        new_cost = _cost(points, lines, edges, limit)
        if new_cost <= limit:
            cost = new_cost
        else:
            _shift(points, members, vectors, first, axis, -shift)
            _shift(points, members, vectors, second, axis, -counter)


@inner
def _shift(
    points: np.ndarray, members: np.ndarray, vectors: np.ndarray, index: int, axis: int, by: float
) -> None:
    vectors[index, axis] += by
    for node in range(points.shape[1]):
        points[axis, node] += by * members[index, node]


@inner
def _cost(points: np.ndarray, lines: np.ndarray, edges: tuple, limit: float) -> float:
    """The drawing's cost, or any figure above `limit` once it is certain to exceed it."""
    upper, lower = edges
    lean = (points[0, -1] - points[0, 0]) / (points[1, -1] - points[1, 0] + ROW)
    cost = 0.5 * len(upper) * lean**2
    length_cost = 1.5 / np.sqrt(len(upper)) / ROW**2
    for edge in range(len(upper)):
        draw_edge(points, lines, edge, upper[edge], lower[edge])
        across, down = lines[2, edge] - lines[0, edge], lines[3, edge] - lines[1, edge]
        if down < _LEAST_DROP:
            return np.inf
        # The last term stands against flat edges.
        cost += length_cost * (across**2 + 0.5 * down**2) + 0.1 * (across / down) ** 2
    for node in range(points.shape[1]):
        cost += 8 * nodes_near(points, node, np.float32(1.5 * NODE_GAP))
    for edge in range(len(upper)):
        if cost > limit:
            break
        cost += earlier_crossings(lines, edge)
        cost += 8 * nodes_on_edge(points, lines, edge, np.float32(CLEARANCE))
    return cost
