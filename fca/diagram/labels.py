"""Reduced labels: a stack of plates, one for each name, above or below a node."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fca.diagram import text
from fca.diagram.options import Style
from fca.diagram.part import Names, Part

# In units of the text size.
_PADDING = (0.3, 0.08)
_PLATE_GAP = 0.14
_MOST_AUTOMATIC_COUNTS = 120
_MOST_AUTOMATIC_NAMES = 100
_MOST_NESTED_NAMES = 40


@dataclass(frozen=True)
class Label:
    node: int
    below: bool
    plates: tuple[tuple[str, ...], ...]
    text_size: float

    @cached_property
    def size(self) -> tuple[float, float]:
        widest = max(text.width(line) for plate in self.plates for line in plate)
        height = sum(map(_plate_height, self.plates)) + _PLATE_GAP * (len(self.plates) - 1)
        return (widest + 2 * _PADDING[0]) * self.text_size, height * self.text_size

    def stacked(self, top: float) -> Iterator[tuple[float, float, list[tuple[float, str]]]]:
        """Each plate's top and height, and the baseline of each of its lines."""
        for plate in self.plates:
            first = top + (_PADDING[1] + text.BASELINE) * self.text_size
            step = text.LINE_HEIGHT * self.text_size
            height = _plate_height(plate) * self.text_size
            yield top, height, [(first + row * step, line) for row, line in enumerate(plate)]
            top += height + _PLATE_GAP * self.text_size


def labels_of(part: Part, style: Style, text_size: float) -> list[Label]:
    text_size *= style.text_percent / 100
    sides = {False: part.attribute_names if style.attributes else {}, True: _lower(part, style)}
    return [
        Label(node, below, tuple(map(text.wrapped, _shortened(names, style.most_names))), text_size)
        for below, named in sides.items()
        for node, names in sorted(named.items())
    ]


def _lower(part: Part, style: Style) -> Names:
    kind = style.below
    if kind == "auto":
        # Names mislead where objects lack a node: an extent is no longer all the names below.
        counts = "counts" if len(part) <= _MOST_AUTOMATIC_COUNTS or part.lattice is None else "none"
        most = _MOST_NESTED_NAMES if part.factors else max(_MOST_AUTOMATIC_NAMES, 4 * len(part))
        few = len(part.context.objects) <= most or counts == "none"
        kind = "names" if part.is_whole and few else counts
    if kind == "names":
        return part.object_names
    # Most nodes of a nested diagram would only repeat a lower one's number.
    shown = np.flatnonzero(part.realised & (part.supports > 0) | (part.factors is None)).tolist()
    if kind == "counts":
        return {node: [f"{part.supports[node]:,}"] for node in shown}
    if kind == "percent":
        shares = part.supports / max(1, len(part.context.objects))
        return {node: [f"{shares[node]:.1%}"] for node in shown}
    if kind == "stability" and part.stability is not None:
        return {node: [f"{value:.2f}"] for node, value in enumerate(part.stability)}
    return {}


def _shortened(names: list[str], most: int) -> list[str]:
    if len(names) <= most + 1:
        return names
    return [*names[:most], f"and {len(names) - most:,} more"]


def _plate_height(plate: tuple[str, ...]) -> float:
    return len(plate) * text.LINE_HEIGHT + 2 * _PADDING[1]
