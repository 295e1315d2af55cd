"""A thread's CPU time, fine-grained even where the system counts it in ticks."""

import threading
import time

# Windows advances a thread's CPU time in steps of 1/64 s.
_TICK = 0.015625
_FINE_STEP = 1e-4
_PROBES = 16


class _ThreadClock(threading.local):
    """Adds up the time between readings: by the wall clock, where the ticks cannot resolve it."""

    def __init__(self) -> None:
        self._cpu, self._wall = time.thread_time(), time.perf_counter()
        self._seconds = 0.0

    def __call__(self) -> float:
        cpu, wall = time.thread_time(), time.perf_counter()
        counted, elapsed = cpu - self._cpu, wall - self._wall
        self._cpu, self._wall = cpu, wall
        has_waited = elapsed > counted + _TICK
        self._seconds += counted if has_waited or _is_fine(cpu) else elapsed
        return self._seconds


def _is_fine(reading: float) -> bool:
    for _ in range(_PROBES):
        if step := time.thread_time() - reading:
            return step < _FINE_STEP
    return False


thread_seconds = _ThreadClock()
