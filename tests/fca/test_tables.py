"""Tables that keep their values, and the ways in which a file could be misread."""

import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fca import Context, Document, ManyValuedContext, basis_beyond_scales, read_context
from fca import read_many_valued as read_values
from fca.context.formats import write_context
from fca.context.scale_library import save_scale
from fca.context.scaling import Scale
from fca.implications.background import ScaleBackground
from fca.implications.rules import Rule
from fca.lattice.lattice import build_lattice
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from solver.tables.choices import Ambiguous
from tests.fca import oracles
from tests.fca.test_files import EXAMPLES

TENTS = EXAMPLES / "tents.xlsx"
BIRDS = Context(["duck", "owl", "bat"], ["a", "b"], [[1, 0], [0, 1], [1, 1]])


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", ",name,a,b\n0,duck,1,0\n1,owl,0,1\n2,bat,1,1\n"),
        ("a.csv", '"","animal","a","b"\n"1","duck",1,0\n"4","owl",0,1\n"9","bat",1,1\n'),
        ("a.csv", "id,a,b,Name\nk1,x,,duck\nk2,,x,owl\nk3,x,x,bat\n"),
        ("a.csv", "Unnamed: 0,object,attribute\n0,duck,a\n1,owl,b\n2,bat,a\n3,bat,b\n"),
        ("a.oal", "duck:a\n\nowl: b;\n# a remark\nbat:a;b\n"),
        ("a.txt", "duck: a\nowl: b\nbat: a, b\n"),
        ("a.cxt", "B\nbirds\n3\n2\nseen in May\nduck\nowl\nbat\na\nb\nX.\n.X\nXX\n"),
    ],
)
def test_names_and_crosses_are_found(file, name, text):
    assert read_context(file(name, text)) == BIRDS


@pytest.mark.parametrize("rows", ["A,1,0\nB,0,1\nC,1,1\n", "A,x,\nB,,x\nC,x,x\n"])
def test_headings_that_could_be_crosses(file, rows):
    assert read_context(file("a.csv", f"point,x,y\n{rows}")) == Context(
        "ABC", "xy", BIRDS.incidence
    )


def test_what_the_content_leaves_open_is_asked(file, cli):
    with pytest.raises(Ambiguous, match="may be a header"):
        read_context(file("a.csv", "point,y,n\nA,y,n\nB,n,y\n"))
    path = file("b.csv", ",colour,size\n0,red,big\n1,blue,big\n")
    assert "--name-column" in cli("lattice", path, status=2).stderr
    assert read_context(path, name_column="colour").objects == ("red", "blue")
    assert read_context(path, name_column="1").objects == ("0", "1")
    assert "list the words in order" in (
        cli("lattice", path, "--name-column", 1, "--scale", "colour=ordinal", status=2).stderr
    )


def test_names_are_found_in_any_column(file):
    rows = "".join(f"{'ab'[n % 2]},item {n},{n % 3}\n" for n in range(9))
    context = read_context(file("a.csv", f"class,product,size\n{rows}"))
    assert context.intent(["item 4"]) == ("class = a", "size = 1")


def test_versions_are_not_suggested_as_measurements():
    cells = {"version": [f"3.{n}" for n in range(12)], "kg": [f"{n}.5" for n in range(12)]}
    table = ManyValuedContext.from_columns(map(str, range(12)), cells).with_scales({"*": "auto"})
    assert table.scales == {"version": Scale("nominal"), "kg": Scale("intervals")}


def test_codes_are_not_numbers(file):
    path = file("a.csv", "name,version,zip\nA,3.1,01234\nB,3.10,1234\nC,3,777\nD,3.0,777\n")
    assert read_context(path).attributes == (
        "version = 3", "version = 3.1", "version = 3.10", "zip = 777", "zip = 01234", "zip = 1234",
    )  # fmt: skip


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"a": 1, "b": 2}'),
        ("a.csv", '[{"a": 1, "b": 2},\n{"a": 1, "b": 2}]'),
        ("a.slf", "[Lattice]\n2\n2\n"),
        ("a.arff", "% weather\n@relation weather\n@data\n1,0\n0,1\n"),
        ("a.graphml", '<?xml version="1.0"?><graphml/>'),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 2 1\n1 2\n"),
        ("a.doc", "Dear all,\nhere it is\nat last\n"),
    ],
)
def test_an_unknown_format_is_called_unknown(file, name, text):
    with pytest.raises(InputError, match="unknown format"):
        read_context(file(name, text))


def test_a_wide_sparse_file_is_read_down_to_a_support(file, cli):
    baskets = [[n % 3, 3 + n % 5, 8 + n] for n in range(21_000)]
    path = file("a.dat", "".join(f"{a} {b} {rare}\n" for a, b, rare in baskets))
    assert "--min-support" in cli("lattice", path, status=2).stderr
    (record,) = cli("lattice", path, "--min-support", "1%", "--json").records
    assert (record["attributes"], record["concepts"]) == (21_008, 1 + 3 + 5 + 15)
    assert read_context(path, min_support=2).shape == (21_000, 8)


@pytest.mark.parametrize("suffix", [".cxt", ".cex", ".csv", ".dat", ".oal"])
def test_every_reader_can_be_stopped(tmp_path, suffix):
    write_context(BIRDS, path := tmp_path / f"a{suffix}")
    assert np.array_equal(read_context(path).incidence, BIRDS.incidence)
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        read_context(path, progress=progress)


def test_a_workbook_is_read_as_its_csv_is(tmp_path, cli):
    import openpyxl

    book = openpyxl.load_workbook(TENTS)
    rows = (",".join(map(str, row)) for row in book.active.values)
    (tmp_path / "tents.csv").write_text("\n".join(rows))
    assert read_context(TENTS) == read_context(tmp_path / "tents.csv")
    assert read_context(TENTS).extent(["use = winter"]) == ("Petrel", "Ptarmigan", "Raven")
    book.create_sheet("Notes").append(["bought in May"])
    book.save(tmp_path / "two.xlsx")
    assert "--sheet" in cli("lattice", tmp_path / "two.xlsx", status=2).stderr
    (record,) = cli("lattice", tmp_path / "two.xlsx", "--sheet", "tents", "--json").records
    assert record["concepts"] == len(build_lattice(read_context(TENTS)))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["a; b", "b", "c;a"], "abc"),
        (["a | b", "b | c"], "abc"),
        (["a, b", "b"], "ab"),
        (["Lyon, France", "Nice, France"], ["Lyon, France", "Nice, France"]),
        (["1,5", "1", "5"], ["1", "1,5", "5"]),
    ],
)
def test_cells_with_several_values(cells, values):
    table = ManyValuedContext.from_columns(map(str, range(len(cells))), {"v": cells})
    assert table.context.attributes == tuple(f"v = {value}" for value in values)


def test_custom_scales_and_their_reuse(tmp_path, cli):
    scale = Scale.parse("custom:light=<2, middling=1.5..4.1, odd=>=14|0.8")
    table = read_values(
        TENTS, {"*": "ignore", "weight kg": scale, "shape": "custom:long=Tunnel|ridge"}
    )
    assert [len(table.context.extent([name])) for name in table.context.attributes] == [7, 4, 6, 2]
    Document.of(table).save(tmp_path / "a.lattice")
    save_scale("weights", scale)
    for options in (
        ("--scales-from", tmp_path / "a.lattice"),
        ("--scale", "*=ignore", "--scale", "weight kg=saved:weights"),
    ):
        (record,) = cli("convert", TENTS, *options, "--json").records
        assert record["context"]["attributes"][-3:] == list(table.context.attributes[1:])


def test_a_document_keeps_values_and_its_view_follows_a_threshold(tmp_path):
    table = read_values(TENTS, {"*": "auto", "weight kg": "ordinal-down:2,5"})
    Document.of(table).showing("shape", "weight kg").save(tmp_path / "a.lattice")
    document = Document.load(tmp_path / "a.lattice")
    assert json.dumps(document.table.to_dict()) == json.dumps(table.to_dict())
    edited = document.table.with_value("Heron", "weight kg", 2.5).with_value("Lark", "use", "boat")
    edited = edited.with_scales({"weight kg": "ordinal-down:3"}).taken(0, [6, 0, 4])
    document = document.with_table(edited).with_table(
        edited.named(1, ["form", *edited.headings[1:]])
    )
    outer, inner = (factor.context for factor in document.draw().part.factors)
    assert outer.attributes == ("form = dome", "form = tunnel")
    assert inner == Context(["Heron", "Lark", "Ptarmigan"], ["weight kg ≤ 3"], [[1], [1], [0]])


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=1, max_size=6))
def test_rules_and_scales_together_give_all_and_only_the_true_implications(rows):
    scales = {"a": "nominal", "b": "ordinal:1,2", "c": "interordinal:1"}
    columns = dict(zip(scales, zip(*rows, strict=True), strict=True))
    table = ManyValuedContext.from_columns(map(str, range(len(rows))), columns).with_scales(scales)
    context, background = table.context, ScaleBackground(table)
    bans = [Rule(premise, context.attributes) for premise in background.exclusions()]
    known, rules = [*background.implications, *bans], list(basis_beyond_scales(table))
    close = oracles.closer(context)
    for names in oracles.subsets(context.attributes):
        assert oracles.follow([*known, *rules], names) == close(names)
    assert len(rules) == len(oracles.basis(context, known))
    # The scales' rules hold in a table of every possible row.
    every = list(product(set(columns["a"]), range(3), range(3)))
    columns = dict(zip(scales, zip(*every, strict=True), strict=True))
    full = ManyValuedContext.from_columns(map(str, range(len(every))), columns).with_scales(scales)
    assert not any(rule.counterexamples(full.context) for rule in known)


def test_the_command_leads_with_findings(cli):
    options = TENTS, "--scale", "*=auto"
    text = cli("implications", *options, "--then", "rain").stdout
    assert "use = winter -> rain ≥ high\n" in text and "rain ≥ low" not in text
    (record,) = cli("implications", *options, "--json").records
    flags = [rule.get("from_scales", False) for rule in record["implications"]]
    assert len(flags) == record["count"] and flags == sorted(flags) and len(set(flags)) == 2
