"""The editor of a many-valued table: its values, and the scales of its columns."""

from fca.context.scaling import Scale
from gui.panels.lattice.cross_table import CrossTable
from gui.panels.lattice.scale_editor import ScaleEditor
from gui.panels.lattice.table_editor import TableEditor
from gui.panels.lattice.value_table import ValueTable
from gui.panels.lattice.workbench import Workbench
from gui.studio import Studio
from gui.widgets.controls import check_box
from gui.widgets.layout import STRETCH, column, row, stack
from gui.widgets.text import counted, set_role
from solver.runtime.errors import InputError
from solver.tables.reading import parse_pasted


class ValueEditor(TableEditor):
    nouns, article = ("row", "column"), "a"
    grid: ValueTable

    def __init__(self, studio: Studio, bench: Workbench) -> None:
        super().__init__(studio, bench, ValueTable())
        self._crosses = CrossTable()
        grids = stack(self.grid, self._crosses)
        self.scale = ScaleEditor(studio)
        self.as_crosses = check_box("Crosses", "Show the cross table that the scales make")
        edits = {"Keep only the crosses, to edit those": self._drop_values}
        buttons = self._buttons("Paste, remove, or give up the values", edits)
        tools = row(*buttons, STRETCH, self.as_crosses, spacing=6)
        self.setLayout(column(tools, (grids, 1), self.note, self.scale, spacing=6))
        self.grid.typed.connect(lambda at, place, text: self._set_cells({(at, place): text}))
        self.grid.cleared.connect(self._clear)
        self.grid.selectionModel().selectionChanged.connect(self._show_scale)
        self.scale.chosen.connect(self._set_scale)
        self.as_crosses.toggled.connect(grids.setCurrentIndex)
        bench.changed.connect(self._follow)

    def _paste(self, text: str, top: int, left: int) -> None:
        table = self.grid.content
        # Without a tab it is one column, whose cells may hold commas and semicolons.
        block = parse_pasted(text) if "\t" in text else [[cell] for cell in text.splitlines()]
        if not block or left + len(block[0]) > table.shape[1]:
            raise InputError("Copy some cells that fit the columns from the selected one on.")
        extra = range(table.shape[0] + 1, top + len(block) + 1)
        places = [*range(table.shape[0]), *[-1] * len(extra)]
        grown = table.taken(0, places, (f"row {number}" for number in extra))
        rows = enumerate(block, top)
        texts = {(at, place): cell for at, cells in rows for place, cell in enumerate(cells, left)}
        self._bench.edit(grown.with_cells(texts), "pasting")

    def _drop_values(self) -> None:
        self._bench.edit(self._bench.context, "dropping the values")

    def _clear(self) -> None:
        self._set_cells({(cell.row(), cell.column()): "" for cell in self.grid.selectedIndexes()})

    def _set_cells(self, texts: dict[tuple[int, int], str]) -> None:
        self._edit(lambda table: table.with_cells(texts), "the change of values")

    def _set_scale(self, scale: Scale) -> None:
        """A scale that does not fit yet is only pointed out: its steps may be still to come."""
        columns = [self.grid.content.columns[place] for place in self._selected(1)]
        try:
            if scales := {column.name: scale for column in columns if column.scale != scale}:
                self._bench.edit(self.grid.content.with_scales(scales), "the change of scale")
        except InputError as error:
            self.note.setText(f"Not applied: {error.cause}")
            set_role(self.note, "bad")

    def _follow(self) -> None:
        if (table := self._bench.document.table) and table is not self.grid.content:
            self.grid.show_table(table)
            self._crosses.show_context(table.context)
            self._show_scale()

    def _show_scale(self) -> None:
        places = [place for place in self._selected(1) if place < self.grid.content.shape[1]]
        self.scale.setEnabled(bool(places))
        set_role(self.note, "muted")
        sizes = ", ".join(map(counted, self.grid.content.shape, self.nouns))
        self.note.setText(f"{sizes}. Click a column for its scale.")
        for place in places[:1]:
            column = self.grid.content.columns[place]
            self.scale.show_scale(column.scale, column.values)
            self.note.setText(" · ".join(column.applied.attributes[:50]) or "It is left out.")
