"""Tables of one or two variables in a third of the memory, for large quadratic problems."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from solver.problems.exact import is_whole
from solver.problems.rows import starts_of
from solver.problems.terms import Quadratic, Tables

_BLOCK = 2**18


class PairTables(Tables):
    """Each table is its weight times one shape: first `singles` of one variable, then pairs.

    `starts` and `values` are built only if asked for, and take 40 bytes a pair. The methods
    defined here do without them.
    """

    singles: int
    weights: np.ndarray  # float64 (tables)
    shape: np.ndarray  # a single's two values, then a pair's four

    def __init__(
        self, singles: int, variables: np.ndarray, weights: np.ndarray, shape: np.ndarray
    ) -> None:
        vars(self).update(singles=singles, variables=variables, weights=weights, shape=shape)

    @cached_property
    def starts(self) -> np.ndarray:
        return starts_of(self.orders)

    @cached_property
    def values(self) -> np.ndarray:
        singles, pairs = np.split(self.weights, [self.singles])
        # Adding zero turns -0.0 into 0.0.
        return np.append(np.outer(singles, self.shape[:2]), np.outer(pairs, self.shape[2:])) + 0.0

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def orders(self) -> np.ndarray:
        return np.repeat([1, 2], [self.singles, len(self) - self.singles])

    @property
    def large(self) -> Tables:
        return Tables.of()

    @property
    def is_whole(self) -> bool:
        return is_whole(self.weights) and is_whole(self.shape)

    def extremes(self) -> tuple[float, float, float]:
        low = high = magnitude = 0.0
        parts = zip(np.split(self.weights, [self.singles]), np.split(self.shape, [2]), strict=True)
        for weights, shape in parts:
            for start in range(0, len(weights), _BLOCK):
                block = weights[start : start + _BLOCK]
                above, below = block.clip(min=0).sum(), block.clip(max=0).sum()
                low += above * shape.min() + below * shape.max()
                high += above * shape.max() + below * shape.min()
                magnitude += (above - below) * np.abs(shape).max()
        return float(low), float(high), float(magnitude)

    def expanded(self) -> Tables:
        return Tables(self.starts, self.variables, self.values)

    def blocks(self) -> Iterator[Tables]:
        for start in range(0, len(self), _BLOCK):
            end = min(start + _BLOCK, len(self))
            first, last = (index + max(0, index - self.singles) for index in (start, end))
            singles = max(0, min(end, self.singles) - start)
            yield PairTables(
                singles, self.variables[first:last], self.weights[start:end], self.shape
            ).expanded()

    def look_up(self, solution: np.ndarray) -> np.ndarray:
        singles, pairs = np.split(solution.astype(np.uint8)[self.variables], [self.singles])
        values = self.shape[np.append(singles, 2 + 2 * pairs[::2] + pairs[1::2])]
        values *= self.weights
        return values

    def quadratic(self, size: int) -> Quadratic:
        at_0, at_1, at_00, at_01, at_10, at_11 = self.shape.tolist()
        single, pairs = np.split(self.variables, [self.singles])
        fields, weights = np.split(self.weights, [self.singles])
        first, second = pairs[::2], pairs[1::2]
        linear = np.zeros(size)
        for variables, terms, slope in (
            (single, fields, at_1 - at_0),
            (first, weights, at_10 - at_00),
            (second, weights, at_01 - at_00),
        ):
            if slope:
                linear += slope * np.bincount(variables, terms, size)
        bend = at_11 - at_10 - at_01 + at_00
        constant = float(at_0 * fields.sum() + at_00 * weights.sum())
        return Quadratic(constant, linear, first, second, weights if bend == 1 else bend * weights)
