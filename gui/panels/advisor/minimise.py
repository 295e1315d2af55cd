"""The tab that minimises the user's own function with one button."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QWidget

from fca.advisor.estimation import Estimate, estimate_features, estimate_from_samples
from fca.advisor.objective import Objective
from fca.advisor.optimisers.results import Minimisation, Stage, seed_for, stored_results
from fca.advisor.optimisers.run import minimise
from gui import dialogs
from gui.panels.advisor.function_form import TABLES, BoundsForm
from gui.panels.advisor.model import StudyModel
from gui.widgets.controls import button, menu_button, number_in
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import card, column, holder, row
from gui.widgets.text import counted
from gui.workers import Channel
from solver.runtime.errors import InputError

if TYPE_CHECKING:
    from gui.panels.advisor.runs import FunctionRunsPanel

SECONDS_BETWEEN_FRAMES = 0.05
INVITATION = (
    "Choose a Python function, give its variables their bounds, and press Minimise. Rules choose "
    "the optimiser, change it as the run goes, and say why. Every call is stored."
)


class MinimiseTab(QWidget):
    def __init__(self, model: StudyModel) -> None:
        super().__init__()
        self._model, self._studio = model, model.studio
        self.worker, self._loader = self._studio.worker(self), self._studio.worker(self)
        self._results: list[Minimisation] = []
        self._box: object = None
        self.function = BoundsForm(self._studio)
        self.run_button = button("Minimise", "Run your function's file", self._run, "primary")
        self.estimate_button = menu_button(
            "Estimate features",
            "Describe the function by the features that Advice asks for. Minimise needs none.",
            {"By calling the function": self._estimate, "From samples…": self._ask_for_samples},
            "quiet",
        )
        self._runs_place = column()
        self.state = EmptyState(holder(self._runs_place), "Minimise a function", INVITATION)
        buttons = row((self.run_button, 1), self.estimate_button)
        left = card(column((self.function, 1), buttons, JobStrip(self.worker)))
        left.setFixedWidth(390)
        self.setLayout(row(left, (self.state, 1)))
        self.function.function_changed.connect(self._forget)
        self.function.edited.connect(self._follow_form)
        self.worker.busy_changed.connect(self._set_busy)
        self._follow_form()

    @cached_property
    def runs(self) -> "FunctionRunsPanel":
        """Built for the first run, since loading the plots would slow the first visit."""
        from gui.panels.advisor.runs import FunctionRunsPanel

        self._runs_place.addWidget(panel := FunctionRunsPanel(self._studio))
        return panel

    def _forget(self) -> None:
        """The run under way ends, and is stored with its own function."""
        self.worker.cancel()
        self._box = None
        self._show([])
        self._follow_form()

    def _follow_form(self) -> None:
        """Shows the stored runs within the bounds that the form now has."""
        with suppress(InputError):
            objective = self.function.objective()
            box = self.function.reference, objective.lower.tolist(), objective.upper.tolist()
            if box != self._box and not self.worker.busy:
                self._box, workspace = box, self._studio.workspace
                self._loader.start(lambda _: stored_results(workspace(), objective), self._show)
        self._name_button()

    def _name_button(self) -> None:
        algorithm = self.function.algorithm.value
        seed = seed_for(self._results, algorithm, self.function.calls)
        goes_on = any((run.algorithm, run.seed) == (algorithm, seed) for run in self._results)
        self.run_button.setText("Carry on" if goes_on else "Minimise")

    def _set_busy(self, busy: bool) -> None:
        self.run_button.setEnabled(not busy)
        self.estimate_button.setEnabled(not busy)
        if not busy:
            # A run that fails brings no result, and the bounds may have been edited meanwhile.
            self._show(self._results)
            self._follow_form()

    def _show(self, results: list[Minimisation]) -> None:
        self._results = results
        if results or not self.state.empty:
            self.runs.show_results(results)
        self.state.set_empty(not results)
        self._name_button()

    def _start(self, begin: Callable[[Objective, dict[str, Any]], None]) -> None:
        form = self.function
        if not form.reference:
            # Its bounds come next, so nothing is run yet.
            form.ask_for_function()
            return
        form.count.interpretText()
        form.table.setCurrentCell(-1, -1)
        calling = {"workers": form.workers.value(), "noisy": form.noisy.isChecked()}
        self._studio.attempt(lambda: begin(form.objective(), calling))

    def _run(self) -> None:
        self._start(self._minimise)

    def _minimise(self, objective: Objective, calling: dict[str, Any]) -> None:
        from gui.panels.advisor.runs import run_name

        algorithm, budget = self.function.algorithm.value, self.function.calls
        target, workspace = number_in(self.function.target, "target"), self._studio.workspace

        def job(channel: Channel) -> list[Minimisation]:
            seed = seed_for(stored_results(workspace(), objective), algorithm, budget)
            live = _LiveRun(channel, run_name(algorithm, seed))
            calling.update(workspace=workspace(), watch=live.watch, announce=live.announce)
            minimise(objective, algorithm, budget, target, seed, channel, **calling)
            return stored_results(workspace(), objective)

        self._loader.cancel()
        self.worker.start(job, self._show, each=self._show_progress, message="Loading the function")

    def _show_progress(self, frame: tuple[str, list[tuple[int, float]], list[Stage]]) -> None:
        self.runs.show_progress(*frame)
        self.state.set_empty(False)

    def _estimate(self) -> None:
        def begin(objective: Objective, calling: dict[str, Any]) -> None:
            budget, workspace = self.function.budget.value() or None, self._studio.workspace
            self.worker.start(
                lambda channel: estimate_features(
                    objective, budget, 0, channel, workspace=workspace(), **calling
                ),
                partial(self._show_estimate, "call"),
                message="Sampling the function",
            )

        self._start(begin)

    def _ask_for_samples(self) -> None:
        title = "Choose samples: a column for each variable, and the value last"
        if path := dialogs.open_file(self, title, TABLES):
            done = partial(self._show_estimate, "sample")
            self.worker.start(lambda _: estimate_from_samples(path), done)

    def _show_estimate(self, unit: str, estimate: Estimate) -> None:
        self._model.describe({**estimate.values, "dimension": estimate.dimension})
        details = partial(
            dialogs.show_text, self, "Features", "\n".join(map(str, estimate.guesses))
        )
        spent = counted(estimate.evaluations, unit)
        unsure = " What they could not tell is left unknown." * any(
            guess.level is None for guess in estimate.guesses
        )
        self._studio.notify(f"Features were estimated from {spent}.{unsure}", ("Details", details))


class _LiveRun:
    """Sends a run's progress to the window, no faster than it can be drawn."""

    def __init__(self, channel: Channel, name: str) -> None:
        self._channel, self._name = channel, name
        self._trace: list[tuple[int, float]] = []
        self._stages: list[Stage] = []
        self._next_frame = 0.0

    def watch(self, evaluations: int, best: float) -> None:
        self._trace.append((evaluations, best))
        if time.monotonic() >= self._next_frame:
            self._send()

    def announce(self, stage: Stage) -> None:
        self._stages.append(stage)
        self._send()

    def _send(self) -> None:
        self._next_frame = time.monotonic() + SECONDS_BETWEEN_FRAMES
        self._channel.send((self._name, self._trace.copy(), self._stages.copy()))
