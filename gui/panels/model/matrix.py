"""The links as a matrix, in an order that shows groups of variables as blocks."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QColor

from gui.panels.model.frame import MOST_CELLS, Frame
from gui.plots.figure import SIDES, Figure
from gui.plots.legend import Key
from gui.studio import Studio
from gui.theme import themes
from gui.widgets.controls import check_box
from gui.widgets.text import tip

MOST_NAMED = 24
LONGEST_TICK = 10
# Shares of its full colour that a cell has. A group is only a background to the links on it.
MISSED_SHADE = 0.45
WEAKEST_SHADE = 0.3
GROUP_SHADE = 0.13
# A link this many times weaker than the strongest is as pale as any.
STRENGTH_RANGE = 100


class MatrixView(Figure):
    picked = Signal(int)

    def __init__(self, studio: Studio) -> None:
        self.grouped = check_box("By group", "Untick for the file's order of variables", True)
        super().__init__(studio, "Links by pair", tools=[self.grouped])
        self.title.setToolTip(tip("The fuller a cell's colour, the stronger the interaction"))
        self.frame: Frame | None = None
        # The variable in each row, and the row of each variable.
        self.order = self._rows = np.zeros(0, np.int64)
        self.marked: int | None = None
        self._legend = self.add_legend()
        self.image = pg.ImageItem(axisOrder="row-major")
        self.item.vb.addItem(self.image, ignoreBounds=True)
        # It gives "fit the data" the whole matrix, of which the image may hold only a part.
        self._outline = pg.PlotCurveItem()
        self._cross = pg.PlotCurveItem()
        self.item.vb.addItem(self._outline)
        self.item.vb.addItem(self._cross, ignoreBounds=True)
        self.item.invertY(True)
        self.item.setAspectLocked(True)
        self.item.vb.setDefaultPadding(0)
        self._repaint = QTimer(self, singleShot=True, interval=0)
        self._repaint.timeout.connect(self._paint_cells)
        self.item.vb.sigRangeChanged.connect(lambda *_: self._repaint.start())
        self.grouped.toggled.connect(self.redraw)
        self.view.scene().sigMouseMoved.connect(self._describe)
        self.view.scene().sigMouseClicked.connect(self._pick)

    def show_frame(self, frame: Frame) -> None:
        is_new = not self.frame or self.frame.problem is not frame.problem
        self.frame = frame
        if is_new:
            self.marked = None
            self.item.enableAutoRange()
        self.redraw()

    def mark(self, variable: int | None) -> None:
        """Draw lines along a variable's row and column; in a large matrix, zoom in on it."""
        is_new, self.marked, size = variable != self.marked, variable, len(self.order)
        if variable is None:
            self._cross.clear()
            return
        row = self._rows[variable]
        along, across = [0, size, 0, size], [row, row, row + 1, row + 1]
        colour = QColor(themes.current.text)
        colour.setAlpha(130)
        pen = pg.mkPen(colour, width=self.density)
        self._cross.setData(along + across, across + along, connect="pairs", pen=pen)
        if is_new and size > 4 * MOST_CELLS:
            first = min(max(row - MOST_CELLS // 4, 0), size - MOST_CELLS // 2)
            self.item.setRange(QRectF(first, first, MOST_CELLS // 2, MOST_CELLS // 2))

    def redraw(self) -> None:
        if self.frame is None:
            return
        frame, theme, size = self.frame, themes.current, self.frame.problem.size
        self.order = frame.hierarchy.order if self.grouped.isChecked() else np.arange(size)
        self._rows = np.argsort(self.order)
        corners = np.array([[0, size, size, 0, 0], [0, 0, size, size, 0]])
        self._outline.setData(*corners, pen=pg.mkPen(theme.border, width=self.density))
        colours = (theme.accent, theme.bad, _mixed(theme.muted, MISSED_SHADE))
        named = zip(frame.link_kinds, colours, strict=True)
        keys = [Key(kind, colour, None, "s") for kind, colour in named if kind]
        if self.grouped.isChecked():
            keys.insert(0, Key("group", _mixed(theme.accent, GROUP_SHADE), None, "s"))
        self._legend.set_keys(keys[::-1])
        order = "by group" if self.grouped.isChecked() else "in the file's order"
        self.name_axes(f"Variables, {order}", "")
        self.item.getAxis("bottom").setHeight(self.fontMetrics().height() + 4)
        self._paint_cells()
        self.mark(self.marked)

    def rows(self) -> Iterator[list[object]]:
        if self.frame:
            yield ["variable", "other variable", "strength", "link"]
            names = self.frame.problem.variable_names
            for kind, (pairs, strengths, _) in self.frame.links_by_kind():
                columns = (column.tolist() for column in (*pairs, strengths))
                for one, other, strength in zip(*columns, strict=True):
                    yield [names[one], names[other], strength, kind]

    def _paint_cells(self) -> None:
        """Only what is in view, so that the cost does not grow with the square of the size."""
        if self.frame is None:
            return
        size, frame, theme = len(self.order), self.frame, themes.current
        spans = [(0, size)] * 2 if self.item.vb.autoRangeEnabled()[0] else self.item.viewRange()
        left, top = (min(max(math.floor(low), 0), size - 1) for low, _ in spans)
        right, foot = (min(max(math.ceil(high), 1), size) for _, high in spans)
        step = max(-(-max(right - left, foot - top) // MOST_CELLS), 1)
        shape = (max(-(-(foot - top) // step), 1), max(-(-(right - left) // step), 1))

        def cells(first: np.ndarray, second: np.ndarray, shades: Any) -> np.ndarray:
            one, other = self._rows[first], self._rows[second]
            y, x = (np.r_[one, other] - top) // step, (np.r_[other, one] - left) // step
            seen = (y >= 0) & (y < shape[0]) & (x >= 0) & (x < shape[1])
            found = np.zeros(shape[0] * shape[1])
            np.maximum.at(found, (y * shape[1] + x)[seen], np.resize(shades, len(y))[seen])
            return found.reshape(shape)

        labels = frame.hierarchy.group_of(frame.level)[self.order]
        together = labels[top:foot:step, None] == labels[left:right:step]
        # Neither a lone variable nor all of them together is a group to point out.
        together &= (np.bincount(labels) % size > 1)[labels[left:right:step]]
        true, missed = frame.links.true, frame.missed
        layers = [
            (theme.accent, GROUP_SHADE * together * self.grouped.isChecked()),
            (theme.muted, cells(*missed.pairs, MISSED_SHADE * _shades(missed.strengths))),
            (theme.bad, cells(*frame.links.spurious.pairs, 2 * WEAKEST_SHADE)),
            (theme.accent, cells(*true.pairs, _shades(true.strengths))),
        ]
        image = np.tile(_channels(theme.surface), (*shape, 1))
        for colour, shade in layers:
            image += shade[..., None] * (_channels(colour) - image)
        self.image.setImage(image.astype(np.uint8), autoLevels=False)
        self.image.setRect(left, top, shape[1] * step, shape[0] * step)
        self._name_rows(top, foot)

    def _name_rows(self, top: int, foot: int) -> None:
        assert self.frame
        names = self.frame.problem.variable_names
        rows = range(top, foot) if foot - top <= MOST_NAMED else ()
        ticks = [(row + 0.5, _short(names[int(self.order[row])])) for row in rows]
        for side, own in zip(SIDES, ([], ticks), strict=True):
            self.name_ticks(side, own)
            self.item.getAxis(side).setStyle(showValues=bool(own))
            self.item.getAxis(side).setPen(themes.current.surface)
            self.item.getAxis(side).setTextPen(themes.current.muted)

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        point, size = self.item.vb.mapSceneToView(position), len(self.order)
        if not (0 <= point.y() < size and 0 <= point.x() < size):
            return None
        return int(self.order[int(point.y())]), int(self.order[int(point.x())])

    def _describe(self, position: QPointF) -> None:
        text = ""
        if self.frame and (cell := self._cell_at(position)):
            names, words = self.frame.problem.variable_names, "no link"
            for kind, (pairs, strengths, _) in self.frame.links_by_kind():
                for strength in strengths[(pairs.first == min(cell)) & (pairs.second == max(cell))]:
                    words = f"{kind}, strength {strength:.2g}"
            text = f"{names[cell[0]]} and {names[cell[1]]}: {words}"
        self.view.setToolTip(tip(text))

    def _pick(self, click: Any) -> None:
        if cell := self._cell_at(click.scenePos()):
            self.picked.emit(cell[0])


def _shades(strengths: np.ndarray) -> np.ndarray:
    weakness = (-np.log(strengths) / math.log(STRENGTH_RANGE)).clip(0, 1)
    return np.asarray(1 - (1 - WEAKEST_SHADE) * weakness)


def _channels(colour: str) -> np.ndarray:
    return np.array(QColor(colour).toTuple(), float)[:3]


def _mixed(colour: str, shade: float) -> str:
    ground = _channels(themes.current.surface)
    return QColor(*(ground + shade * (_channels(colour) - ground)).astype(int).tolist()).name()


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_TICK else f"…{name[1 - LONGEST_TICK :]}"
