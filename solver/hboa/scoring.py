"""What splitting a leaf would gain: the paper's equation 2, in log2."""

from typing import NamedTuple

import numpy as np

from solver.hboa.matrices import VECTOR
from solver.hboa.network import Network
from solver.runtime.bits import ALL_ONES, ZERO
from solver.runtime.kernel import inline
from solver.runtime.vectors import load, popcounts, repeat, store, total


class Prior(NamedTuple):
    """The splits that each tree may make, and what they cost.

    Tree j may test `variables[starts[j]:starts[j + 1]]`, listed by rising `bars`. Its
    k-th split on candidates of one kind costs `costs[kind, k - 1]`, or the last of that row.
    """

    starts: np.ndarray
    variables: np.ndarray
    kinds: np.ndarray
    costs: np.ndarray
    least_costs: np.ndarray  # (kinds)
    bars: np.ndarray  # (kinds) scored only in leaves where a perfect split would gain more
    # Whether the candidates follow one order of the variables, so that no split closes a cycle.
    is_acyclic: bool = False


class Sample(NamedTuple):
    """The selected solutions, and room to mark those in one leaf."""

    columns: np.ndarray  # (variables, words)
    everyone: np.ndarray  # (words)
    in_leaf: np.ndarray  # (words)
    ones_in_leaf: np.ndarray  # (words)
    log_factorials: np.ndarray  # (solutions + 2)


def log_factorials(count: int) -> np.ndarray:
    return np.log2(np.arange(count + 2).clip(min=1)).cumsum()


@inline
def leaf_score(sample: Sample, ones: int, count: int) -> float:
    """With one imagined 0 and one imagined 1, the Gamma functions become factorials."""
    table = sample.log_factorials
    return float(
        table[np.uint64(ones)] + table[np.uint64(count - ones)] - table[np.uint64(count + 1)]
    )


@inline
def mark_leaf(sample: Sample, network: Network, leaf: int) -> None:
    words = len(sample.everyone)
    for word in range(0, words, VECTOR):
        inside = load(sample.everyone, word, VECTOR)
        node = leaf
        while network.above[node] >= 0:
            above = network.above[node]
            unwanted = repeat(ALL_ONES if node == network.children[above] else ZERO, VECTOR)
            inside &= load(sample.columns, network.tests[above] * words + word, VECTOR) ^ unwanted
            node = above
        own = load(sample.columns, network.trees[leaf] * words + word, VECTOR)
        store(sample.in_leaf, word, inside)
        store(sample.ones_in_leaf, word, inside & own)


@inline
def count_with(sample: Sample, variable: int) -> tuple[int, int]:
    """Of the marked solutions with `variable` set: those with the tree's bit set too, and all."""
    words = len(sample.everyone)
    ones = counts = repeat(ZERO, VECTOR)
    for word in range(0, words, VECTOR):
        column = load(sample.columns, variable * words + word, VECTOR)
        counts += popcounts(column & load(sample.in_leaf, word, VECTOR))
        ones += popcounts(column & load(sample.ones_in_leaf, word, VECTOR))
    # Adding up the lanes is the slow part, so both counts share one sum.
    both = np.int64(total(counts + (ones << repeat(np.uint64(32), VECTOR))))
    return int(both >> 32), int(both & 0xFFFFFFFF)
