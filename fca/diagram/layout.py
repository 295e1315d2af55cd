"""A fresh layout: nodes first, then as much room as their labels need."""

import numpy as np

from fca.diagram.labels import Label, labels_of
from fca.diagram.options import Style
from fca.diagram.order import COLUMN, Order
from fca.diagram.part import Part
from fca.diagram.scale_shapes import customary_positions
from fca.diagram.spacing import fanned, with_room_for

TEXT_SIZE = 11
_LARGEST_TEXT = 72
# Text grows until so many lines of it span the drawing, or labels cover this share of it.
_LINES_ACROSS = 85
_LABELLED_SHARE = 0.07
# Ways to stretch a new layout, to make room for its labels.
_SPREADS = ((1, 1), (1.25, 1.25), (1.5, 1.1), (1.6, 1.6), (2, 1.3), (2.2, 2), (2.8, 1.2), (3, 2))
_MOST_NODES_SPREAD = 250
_PAGE_POINTS = 600
# Width over height, between which a drawing suits a page.
_NARROWEST = 0.6
_WIDEST = 1.2
# Up to so many nodes, and edges on one side of a node, an additive layout is the clearer.
_MOST_ADDITIVE = 26
_WIDEST_FAN = 6


def lay_out(
    part: Part, layout: str, style: Style
) -> tuple[np.ndarray, list[Label], np.ndarray, float]:
    """Positions, labels, their offsets, and the text size that suits them."""
    drawings = _drawings(part, layout, style)
    size = _text_size(part, style, drawings[0])
    labels = labels_of(part, style, size)
    spreads = _SPREADS if size == TEXT_SIZE and len(part) <= _MOST_NODES_SPREAD else _SPREADS[:1]
    options = [_labelled(part.order, one, spread, labels) for one in drawings for spread in spreads]
    _, positions, offsets = min(options, key=lambda option: option[0])
    return positions, labels, offsets, size


def _labelled(
    order: Order, positions: np.ndarray, spread: tuple[float, float], labels: list[Label]
) -> tuple[float, np.ndarray, np.ndarray]:
    """The cost of a stretched drawing, its positions, and its labels' offsets."""
    from fca.diagram.placement import place

    positions = positions * spread
    offsets, cost = place(order, positions, labels)
    # Stretching makes the text smaller on the page, so it has to earn its place.
    width, height = np.ptp(positions, axis=0)
    shrinking = max(1, width / _PAGE_POINTS, height / _PAGE_POINTS)
    shape = (width + COLUMN) / (height + COLUMN)
    misshapen = max(1, shape / _WIDEST, _NARROWEST / shape)
    cost += 0.25 * np.log(spread[0]) + 1.1 * np.log(shrinking) + 1.2 * np.log(misshapen)
    return cost, positions, offsets


def _drawings(part: Part, layout: str, style: Style) -> list[np.ndarray]:
    """One or more, for the labels to choose among."""
    from fca.diagram.additive import additive
    from fca.diagram.clearing import all_clear
    from fca.diagram.layered import layered
    from fca.diagram.products import level_groups, levelled, product_positions

    if part.is_neighbourhood:
        return [fanned(part.order)]
    if (customary := customary_positions(part)) is not None:
        return [customary]
    if layout != "layered" and (product := product_positions(part)) is not None:
        return [all_clear(part.order, product)]
    groups = level_groups(part)
    if layout == "additive" or (layout == "auto" and _suits_additive(part.order)):
        drawings = (levelled(part.order, positions, groups) for positions in additive(part.order))
        return [all_clear(part.order, positions) for positions in drawings]
    positions = layered(part.order, groups)
    # A small diagram keeps its grid, and is stretched as a whole.
    if (size := _text_size(part, style, positions)) > TEXT_SIZE:
        positions = with_room_for(labels_of(part, style, size), positions)
    return [all_clear(part.order, positions)]


def _suits_additive(order: Order) -> bool:
    """Wide fans, such as the values of a column, have no parallel edges and read best in rows."""
    fan = max(np.bincount(ends, minlength=1).max() for ends in (order.upper, order.lower))
    return order.size <= _MOST_ADDITIVE and fan <= _WIDEST_FAN


def _text_size(part: Part, style: Style, positions: np.ndarray) -> float:
    """A larger diagram is seen smaller, so its text grows for as long as the labels have room."""
    width, height = np.ptp(positions, axis=0)
    covered = sum(label.size[0] * label.size[1] for label in labels_of(part, style, 1))
    roomy = np.sqrt(_LABELLED_SHARE * width * height / max(covered, 1))
    return max(TEXT_SIZE, round(min(roomy, max(width, height) / _LINES_ACROSS, _LARGEST_TEXT)))
