"""An objective whose variables interact in pairs, as a maximum cut."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solver.problems.problem import Problem
from solver.problems.rows import starts_of
from solver.proofs.whole import merged_pairs, totals, whole_costs, whole_quadratic


@dataclass(frozen=True, eq=False)
class Cut:
    """The weight of the edges whose ends differ ranks solutions exactly as fitness does.

    The last node is not a variable: it stands for 0, so that edges to it are linear terms.
    """

    nodes: int
    edges: np.ndarray  # int64 (edges, 2)
    weights: np.ndarray  # whole numbers (edges), none zero

    @cached_property
    def adjacency(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Node v's `neighbours[starts[v]:starts[v + 1]]`, and the edge that leads to each."""
        ends = self.edges.ravel()
        order = np.argsort(ends, kind="stable")
        starts = starts_of(np.bincount(ends, minlength=self.nodes))
        return starts, ends[order ^ 1].astype(np.int32), order >> 1

    @cached_property
    def granularity(self) -> int:
        """A step that divides the weight of every cut."""
        unit = int(np.gcd.reduce(self.weights))
        # Moving one node across changes a cut by its weighted degree, less an even amount.
        degrees = totals(self.edges.ravel(), np.repeat(self.weights // unit, 2), self.nodes)
        return unit if (degrees % 2).any() else 2 * unit

    def crossed(self, sides: np.ndarray) -> np.ndarray:
        return sides[self.edges[:, 0]] != sides[self.edges[:, 1]]

    def weight(self, sides: np.ndarray) -> int:
        return int(self.weights[self.crossed(sides)].sum())


def is_pairwise(problem: Problem) -> bool:
    """Whether every solution is valid, and no term has more than two variables."""
    tables, clauses = problem.tables, problem.clauses
    longest = max(tables.orders.max(initial=0), np.diff(clauses.starts).max(initial=0))
    return longest <= 2 and not clauses.hard.any() and not len(problem.constraints)


def as_cut(problem: Problem) -> Cut:
    """For a pairwise problem."""
    size, costs = problem.size, whole_costs(problem)
    linear, pairs, weights = whole_quadratic(problem, costs)
    # A clause is broken by the product, over its literals, of wanted + slope · bit.
    clauses = problem.clauses
    places = np.column_stack([clauses.starts[:-1], clauses.starts[1:] - 1])
    wanted = clauses.wanted[places].astype(np.int64)
    slopes = 1 - 2 * wanted
    crossed = costs.clauses[:, None] * slopes * wanted[:, ::-1]
    linear = linear + totals(clauses.variables[places].ravel(), crossed.ravel(), size)
    pairs = np.concatenate([pairs, clauses.variables[places]])
    weights = np.append(weights, costs.clauses * slopes.prod(axis=1))
    # Twice a product is the sum of its variables, less 1 if they differ.
    fields = -2 * linear - totals(pairs.ravel(), np.repeat(weights, 2), size)
    differ = pairs[:, 0] != pairs[:, 1]
    first = np.append(pairs[differ, 0], np.arange(size))
    second = np.append(pairs[differ, 1], np.full(size, size))
    return Cut(size + 1, *merged_pairs(size + 1, first, second, np.append(weights[differ], fields)))
