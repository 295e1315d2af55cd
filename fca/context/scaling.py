"""Conceptual scaling: how a column of values becomes yes-or-no attributes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fca.context.context import check_size
from solver.runtime.errors import InputError
from solver.runtime.numbers import cross_value, number_readings, plain_text
from solver.runtime.tables import Table

SCALES = {
    "nominal": "one attribute for each value",
    "ordinal": "at least each value (≥)",
    "ordinal-down": "at most each value (≤)",
    "interordinal": "at least and at most each value",
    "intervals": "ranges between boundaries; by default the quartiles",
    "cross": "one attribute, from X, 1, yes or True",
    "ignore": "leave the column out",
}
EMPTY = "(empty)"
MISSING = {"", "?", "-", "na", "n/a", "#n/a"}
_EXACT_DIGITS = 15

Scaled = tuple[list[str], np.ndarray]


@dataclass(frozen=True)
class Scale:
    """`values` are thresholds or boundaries for numbers, or words from lowest to highest."""

    kind: str = "nominal"
    values: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", tuple(map(str, self.values)))
        if self.kind not in SCALES:
            raise InputError(f'"{self.kind}" is not a scale; choose from {", ".join(SCALES)}')
        if self.values and self.kind in ("nominal", "cross", "ignore"):
            raise InputError(f"the {self.kind} scale takes no values")

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """From text such as "intervals:10,20"; semicolons separate values with decimal commas."""
        kind, _, listed = text.partition(":")
        values = (value.strip() for value in listed.split(";" if ";" in listed else ","))
        return cls(kind.strip().lower(), tuple(filter(None, values)))

    def __str__(self) -> str:
        if any("," in value for value in self.values):
            return f"{self.kind}:{';'.join(self.values)};"
        return f"{self.kind}:{','.join(self.values)}" if self.values else self.kind


@dataclass(frozen=True)
class Column:
    """One column of a table, from row `first` on."""

    table: Table
    index: int
    first: int
    name: str

    def cells(self) -> list[str]:
        return [row[self.index] for row in self.table.rows[self.first :]]

    def error(self, cell: str, cause: str) -> InputError:
        row = self.first + self.cells().index(cell)
        return self.table.error(f'"{cell}" in column "{self.name}" {cause}', row)

    def scaled(self, scale: Scale) -> Scaled:
        """The attributes' names, and booleans (objects, attributes)."""
        cells = self.cells()
        if scale.kind == "ignore":
            return [], np.zeros((len(cells), 0), bool)
        distinct = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        values = list(distinct)
        if scale.kind == "cross":
            names, crosses = self._cross(values)
        elif scale.kind == "nominal":
            names, crosses = self._nominal(values)
        elif scale.kind == "intervals":
            names, crosses = self._intervals(values, scale.values)
        else:
            names, crosses = self._ordinal(values, scale)
        return names, crosses[np.fromiter(map(distinct.__getitem__, cells), int, len(cells))]

    def _cross(self, values: list[str]) -> Scaled:
        for value in values:
            if cross_value(value) is None:
                raise self.error(value, "is neither a cross (X, 1, True) nor its absence")
        return [self.name], np.array(list(map(cross_value, values)), bool)[:, None]

    def _nominal(self, values: list[str]) -> Scaled:
        spellings: dict[str, str] = {}
        labels = [spellings.setdefault(word_key(value), value or EMPTY) for value in values]
        kinds = sorted(set(labels), key=lambda label: (_natural(label), label))
        # One number may be spelled in several ways; a long code may not fit a float.
        if all(len(value) <= _EXACT_DIGITS for value in values) and _are_numbers(values):
            numbers = self._numbers(values)
            labels = [
                label if np.isnan(number) else _text(number)
                for label, number in zip(labels, numbers, strict=True)
            ]
            kinds = list(dict.fromkeys(labels[index] for index in np.argsort(numbers)))
        self._check_size(len(kinds))
        places = {kind: place for place, kind in enumerate(kinds)}
        crosses = np.array([places[label] for label in labels])[:, None] == np.arange(len(kinds))
        return [f"{self.name} = {kind}" for kind in kinds], crosses

    def _ordinal(self, values: list[str], scale: Scale) -> Scaled:
        if scale.values and not all(map(number_readings, scale.values)):
            levels = self._ranks(values, scale.values)
            thresholds, labels = np.arange(len(scale.values), dtype=float), list(scale.values)
        else:
            levels = self._numbers(values, "; list the words in order, as in ordinal:low,high")
            thresholds = self._given(scale.values) if scale.values else _distinct(levels)
            labels = list(map(_text, thresholds))
        self._check_size(len(labels) * (2 if scale.kind == "interordinal" else 1))
        names, parts = [], []
        for sign, compare, other in (
            ("≥", np.greater_equal, "ordinal-down"),
            ("≤", np.less_equal, "ordinal"),
        ):
            if scale.kind != other:
                names += [f"{self.name} {sign} {label}" for label in labels]
                parts.append(compare(levels[:, None], thresholds))
        return self._with_missing(names, np.hstack(parts), levels)

    def _intervals(self, values: list[str], given: Sequence[str]) -> Scaled:
        levels = self._numbers(values)
        boundaries = self._given(given) if given else self._quartiles(values, levels)
        self._check_size(len(boundaries) + 1)
        texts = list(map(_text, boundaries))
        names = [f"{low} ≤ {self.name} < {high}" for low, high in pairwise(texts)]
        if texts:
            names = [f"{self.name} < {texts[0]}", *names, f"{self.name} ≥ {texts[-1]}"]
        ranges = np.where(np.isnan(levels), -1, np.searchsorted(boundaries, levels, side="right"))
        names = names or [self.name]
        return self._with_missing(names, ranges[:, None] == np.arange(len(names)), levels)

    def _quartiles(self, values: list[str], levels: np.ndarray) -> np.ndarray:
        level_of = dict(zip(values, levels, strict=True))
        numbers = np.array([level_of[cell] for cell in self.cells()])
        numbers = np.sort(numbers[~np.isnan(numbers)])
        if not len(numbers):
            return numbers
        quartiles = np.unique(numbers[np.arange(1, 4) * len(numbers) // 4])
        above = quartiles[quartiles > numbers[0]]
        return above if len(above) else _distinct(numbers)[1:2]

    def _with_missing(self, names: list[str], crosses: np.ndarray, levels: np.ndarray) -> Scaled:
        """A missing value gets an attribute of its own, so it is not mistaken for a low one."""
        missing = np.isnan(levels)
        if not missing.any():
            return names, crosses
        return [*names, f"{self.name} = {EMPTY}"], np.column_stack([crosses, missing])

    def _numbers(self, values: list[str], advice: str = "") -> np.ndarray:
        """NaN stands for a missing value."""
        rows = {cell: row for row, cell in reversed(list(enumerate(self.cells(), self.first)))}
        numbers = np.full(len(values), np.nan)
        for index, value in enumerate(values):
            if value.lower() not in MISSING:
                if not number_readings(value):
                    raise self.error(value, f"is not a number{advice}")
                numbers[index] = self.table.number(rows[value], self.index)
        return numbers

    def _ranks(self, values: list[str], order: Sequence[str]) -> np.ndarray:
        ranks = dict.fromkeys(MISSING, np.nan)
        ranks |= {word_key(word).casefold(): rank for rank, word in enumerate(order)}
        ranks |= {word: rank for rank, word in enumerate(order)}
        keys = [value if value in ranks else word_key(value).casefold() for value in values]
        for value, key in zip(values, keys, strict=True):
            if key not in ranks:
                raise self.error(value, f"is not among {', '.join(order)}")
        return np.array([ranks[key] for key in keys], float)

    def _given(self, texts: Sequence[str]) -> np.ndarray:
        numbers = []
        for text in texts:
            readings = number_readings(text)
            if not readings:
                raise self.table.error(f'"{text}" in the scale of "{self.name}" is not a number')
            numbers.append(readings["," if "," in text and "," in readings else max(readings)])
        return np.unique(numbers)

    def _check_size(self, attributes: int) -> None:
        try:
            check_size(len(self.table.rows) - self.first, attributes)
        except InputError as error:
            advice = "use intervals or leave it out"
            cause = f'column "{self.name}" has too many different values; {advice}'
            raise self.table.error(cause) from error


def word_key(value: str) -> str:
    """The same for "Steel", "STEEL" and "steel.", but not for codes such as "Aa" and "AA"."""
    text = plain_text(value)
    word = text.removesuffix(".")
    usual = (word.lower(), word.upper(), word.title(), word.capitalize())
    return word.casefold() if sum(map(str.isalpha, word)) > 2 and word in usual else text


def _are_numbers(values: list[str]) -> bool:
    return all(value.lower() in MISSING or number_readings(value) for value in values)


def _distinct(levels: np.ndarray) -> np.ndarray:
    return np.unique(levels[~np.isnan(levels)])


def _text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def _natural(text: str) -> list[str]:
    """Sorts "size 9" before "size 10"."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text.lower())]
