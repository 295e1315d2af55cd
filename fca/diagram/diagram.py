"""A line diagram: concepts, their positions, and their labels."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from fca.context.context import Context
from fca.diagram.arrangement import Arrangement
from fca.diagram.labels import Label, labels_of
from fca.diagram.layout import lay_out
from fca.diagram.options import Style, View
from fca.diagram.order import LEAST_DROP, RADIUS, Order
from fca.diagram.part import Part, part_of
from solver.runtime.progress import Progress


@dataclass(frozen=True, eq=False)
class Diagram:
    """Immutable: a drag gives a new one.

    `offsets` lead from each node to its label's centre. `text_size` is the size that suits the
    layout, before the style scales it.
    """

    part: Part
    positions: np.ndarray
    labels: list[Label]
    offsets: np.ndarray
    text_size: float
    by_hand: bool = False
    style: Style = field(default_factory=Style)

    @cached_property
    def label_anchors(self) -> np.ndarray:
        """The point that each label's offset starts from."""
        return self.positions[[label.node for label in self.labels]]

    @cached_property
    def label_boxes(self) -> np.ndarray:
        """(labels, 4): left, top, right, bottom."""
        centres = self.label_anchors + self.offsets
        halves = np.array([label.size for label in self.labels]).reshape(-1, 2) / 2
        return np.hstack([centres - halves, centres + halves])

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, width and height, with a margin."""
        corners, margin = self._corners(), RADIUS + self.style.radius
        (left, top), (right, bottom) = corners.min(0) - margin, corners.max(0) + margin
        return float(left), float(top), float(right - left), float(bottom - top)

    def node_at(self, x: float, y: float, reach: float = RADIUS) -> int | None:
        distances = np.hypot(*(self.positions - (x, y)).T)
        return int(distances.argmin()) if distances.min() <= reach else None

    def label_at(self, x: float, y: float) -> int | None:
        boxes = self.label_boxes
        inside = np.flatnonzero(((boxes[:, :2] <= (x, y)) & (boxes[:, 2:] >= (x, y))).all(axis=1))
        return int(inside[0]) if len(inside) else None

    def oval_at(self, x: float, y: float) -> int | None:
        """In a nested diagram, the top node of the oval here."""
        return None

    def linked(self, nodes: np.ndarray, ovals: bool = False) -> np.ndarray:
        """What moves with the masked nodes: in a nested diagram their copies, or their ovals."""
        return nodes

    def mapped(
        self, change: Callable[[Order, np.ndarray], np.ndarray], inside: bool = True
    ) -> "Diagram":
        """With changed positions; `inside` says whether a nested diagram's inner ones change."""
        return replace(self, positions=change(self.part.order, self.positions), by_hand=True)

    def dragged(self, nodes: np.ndarray, dx: float, dy: float) -> "Diagram":
        """Each node shifted by its share in `nodes`, as far as every edge still falls."""
        dy = float(np.clip(dy, *self.part.order.vertical_room(self.positions, nodes)))
        return replace(self, positions=self.positions + np.outer(nodes, (dx, dy)), by_hand=True)

    def label_dragged(self, label: int, dx: float, dy: float) -> "Diagram":
        offsets = self.offsets.copy()
        offsets[label] += dx, dy
        return replace(self, offsets=offsets, by_hand=True)

    def with_loose_labels(self) -> "Diagram":
        """Its labels have no places, so that `settled` or the next `draw` finds new ones."""
        return replace(self, offsets=np.full_like(self.offsets, np.nan))

    def stretched(self, across: float, down: float) -> "Diagram":
        """Edges that would grow too flat keep their least drop."""

        def stretch(order: Order, positions: np.ndarray) -> np.ndarray:
            heights = order.pushed_down(positions[:, 1] * down, LEAST_DROP)
            return np.column_stack([positions[:, 0] * across, heights])

        return self.mapped(stretch, inside=False).with_loose_labels()

    def settled(self, first: int | None = None) -> Self:
        """Labels that now overlap something move aside; label `first` is the last to give way."""
        from fca.diagram.placement import place

        order, positions, labels, ovals = self._obstacles()
        # Placement knows one size of node, so everything else is scaled to that.
        if (size := self.style.radius / RADIUS) != 1:
            labels = [replace(label, text_size=label.text_size / size) for label in labels]
        offsets, _ = place(
            order, positions / size, labels, self.offsets / size, first, ovals / size
        )
        return replace(self, offsets=offsets * size)

    def _obstacles(self) -> tuple[Order, np.ndarray, list[Label], np.ndarray]:
        """The edges and points that labels avoid, the labels, and the ovals that they avoid."""
        return self.part.order, self.positions, self.labels, np.zeros((0, 4))

    def _corners(self) -> np.ndarray:
        return np.vstack([self.positions, self.label_boxes.reshape(-1, 2)])

    def arrangement(self) -> Arrangement:
        labels = np.full((len(self.part), 2, 4), np.nan)
        for label, offset in zip(self.labels, self.offsets.tolist(), strict=True):
            labels[label.node, int(label.below)] = *offset, *label.size
        attributes = self.part.context.attributes
        return Arrangement(
            attributes, self.part.intents, self.positions, labels, self.text_size, self.by_hand
        )

    def dual_arrangement(self) -> Arrangement:
        """This diagram upside down, for the dual context."""
        context = self.part.context
        extents = np.array([context.extent_mask(intent) for intent in self.part.intents])
        upright = self.arrangement()
        return replace(
            upright,
            attributes=context.objects,
            intents=extents,
            positions=self.positions * (1, -1),
            labels=upright.labels[:, ::-1] * (1, -1, 1, 1),
        )


def draw(
    context: Context,
    view: View | None = None,
    style: Style | None = None,
    arrangement: Arrangement | None = None,
    progress: Progress | None = None,
) -> Diagram:
    """The diagram of a context, continuing an earlier arrangement if one is given."""
    view, style, progress = view or View(), style or Style(), progress or Progress()
    part = part_of(context, view, progress, with_stability=style.below == "stability")
    progress.check()
    progress.report(f"Laying out {len(part):,} concepts")
    if part.factors:
        from fca.diagram.nested import draw_nested

        return draw_nested(part, view.layout, style, arrangement)
    if arrangement is not None:
        sources = arrangement.match(part)
        known = np.count_nonzero(sources >= 0)
        if known and (arrangement.by_hand or 2 * known >= len(part)):
            positions = arrangement.continued(part, sources)
            size = arrangement.text_size
            labels = labels_of(part, style, size)
            offsets = arrangement.offsets(labels, sources)
            by_hand = arrangement.by_hand
            return Diagram(part, positions, labels, offsets, size, by_hand, style).settled()
    diagram = Diagram(part, *lay_out(part, view.layout, style), style=style)
    return diagram if style.radius == RADIUS else diagram.with_loose_labels().settled()
