"""Where a feature is missing, and what the user's own features have gained."""

from functools import partial
from operator import itemgetter

from PySide6.QtCore import QSignalBlocker

from fca.advisor.differences import DISCOVERED, feature_effect
from fca.advisor.features import Feature, FeatureTable
from fca.advisor.lookalikes import Lookalikes, lookalikes, side_by_side
from fca.advisor.studies import Study
from gui import dialogs
from gui.panels.advisor.difference_form import ask_for_difference
from gui.panels.advisor.landscapes import Landscapes
from gui.panels.advisor.model import StudyModel, Tab
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import label

PURPOSE = "These look alike, yet different algorithms win. Advice loses most on the first."


class LookalikesPanel(Tab):
    def __init__(self, model: StudyModel) -> None:
        super().__init__(model)
        self._maker = self.studio.worker(self)
        self.pairs = RecordTable([], key=lambda pair: pair[:2], single=True)
        self.sides = RecordTable([])
        self.landscapes = Landscapes(self.studio)
        self.verdict = label(wrap=True)
        self.name_button = button(
            "Name the difference", "Add a feature that tells these two apart", self._name, "primary"
        )
        left = column(label(PURPOSE, "muted", wrap=True), (self.pairs, 1))
        footer = row((self.verdict, 1), self.name_button)
        right = column((self.landscapes, 1), (self.sides, 2), footer, JobStrip(self._maker))
        self.state = EmptyState(holder(row((left, 6), (right, 7), spacing=14)), "Comparing…", "")
        self.setLayout(column(self.state))
        self.pairs.selection_changed.connect(self._show_pair)

    def show_study(self, study: Study) -> None:
        self.fill(lambda _: lookalikes(study.knowledge), partial(self._show, study))

    def _show(self, study: Study, found: list[Lookalikes]) -> None:
        title = study.knowledge.title
        cost = "What the two lose when they must share one algorithm"
        self.pairs.set_columns(
            [
                Column("Problem: winner", lambda p: f"{title(p.first)}: {p.first_winner}"),
                Column("Look-alike: winner", lambda p: f"{title(p.second)}: {p.second_winner}"),
                Column("Cost", lambda p: (p.regret, p.cost), cost, _short_cost, True, 64),
            ]
        )
        self.pairs.set_rows(found)
        self.pairs.select(found[:1])
        if not found:
            advice = "Problems that look alike have the same winner. More results may show a gap."
            self.state.explain("No feature is clearly missing", advice)

    def _show_pair(self) -> None:
        self.name_button.setEnabled(bool(selected := self.pairs.selected()))
        if not selected or not self.shown or self.worker.busy:
            return
        knowledge, pair = self.shown.knowledge, selected[0]
        titles = ("", *map(knowledge.title, pair[:2]))
        self.sides.set_columns([Column(title, itemgetter(at)) for at, title in enumerate(titles)])
        self.sides.set_rows(side_by_side(knowledge, pair))
        self.verdict.setText(f"One algorithm for both costs {pair.cost}. What sets them apart?")
        self.landscapes.setVisible(knowledge.on_bbob)
        self.landscapes.show_functions(pair[:2] if knowledge.on_bbob else ())

    def _name(self) -> None:
        study = self.shown
        if study and (job := ask_for_difference(self, study.knowledge, self.pairs.selected()[0])):
            self._maker.start(job, partial(self._save, study.name), message="Computing it")

    def _save(self, study: str, feature: FeatureTable) -> None:
        self.model.save(lambda library: library.add_features(feature), study=study)


def _short_cost(cost: tuple[float, str]) -> str:
    return cost[1].replace(" times as much", "×").removesuffix(" more")


class OwnFeaturesPanel(Tab):
    def __init__(self, model: StudyModel) -> None:
        super().__init__(model)
        # The features of the session under way, which only the wizard may take back.
        self.in_session: set[str] = set()
        self._own: FeatureTable | None = None
        known = "The problems that have a value"
        columns = [
            Column("Your features", lambda each: each.label, "Select one to see what it gains"),
            Column("Values", self._span),
            Column("Known for", self._count, known, numeric=True, width=84),
        ]
        self.table = RecordTable(columns, key=lambda feature: feature.name, single=True)
        self.effect = label(wrap=True)
        self.delete_button = button("Delete", "Forget the selected feature", self._delete)
        right = column(
            self.effect, JobStrip(self.worker), STRETCH, row(STRETCH, self.delete_button)
        )
        self.state = EmptyState(
            holder(row((self.table, 1), (right, 1), spacing=14)),
            "No features of your own yet",
            "Name a difference, and what it gains on held-out problems is shown here.",
        )
        self.setLayout(column(self.state))
        self.table.selection_changed.connect(self._measure)

    def forget_study(self) -> None:
        self._own = None
        self.table.set_rows([])

    def show_study(self, study: Study) -> None:
        earlier, self._own = self._own, study.own_features
        features = [*self._own.features]
        new = [each for each in features if earlier and each not in earlier.features]
        self.state.set_empty(not features)
        with QSignalBlocker(self.table):
            self.table.set_rows(features)
            if new or not self.table.selected():
                self.table.select(
                    new[-1:] or [f for f in features if f.description == DISCOVERED][-1:]
                )
        self._measure()

    def _count(self, feature: Feature) -> int:
        return len(self._own.column(feature.name)) if self._own else 0

    def _span(self, feature: Feature) -> str:
        return self._own.span(feature) if self._own else ""

    def _measure(self) -> None:
        self.worker.cancel()
        selected = self.table.selected()
        self.effect.setText("" if selected else "Select a feature to see what it gains.")
        self.delete_button.setEnabled(bool(selected))
        if self.shown and selected:
            self.worker.start(
                partial(feature_effect, self.shown.knowledge, selected[0].name),
                lambda effect: self.effect.setText(effect.text),
                failed=lambda error: self.effect.setText(f"Its effect is unknown: {error}."),
                message="Testing whether the advice improves",
            )

    def _delete(self) -> None:
        feature = self.table.selected()[0]
        if feature.name in self.in_session:
            self.studio.notify("It is an answer under Questions: take that answer back.")
        elif dialogs.confirm(self, f"Delete the feature “{feature.label}”?", "Delete"):
            self.model.save(lambda library: library.delete_feature(feature.name))
