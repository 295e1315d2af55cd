"""An axis whose labels are plain numbers or names, and never overlap."""

import math

import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

Ticks = list[tuple[float, list[float]]]
PIXELS_PER_LOG_TICK = 60
# The ticks within a power of ten, from the finest choice to the coarsest.
ROUND_FACTORS = (
    (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8),
    (1, 1.5, 2, 3, 5, 7),
    (1, 2, 5),
    (1, 3),
    (1,),
)


class Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side)
        self._names: dict[float, str] | None = None
        self.setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=4)

    def name_ticks(self, names: dict[float, str] | None) -> None:
        """As many of these are shown as there is room for."""
        if names != self._names:
            self._names, self.picture = names, None
            self.update()

    def updateAutoSIPrefix(self) -> None:
        """Only redraw: pyqtgraph would show 0.004 as 4, even when told not to."""
        self.picture = None
        self.update()

    def tickValues(self, low: float, high: float, pixels: float) -> Ticks:
        low, high = sorted((low, high))
        if self._names is not None:
            return [(1, self._named_ticks(self._names, low, high, pixels))]
        if self.logMode:
            return [(1, _round_logarithms(low, high, pixels))]
        ticks: Ticks = super().tickValues(low, high, pixels)
        return ticks

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._names is not None:
            return [self._names[value] for value in values]
        if self.logMode:
            return [f"{float(f'{10.0 ** min(value, 308):.3g}'):,g}" for value in values]
        # Values such as 1,000,001 and 1,000,002 must not both read 1e+06.
        places = max(0, math.ceil(-math.log10(spacing)), len(f"{spacing % 1:.6g}") - 2)
        if places > 6 or max(map(abs, values), default=0) >= 1e12:
            return [f"{value:.8g}" for value in values]
        return [f"{round(value, places) + 0.0:,.{places}f}" for value in values]

    def _named_ticks(
        self, names: dict[float, str], low: float, high: float, pixels: float
    ) -> list[float]:
        metrics = QFontMetrics(QApplication.font())
        room = metrics.height() * 5 // 4
        if self.orientation == "bottom":
            room = metrics.horizontalAdvance(max(names.values(), key=len, default="")) + 10
        shown: list[float] = []
        for place in (places := sorted(place for place in names if low <= place <= high)):
            if not shown or (place - shown[-1]) * pixels >= room * (high - low):
                shown.append(place)
        # The last may stand for all the rest, as "12+" does.
        return shown[:-1] + places[-1:]


def _round_logarithms(low: float, high: float, pixels: float) -> list[float]:
    """The logarithms of the finest round numbers that have room."""
    powers = range(max(math.floor(low), -300), min(math.ceil(high), 300) + 1)
    most = max(int(pixels / PIXELS_PER_LOG_TICK), 3)
    for factors in ROUND_FACTORS:
        ticks = [power + math.log10(factor) for power in powers for factor in factors]
        ticks = [tick for tick in ticks if low <= tick <= high]
        if len(ticks) <= most:
            return ticks
    return ticks[:: -(-len(ticks) // most)]
