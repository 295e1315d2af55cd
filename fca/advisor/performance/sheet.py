"""Tables of ERTs as CSV or a workbook: one row an algorithm, function, dimension and target."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np

from fca.advisor.performance.notes import Note
from fca.advisor.performance.vocabulary import means_failure, parse_function
from solver.experiments.performance import (
    MAX_DIMENSION,
    UNKNOWN,
    Case,
    PerformanceTable,
    entries_of,
    erts_axes,
    moved,
)
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, naming
from solver.tables import reading as tables
from solver.tables.columns import Column
from solver.tables.reading import Table
from solver.tables.saving import save_csv
from solver.tables.summaries import is_summary_label

COLUMNS = ("algorithm", "function", "dimension", "target", "ERT", "successes", "runs")
_OTHER_HEADINGS = {
    "algorithm": ("alg", "algId", "optimiser", "optimizer"),
    "function": ("funcId", "function id", "fid"),
    "dimension": ("dim",),
    "target": ("precision", "tolerance"),
    "ERT": ("aRT", "expected running time"),
}
_PLAIN_BRACKETS = str.maketrans("（）［］", "()[]")
_SHORT_UNIT = re.compile(r"[(\[](S|MS|US|NS|H)[)\]]")


class NotResults(InputError):
    """A table of something else."""


def read_table(path: AnyPath) -> PerformanceTable:
    return parse_sheet(tables.read_table(path), [])


def parse_sheet(sheet: Table, notes: list[Note]) -> PerformanceTable:
    sheet = tidied(sheet)
    places, (dimensions, targets, erts, successes, runs) = _numbers(sheet)
    erts[np.isnan(erts) & (successes == 0)] = np.inf
    for row in np.flatnonzero(np.isnan(erts)).tolist():
        cause = "the ERT is missing, so it counts as not run; write inf for a failure"
        notes.append(Note(str(sheet.file), f"line {sheet.lines[row + 1]}", cause))

    algorithms, algorithm_codes = names_in(sheet, places[:1], "algorithm")
    spelled, function_codes = names_in(sheet, places[1:], "function")
    functions = [*map(parse_function, spelled)]
    if any(isinstance(function, int) for function in functions):
        summaries = np.array([*map(is_summary_label, spelled)])[function_codes]
        refuse(
            sheet, summaries, "this row may sum up the others; delete it, or rename the function"
        )
    pairs, case_codes = np.unique(
        function_codes << 32 | dimensions.astype(np.int64), return_inverse=True
    )
    cases = [Case(functions[pair >> 32], pair % 2**32) for pair in pairs.tolist()]
    levels, target_codes = np.unique(targets, return_inverse=True)
    given = algorithms, cases, levels.tolist()
    axes, counts = erts_axes(*given), np.nan_to_num([successes, runs], nan=UNKNOWN)
    entries = entries_of(algorithm_codes, case_codes, target_codes, erts, *counts)
    entries = moved(entries, given, axes)
    with naming(sheet.file):
        table = PerformanceTable(*axes, entries[~np.isnan(erts)])

    where = entries["algorithm"], entries["case"], entries["target"]
    differs = (table.ert[where] != erts) & ~np.isnan(erts)
    refuse(sheet, differs, "a later row gives another ERT for the same algorithm, case and target")
    failed_looser = np.logical_or.accumulate(np.isinf(table.ert), axis=2)[where]
    refuse(
        sheet, failed_looser & np.isfinite(erts), "this target is reached, yet a looser one is not"
    )
    return table


def ert_rows(table: PerformanceTable) -> list[Sequence[Any]]:
    return [COLUMNS, *table.cells()]


def save_table(path: AnyPath, table: PerformanceTable) -> None:
    save_csv(path, ert_rows(table))


def holds_erts(table: Table) -> bool:
    return None not in _columns(table)[:5]


def tidied(table: Table) -> Table:
    """With plain units in its header, and without the repeats of it that joined tables have."""
    given = table.rows[0]
    header = [name.translate(_PLAIN_BRACKETS) for name in given]
    lowered = [_SHORT_UNIT.sub(lambda unit: unit[0].lower(), name) for name in header]
    # Alone among other headings, "ILS (MS)" is a name.
    if "".join(header).isupper() or sum(map(str.__ne__, header, lowered)) > 1:
        header = lowered
    if header == given and table.rows.count(given) == 1:
        return table
    kept = [at for at, row in enumerate(table.rows) if row != given]
    rows, lines = [table.rows[at] for at in kept], [table.lines[at] for at in kept]
    return replace(table, rows=[header, *rows], lines=table.lines[:1] + lines)


def _columns(table: Table) -> list[int | None]:
    return [table.find_column(name, *_OTHER_HEADINGS.get(name, ())) for name in COLUMNS]


def _numbers(table: Table) -> tuple[list[int], list[np.ndarray]]:
    """The places of the names; and dimensions, targets, ERTs, successes and runs, or NaN."""
    columns = _columns(table)
    if missing := [name for name, at in zip(COLUMNS[:5], columns, strict=False) if at is None]:
        cause = f"is not a table of ERTs: it has no column {', '.join(missing)}"
        raise NotResults(cause, table.file, table.lines[0])
    if len(table.rows) < 2:
        raise table.error("has no rows below its header", 0)
    blank = np.full(len(table.rows) - 1, np.nan)
    numbers = [
        blank if at is None else _erts(table, at) if name == "ERT" else table.numbers(at)
        for name, at in zip(COLUMNS[2:], columns[2:], strict=True)
    ]
    _check_numbers(table, *numbers)
    return [at or 0 for at in columns[:2]], numbers


def _erts(table: Table, at: int) -> np.ndarray:
    """A word such as "timeout" or "failed" stands for an infinite ERT."""
    column = table.column(at)
    failed = np.array([t in column.words and means_failure(t) for t in column.texts])[column.codes]
    erts = np.full(len(failed), np.inf)
    erts[~failed] = table.numbers(at, (np.flatnonzero(~failed) + 1).tolist())
    return erts


def refuse(table: Table, faulty: np.ndarray, cause: str) -> None:
    """Name the first faulty row below the header."""
    if faulty.any():
        raise table.error(cause, int(faulty.argmax()) + 1)


def _check_numbers(table: Table, *numbers: np.ndarray) -> None:
    dimensions, targets, erts, successes, runs = numbers
    whole = (dimensions >= 1) & (dimensions <= MAX_DIMENSION) & (dimensions == dimensions.round())
    refuse(table, ~whole, f"the dimension must be a whole number from 1 to {MAX_DIMENSION:,}")
    distance = np.isfinite(targets) & (targets >= 0)
    refuse(table, ~distance, "the target must be a distance from the optimum, such as 1e-8")
    refuse(table, erts <= 0, "the ERT must be a positive number of evaluations, or inf")
    for counts in (successes, runs):
        fractional = np.abs(counts.clip(0, 2**31 - 1).round() - counts) > 0
        refuse(table, fractional, "successes and runs must be whole numbers, or blank")
    refuse(table, successes > runs, "there are more successes than runs")


def names_in(table: Table, places: Sequence[int], kind: str) -> tuple[list[str], np.ndarray]:
    """`distinct_names` of the rows, which these columns name together."""
    column = table.column(places[0])
    refuse(
        table, np.array([not text for text in column.texts])[column.codes], f"the {kind} is blank"
    )
    for other in map(table.column, places[1:]):
        pairs = zip(column.cells(), other.cells(), strict=True)
        column = Column.of("", [f"{name}, {other.name} {cell}" for name, cell in pairs])
    names, codes = distinct_names(column.texts)
    return names, codes[column.codes]


def distinct_names(cells: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The different names, as first spelled, and each cell's index among them."""
    keys = {cell: normalize("NFKC", cell).casefold() for cell in dict.fromkeys(cells)}
    first = {key: cell for cell, key in reversed(keys.items())}
    places = {key: place for place, key in enumerate(dict.fromkeys(keys.values()))}
    codes = {cell: places[key] for cell, key in keys.items()}
    return [first[key] for key in places], np.fromiter(map(codes.__getitem__, cells), np.int64)
