"""Models with integer and continuous variables."""

import math
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from solver.problems.constraints import Constraints, nearly_whole
from solver.problems.exact import is_whole
from solver.problems.names import Names
from solver.problems.problem import Magnitudes, Problem
from solver.problems.rows import row_sums
from solver.problems.space import Space, Value, Variable, VariableType, loosely
from solver.runtime.errors import InputError

# A row may miss its bound by this much, or by this share of the bound if that is more.
ROW_TOLERANCE = 1e-6
_SHARE_OF_A_BOUND = 1e-10
# Variables may have no bounds, so this stands for a value that no solution reaches.
_BEYOND_ANY_VALUE = 1e150
# What the simplex method leaves in a number that should be whole.
_NOISE = 1e-9
# A product's bounds become coefficients, and past this HiGHS's tolerances would hide whole units.
_LARGEST_PRODUCT = 1e9


@dataclass(frozen=True, eq=False)
class Domains:
    """Each variable's bounds, of which an infinite one is open, and whether it is whole."""

    lower: np.ndarray
    upper: np.ndarray
    is_integer: np.ndarray

    def __post_init__(self) -> None:
        for side, inwards in (("lower", np.ceil), ("upper", np.floor)):
            bounds = np.asarray(getattr(self, side), float)
            whole = inwards(nearly_whole(bounds)) + 0.0
            object.__setattr__(self, side, np.where(self.is_integer, whole, bounds))

    def __len__(self) -> int:
        return len(self.lower)

    def first(self, count: int) -> "Domains":
        return Domains(self.lower[:count], self.upper[:count], self.is_integer[:count])

    @property
    def is_empty(self) -> np.ndarray:
        return ~(self.lower <= self.upper) | np.isposinf(self.lower) | np.isneginf(self.upper)

    @property
    def types(self) -> list[VariableType]:
        is_bit = self.is_integer & (self.lower == 0) & (self.upper == 1)
        return list(np.select([is_bit, self.is_integer], ["bit", "integer"], "real").tolist())

    def nearest(self, values: np.ndarray) -> np.ndarray:
        whole = np.rint(values)
        is_rounded = self.is_integer | (np.abs(values - whole) < _NOISE)
        return np.where(is_rounded, whole, values).clip(self.lower, self.upper) + 0.0


class _Column(Variable):
    """Its bounds may be open or equal. They move between a model's versions, and a start too."""

    def __post_init__(self) -> None:
        pass

    def number(self, value: Value, what: str = "the value") -> float:
        number = loosely(value)
        if not (isinstance(number, float) and math.isfinite(number)):
            raise InputError(f"{self.name}: {what} must be a number, not {value!r}")
        number = min(max(number, self.lower), self.upper)
        return float(number if self.type == "real" else round(number))


class _ModelSpace(Space):
    def __init__(self, names: Names, domains: Domains) -> None:
        bounds = domains.lower.tolist(), domains.upper.tolist()
        super().__init__(map(_Column, names, domains.types, *bounds))
        self.names, self.is_binary = names, False

    def values(self, point: np.ndarray) -> dict[Hashable, Any]:
        numbers = map(Variable.value, self.variables, point.tolist())
        return dict(zip(self.names.labels, numbers, strict=True))

    def _unnamed(self) -> np.ndarray:
        """As near to 0 as they can be, since solvers list only the other variables."""
        return np.zeros(len(self)).clip(self.lower, self.upper)


class MixedRows(Constraints):
    """Their sums need not be whole, and the simplex method rounds them."""

    @cached_property
    def _is_whole(self) -> np.ndarray:
        return np.zeros(len(self), np.bool_)

    @cached_property
    def tolerances(self) -> np.ndarray:
        sizes = np.nan_to_num(np.abs([self.lower, self.upper]), posinf=0).max(axis=0)
        return np.maximum(ROW_TOLERANCE, _SHARE_OF_A_BOUND * sizes)


@dataclass(frozen=True, eq=False, kw_only=True)
class MixedProblem(Problem):
    """A linear model over `domains`. A table gives a variable's cost at 0 and at 1.

    Each of its `definitions` is the product of that clause's variables, which may repeat.
    """

    domains: Domains

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.clauses) or len(self.tables.variables) > len(self.tables):
            raise InputError("has tables or clauses, for which every variable must be binary")
        if (is_empty := self.domains.is_empty).any():
            name = self.names[int(is_empty.argmax())]
            raise InputError(f"{name} has no value within its bounds")
        object.__setattr__(self, "constraints", MixedRows(**_fields_of(self.constraints)))
        self._check_products()

    def _check_products(self) -> None:
        """Refuse those that no linear rows can stand for."""
        products, domains = self.definitions, self.domains
        if products.wanted.any() or (np.diff(products.starts) < 2).any():
            raise InputError("a product needs two or more variables, each with the value 1")
        sizes = np.maximum(np.abs(domains.lower), np.abs(domains.upper)).clip(min=1)
        reals = row_sums(products.starts, ~domains.is_integer[products.variables])
        for is_bad, cause in (
            (reals > 1, "has more than one continuous factor, which is not supported"),
            (np.isinf(self._products(sizes)), "needs a lower and an upper bound on each factor"),
            (self._products(sizes) > _LARGEST_PRODUCT, "may exceed 10^9: narrow its bounds"),
        ):
            if is_bad.any():
                at = int(is_bad.argmax())
                factors = products.variables[products.starts[at] : products.starts[at + 1]]
                spelled = "·".join(self.variable_names[one] for one in factors.tolist())
                raise InputError(f"the product {spelled} {cause}")

    def _products(self, values: np.ndarray) -> np.ndarray:
        products = self.definitions
        with np.errstate(over="ignore"):
            return np.multiply.reduceat(values[products.variables], products.starts[:-1]) + 0.0

    @classmethod
    def of(cls, problem: Problem, domains: Domains) -> Problem:
        """The same terms and rows over other variables than bits."""
        domains, products = domains.first(problem.shown), problem.definitions
        if set(domains.types) == {"bit"} and (len(problem.clauses) or not len(products)):
            return problem
        is_whole = row_sums(products.starts, ~domains.is_integer[products.variables]) == 0
        domains = Domains(
            np.pad(domains.lower, (0, len(products)), constant_values=-np.inf),
            np.pad(domains.upper, (0, len(products)), constant_values=np.inf),
            np.append(domains.is_integer, is_whole),
        )
        return cls(**_fields_of(replace(problem, family="mixed")), domains=domains)

    @cached_property
    def space(self) -> Space:
        names = self.variable_names
        names = Names(names.labels[: self.shown]) if len(self.definitions) else names
        return _ModelSpace(names, self.domains.first(self.shown))

    @property
    def needs(self) -> frozenset[str]:
        return self.space.types | {"constraints"}

    def completed(self, solution: np.ndarray) -> np.ndarray:
        own = self.domains.nearest(np.resize(solution, self.size))[: self.shown]
        return np.append(own, self._products(own))

    @cached_property
    def _line(self) -> tuple[float, np.ndarray]:
        terms = self.tables.quadratic(self.size)
        return self.constant + terms.constant, terms.linear

    @cached_property
    def is_whole(self) -> bool:
        constant, costs = self._line
        return is_whole(np.append(costs, constant)) and not costs[~self.domains.is_integer].any()

    @property
    def scale(self) -> Magnitudes:
        return Magnitudes(-_BEYOND_ANY_VALUE, _BEYOND_ANY_VALUE, _NOISE)

    def exact_value(self, solution: np.ndarray) -> Fraction:
        return Fraction(self.evaluate(solution))

    def evaluate(self, solution: np.ndarray) -> float:
        constant, costs = self._line
        terms = costs * solution
        value = math.fsum([constant, *terms[terms != 0].tolist()])
        return int(value) if self.is_whole and value % 1 == 0 else value

    def violations(self, solution: np.ndarray) -> int:
        """The rows that it breaks, and the variables that are outside their domains."""
        domains = self.domains
        is_inside = (domains.lower <= solution) & (solution <= domains.upper)
        is_inside &= ~domains.is_integer | (solution % 1 == 0)
        is_inside[self.shown :] &= solution[self.shown :] == self._products(solution)
        broken = self.constraints.broken(solution).sum() + self.broken_holds(solution)
        return int(broken + (~is_inside).sum())


def bounds_among(conflict: Iterable[str]) -> list[str]:
    """Those that name a variable's bound, as "crates ≤ 3" does, and no row."""
    return [name for name in conflict if re.search(r" [≤≥] [-+.e\d]+$", name)]


def _fields_of(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}
