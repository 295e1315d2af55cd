"""Samples of a function in a CSV file: a row a point."""

import numpy as np

from fca.advisor.features import UNKNOWN_WORDS
from fca.advisor.objective import MAX_DIMENSION
from solver.runtime.files import AnyPath
from solver.tables.reading import Table, read_table

_VALUE_NAMES = ("value", "f", "f(x)", "fx", "fitness", "objective", "loss", "cost")
_COUNTER_NAMES = ("", "#", "id", "index", "row", "sample", "run", "evaluation", "iteration")


def read_samples(path: AnyPath) -> tuple[np.ndarray, np.ndarray]:
    """Points (rows, variables) and their values, infinite where an evaluation failed.

    The value is the column with a name such as "value" or "f", else the last. Row numbers,
    remarks and variables that never change are left out.
    """
    table = read_table(path).headed(_VALUE_NAMES)
    rows = range(1, len(table.rows))
    numeric = [at for at, column in enumerate(table.columns) if np.isfinite(column.values).any()]
    named = _named_value(table)
    value = max(numeric, default=0) if named is None else named
    variables = [
        column
        for column in numeric
        if column != value
        and not (any(table.rows[0]) and table.rows[0][column].casefold() in _COUNTER_NAMES)
    ]
    if len(rows) < 2 or not 0 < len(variables) <= MAX_DIMENSION:
        cause = f"needs rows of samples: 1 to {MAX_DIMENSION:,} variables, then the value"
        raise table.error(cause, 0)
    points = np.array([[table.number(row, column) for column in variables] for row in rows])
    for row in np.flatnonzero((np.abs(points) > 1e300).any(axis=1)):
        raise table.error("a variable must be finite", rows[row])
    values = [
        np.inf if table.rows[row][value].casefold() in UNKNOWN_WORDS else table.number(row, value)
        for row in rows
    ]
    if not np.isfinite(values).any():
        raise table.error(f"column {value + 1}, which should hold the values, has no finite number")
    varies = np.ptp(points, axis=0) > 0
    if not varies.any():
        raise table.error("every sample is at the same point")
    return points[:, varies], np.array(values)


def _named_value(table: Table) -> int | None:
    named = table.find_column(*_VALUE_NAMES)
    # "y" is the value beside x1 and x2, but a variable beside x.
    if named is None and table.find_column("x") is None:
        named = table.find_column("y")
    return named
