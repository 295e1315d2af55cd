"""Simulated annealing of a drawing, by shifting whole sets of nodes.

It aims at few crossings, few distinct slopes, short edges, and balance about the top node.
"""

from typing import NamedTuple

import numpy as np

from fca.diagram.measures import (
    draw_edge,
    earlier_crossings,
    flat_arrays,
    nodes_near,
    nodes_on_edge,
)
from fca.diagram.order import CLEARANCE, ROW, Order
from solver.runtime.kernel import inner, kernel
from solver.runtime.random import random_below, random_state, random_unit

# Costs are in distinct slopes. An edge through a node misleads; the other faults only clutter.
_TOUCH_COST = 10.0
_UNLEVEL_TWIN_COST = 4.0
_CROSSING_COST = 1.3
_SLOPE_COST = 1.0
_CLOSE_COST = 0.6
_STEEPNESS_COST = 0.5
_VECTOR_COST = 0.4
_UNMIRRORED_COST = 0.35
# In points from a node's centre: an edge touches it, an edge is close, another node crowds it.
_CLEARANCE = np.float32(CLEARANCE + 1)
_ELBOW_ROOM = np.float32(18)
_LEAST_DISTANCE = np.float32(36)
_KEYS = 1024
_COOLING = 0.06
# The moves that make an edge equal to another.
_COPYING = 0.35


class Shifts(NamedTuple):
    """Set s holds the nodes where `members[s]` is 1.

    With `mirror`, a shift of set s comes with the mirror image of that shift for `mirror[s]`.
    """

    members: np.ndarray
    stride: tuple[float, float]
    least_drop: float
    mirror: np.ndarray | None = None
    # How much balance counts; a few new nodes should not bend to restore it.
    balance: float = 1.0


def annealed(
    order: Order, positions: np.ndarray, shifts: Shifts, moves: int, heat: float, seed: int = 0
) -> tuple[np.ndarray, float]:
    """The best drawing seen, and its cost."""
    points, lines = flat_arrays(order, positions)
    lowest = np.flatnonzero(np.bincount(order.upper, minlength=order.size) == 0)
    highest = np.flatnonzero(np.bincount(order.lower, minlength=order.size) == 0)
    # An iceberg has no bottom to put under its top.
    ends = int(highest[0]), int(lowest[0] if len(lowest) == 1 else highest[0]), shifts.balance
    drawing = points, lines, order.upper, order.lower, ends, float(shifts.least_drop), _twins(order)
    members = np.ascontiguousarray(shifts.members, np.float32)
    mirror = np.full(len(members), -1) if shifts.mirror is None else shifts.mirror
    stride = np.array(shifts.stride, np.float32)
    best, cost = _anneal(drawing, members, mirror, stride, moves, float(heat), random_state(seed))
    return np.where(members.sum(axis=0)[:, None] > 0, best.T, positions), cost


def _twins(order: Order) -> np.ndarray:
    """For each node, the first with the same neighbours, as the values of one column have."""
    neighbours: list[list[int]] = [[] for _ in range(order.size)]
    for upper, lower in order.edges.tolist():
        neighbours[upper].append(lower)
        neighbours[lower].append(~upper)
    first: dict[frozenset[int], int] = {}
    return np.array([first.setdefault(frozenset(own), node) for node, own in enumerate(neighbours)])


@kernel
def _anneal(
    drawing: tuple,
    members: np.ndarray,
    mirror: np.ndarray,
    stride: np.ndarray,
    moves: int,
    heat: float,
    state: np.ndarray,
) -> tuple[np.ndarray, float]:
    points = drawing[0]
    counts = np.zeros((3, _KEYS + 1), np.int32)
    keys = np.zeros((len(drawing[2]), 3), np.int32)
    current, best = points.copy(), points.copy()
    cost = best_cost = _cost(drawing, counts, keys, np.inf)
    temperature, cooling = heat, _COOLING ** (1 / max(moves, 1))
    for _ in range(moves):
        temperature *= cooling
        if not _propose(drawing, members, mirror, stride, state):
            continue
        limit = cost - temperature * np.log(1 - random_unit(state))
        new_cost = _cost(drawing, counts, keys, limit)
        if new_cost > limit:
            _copy(current, points)
            continue
        cost = new_cost
        _copy(points, current)
        if cost < best_cost:
            best_cost = cost
            _copy(points, best)
    return best, best_cost


@inner
def _propose(
    drawing: tuple, members: np.ndarray, mirror: np.ndarray, stride: np.ndarray, state: np.ndarray
) -> bool:
    """Shift one set and, often, another the opposite way; False if that would change nothing."""
    points, _, upper, lower = drawing[:4]
    chosen = random_below(state, len(members))
    if random_unit(state) < _COPYING:
        edge, model = random_below(state, len(upper)), random_below(state, len(upper))
        sign = 0.0
        for _ in range(len(upper)):
            edge = edge + 1 if edge + 1 < len(upper) else 0
            sign = members[chosen, lower[edge]] - members[chosen, upper[edge]]
            if sign:
                break
        flip = 2 * random_below(state, 2) - 1
        dx = sign * (flip * _span(drawing, 0, model) - _span(drawing, 0, edge))
        dy = sign * (_span(drawing, 1, model) - _span(drawing, 1, edge))
    else:
        reach = 1 + int(3 * random_unit(state) ** 4)
        dx = float(stride[0] * (random_below(state, 3) - 1) * reach)
        dy = float(stride[1] * (random_below(state, 3) - 1))
    if dx == 0 and dy == 0:
        return False
    _shift(points, members, mirror, chosen, dx, dy)
    if random_unit(state) < 0.4:
        _shift(points, members, mirror, random_below(state, len(members)), -dx, -dy)
    return True


@inner
def _span(drawing: tuple, axis: int, edge: int) -> float:
    points, _, upper, lower = drawing[:4]
    return float(points[axis, lower[edge]] - points[axis, upper[edge]])


@inner
def _shift(
    points: np.ndarray, members: np.ndarray, mirror: np.ndarray, chosen: int, dx: float, dy: float
) -> None:
    image = chosen if mirror[chosen] < 0 else mirror[chosen]
    paired = np.float32(image != chosen)
    across, down = np.float32(0 if mirror[chosen] == chosen else dx), np.float32(dy)
    for node in range(points.shape[1]):
        points[0, node] += across * (members[chosen, node] - paired * members[image, node])
        points[1, node] += down * (members[chosen, node] + paired * members[image, node])


@inner
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for node in range(source.shape[1]):
        target[0, node], target[1, node] = source[0, node], source[1, node]


@inner
def _cost(drawing: tuple, counts: np.ndarray, keys: np.ndarray, limit: float) -> float:
    """The drawing's cost, or any figure above `limit` once it is certain to exceed it."""
    points, lines, upper, lower, ends, least_drop, twins = drawing
    cost = 0.0
    length_cost = 1.7 / np.sqrt(len(upper)) / ROW**2
    flat_cost = 0.03 * np.sqrt(len(upper))
    for edge in range(len(upper)):
        draw_edge(points, lines, edge, upper[edge], lower[edge])
        across, down = lines[2, edge] - lines[0, edge], lines[3, edge] - lines[1, edge]
        if down < least_drop:
            return np.inf
        cost += length_cost * (across**2 + 0.9 * down**2)
        cost += flat_cost * max(0.0, abs(across) / down - 1) ** 2
    for node, twin in enumerate(twins):
        cost += _UNLEVEL_TWIN_COST * min(2, abs(points[1, node] - points[1, twin]) / ROW * 2)
    cost += ends[2] * _lean(points, ends) + _variety(lines, counts, keys)
    for edge in range(len(upper)):
        if cost > limit:
            return cost
        cost += _CROSSING_COST * earlier_crossings(lines, edge)
        close = nodes_on_edge(points, lines, edge, _ELBOW_ROOM)
        if close:
            cost += _CLOSE_COST * close + _TOUCH_COST * nodes_on_edge(
                points, lines, edge, _CLEARANCE
            )
    for node in range(points.shape[1]):
        if cost > limit:
            return cost
        cost += _TOUCH_COST * nodes_near(points, node, _LEAST_DISTANCE)
        cost += _UNMIRRORED_COST * (_mirror_images(points, node, points[0, ends[0]]) == 0)
    return cost


@inner
def _lean(points: np.ndarray, ends: tuple) -> float:
    """For a bottom, a centre of mass or an outline that is not under the top."""
    axis, left, right, total = points[0, ends[0]], np.inf, -np.inf, 0.0
    for x in points[0]:
        left, right, total = min(left, x), max(right, x), total + x
    offsets = points[0, ends[1]] - axis, total / points.shape[1] - axis, (left + right) / 2 - axis
    width = right - left + ROW
    return (
        np.sqrt(points.shape[1]) * (6 * abs(offsets[0]) + 3 * abs(offsets[1]) + abs(offsets[2]))
    ) / width


@inner
def _variety(lines: np.ndarray, counts: np.ndarray, keys: np.ndarray) -> float:
    """Each edge costs less, the more edges before it had its slope, its steepness, its vector."""
    cost = 0.0
    for edge in range(lines.shape[1]):
        across, down = lines[2, edge] - lines[0, edge], lines[3, edge] - lines[1, edge]
        slope = int(np.rint(_KEYS // 2 * across / (abs(across) + down)))
        keys[edge, 0], keys[edge, 1] = slope + _KEYS // 2, abs(slope)
        keys[edge, 2] = (37 * slope + int(down + 0.5)) & (_KEYS - 1)
        for kind, weight in enumerate((_SLOPE_COST, _STEEPNESS_COST, _VECTOR_COST)):
            counts[kind, keys[edge, kind]] += 1
            cost += weight / counts[kind, keys[edge, kind]] ** 2
    for edge in range(lines.shape[1]):
        for kind in range(3):
            counts[kind, keys[edge, kind]] = 0
    return cost


@inner
def _mirror_images(points: np.ndarray, node: int, axis: float) -> int:
    x, y = np.float32(2 * axis - points[0, node]), points[1, node]
    count = np.int32(0)
    for other in range(points.shape[1]):
        count = np.int32(count + (abs(points[0, other] - x) + abs(points[1, other] - y) < 1))
    return int(count)
