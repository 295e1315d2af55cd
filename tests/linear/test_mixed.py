"""Models with integer and continuous variables, from the file to the answer."""

import json
import math
from dataclasses import replace
from itertools import product

import dimod
import numpy as np
import pytest
from scipy.optimize import LinearConstraint

from solver import InputError, from_coefficients, read_problem, read_start, save_problem, solve
from solver.sampler import HBOASampler
from solver.store.instances import problem_to_bytes
from tests.linear.cases import LOTS, LOTS_ANSWER, UNTIMED, assignment, least, random_model


@pytest.fixture
def lots(tmp_path):
    (path := tmp_path / "lots.lp").write_text(LOTS)
    return path


@pytest.mark.parametrize("seed", range(30))
def test_a_random_model_gets_its_optimum_or_a_minimal_conflict(seed):
    problem, rows, best = random_model(seed)
    result, domains = solve(problem, UNTIMED), problem.domains
    if best is not None:
        sums = rows.A @ result.solution
        assert (rows.lb - 1e-6 <= sums).all() and (sums <= rows.ub + 1e-6).all()
        assert not (result.solution[domains.is_integer] % 1).any()
        assert (result.best, result.claim) == (pytest.approx(best, abs=1e-4), "tolerance")
        assert not result.proved and np.nanmax(result.trace["bound"]) <= best + 1e-4
        return

    def hold(names):
        kept = [int(name.removeprefix("constraint ")) - 1 for name in names if name[0] == "c"]
        some = LinearConstraint(rows.A[kept], rows.lb[kept], rows.ub[kept])
        zeros = np.zeros(problem.size)
        lower, upper = np.where(domains.lower == 0, 0, -30.0), np.where(is_bit, 1, 30.0)
        lower[~domains.is_integer & (lower < 0)], upper[~domains.is_integer] = -np.inf, np.inf
        for column, relation, end in (name.split() for name in names if name[0] != "c"):
            (lower if relation == "≥" else upper)[int(column)] = float(end)
        assert (lower <= domains.lower).all() and (upper >= domains.upper).all()
        return least(zeros, some, domains.is_integer, lower, upper) is not None

    named, is_bit = result.conflict, np.array(domains.types) == "bit"
    assert (result.ending, result.best, result.bound) == ("likely infeasible", None, None)
    assert not hold(named)
    assert all(hold([row for row in named if row != gone]) for gone in named)


def test_the_command_gives_numbers_and_keeps_them(cli, lots, tmp_path):
    (record,) = cli("solve", lots, "--json", "--out", tmp_path / "plan.csv").records
    assert (record["best"], record["values"], record["valid"]) == (29.5, LOTS_ANSWER, True)
    assert (record["bound"], record["gap"], record["conflict"]) == (29.5, 0, None)
    listed = cli("runs", "solution", record["run"], "--json").records
    assert {one["variable"]: one["value"] for one in listed if "variable" in one} == LOTS_ANSWER
    assert {
        "constraint": "packing",
        "state": "slack",
        "sum": 0.5,
        "lower": 0,
        "upper": None,
    } in listed
    assert read_start(tmp_path / "plan.csv", read_problem(lots)) == LOTS_ANSWER
    assert "make1 = 7.5" in cli("solve", lots, "--algorithm", "auto").output
    assert "cannot take" in cli("solve", lots, "--algorithm", "anneal", status=2).output


def test_instance_json_keeps_the_domains(lots, tmp_path):
    problem, path = read_problem(lots), tmp_path / "lots.json"
    save_problem(problem, path)
    assert problem_to_bytes(read_problem(path)) == problem_to_bytes(problem)
    data = json.loads(path.read_text())
    data["domains"][2]["type"] = "float"
    path.write_text(json.dumps(data))
    with pytest.raises(InputError, match='domain 3: needs "type"'):
        read_problem(path)


def test_a_start_of_the_integers_alone_is_completed(lots):
    start = {"run1": 1, "run2": 0.9999999, "crates": 7}
    trace = solve(read_problem(lots), replace(UNTIMED, start=start)).trace
    first = trace[np.isfinite(trace["best"])][0]
    assert (first["best"], first["method"]) == (35, "start")


def test_validity_has_the_stated_tolerance(lots):
    problem = read_problem(lots)
    for change, broken in (({"stock": 4.5 + 5e-7}, 0), ({"stock": 4.5 + 2e-6}, 2)):
        assert problem.violations(problem.space.point(LOTS_ANSWER | change)) == broken
    assert problem.violations(np.array([*LOTS_ANSWER.values()]) - [0.5, 0, 0, 0, 0, 0]) == 1


def test_a_large_coefficient_does_not_let_a_closed_site_ship():
    rows = [({"ship": 1, "open": -1e9}, "<=", 0), ({"ship": 1, "buy": 1}, ">=", 10)]
    reals = {"ship": (0, None), "buy": (0, None)}
    result = solve(from_coefficients({"open": 50, "ship": 1, "buy": 9}, rows, reals=reals), UNTIMED)
    assert result.values == {"open": 1, "ship": 10, "buy": 0}


def test_a_users_own_slack_keeps_its_value(tmp_path):
    (path := tmp_path / "a.lp").write_text(
        "max\n 3 a + b - over\nst\n 4 a + 2 b - over = 3.5\nbin\n a b\nend"
    )
    assert solve(read_problem(path), UNTIMED).values == {"a": 1, "b": 0, "over": 0.5}


def test_models_without_integers_or_rows_are_solved():
    reals = {"x": (0, None), "y": (None, 2.5)}
    plain = from_coefficients({"x": 1, "y": 2}, [({"x": 1, "y": 1}, "<=", 4)], "max", reals=reals)
    assert solve(plain, UNTIMED).values == {"x": 1.5, "y": 2.5}
    assert solve(from_coefficients({"n": 2}, integers={"n": (-3.5, 9)}), UNTIMED).best == -6


def test_an_unbounded_model_is_refused():
    rows = [({"n": 1, "x": -2}, "<=", 1)]
    problem = from_coefficients({"n": -1}, rows, integers={"n": (0, None)}, reals={"x": (0, None)})
    with pytest.raises(InputError, match="unbounded"):
        solve(problem, UNTIMED)


@pytest.mark.parametrize(
    ("objective", "integers", "message"),
    [
        ({("n", "n"): 1}, {"n": (0, None)}, "n·n needs a lower and an upper bound"),
        (np.eye(2), {0: (0, 10**5)}, "0·0 may exceed"),
        ({"n": 1}, {"m": (0, 3)}, "no variable 'm'"),
        ({"n": 1}, {"n": 3}, "bounds are"),
        ({"n": 1}, {"n": (0.2, 0.8)}, "n has no value"),
    ],
)
def test_a_builder_names_what_it_cannot_take(objective, integers, message):
    with pytest.raises(InputError, match=message):
        from_coefficients(objective, integers=integers)


def test_dimods_integers_and_reals_come_back_as_numbers():
    count, weight, side = dimod.Integer("count"), dimod.Real("weight"), dimod.Spin("side")
    model = dimod.ConstrainedQuadraticModel()
    model.set_objective(side - 3 * count - weight)
    model.add_constraint(2 * count + weight <= 7.5)
    first = HBOASampler().sample_cqm(model, time_limit=60).first
    assert (first.sample, first.is_feasible) == ({"count": 3, "weight": 1.5, "side": -1}, True)


def test_a_run_stops_at_a_gap(cli, tmp_path):
    save_problem(assignment(0), path := tmp_path / "jobs.json")
    (record,) = cli("solve", path, "--gap", "5%", "--json", "--seed", 1).records
    assert (record["ending"], record["reached"]) == ("gap", True)
    assert 0 < record["gap"] == (record["best"] - record["bound"]) / record["best"] <= 0.05
    assert "below 100%" in cli("solve", path, "--gap", 5, status=2).output


def test_a_conflict_names_the_requests_and_nothing_else(cli, tmp_path):
    (path := tmp_path / "rota.lp").write_text(
        "min\n ann + bo + cy\nst\n staff: ann + bo + cy >= 1\n senior: ann + bo >= 1\n"
        " leave_ann: ann = 0\n budget: ann + bo + cy <= 2\n leave_bo: bo = 0\nbin\n ann bo cy\nend"
    )
    (record,) = cli("solve", path, "--json").records
    assert record["conflict"] == ["senior", "leave_ann", "leave_bo"]
    assert "cannot hold together: senior, leave_ann, leave_bo" in cli("solve", path).output
    listed = cli("runs", "solution", 1).output.partition("| constraint")[2].splitlines()[2:]
    assert [line.split()[1] for line in listed] == record["conflict"]


def test_a_conflict_names_the_bounds_that_cause_it(cli, lots):
    lots.write_text(LOTS.replace("crates <= 4", "crates <= 3\n stock <= 50"))
    (record,) = cli("solve", lots, "--json").records
    assert record["conflict"] == ["week1", "week2", "packing", "crates ≤ 3"]


def test_exact_leaves_a_mixed_model_to_highs_and_claims_no_proof(cli, lots):
    (record,) = cli("solve", lots, "--algorithm", "exact", "--json").records
    assert (record["values"], record["ending"]) == (LOTS_ANSWER, "tolerance")


@pytest.mark.parametrize("seed", range(12))
def test_products_of_integers_and_a_real_get_the_optimum_of_brute_force(seed, tmp_path):
    random = np.random.default_rng(seed)
    integers = {"m": (-2, 4), "n": (1, 6), "k": (3, 4)}
    keys = ["mm", "mn", "nn", "ab", "am", "nx", "bx", "kx", "abk", "mnx", "aa", *"abmnkx"]
    objective, row = ({tuple(key): random.integers(-9, 10) for key in keys} for _ in range(2))

    def total(terms, values):
        return sum(weight * math.prod(map(values.get, key)) for key, weight in terms.items())

    # Both sums are linear in x, so its best value is at a bound or where the row is tight.
    candidates = []
    for point in product(
        (0, 1), (0, 1), *(range(low, high + 1) for low, high in integers.values())
    ):
        values = dict(zip("abmnk", point, strict=True))
        at_0, at_1 = (total(row, values | {"x": x}) for x in (0, 1))
        for x in (-1.5, 2.5, (5 - at_0) / (at_1 - at_0 or 1)):
            if -1.5 <= x <= 2.5 and total(row, values | {"x": x}) <= 5 + 1e-9:
                candidates.append(total(objective, values | {"x": x}))
    built = from_coefficients(objective, [(row, "<=", 5)], "min", (), integers, {"x": (-1.5, 2.5)})
    save_problem(built, path := tmp_path / "products.json")
    problem = read_problem(path)
    result = solve(problem, replace(UNTIMED, start={"m": 3, "n": 2}))
    assert problem_to_bytes(problem) == problem_to_bytes(built)
    assert (result.best, result.claim) == (pytest.approx(min(candidates), abs=1e-4), "tolerance")
    assert result.values.keys() == set("abmnkx") and total(row, result.values) <= 5 + 1e-6
    assert total(objective, result.values) == pytest.approx(result.best)


def test_products_come_from_files_matrices_and_dimod(cli, tmp_path):
    (path := tmp_path / "a.lp").write_text(
        "min\n - 7 n + y + [ 2 n^2 - 6 open * y ] / 2 + 2 open\nst\n room: n + y <= 5.5\n"
        "bounds\n n <= 9\n y <= 4\ngeneral\n n\nbin\n open\nend"
    )
    (record,) = cli("solve", path, "--json", "--out", tmp_path / "plan.csv").records
    assert record["best"] == -15 and record["values"].keys() == {"n", "y", "open"}
    assert read_start(tmp_path / "plan.csv", read_problem(path)) == record["values"]
    assert "room" in cli("runs", "solution", record["run"]).output
    path.write_text(path.read_text().replace("open * y", "y * y"))
    assert "y·y has more than one continuous factor" in cli("solve", path, status=2).output

    squares = from_coefficients(np.array([[1, -3], [0, 1]]), integers={0: (0, 4), 1: (0, 3)})
    assert solve(squares, UNTIMED).best == 16 - 36 + 9

    wide, high = (dimod.Integer(name, upper_bound=20) for name in ("wide", "high"))
    model = dimod.ConstrainedQuadraticModel()
    model.set_objective(-wide * high)
    model.add_constraint(2 * wide + 3 * high <= 24)
    assert HBOASampler().sample_cqm(model, time_limit=60).first.sample == {"wide": 6, "high": 4}


def test_a_seed_repeats_a_run():
    settings = replace(UNTIMED, generations=150, seed=3)
    one, other = (solve(assignment(1), settings) for _ in range(2))
    assert (one.methods, one.bits) == (other.methods, other.bits)
