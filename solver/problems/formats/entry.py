"""What an entry in the table of formats says."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum

from solver.problems.formats.source import InstanceFile
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath


class FormatFit(IntEnum):
    """How well a file's content fits a format."""

    NO = 0
    # The file's name or the user must choose among the possible formats.
    POSSIBLE = 1
    # It is taken unless the file's name says otherwise.
    USUAL = 2
    CERTAIN = 3


@dataclass(frozen=True, kw_only=True)
class InstanceFormat:
    name: str
    description: str
    suffixes: tuple[str, ...] = ()
    # A regular expression for the names that a public library gives to such files.
    titles: str | None = None
    fit: Callable[[InstanceFile], FormatFit] = lambda _file: FormatFit.NO
    read: Callable[[InstanceFile], Problem]
    # "maximize" for a format that does not state its sense.
    options: tuple[str, ...] = ()


class AmbiguousFormat(InputError):
    """A file that can mean several things; `candidates` maps each format to its description."""

    def __init__(self, candidates: Mapping[str, str], file: AnyPath | None = None) -> None:
        self.candidates = dict(candidates)
        choices = " or ".join(f"--format {name}" for name in self.candidates)
        super().__init__(f"can be read in more than one way; choose {choices}", file)

    @classmethod
    def among(cls, *formats: InstanceFormat) -> "AmbiguousFormat":
        return cls({format.name: format.description for format in formats})

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return AmbiguousFormat, (self.candidates, self.file)
