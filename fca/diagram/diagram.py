"""A line diagram: concepts, their positions, and their labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fca.context.context import Context
from fca.diagram.arrangement import Arrangement
from fca.diagram.labels import Label, labels_of
from fca.diagram.options import Style, View
from fca.diagram.order import LEAST_DROP, RADIUS
from fca.diagram.part import Part, part_of
from fca.diagram.spacing import fanned, with_room_for
from solver.runtime.progress import Progress

TEXT_SIZE = 11
_LARGEST_TEXT = 72
_LINES_ACROSS = 85
_LABELLED_SHARE = 0.07
# Ways to stretch a new layout, to make room for its labels.
_SPREADS = ((1, 1), (1.25, 1.1), (1.5, 1.25), (1.8, 1.4), (2.2, 1.6), (2.8, 2))
_MOST_SPREAD = 250
_PAGE_SIZE = 600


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

    @cached_property
    def label_boxes(self) -> np.ndarray:
        """(labels, 4): left, top, right, bottom."""
        centres = self.positions[[label.node for label in self.labels]] + self.offsets
        halves = np.array([label.size for label in self.labels]).reshape(-1, 2) / 2
        return np.hstack([centres - halves, centres + halves])

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, width and height, with a margin."""
        corners = np.vstack([self.positions, self.label_boxes.reshape(-1, 2)])
        (left, top), (right, bottom) = corners.min(0) - 2 * RADIUS, corners.max(0) + 2 * RADIUS
        return float(left), float(top), float(right - left), float(bottom - top)

    def node_at(self, x: float, y: float, reach: float = RADIUS) -> int | None:
        distances = np.hypot(*(self.positions - (x, y)).T)
        return int(distances.argmin()) if distances.min() <= reach else None

    def label_at(self, x: float, y: float) -> int | None:
        boxes = self.label_boxes
        inside = np.flatnonzero(((boxes[:, :2] <= (x, y)) & (boxes[:, 2:] >= (x, y))).all(axis=1))
        return int(inside[0]) if len(inside) else None

    def dragged(self, nodes: np.ndarray, dx: float, dy: float) -> "Diagram":
        """The masked nodes shifted, as far as they can go with every edge still falling."""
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
        positions = self.positions * (across, down)
        positions[:, 1] = self.part.order.pushed_down(positions[:, 1], LEAST_DROP)
        return replace(self, positions=positions, by_hand=True).with_loose_labels()

    def settled(self, first: int | None = None) -> "Diagram":
        """Labels that now overlap something move aside; label `first` is the last to give way."""
        from fca.diagram.placement import place

        offsets, _ = place(self.part.order, self.positions, self.labels, self.offsets, first)
        return replace(self, offsets=offsets)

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
    if arrangement is not None:
        sources = arrangement.match(part)
        known = np.count_nonzero(sources >= 0)
        if known and (arrangement.by_hand or 2 * known >= len(part)):
            positions = arrangement.continued(part, sources)
            size = arrangement.text_size
            labels = labels_of(part, style, size)
            offsets = arrangement.offsets(labels, sources)
            return Diagram(part, positions, labels, offsets, size, arrangement.by_hand).settled()
    return lay_out(part, view.layout, style)


def lay_out(part: Part, layout: str, style: Style) -> Diagram:
    from fca.diagram.placement import place

    positions = _positions(part, layout, style)
    size = _text_size(part, style, positions)
    labels = labels_of(part, style, size)
    options = []
    for spread in _SPREADS if size == TEXT_SIZE and len(part) <= _MOST_SPREAD else _SPREADS[:1]:
        offsets, cost = place(part.order, positions * spread, labels)
        # Stretching makes the text smaller on the page, so it has to earn its place.
        shrinking = max(1, (np.ptp(positions, axis=0) * spread).max() / _PAGE_SIZE)
        options.append((cost + 0.6 * np.log(spread[0]) + 0.7 * np.log(shrinking), spread, offsets))
    _, spread, offsets = min(options, key=lambda option: option[0])
    return Diagram(part, positions * spread, labels, offsets, size)


def _positions(part: Part, layout: str, style: Style) -> np.ndarray:
    from fca.diagram.additive import additive
    from fca.diagram.clearing import all_clear
    from fca.diagram.layered import layered

    if part.lattice is None:
        return fanned(part.order)
    if layout == "additive":
        return all_clear(part.order, additive(part.order))
    positions = layered(part.order)
    # A small diagram keeps its grid, and is stretched as a whole.
    if (size := _text_size(part, style, positions)) > TEXT_SIZE:
        positions = with_room_for(labels_of(part, style, size), positions)
    return all_clear(part.order, positions)


def _text_size(part: Part, style: Style, positions: np.ndarray) -> float:
    """A larger diagram is seen smaller, so its text grows for as long as the labels have room."""
    width, height = np.ptp(positions, axis=0)
    covered = sum(label.size[0] * label.size[1] for label in labels_of(part, style, 1))
    roomy = np.sqrt(_LABELLED_SHARE * width * height / max(covered, 1))
    return max(TEXT_SIZE, round(min(roomy, max(width, height) / _LINES_ACROSS, _LARGEST_TEXT)))
