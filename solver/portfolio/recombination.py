"""Exact moves on a solution: recombination with others, and re-optimisation of a region."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from solver.portfolio.buckets import MAX_WIDTH, eliminate, flip_blocks, new_buckets
from solver.portfolio.factors import Blocks, gather, new_factors
from solver.problems.distances import Graph
from solver.problems.landscape import Landscape, fitness_of, has_only_pairs
from solver.runtime.kernel import kernel
from solver.search import costs

# In a denser graph, the differences between solutions are all of one piece, and a wide one.
_MOST_NEIGHBOURS = 40
# More parents cut the parts finer, until they no longer fit the width.
_PARENTS = 4
# The most parts in a table of elimination, whose cost doubles with each.
_WIDTH = 8


class Move(NamedTuple):
    gain: float
    # Whether no block had to be frozen.
    is_exact: bool


def is_sparse(graph: Graph) -> bool:
    most = _MOST_NEIGHBOURS * graph.size
    # Overlapping tables list few neighbours many times; far past the bound, none need be listed.
    return graph.most_edges <= 8 * most and len(graph.neighbours) <= most


class Recombiner:
    def __init__(self, land: Landscape, graph: Graph) -> None:
        self._land, self._graph = land, graph
        self._factors, self._buckets = new_factors(land, MAX_WIDTH), new_buckets(graph.size)
        self._counting = np.arange(graph.size + 1, dtype=np.int32)
        reads = len(land.coupled) + 3 * len(land.table_variables) + 2 * len(land.clause_variables)
        self._reads_a_variable = 1 + reads / graph.size
        self._has_only_pairs = has_only_pairs(land)
        self.work = self.total_work = 0.0

    def knock_out(self, solutions: np.ndarray) -> Generator[float, None, np.ndarray]:
        """Each few solutions leave one child, and so do those, until one champion is left.

        Parents of like quality give the best children. The best should come first. It yields its
        work after each child.
        """
        parents = list(solutions)
        while len(parents) > 1:
            families, children = -(-len(parents) // _PARENTS), []
            for first in range(families):
                children.append(self.child(parents[first::families]))
                yield self.take_work()
            parents = children
        return parents[0]

    def child(self, parents: Sequence[np.ndarray]) -> np.ndarray:
        """Partition crossover among up to 8 parents; it is no worse than the first.

        The parts interact, so the best choice among them is found by elimination. With tables or
        clauses, the variables that still differ are then chosen one by one, which is dynastic
        potential crossover.
        """
        graph, child, others = self._graph, parents[0].copy(), np.array(parents[1:])
        if not len(others):
            return child
        # A spin glass gives a solution and its opposite the same value, so agreeing parts count.
        blocks = _alike_parts(graph.starts, graph.neighbours, child, others, self._has_only_pairs)
        reads = len(blocks[1]) * self._reads_a_variable
        self.work += graph.size * len(others) + costs.GATHERED_READ * reads
        self._flip_best(child, Blocks(*blocks), _WIDTH)
        if not self._has_only_pairs:
            self.optimise(child, np.flatnonzero((others != child).any(axis=0)), _WIDTH)
        return child

    def fitness(self, solution: np.ndarray) -> float:
        self.work += costs.FLOAT_VALUE + len(solution) * self._reads_a_variable
        return fitness_of(self._land, solution)

    def take_work(self) -> float:
        """The nominal nanoseconds spent since it was last asked."""
        work, self.work = self.work, 0.0
        self.total_work += work
        return work

    def optimise(self, solution: np.ndarray, variables: np.ndarray, width: int) -> Move:
        """In place, give some variables their best values, while the rest keep theirs."""
        blocks = Blocks(self._counting[: len(variables) + 1], variables.astype(np.int32))
        return self._flip_best(solution, blocks, width)

    def _flip_best(self, solution: np.ndarray, blocks: Blocks, width: int) -> Move:
        factors, buckets, count = self._factors, self._buckets, len(blocks.starts) - 1
        gather(self._land, solution, blocks, factors)
        gain, frozen, cells = eliminate(self._land.values, factors, buckets, count, width)
        flip_blocks(blocks, buckets.flipped, solution)
        reads = len(blocks.variables) * self._reads_a_variable
        self.work += costs.best_flips(reads, int(factors.counts[1]), cells)
        return Move(gain, not frozen)


@kernel
def _alike_parts(
    starts: np.ndarray,
    neighbours: np.ndarray,
    solution: np.ndarray,
    others: np.ndarray,
    whole: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """The connected parts in which the same ones of `others` differ from the solution.

    Parts in which none differs are left out, unless `whole`.
    """
    size = len(solution)
    patterns = np.zeros(size, np.int16)
    for other in range(len(others)):
        for variable in range(size):
            patterns[variable] += patterns[variable] + (
                others[other, variable] ^ solution[variable]
            )
    part_starts, variables = np.zeros(size + 1, np.int32), np.empty(size, np.int32)
    parts = listed = 0
    for first in range(size):
        pattern = patterns[first]
        if pattern < 0 or not (pattern or whole):
            continue
        variables[listed], patterns[first] = first, -1
        visited, listed = listed, listed + 1
        while visited < listed:
            for other in neighbours[starts[variables[visited]] : starts[variables[visited] + 1]]:
                if patterns[other] == pattern:
                    variables[listed], patterns[other] = other, -1
                    listed += 1
            visited += 1
        parts += 1
        part_starts[parts] = listed
    return part_starts[: parts + 1], variables[:listed]
