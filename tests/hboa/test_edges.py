"""Odd problems, and runs that are cut short."""

import gc
import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from solver.experience.bias import Bias, Experience, learn_bias
from solver.hboa import learning
from solver.problems.families import spin_glass
from solver.problems.generators import generate
from solver.problems.problem import BlackBox, Clauses, Problem, Tables
from solver.runtime import clock
from solver.runtime.errors import InputError
from solver.search.deadline import Deadline
from solver.search.run import solve
from solver.search.settings import Settings

HEURISTICS = ["hboa", "anneal", "ils"]


def time_is_up_after(monkeypatch, looks):
    count = itertools.count()
    monkeypatch.setattr(
        Deadline, "has_passed", lambda self: self._end < math.inf and next(count) >= looks
    )


@pytest.mark.parametrize("looks", range(4, 40, 3))
def test_a_generation_cut_short_is_dropped_so_that_a_replay_agrees(monkeypatch, looks):
    problem, settings = generate("nk", size=60, k=5), Settings(population=1000, target=99)
    monkeypatch.setattr(learning, "_WORDS_A_CALL", 2**18)
    time_is_up_after(monkeypatch, looks)
    cut = solve(problem, settings)
    assert cut.ending == "time limit"
    assert cut.generations < 6
    monkeypatch.undo()
    again = solve(problem, replace(settings, generations=cut.generations, time_limit=None))
    assert (cut.bits, cut.evaluations, cut.hc_steps) == (
        again.bits,
        again.evaluations,
        again.hc_steps,
    )


def test_the_time_limit_acts_within_a_large_first_population(monkeypatch):
    problem = generate("nk", size=60, k=5)
    time_is_up_after(monkeypatch, 0)
    result = solve(problem, Settings(population=50_000, target=99))
    assert (result.ending, result.generations) == ("time limit", 0)
    assert 0 < result.hc_steps < 50_000
    assert result.best == pytest.approx(result.trace["best"][-1])


def test_a_full_collection_is_not_charged_to_a_run(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(clock._overhead, "seconds", 0.0)
    monkeypatch.setattr(clock, "thread_seconds", lambda: next(ticks))
    gc.collect(0)
    assert clock._overhead.seconds == 0
    gc.collect()
    assert clock._overhead.seconds == 1


def test_a_dense_real_instance_is_climbed_to_a_local_optimum():
    edges = np.column_stack(np.triu_indices(400, 1))
    couplings = np.random.default_rng(0).normal(size=len(edges))
    settings = Settings(algorithm="hboa", generations=0)
    spins = 1.0 - 2 * solve(spin_glass(400, edges, couplings), settings).solution
    bonds = couplings * spins[edges].prod(axis=1)
    assert np.bincount(edges.ravel(), bonds.repeat(2)).min() > 0


@pytest.mark.parametrize("algorithm", HEURISTICS)
def test_a_function_may_do_signed_arithmetic_on_its_bits(algorithm):
    problem = BlackBox(size=6, function=lambda bits: -(2 * bits - 1).sum())
    result = solve(problem, Settings(algorithm=algorithm, target=6))
    assert (result.best, result.bits) == (6, "000000")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("algorithm", HEURISTICS)
def test_a_function_may_give_infinities(algorithm):
    problem = BlackBox(size=4, function=lambda bits: math.inf if bits.all() else -math.inf)
    result = solve(problem, Settings(algorithm=algorithm))
    assert (result.best, result.bits) == (math.inf, "1111")


@pytest.mark.parametrize(
    ("tables", "clauses", "cause"),
    [
        ([([3], [0, 1])], [], "outside 0 to 2"),
        ([([-1], [0, 1])], [], "outside 0 to 2"),
        ([([0], [0, 1]), ([0, 1], [0, 1, 2])], [], "table 2 needs 2.2 values, but has 3"),
        ([([1, 1], [0, 1, 2, 3])], [], "none twice"),
        ([([], [1])], [], "at least one variable"),
        ([([0], [0, math.nan])], [], "must be finite"),
        ([], [([-4], 1)], "outside 1 to 3"),
        ([], [([0, 1], 1)], "never 0"),
        ([], [([], None)], "needs literals"),
        ([], [([1], math.inf)], "must be finite"),
    ],
)
def test_a_malformed_problem_never_reaches_a_kernel(tables, clauses, cause):
    with pytest.raises(InputError, match=cause):
        Problem(size=3, tables=Tables.of(tables), clauses=Clauses.of(clauses))


@pytest.mark.parametrize("algorithm", [*HEURISTICS, "exact"])
def test_repeated_literals_and_tautologies_keep_their_meaning(algorithm):
    clauses = Clauses.of([([1, 1], 5), ([-1], 2), ([2, -2], None), ([-2, -2], None), ([2], 1)])
    problem = Problem(size=2, sense="min", clauses=clauses)
    result = solve(problem, Settings(algorithm=algorithm, target=3))
    assert (result.best, result.bits) == (3, "10")


def test_odd_counts_and_flags_in_a_bias_are_refused():
    problem = generate("nk", size=20)
    data = learn_bias([Experience(problem, solve(problem).splits)]).to_dict()
    splits = data["kinds"]["splits"]
    with pytest.raises(InputError, match="true or false"):
        Bias.from_dict(data | {"kinds": {"splits": splits | {"scheme": {"per_variable": []}}}})
    vast = Bias.from_dict(data | {"kinds": {"splits": splits | {"trees": 2**62}}})
    with pytest.raises(InputError, match="too large"):
        vast.merged(vast)
