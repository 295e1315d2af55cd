"""The evaluation tab: how good the advice is on problems that it has not seen."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QLabel, QLayout

from fca.advisor.evaluation import MOST_HELD_OUT_SINGLY, CrossValidation, Evaluation, evaluate
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance.vocabulary import function_label
from fca.advisor.studies import Study
from gui.panels.advisor.model import StudyModel, Tab
from gui.plots.plot import Plot, Series
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, card, column, holder, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import counted, label, tip
from solver.runtime.progress import Progress

METHOD = (
    "Problems are held out in turn, and advised on by rules learned from the others. A scenario "
    "with folds of its own is held out by those."
)


class EvaluationTab(Tab):
    def __init__(self, model: StudyModel) -> None:
        super().__init__(model)
        self.evaluation: Evaluation | None = None
        self.gap, self.interval, self.single = (label(role="figure") for _ in range(3))
        self.verdict = label(wrap=True)
        self.plot = Plot(self.studio, "Lower is better")
        self.choices = RecordTable([])
        gap = "0 is as good as the single best algorithm; 1 is the best choice in every case"
        figures = row(
            _figure(self.gap, "of the gap closed", gap),
            _figure(self.interval, "95% interval", "A bootstrap interval over the problems"),
            _figure(self.single, "single best algorithm", "The best on average, in hindsight"),
            STRETCH,
            spacing=40,
        )
        details = row((self.plot, 3), (self.choices, 2), spacing=14)
        again = button("Evaluate", "Start the evaluation again", self.refresh)
        result = holder(column(figures, self.verdict, (details, 1), spacing=12))
        self.state = EmptyState(result, "Not evaluated yet", METHOD, again)
        header = label(METHOD, "muted", wrap=True)
        self.setLayout(column(card(column(header, JobStrip(self.worker), (self.state, 1)))))
        self.worker.busy_changed.connect(again.setHidden)
        self.worker.busy_changed.connect(self._explain_absence)

    def show_study(self, study: Study) -> None:
        knowledge = study.knowledge
        columns = [
            Column("Held out", lambda pick: knowledge.title(str(pick.function))),
            *[Column("D", lambda pick: pick.dimension, "Dimension", width=44)]
            * (len(knowledge.dimensions) > 1),
            Column("Advised", lambda pick: pick.algorithm, "The algorithm recommended"),
        ]
        self.choices.set_columns(columns)
        self.fill(partial(_evaluate, knowledge), self._show, "Evaluating")

    def _explain_absence(self, busy: bool) -> None:
        self.state.explain("Evaluating…" if busy else "Stopped", "")

    def _show(self, outcome: tuple[Evaluation, list[Series], list[str], str]) -> None:
        evaluation, series, names, measure = outcome
        self.evaluation = evaluation
        low, high = evaluation.interval
        self.gap.setText(f"{evaluation.gap_closed:.2f}")
        self.interval.setText(f"{low:.2f} to {high:.2f}")
        self.single.setText(evaluation.single_best)
        self.verdict.setText(_verdict(evaluation))
        self.plot.name_axes("Held-out problem" if names else "Problems, easiest first", measure)
        self.plot.set_logarithmic(y=all(np.all(np.asarray(each.y) > 0) for each in series))
        self.plot.set_series(series)
        self.plot.name_ticks("bottom", [*enumerate(names, 1)] or None)
        self.choices.set_rows(evaluation.choices)


def _evaluate(
    knowledge: Knowledge, progress: Progress
) -> tuple[Evaluation, list[Series], list[str], str]:
    """With the losses to plot, the problems' names if they are few, and the losses' name."""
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
    problems = [validation.places[row][0] for row in rows]
    places = {problem: at for at, problem in enumerate(dict.fromkeys(problems))}
    groups, x = [places[problem] for problem in problems], np.arange(len(places)) + 1
    few, series = len(places) <= MOST_HELD_OUT_SINGLY, []
    for name, losses, colour in lines:
        means = np.bincount(groups, losses) / np.bincount(groups)
        y, measure = knowledge.measure.in_plain_units(means)
        series.append(
            Series(name, x, y if few else np.sort(y), colour, "points" if few else "line")
        )
    return evaluation, series, [*map(function_label, places)] * few, measure


def _figure(value: QLabel, caption: str, tooltip: str) -> QLayout:
    name = label(caption, "muted")
    for part in (value, name):
        part.setToolTip(tip(tooltip))
    return column(value, name, spacing=0)


def _verdict(evaluation: Evaluation) -> str:
    usual, (low, high) = evaluation.single_best, evaluation.interval
    if evaluation.falls_back or not evaluation.departures:
        return f"The advice is always {usual}: on held-out problems no rule did clearly better."
    cases = counted(len(evaluation.choices), "case")
    departs = f"The advice departs from the single best in {evaluation.departures:,} of {cases}"
    if low > 0:
        return f"{departs}, and does better than it."
    if high < 0:
        return f"{departs}, and does worse than it."
    return f"{departs}. The interval includes 0, so the difference could be chance."
