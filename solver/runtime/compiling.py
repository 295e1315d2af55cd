"""Compiling ahead the kernels that this computer lacks, and waiting for those that a job needs."""

import multiprocessing
import pkgutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from solver.runtime.progress import Progress

if TYPE_CHECKING:
    from solver.runtime.compilers import Compilers

COMPILING = "Compiling for this computer"
# How soon a waiting job notices Stop.
_POLL_SECONDS = 0.05

_watcher: ContextVar[Progress | None] = ContextVar("watcher", default=None)
_compilers: "Compilers | None" = None
_starting = threading.Lock()


@contextmanager
def watching_compiler(progress: Progress) -> Iterator[None]:
    """A wait for a kernel on this thread is reported to `progress`, and ends if it is cancelled."""
    token = _watcher.set(progress)
    try:
        yield
    finally:
        _watcher.reset(token)


def kernel_files() -> dict[Path, bool]:
    """For each declared signature, its file in the cache folder, and whether it is compiled."""
    from solver.runtime.signatures import kernel_groups, signatures

    caches = {name: pkgutil.resolve_name(name)._cache for name in kernel_groups()}
    return {
        cache.file(signature): cache.holds(signature)
        for name, cache in caches.items()
        for signature in signatures(name)
    }


def compile_ahead() -> None:
    """If any kernel is missing, begin to compile in the background."""
    if not _compilers and not all(kernel_files().values()):
        _started()


def compile_all(progress: Progress | None = None) -> None:
    """Compile every kernel that is missing, on all cores."""
    compile_ahead()
    if _compilers:
        _wait(_compilers, set(_compilers.left), progress or Progress())


def wait_for(kernel: str) -> None:
    """Have it compiled next, and then the others of its group, which are likely to be needed."""
    from solver.runtime.signatures import kernel_groups

    # A pool already has a process on each core.
    if kernel in kernel_groups() and not multiprocessing.parent_process():
        compilers = _started()
        compilers.hurry(kernel_groups()[kernel], kernel)
        _wait(compilers, {kernel}, _watcher.get() or Progress())


def is_compiling(group: str) -> bool:
    """Whether a method of this name would have to wait. If so, its kernels go next."""
    if not (_compilers and _compilers.left):
        return False
    from solver.runtime.signatures import kernel_groups

    if is_pending := group in map(kernel_groups().get, list(_compilers.left)):
        _compilers.hurry(group)
    return is_pending


def _started() -> "Compilers":
    from solver.runtime.compilers import Compilers

    global _compilers
    with _starting:
        _compilers = _compilers or Compilers()
        return _compilers


def _wait(compilers: "Compilers", kernels: set[str], progress: Progress) -> None:
    while kernels & compilers.left:
        done = compilers.total - len(compilers.left)
        progress.report(f"{COMPILING}: {done} of {compilers.total} parts", done, compilers.total)
        progress.check()
        with compilers.changed:
            compilers.changed.wait(_POLL_SECONDS)
