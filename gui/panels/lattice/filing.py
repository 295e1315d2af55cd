"""Saving the open document, and keeping a draft of it until it is saved."""

import secrets
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from fca.context.formats import WRITE_FORMATS, write_context
from fca.diagram.document import SUFFIX, Document, is_document
from gui import dialogs
from gui.panels.lattice.workbench import Workbench
from gui.studio import Studio
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.runtime.saving import ChangedOnDisk, DocumentFile, save_text

_DRAFT_DELAY_MS = 1000


def user_folder(name: str) -> Path:
    folder = platformdirs.user_data_path("hboa-studio") / name
    # If this fails, so will the save, with a message.
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def newest_first(folder: Path, suffix: str) -> list[Path]:
    """Without the hidden scratch files of saves that were cut short."""
    files = [path for path in folder.glob(f"[!.]*{suffix}") if path.is_file()]
    return sorted(files, key=lambda path: path.stat().st_mtime, reverse=True)


class Filing(QObject):
    def __init__(self, studio: Studio, bench: Workbench, parent: QWidget) -> None:
        super().__init__(parent)
        self._studio, self._bench, self._parent = studio, bench, parent
        self._writer, self._drafter = studio.worker(self), studio.worker(self)
        folder = user_folder("drafts")
        # Left by a window that never closed properly.
        self.abandoned = newest_first(folder, SUFFIX)
        self._draft = folder / f"{secrets.token_hex(6)}{SUFFIX}"
        self._draft_lock = threading.Lock()
        self._timer = QTimer(self, singleShot=True, interval=_DRAFT_DELAY_MS)
        self._timer.timeout.connect(self._keep_draft)
        bench.changed.connect(self._follow)

    def save(self) -> bool:
        return self._save_to(self._bench.file) if self._bench.file else self.save_as()

    def save_as(self) -> bool:
        kinds = {SUFFIX: "Lattice with its layout"}
        tables = [path for path in self._studio.inputs if not is_document(path)]
        path = dialogs.save_file(self._parent, "Save the lattice", self._bench.title, kinds, tables)
        return path is not None and self._save_to(DocumentFile(path))

    def export_context(self) -> None:
        options = {f"{kind} ({suffix})": key for key, (kind, suffix) in WRITE_FORMATS.items()}
        if (key := dialogs.choose(self._parent, "In which format?", options)) is None:
            return
        kind, suffix = WRITE_FORMATS[key]
        name, write = self._bench.title, partial(write_context, self._bench.context, format=key)
        self._studio.export(self._parent, "Export", name, {suffix: kind}, write, self._writer)

    def may_leave(self) -> bool:
        """Whether the document is saved, or the user has said that it need not be."""
        if self._bench.history.is_saved:
            return True
        question = f"The changes to {self._bench.title} are not saved."
        choice = dialogs.choose(self._parent, question, {"Save them": True, "Discard them": False})
        if choice is None or (choice and not self.save()):
            return False
        self._drop_draft()
        return True

    def recover(self) -> None:
        def take(document: Document) -> None:
            if self.may_leave():
                self._draft = draft
                self._bench.open(document, "recovered work", is_saved=False)

        if self.abandoned:
            draft = self.abandoned.pop(0)
            self._writer.start(lambda _: Document.load(draft), take)

    def _save_to(self, file: DocumentFile, force: bool = False) -> bool:
        self._studio.retried.emit()
        try:
            self._bench.save(file, force)
        except ChangedOnDisk as error:
            options = {"Save this one under another name": False, "Replace those changes": True}
            choice = dialogs.choose(self._parent, f"{file.path.name} {error.cause}.", options)
            return choice is not None and (self._save_to(file, True) if choice else self.save_as())
        except InputError as error:
            self._studio.show_error(error)
            return False
        self._studio.notify(f"Saved {file.path.name}")
        return True

    def _follow(self) -> None:
        if self._bench.history.is_saved:
            self._drop_draft()
        else:
            self._timer.start()

    def _keep_draft(self) -> None:
        document, draft = self._bench.document, self._draft

        def write(progress: Progress) -> None:
            text = document.to_json()
            # The user is still asked before the document closes, so a failure loses nothing.
            with self._draft_lock, suppress(InputError):
                progress.check()
                save_text(draft, text)

        self._drafter.start(write)

    def _drop_draft(self) -> None:
        self._timer.stop()
        self._drafter.cancel()
        with self._draft_lock, suppress(OSError):
            self._draft.unlink()
