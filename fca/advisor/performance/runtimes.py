"""A user's long or wide table of runtimes or qualities, with its features."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fca.advisor.features import NO_FEATURES, FeatureTable, in_words
from fca.advisor.performance import vocabulary as words
from fca.advisor.performance.columns import ResultColumn, guess_limit
from fca.advisor.performance.feature_sheet import features_in
from fca.advisor.performance.guessing import guess_layout
from fca.advisor.performance.layout import Role, TableHints, TableLayout
from fca.advisor.performance.sheet import NotResults, distinct_names, without_repeated_header
from solver.experiments.performance import MISS_FACTOR, PerformanceTable
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, naming
from solver.tables.numbers import cross_value, is_missing, number_readings
from solver.tables.reading import Table

UNSTATED, SOLVED, TIMED_OUT, FAILED, NOT_RUN = range(5)
_MEASURING_WORDS = frozenset().union(*words.MEASURES.values(), words.STATUS, words.RESULT)


class OpenQuestion(InputError):
    """A table that cannot be read until the user has said more of it, in the `hint` named."""

    def __init__(self, cause: str, file: AnyPath | None, hint: str) -> None:
        super().__init__(cause, file)
        self.hint = hint


@dataclass(frozen=True, eq=False)
class _Runs:
    """A run for each cell of the result columns, column after column."""

    algorithms: list[str]
    problems: list[str]
    values: np.ndarray
    outcomes: np.ndarray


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
    runs = _melted(table, layout, hints.solved)
    with naming(table.file):
        tabled = _tabled(table, layout, runs, hints.cutoff)
    keys = layout.columns(Role.PROBLEM)
    if not keys:
        return tabled, NO_FEATURES
    spelled, codes = distinct_names(_names(table, keys, "problem"))
    rows = [spelled[code] for code in codes.tolist()]
    return tabled, features_in(table, rows, keys[1:] + layout.columns(Role.FEATURE))


def _with_row_names(table: Table) -> Table:
    rows = [[*row, f"row {at}"] for at, row in enumerate(table.rows)]
    return replace(table, rows=rows)


def _names(table: Table, columns: Sequence[int], kind: str) -> list[str]:
    names = table.cells(columns[0])
    if "" in names:
        raise table.error(f"the {kind} is blank", names.index("") + 1)
    for column in columns[1:]:
        heading = table.rows[0][column]
        pairs = zip(names, table.cells(column), strict=True)
        names = [f"{name}, {heading} {cell}" for name, cell in pairs]
    return names


def _melted(table: Table, layout: TableLayout, solved: Collection[str] | None) -> _Runs:
    results, statuses = layout.columns(Role.RESULT), layout.columns(Role.STATUS)
    header, count = table.rows[0], len(table.rows) - 1
    own_names = _without_measure([header[at] for at in results])
    by_column = [name for name in own_names for _ in range(count)]
    algorithms, problems = (
        _names(table, columns, role) * len(results)
        if (columns := layout.columns(role))
        else by_column
        for role in (Role.ALGORITHM, Role.PROBLEM)
    )
    values, outcomes = [], []
    for at, name in zip(results, own_names, strict=True):
        own_values, stated = _read_results(table, at)
        for status in statuses:
            if len(results) == 1 or _bare(header[status]).casefold() == name.casefold():
                stated = np.maximum(stated, _read_statuses(table, status, solved, layout))
        values.append(own_values)
        outcomes.append(stated)
    return _Runs(algorithms, problems, np.concatenate(values), np.concatenate(outcomes))


def _without_measure(headings: list[str]) -> list[str]:
    """The algorithms in headings such as time_tabu and "ALNS (s)"."""
    bare = [*map(_bare, headings)]
    all_measured = all(words.sense_of(heading) for heading in headings)
    return bare if all_measured and all(bare) and len(set(bare)) == len(bare) else headings


def _bare(heading: str) -> str:
    def kept(word: re.Match[str]) -> str:
        return "" if word[0].casefold() in _MEASURING_WORDS else word[0]

    return re.sub(r"\(\)|\[\]", "", re.sub(r"[^\s_.:()\[\]]+", kept, heading)).strip(" _.:")


def _read_results(table: Table, at: int) -> tuple[np.ndarray, np.ndarray]:
    column = ResultColumn(table, at)
    values = column.values.copy()
    outcomes = np.where(np.isinf(values), FAILED, UNSTATED)
    for row, cell in enumerate(column.cells if column.words else ()):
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

    return {cell: outcome(cell) for cell in dict.fromkeys(table.cells(at))}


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


def _tabled(
    table: Table, layout: TableLayout, runs: _Runs, cutoff: float | None
) -> PerformanceTable:
    values, outcomes, sense = runs.values, runs.outcomes, layout.sense or "runtime"
    ran = (outcomes != NOT_RUN) & (~np.isnan(values) | (outcomes >= TIMED_OUT))
    if not ran.any():
        raise table.error("has no results", 0)
    headings = [table.rows[0][at] for at in layout.columns(Role.RESULT)]
    if sense == "runtime":
        if (negative := ran & (values < 0) & (outcomes <= SOLVED)).any():
            cause = 'a runtime cannot be negative; write "timeout" for a failure'
            raise table.error(cause, int(negative.argmax()) % (len(table.rows) - 1) + 1)
        for at in layout.columns(Role.LIMIT):
            cutoff = cutoff or float(np.nanmax(table.numbers(at), initial=0))
        cutoff, solved = _within_limit(values, outcomes, cutoff)
        unit = words.unit_of(headings[0])
    else:
        # A run that was stopped at the time limit still has the quality that it had reached.
        cutoff, solved = 0.0, (outcomes <= TIMED_OUT) & np.isfinite(values)
        unit = headings[0] if len(headings) == 1 else ""
    kept = np.flatnonzero(ran).tolist()
    algorithms, rows = distinct_names([runs.algorithms[at] for at in kept])
    instances, columns = distinct_names([runs.problems[at] for at in kept])
    facts = {
        "sense": sense,
        "unit": unit,
        "cutoff": cutoff,
        "name": Path(table.file or "table").stem,
    }
    results = rows, columns, values[ran], solved[ran]
    return PerformanceTable.of_runs(algorithms, instances, results, **facts)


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
