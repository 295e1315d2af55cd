"""Places labels so that none overlaps a node or another label.

Each takes the cheapest free spot on rings around its node, and then gets a second chance once all
are down. Boxes are (4, count) float32: left, top, right, bottom; the nodes come first.
"""

from collections.abc import Sequence

import numpy as np

from fca.diagram.labels import Label
from fca.diagram.measures import flat_arrays
from fca.diagram.order import RADIUS, Order
from solver.runtime.kernel import inner, kernel

_GAP = 2.0
_DIRECTIONS = 16
_EDGE_COST = 5.0
# For a label that leaves its oval, in text sizes of distance.
_OUTSIDE_COST = 6.0
_MOST_EDGE_TESTS = 2_000_000


def place(
    order: Order,
    positions: np.ndarray,
    labels: Sequence[Label],
    wished: np.ndarray | None = None,
    first: int | None = None,
    ovals: np.ndarray | None = None,
) -> tuple[np.ndarray, float]:
    """Offsets (labels, 2) from each node to its label's centre, and the mean cost of the spots.

    A label keeps its `wished` offset (NaN for none) if there is room; `first` has the first pick.
    Any other stays clear of the rims of `ovals` (count, 4), given by their centres and radii.
    """
    if not labels:
        return np.zeros((0, 2)), 0.0
    nodes = np.array([label.node for label in labels])
    halves = np.array([label.size for label in labels]) / 2
    sides = np.array([1.0 if label.below else -1.0 for label in labels])
    offsets = np.full((len(labels), 2), np.nan) if wished is None else wished.copy()
    turns = np.argsort(-halves.prod(axis=1), kind="stable")
    if first is not None:
        turns = np.r_[first, turns[turns != first]]
    boxes = np.full((4, order.size + len(labels)), np.nan, np.float32)
    boxes[:, : order.size] = np.hstack([positions - RADIUS, positions + RADIUS]).T
    lines = flat_arrays(order, positions)[1]
    if len(labels) * len(order.edges) > _MOST_EDGE_TESTS:
        lines = np.zeros((4, 0), np.float32)
    details = np.ascontiguousarray(np.column_stack([positions[nodes], halves, sides]))
    ovals = np.zeros((0, 4)) if ovals is None else ovals
    cost = _place(boxes, lines, ovals, details, turns, offsets, float(labels[0].text_size))
    return offsets, cost / len(labels)


def covering(order: Order, positions: np.ndarray, boxes: np.ndarray) -> int:
    """How many of the labels, given as boxes (labels, 4), lie on an edge."""
    return _covering(flat_arrays(order, positions)[1], boxes.astype(np.float32))


@kernel
def _covering(lines: np.ndarray, boxes: np.ndarray) -> int:
    count = 0
    for box in boxes:
        count += _hidden_edges(lines, (box[0], box[1], box[2], box[3])) > 0
    return count


@kernel
def _place(
    boxes: np.ndarray,
    lines: np.ndarray,
    ovals: np.ndarray,
    labels: np.ndarray,
    turns: np.ndarray,
    offsets: np.ndarray,
    text_size: float,
) -> float:
    """`labels` is (labels, 5): the node's x and y, half the width and height, 1 if below or -1."""
    nodes = boxes.shape[1] - len(labels)
    kept = np.zeros(len(labels), np.bool_)
    for index in turns:
        dx, dy = offsets[index, 0], offsets[index, 1]
        if not np.isnan(dx) and _overlaps(boxes, _box(labels[index], dx, dy, 0.5)) == 0:
            kept[index] = True
            _occupy(boxes, nodes + index, _box(labels[index], dx, dy, 0.0))
    total = 0.0
    for _ in range(2):
        total = 0.0
        for index in turns:
            if not kept[index]:
                boxes[0, nodes + index] = np.nan
                cost, dx, dy = _best_spot(boxes, nodes, lines, ovals, labels[index], text_size)
                offsets[index, 0], offsets[index, 1] = dx, dy
                _occupy(boxes, nodes + index, _box(labels[index], dx, dy, 0.0))
                total += cost
    return total


@inner
def _best_spot(
    boxes: np.ndarray,
    nodes: int,
    lines: np.ndarray,
    ovals: np.ndarray,
    label: np.ndarray,
    text_size: float,
) -> tuple[float, float, float]:
    best, best_dx, best_dy = np.inf, 0.0, 0.0
    distance = 0.0
    while distance / text_size < best:
        for direction in range(_DIRECTIONS):
            angle = 2 * np.pi * direction / _DIRECTIONS
            across, along = np.sin(angle), np.cos(angle)
            # Attributes belong above their node and objects below it.
            cost = distance / text_size + 0.6 * (1 - along) + 6 * max(0.0, -along)
            if cost >= best:
                continue
            reach = RADIUS + _GAP + 0.5 + distance
            dx = across * reach + _clamped(1.42 * across) * label[2]
            dy = (along * reach + _clamped(1.42 * along) * label[3]) * label[4]
            if distance == 0:
                dx, dy = _off_own_node(label, dx, dy)
            if _overlaps(boxes, _box(label, dx, dy, _GAP)) > 0:
                continue
            cost += _oval_cost(ovals, label, _box(label, dx, dy, _GAP))
            if cost >= best:
                continue
            # Beside a foreign node, a label could be taken for that node's.
            cost += 1.5 * max(0, _near(boxes, nodes, _box(label, dx, dy, 9.0)) - (distance < 6))
            if distance > 0:
                cost += _leader_hidden(boxes, label, dx, dy)
            cost += _EDGE_COST * _hidden_edges(lines, _box(label, dx, dy, 0.0)) ** 0.7
            if cost < best:
                best, best_dx, best_dy = cost, dx, dy
        distance += 0.9 * text_size + distance / 6
    return best, best_dx, best_dy


@inner
def _oval_cost(ovals: np.ndarray, label: np.ndarray, box: tuple) -> float:
    """Infinite on a rim or in a foreign oval."""
    left, top, right, bottom = box
    cost = 0.0
    for at in range(len(ovals)):
        x, y, wide, high = ovals[at, 0], ovals[at, 1], ovals[at, 2], ovals[at, 3]
        # The label of an oval itself starts on the rim.
        is_own = ((label[0] - x) / wide) ** 2 + ((label[1] - y) / high) ** 2 < 0.999
        near_x, near_y = max(left - x, x - right, 0.0), max(top - y, y - bottom, 0.0)
        far_x, far_y = max(x - left, right - x), max(y - top, bottom - y)
        if (near_x / wide) ** 2 + (near_y / high) ** 2 >= 1:
            cost += _OUTSIDE_COST * is_own
        elif not is_own or (far_x / wide) ** 2 + (far_y / high) ** 2 > 1:
            return np.inf
    return cost


@inner
def _leader_hidden(boxes: np.ndarray, label: np.ndarray, dx: float, dy: float) -> int:
    """How many of a few points on the line from node to label lie under something else."""
    across = np.copysign(max(0.0, abs(dx) - label[2]), dx)
    down = np.copysign(max(0.0, abs(dy) - label[3]), dy)
    hidden = 0
    for share in (0.45, 0.65, 0.85):
        x, y = np.float32(label[0] + share * across), np.float32(label[1] + share * down)
        hidden += _overlaps(boxes, (x, y, x, y))
    return hidden


@inner
def _off_own_node(label: np.ndarray, dx: float, dy: float) -> tuple[float, float]:
    """The node counts as a square, whose corners the nearest ring would cut."""
    least = RADIUS + _GAP + 0.5
    if abs(dx) - label[2] > abs(dy) - label[3]:
        return np.copysign(label[2] + least, dx), dy
    return dx, np.copysign(label[3] + least, dy)


@inner
def _clamped(value: float) -> float:
    return max(-1.0, min(1.0, value))


@inner
def _box(label: np.ndarray, dx: float, dy: float, margin: float) -> tuple:
    x, y, wide, high = label[0] + dx, label[1] + dy, label[2] + margin, label[3] + margin
    return np.float32(x - wide), np.float32(y - high), np.float32(x + wide), np.float32(y + high)


@inner
def _occupy(boxes: np.ndarray, slot: int, box: tuple) -> None:
    boxes[0, slot], boxes[1, slot], boxes[2, slot], boxes[3, slot] = box


@inner
def _overlaps(boxes: np.ndarray, box: tuple) -> int:
    return _near(boxes, boxes.shape[1], box)


@inner
def _near(boxes: np.ndarray, count: int, box: tuple) -> int:
    """How many of the first `count` boxes this one overlaps; an empty slot is NaN."""
    left, top, right, bottom = box
    found = np.int32(0)
    for other in range(count):
        across = (boxes[0, other] < right) & (boxes[2, other] > left)
        found = np.int32(found + (across & (boxes[1, other] < bottom) & (boxes[3, other] > top)))
    return int(found)


@inner
def _hidden_edges(lines: np.ndarray, box: tuple) -> int:
    left, top, right, bottom = box
    found = 0
    for edge in range(lines.shape[1]):
        x0, y0, x1, y1 = lines[0, edge], lines[1, edge], lines[2, edge], lines[3, edge]
        slope = (x1 - x0) / (y1 - y0)
        enters, leaves = x0 + slope * (max(y0, top) - y0), x0 + slope * (min(y1, bottom) - y0)
        across = (min(enters, leaves) < right) & (max(enters, leaves) > left)
        found += (y0 < bottom) & (y1 > top) & across
    return found
