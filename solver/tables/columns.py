"""A column's cells as they were written, and the type that they show."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.tables import units
from solver.tables.numbers import (
    AmbiguousNumber,
    cross_value,
    is_missing,
    is_number,
    parse_number,
    word_key,
)

_LIST_SEPARATORS = (";", "|", "\n", ",")
_VERSION = re.compile(r"\d+\.[1-9]")
_LEADING_ZERO = re.compile(r"0\d+")


class Kind(StrEnum):
    EMPTY = "empty"
    YES_NO = "yes or no"
    NUMBER = "number"
    DURATION = "duration"
    LIST = "list"
    NAMES = "names"
    TEXT = "text"


@dataclass(frozen=True, eq=False)
class Column:
    """`texts` are the different cells, and `codes` say which of them each row has.

    `decimal` is the mark that settles a number such as 1,250, if the table has shown it.
    `file` and `lines` say where the rows stand, for messages.

    >>> column = Column.of("tabu (ms)", ["250", "timeout", "1500"])
    >>> column.label, column.unit, column.words, column.values.tolist()
    ('tabu', 'milliseconds', frozenset({'timeout'}), [250.0, nan, 1500.0])
    """

    name: str
    texts: tuple[str, ...]
    codes: np.ndarray
    decimal: str | None = "."
    file: AnyPath | None = None
    lines: Sequence[int] = ()

    @classmethod
    def of(cls, name: str, cells: Sequence[str], decimal: str | None = ".") -> "Column":
        texts = tuple(dict.fromkeys(cells))
        if len(texts) == len(cells):
            return cls(name, texts, np.arange(len(cells), dtype=np.int32), decimal)
        code_of = dict(zip(texts, range(len(texts)), strict=True))
        codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
        return cls(name, texts, codes, decimal)

    def cell(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def cells(self) -> list[str]:
        return list(map(self.texts.__getitem__, self.codes.tolist()))

    def taken(self, rows: np.ndarray) -> "Column":
        """These rows in this order; the row -1 is a new, blank one."""
        texts = self.texts if "" in self.texts else (*self.texts, "")
        used, codes = np.unique(np.r_[self.codes, texts.index("")][rows], return_inverse=True)
        return Column(self.name, tuple(texts[code] for code in used.tolist()), codes, self.decimal)

    def line_of(self, text: str) -> int | None:
        row = int(np.argmax(self.codes == self.texts.index(text)))
        return self.lines[row] if self.lines else None

    def error(self, text: str, cause: str) -> InputError:
        where = f' in column "{self.name}"' if self.name else ""
        return InputError(f'"{text}"{where} {cause}', self.file, self.line_of(text))

    @cached_property
    def kind(self) -> Kind:
        """A few stray words leave a column of numbers one; they are its `words`."""
        if not self.present:
            return Kind.EMPTY
        if all(cross_value(text) is not None for text in self.texts):
            return Kind.YES_NO
        if self.is_numeric:
            return Kind.DURATION if self._durations else Kind.NUMBER
        if self.list_separator:
            return Kind.LIST
        return Kind.NAMES if len(self.present) == len(self.codes) else Kind.TEXT

    @cached_property
    def present(self) -> list[str]:
        """The texts that do not stand for a missing value."""
        return [text for text in self.texts if not is_missing(text)]

    @cached_property
    def words(self) -> frozenset[str]:
        """The texts that are no number, duration or missing value, such as timeout or #DIV/0!."""
        return self._unlike_numbers - self._durations

    @property
    def is_numeric(self) -> bool:
        """Whether most of the different cells are numbers or durations; 0 and 1 count too."""
        return 2 * len(self.words) < len(self.present)

    @property
    def are_numbers(self) -> bool:
        """Whether every cell that is not blank is a number."""
        return any(self.texts) and all(map(is_number, filter(None, self.texts)))

    @property
    def are_measurements(self) -> bool:
        """Whether all are numbers, and not codes such as 01234, or 3.10 beside 3.1."""
        present = set(self.present)
        if not all(is_number(text) and not _LEADING_ZERO.fullmatch(text) for text in present):
            return False
        return present.isdisjoint(f"{text}0" for text in present if _VERSION.fullmatch(text))

    @property
    def are_distinct(self) -> bool:
        return len(self.texts) == len(self.codes)

    @property
    def is_category(self) -> bool:
        """Whether its values come twice or more, on average."""
        return 0 < 2 * len(self.texts) <= len(self.codes)

    @cached_property
    def cross_share(self) -> float:
        """The share of the cells that are a cross or its absence."""
        marks = np.array([cross_value(text) is not None for text in self.texts])
        return float(marks[self.codes].mean()) if self.texts else 1.0

    @property
    def label(self) -> str:
        """The heading without its unit of time."""
        return units.split_unit(self.name)[0]

    @property
    def unit(self) -> str:
        """The unit of the `values`: a key of `units.SECONDS`, or blank if none is stated."""
        return "seconds" if self._durations else units.split_unit(self.name)[1]

    @cached_property
    def values(self) -> np.ndarray:
        """Each row's number, with NaN for a missing value or a word."""
        return self._levels[self.codes]

    def numbers(self, advice: str = "") -> np.ndarray:
        """The number of each text, with NaN for a missing value. A word is refused."""
        if self.words:
            raise self.error(
                next(filter(self.words.__contains__, self.texts)), f"is not a number{advice}"
            )
        return self._levels

    @cached_property
    def _floats(self) -> np.ndarray | None:
        """What Python's `float` makes of the texts, if that is what the grammar would."""
        text = "".join(self.texts)
        if text.isascii() and "_" not in text and (self.decimal == "." or "." not in text):
            with suppress(ValueError):
                return np.array([float(cell or "nan") for cell in self.texts])
        return None

    @cached_property
    def _unlike_numbers(self) -> frozenset[str]:
        texts = self.present if self._floats is None else ()
        return frozenset(text for text in texts if not is_number(text))

    @cached_property
    def _durations(self) -> frozenset[str]:
        return frozenset(filter(units.is_duration, self._unlike_numbers))

    @cached_property
    def _levels(self) -> np.ndarray:
        if self._floats is not None:
            return self._floats
        levels = np.full(len(self.texts), np.nan)
        for index, text in enumerate(self.texts):
            try:
                if text not in self.words and not is_missing(text):
                    levels[index] = self._number(text)
            except AmbiguousNumber as doubt:
                raise AmbiguousNumber(doubt.cause, self.file, self.line_of(text)) from doubt
            except InputError as fault:
                raise self.error(text, fault.cause) from fault
        return levels

    def _number(self, text: str) -> float:
        if text in self._durations:
            return units.duration_seconds(text, self.decimal, self._clock_unit)
        number = parse_number(text, self.decimal)
        if not self._durations or number in (0, np.inf):
            return number
        if not (unit := units.split_unit(self.name)[1]):
            raise InputError("has no unit, unlike other cells; add one such as (s) to the heading")
        return number * units.SECONDS[unit]

    @cached_property
    def _clock_unit(self) -> str:
        """Beside 1:02:03 or 2:03.5, a time such as 2:03 is minutes and seconds."""
        shown = any(map(units.shows_seconds, self._durations))
        return units.clock_unit(self.name) or ("seconds" if shown else "")

    @cached_property
    def list_separator(self) -> str | None:
        """The mark between several values in a cell, if the parts turn up in other cells too."""
        everything = "".join(self.texts)
        for mark in filter(everything.__contains__, _LIST_SEPARATORS):
            if mark == "," and all(is_number(text) for text in self.texts if mark in text):
                continue
            lists = [_parts(text, mark) for text in self.texts if mark in text]
            listed = Counter(word_key(part) for parts in lists for part in set(parts))
            stands_alone = not listed.keys().isdisjoint(map(word_key, self.texts))
            # "Lyon, France" and "Paris, France" share a part, and yet are no lists.
            if stands_alone or (mark != "," and max(listed.values()) > 1):
                return mark
        return None

    @property
    def listed(self) -> list[list[str]]:
        """The values that each text lists."""
        everything = "".join(self.texts)
        marks = (mark for mark in _LIST_SEPARATORS if mark in everything)
        mark = self.list_separator or next(marks, ";")
        return [[text] if is_number(text) else _parts(text, mark) for text in self.texts]


def _parts(text: str, mark: str) -> list[str]:
    return [part.strip() for part in text.split(mark) if part.strip()] or [""]
