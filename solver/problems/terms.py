"""The terms of an additive objective: lookup tables and clauses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from solver.problems.exact import is_whole, joined_numbers, split_numbers
from solver.problems.rows import starts_of
from solver.runtime.errors import InputError


class Quadratic(NamedTuple):
    """constant + linear·x + Σ weights · x[first] · x[second]. The arrays may be shared."""

    constant: float
    linear: np.ndarray
    first: np.ndarray
    second: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Tables:
    """Table t reads `variables[starts[t]:starts[t + 1]]`, most significant bit first.

    A table has at least one variable, and none twice. The tables' values follow one another.
    Build them with `of`, from pairs of variables and their 2^k values:

        >>> Tables.of([([0, 2], [0.1, 0.9, 0.4, 0.2]), ([1], [0.3, 0.8])])
    """

    starts: np.ndarray  # int64 (tables + 1)
    variables: np.ndarray  # int32
    values: np.ndarray  # float64
    # What floats leave over of whole values past 2^53, beside `values`; None if nothing.
    remainders: np.ndarray | None = None

    @classmethod
    def of(cls, tables: Iterable[tuple[Sequence[int], Sequence[float]]] = ()) -> "Tables":
        pairs = list(tables)
        for number, (variables, values) in enumerate(pairs, 1):
            if not 0 < len(set(variables)) == len(variables):
                raise InputError(f"table {number} needs at least one variable, and none twice")
            if len(values) != 1 << len(variables):
                wanted = f"2^{len(variables)} values"
                raise InputError(f"table {number} needs {wanted}, but has {len(values):,}")
        entries = list(chain.from_iterable(values for _, values in pairs))
        return cls(
            starts_of([len(variables) for variables, _ in pairs]),
            np.fromiter(chain.from_iterable(variables for variables, _ in pairs), np.int32),
            *split_numbers(entries, "a table's values"),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def orders(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def value_starts(self) -> np.ndarray:
        return starts_of(1 << self.orders)

    @property
    def large(self) -> "Tables":
        """The tables of three or more variables, which `quadratic` leaves out."""
        orders = self.orders
        kept = orders > 2
        variables = self.variables[np.repeat(kept, orders)]
        return Tables(starts_of(orders[kept]), variables, self.values[np.repeat(kept, 1 << orders)])

    def quadratic(self, size: int) -> Quadratic:
        """The tables of one or two variables as a polynomial, with a product for each pair."""
        orders, value_starts = self.orders, self.value_starts

        def of_order(order: int) -> tuple[np.ndarray, np.ndarray]:
            chosen = np.flatnonzero(orders == order)
            return (
                self.variables[self.starts[chosen] + np.arange(order)[:, None]],
                self.values[value_starts[chosen] + np.arange(1 << order)[:, None]],
            )

        (single,), (at_0, at_1) = of_order(1)
        (first, second), (at_00, at_01, at_10, at_11) = of_order(2)
        slopes = np.concatenate([at_1 - at_0, at_10 - at_00, at_01 - at_00])
        linear = np.bincount(np.concatenate([single, first, second]), slopes, size).astype(float)
        constant = float(at_0.sum() + at_00.sum())
        return Quadratic(constant, linear, first, second, at_11 - at_10 - at_01 + at_00)

    def blocks(self) -> Iterator["Tables"]:
        """The tables in order, in parts whose `values` fit in memory."""
        yield self

    @property
    def is_whole(self) -> bool:
        return is_whole(self.values)

    def extremes(self) -> tuple[float, float, float]:
        """The sums of the tables' lowest values, of their highest, and of their largest sizes."""
        starts = self.value_starts[:-1]
        lows, highs = (pick.reduceat(self.values, starts) for pick in (np.minimum, np.maximum))
        return float(lows.sum()), float(highs.sum()), float(np.maximum(-lows, highs).sum())

    def look_up(self, solution: np.ndarray) -> np.ndarray:
        """Each table's value for a solution."""
        return self.values[self.positions(solution)]

    def positions(self, solution: np.ndarray) -> np.ndarray:
        """Where in `values` each table is read for a solution."""
        shifts = np.repeat(self.starts[1:], self.orders) - 1 - np.arange(len(self.variables))
        bits = solution[self.variables].astype(np.int64) << shifts
        return self.value_starts[:-1] + np.add.reduceat(bits, self.starts[:-1])


@dataclass(frozen=True, eq=False)
class Clauses:
    """Clause c holds if any of `variables[starts[c]:starts[c + 1]]` has its `wanted` value.

    A clause has at least one variable, and none twice. A broken soft clause adds its weight to
    the objective; a broken hard one makes the solution invalid, and its weight is ignored.
    Build them with `of`, from pairs of literals and a weight, which is None for a hard clause:

        >>> Clauses.of([([1, -2], None), ([2], 5)])
    """

    starts: np.ndarray  # int64 (clauses + 1)
    variables: np.ndarray  # int32
    wanted: np.ndarray  # uint8, beside `variables`
    weights: np.ndarray  # float64 (clauses)
    hard: np.ndarray  # bool (clauses)
    # What floats leave over of whole weights past 2^53, beside `weights`; None if nothing.
    remainders: np.ndarray | None = None

    @classmethod
    def of(cls, clauses: Iterable[tuple[Sequence[int], float | None]] = ()) -> "Clauses":
        """From (literals, weight): literals are signed and count from 1; None means hard.

        Repeated literals are dropped, and so is a clause that always holds.
        """
        pairs = []
        for number, (given, weight) in enumerate(clauses, 1):
            distinct = dict.fromkeys(given)
            if not distinct or 0 in distinct:
                raise InputError(f"clause {number} needs literals, which are signed and never 0")
            if not any(-literal in distinct for literal in distinct):
                pairs.append((distinct, weight))
        literals = np.fromiter(chain.from_iterable(literals for literals, _ in pairs), np.int32)
        weights, remainders = split_numbers([weight or 0 for _, weight in pairs], "weights")
        return cls(
            starts_of([len(literals) for literals, _ in pairs]),
            np.abs(literals) - 1,
            (literals > 0).astype(np.uint8),
            weights,
            np.array([weight is None for _, weight in pairs], np.bool_),
            remainders,
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def exact_weights(self) -> list[float]:
        return joined_numbers(self.weights, self.remainders)

    def broken(self, solution: np.ndarray) -> np.ndarray:
        return ~np.logical_or.reduceat(solution[self.variables] == self.wanted, self.starts[:-1])
