"""Opening a context from a file or from pasted text, through the import dialog for a table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

import resources
from fca.context.choices import Ambiguous
from fca.context.formats import READ_SUFFIXES, detect_format, read_context
from fca.diagram.document import SUFFIX, Document, is_document
from gui import dialogs
from gui.panels.lattice.import_form import ImportForm, Proposal, propose
from gui.studio import Studio
from solver.runtime.files import plain_name, read_text

EXAMPLES = Path(resources.__file__).parent / "contexts"
_PATTERNS = " ".join(f"*{suffix}" for suffix in (SUFFIX, *READ_SUFFIXES))


@dataclass(frozen=True)
class Opened:
    """`path` is set for a saved document; `is_new` means that it exists nowhere in this form."""

    document: Document
    title: str
    path: Path | None = None
    is_new: bool = False


class Opener(QObject):
    def __init__(self, studio: Studio, parent: QWidget, take: Callable[[Opened], object]) -> None:
        super().__init__(parent)
        self._studio, self._parent, self._take = studio, parent, take
        self.worker = studio.worker(self)

    def choose(self) -> None:
        kinds = f"Contexts, tables and lattices ({_PATTERNS});;All files (*)"
        if path := dialogs.open_file(self._parent, "Open a context", kinds):
            self.open(path)

    def open(self, path: Path, **settled: Any) -> None:
        title = plain_name(path).stem

        def job(_: object) -> Opened | Proposal:
            if is_document(path):
                return Opened(Document.load(path), title, path if path.suffix == SUFFIX else None)
            if detect_format(path) == "table":
                return propose(read_text(path), str(path))
            return Opened(Document(read_context(path, **settled)), title)

        def failed(error: BaseException) -> None:
            if not isinstance(error, Ambiguous):
                self._studio.show_error(error)
                return
            question = f"{path.name}, line {error.place}: {error.cause}. How should it be read?"
            if (choice := dialogs.choose(self._parent, question, error.options)) is not None:
                self.open(path, **{error.open_choice: choice})

        message = f"Reading {path.name}"
        self.worker.start(job, partial(self._go_on, title), failed=failed, message=message)

    def open_text(self, text: str) -> None:
        self.worker.start(lambda _: propose(text, None), partial(self._go_on, "pasted table"))

    def _go_on(self, title: str, found: Opened | Proposal) -> None:
        if isinstance(found, Opened):
            self._take(found)
            return
        form = ImportForm(self._studio, found)
        if dialogs.ask_form(self._parent, f"How should “{title}” be read?", form, "Import"):
            job = form.context_job()
            is_new = found.table.file is None or form.reading.scales != found.reading.scales
            self.worker.start(
                lambda _: Opened(Document(job()), title, None, is_new),
                self._take,
            )
        form.deleteLater()
