"""A user's own matrix of distances between variables."""

import re

import numpy as np

from solver.problems.formats.text import Text
from solver.runtime.errors import InputError

# A row's name: quoted, or up to a cell's end, or one word. It opens with a letter.
_ROW_NAME = re.compile(
    r'^ *(?!nan\b|inf\b)(?:"[^\W\d][^"\n]*"|[^\W\d][^,;\t\n]*(?=[,;\t])|[^\W\d]\S*)',
    re.MULTILINE | re.IGNORECASE,
)


def parse_distances(content: str) -> np.ndarray:
    """A square table, with or without names or numbers along its top and side."""
    rows = Text(_ROW_NAME.sub(" ", content)).rows()
    # Numbers along the top make one row too many.
    if len(rows) == rows.widths[0] + 1 and _is_numbering(rows.values[: rows.widths[0]]):
        rows = rows.where(np.arange(len(rows)) > 0)
    size = len(rows)
    if (rows.widths == size + 1).all() and _is_numbering(rows.values[:: size + 1]):
        return checked_distances(rows.values.reshape(size, size + 1)[:, 1:].copy())
    return checked_distances(rows.matrix(size, f"{size:,} distances, as many as there are rows"))


def _is_numbering(values: np.ndarray) -> bool:
    return any(np.array_equal(values, np.arange(len(values)) + base) for base in (0, 1))


def checked_distances(matrix: np.ndarray) -> np.ndarray:
    for bad, cause in (
        (~(matrix >= 0), "a distance must be a finite number, 0 or more"),
        (~np.isclose(matrix, matrix.T), "the distance must be the same in both directions"),
    ):
        if bad.any():
            row, column = np.argwhere(bad)[0] + 1
            raise InputError(cause, place=f"row {row}, column {column} of the distances")
    return matrix
