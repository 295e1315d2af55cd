"""Tables as people save them: the one reader behind every CSV file, workbook and pasted block."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, decode, naming, read_bytes
from solver.tables.columns import Column
from solver.tables.headers import guess_header, heading_key
from solver.tables.layout import NumberedRow, find_table
from solver.tables.numbers import AmbiguousNumber, decimal_mark, is_number, parse_number
from solver.tables.plain import PlainRows, plain_rows
from solver.tables.saving import cell_text
from solver.tables.workbooks import WORKBOOK_SUFFIXES, is_workbook, sheet_rows

TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
MAX_TABLE_CELLS = 50_000_000
MAX_TABLE_LINES = 5_000_000

# In order of preference: a comma also turns up in names and numbers, a tab hardly ever.
SEPARATORS = ("\t", ";", ",", "|")
SPACED_NUMBERS = re.compile(r'[0-9]"?[ \t;]+"?[-+.0-9]')
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2**20
_SEPARATOR_HINT = re.compile(r'\s*"?sep=(.)"?[ ,;\t]*\n', re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """Stripped cells in rows of equal width; `lines[i]` is where `rows[i]` starts in the file.

    `blank_lines` are those of the rows left out because they have separators and nothing else.
    """

    rows: Sequence[list[str]]
    lines: list[int]
    separator: str = ","
    file: AnyPath | None = None
    title: str = ""
    blank_lines: tuple[int, ...] = ()
    # The decimal mark, "." or ",", if the user has answered an `AmbiguousNumber`.
    decimal: str | None = None
    is_workbook: bool = False
    _columns: dict[int, Column] = field(default_factory=dict, init=False, compare=False)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def error(self, cause: str, row: int | None = None) -> InputError:
        return InputError(cause, self.file, None if row is None else self.lines[row])

    def find_column(self, *names: str) -> int | None:
        """The column headed by one of these names, whatever its case, spaces and dashes."""
        header = [heading_key(cell) for cell in self.rows[0]]
        keys = (heading_key(name) for name in names)
        return next((header.index(key) for key in keys if key in header), None)

    def headed(self, known: Collection[str] = ()) -> "Table":
        """The table under a header of words, which is blank if the file has none.

        `known` are headings that the caller expects.
        """
        return self if guess_header(self.columns, known).answer else self.under_blank_header()

    def under_blank_header(self) -> "Table":
        return replace(
            self, rows=[[""] * self.width, *self.rows], lines=self.lines[:1] + self.lines
        )

    @property
    def columns(self) -> list[Column]:
        return list(map(self.column, range(self.width)))

    def column(self, at: int) -> Column:
        """The typed column under the first row, which is its name."""
        if at not in self._columns:
            if isinstance(self.rows, PlainRows):
                column = self.rows.columns[at]
            else:
                column = Column.of(self.rows[0][at], [row[at] for row in self.rows[1:]])
            mark = self.decimal or decimal_mark(column.texts, semicolons=self.separator == ";")
            self._columns[at] = replace(column, decimal=mark, file=self.file, lines=self.lines[1:])
        return self._columns[at]

    def cells(self, column: int) -> list[str]:
        """A column's cells below the header."""
        return self.column(column).cells()

    def number(self, row: int, column: int) -> float:
        """A cell as a number, with a decimal point or comma; infinity is one and NaN is not."""
        cell = self.rows[row][column]
        if not is_number(cell):
            raise self.error(f'"{cell}" in column {column + 1} is not a number', row)
        try:
            return parse_number(cell, self.column(column).decimal)
        except AmbiguousNumber as doubt:
            raise AmbiguousNumber(doubt.cause, self.file, self.lines[row]) from doubt

    def numbers(self, column: int, rows: Sequence[int] | None = None) -> np.ndarray:
        """The numbers in these rows, or in all below the header, with NaN for a missing value."""
        typed = self.column(column)
        for row in (range(1, len(self.rows)) if rows is None else rows) if typed.words else ():
            if (cell := self.rows[row][column]) in typed.words:
                raise self.error(f'"{cell}" in column {column + 1} is not a number', row)
        return typed.values.copy() if rows is None else typed.values[np.array(rows, int) - 1]


def read_table(
    path: AnyPath,
    separator: str | None = None,
    sheet: str | None = None,
    *,
    of_variables: bool = False,
) -> Table:
    """Delimited text or a workbook. Raises `AmbiguousSheet` if several sheets have data.

    In a table `of_variables` one may be called "total", and a row may leave out its last cells.
    """
    return load_table(read_bytes(path), path, separator, sheet, of_variables=of_variables)


@collector_paused()
def load_table(
    content: bytes,
    file: AnyPath,
    separator: str | None = None,
    sheet: str | None = None,
    *,
    of_variables: bool = False,
) -> Table:
    """`read_table` for a file whose content has been read."""
    if not is_workbook(content):
        return parse_table(decode(content, file), file, separator, of_variables=of_variables)
    with naming(file):
        cells, has_merges = sheet_rows(content, sheet, MAX_TABLE_CELLS)
        given = [(line, _composed(row)) for line, row in enumerate(cells, 1)]
        rows, lines, title, blank_lines = find_table(
            _without_remarks(given), True, has_merges, of_variables
        )
    return Table(rows, lines, ",", file, title, blank_lines, is_workbook=True)


@collector_paused()
def parse_table(
    text: str,
    file: AnyPath | None = None,
    separator: str | None = None,
    *,
    of_variables: bool = False,
) -> Table:
    """Find the separator; drop blank rows and columns, comments, titles and summaries."""
    if text.lstrip()[:14].lower().startswith(("<!doctype", "<html", "<?xml")):
        raise InputError("is a web page or XML, not a table", file, 1)
    if "\0" in text:
        raise InputError("is not UTF-8 text; save it as UTF-8", file, 1)
    if hint := _SEPARATOR_HINT.match(text):
        separator = separator or hint[1]
        text = "\n" * hint[0].count("\n") + text[hint.end() :]
    separator = separator or _find_separator(text[:_SAMPLE_CHARACTERS])
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f'the separator must be one character, not "{separator}"', file)
    if text.count(separator) + text.count("\n") > MAX_TABLE_CELLS:
        raise InputError(f"has more cells than the limit of {MAX_TABLE_CELLS:,}", file)
    if text.count("\n") > MAX_TABLE_LINES:
        raise InputError(f"has more lines than the limit of {MAX_TABLE_LINES:,}", file)
    if plain := plain_rows(text, separator):
        return Table(plain, list(range(1, len(plain) + 1)), separator, file)
    given = list(_split(unicodedata.normalize("NFC", text), separator, file))
    with naming(file):
        rows, lines, title, blank_lines = find_table(given, "#" in text, of_variables=of_variables)
    return Table(rows, lines, separator, file, title, blank_lines)


def parse_pasted(text: str) -> list[list[str]]:
    """A block copied from a spreadsheet. Blank rows stay, since they are rows with no cross."""
    if not text:
        return []
    separator = "\t" if "\t" in text else _find_separator(text[:_SAMPLE_CHARACTERS])
    rows = [cells for _, cells in _split(text, separator, None)]
    width = max(1, *map(len, rows))
    if width * len(rows) > MAX_TABLE_CELLS:
        raise InputError(f"the pasted text has more cells than the limit of {MAX_TABLE_CELLS:,}")
    return [row + [""] * (width - len(row)) for row in rows]


def _split(text: str, separator: str, file: AnyPath | None) -> Iterator[NumberedRow]:
    if not any(sign in text for sign in "\"'\r"):
        rows = (line.split(separator) for line in text.removesuffix("\n").split("\n"))
        padded = not text.isascii() or any(space in text for space in " \t" if space != separator)
        if separator != " ":
            yield from enumerate((list(map(str.strip, row)) for row in rows) if padded else rows, 1)
            return
    # Spaces after a closing quote would upset the strict reader, which finds unclosed quotes.
    if '" ' in text and separator != " ":
        mark = re.escape(separator)
        quoted = rf'(?:^|(?<={mark})) *+("(?:[^"]++|"")*+") *+(?={mark}|$)'
        text = re.sub(quoted, r"\1", text, flags=re.MULTILINE)
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    guarded = "'" in text
    line = 1
    try:
        for row in reader:
            cells = map(cell_text, row) if guarded else row
            yield line, list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is too long" if "limit" in str(error) else "a quote is not closed properly"
        raise InputError(cause, file, line) from error


def _find_separator(sample: str) -> str:
    """The one that cuts most rows into the same number of cells."""

    def regularity(separator: str) -> float:
        widths: list[int] = []
        try:
            for _, cells in islice(_split(sample, separator, None), _SAMPLE_ROWS):
                if any(cells) and not (len(cells) == 1 and cells[0].startswith("#")):
                    widths.append(len(cells))
        except InputError:
            widths.append(1)
        counts = Counter(width for width in widths if width > 1)
        # Rows that differ in width still speak for a separator, if less loudly.
        return (max(counts.values(), default=0) + counts.total()) / max(len(widths), 1)

    best = max(SEPARATORS, key=regularity)
    # A stray comma in a single column separates nothing.
    return best if regularity(best) > 0.7 or "\t" in sample else "\t"


def separator_of_lines(lines: list[str]) -> str:
    """That of the last of some lines, since the first may be titles. A space stands for any."""
    last = re.sub(r'"[^"]*"', "", lines[-1].strip()) if lines else ""
    for separator in "\t;|":
        if separator in last.rstrip(";"):
            return separator
    has_commas = all("," in line for line in lines[-2:])
    is_spaced = SPACED_NUMBERS.search(last) and last.count(" ") >= last.count(",")
    return "," if has_commas and not is_spaced else " "


def _composed(cells: list[str]) -> list[str]:
    return [cell if cell.isascii() else unicodedata.normalize("NFC", cell) for cell in cells]


def _without_remarks(rows: list[NumberedRow]) -> list[NumberedRow]:
    """A sheet's rows all have one width, so a lone "# remark" must be told by its blank cells."""
    return [
        (line, cells[:1] if cells and cells[0].startswith("# ") and not any(cells[1:]) else cells)
        for line, cells in rows
    ]
