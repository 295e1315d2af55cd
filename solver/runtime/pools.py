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

# Picklable: a module's function, or a `functools.partial` of one. Its result is JSON-like.
Job = Callable[[Progress], Any]
ATTEMPTS = 3
# One core a process, and no module of the working folder in place of a library.
_CHILD_ENV = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}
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


def _run_in_child(job: Job) -> Any:
    return job(Progress())


def _become_child(lifeline: Any) -> None:
    # Ctrl-C is for the parent, which decides what to stop; and standard output is for its JSON.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
