"""Connections and transactions on the workspace file, with SQLite's faults put into words."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solver.runtime.errors import InputError
from solver.store import schema

if TYPE_CHECKING:
    import sqlite_utils

LOCK_WAIT_SECONDS = 20.0
# Matches a column against `id_list(...)`, which has no limit on its length.
IN_LIST = "in (select value from json_each(?))"

_DAMAGED = "is damaged; restore a copy, or choose another workspace with --db"
_CAUSES = {
    sqlite3.SQLITE_FULL: "cannot be written: the disk is full",
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk is full or failing",
    sqlite3.SQLITE_READONLY: "cannot be written: the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: the file or its folder is read-only or forbidden",
    sqlite3.SQLITE_BUSY: "is locked by another program; close that and try again",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: "is not a workspace, or is damaged; choose another with --db",
}


class WorkspaceError(InputError):
    """The workspace file itself is at fault, so that further work on it would fail too."""


def id_list(ids: Iterable[int]) -> str:
    return json.dumps([int(number) for number in ids])


def insert(connection: sqlite3.Connection, table: str, row: Mapping[str, Any]) -> int:
    marks = ", ".join("?" * len(row))
    sql = f"insert into {table} ({', '.join(row)}) values ({marks})"
    return connection.execute(sql, list(row.values())).lastrowid or 0


class Database:
    """Any thread may use it: each use borrows a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WorkspaceError(f"its folder cannot be made: {error.strerror}", path) from error
        try:
            self._prepare()
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._explained():
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                self._idle.append(connection)

    @contextmanager
    def writing(self, flush: bool = True) -> Iterator[sqlite3.Connection]:
        """A transaction. Any survives a kill; only a flushed one is sure to survive a power cut."""
        with self.reading() as connection, connection:
            connection.execute(f"pragma synchronous = {'full' if flush else 'normal'}")
            # A deferred transaction that reads first would fail at once instead of waiting.
            connection.execute("begin immediate")
            self._version(connection)
            yield connection

    @contextmanager
    def tables(self, write: bool = False) -> Iterator["sqlite_utils.Database"]:
        """For ordinary reads and writes. Runs and calls, stored by the thousand, use plain SQL."""
        # Importing it outlasts a short solve, which needs none of this.
        import sqlite_utils

        with self.writing() if write else self.reading() as connection:
            yield sqlite_utils.Database(connection, execute_plugins=False)

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self.reading() as connection:
            return connection.execute(sql, values).fetchall()

    def column(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, values)]

    def change(self, sql: str, values: Sequence[Any] = ()) -> int:
        """Run one statement in a transaction; returns how many rows it changed."""
        with self.writing() as connection:
            return connection.execute(sql, values).rowcount

    def unpacked(self, blob: bytes) -> bytes:
        """Every blob is compressed, and so carries a checksum."""
        try:
            return zlib.decompress(blob)
        except zlib.error as error:
            raise WorkspaceError(_DAMAGED, self.path) from error

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("pragma foreign_keys = on")
        return connection

    def _prepare(self) -> None:
        with self.reading() as connection:
            if self._version(connection) == len(schema.MIGRATIONS):
                return
            _use_write_ahead_log(connection)
        with self.writing() as connection:
            schema.migrate(connection)

    def _version(self, connection: sqlite3.Connection) -> int:
        owner, version, tables = connection.execute(
            "select *, (select count(*) from sqlite_master)"
            " from pragma_application_id, pragma_user_version"
        ).fetchone()
        if owner != schema.APPLICATION_ID and (owner or tables):
            raise WorkspaceError("is another program's database, not a workspace", self.path)
        if version > len(schema.MIGRATIONS):
            raise WorkspaceError(
                f"is a version {version} workspace, and this program reads up to version "
                f"{len(schema.MIGRATIONS)}; upgrade hboa-studio to open it",
                self.path,
            )
        return int(version)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!r} is not valid text") from error
        except sqlite3.Error as error:
            cause = _CAUSES.get(primary_code(error), f"cannot be used: {error}")
            raise WorkspaceError(cause, self.path) from error


def primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # SQLite does not wait for this lock, which two programs creating one file contend for.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("pragma journal_mode = wal")
            return
        except sqlite3.OperationalError as error:
            if primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
