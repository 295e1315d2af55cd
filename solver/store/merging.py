"""When SQLite's log is merged into the workspace file, so that a copy of that file is whole.

A merge waits for the disk. So a few writes are each merged at once, and a stream of them in
batches, the last of which follows when the stream pauses.
"""

import threading
import time
import weakref
from collections.abc import Callable

# Enough for a script that stores a few runs and then copies the file.
_MERGED_AT_ONCE = 12
# A stream earns one more prompt merge in this time, which is also the pause that ends it.
_SECONDS_A_MERGE = 0.5
# Keeps the log to a few megabytes, as SQLite itself would.
_MOST_WRITES_UNMERGED = 400


class LogMerger:
    def __init__(self, merge: Callable[[], bool]) -> None:
        """`merge` is a method, which says whether it succeeded."""
        # A workspace that is dropped without being closed should close at once.
        self._merge = weakref.WeakMethod(merge)
        self._unmerged = 0
        self._written = 0.0
        # Flushed writes have an allowance of their own, so a run's calls do not delay its result.
        self._earned = {True: -float("inf"), False: -float("inf")}
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()

    def written(self, flushed: bool) -> None:
        with self._lock:
            self._unmerged += 1
            self._written = now = time.monotonic()
            earned = max(self._earned[flushed], now - _MERGED_AT_ONCE * _SECONDS_A_MERGE)
            if earned < now:
                self._earned[flushed] = earned + _SECONDS_A_MERGE
            if earned < now or self._unmerged >= _MOST_WRITES_UNMERGED:
                self._try()
            self._look_again()

    def finish(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._try()
            self._timer, self._unmerged = None, 0

    def _try(self) -> None:
        merge = self._merge()
        if self._unmerged and (not merge or merge()):
            self._unmerged = 0

    def _look_again(self) -> None:
        if self._unmerged and not self._timer:
            self._timer = threading.Timer(_SECONDS_A_MERGE, self._merge_if_quiet)
            self._timer.daemon = True
            self._timer.start()

    def _merge_if_quiet(self) -> None:
        with self._lock:
            self._timer = None
            if time.monotonic() - self._written >= _SECONDS_A_MERGE:
                self._try()
            self._look_again()
