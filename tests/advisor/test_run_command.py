import pytest

from solver.operations.functions import read_variables

CODE = """
import os
print("loading")

def bowl(x):
    with open("calls", "a") as log:
        log.write("x")
    return float((x[0] - 1) ** 2 + (x[0] + x[1]) ** 4)

def fragile(x):
    value = bowl(x)
    if os.path.getsize("calls") == 30:
        os.abort()
    return value
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(CODE)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(cli, words, **options):
    return cli("advise", "run", "auto", *words.split(), **options)


def test_it_keeps_the_budget_survives_a_crash_and_only_checks_what_it_has_paid_for(cli, folder):
    words = "mine.py:fragile -d 2 --lower -3 --upper 3 --budget 120 --seed 4 --json"
    (first,) = run(cli, words).records
    assert first["best"] < 1e-4 and (first["evaluations"], first["failures"]) == (120, 1)
    assert first["stages"][1]["reason"] and "crashed" in first["failure"]
    (again,) = run(cli, words).records
    assert (again["best"], again["reused"]) == (first["best"], 120)
    assert (folder / "calls").stat().st_size == 120 + 5


def test_a_table_names_the_variables_and_a_target_ends_the_run(cli, folder):
    (folder / "box.csv").write_text("Parameter;Max;Min;Initial\nrate;2,5;0;\nlag;0;-4;-0,5\n")
    said = run(cli, "mine.py:bowl --bounds box.csv --target 1e-12 --workers 2").stdout
    assert "From call 1: Probes" in said and "rate = " in said and "lag = -" in said
    assert (folder / "calls").stat().st_size < 1000


@pytest.mark.parametrize(
    "text",
    [
        "name,lower,upper,start\na,0,1.5,1\nb,-2,3,\n",
        "My model\r\n\r\nUpper Bound;NAME;lower_bound;x0;unit\r\n1,5;a;0;1;m\r\n3;b;−2;NA;s\r\n",
        "a\t0\t1.5\t1\nb\t-2\t3\t\n",
        ",min,max,guess\na,0,1.5,1\nb,-2,3,\n",
    ],
)
def test_tables_of_variables_as_people_save_them(folder, text):
    (folder / "box.csv").write_text(text, "utf-8")
    assert read_variables("box.csv") == [
        {"name": "a", "lower": "0", "upper": "1.5", "start": "1"},
        {"name": "b", "lower": "-2", "upper": "3", "start": ""},
    ]


@pytest.mark.parametrize(
    ("words", "table", "message"),
    [
        ("mine.py:bowl", "", "--dimension"),
        ("mine.py -d 2", "", "it defines bowl, fragile"),
        ("mine.py:bowl -d 3 --lower 0,1", "", "one bound for all variables, or 3"),
        ("mine.py:bowl -d 2 --lower low", "", "--lower takes numbers"),
        ("mine.py:bowl -d 2 --start 9", "", "x0: the start is outside"),
        ("mine.py:bowl -d 2 --target nan", "", "must be a finite number"),
        ("mine.py:bowl -d 1", "", "IndexError"),
        ("mine.py:bowl --bounds box.csv", "name,low,high\na,0,1\nb,2,2", "line 3: b: the lower"),
        ("mine.py:bowl --bounds box.csv", "name,low,high\na,0,1\na,0,1", "given twice"),
        ("mine.py:bowl --bounds box.csv", "name,low,high\na,0,1\nb,0,?", "line 3"),
        ("mine.py:bowl --bounds box.csv", "name,value\na,1", "needs the columns"),
        ("mine.py:bowl --bounds box.csv -d 3", "a,0,1\nb,0,1", "has 2 variables, not 3"),
    ],
)
def test_bad_input_gets_one_message(cli, folder, words, table, message):
    (folder / "box.csv").write_text(table)
    assert message in run(cli, words, status=2).stderr
