"""The CPU time of a job's own work."""

import threading
import time

from numba.core import event


class _Compiling(event.Listener, threading.local):
    """Per thread, the CPU time spent compiling or loading kernels."""

    seconds = 0.0
    _depth = 0

    def on_start(self, _event: event.Event) -> None:
        if not self._depth:
            self._started = time.thread_time()
        self._depth += 1

    def on_end(self, _event: event.Event) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds += time.thread_time() - self._started


_compiling = _Compiling()
event.register("numba:compiler_lock", _compiling)


def work_time() -> float:
    """This thread's CPU seconds, less those spent compiling or loading kernels."""
    return time.thread_time() - _compiling.seconds
