import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from solver.experience.bias import Experience, learn_bias
from solver.experience.categories import Scheme
from solver.experience.splits import SplitCounts
from solver.hboa.learning import Learner
from solver.hboa.matrices import bit_matrix, transpose
from solver.hboa.network import refit, sample
from solver.hboa.prior import Candidates, biased_prior, plain_prior
from solver.hboa.tournaments import replace, select
from solver.problems.problem import Problem, Tables
from solver.runtime.bits import pack_rows, unpack_rows
from solver.runtime.random import random_state
from tests.hboa import plain

seeds = st.integers(0, 10**6)


def correlated(seed, count, size):
    random = np.random.default_rng(seed)
    data = random.integers(0, 2, (count, size))
    for column in range(2, size):
        noise = random.random(count) < 0.15
        data[:, column] = (data[:, column - 1] & data[:, random.integers(column)]) ^ noise
    return data


def packed(data):
    matrix, words = bit_matrix(*data.shape), pack_rows(data > 0)
    matrix[: len(words), : words.shape[1]] = words
    return matrix


def learned(data, prior=None):
    count, size = data.shape
    learner = Learner(
        prior or plain_prior(Candidates.all_pairs(size), count), packed(data.T), count
    )
    assert learner.learn(lambda: False)
    return learner


@given(seeds, st.integers(1, 200), st.integers(1, 600))
def test_transposing_picks_and_turns_rows(seed, rows, columns):
    random = np.random.default_rng(seed)
    data, order = random.integers(0, 2, (rows, columns)), random.integers(0, rows, rows)
    target = bit_matrix(columns, rows)
    transpose(packed(data), order, target)
    assert (target == packed(data[order].T)).all()


@given(seeds, st.sampled_from([2, 30, 64, 150, 700]), st.integers(1, 7))
def test_splits_follow_equations_2_and_3(seed, count, size):
    data = correlated(seed, count, size)
    plain.check_greedy(learned(data).network.view(), data, lambda *_: 0.5 * math.log2(count))


@given(seeds, st.sampled_from([0.5, 3.0]), st.booleans())
def test_splits_follow_equations_5_and_6(seed, kappa, per_variable):
    size, random = 6, np.random.default_rng(seed)
    chain = Problem(size=size, tables=Tables.of(([i, i + 1], [0, 1, 1, 0]) for i in range(4)))

    def distance(tree, parent):
        return math.inf if 5 in (tree, parent) else abs(tree - parent)

    pairs = np.array(list(itertools.permutations(range(size), 2)))
    past = [pairs[random.integers(len(pairs), size=25)].T for _ in range(20)]
    splits = SplitCounts.of_models(past, size)
    bias = learn_bias([Experience(chain, splits)], Scheme(per_variable=per_variable)).splits
    chance = plain.smoothed_chances(past, size, distance, per_variable)

    candidates = Candidates.all_pairs(size)
    categories = bias.scheme.categorise(chain, candidates.trees, candidates.variables)
    data = correlated(seed, 120, size)
    model = learned(data, biased_prior(candidates, categories, bias, kappa)).network.view()

    def cost(tree, parent, k):
        return -kappa * math.log2(chance(tree, distance(tree, parent), k)) if tree != parent else 0

    plain.check_greedy(model, data, cost, distance)


def test_a_large_model_outgrows_its_arrays_and_stays_acyclic():
    data = correlated(1, 40, 130)[np.random.default_rng(1).integers(0, 40, 3000)]
    data ^= np.random.default_rng(2).random(data.shape) < 0.02
    network = learned(data, plain_prior(Candidates.all_pairs(130), 3000, caution=0.1)).network
    trees, parents = network.view().splits()
    assert len(trees) > 8 * 130
    assert sorted(network.order) == list(range(130))
    place = np.argsort(network.order)
    assert (place[parents] < place[trees]).all()


def test_samples_follow_the_model():
    size, count = 7, 100_000
    network = learned(correlated(0, 700, size)).network
    columns = bit_matrix(size, count)
    sample(network, columns, count, random_state(1))
    codes = (1 << np.arange(size)[::-1]) @ unpack_rows(columns[:size], count)
    model = network.view()
    expected = [plain.probability(model, bits) for bits in itertools.product((0, 1), repeat=size)]
    observed = np.bincount(codes, minlength=2**size)
    assert stats.chisquare(observed, count * np.array(expected)).pvalue > 0.001


def test_refitting_counts_new_data_in_the_old_trees():
    learner, data = learned(correlated(0, 700, 7)), correlated(1, 700, 7)
    refit(learner.network, packed(data.T), learner.sample.everyone)
    model = learner.network.view()
    ones, totals = np.zeros((2, len(model.tests)), int)
    for solution, tree in itertools.product(data, range(7)):
        leaf = plain.leaf_of(model, tree, solution)
        totals[leaf] += 1
        ones[leaf] += solution[tree]
    leaves = model.tests < 0
    assert (model.ones == ones)[leaves].all()
    assert (model.totals == totals)[leaves].all()


@pytest.mark.parametrize("size", [2, 10, 500])
def test_everyone_plays_two_tournaments(size):
    wins = np.bincount(select(np.arange(size, dtype=float), random_state(size)), minlength=size)
    assert (wins.sum(), wins.max(), wins[-1], wins[0]) == (size, 2, 2, 0)


def test_an_offspring_replaces_its_nearest_only_if_strictly_better():
    size, random = 40, np.random.default_rng(0)
    members = random.integers(0, 2, (size, 600))
    order = random.permutation(size)
    children = members[order] ^ (random.random(members.shape) < 0.05)
    fitness, margins = random.random(size), random.integers(-1, 2, size)
    expected = members.copy()
    expected[order[margins > 0]] = children[margins > 0]

    rows = packed(members)
    count = replace(
        rows, fitness, packed(children), fitness[order] + margins, size, random_state(0)
    )
    assert count == (margins > 0).sum()
    assert (rows == packed(expected)).all()


@pytest.mark.parametrize(("count", "is_found"), [(500, False), (2000, True)])
def test_a_pruned_dependency_is_found_once_the_population_is_large(count, is_found):
    size = 8
    chain = Problem(size=size, tables=Tables.of(([i, i + 1], [0, 1, 1, 0]) for i in range(7)))
    neighbours = np.arange(7), np.arange(1, 8)
    bias = learn_bias([Experience(chain, SplitCounts.of_models([neighbours] * 50, size))]).splits
    data = np.random.default_rng(0).integers(0, 2, (count, size))
    data[:, 7] = data[:, 0]
    candidates = Candidates.all_pairs(size)
    categories = candidates.categories(bias.scheme, chain)
    for pruning, expected in ((False, True), (True, is_found)):
        prior = biased_prior(candidates, categories, bias, 3, pruning)
        splits = zip(*learned(data, prior).network.view().splits(), strict=True)
        assert ({0, 7} in map(set, splits)) == expected
