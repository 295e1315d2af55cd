"""The time of a job's own work."""

import gc
import pkgutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from solver.runtime.cpu import thread_seconds

_FULL_COLLECTION = 2


class _Overhead(threading.local):
    """Per thread, the time spent on imports, on getting kernels, and in full collections.

    A full garbage collection looks through all that start-up has loaded. It outlasts most runs,
    and falls on one of them by chance.
    """

    seconds = wall_seconds = 0.0
    _depth = 0

    def begin(self) -> None:
        if not self._depth:
            self._started = thread_seconds(), time.monotonic()
        self._depth += 1

    def end(self) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds += thread_seconds() - self._started[0]
            self.wall_seconds += time.monotonic() - self._started[1]

    def on_collection(self, phase: str, facts: dict[str, int]) -> None:
        if facts["generation"] == _FULL_COLLECTION:
            (self.begin if phase == "start" else self.end)()


_overhead = _Overhead()
gc.callbacks.append(_overhead.on_collection)


@contextmanager
def start_up() -> Iterator[None]:
    """What happens inside, such as a late import, is not the job's own work."""
    _overhead.begin()
    try:
        yield
    finally:
        _overhead.end()


def imported(name: str) -> Any:
    """What "module:name" stands for, at no cost to the job."""
    with start_up():
        return pkgutil.resolve_name(name)


def count_as_own(seconds: float) -> None:
    """Add the CPU time that another thread spent on this thread's job."""
    _overhead.seconds -= seconds


def work_time() -> float:
    """This thread's CPU seconds, less the overhead of compilation and start-up."""
    return thread_seconds() - _overhead.seconds


def wall_time() -> float:
    """Seconds by the wall clock, less this thread's overhead."""
    return time.monotonic() - _overhead.wall_seconds
