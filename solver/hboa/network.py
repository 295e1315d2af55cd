"""The Bayesian network as kernels hold it, and sampling from it."""

from typing import NamedTuple

import numpy as np

from solver.hboa.matrices import VECTOR
from solver.runtime.bits import ALL_ONES, ZERO
from solver.runtime.kernel import kernel
from solver.runtime.random import fill_random
from solver.runtime.vectors import LANES, add_where, exceeds, load, popcounts, repeat, store, total
from solver.search.model import Model

# Chances are compared with random 16-bit numbers, of which the sign is dropped.
_CERTAIN = 2**15


class Network(NamedTuple):
    """The node arrays of `Model`, with spare room, and the links that kernels walk."""

    trees: np.ndarray
    tests: np.ndarray
    children: np.ndarray
    ones: np.ndarray
    totals: np.ndarray
    above: np.ndarray  # -1 for a root
    next_in_tree: np.ndarray  # a chain from the root, parents before children, ending in -1
    order: np.ndarray  # (variables) each after those that its tree tests
    node_count: np.ndarray  # (1)

    @classmethod
    def blank(cls, size: int, room: int) -> "Network":
        """Single leaves that have seen nothing, so that samples are uniform."""
        trees, ones, totals = np.zeros((3, room), np.int32)
        tests, children, above, next_in_tree = np.full((4, room), -1, np.int32)
        order = np.arange(size, dtype=np.int32)
        return cls(
            trees, tests, children, ones, totals, above, next_in_tree, order, np.array([size])
        )

    def view(self) -> Model:
        """It shares the network's memory, and so lasts until the next generation."""
        return Model(len(self.order), *(part[: self.node_count[0]] for part in self[:5]))


@kernel
def refit(network: Network, columns: np.ndarray, everyone: np.ndarray) -> None:
    """Keep the trees, and count anew who reaches each node. `columns` is (variables, words)."""
    nodes, words = network.node_count[0], columns.shape[1]
    # A vector of solutions at a time, so that memory does not grow with the population.
    reaching = np.empty(nodes * VECTOR, np.uint64)
    for node in range(nodes):
        network.ones[node] = network.totals[node] = 0
    for word in range(0, words, VECTOR):
        for node in range(nodes):
            above = network.above[node]
            inside = load(everyone, word, VECTOR)
            if above >= 0:
                tested = load(columns, network.tests[above] * words + word, VECTOR)
                unwanted = repeat(ALL_ONES if node == network.children[above] else ZERO, VECTOR)
                inside = load(reaching, above * VECTOR, VECTOR) & (tested ^ unwanted)
            store(reaching, node * VECTOR, inside)
            own = load(columns, network.trees[node] * words + word, VECTOR)
            network.totals[node] += np.int32(total(popcounts(inside)))
            network.ones[node] += np.int32(total(popcounts(inside & own)))


@kernel
def sample(network: Network, columns: np.ndarray, count: int, random: np.ndarray) -> None:
    """Fill `columns` with `count` new solutions, 64 at a time."""
    nodes = network.node_count[0]
    thresholds = np.empty(nodes, np.int16)
    for node in range(nodes):
        chance = network.ones[node] / network.totals[node] if network.totals[node] else 0.5
        thresholds[node] = int(chance * _CERTAIN + 0.5) - 1
    reaching = np.empty(nodes, np.uint64)
    blocks = (count + LANES - 1) // LANES
    noise = np.empty(blocks * LANES // 4, np.uint64)
    draws = noise.view(np.int16)

    for variable in network.order:
        fill_random(random, noise)
        for block in range(blocks):
            threshold = repeat(np.int16(0), LANES)
            node, reaching[variable] = variable, ALL_ONES
            while node >= 0:
                if network.tests[node] < 0:
                    threshold = add_where(threshold, reaching[node], thresholds[node])
                else:
                    tested, child = columns[network.tests[node], block], network.children[node]
                    reaching[child] = reaching[node] & ~tested
                    reaching[child + 1] = reaching[node] & tested
                node = network.next_in_tree[node]
            draw = load(draws, block * LANES, LANES) & repeat(np.int16(_CERTAIN - 1), LANES)
            columns[variable, block] = ~exceeds(draw, threshold)
