"""Redrawing live views as often as is cheap."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

# The GUI thread's share of the process's CPU time between redraws, painting included.
DRAWING_SHARE = 0.04
SHORTEST_WAIT = 0.1
LONGEST_WAIT = 1.0


def _clocks() -> tuple[float, float, float]:
    return time.monotonic(), time.thread_time(), time.process_time()


class Pacer(QObject):
    """Turns any number of `touch` calls into a few redraws, the last of them after the last."""

    def __init__(self, parent: QObject, redraw: Callable[[], object]) -> None:
        super().__init__(parent)
        self._redraw = redraw
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._tick)
        self._then = (0.0, 0.0, 0.0)

    def touch(self) -> None:
        if not self._timer.isActive():
            self._timer.start(round(1000 * self._wait()))

    def flush(self) -> None:
        """Redraw now."""
        self._timer.stop()
        self._then = _clocks()
        self._redraw()

    def _wait(self) -> float:
        wall, drawing, in_all = (
            now - then for now, then in zip(_clocks(), self._then, strict=True)
        )
        owed = drawing / DRAWING_SHARE - in_all
        return max(min(owed, LONGEST_WAIT - wall), SHORTEST_WAIT - wall, 0)

    def _tick(self) -> None:
        # Painting comes after a redraw, so its cost may have become known only by now.
        if self._wait() > SHORTEST_WAIT / 2:
            self.touch()
        else:
            self.flush()
