"""Typed variables, and the way from a user's values to a method's point and back.

A *point* is an array with a number for each variable: uint8 where all are bits, and otherwise
float64, with a choice as its place in the list.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import KW_ONLY, asdict, dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from solver.problems.names import Names
from solver.runtime.errors import InputError
from solver.tables.numbers import cross_value, parse_number

VariableType = Literal["bit", "choice", "integer", "real"]
TYPES: tuple[VariableType, ...] = get_args(VariableType)
Value = bool | int | float | str | None
# A string of 0s and 1s, a value for each variable, or some values by name.
Values = str | Sequence[Value] | Mapping[Any, Value] | np.ndarray

# Past this, a float no longer holds every whole number.
LARGEST_INTEGER = 2**53


@dataclass(frozen=True)
class Variable:
    """One variable of a function.

    Parameters:
        type: "bit", "choice", "integer" or "real".
        lower, upper: the bounds of an integer or a real, which it may reach.
        choices: the values of a choice: text, numbers, truth values or None.
        log: search it by ratios; its bounds must be above 0.
        start: its value in the first call.
        when: `(name, values)`, if it applies only while that earlier variable has such a value.

    Example:
        >>> Variable("rate", "real", 1e-4, 1, log=True, when=("method", ["sgd"]))
    """

    name: str
    type: VariableType = "bit"
    lower: float = 0
    upper: float = 1
    _: KW_ONLY
    choices: Sequence[Value] = ()
    log: bool = False
    start: Value = None
    when: tuple[str, Sequence[Value]] | None = None

    def __post_init__(self) -> None:
        if self.type == "choice":
            plain = (one.item() if isinstance(one, np.generic) else one for one in self.choices)
            object.__setattr__(self, "choices", tuple(plain))
            object.__setattr__(self, "lower", 0)
            object.__setattr__(self, "upper", len(self.choices) - 1)
        if self.when and isinstance(self.when[1], range | Set):
            object.__setattr__(self, "when", (self.when[0], sorted(self.when[1], key=repr)))
        if cause := self._fault():
            raise InputError(f"{self.name}: {cause}")
        if self.start is not None:
            self.number(self.start, "the start")

    def _fault(self) -> str | None:
        bounds = self.lower, self.upper
        if self.type not in TYPES:
            return f"the type must be bit, choice, integer or real, not {self.type!r}"
        if self.type == "choice":
            if not all(isinstance(one, Value) for one in self.choices):
                return "a choice must be text, a number, a truth value or None"
            if not 0 < len(set(map(repr, self.choices))) == len(self.choices):
                return "a choice needs its values, and none twice"
        elif len(self.choices):
            return f"only a choice has a list of values, and this is of type {self.type}"
        elif self.type == "bit":
            return None if bounds == (0, 1) and not self.log else "a bit is 0 or 1"
        elif not (math.isfinite(self.upper - self.lower) and self.lower < self.upper):
            return "the lower bound must be below the upper bound, and both finite"
        if self.type == "integer" and any(x % 1 or abs(x) > LARGEST_INTEGER for x in bounds):
            return "an integer's bounds must be whole numbers of at most 15 digits"
        return "a log scale needs bounds above 0" if self.log and self.lower <= 0 else None

    def range_words(self, value: Value) -> str:
        if self.type in ("bit", "choice"):
            return ", ".join(map(value_words, self.choices or (0, 1)))
        words = f"{self.lower:.10g} to {self.upper:.10g}".replace("inf", "∞")
        return words + "; at its bound" * (value in (self.lower, self.upper))

    def value(self, number: float) -> Value:
        if self.type == "choice":
            return self.choices[int(number)]
        return number if self.type == "real" else int(number)

    def number(self, value: Value, what: str = "the value") -> float:
        """Its number in a point. The value may be text, as a file holds it."""
        if self.type == "choice":
            for same in (repr, lambda one: one, str, loosely, lambda one: str(one).casefold()):
                places = [at for at, one in enumerate(self.choices) if same(one) == same(value)]
                if len(places) == 1:
                    return places[0]
            listed = ", ".join(map(str, self.choices))
            raise InputError(f"{self.name}: {what} {value!r} is not one of {listed}")
        number = loosely(value)
        if self.type == "bit" and isinstance(number, str):
            number = cross_value(number)
        if not isinstance(number, float | bool):
            raise InputError(f"{self.name}: {what} must be a number, not {value!r}")
        if not self.lower <= number <= self.upper:
            raise InputError(f"{self.name}: {what} is outside the bounds")
        if self.type != "real" and number % 1:
            raise InputError(f"{self.name}: {what} must be a whole number, not {value}")
        return float(number)


def loosely(value: Any) -> Any:
    """A number as a float however it is written, and other text without its letter case."""
    if not isinstance(value, str):
        return float(value) if isinstance(value, int | float | np.number | np.bool_) else value
    try:
        return parse_number(value.strip())
    except InputError:
        return value.strip().casefold()


class Space:
    """The variables of a problem. A function of it gets a dict of their values by name.

    `Space.bits` and `Space.box` make those whose function gets an array.

    Example:
        >>> Space([Variable("cooled"), Variable("pumps", "integer", 1, 8)])
    """

    def __init__(self, variables: Iterable[Variable], by_name: bool = True) -> None:
        # Empty for plain bits, of which there may be millions.
        self.variables = tuple(variables)
        self.names = Names(variable.name for variable in self.variables)
        self.by_name = by_name
        self.types = frozenset(variable.type for variable in self.variables or [Variable("")])
        self.is_binary = self.types == {"bit"}
        # For each variable that may not apply: its place, its parent's, and the parent's numbers.
        self.conditions = [
            (at, *self._condition(at)) for at, one in enumerate(self.variables) if one.when
        ]

    @classmethod
    def bits(cls, names: Names) -> "Space":
        space = cls((), by_name=False)
        space.names = names
        return space

    @classmethod
    def box(
        cls,
        lower: Sequence[float],
        upper: Sequence[float],
        start: Sequence[float] | None = None,
        names: Sequence[str] = (),
    ) -> "Space":
        """Reals between bounds, by default called x0, x1 and so on. A start of NaN is none."""
        names = Names.of(names or [f"x{at}" for at in range(len(lower))], len(lower))
        starts = [None if math.isnan(one) else one for one in start or [math.nan] * len(lower)]
        rows = zip(names, lower, upper, starts, strict=True)
        return cls((Variable(name, "real", a, b, start=at) for name, a, b, at in rows), False)

    def _condition(self, at: int) -> tuple[int, list[float]]:
        variable = self.variables[at]
        name, values = variable.when or ("", ())
        parent = self.names.positions.get(name, at)
        if parent >= at or self.variables[parent].type == "real":
            cause = f"it can depend only on a bit, choice or integer before it, not on {name!r}"
            raise InputError(f"{variable.name}: {cause}")
        values = [values] if isinstance(values, Value) else values
        what = f"for {variable.name}, the value"
        return parent, [self.variables[parent].number(value, what) for value in values]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, at: int) -> Variable:
        return self.variables[at] if self.variables else Variable(self.names[at])

    @property
    def whole(self) -> "Space":
        """With any variables that are held, and so left out of its points."""
        return self

    def whole_point(self, point: np.ndarray) -> np.ndarray:
        """A solution as a point of `whole`."""
        return point[: len(self)]

    def _each(self, field: str, of_a_bit: Any) -> np.ndarray:
        if not self.variables:
            return np.full(len(self), of_a_bit)
        return np.array([getattr(variable, field) for variable in self.variables])

    @cached_property
    def lower(self) -> np.ndarray:
        return self._each("lower", 0).astype(float)

    @cached_property
    def upper(self) -> np.ndarray:
        return self._each("upper", 1).astype(float)

    @cached_property
    def is_log(self) -> np.ndarray:
        return self._each("log", False)

    def of_type(self, *types: VariableType) -> np.ndarray:
        return np.isin(self._each("type", "bit"), types)

    @cached_property
    def count(self) -> float:
        """How many points there are; infinite if there are too many to call."""
        if "real" in self.types or len(self) - len(self.conditions) > 64:
            return math.inf
        counts = dict(enumerate((self.upper - self.lower + 1).tolist()))
        # From the last parent back, each takes in the variables that its values bring with them.
        for parent in sorted({parent for _, parent, _ in self.conditions}, reverse=True):
            own = [(counts.pop(at), under) for at, p, under in self.conditions if p == parent]
            for value in {value for _, under in own for value in under}:
                counts[parent] += math.prod(count for count, under in own if value in under) - 1
        return float(math.prod(counts.values()))

    @property
    def start(self) -> dict[str, Value]:
        return {one.name: one.start for one in self.variables if one.start is not None}

    def scaled(self, points: np.ndarray) -> np.ndarray:
        """Points with the logarithm of each variable that is searched by ratios."""
        return np.log(points, where=self.is_log, out=np.array(points, float))

    def unscaled(self, scaled: np.ndarray) -> np.ndarray:
        return np.exp(scaled, where=self.is_log, out=np.array(scaled, float))

    def from_unit(self, unit: np.ndarray) -> np.ndarray:
        """The points at these shares of each variable's range; whole values get equal shares."""
        half = 0.5 * ~self.of_type("real")
        lower, upper = self.scaled(self.lower - half), self.scaled(self.upper + half)
        points = self.unscaled(lower + unit * (upper - lower))
        return np.where(half, points.round(), points).clip(self.lower, self.upper) + 0.0

    def applies(self, points: np.ndarray) -> np.ndarray:
        """For each variable of a point, or of each row, whether its condition holds."""
        applies = np.ones(np.shape(points), np.bool_)
        for at, parent, numbers in self.conditions:
            applies[..., at] = applies[..., parent] & np.isin(points[..., parent], numbers)
        return applies

    def values(self, point: np.ndarray) -> dict[Hashable, Any]:
        """In the user's terms, without the variables that do not apply."""
        numbers = point[: len(self)].tolist()
        if not self.variables:
            return dict(zip(self.names.labels, numbers, strict=True))
        entries = zip(self.variables, numbers, self.applies(point[: len(self)]), strict=True)
        return {one.name: one.value(number) for one, number, applies in entries if applies}

    def argument(self, point: np.ndarray) -> Any:
        """What a user's function is given."""
        if self.by_name:
            return self.values(point)
        # Signed and wide, since `2 * bits - 1` or `-bits.sum()` would wrap around in uint8.
        return point.astype(np.int64 if self.is_binary else np.float64)

    def point(self, values: Values) -> np.ndarray:
        """A variable that is left out is 0, its first choice, or midway between its bounds."""
        if isinstance(values, Mapping):
            values = {str(name): value for name, value in values.items()}
            if unknown := values.keys() - self.names.positions.keys():
                raise InputError(f"there is no variable {min(unknown)!r}")
            given = [(self.names.positions[name], value) for name, value in values.items()]
        elif len(values) != len(self):
            raise InputError(f"has {len(self):,} variables, but the start has {len(values):,}")
        elif isinstance(values, str):
            if not self.is_binary or values.strip("01"):
                raise InputError("a string of 0s and 1s can stand only for bits")
            return np.frombuffer(values.encode(), np.uint8) - np.uint8(ord("0"))
        else:
            given = list(enumerate(values))
        blank = self._unnamed()
        point = blank.copy()
        for at, value in given:
            point[at] = self[at].number(value)
        # Points that differ only in variables that do not apply are one point.
        point = np.where(self.applies(point), point, blank)
        return point.astype(np.uint8) if self.is_binary else point

    def _unnamed(self) -> np.ndarray:
        middle = self.unscaled(self.scaled(self.lower) / 2 + self.scaled(self.upper) / 2)
        return np.where(self.of_type("real"), middle, np.floor(middle) * self.of_type("integer"))

    def nearest(self, values: Mapping[Any, Value]) -> np.ndarray:
        """The point for the values of a related problem, whose bounds and choices may differ."""
        fitting: dict[str, Value] = {}
        for name, value in values.items():
            if (at := self.names.positions.get(str(name))) is None:
                continue
            variable, number = self[at], loosely(value)
            if variable.type != "choice" and isinstance(number, float) and math.isfinite(number):
                value = min(max(number, variable.lower), variable.upper)
                value = value if variable.type == "real" else round(value)
            with suppress(InputError):
                variable.number(value)
                fitting[variable.name] = value
        return self.point(fitting)

    def plain(self, point: np.ndarray) -> str | dict[Hashable, Any]:
        """For JSON: values by name, or a string where all are bits, which may be millions."""
        return bits_text(point[: len(self)]) if self.is_binary else self.values(point)

    def words(self, point: np.ndarray) -> str:
        """A point on one line."""
        plain = self.plain(point)
        if isinstance(plain, str):
            return plain
        return ", ".join(f"{name} = {value_words(value)}" for name, value in plain.items())

    def to_json(self, with_starts: bool = False) -> dict[str, Any]:
        """The starts are no part of a problem's identity."""
        rows = [
            asdict(one)
            | {"lower": float(one.lower), "upper": float(one.upper)}
            | ({} if with_starts else {"start": None})
            for one in self.variables
        ]
        return {"variables": rows, "by_name": self.by_name}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Space":
        return cls((Variable(**row) for row in data["variables"]), data["by_name"])


def bits_text(bits: np.ndarray) -> str:
    return (bits + ord("0")).astype(np.uint8).tobytes().decode()


def value_words(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)
