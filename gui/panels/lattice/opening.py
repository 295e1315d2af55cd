"""Opening a context from a file or from pasted text, through the import dialog for a table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

import resources
from fca.context.formats import READ_SUFFIXES, detect_format, frequent, read_content
from fca.context.many_valued import ManyValuedContext
from fca.context.reading import AnyContext
from fca.diagram import navigation
from fca.diagram.document import SUFFIX, Document, is_document
from gui import dialogs
from gui.panels.lattice.import_form import ImportForm
from gui.panels.lattice.proposal import Proposal, propose
from gui.studio import Studio
from solver.runtime.files import naming, plain_name, read_bytes
from solver.runtime.progress import Progress
from solver.runtime.saving import DocumentFile
from solver.tables.choices import Ambiguous
from solver.tables.reading import load_table, parse_table

EXAMPLES = Path(resources.__file__).parent / "contexts"
_PATTERNS = " ".join(f"*{suffix}" for suffix in (SUFFIX, *READ_SUFFIXES))


@dataclass(frozen=True)
class Opened:
    """`file` is set for a saved document; `is_new` means that it exists nowhere in this form."""

    document: Document
    title: str
    file: DocumentFile | None = None
    is_new: bool = False


class Opener(QObject):
    def __init__(
        self, studio: Studio, page: str, parent: QWidget, take: Callable[[Opened], object]
    ) -> None:
        super().__init__(parent)
        self._studio, self._page, self._parent, self._take = studio, page, parent, take
        self.worker = studio.worker(self)

    def choose(self) -> None:
        kinds = f"Contexts, tables and lattices ({_PATTERNS});;All files (*)"
        if path := dialogs.open_file(self._parent, "Open a context", kinds):
            self._studio.note_opened(self._page, [path])
            self.open(path)

    def open(self, path: Path) -> None:
        self._start(partial(_read, path), plain_name(path).stem)

    def open_text(self, text: str) -> None:
        self._start(lambda _: propose(partial(parse_table, text, None)), "pasted table")

    def _start(self, job: Callable[..., Opened | Proposal], title: str) -> None:
        """Each question that the job raises is asked, and the job started again with the answer."""

        def failed(error: BaseException) -> None:
            if not isinstance(error, Ambiguous):
                self._studio.show_error(error)
                return
            question = f"{title}: {error.cause}. How should it be read?"
            if (answer := dialogs.choose(self._parent, question, error.options)) is not None:
                self._start(partial(job, **{error.open_choice: answer}), title)

        self._studio.retried.emit()
        message = f"Reading {title}"
        self.worker.start(job, partial(self._go_on, title), failed=failed, message=message)

    def _go_on(self, title: str, found: Opened | Proposal) -> None:
        if isinstance(found, Opened):
            self._take(found)
            return
        form = ImportForm(self._studio, found)
        if dialogs.ask_form(self._parent, f"How should “{title}” be read?", form, "Import"):
            read = form.reading_job()
            is_new = found.table.file is None or form.reading.scales != found.reading.scales

            def job(progress: Progress, min_support: int = 0) -> Opened:
                document = navigation.opened(_document(read(progress), min_support))
                return Opened(document, title, None, is_new)

            self._start(job, title)
        form.deleteLater()


def _read(
    path: Path, progress: Progress, min_support: int = 0, **settled: Any
) -> Opened | Proposal:
    title = plain_name(path).stem
    if is_document(path):
        file = DocumentFile(path) if path.suffix.lower() == SUFFIX else None
        return Opened(Document.load(path), title, file)
    if (format := detect_format(path)) == "table":
        proposal = propose(partial(load_table, read_bytes(path), path, **settled))
        progress.check()
        return proposal
    with naming(path):
        document = _document(read_content(path, format, progress=progress, **settled), min_support)
    if format == "cex":
        from fca.diagram.conexp_layout import with_conexp_layout

        document = with_conexp_layout(document, read_bytes(path), settled.get("number"), progress)
    progress.check()
    return Opened(navigation.opened(document), title)


def _document(content: AnyContext, min_support: int) -> Document:
    if isinstance(content, ManyValuedContext):
        return Document.of(content)
    return Document(frequent(content, min_support))
