"""A formula as an integer program for HiGHS, which is advanced in steps like any other method.

Its solutions are checked exactly. Its bound is only an estimate, which proves nothing.
"""

import math
from contextlib import closing
from typing import NamedTuple

import numpy as np

from solver.constrained.bounds import Bounds
from solver.constrained.formula import Formula
from solver.constrained.highs_server import Job
from solver.constrained.literals import ClauseList, Inequalities
from solver.constrained.lockstep import pauses
from solver.proofs.whole import approximated
from solver.search import costs
from solver.search.scheduler import Steps

METHOD = "HiGHS"
# Within these sizes, what HiGHS's tolerances allow stays well below the 1 by which whole values
# must differ: 10^-6 of a coefficient or price,
_MOST_COEFFICIENT = 10**5
_MOST_PRICE = 10**6
# 10^-9 of the objective,
_MOST_TOTAL = 10**8
# and 10^-7 for each column.
_MOST_COLUMNS = 10**6


class Program(NamedTuple):
    """Minimise `prices · x + offset` over bits, with each row's sum at most its limit.

    All numbers are whole. The formula's variables are followed by a column for each soft clause,
    which says that it is broken.
    """

    prices: np.ndarray
    offset: int
    starts: np.ndarray
    columns: np.ndarray
    coefficients: np.ndarray
    limits: np.ndarray

    @classmethod
    def of(cls, formula: Formula) -> "Program":
        soft, prices = formula.soft, formula.prices
        selectors = 2 * (formula.size + np.arange(soft.total)) + 1
        literals = np.insert(soft.literals, soft.starts[1:], selectors)
        relaxed = ClauseList(soft.starts + np.arange(soft.total + 1), literals)
        rows = Inequalities.joined(formula.requirements(), Inequalities.of_clauses(relaxed))
        is_negated = 1 - (rows.terms.literals & 1)
        return cls(
            np.append(prices[1::2] - prices[::2], formula.weights),
            int(prices[::2].sum()),
            rows.terms.starts,
            rows.terms.literals >> 1,
            rows.coefficients * (1 - 2 * is_negated),
            rows.limits - rows.terms.sums(rows.coefficients * is_negated),
        )

    @property
    def is_well_scaled(self) -> bool:
        sizes = np.abs(self.prices)
        return bool(
            np.abs(self.coefficients).max(initial=0) <= _MOST_COEFFICIENT
            and sizes.max(initial=0) <= _MOST_PRICE
            and sizes.sum() <= _MOST_TOTAL
            and len(sizes) <= _MOST_COLUMNS
        )


def solve_mip(bounds: Bounds, presolves: bool = True) -> Steps:
    formula, program = bounds.formula, Program.of(bounds.formula)
    is_heeded, loading = program.is_well_scaled, costs.MIP_LOADED_ENTRY * formula.length
    told = bounds.best

    def news() -> np.ndarray | None:
        nonlocal told
        is_known, told = told is bounds.best or bounds.method == METHOD, bounds.best
        return None if is_known else _start(bounds)

    with closing(pauses(_job(program, bounds, presolves), bounds.should_stop, news)) as reports:
        for report in reports:
            if report.solution is not None:
                bounds.offer(np.rint(report.solution[: formula.size]), METHOD)
            estimate = float(np.ceil(report.lower - 0.5)) if is_heeded else -math.inf
            if not bounds.is_claimed:
                bounds.estimate, bounds.explored = estimate, report.explored
            yield report.work + loading
            loading = 0
            if estimate == bounds.upper:
                return


def solve_another_way(bounds: Bounds) -> Steps:
    """It can confirm nothing, but may well find the solution that a wrong presolve cut off."""
    return solve_mip(bounds, presolves=False)


def _job(program: Program, bounds: Bounds, presolves: bool) -> Job:
    """HiGHS takes large numbers for infinite. Scaling by powers of two rounds nothing."""
    starts, ones = program.starts, np.ones(len(program.prices))
    largest = np.abs(np.append(program.coefficients, 0)[starts[:-1]])
    row_scales = _shrinking(largest, _MOST_COEFFICIENT)
    prices, divisor = approximated(program.prices)
    scale = float(_shrinking(np.abs(prices).max(initial=0), _MOST_PRICE))
    limits, entries = program.limits * row_scales, row_scales.repeat(np.diff(starts))
    return Job(
        prices * scale,
        program.offset / divisor * scale,
        (0 * ones, ones, ones),
        (limits - np.inf, limits, starts[:-1], program.columns, program.coefficients * entries),
        _start(bounds),
        {} if presolves else {"presolve": "off"},
        costs.mip_work(bounds.formula.length),
        is_aided=presolves,
    )


def _start(bounds: Bounds) -> np.ndarray | None:
    selectors = bounds.formula.soft.broken(bounds.best)
    return None if bounds.violations else np.append(bounds.best, selectors).astype(float)


def _shrinking(sizes: np.ndarray, most: int) -> np.ndarray:
    """The largest power of two, up to 1, that brings each size down to `most`."""
    return np.exp2(-np.ceil(np.log2(np.maximum(sizes / most, 1))))
