"""Where the benchmark results come from: importing, measuring and removing them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from fca.advisor.performance.importing import Imported, Results, import_results
from fca.advisor.performance.library import Library
from gui import dialogs
from gui.panels.advisor.measuring import ask_for_benchmark
from gui.panels.advisor.model import Model, Snapshot
from gui.widgets.controls import button, menu_button
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, counted, label
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace

KINDS = (
    "Benchmark results (*.tgz *.gz *.bz2 *.xz *.tar *.zip *.csv *.tsv *.info *.json *.arff)"
    ";;All files (*)"
)


class SourcesPanel(QWidget):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model, self._studio = model, model.studio
        self._importer = self._studio.worker(self)
        self._measurer = self._studio.worker(self)
        self._waiting: list[Path] = []
        self._built_in: Results | None = None
        self._just_added = ""
        self.table = RecordTable(
            [
                Column("Name", lambda part: part.name, "The built-in results, and those you added"),
                Column(
                    "Notes",
                    lambda part: len(part.notes) or None,
                    "How many runs or files were skipped or inconsistent",
                    numeric=True,
                    width=64,
                ),
            ],
            key=lambda part: part.name,
            single=True,
        )
        self.add_button = menu_button(
            "Add results",
            "Import COCO, IOHprofiler, ASlib or CSV results, or measure an optimiser on BBOB. "
            "You can also drop files and folders on the window.",
            {
                "Import files or archives…": self.ask_for_files,
                "Import a folder…": self.ask_for_folder,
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
                JobStrip(self._importer),
                JobStrip(self._measurer),
                spacing=6,
            )
        )
        self.table.selection_changed.connect(self._show_selected)
        self._importer.busy_changed.connect(self._import_waiting)

    @property
    def selected(self) -> Results | None:
        return next(iter(self.table.selected()), None)

    def show_knowledge(self, snapshot: Snapshot) -> None:
        self._built_in = snapshot.built_in
        self.table.set_rows([snapshot.built_in, *snapshot.imported.parts])
        added = [part for part in snapshot.imported.parts if part.name == self._just_added]
        if added or not self.selected:
            self._just_added = ""
            self.table.updateGeometries()  # So that it can scroll to a new last row.
            self.table.select(added or [snapshot.built_in])
        self._show_selected()

    def ask_for_files(self) -> None:
        self.import_paths(dialogs.open_files(self, "Import benchmark results", KINDS))

    def ask_for_folder(self) -> None:
        if folder := dialogs.open_folder(self, "Import a folder of benchmark results"):
            self.import_paths([folder])

    def import_paths(self, paths: Sequence[Path]) -> None:
        self._waiting += paths
        self._import_waiting()

    def _import_waiting(self) -> None:
        if self._waiting and not self._importer.busy:
            paths, self._waiting = self._waiting, []
            job = partial(_import, self._studio.db, paths)
            self._importer.start(job, self._imported, message="Importing")

    def _imported(self, outcome: tuple[Imported, list[str]]) -> None:
        imported, names = outcome
        if len(failures := [*map(str, imported.failures)]) == 1:
            self._studio.warn(failures[0])
        elif failures:
            self._studio.warn(f"{len(failures)} files could not be read.", "\n".join(failures))
        if names:
            what = imported.parts[0].summary if len(names) == 1 else counted(len(names), "source")
            notes = imported.notes
            skipped = sum(note.skipped for note in notes)
            doubts = f" Skipped: {skipped:,}. Counted with a note: {len(notes) - skipped:,}."
            offer = ("Show notes", partial(self._list_notes, imported)) if notes else None
            self._studio.notify(f"Imported {what}.{doubts * bool(notes)}", offer)
            self._added(names[-1])

    def _measure(self, own: bool) -> None:
        if self._measurer.busy:
            self._studio.notify("A benchmark is running. Wait for it, or stop it first.")
        elif job := ask_for_benchmark(self, self._studio, own):
            self._measurer.start(job, self._added, message="Starting the benchmark")

    def _added(self, name: str) -> None:
        self._just_added = name
        self._model.reload()

    def _show_selected(self) -> None:
        part = self.selected
        pointer = ": see the Evaluation tab" if part and part.scenarios else ""
        self.summary.setText(part.summary + pointer if part else "")
        self.notes_button.setEnabled(bool(part and part.notes))
        self.remove_button.setEnabled(part is not None and part is not self._built_in)

    def _show_notes(self) -> None:
        if self.selected:
            self._list_notes(Imported([self.selected]))

    def _list_notes(self, imported: Imported) -> None:
        lines = [
            f"{note.verdict}: {note._replace(file=_below(part, note.file))}"
            for part in imported.parts
            for note in sorted(part.notes, key=lambda note: not note.skipped)
        ]
        dialogs.show_text(self, "Skipped and inconsistent runs", "\n".join(lines))

    def _remove(self) -> None:
        if part := self.selected:
            self.remove_button.setEnabled(False)
            restore = partial(self._model.save, lambda space: Library(space).add_results(part))
            tell = partial(self._studio.notify, f"Removed {part.name}.", ("Undo", restore))
            self._model.save(lambda space: Library(space).remove(part.name), then=tell)


def _import(db: Path | None, paths: list[Path], progress: Progress) -> tuple[Imported, list[str]]:
    imported = import_results(paths, progress)
    with Workspace(db) as workspace:
        return imported, Library(workspace).add(imported)


def _below(part: Results, file: str) -> str:
    return file.removeprefix(f"{part.origin}/") if part.origin else file
