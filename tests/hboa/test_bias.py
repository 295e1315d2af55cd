import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy.sparse.csgraph import floyd_warshall

from solver.experience.bias import Bias, Experience, learn_bias
from solver.experience.categories import Scheme
from solver.experience.splits import SplitCounts
from solver.hboa.sizing import predicted_population
from solver.problems.distances import distances_between, interaction_graph, weighted_distances
from solver.problems.generators import generate
from solver.problems.problem import BlackBox
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings
from tests.hboa.test_model import seeds
from tests.hboa.test_solve import traps

SCHEMES = [
    Scheme(),
    Scheme("weighted"),
    Scheme("strength"),
    Scheme("pair"),
    Scheme("matrix"),
    Scheme(per_variable=True),
]


def glass(seed):
    offsets = np.abs(np.subtract.outer(np.arange(64), np.arange(64)))
    return replace(generate("spinglass", side=8, seed=seed), distances=offsets / 7)


@pytest.fixture(scope="module")
def experiences():
    problems = [glass(seed) for seed in range(4)]
    return [Experience(each, solve(each, Settings(population=120)).splits) for each in problems]


@given(seeds)
def test_distances_are_shortest_paths(seed):
    size, random = 12, np.random.default_rng(seed)
    subsets = [random.permutation(size)[: random.integers(1, 4)].tolist() for _ in range(9)]
    shared = np.zeros((size, size))
    for subset in subsets:
        for pair in itertools.permutations(subset, 2):
            shared[pair] += 1
    graph = interaction_graph(BlackBox(size=size, function=sum, subsets=subsets))
    first, second = random.integers(size, size=(2, 100))
    edges = floyd_warshall(shared, unweighted=True)[first, second]
    assert (distances_between(graph, first, second) == edges.clip(max=size)).all()
    lengths = floyd_warshall(np.divide(1, shared, out=np.zeros_like(shared), where=shared > 0))
    assert weighted_distances(graph, first, second) == pytest.approx(lengths[first, second])


def test_a_wide_subfunction_joins_its_variables_without_listing_edges():
    graph = interaction_graph(BlackBox(size=900, function=sum, subsets=[range(800), [0, 800]]))
    first, second = np.array([5, 5, 5]), np.array([700, 800, 850])
    assert len(graph.neighbours) == 2
    assert distances_between(graph, first, second).tolist() == [1, 2, 900]
    assert weighted_distances(graph, first, second).tolist() == [1, 2, np.inf]


def test_smoothing_stays_near_equation_5_and_rules_nothing_out():
    chain = BlackBox(size=4, function=sum, subsets=[[0, 1], [1, 2]])
    model = np.array([0, 0, 1]), np.array([1, 1, 2])
    bias = learn_bias([Experience(chain, SplitCounts.of_models([model] * 1000, 4))])
    labels, chances = bias.splits.table()
    assert labels == ["1"]
    assert chances[:, 0] == pytest.approx([2 / 4, 1 / 2], abs=1e-3)
    rows, chances = bias.splits.chances(np.zeros(3, int), np.array([1, 2, np.inf]))
    assert ((chances > 0) & (chances < 1)).all()
    assert (chances[rows[1:], 0] < 1e-3).all()


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_merges_exactly_survives_json_and_applies(experiences, scheme):
    whole = learn_bias(experiences, scheme)
    merged = learn_bias(experiences[2:], scheme).merged(learn_bias(experiences[:2], scheme))
    reopened = Bias.from_dict(json.loads(json.dumps(merged.to_dict(), allow_nan=False)))
    assert reopened.to_dict() == whole.to_dict()
    for settings in (Settings(), Settings(population=300)):
        assert solve(glass(9), settings, reopened).reached


def test_a_bias_moves_splits_to_where_they_were_seen(experiences):
    def share_of_neighbours(bias):
        splits = solve(problem, Settings(population=120, generations=3), bias).splits
        distances = distances_between(interaction_graph(problem), splits.trees, splits.parents)
        return np.average(distances == 1, weights=splits.counts)

    problem = replace(generate("spinglass", side=12, seed=5), optimum=None)
    assert share_of_neighbours(learn_bias(experiences, Scheme())) > share_of_neighbours(None) + 0.2


@pytest.mark.parametrize("population", [None, 200])
def test_the_hard_bias_allows_no_longer_dependency(population):
    problem = replace(glass(0), optimum=None, distances=None)
    splits = solve(problem, Settings(population=population, max_distance=1, generations=4)).splits
    assert set(distances_between(interaction_graph(problem), splits.trees, splits.parents)) == {1}


def test_a_function_learns_a_bias_from_its_subsets_or_its_distances():
    blocks = np.arange(24).reshape(-1, 4)
    plain = BlackBox(size=24, function=traps, optimum=24)
    matrix = 1 + (np.arange(24)[:, None] // 4 != np.arange(24) // 4)
    for problem in (replace(plain, subsets=blocks.tolist()), replace(plain, distances=matrix)):
        bias = learn_bias([Experience(problem, solve(problem, Settings(algorithm="hboa")).splits)])
        assert bias.splits.table()[1][0, 0] > 0.5
        assert solve(problem, Settings(algorithm="hboa", seed=1), bias).reached
    with pytest.raises(InputError, match="cannot apply: it needs a distance matrix"):
        solve(plain, bias=bias)


def test_statistics_per_variable_are_refused_at_another_size(experiences):
    bias = learn_bias(experiences, Scheme(per_variable=True))
    with pytest.raises(InputError, match="for 64 and not 100"):
        solve(generate("spinglass", side=10, seed=0), bias=bias)


@pytest.mark.parametrize(
    "damage",
    [{"trees": 1}, {"tally": [[-1, 1, [1, 2]]]}, {"tally": 3}, {"sizes": []}, {"scheme": {"a": 1}}],
)
def test_a_damaged_bias_is_refused(experiences, damage):
    data = learn_bias(experiences).to_dict()
    data["kinds"]["splits"] |= damage
    with pytest.raises(InputError):
        Bias.from_dict(data)


def test_a_bias_predicts_a_larger_population_for_a_larger_problem(experiences):
    def predicted(needed, side):
        bias = learn_bias([each._replace(population=needed) for each in experiences], Scheme())
        return predicted_population(bias.splits, side**2)

    assert predicted(64, 16) == 64 < predicted(256, 8) < predicted(256, 16)


def test_a_bias_waits_until_a_run_is_long_enough_to_repay_it(experiences):
    bias = learn_bias([each._replace(population=1024) for each in experiences], Scheme())
    problem = generate("spinglass", side=24, couplings="gaussian", prove=False)
    sizes, progress = [], Progress()

    def until_it_grows(point, optimiser):
        sizes.append(point.population)
        if point.population > 64:
            progress.cancel()

    solve(problem, Settings(algorithm="hboa"), bias, progress, until_it_grows)
    assert sizes[0] == 64 and sizes[-1] == predicted_population(bias.splits, 576) > 1024
