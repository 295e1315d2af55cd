"""What a page may ask of the window around it."""

import threading
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.memory import RecentFiles, preferences, project_settings
from gui.workers import Worker, importing
from gui.writing import Writer
from solver.runtime.errors import InputError
from solver.store.location import is_read_only, named_path, usual_path
from solver.tables.saving import save_csv

if TYPE_CHECKING:
    from solver.store.workspace import Workspace

MessageButton = tuple[str, Callable[[], object]]


def project_name(path: Path) -> str:
    return "Default project" if path == usual_path() else path.stem


class Studio(QObject):
    # (text, offer or None) and (text, details)
    noticed = Signal(str, object)
    warned = Signal(str, str)
    # The user tries again, so the page's warning is out of date.
    retried = Signal()
    page_requested = Signal(str, object)
    # Emit after storing or deleting something that another page lists.
    workspace_changed = Signal()

    def __init__(self, db: Path | None, parent: QObject) -> None:
        super().__init__(parent)
        self.path = named_path(db) or usual_path()
        self.is_read_only = is_read_only(self.path)
        self._workspace: Workspace | None = None
        self._opening = threading.Lock()
        self.preferences, self.settings = preferences(), project_settings(self.path)
        self.writer = Writer(self)
        self.writer.failed.connect(self.show_error)
        self.recent = RecentFiles(self.settings, self)
        # Every file that was opened in this session: give them to `dialogs.save_file`.
        self.inputs: set[Path] = set()
        self._failed_worker: int | None = None

    def workspace(self) -> "Workspace":
        """The one open workspace. Use it in jobs: another program may keep it waiting."""
        with self._opening:
            if not self._workspace:
                with importing:
                    from solver.store.workspace import Workspace
                self._workspace = Workspace(self.path)
            return self._workspace

    def close(self) -> None:
        self.writer.wait()
        self.preferences.sync()
        self.settings.sync()
        if self._workspace:
            self._workspace.close()
            self._workspace = None

    def worker(self, owner: QObject) -> Worker:
        """A worker whose errors the user sees, and whose job ends when the window closes."""
        worker = Worker(owner, self)
        worker.failed.connect(partial(self._note_failure, id(worker)))
        worker.busy_changed.connect(partial(self._note_start, id(worker)))
        return worker

    def note_opened(self, page: str, paths: Iterable[Path]) -> None:
        """List these files or folders as recent, and keep exports from replacing them."""
        paths = [path.absolute() for path in paths]
        self.inputs.update(paths)
        self.recent.add(page, paths)

    def open(self, page: str, thing: object = None) -> None:
        """Go to a page, and hand `thing` to its `receive`."""
        self.page_requested.emit(page, thing)

    def notify(self, text: str, offer: MessageButton | None = None) -> None:
        """Show a passing message, with a button such as ("Undo", restore) if one is offered."""
        self.noticed.emit(text, offer)

    def warn(self, text: str, details: str = "") -> None:
        """Show a message that stays with the page, until the user tries again or dismisses it."""
        self.warned.emit(text, details)

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, InputError):
            self.warn(str(error))
        else:
            text = f"Something went wrong: {type(error).__name__}: {error}"
            self.warn(text, "".join(traceback.format_exception(error)))

    def attempt(self, action: Callable[[], object], success: str = "") -> bool:
        """Do something quick on the GUI thread, and tell the user how it went."""
        self.retried.emit()
        try:
            action()
        except InputError as error:
            self.show_error(error)
            return False
        if success:
            self.notify(success)
        return True

    def export(
        self,
        panel: QWidget,
        title: str,
        name: str,
        kinds: Mapping[str, str],
        write: Callable[[Path], object],
        worker: Worker | None = None,
    ) -> None:
        """Ask as `dialogs.save_file` does, and write the file: at once, or in a `worker`."""
        if path := dialogs.save_file(panel, title, name, kinds, self.inputs):
            saved = f"Saved {path.name}"
            if worker:
                worker.start(lambda _: write(path), lambda _: self.notify(saved))
            else:
                self.attempt(partial(write, path), saved)

    def export_table(
        self,
        panel: QWidget,
        title: str,
        name: str,
        rows: Iterable[Any],
        worker: Worker | None = None,
    ) -> None:
        self.export(panel, title, name, {".csv": "CSV table"}, partial(save_csv, rows=rows), worker)

    def _note_failure(self, worker: int, error: BaseException) -> None:
        self._failed_worker = worker
        self.show_error(error)

    def _note_start(self, worker: int, busy: bool) -> None:
        if busy and worker == self._failed_worker:
            self._failed_worker = None
            self.retried.emit()
