"""A file as rows of cells, for layouts that mix names and numbers."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from solver.problems.formats.source import OPENING_LINES, InstanceFile, without_comment
from solver.runtime.errors import InputError
from solver.tables.layout import NumberedRow
from solver.tables.reading import parse_table, separator_of_lines

# networkx writes an edge's attributes as a dict.
_ATTRIBUTES = re.compile(r'"?\{.*\}"?\s*$')
_WEIGHT = re.compile(r"""['"]weight['"]+: *(?:np\.\w+\()?([^,})]+)""")
_SPECIAL = re.compile(r'["#%/{]')


class CellRows:
    """Rows that are not blank, without blank cells at their ends.

    The table reader takes a spreadsheet of moderate size; anything else goes a line at a time.
    """

    def __init__(self, file: InstanceFile) -> None:
        self._file = file
        lines = [line for _, line in file.opening]
        self.separator = separator_of_lines([_ATTRIBUTES.sub("", line) for line in lines])
        self._table = None
        if file.is_handmade and self.separator != " " and not any(map(_ATTRIBUTES.search, lines)):
            text = "\n".join(without_comment(line) for _, line in file.lines())
            with suppress(InputError):
                self._table = parse_table(text, separator=self.separator)
        self.opening = list(islice(self, OPENING_LINES))

    @property
    def is_table(self) -> bool:
        return self._table is not None

    def __iter__(self) -> Iterator[NumberedRow]:
        if self._table:
            # A column with nothing in it is a gap in the sheet.
            columns = [column for column in zip(*self._table.rows, strict=True) if any(column)]
            for number, *cells in zip(self._table.lines, *columns, strict=True):
                yield number, _trimmed(cells)
            return
        for number, line in self._file.lines():
            is_plain = self.separator == " " and not _SPECIAL.search(line)
            if cells := line.split() if is_plain else self._cells(without_comment(line)):
                yield number, cells

    def _cells(self, line: str) -> list[str]:
        if attributes := "{" in line and _ATTRIBUTES.search(line):
            weight = _WEIGHT.search(attributes[0])
            return [*self._cells(line[: attributes.start()]), weight[1] if weight else "1"]
        cells = line.split(None if self.separator == " " else self.separator)
        if '"' in line:
            spaced = line.strip() if self.separator == " " else line
            with suppress(csv.Error):
                cells = next(csv.reader([spaced], delimiter=self.separator, skipinitialspace=True))
        return _trimmed(list(map(str.strip, cells)))


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells
