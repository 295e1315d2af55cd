"""Features in a table: a row a problem, a column a feature."""

import math
from collections.abc import Collection, Sequence

from fca.advisor.features import (
    UNKNOWN_WORDS,
    Feature,
    FeatureTable,
    Value,
    feature_name,
    plain_word,
    worded_feature,
)
from fca.advisor.performance.vocabulary import PROBLEM_HEADINGS, parse_function
from solver.tables.columns import Kind
from solver.tables.numbers import is_number
from solver.tables.reading import Table

MAX_FEATURES = 5000
MAX_LEVELS = 1000


def parse_features(table: Table, problems: Collection[str] = ()) -> FeatureTable:
    """A name that differs from one of `problems` only in how it is written is taken for it."""
    key = problem_column(table, problems)
    if key is None:
        raise table.error('needs a header with a column "problem", and one for each feature', 0)
    skipped = {key, table.find_column("name", "function name")}
    columns = [at for at in range(table.width) if at not in skipped and table.rows[0][at]]
    if not columns or len(table.rows) < 2:
        raise table.error("needs a column for each feature, and a row for each problem", 0)
    cells = table.cells(key)
    if not problems and key == table.find_column("function"):
        problems = [str(parse_function(cell)) for cell in cells]
    names = spelled_as(cells, problems)
    if "" in names:
        raise table.error("each row needs a problem", names.index("") + 1)
    return features_in(table, names, columns)


def problem_column(table: Table, problems: Collection[str]) -> int | None:
    """The column with the most of these problems, else one that is headed or filled like it."""
    headed, known = table.find_column(*PROBLEM_HEADINGS), set(problems)
    named = {name for name in known if not is_number(name)}
    candidates = [
        at for at in dict.fromkeys([headed, *range(min(table.width, 5))]) if at is not None
    ]
    counts = [
        len((known if at == headed else named).intersection(spelled_as(table.cells(at), known)))
        for at in candidates
    ]
    if any(counts):
        return candidates[counts.index(max(counts))]
    return 0 if headed is None and table.column(0).kind == Kind.NAMES else headed


def spelled_as(names: Sequence[str], problems: Collection[str]) -> list[str]:
    """Letter case and the writing of a number, as in f03, make no other problem."""
    known, loose = set(problems), {_loosely(problem): problem for problem in problems}
    return [name if name in known else loose.get(_loosely(name), name) for name in names]


def _loosely(name: str) -> str:
    return str(parse_function(name)).casefold()


def features_in(table: Table, problems: Sequence[str], columns: Sequence[int]) -> FeatureTable:
    """`problems` names each row below the header; rows of one problem must agree."""
    if len(columns) > MAX_FEATURES:
        raise table.error(f"has more features than the limit of {MAX_FEATURES:,}", 0)
    values: dict[str, dict[str, Value]] = {problem: {} for problem in problems if columns}
    features: dict[str, Feature] = {}
    for column in columns:
        feature, known = read_feature(table, column)
        if features.setdefault(feature.name, feature) is not feature:
            raise table.error(f"there is already a feature {feature.name!r}", 0)
        for row, value in known.items():
            if values[problems[row]].setdefault(feature.name, value) != value:
                cause = f"each row of {problems[row]} must give it the same {feature.label}"
                raise table.error(cause, row + 1)
    return FeatureTable(tuple(features.values()), values)


def read_feature(table: Table, column: int) -> tuple[Feature, dict[int, Value]]:
    """A column's feature, and its known values by row below the header."""
    typed, cells = table.column(column), table.cells(column)
    name = feature_name(typed.name)
    distinct = dict.fromkeys(cell for cell in typed.present if cell.lower() not in UNKNOWN_WORDS)
    rows = [row for row, cell in enumerate(cells) if cell in distinct]
    if 2 * len(typed.words.intersection(distinct)) <= len(distinct):
        numbers = table.numbers(column, [row + 1 for row in rows]).tolist()
        return Feature(name), {r: x for r, x in zip(rows, numbers, strict=True) if math.isfinite(x)}
    if len(distinct) > MAX_LEVELS:
        raise table.error(f"{name} has more than {MAX_LEVELS:,} different words", 0)
    words = {cell: plain_word(cell.rstrip(".") or cell) for cell in distinct}
    return worded_feature(name, words.values()), {row: words[cells[row]] for row in rows}
