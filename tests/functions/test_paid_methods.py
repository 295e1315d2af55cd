from dataclasses import replace

import numpy as np
import pytest

from fca.advisor.objective import Objective
from solver.experience.bias import Experience, learn_bias
from solver.experience.methods import Lesson, PaidMethods
from solver.functions.optimiser import FunctionOptimiser
from solver.problems.generators import generate
from solver.problems.problem import BlackBox
from solver.search.run import solve
from solver.search.settings import Settings

AXES = "coordinate search"


def terraces(shift):
    """Flat at small scales, so that a descent finds nothing."""
    return Objective.within(lambda x: np.abs(np.round(50 * (x - shift))).sum(), 3, -5, 5)


def with_shares(bias, size, shares):
    paid = PaidMethods((Lesson("", size, True, shares, {}),) * 3)
    return replace(bias, kinds={**bias.kinds, "methods": paid})


def calls_by_method(result):
    return {one.method: one.work for one in result.methods}


def test_a_series_of_reals_gives_the_first_turn_to_what_paid_and_says_so():
    lessons, settings = [], Settings(max_calls=900)
    for day in range(3):
        problem = terraces(2.2 + day / 10)
        lessons.append(Experience.of(problem, solve(problem, replace(settings, seed=day))))
    bias, problem = learn_bias(lessons), terraces(3)
    paid = bias.kinds["methods"]
    best = max(paid.favours, key=paid.favours.get)
    assert best != "SLSQP" and f"more calls for {best}" in paid.describe()
    warm, cold = (solve(problem, settings, own) for own in (bias, None))
    assert (warm.stages[1].optimiser, cold.stages[1].optimiser) == (best, "SLSQP")
    assert "earlier problems" in warm.stages[1].reason
    assert warm.best == 0 and calls_by_method(warm)["SLSQP"]


def test_the_memory_of_other_reals_costs_one_call_and_changes_nothing_else():
    far = Objective.within(lambda x: ((x + 4.5) ** 2).sum(), 3, -5, 5)
    bias = learn_bias([Experience.of(far, solve(far, Settings(max_calls=60)))])
    bias = with_shares(bias, 3, {AXES: (1, 0.1), "SLSQP": (0, 0.9)})
    near = Objective.within(lambda x: ((x - 1) ** 4).sum(), 3, -5, 5)
    cold, misled = (solve(near, Settings(target=1e-6), own) for own in (None, bias))
    # The longer run may also check its best for noise once more.
    assert misled.best == cold.best and 1 <= misled.evaluations - cold.evaluations <= 2


@pytest.mark.parametrize("favoured", ["regression", "local search"])
def test_a_function_of_bits_shares_its_calls_by_what_paid(favoured):
    table = np.random.default_rng(0).random(4001)
    rough = BlackBox(size=30, function=lambda x: x.sum() + 9 * table[x @ np.arange(30) ** 3 % 4001])
    settings, names = Settings(max_calls=600), ("regression", "local search")
    lesson = Experience.of(rough, first := solve(rough, settings))
    assert {*names} <= {*first.findings["methods"]["names"]}
    bias = learn_bias([lesson._replace(findings={}, splits=None)])
    shares = {name: (float(name == favoured), 0.5) for name in names}
    plain, taught = (
        calls_by_method(solve(rough, settings, own))
        for own in (bias, with_shares(bias, 30, shares))
    )
    assert taught[favoured] > plain[favoured] and all(taught[name] for name in names)


def test_annealing_a_function_seldom_asks_for_what_it_knows(monkeypatch):
    asked, answer = [], FunctionOptimiser._value
    monkeypatch.setattr(FunctionOptimiser, "_value", lambda *own: asked.append(1) or answer(*own))
    traps = BlackBox(size=40, function=generate("trap", size=40).evaluate)
    assert solve(traps, Settings(algorithm="anneal", max_calls=3000)).evaluations == 3000
    assert len(asked) < 6000
