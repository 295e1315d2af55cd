"""The advice tab: features on the left; the recommendation and its rules on the right."""

import math

from PySide6.QtWidgets import QScrollArea, QWidget

from fca.advisor.recommendation import Advice, Ranked, recommend
from fca.advisor.rules import SelectionRule
from gui.panels.advisor.function import FunctionPanel
from gui.panels.advisor.model import Model, Snapshot, Tab
from gui.widgets.empty import EmptyState
from gui.widgets.layout import STRETCH, card, column, holder, row, scrolling
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, counted, label, tip

COUNTEREXAMPLES_SHOWN = 3
NOT_COMPARED = "It is listed last because it was seldom or never compared on cases like yours."


class AdviceTab(Tab):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.advice: Advice | None = None
        self._places: dict[str, int] = {}
        self.function = FunctionPanel()
        self.best = ElidedLabel(role="figure")
        self.summary = label(wrap=True)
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
            self.best,
            self.summary,
            (row((self.ranking, 2), (self.reasons, 3), spacing=14), 1),
        )
        self.state = EmptyState(holder(recommendation), "Reading the benchmark results…", "")
        left = card(self.function)
        left.setFixedWidth(330)
        self.setLayout(row(left, (card(self.state), 1)))
        self.function.features_changed.connect(self.refresh)
        self.ranking.selection_changed.connect(self._show_selected)

    def show_knowledge(self, snapshot: Snapshot) -> None:
        knowledge = snapshot.knowledge
        self.function.offer_features(knowledge.functions.features)
        features, dimension = self.function.features, self.function.dimension.value()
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
