"""Groups of variables that links tie together, level upon level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from solver.inspection.interactions import Pairs

# A group is held together by links this many times as strong as any that leaves it.
LEAST_CONTRAST = 1.5
MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Hierarchy:
    # (levels, variables), the finest level first. The variables of a group share a label.
    labels: np.ndarray
    # Each variable's place in a line that keeps linked ones close.
    ranks: np.ndarray

    @classmethod
    def of(
        cls, size: int, links: Pairs, strengths: np.ndarray, ranks: np.ndarray | None = None
    ) -> "Hierarchy":
        """Single-linkage clustering, less the clusters that do not stand out from their parent."""
        forest = csgraph.minimum_spanning_tree(links.matrix(size, 1 / strengths)).tocoo()
        rising = np.argsort(forest.data, kind="stable")
        edges = Pairs(forest.row[rising], forest.col[rising])
        heights = _heights(size, edges, forest.data[rising])
        levels = np.unique(np.linspace(1, heights.max(initial=1), MOST_LEVELS).round())
        labels = [_parts(edges.chosen(heights <= level).matrix(size)) for level in levels]
        ranks = _banded(links.matrix(size)) if ranks is None else ranks
        return cls(np.array(labels)[: len(heights)], ranks)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def order(self) -> np.ndarray:
        """The variables in an order that keeps every group together."""
        keys = [self.ranks]
        for labels in self.labels:
            keys += [labels, (np.bincount(labels, self.ranks) / np.bincount(labels))[labels]]
        return np.lexsort(keys)

    def group_of(self, level: int) -> np.ndarray:
        """Each variable's label at a level, from 0; past the last, at the last."""
        return self.labels[min(level, len(self) - 1)] if len(self) else np.arange(len(self.ranks))

    def groups(self, level: int) -> list[np.ndarray]:
        """Those of two or more variables, as they come in `order`."""
        ends = np.flatnonzero(np.diff(self.group_of(level)[self.order])) + 1
        return [np.sort(group) for group in np.split(self.order, ends) if len(group) > 1]

    def distances(self, links: Pairs) -> np.ndarray:
        """The level, from 1, at which the ends of each link first share a group; or infinity."""
        apart = (self.labels[:, links.first] != self.labels[:, links.second]).sum(axis=0)
        return np.where(apart < len(self), apart + 1, np.inf)


def _heights(size: int, edges: Pairs, lengths: np.ndarray) -> np.ndarray:
    """For each edge of a forest, the shortest first: the level of the first group that has it."""
    heights = np.zeros(len(lengths), np.int64)
    parents, levels, longest = list(range(size)), [0] * size, [0.0] * size
    # Of each cluster, the edges that are in no group yet.
    loose: list[list[int]] = [[] for _ in range(size)]

    def root(variable: int) -> int:
        while parents[variable] != variable:
            parents[variable] = parents[parents[variable]]
            variable = parents[variable]
        return variable

    def close(cluster: int) -> None:
        if loose[cluster]:
            levels[cluster] += 1
            heights[loose[cluster]], loose[cluster] = levels[cluster], []

    columns = (column.tolist() for column in (*edges, lengths))
    for edge, (one, other, length) in enumerate(zip(*columns, strict=True)):
        clusters = root(one), root(other)
        for cluster in clusters:
            if length >= LEAST_CONTRAST * longest[cluster]:
                close(cluster)
        small, large = sorted(clusters, key=lambda cluster: len(loose[cluster]))
        parents[small], longest[large] = large, length
        levels[large] = max(levels[small], levels[large])
        loose[large] += [*loose[small], edge]
        loose[small] = []
    for cluster in range(size):
        close(cluster)
    return heights


def _parts(graph: sparse.csr_array) -> np.ndarray:
    parts: np.ndarray = csgraph.connected_components(graph, directed=False)[1]
    return parts


def _banded(graph: sparse.csr_array) -> np.ndarray:
    """Ranks in the Cuthill–McKee order of each part of the graph, with lone variables last."""
    banded = np.argsort(csgraph.reverse_cuthill_mckee(graph, symmetric_mode=True)[::-1])
    return np.argsort(np.lexsort((banded, _parts(graph), np.diff(graph.indptr) == 0)))
