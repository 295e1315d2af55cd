"""The Explore page: start or resume an exploration, with its lattice beside the questions."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from fca.context.context import Context
from fca.context.many_valued import ManyValuedContext
from fca.diagram.figure import figure_of
from fca.diagram.svg import to_svg
from fca.exploration.answers import Question
from gui import dialogs
from gui.page import Page
from gui.panels.exploration.setup_form import ExplorationSetup, SetupForm
from gui.panels.exploration.wizard import Wizard
from gui.panels.lattice.filing import newest_first, user_folder
from gui.panels.lattice.live import LiveLattice
from gui.panels.lattice.opening import Opened, Opener
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, card, column, holder, row, stack
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel, label, tip
from solver.runtime.errors import InputError

if TYPE_CHECKING:
    from fca.exploration.session import Exploration

SUFFIX = ".exploration"
_LONGEST_FILE_NAME = 60
_EXAMPLE = ExplorationSetup(
    None,
    "Triangles",
    items="two equal sides\nthree equal sides\na right angle\nan obtuse angle\nan angle of 60°",
    example="triangle",
)


class ExplorationPage(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._starter = studio.worker(self)
        self._opener = Opener(studio, "explore", self, self._start_from)
        self.lattice = LiveLattice(studio)
        self.wizard = Wizard(studio, self.lattice, amendable=True)
        self.wizard.context_changed.connect(self.lattice.show_context)
        self.wizard.question_changed.connect(self._light)
        self.title = ElidedLabel(role="heading")
        report = "Write rules, examples and notes for people to read"
        tools = (
            button("Report…", report, self._report, "quiet"),
            button("Save as…", "Go on saving to a file of your choice", self._save_as, "quiet"),
            button("Close", "Every answer is saved already", self._show_saved, "quiet"),
        )
        session = card(column(row((self.title, 1), *tools), (self.wizard, 1), spacing=2))
        self._stack = stack(self._beginning(), session)
        strips = JobStrip(self._starter), JobStrip(self._opener.worker)
        self.setCentralWidget(holder(column((self._stack, 1), *strips)))
        self.add_action("New exploration…", self._start_anew, "Ctrl+N")
        self.add_action("Resume from a file…", self._choose_file)
        self._session_actions = [
            self.add_action("Yes", self.wizard.accept, "Alt+Y"),
            self.add_action("No…", self.wizard.refute, "Alt+N"),
            self.add_action("Don't know", self.wizard.skip, "Alt+D"),
            self.add_action("Undo", self.wizard.undo, "Ctrl+Z"),
            self.add_action("Redo", self.wizard.redo, "Ctrl+Shift+Z"),
        ]
        self._show_saved()

    def receive(self, thing: object) -> None:
        if isinstance(thing, Context | ManyValuedContext):
            self.start(ExplorationSetup(thing, thing.name))

    def open_files(self, paths: list[Path]) -> None:
        if paths[0].suffix.lower() in (SUFFIX, ".json"):
            self.resume(paths[0])
        else:
            self._opener.open(paths[0])

    def start(self, setup: ExplorationSetup, problem: str = "") -> None:
        """Ask how to begin; what is turned down comes back with the reason, as it was typed."""
        form = SetupForm(setup)
        if not dialogs.ask_form(self, problem or "A new exploration", form, "Start"):
            return
        setup = form.setup()

        def failed(error: BaseException) -> None:
            if isinstance(error, InputError):
                self.start(setup, str(error))
            else:
                self.studio.show_error(error)

        self._starter.start(
            lambda _: _started(setup), self._begin, failed=failed, message="Starting"
        )

    def resume(self, path: Path) -> None:
        self._starter.start(lambda _: _resumed(path), self._begin, message="Resuming")

    def _beginning(self) -> QWidget:
        columns = [
            Column("Exploration", lambda entry: entry[0].stem),
            Column("Last answered", lambda entry: entry[1], width=160),
        ]
        self.saved = RecordTable(columns, key=lambda entry: entry[0], single=True)
        self.saved.row_activated.connect(lambda entry: self.resume(entry[0]))
        on_selected = row(
            button("Resume", "Go on where you left off", partial(self._on_selected, self.resume)),
            STRETCH,
            button("Delete…", "Delete the selected one", partial(self._on_selected, self._delete)),
        )
        self._saved_state = EmptyState(
            holder(column((self.saved, 1), on_selected)),
            "Nothing to resume yet",
            "An exploration is saved after every answer, and is listed here.",
        )
        beginnings = row(
            button("New exploration…", "From names alone", self._start_anew, "primary"),
            button("From a context…", "Begin with the examples in a file", self._opener.choose),
            button(
                "Try an example", "Sides and angles of triangles", partial(self.start, _EXAMPLE)
            ),
            button("Resume from a file…", "One that was saved elsewhere", self._choose_file),
            STRETCH,
        )
        purpose = (
            "The wizard asks whether a rule always holds. You agree, or give a counterexample. At "
            "the end you have every rule of your subject, and enough examples to refute the rest."
        )
        content = column(
            label("Explore attributes", "title"),
            label(purpose, "muted", wrap=True),
            beginnings,
            (self._saved_state, 1),
            spacing=14,
        )
        return card(row((QWidget(), 1), (content, 4), (QWidget(), 1)), margin=30)

    def _show_saved(self) -> None:
        paths = newest_first(user_folder("explorations"), SUFFIX)
        elsewhere = Path(str(self.studio.settings.value("explore/last", "")))
        if elsewhere.is_file() and elsewhere not in paths:
            paths.insert(0, elsewhere)
        self.saved.set_rows((path, _last_changed(path)) for path in paths)
        self.saved.select(self.saved.rows[:1])
        self._saved_state.set_empty(not paths)
        self._set_exploring(False)

    def _set_exploring(self, exploring: bool) -> None:
        self._stack.setCurrentIndex(int(exploring))
        for action in self._session_actions:
            action.setEnabled(exploring)

    def _on_selected(self, act: Callable[[Path], object]) -> None:
        for path, _ in self.saved.selected():
            act(path)

    def _delete(self, path: Path) -> None:
        if dialogs.confirm(self, f"Delete {path.stem}, with all its answers?", "Delete"):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                self.studio.warn(f"{path}: cannot be deleted: {error.strerror}")
            self._show_saved()

    def _choose_file(self) -> None:
        kinds = f"Explorations (*{SUFFIX} *.json);;All files (*)"
        if path := dialogs.open_file(self, "Resume an exploration", kinds):
            self.studio.note_opened("explore", [path])
            self.resume(path)

    def _start_anew(self) -> None:
        self.start(ExplorationSetup(None))

    def _start_from(self, opened: Opened) -> None:
        self.start(ExplorationSetup(opened.document.table or opened.document.context, opened.title))

    def _begin(self, session: Exploration) -> None:
        self.lattice.clear()
        self.wizard.set_session(session)
        self._name(session)
        self._set_exploring(True)

    def _name(self, session: Exploration) -> None:
        assert session.path
        self.title.setText(session.path.stem)
        self.title.setToolTip(tip(f"Saved after every answer to {session.path}"))
        self.studio.settings.setValue("explore/last", str(session.path))

    def _save_as(self) -> None:
        kinds, session = {SUFFIX: "Exploration"}, self.wizard.session
        if session is None or self.wizard.worker.busy:
            return
        inputs = [path for path in self.studio.inputs if path.suffix.lower() != SUFFIX]
        path = dialogs.save_file(self, "Save the exploration", self.title.text(), kinds, inputs)
        if path and self.studio.attempt(partial(session.save, path), f"Now saving to {path.name}"):
            self._name(session)

    def _report(self) -> None:
        from fca.exploration.report import REPORT_FORMATS, save_report

        session, diagram = self.wizard.session, self.lattice.view.canvas.diagram
        if session is None or self.wizard.worker.busy:
            return
        name, inputs = self.title.text(), [*self.studio.inputs, *filter(None, [session.path])]
        if path := dialogs.save_file(self, "Save a report", name, REPORT_FORMATS, inputs):
            svg = to_svg(figure_of(diagram)) if diagram else ""
            self.studio.attempt(partial(save_report, session, path, svg), f"Saved {path.name}")

    def _light(self, question: Question | None) -> None:
        assert self.wizard.session and self.wizard.standing
        attributes = question.premise if question else None
        if attributes is not None and self.wizard.session.over == "objects":
            attributes = self.wizard.standing.context.intent(attributes)
        self.lattice.highlight(attributes)


def _started(setup: ExplorationSetup) -> Exploration:
    from fca.exploration.session import Exploration

    path = _unused_path(setup.title)
    return Exploration(setup.start(), setup.over, setup.rules(), setup.wording(), path)


def _resumed(path: Path) -> Exploration:
    from fca.exploration.session import Exploration

    return Exploration.load(path)


def _last_changed(path: Path) -> str:
    return f"{datetime.fromtimestamp(path.stat().st_mtime):%Y-%m-%d %H:%M}"


def _unused_path(title: str) -> Path:
    stem = re.sub(r"[^\w ()-]+", "-", title).strip("- ")[:_LONGEST_FILE_NAME] or "exploration"
    folder = user_folder("explorations")
    paths = (folder / f"{stem}{f' {number}' if number > 1 else ''}{SUFFIX}" for number in count(1))
    return next(path for path in paths if not path.exists())
