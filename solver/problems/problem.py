"""What is optimised: a sum of lookup tables and clauses, or a user's own function."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Literal, NamedTuple, cast

import numpy as np

from solver.calling.files import FileFunction
from solver.calling.identity import callable_identity, digest_of, file_stamp
from solver.problems.constraints import Constraints
from solver.problems.exact import EXACT_BELOW, exact_sum, is_whole
from solver.problems.names import Names
from solver.problems.region import Region
from solver.problems.rows import starts_of
from solver.problems.space import Space, Value, Variable
from solver.problems.terms import Clauses, Tables
from solver.runtime.errors import InputError

Sense = Literal["max", "min"]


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
    # The values that `hold` has fixed, by name. A function's space then lacks those variables.
    held: Mapping[str, Value] = field(default_factory=dict)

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

    @cached_property
    def held_numbers(self) -> tuple[np.ndarray, np.ndarray]:
        """The places of the held variables, and their values."""
        places = [self.variable_names.positions[name] for name in self.held]
        return np.array(places, int), np.array([*self.held.values()], float)

    def broken_holds(self, solution: np.ndarray) -> int:
        places, numbers = self.held_numbers
        return int((solution[places] != numbers).sum()) if self.held else 0

    def with_held_values(self, solution: np.ndarray) -> np.ndarray:
        if not self.broken_holds(solution):
            return solution
        solution, (places, numbers) = solution.copy(), self.held_numbers
        solution[places] = numbers
        return self.completed(solution)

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
        """How many hard clauses, constraints and holds a solution breaks."""
        rows = self.constraints.broken(solution).sum() if len(self.constraints) else 0
        rows += self.broken_holds(solution)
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
