"""The middle of the Solve page: the controls, above the tabs that show what runs have found."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from gui.panels.instances.library import InstanceLibrary
from gui.panels.model.panel import ModelPanel
from gui.panels.series_plot import SeriesPlot
from gui.panels.solution.panel import SolutionPanel
from gui.panels.solve.calls import CallList
from gui.panels.solve.live_view import LiveView
from gui.panels.solve.queue import RunQueue
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.solve.run_list import RunList
from gui.panels.solve.run_picker import RunPicker
from gui.panels.solve.setup import Setup
from gui.panels.solve.verdict import Verdict, are_twins, twin_of
from gui.panels.variable_choice import VariableChoice
from gui.plots.pace import Pacer
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, row, tabs
from gui.widgets.table import cell_text, is_missing
from gui.widgets.text import ElidedLabel, counted, label
from solver.operations.answers import StoredAnswer
from solver.operations.verdicts import bound_words, claim_words
from solver.problems.holding import unheld
from solver.problems.problem import AnyProblem


class RunPanel(QWidget):
    def __init__(self, studio: Studio, library: InstanceLibrary) -> None:
        super().__init__()
        self._studio, self._library = studio, library
        self.queue = RunQueue(studio, self)
        self._pacer = Pacer(self, self._redraw)
        self.status = ElidedLabel()
        self.solve_button = button(
            "", "Run on the selected instances (Ctrl+R)", self.solve, "primary"
        )
        self.pause_button = button("Pause", "Hold the run, or let it go on (Ctrl+P)", self.pause)
        self.stop_button = button(
            "Stop", "Keep the best so far, and empty the queue (Ctrl+.)", self.queue.stop
        )
        controls = row(self.solve_button, self.pause_button, self.stop_button, (self.status, 1))
        self.setup = Setup(studio, controls)
        self.variable = VariableChoice(self)
        self.runs = RunList(studio, self.queue)
        self.live = LiveView(studio, Verdict(studio, self.runs.request_test))
        self.notes = label(role="bad", wrap=True)
        self.solution = SolutionPanel(studio, self.variable, self._with_problem)
        self.model = ModelPanel(studio, self.variable)
        self.calls, self.series = CallList(studio), SeriesPlot(studio)
        self._series_shown: tuple[object, ...] = ()
        self.picker = RunPicker()
        # The run that the tabs set beside the one in focus.
        self._other: QueuedRun | None = None
        # A run that the user wants to watch without its twin.
        self._alone: QueuedRun | None = None
        usual = {"Watch": self.live, "Runs": self.runs, "Solution": self.solution}
        self.tabs = tabs({**usual, "Model": self.model, "Calls": self.calls, "Series": self.series})
        self.tabs.setCornerWidget(self.picker)
        self.preparer = studio.worker(self)
        strip = JobStrip(self.preparer)
        self.setLayout(column(self.setup, strip, self.notes, (self.tabs, 1), spacing=6))

        self.queue.changed.connect(self._pacer.touch)
        self.queue.state_changed.connect(self._follow_state)
        self.tabs.currentChanged.connect(self._pacer.flush)
        self.runs.table.selection_changed.connect(self._follow_table)
        self.runs.learned.connect(lambda bias: self.setup.use_bias(bias.name))
        self.picker.picked.connect(self._follow_picker)
        self.runs.table.row_activated.connect(lambda: self.tabs.setCurrentWidget(self.solution))
        self.solution.what_if.run_requested.connect(lambda run: self.start([run]))
        self.solution.start_requested.connect(self._solve_from)
        self.preparer.busy_changed.connect(self.live.example_button.setDisabled)
        library.selection_changed.connect(self._follow_selection)
        self._follow_selection()
        self._pacer.flush()

    def solve(self) -> None:
        self._library.when_current(lambda: self.setup.start.prepare(self.setup.runs(), self.start))

    def start(self, runs: Sequence[QueuedRun]) -> None:
        self.runs.table.clearSelection()
        self.queue.add(runs)
        if self.tabs.currentWidget() is self.live and len({run.problem for run in runs}) > 1:
            self.tabs.setCurrentWidget(self.runs)

    def start_watched(self, runs: Sequence[QueuedRun]) -> None:
        """Start these, and play the first slowly once it has ended, with its twin."""
        self.start(runs)
        self.runs.refill()
        self.runs.table.select(runs[:1])
        self.live.play_when_done(runs[0])
        self.tabs.setCurrentWidget(self.live)
        self._pacer.flush()

    def show_stored(self, stored: Sequence[QueuedRun]) -> None:
        """The last one's solution, compared with the first if there are two."""
        runs = self.queue.adopt(stored)
        self.runs.refill()
        self.runs.table.select(runs[-1:])
        self._other = runs[0]
        self.tabs.setCurrentWidget(self.solution)
        self._pacer.flush()

    def start_series(self, runs: Sequence[QueuedRun]) -> None:
        """Start these, and watch what each costs."""
        self.start(runs)
        self._pacer.flush()
        self.tabs.setCurrentWidget(self.series)

    def pause(self) -> None:
        if self.queue.busy:
            self.queue.set_paused(not self.queue.paused)

    def _solve_from(self, answer: StoredAnswer) -> None:
        """On the selected instances, or on its own if those are about something else."""
        library = self._library
        fits = library.problems() and all(map(answer.fits, library.problems()))
        if not (fits or self._select_own(answer.problem)):
            return
        library.when_current(
            lambda: self.setup.start.prepare(self.setup.runs(), self.start, answer)
        )

    def _with_problem(self, problem: AnyProblem, act: Callable[[AnyProblem], object]) -> None:
        """A run keeps no function that can be called, so that comes from the list."""
        if not problem.counts_calls:
            act(problem)
        elif self._select_own(problem):
            self._library.when_current(lambda: act(self._library.problems()[0]))

    def _select_own(self, problem: AnyProblem) -> bool:
        name, library = unheld(problem).name, self._library
        if own := [key for key, one in library.instances.items() if one.problem.name == name]:
            library.select(own[-1:])
        else:
            self._studio.warn(f"Open {name}, or a later version of it, and select it first.")
        return bool(own)

    def _follow_selection(self) -> None:
        self.setup.set_problems(self._library.problems())
        self._enable()

    def _follow_table(self) -> None:
        selected = self.runs.table.selected()
        self._other = selected[0] if len(selected) == 2 else None
        self._pacer.flush()

    def _follow_picker(self) -> None:
        run, other = self.picker.run.value, self.picker.other.value
        if run is self.runs.focus():
            self._alone = None if other else run
        elif self._other is None:
            other = None  # It was only the twin of the run before.
        self.runs.table.select([run])
        self._other = other
        self._pacer.flush()

    def _follow_state(self) -> None:
        if self.queue.busy:
            self._enable()
            self._pacer.touch()
        else:
            self._pacer.flush()

    def _redraw(self) -> None:
        self.runs.refill()
        focus = self.runs.focus()
        if self._other is focus or self._other not in self.queue.runs:
            self._other = None
        tab, other = self.tabs.currentWidget(), self._other
        if tab is self.live:
            other = self._watch(focus)
        self.picker.setVisible(bool(focus) and tab in (self.live, self.solution, self.model))
        if self.picker.isVisible():
            self.picker.show_runs(self.queue.runs, focus, other)
        self.notes.setText(" ".join(focus.result.notes) if focus and focus.result else "")
        self.notes.setVisible(bool(self.notes.text()))
        self.solution.show_runs(focus, self._other)
        self.model.show_runs(focus, self._other)
        self._show_calls_and_series(focus)
        self.status.setText(self._status(focus))
        self._enable()

    def _watch(self, focus: QueuedRun | None) -> QueuedRun | None:
        """Returns the run that it is shown beside: the one chosen, or else its twin."""
        other = self._other
        if focus and not other and focus is not self._alone:
            other = twin_of(focus, self.queue.runs)
        runs = [run for run in (focus, other) if run]
        self.live.show_runs(runs[::-1] if focus and other and are_twins(other, focus) else runs)
        self.live.verdict.show_runs(self.queue.runs)
        return other

    def _show_calls_and_series(self, run: QueuedRun | None) -> None:
        """Each has its tab only for a run that it applies to."""
        is_function = bool(run and run.problem.counts_calls)
        name = run.request.bias if run and run.request.learn else None
        failed = run.failed_calls if run else 0
        title = f"Calls ({failed:,} failed)" if failed else "Calls"
        self.tabs.setTabText(self.tabs.indexOf(self.calls), title)
        for tab, applies in ((self.calls, is_function), (self.series, name is not None)):
            if not applies and self.tabs.currentWidget() is tab:
                self.tabs.setCurrentWidget(self.runs)
            self.tabs.setTabVisible(self.tabs.indexOf(tab), applies)
        self.calls.show_run(run if is_function else None)
        if name and self.series.isVisible():
            shown = (name, sum(one.state == "done" for one in self.queue.runs))
            if shown != self._series_shown:
                self._series_shown = shown
                self.series.show_bias(name)

    def _enable(self) -> None:
        busy, count = self.queue.busy, len(self._library.selected())
        self.solve_button.setText(("Queue" if busy else "Solve") + (f" {count:,}" * (count > 1)))
        self.solve_button.setEnabled(count > 0)
        self.pause_button.setText("Resume" if self.queue.paused else "Pause")
        self.pause_button.setEnabled(busy)
        self.stop_button.setEnabled(busy)

    def _status(self, run: QueuedRun | None) -> str:
        waiting = f"; {self.queue.waiting:,} queued" if self.queue.waiting else ""
        if run is None or run.state == "queued":
            return waiting[2:]
        if self.queue.compiling:
            return self.queue.compiling
        if run.state == "failed":
            return run.error
        unit = "call" if run.problem.counts_calls else "evaluation"
        best, cost = run.figure("best"), counted(int(run.figure("evaluations") or 0), unit)
        if run.result and run.result.conflict:
            return f"{run.outcome.capitalize()}; Solution lists the constraints that clash{waiting}"
        if violations := int(run.figure("violations") or 0):
            return f"Nothing valid: {counted(violations, 'constraint')} broken{waiting}"
        if is_missing(best):
            return f"Starting{waiting}"
        claim = claim_words(run.result) if run.result else ""
        if not claim and (bound := run.figure("bound")) is not None and not is_missing(bound):
            claim = bound_words(best, bound)
        if run.result and run.result.reused:
            cost += f", {run.result.reused:,} of them stored earlier"
        # Without separators, like the bound beside it.
        figure = cell_text(best).replace(",", "")
        return f"Best {figure}{f', {claim}' if claim else f' after {cost}'}{waiting}"
