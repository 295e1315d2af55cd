"""Large neighbourhood search: free some integers, hold the others, and let HiGHS solve that.

Each kind of neighbourhood finds its own size: it grows while its parts are solved without a gain,
and shrinks when they take too long.
"""

import math
from collections.abc import Callable, Generator
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from solver.inspection.evidence import learn_network
from solver.linear.relaxation import fractions
from solver.linear.workshop import Outcome, Workshop
from solver.portfolio.arena import START
from solver.runtime.progress import Progress
from solver.search import costs
from solver.search.scheduler import Steps

# From a size, which variables to free and the values of the others; None while it has no use.
Neighbourhood = Callable[[Workshop, int], tuple[np.ndarray, np.ndarray] | None]

# In free integers, unless a bias knows better.
_FIRST_SIZE = 30
_LEAST_SIZE = 4
# Of all integers; a larger part would only repeat what HiGHS does on the whole.
_MOST_FREED = 0.6
_GROWTH = 1.4
# A repair that is too small fails at once, so it grows faster.
_REPAIR_GROWTH = 3
# A part that took less than this share of its budget grows, whatever it gained.
_EASY = 0.15
# A gain of less than this share of the gap does not keep a part from growing.
_SLIGHT = 0.005
# A variable that a past answer set against the LP counts at this share of its reduced cost.
_PAST_DISCOUNT = 0.25
# For each variable that is taken out of a solution, this many others may take its place.
_STAND_INS = 12
# The rows that nearness spreads through, one after another.
_HOPS = 5
# hBOA learns from at most this many of the variables that differ between good solutions.
_MOST_LEARNED = 120


def _search(neighbourhood: Neighbourhood, workshop: Workshop) -> Steps:
    arena, name = workshop.arena, workshop.arena.method
    most = _MOST_FREED * int(workshop.program.domains.is_integer.sum())
    size = min(arena.task.paid.sizes.get(name, _FIRST_SIZE), most)
    while most >= 1 and not workshop.is_settled:
        workshop.choose_centre(builds=neighbourhood is _cheapest)
        if (best := workshop.best) is not None:
            workshop.remember(best)
        if not (chosen := neighbourhood(workshop, round(size))):
            yield costs.PART
            continue
        had_valid, before = arena.has_valid, arena.best_fitness
        outcome = yield from workshop.solve_part(*chosen, thorough=neighbourhood is _cheapest)
        gain = arena.best_fitness - before if had_valid else 0
        arena.parts.setdefault(name, []).append((size, gain))
        if neighbourhood is _cheapest and size == most and outcome.effort < math.inf:
            return
        if outcome.effort == math.inf:
            size /= 1 if outcome.has_gained else _GROWTH
        else:
            is_slight = 0 < gain < _SLIGHT * (arena.relaxed_bound - before)
            is_spent = is_slight or not outcome.has_gained or neighbourhood is _cheapest
            size *= _GROWTH ** (is_spent + (outcome.effort < _EASY))
        size = min(max(size, _LEAST_SIZE), most)
        yield 0


def _cheapest(workshop: Workshop, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The core: those of least reduced cost, with the others as the LP has them."""
    assert workshop.relaxation
    relaxed, best = workshop.relaxation.values, workshop.best
    values, free = np.rint(relaxed), fractions(relaxed, workshop)
    # A poor solution differs in so much that taking it in would swamp the core.
    if best is not None:
        differs = (best != values) & workshop.program.domains.is_integer & ~free
        free |= differs & (differs.sum() <= size / 3)
    ranks = _dearness(workshop, from_best=False) + _noise(workshop, 0.2)
    return free | _lowest(workshop, np.where(free, np.inf, ranks), size), values


def _unlike_the_lp(workshop: Workshop, size: int) -> tuple[np.ndarray, np.ndarray] | None:
    """RINS: where the best solution is not as the LP has it."""
    assert workshop.relaxation
    if (best := workshop.best) is None:
        return None
    differs = np.abs(best - workshop.relaxation.values) > 0.1
    return _among(workshop, differs, size), best


def _nearby(workshop: Workshop, size: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Those near one variable in the constraint graph."""
    if (best := workshop.best) is None:
        return None
    ranks = remoteness(workshop, _one_of(workshop, best != 0))
    return _lowest(workshop, ranks + _dearness(workshop) * workshop.random.random(), size), best


def _rebuilt(workshop: Workshop, size: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Take some neighbouring variables out of the solution, and free what fits in their place."""
    if (best := workshop.best) is None:
        return None
    program, domains = workshop.program, workshop.program.domains
    is_set = domains.is_integer & (best > domains.lower)
    ranks = remoteness(workshop, _one_of(workshop, is_set))
    removed = _lowest(workshop, np.where(is_set, ranks, np.inf), math.ceil(size / 3))
    # The rows' room, were the variables that stay the only ones that are not at their kindest.
    stays, matrix = is_set & ~removed, program.matrix
    lower, upper = np.where(stays, best, [domains.lower, domains.upper])
    columns, owners = matrix.indices, np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    is_blocked = np.zeros(len(best), np.bool_)
    with np.errstate(invalid="ignore"):
        for data, limits in ((matrix.data, program.row_upper), (-matrix.data, -program.row_lower)):
            least = data * np.where(data > 0, lower[columns], upper[columns])
            room = limits - np.bincount(owners, least, len(limits))
            is_blocked[columns[data > room[owners].clip(min=0) + 1e-6]] = True
    ranks = np.where(
        is_set | is_blocked, np.inf, remoteness(workshop, removed) + _dearness(workshop)
    )
    return removed | _lowest(workshop, ranks, _STAND_INS * int(removed.sum())), best


def _grouped(workshop: Workshop, size: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Whole groups of those that hBOA's network of the good solutions links."""
    if (best := workshop.best) is None or len(workshop.pool) < 2:
        return None
    differs = (np.array(workshop.pool) != best) & workshop.program.domains.is_integer
    varying = np.flatnonzero(differs.any(axis=0))
    if not len(varying):
        return None
    ranks = remoteness(workshop, _one_of(workshop, differs.any(axis=0)))
    varying = varying[np.argsort(ranks[varying])[:_MOST_LEARNED]]
    workshop.arena.work += costs.LEARNED_PAIR * len(varying) ** 2
    if network := learn_network(differs[:, varying].astype(np.uint8), Progress()):
        links = network.splits()
        graph = sparse.coo_array((np.ones(len(links[0])), links), (len(varying),) * 2)
        groups = csgraph.connected_components(graph, directed=False)[1]
        # Groups are numbered by their first variable, so the nearest come first.
        varying = varying[groups <= np.sort(groups)[min(size // 2, len(groups) - 1)]]
    chosen = np.isin(np.arange(len(best)), varying)
    return _among(workshop, chosen, size), best


def _disputed(workshop: Workshop, size: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Where past answers disagree with the best solution."""
    if (best := workshop.best) is None:
        return None
    return _among(workshop, (np.array(workshop.past) != best).any(axis=0), size), best


def _among(workshop: Workshop, wanted: np.ndarray, size: int) -> np.ndarray:
    """Wanted variables that are near each other; or all of them, and what is near and cheap."""
    wanted = wanted & workshop.program.domains.is_integer
    if wanted.sum() >= size:
        ranks = remoteness(workshop, _one_of(workshop, wanted))
        return _lowest(workshop, np.where(wanted, ranks, np.inf), size)
    ranks = np.where(wanted, np.inf, remoteness(workshop, wanted) + _dearness(workshop))
    return wanted | _lowest(workshop, ranks, size - int(wanted.sum()))


def remoteness(workshop: Workshop, sources: np.ndarray) -> np.ndarray:
    """Minus the log of where a random walk from the sources goes, by rows and cheap variables."""
    links = workshop.links
    weights = np.exp(_noise(workshop, 1.0) - _dearness(workshop))
    shares = 1 / (links @ weights + 1e-300)
    visits = here = sources.astype(float)
    for _ in range(_HOPS):
        here = weights * (links.T @ (shares * (links @ here)))
        here /= here.sum() + 1e-300
        visits = visits + here
    workshop.arena.work += costs.SPREAD_ENTRY * _HOPS * workshop.program.entries
    return -np.log(visits / weights + 1e-200) + _noise(workshop, 0.3)


def _dearness(workshop: Workshop, from_best: bool = True) -> np.ndarray:
    """Each variable's reduced cost, as a log that is 0 where it is none."""
    if not (relaxation := workshop.relaxation):
        return np.zeros(len(workshop.program.prices))
    reduced = relaxation.reduced_costs.copy()
    positive = reduced[(reduced > 1e-9) & workshop.program.domains.is_integer]
    unit = np.quantile(positive, 0.03) if len(positive) else 1.0
    if workshop.past:
        reduced[(np.abs(workshop.past - relaxation.values) > 0.5).any(axis=0)] *= _PAST_DISCOUNT
    if from_best and (best := workshop.best) is not None:
        reduced[np.abs(best - relaxation.values) > 0.5] = 0
    # Moving one of these would cost more than is left to gain.
    is_hopeless = relaxation.reduced_costs > workshop.cutoff - relaxation.cost
    return np.log1p(reduced / unit) + 20 * (is_hopeless & (reduced > 0))


def _lowest(workshop: Workshop, ranks: np.ndarray, count: int) -> np.ndarray:
    """So many of the integers that can move, but none of infinite rank."""
    domains = workshop.program.domains
    ranks = np.where(domains.is_integer & (domains.lower < domains.upper), ranks, np.inf)
    count = min(count, len(ranks))
    chosen: np.ndarray = ranks <= (np.partition(ranks, count - 1)[count - 1] if count else -np.inf)
    return chosen & (ranks < np.inf)


def _one_of(workshop: Workshop, among: np.ndarray) -> np.ndarray:
    """One integer, drawn among these if there are any."""
    draws = workshop.random.random(len(among)) + among + 2 * workshop.program.domains.is_integer
    return np.arange(len(among)) == draws.argmax()


def _noise(workshop: Workshop, spread: float) -> np.ndarray:
    return workshop.random.normal(0, spread, len(workshop.program.prices))


cheapest = partial(_search, _cheapest)
unlike_the_lp = partial(_search, _unlike_the_lp)
nearby = partial(_search, _nearby)
rebuilt = partial(_search, _rebuilt)
grouped = partial(_search, _grouped)


def from_the_past(workshop: Workshop) -> Steps:
    """Complete each past answer; repair the first if none is valid; then free what they dispute."""
    program, past = workshop.program, workshop.past
    if not past:
        return
    arena, is_mended = (
        workshop.arena,
        workshop.arena.has_valid and not program.broken(past[0]).any(),
    )

    def mend(free: np.ndarray, answer: np.ndarray) -> Generator[float, None, Outcome]:
        earlier, method = workshop.best, None if free.any() else START
        is_thorough = not (method or arena.has_valid)
        outcome = yield from workshop.solve_part(free, answer, method, is_thorough)
        if outcome.has_gained:
            workshop.follow_start(earlier)
        return outcome

    for answer in past:
        is_mended |= (yield from mend(np.zeros(len(answer), np.bool_), answer)).has_gained
        arena.keeps_turn = not arena.has_valid and answer is not past[-1]
        yield 0
    disputed, size = (np.array(past) != past[0]).any(axis=0), _FIRST_SIZE
    broken = program.beyond_reach(past[0])
    suspects = workshop.links.T @ (broken if broken.any() else program.broken(past[0])) > 0
    suspects |= disputed
    # Another method's first solution is often far worse than a repaired answer.
    while not (is_mended or workshop.is_settled) and size < _REPAIR_GROWTH * len(disputed):
        free = disputed | _lowest(workshop, remoteness(workshop, suspects), size)
        outcome = yield from mend(free, past[0])
        is_mended, size = outcome.has_gained or outcome.effort == math.inf, size * _REPAIR_GROWTH
    yield from _search(_disputed, workshop)
