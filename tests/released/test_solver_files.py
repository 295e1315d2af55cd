"""Files that the first release wrote open whole."""

import shutil
from pathlib import Path

import pytest

from solver import Settings, Workspace, generate, read_problem, solve
from solver.experiments.catalogue import load_plan, load_report, saved_results
from solver.experiments.experiment import run_experiment
from solver.operations.bias_files import export_bias, import_bias
from solver.operations.solving import RunRequest, carry_out
from solver.store.solving import replay

HERE = Path(__file__).parent
SOLUTION = "001011001101001001011011"


@pytest.fixture
def old(tmp_path):
    with Workspace(shutil.copy(HERE / "solver-workspace.db", tmp_path)) as workspace:
        yield workspace


def test_an_instance():
    problem = read_problem(HERE / "nk-24.json")
    result = solve(problem, Settings(algorithm="exact"))
    assert (problem.optimum, result.bits, result.claim) == (18.564408, SOLUTION, "proved")


def test_runs_keep_their_results_tags_and_trash(old):
    rows = old.runs.find(descending=False)
    assert [(row.id, row.claim, row.bias, row.tags) for row in rows] == [
        (1, "matches", None, ("first",)),
        (3, "", None, ("first",)),
        (4, "matches", "chains", ()),
        (5, "proved", None, ()),
    ]
    assert old.runs.restore() == 1
    for run_id in range(1, 6):
        result = old.runs.result(run_id)
        assert old.runs.problem(run_id).evaluate(result.solution) == pytest.approx(result.best)
        assert result.trace["best"][-1] == pytest.approx(result.best)
    assert replay(old, 1).bits == SOLUTION
    assert old.instances.add(read_problem(HERE / "nk-24.json")) == rows[0].instance_id


def test_a_stored_bias_applies_and_becomes_a_series(old):
    assert old.biases.row("chains").holds == {"splits": "the splits of 19 models"}
    request = RunRequest(bias="chains", learn=True)
    assert carry_out(old, generate("nk", 9, size=30, k=3), request).result.optimal
    row = old.biases.row("chains")
    assert (row.runs, row.models, row.holds["solutions"]) == (3, 19, "1 good solution")


def test_an_exported_bias(old, tmp_path):
    row = import_bias(old, HERE / "bias.json", "copy")
    labels, chances = old.biases.load(row).splits.table()
    assert (row.models, row.runs, labels) == (19, 2, ["1", "2", "3", "4"])
    assert chances[0, 0] == pytest.approx(0.5722100656455142)
    export_bias(old, "copy", tmp_path / "again.json")
    assert import_bias(old, tmp_path / "again.json", "again").version == row.version


def test_an_experiment_shows_and_resumes(old):
    (outcome,) = load_report(old, "folds").outcomes
    assert outcome.speedups["evaluations"].value == pytest.approx(1.6520669812558684)
    saved = saved_results(old, "folds")
    del saved[next(key for key in saved if key.startswith("compare"))]
    report = run_experiment(old, load_plan(old, "folds"), name="folds", workers=1)
    assert report.finished and report.outcomes[0].compared == 3 and not report.controls
