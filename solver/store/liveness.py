"""Telling a run in flight from an abandoned one.

A run holds a lock on an empty file beside the workspace, which the system frees however the
process ends.
"""

from contextlib import suppress
from pathlib import Path

from solver.store.locks import PENDING_BYTE, LockFile


class RunLock:
    def __init__(self, workspace: Path, run_id: int) -> None:
        self._path = Path(f"{workspace.resolve()}-run-{run_id}")
        self._file: LockFile | None = None

    def acquire(self) -> bool:
        """Take the lock, unless a living run has it."""
        self._path.touch()
        file = LockFile(self._path)
        # Version 0.2 locks this byte too, through SQLite.
        if not file.take(PENDING_BYTE):
            file.close()
            return False
        self._file = file
        return True

    def release(self) -> None:
        if self._file:
            self._file.close()
            self._file = None
            # Windows keeps a file that someone is reading.
            with suppress(OSError):
                self._path.unlink()
