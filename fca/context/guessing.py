"""What a table's content says about its kind, its header and its column of names."""

from collections import Counter
from dataclasses import replace
from itertools import islice
from operator import itemgetter

from fca.context.choices import ambiguous
from fca.context.values import Values
from solver.tables.numbers import MISSING, cross_value, number_readings
from solver.tables.reading import Table

NAME_HEADINGS = {"", "name", "names", "id", "title", "object", "objects", "label", "item", "#"}
_ATTRIBUTE_HEADINGS = {"attribute", "attributes", "property", "feature", "tag"}
# As pandas and R head the row numbers that they write.
_INDEX_HEADINGS = {"", "index", "unnamed: 0"}
_COUNTER_HEADINGS = {*_INDEX_HEADINGS, "id", "#", "no", "no.", "nr", "nr.", "row"}
# So many different words in a column are no accident.
_SURELY_NAMES = 8
_ROWS_SAMPLED = 200
_NOTATIONS = {
    word: number
    for number, words in enumerate(
        ("y n", "yes no", "true false", "ja nein", "wahr falsch", "oui non", "vrai faux")
    )
    for word in words.split()
}


def with_names_first(table: Table, name_column: str | None = None) -> Table:
    """The table with its column of names in front, in place of any row numbers.

    `name_column` is that column's heading, or its number from 1.
    """
    place = _name_column(table) if name_column is None else _column_called(table, name_column)
    if not place:
        return table
    rest = slice(int(_has_counter(table)), place)
    return replace(table, rows=[[row[place], *row[rest], *row[place + 1 :]] for row in table.rows])


def _column_called(table: Table, text: str) -> int:
    if (place := table.find_column(text)) is not None:
        return place
    if text in map(str, range(1, table.width + 1)):
        return int(text) - 1
    raise table.error(f'there is no column "{text}"', 0)


def _has_counter(table: Table) -> bool:
    heading = table.rows[0][0].lower()
    if heading not in _COUNTER_HEADINGS:
        return False
    cells = table.cells(0)
    return len(set(cells)) == len(cells) and (heading == "id" or all(map(str.isdigit, cells)))


def _name_column(table: Table) -> int:
    top = [cell.lower() for cell in table.rows[0]]
    place = table.find_column("name", "object")
    if table.width > 2 and _has_counter(table):
        if place and None in map(cross_value, table.cells(place)):
            return place
        return int(_second_column_names(table))
    if top[0] in NAME_HEADINGS:
        return 0
    if not place:
        return _only_column_of_names(table)
    first, names = ({row[column] for row in table.rows} for column in (0, place))
    is_pairs = len(top) == 2 and top[0] in _ATTRIBUTE_HEADINGS
    return place if is_pairs or len(first) < len(names) == len(table.rows) else 0


def _only_column_of_names(table: Table) -> int:
    """The one column of words that all differ, if the first column repeats its values."""
    sample = range(1, min(len(table.rows), _ROWS_SAMPLED))

    def are_names(column: int, rows: range | None) -> bool:
        cells = table.cells(column, rows)
        return len(set(cells)) == len(cells) and not any(
            map(number_readings, cells[:_ROWS_SAMPLED])
        )

    first_is_category = 2 * len(set(table.cells(0))) <= len(table.rows)
    if table.width < 3 or len(sample) < _SURELY_NAMES or not first_is_category:
        return 0
    found = [at for at in range(1, table.width) if are_names(at, sample) and are_names(at, None)]
    is_plain = len(found) == 1 and not Values.of("", table.cells(found[0], sample)).list_separator
    return found[0] if is_plain else 0


def _second_column_names(table: Table) -> bool:
    """Whether the row numbers are followed by a column of names under another heading."""
    cells, (first, heading) = table.cells(1), table.rows[0][:2]
    if len(set(cells)) < len(cells) or any(
        number_readings(cell) or cross_value(cell) is not None for cell in cells
    ):
        return False
    rest = {cell for row in islice(table.rows, 1, None) for cell in row[2:]}
    if None not in map(cross_value, rest) or len(cells) >= _SURELY_NAMES:
        return bool(cells)
    if first.lower() not in _INDEX_HEADINGS:
        return False
    options = {f"“{heading}” names the objects": "2", "The row numbers name them": "1"}
    cause = f'the column "{heading}" may hold names or values'
    doubt = ambiguous(cause, table.lines[0], "name_column", options)
    doubt.file = table.file
    raise doubt


class TableGuesser:
    def __init__(self, table: Table) -> None:
        self.rows = table.rows
        self.top = table.rows[0]
        # The values under the first row, which may be a header.
        self.columns = [
            Counter(map(itemgetter(index), islice(table.rows, 1, None)))
            for index in range(table.width)
        ]
        self.names_announced = self.top[0].lower() in NAME_HEADINGS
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
            if not repeats and Values.of("", list(self.columns[1])).list_separator:
                return "many-valued"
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
        if self._top_has_other_marks(named):
            return True
        blanks_are_marks = not self.top[0] and any("" in column for column in self.columns)
        if odd or (self.names_announced and (named or not blanks_are_marks)):
            return True
        return not named and cross_value(self.top[0]) is None and len(self.rows) > 2

    def _top_has_other_marks(self, named: bool) -> bool:
        """Headings such as x and y could be crosses, but not over cells written as 1 and 0."""
        top = [cell.lower() for cell in self.top[named:]]
        below = {_notation(cell) for column in self.columns[named:] for cell in column}
        if None in map(cross_value, top) or "" in top or len(set(top)) < len(top) or not below:
            return False
        if not below.issuperset(map(_notation, top)):
            return True
        if named and not self.names_announced and set(top) <= set("xyn"):
            self.doubts.append(("header", "the first row may be a header or data", 0))
        return False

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


def _notation(mark: str) -> int:
    """The same for the marks that are used together: X and a blank, 1 and 0, yes and no."""
    return _NOTATIONS.get(mark.lower(), -2 if mark[:1].isdigit() else -1)
