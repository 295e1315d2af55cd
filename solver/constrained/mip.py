"""A formula as an integer program for HiGHS, which is advanced in steps like any other method."""

import math
from functools import partial
from typing import Any

import highspy
import numpy as np

from solver.constrained.bounds import Bounds
from solver.constrained.formula import Formula
from solver.constrained.literals import ClauseList, Inequalities
from solver.constrained.lockstep import Lockstep
from solver.proofs.whole import approximated
from solver.search import costs
from solver.search.scheduler import Steps

METHOD = "HiGHS"
# Within these sizes, what HiGHS's tolerances allow (10^-6 of a coefficient, 10^-7 for each
# column, 10^-9 of the objective) stays well below the 1 by which whole values must differ.
_MOST_COEFFICIENT, _MOST_COST, _MOST_TOTAL, _MOST_COLUMNS = 10**5, 10**6, 10**8, 10**6
_MARGIN = 0.5
# The nanoseconds after which HiGHS pauses at its next callback.
_STEP_NANOSECONDS = 5e6


def solve_mip(bounds: Bounds) -> Steps:
    formula = bounds.formula
    highs = _model(formula)
    if not bounds.violations:
        start = highspy.HighsSolution()
        start.col_value = np.append(bounds.best, formula.soft.broken(bounds.best)).astype(float)
        highs.setSolution(start)
    is_trusted = _is_well_scaled(formula)
    found: list[np.ndarray] = []
    lower, work = -math.inf, costs.MIP_LOADED_ENTRY * formula.length

    def on_solution(event: Any) -> None:
        found.append(np.rint(event.data_out.mip_solution[: formula.size]).astype(np.uint8))

    def on_progress(event: Any) -> None:
        nonlocal lower, work
        lower = event.data_out.mip_dual_bound
        each = costs.MIP_NODE_ENTRY if event.data_out.mip_node_count else costs.MIP_ROOT_ENTRY
        work += each * (costs.MIP_OVERHEAD_IN_ENTRIES + formula.length)
        if found or work > _STEP_NANOSECONDS or thread.is_abandoned:
            event.interrupt(not thread.pause())

    highs.cbMipImprovingSolution.subscribe(on_solution)
    highs.cbMipInterrupt.subscribe(on_progress)
    with Lockstep(highs.run, partial(highs.setOptionValue, "time_limit", 0.0)) as thread:
        while not thread.has_ended:
            if not thread.advance(bounds.should_stop):
                return
            status = highs.getModelStatus() if thread.has_ended else None
            if status == highspy.HighsModelStatus.kOptimal:
                found.append(
                    np.rint(highs.getSolution().col_value[: formula.size]).astype(np.uint8)
                )
                lower = highs.getInfo().mip_dual_bound
            if found:
                bounds.offer(found[-1], METHOD)
                found.clear()
            if is_trusted and status == highspy.HighsModelStatus.kInfeasible and bounds.violations:
                bounds.close()
            elif is_trusted and math.isfinite(lower):
                bounds.lower = max(bounds.lower, math.ceil(lower - _MARGIN))
            done, work = work, 0
            yield done


def _is_well_scaled(formula: Formula) -> bool:
    sizes = np.append(formula.prices, formula.weights)
    return bool(
        formula.rows.coefficients.max(initial=0) <= _MOST_COEFFICIENT
        and sizes.max(initial=0) <= _MOST_COST
        and sizes.sum() <= _MOST_TOTAL
        and formula.size + formula.soft.total <= _MOST_COLUMNS
    )


def _model(formula: Formula) -> highspy.Highs:
    """A column for each variable, and then one for each soft clause that says it is broken."""
    soft, columns = formula.soft, formula.size + formula.soft.total
    literals = np.insert(soft.literals, soft.starts[1:], 2 * np.arange(formula.size, columns) + 1)
    relaxed = Inequalities.of_clauses(ClauseList(soft.starts + np.arange(soft.total + 1), literals))
    terms, coefficients, limits = Inequalities.joined(formula.requirements(), relaxed)
    is_negated = 1 - (terms.literals & 1)
    # HiGHS takes large numbers for infinite.
    row_scales = np.maximum(1, coefficients[terms.starts[:-1]] / _MOST_COEFFICIENT)
    sizes, _ = approximated(np.append(formula.prices, formula.weights))
    prices, weights = np.split(sizes / max(1, sizes.max() / _MOST_COST), [2 * formula.size])

    highs = highspy.Highs()
    for name, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}.items():
        highs.setOptionValue(name, value)
    every = np.arange(columns, dtype=np.int32)
    highs.addVars(columns, np.zeros(columns), np.ones(columns))
    highs.changeColsIntegrality(columns, every, np.ones(columns, np.uint8))
    highs.changeColsCost(columns, every, np.append(prices[1::2] - prices[::2], weights))
    highs.changeObjectiveOffset(prices[::2].sum())
    highs.addRows(
        terms.total,
        np.full(terms.total, -np.inf),
        (limits - terms.sums(coefficients * is_negated)) / row_scales,
        len(coefficients),
        terms.starts[:-1],
        terms.literals >> 1,
        coefficients * (1 - 2 * is_negated) / row_scales[terms.owners],
    )
    return highs
