"""Paints a figure's shapes with Qt, for the screen, PDF and PNG alike."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from fca.diagram.figure import PLATE_OPACITY, DiagramFigure, Discs, Ovals, Plate, Strokes
from fca.diagram.text import FONTS

# Few enough that the window can answer between batches.
_BATCH_SHAPES = 100
# More hairlines than this grow fainter, so that their mass shows where they are dense.
_SOLID_LINES = 500
# Text is set at one size and scaled, since Qt rounds font sizes and hints small ones.
_FONT_PIXELS = 48
_LEAST_READABLE_PIXELS = 3
_LEAST_RADIUS_PIXELS = 1.6
_HALF_TURN = 180 * 16


def paint(painter: QPainter, figure: DiagramFigure, visible: QRectF | None = None) -> None:
    for _ in paint_in_steps(painter, figure, visible):
        pass


def paint_in_steps(
    painter: QPainter, figure: DiagramFigure, visible: QRectF | None = None
) -> Iterator[None]:
    """Yields after each batch. `visible`, given for the screen, allows it to skip the unseen."""
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    pixel = 0.0 if visible is None else 1 / painter.deviceTransform().m11()
    area = QRectF(*figure.bounds) if visible is None else visible
    fonts = [_font(FONTS[figure.font], italic) for italic in (False, True)]
    for shape in figure.shapes:
        if isinstance(shape, Strokes):
            yield from _strokes(painter, shape, area, pixel)
        elif isinstance(shape, Discs):
            yield from _discs(painter, shape, area, pixel)
        elif isinstance(shape, Ovals):
            yield from _ovals(painter, shape, area, pixel)
        elif area.intersects(QRectF(*shape.box)):
            _plate(painter, shape, fonts[shape.italic], pixel)
            yield


def paint_grid(painter: QPainter, area: QRectF, step: float, colour: str) -> None:
    faint = QColor(colour)
    faint.setAlphaF(0.15)
    painter.setPen(QPen(faint, 0))
    left, top, right, bottom = area.left(), area.top(), area.right(), area.bottom()
    xs, ys = (np.arange(a // step * step, b, step) for a, b in ((left, right), (top, bottom)))
    painter.drawLines([QLineF(x, top, x, bottom) for x in xs.tolist()])
    painter.drawLines([QLineF(left, y, right, y) for y in ys.tolist()])


def _batches(rows: np.ndarray, area: QRectF, margin: float) -> Iterator[list[list[float]]]:
    """The rows of x, y pairs that may show in the area."""
    xs, ys = rows[:, ::2], rows[:, 1::2]
    across = (xs.max(axis=1) > area.left() - margin) & (xs.min(axis=1) < area.right() + margin)
    down = (ys.max(axis=1) > area.top() - margin) & (ys.min(axis=1) < area.bottom() + margin)
    rows = rows[across & down]
    for start in range(0, len(rows), _BATCH_SHAPES):
        yield rows[start : start + _BATCH_SHAPES].tolist()


def _pen(colour: str, width: float, pixel: float, least_opacity: float) -> QPen:
    """Far out, a line is a faint hairline, which Qt draws much faster."""
    pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap)
    if width <= 1.4 * pixel:
        faint = QColor(colour)
        faint.setAlphaF(min(1.0, max((width / pixel) ** 0.8, least_opacity)))
        pen = QPen(faint, 0)
    return pen


def _strokes(painter: QPainter, strokes: Strokes, area: QRectF, pixel: float) -> Iterator[None]:
    painter.setPen(_pen(strokes.colour, strokes.width, pixel, _SOLID_LINES / len(strokes.lines)))
    for batch in _batches(strokes.lines, area, strokes.width):
        painter.drawLines([QLineF(*line) for line in batch])
        yield


def _discs(painter: QPainter, discs: Discs, area: QRectF, pixel: float) -> Iterator[None]:
    radius = max(discs.radius, _LEAST_RADIUS_PIXELS * pixel * (discs.radius / 4.5) ** 1.5)
    painter.setPen(_pen(discs.outline, discs.width, pixel, 0.7))
    for batch in _batches(discs.centres, area, 2 * radius):
        boxes = [QRectF(x - radius, y - radius, 2 * radius, 2 * radius) for x, y in batch]
        painter.setBrush(QColor(discs.lower_fill))
        for box in boxes:
            painter.drawEllipse(box)
        if discs.upper_fill != discs.lower_fill:
            painter.setBrush(QColor(discs.upper_fill))
            for box in boxes:
                _upper_half(painter, box)
        yield


def _ovals(painter: QPainter, ovals: Ovals, area: QRectF, pixel: float) -> Iterator[None]:
    painter.setPen(_pen(ovals.outline, ovals.width, pixel, 0.7))
    painter.setBrush(QColor(ovals.fill))
    for batch in _batches(ovals.centres, area, max(ovals.radii)):
        for centre in batch:
            painter.drawEllipse(QPointF(*centre), *ovals.radii)
        yield


def _upper_half(painter: QPainter, box: QRectF) -> None:
    pen = painter.pen()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.drawChord(box, 0, _HALF_TURN)
    painter.setPen(pen)
    painter.drawArc(box, 0, _HALF_TURN)


def _font(families: tuple[str, ...], italic: bool) -> QFont:
    font = QFont(list(families), italic=italic)
    font.setPixelSize(_FONT_PIXELS)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _plate(painter: QPainter, plate: Plate, font: QFont, pixel: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    fill = QColor(plate.fill)
    fill.setAlphaF(PLATE_OPACITY)
    painter.setBrush(fill)
    painter.drawRoundedRect(QRectF(*plate.box), plate.corner, plate.corner)
    if plate.text_size < _LEAST_READABLE_PIXELS * pixel:
        return
    painter.setFont(font)
    painter.setPen(QColor(plate.colour))
    metrics, scale = QFontMetricsF(font, painter.device()), plate.text_size / _FONT_PIXELS
    for baseline, line in plate.lines:
        width = metrics.horizontalAdvance(line)
        painter.save()
        painter.translate(plate.middle, baseline)
        # A script wider than the geometry foresaw is narrowed to fit.
        painter.scale(min(scale, plate.box[2] / max(width, 1)), scale)
        painter.drawText(QPointF(-width / 2, 0), line)
        painter.restore()
