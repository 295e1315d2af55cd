import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from fca import bias_rules, choose, try_bias
from fca.advisor.discrete import choice
from fca.advisor.discrete.bias_rules import learn_rules
from fca.advisor.discrete.bias_study import bias_context
from fca.advisor.discrete.bias_trials import Setting, Trial, stored_trials
from fca.advisor.discrete.records import RACED
from fca.advisor.studies import Studies
from solver.experiments.catalogue import register, saved_results
from solver.experiments.plan import Plan, generated_studies
from solver.experiments.report import comparing_key
from solver.problems.generators import generate
from solver.problems.problem import BlackBox
from solver.problems.readers import save_problem
from solver.runtime.errors import InputError
from solver.search.run import completed, solve
from solver.search.settings import Settings
from solver.store.learning import extend_bias, learn_from_problems, learn_from_runs
from solver.store.solving import solve_and_record


def nk(seed, size=24):
    return generate("nk", size=size, k=3, seed=seed)


def store(workspace, problem, seconds, bias=None, work=None, **options):
    """A real run, stored with a cost of the test's choosing."""
    bias = bias and workspace.biases.get(bias)
    settings = completed(Settings(**options), problem, bias)
    result = solve(problem, settings, bias)
    result.trace["cpu_seconds"] = seconds
    result.trace["evaluations"] = work or 1000 * seconds
    result.trace["generation"] = 1
    with workspace.runs.recording(problem, settings, bias) as run_id:
        workspace.runs.finish(run_id, replace(result, cpu_seconds=seconds))
    return run_id


def pair_up(workspace, speedup, problems=None, bias="rings", work=None, kappa=None, **options):
    for at, problem in enumerate(problems or map(nk, range(10, 15))):
        store(workspace, problem, 1, work=work, **options)
        store(workspace, problem, (1 + at / 50) / speedup, bias, work, kappa=kappa, **options)


@pytest.fixture
def rank(monkeypatch):
    """Replaces the shipped races by one with these seconds."""

    def with_times(**times):
        record = ("taught", 40, 1, 1, 1, 1, 1, 0, 0, *(times.get(name, 999) for name in RACED))
        monkeypatch.setattr(choice, "shipped_records", lambda: (record,))
        choice._learned.cache_clear()

    with_times(hybrid=1)
    yield with_times
    choice._learned.cache_clear()


@pytest.fixture
def workspace(workspace, rank):
    learn_from_problems(workspace, "rings", [nk(1, 40)], Settings(algorithm="hboa"), runs=2)
    return workspace


def made_up(gains, sizes, random, kappa=None):
    setting = Setting("b", "hybrid", kappa, "nk")
    return [
        Trial(setting, at, str(at), (size, *random.random(7)), 1, gain, abs(gain) < 0.5)
        for at, (gain, size) in enumerate(zip(gains, sizes, strict=True))
    ]


def test_noise_seldom_gives_a_rule_however_many_strengths_and_thresholds_are_tried():
    random, ruled = np.random.default_rng(0), 0
    for _ in range(100):
        sizes = random.integers(50, 500, 16)
        trials = [
            one for k in (1, 3, 5) for one in made_up(random.normal(0, 0.5, 16), sizes, random, k)
        ]
        ruled += any(rule.verdict != "no clear effect" for rule in learn_rules(trials))
    assert ruled <= 8


def test_the_feature_that_decides_is_found_with_the_interval_of_students_test():
    random = np.random.default_rng(1)
    sizes = np.arange(20, 420, 20)
    gains = np.where(sizes > 210, 1.0, -0.8) + random.normal(0, 0.2, 20)
    helps, hurts = learn_rules(made_up(gains, sizes, random))
    assert (helps.verdict, helps.premise) == ("helps", ("family is nk", "size is at least 210"))
    assert (hurts.verdict, hurts.premise[1]) == ("hurts", "size is at most 210")
    interval = np.exp(ttest_1samp(gains[10:], 0).confidence_interval())
    assert helps.speedup[1:3] == pytest.approx(interval)
    context = bias_context([helps, hurts])
    large, helped = (context.attributes.index(x) for x in ("size is at least 210", "it helps"))
    assert (context.incidence[:, large] == context.incidence[:, helped]).all()


def test_auto_uses_a_bias_at_its_best_strength_only_where_it_has_helped(workspace):
    untried = choose(nk(99), workspace)
    assert untried.bias is None and "too few paired runs" in untried.reason
    pair_up(workspace, 2.5, kappa=1.5)
    pair_up(workspace, 4, kappa=2.5)
    glasses = [generate("spinglass", side=5, seed=seed) for seed in range(6)]
    pair_up(workspace, 1 / 3, glasses[1:])
    chosen = choose(nk(99), workspace)
    assert (chosen.algorithm, chosen.bias, chosen.kappa) == ("hybrid", "rings", 2.5)
    assert str(bias_rules(workspace, "rings")[0]) in chosen.reason
    harmed = choose(glasses[0], workspace)
    assert harmed.bias is None and "times as slow" in harmed.reason
    assert "times as slow" in choose(glasses[0], workspace, "rings").reason
    for unlike in (nk(99, 60), replace(nk(99), family="other")):
        assert choose(unlike, workspace).bias is None


def test_a_bias_must_outweigh_a_faster_algorithm(workspace, rank):
    pair_up(workspace, 4)
    rank(anneal=1, hybrid=3)
    assert choose(nk(99), workspace).bias == "rings"
    rank(anneal=1, hybrid=30)
    chosen = choose(nk(99), workspace)
    assert (chosen.algorithm, chosen.bias) == ("anneal", None) and "overtake" in chosen.reason


@pytest.mark.parametrize(("speedup", "work"), [(3, 77), (1.3, None)], ids=["same work", "noise"])
def test_ties_give_no_rule_and_no_bias(workspace, speedup, work):
    pair_up(workspace, speedup, work=work)
    (rule,) = bias_rules(workspace)
    assert (rule.verdict, rule.counts) == ("no clear effect", {"ties": 5})
    assert choose(nk(99), workspace).bias is None
    assert len({*Studies(workspace).load("Bias trials").knowledge.cases.losses.ravel()}) == 1


def test_a_bias_that_changes_nothing_ties_in_real_runs(workspace):
    """Its split counts are of no use to a run that ends in its first population."""
    tiny = [generate("nk", size=6, k=1, seed=seed) for seed in range(5)]
    (rule,) = try_bias(workspace, "rings", tiny, algorithm="paper", runs=2)
    assert (rule.verdict, rule.speedup.value, rule.counts) == ("no clear effect", 1, {"ties": 5})


def test_only_like_is_compared_with_like(workspace):
    problem = nk(10)
    store(workspace, problem, 0.1, "rings")
    for unlike in (
        {"algorithm": "hboa"},
        {"time_limit": 3},
        {"target": 1},
        {"start": "0" * problem.size},
    ):
        store(workspace, problem, 1, **unlike)
    store(workspace, problem, 0.1, "rings", start="0" * problem.size)
    pair_up(workspace, 5, [replace(problem, held={"0": 1}, optimum=None)], generations=2)
    assert not stored_trials(workspace)
    store(workspace, problem, 1, seed=5)
    (trial,) = stored_trials(workspace)
    assert trial.gain == pytest.approx(math.log(10), abs=0.01) and not trial.is_tie
    assert "too early to say" in str(*bias_rules(workspace))


def test_what_a_bias_had_seen_is_no_evidence_for_it(workspace):
    problems = [nk(seed) for seed in range(10, 19)]
    extend_bias(workspace, "rings", [store(workspace, problem, 1) for problem in problems[:8]])
    pair_up(workspace, 5, problems)
    assert [trial.instance for trial in stored_trials(workspace)] == [problems[8].name]
    workspace.biases.add("imported", workspace.biases.get("rings"))
    workspace.biases.delete("rings")
    assert problems[7].name not in [trial.instance for trial in stored_trials(workspace)]


def test_evidence_follows_a_bias_and_not_its_name(workspace):
    pair_up(workspace, 4)
    workspace.biases.rename("rings", "hoops")
    learn_from_problems(workspace, "rings", [nk(2, 40)], runs=1)
    assert not bias_rules(workspace, "rings")
    extend_bias(workspace, "rings", [store(workspace, nk(3), 1)])
    assert choose(nk(99), workspace).bias == "hoops"


@pytest.mark.parametrize(("speedup", "bias"), [(4, "week"), (1, None)])
def test_pairs_decide_on_remembered_solutions_and_say_nothing_of_other_instances(
    workspace, speedup, bias
):
    old = nk(5)
    learn_from_runs(workspace, "week", [store(workspace, old, 1)])

    def changed(step):
        values = old.tables.values.copy()
        values[step] += 0.01
        return replace(old, tables=replace(old.tables, values=values), optimum=None)

    def with_optimum(problem):
        return replace(problem, optimum=solve(problem, Settings(algorithm="exact")).best)

    *weeks, last = (with_optimum(changed(step)) for step in range(6))
    assert choose(last, workspace).bias == "week"
    pair_up(workspace, speedup, weeks, "week")
    assert (choose(last, workspace).bias, choose(nk(99), workspace).bias) == (bias, None)


@pytest.mark.parametrize(("protocol", "bias"), [("default", "rings"), ("paper", None)])
def test_an_experiment_speaks_for_biases_made_alike_if_it_ran_as_auto_does(
    workspace, protocol, bias
):
    plan = Plan(studies=generated_studies({"nk": [30]}, 5), kappas=(1, 3), protocol=protocol)
    results = saved_results(workspace, register(workspace, plan))
    for at, instance in enumerate(plan.studies[0].instances):
        base, *biased = ({"cpu_seconds": s, "evaluations": s} for s in (9 + at, 4, 2))
        results[comparing_key(0, instance)] = {"base": base, "biased": biased}
    assert [rule.setting.kappa for rule in bias_rules(workspace, "rings")] == [3, 1]
    chosen = choose(generate("nk", size=30, k=5, seed=99), workspace)
    assert (chosen.bias, chosen.kappa) == (bias, bias and 3)


def test_a_function_is_judged_by_its_calls(workspace):
    def function(number):
        weights = np.random.default_rng(0).normal(size=40) * (1 + number / 100)
        return BlackBox(size=40, function=lambda x: weights @ x, identity=str(number))

    settings = Settings(max_calls=400)
    learn_from_runs(workspace, "sums", [solve_and_record(workspace, function(0), settings).id])
    for number in range(1, 6):
        problem = function(number)
        best = sum(max(problem.evaluate(bit), 0) for bit in np.eye(40))
        goal = replace(settings, target=best - 1e-6, seed=number)
        (rule,) = try_bias(workspace, "sums", [problem], goal, runs=1)
    assert rule.verdict == "helps" and "in calls" in str(rule)
    assert choose(function(9), workspace).bias == "sums"


def test_commands_test_a_bias_give_its_rules_and_obey_them(workspace, cli, tmp_path):
    assert "advise biases NAME --test" in cli("advise", "biases").output
    with pytest.raises(InputError, match="no stored instance is new"):
        try_bias(workspace, "rings")
    cli("advise", "biases", "rings", "--test", "--kappa", "-1", status=2)
    save_problem(nk(99, 90), large := tmp_path / "large.json")
    cli("solve", large, "--algorithm", "hboa")
    tried = cli("advise", "biases", "rings", "--test", "--kappa", "auto,2", "--runs", 1, "--json")
    assert {(one["kappa"], one["verdict"]) for one in tried.records} == {
        (kappa, "too few instances") for kappa in (None, 2)
    }
    pair_up(workspace, 4, kappa=2.5)
    rule, *_ = cli("advise", "biases", "--json", "--out", tmp_path / "trials.cxt").records
    assert (rule["verdict"], rule["kappa"], rule["helps"]) == ("helps", 2.5, 5)
    assert cli("lattice", tmp_path / "trials.cxt", "--json").records[0]["objects"] == 7
    assert "Hybrid + rings" in cli("advise", "rules", "--study", "Bias trials").output
    save_problem(nk(99), path := tmp_path / "new.json")
    learn_from_problems(workspace, "mine", [nk(2, 40)], Settings(algorithm="hboa"), runs=1)
    for words, used in ([], ("rings", 2.5)), (["--bias", "mine", "--kappa", 7], ("mine", 7)):
        (record,) = cli("solve", path, "--algorithm", "auto", "--json", *words).records
        row = workspace.runs.row(record["run"])
        assert (row.bias, row.kappa) == used and record["bias"] == used[0]
