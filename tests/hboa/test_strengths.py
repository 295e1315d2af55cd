import itertools

import numpy as np
import pytest
from hypothesis import given
from scipy.sparse.csgraph import csgraph_from_dense, floyd_warshall

from solver.experience.bias import Experience, learn_bias
from solver.experience.categories import Scheme
from solver.problems import families
from solver.problems.distances import distances_between, interaction_graph
from solver.problems.generators import generate
from solver.problems.problem import BlackBox, Clauses, Problem, Tables
from solver.problems.strengths import strength_distances, strongest_pairs
from solver.runtime.errors import InputError
from solver.search.run import solve
from solver.search.settings import Settings
from tests.hboa.test_model import seeds


def dense_glass(seed, size=40, scale=1.0):
    """Its couplings have a heavy tail."""
    random, edges = np.random.default_rng(seed), np.transpose(np.triu_indices(size, 1))
    weights = random.choice([-scale, scale], len(edges)) / random.random(len(edges))
    return families.spin_glass(size, edges, weights)


def all_distances(problem):
    first, second = np.nonzero(1 - np.eye(problem.size))
    return first, second, strength_distances(problem, first, second)


@given(seeds)
def test_distances_are_shortest_paths_over_what_flips_really_change(seed):
    size, random = 9, np.random.default_rng(seed)
    scopes = [random.permutation(size)[: random.integers(2, 5)] for _ in range(7)]
    terms = [
        Problem(size=size, tables=Tables.of([(own.tolist(), random.normal(size=4))]))
        if len(own) == 2
        else Problem(size=size, clauses=Clauses.of([((own + 1).tolist(), random.random())]))
        for own in {frozenset(own.tolist()): own for own in scopes}.values()
    ]
    strengths, points = np.zeros((size, size)), np.indices([2] * size).reshape(size, -1).T
    for term in terms:
        broken = ~points[:, term.clauses.variables].any(axis=1)
        values = broken * term.clauses.weights.sum()
        if len(term.tables):
            values = term.tables.values[points[:, term.tables.variables] @ [2, 1]]
        for pair in itertools.permutations(term.scopes()[1], 2):
            changes = np.diff(np.diff(values.reshape([2] * size), axis=pair[0]), axis=pair[1])
            strengths[pair] += (changes**2).mean()
    totals = strengths.sum(axis=1)
    with np.errstate(all="ignore"):
        lengths = np.log2(np.sqrt(np.outer(totals, totals)) / strengths).clip(min=0)
    graph = csgraph_from_dense(np.where(strengths > 0, lengths, np.inf), null_value=np.inf)
    expected = np.ceil(floyd_warshall(graph) - 1e-9).clip(min=1)

    tables = [(one.tables.variables, one.tables.values) for one in terms if len(one.tables)]
    own = [one.clauses for one in terms if len(one.clauses)]
    clauses = [((one.variables + 1).tolist(), one.weights[0]) for one in own]
    whole = Problem(size=size, tables=Tables.of(tables), clauses=Clauses.of(clauses))
    first, second, distances = all_distances(whole)
    assert distances.tolist() == expected[first, second].tolist()
    sources, _, nearest = strongest_pairs(whole, 3)
    for variable in range(size):
        closest = np.sort(distances[first == variable])[:3]
        assert sorted(nearest[sources == variable]) == closest[np.isfinite(closest)].tolist()


def test_equal_couplings_give_the_plain_distance_in_bits():
    problem = generate("spinglass", side=5, prove=False)
    first, second, distances = all_distances(problem)
    assert (distances == 2 * distances_between(interaction_graph(problem), first, second)).all()


@pytest.mark.parametrize("scale", [1e-200, 1e90])
def test_the_unit_of_the_weights_does_not_matter(scale):
    assert (all_distances(dense_glass(0, scale=scale))[2] == all_distances(dense_glass(0))[2]).all()


def test_without_interactions_there_is_no_path():
    onemax = Problem(size=5, tables=Tables.of([([bit], [0, 1]) for bit in range(5)]))
    assert np.isinf(all_distances(onemax)[2]).all()


def test_the_many_pairs_past_the_horizon_are_the_least_likely():
    problem = dense_glass(0, size=120)
    splits = solve(problem, Settings(population=100, generations=5)).splits
    assert np.isinf(strength_distances(problem, splits.trees, splits.parents)).any()
    statistics = learn_bias([Experience(problem, splits)], Scheme("strength")).splits
    rows, chances = statistics.chances(np.zeros(2, int), np.array([4, np.inf]))
    assert 0 < chances[rows[1], 0] < 0.01 < chances[rows[0], 0]


def test_a_bias_by_strength_favours_strong_pairs():
    old = [dense_glass(seed) for seed in range(3)]
    settings = Settings(population=200, generations=3)
    bias = learn_bias([Experience.of(one, solve(one, settings)) for one in old], Scheme("strength"))

    def mean_distance(bias):
        splits = solve(new := dense_glass(9), settings, bias).splits
        return strength_distances(new, splits.trees, splits.parents).mean()

    assert mean_distance(bias) < mean_distance(None)
    with pytest.raises(InputError, match="needs the weights"):
        solve(BlackBox(size=40, function=sum), Settings(algorithm="hboa"), bias)
