"""Draws documents in a worker, always ending with the one last asked for."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from fca.diagram.diagram import Diagram
from fca.diagram.document import Document
from fca.diagram.part import shown_context
from gui.studio import Studio
from solver.runtime.progress import Cancelled, Progress

_READABLE_CONCEPTS = 80


@dataclass(frozen=True)
class TooLarge:
    """`support` is a threshold that leaves a diagram small enough to read."""

    support: int


class DiagramWorker(QObject):
    """A layout cannot be interrupted, so requests wait for it rather than pile up in threads."""

    # A Diagram, a TooLarge, or None if the user stopped it; or else an exception.
    finished = Signal(object)

    def __init__(self, studio: Studio, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = studio.worker(self)
        self._waiting: Document | None = None

    def request(self, document: Document) -> None:
        if self.worker.busy:
            self._waiting = document
            self.worker.stop()
        else:
            self.worker.start(
                lambda progress: _draw(document, progress),
                self._end,
                failed=self._end,
                message="Drawing the lattice (the very first takes longer)",
            )

    def _end(self, outcome: object) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting is None:
            self.finished.emit(outcome)
        else:
            self.request(waiting)


def _draw(document: Document, progress: Progress) -> Diagram | TooLarge | None:
    from fca.lattice.lattice import LatticeTooLarge, support_for

    try:
        try:
            return document.draw(progress)
        except LatticeTooLarge:
            context = shown_context(document.context, document.view)
            return TooLarge(support_for(context, _READABLE_CONCEPTS, progress))
    except Cancelled:
        return None
