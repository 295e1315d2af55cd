"""The CPU time of a job's own work."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event

from solver.runtime.cpu import thread_seconds

_FULL_COLLECTION = 2


class _Overhead(event.Listener, threading.local):
    """Per thread, the CPU time spent compiling or loading kernels, and in full collections.

    A full garbage collection looks through all that start-up has loaded. It outlasts most runs,
    and falls on one of them by chance.
    """

    seconds = 0.0
    _depth = 0

    def on_start(self, _event: event.Event | None = None) -> None:
        if not self._depth:
            self._started = thread_seconds()
        self._depth += 1

    def on_end(self, _event: event.Event | None = None) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds += thread_seconds() - self._started

    def on_collection(self, phase: str, facts: dict[str, int]) -> None:
        if facts["generation"] == _FULL_COLLECTION:
            (self.on_start if phase == "start" else self.on_end)()


_overhead = _Overhead()
event.register("numba:compiler_lock", _overhead)
gc.callbacks.append(_overhead.on_collection)


@contextmanager
def start_up() -> Iterator[None]:
    """What happens inside, such as a late import, is not the job's own work."""
    _overhead.on_start()
    try:
        yield
    finally:
        _overhead.on_end()


def count_as_own(seconds: float) -> None:
    """Add the CPU time that another thread spent on this thread's job."""
    _overhead.seconds -= seconds


def work_time() -> float:
    """This thread's CPU seconds, less the overhead of compilation and start-up."""
    return thread_seconds() - _overhead.seconds
