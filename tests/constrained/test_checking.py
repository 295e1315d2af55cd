"""What HiGHS claims is confirmed exactly, refuted, or worded as its own."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from solver.constrained import checking, mip
from solver.constrained.formula import formula_of
from solver.constrained.highs_server import Report
from solver.portfolio import specialists
from solver.problems.constraints import Constraints
from solver.problems.problem import Problem, Tables
from solver.problems.readers import read_problem
from solver.search.run import solve
from solver.search.settings import Settings
from tests.constrained.cases import optimum, problems, value
from tests.constrained.test_methods import run
from tests.constrained.test_runs import knapsack
from tests.problems.oracles import solutions

UNTIMED = Settings(time_limit=None, generations=2000)


def large_coefficients(seed, size=11):
    """Rows that some solution meets, or misses by 1; and the optimum by brute force."""
    random, every = np.random.default_rng(seed), solutions(size).astype(np.int64)
    prices = random.integers(-(10**5), 10**5, size)
    matrix = random.integers(-(10**5), 10**5, (3, size)) * (random.random((3, size)) < 0.7)
    upper = matrix @ random.integers(2, size=size) - (random.random(3) < 0.15)
    lower = np.where(random.random(3) < 0.4, upper, -np.inf)
    loads = every @ matrix.T
    values = (every @ prices)[((lower <= loads) & (loads <= upper)).all(axis=1)]
    problem = Problem(
        size=size,
        sense="min",
        tables=Tables.of(([one], [0, price]) for one, price in enumerate(prices.tolist())),
        constraints=Constraints.of(
            zip(map(dict, map(enumerate, matrix)), lower, upper, strict=True)
        ),
    )
    return problem, int(values.min()) if len(values) else None


def claiming(lower):
    """In place of HiGHS: it finds nothing, and ends with this bound."""
    return lambda job, *_: (report for report in [Report("ended", 0, 0, None, lower(job))])


@given(st.integers(0, 2**32))
def test_checked_branching_agrees_with_brute_force_on_large_coefficients(seed):
    problem, best = large_coefficients(seed)
    bounds = run(checking.branch_with_checks, formula_of(problem))
    assert bounds.is_closed
    assert value(problem, bounds.best) == best


@given(problems(("constraints", "clauses", "tables"), ("small",)))
def test_checked_branching_takes_clauses_and_products(problem):
    assume(mip.Program.of(formula_of(problem)).is_well_scaled)
    bounds = run(checking.branch_with_checks, formula_of(problem))
    assert bounds.is_closed
    assert value(problem, bounds.best) == optimum(problem)


@pytest.mark.parametrize("seed", range(6))
def test_an_lp_that_gives_wrong_answers_cannot_spoil_a_proof(monkeypatch, seed):
    new_simplex, random = checking.new_simplex, np.random.default_rng(seed)

    def with_a_stray_row(size):
        highs = new_simplex(size)
        add_rows = highs.addRows
        highs.addRows = lambda count, low, high, *rest: add_rows(
            count, low, high - random.integers(10**5, size=count), *rest
        )
        return highs

    monkeypatch.setattr(checking, "new_simplex", with_a_stray_row)
    problem, best = large_coefficients(seed, size=8)
    bounds = run(checking.branch_with_checks, formula_of(problem))
    assert bounds.is_closed
    assert value(problem, bounds.best) == best


@pytest.mark.parametrize("algorithm", ["hybrid", "exact"])
def test_a_model_that_highs_takes_for_infeasible_gets_its_optimum(shared, algorithm):
    problem = read_problem(shared.parent / "faults" / "false_infeasible.lp")
    result = solve(problem, replace(UNTIMED, algorithm=algorithm))
    assert (result.best, result.proved) == (310602, True)


@pytest.mark.parametrize(
    "lower",
    [lambda _: math.inf, lambda job: job.prices @ job.start + job.offset],
    ids=["infeasible", "its start is optimal"],
)
def test_a_false_claim_does_not_end_a_run(monkeypatch, lower):
    problem = knapsack(30, 3)
    truth = solve(problem, UNTIMED)
    monkeypatch.setattr(mip, "pauses", claiming(lower))
    result = solve(problem, UNTIMED)
    assert (result.best, result.proved) == (truth.best, True)


def test_a_claim_that_no_exact_method_confirms_is_worded_as_highs_s(monkeypatch):
    monkeypatch.setitem(specialists._CHECKING_WORK, "tolerance", 0)
    monkeypatch.setattr(specialists, "_CHECKING_SHARE", 0)
    result = solve(knapsack(30, 3), UNTIMED)
    assert (result.ending, result.claim) == ("tolerance", "tolerance")
    assert not (result.proved or result.optimal)
    assert (result.bound, result.gap) == (result.best, 0)


def test_unconfirmed_infeasibility_is_only_likely(monkeypatch):
    monkeypatch.setitem(specialists._CHECKING_WORK, "likely infeasible", 2e7)
    monkeypatch.setattr("solver.linear.conflicts._MOST_WORK", 2e7)
    monkeypatch.setattr(mip, "pauses", claiming(lambda _: math.inf))
    rows = np.random.default_rng(0).integers(1, 10**5, (3, 40))
    halves = Constraints.of((dict(enumerate(row)), row.sum() // 2, row.sum() // 2) for row in rows)
    result = solve(replace(knapsack(40, 1), constraints=halves), UNTIMED)
    assert (result.ending, result.best) == ("likely infeasible", None)


@given(problems())
def test_a_run_s_bound_is_never_below_the_optimum(problem):
    bounds = []
    settings = Settings(time_limit=None, generations=2000)
    solve(problem, settings, watch=lambda _, optimiser: bounds.append(optimiser.bound))
    if (best := optimum(problem)) is not None:
        assert float(min(bounds)) >= float(problem.sign * best)


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=2, max_size=6),
    st.integers(0, 4),
    st.integers(0, 63),
    st.sampled_from([-1, 0, 1]),
)
def test_a_row_of_decimals_keeps_its_meaning_beside_any_other(numbers, digits, chosen, miss):
    exact = [Fraction(number, 10**digits) for number in numbers]
    limit = sum(one for at, one in enumerate(exact) if chosen >> at & 1) + Fraction(
        miss, 10**digits
    )
    row = dict(enumerate(map(float, exact))), None, float(limit)
    problem = Problem(size=len(exact), constraints=Constraints.of([row, ({0: 1 / 3}, None, 1)]))
    formula = formula_of(problem)
    assert formula.rows.coefficients.max(initial=0) <= 10**9
    for bits in solutions(problem.size):
        assert formula.violations(bits) == problem.violations(bits)
