"""How a table is read as a context, guessed only as far as its content settles it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fca.context.context import Context, check_size, numbered
from fca.context.many_valued import AnyScale, ManyValuedContext, ScaledColumn
from fca.context.scaling import Scale
from fca.context.sparse import SparseContext, from_pairs
from solver.runtime.errors import InputError
from solver.runtime.files import naming
from solver.runtime.progress import Progress
from solver.tables import headers
from solver.tables.choices import Ambiguous, blank_row_doubt
from solver.tables.columns import Column
from solver.tables.headers import Guess
from solver.tables.numbers import cross_value, word_key
from solver.tables.reading import Table

KINDS = {"cross": "Cross table", "pairs": "List of pairs", "many-valued": "Many-valued table"}
_ATTRIBUTE_HEADINGS = {"attribute", "attributes", "property", "feature", "tag"}

# What a file holds. The last two give a `Context` as their `context`.
AnyContext = Context | ManyValuedContext | SparseContext


@dataclass(frozen=True)
class Reading:
    """`names`: the first column names the objects.

    A column not in `scales` is nominal, unless it holds crosses or its cells list several values.
    """

    kind: str = "cross"
    header: bool = True
    names: bool = True
    scales: Mapping[str, AnyScale] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f'"{self.kind}" is no kind of table; choose from {", ".join(KINDS)}')

    def describe(self, scales: Mapping[str, Scale]) -> str:
        """`scales` are those that the columns got."""
        parts = [KINDS[self.kind].lower(), "with a header" if self.header else "no header"]
        if self.kind != "pairs":
            parts.append("names in the first column" if self.names else "no column of names")
        if self.kind == "many-valued":
            chosen = [f"{name}: {scale}" for name, scale in scales.items() if scale != Scale()]
            parts += chosen
            if len(chosen) < len(scales):
                parts.append("other columns nominal" if chosen else "every column nominal")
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
    columns, doubts = table.columns, dict[str, Guess]()
    if kind is None:
        kind, doubts["kind"] = _kind(columns, header, names)
    if header is None:
        doubts["header"] = _header(columns, kind)
        header = bool(doubts["header"].answer)
    if names is None and kind != "pairs":
        doubts["names"] = headers.guess_names(columns[0], header, crosses=kind == "cross")
        names = bool(doubts["names"].answer)
    reading = Reading(kind, header, names is not False)
    for choice, guess in doubts.items():
        if guess.doubt:
            doubt = AmbiguousTable(guess.doubt, table.file, table.lines[guess.row], choice)
            doubt.suggestion = reading
            raise doubt
    return reading


def _kind(columns: list[Column], header: bool | None, names: bool | None) -> tuple[str, Guess]:
    """The kind of context that columns of these types make, and any doubt about it."""
    first, is_two = columns[0], len(columns) == 2
    announced, cause, row = headers.announces_names(first), "", 0
    if is_two and columns[1].name.lower() in _ATTRIBUTE_HEADINGS:
        return "pairs", Guess(True)
    first_is_data = names is False or (names is None and not announced and first.is_category)
    marked = columns[0 if first_is_data and not is_two else 1 :]
    others = [column for column in marked if column.cross_share < 1]
    if len(columns) > 2 and columns[1].name.lower() == "attribute" and not first.are_distinct:
        cause = "this looks like a list of pairs, which cannot have further columns"
    elif len(columns) == 1 and not announced and names is None:
        cause = "there is only one column; is the separator unusual?"
    elif others and all(column.cross_share >= 0.5 for column in others):
        row, cell = min(
            next((at, cell) for at, cell in enumerate(each.cells(), 1) if cross_value(cell) is None)
            for each in others
        )
        cause = f'this looks like a cross table, but "{cell}" is neither a cross nor its absence'
    elif len(marked) > 3 and len(others) == 1:
        cause = f'this looks like a cross table, except for the column "{others[0].name}"'
    kind = "many-valued" if others else "cross"
    if others and is_two and first.name and names is not False:
        is_headed = announced if header is None else header
        if not first.are_distinct or not (is_headed or columns[1].list_separator):
            kind = "pairs"
    return kind, Guess(True, cause, row)


def _header(columns: list[Column], kind: str) -> Guess:
    if kind == "cross":
        return headers.guess_header_of_crosses(columns)
    if kind == "pairs":
        if columns[-1].name.lower() in _ATTRIBUTE_HEADINGS:
            return Guess(True)
        return headers.guess_header_of_pairs(columns, headers.NAME_HEADINGS)
    if headers.has_second_header(columns):
        cause = "this row looks like units or a second header; delete it unless it is data"
        return Guess(True, cause, 1)
    return headers.guess_header(columns, headers.NAME_HEADINGS, numbers_may_head=True)


def with_names_first(table: Table, name_column: str | None = None) -> Table:
    """The table with its column of names in front, in place of any row numbers.

    `name_column` is that column's heading, or its number from 1.
    """
    if name_column is None:
        place = _name_column(table)
    elif (found := table.find_column(name_column)) is not None:
        place = found
    elif name_column in map(str, range(1, table.width + 1)):
        place = int(name_column) - 1
    else:
        raise table.error(f'there is no column "{name_column}"', 0)
    if not place:
        return table
    rest = slice(int(headers.is_counter(table.column(0))), place)
    return replace(table, rows=[[row[place], *row[rest], *row[place + 1 :]] for row in table.rows])


def _name_column(table: Table) -> int:
    if table.width == 2 and table.rows[0][0].lower() in _ATTRIBUTE_HEADINGS:
        return table.find_column("name", "object") or 0
    place, cause, _ = headers.guess_name_column(table.columns)
    if cause:
        options = {f"“{table.rows[0][1]}” names the objects": "2", "The row numbers name them": "1"}
        raise Ambiguous(cause, table.file, table.lines[0], "name_column", options)
    return place


def arranged_for_reading(
    table: Table,
    kind: str | None = None,
    header: bool | None = None,
    names: bool | None = None,
    name_column: str | None = None,
) -> tuple[Table, Reading]:
    """The table with its names in front, and `guess_reading` for it."""
    if names is not False:
        table = with_names_first(table, name_column)
    if name_column and header is None and not name_column.isdigit():
        header = True
    return table, guess_reading(table, kind, header, True if name_column else names)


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
        return Context.of(table_content(table, reading, blank_rows))


def table_content(
    table: Table, reading: Reading, blank_rows: bool | None = None, progress: Progress | None = None
) -> AnyContext:
    """As `table_context`, but a many-valued table keeps its values and pairs stay a list."""
    with naming(table.file):
        if blank_rows is not False and (lines := possible_objects(table, reading)):
            if blank_rows is None:
                raise blank_row_doubt(lines[0])
            table = _with_blank_rows(table, lines)
        if reading.kind == "pairs":
            return _pairs(table, reading)
        is_cross = reading.kind == "cross"
        values = table_values(table, reading, progress)
        scaled = values.with_scales({"*": Scale("cross")} if is_cross else reading.scales)
        context = scaled.context
        return context if is_cross else scaled


def table_values(
    table: Table, reading: Reading, progress: Progress | None = None
) -> ManyValuedContext:
    """The cells under their headings, with the default scales."""
    headings = column_names(table, reading)
    check_size(len(table.rows) - reading.header, len(headings))
    progress, columns = progress or Progress(), []
    headed = table if reading.header else table.under_blank_header()
    for index, heading in enumerate(headings, reading.names):
        progress.check()
        columns.append(ScaledColumn.of(replace(headed.column(index), name=heading)))
    objects = ((reading.names and cell) or str(at) for at, cell in enumerate(headed.cells(0), 1))
    return ManyValuedContext(numbered(objects), tuple(columns), table.title)


def _with_blank_rows(table: Table, lines: list[int]) -> Table:
    check_size(len(lines), table.width)
    rows = dict(zip(table.lines, table.rows, strict=True))
    lines, blank = sorted([*table.lines, *lines]), [""] * table.width
    return replace(table, rows=[rows.get(line, blank) for line in lines], lines=lines)


def distinct_names(cells: Iterable[str]) -> tuple[list[str], dict[str, int]]:
    """The different names as first written, and for each way of writing one its name's index."""
    names: dict[str, tuple[int, str]] = {}
    indices = {
        cell: names.setdefault(word_key(cell), (len(names), cell))[0]
        for cell in dict.fromkeys(cells)
        if cell
    }
    return [name for _, name in names.values()], indices


def _pairs(table: Table, reading: Reading) -> SparseContext:
    """A pair with one side blank only declares the other."""
    if table.width != 2:
        raise table.error(f"a list of pairs has two columns, not {table.width}", 0)
    sides = (table if reading.header else table.under_blank_header()).columns
    names, places = [], []
    for side in sides:
        spelled, indices = distinct_names(side.texts)
        names.append(spelled)
        places.append(np.array([indices.get(text, -1) for text in side.texts], int)[side.codes])
    pairs = np.column_stack(places)
    return from_pairs(names[0], names[1], pairs[(pairs >= 0).all(axis=1)], table.title)
