"""The decorators that make a function a compiled kernel, cached in the user's cache folder."""

import functools
import hashlib
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(rb"^from ((?:solver|fca)[\w.]*) import", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "_nrt": False}
_cache_setting = threading.Lock()


def kernel(function: Function) -> Function:
    """Compile on first call, without the GIL, so that the window stays alive."""
    return _compiled(function)


def inner(function: Function) -> Function:
    """A kernel that only other kernels call, and that creates no array.

    It has no Python wrapper to compile and counts no references, which would otherwise cost
    an atomic operation per array argument per call.
    """
    return cast(Function, numba.njit(**_INNER)(function))


def inline(function: Function) -> Function:
    """An `inner` kernel that is always inlined: for hot ones that take tuples of arrays."""
    return cast(Function, numba.njit(forceinline=True, **_INNER)(function))


def cache_folder() -> Path:
    folder = os.environ.get("HBOA_STUDIO_CACHE") or platformdirs.user_cache_dir("hboa-studio")
    return Path(folder) / "kernels"


def _compiled(function: Function) -> Function:
    # numba notices edits only to a kernel's own file, and would keep a callee's old code.
    folder = cache_folder() / _fingerprint(Path(function.__code__.co_filename))
    compile_lazily = numba.njit(cache=True, **_OPTIONS)
    with _cache_setting:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return cast(Function, compile_lazily(function))
        finally:
            numba.config.CACHE_DIR = users_folder


@functools.cache
def _fingerprint(source: Path) -> str:
    """A hash of a module and of every module of ours that it imports from."""
    sources = [source]
    for path in sources:
        sources += [imported for imported in _read(path)[1] if imported not in sources]
    return hashlib.sha256(b"".join(_read(path)[0] for path in sources)).hexdigest()[:16]


@functools.cache
def _read(source: Path) -> tuple[bytes, list[Path]]:
    text = source.read_bytes()
    modules = dict.fromkeys(name.decode().replace(".", "/") for name in _OWN_IMPORT.findall(text))
    return text, [path for module in modules if (path := _ROOT / f"{module}.py").exists()]


@intrinsic
def is_raised(_typing: Any, flag: Any) -> Any:
    """Whether another thread has set `flag[0]`; a plain read would be hoisted out of loops."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(flag)(context, builder, arguments[0]).data
        value = builder.load_atomic(data, "monotonic", 1)
        return builder.icmp_unsigned("!=", value, value.type(0))

    return numba.boolean(flag), generate
