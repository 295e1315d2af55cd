"""A solution as tables by the indices in its variables' names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from solver.problems.indices import families
from solver.problems.space import Value
from solver.runtime.errors import InputError
from solver.tables.ordering import in_order

PLACES = ("rows", "columns", "cells")
# More columns than this are not seen at once, so a shorter index takes their place.
_MOST_COLUMNS = 31
# An index is still one-hot if this share of the filled cells has several: a double shift.
_SHARE_WITH_SEVERAL = 0.1


@dataclass(frozen=True, eq=False)
class Grid:
    """A family of variables. Each index has its labels in their natural order."""

    name: str
    labels: list[list[str]]
    # For each member: its place among all variables, its label's place in each index, its value.
    variables: np.ndarray
    codes: np.ndarray
    values: list[Value]

    @cached_property
    def is_binary(self) -> bool:
        return all(isinstance(value, int) and value in (0, 1) for value in self.values)

    @cached_property
    def usual_places(self) -> tuple[str, ...]:
        """A one-hot index goes in the cells, the last other one across, and the rest down."""
        sizes = list(map(len, self.labels))
        places = ["rows"] * len(sizes)
        last, *others = reversed(range(len(sizes)))
        # Two short indices read best as a board.
        if self.is_binary and (len(sizes) > 2 or min(sizes) > _MOST_COLUMNS):
            shorter = sorted(
                (at for at in others if sizes[at] < sizes[last]), key=sizes.__getitem__
            )
            if (hot := next(filter(self._is_one_hot, [last, *shorter]), None)) is not None:
                places[hot] = "cells"
        free = [index for index, place in enumerate(places) if place == "rows"]
        if len(free) > 1:
            fits = sizes[free[-1]] <= _MOST_COLUMNS
            places[free[-1] if fits else min(free[::-1], key=sizes.__getitem__)] = "columns"
        return tuple(places)

    def index_words(self, index: int) -> str:
        labels = self.labels[index]
        return ", ".join(labels) if len(labels) <= 3 else f"{labels[0]} … {labels[-1]}"

    def table(self, places: Sequence[str] | None = None) -> "GridTable":
        """`places` has "rows", "columns" or "cells" for each index."""
        places = places or self.usual_places
        if len(places) != len(self.labels) or not set(places) <= set(PLACES):
            indices = "; ".join(map(self.index_words, range(len(self.labels))))
            raise InputError(f"give rows, columns or cells for each of these indices: {indices}")
        return GridTable(self, tuple(places))

    def _is_one_hot(self, index: int) -> bool:
        ones = np.delete(self.codes[np.array(self.values, bool)], index, axis=1)
        counts = np.bincount(_combinations(ones)[1])
        return bool((counts > 1).sum() <= _SHARE_WITH_SEVERAL * len(counts))


class GridTable:
    """A grid laid out. Cells are made when asked for, since a sparse grid may have billions."""

    def __init__(self, grid: Grid, places: tuple[str, ...]) -> None:
        self.grid, self.places = grid, places
        (self.rows, row_of), (self.columns, column_of), (self._inner, self._inner_of) = map(
            self._axis, PLACES
        )
        self._cell_of = row_of * len(self.columns) + column_of
        self._order = np.lexsort((self._inner_of, self._cell_of))
        self._sorted_cells = self._cell_of[self._order]

    def _members(self, row: int, column: int) -> list[int]:
        """Those in one cell, by their places in the grid's arrays."""
        cell = row * len(self.columns) + column
        first, end = self._sorted_cells.searchsorted([cell, cell + 1])
        return list(self._order[first:end].tolist())

    def variables(self, row: int, column: int) -> list[int]:
        return list(self.grid.variables[self._members(row, column)].tolist())

    def shade(self, row: int, column: int) -> int | None:
        """The number of a cell's colour, which is that of its first label; None if all are 0."""
        chosen = (at for at in self._members(row, column) if self.grid.values[at])
        return next((int(self._inner_of[at]) for at in chosen), None)

    def position(self, variable: int) -> tuple[int, int] | None:
        found = self._cell_of[self.grid.variables == variable]
        return divmod(int(found[0]), len(self.columns)) if len(found) else None

    def cell(self, row: int, column: int) -> Value:
        """A value, or the labels of those in the cell that are not 0; None with no variable."""
        members, values = self._members(row, column), self.grid.values
        if not members or "cells" not in self.places:
            return values[members[0]] if members else None
        chosen = [(self._inner[self._inner_of[at]], values[at]) for at in members if values[at]]
        if self.grid.is_binary:
            return ", ".join(label for label, _ in chosen)
        return ", ".join(f"{label}: {cell_words(value)}" for label, value in chosen)

    def changes(self, values: Mapping[int, Value]) -> list[str]:
        """As in "n03 d09: E → L", for each cell that new values of some variables would change."""
        grid, other = self.grid, copy(self)
        moved = np.flatnonzero(np.isin(grid.variables, list(values))).tolist()
        other.grid = replace(grid, values=grid.values.copy())
        for member in moved:
            other.grid.values[member] = values[grid.variables[member]]
        words = []
        for cell in np.unique(self._cell_of[moved]).tolist():
            row, column = divmod(cell, len(self.columns))
            where = [self.rows[row], self.columns[column]][: 1 + ("columns" in self.places)]
            before, after = (cell_words(one.cell(row, column)) or "–" for one in (self, other))
            words.append(f"{' '.join(where)}: {before} → {after}")
        return words

    def cells(self, rows: int | None = None, columns: int | None = None) -> list[list[Value]]:
        """The header, then each row behind its label; at most so many rows and columns."""
        header = self.columns[:columns]
        body: list[list[Value]] = [
            [label, *(self.cell(row, column) for column in range(len(header)))]
            for row, label in enumerate(self.rows[:rows])
        ]
        return [[self.grid.name, *header], *body]

    def _axis(self, place: str) -> tuple[list[str], np.ndarray]:
        """The labels that occur along it, and which of them each member has."""
        indices = [index for index, own in enumerate(self.places) if own == place]
        used, which = _combinations(self.grid.codes[:, indices])
        labels = [self.grid.labels[index] for index in indices]
        words = [" ".join(map(list.__getitem__, labels, codes)) for codes in used.tolist()]
        return (words if indices else ["value"]), which


def cell_words(cell: Value) -> str:
    return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def _combinations(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows in order, and which each row is; `unique` on rows is ten times slower."""
    first, which = np.arange(len(codes))[:1], np.zeros(len(codes), np.int64)
    for column in codes.T:
        _, first, which = np.unique(which * (column.max(initial=0) + 1) + column, True, True)
    return codes[first], which


def grids(values: Mapping[Any, Value]) -> list[Grid]:
    """The tables in a solution's `values`, the largest first; none if the names have no indices.

    Example:
        >>> grids({"x[1,a]": 1, "x[1,b]": 0, "x[2,a]": 0, "x[2,b]": 7})[0].table().cells()
        [['x', 'a', 'b'], ['1', 1, 0], ['2', 0, 7]]
    """
    plain = [one.item() if isinstance(one, np.generic) else one for one in values.values()]
    found, taken = [], Counter[str]()
    for family in families(map(str, values), list(map(type, plain))):
        labels, codes = list(map(in_order, family.labels)), []
        for own, column in zip(labels, zip(*family.members.values(), strict=True), strict=True):
            code_of = {label: code for code, label in enumerate(own)}
            codes.append(list(map(code_of.__getitem__, column)))
        variables, own_values = np.array([*family.members]), [plain[at] for at in family.members]
        taken[name := family.name or "values"] += 1
        name += f" ({taken[name]})" * (taken[name] > 1)
        found.append(Grid(name, labels, variables, np.array(codes).T, own_values))
    return found
