"""The Advise page."""

import importlib
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QTabWidget

from gui.page import Page
from gui.panels.advisor.model import Model
from gui.studio import Studio
from gui.widgets.layout import column, holder
from gui.widgets.text import tip

# By module: the class, its title and its purpose. A tab is built when it is first shown.
TABS = {
    "advice": ("AdviceTab", "Advice", "Which optimiser to use on your function, and why"),
    "minimise": ("MinimiseTab", "Minimise a function", "One button for a Python function"),
    "results": ("ResultsTab", "Benchmark results", "What advice rests on; add your own results"),
    "rules": ("RulesTab", "Rules", "Everything that the results imply"),
    "evaluation": ("EvaluationTab", "Evaluation", "How good the advice is on unseen functions"),
    "discovery": ("DiscoveryTab", "Discover features", "Find what the known features miss"),
}


class AdvisorPage(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.model = Model(studio, self)
        self.tabs = QTabWidget(documentMode=True)
        self._built: dict[str, Any] = {}
        self._places = {key: column() for key in TABS}
        for key, (_, title, purpose) in TABS.items():
            self._places[key].setContentsMargins(0, 6, 0, 0)
            self.tabs.setTabToolTip(
                self.tabs.addTab(holder(self._places[key]), title), tip(purpose)
            )
        self.setCentralWidget(self.tabs)
        self.tabs.currentChanged.connect(self._build)
        self.add_action("Import benchmark results…", self._import, "Ctrl+I")
        self.add_action("Choose a Python function…", self._choose_function)
        self.model.described.connect(lambda told: self.show_tab("advice").function.describe(*told))
        self._build(0)
        self.model.reload()

    def show_tab(self, key: str) -> Any:
        self.tabs.setCurrentIndex(list(TABS).index(key))
        return self._built[key]

    def open_files(self, paths: list[Path]) -> None:
        results = [path for path in paths if path.suffix.lower() != ".py"]
        if results:
            self.show_tab("results").sources.import_paths(results)
        if scripts := [path for path in paths if path not in results]:
            self._choose_function(scripts[0])

    def may_close(self) -> bool:
        return self.model.finish_saving()

    def _build(self, place: int) -> None:
        if (key := list(TABS)[place]) not in self._built:
            module = importlib.import_module(f"{__package__}.{key}")
            self._built[key] = getattr(module, TABS[key][0])(self.model)
            self._places[key].addWidget(self._built[key])

    def _import(self) -> None:
        self.show_tab("results").sources.ask_for_files()

    def _choose_function(self, path: Path | None = None) -> None:
        self.show_tab("minimise").function.ask_for_function(path)
