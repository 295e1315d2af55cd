import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import main
from solver import BlackBox, Workspace
from solver.operations.functions import FunctionInstance
from solver.store.solving import solve_and_record

RUGGED = """
import math, os, time
def f(bits):
    with open("calls.log", "a") as log:
        log.write("".join(map(str, bits)) + "\\n")
    if os.path.exists("stall") and os.path.getsize("calls.log") >= 21 * 60:
        print("stalled")
        time.sleep(600)
    if os.path.exists("break") and os.path.getsize("calls.log") > 21 * 30:
        raise RuntimeError("licence server down")
    return math.sin(bits @ range(20)) * float(open("scale.txt").read())
"""
# The stored points that are called again before any is trusted.
RECHECKED = 4
SOLVE = ["solve", "f.py:f", "--variables", "20", "--max-calls", "100"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HBOA_STUDIO_DB", str(tmp_path / "workspace.db"))
    Path("f.py").write_text(RUGGED)
    Path("scale.txt").write_text("1")


def studio(*arguments, status=0):
    outcome = CliRunner().invoke(main.main, arguments, catch_exceptions=False)
    assert outcome.exit_code == status, outcome.output
    return outcome


def records(*arguments):
    return [json.loads(line) for line in studio(*arguments, "--json").stdout.splitlines()]


def paid():
    calls = Path("calls.log").read_text().split()
    Path("calls.log").unlink()
    return calls


def test_a_killed_run_resumes_and_a_finished_one_does_not():
    Path("stall").touch()
    with subprocess.Popen([sys.executable, main.__file__, *SOLVE], stderr=subprocess.PIPE) as run:
        assert b"stalled" in run.stderr.readline()
        run.kill()
    Path("stall").unlink()
    before = paid()[:-1]
    assert [call["solution"] for call in records("runs", "calls", "1")] == before
    [resumed] = records(*SOLVE)
    after = paid()[RECHECKED:]
    assert (resumed["reused_calls"], resumed["evaluations"], len(after)) == (59, 100, 41)

    [fresh] = records(*SOLVE, "--seed", str(resumed["seed"]))
    assert paid() == before + after
    assert (fresh["reused_calls"], fresh["solution"]) == (0, resumed["solution"])

    [longer] = records(*SOLVE, "--max-calls", "130", "--resume", "--workers", "3")
    assert longer["evaluations"] == 130 <= 4 + len({*before, *after, *paid()})


@pytest.mark.parametrize(("change", "reused"), [(None, 30), ("scale.txt", 0), ("f.py", 0)])
def test_repeated_failure_keeps_the_best_and_resumes_unless_the_function_changed(change, reused):
    Path("break").touch()
    outcome = studio(*SOLVE, "--json")
    failed = json.loads(outcome.stdout)
    assert (failed["ending"], failed["failed_calls"], failed["best"] > 0) == ("failures", 20, True)
    assert "licence server down" in outcome.stderr
    assert 'f.py", line 10' in studio("runs", "show", "1").stdout
    Path("break").unlink()
    if change:
        Path(change).write_text(Path(change).read_text() + "0")
    [again] = records(*SOLVE)
    assert (again["reused_calls"], again["failed_calls"]) == (reused, 0)


def test_names_a_sense_and_prints():
    Path("g.py").write_text("def cost(bits):\n    print('hello')\n    return bits @ [2, -3, 1]")
    [result] = records("solve", "g.py", "--variables", "tea, milk,sugar", "--minimize")
    assert (result["best"], result["values"]) == (-3, {"tea": 0, "milk": 1, "sugar": 0})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("f.py:f", "--variables"),
        ("f.py:g --variables 20", "it defines f"),
        ("none.py:f --variables 20", "no such file"),
        ("f.py:f --variables 0", "from 1 to"),
        ("f.py:f --variables a,a", "twice"),
        ("f.py:f --variables 19", "all 20 calls failed, the last with f.py, line 11: ValueError"),
        ("f.py:f --variables 20 --max-calls 0", "at least 1"),
        ("f.py:f --variables 20 --interpreter nowhere", "not a Python interpreter"),
        ("f.py:f --variables 20 --algorithm exact", "cannot take a Python function"),
        ("f.py:f --variables 20 --out f.py --force", "f.py"),
        ("scale.txt --minimize", "for a function"),
    ],
)
def test_bad_input(arguments, cause):
    assert cause in studio("solve", *arguments.split(), status=2).stderr
    assert Path("f.py").read_text() == RUGGED


def test_different_functions_are_different_instances():
    with Workspace() as workspace:
        functions = [lambda bits, weight=weight: weight * bits.sum() for weight in (1, 2, 3, 1)]
        runs = [solve_and_record(workspace, BlackBox(size=4, function=each)) for each in functions]
        assert len({workspace.runs.row(run.id).instance_id for run in runs}) == 3


def test_describing_a_function_runs_none_of_it():
    Path("g.py").write_text("open('ran', 'w')\ndef g(bits): return 0")
    with Workspace() as workspace:
        workspace.instances.add(FunctionInstance(reference="g.py", variables=3).problem())
    assert not Path("ran").exists()


def test_the_example_series_gets_cheaper():
    command = studio("example").stdout.splitlines()[1].split()[1:]
    first, *_, last = records(*command[:4], *command[7:], "--seed", "1")
    assert first["ending"] == last["ending"] == "converged"
    assert last["evaluations"] < first["evaluations"] / 3


def test_the_time_limit_ends_a_call_in_flight():
    Path("g.py").write_text("import time\ndef g(bits): time.sleep(600)")
    outcome = studio("solve", "g.py", "--variables", "3", "--time-limit", "0.2", status=2)
    assert "no call returned" in outcome.stderr
