"""When a run's time is up."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from solver.problems.problem import AnyProblem
from solver.runtime.clock import wall_time, work_time


class Deadline:
    """Counts from when it is made. Ask it only on the run's own thread, whose CPU time it reads."""

    def __init__(self, problem: AnyProblem | None = None, seconds: float | None = None) -> None:
        # A user's function may do its work in other processes, so it is limited by the wall clock.
        self._clock = wall_time if problem and problem.counts_calls else work_time
        self._end = self._clock() + (seconds or math.inf)
        # While set, the time is not up.
        self.is_waived = False

    def has_passed(self) -> bool:
        return not self.is_waived and self._clock() >= self._end

    @contextmanager
    def held(self) -> Iterator[None]:
        """Time spent inside does not count, as when the run is paused."""
        since = self._clock()
        yield
        self._end += self._clock() - since
