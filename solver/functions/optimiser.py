"""Any algorithm on a user's function, with every call going through the run's ledger."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np

from solver.calling.callers import FileFunction, caller_for
from solver.calling.ledger import Ledger
from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts
from solver.functions.archive import bits_of, point_of
from solver.functions.models import load_kernels
from solver.functions.planner import Planner
from solver.functions.surrogate import leader_of, planner_for, splits_of
from solver.problems.problem import BlackBox
from solver.problems.walsh import Terms
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled
from solver.search.algorithms import ALGORITHMS
from solver.search.model import Model
from solver.search.optimiser import Optimiser, Task
from solver.search.result import Point

# With no budget given, the default time limit waits for this many calls.
LEAST_CALLS, LEAST_CALLS_A_VARIABLE = 200, 20
_METHODS = {
    "probe": "probing",
    "model": "model",
    "recall": "model",
    "trend": "regression",
    "contest": "regression",
    "start": "start",
    "random": "sampling",
}


@contextmanager
def optimiser_on_function(task: Task, ledger: Ledger | None) -> Iterator["FunctionOptimiser"]:
    assert isinstance(task.problem, BlackBox)
    with ExitStack() as held:
        if not ledger:
            with task.deadline.held():
                caller = caller_for(
                    task.problem.function, task.settings.workers, task.progress.should_stop
                )
            ledger = Ledger(held.enter_context(caller))
        yield FunctionOptimiser(task, ledger)


class FunctionOptimiser(Optimiser):
    """A step of the surrogate search is one call for each worker.

    Another algorithm sees a function that answers from the ledger. Where it needs distances
    between variables and has none, the surrogate search finds the structure first.
    """

    def __init__(self, task: Task, ledger: Ledger | None = None) -> None:
        super().__init__(task)
        problem, settings = task.problem, task.settings
        assert isinstance(problem, BlackBox)
        algorithm = ALGORITHMS[settings.algorithm]
        if cause := algorithm.refusal(problem):
            raise InputError(cause, problem.name)
        self._problem = problem
        self.ledger = ledger = ledger or Ledger(caller_for(problem.function))
        ledger.sign, ledger.noisy = problem.sign, problem.noisy
        ledger.budget = settings.max_calls or math.inf
        # A call in our own process cannot be abandoned, so there is always a first.
        self._least_calls = int(not isinstance(problem.function, FileFunction))
        if settings.has_default_limit:
            self._least_calls = max(LEAST_CALLS, LEAST_CALLS_A_VARIABLE * problem.size)
        self._waive()
        self._is_surrogate = algorithm.name == "surrogate"
        self._planner: Planner | None = None
        self._other: Optimiser | None = None
        is_by_pair = task.bias and task.bias.splits.scheme.categories == "pair"
        needs_distances = settings.max_distance or (settings.kappa and not is_by_pair)
        has_distances = len(problem.subsets) or problem.distances is not None
        if self._is_surrogate or (needs_distances and not has_distances):
            with task.deadline.held():
                load_kernels()
            self._planner = planner_for(task)
        else:
            self._hand_over(problem)

    def step(self) -> None:
        ledger, is_cut_short = self.ledger, False
        try:
            if self._other:
                self._other.step()
            elif self._planner:
                self._plan(self._planner)
        except Cancelled:
            is_cut_short = True
        is_converged = self._other.finished if self._other else self._has_converged()
        if ledger.caller.keeps_failing:
            self.ending = "failures"
        elif ledger.covers(self._problem.size) or (is_converged and not ledger.is_retracing):
            self.ending = "converged"
        elif ledger.is_spent:
            self.ending = "budget"
        elif is_cut_short and not self.task.should_stop():
            self.ending = "stopped"
        self._take_stock()

    def report(self, point: Point) -> None:
        ledger, task = self.ledger, self.task
        best = "" if math.isnan(point.best) else f", best {point.best:.6g}"
        failed = f", {len(ledger.failures):,} failed" if ledger.failures else ""
        message = f"{self._problem.name or 'Solving'}: {ledger.count:,} calls{failed}{best}"
        task.progress.report(message, ledger.count, task.settings.max_calls)

    def close(self) -> bool:
        """A run that ends while it retraces stored calls still has their best."""
        was_retracing = self.ledger.is_retracing
        self.ledger.take_in_stored()
        self._tell_unasked()
        self._take_stock()
        if not self.ledger.count and self.task.deadline.has_passed():
            raise InputError("no call returned within the time limit", self._problem.name)
        self.ledger.check_some_success(self._problem.name)
        return was_retracing

    def _plan(self, planner: Planner) -> None:
        points = planner.ask(self.task.settings.workers)
        solutions = [bits_of(point, self._problem.size) for point in points]
        answers = self.ledger.fitness_of(solutions, self.task.should_stop)
        for point, fitness in zip(points, answers, strict=True):
            if fitness is not None:
                planner.tell(point, fitness)
                self.mean_fitness = fitness
        self._tell_unasked()
        self._waive()
        if not self._is_surrogate and planner.strategy.knows_structure:
            subsets = list(terms.subsets()) if (terms := self.terms()) else []
            self._hand_over(replace(self._problem, subsets=subsets or [[0]]))

    def _has_converged(self) -> bool:
        # A target that is not met shows that the model lacks something.
        has_target = self.task.settings.target is not None
        return bool(self._planner and self._planner.strategy.has_converged) and not has_target

    def _tell_unasked(self) -> None:
        for solution, fitness in self.ledger.unasked if self._planner else ():
            assert self._planner
            self._planner.tell(point_of(solution), fitness)
        self.ledger.unasked.clear()

    def _hand_over(self, problem: BlackBox) -> None:
        task = replace(self.task, problem=replace(problem, function=self._value))
        self._other = ALGORITHMS[task.settings.algorithm].start(task)

    def _value(self, solution: np.ndarray) -> float:
        ledger = self.ledger
        if ledger.caller.keeps_failing or ledger.covers(len(solution)):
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
        leader = leader_of(self._planner) if self._planner and not other else None
        if leader or ledger.best is not None:
            self.best_solution, self.best_fitness = leader or (ledger.best, ledger.best_fitness)  # type: ignore[assignment]
        if other:
            self.mean_fitness, self.method = other.mean_fitness, other.method
            self.hc_steps, self.population = other.hc_steps, other.population
        elif self._planner:
            self.method = _METHODS.get(self._planner.method, "local search")

    def terms(self) -> Terms | None:
        """The structure found so far. Ask on the run's own thread."""
        return self._planner.strategy.terms() if self._planner else None

    def model(self) -> Model | None:
        return self._other.model() if self._other else None

    def splits(self) -> SplitCounts | None:
        if self._other:
            return self._other.splits()
        terms = self.terms()
        return None if terms is None else splits_of(terms)

    def findings(self) -> Findings:
        terms = self.terms()
        return {} if terms is None else {"terms": terms.arrays()}
