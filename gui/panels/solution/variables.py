"""A solution's variables by name, with search."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker

from gui.panels.solution.filtered_list import FilteredList
from gui.panels.solution.reading import ShownSolution
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.table import Column, cell_text
from gui.widgets.text import containing, counted, joined
from solver.problems.explanation import Explanation
from solver.problems.space import Value, value_words
from solver.tables.ordering import natural_key

Filter = Callable[[ShownSolution], np.ndarray]
ROWS_NAMED = 3
NAME_WIDTH = 220
FILTERS: dict[str, Filter] = {
    "All": lambda shown: np.ones(len(shown.values), np.bool_),
    "Set to 1": lambda shown: shown.values == 1,
    "Set to 0": lambda shown: shown.values == 0,
    "Not 0": lambda shown: shown.values != 0,
    "Changed": lambda shown: shown.is_changed,
}
FOR_BITS = ("All", "Set to 1", "Set to 0", "Changed")
FOR_A_MODEL = ("All", "Not 0", "Changed")
FOR_A_FUNCTION = ("All", "Changed")


class VariableList(FilteredList):
    """Its table's rows are variables."""

    def __init__(self, studio: Studio, choice: VariableChoice) -> None:
        super().__init__(studio, choice, "variables", FILTERS)
        # Names are often told apart only by their last letters.
        self.table.least_text_width = NAME_WIDTH
        self._flipper = studio.worker(self)
        self.table.selection_changed.connect(self._pick)
        choice.changed.connect(self._follow)

    def show_solution(self, shown: ShownSolution) -> None:
        self._shown = shown
        typed = FOR_A_FUNCTION if shown.problem.counts_calls else FOR_A_MODEL
        keys = FOR_BITS if shown.problem.space.is_binary else typed
        self.which.set_options({key: FILTERS[key] for key in keys})
        self.table.set_columns(_columns(shown))
        self._filter()

    def _filter(self) -> None:
        if shown := self._shown:
            job = partial(_matching, shown, self.which.value, self.search.text())
            self._worker.start(job, self._fill)

    def _fill(self, variables: list[int]) -> None:
        assert self._shown
        with QSignalBlocker(self.table):
            self.table.set_rows(variables)
        values = self._shown.values
        some = f"{len(variables):,} of " * (len(variables) < len(values))
        ones = f"; {values[variables].sum():,} set to 1" * self._shown.problem.space.is_binary
        self.count.setText(f"{some}{counted(len(values), 'variable')}{ones}")
        self._follow()

    def _pick(self) -> None:
        if self._shown:
            self._choice.choose(self._shown.problem, next(iter(self.table.selected()), None))

    def _follow(self) -> None:
        if not self._shown:
            return
        variable = self._choice.variable_of(self._shown.problem)
        wanted = [] if variable is None or variable >= len(self._shown.values) else [variable]
        self.details.setVisible(bool(wanted) and self._shown.explanation.knows_flips)
        if not self.details.isHidden():
            job = partial(_flip_words, self._shown.explanation, wanted[0])
            self._flipper.start(job, self.details.setText)
        if wanted != self.table.selected():
            with QSignalBlocker(self.table):
                self.table.select(wanted)


def _matching(shown: ShownSolution, which: Filter, text: str, _progress: object) -> list[int]:
    names = shown.problem.variable_names
    return containing(names.__getitem__, np.flatnonzero(which(shown)).tolist(), text)


def _columns(shown: ShownSolution) -> list[Column]:
    explanation, space = shown.explanation, shown.problem.space

    def value(variable: int) -> Value:
        if explanation.names[variable] not in values:
            return "does not apply"
        own = explanation.value(variable)
        return value_words(own) if own is None or isinstance(own, bool) else own

    columns = [Column("Variable", explanation.names.__getitem__, order=natural_key)]
    if space.variables:
        values = set(map(str, space.values(explanation.values)))
        columns.append(Column("Value", value, text=value_words, order=_numbers_first))
    else:
        columns.append(Column("Value", explanation.value, numeric=True))
    if shown.earlier and (difference := shown.difference):

        def change(variable: int) -> str:
            if not shown.is_changed[variable]:
                return ""
            return "new" if (was := difference.was(variable)) is None else f"was {value_words(was)}"

        width = 64 if space.is_binary else None
        columns.append(Column("Change", change, f"Since run {shown.earlier.run_id}", width=width))
    if space.variables:
        columns.append(Column("Range", lambda at: space[at].range_words(explanation.value(at))))
    if explanation.flips_tell:
        meaning = "How much worse the value gets if only this variable changes; below 0 is better"
        columns.append(
            Column("Flip costs", explanation.flip_costs.item, meaning, "{:.6g}".format, True)
        )
    if explanation.flips_tell and len(explanation.slacks):
        meaning = "How many constraints that flip would break"
        columns.append(Column("and breaks", explanation.flip_breaks.item, meaning, numeric=True))
    return columns


def _numbers_first(value: Value) -> tuple[bool, object]:
    return (True, natural_key(value)) if isinstance(value, str) else (False, value)


def _flip_words(explanation: Explanation, variable: int, _progress: object) -> str:
    flip = explanation.flip(variable)
    effects = [f"give {cell_text(flip.value)}"]
    for verb, rows in (("break", flip.breaks), ("mend", flip.mends)):
        names = [f"“{explanation.row_name(row)}”" for row in rows[:ROWS_NAMED].tolist()]
        names += [f"{len(rows) - ROWS_NAMED:,} more"] * (len(rows) > ROWS_NAMED)
        effects += [f"{verb} {joined(names)}"] * bool(names)
    return f"Flipping {explanation.names[variable]} would {', and '.join(effects)}."
