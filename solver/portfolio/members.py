"""The table of methods that `hybrid` joins to hBOA, and how far each suits a problem."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from solver.constrained.covers.penalised import is_penalised_cover
from solver.portfolio.arena import Arena
from solver.problems.landscape import Landscape
from solver.problems.pairs import PairTables
from solver.problems.problem import Problem
from solver.runtime.clock import start_up

# From this share on, a member is made for the problem's kind.
SPECIALIST = 4
_DENSE_DEGREE = 32


class Member(NamedTuple):
    name: str
    # A `Search`, as "module:function": it is imported and compiled only once its turn comes.
    search: str
    # 0 where it does not suit. The test must be cheap; the search may still give up at once.
    share: Callable[[Problem], float]
    # It leads while no member gains.
    proves: bool = False


def is_quadratic(problem: Problem) -> bool:
    tables = problem.tables
    has_pairs = isinstance(tables, PairTables) or tables.orders.max(initial=0) <= 2
    return bool(has_pairs and not len(problem.clauses))


def general(on_pairs: float, on_tables: float) -> Callable[[Problem], float]:
    """The share of a method that takes any terms, but no linear constraints."""

    def share(problem: Problem) -> float:
        if len(problem.constraints):
            return 0
        if len(problem.clauses):
            return on_tables / (4 if problem.clauses.hard.any() else 2)
        return on_pairs if is_quadratic(problem) else on_tables

    return share


def _tabu_share(problem: Problem) -> float:
    is_dense = len(problem.tables.variables) >= _DENSE_DEGREE * problem.size
    return general(3 if is_dense else 0.4, 1.2)(problem)


def _swap_share(problem: Problem) -> float:
    """Only where one-hot groups are likely; the search itself makes sure."""
    clauses, rows = problem.clauses, problem.constraints
    if len(rows):
        are_groups = (rows.coefficients == 1).all() and (rows.upper == 1).all()
        return 3 if are_groups and problem.tables.orders.max(initial=0) > 1 else 0
    if clauses.hard.any():
        literals = np.add.reduceat(clauses.wanted, clauses.starts[:-1], dtype=np.int64)
        lengths = np.diff(clauses.starts)
        choices = lengths[clauses.hard & (literals == lengths) & (lengths > 1)]
        conflicts = np.count_nonzero(clauses.hard & (literals == 0) & (lengths == 2))
        return float(2 * choices.sum() >= problem.size and 2 * conflicts >= problem.size)
    return 9 * is_quadratic(problem)


def _swaps(arena: Arena) -> Iterator[float]:
    """Most objectives plainly have no penalties, and need not load the search for them."""
    problem = arena.problem
    if len(problem.constraints) or len(problem.clauses) or penalty_share(arena.land) > 0.55:
        with start_up():
            from solver.portfolio.swaps import search
        yield from search(arena)


def penalty_share(land: Landscape) -> float:
    """The share of variables that gain by being 1, and lose about as much by some neighbour."""
    coupled = np.flatnonzero(np.diff(land.coupling_starts))
    costs = -np.minimum.reduceat(land.coupling_weights, land.coupling_starts[coupled])
    gains = land.linear[coupled]
    return int(np.count_nonzero((gains > 0) & (costs >= 0.9 * gains))) / len(land.linear)


def specialist_share(problem: Problem) -> float:
    if len(problem.constraints) or problem.clauses.hard.any():
        return 24
    if len(problem.clauses):
        return SPECIALIST if len(problem.clauses) >= len(problem.tables.large) else 1
    return 40 if is_quadratic(problem) and is_penalised_cover(problem) else 0


def _proof_share(problem: Problem) -> float:
    return 0.3 if len(problem.clauses) or len(problem.constraints) else 1


MEMBERS = (
    Member("specialists", "solver.portfolio.specialists:search", specialist_share, proves=True),
    Member("proof", "solver.portfolio.exact:search", _proof_share, proves=True),
    Member("one-hot", "solver.portfolio.members:_swaps", _swap_share),
    Member("regions", "solver.portfolio.regions:search", general(0.2, 0.4)),
    Member("anneal", "solver.portfolio.anneal:search", general(8, 3.5)),
    Member("ils", "solver.portfolio.ils:search", _tabu_share),
)
