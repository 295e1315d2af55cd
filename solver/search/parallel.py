"""One run as several searches, a thread each, that pass on what they find.

A search reads what the others had found by a little less counted work than its own, and waits for
any that is not that far yet. So the seed alone decides a parallel run too, and a replay repeats it.
"""

import math
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts
from solver.problems.problem import AnyProblem
from solver.runtime.clock import work_time
from solver.runtime.progress import Cancelled, Progress
from solver.search.algorithms import ALGORITHMS
from solver.search.deadline import Deadline
from solver.search.model import Model
from solver.search.optimiser import Optimiser, Task
from solver.search.result import Conflict, Result
from solver.search.scheduler import Contribution
from solver.search.settings import MAX_SEED

# Far enough apart that repeated runs, whose seeds count up, share no search.
_SEED_STEP = 2**32
# The share of its work by which a search may be ahead of the news, so that it seldom waits.
_LAG = 0.1
# In nanoseconds: at least about a step, and so little that news is still fresh.
_LEAST_LAG = 2e6
_MOST_LAG = 2e8
# How soon a waiting search notices that the run was stopped.
_POLL_SECONDS = 0.02


class _Find(NamedTuple):
    work: float
    solution: np.ndarray
    method: str
    proved: bool


@dataclass
class _Post:
    """What one search tells the others."""

    # Infinite once it will find no more.
    work: float = 0.0
    best_fitness: float = -math.inf
    was_cut_short: bool = False
    # Its finds that each search has yet to read.
    unread: list[deque[_Find]] = field(default_factory=list)


class Crew(Optimiser):
    """The first search runs on the caller's thread, and is the one that is shown."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        count = task.settings.searches
        self._posts = [_Post(unread=[deque() for _ in range(count)]) for _ in range(count)]
        self._news, self._helping = threading.Condition(), Progress()
        self._first = ALGORITHMS[task.settings.algorithm].start(task)
        self._threads = [threading.Thread(target=self._help, args=[n]) for n in range(1, count)]
        self._costs: list[tuple[float, int, int]] = []
        self._errors: list[BaseException] = []
        self._idle_work = 0.0

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._helping.cancel()
        with self._news:
            self._news.notify_all()
        for thread in self._threads:
            thread.join()

    def step(self) -> None:
        first, is_first_step = self._first, self.best_fitness == -math.inf
        if first.finished:
            self._idle_work += _LEAST_LAG
        else:
            first.step()
        work = first.work + self._idle_work
        self._post(0, first, work)
        if not (is_first_step or first.proved or first.best_fitness >= self.task.goal):
            self._read(0, first, work)
        for name in _SHOWN:
            setattr(self, name, getattr(first, name))
        if first.finished:
            self.finished = all(
                post.work == math.inf and not post.unread[0] for post in self._posts[1:]
            )

    def with_all_costs(self, result: Result) -> Result:
        """Once the helpers have ended. They were spending too, all along the way."""
        names = "cpu_seconds", "evaluations", "hc_steps"
        own = [getattr(result, name) for name in names]
        totals: dict[str, Any] = dict(
            zip(names, map(sum, zip(own, *self._costs, strict=True)), strict=True)
        )
        trace = result.trace.copy()
        for name in names[:2]:
            trace[name] = trace[name] / (getattr(result, name) or 1) * totals[name]
        return replace(result, trace=trace, **totals)

    def close(self) -> bool:
        return self._first.close()

    def contributions(self) -> list[Contribution]:
        """The first search's, in which the others' finds count for the methods that made them."""
        return self._first.contributions()

    def conflict(self) -> Conflict:
        return self._first.conflict()

    def model(self) -> Model | None:
        return self._first.model()

    def splits(self) -> SplitCounts | None:
        return self._first.splits()

    def findings(self) -> Findings:
        return self._first.findings()

    def _help(self, number: int) -> None:
        started, task, post = work_time(), self.task, self._posts[number]
        seed = (task.settings.seed + number * _SEED_STEP) % MAX_SEED
        task = replace(
            task,
            settings=replace(task.settings, seed=seed),
            progress=self._helping,
            deadline=Deadline(task.problem, task.settings.time_limit),
            is_helper=True,
        )
        try:
            search = ALGORITHMS[task.settings.algorithm].start(task)
            with suppress(Cancelled):
                self._search(number, search)
            search.close()
            self._costs.append((work_time() - started, search.evaluations, search.hc_steps))
        except BaseException as error:
            self._errors.append(error)
        finally:
            with self._news:
                post.was_cut_short = post.work < math.inf
                self._news.notify_all()

    def _search(self, number: int, search: Optimiser) -> None:
        while not search.task.should_stop():
            search.step()
            self._post(number, search, search.work)
            if search.finished or search.proved:
                return self._post(number, search, math.inf)
            self._read(number, search, search.work)
        return None

    def _post(self, number: int, search: Optimiser, work: float) -> None:
        post = self._posts[number]
        with self._news:
            if work < math.inf and (search.best_fitness > post.best_fitness or search.proved):
                post.best_fitness = search.best_fitness
                find = _Find(work, search.best_solution, search.method, search.proved)
                for reader, unread in enumerate(post.unread):
                    unread.extend([find] * (reader != number))
            post.work = work
            self._news.notify_all()

    def _read(self, number: int, search: Optimiser, work: float) -> None:
        """Raises Cancelled if the run ends before the others are far enough."""
        horizon, finds = work - min(max(_LAG * work, _LEAST_LAG), _MOST_LAG), []
        with self._news:
            for post in self._posts:
                while post.work < horizon:
                    if self._errors:
                        raise self._errors[0]
                    if post.was_cut_short and not number:
                        self.ending = "time limit"
                    if post.was_cut_short or search.task.progress.cancelled:
                        raise Cancelled
                    self._news.wait(_POLL_SECONDS)
                unread, latest = post.unread[number], []
                while unread and unread[0].work < horizon:
                    latest = [unread.popleft()]
                finds += latest
        for find in finds:
            search.take(find.solution, find.method, find.proved)


_SHOWN = (
    "best_solution",
    "best_fitness",
    "mean_fitness",
    "method",
    "evaluations",
    "hc_steps",
    "population",
    "proved",
    "ending",
    "bound",
    "estimated_bound",
)


def merit(problem: AnyProblem, result: Result) -> tuple[int, float, bool]:
    """Greater for the better of two results."""
    value = -math.inf if result.best is None else problem.sign * result.best
    return -result.violations, value, result.reached
