import math
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from solver.runtime.errors import InputError
from solver.tables.numbers import AmbiguousNumber, parse_number
from solver.tables.reading import parse_table, read_table
from solver.tables.workbooks import AmbiguousSheet


def column(cells, separator=";"):
    rows = [f'row{at}{separator}"{cell}"' for at, cell in enumerate(cells)]
    return parse_table("\n".join([f"name{separator}value", *rows]))


@pytest.mark.parametrize(
    ("cells", "separator", "values"),
    [
        (["1.250", "2,5"], ";", [1250, 2.5]),
        (["1.250", "2,5"], ",", [1250, 2.5]),
        (["1.250", "2.5"], ";", [1.25, 2.5]),
        (["1.250", "3"], ",", [1.25, 3]),
        (["1.250", "1.250.000"], ",", [1250, 1250000]),
        (["1.250,5", "1 250", "−3"], ";", [1250.5, 1250, -3]),
        (["1,250", "1,250.5"], "\t", [1250, 1250.5]),
        (["NA", "", "n/a", "NaN", "inf", "∞"], ",", [math.nan] * 4 + [math.inf] * 2),
    ],
)
def test_a_column_settles_its_own_numbers(cells, separator, values):
    np.testing.assert_array_equal(column(cells, separator).numbers(1), values)


def test_a_number_that_nothing_settles_is_asked_about():
    table = column(["1.250", "3"])
    with pytest.raises(AmbiguousNumber, match=r"line 2.*could be 1\.25 or 1250"):
        table.numbers(1)
    assert replace(table, decimal=",").numbers(1).tolist() == [1250, 3]


@pytest.mark.parametrize("cell", ["1.5x", "1_000", "1.2.3", "0x10", "--1"])
def test_junk_is_no_number(cell):
    with pytest.raises(InputError, match="not a number"):
        column([cell], ",").numbers(1)
    with pytest.raises(InputError, match="not a number"):
        parse_number(cell)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_reads_as_its_csv_does(tmp_path):
    rows = [["Parts"], [], ["name", "code", "mass"], ["bolt", "01234", 1.125], ["nut", "3.10", 7]]
    table = read_table(workbook(tmp_path / "parts.xlsx", parts=rows))
    assert table.rows == parse_table("name,code,mass\nbolt,01234,1.125\nnut,3.10,7").rows
    assert (table.title, table.lines, table.numbers(2).tolist()) == ("Parts", [3, 4, 5], [1.125, 7])


def test_several_sheets_are_asked_about(tmp_path):
    path = workbook(tmp_path / "two.xlsx", first=[["a", "b"], [1, 2]], second=[["c", "d"], [3, 4]])
    with pytest.raises(AmbiguousSheet) as caught:
        read_table(path)
    assert list(caught.value.options) == ["first", "second"]
    assert read_table(path, sheet="Second").rows[0] == ["c", "d"]


def test_a_damaged_or_vast_workbook_is_refused(tmp_path):
    path = workbook(tmp_path / "book.xlsx", data=[["a", "b"]])
    book = openpyxl.load_workbook(path)
    book["data"]["XFD1000000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="more cells than the limit"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="not a workbook"):
        read_table(path)


def test_an_opendocument_sheet_is_read(tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = [text.format("name") + text.format("mass"), text.format("bolt") + number.format(1.125)]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "parts.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="parts">{body}</table:table>')
    assert read_table(tmp_path / "parts.ods").rows == [["name", "mass"], ["bolt", "1.125"]]


@pytest.mark.parametrize("odd", ["p7,a b,7", " p7 ,a,7", ",,", "#note", '"p7",a,7', "p7,a,7,"])
@pytest.mark.parametrize("top", ["name,kind,size\n", "Title,,\nname,kind,size\n"])
def test_a_long_table_reads_as_a_short_one_does(top, odd):
    half = "".join(f"q{at},{'ab'[at % 2]},{at}.5\n" for at in range(700))
    text = f"{top}{half}{odd}\n{half}"
    # A comment makes the reader look at every row.
    table, careful = parse_table(text), parse_table(text + "# end\n")
    assert (list(table.rows), table.lines) == (careful.rows, careful.lines)
    assert [each.cells() for each in table.columns] == [each.cells() for each in careful.columns]
    assert table.rows.count(["q1", "b", "1.5"]) == 2
