"""A context as a grid of crosses, with the attributes' names standing upright over it."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from fca.context.context import Context
from gui.panels.lattice.grid import FOREGROUND, Grid, GridModel
from gui.theme import themes
from gui.widgets.table import ALIGNMENT, DISPLAY, TOOLTIP, Index
from gui.widgets.text import tip

# The text of a cell, and what it says of the object and the attribute.
MARKS = (
    ("", "does not have"),
    ("✕", "has"),
    ("↙", "has a down arrow to"),
    ("↗", "has an up arrow to"),
    ("⤢", "has both arrows to"),
    ("?", "may or may not have"),
)
DOWN_ARROW, UP_ARROW, BOTH_ARROWS, UNKNOWN = range(2, 6)
_LONGEST_HEADING = 125
_LONGEST_NAME = 150
_NAMES_MEASURED = 300
_PADDING = 6


class _CrossModel(GridModel):
    marks: np.ndarray = np.zeros((0, 0), np.uint8)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT:
            return Qt.AlignmentFlag.AlignCenter
        if role not in (DISPLAY, TOOLTIP, FOREGROUND):
            return None
        row, column = index.row(), index.column()
        mark = self.marks[row, column]
        if role == FOREGROUND:
            return QColor(themes.current.accent) if mark > 1 else None
        if role == DISPLAY:
            return MARKS[mark][0]
        return tip(
            f"“{self.content.objects[row]}” {MARKS[mark][1]} “{self.content.attributes[column]}”"
        )

    def copied(self, rows: list[int], columns: list[int]) -> Any:
        marks = self.marks[np.ix_(rows, columns)]
        return np.select([marks == 1, marks == UNKNOWN], ["X", "?"], "").tolist()

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TOOLTIP):
            return None
        name = self.content.names(orientation == Qt.Orientation.Horizontal)[section]
        return name if role == DISPLAY else tip(name)


class _UprightHeader(QHeaderView):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.setSectionsClickable(True)

    def sectionSizeFromContents(self, section: int) -> QSize:
        return QSize(self.defaultSectionSize(), self.minimumHeight())

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        name = self.model().headerData(section, Qt.Orientation.Horizontal)
        room = rect.height() - _PADDING
        painter.save()
        painter.fillRect(rect, QColor(themes.current.surface))
        painter.setPen(QColor(themes.current.border))
        painter.drawLines(
            [rect.topRight(), rect.bottomRight(), rect.bottomLeft(), rect.bottomRight()]
        )
        painter.setPen(QColor(themes.current.muted))
        painter.translate(rect.left(), rect.bottom() - _PADDING + 2)
        painter.rotate(-90)
        text = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room)
        painter.drawText(QRect(0, 0, room, rect.width()), Qt.AlignmentFlag.AlignVCenter, text)
        painter.restore()


class CrossTable(Grid):
    def __init__(self) -> None:
        super().__init__()
        self._crosses = _CrossModel(Context.empty())
        self.setHorizontalHeader(_UprightHeader(self))
        self._present(self._crosses)
        for header in self.headers:
            header.setMinimumSectionSize(1)
            header.setDefaultSectionSize(self.fontMetrics().height() + 10)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def show_context(self, context: Context, marks: np.ndarray | None = None) -> None:
        """`marks` (objects, attributes) index `MARKS`; by default they are the crosses."""
        objects, attributes = (
            names[:_NAMES_MEASURED] + names[-_NAMES_MEASURED:]
            for names in (context.objects, context.attributes)
        )
        self.headers[0].setFixedWidth(self._room(objects, 2 * _PADDING, _LONGEST_NAME) + _PADDING)
        self.headers[1].setFixedHeight(self._room(attributes, 2 * _PADDING, _LONGEST_HEADING))
        self._crosses.marks = context.incidence.view(np.uint8) if marks is None else marks
        self._show(context)
