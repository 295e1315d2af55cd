import csv

import numpy as np
import pytest

from tests.store.samples import nk_files


@pytest.fixture
def folder(tmp_path):
    return nk_files(tmp_path / "nk", 4, size=50)


def test_the_life_of_a_bias(cli, folder, tmp_path):
    (learned,) = cli("bias", "learn", "a", folder / "nk0.json", "--seed", 1, "--json").records
    assert learned["name"] == "a"
    (run,) = cli("solve", folder / "nk1.json", "--bias", "a", "--kappa", 4, "--json").records
    assert (run["reached"], run["bias"], run["kappa"]) == (True, "a", 4)
    (extended,) = cli("bias", "extend", "a", folder / "nk2.json", "--json").records
    assert extended["models"] > learned["models"] > 0
    (again,) = cli("bias", "learn", "b", "--from-runs", "1-3", "--json").records
    assert again["models"] == learned["models"]
    assert cli("bias", "merge", "c", "a", "b", "--json").records[0]["models"] == extended["models"]
    cli("bias", "rebuild", "pairs", "a", "--categories", "pair")
    cli("bias", "export", "a", tmp_path / "a.json")
    cli("bias", "rename", "a", "z")
    cli("bias", "import", tmp_path / "a.json")
    assert "differs by 0.00 bits" in cli("bias", "compare", "a", "z").output
    assert "Renamed from 'a'" in cli("bias", "show", "z").output
    cli("bias", "delete", "z")
    assert "z" not in [record["name"] for record in cli("bias", "list", "--json").records]
    cli("bias", "restore")
    other = nk_files(tmp_path / "small", 1)
    offers = cli("bias", "list", "--for", other, "--json").records
    assert [record["name"] for record in offers if not record["fits"]] == ["pairs"]
    assert len(offers) == 5
    assert "per variable" in cli("solve", other, "--bias", "pairs", status=2).stderr
    assert cli("runs", "replay", run["run"], "--json").records[0]["same_solution"]


def test_a_user_s_matrix_is_learned_and_then_required(cli, folder, tmp_path):
    matrix = tmp_path / "distances.csv"
    np.savetxt(matrix, abs(np.arange(50) - np.arange(50)[:, None]), "%d", ",")
    (learned,) = cli("bias", "learn", "own", folder, "--distances", matrix, "--json").records
    assert learned["categories"] == "matrix"
    cli("solve", folder / "nk0.json", "--bias", "own", "--distances", matrix)
    refused = cli("solve", folder / "nk0.json", "--algorithm", "hboa", "--bias", "own", status=2)
    assert "distance matrix" in refused.stderr


def test_browsing_tagging_deleting_and_exporting_runs(cli, folder, tmp_path):
    def listed(*options):
        return [record["id"] for record in cli("runs", "list", *options, "--json").records]

    cli("solve", folder)
    cli("runs", "tag", "=cmd|x", "1,3-9")
    assert listed("--tag", "=cmd|x") == [4, 3, 1]
    assert "=cmd\\|x" in cli("runs", "list").output
    assert "choose runs" in cli("runs", "delete", status=2).stderr
    assert "choose runs" in cli("runs", "delete", "--match", " ", status=2).stderr
    assert "has no run 9" in cli("runs", "delete", 1, 9, status=2).stderr
    cli("runs", "delete", "--match", "nk1")
    assert (listed(), listed("--deleted")) == ([4, 3, 1], [2])
    cli("runs", "restore")
    cli("runs", "export", tmp_path / "runs.csv")
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert [row["tags"] for row in rows] == ["'=cmd|x", "", "'=cmd|x", "'=cmd|x"]
    assert cli("runs", "compare", "--json").records[0]["at_the_goal"] == 4
    assert cli("runs", "compare", "--curve", "ecdf", "--json").records[-1]["share"] == 1
    assert "stated optimum" in cli("runs", "show", 2, "--out", tmp_path / "2.sol").output
    assert len((tmp_path / "2.sol").read_text().strip()) == 50


def test_crossval_prints_a_line_for_each_kappa_and_is_kept(cli, folder, tmp_path):
    options = "--kappa", "2,auto", "--folds", 2, "--runs", 2, "--workers", 1, "--json"
    records = cli("crossval", folder, *options).records
    assert [record["kappa"] for record in records] == [2, None]
    for record in records:
        assert list(record["speedup"]) == ["cpu_seconds", "evaluations", "hc_steps", "population"]
        for measure, (low, high) in record["interval"].items():
            assert 0 < low <= record["speedup"][measure] <= high
    (listed,) = cli("experiment", "list", "--json").records
    assert (listed["done"], listed["jobs"]) == (8, 8)
    assert cli("experiment", "resume", listed["name"], "--json").records == records
    assert "| nk 50 " in cli("experiment", "show", listed["name"], "--out", tmp_path / "o").output
    assert len(list((tmp_path / "o").glob("*.csv"))) == 3
    assert "above 0" in cli("crossval", folder, "--kappa", "0", status=2).stderr


def test_the_paper_s_protocol_scales_down_to_every_family(cli):
    sets = ["nk:30", "spinglass:6", "spinglass3d:3", "maxsat:40", "vertexcover:60"]
    options = "--instances", 3, "--kappa", 3, "--runs", 2, "--workers", 1, "--json"
    records = cli("experiment", "paper", *(f"--set={one}" for one in sets), *options).records
    assert [record["variables"] for record in records] == [30, 36, 27, 40, 60]
    assert all(record["compared"] + record["failed"] == 3 for record in records)
    assert "no family 'tsp'" in cli("experiment", "paper", "--set", "tsp:5", status=2).stderr


def test_bisect_and_race(cli, folder):
    file = folder / "nk0.json"
    (found,) = cli("experiment", "bisect", file, "--runs", 3, "--workers", 1, "--json").records
    assert found["population"] > 2
    standings = cli("race", file, "--algorithms", "HBOA, exact", "--runs", 1, "--json").records
    # One run each cannot tell two times apart.
    told = [(record["wins"], record["ties"], record["successes"]) for record in standings]
    assert told == [(False, True, 1)] * 2
