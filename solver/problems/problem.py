"""What is optimised: a sum of lookup tables and clauses, or a user's own function."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from solver.problems.limits import MAX_MAGNITUDE
from solver.runtime.errors import InputError

Sense = Literal["max", "min"]


def starts_of(lengths: np.ndarray | Sequence[int]) -> np.ndarray:
    """Where each of several rows begins in one flat array, then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def _usable(values: np.ndarray, what: str) -> np.ndarray:
    if not (np.abs(values) <= MAX_MAGNITUDE).all():
        raise InputError(f"{what} must be finite, and at most {MAX_MAGNITUDE:g} in size")
    return values


@dataclass(frozen=True, eq=False)
class Tables:
    """Table t reads `variables[starts[t]:starts[t + 1]]`, most significant bit first.

    A table has at least one variable, and none twice. The tables' values follow one another.
    """

    starts: np.ndarray  # int64 (tables + 1)
    variables: np.ndarray  # int32
    values: np.ndarray  # float64

    @classmethod
    def of(cls, tables: Iterable[tuple[Sequence[int], Sequence[float]]] = ()) -> "Tables":
        pairs = list(tables)
        for number, (variables, values) in enumerate(pairs, 1):
            if not 0 < len(set(variables)) == len(variables):
                raise InputError(f"table {number} needs at least one variable, and none twice")
            if len(values) != 1 << len(variables):
                wanted = f"2^{len(variables)} values"
                raise InputError(f"table {number} needs {wanted}, but has {len(values):,}")
        entries = np.fromiter(chain.from_iterable(values for _, values in pairs), np.float64)
        return cls(
            starts_of([len(variables) for variables, _ in pairs]),
            np.fromiter(chain.from_iterable(variables for variables, _ in pairs), np.int32),
            _usable(entries, "a table's values"),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def orders(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def value_starts(self) -> np.ndarray:
        return starts_of(1 << self.orders)

    def look_up(self, solution: np.ndarray) -> np.ndarray:
        """Each table's value for a solution."""
        shifts = np.repeat(self.starts[1:], self.orders) - 1 - np.arange(len(self.variables))
        bits = solution[self.variables].astype(np.int64) << shifts
        return self.values[self.value_starts[:-1] + np.add.reduceat(bits, self.starts[:-1])]


@dataclass(frozen=True, eq=False)
class Clauses:
    """Clause c holds if any of `variables[starts[c]:starts[c + 1]]` has its `wanted` value.

    A clause has at least one variable, and none twice. A broken soft clause adds its weight to
    the objective; a broken hard one makes the solution invalid, and its weight is ignored.
    """

    starts: np.ndarray  # int64 (clauses + 1)
    variables: np.ndarray  # int32
    wanted: np.ndarray  # uint8, beside `variables`
    weights: np.ndarray  # float64 (clauses)
    hard: np.ndarray  # bool (clauses)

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
        return cls(
            starts_of([len(literals) for literals, _ in pairs]),
            np.abs(literals) - 1,
            (literals > 0).astype(np.uint8),
            _usable(np.array([weight or 0.0 for _, weight in pairs], np.float64), "weights"),
            np.array([weight is None for _, weight in pairs], np.bool_),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def broken(self, solution: np.ndarray) -> np.ndarray:
        return ~np.logical_or.reduceat(solution[self.variables] == self.wanted, self.starts[:-1])


class Scale(NamedTuple):
    """The magnitudes of an objective, as fitness: `sign * value`, so that more is better."""

    # No valid solution is below the floor or above the ceiling.
    floor: float
    ceiling: float
    # Differences up to this may be rounding error; 0 where all sums are exact.
    rounding: float

    @property
    def penalty(self) -> float:
        """A cost per broken hard clause that puts a solution below the floor."""
        return 2 * (self.ceiling - self.floor) or max(1.0, abs(self.floor))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Objective:
    size: int
    sense: Sense = "max"
    name: str = ""
    family: str = ""
    optimum: float | None = None
    # A user's own (size, size) distances between variables, in place of the graph's.
    distances: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.size < 1:
            raise InputError("a problem needs at least one variable")
        if self.sense not in ("max", "min"):
            raise InputError(f"the sense must be 'max' or 'min', not {self.sense!r}")
        if self.distances is None:
            return
        if np.shape(self.distances) != (self.size, self.size):
            raise InputError(f"the distance matrix must be {self.size} by {self.size}")
        if not (np.asarray(self.distances) >= 0).all():
            raise InputError("distances must be numbers from 0 up")

    @property
    def sign(self) -> int:
        """What to multiply a value by, so that more is better."""
        return 1 if self.sense == "max" else -1


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem(_Objective):
    """An additive objective over `size` bits, in the sense and units of its source."""

    tables: Tables = field(default_factory=Tables.of)
    clauses: Clauses = field(default_factory=Clauses.of)
    constant: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not math.isfinite(self.constant):
            raise InputError("the constant must be finite")
        # Kernels do not check their indices.
        variables = self.tables.variables
        if not 0 <= variables.min(initial=0) <= variables.max(initial=0) < self.size:
            raise InputError(f"a table names a variable outside 0 to {self.size - 1:,}")
        if self.clauses.variables.max(initial=0) >= self.size:
            raise InputError(f"a clause names a variable outside 1 to {self.size:,}")

    @cached_property
    def scale(self) -> Scale:
        values, starts = self.sign * self.tables.values, self.tables.value_starts[:-1]
        soft = self.sign * self.clauses.weights[~self.clauses.hard]
        lows = np.concatenate([np.minimum.reduceat(values, starts), soft.clip(max=0)])
        highs = np.concatenate([np.maximum.reduceat(values, starts), soft.clip(min=0)])
        magnitude = float(np.maximum(-lows, highs).sum()) + abs(self.constant)
        terms = np.concatenate([values, soft, [self.constant]])
        is_exact = magnitude < 2**53 and np.array_equal(terms, terms.round())
        constant = self.sign * self.constant
        rounding = 0.0 if is_exact else 1e-13 * magnitude
        return Scale(float(constant + lows.sum()), float(constant + highs.sum()), rounding)

    def evaluate(self, solution: np.ndarray) -> float:
        soft = self.clauses.broken(solution) & ~self.clauses.hard
        tabled = self.tables.look_up(solution).sum()
        return float(self.constant + tabled + self.clauses.weights[soft].sum())

    def violations(self, solution: np.ndarray) -> int:
        """How many hard clauses a solution breaks."""
        return int((self.clauses.broken(solution) & self.clauses.hard).sum())

    def scopes(self) -> tuple[np.ndarray, np.ndarray]:
        """The (starts, variables) of every subfunction: tables, then clauses."""
        tables, clauses = self.tables, self.clauses
        starts = np.concatenate([tables.starts, clauses.starts[1:] + tables.starts[-1]])
        return starts, np.concatenate([tables.variables, clauses.variables])


@dataclass(frozen=True, eq=False, kw_only=True)
class BlackBox(_Objective):
    """A user's function of an integer array of `size` bits.

    `subsets` names the groups of variables that interact; like `distances`, it lets a bias apply.
    """

    function: Callable[[np.ndarray], float]
    subsets: Sequence[Sequence[int]] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        for number, subset in enumerate(self.subsets):
            if not all(0 <= variable < self.size for variable in subset):
                raise InputError(f"subset {number} names a variable outside 0 to {self.size - 1}")

    @property
    def scale(self) -> Scale:
        return Scale(-math.inf, math.inf, 0.0)

    def evaluate(self, solution: np.ndarray) -> float:
        # Signed and wide, since `2 * bits - 1` or `-bits.sum()` would wrap around in uint8.
        value = float(self.function(solution.astype(np.int64)))
        if math.isnan(value):
            raise InputError(f"the objective gave NaN for {''.join(map(str, solution))}")
        return value

    def violations(self, solution: np.ndarray) -> int:
        return 0

    def scopes(self) -> tuple[np.ndarray, np.ndarray]:
        subsets = [sorted(set(subset)) for subset in self.subsets]
        variables = np.fromiter(chain.from_iterable(subsets), np.int32)
        return starts_of([len(subset) for subset in subsets]), variables


AnyProblem = Problem | BlackBox
