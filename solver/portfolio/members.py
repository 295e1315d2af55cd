"""The table of methods that `hybrid` joins to hBOA, and how far each suits a problem."""

from collections.abc import Callable
from typing import NamedTuple

from solver.problems.pairs import PairTables
from solver.problems.problem import Problem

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
            return on_tables / 4
        return on_pairs if is_quadratic(problem) else on_tables

    return share


def _tabu_share(problem: Problem) -> float:
    is_dense = len(problem.tables.variables) >= _DENSE_DEGREE * problem.size
    return general(3 if is_dense else 0.4, 1.5)(problem)


MEMBERS = (
    Member("regions", "solver.portfolio.regions:search", general(0.2, 0.5)),
    Member("anneal", "solver.portfolio.anneal:search", general(8, 2)),
    Member("ils", "solver.portfolio.ils:search", _tabu_share),
)
