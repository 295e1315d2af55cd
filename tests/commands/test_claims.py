from dataclasses import replace

import pytest

from solver import Problem, Settings, Tables, generate, save_problem, solve
from solver.store.solving import solve_and_record


@pytest.mark.parametrize(
    ("error", "claim", "words"),
    [(0, "proved", "proved optimal"), (-1, "beats", "file is wrong"), (1, "refutes", "is wrong")],
)
def test_exact_takes_no_stated_optimum_on_trust(cli, tmp_path, error, claim, words):
    true = generate("nk", size=16, k=3)
    save_problem(replace(true, optimum=true.optimum + error), tmp_path / "a.json")
    (record,) = cli("solve", tmp_path / "a.json", "--algorithm", "exact", "--json").records
    assert record["best"] == pytest.approx(true.optimum)
    assert (record["claim"], record["proved"]) == (claim, True)
    assert words in cli("runs", "show", 1).output


def test_a_search_that_meets_the_stated_optimum_claims_only_that():
    result = solve(generate("nk", size=16, k=3), Settings(algorithm="ils"))
    assert (result.claim, result.optimal, result.proved) == ("matches", True, False)


def test_a_vast_weight_does_not_hide_a_small_shortfall():
    tables = Tables.of([([0], [0, 1e15]), ([1], [0, 1.5]), ([1], [1, 0])])
    problem = Problem(size=2, sense="min", tables=tables, optimum=0.5)
    result = solve(problem, Settings(algorithm="ils", generations=3))
    assert (result.best, result.reached, result.claim) == (1, False, "")


def test_a_whole_value_past_2_to_the_53_is_stored_exactly(cli, workspace):
    problem = Problem(size=1, tables=Tables.of([([0], [0, 1])]), constant=2**62)
    solve_and_record(workspace, problem, Settings(algorithm="ils", generations=2))
    (record,) = cli("runs", "list", "--json", "--db", workspace.path).records
    assert record["best"] == problem.evaluate(workspace.runs.result(1).solution) >= 2**62
    assert isinstance(record["best"], int)
