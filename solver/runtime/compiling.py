"""Shows numba's work as progress, and lets it be interrupted. Importing it loads numba."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numba

from solver.runtime.progress import Cancelled, Progress

# Importing this by its full name can deadlock with another thread that is importing numba.
event = numba.core.event


class _Interruption(BaseException):
    """Like Ctrl-C, it passes through numba, which would report an Exception as its own failure."""


class _Listener(event.Listener):  # type: ignore[name-defined]
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._thread = threading.get_ident()
        self._compiled = 0

    def on_start(self, happening: Any) -> None:
        if threading.get_ident() != self._thread:
            return
        if self._progress.cancelled:
            raise _Interruption
        if happening.kind == "numba:compile":
            self._compiled += 1
            self._progress.report(f"Compiling for this computer, once only: part {self._compiled}")

    def on_end(self, happening: Any) -> None:
        pass


@contextmanager
def watching_compiler(progress: Progress) -> Iterator[None]:
    listener = _Listener(progress)
    try:
        with (
            event.install_listener("numba:compile", listener),
            event.install_listener("numba:run_pass", listener),
        ):
            yield
    except _Interruption:
        raise Cancelled from None
