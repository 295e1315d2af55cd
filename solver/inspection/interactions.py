"""Which variables really interact: the truth that a learned network is held against."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from solver.inspection.effects import Effects
from solver.inspection.expansion import Expansion
from solver.problems.distances import WIDE, Graph, distances_between
from solver.problems.problem import Problem
from solver.problems.rows import row_sums

# Past these, a picture would show nothing and take more memory than the search.
MOST_VARIABLES = 200_000
MOST_PAIRS = 2_000_000
MOST_VALUES = 20_000_000
# Breadth-first search may visit this many entries for one set of links, which takes about a second.
MOST_SEARCH_STEPS = 300_000_000


class Pairs(NamedTuple):
    """Distinct pairs of variables, in order, with `first < second`."""

    first: np.ndarray
    second: np.ndarray

    @classmethod
    def of_keys(cls, keys: np.ndarray, size: int) -> "Pairs":
        return cls(*np.divmod(keys, size))

    def keys(self, size: int) -> np.ndarray:
        return pair_keys(self.first, self.second, size)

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


NO_PAIRS = Pairs(np.zeros(0, np.int64), np.zeros(0, np.int64))


def pair_keys(one: np.ndarray, other: np.ndarray, size: int) -> np.ndarray:
    """One number for each pair, whichever way round it is."""
    keys: np.ndarray = np.minimum(one, other).astype(np.int64) * size + np.maximum(one, other)
    return keys


@dataclass(frozen=True, eq=False)
class Interactions:
    """Pairs whose effects do not simply add, or that share a constraint that can be broken."""

    size: int
    pairs: Pairs
    # Beside `pairs`; the strongest is 1.
    strengths: np.ndarray
    # Sets of variables with too many pairs to list, a row each. `pairs` has a chain through each.
    wide: sparse.csr_array
    # Then none is listed.
    is_too_large: bool = False

    @classmethod
    def within(
        cls, sets: sparse.csr_array, weights: np.ndarray, couplings: sparse.csr_array | None = None
    ) -> "Interactions":
        """Each row of `sets` adds its weight to the strength of all its pairs."""
        size, widths = sets.shape[1], np.diff(sets.indptr)
        rising = np.sort(widths)
        too_wide = rising[np.cumsum(rising * (rising - 1.0) / 2) > MOST_PAIRS].min(initial=WIDE + 1)
        is_wide = widths >= max(too_wide, 3)
        narrow, wide = sets[~is_wide], sets[is_wide]
        steps = np.repeat(weights[is_wide], widths[is_wide])
        steps[wide.indptr[1:] - 1] = 0
        chains = sparse.csr_array((steps[:-1], (wide.indices[:-1], wide.indices[1:])), (size, size))
        matrix = narrow.T @ (narrow * weights[~is_wide, None]) + chains + chains.T
        upper = sparse.triu(matrix if couplings is None else matrix + couplings, 1, "csr")
        upper.sum_duplicates()
        upper.eliminate_zeros()
        first, second = (ends.astype(np.int64) for ends in upper.tocoo().coords)
        strengths = upper.data / upper.data.max(initial=1e-300)
        return cls(size, Pairs(first, second), strengths.clip(1e-300), wide)

    @classmethod
    def too_large(cls, size: int) -> "Interactions":
        return cls(size, NO_PAIRS, np.zeros(0), sparse.csr_array((0, size)), is_too_large=True)

    @cached_property
    def keys(self) -> np.ndarray:
        return self.pairs.keys(self.size)

    @cached_property
    def graph(self) -> Graph:
        edges, wide = self.pairs.matrix(self.size), self.wide
        partners = (edges.indptr.astype(np.int64), edges.indices.astype(np.int32))
        starts, variables = wide.indptr.astype(np.int64), wide.indices.astype(np.int32)
        return Graph(self.size, starts, variables, partners)

    def strengths_of(self, links: Pairs) -> np.ndarray:
        """0 for a link between variables that do not interact."""
        if not len(links.first) or not len(self.strengths):
            return np.zeros(len(links.first))
        listed = self.pairs.matrix(self.size, self.strengths)[links.first, links.second]
        holders = self.wide.T.tocsr()
        shared = (holders[links.first] * holders[links.second]).sum(axis=1) > 0
        return np.maximum(listed, shared * self.strengths.min())

    def distances(self, links: Pairs) -> np.ndarray:
        """Edges between the ends of each link: infinite with no path, NaN if not worked out.

        In a large graph, only the links of every few variables are measured.
        """
        distances = np.full(len(links.first), np.nan)
        stride = 1 + self.size * (2 * len(self.strengths) + self.wide.nnz) // MOST_SEARCH_STEPS
        measured = links.first % stride == 0
        edges = distances_between(self.graph, *links.chosen(measured))
        distances[measured] = np.where(edges < self.size, edges, np.inf)
        return distances


def sets_of(starts: np.ndarray, variables: np.ndarray, size: int) -> sparse.csr_array:
    rows = np.ones(len(variables)), variables.copy(), starts.copy()
    return sparse.csr_array(rows, (len(starts) - 1, size))


def tightness(sets: sparse.csr_array) -> np.ndarray:
    """Each variable of a set shares one unit of strength among the others."""
    return 1 / (np.diff(sets.indptr) - 1).clip(1)


def read_structure(problem: Problem) -> tuple[Interactions, Effects] | None:
    """What the objective and the constraints themselves say; None if they are too large."""
    tables, clauses, rows, size = problem.tables, problem.clauses, problem.constraints, problem.size
    if size > MOST_VARIABLES or len(tables) + len(clauses) > MOST_PAIRS:
        return None
    if (1 << tables.orders).sum() + 8 * len(clauses.variables) > MOST_VALUES:
        return None
    expansion = Expansion(problem)
    couplings, whole = expansion.couplings(), expansion.clause_variances / 4
    strongest = max(couplings.data.max(initial=1e-300), whole.max(initial=0))
    least = row_sums(rows.starts, rows.coefficients.clip(max=0))
    most = row_sums(rows.starts, rows.coefficients.clip(min=0))
    can_break = (least < rows.lower - rows.tolerances) | (most > rows.upper + rows.tolerances)
    can_break |= not problem.space.is_binary
    in_clauses, in_rows = (sets_of(one.starts, one.variables, size) for one in (clauses, rows))
    in_rows.data = (rows.coefficients != 0).astype(float)
    in_rows.eliminate_zeros()
    sets = sparse.vstack([in_clauses, in_rows], "csr")
    weights = np.append(clauses.hard, can_break) * tightness(sets)
    weights[: len(whole)] += whole / strongest
    found = Interactions.within(sets[weights > 0], weights[weights > 0], couplings / strongest)
    return found, expansion.effects()
