"""The open document: every change to it, and the diagram that follows."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from fca.context.context import Context
from fca.context.many_valued import ManyValuedContext
from fca.diagram.diagram import Diagram
from fca.diagram.document import Document
from fca.diagram.options import View
from gui.panels.lattice.drawing import DiagramWorker
from gui.panels.lattice.history import History
from gui.studio import Studio
from solver.runtime.saving import DocumentFile


class Workbench(QObject):
    changed = Signal()
    # What `DiagramWorker.finished` gives, and whether it is a new picture, not an edited one.
    drawn = Signal(object, bool)

    def __init__(self, studio: Studio, parent: QObject) -> None:
        super().__init__(parent)
        self.history = History(Document(Context.empty()))
        self.is_open = False
        self.title = ""
        self.file: DocumentFile | None = None
        # None while the document's diagram is not ready.
        self.diagram: Diagram | None = None
        self._drawn_view: View | None = None
        self.drawing = DiagramWorker(studio, self)
        self.drawing.finished.connect(self._take)

    @property
    def document(self) -> Document:
        return self.history.document

    @property
    def context(self) -> Context:
        return self.document.context

    def open(
        self,
        document: Document,
        title: str,
        file: DocumentFile | None = None,
        *,
        is_saved: bool = True,
    ) -> None:
        self.history = History(document, is_saved=is_saved)
        self.is_open, self.title, self.file, self._drawn_view = True, title, file, None
        self.redraw()

    def save(self, file: DocumentFile, force: bool = False) -> None:
        file.save(self.document.to_json(), force)
        self.history.mark_saved()
        self.file, self.title = file, file.path.stem
        self.changed.emit()

    def edit(
        self,
        content: Context | ManyValuedContext,
        action: str,
        renamed: Mapping[str, str] | None = None,
    ) -> None:
        if isinstance(content, ManyValuedContext):
            self._change(self.document.with_table(content), action)
        elif content != self.context or self.document.table:
            self._change(self.document.with_context(content, renamed), action)

    def transpose(self) -> None:
        dual = Document(self.context.dual(), View(self.document.view.layout), self.document.style)
        if self.diagram and dual.view == self.document.view:
            dual = dual.arranged(self.diagram.dual_arrangement())
        self._change(dual, "swapping objects and attributes", is_new_picture=True)

    def set_view(self, **changes: Any) -> None:
        self.look(replace(self.document, view=replace(self.document.view, **changes)))

    def set_style(self, **changes: Any) -> None:
        self.look(self.document.styled(**changes))

    def rearranged(self, diagram: Diagram) -> None:
        """The canvas already shows it, so nothing is drawn again."""
        self.diagram = diagram
        self.history.push(self.document.arranged(diagram.arrangement()), "the move", is_edit=True)
        self.changed.emit()

    def reshape(self, change: Callable[[Diagram], Diagram], action: str) -> None:
        if self.diagram:
            document = self.document.arranged(change(self.diagram).arrangement())
            self._change(document, action, is_new_picture=True)

    def lay_out_afresh(self) -> None:
        self._change(self.document.arranged(None), "the new layout", is_new_picture=True)

    def undo(self) -> None:
        if self.history.undoable:
            self.history.undo()
            self.redraw()

    def redo(self) -> None:
        if self.history.redoable:
            self.history.redo()
            self.redraw()

    def redraw(self) -> None:
        self.diagram = None
        self.drawing.request(self.document)
        self.changed.emit()

    def look(self, document: Document) -> None:
        """Merely looking is no reason to ask about saving, unless the file records the view."""
        if (document.view, document.style) != (self.document.view, self.document.style):
            self.history.push(document, "the change of view", is_edit=self.file is not None)
            self.redraw()

    def _change(self, document: Document, action: str, *, is_new_picture: bool = False) -> None:
        if is_new_picture:
            self._drawn_view = None
        self.history.push(document, action, is_edit=True)
        self.redraw()

    def _take(self, outcome: object) -> None:
        is_new_picture = self._drawn_view != self.document.view
        self._drawn_view = None
        if isinstance(outcome, Diagram):
            self.diagram, self._drawn_view = outcome, self.document.view
            self.history.amend(self.document.arranged(outcome.arrangement()))
        self.drawn.emit(outcome, is_new_picture)
