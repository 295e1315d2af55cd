"""Compiled kernels on disk. A file that is damaged or missing is simply compiled again."""

import functools
import hashlib
import os
import pickle
import re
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

_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(rb"^from ((?:solver|fca)[\w.]*) import", re.MULTILINE)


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
        self._folder = cache_folder() / _fingerprint(Path(function.__code__.co_filename))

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
        build = repr((signature, codegen.magic_tuple(), numba.__version__, sys.version))
        return self._folder / f"{self._name}-{hashlib.sha256(build.encode()).hexdigest()[:16]}"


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
