"""Whole runs, as users start them."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from solver.experience.bias import Experience, learn_bias
from solver.problems import families
from solver.problems.constraints import Constraints
from solver.problems.generators import generate
from solver.problems.problem import Clauses, Problem, Tables
from solver.problems.readers import read_problem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings
from tests.problems.oracles import solutions

PROVERS = pytest.mark.parametrize("algorithm", ["hybrid", "exact"])


def knapsack(items=80, limits=8):
    """Too hard to prove in a moment."""
    random = np.random.default_rng(0)
    sizes = random.integers(1, 1000, (limits, items))
    worths = sizes.mean(axis=0).round() + random.integers(500, size=items)
    return Problem(
        size=items,
        tables=Tables.of(([item], [0, worth]) for item, worth in enumerate(worths)),
        constraints=Constraints.of((dict(enumerate(row)), None, row.sum() // 4) for row in sizes),
    )


@PROVERS
def test_weights_past_a_float_s_precision_are_told_apart(algorithm):
    heavy = 2**62
    clauses = Clauses.of(
        [([1, 2, 3], None), ([-1], heavy + 2), ([-2], heavy + 1), ([-3], heavy + 3)]
    )
    result = solve(Problem(size=3, sense="min", clauses=clauses), Settings(algorithm=algorithm))
    assert (result.best, result.proved) == (heavy + 1, True)


@PROVERS
def test_one_huge_weight_does_not_hide_the_others(algorithm):
    random = np.random.default_rng(3)
    edges, costs = random.integers(40, size=(70, 2)), random.integers(1, 4, 40) + 0.5
    edges = edges[edges[:, 0] != edges[:, 1]]
    covers = (families.vertex_cover(40, edges, np.append(big, costs[1:])) for big in (1e3, 1e15))
    plain, huge = (solve(cover, Settings(algorithm=algorithm)) for cover in covers)
    assert (huge.best, huge.proved) == (plain.best, True)


@pytest.mark.parametrize(("least", "blame"), [(31, ": cover can never hold"), (10, "")])
def test_infeasibility_is_said_with_the_constraint_to_blame(least, blame):
    every = dict.fromkeys(range(30), 1)
    rows = Constraints.of([(every, least, None), (every, None, 9)], ["cover", "budget"])
    problem, cause = Problem(size=30, constraints=rows), "no solution satisfies all constraints"
    result = solve(problem)
    assert (result.ending, result.best, result.cause) == ("infeasible", None, cause + blame)
    with pytest.raises(InputError, match=f"{cause}{blame}$"):
        solve(problem, Settings(algorithm="exact"))


def test_the_command_says_and_saves_that_clauses_cannot_hold(cli, tmp_path):
    (tmp_path / "a.wcnf").write_text("h 1 2 0\nh -1 2 0\nh 1 -2 0\nh -1 -2 0\n3 1 0\n")
    said = cli("solve", tmp_path / "a.wcnf", "--out", tmp_path / "a.maxsat").output
    assert "infeasible: no solution satisfies all hard clauses" in said
    assert (tmp_path / "a.maxsat").read_text() == "s UNSATISFIABLE\n"


def test_a_quadratic_objective_under_a_count_reaches_its_optimum():
    pairs = np.column_stack(np.triu_indices(16))
    weights = np.random.default_rng(0).normal(size=len(pairs))
    count = Constraints.of([(dict.fromkeys(range(16), 1), 5, 5)])
    problem = replace(families.qubo(16, pairs, weights, "min"), constraints=count)
    every = solutions(16)
    values = every[every.sum(axis=1) == 5][:, pairs].all(axis=2) @ weights
    result = solve(problem)
    assert (result.best, result.proved) == (pytest.approx(values.min()), True)


def test_a_run_with_highs_in_it_repeats_and_leaves_no_thread_behind():
    before = set(threading.enumerate())
    settings = Settings(generations=40, time_limit=None)
    first, second = (solve(knapsack(), settings) for _ in range(2))
    np.testing.assert_array_equal(first.trace["best"], second.trace["best"])
    assert first.violations == 0
    assert not first.proved
    for thread in set(threading.enumerate()) - before:
        thread.join(20)
        assert not thread.is_alive()


def test_a_stopped_run_keeps_its_best_and_claims_nothing():
    progress = Progress()

    def watch(point, _):
        if point.generation == 30:
            progress.cancel()

    result = solve(knapsack(), Settings(algorithm="exact"), progress=progress, watch=watch)
    assert (result.ending, result.proved, result.violations) == ("stopped", False, 0)


@pytest.mark.parametrize(
    ("name", "optimum"),
    [
        ("hard/factor-17-487.wcnf", 17),
        ("hard/large_industrial.wcnf", 68_974),
        ("hard/large_weights.wcnf", 90_912),
        ("hard/s15850.cnf", 1),
        ("hard/s3-3-3-2pb.wcnf", 36),
        ("hard/satellite02ac.wcsp.wcnf", 1611),
        ("instances/wcnf/brock200_4.clq.wcnf.xz", 183),
        ("models/garden9x9.opb", 20),
        ("models/normalized-j3025_1-sat.opb", 0),
    ],
)
def test_the_default_proves_published_optima(shared, name, optimum):
    result = solve(read_problem(shared / name))
    assert (result.best, result.proved) == (optimum, True)


def test_rounded_weights_give_a_solution_but_no_proof(monkeypatch):
    monkeypatch.setattr("solver.constrained.reduction._MOST_EXACT_PRODUCTS", 0)
    monkeypatch.setattr("solver.proofs.elimination.MAX_READ", 0)
    pairs = np.column_stack(np.triu_indices(6))
    weights = np.random.default_rng(0).normal(size=len(pairs))
    count = Constraints.of([(dict.fromkeys(range(6), 1), 1, 1)])
    result = solve(
        replace(families.qubo(6, pairs, weights, "min"), constraints=count),
        Settings(generations=500),
    )
    assert (result.best, result.proved) == (weights[pairs[:, 0] == pairs[:, 1]].min(), False)


def test_each_specialist_answers_for_its_own_work_and_gain():
    result = solve(knapsack(), Settings(generations=200, time_limit=None))
    work = {one.method: one.work for one in result.methods}
    assert min(work["HiGHS"], work["constraint weighting"], work["reductions"]) > 0
    first = result.trace["best"][result.trace["violations"] == 0][0]
    assert sum(one.gain for one in result.methods) == result.best - first


def test_a_run_leaves_distinct_valid_solutions_with_its_best_first():
    problem = knapsack()
    result = solve(problem, Settings(generations=150, time_limit=None))
    elites = np.unpackbits(result.findings["elites"]["solutions"], axis=1, count=problem.size)
    assert 20 < len(elites) == len(np.unique(elites, axis=0)) <= 256
    assert not any(map(problem.violations, elites))
    assert list(map(problem.evaluate, elites)) == sorted(map(problem.evaluate, elites))[::-1]
    assert problem.evaluate(elites[0]) == result.best


@pytest.mark.parametrize("has_rows", [True, False])
@pytest.mark.parametrize("days", [1, 2])
def test_a_bias_s_solutions_are_tried_though_every_cost_has_moved(has_rows, days):
    base = knapsack() if has_rows else generate("nk-random", size=300, k=4, prove=False)
    random, lessons = np.random.default_rng(0), []

    def drifted():
        values = base.tables.values * random.uniform(0.999, 1.001, len(base.tables.values))
        return replace(base, tables=replace(base.tables, values=values))

    for _ in range(days):
        result = solve(day := drifted(), Settings(generations=80, time_limit=None))
        lessons.append(Experience.of(day, result))
    today = drifted()
    biased = solve(today, Settings(generations=0, time_limit=None), learn_bias(lessons))
    assert biased.best >= today.evaluate(result.solution)
