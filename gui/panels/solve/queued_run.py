"""One run of this session, from its request to its result."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gui.panels.methods import outcome_words
from gui.panels.solve.recorder import Recorder
from solver.operations.answers import StoredAnswer
from solver.operations.solving import RunRequest
from solver.operations.what_if import with_all_variables
from solver.problems.problem import AnyProblem
from solver.search.algorithms import Algorithm, method_name
from solver.search.result import TRACE, Result, Stage
from solver.search.settings import Settings


@dataclass(eq=False)
class QueuedRun:
    problem: AnyProblem
    request: RunRequest
    # In the workspace; a run that has one before it starts is a replay.
    stored_id: int | None = None
    state: Literal["queued", "running", "done", "failed"] = "queued"
    recorder: Recorder | None = None
    result: Result | None = None
    error: str = ""
    # By the wall clock.
    started: float = math.inf
    # It was to use a series' bias, which did not exist yet or did not fit.
    lacked_bias: bool = False
    # Its series was not picked for it, so it gets another if that is of unrelated problems.
    may_leave_series: bool = False
    # The earlier answer that it starts from.
    origin: StoredAnswer | None = None
    # The advisor's choices so far, while it runs.
    stages: Sequence[Stage] = ()

    @property
    def settings(self) -> Settings:
        return self.request.settings

    @property
    def algorithm(self) -> Algorithm:
        return self.request.algorithm(self.problem)

    @property
    def method(self) -> str:
        warm = ", warm start" if self.settings.start else ""
        request = self.request.without_bias() if self.lacked_bias else self.request
        return method_name(request.method(self.problem)) + warm

    @property
    def title(self) -> str:
        number = self.state.capitalize() if self.stored_id is None else f"Run {self.stored_id}"
        return f"{number}: {self.method} on {self.problem.name}"

    @property
    def outcome(self) -> str:
        return outcome_words(self.result) if self.result and self.state == "done" else self.state

    @property
    def has_bias(self) -> bool:
        return self.request.bias is not None and not self.lacked_bias

    @property
    def side(self) -> str:
        """What tells it from its twin."""
        return "With the bias" if self.has_bias else "Without a bias"

    @property
    def is_unbiased(self) -> bool:
        return not (self.has_bias or self.settings.max_distance)

    @property
    def answer(self) -> StoredAnswer | None:
        if not (result := self.result):
            return None
        problem, result = with_all_variables(self.problem, result)
        return StoredAnswer(self.stored_id, problem, result.solution, result.best)

    @property
    def failed_calls(self) -> int:
        if self.result and self.result.calls:
            return len(self.result.calls.failures)
        return len(self.recorder.failures) if self.recorder else 0

    def trace(self) -> np.ndarray:
        if self.result:
            return self.result.trace
        return self.recorder.trace() if self.recorder else np.zeros(0, TRACE)

    def figure(self, name: str) -> float | None:
        """The best, bound, violations, cpu_seconds or evaluations: so far, or at the end."""
        return getattr(self.result or (self.recorder and self.recorder.latest), name, None)
