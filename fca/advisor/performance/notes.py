"""What an import tells the user about a run or file that it skipped or found inconsistent."""

from typing import NamedTuple

from solver.runtime.errors import InputError


class Note(NamedTuple):
    """`skipped` says that the run or file was left out; otherwise it counts, as `cause` says."""

    file: str
    place: str
    cause: str
    skipped: bool = True

    @classmethod
    def of(cls, error: InputError) -> "Note":
        place = f"line {error.place}" if isinstance(error.place, int) else error.place
        return cls(str(error.file or ""), place or "", error.cause)

    @property
    def verdict(self) -> str:
        return "Skipped" if self.skipped else "Note"

    def __str__(self) -> str:
        return str(InputError(self.cause, self.file, self.place))
