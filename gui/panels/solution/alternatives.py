"""The next best solutions beside a run's own, and the choices that they leave."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal

from gui.panels.solution.inquiry import Inquiry, WithProblem
from gui.panels.solve.queued_run import QueuedRun
from gui.studio import Studio
from gui.widgets.controls import button, whole_number
from gui.widgets.layout import column, row, splitter
from gui.widgets.table import Column, RecordTable
from gui.workers import Channel
from solver.alternatives.listing import Alternative, Alternatives
from solver.operations.alternatives import DEFAULT_COUNT, DEFAULT_SECONDS, MAX_COUNT, alternatives

DEFAULT_CALLS = 50


class AlternativesView(Inquiry):
    # An `Alternative` and its number, from 1.
    picked = Signal(object, int)

    def __init__(self, studio: Studio, with_problem: WithProblem) -> None:
        super().__init__(studio)
        self._with_problem = with_problem
        self.listed: list[Alternative] = []
        self.count = whole_number(DEFAULT_COUNT, 2, MAX_COUNT, "How many to list", "Best {}")
        self.calls = whole_number(DEFAULT_CALLS, 1, 10**6, "The most further calls", "{} calls")
        self.more_button = button("Look for more", "Search for more", self._look_further)
        self.table = RecordTable(
            [
                Column("#", lambda at: at + 1, numeric=True, width=36),
                Column("Value", lambda at: self.listed[at].best, numeric=True),
                Column("Differs in", lambda at: self.listed[at].change_words() or "(the answer)"),
            ],
            key=int,
            single=True,
        )
        self.table.setToolTip("Select one to see it in the list, the grid and the constraints")
        self.choices = RecordTable(
            [
                Column("Choice", lambda one: one[0], "Its variables change together", numeric=True),
                Column("Option", lambda one: one[1].option_words(one[2])),
                Column("In", lambda one: len(one[2].solutions), "Solutions", numeric=True),
                Column("At best", lambda one: one[2].best, numeric=True),
            ],
            single=True,
        )
        controls = row(self.count, self.calls, self.more_button, None)
        tables = splitter({self.table: 200, self.choices: 140}, upright=True)
        self.setLayout(column(controls, self.strip, self.summary, (tables, 1), spacing=6))
        self.count.setKeyboardTracking(False)
        self.count.valueChanged.connect(self._first_look)
        self.table.selection_changed.connect(self._pick_solution)
        self.choices.selection_changed.connect(self._pick_option)

    def _clear(self) -> None:
        is_function = bool(self._run and self._run.problem.counts_calls)
        self.calls.setVisible(is_function)
        self.more_button.setToolTip(
            "Call the function again, around its best points"
            if is_function
            else f"Search for up to {DEFAULT_SECONDS:g} seconds; Stop keeps what is found"
        )
        for table in (self.table, self.choices):
            with QSignalBlocker(table):
                table.set_rows([])

    def _first_look(self) -> None:
        self._look(time_limit=self.first_seconds)

    def _look_further(self) -> None:
        if (run := self._run) and run.problem.counts_calls:
            self._with_problem(run.problem, partial(self._call, run))
        else:
            self._look()

    def _call(self, run: QueuedRun, problem: Any) -> None:
        if run is self._run:
            self._look(max_calls=self.calls.value(), function=problem.function)

    def _look(self, **limits: Any) -> None:
        find = partial(alternatives, count=self.count.value(), **limits)
        self._start(partial(_read, find), self._show, "Looking for alternatives")

    def _show(self, read: tuple[Alternatives, list[Alternative], str]) -> None:
        found, listed, summary = read
        had_pick = any(self.table.selected())
        self._clear()
        self.listed = listed
        self.summary.setText(summary)
        self.more_button.setEnabled(bool(listed) and not found.is_complete)
        self.table.set_rows(range(len(listed)))
        numbered = enumerate(found.choices, 1)
        self.choices.set_rows((at, one, option) for at, one in numbered for option in one.options)
        if had_pick:
            self.table.select([0])

    def _pick_solution(self) -> None:
        for at in self.table.selected():
            self.picked.emit(self.listed[at], at + 1)

    def _pick_option(self) -> None:
        for *_, option in self.choices.selected():
            self.table.select(option.solutions[:1])


def _read(
    find: Callable[..., Alternatives], workspace: Any, run_id: int, progress: Channel
) -> tuple[Alternatives, list[Alternative], str]:
    """What is lazy is worked out here, off the GUI thread."""
    found = find(workspace, run_id, progress=progress)
    listed = list(found)
    _ = [one.phrases for one in listed]
    return found, listed, found.summary
