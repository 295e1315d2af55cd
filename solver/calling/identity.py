"""Digests that tell one function from another, and from itself after a change."""

import functools
import hashlib
import pickle
import types
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_LARGEST_READ = 2**26
_DEEPEST = 6


def digest_of(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def file_stamp(path: str | Path) -> str:
    """Changes when the file does; empty if it is not there."""
    path = Path(path)
    with suppress(OSError):
        if path.is_file():
            facts = path.stat()
            if facts.st_size > _LARGEST_READ:
                return f"{facts.st_size} {facts.st_mtime_ns}"
            return hashlib.sha256(path.read_bytes()).hexdigest()[:32]
    return ""


def is_older(path: str, moment: float) -> bool:
    with suppress(OSError, ValueError):
        return Path(path).stat().st_mtime < moment
    return False


def callable_identity(function: Any) -> str:
    """Covers its code and the data that it holds or names."""
    digest = hashlib.sha256()
    for part in _parts(function, {}, _DEEPEST):
        digest.update(part)
    return digest.hexdigest()[:32]


def _parts(thing: Any, seen: dict[int, Any], depth: int) -> Iterator[bytes]:
    if id(thing) in seen or not depth:
        return
    if isinstance(thing, types.ModuleType | type):
        yield thing.__name__.encode()
        return
    held: list[Any]
    if isinstance(thing, types.FunctionType):
        named = [name for name in _names(thing.__code__) if name in thing.__globals__]
        held = [thing.__code__, thing.__defaults__, thing.__kwdefaults__]
        held += [thing.__globals__[name] for name in named]
        for cell in thing.__closure__ or ():
            with suppress(ValueError):
                held.append(cell.cell_contents)
    elif isinstance(thing, types.CodeType):
        held = [thing.co_code, thing.co_names, *thing.co_consts]
    elif isinstance(thing, types.MethodType):
        held = [thing.__func__, thing.__self__]
    elif isinstance(thing, functools.partial):
        held = [thing.func, *thing.args, *thing.keywords.values()]
    else:
        # Pickling runs the object's own code, which may raise anything.
        with suppress(Exception):
            yield pickle.dumps(thing)
            return
        yield repr(thing).encode()
        return
    seen[id(thing)] = thing
    for part in held:
        yield from _parts(part, seen, depth - 1)


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)
