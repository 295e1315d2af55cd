"""Holding variables, to solve again from the answer and see the price."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from gui.panels.solution.inquiry import WithProblem
from gui.panels.solution.reading import ShownSolution
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.controls import button, text_field
from gui.widgets.layout import column, row, splitter
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import label, set_role
from solver.operations.answers import StoredAnswer
from solver.operations.solving import RunRequest
from solver.operations.what_if import WhatIf, what_if_run
from solver.problems.holding import checked
from solver.problems.problem import AnyProblem
from solver.problems.space import Value, value_words

INVITATION = "Select a variable or type its name, give it a value, and see what that costs."


class WhatIfView(QWidget):
    # A `QueuedRun` with values held.
    run_requested = Signal(object)

    def __init__(self, studio: Studio, choice: VariableChoice, with_problem: WithProblem) -> None:
        super().__init__()
        self._studio, self._choice, self._with_problem = studio, choice, with_problem
        self._run: QueuedRun | None = None
        self._shown: ShownSolution | None = None
        self._origin: StoredAnswer | None = None
        self._held: dict[str, Value] = {}
        self.name = text_field("Variable", "The name of a variable to hold")
        self.value = text_field("Value", "The value to hold it at")
        add = button(
            "Add", "Keep this hold, and go on to another", partial(studio.attempt, self._add)
        )
        self.release_button = button(
            "Release", "Let go of the selected holds (Delete)", self._release
        )
        self.solve_button = button(
            "Solve with these held",
            "A new run, from this answer",
            partial(studio.attempt, self._solve),
        )
        self.verdict = label(wrap=True)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        at = Column("At", lambda name: self._held[name], text=value_words)
        self.holds = RecordTable([Column("Held", str), at], key=str)
        self.changes = RecordTable(
            [
                Column("Changed", lambda one: one.name),
                Column("From", lambda one: one.before, text=value_words),
                Column("To", lambda one: one.after, text=value_words),
            ]
        )
        entry = row((self.name, 2), label("="), (self.value, 1), add)
        tables = splitter({self.holds: 100, self.changes: 200}, upright=True)
        actions = row(self.solve_button, None, self.release_button)
        self.setLayout(column(entry, actions, self.verdict, (tables, 1), spacing=6))
        self.setContentsMargins(0, 6, 0, 0)
        self.holds.on_delete_key(self._release)
        self.holds.selection_changed.connect(self._enable)
        self.value.returnPressed.connect(self.solve_button.click)
        choice.changed.connect(self._follow)

    def show_solution(self, run: QueuedRun, shown: ShownSolution, outcome: WhatIf | None) -> None:
        self._shown, is_new, self._run = shown, run is not self._run, run
        # One what-if after another is still priced against the first answer.
        self._origin = outcome.answer if outcome else run.answer
        self.verdict.setText(str(outcome) if outcome else INVITATION)
        set_role(self.verdict, "muted" if not outcome else "" if shown.result.valid else "bad")
        self.changes.set_rows(outcome.changes if outcome else [])
        self.changes.setVisible(bool(self.changes.rows))
        if is_new:
            self._hold(dict(run.problem.held))
            if not outcome:
                self._follow()

    def _follow(self) -> None:
        """Offers the selected variable; a bit at its other value."""
        at = self._choice.variable_of(shown.problem) if (shown := self._shown) else None
        if shown and at is not None and at < len(shown.values):
            variable, value = shown.problem.space[at], shown.explanation.value(at)
            self.name.setText(variable.name)
            self.value.setText(value_words(int(not value) if variable.type == "bit" else value))

    def _hold(self, held: dict[str, Value]) -> None:
        self.holds.set_rows([])
        self._held = held
        self.holds.set_rows(held)
        self.name.clear()
        self.value.clear()
        self._enable()

    def _enable(self) -> None:
        self.release_button.setEnabled(bool(self.holds.selected()))

    def _add(self) -> None:
        if self._shown and (name := self.name.text().strip()):
            name, value = checked(self._shown.problem.space, name, self.value.text())
            self._hold(self._held | {name: value})

    def _release(self) -> None:
        gone = self.holds.selected()
        self._hold({name: value for name, value in self._held.items() if name not in gone})

    def _solve(self) -> None:
        self._add()
        if (run := self._run) and (shown := self._shown):
            self._with_problem(run.problem, partial(self._request, shown, self._origin, self._held))

    def _request(
        self,
        shown: ShownSolution,
        origin: StoredAnswer | None,
        held: dict[str, Value],
        problem: AnyProblem,
    ) -> None:
        problem, settings = what_if_run(problem, shown.result, held)
        request = RunRequest(settings=settings, resume="none")
        self.run_requested.emit(QueuedRun(problem, request, origin=origin))
