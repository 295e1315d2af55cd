"""Growing the decision trees greedily: always the best split of all, never a cycle."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solver.hboa.ancestry import Ancestry, connect, depends, put_in_order
from solver.hboa.matrices import first_bits
from solver.hboa.network import Network
from solver.hboa.scoring import Prior, Sample, count_with, leaf_score, log_factorials, mark_leaf
from solver.runtime.bits import ONE, ZERO, popcount
from solver.runtime.kernel import inline, kernel

# How a call of `_grow` ends.
_GROWN, _PAUSED, _OUT_OF_ROOM = range(3)
# Between two looks at the clock, it reads about this many words: some tens of milliseconds.
_WORDS_A_CALL = 2**27
# Scoring a candidate costs as much as reading this many more.
_WORDS_A_SCORE = 32
# Keeping the network acyclic reads about this many rows of ancestors for each leaf.
_READS_OF_ANCESTORS = 128
# Room that most networks fit in; it doubles for one that does not.
_FIRST_NODES_A_TREE = 16
_OFFERS_A_NODE = 8


class Offers(NamedTuple):
    """The splits whose gain could cover their cost: few, and scored once per leaf."""

    candidates: np.ndarray  # positions in the prior's lists
    gains: np.ndarray
    starts: np.ndarray  # (nodes + 1) where each node's offers begin
    splits_made: np.ndarray  # (kinds) zero between uses
    kinds_used: np.ndarray  # (nodes) the kind of each inner node's split


class Ranking(NamedTuple):
    """Each tree's best offer, and a knock-out tournament whose entry 1 is the best tree."""

    gains: np.ndarray
    leaves: np.ndarray
    candidates: np.ndarray
    winners: np.ndarray  # (2 * trees); entry i is the better of 2i and 2i + 1


class Learner:
    """Learns networks for one population size, enlarging its arrays as the models need."""

    def __init__(self, prior: Prior, columns: np.ndarray, count: int) -> None:
        self._prior = prior
        size = len(prior.starts) - 1
        self.ancestor_words = 0 if prior.is_acyclic else (size + 63) // 64
        everyone = first_bits(count)
        self.sample = Sample(
            columns, everyone, first_bits(count), first_bits(count), log_factorials(count)
        )
        # What scoring one leaf reads.
        self.scored_words = len(prior.variables) // size * (len(everyone) + _WORDS_A_SCORE)
        leaf_words = self.scored_words + _READS_OF_ANCESTORS * self.ancestor_words
        self._leaves_a_call = 1 + _WORDS_A_CALL // leaf_words
        self._reserve(_FIRST_NODES_A_TREE)

    def _reserve(self, nodes_per_tree: int) -> None:
        size = len(self._prior.starts) - 1
        nodes = nodes_per_tree * size
        self._nodes_per_tree = nodes_per_tree
        self.network = Network.blank(size, nodes)
        self._offers = Offers(
            np.empty(_OFFERS_A_NODE * nodes, np.int32),
            np.empty(_OFFERS_A_NODE * nodes),
            np.zeros(nodes + 1, np.int64),
            np.zeros(len(self._prior.costs), np.int32),
            np.empty(nodes, np.int32),
        )
        self._ranking = Ranking(
            np.empty(size),
            np.empty(size, np.int64),
            np.empty(size, np.int64),
            np.empty(2 * size, np.int64),
        )
        self._ancestry = Ancestry(
            np.empty((size, self.ancestor_words), np.uint64),
            np.empty(size, np.int32),
            np.empty(nodes, np.int32),
            np.empty(nodes, np.int32),
        )

    def learn(self, should_stop: Callable[[], bool]) -> bool:
        """Learn `network` from the columns as they are now; False if it was cut short."""
        done = np.zeros(2, np.int64)
        while True:
            ending = _grow(
                self.network,
                self.sample,
                self._prior,
                self._offers,
                self._ranking,
                self._ancestry,
                done,
                self._leaves_a_call,
            )
            if ending == _GROWN:
                return True
            if should_stop():
                return False
            if ending == _OUT_OF_ROOM:
                self._reserve(2 * self._nodes_per_tree)
                done[:] = 0


@kernel
def _grow(
    network: Network,
    sample: Sample,
    prior: Prior,
    offers: Offers,
    ranking: Ranking,
    ancestry: Ancestry,
    done: np.ndarray,
    leaves: int,
) -> int:
    """Go on until `leaves` more are scored. `done` holds the leaves scored and trees planted."""
    size, scored, planted = len(network.order), done[0], done[1]
    if not planted:
        _plant(network, sample, ranking, ancestry)
    pause_at = scored + leaves
    while scored < pause_at:
        # Each tree is first ranked as a root, and again whenever it holds the best offer.
        tree = planted if planted < size else ranking.winners[1]
        if planted < size:
            planted += 1
        elif ranking.gains[tree] <= 0:
            put_in_order(network, ancestry)
            return _GROWN
        elif not depends(ancestry, prior.variables[ranking.candidates[tree]], tree):
            if network.node_count[0] + 2 > len(network.tests):
                return _OUT_OF_ROOM
            leaf, candidate = ranking.leaves[tree], ranking.candidates[tree]
            _split(network, sample, leaf, prior.variables[candidate])
            offers.kinds_used[leaf] = prior.kinds[candidate]
            connect(ancestry, network, leaf)
        while scored < (planted if scored < size else network.node_count[0]):
            if offers.starts[scored] + size > len(offers.gains):
                return _OUT_OF_ROOM
            _score(offers, network, sample, prior, scored)
            scored += 1
        _rank(ranking, offers, network, prior, ancestry, tree)
    done[0], done[1] = scored, planted
    return _PAUSED


@inline
def _plant(network: Network, sample: Sample, ranking: Ranking, ancestry: Ancestry) -> None:
    """Start from single leaves."""
    size = len(network.order)
    network.node_count[0] = 0
    for tree in range(size):
        ones = count = 0
        for word in range(len(sample.everyone)):
            ones += popcount(sample.columns[tree, word])
            count += popcount(sample.everyone[word])
        _add_leaf(network, tree, -1, ones, count)
        ranking.gains[tree] = 0.0
        ranking.winners[tree], ranking.winners[size + tree] = 0, tree
        for word in range(ancestry.ancestors.shape[1]):
            ancestry.ancestors[tree, word] = ZERO
        if ancestry.ancestors.shape[1]:
            ancestry.ancestors[tree, tree >> 6] = ONE << np.uint64(tree & 63)
        ancestry.last_use[tree] = -1
    for entry in range(size - 1, 0, -1):
        ranking.winners[entry] = ranking.winners[2 * entry]


@inline
def _add_leaf(network: Network, tree: int, above: int, ones: int, count: int) -> None:
    leaf = network.node_count[0]
    network.node_count[0] += 1
    network.trees[leaf], network.above[leaf] = tree, above
    network.tests[leaf] = network.children[leaf] = network.next_in_tree[leaf] = -1
    network.ones[leaf], network.totals[leaf] = ones, count


@inline
def _split(network: Network, sample: Sample, leaf: int, variable: int) -> None:
    mark_leaf(sample, network, leaf)
    ones, count = count_with(sample, variable)
    tree, child = network.trees[leaf], network.node_count[0]
    _add_leaf(network, tree, leaf, network.ones[leaf] - ones, network.totals[leaf] - count)
    _add_leaf(network, tree, leaf, ones, count)
    network.tests[leaf], network.children[leaf] = variable, child
    network.next_in_tree[child + 1] = network.next_in_tree[leaf]
    network.next_in_tree[leaf], network.next_in_tree[child] = child, child + 1


@inline
def _score(offers: Offers, network: Network, sample: Sample, prior: Prior, leaf: int) -> None:
    """List a new leaf's offers. A variable on its path separates nothing, and so gains 0."""
    tree, ones, count = network.trees[leaf], network.ones[leaf], network.totals[leaf]
    unsplit = leaf_score(sample, ones, count)
    perfect = leaf_score(sample, ones, ones) + leaf_score(sample, 0, count - ones) - unsplit
    listed = offers.starts[leaf]
    if perfect > 0:
        mark_leaf(sample, network, leaf)
        for candidate in range(prior.starts[tree], prior.starts[tree + 1]):
            kind = np.uint32(prior.kinds[np.uint64(candidate)])
            if prior.bars[kind] >= perfect:
                break
            ones_with, with_it = count_with(sample, prior.variables[np.uint64(candidate)])
            without = leaf_score(sample, ones - ones_with, count - with_it)
            gain = leaf_score(sample, ones_with, with_it) + without - unsplit
            offers.candidates[np.uint64(listed)], offers.gains[np.uint64(listed)] = candidate, gain
            listed += gain > prior.least_costs[kind]
    offers.starts[leaf + 1] = listed


@inline
def _rank(
    ranking: Ranking, offers: Offers, network: Network, prior: Prior, ancestry: Ancestry, tree: int
) -> None:
    """Find a tree's best offer at today's costs, and replay its way up the tournament."""
    _count_splits(offers, network, tree, 1)
    best, node = 0.0, tree
    while node >= 0:
        for offer in range(
            offers.starts[node], offers.starts[node + 1] * (network.tests[node] < 0)
        ):
            candidate = offers.candidates[offer]
            kind = prior.kinds[candidate]
            made = min(offers.splits_made[kind], prior.costs.shape[1] - 1)
            gain = offers.gains[offer] - prior.costs[kind, made]
            if gain > best and not depends(ancestry, prior.variables[candidate], tree):
                best, ranking.leaves[tree], ranking.candidates[tree] = gain, node, candidate
        node = network.next_in_tree[node]
    _count_splits(offers, network, tree, -1)

    ranking.gains[tree] = best
    entry, winner = len(ranking.gains) + tree, tree
    while entry > 1:
        rival = ranking.winners[entry ^ 1]
        winner = rival if ranking.gains[rival] > best else winner
        best = max(best, ranking.gains[rival])
        entry >>= 1
        ranking.winners[entry] = winner


@inline
def _count_splits(offers: Offers, network: Network, tree: int, step: int) -> None:
    node = tree
    while node >= 0:
        if network.tests[node] >= 0:
            offers.splits_made[offers.kinds_used[node]] += step
        node = network.next_in_tree[node]
