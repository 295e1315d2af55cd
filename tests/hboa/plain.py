"""The paper's equations as it writes them, slow and independent of the kernels."""

import functools
import math
from collections import Counter

import numpy as np


def log2_gamma(value):
    return math.lgamma(value) / math.log(2)


def leaf_score(bits):
    """One factor of equation 2, with m'(x, l) = 1."""
    factor = log2_gamma(2) - log2_gamma(len(bits) + 2)
    return factor + sum(log2_gamma((bits == x).sum() + 1) - log2_gamma(1) for x in (0, 1))


def depends(edges, variable, other):
    seen, waiting = set(), [variable]
    while waiting:
        current = waiting.pop()
        seen.add(current)
        waiting += [parent for tree, parent in edges if tree == current and parent not in seen]
    return other in seen


def check_greedy(model, data, cost, category=lambda tree, parent: 0):
    """Replay a model's splits: each must be a best legal one, and none may be left.

    `cost(tree, parent, k)` prices the k-th split of a tree in the parent's category.
    """
    size = data.shape[1]
    leaves = {tree: np.ones(len(data), bool) for tree in range(size)}
    edges, made = set(), Counter()

    def gain(leaf, parent):
        tree = model.trees[leaf]
        if depends(edges, parent, tree):
            return -math.inf
        own, tested = data[leaves[leaf], tree], data[leaves[leaf], parent]
        split = leaf_score(own[tested == 0]) + leaf_score(own[tested == 1]) - leaf_score(own)
        return split - cost(tree, parent, made[tree, category(tree, parent)] + 1)

    def best_gain():
        return max(gain(leaf, parent) for leaf in leaves for parent in range(size))

    for node in sorted(np.flatnonzero(model.tests >= 0), key=lambda node: model.children[node]):
        tree, parent, child = model.trees[node], model.tests[node], model.children[node]
        assert gain(node, parent) > max(-1e-9, best_gain() - 1e-9)
        inside = leaves.pop(node)
        leaves[child], leaves[child + 1] = (inside & (data[:, parent] == bit) for bit in (0, 1))
        edges.add((tree, parent))
        made[tree, category(tree, parent)] += 1
    assert best_gain() <= 1e-9
    for leaf, inside in leaves.items():
        assert model.totals[leaf] == inside.sum()
        assert model.ones[leaf] == data[inside, model.trees[leaf]].sum()


def smoothed_chances(models, size, distance, per_variable):
    """Equation 5 as a function of (tree, d, k), with the one imagined sample of the manual."""
    splits = Counter(
        (number, tree, distance(tree, parent))
        for number, (trees, parents) in enumerate(models)
        for tree, parent in zip(trees, parents, strict=True)
    )

    def estimate(trees, d, k, imagined):
        counts = [splits[number, tree, d] for number in range(len(models)) for tree in trees]
        successes = sum(count >= k for count in counts)
        return (successes + imagined) / (sum(count >= k - 1 for count in counts) + 1)

    @functools.cache
    def pooled(d, k):
        return estimate(range(size), d, k, pooled(d, k - 1)) if k else 0.5

    @functools.cache
    def chance(tree, d, k):
        return estimate([tree], d, k, pooled(d, k)) if per_variable else pooled(d, k)

    return chance


def leaf_of(model, tree, solution):
    node = tree
    while model.tests[node] >= 0:
        node = model.children[node] + solution[model.tests[node]]
    return node


def probability(model, solution):
    chance = 1.0
    for tree in range(model.size):
        leaf = leaf_of(model, tree, solution)
        of_one = model.ones[leaf] / model.totals[leaf]
        chance *= of_one if solution[tree] else 1 - of_one
    return chance
