"""A process on each core that compiles the declared kernels into the cache, urgent ones first."""

import atexit
import os
import pkgutil
import subprocess
import sys
import threading
from contextlib import suppress

from solver.runtime.pools import core_count
from solver.runtime.signatures import kernel_groups, signatures

# More would not end sooner, since the largest kernel is a twentieth of all; each takes 250 MB.
_MOST_PROCESSES = 16
# A run or the window gets about three times their share of a core.
_NICENESS = 5
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as own; own.serve()"


class Compilers:
    """They end with this process. What they had finished by then stays in the cache."""

    def __init__(self) -> None:
        self._waiting = list(kernel_groups())
        self.total = len(self._waiting)
        self.left = set(self._waiting)
        self.changed = threading.Condition()
        for _ in range(min(core_count(), _MOST_PROCESSES)):
            threading.Thread(target=self._feed, daemon=True, name="compiler").start()

    def hurry(self, group: str, first: str = "") -> None:
        groups = kernel_groups()
        with self.changed:
            self._waiting.sort(key=lambda name: (name != first, groups[name] != group))

    def _feed(self) -> None:
        name = ""
        with suppress(OSError), _start_process() as process:
            assert process.stdin and process.stdout
            while process.stdout.readline():
                with self.changed:
                    self.left.discard(name)
                    self.changed.notify_all()
                    if not self._waiting:
                        return
                    name = self._waiting.pop(0)
                print(name, file=process.stdin, flush=True)
        # It died. Whoever needs a kernel now compiles it, and so sees any error.
        with self.changed:
            self._waiting.clear()
            self.left.clear()
            self.changed.notify_all()


def _start_process() -> "subprocess.Popen[str]":
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _SERVE, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        # Ctrl-C is for the run, which may go on to need a kernel as it ends.
        process_group=0,
    )
    atexit.register(process.kill)
    return process


def serve() -> None:
    """Compile the kernel that each line of standard input names; an empty line out asks for one."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    import numba

    # numba sets itself up on its first function; work is taken after that, when more is known.
    numba.njit("void()")(lambda: None)
    print(flush=True)
    for line in sys.stdin:
        kernel = pkgutil.resolve_name(name := line.strip())
        for signature in signatures(name):
            if not kernel._cache.holds(signature):
                kernel.compile(signature)
        print(flush=True)
