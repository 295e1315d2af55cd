"""The File menu's projects. Each has a window of its own, so no work ever changes workspace."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from gui import dialogs
from gui.memory import MOST_RECENT, keep, preferences, project_settings, recall
from gui.studio import project_name
from gui.widgets.text import counted
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.store.location import check_workspace, named_path, usual_path

if TYPE_CHECKING:
    from gui.window import MainWindow

KINDS = {".db": "hBOA Studio project"}
RECENT, LAST = "projects/recent", "projects/last"
# Pixels by which a second window leaves the first in sight.
CASCADE = QPoint(32, 32)

# Python would collect a window that nothing else refers to.
_opened: list["MainWindow"] = []


def first_window(make: Callable[[Path], "MainWindow"], db: Path | None) -> "MainWindow":
    """On the workspace that --db or HBOA_STUDIO_DB names, or else on the one last chosen."""
    path = named_path(db) or Path(recall(preferences(), LAST, "") or usual_path())
    try:
        if not named_path(db) and path != usual_path():
            _check(path)
    except InputError as error:
        window = _kept(make(usual_path()))
        window.studio.warn(f"{error}. This is the default project instead.")
        return window
    return _kept(make(path))


def _kept(window: "MainWindow") -> "MainWindow":
    _opened.append(window)
    window.closed.connect(window.deleteLater)
    window.destroyed.connect(lambda: _opened.remove(window))
    return window


class Projects(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._studio = window, window.studio
        self.opener, self.copier = self._studio.worker(self), self._studio.worker(self)
        self.recent_menu = QMenu("Recent pro&jects", window)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self._note_recent(self._studio.path)

    def fill(self, menu: QMenu) -> None:
        menu.addAction("&New project…", self._new)
        menu.addAction("Open &project…", self._choose)
        menu.addMenu(self.recent_menu)
        menu.addAction("Project no&tes", partial(self._studio.open, "home", "notes"))
        menu.addAction("Save a &copy…", QKeySequence("Ctrl+Alt+S"), self._save_copy)

    def open(self, path: Path) -> None:
        self.opener.start(lambda _: _check(path), lambda _: self._switch(path), message="Opening")

    def _new(self) -> None:
        def create(path: Path, _progress: Progress) -> None:
            from solver.operations.projects import create_project

            create_project(path)
            # Those of an earlier project of the same name.
            project_settings(path).clear()

        if path := self._ask_for_file("Make a project", "project"):
            self.opener.start(partial(create, path), lambda _: self._switch(path))

    def _choose(self) -> None:
        kinds = "hBOA Studio projects (*.db);;All files (*)"
        if path := dialogs.open_file(self._window, "Open a project", kinds):
            self.open(path)

    def _switch(self, path: Path) -> None:
        old, kind = self._window, type(self._window)
        window = next((one for one in kind.all_open() if _is_same(one.studio.path, path)), None)
        if window is None:
            stays = old.is_working()
            # Closing the last window would end the program.
            QApplication.setQuitOnLastWindowClosed(False)
            may_go_on = stays or old.close()
            QApplication.setQuitOnLastWindowClosed(True)
            if not may_go_on:
                return
            window = _kept(kind(path.absolute()))
            window.show()
            if stays:
                window.move(old.pos() + CASCADE)
                name = project_name(self._studio.path)
                window.studio.notify(f"“{name}” is still at work, so it keeps its own window.")
        keep(window.studio.preferences, LAST, str(window.studio.path))
        window.raise_()
        window.activateWindow()

    def _save_copy(self) -> None:
        def copy(path: Path, progress: Progress) -> list[InputError]:
            from solver.operations.projects import save_copy

            self._studio.writer.wait()
            return save_copy(self._studio.workspace(), path, progress)

        def tell(path: Path, faults: list[InputError]) -> None:
            if faults:
                text = f"Saved {path.name}, without {counted(len(faults), 'listed file')}."
                self._studio.warn(f"{text} {faults[0]}", "\n".join(map(str, faults)))
            else:
                self._studio.notify(f"Saved {path.name}. Send any functions' files along with it.")

        name = f"{project_name(self._studio.path)} {time.strftime('%Y-%m-%d')}"
        if self.copier.busy:
            self._studio.notify("A copy is still being saved.")
        elif path := self._ask_for_file("Save a copy of this project", name):
            from gui.panels.instances.library import InstanceLibrary

            # It hands the workspace any list that version 0.2 kept.
            InstanceLibrary.of(self._studio)
            self.copier.start(partial(copy, path), partial(tell, path), message="Copying")

    def _ask_for_file(self, title: str, name: str) -> Path | None:
        return dialogs.save_file(self._window, title, name, KINDS, self._studio.inputs)

    def _recent(self) -> list[Path]:
        return [Path(str(name)) for name in recall(self._studio.preferences, RECENT, [])]

    def _note_recent(self, path: Path) -> None:
        paths = dict.fromkeys([path, *self._recent()])
        keep(self._studio.preferences, RECENT, [str(one) for one in paths][:MOST_RECENT])

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for path in dict.fromkeys([*self._recent(), usual_path()]):
            wording = project_name(path) if path == usual_path() else str(path)
            action = self.recent_menu.addAction(wording.replace("&", "&&"))
            action.setEnabled(path != self._studio.path)
            action.triggered.connect(lambda _checked=False, path=path: self.open(path))


def _check(path: Path) -> None:
    """Raises `InputError` for a file that cannot be opened. Only the default one is ever made."""
    from solver.store.workspace import Workspace

    if path != usual_path():
        check_workspace(path)
    Workspace(path).close()


def _is_same(first: Path, second: Path) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)
