"""Conceptual scaling: how the values of a column become yes-or-no attributes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fca.context.conditions import EMPTY, Definition
from fca.context.context import check_size
from solver.runtime.errors import InputError
from solver.tables.columns import Column, Kind
from solver.tables.numbers import MISSING, cross_value, is_missing, number_readings, word_key
from solver.tables.ordering import natural_order

SCALES = {
    "nominal": "one attribute for each value",
    "multiple": "one for each value that a cell lists",
    "ordinal": "at least each value (≥)",
    "ordinal-down": "at most each value (≤)",
    "interordinal": "at least and at most each value",
    "intervals": "ranges between boundaries; by default the quartiles",
    "custom": "attributes that you define",
    "cross": "one attribute, from X, 1, yes or True",
    "ignore": "leave the column out",
}
TAKE_NO_VALUES = ("nominal", "multiple", "cross", "ignore")
_MOST_NOMINAL_NUMBERS = 8
_MOST_NOMINAL_WORDS = 50
_NO_MARK = {"", ".", "-"}
_TICKS = set("x×✓✔")
_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")


@dataclass(frozen=True)
class Scale:
    """How a column is turned into attributes.

    `kind` is a key of `SCALES`. `values` are thresholds or boundaries for numbers, words from
    lowest to highest, or the definitions of a custom scale.

    >>> Scale.parse("intervals:10,20") == Scale("intervals", (10, 20))
    True
    >>> Scale.parse("custom:at risk=VU|EN|CR, safe=LC").values
    ('at risk=VU|EN|CR', 'safe=LC')
    """

    kind: str = "nominal"
    values: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", tuple(map(str, self.values)))
        if self.kind not in SCALES:
            raise InputError(f'"{self.kind}" is not a scale; choose from {", ".join(SCALES)}')
        if self.values and self.kind in TAKE_NO_VALUES:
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


class ScaleContext(NamedTuple):
    """A scale applied to a column. Both tables are booleans with a column for each attribute."""

    attributes: list[str]
    # A row for each of the column's different values.
    crosses: np.ndarray
    # A row for each value that the scale allows, or None if any combination is possible.
    allowed: np.ndarray | None = None


def default_scale(values: Column) -> Scale:
    """The scale that loses nothing and assumes no order."""
    marks = {text.lower() for text in values.texts} - _NO_MARK
    # A column that says "no" in so many words has two values; one of ticks and blanks has one.
    has_gaps = not _NO_MARK.isdisjoint(values.texts)
    if marks and (marks <= _TICKS or (has_gaps and len(marks) == 1 and cross_value(*marks))):
        return Scale("cross")
    return Scale("multiple" if values.list_separator else "nominal")


def suggested_scale(values: Column) -> Scale:
    """The scale that an analyst would start from."""
    present = values.present
    if values.kind == Kind.YES_NO and any(map(cross_value, present)):
        return Scale("cross")
    if values.are_measurements:
        return Scale("intervals" if len(present) > _MOST_NOMINAL_NUMBERS else "nominal")
    if values.list_separator:
        return Scale("multiple")
    if len(present) > _MOST_NOMINAL_WORDS:
        return Scale("ignore" if 2 * len(present) > len(values.codes) else "nominal")
    order = natural_order(_words(values))
    return Scale("ordinal", tuple(order)) if order and len(order) > 2 else Scale()


def apply_scale(scale: Scale, values: Column) -> ScaleContext:
    match scale.kind:
        case "ignore":
            return ScaleContext([], np.zeros((len(values.texts), 0), bool))
        case "cross":
            return _cross(values)
        case "nominal" | "multiple":
            return _nominal(values, scale.kind == "multiple")
        case "intervals":
            return _intervals(values, scale.values)
        case "custom":
            return _custom(values, scale.values)
    return _ordinal(values, scale)


def _cross(values: Column) -> ScaleContext:
    for text in values.texts:
        if cross_value(text) is None:
            raise values.error(text, "is neither a cross (X, 1, True) nor its absence")
    return ScaleContext([values.name], np.array([*map(cross_value, values.texts)], bool)[:, None])


def _nominal(values: Column, are_lists: bool) -> ScaleContext:
    cells = values.listed if are_lists else [[text] for text in values.texts]
    label_of = _labels(values, (part for parts in cells for part in parts))
    labels = _in_order(list(dict.fromkeys(label_of.values())))
    _check_size(values, len(labels))
    places = {label: place for place, label in enumerate(labels)}
    crosses = np.zeros((len(cells), len(labels)), bool)
    for row, parts in zip(crosses, cells, strict=True):
        row[[places[label_of[part]] for part in parts]] = True
    names = [f"{values.name} = {label}" for label in labels]
    return ScaleContext(names, crosses, None if are_lists or len(labels) < 2 else crosses)


def _labels(values: Column, texts: Iterable[str]) -> dict[str, str]:
    """One name for the ways to write a value: 2 and 2.0 are one, but not 3.1 and 3.10."""
    first: dict[str, str] = {}
    labels = {}
    for text in texts:
        label = whole[1] if (whole := _WHOLE.fullmatch(text)) else text or EMPTY
        if values.decimal == "," and _DECIMAL_COMMA.fullmatch(label):
            label = label.replace(",", ".")
        labels[text] = first.setdefault(word_key(label), label)
    return labels


def _in_order(labels: list[str]) -> list[str]:
    """Numbers by size, graded words by grade, and other words, which have no order, by letter."""
    absent = [label for label in labels if label == EMPTY or is_missing(label)]
    present = [label for label in labels if label not in absent]
    if all(map(number_readings, present)):
        return sorted(present, key=lambda label: min(number_readings(label).values())) + absent
    order = natural_order(present) if len(present) <= _MOST_NOMINAL_WORDS else None
    return order + absent if order else sorted(labels, key=lambda label: (_padded(label), label))


def _ordinal(values: Column, scale: Scale) -> ScaleContext:
    steps: Sequence[str] = scale.values
    # Words with no number among them have an order of their own, or the user must give one.
    if not steps and not any(map(number_readings, values.texts)):
        steps = natural_order(_words(values)) or ()
    if steps and not all(map(number_readings, steps)):
        levels = _ranks(values, steps)
        thresholds = allowed = np.arange(len(steps), dtype=float)
        labels = list(steps)
    else:
        levels = values.numbers("; list the words in order, as in ordinal:low,high")
        thresholds = _given(values, steps) if steps else _distinct(levels)
        allowed = _around(thresholds) if steps else thresholds
        labels = list(map(_text, thresholds))
    _check_size(values, len(labels) * (2 if scale.kind == "interordinal" else 1))
    rows = np.r_[levels, allowed]
    names, parts = [], []
    for sign, compare, other in (
        ("≥", np.greater_equal, "ordinal-down"),
        ("≤", np.less_equal, "ordinal"),
    ):
        if scale.kind != other:
            names += [f"{values.name} {sign} {label}" for label in labels]
            parts.append(compare(rows[:, None], thresholds))
    return _with_missing(values, names, np.hstack(parts), rows)


def _intervals(values: Column, given: Sequence[str]) -> ScaleContext:
    levels, name = values.numbers(), values.name
    boundaries = _given(values, given) if given else _quartiles(levels[values.codes])
    _check_size(values, len(boundaries) + 1)
    texts = list(map(_text, boundaries))
    names = [f"{low} ≤ {name} < {high}" for low, high in pairwise(texts)]
    names = [f"{name} < {texts[0]}", *names, f"{name} ≥ {texts[-1]}"] if texts else [name]
    rows = np.r_[levels, -np.inf, boundaries]
    ranges = np.where(np.isnan(rows), -1, np.searchsorted(boundaries, rows, side="right"))
    return _with_missing(values, names, ranges[:, None] == np.arange(len(names)), rows)


def _custom(values: Column, texts: Sequence[str]) -> ScaleContext:
    definitions = list(map(Definition.parse, texts))
    if not definitions:
        raise InputError("define the attributes, as in: at risk=VU|EN|CR, light=<10, heavy=50..")
    _check_size(values, len(definitions))
    bounds = np.unique([bound for each in definitions for bound in each.bounds])
    levels = values.numbers() if len(bounds) else np.full(len(values.texts), np.nan)
    words = [word for each in definitions for word in each.words]
    cases = [
        *zip(values.listed, levels.tolist(), strict=True),
        *(([word], min(number_readings(word).values(), default=np.nan)) for word in ["", *words]),
        *(([], level) for level in _around(bounds).tolist()),
    ]
    rows = np.array([[each.holds(*case) for each in definitions] for case in cases])
    names = [f"{values.name}: {each.name}" for each in definitions]
    return ScaleContext(names, rows[: len(levels)], None if values.list_separator else rows)


def _with_missing(
    values: Column, names: list[str], crosses: np.ndarray, levels: np.ndarray
) -> ScaleContext:
    """A missing value gets an attribute of its own, so it is not mistaken for a low one."""
    if (missing := np.isnan(levels)).any():
        names, crosses = [*names, f"{values.name} = {EMPTY}"], np.column_stack([crosses, missing])
    return ScaleContext(names, crosses[: len(values.texts)], crosses)


def _around(thresholds: np.ndarray) -> np.ndarray:
    """A number at each threshold, and one in each gap."""
    return np.r_[-np.inf, thresholds, np.nextafter(thresholds, np.inf)]


def _quartiles(levels: np.ndarray) -> np.ndarray:
    numbers = np.sort(levels[~np.isnan(levels)])
    if not len(numbers):
        return numbers
    quartiles = np.unique(numbers[np.arange(1, 4) * len(numbers) // 4])
    above = quartiles[quartiles > numbers[0]]
    return above if len(above) else _distinct(numbers)[1:2]


def _words(values: Column) -> list[str]:
    return list(_labels(values, values.present).values())


def _ranks(values: Column, order: Sequence[str]) -> np.ndarray:
    ranks = dict.fromkeys(MISSING, np.nan)
    ranks |= {word_key(word).casefold(): rank for rank, word in enumerate(order)}
    ranks |= {word: rank for rank, word in enumerate(order)}
    keys = [text if text in ranks else word_key(text).casefold() for text in values.texts]
    for text, key in zip(values.texts, keys, strict=True):
        if key not in ranks:
            raise values.error(text, f"is not among {', '.join(order)}")
    return np.array([ranks[key] for key in keys], float)


def _given(values: Column, texts: Sequence[str]) -> np.ndarray:
    numbers = []
    for text in texts:
        readings = number_readings(text)
        if not readings:
            raise InputError(f'"{text}" in the scale of "{values.name}" is not a number')
        numbers.append(readings["," if "," in text and "," in readings else max(readings)])
    return np.unique(numbers)


def _check_size(values: Column, attributes: int) -> None:
    try:
        check_size(len(values.codes), attributes)
    except InputError as error:
        advice = "use intervals or leave it out"
        cause = f'column "{values.name}" has too many different values; {advice}'
        raise InputError(cause) from error


def _distinct(levels: np.ndarray) -> np.ndarray:
    return np.unique(levels[~np.isnan(levels)])


def _text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def _padded(text: str) -> list[str]:
    """Sorts "size 9" before "size 10"."""
    return [
        part.zfill(20) if part.isdigit() else part
        for part in re.split(r"(\d+)", word_key(text).lower())
    ]
