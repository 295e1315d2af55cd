"""A diagram as plain shapes, which the screen and every export draw alike."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fca.diagram.diagram import Diagram
from fca.diagram.layout import TEXT_SIZE
from fca.diagram.nested import NestedDiagram

# Edges stay faintly visible behind a label.
PLATE_OPACITY = 0.85
# A label that is further from its node, in points, needs a line to show whose it is.
_LEADER_GAP = 7
# Plates are cut for a wide sans-serif face, in which a serif one would look lost.
_SERIF_GROWTH = 1.15


@dataclass(frozen=True)
class Colours:
    """As #rrggbb. The defaults are for paper, and can be told apart by the colour-blind."""

    background: str = "#ffffff"
    edge: str = "#5c636b"
    ink: str = "#1b1f24"
    attribute: str = "#0072b2"
    object: str = "#e69f00"
    found: str = "#cc79a7"

    def faint(self, colour: str, strength: float) -> str:
        """The colour mixed into the background."""
        ours, ground = (np.array(list(bytes.fromhex(c[1:]))) for c in (colour, self.background))
        return "#" + bytes(np.rint(ground + (ours - ground) * strength).astype(np.uint8)).hex()


BLACK_AND_WHITE = Colours("#ffffff", *["#000000"] * 5)


@dataclass(frozen=True)
class Strokes:
    lines: np.ndarray  # (count, 4): x, y, x, y
    colour: str
    width: float


@dataclass(frozen=True)
class Discs:
    centres: np.ndarray
    radius: float
    upper_fill: str
    lower_fill: str
    outline: str
    width: float = 1.0


@dataclass(frozen=True)
class Ovals:
    centres: np.ndarray
    radii: tuple[float, float]
    fill: str
    outline: str
    width: float = 1.2


@dataclass(frozen=True)
class Plate:
    """Each line is centred across the box, on the baseline given with it."""

    box: tuple[float, float, float, float]  # left, top, width, height
    lines: list[tuple[float, str]]
    text_size: float
    italic: bool
    colour: str
    fill: str

    @property
    def middle(self) -> float:
        return self.box[0] + self.box[2] / 2

    @property
    def corner(self) -> float:
        return self.text_size / 5


Shape = Strokes | Discs | Ovals | Plate


@dataclass(frozen=True, eq=False)
class DiagramFigure:
    bounds: tuple[float, float, float, float]
    background: str
    shapes: list[Shape]
    font: str = "sans"


@dataclass(frozen=True)
class Marks:
    """The `selected` node stands out with its filter and ideal; `found` nodes get a halo.

    `also` are further nodes that are selected with it.
    """

    selected: int | None = None
    found: tuple[int, ...] = ()
    also: tuple[int, ...] = ()

    @property
    def selection(self) -> tuple[int, ...]:
        return () if self.selected is None else (self.selected, *self.also)


def figure_of(
    diagram: Diagram,
    marks: Marks | None = None,
    colours: Colours | None = None,
    nodes: np.ndarray | None = None,
    without: np.ndarray | None = None,
) -> DiagramFigure:
    """The masks split a figure for dragging: what moves with `nodes`, or the rest `without`."""
    marks, colours, order = marks or Marks(), colours or Colours(), diagram.part.order
    colours = BLACK_AND_WHITE if diagram.style.black_and_white else colours
    shown, edges = np.ones(order.size, bool), np.ones(len(order.edges), bool)
    if nodes is not None:
        shown, edges = nodes, nodes[order.upper] | nodes[order.lower]
    if without is not None:
        shown, edges = ~without, ~(without[order.upper] | without[order.lower])
    lines = np.hstack([diagram.positions[order.upper], diagram.positions[order.lower]])
    # Many edges would merge into a dark mass, and thin ones vanish when a large figure is reduced.
    strength = float(np.clip((200 / max(len(lines), 1)) ** 0.25, 0.4, 1))
    width = round(min(2.0, (diagram.text_size / TEXT_SIZE) ** 0.5), 1)
    lit = np.ones(order.size, bool)
    shapes: list[Shape] = []
    if isinstance(diagram, NestedDiagram):
        # Any drag may change the ovals, so they always go with what moves.
        shapes += _ovals(diagram, colours) if without is None else ()
        edges, strength = edges & diagram.inner_edges, 1.0
    if marks.selected is None or marks.also:
        strength = 1.0 if diagram.style.black_and_white else strength
        real = diagram.part.realised[order.upper] & diagram.part.realised[order.lower]
        shapes += [
            Strokes(lines[edges & ~real], colours.faint(colours.edge, 0.45), 0.7 * width),
            Strokes(lines[edges & real], colours.faint(colours.edge, strength), width),
        ]
    else:
        above, below = order.filter(marks.selected), order.ideal(marks.selected)
        lit, rising, falling = above | below, above[order.lower], below[order.upper]
        dimmed = colours.faint(colours.edge, 0.36 * strength)
        shapes += [
            Strokes(lines[edges & ~rising & ~falling], dimmed, width),
            Strokes(lines[edges & rising], colours.attribute, 2 * width),
            Strokes(lines[edges & falling], colours.object, 2 * width),
        ]
    shapes += _leaders(diagram, shown, colours, 1.3 * width)
    shapes += _plates(diagram, shown, lit, colours)
    shapes += _halos(diagram, shown, marks, colours)
    shapes += _nodes(diagram, shown, lit, colours)
    shapes = list(filter(_is_something, shapes))
    return DiagramFigure(diagram.bounds, colours.background, shapes, diagram.style.font)


def _ovals(diagram: NestedDiagram, colours: Colours) -> Iterator[Shape]:
    """An oval in which no node is realised is faint."""
    yield Strokes(diagram.outer_lines, colours.edge, 1.8)
    wide, high = diagram.oval_radii.tolist()
    realised = diagram.part.realised.reshape(len(diagram.centres), -1).any(axis=1)
    fill = colours.faint(colours.edge, 0 if diagram.style.black_and_white else 0.05)
    yield Ovals(diagram.centres[realised], (wide, high), fill, colours.edge)
    yield Ovals(diagram.centres[~realised], (wide, high), fill, colours.faint(colours.edge, 0.45))


def _is_something(shape: Shape) -> bool:
    return len(shape.centres if isinstance(shape, Discs | Ovals) else shape.lines) > 0


def _leaders(
    diagram: Diagram, shown: np.ndarray, colours: Colours, width: float
) -> Iterator[Shape]:
    """Dashed lines to the labels that stand away from their nodes."""
    nodes = np.array([label.node for label in diagram.labels], int)
    below = np.array([label.below for label in diagram.labels], bool)
    starts, boxes = diagram.label_anchors, diagram.label_boxes
    spans = np.clip(starts, boxes[:, :2], boxes[:, 2:]) - starts
    lengths = np.hypot(*spans.T)
    for side, colour in ((~below, colours.attribute), (below, colours.object)):
        dashes = [np.zeros((0, 4))]
        for index in np.flatnonzero(
            side & shown[nodes] & (lengths > diagram.style.radius + _LEADER_GAP)
        ):
            count = min(int(lengths[index] / width / 3), 100)
            steps = (np.arange(count)[:, None] + (0.4, 1.0)) / count
            dashes.append((starts[index] + steps[:, :, None] * spans[index]).reshape(-1, 4))
        yield Strokes(np.vstack(dashes), colour, width)


def _plates(
    diagram: Diagram, shown: np.ndarray, lit: np.ndarray, colours: Colours
) -> Iterator[Shape]:
    inks = [colours.faint(colours.ink, 0.65), colours.ink]
    growth = _SERIF_GROWTH if diagram.style.font == "serif" else 1
    tint = 0 if diagram.style.black_and_white else 1
    fills = [
        [colours.faint(colour, tint * strength * share) for share in (0.4, 1)]
        for colour, strength in ((colours.attribute, 0.19), (colours.object, 0.24))
    ]
    for label, box in zip(diagram.labels, diagram.label_boxes.tolist(), strict=True):
        if shown[label.node]:
            level = int(lit[label.node])
            for top, height, lines in label.stacked(box[1]):
                place = (box[0], top, label.size[0], height)
                fill = fills[label.below][level]
                yield Plate(place, lines, label.text_size * growth, label.below, inks[level], fill)


def _halos(diagram: Diagram, shown: np.ndarray, marks: Marks, colours: Colours) -> Iterator[Shape]:
    for nodes, colour, extra in (
        (marks.found, colours.found, 5),
        (marks.selection, colours.ink, 3.5),
    ):
        centres = diagram.positions[[node for node in nodes if shown[node]]]
        fill = colours.faint(colour, 0.3)
        yield Discs(centres, diagram.style.radius + extra, fill, fill, colour, 1.5)


def _nodes(
    diagram: Diagram, shown: np.ndarray, lit: np.ndarray, colours: Colours
) -> Iterator[Shape]:
    """The upper half is filled where an attribute is introduced, the lower where an object is.

    An unrealised node is a small grey dot.
    """
    part = diagram.part
    kinds = np.zeros(len(part), int)
    kinds[list(part.attribute_names)] += 1
    kinds[list(part.object_names)] += 2
    size, grey = diagram.style.radius, colours.faint(colours.edge, 0.55)
    yield Discs(diagram.positions[shown & ~part.realised], 0.3 * size, grey, grey, grey)
    shown = shown & part.realised
    for group, strength in ((shown & ~lit, 0.5), (shown & lit, 1.0)):
        for kind in range(4):
            upper = colours.faint(colours.attribute, strength * (kind & 1))
            lower = colours.faint(colours.object, strength * (kind >> 1))
            centres = diagram.positions[group & (kinds == kind)]
            radius = size if kind else 0.75 * size
            yield Discs(centres, radius, upper, lower, colours.faint(colours.ink, strength))
