"""Changing the workspace from the window."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from gui.studio import MessageButton, Studio
from solver.runtime.progress import Cancelled, Progress

if TYPE_CHECKING:
    from solver.store.workspace import Workspace

# Returns the message to show.
Edit = Callable[["Workspace", Progress], str]


class Editor(QObject):
    """Carries out edits in the order asked, none cancelling another, and tells every page."""

    def __init__(self, studio: Studio, parent: QObject) -> None:
        super().__init__(parent)
        self.studio = studio
        self.worker = studio.worker(self)
        self._waiting: deque[tuple[Edit, MessageButton | None]] = deque()

    def run(self, edit: Edit, undo: Edit | None = None) -> None:
        self._waiting.append((edit, ("Undo", partial(self.run, undo)) if undo else None))
        self._advance()

    def _advance(self) -> None:
        if self._waiting and not self.worker.busy:
            edit, offer = self._waiting.popleft()
            self.worker.start(partial(self._carry_out, edit), partial(self._finish, offer))

    def _carry_out(self, edit: Edit, progress: Progress) -> str | Exception:
        try:
            return edit(self.studio.workspace(), progress)
        except Exception as error:
            return error

    def _finish(self, offer: MessageButton | None, outcome: str | Exception) -> None:
        if isinstance(outcome, str):
            self.studio.notify(outcome, offer)
        elif not isinstance(outcome, Cancelled):
            self.studio.show_error(outcome)
        self.studio.workspace_changed.emit()
        self._advance()
