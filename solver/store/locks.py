"""Locks on the workspace that last whatever else this process does with its files.

SQLite's POSIX locks belong to the process, which loses them all on closing any descriptor of the
file: a file dialog or `shutil.copy` is enough. The locks here belong to one descriptor, and stand
in for SQLite's. On Windows, SQLite's own locks already do.
"""

import errno
import os
import struct
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

# Where SQLite's file format puts its locks: on the database, then on the index of its log.
PENDING_BYTE = 0x40000000
_DATABASE_IN_USE = PENDING_BYTE + 2
_INDEX_IN_USE = 128
# Ours follow SQLite's 512 bytes.
OPENING, WRITING, READING = range(PENDING_BYTE + 512, PENDING_BYTE + 515)
_RETRY_SECONDS = 0.001

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int, byte: int, shared: bool | None) -> None:
        os.lseek(descriptor, byte, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK if shared is None else msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    _KINDS = {True: fcntl.F_RDLCK, False: fcntl.F_WRLCK, None: fcntl.F_UNLCK}
    # F_OFD_SETLK, which a Python built for older systems (as conda's and uv's are) may not name.
    _SET_LOCK = 90 if sys.platform == "darwin" else 37

    def _lock(descriptor: int, byte: int, shared: bool | None) -> None:
        if sys.platform == "darwin":
            request = struct.pack("qqihh", byte, 1, 0, _KINDS[shared], os.SEEK_SET)
        else:
            request = struct.pack("hhqqi4x", _KINDS[shared], os.SEEK_SET, byte, 1, 0)
        fcntl.fcntl(descriptor, _SET_LOCK, request)

    os.register_at_fork(after_in_child=lambda: LockFile.leave_to_parent())


def keep_trying(attempt: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not attempt():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(_RETRY_SECONDS)


class LockFile:
    """A descriptor that locks single bytes, against every other descriptor in any process."""

    _open: ClassVar[weakref.WeakSet["LockFile"]] = weakref.WeakSet()

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._file = path.open("r+b", buffering=0)
        except OSError:
            self._file = path.open("rb", buffering=0)
        self._open.add(self)

    def take(self, byte: int, shared: bool = False) -> bool:
        try:
            # The system lets those who cannot write a file only share its locks.
            _lock(self._file.fileno(), byte, shared or not self._file.writable())
        except OSError as error:
            if error.errno not in (errno.EAGAIN, errno.EACCES):
                raise
            return False
        return True

    def free(self, byte: int) -> None:
        _lock(self._file.fileno(), byte, None)

    def close(self) -> None:
        self._open.discard(self)
        self._file.close()

    @classmethod
    def leave_to_parent(cls) -> None:
        """A forked child shares our descriptors, and would keep our locks after our death."""
        for lock in cls._open:
            path = lock._path if lock._path.exists() else Path(os.devnull)
            with path.open(lock._file.mode) as own:
                os.dup2(own.fileno(), lock._file.fileno(), inheritable=False)


class Guard:
    """This process's locks on one workspace, which all its connections share.

    No descriptor is closed before the last connection is, so SQLite's own locks are left alone.
    """

    _of_file: ClassVar[dict[tuple[int, int], "Guard"]] = {}
    _counting = threading.RLock()

    def __init__(self, path: Path, identity: tuple[int, int]) -> None:
        self._path, self._identity = path, identity
        self._connections = 0
        self._spare: list[LockFile] = []
        self._marks: list[tuple[LockFile, int]] = []

    @classmethod
    def join(cls, path: Path) -> "Guard":
        status = path.stat()
        identity = status.st_dev, status.st_ino
        with cls._counting:
            guard = cls._of_file.setdefault(identity, cls(path.resolve(), identity))
            guard._connections += 1
        return guard

    @contextmanager
    def holding(self, byte: int, seconds: float, shared: bool = False) -> Iterator[None]:
        """Raises `TimeoutError` if others keep the lock for longer than `seconds`."""
        if sys.platform == "win32":
            yield
            return
        try:
            lock = self._spare.pop()
        except IndexError:
            lock = LockFile(self._path)
        try:
            keep_trying(lambda: lock.take(byte, shared), seconds)
            yield
        finally:
            lock.free(byte)
            self._spare.append(lock)

    def mark_in_use(self, seconds: float) -> None:
        """Keep any program that uses SQLite from deleting the log or resetting its index."""
        index = Path(f"{self._path}-shm")
        if sys.platform != "win32" and not self._marks and index.exists():
            self._marks = [
                (LockFile(self._path), _DATABASE_IN_USE),
                (LockFile(index), _INDEX_IN_USE),
            ]
        keep_trying(lambda: all(lock.take(byte, True) for lock, byte in self._marks), seconds)

    def leave(self, close: Callable[[], None], seconds: float) -> None:
        """Close a connection. The last one anywhere merges the log into the file."""
        with self._counting:
            self._connections -= 1
            if self._connections:
                close()
                return
            del self._of_file[self._identity]
            try:
                with self.holding(OPENING, seconds):
                    for lock, byte in self._marks:
                        lock.free(byte)
                    close()
            except OSError:
                # With the marks still held, the log is left for the next program.
                close()
            for lock in [*self._spare, *dict(self._marks)]:
                lock.close()
