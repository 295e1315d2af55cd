import itertools
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver import (
    AskTell,
    BlackBox,
    Experience,
    InputError,
    Settings,
    Tables,
    generate,
    learn_bias,
    solve,
)
from solver.experience.bias import Bias
from solver.experience.terms import found_terms
from solver.functions.archive import bits_of
from solver.functions.models import ModelSolver
from solver.functions.planner import Planner


def hidden(problem, **facts):
    return BlackBox(size=problem.size, sense=problem.sense, function=problem.evaluate, **facts)


# The calls that look for noise: an early one, and one at the end.
CHECKS = 2


def logged(function):
    calls = []
    return calls, lambda bits: calls.append(bytes(bits.tolist())) or function(bits)


def week(number, structure=0, size=40):
    """NK tables on fixed scopes, with values drawn afresh."""
    problem = generate("nk", size=size, k=2, seed=structure, prove=False)
    values = np.random.default_rng([structure, number]).random(len(problem.tables.values))
    problem = replace(
        problem, tables=Tables(problem.tables.starts, problem.tables.variables, values)
    )
    return replace(problem, optimum=solve(problem, Settings(algorithm="exact")).best)


def taught(functions):
    lessons = []
    for function in functions:
        result = solve(function, bias=learn_bias(lessons) if lessons else None)
        lessons.append(Experience.of(function, result))
    return learn_bias(lessons)


@pytest.mark.parametrize("workers", [1, 5])
@pytest.mark.parametrize(
    ("kind", "parameters", "most"),
    [
        ("trap", {"size": 30, "k": 5}, 900),
        ("spinglass", {"side": 6}, 1400),
        ("nk", {"size": 30, "k": 3}, 1400),
    ],
)
def test_it_finds_the_true_terms_and_the_optimum_and_stops(kind, parameters, most, workers):
    problem = generate(kind, seed=3, **parameters)
    calls, function = logged(problem.evaluate)
    result = solve(replace(hidden(problem), function=function), Settings(workers=workers))
    assert (result.ending, result.settings.algorithm) == ("converged", "surrogate")
    assert result.best == pytest.approx(problem.optimum) and not result.optimal
    assert len(set(calls)) + CHECKS == len(calls) == result.evaluations < most
    terms = found_terms(result.findings)
    model, points = (
        terms.as_problem(),
        np.random.default_rng(0).integers(2, size=(20, problem.size)),
    )
    gaps = [model.evaluate(point) - problem.sign * problem.evaluate(point) for point in points]
    assert terms.is_exact and np.ptp(gaps) < 1e-9


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 6), st.integers(0, 999), st.sampled_from([1e-12, 1, 1e15]), st.integers(1, 4))
def test_any_small_function_is_solved_through_its_failures(size, seed, scale, workers):
    random = np.random.default_rng(seed)
    table = scale * random.choice([*random.normal(size=12), math.nan, -math.inf], size=(2,) * size)
    table.flat[0] = 0
    calls, function = logged(lambda bits: table[tuple(bits)])
    result = solve(BlackBox(size=size, function=function), Settings(seed=seed, workers=workers))
    assert result.best == np.nanmax(table)
    assert len(calls) - len(set(calls)) <= CHECKS


@pytest.mark.parametrize("rounded", [np.float32, lambda value: round(value, 7)])
def test_rounded_values_still_give_an_exact_model(rounded):
    problem = week(0)
    result = solve(BlackBox(size=40, function=lambda bits: rounded(problem.evaluate(bits))))
    assert result.ending == "converged"
    assert problem.evaluate(result.solution) == pytest.approx(problem.optimum)


@pytest.mark.parametrize(
    ("function", "best", "budget"),
    [
        (lambda bits: np.cumprod(bits != np.arange(40) % 2).sum(), 40, 600),
        (lambda bits: math.exp((bits != np.arange(40) % 2).sum() // 2), math.exp(20), 500),
        (lambda bits: bits @ np.arange(40) if bits.sum() <= 3 else 0, 114, 1500),
    ],
)
def test_functions_that_are_no_sum(function, best, budget):
    assert solve(
        BlackBox(size=40, function=function), Settings(target=best, max_calls=budget)
    ).reached


@pytest.mark.parametrize("algorithm", ["surrogate", "hboa", "anneal", "ils"])
def test_every_algorithm_keeps_the_budget_the_cache_and_its_best(algorithm):
    def moody(bits):
        if len(calls) % 10 == 0:
            raise OSError("now and then")
        return math.sin(bits @ np.arange(12))

    calls, function = logged(moody)
    result = solve(
        BlackBox(size=12, function=function), Settings(algorithm=algorithm, max_calls=150)
    )
    assert (result.ending, result.evaluations, len(calls)) == ("budget", 150, 150)
    assert len(set(calls)) >= 150 - CHECKS
    assert len(result.calls.failures) == 15
    good = [list(bits) for number, bits in enumerate(calls, 1) if number % 10]
    assert result.best == max(map(math.sin, np.array(good) @ np.arange(12)))

    calls, function = logged(lambda bits: 1 / (len(calls) < 30) * float(bits.sum()))
    result = solve(BlackBox(size=60, function=function), Settings(algorithm=algorithm))
    assert (result.ending, len(calls)) == ("failures", 49)
    assert result.best == max(map(sum, calls[:29]))


def test_a_function_that_never_works_raises_its_own_error():
    with pytest.raises(KeyError):
        solve(BlackBox(size=9, function=lambda bits: {}[0]))


def test_a_noisy_function_is_called_again_and_not_judged_by_luck():
    random, weights = np.random.default_rng(0), np.linspace(-1, 1, 12)
    calls, function = logged(lambda bits: bits @ weights + random.normal(0, 0.3))
    result = solve(BlackBox(size=12, function=function, noisy=True), Settings(max_calls=400))
    assert len(set(calls)) < len(calls) == 400
    assert result.solution @ weights > weights.clip(0).sum() - 0.2
    assert result.best == pytest.approx(result.solution @ weights, abs=0.3)


@pytest.fixture(scope="module")
def bias():
    return taught([hidden(week(number), names=[f"v{i}" for i in range(40)]) for number in range(2)])


def test_known_terms_save_calls_and_wrong_ones_cost_few(bias):
    def calls(problem, bias):
        results = [
            solve(hidden(problem, optimum=problem.optimum), Settings(seed=seed), bias)
            for seed in (1, 2)
        ]
        assert all(result.reached for result in results)
        return sum(result.evaluations for result in results)

    stored = Bias.from_dict(json.loads(json.dumps(bias.to_dict())))
    assert 3 * calls(week(5), stored) < calls(week(5), None)
    assert calls(week(5, structure=1), stored) < 1.3 * calls(week(5, structure=1), None)


def test_variables_match_by_name_and_may_come_and_go(bias):
    problem, order = week(6), np.random.default_rng(0).permutation(np.arange(1, 40))

    def function(bits):
        old = np.zeros(40, int)
        old[order] = bits[:39]
        return problem.evaluate(old) + bits[39] * (bits[0] - 0.5)

    changed = BlackBox(size=40, function=function, names=[*(f"v{i}" for i in order), "new"])
    cold, warm = solve(changed), solve(changed, bias=bias)
    assert warm.best == pytest.approx(cold.best)
    assert warm.evaluations < cold.evaluations / 2


@pytest.mark.parametrize("term", [[[40], 1, 1, 0], [[], 1, 1, 0], [[1], math.inf, 1, 0], [1]])
def test_damaged_terms_are_refused(bias, term):
    data = bias.to_dict()
    data["kinds"]["terms"]["terms"].append(term)
    with pytest.raises(InputError, match="damaged"):
        Bias.from_dict(data)


@pytest.mark.parametrize("algorithm", ["surrogate", "hboa"])
def test_the_papers_bias_applies_without_subsets(algorithm):
    earlier = hidden(week(0, size=20))
    paper = learn_bias([Experience.of(earlier, solve(earlier))])
    assert paper.splits.table()[0] == ["1"]
    problem = week(1, structure=2, size=24)
    result = solve(hidden(problem, optimum=problem.optimum), Settings(algorithm=algorithm), paper)
    assert result.reached and result.settings.kappa


def test_ask_and_tell_in_any_order():
    problem = week(0, size=20)
    search, told = AskTell([f"v{i}" for i in range(20)], "min", start="1" * 20), []
    assert search.best is None
    search.tell([0] * 20, None)
    while not search.finished:
        for bits in reversed(search.ask(3)):
            search.tell(bits, -problem.evaluate(bits))
            told.append(tuple(bits))
    assert told[2] == (1,) * 20 and len(set(told)) == len(told) == search.calls - 1
    assert search.best == pytest.approx(-problem.optimum) == -problem.evaluate(search.solution)
    scopes = problem.tables.variables.reshape(-1, 3)
    triples = {frozenset(f"v{i}" for i in scope) for scope in scopes}
    assert {frozenset(term) for term in search.terms() if len(term) == 3} == triples
    assert "terms" in learn_bias([search.experience()]).kinds
    with pytest.raises(InputError, match="20 bits"):
        search.tell([2] * 20, 1)
    assert sorted(map(tuple, AskTell(2).ask(9))) == list(itertools.product((0, 1), repeat=2))


def test_every_call_and_gain_is_put_down_to_a_method():
    problem, planner = week(0, size=20), Planner(20, 0, False, [], None, ModelSolver())
    planner.tell(0, first := problem.evaluate(np.zeros(20, int)))
    while not planner.strategy.has_converged:
        for point in planner.ask(3):
            planner.tell(point, problem.evaluate(bits_of(point, 20)))
    by_method = {one.method: one for one in planner.contributions()}
    assert by_method["given"].work == 1 and {"probing", "local search"} < set(by_method)
    assert sum(one.work for one in by_method.values()) == len(planner.archive)
    assert sum(one.gain for one in by_method.values()) == pytest.approx(problem.optimum - first)
