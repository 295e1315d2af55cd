"""The Calls tab: every call of a user's function, and the traceback of each that failed."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from gui.panels.solve.queued_run import QueuedRun
from gui.studio import Studio
from gui.widgets.controls import button, check_box, explained
from gui.widgets.layout import column, row, splitter
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, counted, duration, listed, set_role
from solver.calling.callers import Call
from solver.operations.functions import call_rows
from solver.problems.space import Space, Value, Variable, value_words
from solver.store.run_filter import RunFilter

MOST_NAMES = 200
# With more variables than this, they get no columns.
MOST_COLUMNS = 40


class NumberedCall(NamedTuple):
    number: int
    call: Call


COLUMNS = (
    Column("Call", lambda row: row.number, numeric=True),
    Column("Value", lambda row: row.call.outcome.value, numeric=True, width=100),
    Column("Time", lambda row: row.call.outcome.seconds, "", duration, True, 76),
    Column("Failure", lambda row: row.call.outcome.cause, "Select a call to see its traceback"),
)


def _columns(space: Space) -> list[Column]:
    """So that the calls can be sorted by any variable."""

    def of(one: Variable) -> Column:
        def value(row: NumberedCall) -> Value:
            found = space.values(row.call.point).get(one.name)
            return found if found is None or one.type != "choice" else value_words(found)

        text = "{:.5g}".format if one.type == "real" else str
        return Column(one.name, value, text=text, numeric=one.type != "choice")

    shown = space.variables if len(space) <= MOST_COLUMNS else ()
    return [*COLUMNS[:2], *map(of, shown), *COLUMNS[2:]]


def _point_words(space: Space, point: np.ndarray) -> str:
    if space.is_binary:
        return f"Set to 1: {listed(space.names, point.nonzero()[0], MOST_NAMES) or 'nothing'}"
    return "\n".join(f"{name} = {value_words(one)}" for name, one in space.values(point).items())


class CallList(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._worker = studio.worker(self)
        self._run: QueuedRun | None = None
        self._asked: tuple[object, ...] = ()
        self._calls: list[NumberedCall] = []
        self.summary = ElidedLabel()
        self.failed_only = check_box("Failed only", "List only the calls that gave no value")
        self.table = RecordTable(COLUMNS, key=lambda row: row.number, single=True)
        self.details = explained(QPlainTextEdit(readOnly=True), "The selected call")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.details.setPlaceholderText("Select a call to see its variables, and why it failed.")
        save = button("Save calls…", "Save every call as a CSV table", self._save, "quiet")
        parts = splitter({self.table: 620, self.details: 280}, handleWidth=10)
        self.setLayout(column(row((self.summary, 1), self.failed_only, save), (parts, 1)))
        self.setContentsMargins(0, 8, 0, 0)
        self.failed_only.toggled.connect(self._fill)
        self.table.selection_changed.connect(self._describe)

    def show_run(self, run: QueuedRun | None) -> None:
        if run is not self._run:
            self._run, self._asked = run, ()
            self._worker.cancel()
            self._show([])
            self.table.set_columns(
                _columns(run.problem.space) if run and run.problem.counts_calls else COLUMNS
            )
        self._refresh()

    def showEvent(self, _event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if (run := self._run) and self.isVisible() and not self._worker.busy:
            asked = (run.state, run.figure("evaluations"))
            if asked != self._asked:
                self._asked = asked
                self._worker.start(partial(self._read, run), self._take)

    def _read(self, run: QueuedRun, _progress: object) -> list[Call]:
        """A run under way has not told its number, and one without any value is not stored."""
        if run.state == "failed":
            return list(run.recorder.failures) if run.recorder else []
        workspace, run_id = self._studio.workspace(), run.stored_id
        if run_id is None:
            rows = workspace.runs.find(RunFilter(text=run.problem.name), limit=100)
            own = [row.id for row in rows if row.created >= run.started]
            run_id = own[-1] if own else None
        return [] if run_id is None else workspace.calls.of_run(run_id)

    def _take(self, calls: list[Call]) -> None:
        self._show(calls)
        if self._run and self._run.state != "running":
            self._refresh()

    def _show(self, calls: list[Call]) -> None:
        self._calls = [NumberedCall(*pair) for pair in enumerate(calls, 1)]
        failed = [row for row in self._calls if row.call.outcome.failure]
        spent = duration(sum(call.outcome.seconds for call in calls))
        self.summary.setText(
            f"{counted(len(calls), 'call')}, which took {spent}; {len(failed) or 'none'} failed"
        )
        set_role(self.summary, "bad" if failed else "")
        self._fill()
        if not self.table.selected():
            self.table.select(failed[:1])

    def _fill(self) -> None:
        everything = not self.failed_only.isChecked()
        self.table.set_rows(row for row in self._calls if everything or row.call.outcome.failure)

    def _describe(self) -> None:
        text = ""
        if self._run and (rows := self.table.selected()):
            point, outcome = rows[0].call
            text = f"{outcome.failure}\n\n" if outcome.failure else ""
            text += _point_words(self._run.problem.space, point)
        self.details.setPlainText(text)

    def _save(self) -> None:
        if self._run:
            rows = call_rows(self._run.problem.space, (row.call for row in self._calls))
            self._studio.export_table(self, "Save the calls", "calls", rows)
