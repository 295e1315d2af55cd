"""HiGHS's MIP solver as a process of its own, which `lockstep.py` starts and talks to.

It is run by its path and imports nothing of ours, so messages are pickled as plain tuples.
"""

import os
import pickle
import re
import signal
import sys
import threading
import time
from typing import Any, Literal, NamedTuple

import highspy
import numpy as np

# How often it reports its CPU time while HiGHS does not call back: a limit is overrun by no more.
_BEAT_SECONDS = 0.02
# The nanoseconds after which HiGHS pauses at its next callback.
_STEP_WORK = 5e6
_OPTIONS = {"output_flag": False, "mip_rel_gap": 0.0, "infinite_cost": np.inf}
# Only its log tells how many pivots HiGHS has made. Every line is asked for, so no clock decides.
_LOGGING = {"log_to_console": False, "output_flag": True, "mip_min_logging_interval": 0.0}
# Once another method's solution is within this share of the bound, the proof is quicker without
_NEAR_GAP = 0.05
# these, which come back after so many nanoseconds.
_SPARED = (
    *(f"mip_heuristic_run_{name}" for name in ("rins", "rens", "root_reduced_cost")),
    "mip_allow_restart",
)
_MOST_SPARING_WORK = 2e9
_PIVOTS_LOGGED = re.compile(r"([\d.]+)%.* (\d+)([km]?) +[\d.]+s$")
_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6}
_Status = highspy.HighsModelStatus


class Job(NamedTuple):
    """Minimise `prices · x + offset`."""

    prices: np.ndarray
    offset: float
    # Lower and upper bounds, and which are integers.
    columns: tuple[np.ndarray, ...]
    # Lower and upper bounds; then where each row starts, and the entries' columns and coefficients.
    rows: tuple[np.ndarray, ...]
    start: np.ndarray | None
    options: dict[str, Any]
    # The work of a callback at the root, of one after it, and of a pivot.
    work: tuple[float, float, float]
    # Other methods look for solutions too, and tell it of them.
    is_aided: bool = False


class Report(NamedTuple):
    # When paused, it waits to be told whether to go on, or for a solution to go on with. When
    # ended, it waits for the next job.
    state: Literal["busy", "paused", "ended"]
    # The process's CPU time since the job began.
    seconds: float
    # Since the last pause.
    work: float = 0.0
    solution: np.ndarray | None = None
    # In floating point; infinite if HiGHS holds that no solution is valid.
    lower: float = -np.inf
    # The share of its tree that it has closed.
    explored: float = 0.0
    # Or else infeasible.
    is_unbounded: bool = False


class _Server:
    def __init__(self) -> None:
        self._replies = os.fdopen(os.dup(1), "wb")
        # What HiGHS prints must not come between the replies.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        self._is_busy, self._sending = threading.Event(), threading.Lock()
        self._began = self._work = self._explored = 0.0
        self._solution: np.ndarray | None = None

    def serve(self) -> None:
        threading.Thread(target=self._beat, daemon=True).start()
        while True:
            self._solve(Job(*self._receive()))

    def _solve(self, job: Job) -> None:
        highs, goes_on, news = loaded(job), True, list[np.ndarray]()

        (root_work, node_work, pivot_work), pivots = job.work, 0.0
        known, work, is_sparing, self._explored = job.start, 0.0, False, 0.0

        def spare(lower: float) -> None:
            nonlocal is_sparing
            if job.is_aided and known is not None:
                cost = float((job.prices * known).sum()) + job.offset
                is_near = cost - lower <= _NEAR_GAP * abs(cost) and work < _MOST_SPARING_WORK
                if is_near != is_sparing:
                    is_sparing = is_near
                    for name in _SPARED:
                        highs.setOptionValue(name, not is_sparing)

        def on_log(event: Any) -> None:
            nonlocal pivots
            if found := _PIVOTS_LOGGED.search(event.message):
                before, pivots = pivots, max(pivots, int(found[2]) * _MULTIPLES[found[3]])
                self._explored = float(found[1]) / 100
                self._work += pivot_work * (pivots - before)

        def on_solution(event: Any) -> None:
            self._solution = np.array(event.data_out.mip_solution)

        def on_progress(event: Any) -> None:
            nonlocal goes_on, known, work
            self._work += node_work if event.data_out.mip_node_count else root_work
            if goes_on and (self._solution is not None or self._work > _STEP_WORK):
                work += self._work
                self._hand_back("paused", event.data_out.mip_dual_bound, self._explored)
                message = self._receive()
                goes_on = message is not False
                if isinstance(message, np.ndarray):
                    news[:] = [known := message]
            spare(event.data_out.mip_dual_bound)
            event.interrupt(not goes_on)

        def on_asking(event: Any) -> None:
            # At the root, HiGHS's own heuristics often do better without another's solution.
            if news and (is_sparing or event.data_out.mip_node_count):
                event.data_in.setSolution(news.pop())

        highs.cbMipImprovingSolution.subscribe(on_solution)
        highs.cbMipInterrupt.subscribe(on_progress)
        highs.cbMipUserSolution.subscribe(on_asking)
        highs.cbLogging.subscribe(on_log)
        # Threads are set only here: a process that has used another number refuses to run.
        for name, value in (_LOGGING | {"threads": 1}).items():
            highs.setOptionValue(name, value)
        highs.run()
        status, info = highs.getModelStatus(), highs.getInfo()
        lower = np.inf if status == _Status.kInfeasible else -np.inf
        if status == _Status.kOptimal:
            self._solution = np.array(highs.getSolution().col_value)
            lower = info.mip_dual_bound if job.columns[2].any() else info.objective_function_value
        is_unbounded = status in (_Status.kUnbounded, _Status.kUnboundedOrInfeasible)
        self._hand_back("ended", lower, 1.0, is_unbounded)

    def _hand_back(self, state: str, *facts: object) -> None:
        with self._sending:
            self._is_busy.clear()
            self._send(state, self._work, self._solution, *facts)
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


def loaded(job: Job, relaxed: bool = False) -> highspy.Highs:
    highs, size = highspy.Highs(), len(job.prices)
    for name, value in (_OPTIONS | job.options).items():
        highs.setOptionValue(name, value)
    every, (lower, upper, is_integer) = np.arange(size, dtype=np.int32), job.columns
    highs.addVars(size, lower, upper)
    if is_integer.any() and not relaxed:
        highs.changeColsIntegrality(size, every, is_integer.astype(np.uint8))
    highs.changeColsCost(size, every, job.prices)
    highs.changeObjectiveOffset(job.offset)
    lower, upper, starts, columns, coefficients = job.rows
    highs.addRows(len(lower), lower, upper, len(columns), starts, columns, coefficients)
    if job.start is not None:
        start = highspy.HighsSolution()
        start.col_value = job.start
        highs.setSolution(start)
    return highs


if __name__ == "__main__":
    # Ctrl-C is for the owner, whose end closes the pipes and so ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _Server().serve()
