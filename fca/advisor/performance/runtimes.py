"""A user's long or wide table of runtimes or qualities, with its features."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from fca.advisor.features import NO_FEATURES, FeatureTable, in_words
from fca.advisor.performance import vocabulary as words
from fca.advisor.performance.columns import guess_limit
from fca.advisor.performance.feature_sheet import features_in
from fca.advisor.performance.guessing import guess_layout
from fca.advisor.performance.layout import Role, TableHints, TableLayout
from fca.advisor.performance.sheet import (
    NotResults,
    distinct_names,
    names_in,
    without_repeated_header,
)
from solver.experiments.performance import MISS_FACTOR, PerformanceTable
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, naming
from solver.tables.numbers import cross_value, is_missing, number_readings
from solver.tables.reading import Table
from solver.tables.units import split_unit

UNSTATED, SOLVED, TIMED_OUT, FAILED, NOT_RUN = range(5)
_MEASURING_WORDS = frozenset().union(*words.MEASURES.values(), words.STATUS, words.RESULT)


class OpenQuestion(InputError):
    """A table that cannot be read until the user has said more of it, in the `hint` named."""

    def __init__(self, cause: str, file: AnyPath | None, hint: str) -> None:
        super().__init__(cause, file)
        self.hint = hint


def read_runtimes(
    table: Table, hints: TableHints | None = None
) -> tuple[PerformanceTable, FeatureTable]:
    hints = hints or TableHints()
    table = without_repeated_header(table)
    layout = guess_layout(table, hints)
    results = layout.columns(Role.RESULT)
    if not layout.holds_results(table):
        cause = "is not a table of results: it needs a row a run, or a column an algorithm"
        raise NotResults(cause, table.file, table.lines[0])
    if question := layout.question(table):
        raise OpenQuestion(question, table.file, "roles" if layout.unsure else "sense")
    if layout.is_long and len(results) > 1:
        raise table.error("a table with a row a run takes one column of results", 0)
    if Role.ALGORITHM not in layout.roles and Role.PROBLEM not in layout.roles:
        table, layout = _with_row_names(table), replace(layout, roles=(*layout.roles, Role.PROBLEM))
    # A run for each cell of the result columns, column after column.
    names = _without_measure([table.rows[0][at] for at in results])
    read = [
        _read_runs(table, layout, *own, hints.solved) for own in zip(results, names, strict=True)
    ]
    values, outcomes = map(np.concatenate, zip(*read, strict=True))
    ran = (outcomes != NOT_RUN) & (~np.isnan(values) | (outcomes >= TIMED_OUT))
    if not ran.any():
        raise table.error("has no results", 0)
    algorithms, rows = _axis(table, layout, Role.ALGORITHM, names, ran)
    problems, columns = _axis(table, layout, Role.PROBLEM, names, ran)
    unit, cutoff, solved = _judged(table, layout, values, outcomes, hints.cutoff)
    runs, name = (rows, columns, values[ran], solved[ran]), Path(table.file or "table").stem
    facts = {"sense": layout.sense, "unit": unit, "cutoff": cutoff, "name": name}
    with naming(table.file):
        tabled = PerformanceTable.of_runs(algorithms, problems, runs, **facts)
    if not (keys := layout.columns(Role.PROBLEM)):
        return tabled, NO_FEATURES
    spelled, codes = names_in(table, keys, "problem")
    by_row = [spelled[code] for code in codes.tolist()]
    return tabled, features_in(table, by_row, keys[1:] + layout.columns(Role.FEATURE))


def _with_row_names(table: Table) -> Table:
    rows = [[*row, f"row {at}"] for at, row in enumerate(table.rows)]
    return replace(table, rows=rows)


def _axis(
    table: Table, layout: TableLayout, role: Role, headings: list[str], ran: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The algorithms or problems of the runs, from their columns or else from the headings."""
    if places := layout.columns(role):
        names, codes = names_in(table, places, role)
        codes = np.tile(codes, len(headings))
    else:
        names, codes = distinct_names(headings)
        codes = codes.repeat(len(table.rows) - 1)
    return distinct_names([names[code] for code in codes[ran].tolist()])


def _read_runs(
    table: Table, layout: TableLayout, at: int, name: str, solved: Collection[str] | None
) -> tuple[np.ndarray, np.ndarray]:
    """A result column's values, and the outcomes that it and its status columns state."""
    values, outcomes = _read_results(table, at)
    is_alone = len(layout.columns(Role.RESULT)) == 1
    for status in layout.columns(Role.STATUS):
        if is_alone or _bare(table.rows[0][status]).casefold() == name.casefold():
            outcomes = np.maximum(outcomes, _read_statuses(table, status, solved, layout))
    return values, outcomes


def _without_measure(headings: list[str]) -> list[str]:
    """The algorithms in headings such as time_tabu and "ALNS (s)"."""
    bare = [*map(_bare, headings)]
    all_measured = all(words.sense_of(heading) for heading in headings)
    return bare if all_measured and all(bare) and len(set(bare)) == len(bare) else headings


def _bare(heading: str) -> str:
    def kept(word: re.Match[str]) -> str:
        return "" if word[0].casefold() in _MEASURING_WORDS else word[0]

    return re.sub(r"\(\)|\[\]", "", re.sub(r"[^\s_.:()\[\]]+", kept, split_unit(heading)[0])).strip(
        " _.:"
    )


def _read_results(table: Table, at: int) -> tuple[np.ndarray, np.ndarray]:
    column = table.column(at)
    values = column.values.copy()
    outcomes = np.where(np.isinf(values), FAILED, UNSTATED)
    for row, cell in enumerate(column.cells() if column.words else ()):
        if cell not in column.words or words.means_not_run(cell):
            continue
        if not words.means_failure(cell):
            cause = f'"{cell[:40]}" under {table.rows[0][at]} is neither a number nor a failure'
            raise table.error(f'{cause} such as "timeout"', row + 1)
        outcomes[row] = TIMED_OUT if words.means_timeout(cell) else FAILED
        values[row] = max(number_readings(cell.lstrip(">≥= ")).values(), default=np.nan)
    return values, outcomes


def status_outcomes(
    table: Table, at: int, solved: Collection[str] | None, timed: bool
) -> dict[str, int | None]:
    """What each different status means; None where only the user can say."""
    heading = set(words.words_of(table.rows[0][at]))
    says_failed = bool(heading & words.FAILURE_FLAGS)
    named = None if solved is None else {words.status_key(word) for word in solved}

    def outcome(cell: str) -> int | None:
        if is_missing(cell):
            return UNSTATED
        if named is not None and words.status_key(cell) in named:
            return SOLVED
        if words.means_not_run(cell):
            return NOT_RUN
        if words.means_failure(cell):
            return TIMED_OUT if words.means_timeout(cell) else FAILED
        if named is not None:
            return FAILED
        if heading & {"exit", "exitcode", "returncode"}:
            return SOLVED if cell == "0" else None
        if (flag := cross_value(cell)) is not None and "status" not in heading:
            return SOLVED if flag != says_failed else TIMED_OUT
        # A feasible solution is a quality, but may or may not be what a runtime was to reach.
        feasibility = {} if timed else {"feasible": SOLVED, "infeasible": FAILED}
        return SOLVED if words.means_solved(cell) else feasibility.get(words.status_key(cell))

    return {cell: outcome(cell) for cell in table.column(at).texts}


def solved_statuses(table: Table, layout: TableLayout) -> list[str]:
    """The statuses that are taken to mean success."""
    meanings = (
        status_outcomes(table, at, None, layout.sense == "runtime")
        for at in layout.columns(Role.STATUS)
    )
    return sorted({cell for each in meanings for cell in each if each[cell] == SOLVED})


def _read_statuses(
    table: Table, at: int, solved: Collection[str] | None, layout: TableLayout
) -> np.ndarray:
    meanings = status_outcomes(table, at, solved, layout.sense == "runtime")
    if unknown := [f'"{cell[:40]}"' for cell, meaning in meanings.items() if meaning is None]:
        cause = f"does the status {in_words(unknown[:5], 'or')} mean that a run solved its problem?"
        raise OpenQuestion(cause, table.file, "solved")
    return np.array([meanings[cell] for cell in table.cells(at)])


def _judged(
    table: Table,
    layout: TableLayout,
    values: np.ndarray,
    outcomes: np.ndarray,
    cutoff: float | None,
) -> tuple[str, float, np.ndarray]:
    """The results' unit and time limit, and which runs succeeded."""
    first, *others = map(table.column, layout.columns(Role.RESULT))
    if layout.sense != "runtime":
        # A run that was stopped at the time limit still has the quality that it had reached.
        return first.name * (not others), 0.0, (outcomes <= TIMED_OUT) & np.isfinite(values)
    if (negative := (values < 0) & (outcomes <= SOLVED)).any():
        cause = 'a runtime cannot be negative; write "timeout" for a failure'
        raise table.error(cause, int(negative.argmax()) % (len(table.rows) - 1) + 1)
    for at in layout.columns(Role.LIMIT):
        cutoff = cutoff or float(np.nanmax(table.numbers(at), initial=0))
    return words.unit_of(first), *_within_limit(values, outcomes, cutoff)


def _within_limit(
    values: np.ndarray, outcomes: np.ndarray, cutoff: float | None
) -> tuple[float, np.ndarray]:
    """The time limit, and which runs succeeded. A run at the limit fails, unless it says not."""
    finite = np.isfinite(values)
    limit = cutoff
    if not limit:
        stopped = values[finite & (outcomes == TIMED_OUT)]
        limit = guess_limit(stopped if len(stopped) else values[outcomes == UNSTATED])
        limit = limit or (float(np.median(stopped)) if len(stopped) else None)
        if not len(stopped) and (outcomes == TIMED_OUT).any():
            # Timeouts are written as words here, so that every number is a success.
            limit = None
    solved = finite & np.where(
        outcomes == SOLVED,
        values <= (cutoff or np.inf),
        (outcomes == UNSTATED) & (values < (limit or np.inf)),
    )
    longest = float(values[solved].max(initial=0))
    if limit and not cutoff and limit / 20 < longest <= limit / MISS_FACTOR and limit >= 6000:
        # The table has its timeouts as PAR10 already.
        limit /= MISS_FACTOR
    return max(limit or 0, longest) or 1.0, solved
