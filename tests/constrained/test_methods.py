"""Each method alone, since in a run the first to finish hides the others."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pysat.solvers import Glucose4

from solver.constrained import sat
from solver.constrained.bounds import Bounds
from solver.constrained.clause_weighting import weigh_clauses
from solver.constrained.constraint_weighting import weigh_constraints
from solver.constrained.cores import relax_cores
from solver.constrained.encodings import decision_diagram
from solver.constrained.formula import formula_of
from solver.constrained.mip import solve_mip
from solver.constrained.reduction import reduce
from solver.runtime.errors import InputError
from tests.constrained.cases import optimum, problems, value
from tests.problems.oracles import solutions


def finished(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def run(method, formula, most=100_000):
    bounds = Bounds(formula, 0, lambda: False)
    bounds.step_nanoseconds = 1e5
    bounds.offer(bounds.best, "start")
    for _ in itertools.islice(method(bounds), most):
        if bounds.is_closed:
            break
    return bounds


@given(problems())
def test_a_formula_ranks_solutions_as_its_problem_does(problem):
    formula, every = formula_of(problem), solutions(problem.size)
    values = [value(problem, bits) for bits in every]
    assert [bool(formula.violations(bits)) for bits in every] == [v is None for v in values]
    ranked = sorted(
        (formula.cost(bits), -problem.sign * v)
        for bits, v in zip(every, values, strict=True)
        if v is not None
    )
    for (cost, worth), (next_cost, next_worth) in itertools.pairwise(ranked):
        assert (cost < next_cost) == (worth < next_worth)


@given(problems())
def test_reductions_keep_an_optimum(problem):
    try:
        formula, restore, *_ = finished(reduce(problem))
    except InputError:
        assert optimum(problem) is None
        return
    best = min(solutions(formula.size), key=lambda x: (formula.violations(x), formula.cost(x)))
    assert value(problem, restore(best)) == optimum(problem)


@pytest.mark.parametrize("nodes", [0, 1000])
@given(problem=problems())
def test_cores_prove_the_optimum_whether_rows_are_encoded_or_lazy(nodes, problem):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sat, "_NODES_A_ROW", nodes)
        bounds = run(relax_cores, formula_of(problem))
    assert bounds.is_closed
    assert value(problem, bounds.best) == optimum(problem)


@given(problems(("constraints", "clauses")))
def test_highs_proves_nothing_and_claims_only_where_its_tolerances_cannot_matter(problem):
    formula = formula_of(problem)
    bounds = run(solve_mip, formula)
    assert bounds.lower == 0
    if formula.prices.max() > 10**7:
        assert bounds.estimate == -math.inf
    elif formula.prices.sum() + formula.weights.sum() < 1000 > formula.rows.coefficients.sum():
        assert bounds.is_claimed
        assert value(problem, bounds.best) == optimum(problem)


@given(problems(("clauses", "constraints", "tables"), ("small",)))
def test_the_weighting_searches_find_small_optima(problem):
    formula, best = formula_of(problem), optimum(problem)
    assume(best is not None)
    method = weigh_constraints if len(formula.rows.limits) else weigh_clauses
    assert value(problem, run(method, formula, 60).best) == best


@given(st.lists(st.integers(1, 30), min_size=2, max_size=6), st.integers(0, 10**6))
def test_a_decision_diagram_allows_just_what_its_row_does(coefficients, draw):
    size, limit = len(coefficients), draw % sum(coefficients)
    terms = list(zip(sorted(coefficients, reverse=True), range(1, size + 1), strict=True))
    with Glucose4(decision_diagram(terms, limit, size, 1000).clauses) as solver:
        for bits in solutions(size):
            fits = np.dot([coefficient for coefficient, _ in terms], bits.astype(int)) <= limit
            assert solver.solve([v if bits[v - 1] else -v for _, v in terms]) == fits
