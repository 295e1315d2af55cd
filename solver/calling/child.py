"""The process in which a user's function runs: a request a line in, a reply a line out.

It runs in the user's interpreter, which may be old and lack our packages, so it stands alone.
"""

from __future__ import annotations

import sys

if __name__ == "__main__":
    # This script's neighbours are called `random` and `numbers`.
    sys.path[:] = [entry for entry in sys.path if entry != __file__[: -len("/child.py")]]

import faulthandler
import importlib.machinery
import importlib.util
import json
import os
import re
import signal
import site
import subprocess
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

# Begins each reply. Other lines on that channel are faulthandler's account of a crash or a hang.
MARK = "\x1ereply "
NO_VALUE = "the function returned NaN"
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# A unit may follow the digits, as in 12.5ms or 3m2.
_PRINTED_NUMBER = re.compile(
    r"(?<![\w.])[-+]?(?:(?:nan|inf|infinity)\b"
    r"|(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?(?=(?:[a-z]{1,4}[23]?)?(?!\w|\.\w)))",
    re.I | re.A,
)
# The end of 3,5 or of 1,234.5, each of which may be one number or two.
_AFTER_A_COMMA = re.compile(r"(?:\d,\d+|(?<![\d.])\d{1,3},\d{3}\.\d*)(?:[ed][-+]?\d+)?$", re.I)
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_SHOWN_LINES = 10
_OUR_NAMES = ("solver", "fca", "gui", "resources", "main")
_NOT_THEIRS = re.compile(r"(site|dist)-packages|__pycache__|[\\/]\.?[Cc]aches?[\\/]")


class _ProgramFailed(Exception):
    pass


def number_from(answer: Any) -> float:
    """A function's answer as a float, which may be infinite."""
    try:
        value = float(answer.item() if hasattr(answer, "item") else answer)
    except (TypeError, ValueError, RuntimeError):
        value = None
    if value is None or isinstance(answer, (str, bytes)):
        raise TypeError(f"the function must return one number, not {answer!r:.60}")
    if value != value:
        raise ValueError(NO_VALUE)
    return value


def account_of(error: BaseException) -> str:
    """The traceback without its first frame, which is ours."""
    if isinstance(error, _ProgramFailed):
        return str(error)
    frames = error.__traceback__ and error.__traceback__.tb_next
    if frames and frames.tb_frame.f_code is number_from.__code__:
        frames = None
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


class _TheirsFirst:
    """An import hook. Without it, a user's folder with no `__init__.py` loses to our package."""

    @staticmethod
    def find_spec(name: str, _path: Any = None, _target: Any = None) -> Any:
        if name not in _OUR_NAMES:
            return None
        theirs = [entry for entry in sys.path if not Path(entry, "solver", "hboa").is_dir()]
        return importlib.machinery.PathFinder.find_spec(name, sys.path[:1] + theirs)


class _FilesLoaded:
    """An audit hook that notes the user's files which are opened while the function loads."""

    def __init__(self) -> None:
        self.is_on = True
        self._opened: dict[bool, set[str]] = {False: set(), True: set()}

    def __call__(self, event: str, arguments: tuple) -> None:
        is_opening = self.is_on and event in ("open", "sqlite3.connect")
        if is_opening and isinstance(arguments[0], (str, bytes, os.PathLike)):
            path = os.fsdecode(arguments[0])
            with suppress(ValueError):
                path = importlib.util.source_from_cache(path)
            is_written = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
            self._opened[is_written].add(str(Path(path).absolute()))

    def inputs(self) -> list[str]:
        self.is_on = False
        libraries = [Path(os.__file__).parent, site.getusersitepackages(), "/proc", "/sys", "/dev"]
        ignored = tuple(f"{folder}{os.sep}" for folder in libraries)
        read = self._opened[False] - self._opened[True]
        return [
            path for path in read if not path.startswith(ignored) and not _NOT_THEIRS.search(path)
        ]


def _die_with_parent(lifeline: int) -> None:
    """A process of its own waits for the pipe to close: a thread could not while C code spins."""
    if os.fork():
        os.close(lifeline)
        return
    os.closerange(0, 3)
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


def _load(file: Path, name: str) -> Callable[[Any], Any]:
    sys.argv[:] = [str(file)]
    sys.path.insert(0, str(file.parent))
    sys.meta_path.insert(0, _TheirsFirst)
    sys.dont_write_bytecode = True
    module = type(sys)(f"_{file.stem}_" if file.stem in sys.modules else file.stem)
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), str(file), "exec", dont_inherit=True), vars(module))
    function: Any = getattr(module, name, None)
    if not callable(function):
        raise LookupError(f"it has no function {name!r}")
    return function


def _run_program(words_and_names: list[list[str]], values: dict[str, Any]) -> float:
    """A variable that does not apply drops its argument, and the option that stands before it."""
    words, names = words_and_names
    arguments = words[:1]
    for before, word in zip(words, words[1:]):  # noqa: B905, RUF007
        if all(name in values for name in PLACEHOLDER.findall(word) if name in names):
            arguments.append(
                PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), word)
            )
        elif re.fullmatch(r"--?[^\W\d][\w-]*", before) and not word.startswith("-"):
            arguments.pop()
    run = subprocess.run(arguments, capture_output=True, text=True, errors="replace")
    printed = _COLOUR.sub("", run.stdout).replace("−", "-")
    numbers = list(_PRINTED_NUMBER.finditer(printed))
    if run.returncode or not numbers:
        cause = f"ended with status {run.returncode}" if run.returncode else "printed no number"
        said = (run.stdout + run.stderr).splitlines()[-_SHOWN_LINES:]
        raise _ProgramFailed("\n".join([*said, f"the program {cause}"]))
    if _AFTER_A_COMMA.search(printed, max(0, numbers[-1].start() - 4), numbers[-1].end()):
        raise _ProgramFailed("the program's last number has a comma, which leaves its value open")
    return float(numbers[-1][0].lower().replace("d", "e"))


def _array_maker() -> Callable[[list, str], Any]:
    with suppress(ImportError):
        return importlib.import_module("numpy").array
    return lambda values, _dtype: values


def _serve(file: str, name: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable(replies)
    as_array, files = _array_maker(), _FilesLoaded()
    sys.addaudithook(files)

    def reply(**facts: Any) -> None:
        replies.write(f"\n{MARK}{json.dumps(facts)}\n".encode())
        replies.flush()

    try:
        function = _load(Path(file), name) if file else partial(_run_program, json.loads(name))
    except BaseException as error:
        reply(failure=account_of(error.with_traceback(error.__traceback__.tb_next)))  # type: ignore[union-attr]
        return
    reply(files=files.inputs())
    for line in requests:
        values, dtype, limit = json.loads(line)
        faulthandler.dump_traceback_later(limit, file=replies, exit=True)
        started = time.perf_counter()
        try:
            argument = as_array(values, dtype) if dtype else values
            facts: dict[str, Any] = {"value": number_from(function(argument))}
        except BaseException as error:
            facts = {"failure": account_of(error)}
        faulthandler.cancel_dump_traceback_later()
        reply(seconds=time.perf_counter() - started, **facts)


if __name__ == "__main__":
    if len(sys.argv) > 3:
        _die_with_parent(int(sys.argv[3]))
    # A scheduler signals every process of a job, and it is for our parent to end this one.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    _serve(*sys.argv[1:3])
