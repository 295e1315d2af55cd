"""A linear or quadratic model as a modelling tool states it, and the `Problem` that it gives."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from solver.problems.constraints import Constraints, nearly_whole
from solver.problems.decimals import plus, times, written_row_sums
from solver.problems.families import qubo
from solver.problems.limits import MAX_MAGNITUDE, checked_size
from solver.problems.mixed import Domains, MixedProblem
from solver.problems.polynomials import PolynomialModel, distinct, numbered_or_named
from solver.problems.problem import Problem, Sense
from solver.problems.rows import starts_of
from solver.runtime.errors import InputError

# In place of a row.
OBJECTIVE = -1
# In place of a column: a linear term has it second, and a constant twice.
ONE = -1


class Terms(NamedTuple):
    """Each term adds `value · x[first] · x[second]` to its row."""

    rows: np.ndarray  # int32, as are the columns
    first: np.ndarray
    second: np.ndarray
    values: np.ndarray  # float64

    @classmethod
    def of(cls, terms: Sequence[tuple[int, int, int, float]]) -> "Terms":
        *indices, values = np.array(terms, np.float64).reshape(-1, 4).T
        rows, first, second = (each.astype(np.int32) for each in indices)
        return cls(rows, first, second, values)

    def where(self, kept: np.ndarray) -> "Terms":
        return Terms(*(each[kept] for each in self))

    def joined(self, other: "Terms") -> "Terms":
        return Terms(*map(np.concatenate, zip(self, other, strict=True)))

    def merged(self) -> "Terms":
        """By row and then by column, with like terms added up, and none of 0."""
        first, second = np.maximum(self.first, self.second), np.minimum(self.first, self.second)
        places = (self.rows.astype(np.int64) << 32) + first
        has_products = second.max(initial=ONE) != ONE
        order = np.lexsort((second, places)) if has_products else places.argsort(kind="stable")
        terms = Terms(self.rows, first, second, self.values).where(order)
        is_new = np.ones(len(order) + 1, np.bool_)
        is_new[1:-1] = (np.diff(places[order]) != 0) | (np.diff(terms.second) != 0)
        if not is_new.all():
            sums = written_row_sums(np.flatnonzero(is_new), terms.values)
            terms = terms.where(is_new[:-1])._replace(values=sums)
        return terms if terms.values.all() else terms.where(terms.values != 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearModel:
    """Columns within their bounds, rows within theirs, and an objective; infinite is open.

    Once built, its terms are merged, and only the objective has a constant.
    """

    sense: Sense
    names: Sequence[Hashable]
    lower: np.ndarray
    upper: np.ndarray
    is_integer: np.ndarray
    terms: Terms
    row_names: Sequence[str]
    row_lower: np.ndarray
    row_upper: np.ndarray

    def __post_init__(self) -> None:
        if not (np.abs(self.terms.values) <= MAX_MAGNITUDE).all():
            raise InputError(f"coefficients must be finite, and at most {MAX_MAGNITUDE:g} in size")
        terms = self.terms.merged()
        is_shift = (terms.first == ONE) & (terms.rows != OBJECTIVE)
        shifts = -np.bincount(terms.rows[is_shift], terms.values[is_shift], len(self.row_names))
        normal = {
            "terms": terms.where(~is_shift) if is_shift.any() else terms,
            "row_lower": plus(self.row_lower, shifts),
            "row_upper": plus(self.row_upper, shifts),
            "lower": np.where(self.is_integer, np.ceil(nearly_whole(self.lower)), self.lower),
            "upper": np.where(self.is_integer, np.floor(nearly_whole(self.upper)), self.upper),
        }
        for field, value in normal.items():
            object.__setattr__(self, field, value)

    @property
    def is_bit(self) -> np.ndarray:
        is_bit: np.ndarray = self.is_integer & (self.lower >= 0) & (self.upper <= 1)
        return is_bit

    @property
    def has_products(self) -> bool:
        return bool((self.terms.second != ONE).any())

    def fixed(self, chosen: np.ndarray, values: np.ndarray) -> "LinearModel":
        """Without the chosen columns, which take their `values`; both arrays cover all columns."""
        # The last entry of each is for ONE.
        factors = np.append(np.where(chosen, values, 1.0), 1.0)
        places = np.append(np.where(chosen, ONE, np.cumsum(~chosen) - 1), ONE).astype(np.int32)
        rows, first, second, weights = self.terms
        weights = times(times(weights, factors[first]), factors[second])
        return replace(
            self,
            names=[name for name, is_gone in zip(self.names, chosen, strict=True) if not is_gone],
            lower=self.lower[~chosen],
            upper=self.upper[~chosen],
            is_integer=self.is_integer[~chosen],
            terms=Terms(rows, places[first], places[second], weights),
        )

    def with_bounds_as_rows(self, chosen: np.ndarray) -> "LinearModel":
        """With a row for each chosen column, which holds within the column's bounds."""
        if not len(columns := np.flatnonzero(chosen).tolist()):
            return self
        terms = [(row, column, ONE, 1.0) for row, column in enumerate(columns, len(self.row_names))]
        return replace(
            self,
            terms=self.terms.joined(Terms.of(terms)),
            row_names=[*self.row_names, *(f"bounds of {self.names[at]}" for at in columns)],
            row_lower=np.append(self.row_lower, self.lower[columns]),
            row_upper=np.append(self.row_upper, self.upper[columns]),
        )


def as_problem(model: LinearModel) -> Problem:
    """The problem over all of the model's columns."""
    if model.is_bit.all():
        return _over_bits(model.with_bounds_as_rows((model.lower > 0) | (model.upper < 1)))
    # Bounds that cross become a row, which the conflict then names.
    is_crossed = model.lower > model.upper
    lower, upper = np.where(is_crossed, [[-np.inf], [np.inf]], [model.lower, model.upper])
    model = model.with_bounds_as_rows(is_crossed)
    problem = _with_auxiliaries(model, is_mixed=True) if model.has_products else _over_bits(model)
    return MixedProblem.of(problem, Domains(lower, upper, model.is_integer))


def _over_bits(model: LinearModel) -> Problem:
    size = checked_size(len(model.names))
    is_cost, is_product = model.terms.rows == OBJECTIVE, model.terms.second != ONE
    if (is_product & ~is_cost).any():
        return _with_auxiliaries(model)
    costs, entries = model.terms.where(is_cost), model.terms.where(~is_cost)
    is_constant = costs.first == ONE
    edges = np.column_stack([costs.first, np.where(costs.second == ONE, costs.first, costs.second)])
    return replace(
        qubo(size, edges[~is_constant], costs.values[~is_constant], model.sense),
        family="quadratic" if is_product.any() else "linear",
        names=numbered_or_named(model.names),
        constant=float(costs.values[is_constant].sum()),
        constraints=Constraints(
            starts_of(np.bincount(entries.rows, minlength=len(model.row_names))),
            entries.first,
            entries.values,
            model.row_lower,
            model.row_upper,
            distinct(model.row_names),
        ),
    )


def _with_auxiliaries(model: LinearModel, is_mixed: bool = False) -> Problem:
    sums: list[list[tuple[list[int], float]]] = [[] for _ in range(len(model.row_names) + 1)]
    for row, *columns, value in zip(*(each.tolist() for each in model.terms), strict=True):
        sums[row].append(([column + 1 for column in columns if column != ONE], value))
    built = PolynomialModel(model.names, is_mixed)
    built.add_objective(sums.pop(OBJECTIVE))
    bounds = model.row_lower.tolist(), model.row_upper.tolist()
    for terms, lower, upper, name in zip(sums, *bounds, model.row_names, strict=True):
        built.add_range(terms, lower, upper, name)
    return built.problem(model.sense, "pseudoboolean")
