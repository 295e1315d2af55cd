"""How a table is read as a context, guessed only as far as its content settles it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from fca.context.choices import Ambiguous, blank_row_doubt
from fca.context.context import Context, check_size, numbered
from fca.context.scaling import MISSING, Column, Scale, word_key
from solver.runtime.errors import InputError
from solver.runtime.files import naming
from solver.runtime.numbers import cross_value, number_readings
from solver.runtime.tables import Table

KINDS = {"cross": "Cross table", "pairs": "List of pairs", "many-valued": "Many-valued table"}
_NAME_HEADINGS = {"", "name", "names", "id", "title", "object", "objects", "label", "item", "#"}
_ATTRIBUTE_HEADINGS = {"attribute", "attributes", "property", "feature", "tag"}


@dataclass(frozen=True)
class Reading:
    """`names`: the first column names the objects. A column not in `scales` is nominal."""

    kind: str = "cross"
    header: bool = True
    names: bool = True
    scales: Mapping[str, Scale] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f'"{self.kind}" is no kind of table; choose from {", ".join(KINDS)}')

    def describe(self) -> str:
        parts = [KINDS[self.kind].lower(), "with a header" if self.header else "no header"]
        if self.kind != "pairs":
            parts.append("names in the first column" if self.names else "no column of names")
        if self.kind == "many-valued":
            parts += [f"{column}: {scale}" for column, scale in self.scales.items()]
            parts.append("other columns nominal" if self.scales else "every column nominal")
        return ", ".join(parts)


class AmbiguousTable(Ambiguous):
    """The content allows several readings, of which `suggestion` is the likeliest.

    `open_choice` is the field of the reading to settle: "kind", "header" or "names".
    """

    suggestion: Reading


def guess_reading(
    table: Table, kind: str | None = None, header: bool | None = None, names: bool | None = None
) -> Reading:
    """Fill in what is None from the table's content, or raise `AmbiguousTable`."""
    guesser = _Guesser(table)
    kind = kind or guesser.kind(header, names)
    header = guesser.header(kind) if header is None else header
    names = guesser.names(kind, header) if names is None else names
    reading = Reading(kind, header, names)
    if guesser.doubts:
        choice, cause, row = guesser.doubts[0]
        doubt = AmbiguousTable(cause, table.file, table.lines[row])
        doubt.suggestion, doubt.open_choice = reading, choice
        raise doubt
    return reading


def with_names_first(table: Table) -> Table:
    """A later column headed "name" or "object" moves to the front, if the first holds no names."""
    top = [cell.lower() for cell in table.rows[0]]
    place = table.find_column("name", "object")
    if not place or top[0] in _NAME_HEADINGS:
        return table
    first, names = ({row[column] for row in table.rows} for column in (0, place))
    is_pairs = len(top) == 2 and top[0] in _ATTRIBUTE_HEADINGS
    if not (is_pairs or len(first) < len(names) == len(table.rows)):
        return table
    return replace(
        table, rows=[[row[place], *row[:place], *row[place + 1 :]] for row in table.rows]
    )


class _Guesser:
    def __init__(self, table: Table) -> None:
        self.rows = table.rows
        self.top = table.rows[0]
        # The values under the first row, which may be a header.
        self.columns = [
            Counter(map(itemgetter(index), islice(table.rows, 1, None)))
            for index in range(table.width)
        ]
        self.names_announced = self.top[0].lower() in _NAME_HEADINGS
        self.doubts: list[tuple[str, str, int]] = []

    def kind(self, header: bool | None, names: bool | None) -> str:
        two_columns = len(self.top) == 2
        if two_columns and self.top[1].lower() in _ATTRIBUTE_HEADINGS:
            return "pairs"
        if self._is_pairs_with_notes():
            cause = "this looks like a list of pairs, which cannot have further columns"
            self.doubts.append(("kind", cause, 0))
        if len(self.top) == 1 and not self.names_announced and names is None:
            self.doubts.append(("kind", "there is only one column; is the separator unusual?", 0))
        first_is_data = names is False or (
            names is None and not self.names_announced and self._first_column_is_category()
        )
        start = 0 if first_is_data and not two_columns else 1
        shares = [_share_of_crosses(column) for column in self.columns[start:]]
        if all(share == 1 for share in shares):
            return "cross"
        if all(share >= 0.5 for share in shares):
            row, cell = next(
                (row, cell)
                for row, cells in enumerate(self.rows[1:], 1)
                for cell in cells[start:]
                if cross_value(cell) is None
            )
            cause = (
                f'this looks like a cross table, but "{cell}" is neither a cross nor its absence'
            )
            self.doubts.append(("kind", cause, row))
        elif len(shares) > 3 and shares.count(1) == len(shares) - 1:
            heading = self.top[start + shares.index(min(shares))]
            cause = f'this looks like a cross table, except for the column "{heading}"'
            self.doubts.append(("kind", cause, 0))
        if two_columns and self.top[0] and names is not False:
            repeats = len(self.columns[0]) < self.columns[0].total()
            if repeats or not (self.names_announced if header is None else header):
                return "pairs"
        return "many-valued"

    def header(self, kind: str) -> bool:
        if kind == "cross":
            return self._header_over_crosses()
        if kind == "many-valued" and self._second_row_is_no_data():
            cause = "this row looks like units or a second header; delete it unless it is data"
            self.doubts.append(("header", cause, 1))
            return True
        if self.names_announced and (not self.top[0] or self.top[0] not in self.columns[0]):
            return True
        if kind == "pairs" and self.top[-1].lower() in _ATTRIBUTE_HEADINGS:
            return True
        pairs = list(zip(self.top, self.columns, strict=True))
        over_numbers = [cell for cell, column in pairs if cell and _are_numbers(column)]
        word_over_numbers = not all(map(number_readings, over_numbers))
        recurring = sum(cell in column for cell, column in pairs if cell or not word_over_numbers)
        if word_over_numbers != (2 * recurring >= len(pairs)):
            return word_over_numbers
        if recurring or over_numbers or kind == "pairs":
            self.doubts.append(("header", "the first row may be a header or data", 0))
        return not over_numbers

    def _is_pairs_with_notes(self) -> bool:
        repeats = len(self.columns[0]) < self.columns[0].total()
        return len(self.top) > 2 and self.top[1].lower() == "attribute" and repeats

    def _header_over_crosses(self) -> bool:
        named = _share_of_crosses(self.columns[0]) < 1
        odd = [cell for cell in self.top[1:] if cross_value(cell) is None]
        marks = [cell for cell in self.top[1:] if cross_value(cell) is not None]
        if odd and len(set(marks)) < len(marks) and len(odd) < len(marks) and self.top[0]:
            cause = f'the first row holds both crosses and "{odd[0]}"; is it a header?'
            self.doubts.append(("header", cause, 0))
        blanks_are_marks = not self.top[0] and any("" in column for column in self.columns)
        if odd or (self.names_announced and (named or not blanks_are_marks)):
            return True
        return not named and cross_value(self.top[0]) is None and len(self.rows) > 2

    def _second_row_is_no_data(self) -> bool:
        """Whether it has words, and no number, in the columns that go on in numbers."""
        if len(self.rows) < 5:
            return False
        pairs = zip(self.rows[1], self.columns, strict=True)
        cells = [cell for cell, column in pairs if _are_numbers(column - Counter([cell]))]
        return not any(map(number_readings, cells)) and any(c.lower() not in MISSING for c in cells)

    def names(self, kind: str, header: bool) -> bool:
        if kind == "pairs":
            return True
        values = self.columns[0] + Counter([] if header else self.top[:1])
        if header and self.names_announced:
            return True
        if kind == "cross":
            return _share_of_crosses(values) < 1
        if self._first_column_is_category() or not values:
            return False
        counting = set(values) in ({str(n + one) for n in range(len(values))} for one in (0, 1))
        if len(values) == values.total() and (counting or not _are_numbers(values)):
            return True
        if any(not value.isdigit() for value in values) and _are_numbers(values):
            return False
        self.doubts.append(("names", "the first column may hold names or values", int(header)))
        return not _are_numbers(values)

    def _first_column_is_category(self) -> bool:
        return 0 < 2 * len(self.columns[0]) <= self.columns[0].total()


def _share_of_crosses(values: Counter[str]) -> float:
    marks = sum(count for value, count in values.items() if cross_value(value) is not None)
    return marks / values.total() if values else 1.0


def _are_numbers(values: Counter[str]) -> bool:
    return any(values) and all(number_readings(value) for value in values if value)


def column_names(table: Table, reading: Reading) -> tuple[str, ...]:
    """The columns that become attributes; one without a heading is called by its number."""
    headings = table.rows[0] if reading.header else [""] * table.width
    return numbered(
        heading or f"column {number}" for number, heading in enumerate(headings[reading.names :], 1)
    )


def possible_objects(table: Table, reading: Reading) -> list[int]:
    """The lines of blank rows, if rows have no names and other cells are blank too."""
    if reading.names or reading.kind == "pairs":
        return []
    lines = [line for line in table.blank_lines if not reading.header or line > table.lines[0]]
    if lines and (table.width == 1 or any("" in row for row in table.rows[reading.header :])):
        return lines
    return []


def table_context(table: Table, reading: Reading, blank_rows: bool | None = None) -> Context:
    """`blank_rows` says whether the `possible_objects` are objects."""
    with naming(table.file):
        if blank_rows is not False and (lines := possible_objects(table, reading)):
            if blank_rows is None:
                raise blank_row_doubt(lines[0])
            table = _with_blank_rows(table, lines)
        return _pairs(table, reading) if reading.kind == "pairs" else _scaled(table, reading)


def _with_blank_rows(table: Table, lines: list[int]) -> Table:
    check_size(len(lines), table.width)
    rows = dict(zip(table.lines, table.rows, strict=True))
    lines, blank = sorted([*table.lines, *lines]), [""] * table.width
    return replace(table, rows=[rows.get(line, blank) for line in lines], lines=lines)


def _scaled(table: Table, reading: Reading) -> Context:
    body = table.rows[reading.header :]
    headings = column_names(table, reading)
    check_size(len(body), len(headings))
    scales = dict.fromkeys(headings, Scale("cross" if reading.kind == "cross" else "nominal"))
    for heading, scale in reading.scales.items() if reading.kind == "many-valued" else ():
        alike = [name for name in headings if name.casefold() == heading.casefold()]
        if heading not in scales and len(alike) != 1:
            raise InputError(f'there is no column "{heading}" to scale')
        scales[heading if heading in scales else alike[0]] = scale
    attributes: list[str] = []
    parts = [np.zeros((len(body), 0), bool)]
    for index, heading in enumerate(headings, reading.names):
        names, crosses = Column(table, index, reading.header, heading).scaled(scales[heading])
        attributes += names
        parts.append(crosses)
        check_size(len(body), len(attributes))
    objects = [(reading.names and row[0]) or str(number) for number, row in enumerate(body, 1)]
    return Context(objects, attributes, np.hstack(parts), table.title)


def distinct_names(cells: Iterable[str]) -> tuple[list[str], dict[str, int]]:
    """The different names as first written, and for each way of writing one its name's index."""
    names: dict[str, tuple[int, str]] = {}
    indices = {
        cell: names.setdefault(word_key(cell), (len(names), cell))[0]
        for cell in dict.fromkeys(cells)
        if cell
    }
    return [name for _, name in names.values()], indices


def _pairs(table: Table, reading: Reading) -> Context:
    """A pair with one side blank only declares the other."""
    if table.width != 2:
        raise table.error(f"a list of pairs has two columns, not {table.width}", 0)
    body = table.rows[reading.header :]
    (objects, rows), (attributes, columns) = (
        distinct_names(map(itemgetter(side), body)) for side in (0, 1)
    )
    check_size(len(objects), len(attributes))
    places = chain.from_iterable((rows[g], columns[m]) for g, m in body if g and m)
    incidence = np.zeros((len(objects), len(attributes)), bool)
    incidence[*np.fromiter(places, int).reshape(-1, 2).T] = True
    return Context(objects, attributes, incidence, table.title)
