"""What the editors of crosses and of values share: rows, columns, their names, and pasting."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtWidgets import QApplication, QHeaderView, QMenu, QWidget

from gui import dialogs
from gui.panels.lattice.grid import Grid
from gui.panels.lattice.workbench import Workbench
from gui.studio import Studio
from gui.widgets.controls import button, menu_button
from gui.widgets.copying import copy
from gui.widgets.text import ElidedLabel, counted

_STEPS = ({"Move up": -1, "Move down": 1}, {"Move left": -1, "Move right": 1})


def fresh_names(noun: str, taken: Collection[str]) -> Iterator[str]:
    names = (f"{noun} {number}" for number in count(len(taken) + 1))
    return (name for name in names if name not in taken)


class TableEditor(QWidget):
    """Axis 0 is the rows, and 1 the columns. Their names can be dragged, or right-clicked."""

    nouns: tuple[str, str]
    article: str

    def __init__(self, studio: Studio, bench: Workbench, grid: Grid) -> None:
        super().__init__()
        self._studio, self._bench, self.grid = studio, bench, grid
        self.note = ElidedLabel(role="muted")
        grid.pasted.connect(self.paste)
        for axis, header in enumerate(grid.headers):
            header.setSectionsMovable(True)
            header.sectionMoved.connect(partial(self._dragged, axis, header))
            header.sectionDoubleClicked.connect(partial(self.rename, axis))
            header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            header.customContextMenuRequested.connect(partial(self._offer, axis, header))

    def add(self, axis: int) -> None:
        names, noun = self.grid.content.names(axis), self.nouns[axis]
        suggestion = next(fresh_names(noun, names))
        if name := dialogs.ask_text(self, f"Name of the new {noun}", suggestion):
            places = [*range(len(names)), -1]
            self._edit(lambda table: table.taken(axis, places, [name]), f"adding {name}")
            current = self.grid.currentIndex()
            cell = [max(0, current.row()), max(0, current.column())]
            cell[axis] = len(names)
            self.grid.setCurrentIndex(self.grid.model().index(cell[0], cell[1]))
            self.grid.setFocus()

    def rename(self, axis: int, place: int) -> None:
        names, noun = list(self.grid.content.names(axis)), self.nouns[axis]
        old = names[place]
        if not (new := dialogs.ask_text(self, f"Name of the {noun}", old)) or new == old:
            return
        if new in names:
            self._studio.warn(f'There is already {self.article} {noun} "{new}".')
        else:
            names[place] = new
            renamed = {old: new} if axis else None
            self._edit(lambda table: table.named(axis, names), "renaming", renamed)

    def remove(self, axis: int, places: list[int] | None = None) -> None:
        if gone := set(places or self._selected(axis)):
            kept = [place for place in range(self.grid.content.shape[axis]) if place not in gone]
            action = f"removing {counted(len(gone), self.nouns[axis])}"
            self._edit(lambda table: table.taken(axis, kept), action)
        else:
            self._studio.notify(f"First select the {self.nouns[axis]}s, by clicking their names.")

    def paste(self) -> None:
        """From the selected cell on; the table grows as needed."""
        top, left = (min(self._selected(axis), default=0) for axis in (0, 1))
        self._studio.attempt(partial(self._paste, QApplication.clipboard().text(), top, left))

    def _paste(self, text: str, top: int, left: int) -> None:
        raise NotImplementedError

    def _buttons(self, tooltip: str, own: Mapping[str, Callable[[], object]]) -> list[QWidget]:
        """Those that add, and the Edit menu, which ends in the editor's `own` entries."""
        adders: list[QWidget] = []
        entries: dict[str, Callable[[], object]] = {"Paste from a spreadsheet": self.paste}
        entries["Copy"] = partial(copy, self.grid)
        for axis, noun in enumerate(self.nouns):
            add = partial(self.add, axis)
            adders.append(button(f"+ {noun.title()}", f"Add {self.article} {noun}", add))
            entries[f"Remove the selected {noun}s"] = partial(self.remove, axis)
        return [*adders, menu_button("Edit", tooltip, {**entries, **own})]

    def _edit(
        self, change: Callable[[Any], Any], action: str, renamed: Mapping[str, str] | None = None
    ) -> None:
        self._studio.attempt(lambda: self._bench.edit(change(self.grid.content), action, renamed))

    def _selected(self, axis: int) -> list[int]:
        selection = self.grid.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        ends = ((s.left(), s.right()) if axis else (s.top(), s.bottom()) for s in spans)
        return sorted({place for first, last in ends for place in range(first, last + 1)})

    def _dragged(self, axis: int, header: QHeaderView, _section: int, old: int, new: int) -> None:
        # The data moves, and the header goes on showing it as it is.
        with QSignalBlocker(header):
            header.moveSection(new, old)
        self._move(axis, old, new)

    def _move(self, axis: int, old: int, new: int) -> None:
        places = list(range(self.grid.content.shape[axis]))
        places.insert(max(0, new), places.pop(old))
        self._edit(lambda table: table.taken(axis, places), "reordering")
        self.grid.clearSelection()

    def _offer(self, axis: int, header: QHeaderView, where: QPoint) -> None:
        if (place := header.logicalIndexAt(where)) < 0:
            return
        menu = QMenu(self.grid)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Rename…", lambda: self.rename(axis, place))
        for wording, step in _STEPS[axis].items():
            menu.addAction(wording, partial(self._move, axis, place, place + step))
        menu.addAction("Remove", lambda: self.remove(axis, [place]))
        menu.popup(header.mapToGlobal(where))
