"""A context's cells under their names, be they crosses or values."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTableView

from gui.widgets.table import ROOT, Index

FOREGROUND = Qt.ItemDataRole.ForegroundRole.value


class GridModel(QAbstractTableModel):
    def __init__(self, content: Any) -> None:
        super().__init__()
        self.content = content

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.content.shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.content.shape[1]


class Grid(QTableView):
    pasted = Signal()
    cleared = Signal()

    def _present(self, model: GridModel) -> None:
        self._model, self.headers = model, (self.verticalHeader(), self.horizontalHeader())
        model.setParent(self)
        self.setModel(model)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        for header in self.headers:
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)

    @property
    def content(self) -> Any:
        """A `Context` or a `ManyValuedContext`."""
        return self._model.content

    def _show(self, content: Any) -> None:
        """The selection stays, unless the shape has changed."""
        if resized := content.shape != self.content.shape:
            self._model.beginResetModel()
        self._model.content = content
        if resized:
            self._model.endResetModel()
        self.updateGeometries()
        for part in (self, *self.headers):
            part.viewport().update()

    def _room(self, texts: tuple[str, ...], padding: int, most: int) -> int:
        return min(most, max(map(self.fontMetrics().horizontalAdvance, texts), default=0) + padding)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.pasted.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.cleared.emit()
        else:
            super().keyPressEvent(event)
