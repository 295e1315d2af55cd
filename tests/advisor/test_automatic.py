"""The automatic run: its probes, its rules, and what a workspace keeps of it."""

import itertools
import math
import threading

import numpy as np
import pytest
from scipy.optimize import rosen

from fca.advisor.estimation import estimate_features
from fca.advisor.objective import Objective
from fca.advisor.optimisers.automatic.mixtures import FAMILIES, training_function
from fca.advisor.optimisers.automatic.steering import SwitchingRules, shipped_turns
from fca.advisor.optimisers.automatic.training import measure_turns
from fca.advisor.optimisers.run import minimise
from solver.continuous.portfolio import (
    FEATURES,
    RememberingEvaluator,
    SearchState,
)
from solver.runtime.progress import Cancelled, Progress


def rastrigin(x):
    return np.sum((x - 1.3) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - 1.3)))


def tilted_bowl(x):
    return np.sum(np.cumsum(x - 1) ** 2)


class Logged:
    """A function that lists its calls. What it holds is not part of its identity."""

    def __init__(self, function, when=lambda count: None):
        self.function, self.when, self.points = function, when, []

    def __call__(self, point):
        self.points.append(tuple(point))
        self.when(len(self.points))
        return self.function(point)

    def __reduce__(self):
        return str, (self.function.__name__,)


# The stored points that are called again before any is trusted.
RECHECKED = 4


def gains(result):
    values = np.unique(-result.trace["best"])
    return list(-values)


def probed(function):
    objective, progress = Objective.within(function, 4), Progress()
    with np.errstate(all="ignore"):
        evaluator = RememberingEvaluator.direct(objective, 1000, -math.inf, progress)
        state = SearchState(evaluator, np.random.default_rng(0), 1000)
    assert evaluator.evaluations <= 2 * 4 + 8
    return dict(zip(FEATURES, state.features(1000), strict=True))


def test_probes_tell_separable_from_coupled_and_smooth_from_rough():
    bumpy, smooth = probed(rastrigin), probed(tilted_bowl)
    assert bumpy["interaction"] == 0 and smooth["interaction"] > 0.01
    assert bumpy["bumpiness"] > 0.5 and smooth["bumpiness"] < 0.01
    assert probed(lambda x: tilted_bowl(x) if x.sum() < 1 else 1e12)["interaction"] > 0.01
    assert probed(lambda x: np.round(x - 1) @ np.round(x - 1))["flat_share"] >= 0.6
    assert probed(lambda x: 1e6 * rastrigin(x) + 7)["axis_scaling"] == bumpy["axis_scaling"]


def test_eighty_calls_are_enough_for_a_smooth_bowl():
    assert minimise(Objective.within(tilted_bowl, 4), budget=80).best < 1e-10


def test_a_separable_function_gets_coordinate_search_and_a_reason():
    result = minimise(Objective.within(rastrigin, 6), budget=1200, target=1e-9)
    assert result.reached and result.found_by == "coordinate search"
    assert result.stages[0].optimiser == "probes" and "It holds in" in result.stages[1].reason


def test_it_switches_in_mid_run_and_calls_no_point_twice():
    function = Logged(rosen)
    result = minimise(Objective.within(function, 2), budget=500)
    assert len({stage.optimiser for stage in result.stages}) > 2 and result.best < 1e-12
    assert len(set(function.points)) >= 0.98 * len(function.points) and result.evaluations == 500


@pytest.mark.parametrize("budget", [1, 2, 7, 30])
@pytest.mark.parametrize("dimension", [1, 150])
def test_any_budget_is_kept_and_the_start_is_called_first(budget, dimension):
    function = Logged(tilted_bowl)
    minimise(Objective.within(function, dimension, 0, 0.7, start=0.1), budget=budget)
    assert len(function.points) == budget and set(function.points[0]) == {0.1}


@pytest.mark.parametrize("seed", range(8))
def test_a_minimum_beside_an_undefined_region_is_found(seed):
    objective = Objective.within(lambda x: math.log(x[0] * x[1]) ** 2 + (x[1] - 2) ** 2, 2)
    result = minimise(objective, budget=1000, target=1e-8, seed=seed)
    assert result.reached and "math domain error" in result.calls.errors[-1].outcome.cause


def test_the_rules_gain_on_families_that_they_have_not_seen_and_follow_the_budget():
    turns, families = shipped_turns()
    assert len(set(turns.groups)) >= 200
    held = families < 3
    expected = SwitchingRules(turns.take(~held)).expected_gains(turns.positions[held])
    chosen = np.where(turns.was_run[held], expected, -np.inf).argmax(axis=1)
    assert -turns.losses[held][np.arange(held.sum()), chosen].mean() > 0.5
    is_short = turns.positions[held, 1] <= 20
    shares = [np.bincount(chosen[rows], minlength=5) / rows.sum() for rows in (is_short, ~is_short)]
    assert np.abs(shares[0] - shares[1]).sum() > 0.1


def test_mixtures_keep_to_one_family_and_have_the_stated_minimum():
    assert sorted(sum(FAMILIES, ())) == list(range(1, 25))
    for number in range(24):
        objective, minimum, family = training_function(number)
        parts = [int(word[1:]) for word in objective.name.split() if word[0] == "f"]
        assert set(parts) <= set(FAMILIES[family])
        points = np.random.default_rng(0).uniform(-5, 5, (20, objective.size))
        assert min(map(objective.function, points)) > minimum


def test_the_shipped_turns_can_be_regenerated():
    """Later turns follow the rounding of the machine, so only the first is compared."""
    turns, _ = shipped_turns()
    first = measure_turns(13, Progress())[0]
    assert first[2 : 2 + len(FEATURES)] == turns.positions[turns.groups == first[1]][0].tolist()


def test_a_stopped_run_resumes_and_a_larger_budget_carries_on(workspace):
    progress = Progress()
    function = Logged(rosen, lambda count: count == 70 and progress.cancel())
    objective = Objective.within(function, 3)
    assert minimise(objective, budget=150, progress=progress, workspace=workspace).stopped
    resumed = minimise(objective, budget=150, workspace=workspace)
    assert (resumed.reused, len(function.points)) == (70, 150 + RECHECKED)
    assert gains(resumed) == gains(minimise(Objective.within(rosen, 3), budget=150))
    longer = minimise(objective, budget=400, workspace=workspace)
    assert longer.reused >= 149 and gains(longer)[: len(gains(resumed))] == gains(resumed)
    assert workspace.runs.find()[0].best == longer.best and workspace.runs.count() == 3
    shorter = minimise(objective, budget=50, workspace=workspace)
    assert shorter.evaluations == 50 and shorter.best >= resumed.best
    assert minimise(objective, budget=20, workspace=workspace, noisy=True).reused == 0


def test_repeated_failure_ends_the_run_with_its_best_and_is_tried_again(workspace):
    is_down = [True]
    function = Logged(rosen, lambda count: count >= 70 and is_down[0] and 1 / 0)
    objective = Objective.within(function, 3)
    result = minimise(objective, budget=150, workspace=workspace)
    assert (result.ending, result.failures) == ("failures", 20)
    assert "ZeroDivisionError" in result.calls.errors[-1].outcome.failure
    assert result.best == min(map(rosen, function.points[:69]))
    is_down[0] = False
    result = minimise(objective, budget=150, workspace=workspace)
    assert (result.reused, result.failures, result.evaluations) == (69, 0, 150)


def test_a_stopped_estimate_keeps_its_samples(workspace):
    progress = Progress()
    function = Logged(tilted_bowl, lambda count: count == 120 and progress.cancel())
    objective = Objective.within(function, 3)
    with pytest.raises(Cancelled):
        estimate_features(objective, 200, progress=progress, workspace=workspace)
    assert estimate_features(objective, 200, workspace=workspace).values["separability"] == "none"
    assert len(function.points) == 200 + RECHECKED + 1


def test_workers_call_the_screened_population_together():
    together = threading.Barrier(4, timeout=20)

    calls = itertools.count()

    def function(x):
        # The last of the budget is a smaller batch, and the check of the best.
        if next(calls) < 44:
            together.wait()
        return tilted_bowl(x)

    result = minimise(Objective.within(function, 3), "lq-CMA", 48, workers=4)
    assert result.failures == 0 and result.best < 1e-8


def test_the_global_random_numbers_are_left_alone():
    np.random.seed(1)
    minimise(Objective.within(rosen, 2), "CMA-ES", 60)
    assert np.random.random() == np.random.RandomState(1).random_sample()
