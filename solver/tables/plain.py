"""A long table that a program wrote, kept as its lines: making a list of each row costs most."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count, repeat
from typing import Any

import numpy as np

from solver.tables.columns import Column
from solver.tables.layout import find_table
from solver.tables.summaries import ROWS_AT_AN_END, may_have_summaries

# So many lines' cells stay in the processor's cache.
_BLOCK_LINES = 1000


class PlainRows(Sequence[list[str]]):
    def __init__(self, lines: list[str], separator: str) -> None:
        self._lines, self._separator = lines, separator

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [line.split(self._separator) for line in self._lines[index]]
        return self._lines[index].split(self._separator)

    def count(self, value: Any) -> int:
        return self._lines.count(self._separator.join(value))

    @cached_property
    def columns(self) -> list[Column]:
        header, separator = self[0], self._separator
        coded = [(defaultdict[str, int](count().__next__), array("i")) for _ in header]
        for start in range(1, len(self), _BLOCK_LINES):
            cells = separator.join(self._lines[start : start + _BLOCK_LINES]).split(separator)
            for at, (code_of, codes) in enumerate(coded):
                codes.fromlist(list(map(code_of.__getitem__, cells[at :: len(header)])))
        named = zip(header, coded, strict=True)
        return [Column(name, tuple(texts), np.array(codes)) for name, (texts, codes) in named]


def plain_rows(text: str, separator: str) -> PlainRows | None:
    """None unless the table is long, and has nothing to unquote, strip or leave out."""
    spaces = [f" {separator}", f"{separator} ", " \n", "\n "] if " " in text else []
    signs = {*"\"'\r#\t", *spaces} - {separator}
    if separator == " " or not text.isascii() or any(sign in text for sign in signs):
        return None
    lines = text.removesuffix("\n").split("\n")
    counts = set(map(str.count, lines, repeat(separator)))
    if len(lines) < _BLOCK_LINES or len(counts) > 1 or separator * counts.pop() in lines:
        return None
    rows = PlainRows(lines, separator)
    ends = rows[:ROWS_AT_AN_END] + rows[-ROWS_AT_AN_END:]
    given = [(line, list(map(str.strip, row))) for line, row in enumerate(ends, 1)]
    return None if may_have_summaries(ends) or find_table(given, False)[0] != ends else rows
