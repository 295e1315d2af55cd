import numpy as np
import pytest
from click.testing import CliRunner

from solver.commands.solve import command
from solver.operations.solving import AlgorithmChoice
from solver.problems.problem import Clauses, Problem
from solver.problems.readers import save_problem
from tests.store.samples import nk, nk_files


@pytest.fixture
def file(tmp_path):
    return nk_files(tmp_path / "nk", 1) / "nk0.json"


def test_each_run_is_a_line_with_the_promised_fields(cli, file, workspace):
    records = cli("solve", file, "--runs", 2, "--seed", 7, "--tag", "mine", "--json").records
    for seed, record in enumerate(records, 7):
        assert (record["file"], record["algorithm"], record["seed"]) == (str(file), "hybrid", seed)
        assert record["reached"] is True
        assert min(record["cpu_seconds"], record["evaluations"]) > 0
        value = nk(0).evaluate(np.array(list(record["solution"]), np.uint8))
        assert value == pytest.approx(record["best"]) == pytest.approx(nk(0).optimum)
        assert workspace.runs.row(record["run"]).tags == ("mine",)
    (again,) = cli("solve", file, "--seed", 8, "--json").records
    assert again["evaluations"] == records[1]["evaluations"]


def test_a_missed_target_is_no_error(cli, file):
    (record,) = cli("solve", file, "--target", 99, "--population", 20, "--json").records
    assert (record["reached"], record["population"]) == (False, 20)


def test_options_reach_the_run(cli, file, workspace):
    cli("solve", file, "--no-hill-climbing", "--max-distance", 2, "--parallel", "--time-limit", 0.1)
    result = workspace.runs.result(1)
    assert (result.hc_steps, result.settings.max_distance) == (0, 2)


def test_good_files_run_and_bad_ones_are_listed(cli, file):
    (file.parent / "bad.json").write_text("{")
    outcome = cli("solve", file.parent, file.parent / "absent.cnf", "--json", status=2)
    assert [record["file"] for record in outcome.records] == [str(file)]
    first, second = outcome.stderr.splitlines()
    assert "bad.json" in first
    assert "absent.cnf" in second


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bias", "absent"], "no bias named 'absent'"),
        (["--kappa", 3], "name one with --bias"),
        (["--algorithm", "anneal", "--population", 9], "applies to hboa"),
        (["--time-limit", "nan"], "finite number"),
        (["--population", 1], "population must be"),
        (["--tag", " "], "a tag must be"),
    ],
)
def test_bad_options_get_a_message_and_store_nothing(cli, file, workspace, options, cause):
    assert cause in cli("solve", file, *options, status=2).stderr
    assert not workspace.runs.count()


def test_a_solver_s_refusal_names_the_file(cli, tmp_path):
    save_problem(Problem(size=5001), tmp_path / "wide.json")
    message = cli("solve", tmp_path / "wide.json", "--population", 10, status=2).stderr
    assert f"{tmp_path / 'wide.json'}: hBOA" in message


def test_solutions_are_saved_but_never_over_an_input(cli, file, tmp_path, workspace_path):
    (record,) = cli("solve", file, "--out", tmp_path / "best.txt", "--json").records
    assert (tmp_path / "best.txt").read_text() == record["solution"] + "\n"
    cli("solve", file, nk_files(tmp_path / "same names", 1), "--out", tmp_path / "out")
    assert len(list((tmp_path / "out").iterdir())) == 2
    assert "is one of the inputs" in cli("solve", file, "--out", file, status=2).stderr
    assert "is a workspace" in cli("solve", file, "--out", workspace_path, status=2).stderr


def test_an_invalid_solution_is_neither_a_result_nor_saved(cli, tmp_path):
    clauses = Clauses.of([([1], None), ([-1], None), ([2, 3], 1)])
    save_problem(Problem(size=3, sense="min", clauses=clauses), tmp_path / "a.json")
    options = "--time-limit", 0.05, "--out", tmp_path / "a.sol", "--json"
    (record,) = cli("solve", tmp_path / "a.json", *options).records
    assert (record["best"], record["valid"], record["reached"]) == (None, False, False)
    assert not (tmp_path / "a.sol").exists()


def test_auto_follows_the_chooser_and_counts_its_time(file, workspace):
    def chooser(problem, workspace, bias):
        return AlgorithmChoice("ils", None, f"It has {problem.size} variables.", cpu_seconds=100)

    arguments = [str(file), "--algorithm", "auto", "--db", str(workspace.path)]
    assert (
        "chose Local search. It has 40 variables."
        in CliRunner().invoke(command, arguments, obj=chooser).output
    )
    row = workspace.runs.row(1)
    assert row.algorithm == "ils"
    assert row.cpu_seconds > 100
    assert "needs the advisor" in str(CliRunner().invoke(command, arguments).exception)
