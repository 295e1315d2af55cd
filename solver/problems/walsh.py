"""A model of a function as a sum of Walsh terms: weights times products of ±1 spins."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, pairwise
from typing import NamedTuple

import numpy as np

from solver.problems.problem import Problem, Tables, starts_of

# A term's variables, rising.
Scope = tuple[int, ...]
MAX_ORDER = 10
# Terms are a function's structure only if probing has reached this share of its variables.
LEAST_PROBED = 0.9


def padded(scopes: Sequence[Scope], size: int) -> np.ndarray:
    """(highest order, terms) of variables, where `size` fills the places that a term leaves."""
    orders = np.fromiter(map(len, scopes), np.int64, len(scopes))
    table = np.full((len(scopes), orders.max(initial=1)), size)
    table[np.arange(table.shape[1]) < orders[:, None]] = np.fromiter(chain(*scopes), np.int64)
    return np.ascontiguousarray(table.T)


def products(spins: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Each term's sign at each point, from `spins_of` and `padded`."""
    signs = spins[:, places[0]]
    for row in places[1:]:
        signs *= spins[:, row]
    return signs


def reaches_most(scopes: Iterable[Scope], size: int) -> bool:
    return len(set(chain(*scopes))) >= LEAST_PROBED * size


@dataclass(frozen=True, eq=False)
class Terms:
    """Fitness is a constant plus these terms, where a variable's spin is +1 at 1 and -1 at 0."""

    size: int
    scopes: Sequence[Scope]
    weights: np.ndarray
    # Whether they have predicted enough new random calls to be said to give the function's values.
    is_exact: bool = False
    # Whether they were found by probing, checked or not, and do not just follow a trend.
    is_measured: bool = False

    def __len__(self) -> int:
        return len(self.scopes)

    @cached_property
    def places(self) -> np.ndarray:
        return padded(self.scopes, self.size)

    @cached_property
    def starts(self) -> np.ndarray:
        return starts_of((self.places < self.size).sum(axis=0))

    @cached_property
    def variables(self) -> np.ndarray:
        return self.places.T[self.size > self.places.T]

    def arrays(self) -> dict[str, np.ndarray]:
        """As a run's findings hold them."""
        facts = np.array([self.size, self.is_exact, self.is_measured], np.int64)
        return {
            "facts": facts,
            "starts": self.starts,
            "variables": self.variables,
            "weights": self.weights,
        }

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Terms":
        variables, (size, *facts) = arrays["variables"].tolist(), arrays["facts"].tolist()
        scopes = [tuple(variables[start:end]) for start, end in pairwise(arrays["starts"].tolist())]
        if len(facts) == 1:
            # Version 0.1 called any probed terms exact.
            facts = [False, facts[0] and reaches_most(scopes, size)]
        return cls(size, scopes, arrays["weights"], *map(bool, facts))

    def losses(self, spins: np.ndarray) -> np.ndarray:
        """How much fitness each variable's flip would cost at one point, from `spins_of`."""
        values = 2 * self.weights * products(spins, self.places)[0]
        return np.bincount(self.variables, values.repeat(np.diff(self.starts)), self.size).astype(
            float
        )

    def pairs(self) -> set[Scope]:
        return {pair for subset in self.subsets() for pair in combinations(subset, 2)}

    def subsets(self) -> dict[Scope, list[int]]:
        """The scopes that lie in no other, each with the terms that it takes in."""
        homes: dict[Scope, list[int]] = {}
        holding: dict[int, list[tuple[Scope, set[int]]]] = {}
        for term in sorted(range(len(self)), key=lambda term: -len(self.scopes[term])):
            scope = self.scopes[term]
            hosts = holding.get(scope[0], ())
            home = next((host for host, held in hosts if held.issuperset(scope)), scope)
            if home not in homes and len(home) > 2:
                for variable in home:
                    holding.setdefault(variable, []).append((home, set(home)))
            homes.setdefault(home, []).append(term)
        return homes

    def as_problem(self) -> Problem:
        """The same sum as tables, for the solvers that read terms."""
        tables = []
        for home, terms in self.subsets().items():
            values = np.zeros(1 << len(home))
            indices = np.arange(len(values))
            for term in terms:
                mask = sum(len(values) >> 1 + home.index(one) for one in self.scopes[term])
                zeros = np.bitwise_count(mask & ~indices) & 1
                values += self.weights[term] * (1.0 - 2.0 * zeros)
            tables.append((home, values.tolist()))
        return Problem(size=self.size, tables=Tables.of(tables))


class Expected(NamedTuple):
    """What is known of a function before its first call."""

    terms: Terms
    # How far each weight may be from the one in `terms`, as a standard deviation.
    spreads: np.ndarray

    @classmethod
    def within(cls, subsets: Sequence[Sequence[int]], size: int) -> "Expected | None":
        """Every term that a sum over these subsets can have; None if a subset is too large."""
        groups = [sorted(set(map(int, subset))) for subset in subsets]
        if max(map(len, groups)) > MAX_ORDER:
            return None
        scopes = {(variable,) for variable in range(size)}.union(
            *(combinations(group, order) for group in groups for order in range(2, len(group) + 1))
        )
        terms = Terms(size, sorted(scopes), np.zeros(len(scopes)), is_measured=True)
        return cls(terms, np.ones(len(scopes)))
