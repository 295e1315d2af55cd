"""The error for a file that can be read in several ways, which only the user can choose among."""

from collections.abc import Mapping

from solver.runtime.errors import InputError


class Ambiguous(InputError):
    """`open_choice` names the setting that settles it, and `options` are its values, in words."""

    open_choice: str
    options: Mapping[str, object]


def ambiguous(
    cause: str, line: int | None, open_choice: str, options: Mapping[str, object]
) -> Ambiguous:
    doubt = Ambiguous(cause, place=line)
    doubt.open_choice, doubt.options = open_choice, options
    return doubt


def blank_row_doubt(line: int) -> Ambiguous:
    cause = "this blank row may be an object with no attribute, or only a gap"
    options = {"Blank rows are objects": True, "Leave blank rows out": False}
    return ambiguous(cause, line, "blank_rows", options)
