"""Stopping at once in library calls that cannot be interrupted."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from solver.runtime.progress import Progress
from solver.runtime.stopping import AbandonedThread

Answer = TypeVar("Answer")


def abandonable(call: Callable[[], Answer], progress: Progress) -> Answer:
    """Run a call in a thread that is left behind on cancelling. It must change nothing."""
    future: Future[Answer] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    AbandonedThread(target=run, daemon=False).start()
    while not wait([future], timeout=0.05).done:
        progress.check()
    return future.result()
