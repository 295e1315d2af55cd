"""The discovery tab: unexplained winners, suggestions, questions, and what new features gain."""

from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabWidget, QWidget

from fca.advisor.discovery import Discovery, SessionChanged, resume_discovery
from fca.advisor.features import NO_FEATURES
from fca.advisor.knowledge import Knowledge
from fca.advisor.pairs import paper_features
from fca.advisor.performance.library import Library
from fca.advisor.studies import Study
from fca.advisor.unexplained import Standings
from fca.exploration.answers import Question
from gui import dialogs
from gui.panels.advisor.gaps import OwnFeaturesPanel, UnexplainedPanel
from gui.panels.advisor.landscapes import Landscapes
from gui.panels.advisor.model import StudyModel, Tab
from gui.panels.advisor.standings import StandingsTable
from gui.panels.advisor.suggestions import SuggestionsPanel
from gui.panels.exploration.wizard import Wizard
from gui.widgets.controls import menu_button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import card, column, holder, row
from gui.widgets.table import Column
from gui.widgets.text import label
from gui.workers import Channel

PURPOSE = (
    "The known features cannot tell these apart. If you can, answer No and name the difference: "
    "it becomes a feature that the advice uses."
)


class DiscoveryTab(QWidget):
    def __init__(self, model: StudyModel) -> None:
        super().__init__()
        self.unexplained, self.own = UnexplainedPanel(model), OwnFeaturesPanel(model)
        self.suggestions = SuggestionsPanel(model)
        self.questions = QuestionsPanel(model, self.own)
        self.ways = QTabWidget(documentMode=True)
        for title, panel in (
            ("Unexplained", self.unexplained),
            ("Suggestions", self.suggestions),
            ("Questions", self.questions),
        ):
            self.ways.addTab(holder(column(panel, margin=6)), title)
        self.own.setFixedHeight(5 * self.fontMetrics().height() + 36)
        self.setLayout(column((card(self.ways, 6), 1), card(self.own)))


class QuestionsPanel(Tab):
    def __init__(self, model: StudyModel, own: OwnFeaturesPanel) -> None:
        super().__init__(model)
        self.discovery: Discovery | None = None
        self._own, self._found = own, NO_FEATURES
        self._saved: object = None
        self.wizard = wizard = Wizard(self.studio)
        self.state = EmptyState(self.wizard, "Preparing the first question…", "")
        self.landscapes, self.problems = Landscapes(self.studio), StandingsTable()
        self.legend = label(role="muted", wrap=True)
        self._scorer = self.studio.worker(self)
        self._known: tuple[Knowledge, Standings] | None = None
        self.restart_button = menu_button(
            "Start over",
            "Begin a new session. The features that you have found are kept.",
            {
                "From all known features": self._restart,
                "From the paper's example": partial(self._restart, paper=True),
            },
            "quiet",
        )
        header = row((label(PURPOSE, "muted", wrap=True), 1), self.restart_button)
        evidence = column((self.landscapes, 1), (self.problems, 1), self.legend)
        self.setLayout(column(header, (row((self.state, 1), (evidence, 1), spacing=14), 1)))
        self.wizard.question_changed.connect(self._draw_question)
        self.wizard.answered.connect(self._save)
        for key, act in (("Y", wizard.accept), ("N", wizard.refute), ("D", wizard.skip)):
            QShortcut(QKeySequence(f"Alt+{key}"), wizard, act)
        model.save_failed.connect(self._take_up_saved_session)

    def forget_study(self) -> None:
        self.discovery, self._known, self._own.in_session = None, None, set()
        self._show_results()

    def show_study(self, study: Study) -> None:
        self.landscapes.setVisible(study.knowledge.on_bbob)
        self._scorer.start(
            lambda _: (study.knowledge, Standings(study.knowledge)),
            self._take_standings,
            failed=self.explain_failure,
        )
        self.restart_button.menu().actions()[1].setVisible(study.knowledge.on_bbob)
        if self.discovery is None or (
            not self.discovery.exploration.answers and self.discovery.revision is None
        ):
            self.fill(partial(self._resume, study), self._begin)

    def _resume(self, study: Study, _progress: Channel) -> Discovery:
        return resume_discovery(Library(self.studio.workspace(), study.name), study.knowledge)

    def _begin(self, discovery: Discovery) -> None:
        self.discovery, self._found = discovery, discovery.new_features
        self._own.in_session = set(discovery.saved_names)
        self._saved = discovery.exploration.to_dict()
        self.wizard.set_session(discovery.exploration)

    def _restart(self, paper: bool = False) -> None:
        answered = self.discovery and self.discovery.exploration.answers
        question = "Forget your answers so far? The features that you found are kept."
        if not self.shown or (answered and not dialogs.confirm(self, question, "Forget")):
            return
        knowledge = self.shown.knowledge
        self.fill(
            lambda _: Discovery(paper_features()) if paper else Discovery.of(knowledge),
            self._begin_anew,
        )

    def _begin_anew(self, discovery: Discovery) -> None:
        earlier = self.discovery
        self._begin(discovery)
        # Once the saves before it are made, it is known which state this one replaces.
        self.model.save(
            lambda _: setattr(discovery, "revision", earlier and earlier.revision), False
        )
        self._saved = None

    def _save(self) -> None:
        if not (discovery := self.discovery) or not self.shown:
            return
        if (state := discovery.exploration.to_dict()) != self._saved:
            self._saved = state
            before, self._found = self._found, discovery.new_features
            self._own.in_session = {each.name for each in self._found.features}
            self.model.save(discovery.saver(), before != self._found, study=self.shown.name)

    def _take_up_saved_session(self, error: BaseException) -> None:
        if isinstance(error, SessionChanged):
            self.discovery = None
            self.model.reload()

    def _take_standings(self, known: tuple[Knowledge, Standings]) -> None:
        self._known = known
        self.legend.setText(known[1].legend)
        self._show_results()

    def _show_results(self) -> None:
        question = self.discovery and self.discovery.exploration.question
        if not (question and self.discovery and self._known):
            self.problems.set_rows([])
            return
        asked, standings = self.discovery.asked(question), self._known[1]
        given = asked[: len(question.premise)]
        self.problems.show_problems(
            *self._known,
            [standings[name] for name in asked if name in standings],
            Column("Role", lambda each: "given" if each.problem in given else "asked about"),
            Column("Winner", lambda each: each.winner),
        )

    def _draw_question(self, question: Question | None) -> None:
        self._show_results()
        if question and self.discovery and self.discovery.on_bbob:
            sides = (question.premise, question.conclusion)
            self.landscapes.show_functions(
                *([*map(self.discovery.problem, side)] for side in sides)
            )
        else:
            self.landscapes.show_functions([])
