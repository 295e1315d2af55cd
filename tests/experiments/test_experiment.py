import csv
import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from solver.experiments import trials
from solver.experiments.bisection import bisect
from solver.experiments.catalogue import delete_experiment, experiment_names, load_plan, load_report
from solver.experiments.experiment import held_out_biases, run_experiment
from solver.experiments.plan import Plan, Procedure, generated_studies, stored_studies
from solver.experiments.report import export_report, learning_key
from solver.operations.speedups import speedup
from solver.problems.generators import generate
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from tests.store.samples import nk


def without_timings(value):
    if isinstance(value, dict):
        # The control is chosen by CPU time.
        timed = [key for key in value if "cpu" in key or key == "control"]
        return {key: without_timings(item) for key, item in value.items() if key not in timed}
    return [without_timings(item) for item in value] if isinstance(value, list) else value


@pytest.fixture
def plan(workspace):
    studies = stored_studies(workspace, [nk(seed) for seed in range(6)])
    return Plan(studies=studies, kappas=(1.0, 5.0), folds=3, runs=3)


@given(needed=st.integers(1, 5000), guess=st.integers(2, 9000))
def test_bisection_ends_within_five_percent_and_abandons_failed_trials(needed, guess):
    attempts = []

    def attempt(population, run):
        attempts.append((population, run))
        return SimpleNamespace(reached=population >= needed or run != 2)

    found = bisect(attempt, 10, guess, 4000)
    assert all(run <= 2 for population, run in attempts if population < needed)
    assert len(attempts) == len(set(attempts))
    if needed > 4000:
        assert found is None
    else:
        assert needed <= found[0] <= max(2, 1.05 * needed)
        assert len(found[1]) == 10


def test_a_speedup_agrees_with_scipy():
    base, biased = np.random.default_rng(1).lognormal([[0.3], [0]], 0.5, (2, 25))
    test = stats.ttest_rel(np.log(base), np.log(biased))
    expected = stats.gmean(base / biased), *np.exp(test.confidence_interval()), test.pvalue
    assert speedup(base, biased) == pytest.approx(expected)
    assert speedup([4, 2], [2, 1]) == pytest.approx((2, 2, 2, 0))
    assert str(speedup([3], [2])) == "1.50"
    assert math.isnan(speedup([0, 0], [0, 0]).value)


def test_no_instance_informs_its_own_bias(workspace, plan):
    results = run_experiment(workspace, plan, workers=1).results
    (study,) = plan.studies
    folds = plan.folds_of(study)
    assert sorted(one.key for fold in folds for one in fold) == sorted(plan.instances())
    for instance, bias in held_out_biases(plan, study, results):
        others = [one for fold in folds if instance not in fold for one in fold]
        assert len(others) == 4
        taught = [results[learning_key(one)]["bias"]["kinds"]["splits"] for one in others]
        assert bias.splits.models == sum(one["models"] for one in taught)


def test_copies_count_once_and_never_train_for_themselves(workspace):
    copy = replace(nk(0), name="copy", optimum=None)
    (study,) = stored_studies(workspace, [nk(0), copy, nk(1)], training=[nk(1), nk(2)])
    assert len(study.instances) == 2
    assert [one.name for one in study.training] == [nk(2).name]
    with pytest.raises(InputError, match="two different instances"):
        stored_studies(workspace, [nk(0), copy])
    with pytest.raises(InputError, match="also tested"):
        stored_studies(workspace, [nk(0)], training=[copy])


def test_a_plan_that_cannot_work_is_refused_before_any_run(workspace):
    with pytest.raises(InputError, match="need one size"):
        Plan(studies=stored_studies(workspace, [nk(0, 30), nk(0, 40)]), per_variable=True)
    with pytest.raises(InputError, match="no distance matrix"):
        Plan(studies=generated_studies({"nk": [30]}, 2), categories="matrix")
    with pytest.raises(InputError, match="k must be below"):
        generated_studies({"nk": [30]}, 2, training_size=2)


def test_timed_runs_use_seeds_that_chose_nothing_and_both_sides_share_them(
    workspace, plan, monkeypatch
):
    seeds, run = {"bisection": set(), "timing": set()}, trials.Bench.run

    def spy(bench, purpose, side):
        result = run(bench, purpose, side)
        seeds[purpose.split()[0]].add((result.settings.seed, side.kappa))
        return result

    monkeypatch.setattr(trials.Bench, "run", spy)
    run_experiment(workspace, replace(plan, kappas=(5.0,)), workers=1)
    base, biased = ({seed for seed, own in seeds["timing"] if own == k} for k in (None, 5.0))
    assert len(base & biased) >= 6 * 3
    assert not (base | biased) & {seed for seed, _ in seeds["bisection"]}


def test_a_stopped_experiment_resumes_to_the_same_results(workspace, plan, tmp_path):
    progress, early = Progress(), []

    def stop(report):
        early.append(report)
        progress.cancel()

    with pytest.raises(Cancelled):
        run_experiment(workspace, plan, progress, stop, workers=1)
    (name,) = experiment_names(workspace)
    assert not load_report(workspace, name).finished
    assert early[0].split_shares()
    assert [outcome.compared for outcome in early[0].outcomes] == [0, 0]

    workspace.empty_trash()
    resumed = run_experiment(workspace, load_plan(workspace, name), workers=1)
    whole = run_experiment(workspace, plan, name="whole", workers=2)
    assert without_timings(resumed.results) == without_timings(whole.results)
    # Timings differ from run to run, so equal ones show that nothing was repeated.
    assert run_experiment(workspace, plan).results == resumed.results

    ((distances, shares),) = whole.split_shares().values()
    assert distances[shares.argmax()] == 1
    export_report(whole, tmp_path)
    rows = list(csv.DictReader((tmp_path / "instances.csv").read_text().splitlines()))
    base, biased = (
        [float(r["population"]) for r in rows if r["kappa"] == k] for k in ("base", "5")
    )
    expected = stats.gmean(base) / stats.gmean(biased)
    assert whole.outcomes[1].speedups["population"].value == pytest.approx(expected)

    with pytest.raises(InputError, match="exists, with other settings"):
        run_experiment(workspace, replace(plan, runs=4), name="whole")
    delete_experiment(workspace, "whole")
    assert experiment_names(workspace) == [name]


@pytest.mark.parametrize("protocol", ["paper", "default"])
def test_failures_are_shown_and_the_other_instances_still_count(workspace, protocol):
    impossible = replace(nk(9), name="impossible", optimum=1000.0)
    studies = stored_studies(workspace, [nk(0), nk(1), nk(2), impossible])
    limits = {"max_population": 400, "max_evaluations": 20_000}
    plan = Plan(studies=studies, kappas=(3.0,), runs=2, protocol=protocol, **limits)
    report = run_experiment(workspace, plan, workers=1)
    assert {failure.instance for failure in report.failures()} == {"impossible"}
    assert (report.outcomes[0].compared, report.outcomes[0].failed) == (3, 1)


def test_a_bias_transfers_to_a_larger_size_and_shrinks_the_population(workspace):
    studies = generated_studies({"nk": [60]}, count=8, training_size=40)
    plan = Plan(studies=studies, kappas=(5.0,), runs=4)
    (outcome,) = run_experiment(workspace, plan, workers=1).outcomes
    assert (outcome.study.label, outcome.compared) == ("NK 60 from NK 40", 8)
    assert outcome.speedups["population"].value > 1


def test_an_instance_without_an_optimum_gets_the_best_value_as_its_target():
    problem = generate("maxsat", 3, prove=False, size=12, ratio=8.0)
    values = [problem.evaluate(np.array([n >> bit & 1 for bit in range(12)])) for n in range(4096)]
    assert trials.find_target(problem, Procedure(), "", Progress())[0] == min(values)
