"""Finding groups of which exactly one variable is 1, however an instance says so.

They may be linear constraints, hard clauses, or penalties within an objective of pairs. Groups
that cross like the rows and columns of a table make an assignment, as in a tour.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from solver.problems.landscape import Landscape, row_numbers
from solver.problems.problem import Clauses, Problem
from solver.runtime.kernel import kernel

# Groups must hold this share of the variables.
_LEAST_COVER = 0.6
# A pair is a conflict if it costs this share of the most that one of its variables brings.
_CONFLICT = 0.9
# Rows times columns of crossing groups, whose table then takes 64 MiB.
_MOST_CELLS = 2**24


class Groups(NamedTuple):
    """Each row has exactly one 1, and each column at most one. −1 stands for none."""

    rows: np.ndarray  # int32 (variables)
    columns: np.ndarray  # int32 (variables)
    cells: np.ndarray  # int32 (rows, columns) the variable where they cross


def find_groups(problem: Problem, land: Landscape) -> Groups | None:
    if len(problem.constraints):
        members, is_exact = _of_constraints(problem)
    else:
        hard = problem.clauses.hard.any()
        members = _of_clauses(problem.clauses, problem.size) if hard else _of_penalties(land)
        is_exact = np.ones(members.shape[0], np.bool_)
    if not is_exact.any():
        return None
    groups = _crossing(members, is_exact) or _disjoint(members[is_exact])
    return groups if np.mean(groups.rows >= 0) >= _LEAST_COVER else None


def _matrix(starts: np.ndarray, variables: np.ndarray, size: int) -> sparse.csr_array:
    ones = np.ones(len(variables), np.int32)
    return sparse.csr_array((ones, variables, starts), (len(starts) - 1, size))


def _of_constraints(problem: Problem) -> tuple[sparse.csr_array, np.ndarray]:
    """None is exact unless the groups are all the constraints, since swaps keep no others."""
    rows = problem.constraints
    members = _matrix(rows.starts, rows.variables, problem.size)
    are_groups = (rows.coefficients == 1).all() and (rows.upper == 1).all()
    return members, (rows.lower == 1) & (np.diff(rows.starts) > 0) & are_groups


def _of_clauses(clauses: Clauses, size: int) -> sparse.csr_array:
    """Hard clauses that ask for at least one of some variables, of which no two may be 1."""
    members, lengths = _matrix(clauses.starts, clauses.variables, size), np.diff(clauses.starts)
    positives = np.add.reduceat(clauses.wanted.astype(np.int64), clauses.starts[:-1])
    pairs = members[clauses.hard & (lengths == 2) & (positives == 0)]
    conflicts = (pairs.T @ pairs).astype(np.bool_).astype(np.int32)
    members = members[clauses.hard & (lengths > 1) & (positives == lengths)]
    inside = (members @ conflicts).multiply(members).sum(axis=1)
    return members[inside == np.diff(members.indptr) ** 2]


def _of_penalties(land: Landscape) -> sparse.csr_array:
    """Cliques of pairs that cost more than either variable brings."""
    return _matrix(
        *_cliques(land.coupling_starts, land.coupled, land.coupling_weights, land.linear),
        len(land.linear),
    )


@kernel
def _cliques(
    starts: np.ndarray, coupled: np.ndarray, weights: np.ndarray, linear: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Greedily, from a variable's strongest conflict; each variable joins at most two."""
    size = len(linear)
    clique_starts, members = np.zeros(size + 1, np.int64), np.empty(2 * size + 1, np.int32)
    joined, first_cliques = np.zeros(size, np.int32), np.full(size, -1, np.int32)
    # How many of the clique at hand each variable conflicts with, counted from `base`.
    hits, base, cliques = np.zeros(size, np.int64), 0, 0
    for attempt in range(2 * size):
        seed = member = attempt % size
        listed = clique_starts[cliques]
        while member >= 0 and joined[seed] < 2 and linear[seed] > 0:
            count = listed - clique_starts[cliques]
            members[listed], listed = member, listed + 1
            following, strongest = -1, 0.0
            for entry in range(starts[member], starts[member + 1]):
                other, cost = coupled[entry], -weights[entry]
                is_known = joined[other] == 2 or first_cliques[other] == first_cliques[seed] >= 0
                is_conflict = cost >= _CONFLICT * min(linear[member], linear[other]) > 0
                if is_conflict and not is_known and max(hits[other], base) == base + count:
                    hits[other] = base + count + 1
                    if cost > strongest:
                        following, strongest = other, cost
            member = following
        base += size + 1
        if listed - clique_starts[cliques] > 1:
            for member in members[clique_starts[cliques] : listed]:
                first_cliques[member] = first_cliques[member] if joined[member] else cliques
                joined[member] += 1
            cliques += 1
            clique_starts[cliques] = listed
    return clique_starts[: cliques + 1], members[: clique_starts[cliques]]


def _crossing(members: sparse.csr_array, is_exact: np.ndarray) -> Groups | None:
    """If the groups fall into two sides, with each variable in one group of each."""
    if not np.isin(members.sum(axis=0), (0, 2)).all():
        return None
    depths = sparse.csgraph.dijkstra(members @ members.T, indices=0, unweighted=True)
    if not np.isfinite(depths).all():
        return None
    sides = depths % 2 == 0, depths % 2 == 1
    row_side, column_side = sorted(sides, key=lambda side: (not is_exact[side].all(), side.sum()))
    shape = int(row_side.sum()), int(column_side.sum())
    if not is_exact[row_side].all() or shape[0] * shape[1] > _MOST_CELLS:
        return None
    rows, columns = _numbers(members[row_side]), _numbers(members[column_side])
    cells, inside = np.full(shape, -1, np.int32), np.flatnonzero(rows >= 0)
    cells[rows[inside], columns[inside]] = inside
    is_table = np.array_equal(rows >= 0, columns >= 0) and (cells >= 0).sum() == len(inside)
    return Groups(rows, columns, cells) if is_table else None


def _disjoint(members: sparse.csr_array) -> Groups:
    """The groups that meet no earlier one."""
    is_taken, chosen = np.zeros(members.shape[1], np.bool_), []
    for number, group in enumerate(np.split(members.indices, members.indptr[1:-1])):
        if not is_taken[group].any():
            is_taken[group] = True
            chosen.append(number)
    rows = _numbers(members[chosen])
    return Groups(rows, np.full_like(rows, -1), np.zeros((len(chosen), 0), np.int32))


def _numbers(members: sparse.csr_array) -> np.ndarray:
    numbers = np.full(members.shape[1], -1, np.int32)
    numbers[members.indices] = row_numbers(members.indptr)
    return numbers
