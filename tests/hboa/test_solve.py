import csv
import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from solver.problems.generators import generate
from solver.problems.problem import BlackBox, Clauses, Problem, Tables
from solver.problems.readers import read_problem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings
from tests.hboa.samples import fitness, mixed
from tests.hboa.test_model import seeds

VARIANTS = [
    Settings(),
    Settings(hill_climbing=False),
    Settings(population=300),
    Settings(algorithm="paper"),
    Settings(population=1500, hill_climbing=False),
]


def traps(bits):
    ones = bits.reshape(-1, 4).sum(axis=1).astype(int)
    return np.where(ones == 4, 4, 3 - ones).sum()


@settings(max_examples=15)
@given(seeds)
def test_it_finds_what_brute_force_finds(seed):
    problem = mixed(seed, size=8)
    best = max(fitness(problem, bits) for bits in itertools.product((0, 1), repeat=8))
    result = solve(problem, Settings(seed=seed, generations=10))
    assert fitness(problem, result.solution) == pytest.approx(best)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_solves_traps_and_repeats_itself(variant):
    problem = generate("trap", size=40, k=4, seed=1)
    first, second = solve(problem, variant), solve(problem, variant)
    assert first.reached and first.optimal
    assert (first.hc_steps > 0) == variant.hill_climbing
    assert (first.bits, first.evaluations) == (second.bits, second.evaluations)
    assert np.array_equal(first.trace["mean"], second.trace["mean"])
    assert np.array_equal(first.splits.parents, second.splits.parents)
    other = solve(problem, replace(variant, seed=1))
    assert other.trace["mean"][0] != first.trace["mean"][0]


def test_a_fixed_population_ends_within_a_generation_per_variable():
    problem = replace(generate("nk", size=30, k=5, seed=0), optimum=None)
    result = solve(problem, Settings(population=40, time_limit=None))
    assert (result.ending, result.population, result.optimal) == ("converged", 40, False)
    assert result.generations <= 30
    assert result.evaluations == 40 * (result.generations + 1)
    assert len(result.splits) == result.generations


def test_a_stalled_population_doubles_and_a_missed_target_teaches_nothing():
    problem = generate("nk", size=30, k=5, seed=0)
    result = solve(problem, Settings(algorithm="hboa", target=problem.optimum + 1, generations=30))
    assert (result.reached, result.optimal, result.splits) == (False, True, None)
    assert sorted(set(result.trace["population"]))[:3] == [64, 128, 256]


def test_stopping_keeps_the_best_and_a_replay_finds_it_again():
    problem, progress = generate("nk-random", size=200, k=5, seed=0, prove=False), Progress()

    def stop_at_seven(point, _optimiser):
        if point.generation == 7:
            progress.cancel()

    result = solve(problem, Settings(), progress=progress, watch=stop_at_seven)
    assert result.ending == "stopped"
    assert result.best == pytest.approx(result.trace["best"].max())
    assert solve(problem, Settings(generations=result.generations)).bits == result.bits


def test_an_unsatisfiable_problem_is_never_reported_as_valid():
    clauses = Clauses.of([([1], None), ([-1], None), ([2], 5.0)])
    result = solve(
        Problem(size=2, sense="min", clauses=clauses), Settings(target=99, generations=3)
    )
    assert (result.best, result.violations, result.reached, result.optimal) == (
        None,
        1,
        False,
        False,
    )
    assert np.isnan(result.trace["best"]).all()


def test_large_whole_weights_are_compared_exactly():
    tables = Tables.of([([0], [0, 10**13]), ([1], [0, 1])])
    result = solve(Problem(size=2, tables=tables), Settings(target=10**13 + 2))
    assert (result.best, result.reached, result.optimal) == (10**13 + 1, False, True)


def test_a_clause_of_thousands_of_literals_stays_small():
    size = 5000
    clauses = Clauses.of([(range(1, size + 1), None), *(([-v], 1.0) for v in range(1, size + 1))])
    result = solve(Problem(size=size, sense="min", clauses=clauses), Settings(target=1))
    assert (result.best, result.valid) == (1, True)


@pytest.mark.parametrize("hill_climbing", [True, False])
def test_a_python_function_is_minimised_and_every_call_is_counted(hill_climbing):
    calls = []

    def objective(bits):
        calls.append(1)
        return -traps(bits)

    problem = BlackBox(size=24, function=objective, sense="min", optimum=-24)
    result = solve(problem, Settings(algorithm="hboa", hill_climbing=hill_climbing))
    assert (result.bits, result.best, result.evaluations) == ("1" * 24, -24, len(calls))


def test_a_slow_function_is_stopped_within_its_first_population(monkeypatch):
    calls = []
    # Each call takes a minute.
    monkeypatch.setattr("solver.search.deadline.wall_time", lambda: 60.0 * len(calls))
    problem = BlackBox(size=24, function=lambda bits: calls.append(bits) or traps(bits))
    result = solve(problem, Settings(algorithm="hboa", time_limit=300))
    assert (result.ending, result.generations) == ("time limit", 0)
    assert result.best == traps(result.solution)
    assert result.evaluations < 10


def test_a_function_that_gives_nan_is_refused():
    with pytest.raises(InputError, match="failed to give a finite value"):
        solve(BlackBox(size=3, function=lambda bits: float("nan")))


@pytest.mark.parametrize(
    "pattern",
    [
        "nk/pnk[51]*0_4_?_[01]",
        "spinglass_p3/*_[14]00_[01].txt",
        "spinglass_dsmga/*_1",
        "satlib/uf[257]?-01.cnf",
        "wcnf/[sMap]*",
        "maxcut/[gpw]*",
        "maxcut/t?g[15]*_5555",
        "qubo/bqp[15]*",
        "vertexcover/[kfis]*.gph",
    ],
)
def test_small_public_instances_reach_their_listed_optimum(shared, pattern):
    paths = sorted((shared / "instances").glob(pattern))
    with (paths[0].parent / "optima.csv").open() as stream:
        optima = {row["file"]: float(row["optimum"]) for row in csv.DictReader(stream)}
    for path in paths:
        problem = read_problem(path, maximize=path.suffix == ".qubo")
        result = solve(problem, Settings(target=optima[path.name]))
        assert result.reached, path.name
        assert result.best == pytest.approx(optima[path.name]), path.name


@pytest.mark.parametrize(("size", "population"), [(50_001, None), (5_001, 10), (5_000, 200_000)])
def test_what_would_not_fit_in_memory_is_refused(size, population):
    with pytest.raises(InputError, match="at most"):
        solve(Problem(size=size), Settings(algorithm="hboa", population=population))
