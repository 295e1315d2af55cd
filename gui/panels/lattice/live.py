"""A diagram that follows a context, for other pages to show beside their own work."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from fca.context.context import Context
from fca.diagram.diagram import Diagram
from fca.diagram.document import Document
from fca.diagram.options import View
from gui.panels.lattice.diagram_view import DiagramView
from gui.panels.lattice.drawing import DiagramWorker, TooLarge
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column


class LiveLattice(QWidget):
    """It is laid out afresh as it grows, until the user moves something."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._document = Document(Context.empty())
        self._highlighted: Sequence[str] | None = None
        self._drawing = DiagramWorker(studio, self)
        self._drawing.finished.connect(self._show)
        self.open_button = button(
            "Open in Lattice",
            "Edit a copy, and see its rules, on the Lattice page",
            lambda: studio.open("lattice", self._document),
        )
        self.view = DiagramView(studio, self.open_button)
        self.view.canvas.rearranged.connect(self._keep)
        self.state = EmptyState(self.view, "The lattice will appear here", "")
        self.setLayout(column((self.state, 1), JobStrip(self._drawing.worker)))

    def clear(self) -> None:
        """Forget the arrangement, before an unrelated context."""
        self._document = Document(Context.empty())
        self.state.explain("The lattice will appear here", "")

    def show_context(self, context: Context) -> None:
        kept = {view: old for view, old in self._document.arrangements.items() if old.by_hand}
        self._request(Document(context, arrangements=kept))

    def highlight(self, attributes: Sequence[str] | None) -> None:
        """Light the concept of these attributes, now and in the diagrams to come."""
        self._highlighted = attributes
        if diagram := self.view.canvas.diagram:
            self.view.canvas.select(None if attributes is None else diagram.part.find(attributes))

    def _request(self, document: Document) -> None:
        self._document = document
        self.view.canvas.draggable = False
        self._drawing.request(document)

    def _keep(self, diagram: Diagram) -> None:
        self._document = self._document.arranged(diagram.arrangement())

    def _show(self, outcome: object) -> None:
        if isinstance(outcome, Diagram):
            self._keep(outcome)
            self.state.set_empty(False)
            self.view.show_diagram(outcome, refit=not outcome.by_hand)
            self.view.canvas.draggable = True
            self.highlight(self._highlighted)
        elif isinstance(outcome, TooLarge) and not self._document.view.min_support:
            self._request(replace(self._document, view=View(min_support=outcome.support)))
        else:
            self.state.explain("The lattice was not drawn", "It is drawn again at the next change.")
            if isinstance(outcome, BaseException):
                self._studio.show_error(outcome)
