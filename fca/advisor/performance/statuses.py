"""How runs ended, as a table says it: in its results, or in columns of statuses and errors."""

from collections.abc import Collection

import numpy as np

from fca.advisor.features import in_words
from fca.advisor.performance import vocabulary as words
from fca.advisor.performance.layout import Role, TableLayout
from solver.tables.choices import Ambiguous
from solver.tables.columns import Column
from solver.tables.numbers import cross_value, is_missing, is_number
from solver.tables.reading import Table
from solver.tables.units import SECONDS

# Where a run has several, the last of these counts.
UNSTATED, SOLVED, TIMED_OUT, FAILED, NOT_RUN = range(5)


def read_results(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Each row's value and outcome. A timeout such as ">60" has the value that it names."""
    values = column.values.copy()
    outcomes = np.where(np.isinf(values), FAILED, UNSTATED)
    for code, cell in enumerate(column.texts if column.words else ()):
        if cell not in column.words or words.means_not_run(cell):
            continue
        if not words.means_failure(cell):
            raise column.error(cell, 'is neither a number nor a failure such as "timeout"')
        bound = Column.of(column.name, [cell.lstrip(">≥= ")], column.decimal)
        scale = SECONDS.get(bound.unit, 1) / SECONDS.get(column.unit, 1)
        rows = column.codes == code
        values[rows], outcomes[rows] = bound.values[0] * scale, _failure(cell)
    return values, outcomes


def read_statuses(column: Column, solved: Collection[str] | None, timed: bool) -> np.ndarray:
    meanings = _meanings(column, solved, timed)
    if unknown := [f'"{cell[:40]}"' for cell, meaning in meanings.items() if meaning is None]:
        cause = f"does the status {in_words(unknown[:5], 'or')} mean that a run solved its problem?"
        raise Ambiguous(cause, column.file, None, "solved")
    return np.array([*meanings.values()])[column.codes]


def solved_statuses(table: Table, layout: TableLayout) -> list[str]:
    """The statuses that are taken to mean success."""
    timed = layout.sense == "runtime"
    meanings = (_meanings(table.column(at), None, timed) for at in layout.columns(Role.STATUS))
    return sorted({cell for each in meanings for cell in each if each[cell] == SOLVED})


def _meanings(column: Column, solved: Collection[str] | None, timed: bool) -> dict[str, int | None]:
    """What each different status means; None where only the user can say."""
    heading = set(words.words_of(column.name))
    lists_errors = bool(heading & words.ERRORS)
    named = None if solved is None else {words.status_key(word) for word in solved}

    are_flags = all(cross_value(cell) is not None for cell in column.present)
    are_crosses = bool(column.present) and all(map(cross_value, column.present))
    are_crosses &= not words.heads_exit_codes(column.name)

    def flagged(flag: bool) -> int:
        if flag != bool(heading & (words.FAILURE_FLAGS | words.ERRORS)):
            return SOLVED
        # A run that has only run out of time keeps its quality.
        return FAILED if heading & (words.CRASH_FLAGS | words.CHECKS) else TIMED_OUT

    def outcome(cell: str) -> int | None:
        if not cell and are_crosses:
            return flagged(False)
        if is_missing(cell) or (lists_errors and words.means_no_error(cell)):
            return UNSTATED
        if named is not None and words.status_key(cell) in named:
            return SOLVED
        if words.means_not_run(cell):
            return NOT_RUN
        if words.means_failure(cell):
            return _failure(cell)
        if named is not None:
            return FAILED
        if words.heads_exit_codes(column.name):
            return SOLVED if cell == "0" else FAILED if cell in words.DEATHS else None
        if lists_errors and not words.means_solved(cell):
            return None if "warn" in cell.lower() else FAILED
        flag = cross_value(cell) if are_flags or not is_number(cell) else None
        if flag is not None and "status" not in heading:
            return flagged(flag)
        if is_number(cell) and not heading & words.STATUS:
            return UNSTATED
        # A feasible solution is a quality, but may or may not be what a runtime was to reach.
        feasibility = {} if timed else {"feasible": SOLVED, "infeasible": FAILED}
        return SOLVED if words.means_solved(cell) else feasibility.get(words.status_key(cell))

    return {cell: outcome(cell) for cell in column.texts}


def _failure(cell: str) -> int:
    return TIMED_OUT if words.means_timeout(cell) else FAILED
