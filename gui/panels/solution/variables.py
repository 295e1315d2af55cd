"""A solution's variables by name, with search."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from gui.panels.solution.reading import ShownSolution
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.controls import Dropdown, text_field
from gui.widgets.layout import column, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, containing, counted, natural_key

Filter = Callable[[ShownSolution], np.ndarray]
FILTERS: dict[str, Filter] = {
    "All": lambda shown: np.ones(len(shown.values), np.bool_),
    "Set to 1": lambda shown: shown.values == 1,
    "Set to 0": lambda shown: shown.values == 0,
    "Changed": lambda shown: shown.is_changed,
}


class VariableList(QWidget):
    """Its table's rows are variables."""

    def __init__(self, studio: Studio, choice: VariableChoice) -> None:
        super().__init__()
        self._choice = choice
        self._shown: ShownSolution | None = None
        self._worker = studio.worker(self)
        self.search = text_field("Search variables", "Each word must be part of the name")
        self.search.setClearButtonEnabled(True)
        self.which = Dropdown(FILTERS, "Which variables to list")
        self.table = RecordTable([], key=int, single=True)
        self.count = ElidedLabel(role="muted")
        self.setLayout(column(row((self.search, 1), self.which), self.table, self.count, spacing=6))
        self.search.textChanged.connect(self._filter)
        self.which.currentIndexChanged.connect(self._filter)
        self.table.selection_changed.connect(self._pick)
        choice.changed.connect(self._follow)

    def show_solution(self, shown: ShownSolution) -> None:
        self._shown = shown
        self.table.set_columns(_columns(shown))
        self._filter()

    def _filter(self) -> None:
        if shown := self._shown:
            job = partial(_matching, shown, self.which.value, self.search.text())
            self._worker.start(job, self._fill)

    def _fill(self, variables: list[int]) -> None:
        assert self._shown
        self.table.blockSignals(True)
        self.table.set_rows(variables)
        self.table.blockSignals(False)
        values = self._shown.values
        some = f"{len(variables):,} of " * (len(variables) < len(values))
        ones = int(values[variables].sum())
        self.count.setText(f"{some}{counted(len(values), 'variable')}; {ones:,} set to 1")
        self._follow()

    def _pick(self) -> None:
        if self._shown:
            self._choice.choose(self._shown.problem, next(iter(self.table.selected()), None))

    def _follow(self) -> None:
        variable = self._choice.variable_of(self._shown.problem) if self._shown else None
        wanted = [] if variable is None else [variable]
        if wanted != self.table.selected():
            self.table.blockSignals(True)
            self.table.select(wanted)
            self.table.blockSignals(False)


def _matching(shown: ShownSolution, which: Filter, text: str, _progress: object) -> list[int]:
    return containing(shown.problem.variable_names, np.flatnonzero(which(shown)).tolist(), text)


def _columns(shown: ShownSolution) -> list[Column]:
    names, values, before = shown.problem.variable_names, shown.values, shown.before
    columns = [
        Column("Variable", names.__getitem__, order=natural_key),
        Column("Value", values.item, numeric=True),
    ]
    if shown.earlier and before is not None:

        def change(variable: int) -> str:
            was = before[variable]
            return "new" if was < 0 else f"was {was}" * int(was != values[variable])

        columns.append(Column("Change", change, f"Since run {shown.earlier.run_id}", width=64))
    return columns
