"""Small writes to the workspace, made in order and without holding up the window."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject, Signal

from solver.runtime.errors import InputError


class Writer(QObject):
    """Unlike a worker's job, a write is never cancelled: closing the window waits for it."""

    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)

    def write(self, change: Callable[[], object]) -> None:
        def attempt() -> None:
            try:
                change()
            except InputError as error:
                self.failed.emit(error)

        self._thread.submit(attempt)

    def wait(self) -> None:
        """Until every write asked for so far is made. Any thread may call it."""
        self._thread.submit(int).result()
