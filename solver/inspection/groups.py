"""Groups of variables that a network ties together, and an order in which they show as blocks."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from solver.inspection.interactions import Pairs

# The tree of merges is tried at these mean links, as shares of a typical variable's strongest.
CUTS = np.geomspace(0.5, 0.01, 10)
MOST_ROUNDS = 20


def find_groups(size: int, links: Pairs, weights: np.ndarray) -> np.ndarray:
    """Each variable's group, by average-linkage clustering, cut where modularity is highest."""
    if not len(weights):
        return np.arange(size)
    # A little noise breaks ties, which would leave only one reciprocal pair in a round.
    noise = 1 + 1e-6 * np.random.default_rng(0).random(len(weights))
    # Squaring makes one link that keeps coming back count for more than many chance ones.
    between = links.matrix(size, weights**2 * noise).tocoo()
    strongest = _row_maxima(between.row, between.data, size)
    shares = np.bincount(between.row, between.data, size) / (total := between.data.sum())
    labels, cuts = np.arange(size), []
    for threshold in CUTS * np.median(strongest[strongest > 0]):
        labels, between = _merge_down_to(threshold, labels, between)
        modularity = 1 - between.data.sum() / total - (np.bincount(labels, shares) ** 2).sum()
        cuts.append((modularity, labels))
    return max(cuts, key=lambda cut: cut[0])[1]


def _merge_down_to(
    threshold: float, labels: np.ndarray, between: sparse.coo_array
) -> tuple[np.ndarray, sparse.coo_array]:
    """The new labels, and the weights between their groups.

    Every round merges all reciprocal nearest neighbours at once, which gives the same groups as
    merging the best pair each time.
    """
    for _ in range(MOST_ROUNDS):
        one, other, members = between.row, between.col, np.bincount(labels)
        means = between.data / (members[one] * members[other])
        best = _row_maxima(one, means, len(members))
        merging = (means >= np.maximum(best[one], best[other]) * (1 - 1e-12)) & (means >= threshold)
        if not merging.any():
            break
        merges = sparse.coo_array((means[merging], (one[merging], other[merging])), between.shape)
        count, merged = csgraph.connected_components(merges, directed=False)
        labels, apart = merged[labels], merged[one] != merged[other]
        ends = (merged[one[apart]], merged[other[apart]])
        between = sparse.csr_array((between.data[apart], ends), (count, count)).tocoo()
    return labels, between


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
