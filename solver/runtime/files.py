"""Reading users' files."""

import bz2
import gzip
import io
import json
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from solver.runtime.errors import InputError

AnyPath = str | os.PathLike[str]

MAX_FILE_BYTES = 512 * 2**20
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


def plain_name(path: AnyPath) -> Path:
    """The path without its compression suffix."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


@contextmanager
def unpacking(path: AnyPath) -> Iterator[BinaryIO]:
    """A file to read from, unpacked if it is named .gz, .xz or .bz2."""
    try:
        with _OPENERS.get(Path(path).suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot be read: {system_reason(error)}", path) from error


def read_bytes(path: AnyPath) -> bytes:
    with unpacking(path) as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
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
def naming(file: AnyPath | None) -> Iterator[None]:
    """Give the file's name to input errors that lack one."""
    try:
        yield
    except InputError as error:
        error.file = error.file or file
        raise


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


def system_reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
