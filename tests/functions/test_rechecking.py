"""Stored calls are checked before they are trusted, and a best value before it is reported."""

import math

import numpy as np
import pytest
from scipy.optimize import rosen

from fca import Objective, minimise
from solver import BlackBox, Progress, Settings, Workspace, solve
from solver.store.solving import replay, solve_and_record

WEIGHTS = np.array([3, -5, 8, -2, 7, -9, 4, -6, 10, -1, 6, -4])


@pytest.fixture
def workspace():
    with Workspace() as opened:
        yield opened


class Outside:
    """A function of something that no digest can see."""

    def __init__(self, function):
        self.function, self.calls, self.progress, self.stop_at = function, 0, Progress(), None

    def __call__(self, point):
        self.calls += 1
        if self.calls == self.stop_at:
            self.progress.cancel()
        return self.function(point)

    def __reduce__(self):
        return str, ("always the same",)


def with_noise(function, size, seed):
    random = np.random.default_rng(seed)
    return lambda point: function(point) + size * random.normal()


@pytest.mark.parametrize(
    "later",
    [
        lambda x: ((x + 3) ** 2).sum(),
        lambda x: ((x - 1) ** 2).sum() + 1e-3,
        # Only near the old best does it differ.
        lambda x: max(((x - 1) ** 2).sum(), 0.5),
    ],
)
def test_a_changed_function_of_reals_starts_afresh_within_its_budget(workspace, later):
    function = Outside(lambda x: ((x - 1) ** 2).sum())
    objective = Objective.within(function, 2)
    first = minimise(objective, budget=100, workspace=workspace)
    assert not minimise(objective, budget=100, workspace=workspace).notes
    earlier, function.function, function.calls = function.function, later, 0
    second = minimise(objective, budget=100, workspace=workspace)
    assert second.reused == 0 and function.calls == second.evaluations <= 100
    assert second.best == later(second.point) <= min(later(first.point), 0.5)
    assert "has changed" in second.notes[0] and "noisy" not in " ".join(second.notes)
    function.function = earlier
    assert minimise(objective, budget=100, workspace=workspace).reused == 100


@pytest.mark.parametrize("noise", [0, 2])
@pytest.mark.parametrize("has_changed", [False, True])
def test_a_stopped_run_goes_on_only_if_the_function_is_the_same(workspace, noise, has_changed):
    function = Outside(with_noise(lambda bits: 20 * math.sin(bits @ WEIGHTS), noise, 1))
    problem, settings = BlackBox(size=12, function=function), Settings(max_calls=200)
    function.stop_at = 90
    solve_and_record(workspace, problem, settings, progress=function.progress)
    if has_changed:
        function.function = with_noise(lambda bits: 100 + bits @ WEIGHTS, noise, 2)
    result = solve_and_record(workspace, problem, settings).result
    assert result.reused == (0 if has_changed else 90) and result.evaluations <= 200
    assert ("has changed" in " ".join(result.notes)) == has_changed
    assert ("noisy" in " ".join(result.notes)) == bool(noise)


def test_a_function_that_is_down_loses_no_stored_call(workspace):
    function = Outside(rosen)
    objective = Objective.within(function, 2)
    minimise(objective, budget=60, workspace=workspace)
    for _ in range(3):
        function.function = lambda x: 1 / 0
        with pytest.raises(ZeroDivisionError):
            minimise(objective, budget=90, workspace=workspace)
    function.function = rosen
    assert minimise(objective, budget=90, workspace=workspace).reused >= 59


@pytest.mark.parametrize("algorithm", ["surrogate", "ils"])
@pytest.mark.parametrize("budget", [30, 300])
def test_luck_is_not_reported_as_a_result_on_bits(algorithm, budget):
    errors = []
    for seed in range(12):
        function = Outside(with_noise(lambda bits: bits @ WEIGHTS, 10, seed))
        settings = Settings(algorithm=algorithm, max_calls=budget, seed=seed)
        result = solve(BlackBox(size=12, function=function), settings)
        assert "is noisy" in result.notes[0] and function.calls == result.evaluations <= budget
        errors.append(result.best - result.solution @ WEIGHTS)
    # The luckiest of 30 calls is some 15 too high.
    assert abs(np.mean(errors)) < (8 if budget == 30 else 2.5)


def test_luck_is_not_reported_as_a_result_on_reals():
    errors, reached = [], []
    for seed in range(6):
        function = with_noise(lambda x: ((x - 1) ** 2).sum(), 1, seed)
        result = minimise(Objective.within(function, 3), budget=300, seed=seed)
        reached.append(((result.point - 1) ** 2).sum())
        errors.append(result.best - reached[-1])
        assert "is noisy" in result.notes[0] and "standard error" in result.notes[1]
    assert abs(np.mean(errors)) < 0.4 and np.median(reached) < 1


def test_a_lucky_call_does_not_reach_a_target():
    for seed in range(5):
        problem = BlackBox(size=12, function=with_noise(lambda bits: bits @ WEIGHTS, 10, seed))
        result = solve(problem, Settings(target=55, max_calls=400, seed=seed))
        assert not result.reached and result.ending == "budget"


def test_rounding_is_no_noise():
    random = np.random.default_rng(0)
    function = lambda x: sum(random.permutation([*(x - 1) ** 2, 1e3, 0.1]))  # noqa: E731
    assert not minimise(Objective.within(function, 4), budget=200).notes


def test_points_without_a_value_are_no_run_of_failures():
    function = Outside(
        lambda x: math.nan if 5 < function.calls < 30 else 1 / (function.calls != 30)
    )
    result = minimise(Objective.within(function, 2), "CMA-ES", 100)
    assert (result.ending, result.evaluations, result.failures) == ("budget", 100, 1)


def test_a_run_is_replayed_from_its_stored_calls(workspace):
    function = Outside(lambda bits: math.sin(bits @ WEIGHTS))
    run = solve_and_record(workspace, BlackBox(size=12, function=function), Settings(max_calls=80))
    again = replay(workspace, run.id)
    assert (again.bits, again.evaluations, function.calls) == (run.result.bits, 80, 80)


def test_a_larger_budget_reuses_every_call_of_a_smaller(workspace):
    objective = Objective.within(rosen, 3)
    runs = [minimise(objective, budget=b, workspace=workspace) for b in (50, 80, 80, 120)]
    assert [(run.reused, run.evaluations) for run in runs[1:]] == [(50, 80), (80, 80), (80, 120)]


@pytest.mark.parametrize("stop_at", [15, 60])
def test_a_stopped_minimisation_of_a_noisy_function_goes_on(workspace, stop_at):
    function = Outside(with_noise(lambda x: ((x - 1) ** 2).sum(), 0.5, 1))
    objective, function.stop_at = Objective.within(function, 3), stop_at
    minimise(objective, budget=100, progress=function.progress, workspace=workspace)
    result = minimise(objective, budget=100, workspace=workspace)
    assert (result.reused, result.evaluations) == (stop_at, 100)
    assert "noisy" in result.notes[0]
    assert minimise(objective, budget=100, workspace=workspace).reused == 0


def test_a_stopped_run_is_replayed_without_a_check_that_it_never_made(workspace):
    function = Outside(lambda bits: math.sin(bits @ WEIGHTS))
    problem, function.stop_at = BlackBox(size=12, function=function), 15
    run = solve_and_record(workspace, problem, Settings(max_calls=50), progress=function.progress)
    assert replay(workspace, run.id).best == run.result.best
