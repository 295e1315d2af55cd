"""The list of open instances, from which the user selects what to work on."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.editing import Editor
from gui.panels.instances.function_form import ask_function, open_function
from gui.panels.instances.library import InstanceLibrary
from gui.panels.instances.loading import Loader
from gui.studio import Studio
from gui.widgets.controls import button, menu_button, text_field
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import counted
from resources import FOLDER
from solver.calling.files import is_function_reference
from solver.operations.functions import FunctionInstance, read_variables
from solver.operations.sources import OpenInstance, examples
from solver.problems.problem import Problem
from solver.problems.readers import save_problem
from solver.runtime.errors import InputError

EXAMPLE_FUNCTION = FOLDER / "functions" / "decay.py"
COLUMNS = (
    Column("Instance", lambda one: one.problem.name, "Hold Ctrl or Shift to select several"),
    Column("Size", lambda one: one.problem.shown, "Its variables", numeric=True),
)


class InstanceList(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.library = library = InstanceLibrary.of(studio)
        self._editor = Editor(studio, self)
        self.loader = Loader(studio, self, library.add)
        self.table = RecordTable(COLUMNS, key=lambda one: one.key)
        # Instances in a folder differ at the end of their names.
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.filter = text_field("Filter", "Show and select the instances whose name has this text")
        self.filter.setClearButtonEnabled(True)
        sources: dict[str, Callable[[], object]] = {
            "Files…": self.choose_files,
            "A folder…": self.loader.choose_folder,
            "A Python function…": self.choose_function,
            "A program…": partial(self._open_function, None),
            "The examples": partial(self.loader.read, examples()),
            "An example function": partial(studio.attempt, self.open_example_function),
        }
        edits: dict[str, Callable[[], object]] = {
            "Select all": self.table.selectAll,
            "Remove from this list": self._remove,
            "Change a function's variables or goal…": self._edit_function,
            "Save as JSON…": partial(library.when_current, self._save),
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
        strips = map(JobStrip, (self.loader.worker, library.restorer, library.reader))
        self.setLayout(column(buttons, *strips, (self.state, 1)))
        self.table.on_delete_key(self._remove)
        self.table.selection_changed.connect(self._pass_selection)
        self.filter.textChanged.connect(self._apply_filter)
        library.changed.connect(self._follow)
        library.selection_changed.connect(self._follow_selection)
        self._follow()

    def open_files(self, paths: list[Path]) -> None:
        self.library.skip_examples()
        programs = [path for path in paths if is_function_reference(path)]
        self.loader.read([path for path in paths if path not in programs])
        # Beside instances, a Python file is more likely the script that made them.
        for path in programs if len(programs) == len(paths) else ():
            self._studio.attempt(partial(self._open_function, path))

    def choose_files(self) -> None:
        self._open_chosen(dialogs.open_files(self, "Open instances"))

    def choose_function(self) -> None:
        if path := dialogs.open_file(self, "Open a Python file", "Python files (*.py *.pyw)"):
            self._open_chosen([path])

    def open_example_function(self) -> None:
        reference, table = f"{EXAMPLE_FUNCTION}:misfit", EXAMPLE_FUNCTION.with_suffix(".csv")
        fit = FunctionInstance(reference=reference, variables=read_variables(table), sense="min")
        self.library.add([open_function(fit)])

    def selected(self) -> list[Problem]:
        """For work that needs an instance's terms."""
        problems = self.library.problems()
        if other := next((one for one in problems if one.counts_calls), None):
            raise InputError(f"{other.name} is a function; this works on instances only.")
        return [one.known_terms for one in problems]

    def _open_chosen(self, paths: list[Path]) -> None:
        self._studio.note_opened("solve", paths)
        self.open_files(paths)

    def _open_function(self, file: Path | None) -> None:
        """A function that is listed under another folder, as a colleague's is, lends its fields."""
        listed = (*self.library.instances.values(), *self.library.selected())
        own = self.library.consent.given()
        moved = {one.key: one.source.moved_to(file) for one in listed if file and one.is_outline}
        earlier = [one.source.function for one in listed if one.source.signature in own]
        if opened := ask_function(
            self, self._studio, file, [*filter(None, moved.values()), *earlier]
        ):
            reference = opened.source.function["reference"]
            same = [key for key, one in moved.items() if one.get("reference") == reference]
            self.library.remove(same)
            self.library.add([opened])

    def _edit_function(self) -> None:
        sources = [one.source for one in self.library.selected() if one.source.function]
        if not sources:
            self._studio.notify("Select a function or a program first.")
        elif self.library.consent.ask(self, sources):
            self._studio.attempt(partial(self._open_function, sources[0].python_file))

    def _matching(self) -> list[OpenInstance]:
        words, instances = self.filter.text().lower().split(), self.library.instances.values()
        return [one for one in instances if all(word in one.problem.name.lower() for word in words)]

    def _follow(self) -> None:
        with QSignalBlocker(self.table):
            self.table.set_rows(self._matching())
            self.table.select(self.library.selected())
        self.state.set_empty(not self.library.instances)

    def _follow_selection(self) -> None:
        """The filter never hides what is selected."""
        if not set(self.library.selected()) <= set(self.table.rows):
            with QSignalBlocker(self.filter):
                self.filter.clear()
        if self.library.selected() != self.table.selected():
            self._follow()
            for first in self.library.selected()[:1]:
                self.table.reveal(first)

    def _pass_selection(self) -> None:
        self.library.select(one.key for one in self.table.selected())

    def _apply_filter(self, text: str) -> None:
        self._follow()
        if text:
            self.library.select(one.key for one in self.table.rows)

    def _chosen(self) -> list[OpenInstance]:
        if not (instances := self.library.selected()):
            self._studio.notify("Select an instance first.")
        return instances

    def _remove(self) -> None:
        if gone := self._chosen():
            self.library.remove(one.key for one in gone)
            undo = ("Undo", partial(self.library.add, gone))
            self._studio.notify(f"Removed {counted(len(gone), 'instance')} from the list.", undo)

    def _save(self) -> None:
        problems = self.selected() if self._chosen() else []
        targets: dict[Path, Problem] = {}
        if len(problems) == 1:
            name, kinds = problems[0].name, {".json": "hBOA Studio instance"}
            if path := dialogs.save_file(
                self, "Save the instance", name, kinds, self._studio.inputs
            ):
                targets = {path: problems[0]}
        elif problems and (folder := dialogs.open_folder(self, "Save the instances in")):
            for problem in problems:
                targets[_free_path(folder, problem.name, targets)] = problem
        if targets:
            self._editor.run(partial(_save_all, targets))

    def _attach_distances(self) -> None:
        if self._chosen() and (path := dialogs.open_file(self, "Open a matrix of distances")):
            self._change(lambda _: {"distance_file": str(path.resolve())})

    def _switch_sense(self) -> None:
        if any(one.problem.family not in ("qubo", "quadratic") for one in self._chosen()):
            self._studio.warn("Only a QUBO can be either minimised or maximised.")
        else:
            self._change(lambda one: {"is_reversed": not one.source.is_reversed})

    def _change(self, changes: Callable[[OpenInstance], dict[str, Any]]) -> None:
        chosen = self.library.selected()
        if self.library.consent.ask(self, (one.source for one in chosen)):
            self.library.reload({one.key: replace(one.source, **changes(one)) for one in chosen})


def _save_all(targets: dict[Path, Problem], _workspace: object, _progress: object) -> str:
    for path, problem in targets.items():
        save_problem(problem, path)
    return f"Saved {counted(len(targets), 'instance')}."


def _free_path(folder: Path, name: str, planned: dict[Path, Problem]) -> Path:
    """Saving several never replaces a file."""
    path, copy = folder / f"{name}.json", 1
    while path in planned or path.exists():
        copy += 1
        path = folder / f"{name} ({copy}).json"
    return path
