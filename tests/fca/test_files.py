import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import resources
from fca.context.context import Context
from fca.context.formats import WRITE_FORMATS, read_context, write_context
from fca.context.reading import AmbiguousTable, Reading, guess_reading, table_context
from fca.context.scaling import Scale
from solver.runtime.errors import InputError
from solver.tables.choices import Ambiguous
from solver.tables.numbers import word_key
from solver.tables.reading import parse_pasted, parse_table
from tests.fca.oracles import contexts, two_conexp_contexts

EXAMPLES = Path(resources.__file__).parent / "contexts"
POND = Context(["frog", "reed bed", "Élan"], ["in water", "水"], [[1, 1], [1, 0], [0, 0]])
CXT = "B\n\n3\n2\n\nfrog\nreed bed\nÉlan\nin water\n水\nXX\nX.\n..\n"
CSV = ",in water,水\nfrog,X,X\nreed bed,X,\nÉlan,,\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="context.csv", **options):
        (tmp_path / name).write_bytes(text.encode())
        return read_context(tmp_path / name, **options)

    return read_text


def scaled(cells, scale):
    table = parse_table("name;v\n" + "".join(f"g{i};{cell}\n" for i, cell in enumerate(cells)))
    context = table_context(table, Reading("many-valued", scales={"v": Scale.parse(scale)}))
    return dict(zip(context.attributes, context.dual().cross_rows(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        CXT,
        "\ufeff" + CXT.replace("\n", " \r\n"),
        CXT.replace("\n", "\n\n").replace("B", "b").replace("X", "x "),
        CXT.replace("B\n\n3\n2\n\n", "B\n2024\n3\n2\n"),
        CXT.replace("B\n\n", "# made by hand\nB\n").replace("XX", "# rows\nXX").rstrip(),
        CSV,
        "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n"),
        CSV.replace(",", "\t").replace("X", "x"),
        "sep=|\n" + CSV.replace(",", " | "),
        "Pond life\n\n" + CSV + "\n,,\n# the end\n",
        "Pond life,,\n,,\n" + CSV,
        "Pond life, spring\n" + CSV.replace(",in", "name,in"),
        CSV.replace("\n", ",\n"),
        CSV.replace("\n", "," * 500 + "\n"),
        CSV.replace("É", "E\u0301").replace("X", "１.0e0"),
        CSV + "Total,2,1\n",
        "".join(f",{line}\n" for line in CSV.splitlines()),
        '"in water","水"\n"frog",TRUE,TRUE\n"reed bed" ,TRUE,FALSE\n"Élan",FALSE,FALSE\n',
        "animal;in water;水\nfrog;1,0;yes\nreed bed;1;No\nÉlan;0,0;0\n",
        "Object,Attribute\nfrog,in water\nfrog,水\nreed bed,in water\nÉlan,\n",
        "Object,Attribute\nfrog,in water\nFrog,水\nreed bed,In Water\nÉlan,\n",
        "attribute,object\nin water,frog\n水,frog\nin water,reed bed\n,Élan\n",
        "in water,水,Name\nja,ja,frog\nja,nein,reed bed\nnein,nein,Élan\n",
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text) == POND


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cxt", "\n", "is empty"),
        ("a.cxt", CXT[:-3], "line 3: 3 objects and 2 attributes need 8 lines"),
        ("a.cxt", CXT + "X.\n", "but 9 follow"),
        ("a.cxt", CXT.replace("X.", "X?"), 'line 12: "?" is neither'),
        ("a.cxt", CXT.replace("X.", "X"), "line 12: the row has 1 marks"),
        ("a.cxt", "B\n\n999999999\n999999999\n", "the limit is"),
        ("a.cxt", "<!DOCTYPE html><html></html>", "line 1: is a web page"),
        ("a.cex", "<ConceptualSystem>\n<Contexts>", "line 2: is not well-formed"),
        (
            "a.cex",
            "<Context><Object><HasAttribute AttributeIdentifier='7'/></Object></Context>",
            "7",
        ),
        ("a.csv", CSV.replace("Élan,,", "Élan"), "line 4: the row has 1 cells"),
        ("a.csv", CSV.replace("X,X", "X,X,X"), "line 2: the row has 4 cells"),
        ("a.csv", CSV.replace("X,X", "X,Z"), 'line 2: this looks like a cross table, but "Z"'),
        ("a.csv", CSV.replace("X,X", "X,NaN"), '"NaN"'),
        ("a.csv", CSV.replace("reed", '"reed'), "line 3: a quote is not closed"),
        ("a.csv", "PK\x03\x04", "is not a workbook"),
        ("a.dat", "1 2\n3 x\n", 'line 2: "x" is not an item'),
        ("a.dat", "1 0 0\n0 1 0\n", "line 1: an item is repeated"),
    ],
)
def test_faulty_files_name_the_place_and_cause(read, name, text, message):
    with pytest.raises(InputError) as refusal:
        read(text, name)
    assert name in str(refusal.value)
    assert message in str(refusal.value)


names = st.text('ab1X#;,|"<&=-é \t', min_size=1, max_size=5).map(str.strip).filter(bool)


def test_pairs_are_not_saved_with_names_that_would_merge(tmp_path):
    with pytest.raises(InputError, match='cannot tell "polish" from "Polish"'):
        write_context(Context.empty(["Polish", "polish"]), tmp_path / "a.csv", "pairs")


@pytest.mark.parametrize("format", ["cxt", "cex", "csv", "pairs"])
@given(contexts(4, 4), st.lists(names, min_size=8, max_size=8))
def test_a_saved_context_reopens(tmp_path_factory, format, cells, words):
    objects, attributes = cells.shape
    context = Context(words[:objects], words[4 : 4 + attributes], cells.incidence)
    assume(format != "pairs" or len(set(map(word_key, words))) == len(set(words)))
    path = tmp_path_factory.getbasetemp() / f"saved{WRITE_FORMATS[format][1]}"
    write_context(context, path, format)
    reopened = read_context(path)
    if format == "pairs":
        order = [reopened.attributes.index(name) for name in context.attributes]
        assert reopened.shape == context.shape
        reopened = Context(reopened.objects, context.attributes, reopened.incidence[:, order])
    assert reopened == context


def test_blank_and_repeated_names(read, tmp_path):
    context = Context(["", "a", "a"], ["a", ""], np.eye(3, 2))
    assert read(CXT.replace("reed bed", "frog"), "a.cxt").objects == ("frog", "frog (2)", "Élan")
    for suffix in ("cxt", "cex"):
        write_context(context, tmp_path / f"blank.{suffix}")
        assert read_context(tmp_path / f"blank.{suffix}") == context


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.dat", "1 2\n1\n \n2\n", 3),
        ("a.csv", "a,b\nX,X\nX,\n,\n\n,X\n", 4),
        ("a.csv", "Title\n;\na;b\nX;X\nX;\n;\n;X\n", 6),
    ],
)
def test_a_blank_row_that_may_be_an_object_is_never_dropped_unasked(read, name, text, line):
    how = {"reading": Reading(names=False)} if name == "a.csv" else {}
    with pytest.raises(Ambiguous, match=f"{name}, line {line}: this blank row"):
        read(text, name, **how)
    assert read(text, name, blank_rows=True, **how).cross_rows() == ["XX", "X.", "..", ".X"]
    assert read(text, name, blank_rows=False, **how).cross_rows() == ["XX", "X.", ".X"]


def test_a_blank_row_among_zeros_and_ones_is_a_gap(read):
    assert read("a,b,c\n1,0,1\n,,\n0,1,1\n0,0,1\n1,1,0\n").shape == (4, 3)


def test_one_of_several_conexp_contexts_must_be_chosen(read):
    text = two_conexp_contexts(POND, POND.dual())
    with pytest.raises(Ambiguous, match="holds 2 contexts") as doubt:
        read(text, "a.cex")
    assert doubt.value.options["Context 2: 2 objects and 3 attributes"] == 2
    assert [read(text, "a.cex", number=number) for number in (1, 2)] == [POND, POND.dual()]
    with pytest.raises(InputError, match="has no context 3"):
        read(text, "a.cex", number=3)


def test_fimi(read, tmp_path):
    context = read("# baskets\n\n10 2 \r\n2\t7\n\n", "a.dat")
    assert context == Context("12", ["2", "7", "10"], [[1, 0, 1], [1, 1, 0]])
    write_context(context, tmp_path / "b.dat")
    assert read_context(tmp_path / "b.dat") == context
    with pytest.raises(InputError, match='cannot hold "Élan"'):
        write_context(POND, tmp_path / "b.dat")


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("1,0\n0,1\n1,1\n", ("cross", False, False)),
        ("a,b,c\n1,0,1\n0,1,1\n0,0,1\n1,1,0\n", ("cross", True, False)),
        ("g,1,0\nh,0,1\n", ("cross", False, True)),
        (",0,1\n0,1,0\n1,0,1\n", ("cross", True, True)),
        ("id,a,b\n1,1,0\n2,0,1\n", ("cross", True, True)),
        ("g,a\ng,b\nh,a\n", ("pairs", False, True)),
        ("car,colour,doors\nup,red,3\nka,red,5\n", ("many-valued", True, True)),
        ("up,red,3\nka,red,5\nc1,blue,3\n", ("many-valued", False, True)),
        ("class,a,b\np,1,0\np,0,1\ne,1,1\ne,0,0\n", ("many-valued", True, False)),
        ("length,width,kind\n1.5,2,a\n2.5,3,b\n", ("many-valued", True, False)),
    ],
)
def test_content_settles_the_reading(text, reading):
    assert guess_reading(parse_table(text)) == Reading(*reading)


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("person,skill\nann,c\nann,go\n", "header"),
        ("age,colour,size\n31,red,big\n45,blue,small\n", "names"),
        ("a b c\nd e f\n", "kind"),
        ("object,attribute,note\ng,a,seen\ng,b,rare\nh,a,seen\n", "kind"),
        (",a,b,c,note\ng,X,,X,seen once\nh,,X,X,rare\n", "kind"),
        ("name,hue,mass\n,,kg\ng,red,1.5\nh,red,2\ni,blue,3\n", "header"),
        ("NaN,a\n1,a\n1,b\n", "header"),
    ],
)
def test_an_open_reading_is_not_guessed(text, choice):
    with pytest.raises(AmbiguousTable) as doubt:
        guess_reading(parse_table(text))
    assert doubt.value.open_choice == choice


def test_scales():
    numbers = ["2", "10", "2,0", "3,5"]
    assert scaled(numbers, "nominal") == {"v = 2": "X.X.", "v = 3.5": "...X", "v = 10": ".X.."}
    assert scaled(numbers, "ordinal") == {"v ≥ 2": "XXXX", "v ≥ 3.5": ".X.X", "v ≥ 10": ".X.."}
    assert scaled(numbers, "ordinal-down:3") == {"v ≤ 3": "X.X."}
    assert scaled(numbers, "interordinal:3,5;") == {"v ≥ 3.5": ".X.X", "v ≤ 3.5": "X.XX"}
    ranges = {"v < 3": "X.X.", "3 ≤ v < 10": "...X", "v ≥ 10": ".X.."}
    assert scaled(numbers, "intervals:10,3") == ranges
    assert list(scaled(range(8), "intervals").values()) == [
        "XX......", "..XX....", "....XX..", "......XX",
    ]  # fmt: skip
    words = {"v ≥ low": "XX.", "v ≥ high": "X..", "v = (empty)": "..X"}
    assert scaled(["High", "low", ""], "ordinal:low,high") == words
    spellings = {"v = AA": "...X", "v = Aa": "..X.", "v = steel": "XX.."}
    assert scaled(["steel", "STEEL.", "Aa", "AA"], "nominal") == spellings
    assert scaled(["yes", "no"], "cross") == {"v": "X."}
    assert scaled(["yes", "no"], "ignore") == {}


@pytest.mark.parametrize(
    ("cells", "scale", "message"),
    [
        (["1", "high"], "ordinal", 'line 3: "high" in column "v" is not a number'),
        (["1", "2x"], "intervals", 'line 3: "2x"'),
        (["low", "mid"], "ordinal:low,high", 'line 3: "mid" in column "v" is not among'),
        (["1,250", "3"], "ordinal", 'line 2: "1,250" could be 1.25 or 1250'),
        (["1"], "intervals:many", '"many" in the scale'),
        (range(30_000), "nominal", "too many different values"),
    ],
)
def test_values_that_do_not_fit_their_scale(cells, scale, message):
    with pytest.raises(InputError, match=message):
        scaled(cells, scale)


def test_numbers_and_lines_of_a_table():
    table = parse_table("Results\n\nRun Time;b;c\n1,5;1.234,5;inf\n\n1,250;2;-1e3\n")
    assert (table.title, table.lines, table.find_column("run_time")) == ("Results", [3, 4, 6], 0)
    numbers = [[table.number(row, column) for column in range(3)] for row in (1, 2)]
    assert numbers == [[1.5, 1234.5, np.inf], [1.25, 2, -1000]]


def test_pasted_text_keeps_blank_rows_and_names():
    assert parse_pasted('x\t\r\n\r\n"a\tb"\tx\r\n') == [["x", ""], ["", ""], ["a\tb", "x"]]
    assert parse_pasted("x\n\nx") == [["x"], [""], ["x"]]


@pytest.mark.parametrize("suffix", [".cxt", ".cex", ".csv", ".dat", ".txt"])
def test_damaged_files_give_a_context_or_a_message(tmp_path, suffix):
    path, chance = tmp_path / f"fuzzed{suffix}", random.Random(suffix)
    if suffix == ".txt":
        path.write_bytes((EXAMPLES / "bicycles.csv").read_bytes()[:170])
    else:
        write_context(read_context(EXAMPLES / "instruments.cxt").sub(range(3), range(4)), path)
    clean, refused = path.read_bytes(), 0
    pieces = [b"", b"\n", b",", b";", b'"', b"#", b"\t", b"\0", b"\xff", b"9" * 30, b"<a>", b" "]
    for _ in range(300):
        content = bytearray(clean)
        for _ in range(chance.randint(1, 3)):
            start = chance.randrange(len(content) + 1)
            content[start : start + chance.choice([0, 1, 5, 500])] = chance.choice(pieces)
        path.write_bytes(content)
        try:
            read_context(path)
        except InputError as error:
            assert error.file == path
            refused += 1
    assert 0 < refused < 300
