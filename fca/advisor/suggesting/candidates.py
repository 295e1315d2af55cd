"""Candidate features: the columns of a table, as people save it."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

from fca.advisor.features import (
    NO_FEATURES,
    UNKNOWN_WORDS,
    Feature,
    FeatureTable,
    Value,
    plain_word,
    worded_feature,
)
from fca.advisor.performance.aslib import read_feature_values
from fca.advisor.performance.feature_sheet import problem_column, spelled_as
from solver.problems.formats.table import title_of
from solver.runtime.errors import InputError, some_of
from solver.runtime.files import AnyPath
from solver.tables.columns import Column
from solver.tables.numbers import is_word
from solver.tables.reading import Table, read_table
from solver.tables.workbooks import AmbiguousSheet

# Their ratios would be millions.
MOST_COLUMNS = 2000


@dataclass(frozen=True)
class Candidates:
    """`notes` say what was left out, and why."""

    table: FeatureTable = NO_FEATURES
    notes: tuple[str, ...] = ()

    def joined(self, newer: "Candidates") -> "Candidates":
        notes = tuple(dict.fromkeys(self.notes + newer.notes))
        return Candidates(self.table.joined(newer.table), notes)


def read_candidates(path: AnyPath, problems: Sequence[str]) -> Candidates:
    """A table with a row a problem, or each such sheet. A bad column does not stop the others."""
    if Path(path).suffix.lower() == ".arff":
        return _candidates_in(read_feature_values(path), problems)
    try:
        return _candidates_in(read_table(path), problems)
    except AmbiguousSheet as doubt:
        sheets = []
        for sheet in doubt.options:
            with suppress(InputError):
                sheets.append(_candidates_in(read_table(path, sheet=sheet), problems))
        if not sheets:
            raise InputError("has no sheet with a row for each problem", path) from doubt
        return reduce(Candidates.joined, sheets)


def _candidates_in(table: Table, problems: Sequence[str]) -> Candidates:
    if table.width > MOST_COLUMNS:
        raise table.error(f"has more columns than the limit of {MOST_COLUMNS:,}", 0)
    # Under a row of group names, the headings stand where the first problem would.
    top, *rows = table.rows
    if "" in top[1:] and rows and all(map(is_word, rows[0])) and not {*rows[0]} & {*problems}:
        table = replace(table, rows=rows, lines=table.lines[1:])
    key, names = _rows_of(table, problems)
    values: dict[str, dict[str, Value]] = {name: {} for name in names if name}
    features, notes, headings = [], list[str](), Counter[str]()
    for at, column in enumerate(table.columns):
        if at == key or not plain_word(column.name) or not column.present:
            continue
        headings[heading := plain_word(column.name)] += 1
        name = column.name + f" ({headings[heading]})" * (headings[heading] > 1)
        try:
            feature, known = _column_values(name, column, names, notes)
        except InputError as error:
            notes.append(f"Left out {name}: {error.cause}.")
            continue
        features.append(feature)
        for problem, value in known.items():
            values[problem][name] = value
    if not features:
        raise table.error(" ".join(["has no column that could be a feature.", *notes[:1]])[:-1])
    if absent := [problem for problem in problems if problem not in values]:
        notes.append(f"{Path(table.file or '').name} has no row for {some_of(absent)}.")
    return Candidates(FeatureTable(tuple(features), values), tuple(notes))


def _rows_of(table: Table, problems: Sequence[str]) -> tuple[int, list[str]]:
    """The column that names the problems, and each row's problem."""
    for key in dict.fromkeys([problem_column(table, problems) or 0, *range(table.width)]):
        names = _matched(table.cells(key), problems)
        is_data = table.column(key).is_numeric and key != (problem_column(table, problems) or 0)
        if not is_data and not set(names).isdisjoint(problems):
            return key, names
    raise table.error(f'names none of the problems in the results, such as "{problems[0]}"')


def _matched(names: Sequence[str], problems: Collection[str]) -> list[str]:
    """As `spelled_as`; nor does a folder or a file's ending make another problem."""

    def title(name: str) -> str:
        return title_of(Path(name.replace("\\", "/")).name or "_").casefold()

    names, known = spelled_as(names, problems), set(problems)
    if not (others := set(names) - known - {""}):
        return names
    unmatched = known.difference(names)
    counts = Counter(map(title, [*unmatched, *others]))
    by_title = {title(name): name for name in unmatched if counts[title(name)] == 2}
    return [by_title.get(title(name), name) if name in others else name for name in names]


def _column_values(
    name: str, column: Column, problems: Sequence[str], notes: list[str]
) -> tuple[Feature, dict[str, Value]]:
    """A stray word among numbers is unknown, and so is a value on which two rows disagree."""
    words = {text for text in column.words if text.lower() not in UNKNOWN_WORDS}
    cells: Iterable[Value | None]
    if 2 * len(words) <= len(column.present) - len(column.words - words):
        feature = Feature(name)
        cells = (x if math.isfinite(x) else None for x in column.values.tolist())
        if words:
            notes.append(f"In {name}, taken as unknown: {some_of(sorted(words))}.")
    else:
        texts = (text for text in column.present if text.lower() not in UNKNOWN_WORDS)
        levels = {text: plain_word(text.rstrip(".") or text) for text in texts}
        if 2 * len(set(levels.values())) > max(len(set(problems)), 4):
            raise InputError("nearly every problem has a text of its own")
        feature, cells = worded_feature(name, levels.values()), map(levels.get, column.cells())
    known: dict[str, Value] = {}
    disputed = {
        problem
        for problem, value in zip(problems, cells, strict=True)
        if problem and value is not None and known.setdefault(problem, value) != value
    }
    if 2 * len(disputed) > len(known):
        raise InputError("the rows of one problem give it different values")
    if disputed:
        notes.append(f"In {name}, rows disagree on {some_of(sorted(disputed))}: taken as unknown.")
    return feature, {problem: x for problem, x in known.items() if problem not in disputed}
