"""The runs on a function: their progress in one plot, and the story of the one selected."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from fca.advisor.optimisers.results import Minimisation, Stage
from fca.advisor.optimisers.run import AUTO
from gui import dialogs
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.layout import STRETCH, card, column, holder, row, scrolling
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import label
from solver.tables.saving import save_csv

RUNS_SHOWN = 7
# Of a long run's choices, the first and last so many are shown.
STAGES_SHOWN = 15
Trace = Sequence[tuple[int, float]]


def run_name(algorithm: str, seed: int) -> str:
    name = "Automatic" if algorithm == AUTO else algorithm
    return f"{name}, run {seed + 1}" if seed else name


def _name(result: Minimisation) -> str:
    return run_name(result.algorithm, result.seed)


class FunctionRunsPanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.results: list[Minimisation] = []
        self._told = -1
        save = "Save the selected run's best point as a table"
        self.save_button = button("Save best point", save, self._save, "quiet")
        self.plot = Plot(studio, "Best value so far", "Calls", "Best value", [self.save_button])
        self.table = RecordTable(
            [
                Column("Run", _name, "Select one to see its best point and its reasons"),
                Column("Best", lambda run: run.best, text="{:.8g}".format, numeric=True),
                Column("Calls", lambda run: run.evaluations, text="{:,}".format, numeric=True),
            ],
            single=True,
        )
        self.story = scrolling(column())
        below = row((self.table, 2), (self.story, 3), spacing=14)
        self.setLayout(column((card(self.plot), 1), (card(below), 1)))
        self.table.selection_changed.connect(self._tell_selected)

    def show_results(self, results: list[Minimisation]) -> None:
        self.results, self._told = results, -1
        self.table.set_rows([])
        self.table.set_rows(results)
        self.table.select(results[-1:])
        self._draw()

    def show_progress(self, name: str, trace: Trace, stages: Sequence[Stage]) -> None:
        self._draw((name, trace, stages))
        if len(stages) != self._told:
            self._told = len(stages)
            self.table.select([])
            self._tell([label(f"{name} is running", "heading"), *_stage_views(stages)])

    def _draw(self, *live: tuple[str, Trace, Sequence[Stage]]) -> None:
        runs: list[tuple[str, Trace, Sequence[Stage]]] = [
            (_name(run), [*run.trace, (run.evaluations, run.best)], run.stages)
            for run in self.results
            if not live or _name(run) != live[0][0]
        ]
        runs += [run for run in live if run[1]]
        series, lowest = [], np.inf
        for colour, (name, trace, stages) in list(enumerate(runs))[-RUNS_SHOWN:]:
            calls, values = np.array(trace).T
            series.append(Series(name, calls, values, colour, "steps"))
            if switches := [stage.evaluations for stage in stages[1:]]:
                levels = values[np.maximum(calls.searchsorted(switches, "right") - 1, 0)]
                series.append(Series("", switches, levels, colour, "points"))
            lowest = min(lowest, values[-1] if values[0] > 0 else -1)
        self.plot.set_logarithmic(x=True, y=lowest >= 0)
        self.plot.set_series(series)

    def _tell_selected(self) -> None:
        self.save_button.setEnabled(bool(selected := self.table.selected()))
        if not selected:
            return
        result: Minimisation = selected[0]
        point = ", ".join(f"{name} = {value:.8g}" for name, value in result.values.items())
        parts: list[QWidget] = [label(result.summary, "heading", wrap=True), _copyable(point)]
        if result.failure:
            parts += [label(result.failure_words, "bad", wrap=True), _copyable(result.failure)]
        self._tell(parts + _stage_views(result.stages))

    def _tell(self, parts: list[QWidget]) -> None:
        content = holder(column(*parts, STRETCH))
        content.setObjectName("scrolled")
        self.story.setWidget(content)

    def _save(self) -> None:
        result: Minimisation = self.table.selected()[0]
        kinds, inputs = {".csv": "CSV table"}, self._studio.inputs
        if path := dialogs.save_file(self, "Save the best point", "best", kinds, inputs):
            rows: list[list[Any]] = [[*result.variables, "value"], [*result.point, result.best]]
            self._studio.attempt(partial(save_csv, path, rows), f"Saved {path.name}")


def _copyable(text: str) -> QWidget:
    widget = label(text, wrap=True)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def _stage_views(stages: Sequence[Stage]) -> list[QWidget]:
    views: list[QWidget] = []
    for place, stage in enumerate(stages):
        if min(place, len(stages) - 1 - place) < STAGES_SHOWN:
            title = label(f"From call {stage.evaluations + 1:,}: {stage.optimiser}")
            views.append(holder(column(title, label(stage.reason, "muted", wrap=True), spacing=1)))
        elif place == STAGES_SHOWN:
            views.append(label(f"… {len(stages) - 2 * STAGES_SHOWN:,} more …", "muted"))
    return views
