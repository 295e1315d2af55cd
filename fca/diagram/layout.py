"""A fresh layout: nodes first, then as much room as their labels need."""

import numpy as np

from fca.diagram.labels import Label, labels_of
from fca.diagram.options import Style
from fca.diagram.part import Part
from fca.diagram.spacing import fanned, with_room_for

TEXT_SIZE = 11
_LARGEST_TEXT = 72
_LINES_ACROSS = 85
_LABELLED_SHARE = 0.07
# Ways to stretch a new layout, to make room for its labels.
_SPREADS = ((1, 1), (1.25, 1.1), (1.5, 1.25), (1.8, 1.4), (2.2, 1.6), (2.8, 2))
_MOST_SPREAD = 250
_PAGE_SIZE = 600


def lay_out(
    part: Part, layout: str, style: Style
) -> tuple[np.ndarray, list[Label], np.ndarray, float]:
    """Positions, labels, their offsets, and the text size that suits them."""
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
    return positions * spread, labels, offsets, size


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
