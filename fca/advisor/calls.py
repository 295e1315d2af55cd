"""Calling a continuous function through the one runner: stored, in parallel, and never twice."""

import math
from collections.abc import Iterator
from itertools import dropwhile
from typing import Self

import numpy as np

from fca.advisor.objective import Objective
from solver.calling.callers import Outcome, caller_for
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from solver.store.calls import JournalWriter
from solver.store.workspace import Workspace

_UNDEFINED = "the function returned NaN"


class KeepsFailing(InputError):
    """So many calls in a row have failed that more would be a waste."""


class FunctionCalls:
    """With a workspace each call is stored as it returns, and stored calls are used again.

    A search is decided by its seed, so running it again replays its calls and then goes on.
    """

    def __init__(
        self,
        objective: Objective,
        progress: Progress,
        workspace: Workspace | None = None,
        workers: int = 1,
        seed: int = 0,
        noisy: bool = False,
    ) -> None:
        self.workers = workers
        self.reused = self.failures = 0
        self.last_failure: Outcome | None = None
        self._name, self._should_stop = objective.name, progress.should_stop
        self._store = workspace and workspace.calls
        self._facts = {"box": [objective.lower.tolist(), objective.upper.tolist()], "seed": seed}
        self._journal: JournalWriter | None = None
        self._stored: dict[bytes, Outcome] = {}
        self._remembers = bool(workspace) and not noisy
        self._caller = caller_for(objective.function, workers, progress.should_stop)
        try:
            if self._remembers:
                self._recall()
        except BaseException:
            self._caller.close()
            raise

    @property
    def identity(self) -> str:
        return self._caller.identity

    def values(self, points: np.ndarray) -> Iterator[tuple[int, float]]:
        """Each point's index and value, in order; a failed or undefined one is infinite.

        Before `Cancelled` or `KeepsFailing` is raised, every finished call is handed over.
        """
        ready: dict[int, Outcome] = {}
        if self._stored:
            found = (self._stored.get(point.tobytes()) for point in points)
            ready = {index: outcome for index, outcome in enumerate(found) if outcome}
        recalled = set(ready)
        wanted = [index for index in range(len(points)) if index not in ready]
        arriving = self._caller.outcomes(points[wanted] if ready else points, self._should_stop)
        try:
            for index in range(len(points)):
                while index not in ready:
                    at, outcome = next(arriving)
                    ready[wanted[at]] = outcome
                    self._keep(points[wanted[at]], outcome)
                self.reused += index in recalled
                yield index, self._value(ready.pop(index))
        except (Cancelled, KeepsFailing):
            yield from ((index, self._value(ready[index])) for index in sorted(ready))
            raise

    def error(self, cause: str) -> InputError:
        """An error of the function's, with its last failure."""
        last = f"; the last failed with {self.last_failure.cause}" if self.last_failure else ""
        return KeepsFailing(f"the function {cause}{last}", self._name)

    def _keep(self, point: np.ndarray, outcome: Outcome) -> None:
        if self._store:
            self._journal = self._journal or self._store.begin(self._caller, self._facts)
            self._journal.add(point, outcome)
        if self._remembers:
            self._stored[point.tobytes()] = outcome
        if _has_failed(outcome) and self._caller.keeps_failing:
            self.last_failure = outcome
            raise self.error("failed in too many calls in a row")

    def _value(self, outcome: Outcome) -> float:
        if _has_failed(outcome):
            self.failures, self.last_failure = self.failures + 1, outcome
        return outcome.value if math.isfinite(outcome.value) else math.inf

    def _recall(self) -> None:
        assert self._store
        for journal in reversed(self._store.journals(self.identity)):
            if journal.facts == self._facts:
                # The failures that ended a run are tried again: their cause may have passed.
                newest_first = reversed(self._store.of_journal(journal.id))
                calls = dropwhile(lambda call: _has_failed(call.outcome), newest_first)
                self._stored |= {call.point.tobytes(): call.outcome for call in calls}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._caller.close()
        if self._journal:
            self._journal.finish()


def _has_failed(outcome: Outcome) -> bool:
    """NaN only says that the function is undefined there."""
    return bool(outcome.failure) and not outcome.cause.endswith(_UNDEFINED)
