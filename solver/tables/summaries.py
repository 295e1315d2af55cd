"""Rows such as "Average" and "Total", told from objects of that name by their numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from solver.runtime.errors import InputError
from solver.tables.columns import Column
from solver.tables.numbers import cross_value, decimal_mark, is_missing, is_number, parse_number
from solver.tables.units import duration_seconds, is_duration, time_unit

_Statistic = Callable[[np.ndarray], Any]


def _geometric_mean(values: np.ndarray, shift: float) -> Any:
    return np.exp(np.log(values + shift).mean()) - shift


_MEANS: list[_Statistic] = [
    np.mean,
    np.median,
    *(partial(_geometric_mean, shift=shift) for shift in (0, 1, 10)),
]
_AVERAGE = r"average|avg|mean|geo?mean|gmean|sgm|mittel(wert)?|durchschnitt|moyenne|promedio|ø|⌀"
_EXTREME = r"min(imum)?|max(imum)?|best|worst"
# Each label, and what people work out under it.
_STATISTICS: dict[str, list[_Statistic]] = {
    _AVERAGE: _MEANS,
    r"(sub)?totals?|totale|sum|summe|somme|gesamt|insgesamt|σ|∑": [np.sum, np.mean],
    r"all|overall|summary": [np.sum, *_MEANS],
    r"median|médiane": [np.median],
    r"std|stdev|stddev|sd|dev|deviation": [np.std, partial(np.std, ddof=1)],
    r"var|variance": [np.var, partial(np.var, ddof=1)],
    r"count|solved|anzahl": [len, np.count_nonzero],
    _EXTREME: [np.min, np.max],
}
_LABEL = re.compile(rf"(?<![\w-])({'|'.join(_STATISTICS)})(?![\w-])", re.IGNORECASE)
# Beside a row that its numbers confirm, these are summaries whatever they hold.
_COMPANION = re.compile(r"[#\s]*(wins?|rank|timeouts?|failed|failures|par ?\d+|\d\d?%)\W*", re.I)
# What may stand beside such a label, as may the table's own words.
_QUALIFIERS = re.compile(
    r"grand|sub|geo|geom|geometric|arithmetic|shifted|standard|st|weighted|of|over|per|in|the|no"
    r"|number|(run)?times?|cpu|results?|values?|scores?|instances|problems|runs|rows|par\d*|\d+|\w"
)
# Labels stand in the first columns, and are short.
_LABEL_COLUMNS = 5
_LABEL_WORDS = 4
# A table with summaries anywhere has some among so many rows at its top or bottom.
ROWS_AT_AN_END = 200
# From so many on, the rows of one label are judged together, by a sample of them.
_MANY_ROWS = 4
_ROWS_SAMPLED = 30
# The shares of those whose numbers must fit, for all to be summaries, and for a question.
_SURE_SHARE = 0.7
_DOUBTFUL_SHARE = 0.4


def is_summary_label(cell: str) -> bool:
    """Such as "Average", "Geo. mean", "Total:" and "A Total"."""
    return bool(_LABEL.search(cell)) and len(cell.split()) <= _LABEL_WORDS


def may_have_summaries(rows: list[list[str]]) -> bool:
    return any(map(_label, rows[1:ROWS_AT_AN_END] + rows[ROWS_AT_AN_END:][-ROWS_AT_AN_END:]))


def summary_rows(rows: list[list[str]], lines: list[int]) -> set[int]:
    """The places of the rows that only sum others up. One that may be either is asked about."""
    if len(rows) < 4 or not may_have_summaries(rows):
        return set()
    with np.errstate(all="ignore"):
        return _Summaries(rows, lines).found()


def _label(row: list[str]) -> str:
    return next(filter(is_summary_label, row[:_LABEL_COLUMNS]), "")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _is_plain(label: str, own_words: set[str]) -> bool:
    """Whether it says nothing but what is worked out, and of what."""
    rest = set(_words(_LABEL.sub("", label))) - own_words
    is_subtotal = re.search(r"total:?$|^subtotal", label, re.IGNORECASE)
    return bool(is_subtotal) or all(_QUALIFIERS.fullmatch(word) or time_unit(word) for word in rest)


def _value(cell: str, mark: str) -> float:
    with suppress(InputError):
        if is_number(cell.rstrip("% ")):
            return parse_number(cell.rstrip("% "), mark)
        if is_duration(cell):
            return duration_seconds(cell, mark, "seconds")
    return (
        float(cross)
        if cell not in ("", "-") and (cross := cross_value(cell)) is not None
        else np.nan
    )


class _Summaries:
    def __init__(self, rows: list[list[str]], lines: list[int]) -> None:
        self.rows, self.lines = rows, lines
        labels = {at: label for at, row in enumerate(rows) if at and (label := _label(row))}
        cells = {c for at, row in enumerate(rows) if at not in labels for c in row[:_LABEL_COLUMNS]}
        own = set(_words(" ".join([*cells, *rows[0]])))
        self.plain = {at for at, label in labels.items() if _is_plain(label, own)}
        # "Mean Girls" is a name, though in the last row it may be worth a question.
        self.labels = {at: labels[at] for at in labels if at in self.plain or at == len(rows) - 1}
        self.marks, columns = [], []
        for column in zip(*rows, strict=True):
            self.marks.append(mark := decimal_mark(set(column)) or ".")
            values = {cell: _value(cell, mark) for cell in set(column)}
            if any(cross_value(cell) and not is_number(cell) for cell in values):
                values[""] = 0
            columns.append([values[cell] for cell in column])
        self.values = np.array(columns).T
        self.is_numeric = [Column.of("", cells).is_numeric for cells in zip(*rows[1:], strict=True)]
        self._groups: dict[tuple[int, ...], dict[tuple[str, ...], list[int]]] = {}

    def found(self) -> set[int]:
        alike, fits, sure = defaultdict(list), dict[int, float](), set[int]()
        for at in self.labels:
            alike[self._word(at), bool(self._keys(at))].append(at)
        for (_, is_keyed), members in alike.items():
            sample = members[:: 1 + len(members) // _ROWS_SAMPLED]
            fits |= {at: self._fit(at) for at in sample}
            fitting = [at for at in sample if fits[at] == 1 and not self._may_be_chance(at)]
            if len(members) < _MANY_ROWS:
                # Summaries of groups come for every group; one alone is a coincidence.
                sure.update(fitting if len(fitting) > is_keyed else ())
            elif len(fitting) >= _SURE_SHARE * len(sample):
                sure.update(members)
            elif len(fitting) >= _DOUBTFUL_SHARE * len(sample):
                raise self._question(fitting[0])
            elif not self._is_at_end(members[0]):
                # One value of a category, such as the strategy "mean".
                fits = {at: fit for at, fit in fits.items() if at not in sample}
        for step in (1, -1):
            for at in range(1, len(self.rows))[::step]:
                # "Max" just above the summaries may be the last of the objects.
                is_bare = _LABEL.fullmatch(self.labels.get(at, "")) and (step == 1 or at == 1)
                is_like = fits.get(at) == 1 or _COMPANION.fullmatch(self.rows[at][0])
                if at - step in sure and (is_like or is_bare):
                    sure.add(at)
        for at in sorted(fits.keys() - sure):
            if self._is_doubtful(at, fits[at]):
                raise self._question(at)
        return sure

    def _question(self, at: int) -> InputError:
        cause = f'"{self.labels[at]}" may sum up the other rows or be one of them'
        return InputError(f"{cause}; delete the row, or rename it", place=self.lines[at])

    def _word(self, at: int) -> str:
        return str(_LABEL.findall(self.labels[at])[0][0]).lower()

    def _keys(self, at: int) -> tuple[int, ...]:
        """The columns whose words say which rows it is about, as the A in "Average,A,14"."""
        return tuple(
            column
            for column, cell in enumerate(self.rows[at])
            if not (self.is_numeric[column] or is_missing(cell) or is_summary_label(cell))
            and not is_number(cell.rstrip("% "))
        )

    def _given(self, at: int) -> list[int]:
        return [
            column
            for column, cell in enumerate(self.rows[at])
            if not np.isnan(self.values[at, column]) and any(map(str.isdigit, cell))
        ]

    def _scopes(self, at: int) -> Iterator[list[int]]:
        """The rows that it may sum up: all with its words, or the block above or below it."""
        keys, row = self._keys(at), self.rows[at]
        if keys not in self._groups:
            self._groups[keys] = defaultdict(list)
            for other, cells in enumerate(self.rows):
                if other and other not in self.labels:
                    self._groups[keys][tuple(cells[key] for key in keys)].append(other)
        alike = self._groups[keys].get(tuple(row[key] for key in keys), [])
        for step in (-1, 1):
            block: list[int] = []
            for other in range(at + step, 0 if step < 0 else len(self.rows), step):
                if other not in self.labels:
                    block.append(other)
                elif block:
                    break
            yield [other for other in block if all(self.rows[other][k] == row[k] for k in keys)]
        yield alike
        # The first row may be data, and so may others with such a name.
        yield [0, *alike]
        if not keys:
            yield [other for other in range(1, len(self.rows)) if other != at]

    def _fit(self, at: int) -> float:
        """The share of its numbers that are what its label says."""
        given, best = self._given(at), 0.0
        if set(self.values[at, given].tolist()) <= {0, 1}:
            return 0
        word = self._word(at)
        statistics = next(found for key, found in _STATISTICS.items() if re.fullmatch(key, word))
        scopes = (scope for scope in self._scopes(at) if len(scope) > 1)
        for scope, statistic in ((scope, each) for scope in scopes for each in statistics):
            fitting = (self._holds(at, column, scope, statistic) for column in given)
            if (best := max(best, sum(fitting) / len(given))) == 1:
                break
        return best

    def _holds(self, at: int, column: int, scope: list[int], statistic: _Statistic) -> bool:
        cell, stated = self.rows[at][column], self.values[at, column]
        values = self.values[scope, column]
        known = values[np.isfinite(values)]
        if len(known) > 1 and (known == stated).all() and column < self._given(at)[-1]:
            # Such as the dimension, which all rows of the group share.
            return True
        # Half of the last digit that is shown, and a little for sums of rounded numbers.
        digits = re.search(rf"[{self.marks[column]}]\d+(e[-+]?\d+)?|e[-+]?\d+", cell.lower())
        last = Decimal("0" + digits[0].replace(",", ".")).as_tuple().exponent if digits else 0
        slack = 0.5 * 10.0 ** min(int(last), 300) + 1e-3 * abs(stated) * bool(digits)
        return bool(len(known) and abs(statistic(known) - stated) <= slack)

    def _may_be_chance(self, at: int) -> bool:
        """Such as a "Max" with the same numbers as another, or one number amid the other rows."""
        given = self._given(at)
        if at in self.plain and re.fullmatch(_EXTREME, self._word(at)):
            return bool((self.values[1:, given] == self.values[at, given]).all(axis=1).sum() > 1)
        is_lone = len(self.labels) == len(given) == 1 and 1 < at < len(self.rows) - 1
        return at not in self.plain or (is_lone and bool(self._given(at + 1)))

    def _is_at_end(self, at: int) -> bool:
        return all(row in self.labels or not self._given(row) for row in range(at, len(self.rows)))

    def _is_doubtful(self, at: int, fit: float) -> bool:
        """At the table's end, with only some numbers right, or as a mean that is out of date."""
        at_end, given = self._is_at_end(at), self._given(at)
        # With words beside it, only a row among others like it can be a summary.
        if not given or (self._keys(at) and not (at_end and len(self.labels) > 1)):
            return False
        if at not in self.plain or not (at_end or at == 1):
            return fit == 1 and not re.fullmatch(_EXTREME, self._word(at))
        if not re.fullmatch(_AVERAGE, self._word(at)):
            return at_end and fit >= 0.5
        stated = self.values[at, given]
        others = np.delete(self.values, [0, *self.labels], axis=0)[:, given]
        # Where a run failed, nobody knows what the mean counted it as.
        is_between = ~(others >= stated).all(axis=0) & ~(others <= stated).all(axis=0)
        return bool(fit >= 0.5 or is_between.all()) and not set(stated.tolist()) <= {0, 1}
