"""HiGHS on the whole of a mixed model. No exact method can confirm what it claims there."""

import math
from contextlib import closing
from dataclasses import replace

from solver.constrained.lockstep import pauses
from solver.linear.workshop import Workshop
from solver.portfolio.arena import Arena, UncheckedClaim
from solver.runtime.errors import InputError
from solver.search import costs
from solver.search.scheduler import Steps

# For a second opinion, where the first is "infeasible" or does not fit the best solution.
_WARY = {"presolve": "off", "mip_feasibility_tolerance": 1e-9}
# The nanoseconds that it gets to refute "infeasible".
_REFUTING_WORK = 1e9


def branch(workshop: Workshop) -> Steps:
    """It hears of others' solutions only past the root, where a start can mislead its search."""
    arena, program = workshop.arena, workshop.program
    workshop.choose_centre(builds=True)
    for options in ({}, _WARY):
        work, explored, bound_before = 0.0, 0.0, arena.relaxed_bound
        loading = costs.MIP_LOADED_ENTRY * program.entries
        job = program.job(options | workshop.seeding)._replace(is_aided=True)
        with closing(pauses(job, arena.should_stop, workshop.news)) as reports:
            for report in reports:
                if report.is_unbounded:
                    yield from _refuse_if_feasible(workshop)
                    return
                if report.solution is not None:
                    workshop.offer(report.solution)
                if math.isfinite(report.lower):
                    _narrow(workshop, report.lower)
                arena.explore(explored, explored := report.explored)
                if report.state == "ended" and _judge(workshop, report.lower, options is _WARY):
                    return
                work += report.work
                if arena.claim and not arena.has_valid and work > _REFUTING_WORK:
                    arena.claim = arena.claim._replace(incumbent=arena.best, is_due=True)
                    return
                yield report.work + loading
                loading = 0
        if arena.best_fitness > arena.relaxed_bound:
            arena.relaxed_bound = bound_before


def alone(arena: Arena) -> Steps:
    return branch(Workshop(arena))


def _narrow(workshop: Workshop, lower: float) -> None:
    arena, before = workshop.arena, workshop.arena.relaxed_bound
    workshop.raise_bound(lower)
    if math.isfinite(before):
        arena.narrowed += before - arena.relaxed_bound
    arena.gap = arena.relaxed_bound - arena.best_fitness


def _judge(workshop: Workshop, lower: float, is_last: bool) -> bool:
    """Make the claim that fits HiGHS's last bound and the best solution; True if that is final."""
    arena, cost = workshop.arena, -workshop.arena.best_fitness
    if arena.has_valid and abs(cost - lower) <= 2 * workshop.margin(cost):
        arena.claim = UncheckedClaim("tolerance", arena.best, True)
        return True
    if not arena.has_valid and lower == math.inf:
        arena.claim = UncheckedClaim("likely infeasible", arena.best, is_last)
    return False


def _refuse_if_feasible(workshop: Workshop) -> Steps:
    """HiGHS may know only that the model is unbounded or infeasible."""
    arena, program = workshop.arena, workshop.program
    job = replace(program, prices=0 * program.prices).job({})
    with closing(pauses(job, arena.should_stop)) as reports:
        for report in reports:
            if report.solution is not None or arena.has_valid:
                cause = "is unbounded: its objective can improve without end; is a bound missing?"
                raise InputError(cause, arena.problem.name)
            if report.lower == math.inf:
                arena.claim = UncheckedClaim("likely infeasible", arena.best, True)
            yield report.work
