"""The Runs tab: this session's runs as a plot and a table, and what to do with them."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QWidget

from gui.panels.methods import OUTCOME_HELP
from gui.panels.solve.progress_plot import ProgressPlot
from gui.panels.solve.queue import RunQueue
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.solve.verdict import Verdict, twins
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, holder, row, splitter
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import counted, duration, free_name
from solver.experience.variables import Variables
from solver.operations.series_choice import series_stem
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.store.biases import BiasRow


def _is_kin(one: AnyProblem, other: AnyProblem) -> bool:
    """A family such as "linear" says little, so named variables must match too."""
    is_named = one.variable_names.given or other.variable_names.given
    return not is_named or Variables.of(one).resembles(Variables.of(other))


COLUMNS = (
    Column("Run", lambda run: run.stored_id, "Its number in the workspace", str, numeric=True),
    Column("Instance", lambda run: run.problem.name, "Select several runs to compare them"),
    Column("Method", lambda run: run.method, "The algorithm and its bias"),
    Column("Outcome", lambda run: run.outcome, OUTCOME_HELP),
    Column("Best", lambda run: run.figure("best"), "In the file's units", numeric=True, width=90),
    Column("Evaluations", lambda run: run.figure("evaluations"), "Or calls", numeric=True),
    Column("CPU time", lambda run: run.figure("cpu_seconds"), "", duration, True, 80),
)


class RunList(QWidget):
    # A `BiasRow` that was just learned.
    learned = Signal(object)
    # The user wants a bias tested on the family of this problem.
    test_requested = Signal(object)

    def __init__(self, studio: Studio, queue: RunQueue) -> None:
        super().__init__()
        self._studio, self._queue = studio, queue
        self._learner = studio.worker(self)
        self.plot = ProgressPlot(studio)
        self.table = RecordTable(COLUMNS)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verdict = Verdict(studio, self.request_test)
        self.learn_button = button(
            "Learn a bias from these runs",
            "From the selected runs if there are several, else from every unbiased run of this "
            "family in the list (Ctrl+L)",
            self.learn,
        )
        self.compare_button = button(
            "Compare", "Plot these runs' distributions on the Experiments page", self._compare
        )
        self.clear_button = button(
            "Clear", "Empty this list; the runs stay stored", self.clear, "quiet"
        )
        actions = row(self.learn_button, self.compare_button, STRETCH, self.clear_button)
        listing = holder(column(self.verdict, self.table, actions, spacing=6))
        halves = splitter({self.plot: 320, listing: 190}, upright=True, childrenCollapsible=False)
        halves.setStretchFactor(0, 1)
        invitation = "Select one or more instances and press Solve. It needs no settings."
        self.state = EmptyState(halves, "Ready to solve", invitation)
        self.setLayout(column(JobStrip(self._learner), (self.state, 1)))
        self.table.on_delete_key(lambda: queue.remove(self.table.selected()))
        self._learner.busy_changed.connect(self._enable)

    def focus(self) -> QueuedRun | None:
        if selected := self.table.selected():
            return selected[-1]
        return self._queue.newest or next(iter(self._queue.runs), None)

    def refill(self) -> None:
        with QSignalBlocker(self.table):
            self.table.set_rows(self._queue.runs)
        self.state.set_empty(not self._queue.runs)
        self.verdict.show_runs(self._queue.runs)
        self._enable()
        self._draw()

    def showEvent(self, _event: object) -> None:
        self._draw()

    def clear(self) -> None:
        self._queue.remove([run for run in self._queue.runs if run.state in ("done", "failed")])

    def learn(self) -> None:
        if not self.learn_button.isEnabled():
            self._studio.notify("A bias is learned from finished runs that had none.")
            return
        runs = self._teachers()
        if len(self.table.selected()) < 2:
            last = next((run for run in runs if run is self.focus()), runs[-1]).problem
            runs = [run for run in runs if _is_kin(run.problem, last)]
        ids = [run.stored_id for run in runs if run.stored_id is not None]

        def job(progress: Progress) -> BiasRow:
            from solver.store.learning import learn_from_runs

            workspace = self._studio.workspace()
            taken = {bias.name for bias in workspace.biases.find()}
            last = runs[-1].problem
            is_general = last.variable_names.given or not last.family
            name = free_name(series_stem(last) if is_general else last.family, taken)
            return learn_from_runs(workspace, name, ids, progress=progress)

        self._learner.start(job, self._announce, message="Learning a bias")

    def _draw(self) -> None:
        if not self.isVisible():
            return
        selected, focus = self.table.selected(), self.focus()
        if not selected and focus:
            self.table.reveal(focus)
        if len(selected) < 2:
            selected = [run for run in self._queue.runs if focus and run.problem is focus.problem]
        self.plot.show_runs([run for run in selected if run.result or run.recorder])

    def _announce(self, bias: BiasRow) -> None:
        self._studio.workspace_changed.emit()
        self.learned.emit(bias)
        self._studio.notify(
            f"Learned “{bias.name}” from {counted(bias.runs, 'run')}. Now solve other instances.",
            ("Show it", partial(self._studio.open, "experience", bias)),
        )

    def _teachers(self) -> list[QueuedRun]:
        runs, focus = self.table.selected(), self.focus()
        if len(runs) < 2 and focus:
            runs = [run for run in self._queue.runs if run.problem.family == focus.problem.family]
        return [run for run in runs if run.result and run.is_unbiased]

    def _compare(self) -> None:
        runs = self.table.selected()
        if len(runs) < 2:
            runs = [run for pair in twins(self._queue.runs) for run in pair] or self._queue.runs
        self._studio.open("experiments", [run.stored_id for run in runs if run.stored_id])

    def request_test(self) -> None:
        for _, biased in twins(self._queue.runs)[-1:]:
            self.test_requested.emit(biased.problem)

    def _enable(self) -> None:
        self.learn_button.setEnabled(bool(self._teachers()) and not self._learner.busy)
        self.compare_button.setEnabled(any(run.stored_id for run in self._queue.runs))
