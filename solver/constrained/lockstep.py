"""Making steps of HiGHS's MIP solver, which can only call back, and may not do so for minutes.

It runs in another process, but only while its owner waits, like a coroutine. A thread could not be
ended while HiGHS is silent, and would crash the interpreter's exit.
"""

import atexit
import pickle
import subprocess
import sys
from collections.abc import Callable, Generator
from contextlib import suppress

import numpy as np

from solver.constrained import highs_server
from solver.constrained.highs_server import Job, Report
from solver.runtime.clock import count_as_own

# The reports that a server may take to give up a job; killing it costs the next job a new start.
_MOST_PARTING_REPORTS = 3
_LOST = (OSError, EOFError, pickle.UnpicklingError)


class _Server:
    def __init__(self) -> None:
        # With -P, no file in the working folder or beside the script is imported.
        command = [sys.executable, "-P", highs_server.__file__]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        self.state = "ended"

    def send(self, message: object) -> None:
        assert self.process.stdin
        self.state = "busy"
        pickle.dump(message, self.process.stdin)
        self.process.stdin.flush()

    def receive(self) -> Report:
        assert self.process.stdout
        report = Report(*pickle.load(self.process.stdout))
        self.state = report.state
        return report

    def release(self) -> None:
        """Keep it for the next job if it soon gives up this one."""
        if self.state == "paused":
            with suppress(*_LOST):
                self.send(False)
                any(self.receive().state == "ended" for _ in range(_MOST_PARTING_REPORTS))
        if self.state == "ended":
            _idle.append(self)
        else:
            self.kill()

    def kill(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


_idle: list[_Server] = []


def pauses(
    job: Job, should_stop: Callable[[], bool], news: Callable[[], np.ndarray | None] = lambda: None
) -> Generator[Report, None, None]:
    """A report at each pause and at the end. If HiGHS crashes, they just end.

    `news` gives a valid solution that HiGHS has not yet been told of, if there is one.
    """
    server, counted = _free_server(), 0.0
    try:
        with suppress(*_LOST):
            server.send(tuple(job))
            while server.state != "ended":
                report = server.receive()
                count_as_own(report.seconds - counted)
                counted = report.seconds
                if report.state != "busy":
                    yield report
                elif should_stop():
                    return
                if report.state == "paused":
                    server.send(True if (solution := news()) is None else solution)
    finally:
        server.release()


def _free_server() -> _Server:
    with suppress(IndexError):
        # One that has died, or that a fork inherited, is of no use.
        while (server := _idle.pop()).process.poll() is not None:
            server.kill()
        return server
    return _Server()


@atexit.register
def _dismiss() -> None:
    while _idle:
        _idle.pop().kill()
