"""Which variables each depends on, so that a growing network stays acyclic."""

from typing import NamedTuple

import numpy as np

from solver.hboa.network import Network
from solver.runtime.bits import ONE
from solver.runtime.kernel import inline


class Ancestry(NamedTuple):
    """It has no words where the prior allows no cycle."""

    ancestors: np.ndarray  # (variables, words) those that each depends on, and itself
    last_use: np.ndarray  # (variables) the latest node that tests each, or -1
    earlier_use: np.ndarray  # (nodes) the node before that tests the same variable
    stack: np.ndarray  # (nodes)


@inline
def depends(ancestry: Ancestry, variable: int, other: int) -> bool:
    if not ancestry.ancestors.shape[1]:
        return False
    return bool(ancestry.ancestors[variable, other >> 6] >> np.uint64(other & 63) & ONE)


@inline
def connect(ancestry: Ancestry, network: Network, node: int) -> None:
    """Pass the tested variable's ancestors down to all who did not yet depend on it."""
    parent = network.tests[node]
    ancestry.earlier_use[node], ancestry.last_use[parent] = ancestry.last_use[parent], node
    ancestry.stack[0], waiting = network.trees[node], min(1, ancestry.ancestors.shape[1])
    while waiting:
        waiting -= 1
        heir = ancestry.stack[waiting]
        if depends(ancestry, heir, parent):
            continue
        for word in range(ancestry.ancestors.shape[1]):
            ancestry.ancestors[heir, word] |= ancestry.ancestors[parent, word]
        use = ancestry.last_use[heir]
        while use >= 0:
            ancestry.stack[waiting] = network.trees[use]
            waiting += 1
            use = ancestry.earlier_use[use]


@inline
def put_in_order(network: Network, ancestry: Ancestry) -> None:
    """Kahn's algorithm: a variable is ready once all that its tree tests are placed."""
    size, unplaced = len(network.order), ancestry.stack
    for tree in range(size):
        unplaced[tree] = 0
    for node in range(network.node_count[0]):
        unplaced[network.trees[node]] += network.tests[node] >= 0
    placed = 0
    for tree in range(size):
        if unplaced[tree] == 0:
            network.order[placed] = tree
            placed += 1
    for turn in range(size):
        use = ancestry.last_use[network.order[turn]]
        while use >= 0:
            tree = network.trees[use]
            unplaced[tree] -= 1
            if unplaced[tree] == 0:
                network.order[placed] = tree
                placed += 1
            use = ancestry.earlier_use[use]
