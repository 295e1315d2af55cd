"""The context editor."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from fca.context.context import Context
from gui import dialogs
from gui.panels.lattice import edits
from gui.panels.lattice.cross_table import BOTH_ARROWS, DOWN_ARROW, UP_ARROW, CrossTable
from gui.panels.lattice.edits import ATTRIBUTES, NOUNS, OBJECTS
from gui.panels.lattice.margins import TableMargins
from gui.panels.lattice.workbench import Workbench
from gui.studio import Studio
from gui.widgets.controls import button, check_box, menu_button
from gui.widgets.layout import STRETCH, column, row
from gui.widgets.text import ElidedLabel, counted, tip
from solver.tables.reading import parse_pasted

_KEYS = {"x": True, "1": True, ".": False, "0": False}
_HELP = (
    "Double-click a cell, or press Space, to set or clear it. Double-click a name to change it, "
    "or drag it to reorder. Ctrl+V pastes from a spreadsheet, with or without names."
)


class _CrossGrid(CrossTable):
    """Turns keys into requests."""

    # True, False, or None to toggle.
    marked = Signal(object)
    copied = Signal()
    pasted = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.pasted.emit()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copied.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.marked.emit(False)
        elif event.text() == " " or event.text().lower() in _KEYS:
            self.marked.emit(_KEYS.get(event.text().lower()))
        else:
            super().keyPressEvent(event)

    def selected_cells(self) -> np.ndarray:
        cells = np.zeros(self.context.shape, bool)
        spans = self.selectionModel().selection()
        for span in map(spans.at, range(spans.count())):
            cells[span.top() : span.bottom() + 1, span.left() : span.right() + 1] = True
        return cells


class ContextEditor(QWidget):
    # Pasted text that is no cross table, and needs the import dialog.
    table_pasted = Signal(str)

    def __init__(self, studio: Studio, bench: Workbench) -> None:
        super().__init__()
        self._studio, self._bench = studio, bench
        self._reducer, self._arrow_finder = studio.worker(self), studio.worker(self)
        self.table = _CrossGrid()
        self.table.marked.connect(self._mark)
        self.table.doubleClicked.connect(lambda: self._mark(None))
        self.table.copied.connect(self.copy)
        self.table.pasted.connect(self.paste)
        self._margins = TableMargins(self.table)
        self._margins.renaming.connect(self.rename)
        self._margins.removing.connect(self.remove)
        self._margins.reordering.connect(self._reorder)
        self.arrows = check_box(
            "Arrows",
            "Show the arrow relations. A row without a down arrow, or a column without an up "
            "arrow, can go without changing the lattice.",
        )
        self.arrows.toggled.connect(self._show)
        self.edit_button = menu_button(
            "Edit",
            "Paste, remove, or simplify the table",
            {
                "Paste from a spreadsheet": self.paste,
                "Copy": self.copy,
                "Remove the selected objects": partial(self.remove, OBJECTS),
                "Remove the selected attributes": partial(self.remove, ATTRIBUTES),
                "Clarify: drop repeated rows and columns": partial(self._simplify, "clarify"),
                "Reduce: drop all that the lattice does not need": partial(
                    self._simplify, "reduce"
                ),
                "Dual: swap objects and attributes": bench.transpose,
            },
        )
        adders = [
            button(f"+ {noun.title()}", f"Add an {noun}", partial(self.add, axis))
            for axis, noun in enumerate(NOUNS)
        ]
        self.summary = ElidedLabel(role="muted")
        tools = row(*adders, self.edit_button, STRETCH, self.arrows, spacing=6)
        self.setLayout(column(tools, (self.table, 1), self.summary, spacing=6))
        bench.changed.connect(self._follow)

    def add(self, axis: int) -> None:
        suggestion = edits.fresh_names(self._bench.context, axis, 1)[0]
        if name := dialogs.ask_text(self, f"Name of the new {NOUNS[axis]}", suggestion):
            self._edit(lambda context: edits.with_added(context, axis, [name]), f"adding {name}")
            last = [max(0, place) for place in self._current_cell()]
            last[axis] = self.table.context.shape[axis] - 1
            self.table.setCurrentIndex(self.table.model().index(last[0], last[1]))
            self.table.setFocus()

    def rename(self, axis: int, place: int) -> None:
        old = edits.names_of(self._bench.context, axis)[place]
        new = dialogs.ask_text(self, f"Name of the {NOUNS[axis]}", old)
        if not new or new == old:
            return
        change = partial(edits.renamed, axis=axis, place=place, name=new)
        if axis == OBJECTS:
            self._edit(change, "renaming")
        else:
            bench = self._bench
            self._studio.attempt(lambda: bench.rename_attribute(change(bench.context), old, new))

    def remove(self, axis: int, places: list[int] | None = None) -> None:
        places = places or self._margins.selected(axis)
        if places:
            action = f"removing {counted(len(places), NOUNS[axis])}"
            self._edit(partial(edits.without, axis=axis, places=places), action)
        else:
            self._studio.notify(f"First select the {NOUNS[axis]}s, by clicking their names.")

    def copy(self) -> None:
        """The selected cells; with names if all or none are selected."""
        context = self._bench.context
        whole = self.table.selected_cells().sum() in (0, context.incidence.size)
        if not whole:
            context = context.sub(*map(self._margins.selected, (OBJECTS, ATTRIBUTES)))
        rows = np.where(context.incidence, "X", "").tolist()
        names = (context.objects, context.attributes) if whole else None
        QApplication.clipboard().setText(edits.copied_text(rows, names))

    def paste(self) -> None:
        self._studio.attempt(partial(self._paste, QApplication.clipboard().text()))

    def _paste(self, text: str) -> None:
        if not (block := parse_pasted(text)):
            self._studio.notify("The clipboard holds no text. Copy some cells first.")
            return
        top, left = (min(self._margins.selected(axis), default=0) for axis in (0, 1))
        context = edits.pasted(self._bench.context, block, (top, left))
        if context is None:
            self.table_pasted.emit(text)
        else:
            self._bench.edit(context, "pasting")

    def _current_cell(self) -> tuple[int, int]:
        return self.table.currentIndex().row(), self.table.currentIndex().column()

    def _mark(self, value: bool | None) -> None:
        cells = self.table.selected_cells()
        crossed = not self._bench.context.incidence[cells].all() if value is None else value
        self._edit(partial(edits.with_cells, cells=cells, value=crossed), "the change of crosses")

    def _edit(self, change: Callable[[Context], Context], action: str) -> None:
        self._studio.attempt(lambda: self._bench.edit(change(self._bench.context), action))

    def _reorder(self, axis: int, places: list[int]) -> None:
        self._edit(lambda context: context.taken(axis, places), "reordering")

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
        if self._bench.context is not self.table.context:
            self._reducer.cancel()
            self._show()

    def _show(self) -> None:
        context = self._bench.context
        self.table.show_context(context)
        sizes = ", ".join(map(counted, context.shape, NOUNS))
        self.summary.setText(f"{sizes}. Double-click to edit.")
        self.summary.setToolTip(tip(_HELP))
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
