"""Saving a table so that its text stays text in a spreadsheet."""

import csv
from collections.abc import Iterable

from solver.runtime.files import AnyPath
from solver.runtime.saving import saving

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def save_csv(path: AnyPath, rows: Iterable[Iterable[object]]) -> None:
    """Save a table in which no text can act as a spreadsheet formula."""
    with saving(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(map(spreadsheet_cell, row) for row in rows)


def spreadsheet_cell(value: object) -> object:
    """Text that a spreadsheet would run gets a leading apostrophe; `cell_text` undoes it."""
    if isinstance(value, str) and value.lstrip("'").startswith(_FORMULA_STARTS):
        return "'" + value
    return value


def cell_text(cell: str) -> str:
    guarded = cell.startswith("'") and cell.lstrip("'").startswith(_FORMULA_STARTS)
    return cell[1:] if guarded else cell
