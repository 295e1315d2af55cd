import csv
from pathlib import Path

import pytest

import resources
from fca.context.formats import read_context
from fca.implications.basis import canonical_basis
from fca.implications.rules import Rule
from tests.conftest import SHARED
from tests.fca.oracles import random_context, two_conexp_contexts

EXAMPLES = Path(resources.__file__).parent / "contexts"
EXPECTED = SHARED / "contexts" / "expected.csv"
ROWS = list(csv.DictReader(EXPECTED.read_text().splitlines())) if EXPECTED.exists() else []


@pytest.mark.parametrize("row", [r for r in ROWS if r["concepts"]], ids=lambda row: row["file"])
def test_published_counts(cli, shared, row):
    path = shared / "contexts" / row["file"]
    (record,) = cli("lattice", path, "--json").records
    keys = ("objects", "attributes", "crosses", "concepts", "cover_edges")
    assert {key: record[key] for key in keys} == {key: int(row[key]) for key in keys}
    if row["file"] == "jaeschke.cex":  # Its JSON runs to hundreds of megabytes.
        assert len(canonical_basis(read_context(path))) == int(row["canonical_basis"])
    else:
        (record,) = cli("implications", path, "--json").records
        assert record["count"] == len(record["implications"]) == int(row["canonical_basis"])
        context = read_context(path)
        for rule in record["implications"][:: 1 + record["count"] // 50]:
            assert {*rule["premise"], *rule["conclusion"]} == set(context.closure(rule["premise"]))
            assert rule["support"] == len(context.extent(rule["premise"]))


def test_chess_leads_to_a_support_threshold(cli, shared):
    path = shared / "contexts" / "chess.dat"
    message = cli("lattice", path, status=2).stderr
    assert "chess.dat" in message
    assert "try --min-support 1915" in message
    assert cli("lattice", path, "--min-support", "90%", "--json").records[0]["concepts"] == 499


def test_listed_concepts(cli):
    path = EXAMPLES / "quadrilaterals.cxt"
    summary, *concepts = cli("lattice", path, "--stability", "--json").records
    assert len(concepts) == summary["concepts"]
    assert sum(len(concept["lower"]) for concept in concepts) == summary["cover_edges"]
    assert concepts[-1]["extent"] == ["square"]
    assert concepts[-1]["stability"] == 1
    assert "{square}" in cli("lattice", path, "--list").stdout


def test_implications_with_background_and_confidence(cli, tmp_path):
    path, known = EXAMPLES / "instruments.cxt", tmp_path / "known.txt"
    known.write_text("Bowed -> strings, portable\n")
    (record,) = cli("implications", path, "--min-confidence", 0.8, "--json").records
    basis = [Rule(**rule) for rule in record["implications"]]
    assert basis == list(canonical_basis(read_context(path)))
    assert Rule("plays chords", "bass range", 5, 5 / 6) in [Rule(**r) for r in record["rules"]]
    assert "bowed -> strings, portable" in cli("implications", path).stdout
    (fewer,) = cli("implications", path, "--background", known, "--json").records
    assert fewer["count"] == record["count"] - 1


def test_convert_scales_and_never_overwrites_unasked(cli, tmp_path):
    out = tmp_path / "bicycles.cex"
    scales = [
        "--scale",
        "*=ignore",
        "--scale",
        "Weight kg=intervals:10",
        "--scale",
        "electric=cross",
    ]
    cli("convert", EXAMPLES / "bicycles.csv", out, *scales)
    context = read_context(out)
    assert context.attributes == ("weight kg < 10", "weight kg ≥ 10", "electric")
    assert context.extent(["weight kg < 10"]) == ("Racer", "Track", "Gravel")
    assert "one of the inputs" in cli("convert", out, out, "--force", status=2).stderr
    (other := tmp_path / "other.cxt").touch()
    assert "--force" in cli("convert", out, other, "--reduce", status=2).stderr
    cli("convert", out, other, "--reduce", "--dual", "--force")
    assert read_context(other).shape == (3, 3)
    assert "..X  electric" in cli("convert", other).stdout


def test_an_open_reading_names_the_option_that_settles_it(cli, tmp_path):
    path = tmp_path / "skills.csv"
    path.write_text("person,skill\nann,c\nann,go\n")
    assert "--header or --no-header" in cli("lattice", path, status=2).stderr
    assert cli("lattice", path, "--header", "--json").records[0]["objects"] == 1
    assert cli("lattice", path, "--no-header", "--json").records[0]["objects"] == 2
    assert (
        "--min-support" in cli("lattice", path, "--header", "--min-support", 0.5, status=2).stderr
    )


def test_blank_rows_and_further_contexts_are_asked_about(cli, tmp_path):
    baskets, both = tmp_path / "baskets.dat", tmp_path / "both.cex"
    baskets.write_text("1 2\n\n1\n")
    assert "line 2" in (message := cli("lattice", baskets, status=2).stderr)
    assert "--blank-rows or --no-blank-rows" in message
    assert cli("lattice", baskets, "--blank-rows", "--json").records[0]["concepts"] == 3
    assert cli("lattice", baskets, "--no-blank-rows", "--json").records[0]["concepts"] == 2
    both.write_text(two_conexp_contexts(random_context(2, 3, 0.5, 0), random_context(4, 5, 0.5, 0)))
    assert "--context N" in cli("lattice", both, status=2).stderr
    assert cli("lattice", both, "--context", 2, "--json").records[0]["objects"] == 4


def test_explore_quit_and_resume(cli, tmp_path):
    session, out = tmp_path / "numbers.json", tmp_path / "numbers.cxt"
    typed = "n\ntwo\neven, prime\n\nn\none\nodd\n\nq\n"
    cli("explore", session, "--items", "even, odd, prime", input=typed)
    cli("explore", session, "--items", "a", status=2)
    typed = "n\nnine\neven, prime\n\nn\nfour\n\n\ny\nn\nthree\nodd\n\nu\nr\n"
    result = cli("explore", session, "--out", out, "--json", input=typed)
    assert "To refute the question, “nine” must lack the attribute “prime”." in result.stderr
    (record,) = result.records
    assert record["finished"]
    assert record["implications"] == [
        {"premise": ["even", "odd"], "conclusion": ["prime"], "support": 0}
    ]
    assert read_context(out).objects == ("two", "one", "four", "three")
