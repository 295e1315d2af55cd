"""Where jobs run: in this process, in a process per core, or on a Dask cluster."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self

from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress

# Picklable: a module's function, or a `functools.partial` of one. Its result is JSON-like.
Job = Callable[[Progress], Any]
ATTEMPTS = 3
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
    """Each thread hands its job to a child process, and replaces a child that dies.

    Unlike multiprocessing, this never runs the user's script again, and one death costs one job.
    """

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._children: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()

    def _run(self, job: Job) -> Any:
        request = pickle.dumps(job)
        for _ in range(ATTEMPTS):
            try:
                child = self._idle.get_nowait()
            except queue.Empty:
                child = self._start_child()
            assert child.stdin and child.stdout
            try:
                pickle.dump(request, child.stdin)
                child.stdin.flush()
                result, error = pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                child.kill()
                child.wait()
                continue
            self._idle.put(child)
            if error:
                raise error
            return result
        raise InputError(WORKER_DIED)

    def _start_child(self) -> subprocess.Popen[bytes]:
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in sys.path),  # noqa: PTH100
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }
        with self._starting:
            if self._progress.cancelled:
                raise Cancelled
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", "solver.runtime.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                # Ctrl-C is for the parent, which decides what to stop.
                start_new_session=True,
            )
            self._children.append(child)
        return child

    def close(self) -> None:
        with self._starting:
            self._progress.cancel()
        for child in self._children:
            child.kill()
        super().close()
        for child in self._children:
            # Leaving the block closes its pipes and waits for it.
            with suppress(OSError), child:
                pass
