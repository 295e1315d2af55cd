"""Groups of literals of which at most one can hold."""

from itertools import pairwise

import numpy as np

from solver.constrained.formula import Formula
from solver.constrained.grouping import adjacency
from solver.constrained.literals import ClauseList
from solver.problems.rows import starts_of
from solver.runtime.kernel import kernel

# How many candidates are compared for each place in a clique.
_LOOKAHEAD = 256


def exclusive_groups(formula: Formula, wanted: np.ndarray) -> ClauseList:
    """Disjoint groups among the `wanted` literals, from at-most-one rows and binary clauses."""
    is_free = wanted.copy()
    groups = []
    rows = formula.rows.terms.selected(formula.rows.at_most_ones())
    for start, end in pairwise(rows.starts.tolist()):
        members = rows.literals[start:end][is_free[rows.literals[start:end]]]
        if len(members) > 1:
            is_free[members] = False
            groups.append(members)
    conflicts = formula.hard.selected(formula.hard.lengths == 2).literals.reshape(-1, 2) ^ 1
    starts, neighbours = adjacency(conflicts[is_free[conflicts].all(axis=1)], len(wanted))
    degrees = np.diff(starts)
    members, sizes = np.zeros(len(wanted), np.int32), np.zeros(len(wanted), np.int32)
    order = np.argsort(degrees, kind="stable")
    _partition(starts, neighbours, order[degrees[order] > 0], is_free, members, sizes)
    lengths = np.array([*map(len, groups), *sizes[sizes > 0]], np.int64)
    found = ClauseList(starts_of(lengths), np.concatenate([*groups, members[: sizes.sum()]]))
    return found.selected(lengths > 1)


@kernel
def _partition(
    starts: np.ndarray,
    neighbours: np.ndarray,
    order: np.ndarray,
    is_free: np.ndarray,
    members: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Greedy clique partition: each clique takes the candidate that keeps most others."""
    # A candidate is adjacent to every member so far; its mark is the count of all placed.
    marks = np.full(len(is_free), -1, np.int32)
    candidates = np.empty(len(is_free), np.int32)
    placed = 0
    for clique, vertex in enumerate(order):
        while vertex >= 0 and is_free[vertex]:
            is_free[vertex], members[placed] = False, vertex
            count = 0
            for other in neighbours[starts[vertex] : starts[vertex + 1]]:
                fits = marks[other] == placed if sizes[clique] else marks[other] <= placed
                if is_free[other] and fits:
                    marks[other], candidates[count] = placed + 1, other
                    count += 1
            placed += 1
            sizes[clique] += 1
            vertex, most = -1, -1
            for candidate in candidates[: min(count, _LOOKAHEAD)]:
                kept = 0
                for other in neighbours[starts[candidate] : starts[candidate + 1]][
                    : 4 * _LOOKAHEAD
                ]:
                    kept += marks[other] == placed
                if kept > most:
                    vertex, most = candidate, kept
                if kept >= count - 1:
                    break
