"""One column of a many-valued context, as it was written."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solver.runtime.errors import InputError
from solver.tables.numbers import (
    AmbiguousNumber,
    is_missing,
    number_readings,
    parse_number,
    plain_text,
)

EMPTY = "(empty)"
_LIST_SEPARATORS = (";", "|", "\n", ",")
_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_VERSION = re.compile(r"\d+\.[1-9]")
_LEADING_ZERO = re.compile(r"0\d+")


class UnfitValue(InputError):
    """A cell that its column's scale cannot take; `row` counts the objects from 0."""

    row: int


@dataclass(frozen=True, eq=False)
class Values:
    """`texts` are the different cells, and `codes` say which of them each object has.

    `decimal` is the mark that settles a number such as 1,250, if the table has shown it.
    """

    name: str
    texts: tuple[str, ...]
    codes: np.ndarray
    decimal: str | None = "."

    @classmethod
    def of(cls, name: str, cells: Sequence[str], decimal: str | None = ".") -> "Values":
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
        return cls(name, tuple(code_of), codes, decimal)

    def cell(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def cells(self) -> list[str]:
        return list(map(self.texts.__getitem__, self.codes.tolist()))

    def with_cells(self, cells: Sequence[str]) -> "Values":
        return Values.of(self.name, cells, self.decimal)

    def taken(self, rows: np.ndarray) -> "Values":
        """These rows in this order; the row -1 is a new, blank one."""
        texts = self.texts if "" in self.texts else (*self.texts, "")
        used, codes = np.unique(np.r_[self.codes, texts.index("")][rows], return_inverse=True)
        return replace(self, texts=tuple(texts[code] for code in used.tolist()), codes=codes)

    def error(self, text: str, cause: str) -> UnfitValue:
        error = UnfitValue(f'"{text}" in column "{self.name}" {cause}')
        error.row = int(np.argmax(self.codes == self.texts.index(text)))
        return error

    def numbers(self, advice: str = "") -> np.ndarray:
        """The number of each text; NaN stands for a missing value."""
        numbers = np.full(len(self.texts), np.nan)
        for index, text in enumerate(self.texts):
            try:
                numbers[index] = np.nan if is_missing(text) else parse_number(text, self.decimal)
            except AmbiguousNumber as doubt:
                error = self.error(text, "")
                error.cause = doubt.cause
                raise error from doubt
            except InputError as fault:
                raise self.error(text, f"is not a number{advice}") from fault
        return numbers

    @property
    def are_measurements(self) -> bool:
        """Whether all are numbers, and not codes such as 01234, or 3.10 beside 3.1."""
        present = {text for text in self.texts if not is_missing(text)}
        if not all(number_readings(text) and not _LEADING_ZERO.fullmatch(text) for text in present):
            return False
        return present.isdisjoint(f"{text}0" for text in present if _VERSION.fullmatch(text))

    @cached_property
    def list_separator(self) -> str | None:
        """The mark between several values in a cell, if the parts turn up in other cells too."""
        everything = "".join(self.texts)
        for mark in filter(everything.__contains__, _LIST_SEPARATORS):
            lists = [_parts(text, mark) for text in self.texts if mark in text]
            if mark == "," and all(number_readings(text) for text in self.texts if mark in text):
                continue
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
        return [[text] if number_readings(text) else _parts(text, mark) for text in self.texts]

    def labels(self, texts: Iterable[str]) -> dict[str, str]:
        """One name for the ways to write a value: 2 and 2.0 are one, but not 3.1 and 3.10."""
        first: dict[str, str] = {}
        labels = {}
        for text in texts:
            label = whole[1] if (whole := _WHOLE.fullmatch(text)) else text or EMPTY
            if self.decimal == "," and _DECIMAL_COMMA.fullmatch(label):
                label = label.replace(",", ".")
            labels[text] = first.setdefault(word_key(label), label)
        return labels


def word_key(value: str) -> str:
    """The same for "Steel", "STEEL" and "steel.", but not for codes such as "Aa" and "AA"."""
    text = plain_text(value)
    word = text.removesuffix(".")
    usual = (word.lower(), word.upper(), word.title(), word.capitalize())
    return word.casefold() if sum(map(str.isalpha, word)) > 2 and word in usual else text


def _parts(text: str, mark: str) -> list[str]:
    return [part.strip() for part in text.split(mark) if part.strip()] or [""]
