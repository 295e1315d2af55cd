"""An objective as a sum of Walsh terms, in which whatever its tables cancel is gone."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse

from solver.inspection.effects import MOST_TERMS, Effects, Term
from solver.problems.problem import Problem

# A wider clause has too many terms to list, and counts as a whole.
WIDEST_EXPANDED = 8
# A weight below this share of its tables' largest values is their rounding error.
_ROUNDING = 1e-12


class _Block(NamedTuple):
    """The tables of one order. Bit i of a column's number stands for `scopes[:, -1 - i]`."""

    scopes: np.ndarray  # (tables, order)
    # (tables, 2^order) each term's weight over all tables, at its first place and 0 at others.
    weights: np.ndarray

    @property
    def members(self) -> np.ndarray:
        """(2^order, order) which of a table's variables each of its terms has."""
        order = self.scopes.shape[1]
        return (np.arange(1 << order)[:, None] >> np.arange(order)[::-1] & 1).astype(np.bool_)


class Expansion:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        clauses, widths = problem.clauses, np.diff(problem.clauses.starts)
        # For each clause that is too wide to expand, the variance that it adds; 0 for the rest.
        is_whole = ~clauses.hard & (widths > WIDEST_EXPANDED)
        self.clause_variances = is_whole * clauses.weights**2 * 0.5 ** np.minimum(widths, 900)
        self._blocks = _merged(list(_tables_by_order(problem)), problem.size)

    def couplings(self) -> sparse.csr_array:
        """For each pair, the variance of the terms that have both."""
        size = self._problem.size
        found = [(np.zeros(0), np.zeros(0, np.int32), np.zeros(0, np.int32))]
        for block in self._blocks:
            squares, members = block.weights**2, block.members
            for one, other in combinations(range(members.shape[1]), 2):
                variances = squares @ (members[:, one] & members[:, other])
                found.append((variances, block.scopes[:, one], block.scopes[:, other]))
        variances, first, second = map(np.concatenate, zip(*found, strict=True))
        pairs = sparse.csr_array((variances, (first, second)), (size, size))
        return sparse.csr_array(pairs + pairs.T)

    def effects(self) -> Effects:
        problem, heaviest = self._problem, []
        widths = np.diff(problem.clauses.starts)
        spread = np.repeat(self.clause_variances / widths, widths)
        variances = np.bincount(problem.clauses.variables, spread, problem.size).astype(float)
        slopes = np.zeros(problem.size)
        for block in self._blocks:
            members, (scopes, weights) = block.members, block
            orders = members.sum(axis=1)
            np.add.at(variances, scopes, (weights**2 / orders.clip(1)) @ members)
            np.add.at(slopes, scopes, 2 * weights[:, orders == 1][:, ::-1])
            sizes = np.abs(weights * (orders > 1)).ravel()
            for at in np.argsort(-sizes)[: min(MOST_TERMS, np.count_nonzero(sizes))].tolist():
                table, term = divmod(at, len(members))
                heaviest.append((weights.item(at), sorted(scopes[table, members[term]].tolist())))
        names, total = problem.variable_names, variances.sum()
        terms = [
            Term(tuple(scope), " × ".join(names[one] for one in scope), weight, weight**2 / total)
            for weight, scope in sorted(heaviest, key=lambda term: -abs(term[0]))[:MOST_TERMS]
        ]
        # An auxiliary variable stands for the user's variables that define it.
        defining, widths = problem.definitions.variables, np.diff(problem.definitions.starts)
        np.add.at(variances, defining, np.repeat(variances[problem.shown :] / widths, widths))
        variances[problem.shown :] = 0
        return Effects(variances, slopes, terms)


def _tables_by_order(problem: Problem) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """(scopes, values) of the tables, and of the narrow soft clauses as tables."""
    for tables in problem.tables.blocks():
        for order in np.unique(tables.orders).tolist():
            chosen = np.flatnonzero(tables.orders == order)[:, None]
            scopes = tables.variables[tables.starts[chosen] + np.arange(order)]
            yield scopes, tables.values[tables.value_starts[chosen] + np.arange(1 << order)]
    clauses, widths = problem.clauses, np.diff(problem.clauses.starts)
    for order in np.unique(widths[~clauses.hard & (widths <= WIDEST_EXPANDED)]).tolist():
        chosen = np.flatnonzero(~clauses.hard & (widths == order))
        places = clauses.starts[chosen, None] + np.arange(order)
        broken = (clauses.wanted[places] == 0) @ (1 << np.arange(order)[::-1])
        is_broken = broken[:, None] == np.arange(1 << order)
        yield clauses.variables[places], clauses.weights[chosen, None] * is_broken


def _merged(tables: list[tuple[np.ndarray, np.ndarray]], size: int) -> list[_Block]:
    """The fast Walsh transform of each table; then equal terms, known by a hash, are added up."""
    if not tables:
        return []
    codes = np.random.default_rng(0).integers(2**63, size=size)
    keys, weights, scales = [], [], []
    for scopes, values in tables:
        scales.append(np.abs(values).max(axis=1).repeat(values.shape[1]))
        hashes = np.zeros((len(scopes), 1), np.int64)
        for variables in scopes.T[::-1]:
            hashes = np.hstack([hashes, hashes ^ codes[variables, None]])
            at_0, at_1 = values[:, ::2] / 2, values[:, 1::2] / 2
            values = np.hstack([at_1 + at_0, at_1 - at_0])
        keys.append(hashes.ravel())
        weights.append(values.ravel())
    distinct, firsts, terms = np.unique(np.concatenate(keys), True, True)
    sums, scale = (np.bincount(terms, np.concatenate(each)) for each in (weights, scales))
    merged = np.zeros(len(terms))
    merged[firsts] = sums * (np.abs(sums) > _ROUNDING * scale) * (distinct != 0)
    parts = np.split(merged, np.cumsum([len(one) for one in keys])[:-1])
    return [
        _Block(scopes, part.reshape(values.shape))
        for (scopes, values), part in zip(tables, parts, strict=True)
    ]
