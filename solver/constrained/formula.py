"""A problem as weighted clauses and inequalities in whole numbers, so that nothing is rounded."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from solver.constrained.literals import ClauseList, Inequalities, truth
from solver.problems.constraints import Constraints
from solver.problems.problem import Problem, Tables
from solver.problems.rows import row_sums, starts_of
from solver.proofs.whole import (
    DECIMAL_DIGITS,
    narrowed,
    totals,
    whole_costs,
    whole_quadratic,
)

# A row that is not in short decimals is scaled to a sum of this many bits, where rounding is far
# below its tolerance.
_ROW_BITS = 58


@dataclass(frozen=True, eq=False)
class Formula:
    """Minimise the prices of the literals that hold, plus the weights of broken soft clauses.

    That cost is the problem's own, up to a constant and a unit.
    """

    size: int
    prices: np.ndarray  # whole (2 * size); of a variable's two literals, one is free
    hard: ClauseList
    soft: ClauseList  # each of two or more literals
    weights: np.ndarray  # whole and above 0, beside `soft`
    rows: Inequalities  # none that is a clause, or that always holds
    # The fitness that 1 of cost takes away; known only to a formula made from a problem.
    unit: Fraction = Fraction(1)

    @classmethod
    def of(
        cls, prices: np.ndarray, soft: ClauseList, weights: np.ndarray, rows: Inequalities
    ) -> "Formula":
        """The normal form of any prices, weighted clauses and inequalities."""
        lengths = soft.lengths
        units = soft.literals[soft.starts[:-1][lengths == 1]]
        prices = (prices + totals(units ^ 1, weights[lengths == 1], len(prices))).reshape(-1, 2)
        prices = (prices - np.minimum(prices[:, :1], prices[:, 1:])).ravel()
        kept = (lengths > 1) & (weights > 0)
        prices, weights = np.split(narrowed(np.append(prices, weights[kept])), [len(prices)])

        excess = rows.terms.sums(rows.coefficients) - rows.limits
        smallest = np.append(0, rows.coefficients)[rows.terms.starts[1:]]
        is_clause = (excess > 0) & ((excess <= smallest) | (rows.terms.lengths == 0))
        starts, literals = rows.terms.selected(is_clause)
        rows = rows.selected((excess > 0) & ~is_clause)
        hard = ClauseList(starts, literals ^ 1)
        return cls(len(prices) // 2, prices, hard, soft.selected(kept), weights, rows)

    @property
    def length(self) -> int:
        """What one pass over the formula reads."""
        parts = self.hard, self.soft, self.rows.terms
        return self.size + sum(len(part.literals) for part in parts)

    @property
    def has_rows(self) -> bool:
        return bool(len(self.rows.limits))

    def requirements(self) -> Inequalities:
        """The rows, and then the hard clauses as rows."""
        return Inequalities.joined(self.rows, Inequalities.of_clauses(self.hard))

    def cost(self, bits: np.ndarray) -> int:
        return int(self.prices[truth(bits)].sum() + self.weights[self.soft.broken(bits)].sum())

    def violations(self, bits: np.ndarray) -> int:
        return int(self.hard.broken(bits).sum() + self.rows.broken(bits).sum())


def formula_of(problem: Problem) -> Formula:
    costs, clauses = whole_costs(problem), problem.clauses
    given = ClauseList(clauses.starts, (2 * clauses.variables + clauses.wanted).astype(np.int32))
    linear, pairs, products = whole_quadratic(problem, costs)
    # A reward for x·y is a reward for x, and a cost for x without y.
    rewarded = products < 0
    linear = linear + totals(pairs[rewarded, 0], products[rewarded], problem.size)
    parts = [
        (given.selected(costs.clauses > 0), costs.clauses[costs.clauses > 0]),
        _rewarded_clauses(given.selected(costs.clauses < 0), -costs.clauses[costs.clauses < 0]),
        (ClauseList.uniform(2 * pairs + np.outer(rewarded, [0, 1])), np.abs(products)),
        *_table_clauses(problem.tables, costs.tables),
    ]
    soft, weights = zip(*parts, strict=True)
    hard = Inequalities.of_clauses(given.selected(clauses.hard))
    rows = Inequalities.joined(hard, *_sides(problem.constraints))
    prices = np.column_stack([0 * linear, linear]).ravel()
    formula = Formula.of(prices, ClauseList.joined(*soft), np.concatenate(weights), rows)
    return replace(formula, unit=costs.unit)


def _rewarded_clauses(clauses: ClauseList, rewards: np.ndarray) -> tuple[ClauseList, np.ndarray]:
    """A reward for breaking a clause is a cost for each literal that is the first to hold."""
    owners = clauses.owners
    lengths = np.arange(len(owners)) - clauses.starts[owners] + 1
    starts = starts_of(lengths)
    places = np.arange(starts[-1]) - np.repeat(starts[:-1] - clauses.starts[owners], lengths)
    literals = clauses.literals[places]
    literals[starts[1:] - 1] ^= 1
    return ClauseList(starts, literals), rewards[owners]


def _table_clauses(tables: Tables, costs: np.ndarray) -> list[tuple[ClauseList, np.ndarray]]:
    """For tables of three or more variables, a clause against each entry above the least."""
    parts, orders = [], tables.orders
    for order in np.unique(orders[orders > 2]).tolist():
        chosen = np.flatnonzero(orders == order)
        entries = costs[tables.value_starts[chosen, None] + np.arange(1 << order)]
        entries = entries - entries.min(axis=1, keepdims=True)
        table, index = np.nonzero(entries)
        variables = tables.variables[tables.starts[chosen[table], None] + np.arange(order)]
        bits = index[:, None] >> np.arange(order)[::-1] & 1
        parts.append((ClauseList.uniform(2 * variables + 1 - bits), entries[table, index]))
    return parts


def _row_scales(constraints: Constraints, owners: np.ndarray) -> np.ndarray:
    """For a row of short decimals, the least power of ten that makes it whole."""
    starts, coefficients = constraints.starts, constraints.coefficients
    magnitudes = row_sums(starts, np.abs(coefficients))
    scales = np.ldexp(1.0, (_ROW_BITS - np.frexp(magnitudes)[1]).clip(max=1000))
    is_open = np.ones(len(constraints), np.bool_)
    for digits in range(DECIMAL_DIGITS + 1):
        scale, is_wanted = 10.0**digits, is_open[owners]
        part = coefficients[is_wanted]
        misfits = np.bincount(owners[is_wanted], np.rint(part * scale) / scale != part, len(scales))
        fits = (
            is_open & (misfits == 0) & ((magnitudes * scale < 10**DECIMAL_DIGITS) | (digits == 0))
        )
        scales[fits], is_open = scale, is_open & ~fits
        if not is_open.any():
            break
    return scales


def _sides(constraints: Constraints) -> list[Inequalities]:
    """The upper and the lower bounds, each as inequalities in whole numbers."""
    owners = np.repeat(np.arange(len(constraints)), np.diff(constraints.starts))
    scales = _row_scales(constraints, owners)
    numbers = np.rint(constraints.coefficients * scales[owners]).astype(np.int64)
    divisors = np.zeros(len(constraints), np.int64)
    np.gcd.at(divisors, owners, numbers)
    divisors = divisors.clip(min=1)
    numbers //= divisors[owners]
    order = np.lexsort((-np.abs(numbers), owners))
    order = order[numbers[order] != 0]
    numbers, variables = numbers[order], constraints.variables[order]
    starts = starts_of(np.bincount(owners[order], minlength=len(constraints)))
    sides = []
    for sign, bounds in ((1, constraints.upper), (-1, constraints.lower)):
        terms = ClauseList(starts, (2 * variables + (sign * numbers > 0)).astype(np.int32))
        bounds = np.floor((sign * bounds + constraints.tolerances) * scales).clip(-(2**61), 2**61)
        limits = bounds.astype(np.int64) // divisors + terms.sums((-sign * numbers).clip(min=0))
        sides.append(Inequalities(terms, np.abs(numbers), limits))
    return sides
