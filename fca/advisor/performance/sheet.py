"""Tables of ERTs as CSV: one row an algorithm, function, dimension and target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np

from fca.advisor.performance.notes import Note
from fca.advisor.performance.scores import Scores
from fca.advisor.performance.table import (
    MAX_DIMENSION,
    UNKNOWN,
    Case,
    PerformanceTable,
    parse_function,
)
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, read_text
from solver.runtime.saving import save_csv
from solver.runtime.tables import MAX_TABLE_CELLS, Table, parse_table

COLUMNS = ("algorithm", "function", "dimension", "target", "ERT", "successes", "runs")
SCORE_COLUMNS = ("algorithm", "function", "dimension", "pert", "missed", "class", "rank")
_OTHER_HEADINGS = {
    "algorithm": ("alg", "algId", "optimiser", "optimizer"),
    "function": ("funcId", "function id", "fid"),
    "dimension": ("dim",),
    "target": ("precision", "tolerance"),
    "ERT": ("aRT", "expected running time"),
}


class NotResults(InputError):
    """A table of something else."""


@dataclass
class _Rows:
    """`numbers` holds dimensions, targets, ERTs, successes and runs; NaN is a blank cell."""

    file: AnyPath
    lines: Sequence[int]
    algorithms: Sequence[str]
    functions: Sequence[str]
    numbers: list[np.ndarray]

    def refuse(self, faulty: np.ndarray, cause: str) -> None:
        if faulty.any():
            raise InputError(cause, self.file, self.lines[int(faulty.argmax())])


def read_table(path: AnyPath) -> PerformanceTable:
    return parse_sheet(read_text(path), path, [])


def parse_sheet(text: str, file: AnyPath, notes: list[Note]) -> PerformanceTable:
    rows = _plain_rows(text, file) or _table_rows(parse_table(text, file), file)
    dimensions, targets, erts, successes, runs = rows.numbers
    erts[np.isnan(erts) & (successes == 0)] = np.inf
    _check_numbers(rows)
    for row in np.flatnonzero(np.isnan(erts)).tolist():
        cause = "the ERT is blank, so it counts as not run; write inf for a failure"
        notes.append(Note(str(file), f"line {rows.lines[row]}", cause))

    algorithms, algorithm_codes = _distinct(rows.algorithms)
    spelled, function_codes = _distinct(rows.functions)
    functions = [*map(parse_function, spelled)]
    for names, codes, kind in (
        (algorithms, algorithm_codes, "algorithm"),
        (spelled, function_codes, "function"),
    ):
        rows.refuse(np.array([name == "" for name in names])[codes], f"the {kind} is blank")
    pairs, case_codes = np.unique(
        function_codes << 32 | dimensions.astype(np.int64), return_inverse=True
    )
    cases = [Case(functions[pair >> 32], pair % 2**32) for pair in pairs.tolist()]
    levels, target_codes = np.unique(targets, return_inverse=True)
    try:
        table = PerformanceTable.blank(algorithms, cases, levels.tolist())
    except InputError as error:
        raise InputError(error.cause, file) from error
    at_algorithm, at_case, at_target = table.positions(algorithms, cases, levels.tolist())
    where = at_algorithm[algorithm_codes], at_case[case_codes], at_target[target_codes]
    table.ert[where] = erts
    table.successes[where] = np.nan_to_num(successes, nan=UNKNOWN)
    table.runs[where] = np.nan_to_num(runs, nan=UNKNOWN)

    differs = (table.ert[where] != erts) & ~np.isnan(erts)
    rows.refuse(differs, "a later row gives another ERT for the same algorithm, case and target")
    failed_looser = np.logical_or.accumulate(np.isinf(table.ert), axis=2)[where]
    rows.refuse(
        failed_looser & np.isfinite(erts), "this target is reached, yet a looser one is not"
    )
    return table


def save_table(path: AnyPath, table: PerformanceTable) -> None:
    save_csv(path, [COLUMNS, *table.cells()])


def score_rows(scores: Scores) -> Iterator[tuple[Any, ...]]:
    """The `SCORE_COLUMNS` of every algorithm and case that was run; the best has rank 1."""
    ran = scores.was_run
    arrays = (scores.pert, scores.missed, scores.classes, scores.ranks + 1)
    columns = (*np.nonzero(ran), *(array[ran] for array in arrays))
    for row, case, pert, missed, grade, rank in zip(*(c.tolist() for c in columns), strict=True):
        name = scores.scoring.classes[grade].name
        yield scores.algorithms[row], *scores.cases[case], pert, missed, name, rank


def save_scores(path: AnyPath, scores: Scores) -> None:
    save_csv(path, [SCORE_COLUMNS, *score_rows(scores)])


def _plain_rows(text: str, file: AnyPath) -> _Rows | None:
    """A table as a program writes it, read by numpy at several times the speed; else None."""
    if '"' in text or "'" in text or text.count(",") + text.count("\n") > MAX_TABLE_CELLS:
        return None
    header, *lines = text.rstrip().split("\n")
    headings = header.split(",")
    if tuple(headings[: len(COLUMNS)]) != COLUMNS or not lines:
        return None
    kinds = "O,O,f8,f8,f8,O,O" + ",U1" * (len(headings) - len(COLUMNS))
    try:
        cells = np.loadtxt(lines, kinds, comments=None, delimiter=",", ndmin=1)
        numbers = [cells["f2"], cells["f3"], cells["f4"]]
        counts = [_plain_counts(cells[column].tolist()) for column in ("f5", "f6")]
    except (ValueError, OverflowError):
        return None
    algorithms, functions = cells["f0"].tolist(), cells["f1"].tolist()
    padded = any(name != name.strip() for name in {*algorithms, *functions})
    if padded or len(cells) < len(lines) or np.isnan(numbers).any():
        return None
    return _Rows(file, range(2, len(lines) + 2), algorithms, functions, numbers + counts)


def _plain_counts(cells: list[str]) -> np.ndarray:
    values = {cell: int(cell) if cell else np.nan for cell in set(cells)}
    return np.fromiter(map(values.__getitem__, cells), float)


def _table_rows(table: Table, file: AnyPath) -> _Rows:
    columns = [table.find_column(name, *_OTHER_HEADINGS.get(name, ())) for name in COLUMNS]
    if missing := [name for name, at in zip(COLUMNS[:5], columns, strict=False) if at is None]:
        cause = f"is not a table of ERTs: it has no column {', '.join(missing)}"
        raise NotResults(cause, file, table.lines[0])
    # Tables that were joined end to end repeat their header.
    rows = [row for row, cells in enumerate(table.rows) if cells != table.rows[0]]
    if not rows:
        raise table.error("has no rows below its header", 0)

    def texts(column: int | None) -> list[str]:
        return ["" if column is None else table.rows[row][column] for row in rows]

    def numbers(column: int | None) -> np.ndarray:
        cells = texts(column)
        values = {"": np.nan, "∞": np.inf}
        for row, cell in zip(rows, cells, strict=True):
            if cell not in values:
                values[cell] = table.number(row, column or 0)
        return np.fromiter(map(values.__getitem__, cells), float)

    lines = [table.lines[row] for row in rows]
    return _Rows(file, lines, texts(columns[0]), texts(columns[1]), [*map(numbers, columns[2:])])


def _check_numbers(rows: _Rows) -> None:
    dimensions, targets, erts, successes, runs = rows.numbers
    whole = (dimensions >= 1) & (dimensions <= MAX_DIMENSION) & (dimensions == dimensions.round())
    rows.refuse(~whole, f"the dimension must be a whole number from 1 to {MAX_DIMENSION:,}")
    distance = np.isfinite(targets) & (targets >= 0)
    rows.refuse(~distance, "the target must be a distance from the optimum, such as 1e-8")
    rows.refuse(erts <= 0, "the ERT must be a positive number of evaluations, or inf")
    for counts in (successes, runs):
        fractional = np.abs(counts.clip(0, 2**31 - 1).round() - counts) > 0
        rows.refuse(fractional, "successes and runs must be whole numbers, or blank")
    rows.refuse(successes > runs, "there are more successes than runs")


def _distinct(cells: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The different names, as first spelled, and each cell's index among them."""
    keys = {cell: normalize("NFKC", cell).casefold() for cell in dict.fromkeys(cells)}
    first = {key: cell for cell, key in reversed(keys.items())}
    codes = {cell: code for code, cell in enumerate(keys)}
    return [first[key] for key in keys.values()], np.fromiter(
        map(codes.__getitem__, cells), np.int64
    )
