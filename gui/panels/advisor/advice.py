"""The advice tab: a problem's features on the left, the ranking and its rules on the right."""

import math
from functools import partial

from PySide6.QtWidgets import QWidget

from fca.advisor.features import Feature, Values, amount
from fca.advisor.recommendation import Advice, Ranked, features_to_ask, recommend
from fca.advisor.rules import SelectionRule
from fca.advisor.studies import Study
from gui import dialogs
from gui.panels.advisor.feature_fields import FeatureFields
from gui.panels.advisor.model import StudyModel, Tab
from gui.widgets.controls import Dropdown, button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import STRETCH, card, column, holder, row, scrolling
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, counted, label, listed, tip

COUNTEREXAMPLES_SHOWN = 3
MOST_EXAMPLES = 2000
INVITATION = "State what you know; leave the rest unknown."
NO_FEATURES = "Advice needs features of the problems, such as their size. Add a table of them."
NOT_COMPARED = "It is listed last because it was seldom or never compared on cases like yours."


class AdviceTab(Tab):
    def __init__(self, model: StudyModel) -> None:
        super().__init__(model)
        self.advice: Advice | None = None
        self._asker, self._measurer = self.studio.worker(self), self.studio.worker(self)
        self._pending: Values | None = None
        self.fields = FeatureFields()
        self.example = Dropdown({}, "Fill in the features of one of the study's problems")
        self.hint = label(INVITATION, "muted", wrap=True)
        self.best = ElidedLabel(role="figure")
        self.summary = label(wrap=True)
        self.ranking = RecordTable([], key=lambda entry: entry.name, single=True)
        self.reasons = scrolling(column())
        details = row((self.ranking, 1), (self.reasons, 1), spacing=14)
        recommendation = holder(column(self.best, self.summary, (details, 1)))
        self.state = EmptyState(recommendation, "Reading the results…", "")
        clear = button("Clear", "Set every feature to unknown", partial(self.describe, {}), "quiet")
        table = "Add a table with a row a problem and a column a feature"
        add = button("Add features…", table, model.features_requested.emit)
        measures = "Fill in the features that are measures of an instance file, such as its size"
        measure = button("From a file…", measures, self._measure_file, "quiet")
        heading = row(label("Your problem", "heading"), STRETCH, measure, clear)
        left = card(column(heading, self.hint, (self.fields, 1), row((self.example, 1), add)))
        left.setFixedWidth(340)
        self.setLayout(row(left, (card(self.state), 1)))
        self.fields.changed.connect(self._advise)
        self.example.currentIndexChanged.connect(self._take_example)
        self.ranking.selection_changed.connect(self._show_selected)

    def describe(self, values: Values) -> None:
        """State these features, and no others."""
        self._pending = values
        self.refresh()

    def forget_study(self) -> None:
        self._measurer.cancel()
        self.fields.offer([])

    def show_study(self, study: Study) -> None:
        self.worker.cancel()
        knowledge = study.knowledge
        described = [name for name in knowledge.problems if knowledge.features.values.get(name)]
        examples = {knowledge.title(name): name for name in described[:MOST_EXAMPLES]}
        self.example.set_options({"Like a known one…": None} | examples)
        self._asker.start(
            lambda _: features_to_ask(knowledge), self._offer, failed=self.explain_failure
        )

    def _offer(self, features: list[tuple[Feature, str]]) -> None:
        self.fields.offer(features)
        self.hint.setText(INVITATION if features else NO_FEATURES)
        if self._pending is not None and self.shown and self.shown.name == self.model.name:
            self.fields.state(self._pending)
            self._pending = None
        self._advise()

    def _take_example(self) -> None:
        if self.model.study and (problem := self.example.value):
            self.fields.state(self.model.study.knowledge.features.values[problem])
            self._advise()

    def _measure_file(self) -> None:
        from fca.advisor.suggesting.instances import stated_by

        if (study := self.shown) and (path := dialogs.open_file(self, "Choose an instance file")):
            self._measurer.start(
                partial(stated_by, path, study.knowledge),
                lambda measured: self.describe(self.fields.values | measured),
            )

    def _advise(self) -> None:
        if self.model.study and not self._asker.busy:
            knowledge, values = self.model.study.knowledge, self.fields.values
            self.fill(lambda _: recommend(knowledge, values), self._show)

    def _show(self, advice: Advice) -> None:
        self.advice = advice
        self.best.setText(f"Recommended: {advice.best}")
        self.summary.setText(advice.summary)
        self.ranking.set_columns(_columns(advice))
        self.ranking.set_rows(advice.ranking)
        self.ranking.select(advice.ranking[:1])

    def _show_selected(self) -> None:
        if not self.advice or not (selected := self.ranking.selected()):
            return
        entry: Ranked = selected[0]
        kinds = self.advice.kinds if entry.name == self.advice.best else []
        parts: list[QWidget] = [ElidedLabel(f"Rules for {entry.name}", "heading")]
        parts += map(_rule_view, entry.rules)
        if math.isnan(entry.loss):
            parts.append(label(NOT_COMPARED, "muted", wrap=True))
        elif not entry.rules:
            parts.append(label("No rule covers these features.", "muted", wrap=True))
        if kinds:
            parts.append(label("The kind of algorithm", "heading"))
            parts += [_rule_view(rule) for kind in kinds for rule in kind.rules]
        scrolling(column(*parts, STRETCH), self.reasons)


def _columns(advice: Advice) -> list[Column]:
    places = {entry.name: place for place, entry in enumerate(advice.ranking, 1)}
    share = "How often it succeeds on problems like yours"
    typical = "What is typical of its successes on problems like yours. Lower is better."
    return [
        Column("#", lambda entry: places[entry.name], "Failures count too", width=34),
        Column("Algorithm", lambda entry: entry.name, "Select one to see its rules"),
        Column("Solves it", lambda entry: entry.solves, share, "{:.0%}".format, True, 76),
        Column(f"Expected {advice.unit}", lambda entry: entry.cost, typical, amount, True, 130),
    ]


def _rule_view(rule: SelectionRule) -> QWidget:
    against = rule.counterexamples
    evidence = f"Support: {counted(rule.support, 'case')}. Confidence: {rule.confidence:.0%}. "
    named = listed(against, range(len(against)), COUNTEREXAMPLES_SHOWN)
    evidence += f"Not for {named}." if against else "No counterexample."
    details = label(evidence, "muted", wrap=True)
    details.setToolTip(tip("\n".join(against[:50])))
    return holder(column(label(rule.text, wrap=True), details, spacing=1))
