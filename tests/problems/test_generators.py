import numpy as np
import pytest

from solver.problems.examples import RECIPES, example_files
from solver.problems.formats.native_writing import json_pieces
from solver.problems.generators import GENERATORS, generate
from solver.problems.readers import read_problem
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from tests.problems.oracles import brute_force


def to_json(problem):
    return "".join(json_pieces(problem))


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("nk", {"size": 9, "k": 3}),
        ("nk", {"size": 6, "k": 5}),
        ("nk", {"size": 4, "k": 0}),
        ("nk-random", {"size": 9, "k": 3}),
        ("spinglass", {"side": 3}),
        ("spinglass", {"side": 3, "couplings": "gaussian"}),
        ("trap", {"size": 9, "k": 3}),
        ("maxsat", {"size": 8, "ratio": 9, "max_weight": 5}),
        ("vertexcover", {"size": 9, "degree": 3}),
    ],
)
def test_the_optimum_equals_brute_force(kind, parameters):
    for seed in range(2):
        problem = generate(kind, seed, **parameters)
        assert problem.optimum == pytest.approx(brute_force(problem), abs=1e-9)


@pytest.mark.parametrize("kind", GENERATORS)
def test_a_seed_decides_the_instance(kind):
    first, again, other = (to_json(generate(kind, seed, prove=False)) for seed in (1, 1, 2))
    assert first == again != other


def test_the_largest_sizes_in_the_paper_come_with_optima():
    assert 150 < generate("nk", size=200, k=5).optimum < 165
    assert -590 < generate("spinglass", side=20).optimum < -530


def test_nearest_neighbour_nk_is_a_shuffled_ring():
    scopes = generate("nk", size=30, k=2).tables.variables.reshape(30, 3)
    assert (scopes[:, 1:] == np.roll(scopes, -1, axis=0)[:, :2]).all()
    assert sorted(scopes[:, 0]) == list(range(30)) != scopes[:, 0].tolist()


def test_a_table_or_clause_never_names_a_variable_twice():
    for variables in (
        generate("nk-random", size=7, k=5).tables.variables,
        generate("maxsat", size=7, k=6).clauses.variables,
    ):
        assert (np.diff(np.sort(variables.reshape(-1, 6))) > 0).all()


def test_grids_are_periodic_and_graphs_have_their_mean_degree():
    cube = generate("spinglass", side=4, dimensions=3, prove=False)
    assert np.bincount(cube.tables.variables).tolist() == [6] * 64
    for size, degree in ((10, 9), (11, 10), (50, 4)):
        assert len(generate("vertexcover", size=size, degree=degree).clauses) == size * degree / 2


@pytest.mark.parametrize(
    ("kind", "parameters", "message"),
    [
        ("knapsack", {}, "no generator"),
        ("nk", {"side": 3}, "takes size, k"),
        ("nk", {"size": 5, "k": 5}, "below the number"),
        ("nk", {"size": 10.5}, "whole number"),
        ("nk", {"size": 10**6, "k": 19}, "limit"),
        ("spinglass", {"side": 1000, "dimensions": 3}, "limit"),
        ("spinglass", {"couplings": "uniform"}, "pm or gaussian"),
        ("trap", {"size": 12, "k": 5}, "such as 15"),
        ("maxsat", {"ratio": float("nan")}, "ratio must be"),
    ],
)
def test_impossible_parameters_are_refused(kind, parameters, message):
    with pytest.raises(InputError, match=message):
        generate(kind, **parameters)


def test_a_proof_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        generate("spinglass", side=28, progress=progress)


def test_the_command_saves_a_file_for_each_seed(cli, tmp_path):
    options = ["--size", 12, "--k", 2, "--count", 3, "--seed", 7, "--out", tmp_path / "new"]
    records = cli("generate", "nk", *options, "--json").records
    problems = [read_problem(record["file"]) for record in records]
    assert [to_json(p) for p in problems] == [
        to_json(generate("nk", seed, size=12, k=2)) for seed in (7, 8, 9)
    ]
    assert [record["optimum"] for record in records] == [p.optimum for p in problems]


def test_the_command_reports_an_unproved_optimum_as_null(cli, tmp_path):
    assert cli("generate", "maxsat", "--out", tmp_path, "--json").records[0]["optimum"] is None


def test_the_command_names_a_folder_that_cannot_be_made(cli, tmp_path):
    (tmp_path / "file").touch()
    result = cli("generate", "trap", "--out", tmp_path / "file" / "below", status=2)
    assert "cannot be made a folder" in result.stderr


def test_the_examples_are_what_their_recipes_generate():
    expected = [
        to_json(generate(kind, seed + index, **parameters))
        for kind, seed, count, parameters in RECIPES
        for index in range(count)
    ]
    assert [path.read_text() for path in example_files()] == expected
    assert all(read_problem(path).optimum is not None for path in example_files())
