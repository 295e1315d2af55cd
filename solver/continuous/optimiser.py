"""A method for reals as an optimiser that steps, pauses and stops like any other.

SciPy's methods only call back, so each runs as a greenlet: a coroutine on the run's own thread.
"""

import pkgutil
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from greenlet import greenlet

from solver.continuous.evaluator import Evaluator, Finished
from solver.continuous.portfolio import RememberingEvaluator, switch
from solver.problems.problem import AnyProblem
from solver.search.optimiser import Optimiser, Task
from solver.search.real_methods import OPTIMISERS, SWITCHING
from solver.search.result import Stage
from solver.search.scheduler import Contribution, Scheduler

MAX_VARIABLES = 1000
# A step ends at a new best, or once the calls have grown by this share: on a cheap function a
# step for each call would cost more than the calls.
_STEP_SHARE = 0.02


def refusal(problem: AnyProblem) -> str | None:
    cause = f"the methods for reals take at most {MAX_VARIABLES:,} variables"
    return cause if problem.size > MAX_VARIABLES else None


class ContinuousOptimiser(Optimiser):
    """Its calls go through the task's ledger, which also holds the best point."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        assert task.ledger
        self._ledger, settings = task.ledger, task.settings
        self._running = settings.algorithm
        self._accounts = Scheduler[str]()
        self._asked = self._asked_at_pause = 0
        self._evaluator: Evaluator | None = None
        self._search = greenlet(self._run)

    def step(self) -> None:
        if self._evaluator:
            self._evaluator.is_noisy = self._ledger.noisy
        self._search.switch()

    def close(self) -> bool:
        if self._search:
            self._search.throw(Finished)
        return False

    def contributions(self) -> list[Contribution]:
        return self._accounts.contributions()

    def _run(self) -> None:
        settings, random = self.task.settings, np.random.default_rng(self.task.settings.seed)
        kind = RememberingEvaluator if settings.algorithm == SWITCHING else Evaluator
        with suppress(Finished), np.errstate(all="ignore"):
            start = self._best_start()
            given = self._values, int(self._ledger.budget), start, settings.workers
            evaluator = self._evaluator = kind(self.task.problem.space, *given)
            evaluator.is_noisy = self._ledger.noisy
            if isinstance(evaluator, RememberingEvaluator):
                budgets = [*self._ledger.earlier_budgets, evaluator.budget]
                favours = {} if start is None else self.task.paid.favours
                switch(evaluator, random, budgets, self.task.adviser, self._begin, favours)
            else:
                pkgutil.resolve_name(OPTIMISERS[self._running].run)(evaluator, random)
            self.finished = True
        if not (self.finished or self.task.should_stop()):
            self.ending = "budget"

    def _best_start(self) -> np.ndarray | None:
        """None if the centre beats what a bias remembers, which is then of other problems."""
        task, space = self.task, self.task.problem.space
        starts: list[np.ndarray | None] = [start.solution.astype(float) for start in task.starts]
        starts += [None] * (task.settings.start is None)
        if len(starts) < 2:
            return starts[0]
        centre = space.unscaled(space.scaled(space.lower) / 2 + space.scaled(space.upper) / 2)
        points = np.array([centre if start is None else start for start in starts])
        return starts[int(np.argmin(list(self._values(points))))]

    def _begin(self, stage: Stage) -> None:
        self.stages.append(stage._replace(evaluations=self._ledger.count))
        self._running = stage.optimiser

    def _values(self, points: np.ndarray) -> Iterator[float]:
        ledger = self._ledger
        together = 1 if self.task.settings.workers == 1 else len(points)
        for first in range(0, len(points), together or 1):
            count, before = ledger.count, ledger.best_fitness
            found = ledger.fitness_of(points[first : first + together], self.task.should_stop)
            self._accounts.charge(self._running, ledger.count - count)
            if has_gained := ledger.best_fitness > before:
                self.method = self._running
                self._accounts.credit(self._running, ledger.best_fitness - before)
            if None in found:
                raise Finished
            self._asked += len(found)
            is_long = self._asked > (1 + _STEP_SHARE) * self._asked_at_pause
            if has_gained or is_long or ledger.caller.keeps_failing:
                self._asked_at_pause, self.mean_fitness = self._asked, found[-1] or 0.0
                self._search.parent.switch()
            yield from (-fitness for fitness in found)  # type: ignore[operator]
