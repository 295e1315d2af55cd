from dataclasses import replace

import numpy as np
import pytest

from solver.experiments.control import best_cutoff, cutoffs_for
from solver.experiments.experiment import held_out_cutoffs, run_experiment
from solver.experiments.plan import Plan, stored_studies
from solver.experiments.report import comparing_key, learning_key
from solver.search.run import solve
from solver.search.settings import Settings
from tests.hboa.test_strengths import dense_glass
from tests.store.samples import nk


def learned(*seconds):
    return {"cutoffs": [{"cpu_seconds": one} if one else {"failure": "!"} for one in seconds]}


def test_the_cutoff_that_fails_least_and_then_is_quickest_wins():
    assert best_cutoff([learned(1, 2, 3), learned(4, 1, 3)]) == 1
    assert best_cutoff([learned(0.01, 2, 3), learned(None, 9, 3)]) == 2
    assert best_cutoff([{"failure": "no target"}]) is None


def test_a_matrix_gets_cutoffs_in_its_own_units():
    line = 10.0 * abs(np.arange(40) - np.arange(40)[:, None])
    assert cutoffs_for(replace(nk(0, 40), distances=line))[:3] == [20, 40, 80]


def test_no_instance_chooses_its_own_control(workspace):
    plan = Plan(studies=stored_studies(workspace, [nk(0), nk(1)]), folds=2)
    first, second = plan.studies[0].instances
    results = {learning_key(first): learned(1, 9), learning_key(second): learned(9, 1)}
    assert held_out_cutoffs(plan, plan.studies[0], results) == {first: 1, second: 0}


@pytest.mark.parametrize("protocol", ["paper", "default"])
def test_the_report_says_what_learning_adds_over_the_control(workspace, protocol):
    studies = stored_studies(workspace, [nk(seed) for seed in range(4)])
    plan = Plan(studies=studies, kappas=(3.0,), folds=2, runs=3, protocol=protocol)
    report = run_experiment(workspace, plan, workers=1)
    trials = [report.results[comparing_key(0, one)] for one in studies[0].instances]
    ratios = [
        trial["control"]["evaluations"] / trial["biased"][0]["evaluations"]
        for trial in trials
        if "failure" not in trial["control"]
    ]
    added = report.outcomes[0].over_control["evaluations"].value
    assert added == pytest.approx(np.exp(np.log(ratios).mean()))
    assert report.table()[-1][1].startswith("control: distance ≤")
    assert "learns nothing" in report.verdict()
    assert not run_experiment(workspace, replace(plan, control=False), workers=1).controls


def test_the_control_gets_the_biases_distance_as_well_as_the_plain_one(workspace):
    problems = [dense_glass(seed, 24) for seed in range(2)]
    problems = [replace(one, optimum=solve(one, Settings(generations=30)).best) for one in problems]
    studies = stored_studies(workspace, problems)
    plan = Plan(studies=studies, categories="strength", kappas=(None,), runs=2)
    report = run_experiment(workspace, plan, workers=1)
    tried = report.results[learning_key(studies[0].instances[0])]["cutoffs"]
    assert [one["by_strength"] for one in tried] == [False] * 4 + [True] * 4
    assert report.finished and report.controls
