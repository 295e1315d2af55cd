"""Garbage collection on the GUI thread: on any other, finalising a widget can crash Qt."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

from gui.workers import any_job_running

INTERVAL_MS = 100
# Counted in small collections. A full one waits for jobs to end, but not for ever.
FULL_AFTER_WHEN_IDLE = 20
FULL_AFTER_WHEN_BUSY = 1000


class GarbageCollector(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._modules = 0
        timer = QTimer(self, interval=INTERVAL_MS)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        new_objects, _, small_collections = gc.get_count()
        if small_collections > (
            FULL_AFTER_WHEN_BUSY if any_job_running() else FULL_AFTER_WHEN_IDLE
        ):
            gc.collect()
        elif len(sys.modules) != self._modules:
            # What imports create lives for ever, and looking through it would pause the window.
            self._modules = len(sys.modules)
            gc.freeze()
        elif new_objects > gc.get_threshold()[0]:
            gc.collect(1)
