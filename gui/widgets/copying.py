"""Copying from any table, tree or list to a spreadsheet.

A model whose cells show less than they hold says so with `copied(rows, columns)`.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QLocale, QModelIndex, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QListView, QTableView, QTreeView

from solver.tables.numbers import is_number
from solver.tables.saving import spreadsheet_cell

# Under this role, an item may hold the number that its text rounds.
EXACT = Qt.ItemDataRole.UserRole.value + 100
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_NEEDS_QUOTES = re.compile(r'["\t\r\n]')
_TICKS = ("no", "partly", "yes")
_Modes = QAbstractItemView.SelectionMode


class Written(str):
    """A cell that is known only by its text, which may be a number's."""


@cache
def offer_copying() -> None:
    """A view is equipped when it is first clicked or tabbed to, so that none can be forgotten."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.focusChanged.connect(_equip)


def _equip(_left: object, view: object) -> None:
    if not isinstance(view, QTableView | QTreeView | QListView) or view.property("copies"):
        return
    # The list under a drop-down, and Qt's own file dialog, are not ours.
    if view.window().windowType() == Qt.WindowType.Popup or view.window().inherits("QFileDialog"):
        return
    view.setProperty("copies", True)
    if view.selectionMode() == _Modes.SingleSelection:
        view.setSelectionMode(_Modes.ExtendedSelection)
    action = view.addAction("Copy")
    action.setShortcuts(QKeySequence.StandardKey.Copy)
    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    action.triggered.connect(partial(_copy_from_parent, action, False))
    action = view.addAction("Copy with headings")
    action.triggered.connect(partial(_copy_from_parent, action, True))
    view.addAction("Select all").triggered.connect(view.selectAll)
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)


def _copy_from_parent(action: Any, headed: bool, _checked: bool = False) -> None:
    copy(action.parent(), headed)


def copy(view: QAbstractItemView, headed: bool = False) -> None:
    """The selected cells. With all or none selected, that is the whole table with its headings."""
    cells = _of_table(view, headed) if isinstance(view, QTableView) else _of_tree(view, headed)
    spell = partial(_spelled, QLocale().decimalPoint())
    QApplication.clipboard().setText("".join("\t".join(map(spell, row)) + "\n" for row in cells))


def _spelled(decimal_point: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        digits = "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
        return digits.replace(".", decimal_point).replace("-inf", "−∞").replace("inf", "∞")
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = str(
        value if isinstance(value, Written) and is_number(value) else spreadsheet_cell(value)
    )
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _of_table(view: QTableView, headed: bool) -> list[list[Any]]:
    model, selection = view.model(), view.selectionModel().selection()
    spans = [
        (slice(span.top(), span.bottom() + 1), slice(span.left(), span.right() + 1))
        for span in map(selection.at, range(selection.size()))
    ] or [(slice(None), slice(None))]
    in_rows, in_columns = np.zeros(model.rowCount(), bool), np.zeros(model.columnCount(), bool)
    for down, across in spans:
        in_rows[down] = in_columns[across] = True
    rows = np.flatnonzero(in_rows).tolist()
    columns = [at for at in np.flatnonzero(in_columns).tolist() if not view.isColumnHidden(at)]
    cells: list[list[Any]] = getattr(model, "copied", partial(_shown, model))(rows, columns)
    if len({(across.start, across.stop) for _, across in spans}) > 1:
        chosen = np.zeros((len(in_rows), len(in_columns)), bool)
        for span in spans:
            chosen[span] = True
        for row, column in np.argwhere(~chosen[np.ix_(rows, columns)]).tolist():
            cells[row][column] = None
    if headed or (in_rows.all() and len(columns) == len(_visible_columns(view))):
        cells.insert(0, [model.headerData(at, _ACROSS) for at in columns])
        if not view.verticalHeader().isHidden():
            names = ["", *(model.headerData(at, _DOWN) for at in rows)]
            cells = [[name, *row] for name, row in zip(names, cells, strict=True)]
    return cells


def _of_tree(view: QAbstractItemView, headed: bool) -> list[list[Any]]:
    """A list is a tree of one level. A row is indented by its depth."""
    model, selection = view.model(), view.selectionModel()
    columns = _visible_columns(view) if isinstance(view, QTreeView) else [0]
    every = list(_descendants(view, view.rootIndex(), 0))
    chosen = [one for one in every if selection.isSelected(one[0])] or every
    cells = []
    for index, depth in chosen:
        first, *rest = (_cell(index.siblingAtColumn(at)) for at in columns)
        cells.append([f"{'  ' * depth}{spreadsheet_cell(first)}" if depth else first, *rest])
    if isinstance(view, QTreeView) and (headed or len(chosen) == len(every)):
        cells.insert(0, [model.headerData(at, _ACROSS) for at in columns])
    return cells


def _descendants(view: Any, parent: QModelIndex, depth: int) -> Iterator[tuple[QModelIndex, int]]:
    model, is_tree = view.model(), isinstance(view, QTreeView)
    for row in range(model.rowCount(parent)):
        if not (view.isRowHidden(row, parent) if is_tree else view.isRowHidden(row)):
            yield (index := model.index(row, 0, parent)), depth
            if is_tree:
                yield from _descendants(view, index, depth + 1)


def _visible_columns(view: QTableView | QTreeView) -> list[int]:
    return [at for at in range(view.model().columnCount()) if not view.isColumnHidden(at)]


def _shown(model: QAbstractItemModel, rows: Sequence[int], columns: Sequence[int]) -> list[Any]:
    return [[_cell(model.index(row, column)) for column in columns] for row in rows]


def _cell(index: QModelIndex) -> object:
    if (exact := index.data(EXACT)) is not None:
        return exact
    if text := index.data():
        return Written(text)
    tick = index.data(Qt.ItemDataRole.CheckStateRole)
    return None if tick is None else _TICKS[Qt.CheckState(tick).value]
