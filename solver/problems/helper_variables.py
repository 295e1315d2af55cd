"""Taking out the variables that modelling tools add: constants, slacks and objective variables.

These are standard steps of presolving, on columns that are not bits. Each keeps, for every setting
of the other columns, whether it is valid and what its best value is.
"""

import re
from dataclasses import replace
from itertools import compress

import numpy as np

from solver.problems.constraints import nearly_whole
from solver.problems.decimals import over, plus, times, written_row_sums
from solver.problems.linear import OBJECTIVE, ONE, LinearModel, Terms
from solver.problems.rows import starts_of

# A helper may rest on another, but a long chain of them is a model with real quantities.
_MOST_ROUNDS = 4
# As Pyomo, PuLP, Gurobi and docplex name theirs.
_ADDED_BY_A_TOOL = re.compile(r"ONE_VAR_CONSTANT|__dummy|Rg.+")


def without_helpers(model: LinearModel) -> LinearModel:
    """The model over bits, if its other columns are helpers; and otherwise the model as it is.

    A column that may be the user's own is kept for its value, unless the model has products:
    the methods for those are far better on bits.
    """
    simpler = presolved(model)
    if simpler is model or not simpler.names:
        return model
    if model.has_products and simpler.is_bit.all():
        return simpler
    kept = set(simpler.names)
    varying = compress(model.names, model.lower != model.upper)
    is_whole = all(name in kept or _ADDED_BY_A_TOOL.fullmatch(str(name)) for name in varying)
    return simpler if is_whole and simpler.is_bit.all() else model


def presolved(model: LinearModel) -> LinearModel:
    for _ in range(_MOST_ROUNDS):
        before = model
        for step in (_without_constants, _without_slacks):
            if not model.is_bit.all():
                model = step(model)
        if model is before:
            break
    return model


def _without_constants(model: LinearModel) -> LinearModel:
    """Fix what bounds, and rows of one term, leave one value; and what only the objective has."""
    is_empty = ~model.is_bit & (model.lower > model.upper)
    model = model.with_bounds_as_rows(is_empty)
    lower, upper = _implied_bounds(model)
    is_bit = model.is_bit | (model.is_integer & (lower >= 0) & (upper <= 1) & (lower < upper))
    terms, costs = model.terms, _costs(model)
    is_tied = (terms.second != ONE) | ((terms.rows != OBJECTIVE) & ~_is_alone(model))
    is_free = _uses(model, terms.where(is_tied)) == 0
    best = np.select([costs > 0, costs < 0], [lower, upper], np.minimum(lower.clip(min=0), upper))
    # Where the bounds cross, any value within the column's own will do: it breaks a row.
    values = np.where(lower >= upper, np.minimum(lower, model.upper), best)
    chosen = ~is_bit & (is_free | (lower >= upper)) & np.isfinite(values)
    if (is_bit != model.is_bit).any():
        lower, upper = np.where(is_bit, [lower, upper], [model.lower, model.upper])
        model = replace(model, lower=lower, upper=upper)
    return model.fixed(chosen, values) if chosen.any() else model


def _is_alone(model: LinearModel) -> np.ndarray:
    """Whether each term is linear, and the only one of its row."""
    rows = model.terms.rows
    is_alone: np.ndarray = (np.bincount(rows + 1)[rows + 1] == 1) & (model.terms.second == ONE)
    return is_alone & (rows != OBJECTIVE)


def _implied_bounds(model: LinearModel) -> tuple[np.ndarray, np.ndarray]:
    is_other = np.append(~model.is_bit, False)[model.terms.first]
    rows, columns, _, values = model.terms.where(_is_alone(model) & is_other)
    ends = over(model.row_lower[rows], values), over(model.row_upper[rows], values)
    lower, upper = model.lower.copy(), model.upper.copy()
    np.maximum.at(lower, columns, np.where(values > 0, *ends))
    np.minimum.at(upper, columns, np.where(values < 0, *ends))
    return (
        np.where(model.is_integer, np.ceil(nearly_whole(lower)), lower),
        np.where(model.is_integer, np.floor(nearly_whole(upper)), upper),
    )


def _costs(model: LinearModel) -> np.ndarray:
    """Each column's linear cost, as in a minimisation."""
    terms = model.terms
    costs = terms.where((terms.rows == OBJECTIVE) & (terms.second == ONE) & (terms.first != ONE))
    sign = 1.0 if model.sense == "min" else -1.0
    return sign * np.bincount(costs.first, costs.values, len(model.names))


def _uses(model: LinearModel, terms: Terms) -> np.ndarray:
    columns = np.append(terms.first, terms.second)
    return np.bincount(columns[columns != ONE], minlength=len(model.names))


def _without_slacks(model: LinearModel) -> LinearModel:
    """Take out columns that stand in one row: the rest of the row gets the room that they give.

    One that has a cost must be set by its row, and then the rest of the row takes on the cost.
    """
    terms = model.terms
    is_once = _uses(model, terms.where((terms.rows != OBJECTIVE) | (terms.second != ONE))) == 1
    is_slack = np.append(is_once & ~model.is_bit, False)[terms.first]
    slacks = terms.where(is_slack & (terms.rows != OBJECTIVE) & (terms.second == ONE))
    # One for each row at a time; those without a cost first, since they always go.
    slacks = slacks.where(np.argsort(_costs(model)[slacks.first] != 0, kind="stable"))
    slacks = slacks.where(np.unique(slacks.rows, return_index=True)[1])
    rows, columns, _, values = slacks
    # From here on, a slack is its whole term, `value · column`.
    ends = times(model.lower[columns], values), times(model.upper[columns], values)
    least, most = np.where(values > 0, *ends), np.where(values < 0, *ends)
    costs = over(_costs(model)[columns], values)
    lower, upper = model.row_lower[rows], model.row_upper[rows]
    # The side of its row that a slack's cost pushes it against.
    sides = np.where(costs > 0, lower, upper)

    rest = _rest_of_rows(model, slacks)
    rest_least, rest_most = _extremes(model, rest, len(rows))
    with np.errstate(invalid="ignore"):
        reaches_side = np.where(
            costs > 0, plus(sides, -rest_most) >= least, plus(sides, -rest_least) <= most
        )
    is_set = np.isfinite(sides) & ((lower == upper) | reaches_side)
    goes = ((costs == 0) | is_set) & (lower <= upper) & (least <= most)
    goes &= ~model.is_integer[columns] | _fills_whole_gaps(model, slacks, rest)
    if not goes.any():
        return model

    row_lower, row_upper = model.row_lower.copy(), model.row_upper.copy()
    row_lower[rows[goes]] = plus(lower[goes], -most[goes])
    row_upper[rows[goes]] = plus(upper[goes], -least[goes])
    prices = np.where(goes, costs, 0.0) * (1 if model.sense == "min" else -1)
    model = replace(model, terms=terms.joined(_handed_on(rest, prices, sides)))
    chosen = np.isin(np.arange(len(model.names)), columns[goes])
    model = model.fixed(chosen, np.zeros(len(chosen)))
    # A row that only defined its variable says nothing now, and its products would cost bits.
    is_open = np.append(np.isneginf(row_lower) & np.isposinf(row_upper), False)
    terms = model.terms.where(~is_open[model.terms.rows])
    return replace(model, terms=terms, row_lower=row_lower, row_upper=row_upper)


def _rest_of_rows(model: LinearModel, slacks: Terms) -> Terms:
    """The other terms of the slacks' rows, which are numbered as the slacks are."""
    terms = model.terms
    numbers = np.full(len(model.row_names) + 1, -1, np.int32)
    numbers[slacks.rows] = np.arange(len(slacks.rows))
    rest = terms._replace(rows=numbers[terms.rows]).where(numbers[terms.rows] >= 0)
    return rest.where(rest.first != slacks.first[rest.rows])


def _extremes(model: LinearModel, terms: Terms, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Bounds on the sum of each row; infinite unless it is over bits."""
    is_bit = np.append(model.is_bit, True)
    is_open = np.bincount(terms.rows, ~(is_bit[terms.first] & is_bit[terms.second]), count) > 0
    starts = starts_of(np.bincount(terms.rows, minlength=count))
    return (
        np.where(is_open, -np.inf, written_row_sums(starts, terms.values.clip(max=0))),
        np.where(is_open, np.inf, written_row_sums(starts, terms.values.clip(min=0))),
    )


def _fills_whole_gaps(model: LinearModel, slacks: Terms, rest: Terms) -> np.ndarray:
    """Whether an integer slack can take whatever value a continuous one would be asked for."""
    is_integer = np.append(model.is_integer, True)
    is_whole = (rest.values % 1 == 0) & is_integer[rest.first] & is_integer[rest.second]
    fills: np.ndarray = np.bincount(rest.rows, ~is_whole, len(slacks.rows)) == 0
    for bounds in (model.row_lower[slacks.rows], model.row_upper[slacks.rows]):
        fills &= bounds == np.rint(bounds)
    return fills & (np.abs(slacks.values) == 1)


def _handed_on(rest: Terms, prices: np.ndarray, sides: np.ndarray) -> Terms:
    """The objective's terms for each `price · (side − rest)`."""
    rest, priced = rest.where(prices[rest.rows] != 0), prices != 0
    constants = [(OBJECTIVE, ONE, ONE, each) for each in times(prices[priced], sides[priced])]
    weights = times(-prices[rest.rows], rest.values)
    costs = Terms(np.full_like(rest.rows, OBJECTIVE), rest.first, rest.second, weights)
    return costs.joined(Terms.of(constants))
