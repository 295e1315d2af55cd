from fractions import Fraction

import dimod
import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint

from solver import InputError, Workspace, from_coefficients, from_dimod, from_graph
from solver.problems import families, pairs
from solver.problems.exact import exact_sum
from solver.store import instances
from tests.problems.oracles import named_values, solutions, values_of, written_out


@given(st.lists(st.floats(-1e100, 1e100)))
def test_sums_are_exact(values):
    assert exact_sum(np.array(values)) == sum(map(Fraction, values))


def test_a_dict_gives_its_polynomial_under_its_constraints():
    big = 2**63 - 1
    problem = from_coefficients(
        {"a": big, ("a", "b"): -2, ("b", "a"): 1, ("a", "b", ("c", 1)): 7, ("c", 1): 1, (): 4},
        {"not both": ({("a", "b"): 1, ("c", 1): 1}, "<=", 1), "any": ([1, 1, 1], ">=", 1)},
        names=["a", "b", ("c", 1)],
    )
    assert named_values(problem) == written_out(
        ["a", "b", ("c", 1)],
        lambda a, b, c: big * a - a * b + c + 4 if 0 < a + b + c < 3 else None,
    )


@pytest.mark.parametrize("kind", [np.array, scipy.sparse.csr_array, list])
def test_a_matrix_gives_its_quadratic_form(kind):
    matrix = [[1, -2, 0], [4, 0, 3], [0, 0, -5]]
    problem = from_coefficients(kind(matrix), LinearConstraint([[1, 1, 1]], 1, 2))
    expected = [x @ np.array(matrix) @ x if 1 <= x.sum() <= 2 else None for x in solutions(3)]
    assert values_of(problem) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2]],), "square"),
        (({"a": "1"},), "must be a number"),
        (([1, np.nan],), "finite"),
        (({"a": 1}, [({"a": 1}, "<", 1)]), "relation"),
        (([1, 2], [({"z": 1}, "<=", 1)]), "no variable 'z'"),
        (([1, 2], [([1], "<=", 1)]), "expected 2 coefficients"),
        (([1, 2], [], "min", ["a", "a"]), "given twice"),
    ],
)
def test_bad_coefficients_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        from_coefficients(*arguments)


def test_a_constrained_dimod_model_keeps_its_energies_and_feasibility():
    x, y, s = dimod.Binary("x"), dimod.Binary(("y", 1)), dimod.Spin("s")
    model = dimod.ConstrainedQuadraticModel()
    model.set_objective(2 * x * s - y + 3 * s + 0.5)
    model.add_constraint(x * y + s + 1 <= 2, label="mixed")
    problem = from_dimod(model)
    for chosen, value in named_values(problem).items():
        sample = {name: int(name in chosen) or -(name == "s") for name in model.variables}
        assert value == (model.objective.energy(sample) if model.check_feasible(sample) else None)
    model.add_variable("INTEGER", "count", upper_bound=9)
    assert from_dimod(model).space.types == {"bit", "integer"}


def test_a_graph_is_answered_by_its_nodes():
    graph = nx.grid_2d_graph(2, 3)
    graph.edges[(0, 0), (0, 1)]["weight"] = 2.5
    graph.nodes[0, 1]["weight"] = 9
    for side, value in named_values(from_graph(graph, "maxcut")).items():
        assert value == nx.cut_size(graph, side, weight="weight")
    assert min(filter(None, named_values(from_graph(graph, "vertexcover")).values())) == 3


def test_compact_pairs_are_the_same_problem(monkeypatch, tmp_path):
    random = np.random.default_rng(0)
    edges, weights = random.integers(0, 6, (30, 2)), random.normal(size=30)
    plain = families.spin_glass(6, edges, weights)
    monkeypatch.setattr(families, "_COMPACT_FROM", 0)
    monkeypatch.setattr(pairs, "_BLOCK", 4)
    compact = families.spin_glass(6, edges, weights)
    assert instances.problem_to_bytes(compact) == instances.problem_to_bytes(plain)
    monkeypatch.setattr(instances, "_COMPACT_FROM", 0)
    with Workspace(tmp_path / "stored.db") as workspace:
        stored = workspace.instances.get(workspace.instances.add(compact))
    assert isinstance(stored.tables, pairs.PairTables)
    assert values_of(stored) == values_of(plain)
    assert stored.scale == pytest.approx(plain.scale)
    for ours, theirs in zip(stored.tables.quadratic(6), plain.tables.quadratic(6), strict=True):
        assert ours == pytest.approx(theirs)
