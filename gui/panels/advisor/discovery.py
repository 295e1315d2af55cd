"""The discovery tab: look-alikes with different winners, questions, and what new features gain."""

from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabWidget, QWidget

from fca.advisor.discovery import Discovery, SessionChanged, resume_discovery
from fca.advisor.features import NO_FEATURES
from fca.advisor.pairs import paper_features
from fca.advisor.performance.library import Library
from fca.advisor.studies import Study
from fca.exploration.answers import Question
from gui import dialogs
from gui.panels.advisor.gaps import LookalikesPanel, OwnFeaturesPanel
from gui.panels.advisor.landscapes import Landscapes
from gui.panels.advisor.model import StudyModel, Tab
from gui.panels.exploration.wizard import Wizard
from gui.widgets.controls import menu_button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import card, column, holder, row
from gui.widgets.text import label
from gui.workers import Channel

PURPOSE = (
    "The known features cannot tell these apart. If you can, answer No and name the difference: "
    "it becomes a feature that the advice uses."
)


class DiscoveryTab(QWidget):
    def __init__(self, model: StudyModel) -> None:
        super().__init__()
        self.lookalikes, self.own = LookalikesPanel(model), OwnFeaturesPanel(model)
        self.questions = QuestionsPanel(model, self.own)
        self.ways = QTabWidget(documentMode=True)
        for title, panel in (("Look-alikes", self.lookalikes), ("Questions", self.questions)):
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
        self.landscapes = Landscapes(self.studio)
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
        self.setLayout(column(header, (row((self.state, 1), (self.landscapes, 1)), 1)))
        self.wizard.question_changed.connect(self._draw_question)
        self.wizard.answered.connect(self._save)
        for key, act in (("Y", wizard.accept), ("N", wizard.refute), ("D", wizard.skip)):
            QShortcut(QKeySequence(f"Alt+{key}"), wizard, act)
        model.save_failed.connect(self._take_up_saved_session)

    def forget_study(self) -> None:
        self.discovery, self._own.in_session = None, set()

    def show_study(self, study: Study) -> None:
        self.landscapes.setVisible(study.knowledge.on_bbob)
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

    def _draw_question(self, question: Question | None) -> None:
        if question and self.discovery and self.discovery.on_bbob:
            sides = (question.premise, question.conclusion)
            self.landscapes.show_functions(
                *([*map(self.discovery.problem, side)] for side in sides)
            )
        else:
            self.landscapes.show_functions([])
