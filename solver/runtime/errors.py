"""The error that users see as a message, never as a traceback."""

from collections.abc import Collection
from itertools import islice
from os import PathLike


class InputError(ValueError):
    """Something that the user can put right, with the file and place where they are known.

    Example:
        >>> str(InputError("is not a number", "costs.csv", 3))
        'costs.csv, line 3: is not a number'
    """

    def __init__(
        self, cause: str, file: str | PathLike[str] | None = None, place: int | str | None = None
    ) -> None:
        """`place` is a line number counted from 1, or words such as "subfunction 3"."""
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.place = place

    def __str__(self) -> str:
        place = f"line {self.place}" if isinstance(self.place, int) else self.place
        where = ", ".join(str(part) for part in (self.file, place) if part)
        return f"{where}: {self.cause}" if where else self.cause


def some_of(names: Collection[object], most: int = 5, mark: str = ", ") -> str:
    """As in "a, b and 7 more"."""
    rest = len(names) - most
    return mark.join(map(str, islice(names, most))) + f" and {rest:,} more" * (rest > 0)
