"""The attributes of a custom scale: a name, and the values or ranges that have it."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from solver.runtime.errors import InputError
from solver.tables.numbers import number_readings, parse_number, word_key

# How a blank is named among the values of a column.
EMPTY = "(empty)"

_SIGNS = {
    "<=": operator.le, "≤": operator.le, ">=": operator.ge, "≥": operator.ge,
    "<": operator.lt, ">": operator.gt,
}  # fmt: skip
_COMPARISON = re.compile(rf"({'|'.join(_SIGNS)})\s*(.+)")

_Limit = tuple[Callable[[float, float], bool], float]


@dataclass(frozen=True)
class Definition:
    """From text such as "mild=LC|NT", "light=<10" or "middling=10..50", ends included."""

    name: str
    words: frozenset[str]
    ranges: tuple[tuple[_Limit, ...], ...]

    @classmethod
    def parse(cls, text: str) -> "Definition":
        name, _, listed = map(str.strip, text.partition("="))
        options = [option.strip() for option in listed.split("|") if option.strip()]
        if not name or not options:
            raise InputError(f'write "{text}" as NAME=VALUE|VALUE, NAME=<10 or NAME=10..50')
        words = frozenset(_key(option) for option in options if not _limits(option))
        return cls(name, words, tuple(filter(None, map(_limits, options))))

    @property
    def bounds(self) -> list[float]:
        return [bound for limits in self.ranges for _, bound in limits]

    def holds(self, parts: Sequence[str], level: float) -> bool:
        """For a cell that lists these parts; `level` is its number, or NaN."""
        if not self.words.isdisjoint(map(_key, parts)):
            return True
        return not math.isnan(level) and any(
            all(compare(level, bound) for compare, bound in limits) for limits in self.ranges
        )


def _key(word: str) -> str:
    return word_key(word or EMPTY).casefold()


def _limits(option: str) -> tuple[_Limit, ...]:
    """Nothing for a word."""
    low, dots, high = map(str.strip, option.partition(".."))
    sides = [(operator.ge, low), (operator.le, high)] if dots else []
    if comparison := _COMPARISON.fullmatch(option):
        sides = [(_SIGNS[comparison[1]], comparison[2])]
    if not all(number_readings(bound) for _, bound in sides if bound):
        return ()
    return tuple(
        (compare, parse_number(bound, None if "," in bound else "."))
        for compare, bound in sides
        if bound
    )
