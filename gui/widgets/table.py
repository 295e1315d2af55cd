"""A sortable table over a list of any objects."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QTableView

from gui.widgets.column_widths import Need, share_width
from gui.widgets.text import tip
from solver.tables.numbers import is_number

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
# Looked up once: Qt asks for every role of every cell, and its enums are slow to reach.
DISPLAY, TOOLTIP, ALIGNMENT = (
    role.value for role in (Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole)
)
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
PADDING = 17
# More than fit on a screen; the others are measured as they scroll into view.
ROWS_MEASURED = 60


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def cell_text(value: Any) -> str:
    if is_missing(value):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.12g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


@dataclass(frozen=True)
class Column:
    title: str
    # `text` turns it into what is shown.
    value: Callable[[Any], Any]
    tooltip: str = ""
    text: Callable[[Any], str] = cell_text
    numeric: bool = False
    # Its usual width in pixels; columns without one share the rest.
    width: int | None = None
    # Turns a value into what it is sorted by.
    order: Callable[[Any], Any] | None = None

    def show(self, item: Any) -> str:
        value = self.value(item)
        return cell_text(value) if is_missing(value) else self.text(value)

    def copied(self, item: Any) -> Any:
        """A number in full, unless it only stands for a word; anything else as it is shown."""
        if is_missing(value := self.value(item)):
            return None
        is_figure = isinstance(value, Real) and not isinstance(value, bool)
        if is_figure and (self.numeric or is_number(self.text(value))):
            return value
        return self.text(value)


class TableModel(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column], parent: QTableView) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: list[Any] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT:
            return RIGHT if self.columns[index.column()].numeric else LEFT
        if role in (DISPLAY, TOOLTIP):
            text = self.columns[index.column()].show(self.rows[index.row()])
            return text if role == DISPLAY else tip(text)
        return None

    def copied(self, rows: Sequence[int], columns: Sequence[int]) -> list[list[Any]]:
        own = [self.columns[place].copied for place in columns]
        return [[copied(self.rows[place]) for copied in own] for place in rows]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, TOOLTIP, ALIGNMENT) or orientation != Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        if role == ALIGNMENT:
            return RIGHT if column.numeric else LEFT
        return column.title if role == DISPLAY else tip(column.tooltip)


class RecordTable(QTableView):
    """Whole rows are selected, and stay so when the table is sorted or refilled."""

    selection_changed = Signal()
    row_activated = Signal(object)
    # Where room is short, text is cut down to this many pixels; numbers are never cut.
    least_text_width = 90

    def __init__(
        self, columns: Sequence[Column], key: Callable[[Any], Any] = id, *, single: bool = False
    ) -> None:
        """`key` says which row is which across `set_rows`.

        With `single`, only the first selected row counts; the rest of a selection is for copying.
        """
        super().__init__()
        self.setProperty("role", "rows")
        self._key, self._single = key, single
        self._refilling = self._fitting = False
        # By column: the widest cell seen, and the width that the user has dragged it to.
        self._widest: dict[int, int] = {}
        self._dragged: dict[int, int] = {}
        self._model = TableModel(columns, self)
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self._sort)
        # A header that shares the selection asks about every row whenever it is painted.
        header.setSelectionModel(QItemSelectionModel(self._model, self))
        self.set_columns(columns)
        header.sectionResized.connect(self._note_drag)
        self.verticalScrollBar().valueChanged.connect(self._measure)
        self.selectionModel().selectionChanged.connect(self._announce_selection)
        self.activated.connect(self._announce_activation)

    @property
    def rows(self) -> list[Any]:
        """In the order shown."""
        return self._model.rows

    def set_columns(self, columns: Sequence[Column]) -> None:
        self._model.beginResetModel()
        self._model.columns, self._model.rows = columns, []
        self._model.endResetModel()
        self._widest, self._dragged = {}, {}
        self._measure()

    def set_rows(self, rows: Iterable[Any]) -> None:
        chosen, scrolled = self._every_selected(), self.verticalScrollBar().value()
        self._refilling = True
        self._model.beginResetModel()
        self._model.rows = self._sorted(list(rows))
        self._model.endResetModel()
        self.updateGeometries()
        self.select(chosen)
        self._refilling = False
        self.verticalScrollBar().setValue(scrolled)
        self._measure()
        if len(self._every_selected()) != len(chosen):
            self.selection_changed.emit()

    def selected(self) -> list[Any]:
        return self._every_selected()[: 1 if self._single else None]

    def _every_selected(self) -> list[Any]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.size()))
        places = {place for span in spans for place in range(span.top(), span.bottom() + 1)}
        return [self.rows[place] for place in sorted(places)]

    def select(self, items: Iterable[Any]) -> None:
        keys = set(map(self._key, items))
        # What follows the first row must not undo the rest of a selection.
        chosen = self._every_selected()
        if self._single and len(chosen) > 1 and keys == {self._key(chosen[0])}:
            return
        spans: list[list[int]] = []
        for place, item in enumerate(self.rows if keys else ()):
            if self._key(item) not in keys:
                continue
            if spans and spans[-1][1] == place - 1:
                spans[-1][1] = place
            else:
                spans.append([place, place])
        selection, last_column = QItemSelection(), self._model.columnCount() - 1
        for first, last in spans:
            selection.select(self._model.index(first, 0), self._model.index(last, last_column))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if spans and not self._refilling:
            first_row = self._model.index(spans[0][0], 0)
            if not self.viewport().rect().intersects(self.visualRect(first_row)):
                self.scrollTo(first_row, QTableView.ScrollHint.PositionAtCenter)

    def reveal(self, item: Any) -> None:
        """Scroll to a row, without selecting it."""
        if item in self.rows:
            self.scrollTo(self._model.index(self.rows.index(item), 0))

    def on_delete_key(self, act: Callable[[], object]) -> None:
        shortcut = QShortcut(QKeySequence(QKeySequence.StandardKey.Delete), self, act)
        shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)

    def cells(self) -> list[list[Any]]:
        """The titles, then every row's values: what `save_csv` takes."""
        columns = self._model.columns
        values = [[column.value(item) for column in columns] for item in self.rows]
        return [[column.title for column in columns], *values]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _measure(self) -> None:
        """Columns only widen while there are rows, so that a live table does not jitter."""
        first = max(self.rowAt(0), 0)
        rows, width = self.rows[first : first + ROWS_MEASURED], self.fontMetrics().horizontalAdvance
        for place, column in enumerate(self._model.columns):
            widest = max(map(width, {column.title, *map(column.show, rows)})) + PADDING
            self._widest[place] = max(widest, self._widest.get(place, 0) if rows else 0)
        self._fit()

    def _fit(self) -> None:
        needs = {}
        for place, column in enumerate(self._model.columns):
            whole = self._widest.get(place, 0)
            least = whole if column.numeric else min(whole, column.width or self.least_text_width)
            if dragged := self._dragged.get(place):
                needs[place] = Need(dragged, dragged, dragged)
            elif not self.isColumnHidden(place):
                needs[place] = Need(
                    least, whole, column.width or (whole if column.numeric else None)
                )
        self._fitting = True
        widths = share_width(list(needs.values()), self.viewport().width())
        for place, width in zip(needs, widths, strict=True):
            self.setColumnWidth(place, width)
        self._fitting = False

    def _note_drag(self, place: int, _old: int, width: int) -> None:
        if not self._fitting and self.horizontalHeader().underMouse():
            self._dragged[place] = width

    def _sorted(self, rows: list[Any]) -> list[Any]:
        header = self.horizontalHeader()
        if not 0 <= header.sortIndicatorSection() < len(self._model.columns):
            return rows
        column = self._model.columns[header.sortIndicatorSection()]
        value, order = column.value, column.order
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        known = [item for item in rows if not is_missing(value(item))]
        missing = [item for item in rows if is_missing(value(item))]
        key = (lambda item: order(value(item))) if order else value
        return sorted(known, key=key, reverse=descending) + missing

    def _sort(self) -> None:
        self.set_rows(self.rows)

    def _announce_selection(self) -> None:
        if not self._refilling:
            self.selection_changed.emit()

    def _announce_activation(self, index: QModelIndex) -> None:
        self.row_activated.emit(self.rows[index.row()])
