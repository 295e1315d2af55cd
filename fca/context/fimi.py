"""The FIMI format (.dat): one object a line, as the numbers of its items."""

import re
from array import array

import numpy as np

from fca.context.choices import blank_row_doubt
from fca.context.context import MAX_ATTRIBUTES, Context, check_size
from solver.runtime.errors import InputError

_ITEM = re.compile(r"[0-9]{1,18}")
_ITEMS = re.compile(r"(?:\s*+[0-9]{1,18}+(?![0-9]))*+\s*")
_CONTENT = re.compile(r"^[ \t]*+([^#%\s].*)", re.MULTILINE)
_LINE = re.compile(r"^(?!\Z)[ \t]*+(?![#%])(.*)", re.MULTILINE)
# Blank lines at either end or around a comment are only layout.
_GAP = re.compile(r"^[ \t]*+[0-9].*+\n[ \t]*+\n(?=\s*+[0-9])", re.MULTILINE)


def looks_like_fimi(text: str) -> bool:
    first = _CONTENT.search(text)
    return bool(first and _ITEMS.fullmatch(first[1]))


def parse_fimi(text: str, blank_rows: bool | None = None) -> Context:
    """`blank_rows`: whether a blank line is an object, which only the user knows."""
    if blank_rows is None and (gap := _GAP.search(text)):
        raise blank_row_doubt(text.count("\n", 0, gap.end()))
    columns: dict[int, int] = {}
    crosses, sizes = array("i"), array("i")
    for match in (_LINE if blank_rows else _CONTENT).finditer(text):
        try:
            items = _items(match[1])
        except InputError as error:
            raise InputError(error.cause, place=text.count("\n", 0, match.start()) + 1) from error
        crosses.extend([columns.setdefault(item, len(columns)) for item in items])
        sizes.append(len(items))
        check_size(len(sizes), len(columns))
    if not sizes:
        raise InputError("is empty")
    incidence = np.zeros((len(sizes), len(columns)), bool)
    incidence[np.repeat(np.arange(len(sizes)), sizes), crosses] = True
    ordered = sorted(columns)
    objects = map(str, range(1, len(sizes) + 1))
    return Context(objects, map(str, ordered), incidence[:, [columns[item] for item in ordered]])


def _items(line: str) -> list[int]:
    words = line.split(maxsplit=MAX_ATTRIBUTES)
    if len(words) > MAX_ATTRIBUTES:
        raise InputError(f"the line has more items than the limit of {MAX_ATTRIBUTES:,}")
    if not _ITEMS.fullmatch(line):
        odd = next(word for word in words if not _ITEM.fullmatch(word))
        raise InputError(f'"{odd[:40]}" is not an item number')
    items = list(map(int, words))
    if len(set(items)) < len(items):
        raise InputError("an item is repeated; is this a table rather than a list of items?")
    return items


def format_fimi(context: Context) -> str:
    """Items are the attributes' names if those are numbers, else their positions from 1."""
    items = np.array(context.attributes, object)
    if not all(_ITEM.fullmatch(item) and str(int(item)) == item for item in items):
        items = np.array([str(number + 1) for number in range(len(items))], object)
    if bare := context.object_names(context.incidence.sum(axis=1) == 0):
        raise InputError(f'FIMI cannot hold "{bare[0]}", which has no attribute')
    if not context.objects:
        raise InputError("FIMI cannot hold a context with no objects")
    return "".join(" ".join(items[row]) + "\n" for row in context.incidence)
