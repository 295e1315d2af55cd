"""A many-valued context as a grid of values."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor

from fca.context.many_valued import ManyValuedContext
from gui.panels.lattice.grid import FOREGROUND, Grid, GridModel
from gui.theme import themes
from gui.widgets.copying import Written
from gui.widgets.table import DISPLAY, TOOLTIP, Index
from gui.widgets.text import tip

_EDIT = Qt.ItemDataRole.EditRole.value
_WIDEST_PIXELS = 140
_TEXTS_MEASURED = 40
_PADDING = 18


class _ValueModel(GridModel):
    typed = Signal(int, int, str)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, _EDIT, TOOLTIP, FOREGROUND):
            return None
        column = self.content.columns[index.column()]
        if role == FOREGROUND:
            return QColor(themes.current.muted) if column.scale.kind == "ignore" else None
        text = column.values.cell(index.row())
        return tip(text) if role == TOOLTIP else text

    def copied(self, rows: list[int], columns: list[int]) -> list[list[Written]]:
        values = [self.content.columns[place].values for place in columns]
        return [[Written(each.cell(place)) for each in values] for place in rows]

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if value != self.data(index):
            self.typed.emit(index.row(), index.column(), value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TOOLTIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            name = about = self.content.objects[section]
        else:
            column = self.content.columns[section]
            name, about = column.name, f"{column.name}\n{column.scale}"
        return name if role == DISPLAY else tip(about)


class ValueTable(Grid):
    def __init__(self) -> None:
        super().__init__()
        self._present(model := _ValueModel(ManyValuedContext((), ())))
        self.typed = model.typed
        self.setHorizontalScrollMode(Grid.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)

    def show_table(self, table: ManyValuedContext) -> None:
        before = self.content
        self.headers[0].setFixedWidth(
            self._room(table.objects[-_TEXTS_MEASURED:], _PADDING, _WIDEST_PIXELS)
        )
        self._show(table)
        if (table.shape, table.headings) != (before.shape, before.headings):
            for place, column in enumerate(table.columns):
                texts = (column.name, *column.values.texts[:_TEXTS_MEASURED])
                self.setColumnWidth(place, self._room(texts, _PADDING, _WIDEST_PIXELS))
