"""One process that runs a user's function, and that cannot outlive us."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from solver.calling import child

_KEPT_LINES = 20
_LONGEST_LINE = 2**16
# Time for the function's own clean-up, such as flushing its log.
_PARTING_SECONDS = 0.3


class FunctionProcess:
    """Puts (itself, reply) on a queue: once the function is loaded, then for each request."""

    def __init__(
        self, interpreter: str, arguments: list[str], folder: Path | None, replies: SimpleQueue
    ) -> None:
        command = [interpreter, "-u", child.__file__, *arguments]
        self._process, self._end_all = _start(command, folder)
        self._last_words: deque[str] = deque(maxlen=3 * _KEPT_LINES)
        self._printed: deque[str] = deque(maxlen=_KEPT_LINES)
        self._readers = [
            threading.Thread(target=self._listen, args=(self._process.stdout, replies)),
            threading.Thread(target=self._relay, args=(self._process.stderr,)),
        ]
        for reader in self._readers:
            reader.daemon = True
            reader.start()

    def send(self, request: Any) -> None:
        assert self._process.stdin
        self._printed.clear()
        # A process that has died is noticed by whoever waits for its reply.
        with suppress(OSError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def hang_up(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def end(self, gently: bool = False) -> None:
        """End it, with every process that it started."""
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_PARTING_SECONDS if gently else 0)
        self._end_all()
        self._process.wait()
        for reader in self._readers:
            reader.join(_PARTING_SECONDS)

    @property
    def has_hung(self) -> bool:
        return any(line.startswith("Timeout (") for line in self._last_words)

    def last_words(self) -> list[str]:
        """Once ended: what it last printed, and where in the function it was."""
        skipped = (child.__file__, "Extension modules:", "Timeout (")
        lines = [*self._printed, *self._last_words]
        return [line for line in lines if not any(part in line for part in skipped)]

    def cause_of_death(self) -> str:
        status = self._process.returncode
        with suppress(ValueError):
            return signal.Signals(-status).name
        return f"exit status {status}"

    def _listen(self, stream: IO[bytes], replies: SimpleQueue) -> None:
        with stream:
            for line in (raw.decode(errors="replace").rstrip() for raw in stream):
                if line.startswith(child.MARK):
                    replies.put((self, json.loads(line.removeprefix(child.MARK))))
                elif line:
                    self._last_words.append(line)
        replies.put((self, None))

    def _relay(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(_LONGEST_LINE).decode(errors="replace"):
                self._printed.append(line.rstrip())
                # A window may have no standard error.
                with suppress(AttributeError, OSError, ValueError):
                    sys.stderr.write(line)


def _start(command: list[str], folder: Path | None) -> tuple[subprocess.Popen, Callable[[], None]]:
    """The process, and what ends it and its descendants. Our own death does the same."""
    options: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    options |= {"cwd": folder, "env": os.environ | {"PYTHONIOENCODING": "utf-8"}}
    if sys.platform == "win32":
        process = subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW, **options)
        return process, _job_for(process)
    theirs, ours = os.pipe()
    lifeline = os.fdopen(ours, "wb")
    with os.fdopen(theirs, "rb"):
        # In its own session, Ctrl-C reaches only us.
        process = subprocess.Popen(
            [*command, str(theirs)], pass_fds=[theirs], start_new_session=True, **options
        )

    def end_all() -> None:
        if not lifeline.closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            lifeline.close()

    return process, end_all


if sys.platform == "win32":

    def _job_for(process: subprocess.Popen) -> Callable[[], None]:
        """A job object, whose processes Windows ends when its last handle closes."""
        import ctypes

        system, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
        system.CreateJobObjectW.restype = handle
        job = handle(system.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION (class 9), with LIMIT_KILL_ON_JOB_CLOSE.
        limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, 0x2000)
        system.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        system.AssignProcessToJobObject(job, handle(int(process._handle)))

        def end_all() -> None:
            process.kill()
            system.CloseHandle(job)
            job.value = None

        return end_all
