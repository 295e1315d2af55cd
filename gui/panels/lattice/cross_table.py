"""A context as a grid of crosses, with the attributes' names standing upright over it."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from fca.context.context import Context
from gui.theme import themes
from gui.widgets.table import ALIGNMENT, DISPLAY, ROOT, TOOLTIP, Index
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
_FOREGROUND = Qt.ItemDataRole.ForegroundRole.value
_LONGEST_HEADING = 125
_LONGEST_NAME = 150
_NAMES_MEASURED = 300
_PADDING = 6


class CrossModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.context = Context.empty()
        self.marks = np.zeros((0, 0), np.uint8)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.context.shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.context.shape[1]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT:
            return Qt.AlignmentFlag.AlignCenter
        if role not in (DISPLAY, TOOLTIP, _FOREGROUND):
            return None
        row, column = index.row(), index.column()
        mark = self.marks[row, column]
        if role == _FOREGROUND:
            return QColor(themes.current.accent) if mark > 1 else None
        if role == DISPLAY:
            return MARKS[mark][0]
        return tip(
            f"“{self.context.objects[row]}” {MARKS[mark][1]} “{self.context.attributes[column]}”"
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TOOLTIP):
            return None
        across = orientation == Qt.Orientation.Horizontal
        name = (self.context.attributes if across else self.context.objects)[section]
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


class CrossTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._model = CrossModel(self)
        self.setHorizontalHeader(_UprightHeader(self))
        self.setModel(self._model)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setMinimumSectionSize(1)
            header.setDefaultSectionSize(self.fontMetrics().height() + 10)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)

    @property
    def context(self) -> Context:
        return self._model.context

    def show_context(self, context: Context, marks: np.ndarray | None = None) -> None:
        """`marks` (objects, attributes) index `MARKS`; by default they are the crosses."""
        model, resized = self._model, context.shape != self.context.shape
        if resized:
            model.beginResetModel()
        model.context = context
        model.marks = context.incidence.view(np.uint8) if marks is None else marks
        if resized:
            model.endResetModel()
        self.horizontalHeader().setFixedHeight(self._room(context.attributes, _LONGEST_HEADING))
        self.verticalHeader().setFixedWidth(self._room(context.objects, _LONGEST_NAME) + _PADDING)
        self.updateGeometries()
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def _room(self, names: tuple[str, ...], most: int) -> int:
        measured = names[:_NAMES_MEASURED] + names[-_NAMES_MEASURED:]
        longest = max(map(self.fontMetrics().horizontalAdvance, measured), default=0)
        return min(most, longest + 2 * _PADDING)
