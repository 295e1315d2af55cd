"""The reductions, and the link between a run and the specialists that work on what they leave."""

import math
from contextlib import closing
from fractions import Fraction
from functools import cached_property

from solver.constrained.bounds import Bounds
from solver.constrained.reduction import Reduced, infeasibility, reduce
from solver.portfolio.arena import Arena, UncheckedClaim
from solver.portfolio.members import Form, joiners
from solver.portfolio.turns import Runner
from solver.runtime.errors import InputError
from solver.search import costs
from solver.search.result import Ending
from solver.search.scheduler import Steps

# Each takes about 400 bytes as clauses.
MOST_TABLES = 8_000_000
# The nanoseconds of steps that make a turn, so that choosing the next is a small part of it.
_LEAST_TURN = 2e6
# Where only a proof will do, the specialists that prove wait this many times less.
_HASTE = 10
# Exact methods get these nanoseconds to confirm or refute what HiGHS claims, and this share of the
# work that led to the claim. A wrong "infeasible" costs a user more than a missed last gain.
_CHECKING_WORK = {"tolerance": 5e7, "likely infeasible": 1e9}
_CHECKING_SHARE = 0.15
# The same, where only a proof will do.
_PROVING_WORK = {"tolerance": 3e9, "likely infeasible": 1e10}
_PROVING_SHARE = 3


def search(arena: Arena) -> Steps:
    """Reduce the problem, and return the specialists that suit what is left."""
    if len(arena.problem.tables) > MOST_TABLES:
        if len(arena.problem.constraints):
            cause = f"has over {MOST_TABLES:,} terms, the limit for a model with constraints"
            raise InputError(cause, arena.problem.name)
        return []
    reduced = yield from reduce(arena.problem)
    link = _Link(arena, reduced)
    link.begin()
    return link.runners("graph" if reduced.graph else "formula")


class _Link:
    """Keeps the formula's best solution and bound the same as the run's, turn by turn.

    It raises Infeasible once no solution can be valid.
    """

    def __init__(self, arena: Arena, reduced: Reduced) -> None:
        self._arena, self._reduced = arena, reduced
        self._bounds = Bounds(reduced.formula, arena.seed, arena.should_stop, reduced.graph)
        self._published = self._bounds.best
        self._seen: object = None
        # The specialists' work while no claim stood, and while the present one has.
        self._searching = self._checking = 0.0
        self._has_checkers = False

    def begin(self) -> None:
        bounds, graph = self._bounds, self._reduced.graph
        cheapest = bounds.formula.prices[::2] > 0
        method = "greedy" if bounds.formula.size else "reductions"
        bounds.offer(graph.maximal(cheapest) if graph else cheapest, method)
        self._read()
        self._publish()

    def runners(self, form: Form) -> list[Runner]:
        runners = joiners(form, self._bounds, self._arena, self._bounds.formula)
        for runner in runners:
            if runner.proves and self._arena.is_for_proof:
                runner.share = runner.share._replace(delay=runner.share.delay / _HASTE)
            runner.steps = self._turns_of(runner.steps)
        return runners

    def _turns_of(self, steps: Steps) -> Steps:
        bounds = self._bounds
        with closing(steps):
            while True:
                self._read()
                lower, upper, estimate = bounds.likely_lower, bounds.upper, bounds.estimate
                work, explored = 0.0, bounds.explored
                counted: float | None = 0.0
                while work < _LEAST_TURN and counted is not None and not bounds.is_closed:
                    counted = next(steps, None)
                    work += (counted or 0) + bounds.take_work() + costs.SPECIALIST_STEP
                fall = 0 if upper == math.inf else upper - bounds.upper
                # HiGHS's first bound is the LP's, which says nothing of its pace.
                is_first = estimate == -math.inf < bounds.estimate
                self._arena.narrowed = max(0, bounds.likely_lower - lower) * (not is_first) + fall
                self._arena.explore(explored, bounds.explored)
                self._count(work)
                self._publish()
                if counted is None or bounds.is_closed:
                    self._arena.work += work
                    return self._checkers()
                yield work

    def _checkers(self) -> list[Runner]:
        """They join as HiGHS ends on its first claim, even one that is already refuted."""
        if self._has_checkers or self._bounds.estimate < self._bounds.upper:
            return []
        self._has_checkers = True
        return self.runners("claim")

    def _count(self, work: float) -> None:
        if self._bounds.is_claimed and self._has_checkers:
            self._checking += work
        else:
            self._searching, self._checking = self._searching + work, 0.0

    def _read(self) -> None:
        """Take in what the methods on the problem itself have found."""
        best = self._arena.best
        if best.solution is not self._seen and best.fitness > -math.inf:
            self._bounds.offer(self._reduced.project(best.solution), best.method)

    def _publish(self) -> None:
        arena, bounds, reduced = self._arena, self._bounds, self._reduced
        if bounds.best is not self._published:
            arena.offer(reduced.restore(bounds.best), method=bounds.method)
        self._published, self._seen = bounds.best, arena.best_solution
        while bounds.visited:
            bits, cost = bounds.visited.pop()
            loss = float(max(0, cost - bounds.upper) * reduced.unit)
            arena.elites.add(reduced.restore(bits), arena.best_fitness - loss)
        arena.count(bounds.flips)
        arena.work, bounds.flips = arena.work + bounds.take_work(), 0
        arena.gap = math.inf if bounds.violations else bounds.upper - bounds.likely_lower
        arena.is_pressed = arena.is_for_proof or bounds.is_claimed or bool(bounds.violations)
        if bounds.lower == math.inf:
            raise infeasibility(arena.problem)
        if reduced.is_exact and bounds.lower:
            arena.bound = min(arena.bound, self._fitness_at(bounds.lower))
        if reduced.is_exact:
            self._publish_estimate()
        if bounds.is_closed:
            optimum = reduced.restore(bounds.best)
            if reduced.is_exact and not arena.problem.violations(optimum):
                arena.prove(optimum, bounds.method)

    def _publish_estimate(self) -> None:
        arena, bounds = self._arena, self._bounds
        stands = 0 < bounds.estimate <= bounds.upper and bounds.estimate < math.inf
        arena.estimated_bound = self._fitness_at(bounds.estimate) if stands else math.inf
        arena.claim = None
        if bounds.is_claimed and bool(bounds.violations) != arena.has_valid:
            ending: Ending = "likely infeasible" if bounds.violations else "tolerance"
            allowed = _CHECKING_WORK[ending] + _CHECKING_SHARE * self._searching
            if arena.is_for_proof:
                allowed = _PROVING_WORK[ending] + _PROVING_SHARE * self._searching
            arena.claim = UncheckedClaim(ending, arena.best, self._checking > allowed)

    def _fitness_at(self, cost: float) -> float:
        """No solution that costs this much in the formula is fitter."""
        fitness = self._fitness_at_no_cost - int(cost) * self._reduced.unit
        return float(fitness) + self._arena.problem.scale.rounding

    @cached_property
    def _fitness_at_no_cost(self) -> Fraction:
        problem, bounds = self._arena.problem, self._bounds
        value = problem.exact_value(self._reduced.restore(bounds.best))
        return problem.sign * value + bounds.formula.cost(bounds.best) * self._reduced.unit
