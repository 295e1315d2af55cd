"""Functions of typed variables: the table, constraints, programs, and the search."""

import csv
import itertools
import math
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver import AskTell, BlackBox, Experience, InputError, Settings, Variable, learn_bias, solve
from solver.calling.callers import caller_for
from solver.calling.programs import Program
from solver.experience.bias import Bias
from solver.gaussian.process import Process, Shape
from solver.operations.functions import read_variables
from solver.problems.space import Space
from solver.problems.variable_table import space_from
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace

TABLE = """name,type,lower,upper,choices,log,start,when
a,bit,,,,,,
b,bit,,,,,1,
oven,choice,,,gas; wood; 007,,,
trays,integer,1,12,,,,
heat,real,0.01,100,,yes,5,
draught,real,0,1,,,,oven = wood
"""
CODE = """
import math
def cost(v):
    assert v["a"] + v["b"] <= 1 and type(v["trays"]) is int and v["trays"] + v["heat"] <= 20
    assert ("draught" in v) == (v["oven"] == "wood")
    oven = {"gas": 1, "007": 2, "wood": 4 * (v.get("draught", 0) - 0.7) ** 2}[v["oven"]]
    return oven + math.log(v["heat"] / 0.3) ** 2 + abs(v["trays"] - 7) - v["a"] - 0.5 * v["b"]
"""
RULES = "--constraint", "a + b <= 1", "--constraint", "trays + heat ≤ 20"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("oven.csv").write_text(TABLE)
    Path("oven.py").write_text(CODE)


def test_the_shell_answers_in_the_users_terms(cli):
    words = "solve", "oven.py:cost", "--variables", "oven.csv", "--minimize", *RULES, "--seed", 1
    (run,) = cli(*words, "--max-calls", 90, "--out", "best.csv", "--json").records
    values = run["values"]
    assert (run["failed_calls"], run["evaluations"], run["solution"]) == (0, 90, None)
    assert (values["a"], values["b"], values["trays"]) == (1, 0, 7) and run["best"] < 0.1
    first = cli("runs", "calls", 1, "--json").records[0]["values"]
    assert (first["b"], first["heat"]) == (1, 5)
    cli("runs", "calls", 1, "--out", "calls.csv")
    saved = list(csv.DictReader(Path("calls.csv").read_text("utf-8-sig").splitlines()))
    assert min(float(row["value"]) for row in saved) == run["best"] and len(saved) == 90
    assert float(saved[0]["heat"]) == 5 and "| trays " in cli("runs", "calls", 1).stdout
    assert (
        "there is no file"
        in cli("solve", "oven.py:cost", "--variables", "ovn.csv", status=2).stderr
    )
    listed = {row["variable"]: row["value"] for row in cli("runs", "solution", 1, "--json").records}
    assert values.items() <= listed.items()
    (again,) = cli(*words, "--max-calls", 1, "--start", "best.csv", "--json").records
    assert again["values"] == values
    assert "trays = 7" in cli("runs", "show", 1).stdout
    assert "only bits" in cli(*words, "--out", "best.pb", status=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace("\n", "\r\n").replace("name,type", "Name,TYPE").replace("real", "Float"),
        re.sub(",+\n", "\n", TABLE),
        TABLE.replace("lower,upper", "min (mm),Max [mm]").replace("log,", "log (yes/no),"),
        "Ovens\n\n" + TABLE.replace("gas; wood; 007", '"gas, wood, 007"'),
        TABLE.replace("; ", "|").replace(",", ";").replace("0.01", "0,01").replace("yes", "x"),
    ],
)
def test_a_table_as_people_save_it(text):
    Path("other.csv").write_text(text)
    clean, other = (space_from(read_variables(name)) for name in ("oven.csv", "other.csv"))
    assert other.to_json(with_starts=True) == clean.to_json(with_starts=True)
    assert clean[2].choices == ("gas", "wood", "007")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a,bit", "a,text", "a: the type must be"),
        ("a,bit", "a,", "a: give its type"),
        ("1,12", "1,", "trays: give its upper bound"),
        ("1,12", "1.5,12", "trays: an integer's bounds"),
        ("0.01,100", "0,100", "heat: a log scale"),
        ("yes,5", "yes,500", "heat: the start is outside"),
        ("gas; wood; 007", "gas; gas", "oven: a choice needs its values, and none twice"),
        ("oven = wood", "oven = coal", "for draught, the value 'coal' is not one of"),
        ("oven = wood", "heat = 1", "draught: it can depend only on"),
        ("lower,upper", "min (mm),max (cm)", "the bounds are in cm and mm"),
        ("gas; wood; 007", '"1,250; 2,500"', "1,250"),
        ("b,bit", "a,bit", "'a' is given twice"),
    ],
)
def test_a_bad_row_is_refused_by_name(cli, old, new, message):
    Path("oven.csv").write_text(TABLE.replace(old, new))
    assert message in cli("solve", "oven.py", "--variables", "oven.csv", status=2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a + c <= 1", 'from "+ c" on'),
        ("a * b <= 1", "no sum of known variables"),
        ("a + b", "needs <="),
        ("a + b < 2", "write <= for <"),
        ("oven <= 1", "is a choice"),
        ("a + b >= 3", "no point was found"),
        ("2 trays = 7", "no point was found"),
    ],
)
def test_a_bad_constraint_is_refused(cli, text, message):
    words = "solve", "oven.py", "--variables", "oven.csv", "--constraint", text
    assert message in cli(*words, status=2).stderr


@given(st.integers(0, 10**6))
def test_every_point_is_mended_into_the_constraints(seed):
    random = np.random.default_rng(seed)
    kinds = random.choice(["integer", "real"], 5)
    variables = [Variable(f"v{at}", kind, -3, 6) for at, kind in enumerate(kinds)]
    inside, rows = random.integers(-3, 7, 5), random.integers(-3, 4, (3, 5)) | 1
    signs = random.choice(["<=", ">=", "="], 3)
    texts = [
        " ".join(f"{weight:+} v{at}" for at, weight in enumerate(row)) + f" {sign} {row @ inside}"
        for row, sign in zip(rows, signs, strict=True)
    ]
    problem = BlackBox(function=sum, variables=variables, constraints=texts)
    point = problem.region.mended(problem.space.from_unit(random.random(5)))
    assert (problem.space.point(problem.space.values(point)) == point).all()
    gaps = rows @ point - rows @ inside
    assert (gaps[signs != ">="] < 1e-9).all() and (gaps[signs != "<="] > -1e-9).all()


@pytest.mark.parametrize("algorithm", ["surrogate", "ils", "anneal", "hboa"])
def test_every_method_for_bits_keeps_a_constraint_and_ends(algorithm):
    weights, calls = np.sin(np.arange(16)), []
    problem = BlackBox(
        size=16, function=lambda x: calls.append(x.sum()) or x @ weights, constraints=["sum(*) = 2"]
    )
    result = solve(problem, Settings(algorithm=algorithm, max_calls=500))
    assert set(calls) == {2} and len(calls) <= 122
    assert result.best == pytest.approx(np.sort(weights)[-2:].sum())


def test_shares_that_add_up_to_one():
    def loss(v):
        assert abs(sum(v.values()) - 1) < 1e-9
        return sum(
            (share - wanted) ** 2 for share, wanted in zip(v.values(), (0.6, 0.6, -1), strict=True)
        )

    variables = [Variable(name, "real", 0, 1) for name in "abc"]
    problem = BlackBox(function=loss, variables=variables, constraints=["a+b+c=1"], sense="min")
    result = solve(problem, Settings(max_calls=100))
    assert not result.failures and result.best == pytest.approx(1.02, abs=2e-3)


@pytest.mark.parametrize("penalty", [1e300, sys.float_info.max])
def test_a_vast_penalty_is_only_a_bad_value(penalty):
    def loss(v):
        return penalty if v["x"] > 0.3 else v["x"] ** 2 + v["on"]

    variables = [Variable("x", "real", -1, 1), Variable("on")]
    problem = BlackBox(function=loss, variables=variables, sense="min")
    assert solve(problem, Settings(max_calls=60)).best < 0.01


def test_more_workers_than_points_do_not_end_a_noisy_run():
    random, variables = np.random.default_rng(0), [Variable("c", "choice", choices=range(3))]
    problem = BlackBox(function=lambda v: v["c"] + random.normal(), variables=variables, noisy=True)
    assert solve(problem, Settings(max_calls=60, workers=4)).ending == "budget"


def test_it_learns_to_avoid_points_without_a_value():
    def edge(v):
        return math.nan if v["x"] + v["y"] > 0.6 or v["mode"] == 2 else v["x"] + 0.5 * v["y"]

    variables = [
        Variable("x", "real"),
        Variable("y", "real"),
        Variable("mode", "choice", choices=range(3)),
    ]
    runs = [
        solve(BlackBox(function=edge, variables=variables), Settings(max_calls=60, seed=s))
        for s in range(4)
    ]
    # Seven random points in eight have no value, and the best lies on the edge.
    assert (
        np.mean([call.outcome.is_infeasible for run in runs for call in run.calls.made[-25:]])
        < 0.55
    )
    assert np.median([run.best for run in runs]) > 0.5 and not any(run.failures for run in runs)


def test_a_small_space_is_searched_to_its_end_without_a_repeat():
    search = AskTell(
        [Variable("n", "integer", 1, 5), Variable("c", "choice", choices=[None, True, "x"])]
    )
    asked = []
    while batch := search.ask(4):
        asked += [tuple(values.values()) for values in batch]
        for values in reversed(batch):
            search.tell(values, values["n"] * (values["c"] is None))
    assert sorted(asked, key=str) == sorted(
        itertools.product(range(1, 6), [None, True, "x"]), key=str
    )
    assert search.finished and search.solution == {"n": 5, "c": None}


def test_the_slopes_of_the_likelihood_are_right():
    random = np.random.default_rng(0)
    rows, values, owners = random.random((12, 4)), random.normal(size=12), np.array([0, 1, 1, 2])

    def at(numbers):
        process = Process(rows, owners, Shape(numbers[:-1], numbers[-1]))
        return process.observe(values, np.ones((12, 1))), np.append(*process.slopes())

    numbers = np.array([0.5, -1, 1, -3])
    differences = [
        (at(numbers + step)[0] - at(numbers - step)[0]) / 2e-5 for step in 1e-5 * np.eye(4)
    ]
    assert at(numbers)[1] == pytest.approx(differences, rel=1e-4)


def stages(seed, drift=0.0, day=0):
    costs = np.random.default_rng(seed).random((10, 4))
    costs += drift * np.random.default_rng([seed, day]).random((10, 4))
    variables = [Variable(f"s{at}", "choice", choices=range(4)) for at in range(10)]
    best = costs.min(axis=1).sum()
    return BlackBox(
        function=lambda v: costs[range(10), list(v.values())].sum() - best,
        variables=variables,
        sense="min",
    )


def test_a_bias_pays_on_a_related_function_and_is_set_aside_on_another():
    lessons = [
        Experience.of(day, solve(day, Settings(max_calls=60)))
        for day in (stages(1, 0.4, d) for d in (1, 2))
    ]
    bias = Bias.from_dict(learn_bias(lessons).to_dict())
    assert bias.kinds["models"].describe() == "models of 2 functions"

    def mean(problems, calls, bias):
        return np.mean([solve(one, Settings(max_calls=calls), bias).best for one in problems])

    related, others = [stages(1, 0.4, day) for day in (3, 4, 5)], list(map(stages, (2, 3, 4)))
    assert mean(related, 20, bias) < mean(related, 20, None) / 2
    assert mean(others, 70, bias) < mean(others, 70, None) + 0.15


PROGRAM = """
import sys
given = dict(zip(sys.argv[1::2], sys.argv[2::2]))
open("seen", "a").write(repr(sys.argv[1:]) + "\\n")
if given["--n"] == "3":
    sys.exit("the licence is in use")
print("model v2, step 10")
cost = len(given["--word"]) - int(given["--n"])
print("cost:", "nan" if given["--n"] == "4" else f"{cost:e}", "m2")
"""


def test_a_program_gets_its_values_as_separate_arguments(cli):
    Path("sim.py").write_text(PROGRAM)
    rows = "n,integer,1,4,,", "word,choice,,,a b|$(touch x) y,", "k,bit,,,,n = 1"
    Path("sim.csv").write_text("\n".join(["name,type,lower,upper,choices,when", *rows]))
    command = f'"{sys.executable}" -S sim.py --n {{n}} --word {{word}} --k {{k}}'
    words = "solve", "--command", command, "--variables", "sim.csv", "--minimize"
    outcome = cli(*words, "--workers", 2, "--json")
    (run,) = outcome.records
    assert (run["best"], run["values"], run["failed_calls"]) == (1, {"n": 2, "word": "a b"}, 4)
    assert "the licence is in use" in outcome.stderr and not Path("x").exists()
    assert "['--n', '2', '--word', '$(touch x) y']" in Path("seen").read_text()
    (again,) = cli(*words, "--resume", "--json").records
    assert again["reused_calls"] == run["evaluations"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("nowhere {a}", "is no program"),
        ("echo {a} {c}", "no such variable"),
        ("echo 1", "does not pass on the variable {a}"),
        ("echo {a} | tail", "no shell runs"),
        ("echo '{a}", "cannot be read"),
    ],
)
def test_a_bad_command_is_refused(cli, command, message):
    assert message in cli("solve", "--command", command, "--variables", "a,", status=2).stderr


def test_a_start_is_checked_by_name():
    with pytest.raises(InputError, match="n: the value is outside"):
        AskTell([Variable("n", "integer", 1, 5)], start={"n": 9})


@pytest.mark.skipif(sys.platform == "win32", reason="echo is no program there")
@pytest.mark.parametrize(
    ("printed", "value"),
    [
        ("step 3, time 12.5ms", 12.5),
        ("area 1e3m2, see info in 3d_model.obj", 1000),
        ("run 1: \x1b[32m12.5\x1b[0m", 12.5),
        ("cost: −5", -5),
        ("3,12.5", 12.5),
        ("0.125,234.5", 234.5),
        ("cost 1,234.5", None),
        ("3,5e-02", None),
    ],
)
def test_the_last_number_that_a_program_prints(printed, value):
    with caller_for(Program.of("echo {text}", ["text"])) as caller:
        outcome = caller.call({"text": printed})
    assert outcome.value == value if value else "has a comma" in outcome.cause


@pytest.mark.skipif(sys.platform == "win32", reason="it needs sh")
def test_a_program_in_the_home_folder_lacks_a_variable_of_any_name(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("count").write_text("#!/bin/sh\necho $#")
    Path("count").chmod(0o700)
    with caller_for(Program.of("~/count {a} --depth {max-depth}", ["a", "max-depth"])) as caller:
        assert caller.call({"a": 1}).value == 1
        assert caller.call({"a": 1, "max-depth": 2}).value == 3


@pytest.mark.parametrize(
    ("cell", "choices"),
    [
        ("gas\nwood fire", ("gas", "wood fire")),
        ("+1; -1; .5; 2.; 007", (1, -1, 0.5, 2.0, "007")),
        ("(a, b)", ("a", "b")),
        ("[1,2]; [3,4]", ("[1,2]", "[3,4]")),
        ("['a,b', 'c;d', '1']", ("a,b", "c;d", "1")),
        ("true; FALSE; none; 'true'", (True, False, "none", "true")),
        ("0,5; 1,250; 2", (0.5, 1.25, 2)),
        ('"64,64"; "128,128"', ("64,64", "128,128")),
        ("1,2; 3,4,5", ("1,2", "3,4,5")),
        ("Ann's; Bo's", ("Ann's", "Bo's")),
    ],
)
def test_a_list_of_choices_as_people_type_it(cell, choices):
    assert space_from([{"name": "c", "type": "choice", "choices": cell}])[0].choices == choices


@pytest.mark.parametrize("cell", ["64,64; 128,128", "32; 64,64", "64,64; 0,0"])
def test_a_comma_that_may_not_be_decimal_is_not_guessed(cell):
    with pytest.raises(InputError, match=r'write 64\.64 if 64,64 is a number, or "64,64" if text'):
        space_from([{"name": "c", "type": "choice", "choices": cell}])


def test_a_program_gets_true_and_false_as_they_were_typed():
    row = {"name": "c", "type": "choice", "choices": "true; false", "start": "false"}
    assert space_from([row], for_program=True)[0].choices == ("true", "false")
    space = space_from([row])
    assert space.argument(space.point(space.start))["c"] is False


def test_a_step_is_never_skipped():
    Path("steps.csv").write_text("name,type,lower,upper,step\na,int,0,9,1\nb,int,0,100,10\n")
    with pytest.raises(InputError, match="line 3: a step cannot be kept"):
        read_variables("steps.csv")


def test_numpy_choices_and_a_range_as_a_condition_are_stored():
    size = Variable("size", "choice", choices=np.array([8, 4, 2]))
    variables = [size, Variable("extra", when=("size", range(2, 5, 2)))]
    problem = BlackBox(function=lambda v: v["size"] + 9 * v.get("extra", 0), variables=variables)
    with Workspace() as workspace:
        run_id, result = solve_and_record(workspace, problem)
        assert workspace.runs.problem(run_id).space[0].choices == (8, 4, 2)
    assert result.values == {"size": 4, "extra": 1}


def test_a_told_solution_needs_every_variable_that_applies():
    search = AskTell([Variable("on"), Variable("heat", "real", when=("on", [1]))])
    search.tell({"on": 0}, 1)
    with pytest.raises(InputError, match="no value for 'heat'"):
        search.tell({"on": 1}, 2)


@pytest.mark.parametrize("algorithm", ["ils", "anneal", "hboa"])
def test_every_method_for_bits_ends_where_a_bit_does_not_always_apply(algorithm):
    variables = [Variable("a"), Variable("b", when=("a", [1])), Variable("c")]
    problem = BlackBox(function=lambda v: sum(v.values()), variables=variables)
    result = solve(problem, Settings(algorithm=algorithm))
    assert (result.best, result.ending) == (3, "converged") and result.evaluations <= 7


def test_points_are_counted_once_whatever_does_not_apply():
    space = Space(
        [
            Variable("n", "integer", 1, 4),
            Variable("a", when=("n", [1, 2])),
            Variable("b", "integer", 0, 2, when=("n", [2, 3])),
            Variable("c", when=("a", [1])),
            Variable("d"),
        ]
    )
    rows = itertools.product(range(1, 5), range(2), range(3), range(2), range(2))
    assert space.count == len({space.point(row).tobytes() for row in rows})
