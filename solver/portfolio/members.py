"""The table of the methods that `hybrid` joins, what each takes, and how far it suits."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from solver.constrained.covers.penalised import is_penalised_cover
from solver.constrained.formula import Formula
from solver.hboa import sizing
from solver.portfolio.arena import Arena
from solver.portfolio.turns import Runner, Share
from solver.problems.landscape import Landscape
from solver.problems.pairs import PairTables
from solver.problems.problem import Problem
from solver.runtime.clock import imported
from solver.search.scheduler import Steps

# What a method works on: the problem as given, or what the reductions leave of it. That is a
# formula, which may be a graph in disguise; or one that HiGHS claims to have closed. Under
# linear rows it may also be the model in floating point, or that with its LP solved.
Form = Literal["problem", "formula", "graph", "claim", "program", "relaxation"]

# From this share on, a method is made for the problem's kind.
SPECIALIST = 4
# A specialist's share counts in this many of the reductions', as it gets no bonus for leading.
_SPECIALIST_FACTOR = 3
# From this many neighbours a variable, a tabu walk rivals annealing.
_DENSE_DEGREE = 32
# One-hot groups are looked for if this share of the variables has penalties like theirs.
_LEAST_PENALISED = 0.55
# Edge weighting keeps a vertex's number in 13 bits.
_MOST_SWAPPED_VERTICES = 8192

# The entries of a formula past which HiGHS's presolve would outlast most runs.
_MOST_ENTRIES_FOR_HIGHS = 3_000_000
# HiGHS seldom closes clauses or products past this many entries, or this many products.
_MOST_ENTRIES_AS_CLAUSES = 100_000
_MOST_PRODUCTS = 2000
# Products in rows make a weak LP. On so few bits, its neighbourhoods only delay the proof.
_MOST_BITS_WITHOUT_LP = 100
# Without presolve, HiGHS may be silent for seconds on more entries than these.
_MOST_ENTRIES_UNPRESOLVED = 20_000
# The nanoseconds that it then waits, in which most claims are confirmed.
_SECOND_OPINION_WAIT = 2e7
# The entries that the SAT solver loads in about 0.1 s; a larger formula is searched first.
_QUICKLY_LOADED = 500_000
# In nanoseconds for each entry of a formula: how long a method waits that is costly to set up,
_SET_UP_WAIT = 500
# how long a second walk waits, since the first is often enough,
_SECOND_WALK_WAIT = 2000
# how long HiGHS waits at most for the LP, and what follows from it,
_LP_WAIT = 20_000
# and how long it waits on clauses, where the SAT solver is usually quicker.
_CLAUSES_WAIT = 20_000
_LEAST_CLAUSES_WAIT = 1e9
# The nanoseconds that it waits under rows with prices: encoding them would hold up the LP.
_PRICED_ROWS_WAIT = 1.5e8
# The nanoseconds that the LP waits on a model that only counts, which walks and cores often settle.
_COUNTING_WAIT = 5e8
# The SAT solver's first answers show no progress. It is given these nanoseconds, and more for each
# entry, up to a limit. Without hard clauses it has less to offer.
_GRACE = 8e7
_GRACE_IF_ALL_SOFT = 1e7
_GRACE_AN_ENTRY = 1500
_MOST_GRACE = 3e8
# A specialist prover's share while only its answer will do: about that of all walks together.
_PRESSED = 2


_LEADING_HIGHS = Share(0.7, 12, _PRESSED, grace=1e8, awaits="LP")


class Member(NamedTuple):
    name: str
    # A generator function, as "module:function". It is given the run's `Arena`,
    # the formula's `Bounds` or the model's `Workshop`, and is imported only once its turn comes.
    search: str
    takes: Form
    # Given the `Formula`, or else the `Problem`; None where it does not suit. The test must be
    # cheap, and the search may still give up at once.
    share: Callable[[Any], Share | None]
    proves: bool = False

    def runner(self, subject: object, share: Share) -> Runner:
        return Runner(self.name, lazily(self.search, subject), share, self.proves)


def joiners(form: Form, subject: object, arena: Arena, judged: object = None) -> list[Runner]:
    """The specialists that suit the problem, or what is `judged` in its place."""
    lead = None if arena.is_for_proof else specialist_share(arena.problem)
    factor, runners = _SPECIALIST_FACTOR * lead.usual if lead else 1, []
    for member in MEMBERS:
        if member.takes == form and (share := member.share(judged or arena.problem)):
            # A model's rows may all be clauses, but its prices still make the LP the best guide.
            if member.share is _highs and _is_priced_model(arena.problem):
                share = _LEADING_HIGHS._replace(delay=share.delay)
            runners.append(member.runner(subject, share.times(factor)))
    return runners


def lazily(search: str, *arguments: object) -> Steps:
    return (yield from imported(search)(*arguments))


def is_quadratic(problem: Problem) -> bool:
    tables = problem.tables
    has_pairs = isinstance(tables, PairTables) or tables.orders.max(initial=0) <= 2
    return bool(has_pairs and not len(problem.clauses))


def _general(problem: Problem, on_pairs: float, on_tables: float) -> Share | None:
    """For a method that takes any terms, but no linear constraints."""
    if len(problem.constraints):
        return None
    if len(problem.clauses):
        return Share(on_tables / (4 if problem.clauses.hard.any() else 2))
    return Share(on_pairs if is_quadratic(problem) else on_tables)


def _hboa(problem: Problem) -> Share | None:
    return None if sizing.refusal(problem) else _general(problem, on_pairs=0.7, on_tables=1.2)


def _tabu(problem: Problem) -> Share | None:
    is_dense = len(problem.tables.variables) >= _DENSE_DEGREE * problem.size
    return _general(problem, on_pairs=3 if is_dense else 0.4, on_tables=1.2)


def _one_hot(problem: Problem) -> Share | None:
    """Only where one-hot groups are likely; the search itself makes sure."""
    clauses, rows = problem.clauses, problem.constraints
    if len(rows):
        are_groups = (rows.coefficients == 1).all() and (rows.upper == 1).all()
        return Share(3) if are_groups and problem.tables.orders.max(initial=0) > 1 else None
    if clauses.hard.any():
        literals = np.add.reduceat(clauses.wanted, clauses.starts[:-1], dtype=np.int64)
        lengths = np.diff(clauses.starts)
        choices = lengths[clauses.hard & (literals == lengths) & (lengths > 1)].sum()
        conflicts = np.count_nonzero(clauses.hard & (literals == 0) & (lengths == 2))
        return Share(1) if 2 * min(choices, conflicts) >= problem.size else None
    return Share(9) if is_quadratic(problem) else None


def _swaps(arena: Arena) -> Steps:
    """Most objectives plainly have no penalties, and need not load the search for them."""
    is_declared = len(arena.problem.constraints) or len(arena.problem.clauses)
    if is_declared or penalty_share(arena.land) > _LEAST_PENALISED:
        yield from lazily("solver.portfolio.swaps:search", arena)


def penalty_share(land: Landscape) -> float:
    """The share of variables that gain by being 1, and lose about as much by some neighbour."""
    coupled = np.flatnonzero(np.diff(land.coupling_starts))
    costs = -np.minimum.reduceat(land.coupling_weights, land.coupling_starts[coupled])
    gains = land.linear[coupled]
    return int(np.count_nonzero((gains > 0) & (costs >= 0.9 * gains))) / len(land.linear)


def specialist_share(problem: Problem) -> Share | None:
    """That of the reductions, and the measure of all that work on what they leave."""
    if "constraints" in problem.needs or problem.clauses.hard.any():
        return Share(24)
    if len(problem.clauses):
        return Share(SPECIALIST if len(problem.clauses) >= len(problem.tables.large) else 1)
    return Share(40) if is_quadratic(problem) and is_penalised_cover(problem) else None


def _exact(problem: Problem) -> Share:
    return Share(0.3 if len(problem.clauses) or len(problem.constraints) else 1)


def _constraint_weighting(formula: Formula) -> Share | None:
    return Share(0.6, earned=1) if formula.has_rows else None


def _first_walk(formula: Formula) -> Share | None:
    return None if formula.has_rows else Share(0.25, earned=0.8)


def _second_walk(formula: Formula) -> Share | None:
    share = _first_walk(formula)
    return share and share._replace(delay=_SECOND_WALK_WAIT * formula.length)


def _cores(formula: Formula) -> Share:
    delay = _SET_UP_WAIT * max(0, formula.length - _QUICKLY_LOADED)
    if formula.has_rows:
        return Share(0.12, 8, _PRESSED, delay + _PRICED_ROWS_WAIT * bool(formula.prices.any()))
    grace = (
        _GRACE if formula.hard.total else _GRACE_IF_ALL_SOFT
    ) + _GRACE_AN_ENTRY * formula.length
    return Share(0.12, 8, _PRESSED, delay, min(grace, _MOST_GRACE))


def _highs(formula: Formula) -> Share | None:
    """It leads on a linear model. On clauses or a few products, it joins a run that lasts."""
    length, is_linear = formula.length, formula.soft.total <= formula.size
    if is_linear and formula.has_rows and formula.prices.any():
        fits = length <= _MOST_ENTRIES_FOR_HIGHS
        return _LEADING_HIGHS._replace(delay=_LP_WAIT * length) if fits else None
    fits = length <= _MOST_ENTRIES_AS_CLAUSES and (
        is_linear or formula.soft.total <= _MOST_PRODUCTS
    )
    return Share(0.12, 2, _PRESSED, _LEAST_CLAUSES_WAIT + _CLAUSES_WAIT * length) if fits else None


def _workshop(problem: Problem) -> Share | None:
    # Where any valid bits will do, an LP has nothing to say, and the SAT solver is quicker.
    if problem.scale.floor == problem.scale.ceiling:
        return None
    has_product_rows = problem.space.is_binary and len(problem.definitions)
    if has_product_rows and problem.shown <= _MOST_BITS_WITHOUT_LP:
        return None
    has_pairs_at_most = not (len(problem.tables.large) or (~problem.clauses.hard).any())
    return (
        specialist_share(problem) if "constraints" in problem.needs and has_pairs_at_most else None
    )


def _is_linear(problem: Problem) -> bool:
    return len(problem.tables.variables) == len(problem.tables)


def _is_priced_model(problem: Problem) -> bool:
    return bool(_workshop(problem)) and _is_linear(problem) and not is_counting(problem)


def is_counting(problem: Problem) -> bool:
    """It seeks the fewest or most bits under rows that only count. Its LP is slow, and all ties."""
    prices = np.abs(problem.tables.quadratic(problem.size).linear)
    coefficients = problem.constraints.coefficients
    is_even = (prices == prices[0]).all() and (np.abs(coefficients) == 1).all()
    is_open = (problem.constraints.lower < problem.constraints.upper).all()
    return bool(problem.space.is_binary and is_even and is_open)


def _if_linear(share: Share) -> Callable[[Problem], Share | None]:
    return lambda problem: share if _is_linear(problem) else None


_neighbourhood = _if_linear(Share(0.15, 2.5, awaits="solution"))


def _relaxation(problem: Problem) -> Share | None:
    """On bits, an LP that drags on gives way to the walks, once they have a valid solution."""
    if not _is_linear(problem):
        return None
    if is_counting(problem):
        return Share(0.05, 0.05, 1, delay=_COUNTING_WAIT)
    return Share(0.3 if problem.space.is_binary else 12, 12, 12, grace=4e8, is_urgent=True)


def _highs_on_mixed(problem: Problem) -> Share | None:
    delay = _LP_WAIT * len(problem.constraints.variables)
    return None if problem.space.is_binary else _LEADING_HIGHS._replace(delay=delay)


def _mending(problem: Problem) -> Share | None:
    has_ties = len(problem.definitions) and not problem.space.is_binary
    if "real" in problem.space.types or has_ties or not len(problem.constraints.variables):
        return None
    share = Share(0.05, 1) if _is_linear(problem) else Share(3, 5)
    return share._replace(awaits="solution")


def _second_opinion(formula: Formula) -> Share | None:
    fits = formula.length <= _MOST_ENTRIES_UNPRESOLVED
    return Share(2, 2, delay=_SECOND_OPINION_WAIT) if fits else None


def _edge_weighting(formula: Formula) -> Share | None:
    return Share(0.7, earned=1) if formula.size <= _MOST_SWAPPED_VERTICES else None


def _cores_on_graph(formula: Formula) -> Share:
    return Share(0.03, 0.15, _PRESSED, _SET_UP_WAIT * formula.length)


# Of methods that are level, the first goes first.
MEMBERS = (
    HBOA := Member("hboa", "solver.portfolio.hboa_member:HboaMember.steps", "problem", _hboa),
    REDUCTIONS := Member(
        "reductions",
        "solver.portfolio.specialists:search",
        "problem",
        specialist_share,
        proves=True,
    ),
    WORKSHOP := Member("relaxation", "solver.linear.workshop:search", "problem", _workshop),
    Member("exact", "solver.portfolio.exact:search", "problem", _exact, proves=True),
    Member("one-hot", "solver.portfolio.members:_swaps", "problem", _one_hot),
    Member(
        "regions", "solver.portfolio.regions:search", "problem", lambda one: _general(one, 0.2, 0.4)
    ),
    Member(
        "anneal", "solver.portfolio.anneal:search", "problem", lambda one: _general(one, 8, 3.5)
    ),
    Member("ils", "solver.portfolio.ils:search", "problem", _tabu),
    Member(
        "constraint weighting",
        "solver.constrained.constraint_weighting:weigh_constraints",
        "formula",
        _constraint_weighting,
    ),
    Member("core-guided", "solver.constrained.cores:relax_cores", "formula", _cores, proves=True),
    Member(
        "clause weighting",
        "solver.constrained.clause_weighting:weigh_clauses",
        "formula",
        _first_walk,
    ),
    Member("clause weighting", "solver.constrained.clause_weighting:roam", "formula", _second_walk),
    Member("HiGHS", "solver.constrained.mip:solve_mip", "formula", _highs, proves=True),
    Member(
        "cover annealing",
        "solver.constrained.covers.insertion:anneal_cover",
        "graph",
        lambda _: Share(0.3, earned=0.6),
    ),
    Member(
        "branch and bound",
        "solver.constrained.covers.branching:branch_on_components",
        "graph",
        lambda _: Share(0.1, 0.1, _PRESSED),
        proves=True,
    ),
    Member(
        "edge weighting",
        "solver.constrained.covers.edge_weighting:swap_vertices",
        "graph",
        _edge_weighting,
    ),
    Member(
        "core-guided", "solver.constrained.cores:relax_cores", "graph", _cores_on_graph, proves=True
    ),
    Member("HiGHS", "solver.constrained.mip:solve_mip", "graph", _highs, proves=True),
    Member(
        "checked branching",
        "solver.constrained.checking:branch_with_checks",
        "claim",
        lambda _: Share(8, 8),
        proves=True,
    ),
    Member("HiGHS", "solver.constrained.mip:solve_another_way", "claim", _second_opinion),
    Member("relaxation", "solver.linear.relaxation:relax", "program", _relaxation),
    Member(
        "past answers",
        "solver.linear.neighbourhoods:from_the_past",
        "program",
        _if_linear(Share(0.3, 4, 4, grace=1e8, is_urgent=True)),
    ),
    Member("HiGHS", "solver.linear.branching:branch", "program", _highs_on_mixed, proves=True),
    Member("mending", "solver.linear.mending:anneal", "program", _mending),
    Member(
        "reduced costs",
        "solver.linear.neighbourhoods:cheapest",
        "relaxation",
        lambda _: Share(0.3, 3, 1, grace=5e7, is_urgent=True),
    ),
    Member(
        "diving",
        "solver.linear.relaxation:dive",
        "relaxation",
        lambda _: Share(0.15, 2.5, 8, grace=3e7),
    ),
    Member(
        "near the LP", "solver.linear.neighbourhoods:unlike_the_lp", "relaxation", _neighbourhood
    ),
    Member("graph", "solver.linear.neighbourhoods:nearby", "program", _neighbourhood),
    Member("rebuilding", "solver.linear.neighbourhoods:rebuilt", "program", _neighbourhood),
    Member("hBOA's groups", "solver.linear.neighbourhoods:grouped", "relaxation", _neighbourhood),
)

# Stands in for the exact methods on a mixed model.
HIGHS_ALONE = "solver.linear.branching:alone"
# Explains a model that the members found infeasible.
FIND_CONFLICT = "solver.linear.conflicts:find_conflict"
