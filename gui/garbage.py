"""Garbage collection on the GUI thread: on any other, finalising a widget can crash Qt."""

import gc

from PySide6.QtCore import QObject, QTimer

from gui.workers import any_job_running

INTERVAL_MS = 250
# A full collection pauses the window, so it waits for jobs to end, but not for ever.
FULL_AFTER_WHEN_IDLE = 3
FULL_AFTER_WHEN_BUSY = 200


class GarbageCollector(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        timer = QTimer(self, interval=INTERVAL_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        young, middle, old = gc.get_count()
        young_limit, middle_limit, _ = gc.get_threshold()
        if old > (FULL_AFTER_WHEN_BUSY if any_job_running() else FULL_AFTER_WHEN_IDLE):
            gc.collect()
        elif young > young_limit:
            gc.collect(1 if middle > middle_limit else 0)
