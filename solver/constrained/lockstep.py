"""Making steps of a long native call, which can only call back."""

import atexit
import threading
from collections.abc import Callable
from typing import Self

from solver.runtime.clock import count_as_own
from solver.runtime.cpu import thread_seconds

_POLL_SECONDS = 0.2
_EXIT_SECONDS = 0.4


class Lockstep:
    """Runs a call on a thread of its own, but only while its owner waits, like a coroutine."""

    def __init__(self, call: Callable[[], object], hurry: Callable[[], object]) -> None:
        """`hurry` asks the call, from the owner's thread, to end even if it does not call back."""
        self._hurry = hurry
        self.has_ended = self.is_abandoned = False
        self._may_run, self._has_paused = threading.Semaphore(0), threading.Semaphore(0)
        self._spent = self._counted = 0.0
        self._thread = threading.Thread(target=self._run, args=[call], daemon=True)

    def __enter__(self) -> Self:
        atexit.register(self._wind_down)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.is_abandoned = True
        self._hurry()
        self._may_run.release()

    def advance(self, should_stop: Callable[[], bool]) -> bool:
        """Let the call go on to its next pause; False if told to stop before that."""
        self._may_run.release()
        while not self._has_paused.acquire(timeout=_POLL_SECONDS):
            # Another thread's CPU time cannot be read everywhere, so the wait stands in for it.
            self._count(self._counted + _POLL_SECONDS)
            if should_stop():
                return False
        self._count(self._spent)
        return True

    def pause(self) -> bool:
        """For the call's callback: hand back to the owner, and say whether to go on."""
        if not self.is_abandoned:
            self._spent = thread_seconds()
            self._has_paused.release()
            self._may_run.acquire()
        return not self.is_abandoned

    def _count(self, seconds: float) -> None:
        count_as_own(seconds - self._counted)
        self._counted = seconds

    def _run(self, call: Callable[[], object]) -> None:
        try:
            self._may_run.acquire()
            if not self.is_abandoned:
                call()
        finally:
            self._spent, self.has_ended = thread_seconds(), True
            self._has_paused.release()
            atexit.unregister(self._wind_down)

    def _wind_down(self) -> None:
        """Native code should not outlive the interpreter."""
        self.__exit__()
        self._thread.join(_EXIT_SECONDS)
