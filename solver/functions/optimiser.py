"""Any algorithm on a user's function, with every call going through the run's ledger."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from solver.calling.callers import FileFunction, caller_for
from solver.calling.ledger import Ledger
from solver.calling.referee import Referee
from solver.experience.hierarchy import KnownHierarchy
from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts
from solver.functions.models import load_kernels
from solver.functions.search import CallSearch
from solver.functions.surrogate import splits_of, with_found_structure
from solver.problems.walsh import Terms
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled
from solver.search.algorithms import ALGORITHMS
from solver.search.model import Model
from solver.search.optimiser import Optimiser, Task
from solver.search.result import Ending, Point
from solver.search.scheduler import Contribution, merged

# With no budget given, the default time limit waits for this many calls.
LEAST_CALLS = 200
LEAST_CALLS_A_VARIABLE = 20
# How far past its time limit a run may go to check its best.
_GRACE_SECONDS = 0.5


@contextmanager
def optimiser_on_function(task: Task) -> Iterator["FunctionOptimiser"]:
    with ExitStack() as held:
        if not task.ledger:
            function, settings = task.function.function, task.settings
            with task.deadline.held():
                caller = caller_for(function, settings.workers, task.progress.should_stop)
            ledger = Ledger(held.enter_context(caller), task.problem, settings.max_calls)
            task = replace(task, ledger=ledger)
        optimiser = FunctionOptimiser(task)
        held.callback(optimiser.release)
        yield optimiser


class FunctionOptimiser(Optimiser):
    """A step of the surrogate search is one call for each worker.

    Another algorithm sees a function that answers from the ledger. Where it needs distances
    between variables and has none, the surrogate search finds the structure first.
    """

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        problem, settings = task.function, task.settings
        algorithm = ALGORITHMS[settings.algorithm]
        if cause := algorithm.refusal(problem):
            raise InputError(cause, problem.name)
        self.ledger = task.ledger or Ledger(caller_for(problem.function), problem)
        self._problem = problem
        # A call in our own process cannot be abandoned, so there is always a first.
        self._least_calls = int(not isinstance(problem.function, FileFunction))
        if settings.has_default_limit:
            self._least_calls = max(LEAST_CALLS, LEAST_CALLS_A_VARIABLE * problem.size)
        self._waive()
        self._is_surrogate = algorithm.name == "surrogate"
        self._referee = Referee(
            self.ledger, has_own_leader=self._is_surrogate and problem.space.is_binary
        )
        self._search: CallSearch | None = None
        self._other: Optimiser | None = None
        self._earlier: list[Contribution] = []
        is_by_pair = task.bias and task.bias.splits.scheme.categories == "pair"
        is_biased = (settings.kappa and not is_by_pair) or task.experience(KnownHierarchy)
        needs_distances = settings.max_distance or is_biased
        has_distances = len(problem.subsets) or problem.distances is not None
        if self._is_surrogate or (needs_distances and not has_distances):
            if problem.space.is_binary:
                with task.deadline.held():
                    load_kernels()
            self._plan_afresh()
        else:
            self._hand_over(task)

    def step(self) -> None:
        is_cut_short = False
        try:
            if self._other:
                self._other.step()
            elif self._search:
                self._plan(self._search)
        except Cancelled:
            is_cut_short = True
        self._take_stock()
        self._mind_the_noise()
        self.ending = self._reason_to_end()
        if is_cut_short and not (self.ending or self.task.should_stop()):
            self.ending = "stopped"

    def _reason_to_end(self) -> Ending | None:
        ledger, other = self.ledger, self._other
        is_converged = other.finished if other else self._has_converged()
        if ledger.caller.keeps_failing:
            return "failures"
        if ledger.has_called_all or is_converged:
            return "converged"
        return "budget" if ledger.is_spent else other.ending if other else None

    def _mind_the_noise(self) -> None:
        """Before a run may end on its best, that is called again."""
        task, referee = self.task, self._referee
        may_end = self.best_fitness >= task.goal or self._reason_to_end() in ("converged", "budget")
        if (may_end or referee.is_due) and referee.finds_noise(task.should_stop):
            if self._search and not self._other:
                self._plan_afresh()
            self._take_stock()
        if self.ledger.noisy and self.best_fitness >= task.goal:
            self.best_fitness = referee.confirmed(self.best_solution, task.goal, task.should_stop)
        self.evaluations = self.ledger.count

    def report(self, point: Point) -> None:
        ledger, task = self.ledger, self.task
        best = "" if math.isnan(point.best) else f", best {point.best:.6g}"
        failed = f", {len(ledger.failures):,} failed" if ledger.failures else ""
        message = f"{self._problem.name or 'Solving'}: {ledger.count:,} calls{failed}{best}"
        task.progress.report(message, ledger.count, task.settings.max_calls)

    def close(self) -> bool:
        """A run that ends while it retraces stored calls still has their best."""
        ledger, before = self.ledger, (self.evaluations, self.best_fitness)
        is_settled = self.best_fitness >= self.task.goal
        self.release()
        if not (is_settled and ledger.noisy):
            self._take_in_stored()
        if not ledger.count and self.task.deadline.has_passed():
            raise InputError("no call returned within the time limit", self._problem.name)
        ledger.check_some_success()
        should_stop = self._is_too_late()
        self._referee.finds_noise(should_stop)
        if ledger.noisy:
            leader = self.best_solution, self.best_fitness
            verdict = self._referee.verdict(*leader, is_settled, should_stop)
            self.best_solution, self.best_fitness = verdict
        ledger.take_in_stored()
        self.evaluations = ledger.count
        return before != (self.evaluations, self.best_fitness)

    def release(self) -> None:
        if self._other:
            self._other.close()

    def _take_in_stored(self) -> None:
        # A finished search left the calls that checked its best, and those are for the referee.
        if self.ending != "budget":
            self.ledger.take_in_stored()
        self._tell_unasked()
        self._take_stock()

    def _is_too_late(self) -> Callable[[], bool]:
        """For the last checks, which may run a little past a time limit but not past Stop."""
        task, ledger = self.task, self.ledger
        latest = math.inf
        if task.deadline.has_passed():
            latest = time.monotonic() + _GRACE_SECONDS - ledger.summary().seconds / ledger.count
        is_over = ledger.caller.keeps_failing
        return lambda: is_over or task.progress.cancelled or time.monotonic() > latest

    def _plan_afresh(self) -> None:
        """A new search is told of all calls so far, the leader's first."""
        ledger = self.ledger
        problem = replace(self._problem, noisy=ledger.noisy)
        self._earlier = self._search.contributions() if self._search else []
        self._search = CallSearch(replace(self.task, problem=problem), self._is_surrogate)
        for point, outcome in sorted(ledger.calls, key=lambda call: call.point is not ledger.best):
            self._search.tell(point, -math.inf if outcome.failure else ledger.sign * outcome.value)

    def _plan(self, search: CallSearch) -> None:
        points = search.ask(self.task.settings.workers)
        answers = self.ledger.fitness_of(points, self.task.should_stop)
        for point, fitness in zip(points, answers, strict=True):
            if fitness is not None:
                search.tell(point, fitness)
                self.mean_fitness = fitness
        self._tell_unasked()
        self._waive()
        if not self._is_surrogate and not (
            search.planner and not search.planner.strategy.knows_structure
        ):
            self._hand_over(with_found_structure(self.task, search.planner))

    def _has_converged(self) -> bool:
        search = self._search
        # A target that is not met shows that the model lacks something.
        has_target = self.task.settings.target is not None
        return bool(search and (search.is_exhausted or (search.has_converged and not has_target)))

    def _tell_unasked(self) -> None:
        while self.ledger.unasked and self._search:
            self._search.tell(*self.ledger.unasked.pop())

    def _hand_over(self, task: Task) -> None:
        problem = replace(task.function, function=self._value)
        task = replace(task, problem=problem, ledger=self.ledger)
        self._other = ALGORITHMS[task.settings.algorithm].start(task)

    def _value(self, argument: Any) -> float:
        ledger, space = self.ledger, self._problem.space
        is_point = not (space.by_name or self._problem.held)
        solution = argument.astype(np.uint8) if is_point else space.point(argument)
        if ledger.caller.keeps_failing or ledger.has_called_all:
            raise Cancelled
        [fitness] = ledger.fitness_of([solution], self.task.should_stop)
        self._waive()
        if fitness is None:
            raise Cancelled
        return ledger.sign * fitness

    def _waive(self) -> None:
        self.task.deadline.is_waived = self.ledger.count < self._least_calls

    def _take_stock(self) -> None:
        ledger, other = self.ledger, self._other
        self.evaluations = ledger.count
        leader = self._search.leader() if self._search and not other else None
        if leader or ledger.best is not None:
            self.best_solution, self.best_fitness = leader or (ledger.best, ledger.best_fitness)  # type: ignore[assignment]
        if other:
            self.mean_fitness, self.method = other.mean_fitness, other.method
            self.stages = other.stages
            self.hc_steps, self.population = other.hc_steps, other.population
        elif self._search:
            self.method = self._search.found_by

    def terms(self) -> Terms | None:
        """The structure found so far. Ask on the run's own thread."""
        return self._search.terms() if self._search else None

    def contributions(self) -> list[Contribution]:
        planned = self._search.contributions() if self._search else []
        if self._earlier:
            # The search that took over on finding noise was given the earlier one's calls.
            planned = merged([*self._earlier, *(one for one in planned if one.method != "given")])
        return planned + (self._other.contributions() if self._other else [])

    def model(self) -> Model | None:
        return self._other.model() if self._other else None

    def splits(self) -> SplitCounts | None:
        if self._other:
            return self._other.splits()
        terms = self.terms()
        return None if terms is None else splits_of(terms)

    def findings(self) -> Findings:
        return self._search.findings() if self._search else {}
