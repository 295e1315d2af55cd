"""Saving what a graphics view shows, as PNG, SVG or PDF, at a chosen size."""

from pathlib import Path

import pyqtgraph as pg
from pyqtgraph.exporters import Exporter
from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gui.theme import themes
from solver.runtime.saving import saving

PNG_SCALE = 3
MM_PER_INCH = 25.4


def pixels_for(view: pg.GraphicsView, millimetres: tuple[int, int] | None) -> QSize:
    """At this size on screen, text has the same size in points as it will have on paper."""
    if millimetres is None:
        return QSize(view.size())
    return (QSizeF(*millimetres) * view.logicalDpiX() / MM_PER_INCH).toSize()


class SceneExporter(Exporter):
    """pyqtgraph's own SVG exporter raises on this version of Qt."""

    def __init__(self, view: pg.GraphicsView) -> None:
        super().__init__(view.scene())
        self._view = view

    def save(self, path: Path) -> None:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        {".svg": self._svg, ".pdf": self._pdf}.get(path.suffix.lower(), self._png)(buffer)
        with saving(path) as scratch:
            scratch.write_bytes(buffer.data().data())

    def _svg(self, buffer: QBuffer) -> None:
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setSize(self._view.size())
        drawing.setViewBox(self._view.rect())
        drawing.setResolution(self._view.logicalDpiX())
        self._paint(drawing)

    def _pdf(self, buffer: QBuffer) -> None:
        writer = QPdfWriter(buffer)
        writer.setCreator("hBOA Studio")
        writer.setResolution(self._view.logicalDpiX())
        inches = QSizeF(self._view.size()) / self._view.logicalDpiX()
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exactly))
        writer.setPageMargins(QMarginsF())
        self._paint(writer)

    def _png(self, buffer: QBuffer) -> None:
        image = QImage(self._view.size() * PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PNG_SCALE)
        self._paint(image)
        per_metre = round(PNG_SCALE * self._view.logicalDpiX() * 1000 / MM_PER_INCH)
        image.setDotsPerMeterX(per_metre)
        image.setDotsPerMeterY(per_metre)
        image.save(buffer, "PNG")  # type: ignore[call-overload]

    def _paint(self, device: QPaintDevice) -> None:
        area = QRectF(self._view.rect())
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            painter.fillRect(area, themes.current.surface)
            self.setExportMode(True, {"antialias": True, "painter": painter})
            try:
                self.getScene().render(painter, area, self.getSourceRect())
            finally:
                self.setExportMode(False)
