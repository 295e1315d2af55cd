"""Telling a run in flight from an abandoned one.

A run holds a lock on an empty file beside the workspace, which the system frees however the
process ends. SQLite takes the lock, since its locks work alike on every system and between threads.
"""

import sqlite3
from pathlib import Path

from solver.store.database import primary_code


class RunLock:
    def __init__(self, workspace: Path, run_id: int) -> None:
        self._path = Path(f"{workspace.resolve()}-run-{run_id}")
        self._connection: sqlite3.Connection | None = None

    def acquire(self) -> bool:
        """Take the lock, unless a living run has it."""
        connection = sqlite3.connect(self._path, timeout=0, isolation_level=None)
        try:
            connection.execute("pragma journal_mode = off")
            connection.execute("begin exclusive")
        except sqlite3.Error as error:
            connection.close()
            if primary_code(error) == sqlite3.SQLITE_BUSY:
                return False
            raise
        self._connection = connection
        return True

    def release(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
            self._path.unlink(missing_ok=True)
