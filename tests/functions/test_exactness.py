import itertools

import numpy as np
import pytest

from solver import AskTell, BlackBox, Experience, Settings, learn_bias, solve
from solver.experience.bias import Bias
from solver.experience.terms import found_terms
from solver.problems.walsh import Terms

SIZE = 14
EVERY_POINT = np.array(list(itertools.product((0, 1), repeat=SIZE)))


def quadratic(seed, bonus=0, penalty=0):
    """It takes one point or many. Four variables together may earn a bonus."""
    random = np.random.default_rng(seed)
    weights = np.triu(random.integers(-9, 10, (SIZE, SIZE)), 1) * (random.random((SIZE,) * 2) < 0.2)
    weights = weights + np.diag(random.uniform(-9, 3, SIZE).round(1))
    weights = weights - penalty * np.outer(np.arange(SIZE) == 0, np.arange(SIZE) == 1)
    bundle = 2 + random.permutation(SIZE - 2)[:4]
    return lambda x: ((x @ weights) * x).sum(axis=-1) + bonus * x[..., bundle].all(axis=-1)


def lesson(function, size=SIZE, **settings):
    problem = BlackBox(size=size, function=function)
    return Experience.of(problem, solve(problem, Settings(**settings)))


def exactness(bias):
    return bias.kinds["terms"].describe().split()[-2]


@pytest.mark.parametrize("penalty", [0, 1e6])
def test_a_new_rare_term_is_found_before_remembered_terms_converge(penalty):
    for seed in range(6):
        bias, today = (
            learn_bias([lesson(quadratic(seed, 0, penalty))]),
            quadratic(seed, 60, penalty),
        )
        result = solve(BlackBox(size=SIZE, function=today), Settings(seed=seed), bias)
        assert result.ending == "converged"
        assert result.best == pytest.approx(today(EVERY_POINT).max())


def test_terms_are_exact_only_after_their_checks_with_or_without_a_bias():
    function = quadratic(0)
    whole = learn_bias([lesson(function)])
    assert exactness(whole) == "exact"
    for bias in (None, whole):
        search = AskTell(SIZE, bias=bias)
        measured_at = None
        while not search.finished:
            bits = search.ask()
            search.tell(bits, function(bits))
            terms = found_terms(search.experience().findings)
            if terms is not None and terms.is_measured:
                measured_at = measured_at or search.calls
                assert not terms.is_exact or search.calls >= measured_at + 100
        assert terms.is_exact


def test_a_call_from_elsewhere_refutes_a_model():
    odd = np.arange(30) % 3 // 2

    def function(bits):
        return bits.sum() - 5 * (bits == odd).all()

    search = AskTell(30)
    search.tell(odd, function(odd))
    for _ in range(600):
        bits = search.ask()
        search.tell(bits, function(bits))
    assert not found_terms(search.experience().findings).is_exact


def test_runs_that_end_while_probing_teach_no_exact_model():
    def dense(bits):
        return np.sin(bits @ np.linspace(0.1, 1, 20)) + 0.1 * bits.sum()

    lessons = []
    for calls in range(40, 130, 6):
        search = AskTell(20, seed=calls)
        for _ in range(calls):
            bits = search.ask()
            search.tell(bits, dense(bits))
        lessons.append(search.experience())
    bias = learn_bias(lessons)
    assert exactness(bias) == "approximate" and not bias.kinds["terms"].is_measured


def test_lessons_without_interactions_join_those_with_them():
    first = lesson(quadratic(0))
    no_terms = first._replace(findings={"terms": Terms(SIZE, [], np.zeros(0)).arrays()})
    lessons = [first, no_terms, first._replace(findings={})]
    apart = [one._replace(problem=BlackBox(size=SIZE, function=sum)) for one in lessons]
    assert learn_bias(apart).splits.models == 2


@pytest.mark.parametrize(("kept", "is_measured"), [(5, False), (SIZE, True)])
def test_exactness_stored_by_the_first_release_is_not_taken_on_trust(kept, is_measured):
    function = quadratic(1)
    data = learn_bias([lesson(function)]).to_dict()
    stored = data["kinds"]["terms"]
    del stored["measured"]
    stored["terms"] = [term for term in stored["terms"] if max(term[0]) < kept]
    bias = Bias.from_dict(data)
    assert (exactness(bias), bias.kinds["terms"].is_measured) == ("approximate", is_measured)
    result = solve(BlackBox(size=SIZE, function=function), bias=bias)
    assert result.best == pytest.approx(function(EVERY_POINT).max())

    arrays = Terms(SIZE, [(one,) for one in range(kept)], np.ones(kept)).arrays()
    terms = Terms.of_arrays(arrays | {"facts": np.array([SIZE, 1])})
    assert (terms.is_exact, terms.is_measured) == (False, is_measured)
