"""The discovery tab: the wizard that asks about functions until a new feature turns up."""

from functools import partial
from pathlib import Path

from fca.advisor.discovery import Discovery, resume_discovery
from fca.advisor.features import FeatureTable
from fca.advisor.pairs import paper_features
from fca.exploration.answers import Question
from gui import dialogs
from gui.panels.advisor.gaps import GapsPanel
from gui.panels.advisor.landscapes import Landscapes
from gui.panels.advisor.model import Model, Snapshot, Tab
from gui.panels.exploration.wizard import Wizard
from gui.widgets.controls import button, menu_button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import card, column, row
from gui.widgets.text import ElidedLabel, label
from gui.workers import Channel
from solver.store.workspace import Workspace

PURPOSE = (
    "The known features cannot tell these functions apart. If you can, answer No and name the "
    "difference: it becomes a feature that the advice uses."
)


class DiscoveryTab(Tab):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.discovery: Discovery | None = None
        self._found = FeatureTable((), {})
        self._question: Question | None = None
        self.wizard = Wizard(self.studio)
        self.state = EmptyState(self.wizard, "Preparing the first question…", "")
        self.landscapes = Landscapes(self.studio)
        self.caption = ElidedLabel(role="heading")
        self.back_button = button(
            "Back to the question", "Show the functions in question", self._show_question, "quiet"
        )
        self.back_button.hide()
        self.restart_button = menu_button(
            "Start over",
            "Begin a new session. The features that you have found are kept.",
            {
                "From all known features": self._restart,
                "From the paper's example": lambda: self._restart(paper_features()),
            },
            "quiet",
        )
        self.gaps = GapsPanel(model)
        header = row((self.caption, 1), self.back_button, self.restart_button)
        pictures = card(column(header, (self.landscapes, 1)))
        right = column((pictures, 1), (card(self.gaps, 6), 1))
        self.setLayout(
            row((card(column(label(PURPOSE, "muted", wrap=True), (self.state, 1))), 4), (right, 5))
        )
        self.wizard.question_changed.connect(self._take_question)
        self.wizard.answered.connect(self._save)
        for panel in (self.gaps.conflicts, self.gaps.own):
            panel.functions_picked.connect(self._show_functions)

    def show_knowledge(self, snapshot: Snapshot) -> None:
        if self.discovery is None:
            job = partial(_resume, self.studio.db, snapshot.knowledge.functions)
            self.fill(self.state, job, self._begin)

    def _begin(self, discovery: Discovery) -> None:
        self.discovery, self._found = discovery, discovery.new_features
        self.gaps.own.in_session = set(discovery.saved_names)
        self.wizard.set_session(discovery.exploration)

    def _restart(self, functions: FeatureTable | None = None) -> None:
        answered = self.discovery and self.discovery.exploration.answers
        question = "Forget your answers so far? The features that you found are kept."
        if not self.model.snapshot or (answered and not dialogs.confirm(self, question, "Forget")):
            return
        start = functions or self.model.snapshot.knowledge.functions
        self.fill(self.state, lambda _: Discovery(start), self._begin_anew)

    def _begin_anew(self, discovery: Discovery) -> None:
        self._begin(discovery)
        self._save()

    def _save(self) -> None:
        if discovery := self.discovery:
            before, self._found = self._found, discovery.new_features
            self.gaps.own.in_session = {each.name for each in self._found.features}
            self.model.save(discovery.saver(), reload=before != self._found)

    def _take_question(self, question: Question | None) -> None:
        self._question = question
        self._show_question()

    def _show_question(self) -> None:
        self.back_button.hide()
        if self._question and self.discovery:
            sides = (self._question.premise, self._question.conclusion)
            premise, conclusion = ([*map(self.discovery.function, side)] for side in sides)
            self.caption.setText("Do the framed functions have every feature of the others?")
            self.landscapes.show_functions(premise, conclusion)
        else:
            self.caption.setText("No question is left")
            self.landscapes.show_functions([])

    def _show_functions(self, functions: list[str]) -> None:
        if not functions:
            self._show_question()
            return
        self.caption.setText("The selected functions")
        self.back_button.setVisible(self._question is not None)
        self.landscapes.show_functions(functions)


def _resume(db: Path | None, functions: FeatureTable, _progress: Channel) -> Discovery:
    with Workspace(db) as workspace:
        return resume_discovery(workspace, functions)
