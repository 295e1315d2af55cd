"""A table of variables: a row each, with its name, its bounds and perhaps a start."""

import math
from collections.abc import Sequence
from os import PathLike

from fca.advisor.objective import MAX_DIMENSION, Objective
from solver.calling.callers import UserFunction
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.tables.numbers import is_missing, number_readings, parse_number
from solver.tables.reading import Table, read_table

# Name, lower bound, upper bound and start, as text; only the start may be empty.
VariableRow = Sequence[str]

_HEADINGS = (
    ("name", "variable", "parameter", "var", "param"),
    ("lower", "lower bound", "low", "lo", "lb", "min", "minimum", "from"),
    ("upper", "upper bound", "high", "hi", "ub", "max", "maximum", "to"),
    ("start", "start value", "initial", "initial value", "init", "x0", "guess", "default"),
)


def read_variables(path: AnyPath) -> list[VariableRow]:
    """From a CSV file or a workbook. Without a header the columns are in the usual order."""
    table = read_table(path)
    has_header = not any(map(number_readings, table.rows[0]))
    name, lower, upper, start = _headed(table) if has_header else _in_order(table)
    rows = range(has_header, len(table.rows))
    if lower is None or upper is None or not 1 <= len(rows) <= MAX_DIMENSION:
        columns = "name, lower, upper and perhaps start"
        raise table.error(f"needs the columns {columns}, for 1 to {MAX_DIMENSION:,} variables", 0)

    def number(row: int, column: int | None) -> str:
        if column is None or (column == start and is_missing(table.rows[row][column])):
            return ""
        return repr(table.number(row, column)).removesuffix(".0")

    return [
        [
            "" if name is None else table.rows[row][name],
            *(number(row, column) for column in (lower, upper, start)),
        ]
        for row in rows
    ]


def _headed(table: Table) -> list[int | None]:
    name, *numbers = (table.find_column(*headings) for headings in _HEADINGS)
    return [0 if name is None and 0 not in numbers else name, *numbers]


def _in_order(table: Table) -> list[int | None]:
    columns: list[int | None] = [None] if number_readings(table.rows[0][0]) else []
    return [*columns, *range(table.width), None, None, None][:4]


def objective_over(
    function: UserFunction | str | PathLike[str], rows: Sequence[VariableRow]
) -> Objective:
    """The function gets the variables as an array, in the order of the rows."""
    names = [row[0].strip() or f"x{index}" for index, row in enumerate(rows)]

    def numbers(column: int, what: str) -> list[float]:
        return [_number(row[column], name, what) for name, row in zip(names, rows, strict=True)]

    start = numbers(3, "start") if any(row[3].strip() for row in rows) else None
    box = numbers(1, "lower bound"), numbers(2, "upper bound")
    return Objective.within(function, len(rows), *box, start, names)


def _number(cell: str, name: str, what: str) -> float:
    if what == "start" and not cell.strip():
        return math.nan
    try:
        return parse_number(cell.strip(), None if "," in cell else ".")
    except InputError as error:
        raise InputError(f"{name}, {what}: {error.cause}") from error
