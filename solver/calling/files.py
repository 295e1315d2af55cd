"""Naming a function in a Python file, without running any of it."""

import ast
import re
import shutil
import sys
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

from solver.runtime.errors import InputError

_REFERENCE = re.compile(r"(.*\.pyw?)(?::([^:/\\]*))?", re.IGNORECASE | re.DOTALL)


def is_function_reference(text: str | PathLike[str]) -> bool:
    return bool(_REFERENCE.fullmatch(fspath(text)))


def functions_in(file: str | PathLike[str], arguments: int = 1) -> list[str]:
    """The public functions of a file that can be called with so many arguments."""
    try:
        module = ast.parse(Path(file).read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", file) from error
    except (SyntaxError, ValueError) as error:
        cause = f"is not valid Python: {error.args[0]}"
        raise InputError(cause, file, getattr(error, "lineno", None)) from error
    names = (
        node.name
        for node in module.body
        if isinstance(node, ast.FunctionDef)
        and 0 <= len(node.args.posonlyargs + node.args.args) - arguments <= len(node.args.defaults)
    )
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


@dataclass(frozen=True)
class FileFunction:
    """A function in a file, and how to run it. Making one runs none of the user's code."""

    file: Path
    name: str
    # A Python program or an environment's folder; None is the one that runs us.
    interpreter: str | None = None
    # Seconds after which a call has hung; None follows how long calls take.
    call_timeout: float | None = None
    # The working directory of its processes; None is ours.
    folder: Path | None = None

    def __post_init__(self) -> None:
        if self.call_timeout is not None and not 0 < self.call_timeout <= 1e6:
            raise InputError("the time allowed for a call must be above 0 and at most 1e6 seconds")

    @classmethod
    def named(
        cls,
        reference: str | PathLike[str],
        interpreter: str | None = None,
        call_timeout: float | None = None,
        folder: Path | None = None,
        arguments: int = 1,
    ) -> "FileFunction":
        """From `file.py:name`; a file with only one function needs no name."""
        match = _REFERENCE.fullmatch(fspath(reference))
        if not match:
            raise InputError("name a function as file.py:name", reference)
        file, name = Path(match[1]).expanduser(), match[2]
        if not file.is_file():
            raise InputError("no such file", file)
        if not name:
            if len(own := functions_in(file, arguments)) != 1:
                defined = ", ".join(own) or "none"
                raise InputError(f"name a function as file.py:name; it defines {defined}", file)
            name = own[0]
        return cls(file.absolute(), name, interpreter, call_timeout, folder)

    @property
    def title(self) -> str:
        return f"{self.file.name}:{self.name}"

    @property
    def reference(self) -> str:
        return f"{self.file}:{self.name}"

    @property
    def sources(self) -> list[Path]:
        return [self.file]

    @property
    def child_arguments(self) -> list[str]:
        return [str(self.file), self.name]

    def python(self) -> str:
        if not self.interpreter:
            return sys.executable
        given = Path(self.interpreter).expanduser()
        for place in (given, given / "bin/python", given / "Scripts/python", given / "python"):
            for spelling in (str(place), f"{place}.exe"):
                if found := shutil.which(spelling):
                    # Not resolved: an environment's Python is a link to the system's.
                    return str(Path(found).absolute())
        raise InputError("is not a Python interpreter or environment", self.interpreter)
