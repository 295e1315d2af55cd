"""The editor of a many-valued table: its values, and the scales of its columns."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from fca.context.many_valued import ManyValuedContext
from fca.context.scaling import Scale
from gui import dialogs
from gui.panels.lattice.cross_table import CrossTable
from gui.panels.lattice.edits import copied_text
from gui.panels.lattice.margins import TableMargins
from gui.panels.lattice.scale_editor import ScaleEditor
from gui.panels.lattice.value_table import ValueTable
from gui.panels.lattice.workbench import Workbench
from gui.studio import Studio
from gui.widgets.controls import button, check_box, menu_button
from gui.widgets.layout import STRETCH, column, row
from gui.widgets.text import ElidedLabel, counted, free_name, set_role
from solver.runtime.errors import InputError
from solver.tables.reading import parse_pasted

_NOUNS = ("row", "column")


class ValueEditor(QWidget):
    def __init__(self, studio: Studio, bench: Workbench) -> None:
        super().__init__()
        self._studio, self._bench = studio, bench
        self._table = ManyValuedContext((), ())
        self.grid, self._crosses, self._grids = ValueTable(), CrossTable(), QStackedWidget()
        for grid in (self.grid, self._crosses):
            self._grids.addWidget(grid)
        self._margins = TableMargins(self.grid)
        self.scale = ScaleEditor(studio)
        self.note = ElidedLabel(role="muted")
        self.as_crosses = check_box("Crosses", "Show the cross table that the scales make")
        self.edit_button = menu_button(
            "Edit",
            "Paste, remove, or give up the values",
            {
                "Paste from a spreadsheet": self.paste,
                "Copy": self.copy,
                "Remove the selected rows": partial(self.remove, 0),
                "Remove the selected columns": partial(self.remove, 1),
                "Keep only the crosses, to edit those": lambda: bench.edit(
                    bench.context, "dropping the values"
                ),
            },
        )
        adders = [
            button(f"+ {noun.title()}", f"Add a {noun}", partial(self.add, axis))
            for axis, noun in enumerate(_NOUNS)
        ]
        tools = row(*adders, self.edit_button, STRETCH, self.as_crosses, spacing=6)
        self.setLayout(column(tools, (self._grids, 1), self.note, self.scale, spacing=6))
        self._connect()

    def add(self, axis: int) -> None:
        names = self._names(axis)
        suggestion = free_name(f"{_NOUNS[axis]} {len(names) + 1}", set(names[-100:]))
        if name := dialogs.ask_text(self, f"Name of the new {_NOUNS[axis]}", suggestion):
            places = [*range(len(names)), -1]
            self._edit(lambda table: table.taken(axis, places, [name]), f"adding {name}")
            last = (len(names), 0) if axis == 0 else (0, len(names))
            self.grid.setCurrentIndex(self.grid.model().index(*last))
            self.grid.setFocus()

    def rename(self, axis: int, place: int) -> None:
        names = list(self._names(axis))
        new = dialogs.ask_text(self, f"Name of the {_NOUNS[axis]}", names[place])
        if new and new in names and new != names[place]:
            self._studio.warn(f'There is already a {_NOUNS[axis]} "{new}".')
        elif new and new != names[place]:
            names[place] = new
            self._edit(lambda table: table.named(axis, names), "renaming")

    def remove(self, axis: int, places: list[int] | None = None) -> None:
        if not (gone := set(places or self._margins.selected(axis))):
            self._studio.notify(f"First select the {_NOUNS[axis]}s, by clicking their names.")
            return
        kept = [place for place in range(self._table.shape[axis]) if place not in gone]
        action = f"removing {counted(len(gone), _NOUNS[axis])}"
        self._edit(lambda table: table.taken(axis, kept), action)

    def copy(self) -> None:
        """The selected cells; with names if all or none are selected."""
        table, (rows, columns) = self._table, map(self._margins.selected, (0, 1))
        if is_whole := (len(rows), len(columns)) in ((0, 0), table.shape):
            rows, columns = (list(range(count)) for count in table.shape)
        cells = [[table.columns[at].values.cell(place) for at in columns] for place in rows]
        names = (table.objects, table.headings) if is_whole else None
        QApplication.clipboard().setText(copied_text(cells, names))

    def paste(self) -> None:
        """From the selected cell on; the table gains rows as needed."""
        text = QApplication.clipboard().text()
        top, left = (min(self._margins.selected(axis), default=0) for axis in (0, 1))

        def pasted(table: ManyValuedContext) -> ManyValuedContext:
            # Without a tab it is one column, whose cells may hold commas and semicolons.
            block = parse_pasted(text) if "\t" in text else [[c] for c in text.splitlines()]
            if not block or left + len(block[0]) > table.shape[1]:
                raise InputError("Copy some cells that fit the columns from the selected one on.")
            extra = range(table.shape[0] + 1, top + len(block) + 1)
            places = [*range(table.shape[0]), *[-1] * len(extra)]
            grown = table.taken(0, places, (f"row {number}" for number in extra))
            rows = enumerate(block, top)
            return grown.with_cells(
                {(at, place): cell for at, cells in rows for place, cell in enumerate(cells, left)}
            )

        self._edit(pasted, "pasting")

    def _connect(self) -> None:
        self._margins.renaming.connect(self.rename)
        self._margins.removing.connect(self.remove)
        self._margins.reordering.connect(self._reorder)
        self.grid.typed.connect(lambda at, place, text: self._set_cells({(at, place): text}))
        self.grid.cleared.connect(self._clear)
        self.grid.copied.connect(self.copy)
        self.grid.pasted.connect(self.paste)
        self.grid.selectionModel().selectionChanged.connect(self._show_scale)
        self.scale.chosen.connect(self._set_scale)
        self.as_crosses.toggled.connect(self._grids.setCurrentIndex)
        self._bench.changed.connect(self._follow)

    def _names(self, axis: int) -> tuple[str, ...]:
        return self._table.headings if axis else self._table.objects

    def _reorder(self, axis: int, places: list[int]) -> None:
        self._edit(lambda table: table.taken(axis, places), "reordering")

    def _clear(self) -> None:
        self._set_cells({(cell.row(), cell.column()): "" for cell in self.grid.selectedIndexes()})

    def _set_cells(self, texts: dict[tuple[int, int], str]) -> None:
        self._edit(lambda table: table.with_cells(texts), "the change of values")

    def _edit(self, change: Callable[[ManyValuedContext], ManyValuedContext], action: str) -> None:
        self._studio.attempt(lambda: self._bench.edit(change(self._table), action))

    def _set_scale(self, scale: Scale) -> None:
        """A scale that does not fit yet is only pointed out: its steps may be still to come."""
        columns = [self._table.columns[place] for place in self._margins.selected(1)]
        try:
            if scales := {column.name: scale for column in columns if column.scale != scale}:
                self._bench.edit(self._table.with_scales(scales), "the change of scale")
        except InputError as error:
            self.note.setText(f"Not applied: {error.cause}")
            set_role(self.note, "bad")

    def _follow(self) -> None:
        if (table := self._bench.document.table) and table is not self._table:
            self._table = table
            self.grid.show_table(table)
            self._crosses.show_context(table.context)
            self._show_scale()

    def _show_scale(self) -> None:
        places = [place for place in self._margins.selected(1) if place < self._table.shape[1]]
        self.scale.setEnabled(bool(places))
        set_role(self.note, "muted")
        sizes = ", ".join(map(counted, self._table.shape, _NOUNS))
        self.note.setText(f"{sizes}. Click a column for its scale.")
        for place in places[:1]:
            column = self._table.columns[place]
            self.scale.show_scale(column.scale, column.values)
            self.note.setText(" · ".join(column.applied.attributes[:50]) or "It is left out.")
