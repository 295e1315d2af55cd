"""Where a feature is missing, and what the user's own features have gained."""

from functools import partial
from operator import itemgetter

from PySide6.QtCore import QSignalBlocker

from fca.advisor.differences import DISCOVERED, feature_effect
from fca.advisor.features import Feature, FeatureTable
from fca.advisor.knowledge import Knowledge
from fca.advisor.lookalikes import lookalike, side_by_side
from fca.advisor.studies import Study
from fca.advisor.thresholds import decisive_cuts
from fca.advisor.unexplained import Figure, Standings
from gui import dialogs
from gui.panels.advisor.difference_form import ask_for_difference
from gui.panels.advisor.landscapes import Landscapes
from gui.panels.advisor.model import StudyModel, Tab
from gui.panels.advisor.standings import StandingsTable
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import label

NONE_YET = (
    "No features of your own yet",
    "Name a difference or accept a suggestion, and what it gains is shown here.",
)


class UnexplainedPanel(Tab):
    def __init__(self, model: StudyModel) -> None:
        super().__init__(model)
        self._maker = self.studio.worker(self)
        self._known: tuple[Knowledge, Standings] | None = None
        lost = "The share of the gap that held-out advice loses on these problems"
        columns = [
            Column("Unexplained winner", lambda group: group.winner or "(explained)"),
            Column("Problems", lambda group: len(group.standings), numeric=True),
            Column("Gap lost", lambda group: group.lost, lost, "{:.2f}".format, True),
        ]
        self.groups = RecordTable(columns, key=lambda group: group.winner, single=True)
        self.problems, self.sides = StandingsTable(), RecordTable([])
        self.landscapes = Landscapes(self.studio)
        self.question, self.legend = label(wrap=True), label(role="muted", wrap=True)
        self.likeness = label(role="muted")
        self.name_button = button(
            "Name the difference", "Add a feature that sets these apart", self._name, "primary"
        )
        left = column((self.groups, 1), self.likeness, (self.sides, 1))
        right = column(
            self.question,
            (self.problems, 2),
            row((self.legend, 1), self.name_button),
            (self.landscapes, 1),
            JobStrip(self._maker),
        )
        self.state = EmptyState(holder(row((left, 2), (right, 3), spacing=14)), "Comparing…", "")
        self.setLayout(column(self.state))
        self.groups.selection_changed.connect(self._show_group)
        self.problems.selection_changed.connect(self._show_problem)

    def show_study(self, study: Study) -> None:
        self.fill(partial(_standings, study.knowledge), self._show)

    def _show(self, known: tuple[Knowledge, Standings]) -> None:
        self._known, groups = known, known[1].groups()
        self.legend.setText(known[1].legend)
        self.landscapes.setVisible(known[0].on_bbob)
        with QSignalBlocker(self.groups):
            self.groups.set_rows(groups)
            self.groups.select(groups[:1])
        self._show_group()

    def _show_group(self) -> None:
        if self._known and (selected := self.groups.selected()):
            group, cost = selected[0], "Against the winner; a timeout counts ten times the limit"
            self.question.setText(group.question)
            columns = [
                *[Column("Winner", lambda each: each.winner)] * (group.winner is None),
                Column("Advised", lambda each: each.advised, "By the other problems' results"),
                Column("Cost", lambda each: each.cost, cost, _short_cost, True),
            ]
            self.problems.show_problems(*self._known, group.standings, *columns)
            self.problems.select(group.standings[:1])

    def _show_problem(self) -> None:
        self.name_button.setEnabled(bool(selected := self.problems.selected()))
        if not selected or not self._known:
            return
        knowledge, problem = self._known[0], selected[0].problem
        pair = [*filter(None, (problem, lookalike(*self._known, problem)))]
        titles = ("", *map(knowledge.title, pair))
        self.likeness.setText("Beside its nearest look-alike" if pair[1:] else "Its features")
        self.sides.set_columns([Column(title, itemgetter(at)) for at, title in enumerate(titles)])
        self.sides.set_rows(side_by_side(*self._known, pair))
        self.landscapes.show_functions(pair if knowledge.on_bbob else ())

    def _name(self) -> None:
        first = [each.problem for each in (*self.problems.selected(), *self.problems.rows)]
        if (study := self.shown) and (job := ask_for_difference(self, study.knowledge, first)):
            self._maker.start(job, partial(self._save, study.name), message="Computing it")

    def _save(self, study: str, feature: FeatureTable) -> None:
        self.model.save(lambda library: library.add_features(feature), study=study)


def _standings(knowledge: Knowledge, _progress: object) -> tuple[Knowledge, Standings]:
    decisive_cuts(knowledge.selector.cases)  # They are kept, so that no click waits for them.
    return knowledge, Standings(knowledge)


def _short_cost(cost: Figure) -> str:
    return cost.text.replace(" times as much", "×").removesuffix(" more")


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
        self.state = EmptyState(holder(row((self.table, 1), (right, 1), spacing=14)), *NONE_YET)
        self.setLayout(column(self.state))
        self.table.selection_changed.connect(self._measure)

    def forget_study(self) -> None:
        self._own = None
        self.table.set_rows([])

    def show_study(self, study: Study) -> None:
        earlier, self._own = self._own, study.own_features
        features = [*self._own.features]
        new = [each for each in features if earlier and each not in earlier.features]
        self.state.explain(*NONE_YET)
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
