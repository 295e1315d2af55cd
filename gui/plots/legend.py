"""A legend above the plot, where it hides no data."""

from typing import NamedTuple

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen

from gui.theme import themes

# In pixels.
SAMPLE_WIDTH = 16
GAP = 10
LINE_HEIGHT = 17
WIDEST_NAME = 240


class Key(NamedTuple):
    name: str
    colour: str
    pen: QPen | None
    symbol: str | None


class Legend(pg.GraphicsWidget):
    """Its keys flow into as many lines as they need."""

    def __init__(self) -> None:
        super().__init__()
        self._keys: list[Key] = []
        self._places: list[QPointF] = []
        self.setMinimumWidth(0)

    def set_keys(self, keys: list[Key]) -> None:
        shorten = QFontMetrics(self.font()).elidedText
        middle = Qt.TextElideMode.ElideMiddle
        self._keys = [key._replace(name=shorten(key.name, middle, WIDEST_NAME)) for key in keys]
        self._flow()

    def resizeEvent(self, _event: object) -> None:
        self._flow()

    def paint(self, painter: QPainter, *_style: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for key, place in zip(self._keys, self._places, strict=True):
            painter.setPen(themes.current.text)
            painter.drawText(place + QPointF(SAMPLE_WIDTH + 5, 4), key.name)
            if key.pen:
                painter.setPen(key.pen)
                painter.drawLine(place, place + QPointF(SAMPLE_WIDTH, 0))
            if key.symbol:
                painter.save()
                painter.translate(place + QPointF(SAMPLE_WIDTH / 2, 0))
                drawSymbol(painter, key.symbol, 8, pg.mkPen(None), pg.mkBrush(key.colour))
                painter.restore()

    def _flow(self) -> None:
        metrics = QFontMetrics(self.font())
        self._places, x, lines = [], 0, 1
        for key in self._keys:
            width = SAMPLE_WIDTH + 5 + metrics.horizontalAdvance(key.name)
            if x and x + width > self.width():
                x, lines = 0, lines + 1
            self._places.append(QPointF(x, (lines - 0.5) * LINE_HEIGHT))
            x += width + GAP
        self.setFixedHeight(lines * LINE_HEIGHT + 4 if self._keys else 0)
        self.update()
