"""A list of open instances, from which the user selects what to work on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.editing import Editor
from gui.panels.loading import Loader
from gui.studio import Studio
from gui.widgets.controls import button, menu_button, text_field
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import counted
from solver.problems.examples import example_files
from solver.problems.problem import Problem
from solver.problems.readers import read_distances, save_problem
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Entry:
    key: str
    problem: Problem


COLUMNS = (
    Column("Instance", lambda entry: entry.problem.name, "Hold Ctrl or Shift to select several"),
    Column("Size", lambda entry: entry.problem.size, "Binary variables", numeric=True, width=60),
)


class InstanceList(QWidget):
    selection_changed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._entries: dict[str, Entry] = {}
        self._worker = studio.worker(self)
        self._editor = Editor(studio, self)
        self.loader = Loader(studio, self, self.add)
        self.table = RecordTable(COLUMNS, key=lambda entry: entry.key)
        # Instances in a folder differ at the end of their names.
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.selection_changed.connect(self.selection_changed)
        self.filter = text_field("Filter", "Show and select the instances whose name has this text")
        self.filter.setClearButtonEnabled(True)
        self.filter.textChanged.connect(self._apply_filter)
        sources = {
            "Files…": self.loader.choose_files,
            "A folder…": self.loader.choose_folder,
            "The examples": self.open_examples,
        }
        edits: dict[str, Callable[[], object]] = {
            "Select all": self.table.selectAll,
            "Remove from this list": self._remove,
            "Save as JSON…": self._save,
            "Use a distance matrix…": self._attach_distances,
            "Switch a QUBO between minimise and maximise": self._switch_sense,
        }
        buttons = row(
            menu_button("Open", "Open instance files; you can also drop them here", sources),
            button("Generate…", "Make random instances", self.loader.ask_generate),
            STRETCH,
        )
        more = menu_button("Edit", "Change the selected instances", edits, "quiet")
        listing = holder(column(row(self.filter, more, spacing=2), self.table))
        self.state = EmptyState(
            listing, "No instances yet", "Drop files or a folder here, open some, or generate them."
        )
        self.setLayout(column(buttons, JobStrip(self.loader.worker), (self.state, 1)))
        self.table.on_delete_key(self._remove)

    def selected(self) -> list[Problem]:
        return [entry.problem for entry in self.table.selected()]

    def problems(self) -> list[tuple[str, Problem]]:
        """Every open instance, after its key, whatever the filter hides."""
        return [(key, entry.problem) for key, entry in self._entries.items()]

    def open_examples(self) -> None:
        self.loader.read(example_files())

    def add(self, problems: dict[str, Problem]) -> None:
        """List and select these instances; one opened again replaces its earlier self."""
        added = {key: Entry(key, problem) for key, problem in problems.items()}
        self._entries |= added
        self.table.blockSignals(True)
        self.filter.clear()
        self._refill()
        self.table.select(added.values())
        self.table.blockSignals(False)
        self.selection_changed.emit()

    def _refill(self) -> None:
        words = self.filter.text().lower().split()
        self.table.set_rows(
            entry
            for entry in self._entries.values()
            if all(word in entry.problem.name.lower() for word in words)
        )
        self.state.set_empty(not self._entries)

    def _apply_filter(self, text: str) -> None:
        self._refill()
        if text:
            self.table.selectAll()

    def _chosen(self) -> list[Entry]:
        if not (entries := self.table.selected()):
            self._studio.notify("Select an instance first.")
        return entries

    def _remove(self) -> None:
        for entry in self._chosen():
            del self._entries[entry.key]
        self._refill()

    def _save(self) -> None:
        problems = [entry.problem for entry in self._chosen()]
        targets: dict[Path, Problem] = {}
        if len(problems) == 1:
            kinds = {".json": "hBOA Studio instance"}
            if path := dialogs.save_file(self, "Save the instance", problems[0].name, kinds):
                targets = {path: problems[0]}
        elif problems and (folder := dialogs.open_folder(self, "Save the instances in")):
            for problem in problems:
                targets[_free_path(folder, problem.name, targets)] = problem
        if targets:
            self._editor.run(partial(_save_all, targets))

    def _attach_distances(self) -> None:
        entries = self._chosen()
        if entries and (path := dialogs.open_file(self, "Open a matrix of distances")):
            self._worker.start(partial(_with_distances, entries, path), self.add)

    def _switch_sense(self) -> None:
        entries = self._chosen()
        if any(entry.problem.family != "qubo" for entry in entries):
            self._studio.warn("Only a QUBO can be either minimised or maximised.")
        elif entries:
            self.add({entry.key: _reversed(entry.problem) for entry in entries})


def _save_all(targets: dict[Path, Problem], workspace: Workspace, _progress: object) -> str:
    for path, problem in targets.items():
        save_problem(problem, path)
    return f"Saved {counted(len(targets), 'instance')}."


def _reversed(problem: Problem) -> Problem:
    return replace(problem, sense="min" if problem.sense == "max" else "max", optimum=None)


def _with_distances(entries: list[Entry], path: Path, _progress: object) -> dict[str, Problem]:
    sizes = {entry.problem.size for entry in entries}
    if len(sizes) > 1:
        raise InputError("One matrix of distances fits only instances of one size.")
    matrix = read_distances(path, sizes.pop())
    return {entry.key: replace(entry.problem, distances=matrix) for entry in entries}


def _free_path(folder: Path, name: str, planned: dict[Path, Problem]) -> Path:
    """Saving several never replaces a file."""
    path, copy = folder / f"{name}.json", 1
    while path in planned or path.exists():
        copy += 1
        path = folder / f"{name} ({copy}).json"
    return path
