"""The pool that runs jobs on Dask distributed."""

import logging
import threading
from concurrent.futures import Future
from typing import Any

from solver.runtime.errors import InputError
from solver.runtime.pools import Job, Pool
from solver.runtime.progress import Progress

CONNECT_SECONDS = 10
# Enough to keep a large cluster busy, even one that grows in mid-experiment.
JOBS_UNDER_WAY = 1024


class ClusterPool(Pool):
    """The scheduler reruns the jobs of a worker that dies."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
            from distributed.comm import resolve_address
        except ImportError as error:
            raise InputError("a cluster needs Dask: pip install 'hboa-studio[cluster]'") from error
        super().__init__(JOBS_UNDER_WAY)
        try:
            # A client made from a malformed address prints a traceback when it is collected.
            resolve_address(address)
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
        self._address = address

    def submit(self, job: Job) -> Future[Any]:
        outcome: Future[Any] = Future()

        def deliver(remote: Any) -> None:
            try:
                result, error = remote.result()
            except Exception as fault:
                cause = f"the cluster at {self._address} lost a job: {fault}"
                result, error = None, InputError(cause)
            if error:
                outcome.set_exception(error)
            else:
                outcome.set_result(result)

        self._client.submit(_run_on_worker, job, pure=False).add_done_callback(deliver)
        return outcome

    def close(self) -> None:
        from distributed.utils import silence_logging_cmgr

        # After losing its scheduler, the client would log a traceback over our message.
        with silence_logging_cmgr(logging.CRITICAL):
            self._client.close()
        super().close()


def _run_on_worker(job: Job) -> tuple[Any, Exception | None]:
    """Dask cannot interrupt a task, so a thread cancels the job once nobody wants its result."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    progress, ended = Progress(), threading.Event()

    def cancel_if_unwanted() -> None:
        while not ended.wait(0.2):
            if task.state == "cancelled":
                progress.cancel()

    threading.Thread(target=cancel_if_unwanted, daemon=True).start()
    try:
        return job(progress), None
    except Exception as error:
        return None, error
    finally:
        ended.set()
