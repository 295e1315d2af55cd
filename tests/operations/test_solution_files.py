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
        "# Solution for model m\n# Objective value = -4\na 1\nb -0\nc 1\nRgload 2.5\n",
        '{"SolutionInfo": {"SolCount": 1}, "Vars": [{"VarName": "a", "X": 1},'
        ' {"VarName": "c", "X": 1}, {"VarName": "Rgload", "X": 4}]}',
        "solution status: optimal solution found\r\nobjective value:   -4\r\n"
        "a     1 \t(obj:-1)\r\nc     1 \t(obj:-3)\r\nobjvar    -4 \t(obj:1)\r\n",
        "=obj= -4\na 1\nc 1\n",
        "Model status\nOptimal\n\n# Primal solution values\nFeasible\nObjective -4\n"
        "# Columns 3\na 1\nb 0\nc 1\n# Rows 1\nb 1\n\n# Dual solution values\nNone\n",
        "Model status\nOptimal\n\n# Primal solution values\nFeasible\n# Columns -2\na 1 0\nc 1 2\n",
        "Columns\n    Index Status   Lower   Upper   Primal   Dual  Type     Name\n"
        "        0    0   1    1    Integer  a\n        1    0   1    -0    Integer  b\n"
        "        2   UB   0   1    1   -3  Integer  c\nRows\n    Index Status\n",
        "Optimal - objective value -4.00000000\n      0 b   1   0\n      1 cap   2   0\n"
        "      0 a   1   -1\n**    2 c   1   -3\n",
        "Feasible solution - objective -4.0\n0 a 1.0 -1.0\n1 c 1.0 -3.0\n",
        '<?xml version = "1.0"?>\n<CPLEXSolutions>\n<CPLEXSolution version="1.2">\n'
        '<constraint name="b" index="0" slack="1"/>\n<variables>\n'
        '<variable name="&#97;" index="0" value="1"/><variable value="1" name="c"/></variables>'
        '</CPLEXSolution><CPLEXSolution><variable name="b" value="1"/></CPLEXSolution>',
        '{"CPLEXSolution": {"variables": [{"name": "a", "value": "1.0"},'
        ' {"name": "c", "value": "1.0"}]}}',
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
        ("solution status: infeasible\nno solution available\n", "holds no solution"),
        ("Model status\nInfeasible\n\n# Primal solution values\nNone\n", "holds no solution"),
        ("objective value: 1\na 1 (obj:1)\nb 0.5 (obj:1)\n", "line 3: expected 0 or 1"),
        ("objective value: 1\nz 1 (obj:1)\n", "names none"),
        ('<CPLEXSolution><variable name="a" value="1"/>', "cut short"),
        ("{}", "names none"),
        ("", "is empty"),
        ("{]", "not valid JSON"),
    ],
)
def test_a_bad_start_is_refused(tmp_path, content, message):
    (path := tmp_path / "start.txt").write_text(content)
    with pytest.raises(InputError, match=f"start.txt.*{message}"):
        read_start(path, PLAIN)


@pytest.mark.parametrize("content", ["objective value:  0\n", "Optimal - objective value 0\n"])
def test_a_solver_lists_nothing_if_all_are_0(tmp_path, content):
    (path := tmp_path / "start.sol").write_text(content)
    assert read_start(path, PLAIN) == "000"
