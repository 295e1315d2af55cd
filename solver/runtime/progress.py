"""The handle through which a job reports progress and is paused or cancelled."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


class Cancelled(Exception):
    """The job was cancelled, and has no partial result to give."""


@dataclass(frozen=True)
class Report:
    message: str
    done: float = 0
    total: float | None = None


class Progress:
    """Shared by a job's thread and whoever watches it; `Progress()` is silent.

    Parameters:
        listener: gets a `Report` as the job goes on.
        interval: the least time between reports, in seconds.

    Example:
        >>> progress = Progress(print)
        >>> threading.Timer(2, progress.cancel).start()
        >>> solve(problem, progress=progress)
    """

    def __init__(
        self, listener: Callable[[Report], None] | None = None, interval: float = 0.1
    ) -> None:
        self._listener = listener
        self._interval = interval
        self._next_report = 0.0
        self._running = threading.Event()
        self._running.set()
        # Kernels cannot call back, so they poll this with `solver.runtime.kernel.is_raised`.
        self.cancel_flag = np.zeros(1, np.uint8)

    def report(self, message: str, done: float = 0, total: float | None = None) -> None:
        """Tell the listener, at most once an interval unless the work is complete."""
        now = time.monotonic()
        if self._listener and (now >= self._next_report or done == total):
            self._next_report = now + self._interval
            self._listener(Report(message, done, total))

    def silent(self) -> "Progress":
        """A handle for a part of this job: it pauses and cancels with it, but reports nothing."""
        part = Progress()
        part._running = self._running
        part.cancel_flag = self.cancel_flag
        return part

    def cancel(self) -> None:
        self.cancel_flag[0] = 1
        self._running.set()

    def pause(self) -> None:
        if not self.cancelled:
            self._running.clear()

    def resume(self) -> None:
        self._running.set()

    @property
    def cancelled(self) -> bool:
        return bool(self.cancel_flag[0])

    @property
    def paused(self) -> bool:
        return not self._running.is_set()

    def should_stop(self) -> bool:
        """Wait out a pause, then say whether the job was cancelled."""
        self._running.wait()
        return self.cancelled

    def check(self) -> None:
        if self.should_stop():
            raise Cancelled
