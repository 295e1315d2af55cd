"""The context editor."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent

from fca.context.context import Context
from gui.panels.lattice.cross_table import BOTH_ARROWS, DOWN_ARROW, UP_ARROW, CrossTable
from gui.panels.lattice.pasting import NOUNS, pasted
from gui.panels.lattice.table_editor import TableEditor
from gui.panels.lattice.workbench import Workbench
from gui.studio import Studio
from gui.widgets.controls import check_box
from gui.widgets.layout import STRETCH, column, row
from gui.widgets.text import counted, tip
from solver.tables.reading import parse_pasted

_KEYS = {"x": True, "1": True, ".": False, "0": False}
_HELP = (
    "Double-click a cell, or press Space, to set or clear it. Double-click a name to change it, "
    "or drag it to reorder. Ctrl+V pastes from a spreadsheet, with or without names."
)


class _CrossGrid(CrossTable):
    # True, False, or None to toggle.
    marked = Signal(object)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() == " " or event.text().lower() in _KEYS:
            self.marked.emit(_KEYS.get(event.text().lower()))
        else:
            super().keyPressEvent(event)


class ContextEditor(TableEditor):
    nouns, article = NOUNS, "an"
    # Pasted text that is no cross table, and needs the import dialog.
    table_pasted = Signal(str)

    def __init__(self, studio: Studio, bench: Workbench) -> None:
        self.table = _CrossGrid()
        super().__init__(studio, bench, self.table)
        self._reducer, self._arrow_finder = studio.worker(self), studio.worker(self)
        self.arrows = check_box(
            "Arrows",
            "Show the arrow relations. A row without a down arrow, or a column without an up "
            "arrow, can go without changing the lattice.",
        )
        edits: dict[str, Callable[[], object]] = {
            "Clarify: drop repeated rows and columns": partial(self._simplify, "clarify"),
            "Reduce: drop all that the lattice does not need": partial(self._simplify, "reduce"),
            "Dual: swap objects and attributes": bench.transpose,
        }
        buttons = self._buttons("Paste, remove, or simplify the table", edits)
        tools = row(*buttons, STRETCH, self.arrows, spacing=6)
        self.setLayout(column(tools, (self.table, 1), self.note, spacing=6))
        self.table.marked.connect(self._mark)
        self.table.cleared.connect(lambda: self._mark(False))
        self.table.doubleClicked.connect(lambda: self._mark(None))
        self.arrows.toggled.connect(self._show)
        bench.changed.connect(self._follow)

    def _paste(self, text: str, top: int, left: int) -> None:
        if not (block := parse_pasted(text)):
            self._studio.notify("The clipboard holds no text. Copy some cells first.")
        elif (context := pasted(self._bench.context, block, (top, left))) is None:
            self.table_pasted.emit(text)
        else:
            self._bench.edit(context, "pasting")

    def _mark(self, value: bool | None) -> None:
        context, spans = self._bench.context, self.table.selectionModel().selection()
        cells = np.zeros(context.shape, bool)
        for span in map(spans.at, range(spans.count())):
            cells[span.top() : span.bottom() + 1, span.left() : span.right() + 1] = True
        crossed = not context.incidence[cells].all() if value is None else value
        incidence = np.where(cells, crossed, context.incidence)
        marked = Context(context.objects, context.attributes, incidence, context.name)
        self._edit(lambda _: marked, "the change of crosses")

    def _simplify(self, operation: str) -> None:
        before = self._bench.context

        def job(_: object) -> Context:
            from fca.context.reduction import clarify, reduce

            return clarify(before) if operation == "clarify" else reduce(before)

        def done(after: Context) -> None:
            lost = [counted(before.shape[a] - after.shape[a], NOUNS[a]) for a in (0, 1)]
            self._bench.edit(after, f"“{operation}”")
            same = f"There is nothing to {operation}."
            self._studio.notify(same if after == before else f"Dropped {' and '.join(lost)}.")

        self._reducer.start(job, done)

    def _follow(self) -> None:
        if self._bench.context is not self.table.content:
            self._reducer.cancel()
            self._show()

    def _show(self) -> None:
        context = self._bench.context
        self.table.show_context(context)
        sizes = ", ".join(map(counted, context.shape, NOUNS))
        self.note.setText(f"{sizes}. Double-click to edit.")
        self.note.setToolTip(tip(_HELP))
        self._arrow_finder.cancel()
        if self.arrows.isChecked():
            show = partial(self.table.show_context, context)
            self._arrow_finder.start(lambda _: _arrow_marks(context), show)


def _arrow_marks(context: Context) -> np.ndarray:
    from fca.context.reduction import arrows

    down, up = arrows(context)
    marks = context.incidence.astype(np.uint8)
    marks[down], marks[up], marks[down & up] = DOWN_ARROW, UP_ARROW, BOTH_ARROWS
    return marks
