"""Connections and transactions on the workspace file, with SQLite's faults put into words."""

import json
import sqlite3
import weakref
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.store import schema
from solver.store.location import is_read_only
from solver.store.locks import OPENING, READING, WRITING, Guard, keep_trying
from solver.store.merging import LogMerger

if TYPE_CHECKING:
    import sqlite_utils

LOCK_WAIT_SECONDS = 20.0
# Pages of 4 kB that are copied between looks at Stop.
_PAGES_A_STEP = 4096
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


class _Connection(sqlite3.Connection):
    guard: Guard
    # It takes the file for one that never changes, so it serves a single use.
    is_snapshot: bool

    def close(self) -> None:
        self.guard.leave(super().close, LOCK_WAIT_SECONDS)


class Database:
    """Any thread may use it: each use borrows a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[_Connection] = []
        self._log = LogMerger(self._merge_log)
        weakref.finalize(self, _close_all, self._idle)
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
        self._log.finish()
        _close_all(self._idle)

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._borrowed(READING, shared=True)

    @contextmanager
    def writing(self, flush: bool = True) -> Iterator[sqlite3.Connection]:
        """A transaction. Any survives a kill; only a flushed one is sure to survive a power cut."""
        with self._borrowed(WRITING) as connection, connection:
            connection.execute(f"pragma synchronous = {'full' if flush else 'normal'}")
            # A deferred transaction that reads first would fail at once instead of waiting.
            connection.execute("begin immediate")
            self._version(connection)
            yield connection
        self._log.written(flush)

    def compact(self) -> None:
        with self._borrowed(WRITING) as connection:
            connection.execute("vacuum")
        self._log.written(flushed=True)

    def back_up(self, target: Path, progress: Progress) -> None:
        """Copy it as it is at this moment. Writers go on meanwhile."""

        def report(_status: int, left: int, pages: int) -> None:
            progress.check()
            progress.report("Copying", pages - left, pages)

        with self.reading() as connection, connection:
            # Outside a transaction, every write would start the copy again.
            connection.execute("begin")
            self._version(connection)
            try:
                with closing(sqlite3.connect(target)) as copy:
                    connection.backup(copy, pages=_PAGES_A_STEP, progress=report)
            except sqlite3.OperationalError as error:
                raise WorkspaceError(f"cannot be copied: {error}", self.path) from error

    def seal(self) -> None:
        """Close it as a file that needs no log, and so can be read in a read-only folder."""
        self.close()
        with self._explained(), closing(sqlite3.connect(self.path)) as connection:
            connection.execute("pragma journal_mode = delete")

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

    @contextmanager
    def _borrowed(
        self, lock: int, shared: bool = False, wait: bool = True
    ) -> Iterator[_Connection]:
        with self._explained():
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                with connection.guard.holding(lock, LOCK_WAIT_SECONDS if wait else 0, shared):
                    yield connection
            finally:
                if connection.is_snapshot:
                    connection.close()
                else:
                    self._idle.append(connection)

    def _connect(self) -> _Connection:
        # A reader that cannot write would leave a log of its own behind, which locks the owner out.
        logs = (Path(f"{self.path.resolve()}{end}") for end in ("-wal", "-journal"))
        is_snapshot = is_read_only(self.path) and not any(log.exists() for log in logs)
        connection = _Connection(
            f"{self.path.as_uri()}?immutable=1" if is_snapshot else self.path,
            timeout=LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=is_snapshot,
        )
        connection.is_snapshot = is_snapshot
        connection.guard = Guard.join(self.path)
        try:
            with connection.guard.holding(OPENING, LOCK_WAIT_SECONDS):
                self._version(connection)
                keep_trying(lambda: _use_write_ahead_log(connection), LOCK_WAIT_SECONDS)
                connection.guard.mark_in_use(LOCK_WAIT_SECONDS)
        except BaseException:
            connection.close()
            raise
        connection.execute("pragma foreign_keys = on")
        # SQLite would merge the log under a reader that has lost its locks.
        connection.execute("pragma wal_autocheckpoint = 0")
        return connection

    def _merge_log(self) -> bool:
        """Whether the file itself now holds everything. It waits for nobody."""
        with (
            suppress(WorkspaceError),
            self._borrowed(WRITING, wait=False) as connection,
            connection.guard.holding(READING, 0),
        ):
            busy, pages, merged = connection.execute("pragma wal_checkpoint(passive)").fetchone()
            return not busy and merged == pages
        return False

    def _prepare(self) -> None:
        with self.reading() as connection:
            if self._version(connection) == len(schema.MIGRATIONS):
                return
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
            cause = _CAUSES.get(_primary_code(error), f"cannot be used: {error}")
            raise WorkspaceError(cause, self.path) from error
        except TimeoutError as error:
            raise WorkspaceError(_CAUSES[sqlite3.SQLITE_BUSY], self.path) from error
        except OSError as error:
            raise WorkspaceError(f"cannot be used: {error.strerror}", self.path) from error


def _close_all(connections: list[_Connection]) -> None:
    while connections:
        connections.pop().close()


def _primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _use_write_ahead_log(connection: sqlite3.Connection) -> bool:
    try:
        connection.execute("pragma journal_mode = wal")
    except sqlite3.OperationalError as error:
        # SQLite does not wait for this lock. A file that cannot be changed is read as it is.
        return _primary_code(error) != sqlite3.SQLITE_BUSY
    # The first read makes the log and its index.
    connection.execute("pragma user_version").fetchall()
    return True
