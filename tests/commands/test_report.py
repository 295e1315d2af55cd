"""The report and the grid, from the shell and from Python."""

import re
from itertools import product

import numpy as np
import pytest

from solver import BlackBox, Problem, Settings, Tables, Variable, read_problem, save_report, solve
from solver.problems.examples import FOLDER
from solver.reports.plots import Series, plot
from tests.linear.cases import LOTS
from tests.pages import read_page

PLAN = """Maximize
 profit: 40 a + 35 b + 28 c + 24 d
Subject To
 budget: 50 a + 40 b + 30 c + 25 d <= 95
 pair: a + b >= 1
{}Binary
 a b c d
End
"""


@pytest.fixture
def report(cli, tmp_path):
    def run(file, text=None, *options):
        if text:
            (file := tmp_path / file).write_text(text)
        cli("solve", file, "--seed", 1, *options)
        cli("runs", "report", 1, "-o", tmp_path / "report.html")
        return read_page(tmp_path / "report.html")

    return run


def test_a_small_model_against_enumeration(report):
    page = report("plan.lp", PLAN.format(""))
    plans = [x for x in product((0, 1), repeat=4) if np.dot(x, (50, 40, 30, 25)) <= 95]
    worth = sorted((np.dot(x, (40, 35, 28, 24)) for x in plans if x[0] or x[1]), reverse=True)
    assert [int(row[1]) for row in page.table("#")] == worth
    assert "Highest value found87" in page.text and "Proved optimal." in page.text
    assert page.table("Constraint") == [["budget", "95", "≤ 95", "0"], ["pair", "1", "≥ 1", "0"]]
    assert page.table("Change") == [["a: 0 → 1", "40", "budget"]]
    assert [row[3] for row in page.table("Variable")] == ["35", "28", "24"]
    assert page.headings == [
        "The answer",
        "What binds",
        "What matters",
        "Alternatives",
        "Rules",
        "The search",
    ]


def test_an_infeasible_model_has_its_conflict_and_no_answer(report):
    page = report("plan.lp", PLAN.format(" neither: 2 a + b <= 0\n"))
    assert sorted(page.table("Constraint")) == [["neither", "2 a + b ≤ 0"], ["pair", "a + b ≥ 1"]]
    assert page.headings == ["The conflict", "The search"]


def test_a_mixed_model_has_its_gap_and_its_numbers(report, cli):
    page = report("lots.lp", LOTS)
    (run,) = cli("runs", "show", 1, "--json").records
    assert f"Lowest value found{run['best']:.10g}" in page.text and "Gap" in page.text
    assert "Alternatives" in page.headings


def test_terms_have_importances_and_no_constraints(report):
    page = report(FOLDER / "trap-100-k5-seed1.json", None, "--algorithm", "hboa")
    assert {row[1] for row in page.table("Variable")} == {"1"}
    assert "What binds" not in page.headings and "hBOA's splits" in page.text


def test_a_function_and_text_that_looks_like_markup(tmp_path):
    name, choice = "<script>alert(1)</script>", '"><img src=x>&amp;'
    variables = [Variable(name, "integer", 0, 9), Variable("m", "choice", choices=["a", choice])]
    variables.append(Variable("n", "integer", 0, 9))
    problem = BlackBox(
        function=lambda x: x[name] + 9 * (x["m"] == choice) + x["n"],
        variables=variables,
        constraints=["n <= 4"],
        name="</title><b>",
    )
    save_report(tmp_path / "f.html", problem, solve(problem, Settings(seed=1, max_calls=100)))
    page = read_page(tmp_path / "f.html")
    assert [row[:2] for row in page.table("Variable")] == [[name, "9"], ["m", choice], ["n", "4"]]
    assert page.table("Constraint") == [["n <= 4", "0"]]
    assert f"might do better: {name}." in page.text and f"Effect of {name}" in page.text


def test_a_huge_model_gives_a_small_page(tmp_path):
    names = [f"x_{i}_{j}" for i, j in product(range(200), range(150))]
    costs = np.random.default_rng(1).integers(1, 9, (len(names), 2))
    tables = Tables.of([([at], own) for at, own in enumerate(costs)])
    problem = Problem(size=len(names), names=names, tables=tables)
    result = solve(problem, Settings(seed=1, algorithm="ils", generations=1))
    save_report(tmp_path / "huge.html", problem, result, time_limit=0)
    assert "first part of 200 rows and 150 columns" in read_page(tmp_path / "huge.html").text
    assert (tmp_path / "huge.html").stat().st_size < 200_000


@pytest.mark.parametrize("values", [[0.0], [5e-324, 0], [1e15, 1e15 + 1], [-1e308, 1, np.nan]])
def test_a_plot_stays_within_its_frame_whatever_the_values(values):
    drawn = plot("", [Series("", np.arange(len(values)), np.array(values))], "")
    heights = re.findall(r'<text x="-6" y="(.*?)"', drawn)
    assert len(heights) > 1 and all(-200 < float(height) < 5 for height in heights)


def test_bad_requests_write_nothing(cli, tmp_path):
    cli("solve", FOLDER / "roster.lp")
    (taken := tmp_path / "taken.html").write_text("mine")
    for arguments in (
        (2, "-o", tmp_path / "a.html"),
        (1, "-o", tmp_path / "a.pdf"),
        (1, "-o", taken),
    ):
        cli("runs", "report", *arguments, status=2)
    assert list(tmp_path.iterdir()) == [taken] and taken.read_text() == "mine"


def test_the_grid_in_the_shell(cli, tmp_path):
    (run,) = cli("solve", FOLDER / "roster.lp", "--json").records
    (grid,) = cli("runs", "solution", 1, "--grid", "--json").records
    assert grid["columns"] == ["mon", "tue", "wed", "thu", "fri"]
    assert {
        f"{nurse}_{day}_{shift}"
        for nurse, cells in zip(grid["rows"], grid["cells"], strict=True)
        for day, shift in zip(grid["columns"], cells, strict=True)
        if shift
    } == {name for name, value in run["values"].items() if value}
    assert "| night " in cli("runs", "solution", 1, "--places", "cells,columns,rows").stdout
    assert "mon … fri" in cli("runs", "solution", 1, "--places", "rows", status=2).stderr
    cli("runs", "solution", 1, "--grid", "--out", tmp_path / "roster.csv")
    assert len((tmp_path / "roster.csv").read_text().splitlines()) == 1 + len(grid["rows"])


def test_hundreds_of_bare_digits_are_printed_only_on_request(cli):
    file = FOLDER / "nk-500-k5-seed1.json"
    printed = cli("solve", file, "--algorithm", "ils", "--time-limit", 0.05).stdout
    printed += cli("runs", "show", 1).stdout
    solution = cli("runs", "show", 1, "--json").records[0]["solution"]
    assert len(solution) == read_problem(file).size and not re.search("[01]{50}", printed)
    assert printed.count(f"{solution.count('1')} of 500 variables are 1") == 2
    assert "no indices" in cli("runs", "solution", 1, "--grid", status=2).stderr
