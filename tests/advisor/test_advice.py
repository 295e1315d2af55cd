import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.evaluation import CrossValidation, evaluate
from fca.advisor.features import Feature, FeatureTable
from fca.advisor.knowledge import (
    Knowledge,
    built_in_table,
    load_knowledge,
)
from fca.advisor.pairs import pair_context
from fca.advisor.performance.library import Library
from fca.advisor.recommendation import recommend
from fca.advisor.studies import read_study
from fca.advisor.trees import grow_trees
from fca.advisor.winners import winner_context
from solver.experiments.performance import merge
from solver.runtime.errors import InputError
from tests.advisor.conftest import BUMPY, table_of

CLASSIC = (
    "BIPOP-CMA-ES,CMA-ESPLUSSEL,PSO,PSO-BFGS,simplex,BFGS,NEWUOA,NELDERDOERR,MCS,DIRECT,DE,LSstep"
)


def test_a_planted_rule_is_found_and_put_in_words(planted):
    advice = recommend(planted, {"Bumpy": "No"}, 5)
    assert (advice.best, advice.single_best, advice.thin) == ("Climber", "Swarm", False)
    assert [kind.name for kind in advice.kinds] == ["local"]
    rule = advice.ranking[0].rules[0]
    assert rule.text == "If it lacks “bumpy”, then Climber beats Swarm."
    assert (rule.support, rule.confidence) == (12, 1)


def test_counterexamples_are_named(planted):
    only_bumpy = replace(planted, features=planted.features.only(["bumpy"]))
    rule = recommend(only_bumpy, {"bumpy": "yes"}).ranking[0].rules[0]
    assert rule.conclusion == "Swarm beats Random"
    assert rule.counterexamples == ("f12 Bent cigar in 2-D", "f12 Bent cigar in 5-D")
    assert rule.confidence == rule.support / (rule.support + 2)


def test_rules_speak_only_of_stated_features():
    advice = recommend(Knowledge(built_in_table()), {"separability": "high"})
    premises = {part for entry in advice.ranking for rule in entry.rules for part in rule.premise}
    assert premises == {"separability is high"}


def test_thin_evidence_gives_the_single_best(planted):
    few = replace(planted, table=planted.table.select(functions=[1, 7]))
    for advice in (recommend(planted, {}), recommend(few, {"bumpy": "no"}, 2)):
        assert advice.thin and advice.best == "Swarm" and not advice.kinds
        assert "thin" in advice.summary


def test_advice_falls_back_where_the_rules_fail_on_held_out_functions():
    weak = ["SciPy-Nelder-Mead", "SciPy-Powell", "SciPy-DIRECT", "ring-PSO"]
    knowledge = Knowledge(built_in_table().select(weak))
    result = evaluate(knowledge)
    assert result.falls_back and result.gap_closed >= 0
    for features in BBOB_FEATURES.values.values():
        assert recommend(knowledge, features, 5).best == result.single_best


def test_a_dimension_beyond_the_results_is_pointed_out(planted):
    assert "No comparison covers this dimension" in recommend(planted, {}, 100).summary


@pytest.mark.parametrize("stated", [{"bumpy": "very"}, {"lumpy": "yes"}, {"noise": "loud"}])
def test_a_mistyped_feature_is_refused(planted, stated):
    with pytest.raises(InputError):
        recommend(planted, stated)


def test_a_slow_success_ranks_above_a_failure():
    table = table_of({("Slow", 1, 2): 9e6, ("Fails", 1, 2): math.inf})
    knowledge = Knowledge(table)
    assert knowledge.measure.scores.pert[0, 0] > knowledge.measure.scores.pert[1, 0]
    assert recommend(knowledge, {}).best == "Slow"


def test_not_run_is_neither_a_failure_nor_a_success():
    costs = {(a, f, 2): cost * f for a, cost in (("Good", 100), ("Bad", 1e4)) for f in range(1, 9)}
    knowledge = Knowledge(table_of(costs | {("Once", 1, 2): 50}))
    ranking = recommend(knowledge, {}).ranking
    assert [entry.name for entry in ranking] == ["Good", "Bad", "Once"]
    assert math.isnan(ranking[2].loss) and not ranking[2].rules
    assert "Once" not in [pick.algorithm for pick in evaluate(knowledge).choices[1:]]


def test_an_algorithm_does_not_win_a_case_by_running_alone(planted):
    alone = table_of({("Alone", f, d): math.inf for f in range(1, 13) for d in (5, 40)})
    extended = replace(planted, table=merge([planted.table, alone]))
    advice = recommend(extended, {"bumpy": "no"}, 40)
    assert advice.best == "Climber" and "No comparison covers this dimension" in advice.summary
    # Climber is chosen for six functions in two dimensions; in 40 there is nothing to choose.
    assert evaluate(replace(extended, features=planted.features.only(["bumpy"]))).departures == 12


def test_a_stand_in_is_not_called_the_single_best_of_all(planted):
    costs = {(a, f, 40): c for a, c in (("Climber", 1e5), ("Random", 2e5)) for f in range(1, 13)}
    advice = recommend(replace(planted, table=merge([planted.table, table_of(costs)])), {}, 40)
    assert advice.ranking[-1].name == "Swarm" and "among those run on such cases" in advice.summary


def test_results_on_undescribed_functions_change_nothing(planted):
    others = table_of({("Bits", f"PBO {f}", 5): 1 for f in range(40)})
    extended = recommend(replace(planted, table=merge([planted.table, others])), {"bumpy": "yes"})
    assert extended.ranking[-1].name == "Bits" and math.isnan(extended.ranking[-1].loss)
    assert extended.best == recommend(planted, {"bumpy": "yes"}).best


def test_a_tree_takes_the_split_that_brute_force_finds():
    random = np.random.default_rng(3)
    positions, losses = random.integers(4, size=(40, 3)).astype(float), 10 * random.random((40, 3))
    tree = grow_trees(positions, losses / 100, np.ones((1, 40), bool), 500, random)

    def loss(is_low):
        return losses[is_low].sum(axis=0).min() + losses[~is_low].sum(axis=0).min()

    least = min(loss(positions[:, f] <= t) for f, t in itertools.product(range(3), range(3)))
    assert loss(positions[:, tree.feature[0]] <= tree.threshold[0]) == pytest.approx(least)
    assert tree.case_weights(np.full((1, 3), np.nan)) == pytest.approx(np.full((1, 40), 1 / 40))


def test_gap_closed_by_its_definition(planted):
    result = evaluate(replace(planted, features=planted.features.only(["bumpy"])))
    gained, missed = 6 * math.log10(1e3 / 10), math.log10(5e4 / 2e4)
    assert result.gap_closed == pytest.approx(gained / (gained + missed))
    assert result.interval[0] < result.gap_closed <= result.interval[1] <= 1
    assert CrossValidation.of(planted).score(np.ones(24, int)).gap_closed == 0


def test_a_held_out_function_has_no_say_in_its_own_choice(planted):
    lucky = planted.algorithms[2], 3
    cells = (c._replace(ert=1) if c[:2] == lucky else c for c in planted.table.cells())
    changed = replace(planted, table=planted.table.from_cells(cells))
    before, after = (
        [pick for pick in evaluate(each).choices if pick.function == 3]
        for each in (planted, changed)
    )
    assert before == after


def test_features_that_mean_nothing_leave_the_advice_near_the_single_best():
    random = np.random.default_rng(0)
    costs = {
        (f"A{a}", f, 2): 10 ** random.normal(3 + (a > 0), 0.7) for a in range(4) for f in range(30)
    }
    values = {str(f): {"noise": random.random()} for f in range(30)}
    knowledge = Knowledge(table_of(costs), FeatureTable((Feature("noise"),), values))
    assert sum(pick.algorithm != "A0" for pick in evaluate(knowledge).choices) <= 3


def test_the_classic_portfolio(cli, shared):
    path = shared / "benchmarks" / "ert.csv"
    options = ["--performance", path, "--algorithms", CLASSIC, "--dimensions", "2,3,5,10,20"]
    (record,) = cli("advise", "evaluate", *options, "--json").records
    assert record["gap_closed"] >= 0.45 and record["single_best"] == "BIPOP-CMA-ES"
    assert record["interval"][0] < record["gap_closed"] < record["interval"][1]
    cases = [(choice["function"], choice["dimension"]) for choice in record["choices"]]
    assert cases == list(itertools.product(range(1, 25), (2, 3, 5, 10, 20)))


def test_an_aslib_scenario_is_scored_on_its_own_folds(shared):
    study = read_study(shared / "benchmarks" / "aslib" / "SAT11-HAND")
    assert (CrossValidation.of(study).folds == [*study.table.folds.values()]).all()
    result = evaluate(study)
    assert result.gap_closed > 0.5 and "clasp" in result.single_best
    stated = study.features.values[study.problems[0]]
    assert len(recommend(study, stated).ranking) == len(study.algorithms)


def test_saved_features_and_kinds_come_back(workspace):
    library = Library(workspace)
    library.add_features(FeatureTable.of_feature(BUMPY, {"3": "Yes", "1": "no", "2": "unknown"}))
    library.set_kinds("CMA-ES", ["Hybrid ", ""])
    knowledge = load_knowledge(workspace)
    assert knowledge.features.column("bumpy") == {"1": "no", "3": "yes"}
    assert knowledge.kinds["CMA-ES"] == {"hybrid"}
    library.delete_feature("bumpy")
    assert load_knowledge(workspace).features == BBOB_FEATURES


def test_a_newer_document_is_refused_untouched(workspace):
    newer = {"version": 99, "content": "later"}
    workspace.documents("advisor")["features"] = newer
    with pytest.raises(InputError, match="newer"):
        Library(workspace).add_features(FeatureTable.of_feature(BUMPY, {}))
    assert workspace.documents("advisor")["features"] == newer


def test_a_column_of_zeros_and_ones_reads_as_a_yes_or_no(planted):
    marks = {problem: float(int(problem) > 6) for problem in planted.problems}
    study = replace(planted, features=FeatureTable.of_feature(Feature("bumpy"), marks))
    rule = recommend(study, {"bumpy": 0}, 2).ranking[0].rules[0]
    assert rule.text == "If it lacks “bumpy”, then Climber beats Swarm."
    for context in (winner_context(study.cases), pair_context(study)):
        assert {"it has “bumpy”", "it lacks “bumpy”"} <= set(context.attributes)
        assert not any("bumpy is" in name for name in context.attributes)
    assert Feature("share").between(-np.inf, 0, [0, 0.5, 1]) == "share is 0"
    assert Feature("shift").between(-np.inf, 0, [-1, 0, 1]) == "shift is at most 0"
