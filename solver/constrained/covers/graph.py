"""Recognising an independent set in a formula, and the graph that the searches work on."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from solver.constrained.formula import Formula
from solver.constrained.grouping import adjacency
from solver.constrained.literals import ClauseList, Inequalities
from solver.proofs.whole import merged_pairs, totals
from solver.runtime.kernel import kernel

# At-most-one rows become cliques if that adds no more edges than this.
_MOST_CLIQUE_EDGES = 2_000_000


class ConflictGraph(NamedTuple):
    """Choose vertices of most weight, no two of them adjacent."""

    starts: np.ndarray  # int64; vertex v's neighbours are `neighbours[starts[v]:starts[v + 1]]`
    neighbours: np.ndarray  # int32
    weights: np.ndarray  # int64

    @classmethod
    def of(cls, edges: np.ndarray, weights: np.ndarray) -> "ConflictGraph":
        edges, _ = merged_pairs(len(weights), edges[:, 0], edges[:, 1], np.ones(len(edges), int))
        return cls(*adjacency(edges, len(weights)), weights)

    @property
    def size(self) -> int:
        return len(self.weights)

    @property
    def sources(self) -> np.ndarray:
        """The vertex in whose list each neighbour stands."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.starts))

    def maximal(self, preferred: np.ndarray) -> np.ndarray:
        """A greedy set that no vertex can join, which starts with the preferred ones."""
        chosen = np.ones(self.size, np.uint8)
        ratios = self.weights / (1 + np.diff(self.starts))
        _thin_out(self, np.lexsort((-ratios, preferred == 0)), chosen)
        return chosen

    def formula(self) -> Formula:
        """A variable is 1 if its vertex is chosen."""
        sources = self.sources
        is_first = sources < self.neighbours
        hard = ClauseList.uniform(
            2 * np.column_stack([sources[is_first], self.neighbours[is_first]])
        )
        none = ClauseList.uniform(np.zeros((0, 2)))
        prices = np.column_stack([self.weights, 0 * self.weights]).ravel()
        return Formula(self.size, prices, hard, none, prices[:0], Inequalities.of_clauses(none))


@kernel
def _thin_out(graph: ConflictGraph, order: np.ndarray, chosen: np.ndarray) -> None:
    for vertex in order:
        if chosen[vertex]:
            for other in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
                chosen[other] = 0


def as_graph(formula: Formula) -> tuple[ConflictGraph, np.ndarray] | None:
    """The graph with the formula's optimum, and the value of each variable that means chosen.

    A soft clause counts as an edge if giving up one of its ends costs no more than it does.
    """
    hard, soft, rows = formula.hard, formula.soft, formula.rows
    if (hard.lengths != 2).any() or (soft.lengths != 2).any() or formula.prices.dtype == object:
        return None
    if not rows.at_most_ones().all() or (rows.terms.lengths**2).sum() > 2 * _MOST_CLIQUE_EDGES:
        return None
    required = [hard.literals.reshape(-1, 2) ^ 1]
    for start, end in pairwise(rows.terms.starts.tolist()):
        required.append(
            rows.terms.literals[start + np.column_stack(np.triu_indices(end - start, 1))]
        )
    penalised = soft.literals.reshape(-1, 2) ^ 1
    # x·y is also (1 − x)(1 − y) + x + y − 1, which is how a cover is penalised.
    extra = totals(penalised.ravel(), formula.weights.repeat(2), 2 * formula.size)
    for pairs, prices in ((penalised, formula.prices), (penalised ^ 1, formula.prices + extra)):
        conflicts = np.concatenate([*required, pairs])
        gains = prices.reshape(-1, 2)[:, ::-1].ravel() - prices
        is_choice = np.bincount(conflicts.ravel(), minlength=len(prices)) > 0
        is_one_sided = not (is_choice[::2] & is_choice[1::2]).any()
        if is_one_sided and (gains[pairs].min(axis=1) <= formula.weights).all():
            chosen = is_choice[1::2] | (~is_choice[::2] & (gains[1::2] > 0))
            weights = gains[2 * np.arange(formula.size) + chosen]
            return ConflictGraph.of(conflicts >> 1, weights), chosen.astype(np.uint8)
    return None
