"""A table that holds only the ids of runs, and fetches the rows that are on screen."""

from collections.abc import Callable
from datetime import datetime
from operator import attrgetter
from typing import Any

from PySide6.QtCore import Qt, Signal

from gui.panels.methods import outcome_words
from gui.studio import Studio
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import duration
from solver.search.algorithms import method_name
from solver.store.run_filter import RunFilter, RunRow

ROWS_AT_ONCE = 100
MOST_CACHED = 5000


def _when(row: RunRow) -> str:
    return f"{datetime.fromtimestamp(row.created):%Y-%m-%d %H:%M}"


def _outcome(row: RunRow) -> str:
    return outcome_words(row) if row.status == "finished" else row.status


class RunsTable(RecordTable):
    """Its rows are ids. The workspace sorts them, when `order_changed` asks for it."""

    order_changed = Signal()

    def __init__(self, studio: Studio) -> None:
        def shown(
            field: str, title: str, read: Callable[[RunRow], Any] | None = None, **looks: Any
        ) -> Column:
            fields.append(field)
            value = read or attrgetter(field)
            return Column(title, lambda run_id: (row := self.run(run_id)) and value(row), **looks)

        fields: list[str] = []
        columns = [
            shown("id", "Run", text=str, numeric=True, width=60),
            shown("created", "Started", _when, width=134),
            shown("instance", "Instance"),
            shown("size", "Size", numeric=True, width=56),
            shown("bias", "Method", lambda row: method_name(row.method), width=200),
            shown("ending", "Outcome", _outcome, width=92),
            shown("best", "Best", numeric=True, width=108),
            shown("cpu_seconds", "CPU time", text=duration, numeric=True, width=80),
            shown("evaluations", "Evaluations", numeric=True, width=96),
            shown("models", "Models", tooltip="What a bias can learn from", numeric=True, width=66),
            shown("tags", "Tags", lambda row: ", ".join(row.tags), width=80),
        ]
        super().__init__(columns, key=int)
        self._studio, self._fields = studio, fields
        self._cache: dict[int, RunRow | None] = {}
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)

    def order(self) -> tuple[str, bool]:
        """The field to sort by, and whether to descend."""
        header = self.horizontalHeader()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        return self._fields[header.sortIndicatorSection()], descending

    def set_ids(self, ids: list[int]) -> None:
        self._cache = {}
        self.set_rows(ids)

    def run(self, run_id: int) -> RunRow | None:
        """None if it has gone meanwhile. Reading never waits for another program's writing."""
        if run_id not in self._cache:
            if len(self._cache) > MOST_CACHED:
                self._cache = {}
            first = self.rows.index(run_id) // ROWS_AT_ONCE * ROWS_AT_ONCE
            ids = self.rows[first : first + ROWS_AT_ONCE]
            self._cache |= dict.fromkeys(ids)
            found = self._studio.workspace().runs.find(RunFilter(ids=ids, deleted=None))
            self._cache |= {row.id: row for row in found}
        return self._cache[run_id]

    def _sorted(self, rows: list[Any]) -> list[Any]:
        return rows

    def _sort(self) -> None:
        self.order_changed.emit()
