"""From a named model to its answer, and from that answer to the next."""

import re

import pytest

from tests.test_docs import ROOT, blocks, commands

MONDAY = "c 1 tent\nc 2 stove\nc 3 gas\nh -2 3 0\n5 1 0\n4 2 0\n1 -3 0\n"
TUESDAY = "c 1 gas\nc 2 stove\nc 3 map\nh -2 1 0\n2 3 0\n4 2 0\n9 -1 0\n"


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "monday.wcnf").write_text(MONDAY)
    (tmp_path / "tuesday.wcnf").write_text(TUESDAY)


def test_solve_read_change_and_solve_again(cli, tmp_path, workspace):
    (first,) = cli("solve", "monday.wcnf", "--out", "best.csv", "--json").records
    assert (first["valid"], first["values"]) == (True, {"tent": 1, "stove": 1, "gas": 1})
    assert (tmp_path / "best.csv").read_text() == "variable,value\ntent,1\nstove,1\ngas,1\n"
    *_, gas, row = cli("runs", "solution", 1, "--json").records
    assert gas == {
        "variable": "gas",
        "value": 1,
        "flip_cost": -1,
        "flip_breaks": 1,
        "flip_mends": 0,
    }
    assert (row["constraint"], row["state"], row["sum"]) == ("not stove or gas", "tight", 1)

    assert "set to 1: map" in cli("solve", "tuesday.wcnf", "--start", "best.csv").output
    assert workspace.runs.settings(2).start == "110"
    moved = cli("runs", "solution", 2, "--since", 1, "--json").records
    assert [(each["variable"], each.get("before"), each.get("value")) for each in moved] == [
        ("gas", 1, 0),
        ("stove", 1, 0),
        ("map", None, 1),
        ("tent", None, None),
    ]
    listing = cli("runs", "solution", 2, "--find", "STOVE").output
    assert "gas or not stove" in listing
    assert "map" not in listing


def test_a_stored_solution_is_saved_under_the_rule_for_outputs(cli, tmp_path):
    cli("solve", "monday.wcnf", "--algorithm", "exact", "--out", "a", "--out-format", "maxsat")
    assert (tmp_path / "a").read_text() == "o 1\ns OPTIMUM FOUND\nv 111\n"
    cli("runs", "solution", 1, "--out", "a", status=2)
    cli("solve", "monday.wcnf", "--start", "a", "--out", "a", "--force", status=2)
    cli("runs", "solution", 1, "--out", "a", "--out-format", "pb", "--force")
    assert (tmp_path / "a").read_text().endswith("v tent stove gas\n")


def test_a_stored_run_keeps_its_files_numbering(cli, tmp_path, workspace):
    (tmp_path / "a.ising").write_text("2 2\n1 1 1\n2 2 -1\n")
    assert "values" not in cli("solve", "a.ising", "--json").records[0]
    assert workspace.runs.result(1).values == {1: 0, 2: 1}


def test_generate_replaces_nothing_unasked(cli, tmp_path):
    (made,) = cli("generate", "trap", "--seed", 1, "--json").records
    (tmp_path / made["file"]).write_text("mine")
    assert "--force" in cli("generate", "trap", "--count", 2, status=2).output
    assert [path.read_text() for path in tmp_path.glob("*.json")] == ["mine"]
    cli("generate", "trap", "--count", 2, "--force")
    assert (tmp_path / made["file"]).read_text() != "mine"


def test_the_manuals_model_gives_what_the_manual_says(cli, tmp_path):
    page = ROOT / "docs" / "guides" / "model.md"
    (tmp_path / "projects.lp").write_text(blocks(page, "lp")[0])
    solved, explained, _, compared = (cli(*words).output for words in commands(page)[:4])
    assert "projects.lp: 90," in solved
    assert re.findall(r"\n\| ([a-z]+) +\| 1 ", explained) == ["bridge", "clinic", "park"]
    assert re.search(r"crews +\| tight", explained)
    assert "Nothing differs" in compared
