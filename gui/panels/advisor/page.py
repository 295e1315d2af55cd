"""The Advise page."""

import importlib
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget

from fca.advisor.performance.results import Imported
from gui.page import Page
from gui.panels.advisor.importer import Importer
from gui.panels.advisor.model import StudyModel
from gui.panels.advisor.study_bar import StudyBar
from gui.studio import Studio
from gui.widgets.layout import column, holder
from gui.widgets.text import tip

# By module: the class, its title and its purpose. A tab is built when it is first shown.
TABS = {
    "advice": ("AdviceTab", "Advice", "Which algorithm to use on your problem, and why"),
    "results": ("ResultsTab", "Results", "What advice rests on, as a map, a table and curves"),
    "rules": ("RulesTab", "Rules", "Everything that the results imply"),
    "winners": ("LatticeTab", "Lattice", "Which algorithm wins where"),
    "evaluation": ("EvaluationTab", "Evaluation", "How good the advice is on unseen problems"),
    "discovery": ("DiscoveryTab", "Discover features", "Find what the known features miss"),
}


class AdvisorPage(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.model = StudyModel(studio, self)
        self.tabs = QTabWidget(documentMode=True)
        self._built: dict[str, Any] = {}
        self._places = {key: column() for key in TABS}
        for key, (_, title, purpose) in TABS.items():
            self._places[key].setContentsMargins(0, 6, 0, 0)
            self.tabs.setTabToolTip(
                self.tabs.addTab(holder(self._places[key]), title), tip(purpose)
            )
        self.importer = Importer(self.model)
        self.bar = StudyBar(self.model, self.importer)
        self.tabs.setCornerWidget(self.bar)
        self.setCentralWidget(holder(column((self.tabs, 1), self.importer, spacing=0)))
        self.importer.imported.connect(self._show_import)
        self.model.import_requested.connect(lambda ask, study: ask(self.importer, study))
        self.model.features_requested.connect(self.importer.ask_for_features)
        self.model.advice_requested.connect(lambda held: self.show_tab("advice").describe(*held))
        self._runs_changed = False
        studio.workspace_changed.connect(lambda: setattr(self, "_runs_changed", True))
        self.tabs.currentChanged.connect(self._build)
        self.add_action("Import results…", self.importer.ask_for_files, "Ctrl+I")
        self._build(0)
        self.model.reload()

    def show_tab(self, key: str) -> Any:
        self.tabs.setCurrentIndex(list(TABS).index(key))
        return self._built[key]

    def open_files(self, paths: list[Path]) -> None:
        self.importer.import_paths(paths)

    def receive(self, thing: Any) -> None:
        """An `Estimate` of a function's features."""
        self.model.describe({**thing.values, "dimension": thing.dimension})

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._runs_changed:
            self._runs_changed = False
            self.model.follow_runs()

    def may_close(self) -> bool:
        return self.model.finish_saving()

    def _build(self, place: int) -> None:
        if (key := list(TABS)[place]) not in self._built:
            module = importlib.import_module(f"{__package__}.{key}")
            self._built[key] = getattr(module, TABS[key][0])(self.model)
            self._places[key].addWidget(self._built[key])

    def _show_import(self, imported: Imported) -> None:
        if list(TABS)[self.tabs.currentIndex()] != "results":
            self.show_tab("results" if imported.notes else "advice")
