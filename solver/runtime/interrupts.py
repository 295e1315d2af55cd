"""Stopping at once in library calls that cannot be interrupted."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from solver.runtime.progress import Progress

Answer = TypeVar("Answer")


def abandonable(call: Callable[[], Answer], progress: Progress) -> Answer:
    """Run a call in a thread that is left behind on cancelling. It must change nothing."""
    future: Future[Answer] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return _awaited(future, progress)


def killable(call: Callable[[], Answer], progress: Progress) -> Answer:
    """Run a call that holds the GIL in a process of its own, which cancelling ends."""
    from loky import ProcessPoolExecutor

    executor = ProcessPoolExecutor(1)
    try:
        answer: Answer = _awaited(executor.submit(call), progress)
        return answer
    finally:
        executor.shutdown(kill_workers=True)


def _awaited(future: Future[Answer], progress: Progress) -> Answer:
    while not wait([future], timeout=0.05).done:
        progress.check()
    return future.result()
