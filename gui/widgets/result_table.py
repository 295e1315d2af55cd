"""A table of results given as rows under a header, as the commands print them."""

import math
from operator import itemgetter

from gui.studio import Studio
from gui.widgets.table import Column, RecordTable
from solver.experiments.tables import cell_words


class ResultTable(RecordTable):
    least_text_width = 420

    def __init__(self, studio: Studio) -> None:
        super().__init__([])
        self._studio = studio
        self._header: list[object] = []

    def set_table(self, table: list[list[object]]) -> None:
        header, *rows = table
        if header != self._header or not self.rows:
            self._header = header
            self.set_columns([_column(title, place, rows) for place, title in enumerate(header)])
        self.set_rows(rows)

    def ask_export(self, name: str) -> None:
        self._studio.export_table(self, "Export the table", name, self.cells())


def _column(title: object, place: int, rows: list[list[object]]) -> Column:
    name = str(title)
    name = name[0].upper() + name[1:] if name[:2].isascii() and name[:2] != "p " else name
    numeric = any(
        type(row[place]) is not bool and isinstance(row[place], int | float) for row in rows
    )
    return Column(name, itemgetter(place), text=_words, numeric=numeric)


def _words(value: object) -> str:
    return "∞" if value == math.inf else cell_words(value)
