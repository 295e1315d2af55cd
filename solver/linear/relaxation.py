"""The LP relaxation, and diving from it to a solution."""

import math
from collections.abc import Generator

import highspy
import numpy as np

from solver.constrained.highs_server import loaded
from solver.experience.last_solve import LastSolve
from solver.linear.workshop import Relaxation, Workshop
from solver.portfolio.members import is_counting
from solver.proofs.simplex import IN_STEPS, PIVOTS_A_STEP, pivots_to_the_end
from solver.search import costs
from solver.search.scheduler import Steps

# A value that is this near to a whole number counts as one.
WHOLE = 1e-6
# HiGHS must solve the LP again, and then cuts: it joins at this many times the LP's work.
_HIGHS_WAIT = 4
# A pivot from another model's basis is dearer, so a basis must save at least this share of them.
_LEAST_SAVING = 0.5
# The nanoseconds for which the LP has every turn, since so much follows from it.
_UNSHARED_WORK = 7e8
# On bits, or from a start, other methods may soon have a solution without it.
_UNSHARED_BESIDE_OTHERS = 1e8
# The nanoseconds of a step of the LP, since HiGHS takes some milliseconds to resume it.
_LONG_STEP = 5e7
# Past this, the LP's tolerances say too little of its value to make it a bound.
_MOST_TRUSTED_PRICE = 1e9
# A dive rounds up to this share of the fractions at once, of those that it moves by less than this.
_ROUNDED_TOGETHER = 0.1
_SMALL_MOVE = 0.3
# A dive gives up after taking back this many choices, other than its latest.
_MOST_DEAD_ENDS = 12
# In nanoseconds: a small LP is solved many times in one step.
_LEAST_STEP = 2e6
_PLACES = {int(place): place for place in highspy.HighsBasisStatus.__members__.values()}


def fractions(values: np.ndarray, workshop: Workshop) -> np.ndarray:
    is_between: np.ndarray = np.abs(values - np.rint(values)) > WHOLE
    return is_between & workshop.program.domains.is_integer


def relax(workshop: Workshop) -> Steps:
    """Solve the LP, and return the methods that need it."""
    arena, program = workshop.arena, workshop.program
    workshop.simplex = simplex = loaded(program.job(IN_STEPS), relaxed=True)
    most = max(PIVOTS_A_STEP, round(_LONG_STEP / costs.pivot(program.entries)))
    simplex.setOptionValue("simplex_iteration_limit", most)
    if (last := arena.task.experience(LastSolve)) and not last.is_vain:
        basis = highspy.HighsBasis()
        basis.row_status, basis.col_status = (
            [_PLACES[place] for place in side]
            for side in last.basis(workshop.problem, *program.matrix.shape)
        )
        simplex.setBasis(basis)
    has_others = workshop.problem.space.is_binary or workshop.past
    unshared = _UNSHARED_BESIDE_OTHERS if has_others else _UNSHARED_WORK
    unshared *= not is_counting(workshop.problem)
    for pivots in pivots_to_the_end(simplex):
        workshop.lp_work += (step := costs.pivots(pivots, program.entries))
        arena.keeps_turn = workshop.lp_work < unshared
        yield step
    arena.highs_due = 0.0
    is_vain = bool(last and last.is_vain)
    if last and not is_vain:
        is_vain = workshop.lp_work > _LEAST_SAVING * last.cold_work
        # HiGHS has no basis to go on from, and nor have the parts.
        workshop.lp_work = last.cold_work
    if simplex.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return []
    solution, basis = simplex.getSolution(), simplex.getBasis()
    arena.basis["effort"] = np.array([workshop.lp_work, is_vain])
    for side, places in (("columns", basis.col_status), ("rows", basis.row_status)):
        arena.basis[side] = np.fromiter(map(int, places), np.int8)
    values = np.array(solution.col_value)
    workshop.relaxation = Relaxation(program.cost(values), values, np.abs(solution.col_dual))
    if np.abs(program.prices).max() <= _MOST_TRUSTED_PRICE:
        workshop.raise_bound(workshop.relaxation.cost)
    if fractions(values, workshop).any():
        arena.highs_due = _HIGHS_WAIT * workshop.lp_work
    else:
        workshop.offer(values)
    return workshop.runners("relaxation")


def dive(workshop: Workshop) -> Steps:
    """Round some fractions and solve the LP again, until none is left; then begin anew."""
    simplex, domains, random = workshop.simplex, workshop.program.domains, workshop.random
    basis, every = simplex.getBasis(), np.arange(len(domains), dtype=np.int32)
    # A start that is valid needs no dive to mend it.
    guides = [None, *workshop.past[:1]][:: 1 if workshop.arena.has_valid else -1]
    noise = unreported = 0.0
    assert workshop.relaxation
    workshop.choose_centre(builds=True)
    while fractions(workshop.relaxation.values, workshop).any() and not workshop.is_settled:
        guide = guides.pop(0) if guides else workshop.best if random.random() < 0.5 else None
        for work in _descend(workshop, guide, noise):
            # A start must not cost the first dives the time that a cold run gives them.
            workshop.arena.narrowed += WHOLE * (not noise and workshop.best is None)
            if (unreported := unreported + work) > _LEAST_STEP or not work:
                yield unreported
                unreported = 0.0
        noise = 0.0 if guides else random.uniform(0.05, 0.3)
        simplex.changeColsBounds(len(every), every, domains.lower, domains.upper)
        simplex.setBasis(basis)


def _descend(workshop: Workshop, guide: np.ndarray | None, noise: float) -> Steps:
    """Depth first. Without a guide it rounds up, which settles the most in most models."""
    assert workshop.relaxation
    domains, dead_ends, misses = workshop.program.domains, 0, 0
    now = np.array([domains.lower, domains.upper])
    bounds, untried = now.copy(), list[np.ndarray]()
    values: np.ndarray | None = workshop.relaxation.values
    while dead_ends < _MOST_DEAD_ENDS and not workshop.is_settled:
        if values is None:
            if not untried:
                return
            bounds, misses = untried.pop(), misses + 1
            dead_ends += misses > 2
        elif not len(open_ones := np.flatnonzero(fractions(values, workshop))):
            workshop.offer(values)
            yield 0
            return
        else:
            own, misses = values[open_ones], 0
            is_up = np.ones(len(own), np.bool_) if guide is None else guide[open_ones] > own
            moves = np.where(is_up, -own % 1, own % 1) + noise * workshop.random.random(len(own))
            if guide is not None:
                # Setting a variable decides more than ruling one out.
                moves += ~is_up
            order = np.argsort(moves)[: math.ceil(_ROUNDED_TOGETHER * len(own))]
            order = order[: max(1, np.count_nonzero(moves[order] < _SMALL_MOVE))]
            first = order[:1]
            untried = untried[-_MOST_DEAD_ENDS:]
            untried.append(_rounded(bounds, open_ones[first], own[first], ~is_up[first]))
            if len(order) > 1:
                untried.append(_rounded(bounds, open_ones[first], own[first], is_up[first]))
            bounds = _rounded(bounds, open_ones[order], own[order], is_up[order])
        moved = np.flatnonzero((bounds != now).any(axis=0)).astype(np.int32)
        workshop.simplex.changeColsBounds(len(moved), moved, bounds[0, moved], bounds[1, moved])
        now, values = bounds, (yield from _resolved(workshop))


def _rounded(
    bounds: np.ndarray, columns: np.ndarray, values: np.ndarray, is_up: np.ndarray
) -> np.ndarray:
    bounds = bounds.copy()
    bounds[1 - is_up, columns] = np.floor(values) + is_up
    return bounds


def _resolved(workshop: Workshop) -> Generator[float, None, np.ndarray | None]:
    """The LP's values; None if it has none that could lead to a better solution."""
    simplex = workshop.simplex
    simplex.setOptionValue("objective_bound", workshop.cutoff)
    for pivots in pivots_to_the_end(simplex):
        yield costs.pivots(pivots, workshop.program.entries)
    if simplex.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    values = np.array(simplex.getSolution().col_value)
    return values if workshop.program.cost(values) < workshop.cutoff else None
