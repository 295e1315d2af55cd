"""Trees of concepts, grown to separate cases that need different algorithms.

A node holds the cases that share some attributes of the ordinally scaled features, such as
"dimension at most 5": the extent of a concept. All trees grow together, a level at a time.
"""

from typing import NamedTuple

import numpy as np

from solver.problems.problem import starts_of

LEAF = -1
SAMPLED_SHARE = 0.8
# Where no split changes which algorithm is best, this prefers one that makes losses alike.
LIKENESS = 0.01


class Trees(NamedTuple):
    """Arrays over nodes, of which the first `roots` are roots.

    A case above a node's threshold goes to `child + 1`, any other to `child`. `share` is a
    node's part of its parent's cases. A leaf's cases are `members[starts[n]:starts[n + 1]]`.
    """

    roots: int
    feature: np.ndarray
    threshold: np.ndarray
    child: np.ndarray
    share: np.ndarray
    starts: np.ndarray
    members: np.ndarray
    cases: int

    def case_weights(self, queries: np.ndarray, voters: np.ndarray | None = None) -> np.ndarray:
        """How much each known case counts for each query: (queries, cases), rows summing to 1.

        `voters` (queries, trees) says which trees to ask. An unknown feature takes both branches.
        """
        voters = np.ones((len(queries), self.roots), bool) if voters is None else voters
        query, node = np.nonzero(voters)
        flow = 1 / voters.sum(axis=1)[query]
        ends = [(flow[:0], query[:0], node[:0])]
        while len(node):
            ended = self.child[node] == LEAF
            ends.append((flow[ended], query[ended], node[ended]))
            query, node, flow = query[~ended], node[~ended], flow[~ended]
            values = queries[query, self.feature[node]]
            thresholds = self.threshold[node]
            side, source = np.nonzero([~(values > thresholds), ~(values <= thresholds)])
            query, node = query[source], self.child[node[source]] + side
            flow = flow[source] * np.where(np.isnan(values[source]), self.share[node], 1)
        flow, query, node = map(np.concatenate, zip(*ends, strict=True))
        sizes = self.starts[node + 1] - self.starts[node]
        entries = np.arange(sizes.sum()) + np.repeat(
            self.starts[node] - starts_of(sizes)[:-1], sizes
        )
        cells = np.repeat(query, sizes) * self.cases + self.members[entries]
        weights = np.bincount(cells, np.repeat(flow / sizes, sizes), len(queries) * self.cases)
        return weights.reshape(len(queries), self.cases)


def sample_groups(groups: np.ndarray, trees: int, random: np.random.Generator) -> np.ndarray:
    """Which cases each tree learns from (trees, cases): most groups, each whole or not at all."""
    distinct, numbers = np.unique(groups, return_inverse=True)
    turns = random.permuted(np.tile(np.arange(len(distinct)), (trees, 1)), axis=1)
    return (turns < max(1, round(SAMPLED_SHARE * len(distinct))))[:, numbers]


def grow_trees(
    positions: np.ndarray,
    losses: np.ndarray,
    samples: np.ndarray,
    candidates: int,
    random: np.random.Generator,
    least_gain: float = -np.inf,
    likeness: float = LIKENESS,
) -> Trees:
    """One tree for each row of `samples` (trees, cases), which says what it learns from.

    Of `candidates` random splits, a node takes the one with the least loss when each side uses
    its own best algorithm, if that saves more than `least_gain`. The variance that a split removes
    counts too, times `likeness`.
    """
    ranks, scales = _ranked(positions)
    # A row for each algorithm, after one that counts cases.
    rows = np.vstack([np.ones(len(losses)), losses.T - losses.min(axis=1)])
    node, case = np.nonzero(samples)
    levels, leaves, first, share = [], [], 0, np.ones(len(samples))
    while len(node):
        sizes = np.bincount(node)
        feature, threshold, is_low = _propose(ranks, node, case, sizes, candidates, random)
        gains = _gains(rows[:, case], node, sizes, is_low, likeness)
        best = np.arange(len(sizes)), gains.argmax(axis=1)
        splits = gains[best] > least_gain
        lower_child = 2 * (np.cumsum(splits) - 1)
        child = np.where(splits, first + len(sizes) + lower_child, LEAF)
        levels.append((feature[best], threshold[best], child, share))
        goes_on = splits[node]
        leaves.append((np.where(splits, 0, sizes), case[~goes_on]))
        below = (lower_child[node] + ~is_low[np.arange(len(node)), best[1][node]])[goes_on]
        share = np.bincount(below) / np.repeat(sizes[splits], 2)
        order = np.argsort(below, kind="stable")
        node, case, first = below[order], case[goes_on][order], first + len(sizes)

    feature, threshold, child, share = map(np.concatenate, zip(*levels, strict=True))
    for column, scale in enumerate(scales):
        own = feature == column
        threshold[own] = np.interp(threshold[own], np.arange(len(scale)), scale)
    sizes, members = map(np.concatenate, zip(*leaves, strict=True))
    starts = starts_of(sizes)
    return Trees(len(samples), feature, threshold, child, share, starts, members, len(losses))


def _ranked(positions: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each position's place among its feature's values, and those; unknown is the middle one."""
    ranks, scales = np.zeros(positions.shape, np.float32), []
    for column, values in enumerate(positions.T):
        known = np.sort(values[np.isfinite(values)])
        middle = known[len(known) // 2] if len(known) else 0
        filled = np.where(np.isfinite(values), values, middle)
        scale, ranks[:, column] = np.unique(filled, return_inverse=True)
        scales.append(scale)
    return ranks, scales


def _propose(
    ranks: np.ndarray,
    node: np.ndarray,
    case: np.ndarray,
    sizes: np.ndarray,
    candidates: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Random features and thresholds (nodes, candidates), and which entries fall below them."""
    feature = random.integers(ranks.shape[1], size=(len(sizes), candidates))
    values = ranks.take(case[:, None] * ranks.shape[1] + feature[node])
    starts = starts_of(sizes)[:-1]
    low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    threshold = low + random.random(low.shape) * (high - low)
    return feature, threshold, values <= threshold[node]


def _gains(
    rows: np.ndarray, node: np.ndarray, sizes: np.ndarray, is_low: np.ndarray, likeness: float
) -> np.ndarray:
    """The loss that each candidate saves (nodes, candidates); -inf if it splits nothing off."""
    shape = len(sizes), is_low.shape[1]
    entry, candidate = np.divmod(np.flatnonzero(is_low), shape[1])
    slots = node[entry] * shape[1] + candidate
    sums = [np.bincount(slots, row.take(entry), shape[0] * shape[1]) for row in rows]
    low = np.reshape(sums, (-1, *shape))
    whole = np.add.reduceat(rows, starts_of(sizes)[:-1], axis=1)[:, :, None]
    high = whole - low
    # Rounded, so that equal splits tie whatever the order of the sums.
    saved = (_cost(whole, likeness) - _cost(low, likeness) - _cost(high, likeness)).round(8)
    return np.where((low[0] > 0) & (high[0] > 0), saved, -np.inf)


def _cost(sums: np.ndarray, likeness: float) -> np.ndarray:
    squares = np.einsum("anc,anc->nc", sums[1:], sums[1:]) / np.maximum(sums[0], 1)
    return np.asarray(sums[1:].min(axis=0) - likeness * squares)
