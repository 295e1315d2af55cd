"""Files that version 0.2 wrote open whole. Their functions lay in a folder that is gone."""

import runpy
import shutil
from pathlib import Path

import pytest

from fca import Exploration
from fca.diagram.document import Document
from solver import Settings, read_problem, solve
from solver.experiments.catalogue import load_plan, load_report, saved_results
from solver.experiments.experiment import run_experiment
from solver.operations.bias_files import export_bias, import_bias

HERE = Path(__file__).parent / "0.2"
FUNCTIONS = runpy.run_path(str(HERE / "functions.py"))
PROJECTS = ("bridge", "clinic", "depot", "library", "park", "pool")


def chosen(result):
    return [name for name, value in result.values.items() if value]


def test_an_instance_with_names_and_constraints():
    result = solve(read_problem(HERE / "projects.json"), Settings(algorithm="exact"))
    assert (result.best, chosen(result)) == (90, ["bridge", "clinic", "park"])


def test_runs_on_a_model_keep_their_names_start_and_tags(second):
    first, cut = second.runs.result(1), second.runs.result(2)
    assert (first.best, first.claim, chosen(first)) == (90, "proved", ["bridge", "clinic", "park"])
    assert (cut.best, chosen(cut)) == (83, ["bridge", "depot", "park"])
    assert (tuple(cut.values), cut.settings.start) == (PROJECTS, first.bits)
    assert [row.tags for row in second.runs.rows([1, 2])] == [("café", "plan"), ("plan",)]
    assert solve(second.runs.problem(2), Settings(algorithm="exact")).best == 83


def test_runs_keep_their_bias_and_the_trash(second):
    assert (second.runs.row(6).kappa, second.runs.bias(6).name) == (3, "chains")
    assert second.runs.restore() == 1
    for run_id in (3, 4, 5, 6, *range(10, 19)):
        result, problem = second.runs.result(run_id), second.runs.problem(run_id)
        assert problem.evaluate(result.solution) == pytest.approx(result.best)
        assert result.trace["best"][-1] == pytest.approx(problem.optimum)


@pytest.mark.parametrize(
    ("run_id", "name", "best", "ending", "calls", "failed"),
    [
        (7, "chain", 66, "converged", 121, 0),
        (8, "brittle", 0, "budget", 30, 1),
        (9, "brittle", 134, "stopped", 20, 2),
    ],
)
def test_a_function_of_bits_keeps_its_calls(second, run_id, name, best, ending, calls, failed):
    result, stored = second.runs.result(run_id), second.calls.of_run(run_id)
    assert (result.best, result.ending, len(stored)) == (best, ending, calls)
    assert FUNCTIONS[name](result.solution) == best
    assert sum("the first two clash" in (outcome.failure or "") for _, outcome in stored) == failed
    for point, outcome in stored:
        assert outcome.failure or outcome.value == FUNCTIONS[name](point)


def test_a_function_of_bits_keeps_its_names(second):
    assert chosen(second.runs.result(7)) == list("bdfhjl")


@pytest.mark.parametrize(
    ("run", "calls", "failed", "best"),
    [
        (19, 60, 0, 1.816328e-6),
        (20, 25, 0, 0.01094689),
        (21, 40, 0, 0.01083454),
        (22, 15, 1, 0.5772679),
    ],
    ids=["auto", "auto, stopped", "lq-CMA", "lq-CMA, stopped"],
)
def test_a_function_of_reals_keeps_its_calls(second, run, calls, failed, best):
    result = second.runs.result(run)
    stored = result.calls.made
    assert (result.evaluations, list(result.values)) == (calls, ["width", "depth", "height"])
    assert result.best == FUNCTIONS["bowl"](result.point) == pytest.approx(best, rel=1e-6)
    assert result.stopped == (calls < 40) and result.trace["best"][-1] == result.best
    good = [(point, outcome.value) for point, outcome in stored if not outcome.failure]
    assert (len(stored), len(good)) == (calls, calls - failed)
    assert min(value for _, value in good) == pytest.approx(best, rel=1e-6)
    for point, value in good:
        assert FUNCTIONS["bowl"](point) == pytest.approx(value)


def test_a_stopped_minimisation_goes_on(second, cli):
    assert second.runs.result(19).stages[1].reason
    function = f"{HERE / 'functions.py'}:bowl", "--bounds", HERE / "bounds.csv"
    words = "advise", "run", "lq-CMA", *function, "--budget", 60, "--seed", 2, "--json"
    (run,) = cli(*words).records
    # Later generations follow the rounding of the machine.
    assert run["reused"] >= 7 and run["evaluations"] == 60


def test_biases_of_each_kind(second, cli):
    listed = {bias["name"]: bias for bias in cli("bias", "list", "--json").records}
    assert listed.keys() == {"chains", "links", "pairs", "plans"}
    assert listed["links"]["holds"].keys() == {"splits", "solutions", "terms"}
    assert (listed["chains"]["runs"], listed["chains"]["models"]) == (3, 2)
    assert (listed["pairs"]["categories"], listed["pairs"]["per_variable"]) == ("pair", True)
    for name in listed:
        cli("bias", "show", name)


def test_remembered_terms_still_save_calls(second, cli):
    function = f"{HERE / 'functions.py'}:chain", "--variables", ",".join("abcdefghijkl")
    (run,) = cli(
        "solve", *function, "--bias", "links", "--target", 66, "--seed", 1, "--json"
    ).records
    assert run["best"] == 66 and run["evaluations"] <= 12


@pytest.mark.parametrize("name", ["links", "chains"])
def test_an_exported_bias_is_the_stored_one(second, tmp_path, name):
    row = import_bias(second, HERE / f"{name}.json", "copy")
    assert row.holds.keys() == second.biases.row(name).holds.keys()
    export_bias(second, name, tmp_path / "again.json")
    assert import_bias(second, tmp_path / "again.json", "again").version == row.version


def test_a_race(second, cli):
    runs = cli("runs", "list", "--tag", "race 2027-01-02 17:38:08", "--json").records
    assert len(runs) == 9
    studies = {study["name"]: study for study in cli("advise", "studies", "--json").records}
    assert (studies["Stored races"]["problems"], studies["Stored races"]["algorithms"]) == (3, 3)


def test_an_experiment_shows_and_resumes(second):
    (outcome,) = load_report(second, "folds").outcomes
    assert outcome.speedups["evaluations"].value == pytest.approx(1.7207481272989873)
    plan, saved = load_plan(second, "folds"), saved_results(second, "folds")
    assert (plan.kappas, plan.folds, plan.runs, plan.control) == ((3,), 3, 2, True)
    del saved[next(key for key in saved if key.startswith("compare"))]
    report = run_experiment(second, plan, name="folds", workers=1)
    assert report.finished and report.outcomes[0].compared == 3 and report.controls


def test_a_study_of_runtimes_with_features(second, cli):
    study = "--study", "routes", "--json"
    # Route n took Tabu 4n + 1 s, and Exact n²/2 s until it timed out at 200 s from n = 20.
    scores = {row["algorithm"]: (row["par10"], row["solved"]) for row in cli("ert", *study).records}
    assert scores == {"Tabu": (51, 24), "Exact": (pytest.approx(468.125), 19)}
    features = {row["name"]: row["values"] for row in cli("advise", "features", *study).records}
    assert features["stops"] == {f"route-{n}": 10 * n for n in range(1, 25)}
    assert features["tightness"]["route-3"] == 0.6
    assert (features["long"]["route-19"], features["long"]["route-20"]) == ("no", "yes")
    for stops, best in ((20, "Exact"), (200, "Tabu")):
        assert cli("advise", "recommend", f"stops={stops}", *study).records[0]["best"] == best


def test_a_table_of_erts_and_a_benchmark_stay_in_the_bbob_study(second, cli):
    rows = cli("ert", "--study", "BBOB", "--json").records
    erts = {(row["algorithm"], row["function"], row["target"]): row["ert"] for row in rows}
    assert (erts["Tabled", 1, 1e-8], erts["Tabled", 2, 1e-8]) == (120, 900)
    assert erts["SciPy-DE", 1, 0.1] == 53.5


def test_a_lattice_keeps_its_values_scales_and_nesting(tmp_path):
    Document.load(HERE / "bikes.lattice").save(tmp_path / "again.lattice")
    for path in (HERE / "bikes.lattice", tmp_path / "again.lattice"):
        document = Document.load(path)
        assert document.context.extent(["weight ≥ 10"]) == ("Town", "Tour")
        assert document.view.inner == {f"comfort ≥ {level}" for level in ("low", "medium", "high")}
        assert document.style.black_and_white
        lighter = document.table.with_value("Tour", "weight", 9)
        assert lighter.context.extent(["weight ≥ 10"]) == ("Town",)


def test_an_exploration_keeps_its_scales_and_notes(tmp_path):
    session = Exploration.load(shutil.copy(HERE / "bikes.exploration", tmp_path))
    assert [answer.kind for answer in session.answers] == ["accept", "skip"]
    assert session.answers[0].note == "Light frames are stiff."
    assert list(map(str, session.implications)) == ["weight ≥ 10, comfort ≥ low → comfort ≥ medium"]
    # The scale says that high comfort is at least medium, so only the weight is asked about.
    assert set(session.question.conclusion) == {"weight ≥ 10"}
