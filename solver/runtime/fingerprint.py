"""A hash of what a kernel's machine code depends on: its sources, and the constants it reads."""

import functools
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

_DECORATORS = Path(__file__).with_name("kernel.py")


def fingerprint(function: Callable[..., Any]) -> str:
    """numba bakes callees and global values into the code, so both are followed."""
    digest = hashlib.sha256(_source(_DECORATORS))
    reached = [function]
    for caller in reached:
        digest.update(_source(Path(caller.__code__.co_filename)))
        for value in _globals_read(caller):
            callee = getattr(value, "py_func", None) or getattr(value, "_defn", value)
            if not isinstance(callee, FunctionType):
                digest.update(_constant(value))
            elif callee not in reached and _is_ours(callee.__module__):
                reached.append(callee)
    return digest.hexdigest()[:16]


def field_names(kind: Any) -> list[Any]:
    """A named tuple's type prints without its fields, whose order the machine code relies on."""
    members = kind if isinstance(kind, tuple | numba.types.BaseTuple) else ()
    return [getattr(kind, "fields", ()), *map(field_names, members)]


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("solver", "fca")


def _globals_read(function: Any) -> Iterator[Any]:
    names = list(dict.fromkeys(_names(function.__code__)))
    yield function.__defaults__
    yield from (cell.cell_contents for cell in function.__closure__ or ())
    for value in [function.__globals__[name] for name in names if name in function.__globals__]:
        if not isinstance(value, ModuleType):
            yield value
        elif _is_ours(value.__name__):
            yield from (getattr(value, name) for name in names if hasattr(value, name))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _constant(value: Any) -> bytes:
    if isinstance(value, np.ndarray | np.generic):
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    if isinstance(value, tuple):
        return b"(" + b",".join(map(_constant, value)) + b")"
    is_plain = isinstance(value, int | float | str | bytes | numba.types.Type)
    return repr(value if is_plain else getattr(value, "_fields", None)).encode()


@functools.cache
def _source(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()
