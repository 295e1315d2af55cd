"""The evaluation tab: how good the advice is on functions that it has not seen."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QLabel, QLayout

from fca.advisor.bbob import function_title
from fca.advisor.evaluation import CrossValidation, Evaluation, evaluate
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance.scenario import Scenario
from fca.advisor.performance.table import function_label
from gui.panels.advisor.model import Model, Snapshot, Tab
from gui.plots.plot import Plot, Series
from gui.widgets.controls import Dropdown, button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, card, column, holder, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import counted, label, tip
from solver.runtime.progress import Progress

METHOD = (
    "Each function is held out in turn, and advised on by rules learned from the others. An "
    "ASlib scenario is held out by its own folds."
)


class EvaluationTab(Tab):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.evaluation: Evaluation | None = None
        self.subject = Dropdown({"The ticked algorithms": None}, "The results to evaluate on")
        self.subject.setMinimumContentsLength(20)
        self.gap, self.interval, self.single = (label(role="figure") for _ in range(3))
        self.verdict = label(wrap=True)
        self.plot = Plot(self.studio, "Loss: lower is better")
        self.choices = RecordTable(
            [
                Column("Held out", lambda pick: function_title(str(pick.function))),
                Column("D", lambda pick: pick.dimension, "Dimension", width=44),
                Column("Advised", lambda pick: pick.algorithm, "The algorithm recommended"),
            ]
        )
        gap = "0 is as good as the single best algorithm; 1 is the best choice in every case"
        figures = row(
            _figure(self.gap, "of the gap closed", gap),
            _figure(self.interval, "95% interval", "A bootstrap interval over the functions"),
            _figure(self.single, "single best algorithm", "The best on average, in hindsight"),
            STRETCH,
            spacing=40,
        )
        details = row((self.plot, 3), (self.choices, 2), spacing=14)
        again = button("Evaluate", "Start the evaluation again", self.refresh)
        result = holder(column(figures, self.verdict, (details, 1), spacing=12))
        self.state = EmptyState(result, "Not evaluated yet", METHOD, again)
        header = row(self.subject, (label(METHOD, "muted", wrap=True), 1), spacing=14)
        self.setLayout(column(card(column(header, JobStrip(self.worker), (self.state, 1)))))
        self.subject.currentIndexChanged.connect(self.refresh)
        self.worker.busy_changed.connect(again.setHidden)
        self.worker.busy_changed.connect(self._explain_absence)

    def show_knowledge(self, snapshot: Snapshot) -> None:
        scenarios = {f"ASlib: {each.name}": each for each in snapshot.imported.scenarios}
        self.subject.set_options({"The ticked algorithms": None} | {n: n for n in scenarios})
        scenario = scenarios.get(self.subject.value)
        axes = ("Instances, easiest first", "PAR10, seconds")
        self.plot.name_axes(*(axes if scenario else ("Held-out function", "Mean log10 pERT")))
        self.plot.set_logarithmic(y=scenario is not None)
        job = partial(_evaluate, scenario or snapshot.knowledge)
        self.fill(self.state, job, self._show, "Evaluating")

    def _explain_absence(self, busy: bool) -> None:
        self.state.explain("Evaluating…" if busy else "Stopped", "")

    def _show(self, outcome: tuple[Evaluation, list[Series], list[str]]) -> None:
        evaluation, series, names = outcome
        self.evaluation = evaluation
        low, high = evaluation.interval
        self.gap.setText(f"{evaluation.gap_closed:.2f}")
        self.interval.setText(f"{low:.2f} to {high:.2f}")
        self.single.setText(evaluation.single_best)
        self.verdict.setText(_verdict(evaluation))
        self.plot.set_series(series)
        self.plot.name_ticks("bottom", [*enumerate(names, 1)] or None)
        self.choices.set_rows(evaluation.choices)


def _evaluate(
    knowledge: Knowledge | Scenario, progress: Progress
) -> tuple[Evaluation, list[Series], list[str]]:
    """With the losses to plot: a scenario's in rising order, or each named function's mean."""
    evaluation, validation = evaluate(knowledge, progress), CrossValidation.of(knowledge)
    algorithms = validation.cases.algorithms
    chosen = np.array([algorithms.index(pick.algorithm) for pick in evaluation.choices])
    single = validation.losses[:, algorithms.index(evaluation.single_best)]
    rows = np.flatnonzero(~np.isnan(single))
    lines = (
        ("Single best", single[rows], 1),
        ("Perfect choice", np.nanmin(validation.losses[rows], axis=1), 2),
        ("Advice", validation.charged[rows, chosen[rows]], 0),
    )
    if isinstance(knowledge, Scenario):
        x = np.arange(len(rows)) + 1
        return evaluation, [Series(name, x, np.sort(y), colour) for name, y, colour in lines], []
    functions = [validation.places[row][0] for row in rows]
    places = {function: at for at, function in enumerate(dict.fromkeys(functions))}
    groups, x = [places[function] for function in functions], np.arange(len(places)) + 1
    series = [
        Series(name, x, np.bincount(groups, y) / np.bincount(groups), colour, "points")
        for name, y, colour in lines
    ]
    return evaluation, series, [*map(function_label, places)]


def _figure(value: QLabel, caption: str, tooltip: str) -> QLayout:
    name = label(caption, "muted")
    for part in (value, name):
        part.setToolTip(tip(tooltip))
    return column(value, name, spacing=0)


def _verdict(evaluation: Evaluation) -> str:
    usual, (low, high) = evaluation.single_best, evaluation.interval
    if not evaluation.departures:
        return f"The advice never passes over {usual}: no rule promised a clear gain."
    cases = counted(len(evaluation.choices), "case")
    departs = f"The advice departs from the single best in {evaluation.departures:,} of {cases}"
    if low > 0:
        return f"{departs}, and does better than it."
    if high < 0:
        return f"{departs}, and does worse than it."
    return f"{departs}. The interval includes 0, so the difference could be chance."
