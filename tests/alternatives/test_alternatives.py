from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from solver import (
    BlackBox,
    InputError,
    Problem,
    Progress,
    Settings,
    Tables,
    Variable,
    Workspace,
    find_alternatives,
    from_coefficients,
    hold,
    read_problem,
    solve,
    what_if,
)
from solver.alternatives import search
from solver.linear.nearest import nearest_as_good
from solver.operations.alternatives import alternatives
from solver.store.solving import solve_and_record
from tests.alternatives.cases import PATIENT, UNTIMED, clauses, cut, knapsack, ranked, tables
from tests.linear.cases import least, random_model


def found_for(problem, count):
    return find_alternatives(problem, solve(problem, UNTIMED), count, time_limit=PATIENT)


@pytest.mark.parametrize("enumerates", [True, False])
@pytest.mark.parametrize("make", [tables, clauses, knapsack, cut])
@pytest.mark.parametrize("seed", range(2))
def test_the_best_are_those_of_enumeration(make, seed, enumerates, monkeypatch):
    problem = make(seed)
    if not enumerates:
        monkeypatch.setattr(search, "try_all", lambda *_: None)
        monkeypatch.setattr(search, "_RESTART_SHARE", 1e-5)
    found = found_for(problem, 12)
    expected = ranked(problem, lambda bits: make is not cut or bits[0] == 0)
    assert list(found.bests) == [value for value, _ in expected[:12]]
    assert [problem.evaluate(one.point) for one in found] == list(found.bests)
    assert not any(problem.violations(one.point) for one in found)
    assert len(np.unique(found.points ^ (found.points[:, :1] * (make is cut)), axis=0)) == 12
    assert found.is_complete


@pytest.mark.parametrize("make", [tables, cut])
def test_branches_alone_find_the_best(make, monkeypatch):
    for helper in ("try_all", "Surroundings.search", "Search._among_terms"):
        monkeypatch.setattr(f"{search.__name__}.{helper}", lambda *_: None)
    found = found_for(problem := hold(make(2), {3: 1}), 9)
    assert found.is_complete and list(found.bests) == [value for value, _ in ranked(problem)[:9]]


def test_a_list_says_when_it_holds_every_solution_and_what_changes_together():
    rows = [({"a": 1, "b": 1}, "==", 1), ({"d": 1}, "==", 1)]
    problem = from_coefficients({"a": 1, "b": 3, "c": 1, "d": 1}, rows)
    found = found_for(problem, 10)
    assert list(found.bests) == [2, 3, 4, 5] and "there is no other" in found.summary
    assert found.shared == {"d": 1}
    assert list(map(str, found.choices)) == [
        "c = 0 (in 2, at best 2); or c = 1 (in 2, at best 3)",
        "a (in 2, at best 2); or b (in 2, at best 4)",
    ]
    assert found[2].change_words() == "a: 1 → 0, b: 0 → 1"


def test_each_connected_part_of_a_cut_may_be_mirrored_for_nothing():
    problem = Problem(size=5, tables=Tables.of([([0, 1], [0, 2, 2, 0]), ([2, 3], [0, 1, 1, 0])]))
    assert list(found_for(problem, 10).bests) == [3, 2, 1, 0]
    assert list(found_for(hold(problem, {0: 1}), 10).bests) == [3, 2, 1, 0]


@pytest.mark.parametrize("enumerates", [True, False])
def test_helper_variables_are_not_shown(tmp_path, enumerates, monkeypatch):
    if not enumerates:
        monkeypatch.setattr(search, "try_all", lambda *_: None)
    (file := tmp_path / "a.opb").write_text(
        "min: +1 x1 +2 x2 +3 x3 +1 x4;\n+1 x1 x2 +1 x3 x4 >= 1;\n"
    )
    problem = read_problem(file)
    found = found_for(problem, 20)
    assert problem.size > 4 and found.points.shape == (7, 4) and found.is_complete
    assert list(found.bests) == [value for value, _ in ranked(problem)]


@pytest.mark.parametrize("seed", [2, 5])
def test_mixed_solutions_differ_in_their_integers(seed):
    problem, rows, _ = random_model(seed, size=5, count=1)
    domains, prices = problem.domains, problem.tables.quadratic(5).linear
    whole = np.flatnonzero(domains.is_integer)
    values = []
    for numbers in product(
        *(range(int(domains.lower[at]), int(domains.upper[at]) + 1) for at in whole)
    ):
        lower, upper = domains.lower.copy(), domains.upper.copy()
        lower[whole] = upper[whole] = numbers
        values.append(least(prices, rows, domains.is_integer, lower, upper))
    expected = sorted(value for value in values if value is not None)[:8]
    found = found_for(problem, 8)
    assert len(expected) > 2 and found.bests == pytest.approx(expected) and found.is_complete
    assert len(np.unique(found.points[:, whole], axis=0)) == len(expected)


def test_integers_without_an_upper_bound():
    open_ended = dict.fromkeys("ab", (0, np.inf))
    problem = from_coefficients(
        {"a": 3, "b": 5}, [({"a": 4, "b": 7}, ">=", 30)], integers=open_ended
    )
    costs = sorted(3 * a + 5 * b for a, b in product(range(20), repeat=2) if 4 * a + 7 * b >= 30)
    found = found_for(problem, 7)
    assert list(found.bests) == costs[:7] and found.is_complete


def test_products_of_integers_are_no_variables_of_their_own():
    rows, integers = [({("a", "b"): 1, "c": 2}, "<=", 9)], dict.fromkeys("abc", (0, 4))
    problem = from_coefficients(
        {("a", "c"): 2, "b": 3, "a": 1}, rows, integers=integers, sense="max"
    )
    plans = [(a, b, c) for a, b, c in product(range(5), repeat=3) if a * b + 2 * c <= 9]
    worth = {(a, b, c): 2 * a * c + 3 * b + a for a, b, c in plans}
    found = found_for(problem, 8)
    assert list(found.bests) == sorted(worth.values())[::-1][:8] and found.is_complete
    assert [worth[tuple(one.values[name] for name in "abc")] for one in found] == list(found.bests)
    held = solve(hold(problem, {"b": 3}), UNTIMED)
    assert held.best == max(value for plan, value in worth.items() if plan[1] == 3)


def test_a_linear_program_lists_its_optimal_corners():
    rows, reals = [({"x": 1, "y": 1, "z": 1}, ">=", 4)], dict.fromkeys("xyz", (0, 3))
    found = found_for(from_coefficients({"x": 1, "y": 1, "z": 2}, rows, reals=reals), 5)
    assert sorted(found.points.tolist()) == [[1, 3, 0], [3, 1, 0]] and found.shared == {"z": 0}
    found = found_for(from_coefficients({"x": 1, "y": 1.5, "z": 2}, rows, reals=reals), 5)
    assert len(found) == 1 and "the optimum is unique" in found.summary


def test_a_poor_run_stays_first_and_is_told_of_better():
    problem = knapsack(0)
    result = solve(problem, Settings(start="0" * 10, generations=0, time_limit=None))
    result = replace(result, solution=np.zeros(10, np.uint8), best=0)
    found = find_alternatives(problem, result, 4)
    assert list(found.bests) == [0] + [value for value, _ in ranked(problem)[:3]]
    assert "beats the run's own 0" in found.summary


def test_a_stored_run_keeps_what_was_found_and_a_stop_claims_nothing(tmp_path):
    problem = knapsack(1, 12)
    with Workspace(tmp_path / "w.db") as workspace:
        run = solve_and_record(workspace, problem, UNTIMED).id
        (stopped := Progress()).cancel()
        assert not alternatives(workspace, run, 40, stopped).is_complete
        found = alternatives(workspace, run, 40)
        kept = alternatives(workspace, run, 40, search=False)
        assert kept.is_complete and kept.bests == found.bests
        assert not alternatives(workspace, run, 300, search=False).is_complete


def test_a_function_is_called_only_within_the_budget(tmp_path):
    problem, calls = tables(0, 7), []

    def function(bits):
        calls.append(bits)
        return problem.evaluate(bits)

    with Workspace(tmp_path / "w.db") as workspace:
        run, result = solve_and_record(
            workspace, BlackBox(size=7, function=function), Settings(max_calls=20)
        )
        made = len(calls)
        found = alternatives(workspace, run, 5)
        assert len(calls) == made and not found.is_complete and "costs calls" in found.summary
        seen = sorted({bits.tobytes(): problem.evaluate(bits) for bits in calls}.values())
        assert list(found.bests) == seen[::-1][:5] and found[0].values == result.values
        alternatives(workspace, run, 5, max_calls=15, function=function)
        assert len(calls) == made + 15
        with pytest.raises(InputError, match="has changed"):
            alternatives(workspace, run, 5, max_calls=15, function=lambda bits: -1)
        alternatives(workspace, run, 5, max_calls=500, function=function)
        found = alternatives(workspace, run, 128)
    assert found.is_complete and sorted(found.bests) == sorted(
        value for value, _ in ranked(problem)
    )


def test_an_idle_real_does_not_fill_the_list():
    variables = [Variable("n", "integer", 1, 12), Variable("idle", "real", 0, 1)]
    problem = BlackBox(variables=variables, function=lambda p: p["n"])
    found = find_alternatives(problem, solve(problem, Settings(max_calls=12)), 3, max_calls=30)
    assert sorted(found.bests) == [10, 11, 12]


def test_a_small_move_of_a_real_is_no_alternative():
    variables = [Variable("x", "real", 0, 1), Variable("y", "real", 0, 1)]
    problem = BlackBox(variables=variables, function=lambda p: -((p["x"] - 0.5) ** 2) - p["y"])
    result = solve(problem, Settings(max_calls=200))
    points = find_alternatives(problem, result, 6, max_calls=20).points
    apart = np.abs(points[:, None] - points).max(axis=2)
    assert len(points) == 6 and (apart + np.eye(6) >= 0.1).all()


def test_each_alternative_has_the_best_reals_for_its_choices(tmp_path):
    (tmp_path / "m.lp").write_text(
        "Minimize\n -0.0003 a + 0 b + 0.0001 c - 0.0002 y\nSubject To\n b + c <= -1\nBounds\n"
        " -2 <= a <= -1\n 1 <= b <= 3\n -3 <= c <= -2\n -2 <= y <= 2\nGeneral\n a b c\nEnd\n"
    )
    problem = read_problem(tmp_path / "m.lp")
    found = find_alternatives(problem, solve(problem, Settings(seed=1)), time_limit=PATIENT)
    assert found.is_complete and {one.values["y"] for one in found} == {2}
    assert [round(1e4 * best) for best in found.bests] == [-4, -4, -3, -1, -1, 0]


def test_a_solution_gains_nothing_from_the_rows_tolerance(tmp_path):
    (tmp_path / "m.lp").write_text("Min\n a - 2 y\nst\n a + 0.5 y <= 2\nBin\n a\nEnd\n")
    problem = read_problem(tmp_path / "m.lp")
    result = solve(problem, Settings(seed=1))
    sloppy = {"elites": {"points": np.array([[1, 2 + 1e-6]])}}
    found = find_alternatives(problem, replace(result, findings=sloppy), time_limit=PATIENT)
    assert found.bests == [-8, -3] and found.is_complete


def test_a_large_constant_hides_no_alternative(tmp_path):
    (tmp_path / "m.lp").write_text(
        "Maximize\n -0.3 a - 0.1 b + 0 c + 10000000\nSubject To\n 3 b - c <= 8\nBounds\n"
        " -3 <= a <= -2\n -1 <= b <= 0\n -2 <= c <= 1\nGeneral\n a b c\nEnd\n"
    )
    problem = read_problem(tmp_path / "m.lp")
    found = find_alternatives(problem, solve(problem, Settings(seed=1)), 4, time_limit=PATIENT)
    assert found.bests == pytest.approx([10_000_001] * 4, abs=1e-6, rel=0)


def tied_roster(days=12):
    """Each day, Ada and Bo may swap shifts at no cost."""
    people, shifts, days = ("Ada", "Bo"), ("early", "late"), [f"d{at}" for at in range(days)]
    rows = [({f"w_{p}_{d}_{s}": 1 for p in people}, "=", 1) for d in days for s in shifts]
    rows += [({f"w_{p}_{d}_{s}": 1 for s in shifts}, "<=", 1) for d in days for p in people]
    return from_coefficients({name: 1 for row, *_ in rows for name in row}, rows, sense="min")


def test_among_ties_the_alternatives_are_single_swaps_in_the_grids_words():
    problem = tied_roster()
    result = solve(problem, Settings(seed=1))
    values = result.values
    opposite = np.packbits(1 - result.solution)[None]
    result = replace(result, findings={"elites": {"solutions": opposite}})
    _, *others = found = find_alternatives(problem, result, 2, time_limit=PATIENT)
    assert found.summary.endswith("Others may tie with it.")
    assert [len(one.changes) for one in others] == [4]
    day = others[0].changes[0].name.split("_")[2]
    a, b = ("early", "late") if values[f"w_Ada_{day}_early"] else ("late", "early")
    assert others[0].change_words() == f"Ada {day}: {a} → {b}, Bo {day}: {b} → {a}"


def test_a_hold_changes_nothing_that_it_need_not():
    problem = tied_roster()
    result = solve(problem, Settings(seed=1))
    held = hold(problem, {"w_Ada_d3_early": 1 - result.values["w_Ada_d3_early"]})
    start = held.with_held_values(result.solution)
    nearest = nearest_as_good(held, 1 - result.solution, start, lambda: False)
    moved = [problem.names[at] for at in np.flatnonzero(nearest != result.solution)]
    assert len(moved) == 4 and all("_d3_" in name for name in moved)
    assert {one.name for one in what_if(problem, result, held.held).changes} == set(moved)
