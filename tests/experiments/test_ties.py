"""Runs with invented times, so that what there is to find is known."""

import numpy as np
import pytest

from fca.advisor.pairs import confident_rules
from fca.advisor.recommendation import recommend
from fca.advisor.studies import Studies
from fca.advisor.winners import winners
from solver.experiments.comparison import Comparison
from solver.experiments.standings import RunGaps, first_placed, standings
from solver.search.result import TRACE, Point, Result
from solver.search.settings import Settings
from solver.store.learning import learn_from_problems
from solver.store.run_filter import RunRow
from tests.store.samples import nk


def run(seconds, evaluations, gap=0.0, seed=0, algorithm="hboa"):
    known = {"sense": "min", "algorithm": algorithm, "seed": seed, "cpu_seconds": seconds}
    row = RunRow(**dict.fromkeys(RunRow._fields) | known | {"best": gap})
    trace = np.array([Point(0, evaluations, seconds, gap, gap, 1)], TRACE)
    return RunGaps(row, trace, np.array([gap]))


def firsts(**heat):
    return set(first_placed(standings(heat)))


def test_identical_work_ties_whatever_the_clock_says():
    assert firsts(a=[run(0.002, 500)], b=[run(0.02, 500)]) == {"a", "b"}
    assert firsts(a=[run(0.002, 500)], b=[run(0.02, 501)]) == {"a"}
    assert firsts(a=[run(0.002, 500)], b=[run(0.02, 500, algorithm="ils")]) == {"a"}


def test_the_clock_s_noise_is_a_tie_and_a_miss_is_not():
    assert firsts(a=[run(1.0, 5)], b=[run(1.2, 6)], c=[run(4.0, 7)], refused=[]) == {"a", "b"}
    assert firsts(a=[run(0.0002, 5)], b=[run(0.0006, 6)]) == {"a", "b"}
    assert firsts(a=[run(4.9, 5)], b=[run(5.0, 6, gap=1.0)]) == {"a"}
    assert firsts(a=[run(5.0, 5, gap=3.0)], b=[run(5.0, 6, gap=np.inf)]) == {"a"}


@pytest.mark.parametrize("measure", ["time", "gap"])
@pytest.mark.parametrize(("factor", "least", "most"), [(1, 0, 0.1), (20, 0.9, 1)])
def test_chance_seldom_wins_and_a_real_lead_does(measure, factor, least, most):
    random = np.random.default_rng(0)

    def runs(scale):
        draws = scale * random.lognormal(0, 0.5 if measure == "time" else 0.2, 3)
        work = random.integers(10**9)
        return [run(x, work) if measure == "time" else run(5.0, work, x) for x in draws]

    decided = [len(firsts(a=runs(1), b=runs(factor))) == 1 for _ in range(300)]
    assert least <= np.mean(decided) <= most


def record(workspace, problem, bias, seed, seconds, evaluations):
    settings, best = Settings(algorithm="hboa", seed=seed), problem.optimum
    result = Result(
        **{"settings": settings, "solution": np.ones(problem.size, np.uint8), "best": best},
        **{"reached": True, "optimal": False, "ending": "target", "cpu_seconds": seconds},
        **{"evaluations": evaluations, "hc_steps": 0, "generations": 1, "population": 1},
        **{"trace": np.array([Point(0, evaluations, seconds, best, best, 1)], TRACE)},
        **{"splits": None, "violations": 0},
    )
    with workspace.runs.recording(problem, settings, bias) as run_id:
        workspace.runs.finish(run_id, result)
    return run_id


@pytest.mark.parametrize("helps", [False, True])
def test_a_bias_beats_hboa_only_by_doing_less(workspace, helps):
    learn_from_problems(workspace, "rings", [nk(50)], runs=1)
    bias, ids = workspace.biases.get("rings"), []
    for problem in map(nk, range(6)):
        for seed in range(3):
            ids.append(record(workspace, problem, None, seed, 0.009 + seed / 1e4, 900 + seed))
            ids.append(record(workspace, problem, bias, seed, 0.002, 900 + seed - 700 * helps))
    counts = [row[-2:] for row in Comparison(workspace, ids).table()[1:]]
    assert counts == ([[0, 0], [6, 0]] if helps else [[0, 6], [0, 6]])
    study = Studies(workspace).load("Bias trials").knowledge
    advice = recommend(study, {})
    conclusions = [rule.conclusion for entry in advice.ranking for rule in entry.rules]
    assert ("hboa + rings beats hboa" in conclusions) == helps
    assert ("It is a tie" in advice.summary) != helps
    assert winners(study.cases).any() == helps
    assert any("wins" in rule.conclusion[0] for rule in confident_rules(study, 1, 0.5)) == helps
