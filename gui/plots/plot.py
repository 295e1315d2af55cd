"""Plots of lines, points and bars."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gui.plots.figure import Figure
from gui.plots.legend import Key
from gui.studio import Studio
from gui.theme import themes

Numbers = np.ndarray | Sequence[float]


@dataclass(frozen=True, eq=False)
class Series:
    """Series with the same name share one entry in the legend; an empty name gets none."""

    name: str
    x: Numbers
    y: Numbers
    # A place in the theme's series; None is the grey of reference lines.
    colour: int | None = 0
    # "marked" is a line through its points; "steps" holds each value until the next.
    style: Literal["line", "dashed", "steps", "marked", "points", "bars"] = "line"
    # The ends of error bars.
    low: Numbers | None = None
    high: Numbers | None = None
    # False keeps it from widening the axes.
    is_framed: bool = True


# With colour, these tell marked series apart.
SYMBOLS = ("o", "s", "t1", "d", "t", "p", "x")
MOST_LEGEND_ENTRIES = 10
# Series with error bars stand this share of the x axis apart, so that no bar hides another.
DODGE = 0.015


class Plot(Figure):
    def __init__(
        self, studio: Studio, title: str, x: str = "", y: str = "", tools: Sequence[QWidget] = ()
    ) -> None:
        super().__init__(studio, title, x, y, tools)
        self.series: Sequence[Series] = ()
        self._logarithmic = (False, False)
        self._level: tuple[str, float] | None = None
        self._drawn: list[list[Any]] = []
        self._looks: list[tuple[object, ...]] = []
        self._legend = self.add_legend()
        self._line = pg.InfiniteLine(angle=0)
        self._line.hide()
        self.item.addItem(self._line)
        self._corners = pg.PlotCurveItem(pen=pg.mkPen(None))
        self.item.addItem(self._corners)

    def set_logarithmic(self, x: bool = False, y: bool = False) -> None:
        if (x, y) != self._logarithmic:
            self._logarithmic = (x, y)
            self.item.getAxis("bottom").setLogMode(x)
            self.item.getAxis("left").setLogMode(y)
            self.redraw()

    def mark_level(self, name: str, value: float | None) -> None:
        """A named horizontal line, such as the optimum; None takes it away."""
        level = None if value is None else (name, value)
        if level != self._level:
            self._level = level
            self._draw_level()

    def keep_in_view(self, x: Numbers, y: Numbers) -> None:
        """Widen the axes to these points, which are not drawn."""
        self._corners.setData(self._scaled(x, 0), self._scaled(y, 1), connect="finite")

    def set_series(self, series: Sequence[Series]) -> None:
        """Quick enough to call many times a second: series that are still there are reused."""
        looks: list[tuple[object, ...]] = [(one.name, one.colour, one.style) for one in series]
        kept = 0
        while kept < min(len(looks), len(self._looks)) and looks[kept] == self._looks[kept]:
            kept += 1
        for items in self._drawn[kept:]:
            for item in items:
                self.item.removeItem(item)
        self._drawn[kept:] = [self._create(one) for one in series[kept:]]
        shifts, cap = self._dodge(series)
        for place, one in enumerate(series):
            if place >= kept or one is not self.series[place] or place in shifts:
                self._fill(self._drawn[place], one, shifts.get(place, 0), cap)
        self.series = list(series)
        if looks != self._looks:
            self._looks = looks
            self._draw_legend()

    def redraw(self) -> None:
        self._looks = [(None,)]
        self.set_series(self.series)
        self._draw_level()

    def rows(self) -> Iterable[Iterable[object]]:
        intervals = any(one.low is not None for one in self.series)
        yield ["series", *self.axis_names, *(("low", "high") if intervals else ())]
        for one in self.series:
            ends = () if one.low is None or one.high is None else (one.low, one.high)
            for numbers in zip(one.x, one.y, *ends, strict=True):
                yield [one.name, *(None if np.isnan(number) else number for number in numbers)]

    def _create(self, series: Series) -> list[Any]:
        _, colour, pen, symbol = _key(series, self.density)
        if series.style == "bars":
            items = [pg.BarGraphItem(x=[], height=[], width=0.8, brush=colour, pen=pg.mkPen(None))]
        else:
            marks = {"symbol": symbol, "symbolSize": 8, "symbolBrush": colour, "symbolPen": None}
            # Wide antialiased lines take hundreds of times longer to draw, unless they are short.
            smooth = series.style == "marked" or (series.style != "steps" and self.density == 1)
            items = [pg.PlotDataItem(pen=pen, antialias=smooth, connect="finite", **marks)]
        if series.low is not None:
            items.append(pg.ErrorBarItem(pen=pg.mkPen(colour, width=self.density)))
        for item in items:
            self.item.addItem(item, ignoreBounds=not series.is_framed)
        return items

    def _dodge(self, series: Sequence[Series]) -> tuple[dict[int, float], float]:
        """How far to move each series that has error bars, by its place; and the width of a cap."""
        barred = [place for place, one in enumerate(series) if one.low is not None]
        if not barred:
            return {}, 0
        x = np.unique(np.concatenate([self._scaled(series[place].x, 0) for place in barred]))
        x = x[np.isfinite(x)]
        span, gap = (np.ptp(x), np.diff(x).min()) if len(x) > 1 else (1, 1)
        step = float(min(DODGE * span, gap / 2 / len(barred)))
        middle = (len(barred) - 1) / 2
        return {place: (rank - middle) * step for rank, place in enumerate(barred)}, 0.8 * step

    def _fill(self, items: list[Any], series: Series, shift: float, cap: float) -> None:
        x, y = self._scaled(series.x, 0) + shift, self._scaled(series.y, 1)
        if series.style == "bars":
            items[0].setOpts(x=x, height=y)
        elif series.style == "steps":
            items[0].setData(np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1])
        else:
            # pyqtgraph cannot find the bounds of points that are all missing.
            items[0].setData(*((x, y) if np.isfinite(x + y).any() else ([], [])))
        if len(items) > 1 and series.low is not None and series.high is not None:
            below, above = y - self._scaled(series.low, 1), self._scaled(series.high, 1) - y
            known = np.isfinite(below + above)
            items[1].setData(
                beam=cap, x=x[known], y=y[known], bottom=below[known], top=above[known]
            )

    def _scaled(self, numbers: Numbers, axis: int) -> np.ndarray:
        values = np.asarray(numbers, float)
        if self._logarithmic[axis]:
            values = np.log10(np.where(values > 0, values, np.nan))
        return np.where(np.isfinite(values), values, np.nan)

    def _draw_legend(self) -> None:
        named = {one.name: one for one in self.series if one.name}
        keys = [_key(one, self.density) for one in named.values()]
        keys = keys[:MOST_LEGEND_ENTRIES]
        if self._level:
            keys.append(Key(self._level[0], themes.current.muted, self._line.pen, None))
        self._legend.set_keys(keys if len(keys) > 1 or self._level else [])

    def _draw_level(self) -> None:
        self._line.setVisible(self._level is not None)
        if self._level:
            self._line.setPen(themes.current.muted, width=self.density, style=Qt.PenStyle.DotLine)
            self._line.setValue(self._scaled([self._level[1]], 1)[0])
        self._draw_legend()


def _key(series: Series, density: float) -> Key:
    theme = themes.current
    colour = theme.muted if series.colour is None else theme.colour(series.colour)
    pen = pg.mkPen(colour, width=density * (2 if series.style in ("marked", "steps") else 1))
    if series.style == "dashed":
        pen.setStyle(Qt.PenStyle.DashLine)
    shape = SYMBOLS[(series.colour or 0) % len(SYMBOLS)]
    symbol = {"marked": shape, "points": shape, "bars": "s"}.get(series.style)
    return Key(series.name, colour, None if series.style in ("points", "bars") else pen, symbol)
