"""What a function's calls show."""

import numpy as np
import pytest

from solver.calling.callers import Call, Outcome
from solver.inspection.record import Record
from solver.inspection.runs import inspect
from solver.problems.problem import BlackBox
from solver.problems.space import Variable
from solver.problems.walsh import Terms
from solver.search.run import solve
from solver.search.settings import Settings
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace
from tests.released.conftest import second  # noqa: F401

WAYS = [{}, {"algorithm": "hboa"}, {"algorithm": "hboa", "hill_climbing": False}]
MIXED = [
    Variable("cooled"),
    Variable("policy", "choice", choices=["fifo", "lifo", "random"]),
    Variable("pumps", "integer", 1, 8),
    Variable("rate", "real", 1e-3, 10, log=True),
    Variable("idle", "real", -1, 1),
]


def searched(function, size, calls, **settings):
    problem = BlackBox(size=size, function=function)
    result = solve(problem, Settings(max_calls=calls, **settings))
    return inspect(
        Record(problem, result.settings, result.findings, result.splits, result.calls.made)
    )


def of_points(problem, points, findings=None):
    calls = [Call(point, Outcome(problem.evaluate(point))) for point in points]
    return inspect(Record(problem, Settings(), findings or {}, calls=calls))


def mixed_points(count, seed=0):
    random = np.random.default_rng(seed)
    whole = random.integers([0, 0, 1], [2, 3, 9], (count, 3))
    return np.c_[whole, 10 ** random.uniform(-3, 1, count), random.uniform(-1, 1, count)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("noise", [0, 1, 30])
def test_a_hidden_sum_of_single_variables_shows_no_link(way, noise):
    for seed in range(3):
        random = np.random.default_rng(seed)
        weights = random.exponential(size=20)

        def function(bits, random=random, weights=weights):
            return bits @ weights + noise * random.standard_t(3)

        found = searched(function, 20, 400, seed=seed, **way)
        assert found.levels() == [] and found.effects.terms == []
        if not noise:
            assert found.effects.slopes == pytest.approx(weights, abs=1e-4)
        assert not (noise and found.effects.is_exact)


def test_a_hidden_trap_shows_its_blocks_exactly_from_the_workspace(tmp_path):
    def trap(bits):
        ones = bits.reshape(4, 5).sum(axis=0)
        return np.where(ones == 4, 4, 3 - ones).sum()

    with Workspace(tmp_path / "runs.db") as workspace:
        run_id = solve_and_record(workspace, BlackBox(size=20, function=trap)).id
        found = inspect(Record.stored(workspace, run_id))
    assert found.levels() == [[[str(at) for at in range(first, 20, 5)] for first in range(5)]]
    assert found.effects.is_exact and found.histogram.shares()[0] > 0


def test_terms_that_miss_the_calls_are_not_called_exact():
    problem = BlackBox(size=8, function=lambda bits: np.sqrt(bits @ np.arange(8)))
    claimed = Terms(8, [(0,), (1, 2)], np.ones(2), is_exact=True)
    points = np.random.default_rng(0).integers(2, size=(60, 8), dtype=np.uint8)
    found = of_points(problem, points, {"terms": claimed.arrays()})
    assert not found.effects.is_exact and "approximate" in found.notes[1]


def test_choices_integers_and_reals_get_effects_in_their_own_values():
    def cost(x):
        own = {"fifo": 0, "lifo": 4, "random": 1}[x["policy"]] + (np.log10(x["rate"]) + 1) ** 2
        return own + (2 * x["cooled"] - 1) * (x["pumps"] - 4.5)

    found = of_points(BlackBox(function=cost, variables=MIXED), mixed_points(150))
    shown = found.to_json()
    assert shown["levels"] == [[["cooled", "pumps"]]]
    assert dict(shown["effects"]["policy"]) == pytest.approx(
        {"fifo": -5 / 3, "lifo": 7 / 3, "random": -2 / 3}, abs=1e-3
    )
    assert min(shown["effects"]["rate"], key=lambda pair: pair[1])[0] == pytest.approx(0.1)
    variances = np.array([5.25 / 2, 26 / 9, 5.25 / 2, np.var(np.linspace(-2, 2, 33) ** 2), 0])
    assert list(shown["importance"].values()) == pytest.approx(
        variances / variances.sum(), abs=1e-3
    )
    assert shown["held_out"]["explained"] > 0.999


@pytest.mark.parametrize("seed", range(5))
def test_rough_effects_that_only_add_show_no_interaction(seed):
    def cost(x):
        return abs(x["idle"]) + np.sin(9 * np.log(x["rate"])) + x["pumps"] % 3 + len(x["policy"])

    assert (
        of_points(BlackBox(function=cost, variables=MIXED), mixed_points(120, seed)).levels() == []
    )


def test_near_copies_do_not_flatter_the_accuracy():
    """Ten places are called 30 times each with tiny changes, and each has an unrelated value."""
    random, scores = np.random.default_rng(0), []
    for _ in range(5):
        centres, heights = random.integers(2, size=(10, 60), dtype=np.uint8), random.normal(size=10)
        points = centres.repeat(30, axis=0) ^ (random.random((300, 60)) < 0.02)
        calls = list(map(Call, points, map(Outcome, heights.repeat(30).tolist())))
        found = inspect(Record(BlackBox(size=60, function=sum), Settings(), calls=calls))
        scores.append(found.effects.accuracy.explained)
    assert np.mean(scores) < 0.2


@pytest.mark.parametrize(
    "values", [[], [1.0], [2.0] * 20, [np.nan, np.inf] * 10, [1e300, -1e300] * 10, list(range(9))]
)
def test_few_equal_failed_or_vast_values_are_no_fault(values):
    points = np.random.default_rng(0).integers(2, size=(len(values), 6), dtype=np.uint8)
    calls = list(map(Call, points, map(Outcome, values)))
    shown = inspect(Record(BlackBox(size=6, function=sum), Settings(), calls=calls)).to_json()
    assert shown["levels"] == [] and not shown["exact"] and shown["notes"]
    assert np.isfinite(list(shown["importance"].values())).all()


def test_the_runs_of_the_last_release_open_with_what_they_have(second):  # noqa: F811
    for row in second.runs.find():
        shown = inspect(Record.stored(second, row.id)).to_json()
        assert sum(shown["importance"].values()) == pytest.approx(1) and shown["notes"]
        if row.algorithm == "hboa" and row.models:
            assert shown["links"] > 0


def test_a_few_disastrous_calls_do_not_hide_the_effects():
    points, problem = mixed_points(150), BlackBox(function=sum, variables=MIXED, sense="min")
    values = points[:, 2] + 1e4 * (np.arange(150) % 50 == 7)
    found = inspect(
        Record(problem, Settings(), calls=list(map(Call, points, map(Outcome, values))))
    )
    assert found.effects.cap == 8 and found.to_json()["importance"]["pumps"] > 0.9
    assert found.levels() == [] and not found.effects.is_exact


def test_the_default_search_shows_the_blocks_of_hiff_as_they_merge():
    order, widths = np.random.default_rng(0).permutation(32), [2, 4, 8, 16, 32]

    def hiff(bits):
        return sum(w * np.sum(bits[order].reshape(-1, w).sum(axis=1) % w == 0) for w in widths)

    blocks = {frozenset(map(str, one)) for width in widths for one in order.reshape(-1, width)}
    true = others = 0
    for seed in range(3):
        found = searched(hiff, 32, 2000, seed=seed)
        groups = {frozenset(group) for level in found.levels() for group in level}
        true, others = true + len(groups & blocks), others + len(groups - blocks)
        depths = [len(found.hierarchy_at(moment)) for moment in range(len(found.moments))]
        assert depths[0] < depths[-1] == len(found.hierarchy)
    assert true >= 3 * 22 and others <= 4


@pytest.mark.parametrize("seed", range(4))
def test_pure_noise_shows_no_effect(seed):
    random = np.random.default_rng(seed)
    problem = BlackBox(function=lambda _: random.standard_t(3), variables=MIXED)
    for found in (
        of_points(problem, mixed_points(80, seed)),
        searched(problem.function, 20, 200, seed=seed),
    ):
        assert not found.effects.importance.any() and found.levels() == []
        assert found.notes[0].endswith("no variable's effect beats chance.")


def test_effects_stay_where_calls_were_made_and_say_if_they_are_unsure():
    random, points = np.random.default_rng(0), mixed_points(300)
    points = points[(points[:, 2] <= 4) & (points[:, 1] < 2)]
    problem = BlackBox(function=lambda x: 10 * x["pumps"] + random.normal(), variables=MIXED)
    found = of_points(problem, points)
    shown = found.to_json()
    assert dict(shown["effects"]["pumps"]) == pytest.approx({1: -15, 2: -5, 3: 5, 4: 15}, abs=0.5)
    assert list(dict(shown["effects"]["policy"])) == ["fifo", "lifo"]
    assert {"cooled", "policy"} <= set(shown["unsure"]) and "pumps" not in shown["unsure"]
    assert found.effects.words(0).startswith("unsure: ")
