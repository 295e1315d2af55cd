"""A function's variables as columns of a regression, each centred over its whole range."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from solver.problems.space import Space, value_words

HIGHEST_DEGREE = 8
# Only polynomials up to this degree enter products.
_PAIRED_DEGREE = 2
_POINTS_OF_A_CURVE = 33


class Column(NamedTuple):
    variable: int
    # A polynomial's degree, or 0 for a choice's indicator.
    degree: int
    words: str


class Basis:
    """A bit is ±1, a choice has an indicator for each value, and a number Legendre polynomials."""

    def __init__(self, space: Space, degree: int) -> None:
        self.space, self._degree = space, degree
        self.columns = [column for at in range(len(space)) for column in self._columns_of(at)]
        self.owners = np.array([column.variable for column in self.columns])
        self.degrees = np.array([column.degree for column in self.columns])
        self.paired = np.flatnonzero(self.degrees <= _PAIRED_DEGREE)

    def _columns_of(self, at: int) -> list[Column]:
        one = self.space[at]
        if one.type == "choice":
            return [Column(at, 0, f"{one.name} = {value_words(value)}") for value in one.choices]
        most = self._degree if one.type == "real" else min(self._degree, one.upper - one.lower)
        powers = range(1, int(most) + 1)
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
        both = np.append(self.grid(at), numbers)
        if one.type == "choice":
            columns = both[:, None] == np.arange(count)
        else:
            scaled = np.log(both) if one.log else both
            low, high = np.log([one.lower, one.upper]) if one.log else (one.lower, one.upper)
            columns = legendre.legvander(2 * (scaled - low) / (high - low) - 1, count)[:, 1:]
        grid, wanted = np.split(columns.astype(float), [len(both) - len(numbers)])
        return np.asarray((wanted - grid.mean(axis=0)) / grid.std(axis=0).clip(1e-12))

    def grid(self, at: int) -> np.ndarray:
        """Numbers spread evenly over a variable's range."""
        one = self.space[at]
        if one.type == "choice":
            return np.arange(len(one.choices), dtype=float)
        spread = (np.geomspace if one.log else np.linspace)(
            one.lower, one.upper, _POINTS_OF_A_CURVE
        )
        return spread if one.type == "real" else np.unique(spread.round())

    def places(self, columns: np.ndarray) -> np.ndarray:
        """Coordinates in which to say how near two calls are."""
        degrees = self.degrees
        counts = np.bincount(self.owners[degrees <= 1])[self.owners]
        return np.asarray((columns / np.sqrt(counts))[:, degrees <= 1], np.float32)
