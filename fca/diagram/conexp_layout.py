"""The places of nodes and labels that ConExp and ConExp-NG save in a .cex file."""

from collections.abc import Iterator
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np

from fca.diagram.arrangement import Arrangement
from fca.diagram.diagram import Diagram
from fca.diagram.document import Document
from fca.diagram.layout import TEXT_SIZE
from fca.diagram.part import MAX_DRAWN
from fca.lattice.lattice import has_at_most
from solver.runtime.progress import Progress

_FARTHEST = 1e6
_LEAST_FALLING_SHARE = 0.8

_Placed = tuple[ElementTree.Element, tuple[float, float]]


def with_conexp_layout(
    document: Document, content: bytes, number: int | None, progress: Progress
) -> Document:
    """`document` holds the file's context `number`; a layout that does not fit it is left out."""
    root = ElementTree.fromstring(content.removeprefix(b"\xef\xbb\xbf").lstrip())
    contexts, context = root.findall(".//Context"), document.context
    if not contexts or (source := _diagram_of(root, contexts[(number or 1) - 1], contexts)) is None:
        return document
    declared = contexts[(number or 1) - 1].iter("Attribute")
    identifiers = [attribute.get("Identifier") for attribute in declared]

    def intent(figure: ElementTree.Element) -> list[bool]:
        had = {mark.get("AttributeIdentifier") for mark in figure.iter("HasAttribute")}
        return [identifier in had for identifier in identifiers]

    nodes = list(_figures(source, "Concept"))
    fits = 0 < len(nodes) <= MAX_DRAWN and len(identifiers) == context.shape[1]
    if not fits or not has_at_most(context, min(2 * len(nodes), MAX_DRAWN)):
        return document
    intents = np.array([intent(figure) for figure, _ in nodes], bool)
    positions, loose = np.array([at for _, at in nodes]), np.full((len(nodes), 2, 4), np.nan)
    saved = Arrangement(context.attributes, intents, positions, loose, TEXT_SIZE, by_hand=True)
    diagram = document.arranged(saved).draw(progress)
    if not _keeps_the_order(diagram, saved):
        return document
    part, wishes = diagram.part, {}
    for figure, at in _figures(source, "AttributeLabel"):
        for reference in figure.iter("AttributeReference"):
            had = np.array([name == reference.get("Identifier") for name in identifiers])
            wishes[part.find(context.attribute_names(had)), False] = at
    for figure, at in _figures(source, "ConceptLabel"):
        wishes[part.find(context.attribute_names(np.array(intent(figure), bool))), True] = at
    centres = [wishes.get((label.node, label.below), (np.nan, np.nan)) for label in diagram.labels]
    offsets = np.array(centres).reshape(-1, 2) - diagram.label_anchors
    return document.arranged(replace(diagram, offsets=offsets).settled().arrangement())


def _diagram_of(
    root: ElementTree.Element, context: ElementTree.Element, contexts: list[ElementTree.Element]
) -> ElementTree.Element | None:
    """A lattice that names no context belongs to the first."""
    for lattice in root.iter("Lattice"):
        reference = lattice.find("ContextReference")
        owner = contexts[0] if reference is None else reference
        if owner.get("Identifier") == context.get("Identifier"):
            return lattice.find("LineDiagram")
    return None


def _figures(diagram: ElementTree.Element, kind: str) -> Iterator[_Placed]:
    for figure in diagram.iterfind(f".//LineDiagramFigure[@Type='{kind}']"):
        for point in figure.iter("Point2D"):
            try:
                x, y = float(point.get("x", "")), float(point.get("y", ""))
            except ValueError:
                continue
            if abs(x) + abs(y) < _FARTHEST:
                yield figure, (x, y)


def _keeps_the_order(diagram: Diagram, saved: Arrangement) -> bool:
    order, sources = diagram.part.order, saved.match(diagram.part)
    heights = np.where(sources >= 0, saved.positions[sources, 1], np.nan)
    falling = np.count_nonzero(heights[order.lower] > heights[order.upper])
    return bool(falling >= _LEAST_FALLING_SHARE * len(order.edges))
