"""An editable table of a function's variables."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QCompleter,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from gui.widgets.text import tip
from solver.problems.space import TYPES
from solver.problems.variable_table import MAX_ROWS, VariableRow
from solver.tables.reading import parse_pasted

COLUMNS = {
    "name": "What every view and file calls it",
    "type": "bit, choice, integer or real",
    "lower": "An integer or a real is never below this",
    "upper": "An integer or a real is never above this",
    "choices": "The values of a choice, as in: red; green; blue",
    "log": "yes, to search it by ratios; its bounds must be above 0",
    "start": "A value to start from, if you know a good one",
    "when": "If it applies only under some values of an earlier one, as in: method = sgd; adam",
}
FOR_REALS = ("name", "lower", "upper", "log", "start")
FIRST_ROW = {"type": "real", "lower": "-5", "upper": "5"}


class _TypeEditor(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, *_cell: object) -> QWidget:
        editor = QLineEdit(parent, placeholderText="bit, choice…")
        editor.setCompleter(completer := QCompleter(TYPES, editor))
        completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        return editor


class VariableTable(QTableWidget):
    """Typing into one of several selected cells fills them all; a block can be pasted."""

    resized = Signal(int)

    def __init__(self) -> None:
        super().__init__(0, len(COLUMNS))
        for place, (key, purpose) in enumerate(COLUMNS.items()):
            self.setHorizontalHeaderItem(place, heading := QTableWidgetItem(key.capitalize()))
            heading.setToolTip(tip(purpose))
        self.setItemDelegateForColumn(list(COLUMNS).index("type"), _TypeEditor(self))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.setAccessibleName("Variables")
        self.setToolTip(tip("Select several cells and type to fill them all, or paste a block"))
        self._shown: Sequence[str] = tuple(COLUMNS)
        self.itemChanged.connect(self._fill_selection)

    @property
    def rows(self) -> list[dict[str, str]]:
        """The cells in sight that are not empty."""
        self.setCurrentCell(-1, -1)  # This ends an edit under way.
        return [
            {key: text for key, text in row.items() if text and key in self._shown}
            for row in self._cells()
        ]

    def show_types(self, has_types: bool) -> None:
        self._shown = tuple(COLUMNS) if has_types else FOR_REALS
        modes, header = QHeaderView.ResizeMode, self.horizontalHeader()
        for place, key in enumerate(COLUMNS):
            self.setColumnHidden(place, key not in self._shown)
            is_wide = key in ("name", "choices", "when") or not has_types
            header.setSectionResizeMode(place, modes.Stretch if is_wide else modes.Interactive)
            header.resizeSection(place, 50 if key == "log" else 74)

    def set_rows(self, rows: Sequence[VariableRow]) -> None:
        with QSignalBlocker(self):
            self.setRowCount(len(rows))
            for place, row in enumerate(rows):
                for column, key in enumerate(COLUMNS):
                    self.setItem(place, column, cell := QTableWidgetItem(row.get(key, "")))
                    if key in ("lower", "upper"):
                        cell.setTextAlignment(
                            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                        )
        self.resized.emit(len(rows))

    def set_count(self, count: int) -> None:
        if count != self.rowCount():
            self.set_rows(_resized(self._cells(), count))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste(parse_pasted(QGuiApplication.clipboard().text()))
        elif event.matches(QKeySequence.StandardKey.Delete):
            self._fill("")
        else:
            super().keyPressEvent(event)

    def _cells(self) -> list[dict[str, str]]:
        def text(row: int, column: int) -> str:
            return cell.text() if (cell := self.item(row, column)) else ""

        places = range(self.rowCount())
        return [{key: text(row, at) for at, key in enumerate(COLUMNS)} for row in places]

    def _paste(self, block: list[list[str]]) -> None:
        top, left = max(self.currentRow(), 0), max(self.currentColumn(), 0)
        keys = [key for key in list(COLUMNS)[left:] if key in self._shown]
        rows = _resized(self._cells(), min(max(self.rowCount(), top + len(block)), MAX_ROWS))
        for row, cells in zip(rows[top:], block, strict=False):
            row.update(zip(keys, cells, strict=False))
        self.set_rows(rows)

    def _fill_selection(self, typed: QTableWidgetItem) -> None:
        if typed.isSelected():
            self._fill(typed.text())
        # The bounds that a new row came with mean nothing for these types.
        for cell in (typed, *self.selectedItems()):
            if list(COLUMNS)[cell.column()] == "type" and cell.text() in ("bit", "choice"):
                self._clear_bounds(cell.row())

    def _clear_bounds(self, row: int) -> None:
        with QSignalBlocker(self):
            for key in ("lower", "upper"):
                if cell := self.item(row, list(COLUMNS).index(key)):
                    cell.setText("")

    def _fill(self, text: str) -> None:
        with QSignalBlocker(self):
            for cell in self.selectedItems():
                cell.setText(text)


def _resized(rows: list[dict[str, str]], count: int) -> list[dict[str, str]]:
    """New rows take the type and the bounds of the last."""
    last = {key: rows[-1][key] for key in (*FIRST_ROW, "choices")} if rows else FIRST_ROW
    return rows[:count] + [last | {"name": f"x{index}"} for index in range(len(rows), count)]
