"""Bringing results and features into studies: from files, and from COCO's archive."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from fca.advisor.performance.coco_archive import CocoArchive, DataSet
from fca.advisor.performance.layout import TableHints
from fca.advisor.performance.preview import Preview, SortedFiles, sort_files
from fca.advisor.performance.results import Imported
from fca.advisor.studies import Studies
from gui import dialogs
from gui.panels.advisor.archive_form import ask_for_data_sets
from gui.panels.advisor.model import StudyModel
from gui.panels.advisor.table_form import ask_how_to_read
from gui.studio import Studio
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column
from gui.widgets.text import counted
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.tables.reading import TABLE_SUFFIXES, read_table
from solver.tables.workbooks import AmbiguousSheet

_TABLES = " ".join(f"*{suffix}" for suffix in TABLE_SUFFIXES)
TABLE_KINDS = f"Tables ({_TABLES});;All files (*)"
KINDS = f"Results ({_TABLES} *.tgz *.gz *.bz2 *.xz *.tar *.zip *.info *.json *.arff);;All files (*)"

# A table, how to read it, and its study.
Reading = tuple[Preview, TableHints, str]


class Importer(QWidget):
    """Shows only its progress. Files that arrive during an import wait for their turn."""

    # What was imported, once it is in the study that the model shows.
    imported = Signal(object)

    def __init__(self, model: StudyModel) -> None:
        super().__init__()
        self._model, self._studio = model, model.studio
        self._worker = self._studio.worker(self)
        self._waiting: list[tuple[list[Path], str | None]] = []
        self._is_asking = False
        # Later, since the end of a job may start its sequel or a dialog.
        self._worker.busy_changed.connect(self._take_next, Qt.ConnectionType.QueuedConnection)
        self.setLayout(column(JobStrip(self._worker)))

    def ask_for_files(self, study: str | None = None) -> None:
        self.import_paths(dialogs.open_files(self, "Import results", KINDS), study)

    def ask_for_folder(self, study: str | None = None) -> None:
        if folder := dialogs.open_folder(self, "Import a folder of results"):
            self.import_paths([folder], study)

    def ask_for_features(self) -> None:
        title = "Add features: a row a problem, a column a feature"
        if path := dialogs.open_file(self, title, TABLE_KINDS):
            self._add_features(path)

    def ask_for_archive(self, study: str | None = None) -> None:
        if self._worker.busy:
            self._studio.notify("An import is running. Wait for it, or stop it first.")
            return
        archive = CocoArchive()
        listed = partial(self._download, archive, study)
        self._worker.start(archive.data_sets, listed, message="Listing COCO's archive")

    def import_paths(self, paths: Sequence[Path], study: str | None = None) -> None:
        """Into `study`, or else into one that fits them."""
        if paths:
            self._studio.note_opened("advise", paths)
            self._waiting.append(([*paths], study))
            self._take_next()

    def _take_next(self) -> None:
        if self._waiting and not self._worker.busy and not self._is_asking:
            self._sort(*self._waiting.pop(0), {})

    def _sort(self, paths: list[Path], study: str | None, sheets: dict[Path, str]) -> None:
        ask = partial(self._ask_about, paths, study, sheets)
        self._worker.start(partial(sort_files, paths, sheets), ask, message="Reading")

    def _ask_about(
        self, paths: list[Path], study: str | None, sheets: dict[Path, str], files: SortedFiles
    ) -> None:
        self._is_asking = True
        try:
            for error in files.imported.failures:
                if isinstance(error, AmbiguousSheet) and error.file in paths:
                    if sheet := self._ask_for_sheet(error, "results"):
                        self._sort(paths, study, sheets | {Path(error.file or ""): sheet})
                    return
            readings: list[Reading] = []
            for preview in files.previews:
                home = readings[-1][2] if readings else study
                if not (answer := ask_how_to_read(self, self._model, preview, home)):
                    return
                readings.append((preview, *answer))
            job = partial(_keep, self._studio, files, readings, study)
            self._worker.start(job, self._report, message="Importing")
        finally:
            self._is_asking = False
            self._take_next()

    def _ask_for_sheet(self, error: AmbiguousSheet, what: str) -> str | None:
        question = f"Which sheet of {Path(error.file or '').name} has the {what}?"
        return dialogs.choose(self, question, error.options)

    def _add_features(self, path: Path, sheet: str | None = None) -> None:
        study = self._model.name

        def add(_progress: Progress) -> tuple[Imported, str | None]:
            studies = Studies(self._studio.workspace())
            return Imported(), studies.add_features(read_table(path, sheet=sheet), study)

        def failed(error: BaseException) -> None:
            if not isinstance(error, AmbiguousSheet):
                self._studio.show_error(error)
            elif chosen := self._ask_for_sheet(error, "features"):
                self._add_features(path, chosen)

        self._worker.start(add, self._report, failed=failed, message="Adding features")

    def _download(self, archive: CocoArchive, study: str | None, listed: list[DataSet]) -> None:
        def download(progress: Progress) -> tuple[Imported, str | None]:
            files = sort_files(archive.download(chosen, progress), {}, progress)
            return _keep(self._studio, files, [], study, progress)

        if chosen := ask_for_data_sets(self, archive, listed):
            self._worker.start(download, self._report, message="Downloading")

    def _report(self, outcome: tuple[Imported, str | None]) -> None:
        imported, study = outcome
        if len(failures := [*map(str, imported.failures)]) == 1:
            self._studio.warn(failures[0])
        elif failures:
            self._studio.warn(f"{len(failures)} files could not be read.", "\n".join(failures))
        if study is None:
            return
        parts, notes = imported.parts, imported.notes
        what = parts[0].summary if len(parts) == 1 else counted(len(parts), "source")
        skipped = sum(note.skipped for note in notes)
        doubts = f" Skipped: {skipped:,}. Counted with a note: {len(notes) - skipped:,}."
        offer = ("Show notes", partial(list_notes, self, imported)) if notes else None
        self._studio.notify(
            f"Added to {study}: {what if parts else 'features'}.{doubts * bool(notes)}", offer
        )
        self._model.show_study(study)
        self.imported.emit(imported)


def list_notes(parent: QWidget, imported: Imported) -> None:
    lines = [
        f"{note.verdict}: {note._replace(file=note.file.removeprefix(f'{part.origin}/'))}"
        for part in imported.parts
        for note in sorted(part.notes, key=lambda note: not note.skipped)
    ]
    dialogs.show_text(parent, "Skipped and inconsistent runs", "\n".join(lines))


def _keep(
    studio: Studio, files: SortedFiles, readings: list[Reading], study: str | None, _: Progress
) -> tuple[Imported, str | None]:
    """All that was read, and the last study added to."""
    imported = files.imported
    groups = [(Imported([*imported.parts]), study)] * bool(imported.parts)
    groups += [(Imported([preview.read(hints)]), home) for preview, hints, home in readings]
    imported.parts = [part for group, _ in groups for part in group.parts]
    studies = Studies(studio.workspace())
    homes = [name for group, home in groups for name in studies.keep(group, home)]
    for table in files.descriptions:
        try:
            homes.append(studies.add_features(table, must_match=True))
        except InputError as error:
            imported.failures.append(error)
    return imported, homes[-1] if homes else None
