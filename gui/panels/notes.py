"""A project's notes, which are saved as they are typed."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from gui import dialogs
from gui.studio import Studio
from gui.widgets.text import tip

INVITATION = "Notes: what this project is for, what you have tried, what a colleague should know."


class Notes(QPlainTextEdit):
    # Another window or program wrote this meanwhile.
    _found = Signal(str)

    def __init__(self, studio: Studio) -> None:
        super().__init__(placeholderText=INVITATION, tabChangesFocus=True, readOnly=True)
        self.setToolTip(tip("Saved in the project as you type"))
        self.setAccessibleName("Project notes")
        self._studio = studio
        # The text in this box now and at the last write, and what the workspace held after that.
        self._typed = self._saved = self._stored = ""
        self.textChanged.connect(self._keep)
        self._found.connect(self._append)
        if studio.path.exists():
            studio.worker(self).start(
                lambda _: studio.workspace().notes,
                self._show,
                failed=lambda error: self.setPlaceholderText(str(error)),
            )
        else:
            self._show("")

    def may_close(self) -> bool:
        if self._typed != self._saved:
            self._studio.writer.write(self._write)
            self._studio.writer.wait()
        question = "The project's notes could not be saved. Copy them from Home, or lose them."
        return self._typed == self._saved or dialogs.confirm(self, question, "Close anyway")

    def _show(self, text: str) -> None:
        with QSignalBlocker(self):
            self.setPlainText(text)
        self._typed = self._saved = self._stored = text
        self.setReadOnly(self._studio.is_read_only)

    def _keep(self) -> None:
        self._typed = self.toPlainText()
        self._studio.writer.write(self._write)

    def _append(self, text: str) -> None:
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText(text)

    def _write(self) -> None:
        """On the writer's thread. What somebody else wrote meanwhile is kept, below ours."""
        from solver.operations.projects import merge_notes

        if (typed := self._typed) != self._saved:
            theirs = merge_notes(self._studio.workspace(), self._stored, typed)
            self._saved, self._stored = typed, typed + theirs
            if theirs:
                self._found.emit(theirs)
