"""Compiled kernels on disk. A file that is damaged or missing is simply compiled again."""

import functools
import hashlib
import os
import pickle
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from solver.runtime.clock import start_up
from solver.runtime.compiling import wait_for
from solver.runtime.fingerprint import field_names, fingerprint

# What was compiled while installing.
INSTALLED = Path(__file__).parents[2] / "resources" / "kernels"


def cache_folder() -> Path:
    folder = os.environ.get("HBOA_STUDIO_CACHE") or platformdirs.user_cache_dir("hboa-studio")
    return Path(folder) / "kernels"


class KernelCache(NullCache):
    """One file a signature, compressed for the sake of its checksum.

    It takes the place of the dispatcher's cache. numba's own fails for good on a damaged index,
    and keeps a callee's old code when only the callee's file has changed.
    """

    def __init__(self, dispatcher: Any) -> None:
        self._function, self._context = dispatcher.py_func, dispatcher.targetctx
        self._name = f"{self._function.__module__}:{self._function.__qualname__}"
        self._compile_for_args = dispatcher._compile_for_args
        dispatcher._cache, dispatcher._compile_for_args = self, self._first_call
        # Asked once for each new type, before the first call.
        dispatcher.typeof_pyval = start_up()(dispatcher.typeof_pyval)

    def _first_call(self, *arguments: Any) -> Any:
        """It waits before numba takes its lock, so that other threads can load their kernels."""
        with start_up():
            if not self.holds(tuple(map(numba.typeof, arguments))):
                wait_for(self._name)
            return self._compile_for_args(*arguments)

    def holds(self, signature: Any) -> bool:
        return any(map(os.path.exists, self._places(signature)))

    def load_overload(self, signature: Any, context: Any) -> Any:
        for file in self._places(signature):
            with suppress(OSError, zlib.error):
                content = zlib.decompress(file.read_bytes())
                # Machine code needs only numba's runtime, and not its compiler's many imports.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return
        file = self.file(signature)
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(zlib.compress(dumps(compiled._reduce()), 0))

    def file(self, signature: Any) -> Path:
        """Its name stands for the code, the types, the processor, numba and Python."""
        machine = self._context.codegen().magic_tuple(), numba.__version__, sys.version
        build = repr((self._fingerprint, signature, field_names(signature), machine))
        digest = hashlib.sha256(build.encode()).hexdigest()[:24]
        return cache_folder() / f"{self._name.replace(':', '.')}-{digest}"

    def _places(self, signature: Any) -> tuple[Path, Path]:
        file = self.file(signature)
        return INSTALLED / file.name, file

    @functools.cached_property
    def _fingerprint(self) -> str:
        return fingerprint(self._function)
