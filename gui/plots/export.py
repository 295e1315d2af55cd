"""Saving what a graphics view shows, as PNG or SVG."""

from pathlib import Path

import pyqtgraph as pg
from pyqtgraph.exporters import Exporter
from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QImage, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from gui.theme import themes
from solver.runtime.saving import saving

PNG_SCALE = 3


class SceneExporter(Exporter):
    """pyqtgraph's own SVG exporter raises on this version of Qt."""

    def __init__(self, view: pg.GraphicsView) -> None:
        super().__init__(view.scene())
        self._view = view

    def save(self, path: Path) -> None:
        buffer = QBuffer()
        if path.suffix.lower() == ".svg":
            drawing = QSvgGenerator()
            drawing.setOutputDevice(buffer)
            drawing.setSize(self._view.size())
            drawing.setViewBox(self._view.rect())
            drawing.setResolution(self._view.logicalDpiX())
            self._paint(drawing)
        else:
            image = QImage(self._view.size() * PNG_SCALE, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(PNG_SCALE)
            self._paint(image)
            image.save(buffer, "PNG")  # type: ignore[call-overload]
        with saving(path) as scratch:
            scratch.write_bytes(buffer.data().data())

    def _paint(self, device: QPaintDevice) -> None:
        area = QRectF(self._view.rect())
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(area, themes.current.surface)
            self.setExportMode(True, {"antialias": True, "painter": painter})
            try:
                self.getScene().render(painter, area, self.getSourceRect())
            finally:
                self.setExportMode(False)
