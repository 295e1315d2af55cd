import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import hadamard
from scipy.sparse.csgraph import shortest_path

from fca.advisor.discrete import choice, choose
from fca.advisor.discrete.races import GENERATED, save_races
from fca.advisor.discrete.records import (
    RACED,
    race_cases,
    shipped_records,
    stored_records,
)
from fca.advisor.discrete.shape import FEATURES, instance_features
from fca.advisor.discrete.structured import race_instance
from solver.problems.generators import generate
from solver.problems.problem import BlackBox, Clauses, Constraints, Problem, Tables
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS
from solver.search.settings import Settings
from solver.store.learning import learn_from_problems
from solver.store.solving import solve_and_record


def features(problem):
    return dict(zip((each.name for each in FEATURES), instance_features(problem), strict=True))


@pytest.fixture
def teach(monkeypatch):
    """Replaces the shipped races by ones in which the contenders always finish in this order."""

    def with_order(
        *order,
    ):
        times = [3.0 ** order.index(name) if name in order else 999 for name in RACED]
        records = (("taught", 40, 1, 1, 1, 1, 1, 0, 0, *times),)
        monkeypatch.setattr(choice, "shipped_records", lambda: records)
        choice._learned.cache_clear()

    yield with_order
    choice._learned.cache_clear()


def test_features_of_known_shapes():
    torus = features(generate("spinglass", side=8, prove=False))
    assert list(torus.values()) == [64, 2, 4, 8, 2 * 8, 2, 0, torus["penalty_share"]]
    assert features(race_instance("tour", 0, size=6))["penalty_share"] == 1 > torus["penalty_share"]
    traps = features(generate("trap", size=40, k=5))
    assert (traps["diameter"], traps["treewidth_estimate"], traps["degree"]) == (1, 4, 1)
    clauses = features(Problem(size=4, clauses=Clauses.of([([1, 2, 3], None), ([1, -2, 3], 1)])))
    assert (clauses["ruggedness"], clauses["hard_share"]) == (round(12 / 7, 1), 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_diameter_of_a_tree_and_ruggedness_of_a_table(seed):
    random = np.random.default_rng(seed)
    edges = [(int(random.integers(node)), node) for node in range(1, 30)]
    matrix = np.zeros((30, 30))
    matrix[tuple(np.transpose(edges))] = 1
    tree = Problem(size=30, tables=Tables.of((edge, [0, 1, 1, 0]) for edge in edges))
    assert features(tree)["diameter"] == shortest_path(matrix, directed=False).max()
    values = random.random(16)
    energies = (hadamard(16) @ values)[1:] ** 2
    order = np.average(np.bitwise_count(np.arange(1, 16)), weights=energies)
    table = Problem(size=4, tables=Tables.of([(range(4), values)]))
    assert features(table)["ruggedness"] == round(order, 1)


def test_every_instance_meets_exactly_one_rule():
    branches = choice.learn_branches(race_cases(shipped_records()))
    assert len(branches) > 1
    random = np.random.default_rng(0)
    for _ in range(2000):
        values = [
            *map(round, np.exp(random.uniform(-3, [9, 3, 4, 5, 6, 2, 0, 0])), choice.DECIMALS)
        ]
        met = [all(low <= values[at] <= high for at, low, high in b.conditions) for b in branches]
        assert sum(met) == 1


def test_the_shipped_rules_know_what_suits_glasses_traps_and_tours(workspace):
    spin = choose(generate("spinglass", side=7, dimensions=3, prove=False), workspace)
    assert spin.algorithm in ("anneal", "hybrid") and "takes at most" in spin.reason
    assert choose(generate("trap", size=200, k=8, seed=77), workspace).algorithm != "anneal"
    assert choose(race_instance("tour", 5, size=25), workspace).algorithm == "hybrid"


def test_what_would_refuse_is_never_chosen(teach, workspace):
    teach("exact", "hboa", "ils")
    assert choose(generate("nk", size=30), workspace).algorithm == "exact"
    tangled = choose(generate("nk-random", size=200, prove=False), workspace)
    assert tangled.algorithm == "hboa" and "out of reach" in tangled.reason
    assert choose(generate("nk-random", size=50_001, prove=False), workspace).algorithm == "ils"
    assert choose(BlackBox(size=9, function=np.sum), workspace).algorithm == "surrogate"
    model = Problem(size=2, constraints=Constraints.of([({0: 1, 1: 1}, 1, 1)]))
    assert choose(model, workspace).algorithm == "hybrid"


def test_an_algorithm_that_was_never_raced_is_passed_over():
    times = [np.nan if name == "ils" else 1.0 + (name != "anneal") for name in RACED]
    records = (("taught", 40, 1, 1, 1, 1, 1, 0, 0, *times),)
    (branch,) = choice.learn_branches(race_cases(records))
    assert [name for name, _ in branch.ranking][:2] == ["anneal", "hybrid"]
    assert "ils" not in dict(branch.ranking)


def test_the_users_bias_is_kept_with_an_algorithm_that_takes_it(teach, workspace):
    teach("anneal", "hybrid")
    learn_from_problems(workspace, "rings", [generate("nk", size=60, seed=2)], runs=1)
    nk = generate("nk", size=40, seed=1)
    unasked, asked = choose(nk, workspace), choose(nk, workspace, "rings")
    assert (unasked.algorithm, unasked.bias) == ("anneal", None)
    assert (asked.algorithm, asked.bias) == ("hybrid", "rings") and "your choice" in asked.reason


def test_a_remembered_solution_of_a_like_instance_outranks_the_rules(teach, workspace):
    teach("anneal", "hybrid")
    nk = generate("nk", size=60, seed=2)
    learn_from_problems(workspace, "rings", [nk], runs=1)
    chosen = choose(nk, workspace)
    assert (chosen.algorithm, chosen.bias) == ("hybrid", "rings")


def test_without_a_target_a_quick_proof_is_preferred(teach, workspace):
    teach("anneal", "exact")
    small, large = (generate("spinglass", side=side, prove=False) for side in (10, 40))
    assert choose(small, workspace).algorithm == "exact"
    assert choose(replace(small, optimum=-140), workspace).algorithm == "anneal"
    assert choose(large, workspace).algorithm == "anneal"


def test_a_given_target_counts_as_one(teach, cli, tmp_path):
    teach("anneal", "exact")
    (path := tmp_path / "or.cnf").write_text("p cnf 2 2\n1 2 0\n-1 0\n")
    chosen = [
        cli("solve", path, "--algorithm", "auto", "--json", *target).records[0]["algorithm"]
        for target in ([], ["--target", 0])
    ]
    assert chosen == ["exact", "anneal"]


def test_stored_runs_extend_the_rules(teach, workspace):
    teach("anneal", "exact")
    problem = generate("trap", size=120, k=10)
    assert choose(problem, workspace).algorithm == "anneal"
    solve_and_record(workspace, problem, Settings(algorithm="exact"), None, None, None)
    solve_and_record(
        workspace, problem, Settings(algorithm="anneal", generations=1), None, None, None
    )
    ((name, *_, anneal, ils, exact),) = stored_records(workspace, workspace.runs.contested(9))
    assert name == problem.name and np.isnan(ils) and anneal >= 10 * exact * 0.999
    assert choose(problem, workspace).algorithm == "exact"


def test_regenerating_races(monkeypatch, tmp_path, workspace):
    assert len(shipped_records()) == len(GENERATED)
    monkeypatch.setattr("fca.advisor.discrete.races.GENERATED", [("nk", {"size": 16, "k": 2})])
    save_races(tmp_path / "races.csv", workspace, 1, Progress())
    header, *rows = (line.split(",") for line in (tmp_path / "races.csv").read_text().splitlines())
    assert header[-len(RACED) :] == list(RACED) and len(rows) == 1
    assert all(float(seconds) < 0.5 for row in rows for seconds in row[-len(RACED) :])


def test_solve_with_auto(cli, tmp_path):
    cli("generate", "spinglass", "--side", 6, "--out", tmp_path)
    (record,) = cli("solve", tmp_path, "--algorithm", "auto", "--json").records
    assert record["reached"] and record["algorithm"] in ALGORITHMS
    assert "size 36" in json.dumps(record["reason"])
