import math

import pytest

from fca.advisor.performance.sheet import parse_sheet, read_table, save_table
from solver.experiments.performance import Cell, PerformanceTable
from solver.runtime.errors import InputError
from solver.tables.reading import parse_table

HEADER = "algorithm,function,dimension,target,ERT,successes,runs\n"
CLEAN = HEADER + "Évo 算法,1,2,1e1,12.5,15,15\nÉvo 算法,1,2,1e-8,inf,0,15\nb,Beam,10,0.1,1250,,\n"
CELLS = [
    Cell("Évo 算法", 1, 2, 10, 12.5, 15, 15),
    Cell("Évo 算法", 1, 2, 1e-8, math.inf, 0, 15),
    Cell("b", "Beam", 10, 0.1, 1250),
]
VARIANTS = {
    "clean": CLEAN,
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces below the header": CLEAN.replace("\nb,", "\n b ,"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "title and gaps": "Results of 2024\n\n" + CLEAN.replace("\nb", "\n\n# more\n,,,,,,\nb"),
    "other case": CLEAN.replace(HEADER, HEADER.upper()).replace("inf", "Inf"),
    "spelled numbers": CLEAN.replace(",1,2,", ",F1,2.0,").replace("1250", '"1,250"'),
    "a name typed two ways": CLEAN.replace("Évo 算法,1,2,1e-8", "e\u0301VO 算法,1,2,1e-8"),
    "joined tables": CLEAN + CLEAN,
    "worded failure": CLEAN.replace("inf", "timeout"),
    "blank failure": CLEAN.replace("inf", ""),
    "other order": "\n".join(",".join(row.split(",")[::-1]) for row in CLEAN.splitlines()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it(tmp_path, variant):
    (tmp_path / "ert.csv").write_bytes(VARIANTS[variant].encode())
    assert list(read_table(tmp_path / "ert.csv").cells()) == CELLS


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,1,2,1e-1,lots,1,1", 'line 3: "lots" in column 5 is not a number'),
        ("a,1,2,1e-1,-4,1,1", "line 3: the ERT must be a positive"),
        ("a,1,2.5,1e-1,4,1,1", "line 3: the dimension"),
        ("a,1,2,,4,1,1", "line 3: the target"),
        ("a,1,2,1e-1,4,5,1", "line 3: there are more successes"),
        ("a,1,2,1e-1,4,1,inf", "line 3: successes and runs"),
        (",1,2,1e-1,4,1,1", "line 3: the algorithm is blank"),
        ("a,1,2,10,4,1,1", "line 2: a later row gives another ERT"),
        ("a,1,2,1e3,inf,0,1", "line 2: this target is reached, yet a looser"),
        ("a,1,2,1e", "line 3: the row has 4 cells"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(InputError, match=f"ert.csv, {message}"):
        parse_sheet(
            parse_table(f"{HEADER}a,1,2,1e1,3,1,1\n{row}\nz,1,2,1e1,3,1,1\n", "ert.csv"), []
        )


@pytest.mark.parametrize("missing", ["", "NA", "NaN", "#N/A", "-"])
def test_a_missing_ert_is_not_run_and_is_listed(missing):
    notes = []
    table = parse_sheet(parse_table(f"{HEADER}a,1,2,1e1,3,,\na,2,2,1e1,{missing},,\n"), notes)
    assert table.was_run.tolist() == [[True, False]]
    assert [note.place for note in notes] == ["line 3"]


def test_a_table_too_sparse_to_hold_is_refused():
    rows = "".join(f"a{n},{n},2,{n},1,1,1\n" for n in range(300))
    with pytest.raises(InputError, match=r"ert\.csv.*past the limit"):
        parse_sheet(parse_table(HEADER + rows, "ert.csv"), [])


def test_a_saved_table_reopens_and_holds_no_formula(tmp_path):
    cells = [*CELLS, Cell('=1+1, "x"', 3, 2, 1e-8, 1 / 3, 1, 2)]
    save_table(tmp_path / "out.csv", PerformanceTable.from_cells(cells))
    assert list(read_table(tmp_path / "out.csv").cells()) == cells
    assert "'=1+1" in (tmp_path / "out.csv").read_text(encoding="utf-8")
