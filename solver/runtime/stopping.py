"""How the program is asked to stop, and how it then ends."""

import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# `timeout` and launchers such as `uv run` deliver one request to stop twice.
_SAME_REQUEST_SECONDS = 1.0
# Time for a cancelled thread to notice, and end the processes that it started.
_TIDYING_SECONDS = 0.3
_last_request = -float("inf")


class AbandonedThread(threading.Thread):
    """Its result may stop being wanted. Python waits for it at exit; our program does not."""


@contextmanager
def on_stop_request(act: Callable[[], None]) -> Iterator[None]:
    """Within the block, act on Ctrl-C or SIGTERM. Only the main thread hears them."""

    def handle(*_signal: object) -> None:
        global _last_request
        if time.monotonic() - _last_request > _SAME_REQUEST_SECONDS:
            _last_request = time.monotonic()
            act()

    with ExitStack() as restoring:
        for number in STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ():
            # A shell starts a background job deaf to Ctrl-C, and it should stay so.
            if signal.getsignal(number) != signal.SIG_IGN:
                restoring.callback(signal.signal, number, signal.signal(number, handle))
        yield


def exit_past_abandoned_threads(status: int) -> None:
    """End now if one still runs: unloading the libraries under it could crash the process."""
    abandoned = [thread for thread in threading.enumerate() if isinstance(thread, AbandonedThread)]
    for thread in abandoned:
        thread.join(_TIDYING_SECONDS)
    if any(thread.is_alive() for thread in abandoned):
        atexit._run_exitfuncs()
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                stream.flush()
        os._exit(status)
