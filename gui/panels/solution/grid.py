"""A solution as a table by the indices in its variables' names."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QGridLayout, QTableView, QWidget

from gui.panels.solution.reading import ShownSolution
from gui.panels.variable_choice import VariableChoice
from gui.theme import themes
from gui.widgets.controls import Dropdown
from gui.widgets.layout import column
from gui.widgets.table import ALIGNMENT, DISPLAY, ROOT, TOOLTIP, Index, Role
from gui.widgets.text import ElidedLabel, tip
from solver.problems.grid import Grid, GridTable, cell_words
from solver.problems.space import value_words

WORDINGS = {"Down": "rows", "Across": "columns", "In cells": "cells"}
FOREGROUND, BACKGROUND = Role.ForegroundRole.value, Role.BackgroundRole.value
FONT = Role.FontRole.value
INDICES_IN_A_LINE = 3
# Columns take the width that so many of the first rows and columns need, within these pixels.
CELLS_MEASURED = 40
NARROWEST, WIDEST, PADDING = 26, 160, 10
# The opacity, of 255, of the colour behind a cell that is not 0.
TINT = 60
NAMES_IN_A_TIP = 12


class _Cells(QAbstractTableModel):
    shown: ShownSolution
    table: GridTable | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows) if self.table and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.columns) if self.table and not parent.isValid() else 0

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT:
            return Qt.AlignmentFlag.AlignCenter
        if not self.table or role not in (DISPLAY, TOOLTIP, FOREGROUND, BACKGROUND, FONT):
            return None
        place, theme = (index.row(), index.column()), themes.current
        if role == TOOLTIP:
            names, value = self.shown.explanation.names, self.shown.explanation.value
            own = self.table.variables(*place)[:NAMES_IN_A_TIP]
            changed = self.shown.is_changed
            lines = (
                f"{names[at]} = {value_words(value(at))}" + " (changed)" * int(changed[at])
                for at in own
            )
            return tip("\n".join(lines))
        is_changed = self.shown.is_changed[self.table.variables(*place)].any()
        if role == FONT:
            font = QFont()
            font.setUnderline(True)
            return font if is_changed else None
        if role == FOREGROUND:
            return None if self.table.cell(*place) else QColor(theme.muted)
        if role == BACKGROUND and (shade := self.table.shade(*place)) is not None:
            colour = QColor(theme.colour(shade))
            colour.setAlpha(TINT)
            return colour
        words = cell_words(self.table.cell(*place)) or "–" * bool(is_changed)
        return words if role == DISPLAY else None

    def copied(self, rows: list[int], columns: list[int]) -> list[list[Any]]:
        assert self.table
        return [[self.table.cell(row, column) for column in columns] for row in rows]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if not self.table or role != DISPLAY:
            return None
        is_across = orientation == Qt.Orientation.Horizontal
        return (self.table.columns if is_across else self.table.rows)[section]


class GridView(QWidget):
    """A family keeps the places that its indices were given, from one run to the next."""

    def __init__(self, choice: VariableChoice) -> None:
        super().__init__()
        self._choice = choice
        self._places: dict[tuple[str, int], list[str]] = {}
        self.family = Dropdown({}, "Which family of variables to show", letters=12)
        self.places: list[Dropdown] = []
        self._controls = QGridLayout()
        self._controls.setVerticalSpacing(2)
        self.table = QTableView(wordWrap=False)
        self.table.setProperty("role", "tinted")
        self.table.setTabKeyNavigation(False)
        self._model = _Cells(self.table)
        self.table.setModel(self._model)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.table.horizontalHeader().setMinimumSectionSize(NARROWEST)
        self.table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._controls.addWidget(ElidedLabel("Variables", "muted"), 0, 0)
        self._controls.addWidget(self.family, 1, 0)
        self._captions: list[ElidedLabel] = []
        self.setLayout(column(self._controls, (self.table, 1), spacing=6))
        self.family.currentIndexChanged.connect(self._show_family)
        self.table.selectionModel().currentChanged.connect(self._pick)
        choice.changed.connect(self._follow)

    def show_solution(self, shown: ShownSolution) -> None:
        before, self._model.shown = self.family.currentText(), shown
        self.family.set_options({grid.name: grid for grid in shown.explanation.grids})
        with QSignalBlocker(self.family):
            self.family.setCurrentIndex(max(self.family.findText(before), 0))
        self._show_family()

    def _show_family(self) -> None:
        grid: Grid | None = self.family.value
        places = self._places.get(_key(grid), grid.usual_places) if grid else ()
        while len(self.places) < len(places):
            self._add_index()
        for index, (caption, box) in enumerate(zip(self._captions, self.places, strict=True)):
            for part in (caption, box):
                part.setVisible(index < len(places))
            if grid and index < len(places):
                caption.setText(grid.index_words(index))
                box.select_silently(places[index])
        self._model.beginResetModel()
        self._model.table = table = grid.table(places) if grid else None
        self._model.endResetModel()
        if table:
            texts = {
                cell_words(cell)
                for cells in table.cells(CELLS_MEASURED, CELLS_MEASURED)
                for cell in cells[1:]
            }
            widest = max(map(self.fontMetrics().horizontalAdvance, texts)) + PADDING
            self.table.horizontalHeader().setDefaultSectionSize(min(max(widest, NARROWEST), WIDEST))
            self._follow()

    def _add_index(self) -> None:
        line, place = divmod(len(self.places), INDICES_IN_A_LINE)
        self._captions.append(ElidedLabel(role="muted"))
        self.places.append(Dropdown(WORDINGS, "Where this index of the names goes"))
        self._controls.addWidget(self._captions[-1], 2 * line, place + 1)
        self._controls.addWidget(self.places[-1], 2 * line + 1, place + 1)
        self.places[-1].currentIndexChanged.connect(self._move_index)

    def _move_index(self) -> None:
        grid = self.family.value
        self._places[_key(grid)] = [box.value for box in self.places[: len(grid.labels)]]
        self._show_family()

    def _pick(self, index: Index) -> None:
        if (table := self._model.table) and index.isValid():
            own, values = table.variables(index.row(), index.column()), self._model.shown.values
            if own and self._choice.variable_of(self._model.shown.problem) not in own:
                chosen = max(own, key=lambda variable: bool(values[variable]))
                self._choice.choose(self._model.shown.problem, chosen)

    def _follow(self) -> None:
        if not (table := self._model.table):
            return
        variable = self._choice.variable_of(self._model.shown.problem)
        place = None if variable is None else table.position(variable)
        if place and (index := self._model.index(*place)) != self.table.currentIndex():
            self.table.setCurrentIndex(index)


def _key(grid: Grid) -> tuple[str, int]:
    return grid.name, len(grid.labels)
