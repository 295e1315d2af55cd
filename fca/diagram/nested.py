"""Nested line diagrams (Wille): a copy of the inner diagram in each node of the outer one.

Every position is the sum of an outer and an inner one, so the copies always look alike.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fca.diagram.arrangement import Arrangement
from fca.diagram.diagram import Diagram
from fca.diagram.labels import Label, labels_of
from fca.diagram.layout import TEXT_SIZE, lay_out
from fca.diagram.options import Style
from fca.diagram.order import COLUMN, RADIUS, ROW, Order
from fca.diagram.part import Part
from fca.diagram.scale_shapes import customary_positions

_BARE = Style(below="none", attributes=False)
# The inner diagram grows until its labels have room, and is as high as a page leaves room for.
_INNER_SCALES = ((0.8, 0.5), (1.05, 0.6), (1.35, 0.65), (1.75, 0.8), (2.3, 0.95), (3, 1.1))
_INNER_HEIGHTS = (0.5, 0.65, 0.85, 1.1)
_PAGE_ASPECT = 1.35
# In radii: between the centres of two ovals, from a centre to a foreign edge, and between rows.
_APART = 2.15
_CLEAR = 1.1
_OUTER_ROW = 2.5
# Relaxing compares every pair of ovals.
_MOST_OVALS_RELAXED = 200
_LABEL_ANGLES = np.radians([0, -15, 15, -30, 30, -45, 45])


@dataclass(frozen=True, eq=False)
class NestedDiagram(Diagram):
    @property
    def factors(self) -> tuple[Part, Part]:
        assert self.part.factors
        return self.part.factors

    @cached_property
    def _grid(self) -> np.ndarray:
        """Positions as (outer nodes, inner nodes, 2)."""
        return self.positions.reshape(*map(len, self.factors), 2)

    @cached_property
    def centres(self) -> np.ndarray:
        return np.asarray((self._grid.min(axis=1) + self._grid.max(axis=1)) / 2)

    @cached_property
    def oval_radii(self) -> np.ndarray:
        return _radii(self._grid[0], self.style, _label_room(self.labels, len(self.factors[1])))

    @cached_property
    def outer_lines(self) -> np.ndarray:
        """(outer edges, 4), from rim to rim."""
        order = self.factors[0].order
        upper, lower = self.centres[order.upper], self.centres[order.lower]
        lengths = np.hypot(*((lower - upper) / self.oval_radii).T)[:, None]
        inset = (lower - upper) * np.minimum(1 / lengths, 0.49)
        return np.hstack([upper + inset, lower - inset])

    @cached_property
    def inner_edges(self) -> np.ndarray:
        """A mask of the edges that stay within one oval."""
        order, inner = self.part.order, len(self.factors[1])
        return np.asarray(order.upper // inner == order.lower // inner)

    @cached_property
    def label_anchors(self) -> np.ndarray:
        anchors = self.positions[[label.node for label in self.labels]]
        for index, outer in self._rim_labels():
            anchors[index] = self.centres[outer] + self.oval_radii * self._free_side(outer)
        return anchors

    def oval_at(self, x: float, y: float) -> int | None:
        distances = np.hypot(*((self.centres - (x, y)) / self.oval_radii).T)
        return int(distances.argmin()) * len(self.factors[1]) if distances.min() <= 1 else None

    def linked(self, nodes: np.ndarray, ovals: bool = False) -> np.ndarray:
        chosen = nodes.reshape(self._grid.shape[:2]).any(axis=int(ovals), keepdims=True)
        return np.broadcast_to(chosen, self._grid.shape[:2]).ravel()

    def mapped(
        self, change: Callable[[Order, np.ndarray], np.ndarray], inside: bool = True
    ) -> Diagram:
        outer = change(self.factors[0].order, self._grid[:, 0])
        inner = self._grid[0] - self._grid[0, 0]
        inner = change(self.factors[1].order, inner) if inside else inner
        return replace(self, positions=_sums(outer, inner), by_hand=True)

    def _corners(self) -> np.ndarray:
        radii = self.oval_radii
        return np.vstack([super()._corners(), self.centres - radii, self.centres + radii])

    def _obstacles(self) -> tuple[Order, np.ndarray, list[Label], np.ndarray]:
        """The outer edges end in points on the rims, and so do the outer attributes' labels."""
        points = [self.positions, self.outer_lines.reshape(-1, 2)]
        count = len(self.positions) + len(points[1])
        ends = np.arange(len(self.positions), count).reshape(-1, 2)
        labels = list(self.labels)
        for index, _ in self._rim_labels():
            points.append(self.label_anchors[index : index + 1])
            labels[index], count = replace(labels[index], node=count), count + 1
        edges = np.vstack([self.part.order.edges[self.inner_edges], ends])
        ovals = np.hstack([self.centres, np.broadcast_to(self.oval_radii, self.centres.shape)])
        return Order(count, edges), np.vstack(points), labels, ovals

    def _rim_labels(self) -> Iterator[tuple[int, int]]:
        """The labels of the outer attributes, each with its outer node."""
        for index, label in enumerate(self.labels):
            outer, inner = divmod(label.node, len(self.factors[1]))
            if not label.below and not inner:
                yield index, outer

    def _free_side(self, outer: int) -> np.ndarray:
        """The direction in an oval's upper half that is farthest from its edges."""
        parents = self.centres[self.factors[0].order.parents(outer)]
        across, down = ((parents - self.centres[outer]) / self.oval_radii).T
        gaps = np.abs(_LABEL_ANGLES[:, None] - np.arctan2(across, -down)).min(axis=1, initial=0.5)
        outwards = np.sign(self.centres[outer, 0] - self.centres[:, 0].mean())
        angle = _LABEL_ANGLES[
            np.argmax(gaps + 0.01 * outwards * np.sign(_LABEL_ANGLES) * len(down))
        ]
        return np.array([np.sin(angle), -np.cos(angle)])


def draw_nested(
    part: Part, layout: str, style: Style, arrangement: Arrangement | None
) -> NestedDiagram:
    assert part.factors
    labels = labels_of(part, style, TEXT_SIZE)
    room = _label_room(labels, len(part.factors[1]))
    loose = np.full((len(labels), 2), np.nan)
    if arrangement and (positions := _continued(part, style, room, arrangement)) is not None:
        offsets = arrangement.offsets(labels, arrangement.match(part))
        kept = NestedDiagram(
            part, positions, labels, offsets, TEXT_SIZE, arrangement.by_hand, style
        )
        return kept.settled()
    outer, inner = (_bare_positions(factor, layout) for factor in part.factors)
    outer = _in_radii(part.factors[0].order, outer)
    inner = inner * max(1, style.node_percent / 100)

    def extent(inside: np.ndarray) -> float:
        """The width of the page that the whole diagram needs."""
        spans = (np.ptp(outer, axis=0) + 2) * _radii(inside, style, room)
        return float((spans * (1, _PAGE_ASPECT)).max())

    best_cost, best = np.inf, None
    # An oval is as wide as two labels in any case, so the nodes may as well spread over it.
    filling = 1.5 * room[0] / max(1, np.ptp(inner[:, 0]))
    for width, least in _INNER_SCALES:
        options = [inner * (max(width, filling), max(least, height)) for height in _INNER_HEIGHTS]
        inside = [each for each in options if extent(each) <= 1.02 * extent(options[0])][-1]
        positions = _sums(outer * _radii(inside, style, room), inside)
        diagram = NestedDiagram(part, positions, labels, loose, TEXT_SIZE, style=style).settled()
        if (cost := _disorder(diagram) + 2.5 * np.log(extent(inside))) > best_cost:
            break
        best_cost, best = cost, diagram
    assert best
    return best


def _bare_positions(part: Part, layout: str) -> np.ndarray:
    positions = customary_positions(part)
    return lay_out(part, layout, _BARE)[0] if positions is None else positions


def _sums(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    return np.asarray(outer[:, None] + inner).reshape(-1, 2)


def _label_room(labels: list[Label], inner: int) -> np.ndarray:
    """The width and height that nearly all labels inside the ovals stay within."""
    sizes = [label.size for label in labels if label.below or label.node % inner]
    return np.asarray(np.quantile(sizes, 0.85, axis=0)) if sizes else np.zeros(2)


def _radii(inner: np.ndarray, style: Style, room: np.ndarray) -> np.ndarray:
    """Of an oval around the inner nodes, with room for a label beside the middle of it."""
    reach = np.abs(inner - (inner.min(axis=0) + inner.max(axis=0)) / 2)
    halves = np.maximum(reach.max(axis=0), 1)
    margin = style.radius + np.array([3.4, 2.3]) * TEXT_SIZE * style.text_percent / 100
    wide, high = halves * max(1, np.hypot(*(reach / halves).T).max()) + margin
    return np.array([max(wide, high, 1.15 * room[0] + 3 * style.radius), max(high, room[1])])


def _disorder(diagram: NestedDiagram) -> float:
    """How far the inner labels stray from their nodes and stick out of their ovals."""
    inside = np.ones(len(diagram.labels), bool)
    inside[[index for index, _ in diagram._rim_labels()]] = False
    if not inside.any():
        return 0.0
    nodes = np.array([label.node for label in diagram.labels])[inside]
    boxes, points = diagram.label_boxes[inside], diagram.positions[nodes]
    strays = np.hypot(*(np.clip(points, boxes[:, :2], boxes[:, 2:]) - points).T) - 2 * RADIUS
    centres = diagram.centres[nodes // len(diagram.factors[1])]
    farthest = np.maximum(np.abs(boxes[:, :2] - centres), np.abs(boxes[:, 2:] - centres))
    outside = (np.hypot(*(farthest / diagram.oval_radii).T) - 1) * diagram.oval_radii.min()
    return float(strays.clip(0).mean() + outside.clip(0).mean()) / TEXT_SIZE


def _continued(
    part: Part, style: Style, room: np.ndarray, arrangement: Arrangement
) -> np.ndarray | None:
    """Each factor goes on from the nodes that were at the other factor's top."""
    assert part.factors
    if arrangement.attributes == part.context.attributes and np.array_equal(
        arrangement.intents, part.intents
    ):
        return arrangement.positions
    placed = []
    for factor, other in (part.factors, part.factors[::-1]):
        theirs = np.isin(arrangement.attributes, other.context.attributes)
        rows = (arrangement.intents[:, theirs] == arrangement.intents[0, theirs]).all(axis=1)
        positions = arrangement.positions[rows] - arrangement.positions[0]
        # `continued` thinks in rows and columns of the usual size.
        row = np.ptp(positions[:, 1]) / max(1, factor.order.depths.max()) / ROW or 1.0
        gaps = np.diff(np.unique(positions[:, 0].round()))
        unit = np.array([max(row, np.median(gaps) / COLUMN) if len(gaps) else row, row])
        earlier = replace(
            arrangement, intents=arrangement.intents[rows], positions=positions / unit
        )
        sources = earlier.match(factor)
        if np.count_nonzero(sources >= 0) * (4 if arrangement.by_hand else 2) < len(factor):
            return None
        placed.append(earlier.continued(factor, sources) * unit)
    radii = _radii(placed[1], style, room)
    outer = _relaxed(part.factors[0].order, placed[0] / radii) * radii
    return _sums(outer + arrangement.positions[0], placed[1])


def _in_radii(order: Order, positions: np.ndarray) -> np.ndarray:
    """An ordinary layout, spaced for circles of radius 1."""
    drops = positions[order.lower, 1] - positions[order.upper, 1]
    row = float(np.median(drops)) if len(drops) else ROW
    across, down = np.diff(positions[np.lexsort(positions.T)], axis=0).T
    column = across[(down < row / 2) & (across > COLUMN / 4)].min(initial=2 * COLUMN)
    # A wide diagram needs higher rows, or its flat edges would cut through ovals.
    width = np.ptp(positions[:, 0]) * _APART / column
    height = max(_OUTER_ROW, 0.6 * width / max(2, order.depths.max()))
    return _relaxed(order, positions * (_APART / column, height / row))


def _relaxed(order: Order, centres: np.ndarray) -> np.ndarray:
    """Push ovals sideways, and enlarge the drawing, until no edge or oval touches another."""
    if order.size > _MOST_OVALS_RELAXED:
        return centres
    centres = centres.copy()
    foreign = np.ones((len(order.edges), order.size), bool)
    foreign[np.arange(len(order.edges))[:, None], order.edges] = False
    # Of two ovals in one place, the later goes to the right.
    tie = 1e-6 * np.sign(np.arange(order.size) - np.arange(order.size)[:, None])
    for sweep in range(60):
        gaps = centres - centres[:, None]
        crowding = np.where(tie, _APART - np.hypot(gaps[..., 0], gaps[..., 1]), 0).clip(0)
        starts = centres[order.upper, None]
        spans = centres[order.lower, None] - starts
        along = (((centres - starts) * spans).sum(axis=2) / (spans**2).sum(axis=2)).clip(0, 1)
        away = centres - starts - along[..., None] * spans
        touching = ((_CLEAR - np.hypot(away[..., 0], away[..., 1])) * foreign).clip(0)
        if max(crowding.max(), touching.max(initial=0)) < 0.05:
            break
        pushes = touching * np.where(away[..., 0] < 0, -1, 1)
        moves = pushes.sum(axis=0) + (crowding * np.sign(gaps[..., 0] + tie)).sum(axis=0)
        centres[:, 0] += (0.6 * moves).clip(-0.5, 0.5)
        centres *= (1.0, 1.0) if sweep < 10 else (1.005, 1.02)
    return centres
