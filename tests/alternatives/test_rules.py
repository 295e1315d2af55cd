import json
import re
import zlib
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from fca import find_rules, read_context
from fca.advisor.solutions import rules
from main import main
from solver import (
    BlackBox,
    Problem,
    Settings,
    Tables,
    Variable,
    from_coefficients,
    save_problem,
    solve,
)
from solver.calling.callers import Call, Outcome
from solver.calling.ledger import CallSummary
from tests.alternatives.cases import PATIENT, UNTIMED, clauses, cut, ranked, tables

TYPED = [
    Variable("batch", "integer", 1, 8),
    Variable("policy", "choice", choices=["s", "gap", "return"]),
    Variable("wave", "real", 0, 1),
    *(Variable(f"zone{at}") for at in range(5)),
]


def noise(point):
    return np.random.default_rng(zlib.crc32(repr(point).encode())).normal(100, 5)


def depots():
    """North needs depot 3 or its van, and the van needs depot 7; the extras are unrelated."""
    costs = {"open3": 5, "open7": 3, "van": 3, **{f"extra{at}": 1 + at / 8 for at in range(6)}}
    rows = [({"open3": 1, "van": 1}, ">=", 1), ({"van": 1, "open7": -1}, "<=", 0)]
    return from_coefficients(costs, rows)


def rules_for(problem):
    return find_rules(problem, solve(problem, UNTIMED), time_limit=PATIENT)


def test_a_consequence_is_a_rule_and_a_constraint_is_not():
    found = rules_for(depots())
    assert list(map(str, found.rules)) == ["whenever van = 1, open3 = 0 (proved)"]
    assert "open7 = 1" in found.context.closure(["open3 = 0"])
    assert "describe" in found.summary


@pytest.mark.parametrize("by_solving", [False, True])
@pytest.mark.parametrize("make", [tables, clauses, cut])
def test_proved_rules_hold_in_enumeration(make, by_solving, monkeypatch):
    if by_solving:
        of_model = rules._of_model
        monkeypatch.setattr(
            rules,
            "_of_model",
            lambda problem, found, *rest: of_model(
                problem, replace(found, has_all_rivals=[False] * len(found)), *rest
            ),
        )
    checked = 0
    for problem in map(make, range(3)):
        result = solve(problem, UNTIMED)
        found = find_rules(problem, result, time_limit=PATIENT)
        worst = float(re.search(r"reach (-?\d+)", found.summary)[1])
        good = np.array(
            [one for value, one in ranked(problem) if problem.sign * (value - worst) >= 0]
        )
        for rule in found.rules:
            a, is_a, b, is_b = map(int, re.findall(r"\d+", rule.words))
            breaks = (good[:, a] == is_a) & (good[:, b] != is_b)
            # For a cut, it holds while some third variable keeps its side.
            kept = (good == result.solution).T if make is cut else [True]
            assert rule.is_proved and any(not (breaks & side).any() for side in kept)
            checked += 1
    assert checked >= 3


@pytest.mark.parametrize("seed", range(3))
def test_independent_variables_follow_no_rule(seed):
    costs = dict(enumerate(np.random.default_rng(seed).exponential(size=14).round(seed)))
    assert not rules_for(from_coefficients(costs)).rules
    # Nor does a row that never binds make them depend on each other.
    assert not rules_for(from_coefficients(costs, [(dict.fromkeys(costs, 1), "<=", 14)])).rules


def test_a_table_of_noise_follows_no_rule():
    table = np.random.default_rng(0).random(2**9).tolist()
    assert not rules_for(Problem(size=9, tables=Tables.of([(range(9), table)]))).rules


def test_a_rule_on_integers():
    rows = [({"a": 1, "b": -1}, "<=", 0), ({"b": 1, "c": -1}, "<=", 0)]
    problem = from_coefficients(
        {"a": -2, "b": 1, "c": 1.5}, rows, integers=dict.fromkeys("abc", (0, 4))
    )
    found = rules_for(problem)
    assert found.rules
    for rule in found.rules:
        test = "not ({}) or {}".format(*rule.premise, rule.conclusion)
        test = test.replace(" = ", " == ").replace("≥", ">=").replace("≤", "<=")
        valid = [(a, b, c) for a, b, c in product(range(5), repeat=3) if a <= b <= c]
        assert rule.is_proved and "b" not in test
        assert all(eval(test, dict(zip("abc", one, strict=True))) for one in valid)


@pytest.mark.parametrize("seed", range(6))
def test_a_function_of_noise_follows_no_rule(seed):
    typed, bits = {"variables": TYPED}, {"size": 20}
    problem = BlackBox(function=noise, **(bits if seed else typed))
    settings = Settings(
        seed=seed, max_calls=300 if seed else 60, algorithm="ils" if seed % 2 else "surrogate"
    )
    found = find_rules(problem, solve(problem, settings))
    assert not found.rules and "No rule" in found.summary and found.context.shape[0] > 20


def test_calls_that_move_only_an_idle_real_are_no_evidence():
    problem = BlackBox(variables=TYPED, function=lambda point: noise(point | {"wave": 0}))
    points = problem.space.from_unit(np.random.default_rng(0).random((120, len(TYPED))))
    lucky = np.tile(max(points, key=problem.evaluate), (40, 1))
    lucky[:, 2] = np.linspace(0, 1, 40)
    calls = [Call(point, Outcome(problem.evaluate(point))) for point in (*points, *lucky)]
    result = replace(solve(problem, Settings(max_calls=2)), calls=CallSummary.of(calls))
    assert not find_rules(problem, result).rules


def test_a_planted_rule_is_found_and_counted_rightly():
    problem = BlackBox(variables=TYPED, function=noise, sense="min")
    points = problem.space.from_unit(np.random.default_rng(0).random((200, len(TYPED))))
    is_good = (points[:, 0] >= 4) & (points[:, 1] == 1)
    values = np.where(is_good, 100, 130) + np.random.default_rng(1).uniform(0, 1.5, 200)
    calls = CallSummary.of(
        [Call(point, Outcome(value)) for point, value in zip(points, values, strict=True)]
    )
    result = replace(solve(problem, Settings(max_calls=2)), calls=calls)
    first = find_rules(problem, result).rules[0]
    assert first.premise == ["batch ≥ 4", "policy = gap"] and not first.is_proved
    percent = float(re.search(r"within ([\d.]+)% of the best", first.words)[1])
    hits = (values[is_good] <= values.min() * (1 + percent / 100)).sum()
    assert first.words.endswith(f"in {hits} calls of {is_good.sum()}")


def test_in_the_shell(tmp_path):
    def run(*words):
        return CliRunner().invoke(main, ["--db", str(tmp_path / "w.db"), *map(str, words)])

    save_problem(depots(), tmp_path / "depots.json")
    run("solve", tmp_path / "depots.json")
    line = json.loads(run("runs", "rules", 1, "--json", "--out", tmp_path / "good.cxt").stdout)
    assert (line["premise"], line["conclusion"], line["is_proved"]) == (
        ["van = 1"],
        "open3 = 0",
        True,
    )
    assert len(read_context(tmp_path / "good.cxt").extent(["van = 1"])) == line["cases"]
