"""A function's variables as columns of a regression, each centred over the range called."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from solver.problems.space import Space, Variable, value_words

HIGHEST_DEGREE = 8
# Only polynomials up to this degree enter products.
_PAIRED_DEGREE = 2
_POINTS_OF_A_CURVE = 33
_BIT = np.array([0.0, 1.0])


# For each variable that is no bit, numbers spread evenly over its range.
Grids = dict[int, np.ndarray]


def called_grids(space: Space, points: np.ndarray) -> Grids:
    """Only as far as the calls reach: beyond them, a polynomial says anything."""
    applies, others = space.applies(points), np.flatnonzero(~space.of_type("bit")).tolist()
    return {at: _grid(space[at], np.unique(points[applies[:, at], at])) for at in others}


def _grid(one: Variable, called: np.ndarray) -> np.ndarray:
    if one.type == "choice":
        return called if len(called) else np.zeros(1)
    spread = partial(np.geomspace if one.log else np.linspace, num=_POINTS_OF_A_CURVE)
    low, high = called[[0, -1]] if len(called) > 1 else (one.lower, one.upper)
    if one.type != "real":
        return np.unique(spread(low, high).round())
    # Random calls never quite reach a bound.
    marks = spread(one.lower, one.upper)
    ends = marks.searchsorted(low, "right") - 1, marks.searchsorted(high)
    return np.asarray(spread(*marks.take(ends, mode="clip")))


class Column(NamedTuple):
    variable: int
    # A polynomial's degree, or 0 for a choice's indicator.
    degree: int
    words: str


class Basis:
    """A bit is ±1, a choice has an indicator for each value, and a number Legendre polynomials."""

    def __init__(self, space: Space, degree: int, grids: Grids) -> None:
        self.space, self._degree, self.grids = space, degree, grids
        self.columns = [column for at in range(len(space)) for column in self._columns_of(at)]
        self.owners = np.array([column.variable for column in self.columns])
        self.degrees = np.array([column.degree for column in self.columns])
        self.paired = np.flatnonzero(self.degrees <= _PAIRED_DEGREE)

    def _columns_of(self, at: int) -> list[Column]:
        one = self.space[at]
        if one.type == "choice":
            return [Column(at, 0, f"{one.name} = {value_words(value)}") for value in one.choices]
        powers = range(1, min(self._degree + 1, len(self.grids.get(at, _BIT))))
        return [Column(at, power, one.name + "²" * (power == 2)) for power in powers]

    def of(self, points: np.ndarray) -> np.ndarray:
        """(points, columns). A variable counts for nothing where it does not apply."""
        if self.space.is_binary:
            columns = 2.0 * points - 1
        else:
            columns = np.hstack([self.along(at, numbers) for at, numbers in enumerate(points.T)])
        # Terms read a few columns at a time.
        return np.asfortranarray(columns * self.space.applies(points)[:, self.owners])

    def along(self, at: int, numbers: np.ndarray) -> np.ndarray:
        """One variable's columns, with mean 0 and variance 1 over its grid."""
        one, count = self.space[at], np.count_nonzero(self.owners == at)
        both = np.append(marks := self.grids.get(at, _BIT), numbers)
        if one.type == "choice":
            columns = both[:, None] == np.arange(count)
        else:
            scaled = np.log(both) if one.log else both
            low, high = scaled[[0, len(marks) - 1]]
            columns = legendre.legvander(2 * (scaled - low) / (high - low) - 1, count)[:, 1:]
        grid, wanted = np.split(columns.astype(float), [len(marks)])
        return np.asarray((wanted - grid.mean(axis=0)) / grid.std(axis=0).clip(1e-12))

    def places(self, columns: np.ndarray) -> np.ndarray:
        """Coordinates in which to say how near two calls are."""
        degrees = self.degrees
        counts = np.bincount(self.owners[degrees <= 1])[self.owners]
        return np.asarray((columns / np.sqrt(counts))[:, degrees <= 1], np.float32)
