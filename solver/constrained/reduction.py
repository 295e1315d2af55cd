"""From a problem to the smallest formula with the same optimum, and back."""

from collections.abc import Callable, Generator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from solver.constrained.covers.folding import fold
from solver.constrained.covers.graph import ConflictGraph, as_graph
from solver.constrained.formula import Formula, formula_of
from solver.constrained.propagation import OPEN, forced_values, restricted
from solver.problems.problem import Problem, Tables
from solver.problems.rows import row_sums
from solver.search import costs
from solver.search.optimiser import Infeasible

# Past this many products of real weight, a proof is hopeless and keeping them exact is a waste.
_MOST_EXACT_PRODUCTS = 100_000


class Reduced(NamedTuple):
    formula: Formula
    # The problem's solution for one of the formula; an optimum gives an optimum.
    restore: Callable[[np.ndarray], np.ndarray]
    # A solution of the formula that is like one of the problem's.
    project: Callable[[np.ndarray], np.ndarray]
    # The formula's graph, if it is an independent set.
    graph: ConflictGraph | None
    # The fitness that 1 of the formula's cost takes away; only roughly, if weights were rounded.
    unit: Fraction
    is_exact: bool


def infeasibility(problem: Problem) -> Infeasible:
    """It names a constraint that cannot hold even alone, if there is one."""
    rows = problem.constraints
    if not len(rows):
        return Infeasible("no solution satisfies all hard clauses", problem.name)
    cause = "no solution satisfies all constraints"
    least = row_sums(rows.starts, rows.coefficients.clip(max=0))
    most = row_sums(rows.starts, rows.coefficients.clip(min=0))
    alone = (least > rows.upper + rows.tolerances) | (most < rows.lower - rows.tolerances)
    if alone.any():
        cause += f": {rows.names[int(alone.argmax())]} can never hold"
    return Infeasible(cause, problem.name)


def _rounded_formula(problem: Problem) -> Formula:
    """With each weight rounded to about 10^-16 of their total."""
    tables, clauses = problem.tables, problem.clauses
    scale = 2.0**54 / (np.abs(tables.values).sum() + np.abs(clauses.weights).sum() or 1)
    rounded = replace(
        problem,
        tables=Tables(tables.starts, tables.variables, np.rint(scale * tables.values)),
        clauses=replace(clauses, weights=np.rint(scale * clauses.weights), remainders=None),
    )
    formula = formula_of(rounded)
    return replace(formula, unit=formula.unit / Fraction(scale))


def reduce(problem: Problem) -> Generator[float, None, Reduced]:
    """Raises Infeasible if propagation shows that no solution is valid."""
    products = len(problem.tables.variables) - len(problem.tables)
    is_exact = products <= _MOST_EXACT_PRODUCTS or problem.is_whole
    formula = formula_of(problem) if is_exact else _rounded_formula(problem)
    unit = formula.unit
    yield costs.REDUCTION_READ * formula.length
    values = np.full(formula.size, OPEN, np.uint8)
    if not (cover := as_graph(formula)):
        forced = forced_values(formula)
        if forced is None:
            raise infeasibility(problem)
        yield costs.REDUCTION_READ * formula.length
        if (forced != OPEN).any():
            values, formula = forced, restricted(formula, forced)
            yield costs.REDUCTION_READ * formula.length
            cover = as_graph(formula)
    is_open = values == OPEN

    def filled(bits: np.ndarray) -> np.ndarray:
        solution = values.copy()
        solution[is_open] = bits
        return solution

    yield costs.REDUCTION_READ * formula.length
    if not cover:
        return Reduced(formula, filled, lambda solution: solution[is_open], None, unit, is_exact)
    graph, chosen = cover
    folded = yield from fold(graph)
    return Reduced(
        folded.graph.formula(),
        lambda bits: filled(folded.unfolded(bits) == chosen),
        lambda solution: folded.graph.maximal((solution[is_open] == chosen)[folded.kept]),
        folded.graph,
        unit,
        is_exact,
    )
