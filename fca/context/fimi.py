"""The FIMI format (.dat): one object a line, as the numbers of its items."""

import re
from collections.abc import Iterator

import numpy as np

from fca.context.context import Context, check_size
from fca.context.sparse import SparseContext
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.tables.choices import blank_row_doubt

_ITEM = re.compile(r"[0-9]{1,18}")
_ITEMS = re.compile(r"(?:\s*+[0-9]{1,18}+(?![0-9]))*+\s*", re.ASCII)
_BLOCK_CHARACTERS = 2**20
_CONTENT = re.compile(r"^[ \t]*+([^#%\s].*)", re.MULTILINE)
_LINE = re.compile(r"^(?!\Z)[ \t]*+(?![#%])(.*)", re.MULTILINE)
# Blank lines at either end or around a comment are only layout.
_GAP = re.compile(r"^[ \t]*+[0-9].*+\n[ \t]*+\n(?=\s*+[0-9])", re.MULTILINE)


def looks_like_fimi(text: str) -> bool:
    first = _CONTENT.search(text)
    return bool(first and _ITEMS.fullmatch(first[1]))


def parse_fimi(text: str, blank_rows: bool | None, progress: Progress) -> SparseContext:
    """`blank_rows`: whether a blank line is an object, which only the user knows."""
    if blank_rows is None and (gap := _GAP.search(text)):
        raise blank_row_doubt(text.count("\n", 0, gap.end()))
    rows, items = [], []
    objects = 0
    for start, end in _blocks(text):
        progress.check()
        progress.report("Reading", start, len(text))
        lines = (_LINE if blank_rows else _CONTENT).findall(text[start:end])
        if (block := _crosses(lines)) is None:
            raise _first_fault(text, start)
        rows.append(block[0] + objects)
        items.append(block[1])
        check_size(objects := objects + len(lines), 0)
    if not objects:
        raise InputError("is empty")
    numbers = np.unique(np.concatenate([np.unique(block) for block in items]))
    columns = np.concatenate([np.searchsorted(numbers, block).astype(np.int32) for block in items])
    names = [*map(str, range(1, objects + 1))], [*map(str, numbers.tolist())]
    return SparseContext(*names, np.concatenate(rows), columns)


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield start, end
        start = end


def _crosses(lines: list[str]) -> tuple[np.ndarray, np.ndarray] | None:
    """Each item's row, and its number; None if a line is faulty."""
    if not _ITEMS.fullmatch(" ".join(lines)):
        return None
    numbers = np.fromstring(" -1 ".join(["", *lines]), np.int64, sep=" ")
    rows, items = np.cumsum(numbers < 0, dtype=np.int32)[numbers >= 0] - 1, numbers[numbers >= 0]
    same_row = rows[1:] == rows[:-1]
    if (same_row & (items[1:] <= items[:-1])).any():
        items = items[np.lexsort((items, rows))]
    return None if (same_row & (items[1:] == items[:-1])).any() else (rows, items)


def _first_fault(text: str, start: int) -> InputError:
    match = next(line for line in _CONTENT.finditer(text, start) if _crosses([line[1]]) is None)
    cause = "an item is repeated; is this a table rather than a list of items?"
    if not _ITEMS.fullmatch(match[1]):
        odd = next((word for word in match[1].split() if not _ITEM.fullmatch(word)), match[1])
        cause = f'"{odd[:40]}" is not an item number'
    return InputError(cause, place=text.count("\n", 0, match.start()) + 1)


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
