"""Compiled kernels on disk. A file that is damaged or missing is simply compiled again."""

import functools
import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from solver.runtime.fingerprint import field_names, fingerprint


def cache_folder() -> Path:
    folder = os.environ.get("HBOA_STUDIO_CACHE") or platformdirs.user_cache_dir("hboa-studio")
    return Path(folder) / "kernels"


class KernelCache(NullCache):
    """One file a signature, compressed for the sake of its checksum.

    numba's own cache fails for good on a damaged index, and keeps a callee's old code when only
    the callee's file has changed.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._function = function

    @functools.cached_property
    def _folder(self) -> Path:
        return cache_folder() / fingerprint(self._function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            content = zlib.decompress(self._file(signature, context.codegen()).read_bytes())
        except (OSError, zlib.error):
            return None
        return CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return
        content = zlib.compress(dumps(compiled._reduce()), 0)
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._file(signature, compiled.codegen).write_bytes(content)

    def _file(self, signature: Any, codegen: Any) -> Path:
        machine = codegen.magic_tuple(), numba.__version__, sys.version
        build = repr((signature, field_names(signature), machine))
        return self._folder / f"{self._name}-{hashlib.sha256(build.encode()).hexdigest()[:16]}"
