"""Which of a problem's constraints a solution breaks, and which leave it no room."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from gui.panels.solution.filtered_list import FilteredList
from gui.panels.solution.reading import ShownSolution
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.table import Column
from gui.widgets.text import containing, listed
from solver.problems.explanation import Explanation, allowed_words
from solver.tables.ordering import natural_key

NAMES_IN_A_LINE = 12
# From an explanation and the chosen variable, the rows to list.
Filter = Callable[[Explanation, int | None], np.ndarray]


def _with_variable(explanation: Explanation, variable: int | None) -> np.ndarray:
    rows = explanation.rows
    return rows.starts.searchsorted(np.flatnonzero(rows.variables == variable), "right") - 1


def _named(names: Sequence[str], explanation: Explanation, _variable: int | None) -> np.ndarray:
    return np.flatnonzero(
        np.isin([*map(explanation.row_name, range(len(explanation.rows)))], names)
    )


FILTERS: dict[str, Filter] = {
    "All": lambda explanation, _: np.arange(len(explanation.slacks)),
    "Broken": lambda explanation, _: np.flatnonzero(explanation.slacks < 0),
    "Tight": lambda explanation, _: np.flatnonzero(explanation.slacks == 0),
    "With room": lambda explanation, _: np.flatnonzero(explanation.slacks > 0),
    "Of the selected variable": _with_variable,
}


class ConstraintList(FilteredList):
    """Its table's rows are those of the explanation: the broken first, and then the tight."""

    def __init__(self, studio: Studio, choice: VariableChoice) -> None:
        super().__init__(studio, choice, "constraints", FILTERS)
        self.table.selection_changed.connect(self._describe)
        choice.changed.connect(self._follow)

    def show_solution(self, shown: ShownSolution) -> None:
        self._shown, slacks = shown, shown.explanation.slacks
        self.table.set_columns(_columns(shown.explanation))
        # Of a model that is infeasible, the conflict says more than what one solution breaks.
        clash = {"In conflict": partial(_named, shown.result.conflict)}
        self.which.set_options(clash | FILTERS if shown.result.conflict else FILTERS)
        if shown.result.conflict:
            self.which.setCurrentIndex(0)
        broken, tight, loose = (int(one.sum()) for one in (slacks < 0, slacks == 0, slacks > 0))
        self.count.setText(f"{broken:,} broken, {tight:,} tight, {loose:,} with room")
        self._describe()
        self._filter()

    def _follow(self) -> None:
        if self.which.value is _with_variable:
            self._filter()

    def _filter(self) -> None:
        if shown := self._shown:
            variable = self._choice.variable_of(shown.problem)
            job = partial(
                _matching, shown.explanation, self.which.value, variable, self.search.text()
            )
            self._worker.start(job, self.table.set_rows)

    def _describe(self) -> None:
        rows = self.table.selected()
        self.details.setVisible(bool(rows))
        if self._shown and rows:
            explanation = self._shown.explanation
            own = explanation.row_variables(rows[0])
            ones = listed(explanation.names, own[explanation.values[own] != 0], NAMES_IN_A_LINE)
            how = "set to 1" if explanation.problem.space.is_binary else "not 0"
            self.details.setText(f"Of its {len(own):,} variables, {how}: {ones or 'none'}")


def _matching(
    explanation: Explanation, which: Filter, variable: int | None, text: str, _progress: object
) -> list[int]:
    rows = which(explanation, variable)
    rows = rows[np.argsort(np.sign(explanation.slacks[rows]), kind="stable")]
    return containing(explanation.row_name, rows.tolist(), text)


def _columns(explanation: Explanation) -> list[Column]:
    def allowed(row: int) -> str:
        return allowed_words(*explanation.row_figures(row)[1:])

    def total(row: int) -> float:
        return explanation.row_figures(row)[0]

    distance = "How far the sum is from its bound"
    return [
        Column("Constraint", explanation.row_name, order=natural_key),
        Column("Sum", total, "Of a clause: the literals that hold", numeric=True),
        Column("Must be", allowed, width=70),
        Column("State", explanation.slacks.item, distance, _state, width=96),
    ]


def _state(slack: float) -> str:
    if slack < 0:
        return f"broken by {-slack:.6g}"
    return f"room for {slack:.6g}" if slack else "tight"
