"""The one runner for users' functions, in this process or in processes of their own."""

import math
import re
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cached_property
from pathlib import PurePath
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, Self

import numpy as np

from solver.calling.child import NO_VALUE, account_of, number_from
from solver.calling.files import FileFunction, functions_in
from solver.calling.identity import callable_identity, digest_of, file_stamp, is_older
from solver.calling.process import FunctionProcess
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled

__all__ = ["Call", "Caller", "FileFunction", "Outcome", "UserFunction", "caller_for"]

UserFunction = Callable[[Any], Any] | FileFunction
# What a function is given: an array, or its values by name.
Argument = np.ndarray | dict[Any, Any]
Arguments = Sequence[Argument] | np.ndarray
ShouldStop = Callable[[], bool]

MAX_WORKERS = 256
# Calls that may fail in a row. A hang costs so much that it counts as several.
MOST_FAILURES = 20
_FAILURES_A_HANG = 5
# With no timeout given, the first call has an hour and later ones a multiple of the slowest.
_FIRST_TIMEOUT_SECONDS = 3600.0
_LEAST_TIMEOUT_SECONDS = 30.0
_TIMEOUT_OVER_SLOWEST = 20
_POLL_SECONDS = 0.05


class Outcome(NamedTuple):
    """One call. A failed one has the value NaN, and a traceback whose last line is the cause."""

    value: float
    failure: str | None = None
    seconds: float = 0.0

    @property
    def cause(self) -> str:
        return (self.failure or "").rpartition("\n")[2]

    @property
    def is_infeasible(self) -> bool:
        """The function gave NaN, which says that it has no value there."""
        return self.cause.endswith(NO_VALUE)

    @property
    def place(self) -> str:
        """Where it was raised, such as "f.py, line 3: "; empty if that is not known."""
        frames = re.findall(r'File "(.*)", line (\d+)', self.failure or "")
        own = [(file, line) for file, line in frames if file == frames[0][0]]
        return f"{PurePath(own[-1][0]).name}, line {own[-1][1]}: " if own else ""


class Call(NamedTuple):
    point: np.ndarray
    outcome: Outcome


def _never() -> bool:
    return False


class Caller(ABC):
    """Calls one function. Use it from one thread, and close it."""

    def __init__(self, workers: int) -> None:
        if not 1 <= workers <= MAX_WORKERS:
            raise InputError(f"the number of workers must be from 1 to {MAX_WORKERS}")
        self.workers = workers
        # The last exception of a function that runs in this process.
        self.error: Exception | None = None
        self._failures = 0

    @property
    @abstractmethod
    def identity(self) -> str:
        """A digest that changes with the function's code, and with the data that its file loads."""

    @property
    def keeps_failing(self) -> bool:
        """So many calls in a row have failed that a run should end with its best so far."""
        return self._failures >= MOST_FAILURES

    def outcomes(
        self, points: Arguments, should_stop: ShouldStop = _never
    ) -> Iterator[tuple[int, Outcome]]:
        """Each point's index and outcome, as its call returns, with `workers` calls at once.

        Once `should_stop()`, calls in flight are abandoned and `Cancelled` is raised.
        """
        for index, outcome in self._outcomes(points, should_stop):
            is_error = outcome.failure and not outcome.is_infeasible
            self._failures = self._failures + 1 if is_error else 0
            yield index, outcome

    def call(self, point: Argument, should_stop: ShouldStop = _never) -> Outcome:
        [(_, outcome)] = self.outcomes([point], should_stop)
        return outcome

    @abstractmethod
    def _outcomes(
        self, points: Arguments, should_stop: ShouldStop
    ) -> Iterator[tuple[int, Outcome]]: ...

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


def caller_for(
    function: UserFunction, workers: int = 1, should_stop: ShouldStop = _never
) -> Caller:
    """This runs a `FileFunction`'s file, and raises `InputError` if it does not load."""
    if isinstance(function, FileFunction):
        return _ProcessCaller(function, workers, should_stop)
    return _LocalCaller(function, workers)


class _LocalCaller(Caller):
    """Several workers are threads. A call cannot be interrupted, and a crash is ours too."""

    def __init__(self, function: Callable[[Any], Any], workers: int) -> None:
        super().__init__(workers)
        self._function = function
        self._threads = ThreadPoolExecutor(workers) if workers > 1 else None

    @cached_property
    def identity(self) -> str:
        return callable_identity(self._function)

    def _outcomes(
        self, points: Arguments, should_stop: ShouldStop
    ) -> Iterator[tuple[int, Outcome]]:
        def attempt(index: int) -> tuple[int, Outcome]:
            if should_stop():
                raise Cancelled
            return index, self._attempt(points[index])

        if not self._threads:
            yield from map(attempt, range(len(points)))
            return
        for first in range(0, len(points), self.workers):
            if should_stop():
                raise Cancelled
            calls = {
                self._threads.submit(self._attempt, point): index
                for index, point in enumerate(points[first : first + self.workers], first)
            }
            yield from ((calls[call], call.result()) for call in as_completed(calls))

    def _attempt(self, point: Argument) -> Outcome:
        started = time.perf_counter()
        try:
            value, failure = number_from(self._function(point.copy())), None
        except Cancelled:
            raise
        except Exception as error:
            value, failure, self.error = math.nan, account_of(error), error
        return Outcome(value, failure, time.perf_counter() - started)

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown()


class _ProcessCaller(Caller):
    def __init__(self, function: FileFunction, workers: int, should_stop: ShouldStop) -> None:
        super().__init__(workers)
        self._function = function
        self._replies: SimpleQueue[tuple[FunctionProcess, dict | None]] = SimpleQueue()
        self._idle: list[FunctionProcess] = []
        self._loading: set[FunctionProcess] = set()
        # The index of each busy process's point, and when it was sent.
        self._busy: dict[FunctionProcess, tuple[int, float]] = {}
        self._slowest: float | None = None
        self._least_timeout = _LEAST_TIMEOUT_SECONDS
        started = time.time()
        try:
            self._start()
            process, reply = self._next_reply(should_stop)
            if failure := self._loaded(process, reply):
                raise InputError(self._explained(failure), function.file)
        except BaseException:
            self.close()
            raise
        # A file that is newer than we are is an output, perhaps of a program that it ran.
        loaded = [path for path in reply["files"] if is_older(path, started)] if reply else []
        stamps = set(map(file_stamp, [*function.sources, *loaded])) - {""}
        self._identity = digest_of(function.name, *sorted(stamps))

    @property
    def identity(self) -> str:
        return self._identity

    def _outcomes(
        self, points: Arguments, should_stop: ShouldStop
    ) -> Iterator[tuple[int, Outcome]]:
        waiting = deque(enumerate(points))
        try:
            while waiting or self._busy:
                if self._replies.empty() and should_stop():
                    raise Cancelled
                while waiting and self._idle and self._replies.empty():
                    index, point = waiting.popleft()
                    self._busy[process := self._idle.pop()] = index, time.monotonic()
                    if isinstance(point, dict):
                        process.send([point, None, self._timeout()])
                    else:
                        process.send([point.tolist(), point.dtype.name, self._timeout()])
                room = self.workers - len(self._busy) - len(self._idle)
                for _ in range(min(len(waiting), room) - len(self._loading)):
                    self._start()
                process, reply = self._next_reply(should_stop)
                if process in self._busy:
                    index, sent = self._busy.pop(process)
                    yield index, self._outcome(process, reply, time.monotonic() - sent)
                elif process in self._idle:
                    self._idle.remove(process)
                    process.end()
                elif (failure := self._loaded(process, reply)) and waiting:
                    yield waiting.popleft()[0], Outcome(math.nan, failure)
        finally:
            while self._busy:
                self._busy.popitem()[0].end()

    def _start(self) -> None:
        function = self._function
        python = function.python()
        try:
            self._loading.add(
                FunctionProcess(python, function.child_arguments, function.folder, self._replies)
            )
        except OSError as error:
            raise InputError(f"cannot be started: {error.strerror}", python) from error

    def _next_reply(self, should_stop: ShouldStop) -> tuple[FunctionProcess, dict | None]:
        """The reply is None from a process that has died."""
        while True:
            with suppress(Empty):
                process, reply = self._replies.get(timeout=_POLL_SECONDS)
                if process in self._busy or process in self._loading or process in self._idle:
                    return process, reply
            if should_stop():
                raise Cancelled
            # Its own children may hold its pipe open.
            for process in (*self._busy, *self._loading):
                if process.has_ended:
                    process.end()

    def _loaded(self, process: FunctionProcess, reply: dict | None) -> str | None:
        """Why the process could not load the function, if it could not."""
        self._loading.remove(process)
        if reply is None:
            return self._obituary(process)
        if "failure" in reply:
            process.end()
            return str(reply["failure"])
        self._idle.append(process)
        return None

    def _explained(self, failure: str) -> str:
        function, cause = self._function, failure.rpartition("\n")[2]
        if cause.startswith("LookupError: it has no function"):
            defined = ", ".join(functions_in(function.file)) or "none"
            return f"has no function {function.name!r}; it defines {defined}"
        lines = failure.split(f'"{function.file}", line ')[1:]
        place = f" on line {lines[-1].split()[0].rstrip(',')}" if lines else ""
        is_missing = cause.startswith("ModuleNotFoundError") and not function.interpreter
        hint = "; choose the Python interpreter that has it" if is_missing else ""
        return f"failed to load{place}: {cause}{hint}"

    def _outcome(self, process: FunctionProcess, reply: dict | None, waited: float) -> Outcome:
        if reply is None:
            return Outcome(math.nan, self._obituary(process), waited)
        self._idle.append(process)
        if "value" in reply:
            self._slowest = max(self._slowest or 0.0, reply["seconds"])
        return Outcome(reply.get("value", math.nan), reply.get("failure"), reply["seconds"])

    def _obituary(self, process: FunctionProcess) -> str:
        process.end(gently=True)
        cause = f"the function's process crashed ({process.cause_of_death()})"
        if process.has_hung:
            cause = f"the call was ended after {self._timeout():g} s without an answer"
            self._failures += _FAILURES_A_HANG - 1
            # It may only have been slow.
            self._least_timeout = min(2 * self._least_timeout, _FIRST_TIMEOUT_SECONDS)
        return "\n".join([*process.last_words(), cause])

    def _timeout(self) -> float:
        if self._function.call_timeout:
            return self._function.call_timeout
        if self._slowest is None:
            return _FIRST_TIMEOUT_SECONDS
        return max(self._least_timeout, round(_TIMEOUT_OVER_SLOWEST * self._slowest))

    def close(self) -> None:
        for process in self._idle:
            process.hang_up()
        while self._loading:
            self._loading.pop().end()
        for number, process in enumerate(self._idle):
            process.end(gently=number < 2)
        self._idle.clear()
