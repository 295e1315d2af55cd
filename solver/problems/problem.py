"""What is optimised: a sum of lookup tables and clauses, or a user's own function."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Literal, NamedTuple, cast

import numpy as np

from solver.calling.files import FileFunction
from solver.calling.identity import callable_identity, digest_of, file_stamp
from solver.problems.constraints import Constraints
from solver.problems.exact import EXACT_BELOW, exact_sum, is_whole, joined_numbers, split_numbers
from solver.problems.names import Names
from solver.problems.region import Region
from solver.problems.rows import starts_of
from solver.problems.space import Space, Variable
from solver.runtime.errors import InputError

Sense = Literal["max", "min"]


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

    def exact_values(self) -> list[float]:
        return joined_numbers(self.values, self.remainders)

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


class Magnitudes(NamedTuple):
    """The magnitudes of an objective, as fitness: `sign * value`, so that more is better."""

    # No valid solution is below the floor or above the ceiling.
    floor: float
    ceiling: float
    # Float sums of the terms may be off by this much; 0 where they are exact. Real differences
    # can be smaller, so it never justifies a proof: compare `Problem.exact_value`s.
    rounding: float

    @property
    def penalty(self) -> float:
        """A cost per broken hard clause that puts a solution below the floor."""
        return 2 * (self.ceiling - self.floor) or max(1.0, abs(self.floor))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Objective:
    # Whether its cost is the calls of a user's function, and not our own CPU time.
    counts_calls: ClassVar[bool] = False

    size: int
    sense: Sense = "max"
    name: str = ""
    family: str = ""
    optimum: float | None = None
    # A user's own (size, size) distances between variables, in place of the graph's.
    distances: np.ndarray | None = None
    # One for each variable. `range(1, size + 1)` numbers them from 1, and the default from 0.
    names: Sequence[str] | range = ()

    def __post_init__(self) -> None:
        if self.size < 1:
            raise InputError("a problem needs at least one variable")
        if self.sense not in ("max", "min"):
            raise InputError(f"the sense must be 'max' or 'min', not {self.sense!r}")
        object.__setattr__(self, "names", Names.of(self.names, self.size))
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

    @property
    def variable_names(self) -> Names:
        """`names`, as what they always are once the problem is built."""
        return cast(Names, self.names)

    @property
    def shown(self) -> int:
        """How many variables are the user's own. Auxiliary ones follow them."""
        return self.size

    @cached_property
    def space(self) -> Space:
        """The user's own variables."""
        names = self.variable_names
        return Space.bits(names if self.shown == self.size else Names(names.labels[: self.shown]))

    def by_name(self, solution: np.ndarray) -> dict[Hashable, Any]:
        """The user's variables and their values, under the names as they were given."""
        return self.space.values(solution)

    def completed(self, solution: np.ndarray) -> np.ndarray:
        """The user's variables of a solution, followed by the auxiliary ones that they imply."""
        return solution


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem(_Objective):
    """An additive objective over `size` bits, in the sense and units of its source.

    Parameters:
        tables, clauses, constant: the terms that add up to a solution's value.
        constraints: linear rows that a valid solution satisfies, as it does the hard clauses.
        sense: "max" or "min".
        names: one for each variable; without, they are numbered.
        name, family: what its runs are listed and grouped by.
        optimum: the best possible value, if known; a run stops there.

    Example:
        >>> Problem(size=2, tables=Tables.of([([0, 1], [0, 3, 1, 2])]), names=["a", "b"])
    """

    tables: Tables = field(default_factory=Tables.of)
    clauses: Clauses = field(default_factory=Clauses.of)
    constraints: Constraints = field(default_factory=Constraints.of)
    # The last variables are auxiliary, one for each clause here: 1 exactly if it is broken.
    # Hard clauses in `clauses` enforce that, so a search can treat them like any other.
    definitions: Clauses = field(default_factory=Clauses.of)
    # An `int` keeps a whole number past 2^53 exact.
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
        variables = self.constraints.variables
        if not 0 <= variables.min(initial=0) <= variables.max(initial=0) < self.size:
            raise InputError(f"a constraint names a variable outside 0 to {self.size - 1:,}")
        if self.definitions.variables.max(initial=0) >= self.shown:
            raise InputError("an auxiliary variable must be defined by the problem's own")

    @property
    def shown(self) -> int:
        return self.size - len(self.definitions)

    def completed(self, solution: np.ndarray) -> np.ndarray:
        return np.append(solution[: self.shown], self.definitions.broken(solution)).astype(np.uint8)

    @property
    def needs(self) -> frozenset[str]:
        """What a method must be able to take: the kind of objective, and the variables' types."""
        return self.space.types | {"constraints" if len(self.constraints) else "terms"}

    @property
    def known_terms(self) -> "Problem":
        """What can be read without a call: here, all of it."""
        return self

    @cached_property
    def is_whole(self) -> bool:
        """Whether every weight is a whole number, and so every value."""
        soft = np.append(self.clauses.weights[~self.clauses.hard], float(self.constant))
        return is_whole(soft) and self.tables.is_whole

    @cached_property
    def scale(self) -> Magnitudes:
        soft = self.clauses.weights[~self.clauses.hard]
        low, high, magnitude = self.tables.extremes()
        low += self.constant + soft.clip(max=0).sum()
        high += self.constant + soft.clip(min=0).sum()
        magnitude += abs(self.constant) + float(np.abs(soft).sum())
        # Written as a polynomial, a pair's table has terms of up to nine times its magnitude.
        rounding = 0.0 if 9 * magnitude < EXACT_BELOW and self.is_whole else 1e-13 * magnitude
        floor, ceiling = sorted((float(self.sign * low), float(self.sign * high)))
        return Magnitudes(floor, ceiling, rounding)

    def exact_value(self, solution: np.ndarray) -> Fraction:
        """A solution's value without any rounding."""
        tables, clauses = self.tables, self.clauses
        soft = clauses.broken(solution) & ~clauses.hard
        return Fraction(self.constant) + exact_sum(
            tables.look_up(solution),
            clauses.weights[soft],
            None if tables.remainders is None else tables.remainders[tables.positions(solution)],
            None if clauses.remainders is None else clauses.remainders[soft],
        )

    def evaluate(self, solution: np.ndarray) -> float:
        """A solution's value: an exact `int` if the weights are whole, else correctly rounded."""
        if not self.scale.rounding:
            soft = self.clauses.weights[self.clauses.broken(solution) & ~self.clauses.hard]
            return int(self.constant + self.tables.look_up(solution).sum() + soft.sum())
        value = self.exact_value(solution)
        return int(value) if self.is_whole else float(value)

    def violations(self, solution: np.ndarray) -> int:
        """How many hard clauses and constraints a solution breaks."""
        rows = self.constraints.broken(solution).sum() if len(self.constraints) else 0
        return int((self.clauses.broken(solution) & self.clauses.hard).sum() + rows)

    def scopes(self) -> tuple[np.ndarray, np.ndarray]:
        """The (starts, variables) of every subfunction: tables, then clauses; no constraints."""
        tables, clauses = self.tables, self.clauses
        starts = np.concatenate([tables.starts, clauses.starts[1:] + tables.starts[-1]])
        return starts, np.concatenate([tables.variables, clauses.variables])


@dataclass(frozen=True, eq=False, kw_only=True)
class BlackBox(_Objective):
    """A user's function: of an integer array of `size` bits, or of typed `variables`.

    Parameters:
        function: gives a number, which may be infinite. An exception is one failed call, and NaN
            says that the point is infeasible.
        variables: `Variable`s, whose values it gets as a dict by name; or any `Space`.
        size, names, sense, name, optimum: as for a `Problem`.
        subsets: groups of variables that interact, if you know them; they save calls.
        constraints: linear ones that every call meets, such as "a + 2 b <= 6".
        noisy: whether one solution may give different values; otherwise none is called twice.

    Example:
        >>> solve(BlackBox(size=20, function=lambda bits: bits.sum()), Settings(max_calls=200)).best
        20.0
    """

    counts_calls = True

    function: Callable[[Any], float] | FileFunction
    size: int = 0
    variables: Space | Sequence[Variable] = ()
    subsets: Sequence[Sequence[int]] = ()
    constraints: Sequence[str] = ()
    noisy: bool = False
    # What tells it from other functions, where that is known better than `digest` can work out.
    identity: str = ""
    region: Region | None = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.variables):
            space = self.variables if isinstance(self.variables, Space) else Space(self.variables)
            for name, value in {"space": space, "size": len(space), "names": space.names}.items():
                object.__setattr__(self, name, value)
        super().__post_init__()
        texts = [self.constraints] if isinstance(self.constraints, str) else self.constraints
        object.__setattr__(self, "constraints", tuple(texts))
        object.__setattr__(self, "region", Region(self.space, texts) if texts else None)
        for number, subset in enumerate(self.subsets):
            if not all(0 <= variable < self.size for variable in subset):
                raise InputError(f"subset {number} names a variable outside 0 to {self.size - 1}")

    @property
    def scale(self) -> Magnitudes:
        return Magnitudes(-math.inf, math.inf, 0.0)

    @property
    def needs(self) -> frozenset[str]:
        return self.space.types | {"functions", *["region"] * bool(self.region)}

    @cached_property
    def known_terms(self) -> Problem:
        """No terms at all, over as many bits."""
        return Problem(size=self.size, names=self.names, sense=self.sense)

    def evaluate(self, solution: np.ndarray) -> float:
        if isinstance(self.function, FileFunction):
            raise InputError("a function in a file is called only within a run", self.name)
        return float(self.function(self.space.argument(solution)))

    @cached_property
    def digest(self) -> str:
        """Differs between different functions. Working it out runs none of their code."""
        if self.identity or not isinstance(self.function, FileFunction):
            return self.identity or digest_of(self.name, callable_identity(self.function))
        return digest_of(self.function.name, *map(file_stamp, self.function.sources))

    def violations(self, solution: np.ndarray) -> int:
        return 0

    def scopes(self) -> tuple[np.ndarray, np.ndarray]:
        subsets = [sorted(set(subset)) for subset in self.subsets]
        variables = np.fromiter(chain.from_iterable(subsets), np.int32)
        return starts_of([len(subset) for subset in subsets]), variables


AnyProblem = Problem | BlackBox
