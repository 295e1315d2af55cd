"""What users may call a bias or a tag."""

import unicodedata

from solver.runtime.errors import InputError

# Controls, line breaks and stray halves of a character; joiners and special spaces are text.
_NOT_IN_A_LINE = {"Cc", "Cs", "Zl", "Zp"}


def is_one_line(text: str) -> bool:
    return _NOT_IN_A_LINE.isdisjoint(map(unicodedata.category, text))


def checked_name(name: str, what: str) -> str:
    """The name without its outer spaces."""
    if not name.strip() or not is_one_line(name.strip()):
        raise InputError(f"{what} must be one line of text, and not empty")
    return name.strip()
