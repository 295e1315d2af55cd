"""The one rule for every output, and saving without ever leaving half a file.

Nothing replaces a workspace or its own input. Any other file is replaced only with consent, and a
document only while it is still as it was opened.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, system_reason

_DATABASE_HEADER = b"SQLite format 3\0"
_DATABASE_COMPANIONS = ("-wal", "-shm", "-journal")


class ChangedOnDisk(InputError):
    """Someone else has saved the document since it was opened here."""


def check_output(path: AnyPath, inputs: Iterable[AnyPath] = (), force: bool = False) -> None:
    """Refuse a destination that breaks the rule. Ask before the work, which may be long."""
    _spare_workspaces(path)
    if any(_is_same_file(path, source) for source in inputs):
        raise InputError("is one of the inputs; choose another file", path)
    if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it never raises)
        raise InputError("is a folder; name a file", path)
    if not force and os.path.lexists(path):
        raise InputError("exists already; choose another file, or replace it with --force", path)


def _spare_workspaces(path: AnyPath) -> None:
    name = os.path.realpath(path)
    for database in {name.removesuffix(suffix) for suffix in _DATABASE_COMPANIONS} | {name}:
        # Reading a pipe or a device would never end.
        if os.path.isfile(database):  # noqa: PTH113
            with suppress(OSError), Path(database).open("rb") as stream:
                if stream.read(len(_DATABASE_HEADER)) == _DATABASE_HEADER:
                    raise InputError("is a workspace or database; choose another file", path)


def _is_same_file(first: AnyPath, second: AnyPath) -> bool:
    try:
        return Path(first).samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


class DocumentFile:
    """A file that is opened, edited and saved again. Make it just before reading the file."""

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path).absolute()
        self._seen = self._digest()

    def save(self, text: str, force: bool = False) -> None:
        """Raises `ChangedOnDisk` rather than write over what someone else has saved."""
        if not force and self._digest() not in (None, self._seen):
            raise ChangedOnDisk("was changed elsewhere since it was opened here", self.path)
        save_text(self.path, text)
        self._seen = hashlib.sha256(text.encode()).digest()

    def _digest(self) -> bytes | None:
        try:
            with self.path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").digest()
        except OSError:
            return None


@contextmanager
def saving(path: AnyPath) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` only once it is complete."""
    _spare_workspaces(path)
    target = Path(path).resolve()
    scratch = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        scratch.touch(exist_ok=False)
        try:
            yield scratch
            with scratch.open("rb+") as stream:
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be saved: {system_reason(error)}", path) from error


def save_text(path: AnyPath, text: str) -> None:
    with saving(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def to_json(value: Any) -> str:
    """JSON that also takes numpy values, and keeps NaN and infinity."""
    return json.dumps(value, default=_listed, separators=(",", ":"))


def _listed(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be stored as JSON")


def make_folder(path: AnyPath) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot be made a folder: {system_reason(error)}", path) from error
