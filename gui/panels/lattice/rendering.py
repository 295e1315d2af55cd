"""Figures as PDF and PNG files, with or without a window."""

import math
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)

from fca.diagram.figure import DiagramFigure
from gui.panels.lattice.painting import paint

_POINTS_PER_INCH = 72
_PNG_DOTS_PER_INCH = 300
_MOST_PIXELS = 20_000_000
_LONGEST_SIDE_PIXELS = 30_000
_LARGEST_PAGE = 14_400
# PNG loses nothing at any quality; a high one only compresses faster.
_PNG_QUALITY = 75


def render(figure: DiagramFigure, path: Path) -> None:
    if QGuiApplication.instance() is None:
        QGuiApplication(["hboa-studio", "-platform", "offscreen"])
    # Through memory, since Qt does not say when writing a file has failed.
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    (_pdf if path.suffix.lower() == ".pdf" else _png)(figure, buffer)
    path.write_bytes(buffer.data().data())


def _pdf(figure: DiagramFigure, buffer: QBuffer) -> None:
    width, height = figure.bounds[2:]
    scale = min(1.0, _LARGEST_PAGE / max(width, height))
    size = QSizeF(math.ceil(width * scale), math.ceil(height * scale))
    writer = QPdfWriter(buffer)
    writer.setCreator("hBOA Studio")
    writer.setResolution(_POINTS_PER_INCH)
    writer.setPageSize(
        QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    _paint_on(writer, figure, scale)


def _png(figure: DiagramFigure, buffer: QBuffer) -> None:
    width, height = figure.bounds[2:]
    scale = min(
        _PNG_DOTS_PER_INCH / _POINTS_PER_INCH,
        math.sqrt(_MOST_PIXELS / (width * height)),
        _LONGEST_SIDE_PIXELS / max(width, height),
    )
    image = QImage(math.ceil(width * scale), math.ceil(height * scale), QImage.Format.Format_RGB32)
    image.fill(QColor(figure.background))
    _paint_on(image, figure, scale)
    dots_per_metre = round(_PNG_DOTS_PER_INCH / 0.0254)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    image.save(buffer, "PNG", _PNG_QUALITY)  # type: ignore[call-overload]


def _paint_on(device: QPaintDevice, figure: DiagramFigure, scale: float) -> None:
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        painter.translate(-figure.bounds[0], -figure.bounds[1])
        painter.fillRect(QRectF(*figure.bounds), QColor(figure.background))
        paint(painter, figure)
