"""HiGHS's MIP solver as a process of its own, which `lockstep.py` starts and talks to.

It is run by its path and imports nothing of ours, so messages are pickled as plain tuples.
"""

import os
import pickle
import signal
import sys
import threading
import time
from typing import Any, Literal, NamedTuple

import highspy
import numpy as np

# How often it reports its CPU time while HiGHS does not call back: a limit is overrun by no more.
_BEAT_SECONDS = 0.02


class Job(NamedTuple):
    """Minimise `prices · x + offset` over bits, with each row's sum at most its limit."""

    prices: np.ndarray
    offset: float
    starts: np.ndarray
    columns: np.ndarray
    coefficients: np.ndarray
    limits: np.ndarray
    start: np.ndarray | None
    presolves: bool
    # The work between two callbacks, at the root and after it; and the work that makes a step.
    root_work: float
    node_work: float
    step_work: float


class Report(NamedTuple):
    # When paused, it waits to be told whether to go on. When ended, it waits for the next job.
    state: Literal["busy", "paused", "ended"]
    # The process's CPU time since the job began.
    seconds: float
    # Since the last pause.
    work: float = 0.0
    solution: np.ndarray | None = None
    # In floating point; infinite if HiGHS holds that no solution is valid.
    lower: float = -np.inf


class _Server:
    def __init__(self) -> None:
        self._replies = os.fdopen(os.dup(1), "wb")
        # What HiGHS prints must not come between the replies.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        self._is_busy, self._sending = threading.Event(), threading.Lock()
        self._began = self._work = 0.0
        self._solution: np.ndarray | None = None

    def serve(self) -> None:
        threading.Thread(target=self._beat, daemon=True).start()
        while True:
            self._solve(Job(*self._receive()))

    def _solve(self, job: Job) -> None:
        highs, goes_on = _loaded(job), True

        def on_solution(event: Any) -> None:
            self._solution = np.rint(event.data_out.mip_solution).astype(np.uint8)

        def on_progress(event: Any) -> None:
            nonlocal goes_on
            self._work += job.node_work if event.data_out.mip_node_count else job.root_work
            if goes_on and (self._solution is not None or self._work > job.step_work):
                self._hand_back("paused", event.data_out.mip_dual_bound)
                goes_on = self._receive()
            event.interrupt(not goes_on)

        highs.cbMipImprovingSolution.subscribe(on_solution)
        highs.cbMipInterrupt.subscribe(on_progress)
        highs.run()
        status = highs.getModelStatus()
        lower = np.inf if status == highspy.HighsModelStatus.kInfeasible else -np.inf
        if status == highspy.HighsModelStatus.kOptimal:
            self._solution = np.rint(highs.getSolution().col_value).astype(np.uint8)
            lower = highs.getInfo().mip_dual_bound
        self._hand_back("ended", lower)

    def _hand_back(self, state: str, lower: float) -> None:
        with self._sending:
            self._is_busy.clear()
            self._send(state, self._work, self._solution, lower)
        self._work, self._solution = 0.0, None

    def _beat(self) -> None:
        while self._is_busy.wait():
            time.sleep(_BEAT_SECONDS)
            with self._sending:
                if self._is_busy.is_set():
                    self._send("busy")

    def _send(self, state: str, *facts: object) -> None:
        try:
            pickle.dump((state, time.process_time() - self._began, *facts), self._replies)
            self._replies.flush()
        except OSError:
            os._exit(0)

    def _receive(self) -> Any:
        try:
            message = pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            os._exit(0)
        if isinstance(message, tuple):
            self._began = time.process_time()
        self._is_busy.set()
        return message


def _loaded(job: Job) -> highspy.Highs:
    highs, size = highspy.Highs(), len(job.prices)
    options = {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}
    for name, value in (options | {"presolve": "choose" if job.presolves else "off"}).items():
        highs.setOptionValue(name, value)
    every = np.arange(size, dtype=np.int32)
    highs.addVars(size, np.zeros(size), np.ones(size))
    highs.changeColsIntegrality(size, every, np.ones(size, np.uint8))
    highs.changeColsCost(size, every, job.prices)
    highs.changeObjectiveOffset(job.offset)
    rows, entries = len(job.limits), len(job.columns)
    lowest = np.full(rows, -np.inf)
    highs.addRows(rows, lowest, job.limits, entries, job.starts, job.columns, job.coefficients)
    if job.start is not None:
        start = highspy.HighsSolution()
        start.col_value = job.start
        highs.setSolution(start)
    return highs


if __name__ == "__main__":
    # Ctrl-C is for the owner, whose end closes the pipes and so ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _Server().serve()
