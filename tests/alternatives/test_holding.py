import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from main import main
from solver import (
    BlackBox,
    InputError,
    Settings,
    Variable,
    Workspace,
    find_alternatives,
    from_coefficients,
    generate,
    hold,
    read_problem,
    solve,
    what_if,
)
from solver.store.learning import continue_series, learn_from_runs
from solver.store.solving import replay, solve_and_record
from tests.alternatives.cases import UNTIMED, clauses, cut, knapsack, ranked, tables
from tests.linear.cases import LOTS

TYPED = [
    Variable("on"),
    Variable("mode", "choice", choices=["a", "b", "c"]),
    Variable("depth", "integer", 1, 4, when=("mode", ["b"])),
    Variable("count", "integer", 0, 6),
    Variable("rate", "real", 0, 1),
]


def typed_value(p):
    return p["on"] + p.get("depth", 2) + p["count"] - (p["rate"] - 0.3) ** 2


@pytest.fixture
def lots(tmp_path):
    (file := tmp_path / "lots.lp").write_text(LOTS)
    return file


@pytest.mark.parametrize("make", [tables, clauses, knapsack, cut])
def test_the_price_is_that_of_enumeration(make):
    problem = make(3)
    answer = solve(problem, UNTIMED)
    wanted = {at: 1 - int(answer.solution[at]) for at in (1, 6)}
    values = {problem.names[at]: value for at, value in wanted.items()}
    found = what_if(problem, answer, values)
    allowed = ranked(problem, lambda bits: all(bits[at] == v for at, v in wanted.items()))
    assert found.result.best == allowed[0][0] == problem.evaluate(found.result.solution)
    assert found.price == abs(answer.best - allowed[0][0])
    assert make is cut or {change.name for change in found.changes} >= values.keys()
    others = find_alternatives(found.problem, found.result, 6)
    assert list(others.bests) == [value for value, _ in allowed[:6]]


def test_a_held_run_is_no_optimum_and_teaches_nothing(tmp_path):
    problem = generate("nk", 1, size=16, k=2)
    held = hold(problem, {0: 1 - int(solve(problem, UNTIMED).solution[0])})
    with Workspace(tmp_path / "w.db") as workspace:
        plain = solve_and_record(workspace, problem, UNTIMED).id
        run, result = solve_and_record(workspace, held, UNTIMED)
        for one in (result, workspace.runs.result(run)):
            assert (one.optimal, one.proved, one.claim) == (False, False, "held")
            assert one.settings.target is None and one.best < problem.optimum
            assert one.held == held.held
        rows = workspace.runs.rows([plain, run])
        assert rows[0].instance_id != rows[1].instance_id and "(holding 0 = " in rows[1].instance
        assert replay(workspace, run).bits == result.bits
        assert continue_series(workspace, "series", run) is None
        with pytest.raises(InputError, match="held some variables"):
            learn_from_runs(workspace, "bias", [run])


def test_an_infeasible_hold_names_its_conflict(lots):
    rows = [({"a": 1, "b": 1}, ">=", 1), ({"c": 1, "b": 1}, "<=", 2)]
    problem = from_coefficients({"a": 1, "b": 2, "c": 1}, rows)
    found = what_if(problem, solve(problem), {"a": 0, "b": 0, "c": 1})
    assert set(found.result.conflict) == {"constraint 1", "a held at 0", "b held at 0"}
    assert found.price is None and "is infeasible" in str(found)
    result = solve(hold(read_problem(lots), {"run1": 0}), UNTIMED)
    assert set(result.conflict) == {"week1", "set_up1", "run1 held at 0"}


def test_bad_holds_are_refused_by_name(lots):
    model, function = read_problem(lots), BlackBox(variables=TYPED, function=typed_value)
    for problem, values, cause in [
        (model, {"Crate": 1}, "did you mean crates"),
        (model, {"crates": 5}, "crates: the value is outside the bounds, 0 to 4"),
        (model, {"crates": 1.5}, "whole number"),
        (function, {"mode": "d"}, "not one of a, b, c"),
        (tables(0), {10: 1}, "numbered 0 to 9"),
        (
            replace(function, constraints=["on + count >= 3", "rate <= 1"]),
            {"count": 1},
            'meet "on . count >= 3"$',
        ),
    ]:
        with pytest.raises(InputError, match=cause):
            hold(problem, values)


@pytest.mark.parametrize(
    "values",
    [
        {"mode": "b", "rate": 0.9},
        {"mode": "a"},
        {"depth": 3, "on": 1},
        {"on": 0, "mode": "c", "count": 2},
        {"mode": "a", "count": 2, "rate": 0.5},
        {"on": 0, "mode": "c", "count": 2, "rate": 0.5},
    ],
)
def test_a_function_is_never_called_off_its_holds(values, tmp_path):
    calls = []
    problem = BlackBox(
        variables=TYPED,
        function=lambda p: calls.append(p) or typed_value(p),
        constraints=["on + count <= 5"],
    )
    with Workspace(tmp_path / "w.db") as workspace:
        run, result = solve_and_record(workspace, hold(problem, values), Settings(max_calls=12))
        assert result.values == workspace.runs.result(run).values == replay(workspace, run).values
    find_alternatives(hold(problem, values), result, max_calls=8)
    assert result.best == typed_value(result.values) and result.values in calls
    for call in calls:
        assert all(call.get(name, value) == value for name, value in values.items())
        assert call["on"] + call["count"] <= 5 and ("depth" in call) == (call["mode"] == "b")


def test_a_hold_is_not_dodged_by_making_its_variable_not_apply():
    held = hold(BlackBox(variables=TYPED, function=typed_value), {"depth": 1})
    values = solve(held, Settings(max_calls=10)).values
    assert (values["mode"], values["depth"]) == ("b", 1)
    either = [TYPED[1], replace(TYPED[2], when=("mode", ["a", "b"]))]
    with pytest.raises(InputError, match="under some values of mode; hold both"):
        hold(BlackBox(variables=either, function=typed_value), {"depth": 1})


@pytest.mark.parametrize("algorithm", ["surrogate", "ils"])
def test_a_function_of_an_array_gets_all_its_bits(algorithm, tmp_path):
    calls = []
    problem = BlackBox(size=6, function=lambda bits: calls.append(bits) or bits.sum())
    settings = Settings(algorithm=algorithm, max_calls=60, start="101010")
    with Workspace(tmp_path / "w.db") as workspace:
        _, result = solve_and_record(workspace, hold(problem, {2: 0}), settings)
        assert result.bits == "110111" and not np.array(calls)[:, 2].any()
        # The calls of one hold are not those of another.
        _, other = solve_and_record(workspace, hold(problem, {3: 0}), settings, resume="latest")
        assert other.bits == "111011" and not other.reused


def test_in_the_shell(lots, tmp_path):
    def run(*words):
        return CliRunner().invoke(main, ["--db", str(tmp_path / "w.db"), *map(str, words)])

    line = json.loads(run("solve", lots, "--fix", "run2=1", "--fix", "make2 = 2", "--json").stdout)
    assert (line["best"], line["held"], line["optimal"]) == (37.5, {"run2": 1, "make2": 2}, False)
    assert line["values"]["make1"] == 5.5
    for words in (
        ["run2"],
        ["run3=1"],
        ["run2=1", "--fix", "run2=0"],
        ["run2=1", "--bias", "b", "--learn"],
    ):
        assert run("solve", lots, "--fix", *words).exit_code == 2
    run("solve", lots)
    lines = list(
        map(json.loads, run("runs", "alternatives", 2, "--count", 3, "--json").stdout.splitlines())
    )
    assert [(one["best"], one["values"]["run2"]) for one in lines] == [(29.5, 0), (35, 1)]
    assert "there is no other" in run("runs", "alternatives", 2).stdout


def test_no_price_is_taken_against_other_code_or_constraints(cli, tmp_path):
    file, words = tmp_path / "f.py", ["--variables", "a, b, c", "--max-calls", 20, "--json"]

    def price(*more):
        return cli("solve", file, *words, "--fix", "a=0", *more).records[0].get("price")

    file.write_text("def f(x): return int(x.sum())")
    cli("solve", file, *words)
    assert price() == 1 and price("--constraint", "b + c <= 1") is None
    file.write_text("def f(x): return 10 * int(x.sum())")
    assert price() is None
    assert "has changed" in cli("solve", file, *words[:-1], "--fix", "a=0").stdout
    cli("solve", file, *words)
    assert price() == 10


def test_the_price_of_a_noisy_function_may_be_luck():
    random = np.random.default_rng(0)
    for function, is_noisy in ((typed_value, False), (lambda _: random.normal(), True)):
        problem = BlackBox(variables=TYPED, function=function)
        found = what_if(problem, solve(problem, Settings(max_calls=15)), {"on": 0})
        assert ("may be luck" in str(found)) == is_noisy
