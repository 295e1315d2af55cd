"""The states of a document, for undo, and whether the present one is saved."""

from dataclasses import dataclass, replace
from itertools import count

from fca.diagram.document import Document

_MOST_STATES = 200
_MOST_CELLS = 400_000_000


@dataclass(frozen=True)
class _State:
    document: Document
    action: str
    # States that differ only in how they are viewed share a revision.
    revision: int


class History:
    def __init__(self, document: Document, *, is_saved: bool = True) -> None:
        self._revisions = count(1)
        self._past = [_State(document, "", 0)]
        self._future: list[_State] = []
        self._saved = 0 if is_saved else -1

    @property
    def document(self) -> Document:
        return self._past[-1].document

    @property
    def is_saved(self) -> bool:
        return self._past[-1].revision == self._saved

    @property
    def undoable(self) -> str:
        """What undo would take back, or nothing."""
        return self._past[-1].action if len(self._past) > 1 else ""

    @property
    def redoable(self) -> str:
        return self._future[-1].action if self._future else ""

    def push(self, document: Document, action: str, *, is_edit: bool) -> None:
        revision = next(self._revisions) if is_edit else self._past[-1].revision
        self._past.append(_State(document, action, revision))
        self._future.clear()
        kept = min(_MOST_STATES, _MOST_CELLS // max(1, document.context.incidence.size))
        del self._past[: -max(2, kept)]

    def amend(self, document: Document) -> None:
        self._past[-1] = replace(self._past[-1], document=document)

    def undo(self) -> None:
        if self.undoable:
            self._future.append(self._past.pop())

    def redo(self) -> None:
        if self.redoable:
            self._past.append(self._future.pop())

    def mark_saved(self) -> None:
        self._saved = self._past[-1].revision
