"""The Experiments page: instances on the left, and four things to measure."""

from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from gui.page import LEFT, Page
from gui.panels.experiments.bias_test import BiasTest
from gui.panels.experiments.bisection import BisectionPanel
from gui.panels.experiments.compare import ComparePanel
from gui.panels.experiments.plan_form import SELECTED, USUAL_SIZES
from gui.panels.experiments.quick_test import QuickTest
from gui.panels.experiments.race import RacePanel
from gui.panels.instances.listing import InstanceList
from gui.studio import Studio


class ExperimentsPage(Page):
    """Receives stored runs' ids to compare, or a `QuickTest`."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.instances = InstanceList(studio)
        self.bias_test = BiasTest(studio, self.instances)
        self.race = RacePanel(studio, self.instances)
        self.compare = ComparePanel(studio)
        self.bisection = BisectionPanel(studio, self.instances)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.bias_test, "Test a bias")
        self.tabs.addTab(self.race, "Race")
        self.tabs.addTab(self.compare, "Compare runs")
        self.tabs.addTab(self.bisection, "Bisection")
        self.set_centre(self.tabs)
        self.add_dock("Instances", self.instances, LEFT, 250)
        self.add_action("&Generate instances…", self.instances.loader.ask_generate, "Ctrl+G")
        self.instances.library.selection_changed.connect(self._use_selection)
        self._use_selection()

    def open_files(self, paths: list[Path]) -> None:
        self.instances.open_files(paths)

    def receive(self, thing: object) -> None:
        if isinstance(thing, list):
            self.tabs.setCurrentWidget(self.compare)
            self.compare.compare(thing)
        elif isinstance(thing, QuickTest):
            self._set_up(thing)
        elif thing == "race":
            self.tabs.setCurrentWidget(self.race)

    def _set_up(self, test: QuickTest) -> None:
        self.tabs.setCurrentWidget(self.bias_test)
        self.bias_test.experiment.select(None)
        if own := test.affordable():
            source, note = SELECTED, "It takes a few minutes."
        elif test.family not in USUAL_SIZES and (own := test.smallest()):
            source, note = SELECTED, "Bisection can take hours for each instance of this size."
        else:
            source = test.family if test.family in USUAL_SIZES else "nk"
            note = "Yours are too large or too few for a quick test, so these are generated."
        self.instances.library.select(own)
        self.bias_test.form.start_from_paper(source, note)

    def _use_selection(self) -> None:
        self.bias_test.form.note.clear()
        has_splits = all("terms" in one.needs for one in self.instances.library.problems())
        self.bias_test.form.show_for(has_splits)
        self.bisection.controls.setVisible(has_splits)
        if len(self.instances.library.selected()) > 1:
            self.bias_test.form.source.select(SELECTED)
