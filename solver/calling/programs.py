"""A program in place of a function. Its values are separate arguments, and no shell sees them."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from solver.calling.child import PLACEHOLDER
from solver.calling.files import FileFunction
from solver.runtime.errors import InputError

_SHELL_WORD = re.compile(r"\|\|?|&&?|;|\d?>.*|<")
_SCRIPTS = (".py", ".sh", ".r", ".jl", ".m", ".jar", ".js", ".pl", ".rb", ".ps1", ".bat")


@dataclass(frozen=True, kw_only=True)
class Program(FileFunction):
    """It runs under the process that would run a function, and so ends with it.

    `file` is the executable, and `name` the command line as it was given.
    """

    words: tuple[str, ...]
    variables: tuple[str, ...]

    @classmethod
    def of(
        cls,
        command: str,
        variables: Iterable[str],
        call_timeout: float | None = None,
        folder: Path | None = None,
    ) -> "Program":
        """From a command line in which `{name}` stands for a variable's value."""
        try:
            # A backslash separates folders on Windows.
            words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError as error:
            raise InputError(f"the command cannot be read: {str(error).lower()}") from error
        if not words:
            raise InputError("the command is empty")
        for word in filter(_SHELL_WORD.fullmatch, command.split()):
            if word in words:
                raise InputError(
                    f"no shell runs the command, so {word} would be an argument; put it in a script"
                )
        used, names = set(PLACEHOLDER.findall("\n".join(words[1:]))), set(variables)
        if unknown := sorted(name for name in used - names if name.isidentifier()):
            raise InputError(f"the command has {{{unknown[0]}}}, but there is no such variable")
        if unused := sorted(names - used):
            raise InputError(f"the command does not pass on the variable {{{unused[0]}}}")
        place = Path(folder or "", os.path.expanduser(words[0])).absolute()  # noqa: PTH111
        if not (found := shutil.which(words[0] if Path(words[0]).name == words[0] else place)):
            raise InputError("is no program that can be run", words[0])
        file = Path(found).absolute()
        line = (str(file), *words[1:])
        return cls(file, command, None, call_timeout, folder, words=line, variables=tuple(names))

    @property
    def title(self) -> str:
        return " ".join(path.name for path in self.sources[:2])

    @property
    def sources(self) -> list[Path]:
        """The program, and the scripts that it is given. Other files may be what it writes."""
        named = (Path(self.folder or "", word) for word in self.words[1:3])
        return [self.file, *(path for path in named if path.suffix.lower() in _SCRIPTS)]

    @property
    def child_arguments(self) -> list[str]:
        return ["", json.dumps([self.words, self.variables])]
