"""The likeliest way to read a table, for the import dialog to start from."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from fca.context.reading import (
    AmbiguousTable,
    Reading,
    guess_reading,
    possible_objects,
    table_values,
    with_names_first,
)
from fca.context.scaling import suggested_scale
from solver.tables.choices import Ambiguous
from solver.tables.columns import Column
from solver.tables.reading import Table

# Gives the table for a separator, or for the one that it finds itself.
TableLoader = Callable[[str | None], Table]
NO_NAMES = "0"


@dataclass(frozen=True)
class Proposal:
    """`raw` is the table as it stands in the file, and `table` has its names in front."""

    load: TableLoader
    raw: Table
    table: Table
    reading: Reading
    values: dict[str, Column]
    doubt: str = ""
    has_blank_rows: bool = False

    @property
    def name_column(self) -> str:
        """Its number from 1, as `with_names_first` takes it."""
        first = self.table.rows[0][0]
        return str(self.raw.rows[0].index(first) + 1) if self.reading.names else NO_NAMES


def propose(
    load: TableLoader,
    separator: str | None = None,
    kind: str | None = None,
    header: bool | None = None,
    name_column: str | None = None,
) -> Proposal:
    table = raw = load(separator)
    names, doubt = None if name_column is None else name_column != NO_NAMES, ""
    try:
        table = raw if names is False else with_names_first(raw, name_column)
    except Ambiguous as ambiguity:
        table, doubt = with_names_first(raw, "2"), f"Please check: {ambiguity.cause}"
    try:
        reading = guess_reading(table, kind, header, names)
    except AmbiguousTable as ambiguity:
        reading, doubt = ambiguity.suggestion, f"Please check: {ambiguity.cause}"
    columns = table_values(table, reading).columns if reading.kind == "many-valued" else ()
    values = {column.name: column.values for column in columns}
    reading = replace(reading, scales={name: suggested_scale(v) for name, v in values.items()})
    if (lines := possible_objects(table, reading)) and not doubt:
        doubt = f"Please check whether blank rows, as on line {lines[0]}, are objects."
    return Proposal(load, raw, table, reading, values, doubt, bool(lines))
