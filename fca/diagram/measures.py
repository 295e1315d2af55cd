"""What makes a drawing hard to read: crossings, many slopes, edges that touch a foreign node.

Kernels take `points` (2, nodes) as x, y and `lines` (4, edges) as x, y of the upper end and x, y
of the lower, both float32, so that their loops vectorise.
"""

from typing import Any

import numpy as np

from fca.diagram.order import RADIUS, Order
from solver.runtime.kernel import inner, kernel

# A float32 inside a kernel.
Single = Any


def flat_arrays(order: Order, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    points = np.ascontiguousarray(positions.T, np.float32)
    return points, np.ascontiguousarray(np.vstack([points[:, order.upper], points[:, order.lower]]))


def crossings(order: Order, positions: np.ndarray) -> int:
    return _totals(*flat_arrays(order, positions), np.float32(0))[0]


def touches(order: Order, positions: np.ndarray, reach: float = RADIUS) -> int:
    """The pairs of an edge and a foreign node whose centre lies within `reach` of it."""
    return _totals(*flat_arrays(order, positions), np.float32(reach))[1]


def slopes(order: Order, positions: np.ndarray) -> int:
    """How many directions the edges take; those within a twentieth of a degree count as one."""
    angles = np.sort(np.arctan2(*(positions[order.lower] - positions[order.upper]).T))
    count, last = 0, -np.inf
    for angle in np.degrees(angles).tolist():
        if angle > last + 0.05:
            count, last = count + 1, angle
    return count


@kernel
def _totals(points: np.ndarray, lines: np.ndarray, reach: Single) -> tuple[int, int]:
    crossed = touched = 0
    for edge in range(lines.shape[1]):
        crossed += earlier_crossings(lines, edge)
        touched += nodes_on_edge(points, lines, edge, reach)
    return crossed, touched


@inner
def draw_edge(points: np.ndarray, lines: np.ndarray, edge: int, upper: int, lower: int) -> None:
    lines[0, edge], lines[1, edge] = points[0, upper], points[1, upper]
    lines[2, edge], lines[3, edge] = points[0, lower], points[1, lower]


@inner
def earlier_crossings(lines: np.ndarray, edge: int) -> int:
    """How many edges of lower index this one crosses; a shared end is no crossing."""
    x0, y0, x1, y1 = lines[0, edge], lines[1, edge], lines[2, edge], lines[3, edge]
    count = np.int32(0)
    for other in range(edge):
        u0, v0, u1, v1 = lines[0, other], lines[1, other], lines[2, other], lines[3, other]
        splits = _side(x0, y0, x1, y1, u0, v0) * _side(x0, y0, x1, y1, u1, v1) < 0
        is_split = _side(u0, v0, u1, v1, x0, y0) * _side(u0, v0, u1, v1, x1, y1) < 0
        count = np.int32(count + (splits & is_split))
    return int(count)


@inner
def nodes_on_edge(points: np.ndarray, lines: np.ndarray, edge: int, reach: Single) -> int:
    x0, y0, x1, y1 = lines[0, edge], lines[1, edge], lines[2, edge], lines[3, edge]
    count = np.int32(0)
    for node in range(points.shape[1]):
        count = np.int32(count + _passes(x0, y0, x1, y1, points[0, node], points[1, node], reach))
    return int(count)


@inner
def edges_on_node(points: np.ndarray, lines: np.ndarray, node: int, reach: Single) -> int:
    x, y = points[0, node], points[1, node]
    count = np.int32(0)
    for edge in range(lines.shape[1]):
        x0, y0, x1, y1 = lines[0, edge], lines[1, edge], lines[2, edge], lines[3, edge]
        count = np.int32(count + _passes(x0, y0, x1, y1, x, y, reach))
    return int(count)


@inner
def nodes_near(points: np.ndarray, node: int, reach: Single) -> int:
    x, y = points[0, node], points[1, node]
    count = np.int32(-1)
    for other in range(points.shape[1]):
        dx, dy = points[0, other] - x, points[1, other] - y
        count = np.int32(count + (dx * dx + dy * dy < reach * reach))
    return int(count)


@inner
def _side(x0: float, y0: float, x1: float, y1: float, x: float, y: float) -> float:
    return (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)


@inner
def _passes(x0: float, y0: float, x1: float, y1: float, x: float, y: float, reach: Single) -> bool:
    """Whether a line passes within `reach` of a point that lies strictly between its ends."""
    dx, dy = x1 - x0, y1 - y0
    length = dx * dx + dy * dy
    along = (x - x0) * dx + (y - y0) * dy
    side = _side(x0, y0, x1, y1, x, y)
    return (along > 0) & (along < length) & (side * side < reach * reach * length)
