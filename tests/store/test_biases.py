import json
import random
from dataclasses import replace

import numpy as np
import pytest

from solver.experience.categories import Scheme
from solver.experience.difference import compare_biases
from solver.operations.bias_files import export_bias, import_bias
from solver.problems.generators import generate
from solver.runtime.errors import InputError
from solver.search.settings import Settings
from solver.store.fitting import offer_biases
from solver.store.learning import (
    extend_bias,
    learn_from_problems,
    learn_from_runs,
    merge_biases,
    rebuild_bias,
)
from solver.store.solving import replay, solve_and_record
from tests.store.samples import MODELLING, nk
from tests.store.test_workspace import same_run


@pytest.fixture
def ids(workspace):
    return [solve_and_record(workspace, nk(seed, 50), MODELLING).id for seed in range(4)]


def content(workspace, name):
    data = workspace.biases.get(name).to_dict() | {"name": ""}
    # The latest comes first, which depends on the order of learning.
    data["kinds"]["solutions"]["solutions"].sort()
    return data


def test_extending_and_merging_equal_learning_at_once(workspace, ids):
    repeat = solve_and_record(workspace, nk(0, 50), MODELLING).id
    whole = learn_from_runs(workspace, "whole", [*ids, repeat])
    assert (whole.runs, whole.models) == (4, sum(row.models for row in workspace.runs.rows(ids)))
    learn_from_runs(workspace, "first", ids[:3])
    learn_from_runs(workspace, "last", ids[2:])
    merge_biases(workspace, "merged", ["first", "last"])
    extended = extend_bias(workspace, "first", [repeat, *ids[1:]])
    assert (
        content(workspace, "merged") == content(workspace, "whole") == content(workspace, "first")
    )
    assert [what.split()[:3] for _, what in extended.history] == [
        ["Learned", "from", "3"],
        ["Extended", "by", "1"],
    ]
    with pytest.raises(InputError, match="already holds"):
        extend_bias(workspace, "first", ids)


@pytest.mark.parametrize("scheme", [Scheme("weighted"), Scheme("pair"), Scheme(per_variable=True)])
def test_a_bias_rebuilds_under_another_scheme(workspace, ids, scheme):
    learn_from_runs(workspace, "plain", ids)
    learn_from_runs(workspace, "direct", ids, scheme)
    rebuild_bias(workspace, "rebuilt", "plain", scheme)
    assert content(workspace, "rebuilt") == content(workspace, "direct")
    with pytest.raises(InputError, match="different statistics"):
        merge_biases(workspace, "mixed", ["plain", "rebuilt"])


def test_biased_and_failed_runs_teach_nothing_by_default(workspace, ids):
    learn_from_runs(workspace, "first", ids)
    biased = solve_and_record(workspace, nk(7, 70), MODELLING, workspace.biases.get("first")).id
    failed = solve_and_record(workspace, nk(7), Settings(target=99.0, generations=5)).id
    assert learn_from_runs(workspace, "second", [*ids, biased, failed]).runs == 4
    assert learn_from_runs(workspace, "asked", [biased], include_biased=True).runs == 1
    for run_id, cause in ((biased, "had a bias"), (failed, "missed the target")):
        with pytest.raises(InputError, match=cause):
            learn_from_runs(workspace, "none", [run_id])


def test_instances_that_the_first_population_solves_still_teach(workspace):
    row = learn_from_problems(workspace, "easy", [generate("spinglass", s, side=5) for s in (0, 1)])
    assert row.models >= row.runs == 6


def test_a_replay_survives_whatever_becomes_of_its_bias(workspace, ids):
    learn_from_runs(workspace, "old", ids[:1])
    run_id, result = solve_and_record(workspace, nk(7, 70), MODELLING, workspace.biases.get("old"))
    extend_bias(workspace, "old", ids)
    workspace.biases.rename("old", "new")
    workspace.biases.delete("new")
    workspace.runs.delete(ids)
    workspace.empty_trash()
    assert same_run(replay(workspace, run_id), result)


def test_a_delete_is_undone_and_a_name_is_never_overwritten(workspace, ids):
    biases = workspace.biases
    learn_from_runs(workspace, "name", ids[:1])
    with pytest.raises(InputError, match="exists"):
        learn_from_runs(workspace, " name ", ids)
    biases.delete("name")
    learn_from_runs(workspace, "name", ids)
    with pytest.raises(InputError, match="exists"):
        biases.restore()
    biases.restore(new_name="earlier")
    assert [(row.name, row.runs) for row in biases.find()] == [("earlier", 1), ("name", 4)]


def test_a_name_may_be_in_any_script_but_on_one_line(workspace, ids):
    name = "می\u200cخواهم\u00a0👩\u200d🔬"
    assert learn_from_runs(workspace, name, ids).name == name
    with pytest.raises(InputError, match="one line"):
        workspace.biases.rename(name, "two\nlines")


def test_two_extensions_at_once_do_not_lose_one(workspace, ids):
    stale = learn_from_runs(workspace, "name", ids[:1])
    extend_bias(workspace, "name", ids)
    with pytest.raises(InputError, match="changed meanwhile"):
        workspace.biases.update(stale, workspace.biases.load(stale), "Extended", [])


def test_export_and_import(workspace, ids, tmp_path):
    learn_from_runs(workspace, "name", ids)
    path = tmp_path / "bias.json"
    export_bias(workspace, "name", path)
    imported = import_bias(workspace, path, "copy")
    assert content(workspace, "copy") == content(workspace, "name")
    assert imported.history[-1][1] == "Imported from 'bias.json'"
    assert compare_biases(*map(workspace.biases.get, ["name", "copy"])).typical_bits == 0
    with pytest.raises(InputError, match="is a workspace"):
        export_bias(workspace, "name", workspace.path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 4}))
    with pytest.raises(InputError, match="newer"):
        import_bias(workspace, path, "newer")


def test_a_damaged_export_is_refused_or_gives_a_sound_bias(workspace, ids, tmp_path):
    learn_from_runs(workspace, "name", ids)
    path = tmp_path / "bias.json"
    export_bias(workspace, "name", path)
    text, draw = path.read_text(), random.Random(0)
    pieces = ["", "-", "null", "NaN", "1e999", "9" * 30, "[]", "{}", '"x"', "0", ".5", "true"]
    for attempt in range(300):
        start = draw.randrange(len(text))
        path.write_text(text[:start] + draw.choice(pieces) + text[start + draw.randrange(4) :])
        try:
            row = import_bias(workspace, path, str(attempt))
        except InputError as error:
            assert error.file == path
        else:
            _, chances = workspace.biases.load(row).splits.table()
            assert ((chances > 0) & (chances < 1)).all()


def test_offers_put_the_best_fit_first_and_explain_refusals(workspace, ids):
    learn_from_runs(workspace, "rigid", ids, Scheme(per_variable=True))
    learn_from_runs(workspace, "far", ids)
    learn_from_problems(workspace, "near", [nk(0, 70)], runs=1)
    learn_from_problems(workspace, "traps", [generate("trap", size=80, k=5)], runs=1)
    learn_from_problems(workspace, "own", [replace(nk(0, 50), distances=1 - np.eye(50))])
    offers = offer_biases(workspace, nk(1, 80))
    assert [offer.row.name for offer in offers[:3]] == ["near", "far", "traps"]
    refusals = {offer.row.name: offer.refusal for offer in offers[3:]}
    assert "per variable" in refusals["rigid"]
    assert "distance matrix" in refusals["own"]


@pytest.mark.parametrize(
    "settings", [Settings(), Settings(kappa=7.0), Settings(hill_climbing=False)]
)
def test_a_bias_from_the_wrong_family_still_finds_the_optimum(workspace, settings):
    families = {
        "nk": [nk(seed, 60) for seed in range(3)],
        "trap": [generate("trap", seed, size=60, k=5) for seed in range(3)],
        "spinglass": [generate("spinglass", seed, side=9) for seed in range(3)],
    }
    for family, problems in families.items():
        learn_from_problems(workspace, family, problems)
        bias = workspace.biases.get(family)
        for other in families.keys() - {family}:
            for problem in families[other]:
                assert solve_and_record(workspace, problem, settings, bias).result.optimal
