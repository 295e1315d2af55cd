"""Groups of variables that a network ties together, and an order in which they show as blocks."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from solver.inspection.interactions import Pairs

# Groups merge while their mean link is at least this share of a typical variable's strongest.
LEAST_COHESION = 0.04
MOST_ROUNDS = 60


def find_groups(size: int, links: Pairs, weights: np.ndarray) -> np.ndarray:
    """Each variable's group, by average-linkage clustering.

    Every round merges all reciprocal nearest neighbours at once, which gives the same groups as
    merging the best pair each time.
    """
    labels = np.arange(size)
    members: np.ndarray = np.ones(size)
    if not len(weights):
        return labels
    # A little noise breaks ties, which would leave only one reciprocal pair in a round.
    noise = 1 + 1e-6 * np.random.default_rng(0).random(len(weights))
    between = links.matrix(size, weights * noise).tocoo()
    strongest = _row_maxima(between.row, between.data, size)
    threshold = LEAST_COHESION * np.median(strongest[strongest > 0])
    for _ in range(MOST_ROUNDS):
        one, other, count = between.row, between.col, len(members)
        means = between.data / (members[one] * members[other])
        best = _row_maxima(one, means, count)
        merging = (means >= np.maximum(best[one], best[other]) * (1 - 1e-12)) & (means >= threshold)
        if not merging.any():
            break
        merges = sparse.coo_array((means[merging], (one[merging], other[merging])), (count, count))
        count, merged = csgraph.connected_components(merges, directed=False)
        labels, members = merged[labels], np.bincount(merged, members)
        apart = merged[one] != merged[other]
        ends = (merged[one[apart]], merged[other[apart]])
        between = sparse.csr_array((between.data[apart], ends), (count, count)).tocoo()
    return labels


def block_order(labels: np.ndarray, graph: sparse.csr_array) -> np.ndarray:
    """The variables with each group together, and groups that the graph joins close by.

    Groups follow the Cuthill–McKee order of their members, within each part of the graph.
    """
    size = len(labels)
    _, parts = csgraph.connected_components(graph, directed=False)
    is_alone = np.diff(graph.indptr) == 0
    banded = np.argsort(csgraph.reverse_cuthill_mckee(graph, symmetric_mode=True)[::-1])
    ranks = np.argsort(np.lexsort((banded, parts, is_alone)))
    middles = np.bincount(labels, ranks) / np.maximum(np.bincount(labels), 1)
    return np.lexsort((np.arange(size), labels, middles[labels]))


def strongest_forest(size: int, links: Pairs, weights: np.ndarray) -> sparse.csr_array:
    """The maximum spanning forest: what is left of a network without its incidental links."""
    forest = csgraph.minimum_spanning_tree(links.matrix(size, 1 / weights))
    return sparse.csr_array(forest + forest.T)


def _row_maxima(rows: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    maxima = np.zeros(count)
    np.maximum.at(maxima, rows, values)
    return maxima
