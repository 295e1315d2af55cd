"""The error for a file that can be read in several ways, which only the user can choose among."""

from collections.abc import Mapping
from typing import Any

from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath


class Ambiguous(InputError):
    """`open_choice` names the setting that settles it, and `options` are its values, in words."""

    def __init__(
        self,
        cause: str,
        file: AnyPath | None = None,
        place: int | None = None,
        open_choice: str = "",
        options: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(cause, file, place)
        self.open_choice, self.options = open_choice, options or {}


def blank_row_doubt(line: int) -> Ambiguous:
    cause = "this blank row may be an object with no attribute, or only a gap"
    options = {"Blank rows are objects": True, "Leave blank rows out": False}
    return Ambiguous(cause, None, line, "blank_rows", options)
