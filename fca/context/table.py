"""Delimited text as people save it: the one reader behind every CSV file and the clipboard."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, read_text
from solver.runtime.saving import cell_text

MAX_TABLE_CELLS = 50_000_000
MAX_TABLE_LINES = 5_000_000

# In order of preference: a comma also turns up in names and numbers, a tab hardly ever.
SEPARATORS = ("\t", ";", ",", "|")
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 2**20
_SEPARATOR_HINT = re.compile(r'\s*"?sep=(.)"?[ ,;\t]*\n', re.IGNORECASE)
_YES = ("x", "×", "✓", "✔", "1", "true", "yes", "y", "wahr", "ja", "vrai", "oui")
_NO = ("", ".", "-", "0", "false", "no", "n", "falsch", "nein", "faux", "non")
_CROSSES = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt"}
# Full-width letters and digits, and the typographic minus.
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}
_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)(e[+-]?\d+)?|[+-]?inf(inity)?", re.I | re.A)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(\1\d{3})*([.,]\d+)?", re.A)

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """Stripped cells in rows of equal width; `lines[i]` is where `rows[i]` starts in the file.

    `blank_lines` are those of the rows left out because they have separators and nothing else.
    """

    rows: list[list[str]]
    lines: list[int]
    separator: str = ","
    file: AnyPath | None = None
    title: str = ""
    blank_lines: tuple[int, ...] = ()

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def error(self, cause: str, row: int | None = None) -> InputError:
        return InputError(cause, self.file, None if row is None else self.lines[row])

    def find_column(self, *names: str) -> int | None:
        """The column headed by one of these names, whatever its case, spaces and dashes."""
        header = [_heading_key(cell) for cell in self.rows[0]]
        keys = (_heading_key(name) for name in names)
        return next((header.index(key) for key in keys if key in header), None)

    def number(self, row: int, column: int) -> float:
        """A cell as a number, with a decimal point or comma; infinity is one and NaN is not."""
        cell = self.rows[row][column]
        if "," not in cell and "_" not in cell and (self.separator == "," or "." not in cell):
            try:
                if not math.isnan(value := float(cell)):
                    return value
            except ValueError:
                pass
        readings = number_readings(cell)
        if not readings:
            raise self.error(f'"{cell}" in column {column + 1} is not a number', row)
        if len(readings) == 1:
            return next(iter(readings.values()))
        if (mark := self._decimal_mark(column)) is None:
            cause = f'"{cell}" could be {readings[","]:g} or {readings["."]:g}'
            raise self.error(f"{cause}; save the numbers without thousands separators", row)
        return readings[mark]

    def _decimal_mark(self, column: int) -> str | None:
        """The mark that the column's unambiguous numbers use, which settles "1,250"."""
        known: dict[int, str | None] = self.__dict__.setdefault("_marks", {})
        if column not in known:
            known[column] = _decimal_mark([row[column] for row in self.rows], self.separator)
        return known[column]


@contextmanager
def naming(file: AnyPath | None) -> Iterator[None]:
    """Give the file's name to input errors that lack one."""
    try:
        yield
    except InputError as error:
        error.file = error.file or file
        raise


def plain_text(cell: str) -> str:
    """The cell without differences that a reader would not notice."""
    return " ".join(cell.translate(_TO_ASCII).split())


def number_readings(cell: str) -> dict[str, float]:
    """What a cell can mean, by decimal mark: none, one, or two as for "1,250"."""
    cell = plain_text(cell)
    readings = {}
    if _NUMBER.fullmatch(cell):
        readings["," if "," in cell else "."] = float(cell.replace(",", "."))
    if grouped := _GROUPED.fullmatch(cell):
        group, fraction = grouped[1], grouped[3] or ""
        if not fraction.startswith(group):
            mark = fraction[:1] or ("," if group == "." else ".")
            readings[mark] = float(cell.replace(group, "").replace(",", "."))
    return readings


def _decimal_mark(cells: list[str], separator: str) -> str | None:
    marked = [cell for cell in set(cells) if "," in cell or "." in cell]
    certain = {next(iter(found)) for found in map(number_readings, marked) if len(found) == 1}
    if len(certain) == 1:
        return certain.pop()
    # A lone point is a decimal point unless the column or a semicolon suggests otherwise.
    commas = any("," in cell and number_readings(cell) for cell in marked)
    return None if certain or commas or separator == ";" else "."


def cross_value(cell: str) -> bool | None:
    """Whether a cell is a cross, or None if it is neither a cross nor its absence."""
    word = plain_text(cell).lower()
    if word in _CROSSES or not word[0].isdigit():
        return _CROSSES.get(word)
    numbers = set(number_readings(word).values())
    return numbers == {1} if numbers in ({0}, {1}) else None


def read_table(path: AnyPath, separator: str | None = None) -> Table:
    return parse_table(read_text(path), path, separator)


@collector_paused()
def parse_table(text: str, file: AnyPath | None = None, separator: str | None = None) -> Table:
    """Find the separator; drop blank rows and columns, comments, titles and totals."""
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
    text = unicodedata.normalize("NFC", text)
    rows: list[_Row] = []
    blanks: list[_Row] = []
    for row in _split(text, separator, file):
        (rows if any(row[1]) else blanks).append(row)
    width = _usual_width(rows)
    if "#" in text:
        rows = [row for row in rows if not _is_comment(row[1], width)]
    if not rows:
        raise InputError("is empty", file)
    titles = _count_titles(rows, width)
    title = next(filter(None, rows[0][1])) if titles else ""
    after_titles = rows[titles - 1][0] if titles else 0
    blank_lines = tuple(
        line for line, cells in blanks if line > after_titles and (len(cells) or 1) >= width
    )
    rows = rows[titles:]
    cells = _without_blank_edges(_aligned(rows, width, file))
    end = len(cells) - _ends_in_totals(cells)
    return Table(cells[:end], [line for line, _ in rows[:end]], separator, file, title, blank_lines)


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


def _heading_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _split(text: str, separator: str, file: AnyPath | None) -> Iterator[_Row]:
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


def _usual_width(rows: list[_Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (width > 1, widths[width], width), default=0)


def _is_comment(cells: list[str], width: int) -> bool:
    """A row that starts with # and does not fill the table's width, as the object "#1" does."""
    return cells[0].startswith("#") and len(cells) != width


def _count_titles(rows: list[_Row], width: int) -> int:
    """How many rows stand above the table: short ones, and a lone first cell over a full row."""
    for index, (_, cells) in enumerate(rows[:-1]):
        filled = sum(map(bool, cells))
        if len(cells) >= width - 1 and filled > 1 and len(cells) > 1:
            above_a_header = len(cells) < width and _is_header(rows[index + 1][1], width)
            if not above_a_header or all(map(_is_word, rows[-1][1][1:])):
                return index
        elif len(cells) >= width:
            below = next((row for _, row in rows[index + 1 : index + 20] if any(row[1:])), [])
            if not cells[0] or not _is_header(below, width):
                return index
        elif filled > 2 and len(cells) * 2 > width:
            return index
    return len(rows) - 1 if len(rows[-1][1]) >= width else 0


def _is_header(cells: list[str], width: int) -> bool:
    named = [cell for cell in cells[1:] if cell]
    return (
        len(cells) >= width
        and len(named) * 2 >= width
        and any(cross_value(cell) is None for cell in named)
        and (not cells[0] or any(map(_is_word, named)))
    )


def _is_word(cell: str) -> bool:
    return cross_value(cell) is None and not number_readings(cell)


def _aligned(rows: list[_Row], width: int, file: AnyPath | None) -> list[list[str]]:
    """The rows at one width. A short row is refused: its missing cells may have been crosses."""
    first = rows[0][1]
    if len(first) == width - 1 and len(rows) > 1:
        # Either the rows end in a spare separator, or R left out the heading of the names.
        spare = not any(any(cells[width - 1 :]) for _, cells in rows)
        first.insert(len(first) if spare else 0, "")
    width = len(first)
    if not first[-1]:
        width = min(width, max(_filled_width(cells) for _, cells in rows))
    for line, cells in rows:
        if len(cells) == width:
            continue
        if len(cells) < width or any(cells[width:]):
            cause = f"has {len(cells)} cells where line {rows[0][0]} has {width}"
            raise InputError(f"the row {cause}", file, line)
        del cells[width:]
    return [cells for _, cells in rows]


def _filled_width(cells: list[str]) -> int:
    return next(width for width in range(len(cells), 0, -1) if cells[width - 1])


def _ends_in_totals(rows: list[list[str]]) -> bool:
    """Whether the last row is called a total and really holds the sums of its columns."""
    if len(rows) < 4 or rows[-1][0].lower().rstrip(":") not in _TOTALS:
        return False

    def value(cell: str) -> float:
        return min(number_readings(cell).values(), default=float(cross_value(cell) is True))

    totals = {index: value(cell) for index, cell in enumerate(rows[-1]) if number_readings(cell)}
    return not set(totals.values()) <= {0, 1} and all(
        math.isclose(sum(value(row[index]) for row in rows[1:-1]), total, rel_tol=1e-3)
        for index, total in totals.items()
    )


def _without_blank_edges(rows: list[list[str]]) -> list[list[str]]:
    start = next(column for column in range(len(rows[0])) if any(row[column] for row in rows))
    return [row[start:] for row in rows] if start else rows
