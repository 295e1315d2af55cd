import gzip
import math
from pathlib import Path

import numpy as np
import pytest

from fca.advisor import curves
from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.discovery import resume_discovery
from fca.advisor.knowledge import built_in_table, load_knowledge
from fca.advisor.studies import Studies, read_study
from fca.advisor.thresholds import decisive_cuts
from fca.context.formats import read_context
from solver.store.workspace import Workspace
from tests.advisor.routing import (
    LIMIT,
    SOLVERS,
    feature_rows,
    long_rows,
    planted_routes,
    save,
    wide_rows,
)
from tests.performance.writers import ERTS, aslib_files, coco_files, erts, write

FEATURES, RUNS = planted_routes()


@pytest.fixture
def files(tmp_path):
    return save(tmp_path / "routes.csv", long_rows(RUNS)), save(
        tmp_path / "f.csv", feature_rows(FEATURES)
    )


@pytest.fixture
def routes(cli, files):
    cli("advise", "import", files[0], "--features", files[1])


def listed(cli, *options):
    return {
        record.pop("name"): record
        for record in cli("advise", "studies", *options, "--json").records
    }


@pytest.mark.parametrize("wide", [False, True])
def test_advice_and_its_test_straight_from_files(cli, files, tmp_path, wide):
    if wide:
        files = [save(tmp_path / "wide.csv", wide_rows(FEATURES, RUNS))] * 2
    given = "--performance", files[0], "--features", files[1], "--json"
    assert cli("advise", "evaluate", *given).records[0]["gap_closed"] > 0.75
    for stated, best in (("stops=30", "Exact"), ("stops=400 tightness=0.1", "Tabu")):
        assert cli("advise", "recommend", *stated.split(), *given).records[0]["best"] == best


def test_a_study_is_pooled_with_no_other(cli, routes, tmp_path):
    cli(
        "ert",
        write(tmp_path / "parity", aslib_files()),
        write(tmp_path / "ex", coco_files()),
        "--keep",
    )
    counts = {name: (each["algorithms"], each["features"]) for name, each in listed(cli).items()}
    built_in = len(built_in_table().algorithms)
    assert counts == {"BBOB": (built_in + 1, 7), "routes": (3, 3), "Parity": (2, 2)}
    (advice,) = cli("advise", "recommend", "stops=30", "--top", 9, "--json").records
    assert sorted(entry["name"] for entry in advice["ranking"]) == sorted(SOLVERS)
    assert (
        "separate studies"
        in cli("advise", "studies", "--join", "BBOB,routes", "--as", "x", status=2).stderr
    )


def test_studies_are_joined_renamed_and_deleted(cli, routes, tmp_path):
    more = [("instance", "solver", "time_s"), *((name, "Greedy", 2.5) for name in FEATURES)]
    cli("advise", "import", save(tmp_path / "greedy.csv", more))
    joined = listed(cli, "--join", "routes,greedy", "--as", "all")
    assert joined["all"] == {"current": True, "problems": 60, "algorithms": 4, "features": 3}
    assert joined["routes"]["algorithms"] == 3
    assert listed(cli, "--rename", "ALL", "--as", "both")["both"] == joined["all"]
    assert [*listed(cli, "--delete", "both")] == ["BBOB", "routes", "greedy"]
    cli("advise", "studies", "--rename", "routes", "--as", "Greedy", status=2)
    cli("advise", "studies", "--delete", "BBOB", status=2)


def test_adding_keeps_what_was_there(cli, routes, files):
    save(files[0], long_rows([(f"new-{name}", *rest) for name, *rest in RUNS[:6]]))
    save(files[1], [("instance", "stops", "depot"), ("new-route-00", 5, "airport")])
    for _ in range(2):
        cli("advise", "import", files[0], "--features", files[1])
    assert (
        listed(cli)["routes"]["problems"] == 61 and len(cli("ert", "--list", "--json").records) == 2
    )
    stops, _, depot = cli("advise", "features", "--json").records
    assert (len(stops["values"]), len(depot["levels"])) == (61, 4)
    save(files[1], [("instance", "stops"), ("route-00", "many")])
    assert "holds numbers" in cli("advise", "features", "--add", files[1], status=2).stderr


def test_results_never_become_features(cli, files, tmp_path):
    wide = save(tmp_path / "wide.csv", wide_rows(FEATURES, RUNS))
    cli("advise", "import", files[0], "--features", wide)
    assert len(cli("advise", "features", "--add", wide, "--json").records) == 3


def test_features_of_ones_own_functions_leave_the_built_in_ones(cli, tmp_path, workspace):
    for name, level in (("mine1", "high"), ("mine2", "none")):
        rows = [("function", "multimodality"), (name, level)]
        cli("advise", "features", "--add", save(tmp_path / "f.csv", rows))
    features = load_knowledge(workspace).features
    assert features.features == BBOB_FEATURES.features
    added = {"mine1": "high", "mine2": "none"}
    assert features.column("multimodality") == BBOB_FEATURES.column("multimodality") | added


@pytest.mark.parametrize("features_first", [False, True])
def test_timeouts_in_a_table_of_erts_are_failures(cli, files, tmp_path, features_first):
    rows = [(s, name, 1, 1e-8, math.inf if t == LIMIT else t) for name, s, seed, t in RUNS if seed]
    table = save(
        tmp_path / "erts.csv", [("algorithm", "function", "dimension", "target", "ERT"), *rows]
    )
    steps = [("ert", table, "--keep"), ("advise", "features", "--add", files[1])]
    for step in steps[:: -1 if features_first else 1]:
        cli(*step)
    (advice,) = cli("advise", "recommend", "stops=600", "-d", 1, "--json").records
    exact = advice["ranking"][-1]
    assert exact["name"] == "Exact" and exact["solves"] < 0.5
    assert "Exact does not solve it" in [rule["conclusion"] for rule in exact["rules"]]


def test_numbers_are_cut_where_the_winner_changes(files):
    cases = read_study(*files).cases
    cuts = [(cases.features[cut.feature].name, cut.below) for cut in decisive_cuts(cases)]
    assert dict(cuts[:2]) == {
        "stops": pytest.approx(80, abs=10),
        "tightness": pytest.approx(0.5, abs=0.06),
    }
    assert len(cuts) <= 5


def test_the_lattice_and_rules_say_who_wins_where(cli, routes, tmp_path):
    out = tmp_path / "wins.cxt"
    regions = cli("advise", "lattice", "--thresholds", 2, "--out", out, "--json").records
    context = read_context(out)
    for region in regions:
        assert len(context.extent(region["premise"])) == region["cases"]
        assert len(context.extent([*region["premise"], f"{region['best']} wins"])) == region["wins"]
    assert {r["best"] for r in regions if r["wins"] == r["cases"]} == set(SOLVERS)
    assert "--force" in cli("advise", "rules", "--out", out, status=2).stderr
    assert "the algorithm is Exact and stops is at most" in cli("advise", "rules").stdout


def test_curves_agree_with_counting(files):
    study = read_study(*files)
    for name, x, y in curves.ecdfs(study).curves:
        times = np.array([run[3] for run in RUNS if run[1] == name])
        for limit in (10, 100, LIMIT - 1):
            assert y[x <= limit].max(initial=0) == pytest.approx((times <= limit).mean())
    scaling = curves.scaling(study, curves.scaling_features(study.cases)[0])
    _, stops, seconds = scaling.curves[0]
    assert (scaling.x, seconds[0], seconds[-1]) == (
        "Stops",
        pytest.approx(stops[0] / 20, rel=0.3),
        math.inf,
    )


def test_stored_races_are_a_study(cli, tmp_path):
    cli("generate", "nk", "--size", 12, "--k", 2, "--count", 2, "--seed", 1, "--out", tmp_path)
    assert "Stored races" not in listed(cli)
    for algorithm in ("ils", "anneal"):
        cli("solve", *tmp_path.glob("*.json"), "--algorithm", algorithm, "--seed", 1)
    assert listed(cli, "--use", "stored races")["Stored races"]["problems"] == 2
    (advice,) = cli("advise", "recommend", "size=12", "--json").records
    assert {entry["name"] for entry in advice["ranking"]} == {"ils", "anneal"}
    for named in ("ils,anneal", "Local search,Annealing"):
        ask = "advise", "recommend", "size=12", "--algorithms", named
        shown = cli(*ask).stdout
        assert "Local search" in shown and "Annealing" in shown and "ils" not in shown.split()
        assert cli(*ask, "--json").records[0]["best"] in ("ils", "anneal")


@pytest.mark.parametrize("interrupted", [False, True])
def test_what_the_first_release_kept_moves_into_studies_whole(
    workspace_path, monkeypatch, interrupted
):
    released = Path(__file__).parents[1] / "released" / "advisor.db.gz"
    workspace_path.write_bytes(gzip.decompress(released.read_bytes()))
    with Workspace(workspace_path) as workspace:
        if interrupted:
            with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
                patch.setattr("fca.advisor.performance.library.Library.replace", lambda *_: 1 / 0)
                Studies(workspace)
        studies = Studies(workspace)
        assert studies.names() == ["BBOB", "Parity", "bits_a", "mixed"]
        bbob, parity, bits, mixed = map(studies.load, studies.names())
        session = resume_discovery(studies.library(), bbob.knowledge)
    assert erts(bbob.knowledge.table.select(["Climber"], [1], [2], ERTS)) == ERTS
    assert set(bbob.algorithms) - set(built_in_table().algorithms) == {"Climber", "Tabled"}
    assert "SciPy-DE" not in bbob.knowledge.algorithms and len(bbob.knowledge.problems) == 24
    assert [feature.name for feature in bbob.own_features.features] == ["funnel"]
    assert session.saved_names == {"funnel"} and len(session.exploration.answers) == 1
    assert parity.knowledge.measure.losses[:, :2].tolist() == [[10, 1000], [1000, 10]]
    assert [*parity.knowledge.table.folds.values()] == [1, 2, 3] * 4
    assert parity.own_features.values["set a, 3"] == {"parity": 1, "size": 3}
    assert bits.algorithms == ("Climber", "Weak") and bits.imported.notes
    assert (mixed.knowledge.algorithms, len(mixed.algorithms)) == (("Exact", "Greedy"), 3)
    assert mixed.own_features.feature("load").levels == ("low", "moderate", "high")
    assert mixed.own_features.values["route4"] == {"stops": 50, "load": "moderate"}
    assert (mixed.knowledge.kinds["Exact"], mixed.knowledge.scoring.penalty) == (
        {"deterministic"},
        1e5,
    )
