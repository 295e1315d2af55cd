"""Pictures of BBOB functions in two dimensions, side by side."""

import functools
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from fca.advisor.bbob import BBOB_NAMES, function_title, surface
from gui.panels.advisor.performance_map import COLOURS
from gui.studio import Studio
from gui.theme import themes
from gui.widgets.text import tip
from gui.workers import Channel

GAP = 8


class Landscapes(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._worker = studio.worker(self)
        self._colours = pg.colormap.get(COLOURS).getLookupTable(1, 0, 256, alpha=False)
        self.functions: list[str] = []
        self.images: dict[str, QImage] = {}
        self._marked: Sequence[str] = ()
        self.setMinimumHeight(130)
        self.setToolTip(tip("Each function in two dimensions. Bright is low, dark is high."))

    def show_functions(self, functions: Sequence[str], marked: Sequence[str] = ()) -> None:
        """The marked ones come last, in a frame."""
        self.functions, self._marked = [*functions, *marked], marked
        missing = [
            each for each in self.functions if each in BBOB_NAMES and each not in self.images
        ]
        if missing:
            self._worker.start(functools.partial(_survey, missing), each=self._take)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.functions:
            return
        caption, count = self.fontMetrics().height() + 4, len(self.functions)

        def side(columns: int) -> int:
            rows = -(-count // columns)
            return min(self.width() // columns - GAP, self.height() // rows - caption - GAP)

        columns = max(range(1, count + 1), key=side)
        size, width = side(columns), self.width() // columns
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for place, function in enumerate(self.functions):
                left, top = place % columns * width, place // columns * (size + caption + GAP) + 2
                picture = QRect(left + (width - size) // 2, top, size, size)
                self._paint(painter, function, picture, QRect(left, top + size, width, caption))

    def _paint(self, painter: QPainter, function: str, picture: QRect, caption: QRect) -> None:
        theme, marked = themes.current, function in self._marked
        if marked:
            painter.fillRect(picture.adjusted(-2, -2, 2, 2), QColor(theme.bad))
        if function in self.images:
            painter.drawImage(picture, self.images[function])
        else:
            painter.fillRect(picture, QColor(theme.stripe))
        painter.setPen(QColor(theme.bad if marked else theme.text))
        elide = Qt.TextElideMode.ElideRight
        title = self.fontMetrics().elidedText(function_title(function), elide, caption.width() - 4)
        painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, title)

    def _take(self, surveyed: tuple[str, np.ndarray]) -> None:
        function, shades = surveyed
        pixels = np.ascontiguousarray(self._colours[shades])
        height, width, _ = pixels.shape
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        self.images[function] = image.copy()
        self.update()


def _survey(functions: Sequence[str], channel: Channel) -> None:
    for function in functions:
        channel.check()
        channel.send((function, _shades(function)))


@functools.cache
def _shades(function: str) -> np.ndarray:
    """Shades by rank, which shows small ripples and a deep funnel in one picture."""
    heights = surface(function, 160)[1].T[::-1]
    ranks = np.searchsorted(np.sort(heights, axis=None), heights)
    return np.asarray(ranks * 256 // heights.size, np.uint8)
