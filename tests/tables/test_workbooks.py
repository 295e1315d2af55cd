import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pytest

from fca import read_context
from solver import read_problem
from solver.runtime.errors import InputError
from solver.tables.numbers import AmbiguousNumber
from solver.tables.reading import read_table


@pytest.fixture
def sheet(tmp_path):
    def write(rows, merges=""):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merges.split():
            book.active.merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


def split(text):
    return [line.split(",") for line in text.split("/")]


@pytest.mark.parametrize(
    ("text", "merges", "expected"),
    [
        ("n,home,food/a,sea,x/b,,y/c,,z", "B2:B4", "n,home,food/a,sea,x/b,sea,y/c,sea,z"),
        ("Zoo/n,A,B/Small/a,lost,/b,3,4", "A1:C1 A3:C3 B4:C4", "n,A,B/a,lost,lost/b,3,4"),
        ("n,t,,k/,A,B,/a,1,2,3", "A1:A2 B1:C1 D1:D2", "n,t: A,t: B,k/a,1,2,3"),
        ("n,t (ms),/,A,B/a,1,2", "A1:A2 B1:C1", "n,A (milliseconds),B (milliseconds)/a,1,2"),
        (",A,,B,/n,2,5,2,5/a,1,2,3,4", "B1:C1 D1:E1", "n,A: 2,A: 5,B: 2,B: 5/a,1,2,3,4"),
        (",has,/,fur,fins/stone,,/cat,x,/cod,,x", "B1:C1", ",fur,fins/stone,,/cat,x,/cod,,x"),
        ("n,tags,/a,red,big/b,blue,wee", "B1:C1", "n,tags,tags/a,red,big/b,blue,wee"),
        ("n,v/a,1/,/b,2", "A2:A3 B2:B3", "n,v/a,1/b,2"),
    ],
)
def test_merged_cells_read_as_they_look(sheet, text, merges, expected):
    assert read_table(sheet(split(text), merges)).rows == split(expected)


def open_document(path, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("table", "office", "text")
    )
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<table:table {spaces} table:name="s">{body}</table:table>'
        )
    return path


def cell(text, rows=1):
    attributes = f'office:value-type="string" table:number-rows-spanned="{rows}"'
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


# As LibreOffice writes a merge, and as pandas does.
@pytest.mark.parametrize(("span", "under"), [(2, "covered-table-cell"), (4, "table-cell")])
def test_merged_cells_of_an_opendocument_sheet(tmp_path, span, under):
    rows = [
        [cell("home"), cell("name")],
        [cell("sea", span), cell("cod")],
        [f"<table:{under}/>", cell("ray")],
        [cell("land"), cell("cat")],
    ]
    table = read_table(open_document(tmp_path / "a.ods", rows))
    assert table.cells(0) == ["sea", "sea", "land"]


def with_results(path, values, recalculate):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    name = "xl/worksheets/sheet1.xml"
    for value in values:
        members[name] = re.sub(r"<v ?/>|<v></v>", f"<v>{value}</v>", members[name], count=1)
    if not recalculate:
        members["xl/workbook.xml"] = members["xl/workbook.xml"].replace('fullCalcOnLoad="1"', "")
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


FORMULAS = [["name", "v"], ["a", "=1-1"], ["b", "=2*0"]]


@pytest.mark.parametrize("values", [[], [0, 0]])
def test_formulas_that_were_never_calculated_are_refused(sheet, values):
    with pytest.raises(InputError, match="cell B2: has formulas that were never calculated"):
        read_table(with_results(sheet(FORMULAS), values, recalculate=True))


def test_an_opendocument_formula_without_a_value_is_refused(tmp_path):
    rows = [[cell("a"), cell("b")], [cell("c"), '<table:table-cell table:formula="of:=1"/>']]
    with pytest.raises(InputError, match="never calculated"):
        read_table(open_document(tmp_path / "a.ods", rows))


@pytest.mark.parametrize(("values", "recalculate"), [([0, 0], False), ([0, 2], True)])
def test_calculated_formulas_are_read(sheet, values, recalculate):
    table = read_table(with_results(sheet(FORMULAS), values, recalculate))
    assert table.numbers(1).tolist() == values


@pytest.mark.parametrize(
    "rows",
    [
        [["source", "target", "weight"], ["a", "b", "1,5"], ["b", "c", 2.375]],
        [[None, "a", "b", "c"], ["a", 0, "1,5", 0], ["b", "1,5", 0, 2.375], ["c", 0, 2.375, 0]],
    ],
)
def test_a_numeric_cell_is_never_parsed_as_text(sheet, rows):
    problem = read_problem(sheet(rows), "maxcut")
    assert problem.evaluate(np.array([0, 1, 0], np.uint8)) == 3.875


def test_numeric_cells_do_not_settle_a_typed_number(sheet):
    with pytest.raises(AmbiguousNumber, match="line 2"):
        read_table(sheet([["name", "v"], ["a", "1,250"], ["b", 2.5]])).numbers(1)


def test_time_cells_are_durations(sheet):
    times = [
        datetime.time(0, 1, 30),
        datetime.timedelta(hours=26),
        datetime.datetime(1900, 1, 1, 2),
    ]
    table = read_table(sheet([["name", "t"], *zip("abc", times, strict=True)]))
    assert table.numbers(1).tolist() == [90, 93600, 93600]


def test_a_column_of_crosses_among_others_is_one_attribute(sheet):
    context = read_context(sheet(split("name,tame,hue,big/a,x,red,yes/b,,red,no/c,X,blue,no")))
    assert context.attributes == ("tame", "hue = blue", "hue = red", "big = no", "big = yes")
    assert context.extent(["tame"]) == ("a", "c")


@pytest.mark.parametrize(("bad", "cause"), [("#DIV/0!", 'found "#DIV/0!"'), ("", "write 0")])
def test_a_matrix_names_its_bad_cell(sheet, bad, cause):
    rows = split(",a,b,c,d/a,0,1,2,0/b,1,0,3,5/c,2,3,0,4/d,0,5,4,0")
    rows[1][1] = bad
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read_problem(sheet(rows), "maxcut")
