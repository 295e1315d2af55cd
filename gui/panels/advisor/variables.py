"""An editable table of a function's variables: names, bounds and a start."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from fca.advisor.objective import MAX_DIMENSION
from fca.advisor.variables import VariableRow
from gui.widgets.text import tip
from solver.tables.reading import parse_pasted

COLUMNS = {
    "Name": "Your function gets the variables as an array, in this order",
    "Lower": "The function is never called below this",
    "Upper": "The function is never called above this",
    "Start": "A value to start from, if you know a good one",
}


class VariableTable(QTableWidget):
    """Typing into one of several selected cells fills them all; a block can be pasted."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__(0, len(COLUMNS))
        for place, (title, purpose) in enumerate(COLUMNS.items()):
            self.setHorizontalHeaderItem(place, heading := QTableWidgetItem(title))
            heading.setToolTip(tip(purpose))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.setAccessibleName("Variables")
        self.setToolTip(tip("Select several cells and type to fill them all, or paste a block"))
        self.itemChanged.connect(self._fill_selection)

    @property
    def rows(self) -> list[list[str]]:
        cells = ((self.item(r, c) for c in range(len(COLUMNS))) for r in range(self.rowCount()))
        return [[cell.text() if cell else "" for cell in row] for row in cells]

    def set_rows(self, rows: Sequence[VariableRow]) -> None:
        self.blockSignals(True)
        self.setRowCount(len(rows))
        for place, row in enumerate(rows):
            for column, text in enumerate(row):
                self.setItem(place, column, cell := QTableWidgetItem(text))
                side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
                cell.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
        self.blockSignals(False)
        self.edited.emit()

    def set_count(self, count: int) -> None:
        if count != self.rowCount():
            self.set_rows(_resized(self.rows, count))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste(parse_pasted(QGuiApplication.clipboard().text()))
        elif event.matches(QKeySequence.StandardKey.Delete):
            self._fill("")
        else:
            super().keyPressEvent(event)

    def _paste(self, block: list[list[str]]) -> None:
        top, left = max(self.currentRow(), 0), max(self.currentColumn(), 0)
        rows = _resized(self.rows, min(max(self.rowCount(), top + len(block)), MAX_DIMENSION))
        for row, cells in zip(rows[top:], block, strict=False):
            row[left : left + len(cells)] = cells[: len(COLUMNS) - left]
        self.set_rows(rows)

    def _fill_selection(self, typed: QTableWidgetItem) -> None:
        if typed.isSelected():
            self._fill(typed.text())
        else:
            self.edited.emit()

    def _fill(self, text: str) -> None:
        self.blockSignals(True)
        for cell in self.selectedItems():
            cell.setText(text)
        self.blockSignals(False)
        self.edited.emit()


def _resized(rows: list[list[str]], count: int) -> list[list[str]]:
    """New rows take the bounds of the last."""
    bounds = rows[-1][1:3] if rows else ["-5", "5"]
    return rows[:count] + [[f"x{index}", *bounds, ""] for index in range(len(rows), count)]
