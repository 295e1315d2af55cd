"""A distance that weighs how strongly variables interact, as the paper's section 4.2 suggests.

An interaction's strength is the mean square of what flipping one variable changes in the other's
gain. An edge is −log2 of its share of its two ends' strength long, in bits, and paths add up.
"""

from typing import Any

import numpy as np

from solver.problems.landscape import Landscape, landscape_of, row_numbers
from solver.problems.problem import Problem
from solver.runtime.kernel import inline, kernel

# In variables: models seldom link further ones, which all count as having no path.
HORIZON = 48


def strength_distances(problem: Problem, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """In whole bits; infinite past the first variable's horizon."""
    sources, others, bits = strongest_pairs(problem, HORIZON)
    keys = np.append(sources.astype(np.int64) * problem.size + others, problem.size**2)
    wanted = first.astype(np.int64) * problem.size + second
    places = keys.searchsorted(wanted)
    return np.where(keys[places] == wanted, np.append(bits, np.inf)[places], np.inf)


def strongest_pairs(problem: Problem, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each variable, each of up to `count` that are nearest to it, and their distance; sorted."""
    strengths = _strengths(landscape_of(problem))
    starts, others = strengths.indptr.astype(np.int64), strengths.indices.astype(np.int32)
    scales = np.sqrt(strengths.sum(axis=1))
    lengths = np.log2(scales[row_numbers(starts)] * scales[others] / strengths.data).clip(min=0)
    found, bits = _nearest(starts, others, lengths, min(count, problem.size - 1))
    sources, places = np.nonzero(np.isfinite(bits[:, 1:]))
    others, bits = found[sources, places + 1], bits[sources, places + 1]
    order = np.argsort(sources * problem.size + others)
    # Rounding errors must not lift a whole number of bits to the next.
    return sources[order].astype(np.int32), others[order], np.ceil(bits[order] - 1e-9).clip(min=1)


def _strengths(land: Landscape) -> Any:
    """A sparse matrix, scaled to at most about 1. A hard clause weighs as the heaviest term."""
    from scipy import sparse

    size, counts = len(land.linear), np.diff(land.value_starts)
    means = np.add.reduceat(land.values, land.value_starts[:-1]) / counts
    deviations, soft = land.values - means.repeat(counts), land.clause_costs[~land.clause_hard]
    unit = max(np.abs(part).max(initial=0) for part in (land.coupling_weights, deviations, soft))
    unit = unit or 1.0
    # For random values, the mean square is four times their variance.
    of_tables = 4 * np.add.reduceat((deviations / unit) ** 2, land.value_starts[:-1]) / counts
    widths = np.diff(land.clause_starts)
    of_clauses = np.where(land.clause_hard, 1, land.clause_costs / unit) ** 2 * 2.0 ** (2 - widths)
    squares = (land.coupling_weights / unit) ** 2
    strengths = sparse.csr_array((squares, land.coupled, land.coupling_starts), (size, size))
    for weights, variables, starts in (
        (of_tables, land.table_variables, land.table_starts),
        (of_clauses * (widths <= HORIZON), land.clause_variables, land.clause_starts),
    ):
        if len(weights):
            roots = np.sqrt(weights)[row_numbers(starts)]
            terms = sparse.csr_array((roots, variables, starts), (len(weights), size), copy=True)
            terms.eliminate_zeros()
            shared = terms.T @ terms
            strengths = strengths + (shared - sparse.diags_array(shared.diagonal()))
    # A comparison drops the entries that are 0.
    return strengths * (strengths > 0)


@kernel
def _nearest(
    starts: np.ndarray, neighbours: np.ndarray, lengths: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Dijkstra's search from each variable, whose queue is its row: itself, then the nearest."""
    size = len(starts) - 1
    found, bits = np.full((size, count + 1), -1, np.int32), np.full((size, count + 1), np.inf)
    known, known_for = np.empty(size), np.full(size, -1)
    for source in range(size):
        row, far = found[source], bits[source]
        row[0], far[0], known[source], known_for[source] = source, 0.0, 0.0, source
        for head in range(count):
            if row[head] < 0:
                break
            for edge in range(starts[row[head]], starts[row[head] + 1]):
                other, length = neighbours[edge], far[head] + lengths[edge]
                if length < far[count] and (known_for[other] != source or length < known[other]):
                    known[other], known_for[other] = length, source
                    _move_up(row, far, other, length)
    return found, bits


@inline
def _move_up(row: np.ndarray, far: np.ndarray, variable: int, length: float) -> None:
    """Put a variable in its place, pushing those after it back to its old place or off the end."""
    for place in range(1, len(row)):
        if length < far[place] or row[place] == variable:
            break
    carried = variable
    for later in range(place, len(row)):
        row[later], carried = carried, row[later]
        far[later], length = length, far[later]
        if carried == variable or carried < 0:
            break
