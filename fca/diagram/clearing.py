"""Nudging nodes off the edges and nodes that they touch."""

import numpy as np

from fca.diagram.measures import (
    Single,
    draw_edge,
    edges_on_node,
    flat_arrays,
    nodes_near,
    nodes_on_edge,
    touches,
)
from fca.diagram.order import COLUMN, LEAST_DROP, RADIUS, Order
from solver.runtime.kernel import inner, kernel
from solver.runtime.random import random_state, random_unit

NODE_GAP = 3.5 * RADIUS
_WORK_PER_NODE = 450_000
_PASSES = 12
_TRIES = 24
_REACH = np.float32(RADIUS + 1)
_LARGE = 1000


def all_clear(order: Order, positions: np.ndarray) -> np.ndarray:
    """Nudge nodes, and enlarge the drawing, until no edge runs through a foreign node."""
    everything = np.ones(order.size, bool)
    positions = cleared(order, positions, everything, COLUMN / 2)
    # Each round costs more in a large drawing, so it takes fewer and bolder ones.
    for factor in (1.1,) * 6 + (1.3,) * 2 if order.size <= _LARGE else (1.5,) * 2:
        if not touches(order, positions):
            break
        positions = cleared(order, positions * factor, everything, COLUMN)
    return positions


def cleared(order: Order, positions: np.ndarray, movable: np.ndarray, step: float) -> np.ndarray:
    """Move each of the `movable` nodes that is in trouble by up to `step` at a time."""
    points, lines = flat_arrays(order, positions)
    before = points.copy()
    graph = (order.upper, order.lower, *order.incidence)
    _clear(points, lines, graph, np.flatnonzero(movable), float(step), random_state(0))
    return np.where((points != before).any(axis=0)[:, None], points.T, positions)


@kernel
def _clear(
    points: np.ndarray,
    lines: np.ndarray,
    graph: tuple,
    nodes: np.ndarray,
    step: float,
    state: np.ndarray,
) -> None:
    starts = graph[2]
    work = 0
    for sweep in range(_PASSES):
        for node in nodes:
            cost = lines.shape[1] + (starts[node + 1] - starts[node] + 1) * points.shape[1]
            # Sideways first, which keeps the layers.
            rise = 0.0 if sweep < 2 else step / 2
            work += cost * _nudge(points, lines, graph, node, step * (1 + sweep / 4), rise, state)
            if work > _WORK_PER_NODE * max(500, min(5000, points.shape[1])):
                return


@inner
def _nudge(
    points: np.ndarray,
    lines: np.ndarray,
    graph: tuple,
    node: int,
    step: float,
    rise: float,
    state: np.ndarray,
) -> int:
    """Keep the least troubled of some spots, nearest first; return how many were tried."""
    x, y = points[0, node], points[1, node]
    best_x, best_y = x, y
    best = _trouble_at(points, lines, graph, node, x, y)
    tried = 1
    while best > 0 and tried <= _TRIES:
        new_x = np.float32(x + step * tried / _TRIES * (2 * random_unit(state) - 1))
        new_y = np.float32(y + rise * tried / _TRIES * (2 * random_unit(state) - 1))
        trouble = _trouble_at(points, lines, graph, node, new_x, new_y)
        if trouble < best:
            best, best_x, best_y = trouble, new_x, new_y
        tried += 1
    if tried > 1:
        _trouble_at(points, lines, graph, node, best_x, best_y)
    return tried


@inner
def _trouble_at(
    points: np.ndarray, lines: np.ndarray, graph: tuple, node: int, x: Single, y: Single
) -> int:
    """Put the node at a spot, and count what is wrong there."""
    upper, lower, starts, touching = graph
    points[0, node], points[1, node] = x, y
    trouble = 8 * nodes_near(points, node, np.float32(NODE_GAP))
    for edge in touching[starts[node] : starts[node + 1]]:
        draw_edge(points, lines, edge, upper[edge], lower[edge])
        trouble += nodes_on_edge(points, lines, edge, _REACH)
        if lines[3, edge] - lines[1, edge] < LEAST_DROP:
            trouble += 1_000_000
    return trouble + edges_on_node(points, lines, node, _REACH)
