"""Where a study's results come from: importing, measuring and removing them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from fca.advisor.performance.library import BBOB, RACES, TRIALS
from fca.advisor.performance.results import Imported, Results
from fca.advisor.studies import Study
from gui.panels.advisor.importer import Importer, list_notes
from gui.panels.advisor.measuring import ask_for_benchmark
from gui.panels.advisor.model import StudyModel
from gui.widgets.controls import button, menu_button
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, label

NOTES = "How many runs or files were skipped or inconsistent"
COLUMNS = (
    Column("Name", lambda part: part.name, "Where the study's results come from"),
    Column("Notes", lambda part: len(part.notes) or None, NOTES, numeric=True, width=64),
)


class SourcesPanel(QWidget):
    def __init__(self, model: StudyModel) -> None:
        super().__init__()
        self._model, self._studio = model, model.studio
        self._measurer = self._studio.worker(self)
        self._study: Study | None = None
        self.table = RecordTable(COLUMNS, key=lambda part: part.name, single=True)
        self.add_button = menu_button(
            "Add results",
            "Add more results to this study",
            {
                "Import files or archives…": partial(self._import, Importer.ask_for_files),
                "Import a folder…": partial(self._import, Importer.ask_for_folder),
                "Download from COCO's archive…": partial(self._import, Importer.ask_for_archive),
                "Benchmark your own optimiser…": partial(self._measure, own=True),
                "Measure the built-in optimisers again…": partial(self._measure, own=False),
            },
            "primary",
        )
        self.summary = ElidedLabel(role="muted")
        self.notes_button = button(
            "Show notes", "List each skipped or inconsistent run, and why", self._show_notes
        )
        self.remove_button = button("Remove", "Take these results out", self._remove)
        self.setLayout(
            column(
                row(label("Sources", "heading"), STRETCH, self.add_button),
                (self.table, 1),
                self.summary,
                row(self.notes_button, self.remove_button, STRETCH),
                JobStrip(self._measurer),
                spacing=6,
            )
        )
        self.table.selection_changed.connect(self._show_selected)

    @property
    def selected(self) -> Results | None:
        return next(iter(self.table.selected()), None)

    def show_study(self, study: Study) -> None:
        self._study, earlier = study, {part.name for part in self.table.rows}
        self.table.set_rows(study.sources)
        added = [part for part in study.sources if part.name not in earlier]
        if added or not self.selected:
            self.table.updateGeometries()  # So that it can scroll to a new last row.
            self.table.select((added or study.sources)[-1:])
        download, *measure = self.add_button.menu().actions()[2:]
        download.setVisible(study.knowledge.on_bbob or not study.sources)
        for action in measure:
            action.setVisible(study.name == BBOB)
        self.add_button.setEnabled(study.name not in (RACES, TRIALS))
        self._show_selected()

    def _import(self, ask: Callable[[Importer, str | None], None]) -> None:
        # What is not on BBOB's functions finds a study of its own.
        self._model.import_requested.emit(
            ask, None if self._model.name == BBOB else self._model.name
        )

    def _measure(self, own: bool) -> None:
        if self._measurer.busy:
            self._studio.notify("A benchmark is running. Wait for it, or stop it first.")
        elif job := ask_for_benchmark(self, self._studio, own):
            self._measurer.start(
                job, lambda _: self._model.reload(), message="Starting the benchmark"
            )

    def _show_selected(self) -> None:
        part = self.selected
        self.summary.setText(part.summary if part else "")
        self.notes_button.setEnabled(bool(part and part.notes))
        added = self._study.imported.parts if self._study else ()
        self.remove_button.setEnabled(any(part is each for each in added))

    def _show_notes(self) -> None:
        if self.selected:
            list_notes(self, Imported([self.selected]))

    def _remove(self) -> None:
        if (part := self.selected) and self._study:
            self.remove_button.setEnabled(False)
            save = partial(self._model.save, study=self._study.name)
            restore = partial(save, lambda library: library.add_results(part))
            tell = partial(self._studio.notify, f"Removed {part.name}.", ("Undo", restore))
            save(lambda library: library.remove(part.name), then=tell)
