"""Which variables interact: the truth that a learned network is held against."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from solver.problems.distances import WIDE, Graph, distances_between
from solver.problems.problem import AnyProblem, Problem

# Past these, a picture would show nothing and take more memory than the search.
MOST_VARIABLES = 200_000
MOST_PAIRS = 4_000_000
# Breadth-first search may visit this many entries for one set of links, which takes about a second.
MOST_SEARCH_STEPS = 300_000_000


class Pairs(NamedTuple):
    """Distinct pairs of variables, in order, with `first < second`."""

    first: np.ndarray
    second: np.ndarray

    @classmethod
    def of_keys(cls, keys: np.ndarray, size: int) -> "Pairs":
        return cls(*np.divmod(keys, size))

    def chosen(self, which: np.ndarray) -> "Pairs":
        return Pairs(self.first[which], self.second[which])

    def touching(self, variable: int) -> np.ndarray:
        mask: np.ndarray = (self.first == variable) | (self.second == variable)
        return mask

    def matrix(self, size: int, weights: np.ndarray | None = None) -> sparse.csr_array:
        """Symmetric, with 1 for each pair unless weights are given."""
        values = np.ones(len(self.first)) if weights is None else weights.astype(float)
        ends = (self.first.astype(np.int32), self.second.astype(np.int32))
        upper = sparse.csr_array((values, ends), (size, size))
        return (upper + upper.T).tocsr()


def pair_keys(one: np.ndarray, other: np.ndarray, size: int) -> np.ndarray:
    """One number for each pair, whichever way round it is."""
    keys: np.ndarray = np.minimum(one, other).astype(np.int64) * size + np.maximum(one, other)
    return keys


@dataclass(frozen=True, eq=False)
class Interactions:
    """Two variables interact if they share a term, a clause or a constraint."""

    size: int
    # None where that is unknown, as for a user's function, or too large to list.
    graph: Graph | None
    is_too_large: bool = False

    @classmethod
    def of(cls, problem: AnyProblem) -> "Interactions":
        is_dense = isinstance(problem, Problem) and len(problem.tables) > MOST_PAIRS // 2
        if is_dense or problem.size > MOST_VARIABLES:
            return cls(problem.size, None, is_too_large=True)
        starts, variables = problem.scopes()
        if isinstance(problem, Problem):
            starts = np.concatenate([starts, problem.constraints.starts[1:] + starts[-1]])
            variables = np.concatenate([variables, problem.constraints.variables])
        elif not len(variables):
            return cls(problem.size, None)
        widths = np.diff(starts)
        listed = widths[widths <= WIDE]
        if min(int((listed * (listed - 1)).sum()), problem.size**2) > 2 * MOST_PAIRS:
            return cls(problem.size, None, is_too_large=True)
        return cls(problem.size, Graph(problem.size, starts, variables))

    @cached_property
    def keys(self) -> np.ndarray:
        """The sorted `pair_keys` of the graph's edges."""
        if self.graph is None:
            return np.zeros(0, np.int64)
        sources = np.repeat(np.arange(self.size), np.diff(self.graph.starts))
        forward = sources < self.graph.neighbours
        return np.sort(sources[forward] * self.size + self.graph.neighbours[forward])

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.of_keys(self.keys, self.size)

    def distances(self, links: Pairs) -> np.ndarray:
        """Edges between the ends of each link: infinite with no path, NaN if not worked out.

        In a large graph, only the links of every few variables are measured.
        """
        distances = np.full(len(links.first), np.nan)
        if self.graph is not None:
            stride = 1 + self.size * len(self.graph.incidence.variables) // MOST_SEARCH_STEPS
            measured = links.first % stride == 0
            edges = distances_between(self.graph, *links.chosen(measured))
            distances[measured] = np.where(edges < self.size, edges, np.inf)
        return distances
