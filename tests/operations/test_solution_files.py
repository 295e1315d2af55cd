from dataclasses import replace

import pytest

from solver import InputError, from_coefficients, solve
from solver.operations.solution_files import SOLUTION_FORMS, read_start, save_solution

COSTS = {"=a, b": -1, "x2": 2, "007": -3}
PROBLEM = from_coefficients(COSTS)
PLAIN = from_coefficients({"a": -1, "b": 2, "c": -3})


@pytest.fixture(scope="module")
def result():
    return solve(PROBLEM)


@pytest.mark.parametrize("form", SOLUTION_FORMS.values(), ids=list(SOLUTION_FORMS))
@pytest.mark.parametrize("problem", [PROBLEM, PLAIN, replace(PLAIN, names=range(1, 4))])
def test_every_form_reads_back(tmp_path, result, form, problem):
    save_solution(path := tmp_path / f"best{form.suffix}", problem, result)
    assert read_start(path, problem) == "101"


def test_the_competitions_forms(tmp_path, result):
    save_solution(tmp_path / "a", PLAIN, result, "maxsat")
    assert (tmp_path / "a").read_text() == "o -4\ns OPTIMUM FOUND\nv 101\n"
    save_solution(tmp_path / "a", PLAIN, replace(result, ending="time limit"), "pb")
    assert (tmp_path / "a").read_text() == "o -4\ns SATISFIABLE\nv a -b c\n"


def test_variables_may_come_and_go(tmp_path, result):
    save_solution(path := tmp_path / "best.csv", PROBLEM, result)
    later = from_coefficients({"new": 1, "007": 1, "x2": 1})
    assert read_start(path, later) == read_start(PROBLEM.by_name(result.solution), later) == "010"


@pytest.mark.parametrize(
    "content",
    [
        "1 0 1\r\n",
        "1\n0\n1\n",
        "c another solver\no 7\ns SATISFIABLE\nv 1 -2\nv 3 0\n",
        "# Objective value = -4\nc 1\nb 0\na 0.9999999\n",
        "Monday\n\nName;Cost;Value\na;4;1,0\nb;2;0\nc;1;TRUE\n",
        "a,1\nb,-1\nc,1\n",
        '{"solution": "000"}\n{"solution": "101", "values": {"c": 1, "a": 1}}\n',
        '{\n "a": 1,\n "c": true\n}',
    ],
)
def test_other_tools_solutions_are_read(tmp_path, content):
    (path := tmp_path / "start.txt").write_text(content)
    assert read_start(path, PLAIN) == "101"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("10\n", "has 2 values, but the instance has 3"),
        ("variable,value\nz,1\n", "names none"),
        ("variable,value\na,1\nb,2\n", 'line 3: expected 0 or 1, found "2"'),
        ("variable,value\na,1\na,0\n", "both values"),
        ("s UNSATISFIABLE\n", "holds no solution"),
        ("", "is empty"),
        ("{]", "not valid JSON"),
    ],
)
def test_a_bad_start_is_refused(tmp_path, content, message):
    (path := tmp_path / "start.txt").write_text(content)
    with pytest.raises(InputError, match=f"start.txt.*{message}"):
        read_start(path, PLAIN)
