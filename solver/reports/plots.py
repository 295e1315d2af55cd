"""Small plots as inline SVG, each of a bounded size."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from solver.tables.web import Markup, tag

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#9aa4b2"
_INK, _RULE = "#5d6877", "#e6eaf0"
# In pixels: the room around the data, and about what a letter and a line of text take.
_TOP, _RIGHT, _BOTTOM = 24, 18, 38
_LETTER, _LINE = 7, 14
_PIXELS_A_TICK = 70
_LONGEST_LABEL = 12


class Series(NamedTuple):
    name: str
    x: np.ndarray
    y: np.ndarray
    colour: str = BLUE
    style: Literal["steps", "line", "dots", "bars"] = "steps"


class _Axis:
    """From values to pixels, with ticks at round values or at the `labels` of 0, 1, 2 and so on."""

    def __init__(self, values: np.ndarray, pixels: float, labels: Sequence[str] = ()) -> None:
        low, high = float(values.min()), float(values.max())
        # Closer values than this could not be told apart by their ticks.
        is_flat = high - low <= max(1e-9 * abs(high), 1e-300)
        margin = (abs(high) / 10 if abs(high) > 1e-290 else 1) if is_flat else 0.04 * (high - low)
        self.low, self.high, self.pixels = low - margin, high + margin, pixels
        if labels:
            self.low, self.high = -0.6, len(labels) - 0.4
            longest = min(max(map(len, labels)), _LONGEST_LABEL)
            every = math.ceil(len(labels) * (min(longest, 4) + 1) * _LETTER / pixels)
            letters = int(every * pixels / len(labels) / _LETTER) + 2
            self.ticks: dict[float, str] = {
                at: labels[at][:letters] for at in range(0, len(labels), every)
            }
            return
        rough = (self.high - self.low) * min(_PIXELS_A_TICK / pixels, 1 / 4)
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(factor * unit for factor in (1, 2, 5, 10) if factor * unit >= 0.8 * rough)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        self.ticks = {count * step: f"{count * step:,.10g}" for count in counts}

    def __call__(self, values: np.ndarray | float) -> np.ndarray:
        return np.round((values - self.low) / (self.high - self.low) * self.pixels, 1)


def plot(
    title: str,
    series: Sequence[Series],
    x_title: str,
    labels: Sequence[str] = (),
    size: tuple[int, int] = (440, 240),
) -> Markup:
    """Values that are not finite are left out; with none left there is no plot."""
    finite = [(one, np.isfinite(one.y) & (np.abs(one.y) < 1e300)) for one in series]
    series = [one._replace(x=one.x[kept], y=one.y[kept]) for one, kept in finite if kept.any()]
    if not series:
        return Markup()
    floor = [0.0] * any(one.style == "bars" for one in series)
    up = _Axis(np.concatenate([floor, *(one.y for one in series)]), size[1] - _TOP - _BOTTOM)
    left = _LETTER * max(map(len, up.ticks.values()), default=0) + 10
    across = _Axis(np.concatenate([one.x for one in series]), size[0] - left - _RIGHT, labels)
    parts = [*_frame(across, up, x_title), *(_marks(one, across, up) for one in series)]
    place = 0
    for one in series * (len(series) > 1):
        parts.append(tag("text", f"■ {one.name}", x=place, y=-up.pixels - 9, fill=one.colour))
        place += _LETTER * (len(one.name) + 4)
    origin = f"translate({left} {size[1] - _BOTTOM})"
    return _figure(title, size, tag("g", *parts, transform=origin))


def graph(title: str, places: np.ndarray, ends: np.ndarray, is_set: np.ndarray) -> Markup:
    """`places` (variables, 2), and the `ends` (lines, 2) of the lines between them."""
    side, margin = 420, 10
    spots = places - places.min(axis=0)
    spots = np.round(margin + spots / (spots.max() or 1) * (side - 2 * margin), 1)
    lines = "".join(f"M{a:g} {b:g}L{c:g} {d:g}" for a, b, c, d in spots[ends].reshape(-1, 4))
    width = round(min(12, side / 2 / math.sqrt(len(spots))))
    dots = [_dots(spots[own], colour, width) for own, colour in ((~is_set, GREY), (is_set, BLUE))]
    size = spots.max(axis=0) + margin
    return _figure(title, size.tolist(), tag("path", d=Markup(lines), stroke="#d9dee6"), *dots)


def bar(share: float) -> Markup:
    """For a table's cell."""
    length = tag("rect", width=round(120 * share, 1), height=10, fill=BLUE)
    return tag("svg", length, width=120, height=10)


def _figure(title: str, size: Sequence[float], *parts: Markup) -> Markup:
    width, height = size
    box = {"viewBox": f"0 0 {width} {height}", "width": width, "height": height}
    picture = tag("svg", *parts, **box, role="img", aria_label=title, font_size=12, fill=_INK)
    return tag("figure", tag("figcaption", title), picture)


def _frame(across: _Axis, up: _Axis, x_title: str) -> Iterator[Markup]:
    for value, words in up.ticks.items():
        yield tag("path", d=f"M0 {-up(value)}h{across.pixels}", stroke=_RULE)
        yield tag("text", words, x=-6, y=4 - up(value), text_anchor="end")
    for value, words in across.ticks.items():
        yield tag("path", d=f"M{across(value)} 0v4", stroke=_INK)
        yield tag("text", words, x=across(value), y=_LINE + 3, text_anchor="middle")
    yield tag("path", d=f"M0 0h{across.pixels}", stroke=_INK)
    yield tag("text", x_title, x=across.pixels / 2, y=2 * _LINE + 5, text_anchor="middle")


def _marks(series: Series, across: _Axis, up: _Axis) -> Markup:
    x, y, colour = across(series.x), -up(series.y), series.colour
    if series.style == "dots":
        # Dots that would hide each other are drawn once.
        return _dots(np.unique(np.round(np.c_[x, y] / 2) * 2, axis=0), colour, 4)
    if series.style == "bars":
        path = "".join(f"M{a:g} {-up(0)}V{b:g}" for a, b in zip(x, y, strict=True))
        return tag(
            "path", d=Markup(path), stroke=colour, stroke_width=0.7 * (across(1) - across(0))
        )
    # Of the points in one column of pixels, the first and the last are enough.
    moves = np.diff(x.round()) != 0
    kept = np.append(True, moves) | np.append(moves, True)
    step = "H{:g}V{:g}" if series.style == "steps" else "L{:g} {:g}"
    path = f"M{x[0]:g} {y[0]:g}" + "".join(map(step.format, x[kept], y[kept]))
    line = tag("path", d=Markup(path), stroke=colour, stroke_width=2, fill="none")
    return tag("g", line, _dots(np.c_[x, y][-1:], colour, 6))


def _dots(spots: np.ndarray, colour: str, width: float) -> Markup:
    path = Markup("".join(map("M{:g} {:g}h0".format, *spots.T)))
    return tag("path", d=path, stroke=colour, stroke_width=width, stroke_linecap="round")
