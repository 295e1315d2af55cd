"""Reading users' files, and saving without ever leaving half a file."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from solver.runtime.errors import InputError

AnyPath = str | os.PathLike[str]

MAX_FILE_BYTES = 512 * 2**20
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def plain_name(path: AnyPath) -> Path:
    """The path without its compression suffix."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def read_bytes(path: AnyPath) -> bytes:
    """A file's content, unpacked if it is named .gz, .xz or .bz2."""
    try:
        with _OPENERS.get(Path(path).suffix.lower(), open)(path, "rb") as stream:
            content: bytes = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot be read: {_reason(error)}", path) from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"is larger than the limit of {MAX_FILE_BYTES >> 20} MiB", path)
    return content


def decode(content: bytes, path: AnyPath) -> str:
    """UTF-8 bytes as text whose lines end in \\n."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError("is not UTF-8 text; save it as UTF-8", path, line) from error


def read_text(path: AnyPath) -> str:
    return decode(read_bytes(path), path)


@contextmanager
def reading_json(path: AnyPath, fault: str) -> Iterator[None]:
    """Report whatever goes wrong in parsing JSON and picking it apart as that file's fault."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, error.file or path, error.place) from error
    except json.JSONDecodeError as error:
        raise InputError(f"is not valid JSON: {error.msg}", path, error.lineno) from error
    except KeyError as error:
        raise InputError(f"{fault}: {error} is missing", path) from error
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{fault}: {error}", path) from error


@contextmanager
def saving(path: AnyPath) -> Iterator[Path]:
    """Yield a scratch path to write to, which replaces `path` only once it is complete."""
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
        raise InputError(f"cannot be saved: {_reason(error)}", path) from error


def save_text(path: AnyPath, text: str) -> None:
    with saving(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def save_csv(path: AnyPath, rows: Iterable[Iterable[object]]) -> None:
    """Save a table in which no text can act as a spreadsheet formula."""
    with saving(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(map(spreadsheet_cell, row) for row in rows)


def spreadsheet_cell(value: object) -> object:
    """Text that a spreadsheet would run gets a leading apostrophe; `cell_text` undoes it."""
    if isinstance(value, str) and value.lstrip("'").startswith(_FORMULA_STARTS):
        return "'" + value
    return value


def cell_text(cell: str) -> str:
    guarded = cell.startswith("'") and cell.lstrip("'").startswith(_FORMULA_STARTS)
    return cell[1:] if guarded else cell


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
