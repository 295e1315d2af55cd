"""Jobs in QThreads, with their progress, results and errors delivered on the GUI thread."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from solver.runtime.compiling import watching_compiler
from solver.runtime.progress import Cancelled, Progress, Report

Outcome = TypeVar("Outcome")

# numba's compiler recurses deeply, and some systems give a thread only 512 KiB.
STACK_BYTES = 16 * 2**20

# Two threads that import one package by different routes can see it half made.
importing = threading.RLock()

# Qt aborts if a running thread is destroyed, so threads outlive the panels that start them.
_threads: set["_JobThread"] = set()


def any_job_running() -> bool:
    return bool(_threads)


class Channel(Progress):
    """The `Progress` that a worker gives its job, which can also send partial results."""

    def __init__(self, listener: Callable[[Report], None], send: Callable[[Any], None]) -> None:
        super().__init__(listener)
        self.send = send


class _JobThread(QThread):
    reported = Signal(object, object)
    # In a list, since Qt would convert a bare dict or tuple on its way.
    sent = Signal(object, object)
    ended = Signal(object)

    def __init__(self, job: Callable[[Channel], Any], group: object) -> None:
        super().__init__()
        self.setStackSize(STACK_BYTES)
        self.job, self.group = job, group
        self.channel = Channel(
            lambda report: self.reported.emit(self, report),
            lambda item: self.sent.emit(self, [item]),
        )
        self.outcome: Any = None
        self.error: BaseException | None = None
        self.finished.connect(self._end)
        _threads.add(self)

    def run(self) -> None:
        try:
            with watching_compiler(self.channel):
                self.outcome = self.job(self.channel)
        except BaseException as error:  # A user's own function may even call sys.exit.
            self.error = error

    def _end(self) -> None:
        self.wait()
        self.ended.emit(self)
        _threads.discard(self)
        del self.job, self.group, self.channel, self.outcome, self.error
        self.deleteLater()


class Worker(QObject):
    """Runs one job at a time. Starting another cancels the first, whose result never lands."""

    reported = Signal(object)
    busy_changed = Signal(bool)
    # An exception that the job's own `failed` callback did not take.
    failed = Signal(object)

    def __init__(self, parent: QObject, group: object = None) -> None:
        super().__init__(parent)
        self._group = group
        self._thread: _JobThread | None = None
        self._callbacks: dict[str, Callable[[Any], object] | None] = {}

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def start(
        self,
        job: Callable[[Channel], Outcome],
        done: Callable[[Outcome], object] | None = None,
        *,
        each: Callable[[Any], object] | None = None,
        failed: Callable[[BaseException], object] | None = None,
        message: str = "Working",
    ) -> None:
        """Run `job`; `each` gets what it passes to `send`, and `done` what it returns."""
        self.stop()
        self._callbacks = {"done": done, "each": each, "failed": failed}
        self._thread = thread = _JobThread(job, self._group)
        thread.reported.connect(self._report)
        thread.sent.connect(self._deliver)
        thread.ended.connect(self._end)
        thread.start()
        self.busy_changed.emit(True)
        self.reported.emit(Report(message))

    def stop(self) -> None:
        """Ask the job to end; if it returns a partial result, that still lands."""
        if self._thread:
            self._thread.channel.cancel()

    def cancel(self) -> None:
        """End the job and ignore whatever it still sends or returns."""
        if self._thread:
            self.stop()
            self._release()

    def set_paused(self, paused: bool) -> None:
        if self._thread:
            channel = self._thread.channel
            (channel.pause if paused else channel.resume)()

    def _release(self) -> None:
        self._thread, self._callbacks = None, {}
        self.busy_changed.emit(False)

    def _report(self, thread: _JobThread, report: Report) -> None:
        if thread is self._thread:
            self.reported.emit(report)

    def _deliver(self, thread: _JobThread, wrapped: list[Any]) -> None:
        if thread is self._thread and (each := self._callbacks["each"]):
            each(wrapped[0])

    def _end(self, thread: _JobThread) -> None:
        if thread is not self._thread:
            return
        done, failed = self._callbacks["done"], self._callbacks["failed"]
        outcome, error = thread.outcome, thread.error
        self._release()
        if error is None:
            if done:
                done(outcome)
        elif not isinstance(error, Cancelled):
            (failed or self.failed.emit)(error)


def wait_for_jobs(group: object = None) -> None:
    """Cancel a group's jobs or all, those of deleted panels included, and wait for their end."""
    threads = [thread for thread in _threads if group in (None, thread.group)]
    for thread in threads:
        thread.channel.cancel()
    for thread in threads:
        thread.wait()
