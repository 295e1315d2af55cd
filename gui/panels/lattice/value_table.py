"""A many-valued context as a grid of values."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTableView, QWidget

from fca.context.many_valued import ManyValuedContext
from gui.theme import themes
from gui.widgets.table import DISPLAY, ROOT, TOOLTIP, Index
from gui.widgets.text import tip

_EDIT, _FOREGROUND = Qt.ItemDataRole.EditRole.value, Qt.ItemDataRole.ForegroundRole.value
_WIDEST = 140
_MEASURED = 40
_PADDING = 18


class _ValueModel(QAbstractTableModel):
    typed = Signal(int, int, str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = ManyValuedContext((), ())

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.table.shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.table.shape[1]

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, _EDIT, TOOLTIP, _FOREGROUND):
            return None
        column = self.table.columns[index.column()]
        if role == _FOREGROUND:
            return QColor(themes.current.muted) if column.scale.kind == "ignore" else None
        text = column.values.cell(index.row())
        return tip(text) if role == TOOLTIP else text

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if value != self.data(index):
            self.typed.emit(index.row(), index.column(), value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TOOLTIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            name = about = self.table.objects[section]
        else:
            column = self.table.columns[section]
            name, about = column.name, f"{column.name}\n{column.scale}"
        return name if role == DISPLAY else tip(about)


class ValueTable(QTableView):
    copied = Signal()
    pasted = Signal()
    cleared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _ValueModel(self)
        self.typed = self._model.typed
        self.setModel(self._model)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)

    def show_table(self, table: ManyValuedContext) -> None:
        model, before = self._model, self._model.table
        if resized := table.shape != before.shape:
            model.beginResetModel()
        model.table = table
        if resized:
            model.endResetModel()
        if resized or table.headings != before.headings:
            for place, column in enumerate(table.columns):
                self.setColumnWidth(
                    place, self._room((column.name, *column.values.texts[:_MEASURED]))
                )
        self.verticalHeader().setFixedWidth(self._room(table.objects[-_MEASURED:]))
        self.updateGeometries()
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.pasted.emit()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copied.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.cleared.emit()
        else:
            super().keyPressEvent(event)

    def _room(self, texts: tuple[str, ...]) -> int:
        longest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
        return min(_WIDEST, longest + _PADDING)
