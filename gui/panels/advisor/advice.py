"""The advice tab: features on the left; the recommendation, its rules and a run on the right."""

import math
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QScrollArea, QWidget

from fca.advisor.optimisers.catalogue import OPTIMISERS, runnable
from fca.advisor.optimisers.run import EVALUATIONS_PER_VARIABLE
from fca.advisor.recommendation import Advice, Ranked, recommend
from fca.advisor.rules import SelectionRule
from gui.panels.advisor.function import FunctionPanel
from gui.panels.advisor.model import Model, Snapshot, Tab
from gui.widgets.controls import button, whole_number
from gui.widgets.empty import EmptyState
from gui.widgets.layout import STRETCH, card, column, holder, row, scrolling
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, counted, label, tip

if TYPE_CHECKING:
    from gui.panels.advisor.trial import TrialPanel

COUNTEREXAMPLES_SHOWN = 3
NOT_COMPARED = "It is listed last because it was seldom or never compared on cases like yours."


class AdviceTab(Tab):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.advice: Advice | None = None
        self._optimiser = ""
        self._places: dict[str, int] = {}
        self.function = FunctionPanel(self.studio)
        self._trial_place = column()
        self.best = ElidedLabel(role="figure")
        self.summary = label(wrap=True)
        self.budget = whole_number(0, 0, 2_000_000_000, "The most evaluations that a run may spend")
        self.budget.setSingleStep(1000)
        self.budget.setSuffix(" evaluations")
        self.budget.setFixedWidth(175)
        self.run_button = button("Run", "", self._run, "primary")
        self.ranking = RecordTable(
            [
                Column("#", lambda entry: self._places[entry.name], width=42),
                Column("Algorithm", lambda entry: entry.name, "Select one to see its rules"),
                Column(
                    "Expected pERT",
                    lambda entry: 10**entry.loss,
                    "Evaluations a dimension, plus the penalty for each missed target: the "
                    "geometric mean over benchmark cases like yours. Lower is better.",
                    text=lambda value: f"{value:,.0f}",
                    numeric=True,
                    width=118,
                ),
            ],
            key=lambda entry: entry.name,
            single=True,
        )
        self.reasons: QScrollArea = scrolling(column())
        recommendation = column(
            row((self.best, 1), self.budget, self.run_button),
            self.summary,
            (row((self.ranking, 2), (self.reasons, 3), spacing=14), 1),
        )
        self.state = EmptyState(holder(recommendation), "Reading the benchmark results…", "")
        self.trial_state = EmptyState(
            holder(self._trial_place),
            "Try it on your function",
            "Press Run to minimise your Python function with the selected algorithm. Run "
            "several to compare them.",
        )
        left = card(self.function)
        left.setFixedWidth(330)
        self.setLayout(row(left, (column((card(self.state), 5), (card(self.trial_state), 4)), 1)))
        self.function.features_changed.connect(self.refresh)
        self.function.function_changed.connect(self._forget_runs)
        self.ranking.selection_changed.connect(self._show_selected)

    @cached_property
    def trial(self) -> "TrialPanel":
        """Built for the first run, since loading the plots would slow the first visit."""
        from gui.panels.advisor.trial import TrialPanel

        self._trial_place.addWidget(panel := TrialPanel(self.studio))
        return panel

    def show_knowledge(self, snapshot: Snapshot) -> None:
        knowledge = snapshot.knowledge
        self.function.offer_features(knowledge.functions.features)
        features, dimension = self.function.features, self.function.dimension.value()
        self.budget.setSpecialValueText(counted(EVALUATIONS_PER_VARIABLE * dimension, "evaluation"))
        self.fill(self.state, lambda _: recommend(knowledge, features, dimension), self._show)

    def _show(self, advice: Advice) -> None:
        self.advice = advice
        self.best.setText(f"Recommended: {advice.best}")
        self.summary.setText(advice.summary)
        self.ranking.set_rows([])
        self._places = {entry.name: place for place, entry in enumerate(advice.ranking, 1)}
        self.ranking.set_rows(advice.ranking)
        self.ranking.select(advice.ranking[:1])

    def _show_selected(self) -> None:
        if not self.advice or not (selected := self.ranking.selected()):
            return
        entry: Ranked = selected[0]
        kinds = self.advice.kinds if entry.name == self.advice.best else []
        parts: list[QWidget] = []
        if kinds:
            parts.append(label("The kind of algorithm", "heading"))
            parts += [_rule_view(rule) for kind in kinds for rule in kind.rules]
        parts.append(ElidedLabel(f"Rules for {entry.name}", "heading"))
        parts += map(_rule_view, entry.rules)
        if math.isnan(entry.loss):
            parts.append(label(NOT_COMPARED, "muted", wrap=True))
        elif not entry.rules:
            parts.append(label("No rule covers these features.", "muted", wrap=True))
        content = holder(column(*parts, STRETCH))
        content.setObjectName("scrolled")
        self.reasons.setWidget(content)
        self._offer_run(entry.name, self.advice.ranking)

    def _offer_run(self, algorithm: str, ranking: list[Ranked]) -> None:
        """Where only an algorithm's results are here, the best one with code stands in."""
        candidates = [algorithm, *(entry.name for entry in ranking), *OPTIMISERS]
        self._optimiser = ours = next(filter(None, map(runnable, candidates)))
        tooltip = f"Minimise your function. {OPTIMISERS[ours].description}."
        if ours != algorithm:
            reason = "uses the same method" if runnable(algorithm) else "is the best that can"
            tooltip += f"\n{algorithm} cannot be run from here; {ours} {reason}."
        self.run_button.setText(f"Run {ours}" + " instead" * (runnable(algorithm) is None))
        self.run_button.setToolTip(tip(tooltip))

    def _run(self) -> None:
        if self._optimiser and (make := self.function.objective_maker()):
            self.trial_state.set_empty(False)
            self.trial.run(make, self._optimiser, self.budget.value() or None)

    def _forget_runs(self) -> None:
        if not self.trial_state.empty:
            self.trial.clear()
        self.trial_state.set_empty(True)


def _rule_view(rule: SelectionRule) -> QWidget:
    against = rule.counterexamples
    evidence = f"Support: {counted(rule.support, 'case')}. Confidence: {rule.confidence:.0%}. "
    if against:
        more = len(against) - COUNTEREXAMPLES_SHOWN
        evidence += f"Fails on {', '.join(against[:COUNTEREXAMPLES_SHOWN])}"
        evidence += f" and {more} more." if more > 0 else "."
    else:
        evidence += "No counterexample."
    details = label(evidence, "muted", wrap=True)
    details.setToolTip(tip("\n".join(against[:50])))
    return holder(column(label(rule.text, wrap=True), details, spacing=1))
