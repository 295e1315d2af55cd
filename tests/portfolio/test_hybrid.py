import math
from dataclasses import replace
from itertools import repeat

import numpy as np
import pytest

from solver.experience.bias import Experience, learn_bias
from solver.hboa import sizing
from solver.portfolio.arena import Arena, Incumbent
from solver.portfolio.turns import Runner, Share, Turns
from solver.problems import families
from solver.problems.generators import generate
from solver.problems.problem import BlackBox, Problem, Tables
from solver.problems.readers import read_problem
from solver.runtime.progress import Progress
from solver.search.optimiser import Task
from solver.search.run import solve
from solver.search.settings import Settings
from tests.problems.oracles import brute_force

HEURISTICS = ["hybrid", "hboa", "anneal", "ils"]


def run(problem, generations, bias=None, **settings):
    return solve(problem, Settings(time_limit=None, generations=generations, **settings), bias)


@pytest.fixture(scope="module")
def tangle():
    return generate("nk-random", size=250, k=4, prove=False)


@pytest.mark.parametrize("kind", ["nk", "spinglass", "maxsat", "vertexcover", "trap"])
@pytest.mark.parametrize("generations", [0, 30])
def test_a_default_run_shows_a_model_and_teaches_a_bias(kind, generations):
    size = {"side": 12} if kind == "spinglass" else {"size": 150}
    problem, models = replace(generate(kind, prove=False, **size), optimum=None), []
    settings = Settings(generations=generations, time_limit=None)
    result = solve(problem, settings, watch=lambda _, optimiser: models.append(optimiser.model()))
    assert models[0].size == problem.size
    assert result.bits == solve(problem, settings).bits
    assert not result.valid or learn_bias([Experience(problem, result.splits)]).splits.models


def test_it_takes_what_hboa_refuses():
    size = sizing.MAX_VARIABLES + 1
    path = families.max_cut(size, np.c_[1:size, : size - 1], np.ones(size - 1))
    result = run(path, 200)
    assert (result.best, result.ending, result.splits) == (size - 1, "proved", None)


def test_a_large_model_follows_one_order_and_has_no_cycle(monkeypatch):
    monkeypatch.setattr(sizing, "MOST_UNORDERED", 10)
    problem = generate("nk", size=60, k=3)
    splits = run(replace(problem, optimum=None), 6, algorithm="hboa").splits
    links = np.zeros((60, 60))
    links[splits.trees[: splits.starts[1]], splits.parents[: splits.starts[1]]] = 1
    assert links.any() and not np.linalg.matrix_power(links, 60).any()


def test_without_a_target_it_ends_on_a_proof():
    problem = generate("nk", size=80)
    result = run(replace(problem, optimum=None), 500)
    assert result.ending == "proved" and result.best == pytest.approx(problem.optimum)


def test_improvements_carry_their_method(tangle):
    trace = run(tangle, 150).trace
    assert trace["method"][0] == "hboa" and len(set(trace["method"])) > 1


def test_a_watcher_can_stop_a_run_that_would_soon_end():
    progress = Progress()

    def watch(point, optimiser):
        if point.generation == 3:
            progress.cancel()

    problem = generate("nk", size=1000, k=5, prove=False)
    assert solve(problem, progress=progress, watch=watch).ending == "stopped"


def test_the_member_that_gains_gets_over_half_of_the_work():
    arena = Arena(Task(Problem(size=1), Settings(), None, Progress(), math.inf))
    spent = {"idle": 0, "gaining": 0}

    def steps(name):
        for work in repeat(1e6):
            spent[name] += 1
            if name == "gaining":
                arena.best = Incumbent(arena.best_solution, spent[name], name)
            yield work

    turns = Turns(arena)
    turns.add(Runner("idle", steps("idle"), Share(8)))
    turns.add(Runner("gaining", steps("gaining"), Share(0.5)))
    for _ in range(200):
        turns.advance()
    assert 100 < spent["gaining"] < 130


@pytest.mark.parametrize("algorithm", HEURISTICS)
@pytest.mark.parametrize("searches", [1, 3])
def test_a_run_that_the_clock_ends_is_repeated_by_its_steps(tangle, algorithm, searches):
    timed = solve(tangle, Settings(algorithm=algorithm, searches=searches, time_limit=0.04))
    again = run(tangle, timed.generations, algorithm=algorithm, searches=searches)
    assert timed.ending == "time limit" and again.bits == timed.bits


def test_parallel_searches_share_their_finds():
    problem = generate("nk", size=2000)
    alone, together = (run(problem, 15, algorithm="ils", searches=count) for count in (1, 4))
    assert together.best > alone.best and together.evaluations > 2 * alone.evaluations


def test_parallel_populations_run_until_all_have_converged():
    result = solve(generate("trap", size=60), Settings(population=8, searches=3, time_limit=None))
    assert result.ending == "converged"


@pytest.mark.parametrize(
    "settings", [*({"algorithm": name} for name in [*HEURISTICS, "exact"]), {"population": 20}]
)
def test_no_run_ends_worse_than_its_start(settings):
    problem = replace(generate("trap", size=120, k=12), optimum=None)
    assert run(problem, 0, start="1" * 120, **settings).best == 120


@pytest.mark.parametrize("algorithm", HEURISTICS[1:])
def test_a_function_is_called_at_its_start(algorithm):
    needle = BlackBox(size=30, function=lambda bits: float(bits.all()))
    assert solve(needle, Settings(algorithm=algorithm, start="1" * 30, max_calls=5)).best == 1


def test_yesterdays_solution_is_repaired_where_terms_changed():
    yesterday = generate("nk", size=800, k=5, seed=3)
    bias = learn_bias([Experience.of(yesterday, solve(yesterday))])
    values = yesterday.tables.values.reshape(800, -1).copy()
    values[::100] = np.random.default_rng(0).random((8, 64))
    today = replace(
        yesterday, optimum=None, tables=replace(yesterday.tables, values=values.ravel())
    )
    result = run(today, 2, bias)
    assert result.best == pytest.approx(solve(today, Settings(algorithm="exact")).best)
    assert result.trace["method"][:2].tolist() == ["start", "regions"]


def test_solutions_of_unrelated_instances_are_left_alone():
    *old, new = (generate("nk", size=400, seed=seed) for seed in range(3))
    bias = learn_bias(Experience.of(problem, solve(problem)) for problem in old)
    biased, plain = run(new, 2, bias), run(new, 2)
    assert (biased.bits, biased.evaluations) == (plain.bits, plain.evaluations)


@pytest.mark.parametrize("algorithm", HEURISTICS)
def test_small_weights_count_beside_huge_ones(algorithm):
    glass = generate("spinglass", side=8, couplings="gaussian", seed=4)
    ties = [([64 + number, 65 + number], [0, 1e18, 1e18, 0]) for number in range(5)]
    small = zip(
        glass.tables.variables.reshape(-1, 2), glass.tables.values.reshape(-1, 4), strict=True
    )
    problem = Problem(
        size=70, sense="min", tables=Tables.of([*small, *ties, ([3, 64], [0, 0, 0, 1e17])])
    )
    result = run(problem, 600, algorithm=algorithm, target=glass.optimum)
    assert result.best == pytest.approx(glass.optimum)


@pytest.mark.parametrize("algorithm", HEURISTICS)
@pytest.mark.parametrize("seed", range(3))
def test_weights_of_every_magnitude_give_the_exact_optimum(algorithm, seed):
    random = np.random.default_rng(seed)
    tables = [
        (random.permutation(9)[:2], (random.integers(-4, 5, 4) * 10**power).tolist())
        for power in range(18)
    ]
    problem = Problem(size=9, tables=Tables.of(tables))
    assert (
        run(problem, 200, algorithm=algorithm, target=(best := brute_force(problem))).best == best
    )


def test_tabu_walks_end_where_working_costs_make_gains_drift(shared):
    problem = read_problem(shared / "hard" / "s3-3-3-2pb.wcnf")
    assert run(problem, 200, algorithm="ils", seed=1).ending == "generations"
