"""The Experience page: stored runs above, biases below."""

from pathlib import Path

from gui.page import BOTTOM, Page
from gui.panels.experience.biases_panel import BiasesPanel
from gui.panels.experience.runs_panel import RunsPanel
from gui.studio import Studio
from solver.store.biases import BiasRow


class ExperiencePage(Page):
    """Receives a `BiasRow` to show."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.runs = RunsPanel(studio)
        self.biases = BiasesPanel(studio, self.runs.chosen)
        self.set_centre(self.runs)
        self._biases_dock = self.add_dock("Biases", self.biases, BOTTOM, 320)
        self.add_action("&Find runs", self.runs.filter.setFocus, "Ctrl+F")
        self.add_action("&Undo the last deletion of runs", self.runs.undo_delete, "Ctrl+Z")
        self.add_action("&Import biases…", self.biases.do.ask_import)
        self.add_action("&Refresh", studio.workspace_changed.emit, "F5")

    def open_files(self, paths: list[Path]) -> None:
        self.biases.do.import_files(paths)

    def receive(self, thing: object) -> None:
        if isinstance(thing, BiasRow):
            self._biases_dock.show()
            self.biases.show_bias(thing)
