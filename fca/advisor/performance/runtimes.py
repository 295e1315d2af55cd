"""A user's long or wide table of runtimes or qualities, with its features."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fca.advisor.features import NO_FEATURES, FeatureTable, in_words
from fca.advisor.performance import vocabulary as words
from fca.advisor.performance.columns import FEWEST_SURE_LEVELS, guess_limit, level_count
from fca.advisor.performance.feature_sheet import features_in
from fca.advisor.performance.guessing import guess_layout, unit_column
from fca.advisor.performance.layout import Role, TableHints, TableLayout
from fca.advisor.performance.sheet import NotResults, distinct_names, names_in, refuse, tidied
from fca.advisor.performance.statuses import (
    NOT_RUN,
    SOLVED,
    TIMED_OUT,
    UNSTATED,
    read_results,
    read_statuses,
)
from solver.experiments.performance import MISS_FACTOR, PerformanceTable
from solver.runtime.files import naming
from solver.tables.choices import Ambiguous
from solver.tables.reading import Table
from solver.tables.units import SECONDS, split_unit, time_unit

_MEASURING_WORDS = frozenset().union(
    *words.MEASURES.values(), words.STATUS, words.RESULT - {"y"}, words.ERRORS, words.FAILURE_FLAGS
)


def read_runtimes(
    table: Table, hints: TableHints | None = None
) -> tuple[PerformanceTable, FeatureTable]:
    hints = hints or TableHints()
    table = tidied(table)
    layout = guess_layout(table, hints)
    results = layout.columns(Role.RESULT)
    if not layout.holds_results(table):
        cause = "is not a table of results: it needs a row a run, or a column an algorithm"
        raise NotResults(cause, table.file, table.lines[0])
    if question := layout.question(table):
        raise Ambiguous(question, table.file, None, "roles" if layout.unsure else "sense")
    if layout.is_long and len(results) > 1:
        raise table.error("a table with a row a run takes one column of results", 0)
    if Role.ALGORITHM not in layout.roles and Role.PROBLEM not in layout.roles:
        table, layout = _with_row_names(table), replace(layout, roles=(*layout.roles, Role.PROBLEM))
    # A run for each cell of the result columns, column after column.
    names = _without_measure([table.rows[0][at] for at in results])
    read, stated = zip(*(read_results(table.column(at)) for at in results), strict=True)
    unit, scales = _common_unit(table, layout)
    values = np.concatenate([own * scales[at] for own, at in zip(read, results, strict=True)])
    outcomes = _with_statuses(table, layout, np.array(stated), names, hints.solved).ravel()
    ran = (outcomes != NOT_RUN) & (~np.isnan(values) | (outcomes >= TIMED_OUT))
    if not ran.any():
        raise table.error("has no results", 0)
    algorithms, rows = _axis(table, layout, Role.ALGORITHM, names, ran)
    problems, columns = _axis(table, layout, Role.PROBLEM, names, ran)
    if layout.sense == "runtime":
        limits = (table.numbers(at) * scales.get(at, 1) for at in layout.columns(Role.LIMIT))
        limit = hints.cutoff or float(np.nanmax(next(limits, 0), initial=0))
        cutoff, solved = _within_limit(table, values, outcomes, limit)
    else:
        # A run that was stopped at the time limit still has the quality that it had reached.
        cutoff, solved = 0.0, (outcomes <= TIMED_OUT) & np.isfinite(values)
        unit = table.rows[0][results[0]] * (len(results) == 1)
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


def _with_statuses(
    table: Table,
    layout: TableLayout,
    outcomes: np.ndarray,
    names: list[str],
    solved: Collection[str] | None,
) -> np.ndarray:
    """`outcomes` (result columns, rows), with what the status columns say of each."""
    for column in map(table.column, layout.columns(Role.STATUS)):
        owner, headed = _bare(column.name).casefold(), set(words.words_of(column.name))
        own = np.array([len(names) == 1 or name.casefold() == owner for name in names])
        if own.any():
            stated = read_statuses(column, solved, layout.sense == "runtime")
            outcomes[own] = np.maximum(outcomes[own], stated)
        elif headed & (words.ERRORS | words.REMARKS):
            for cell in (cell for cell in column.texts if words.tells_of_failure(cell)):
                advice = (
                    f'head a column for each as in "{names[0]} error", or have this one ignored'
                )
                raise column.error(cell, f"does not show which algorithm failed; {advice}")
    return outcomes


def _common_unit(table: Table, layout: TableLayout) -> tuple[str, dict[int, Any]]:
    """The results' unit, and what takes each column to it. Mixed times become seconds."""
    results = layout.columns(Role.RESULT)
    if (by_row := _units_by_row(table, layout)) is not None:
        unitless = [at for at in results if not table.column(at).unit]
        for column in map(table.column, unitless):
            refuse(
                table, np.isnan(by_row) & np.isfinite(column.values), "the unit of time is missing"
            )
        own = {at: SECONDS.get(table.column(at).unit, 1) for at in range(table.width)}
        return "seconds", own | dict.fromkeys(unitless, np.nan_to_num(by_row, nan=1))
    limits = [at for at in layout.columns(Role.LIMIT) if table.column(at).unit]
    units = {
        at: words.unit_of(table.column(at)) or split_unit(table.title)[1]
        for at in results + limits
        if np.isfinite(table.column(at).values).any()
    }
    stated, as_given = {*units.values()} - {""}, dict.fromkeys(results, 1)
    if stated <= SECONDS.keys() and all(units.values()) and len(stated) > 1:
        return "seconds", as_given | {at: SECONDS[unit] for at, unit in units.items()}
    if len(stated) > 1 or (stated & (SECONDS.keys() - {"seconds"}) and not all(units.values())):
        named = {unit: table.rows[0][at] for at, unit in units.items()}
        each = in_words(
            [f'"{name}" is in {unit or "no stated unit"}' for unit, name in named.items()]
        )
        raise table.error(f"{each}; head each with a unit of time, such as (s), or use one unit", 0)
    return max(stated, default=""), as_given


def _units_by_row(table: Table, layout: TableLayout) -> np.ndarray | None:
    """In seconds, or NaN: from a column of units, or from names such as "tabu (ms)"."""
    if (at := unit_column(table)) is not None:
        units = [*map(time_unit, table.column(at).texts)]
    else:
        at = next(iter(layout.columns(Role.ALGORITHM)), 0)
        units = [split_unit(text)[1] for text in table.column(at).texts]
        if not all(units):
            return None
    return np.array([SECONDS.get(unit, np.nan) for unit in units])[table.column(at).codes]


def _without_measure(headings: list[str]) -> list[str]:
    """The algorithms in headings such as time_tabu and "ALNS (s)"."""
    bare = [*map(_bare, headings)]
    all_measured = all(words.sense_of(heading) for heading in headings)
    choices = [bare] * all_measured + [[split_unit(heading)[0] for heading in headings]]
    return next((each for each in choices if all(each) and len({*each}) == len(each)), headings)


def _bare(heading: str) -> str:
    def kept(word: re.Match[str]) -> str:
        return "" if word[0].casefold() in _MEASURING_WORDS else word[0]

    bare = re.sub(r"[^\s_.:()\[\]]+", kept, split_unit(heading)[0])
    return re.sub(r"\(\)|\[\]", "", bare).strip(" _.:")


def _within_limit(
    table: Table, values: np.ndarray, outcomes: np.ndarray, cutoff: float | None
) -> tuple[float, np.ndarray]:
    """The time limit, and which runs succeeded. A run at the limit fails, unless it says not."""
    negative = ((values < 0) & (outcomes <= SOLVED)).reshape(-1, len(table.rows) - 1)
    cause = 'a runtime cannot be negative; write "timeout" for a failure'
    refuse(table, np.max(negative, axis=0), cause)
    finite = np.isfinite(values)
    limit = cutoff
    if not limit:
        stopped = values[finite & (outcomes == TIMED_OUT)]
        limit = guess_limit(stopped if len(stopped) else values[outcomes == UNSTATED])
        limit = limit or (float(np.median(stopped)) if len(stopped) else None)
        if not len(stopped) and (outcomes == TIMED_OUT).any():
            # Timeouts are written as words here, so that every number is a success.
            limit = None
        if limit and not len(stopped) and level_count(values[finite]) < FEWEST_SURE_LEVELS:
            cause = f"many runtimes are {limit:g}, and none is longer; is that the time limit?"
            raise Ambiguous(cause, table.file, None, "cutoff")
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
