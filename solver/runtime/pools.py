"""Where jobs run: in this process, in a process per core, or on a Dask cluster."""

import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self

from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.runtime.stopping import STOP_SIGNALS

# Picklable: a module's function, or a `functools.partial` of one. Its result is JSON-like.
Job = Callable[[Progress], Any]
ATTEMPTS = 3
# Without it, Python starts by taking modules of the working folder in place of its own.
_SAFE_PATH = "PYTHONSAFEPATH"
_CHILD_ENV = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", _SAFE_PATH: "1"}
_changing_environment = threading.Lock()
WORKER_DIED = f"a job's worker died {ATTEMPTS} times; it may need more memory than there is"


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def open_pool(workers: int | None = None, scheduler: str | None = None) -> "Pool":
    """All local cores by default. Use it in a `with` block, whose end stops unfinished jobs."""
    if scheduler:
        from solver.runtime.cluster import ClusterPool

        return ClusterPool(scheduler)
    workers = workers or core_count()
    return Pool() if workers == 1 else ProcessPool(workers)


class Pool:
    """Runs jobs on threads of this process."""

    def __init__(self, workers: int = 1) -> None:
        self._workers = workers
        self._threads = ThreadPoolExecutor(workers)
        self._progress = Progress()

    @property
    def slots(self) -> int:
        """How many jobs to have under way."""
        return self._workers

    def submit(self, job: Job) -> Future[Any]:
        return self._threads.submit(self._run, job)

    def _run(self, job: Job) -> Any:
        return job(self._progress)

    def close(self) -> None:
        self._progress.cancel()
        self._threads.shutdown(cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class ProcessPool(Pool):
    """Each thread hands its job to a loky process of its own, so that one death costs one job."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._executors: list[Any] = []
        self._starting = threading.Lock()
        self._lifeline, self._held_end = multiprocessing.Pipe(duplex=False)

    def _run(self, job: Job) -> Any:
        for _ in range(ATTEMPTS):
            with self._starting:
                self._progress.check()
                executor = self._new_executor() if self._idle.empty() else self._idle.get()
                outcome = executor.submit(_run_in_child, job)
            if not isinstance(outcome.exception(), BrokenExecutor):
                self._idle.put(executor)
                return outcome.result()
        raise InputError(WORKER_DIED)

    def _new_executor(self) -> Any:
        from loky import ProcessPoolExecutor

        _start_resource_trackers()
        options = {"initializer": _become_child, "initargs": [self._lifeline], "env": _CHILD_ENV}
        self._executors.append(ProcessPoolExecutor(1, **options))
        return self._executors[-1]

    def close(self) -> None:
        with self._starting:
            self._progress.cancel()
        for executor in self._executors:
            executor.shutdown(kill_workers=True)
        super().close()
        self._held_end.close()
        self._lifeline.close()


def _start_resource_trackers() -> None:
    """loky would start these processes itself, and they can only inherit our environment."""
    from multiprocessing import resource_tracker as standard

    from loky.backend import resource_tracker

    with _changing_environment:
        before = os.environ.get(_SAFE_PATH)
        os.environ[_SAFE_PATH] = "1"
        try:
            resource_tracker.ensure_running()
            if os.name == "posix":
                standard.ensure_running()
        finally:
            # The user's own programs expect to import their neighbours.
            if not before:
                del os.environ[_SAFE_PATH]


def _run_in_child(job: Job) -> Any:
    return job(Progress())


def _become_child(lifeline: Any) -> None:
    # Signals are for the parent, which decides what to stop; and standard output is for its JSON.
    for number in STOP_SIGNALS:
        # Unlike SIG_IGN, a handler is not passed on to the programs that a job starts.
        signal.signal(number, lambda *_: None)
    os.dup2(2, 1)
    del os.environ[_SAFE_PATH]

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
