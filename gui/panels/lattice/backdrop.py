"""A figure painted into images, a few milliseconds at a time, so that gestures never wait for it.

While a large figure is being panned or zoomed, its last images are stretched into place.
"""

import time
from collections.abc import Generator
from dataclasses import dataclass

from PySide6.QtCore import QObject, QRectF, QSizeF, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from fca.diagram.figure import DiagramFigure
from gui.panels.lattice.painting import paint_in_steps

_SLICE_SECONDS = 0.015
_PAUSE_MS = 90
_OVERVIEW_PIXELS = 1400


@dataclass(frozen=True)
class _Raster:
    image: QImage
    area: QRectF
    figure: DiagramFigure


class Backdrop(QObject):
    sharpened = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._sharp: _Raster | None = None
        self._overview: _Raster | None = None
        self._wanted: tuple[DiagramFigure, QRectF, QSizeF] | None = None
        self._steps: Generator[None] | None = None
        self._is_slow = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._continue)

    @property
    def is_sharp(self) -> bool:
        return self._steps is None

    def forget(self) -> None:
        self._sharp = self._overview = self._wanted = None

    def paint(self, painter: QPainter, figure: DiagramFigure, area: QRectF, pixels: QSizeF) -> None:
        """`area` is what the widget shows of the figure, and `pixels` its size on the display."""
        if self._wanted != (figure, area, pixels):
            self._wanted = figure, area, pixels
            self._steps = self._repaint(figure, area, pixels)
            is_gesture = self._is_slow and self._sharp is not None and self._sharp.figure is figure
            if not is_gesture:
                self._is_slow = not self._work()
            self._timer.start(_PAUSE_MS if is_gesture else 0)
        for picture in (self._overview, self._sharp):
            if picture is not None and (picture is self._sharp or self._is_slow):
                painter.drawImage(picture.area, picture.image)

    def _repaint(self, figure: DiagramFigure, area: QRectF, pixels: QSizeF) -> Generator[None]:
        self._sharp = yield from _painted(figure, area, pixels)
        if self._is_slow and (self._overview is None or self._overview.figure is not figure):
            self.sharpened.emit()
            whole = QRectF(*figure.bounds)
            scale = _OVERVIEW_PIXELS / max(whole.width(), whole.height())
            self._overview = yield from _painted(figure, whole, whole.size() * scale)

    def _work(self) -> bool:
        """Paint for one slice of time, and say whether that finished the job."""
        end = time.perf_counter() + _SLICE_SECONDS
        for _ in self._steps or ():
            if time.perf_counter() > end:
                return False
        self._steps = None
        return True

    def _continue(self) -> None:
        if self._steps is None:
            return
        if self._work():
            self.sharpened.emit()
        else:
            self._timer.start(0)


def _painted(figure: DiagramFigure, area: QRectF, pixels: QSizeF) -> Generator[None, None, _Raster]:
    size = pixels.toSize().expandedTo(QSizeF(1, 1).toSize())
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(QColor(figure.background))
    with QPainter(image) as painter:
        painter.scale(pixels.width() / area.width(), pixels.width() / area.width())
        painter.translate(-area.topLeft())
        yield from paint_in_steps(painter, figure, area)
    return _Raster(image, area, figure)
