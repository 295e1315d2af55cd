"""A problem from sums of products of literals, for OPB files and models built in Python."""

import math
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from solver.problems.constraints import Constraints
from solver.problems.decimals import written_sum
from solver.problems.exact import plain_number
from solver.problems.families import qubo
from solver.problems.limits import MAX_MAGNITUDE, checked_size
from solver.problems.problem import Clauses, Problem, Sense
from solver.problems.rows import starts_of
from solver.runtime.errors import InputError

# Terms as (literals, coefficient). Literals are signed and count from 1; -v stands for 1 − v.
Polynomial = Iterable[tuple[Sequence[int], float]]

# Whether a relation sets a lower bound, and an upper one.
_RELATIONS = {
    **dict.fromkeys((">=", "≥"), (True, False)),
    **dict.fromkeys(("<=", "≤"), (False, True)),
    **dict.fromkeys(("=", "=="), (True, True)),
}


class PolynomialModel:
    """A product in a constraint becomes an auxiliary variable; in the objective it needs none.

    In a mixed model every product becomes one, a square is not its root, and no clause ties them.
    """

    def __init__(self, names: Iterable[Hashable] = (), is_mixed: bool = False) -> None:
        self._is_mixed = is_mixed
        self._literals = {name: number for number, name in enumerate(names, 1)}
        self._constant: float = 0
        self._pairs: list[int] = []
        self._weights: list[float] = []
        self._long_terms: list[tuple[Sequence[int], float]] = []
        # Until all variables are known, product k stands in a row as -k - 1.
        self._products: dict[tuple[int, ...], int] = {}
        self.rows: list[tuple[dict[int, float], float, float]] = []
        self._row_names: list[str | None] = []

    @property
    def names(self) -> Collection[Hashable]:
        return self._literals.keys()

    @property
    def equalities(self) -> int:
        return sum(lower == upper for _, lower, upper in self.rows)

    def literal(self, name: Hashable) -> int:
        """A variable's number from 1. A new name adds a variable."""
        return self._literals.setdefault(name, len(self._literals) + 1)

    def add_objective(self, terms: Polynomial) -> None:
        for literals, weight in _simplified(terms, self._is_mixed):
            if self._is_mixed and len(literals) > 1:
                self._pairs += [self._product(literals)] * 2
                self._weights.append(weight)
            elif len(literals) > 2:
                # A product is 1 exactly if the clause of its negated factors is broken.
                self._long_terms.append(([-literal for literal in literals], weight))
            elif literals and literals[0] < 0:
                rest = literals[1:]
                self.add_objective([(rest, weight), ((-literals[0], *rest), -weight)])
            elif literals:
                self._pairs += literals[0], literals[-1]
                self._weights.append(weight)
            else:
                self._constant += weight

    def add_constraint(
        self, terms: Polynomial, relation: str, bound: float, name: str | None = None
    ) -> None:
        if relation not in _RELATIONS:
            raise InputError(f'the relation must be "<=", "==" or ">=", not {relation!r}')
        has_lower, has_upper = _RELATIONS[relation]
        self.add_range(
            terms, bound if has_lower else -math.inf, bound if has_upper else math.inf, name
        )

    def add_range(
        self, terms: Polynomial, lower: float, upper: float, name: str | None = None
    ) -> None:
        row: dict[int, float] = {}
        shifts: list[float] = []
        # The coefficients of each variable that comes more than once.
        repeated: dict[int, list[float]] = {}
        for literals, coefficient in _simplified(terms, self._is_mixed):
            if not literals or (len(literals) == 1 and literals[0] < 0):
                coefficient = -coefficient
                shifts.append(coefficient)
            if len(literals) > 1:
                key = self._product(literals)
            elif literals:
                key = abs(literals[0]) - 1
            else:
                continue
            if key in row:
                repeated.setdefault(key, [row[key]]).append(coefficient)
            row[key] = coefficient
        for key, coefficients in repeated.items():
            row[key] = written_sum(coefficients)
        if 0 in row.values():
            row = {key: coefficient for key, coefficient in row.items() if coefficient}
        if shifts:
            lower, upper = written_sum([lower, *shifts]), written_sum([upper, *shifts])
        self.rows.append((row, lower, upper))
        self._row_names.append(name)

    def _product(self, literals: Sequence[int]) -> int:
        return -1 - self._products.setdefault(tuple(literals), len(self._products))

    def problem(self, sense: Sense, family: str) -> Problem:
        names, own = list(self._literals), checked_size(len(self._literals))
        size = checked_size(own + len(self._products))
        definitions = [[-literal for literal in product] for product in self._products]
        ties: list[tuple[Sequence[int], float | None]] = []
        for variable, clause in enumerate([] if self._is_mixed else definitions, own + 1):
            ties += [([variable, *clause], None), *(([-variable, -each], None) for each in clause)]
        spelled = [
            "·".join("~" * (each < 0) + str(names[abs(each) - 1]) for each in product)
            for product in self._products
        ]
        row_names = [name or str(number) for number, name in enumerate(self._row_names, 1)]
        rows = Constraints.of(self.rows, distinct(row_names) if any(self._row_names) else ())
        variables = np.where(rows.variables < 0, own - 1 - rows.variables, rows.variables)
        edges = np.array(self._pairs, np.int32).reshape(-1, 2)
        edges = np.where(edges < 0, own - edges, edges) - 1
        literals = np.array([each for product in self._products for each in product], np.int32)
        return replace(
            qubo(size, edges, np.array(self._weights, object), sense),
            family=family,
            names=numbered_or_named([*names, *spelled]),
            constant=plain_number(self._constant),
            clauses=Clauses.of([*self._long_terms, *ties]),
            constraints=replace(rows, variables=variables.astype(np.int32)),
            definitions=Clauses(
                starts_of([*map(len, definitions)]),
                np.abs(literals) - 1,
                (literals < 0).astype(np.uint8),
                np.zeros(len(definitions)),
                np.zeros(len(definitions), np.bool_),
            ),
        )


def _simplified(terms: Polynomial, keeps_powers: bool) -> Polynomial:
    """Each product with its literals once, negated ones first; without those that are always 0."""
    for literals, coefficient in terms:
        if not abs(coefficient) <= MAX_MAGNITUDE:
            raise InputError(f"coefficients must be finite, and at most {MAX_MAGNITUDE:g} in size")
        if len(literals) > 1:
            literals = sorted(literals if keeps_powers else set(literals))
            if literals[0] < 0 and len(set(map(abs, literals))) < len(literals):
                continue
        yield literals, coefficient


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a count after each that has come before."""
    if len(set(names)) == len(names):
        return list(names)
    seen: dict[str, int] = {}
    spelled = []
    for name in names:
        count = seen[name] = seen.get(name, 0) + 1
        spelled.append(name if count == 1 else f"{name} ({count})")
    return spelled


def numbered_or_named(labels: Sequence[Hashable]) -> Sequence[str] | range:
    """Labels that only count up are a numbering."""
    first = labels[0] if labels else 0
    if type(first) is int and list(labels) == list(range(first, first + len(labels))):
        return range(first, first + len(labels))
    return labels  # type: ignore[return-value]
