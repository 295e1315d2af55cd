"""Starting and watching runs, and what to do with them afterwards."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from gui import dialogs
from gui.panels.methods import outcome_words
from gui.panels.solve.course import CoursePlot
from gui.panels.solve.queue import Run, RunQueue
from gui.panels.solve.setup import Setup
from gui.panels.solve.verdict import Verdict, twins
from gui.plots.pace import Pacer
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.table import Column, RecordTable, cell_text, is_missing
from gui.widgets.text import ElidedLabel, counted, duration, free_name
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS
from solver.store.biases import BiasRow
from solver.store.solving import save_solution


def outcome(run: Run) -> str:
    return outcome_words(run.result) if run.result and run.state == "done" else run.state


COLUMNS = (
    Column("Instance", lambda run: run.problem.name, "Select several runs to overlay them"),
    Column("Method", lambda run: run.method, "The algorithm and its bias"),
    Column("Outcome", outcome, "Optimal means proved, or equal to the stated optimum", width=80),
    Column("Best", lambda run: run.figure("best"), "In the file's units", numeric=True, width=104),
    Column("CPU time", lambda run: run.figure("cpu_seconds"), "", duration, True, 72),
)


class RunPanel(QWidget):
    # The run whose model to show, or None; sent at every redraw.
    focused = Signal(object)
    # The user wants a bias tested on the family of this problem.
    test_requested = Signal(object)

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._problems: Sequence[AnyProblem] = ()
        self.queue = RunQueue(studio, self)
        self._learner = studio.worker(self)
        self._pacer = Pacer(self, self._redraw)
        self.plot = CoursePlot(studio)
        self.table = RecordTable(COLUMNS)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.status = ElidedLabel()
        self.verdict = Verdict(studio, self._request_test)
        self.solve_button = button(
            "", "Run on the selected instances (Ctrl+R)", self.solve, "primary"
        )
        self.pause_button = button("Pause", "Hold the run, or let it go on (Ctrl+P)", self.pause)
        self.stop_button = button(
            "Stop", "Keep the best so far, and empty the queue (Ctrl+.)", self.queue.stop
        )
        self.learn_button = button(
            "Learn a bias from these runs",
            "From the selected runs if there are several, else from every unbiased run of this "
            "family in the list (Ctrl+L)",
            self.learn,
        )
        self.save_button = button(
            "Save solution…", "Save this run's best as 0s and 1s (Ctrl+S)", self.save_solution
        )
        self.compare_button = button(
            "Compare", "Plot these runs' distributions on the Experiments page", self._compare
        )
        self.clear_button = button(
            "Clear", "Empty this list; the runs stay stored", self.clear, "quiet"
        )
        controls = row(self.solve_button, self.pause_button, self.stop_button, (self.status, 1))
        self.setup = Setup(studio, controls)
        self._lay_out()
        self.queue.changed.connect(self._pacer.touch)
        self.queue.state_changed.connect(self._follow_state)
        self._learner.busy_changed.connect(self._pacer.flush)
        self.table.selection_changed.connect(self._pacer.flush)
        self.setup.algorithm.currentIndexChanged.connect(self._prepare)
        self._pacer.flush()

    def _lay_out(self) -> None:
        actions = row(
            self.learn_button, self.save_button, self.compare_button, STRETCH, self.clear_button
        )
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(self.plot)
        halves.addWidget(holder(column(self.verdict, self.table, actions, spacing=6)))
        halves.setStretchFactor(0, 1)
        halves.setSizes([330, 200])
        self.state = EmptyState(
            halves,
            "Ready to solve",
            "Select one or more instances and press Solve. hBOA needs no settings.",
        )
        compiling = JobStrip(self.queue.compiler)
        compiling.stop_button.hide()
        strips = (compiling, JobStrip(self._learner))
        self.setLayout(column(self.setup, *strips, (self.state, 1)))
        self.table.on_delete_key(self._remove)

    def set_problems(self, problems: Sequence[AnyProblem]) -> None:
        self._problems = problems
        self.setup.set_problems(problems)
        self._prepare()
        self._enable()

    def solve(self) -> None:
        self._studio.attempt(lambda: self.start(self.setup.runs()))

    def start(self, runs: Sequence[Run]) -> None:
        self.table.clearSelection()
        self.queue.add(runs)

    def pause(self) -> None:
        if self.queue.busy:
            self.queue.set_paused(not self.queue.paused)

    def clear(self) -> None:
        self.queue.remove([run for run in self.queue.runs if run.state in ("done", "failed")])

    def save_solution(self) -> None:
        run = self._focus()
        if not (run and run.result):
            self._studio.notify("There is a solution to save once a run has ended, or is stopped.")
            return
        name, kinds = run.problem.name, {".sol": "Solution"}
        if path := dialogs.save_file(self, "Save the solution", name, kinds):
            self._studio.attempt(partial(save_solution, path, run.result), f"Saved {path.name}")

    def learn(self) -> None:
        if not self.learn_button.isEnabled():
            self._studio.notify("A bias is learned from finished hBOA runs that had none.")
            return
        runs = self._teachers()
        ids = [run.stored_id for run in runs if run.stored_id is not None]

        def job(progress: Progress) -> BiasRow:
            from solver.store.learning import learn_from_runs

            workspace = self._studio.workspace()
            taken = {bias.name for bias in workspace.biases.find()}
            name = free_name(runs[-1].problem.family or "bias", taken)
            return learn_from_runs(workspace, name, ids, progress=progress)

        self._learner.start(job, self._learned, message="Learning a bias")

    def _learned(self, bias: BiasRow) -> None:
        self._studio.workspace_changed.emit()
        self.setup.use_bias(bias.name)
        self._studio.notify(
            f"Learned “{bias.name}” from {counted(bias.runs, 'run')}. Now solve other instances.",
            ("Show it", partial(self._studio.open, "experience", bias)),
        )

    def _teachers(self) -> list[Run]:
        runs, focus = self.table.selected(), self._focus()
        if len(runs) < 2 and focus:
            runs = [run for run in self.queue.runs if run.problem.family == focus.problem.family]
        return [run for run in runs if run.result and run.is_unbiased]

    def _compare(self) -> None:
        runs = self.table.selected()
        if len(runs) < 2:
            runs = [run for pair in twins(self.queue.runs) for run in pair] or self.queue.runs
        self._studio.open("experiments", [run.stored_id for run in runs if run.stored_id])

    def _request_test(self) -> None:
        for _, biased in twins(self.queue.runs)[-1:]:
            self.test_requested.emit(biased.problem)

    def _remove(self) -> None:
        self.queue.remove(self.table.selected())

    def _prepare(self) -> None:
        if self._problems and self.setup.algorithm.value in ALGORITHMS:
            self.queue.prepare(self._problems[0], self.setup.algorithm.value)

    def _focus(self) -> Run | None:
        selected = self.table.selected()
        return selected[-1] if selected else self.queue.newest

    def _follow_state(self) -> None:
        if self.queue.busy:
            self._enable()
            self._pacer.touch()
        else:
            self._pacer.flush()

    def _redraw(self) -> None:
        self.table.blockSignals(True)
        self.table.set_rows(self.queue.runs)
        self.table.blockSignals(False)
        selected, focus = self.table.selected(), self._focus()
        if not selected and focus:
            self.table.reveal(focus)
        if len(selected) < 2:
            selected = [run for run in self.queue.runs if focus and run.problem is focus.problem]
        self.state.set_empty(not self.queue.runs)
        self.plot.show_runs([run for run in selected if run.result or run.recorder])
        self.status.setText(self._status(focus))
        self.verdict.show_runs(self.queue.runs)
        self._enable()
        self.focused.emit(focus)

    def _enable(self) -> None:
        busy, count, focus = self.queue.busy, len(self._problems), self._focus()
        self.solve_button.setText(("Queue" if busy else "Solve") + (f" {count:,}" * (count > 1)))
        self.solve_button.setEnabled(count > 0)
        self.pause_button.setText("Resume" if self.queue.paused else "Pause")
        self.pause_button.setEnabled(busy)
        self.stop_button.setEnabled(busy)
        self.learn_button.setEnabled(bool(self._teachers()) and not self._learner.busy)
        self.save_button.setEnabled(bool(focus and focus.result and focus.result.valid))
        self.compare_button.setEnabled(any(run.stored_id for run in self.queue.runs))

    def _status(self, run: Run | None) -> str:
        waiting = f"; {self.queue.waiting:,} queued" if self.queue.waiting else ""
        if run is None or run.state == "queued":
            return waiting[2:]
        if self.queue.compiling:
            return self.queue.compiling
        if run.state == "failed":
            return run.error
        if run.result and not run.result.valid:
            return f"No valid solution: {counted(run.result.violations, 'hard clause')} broken"
        best, evaluations = run.figure("best"), int(run.figure("evaluations") or 0)
        found = "Nothing valid" if is_missing(best) else f"Best {cell_text(best)}"
        return f"{found} after {counted(evaluations, 'evaluation')}{waiting}"
