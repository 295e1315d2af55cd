"""Stored runs side by side, grouped by algorithm and bias."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from gui.panels.editing import Editor
from gui.panels.methods import method_colours
from gui.panels.run_export import run_exports
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, menu_button, text_field
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, holder, row
from gui.widgets.result_table import ResultTable
from solver.experiments.comparison import Box, Comparison, Curve
from solver.experiments.tables import TableCells
from solver.runtime.progress import Progress
from solver.search.algorithms import method_name
from solver.store.run_filter import RunFilter

FIGURES = {
    "Runtime ECDF": "ecdf",
    "Fixed target": "fixed-target",
    "Fixed budget": "fixed-budget",
    "Box plots": "box",
}
FIGURE_HELP = (
    "ECDF: the share of runs at their goal by each cost. Fixed target: the expected cost of coming "
    "within each gap of it. Fixed budget: the mean gap left. Box plots: what the runs spent."
)
COSTS = {"CPU seconds": "cpu_seconds", "Evaluations": "evaluations"}
HALF_BOX = 0.25


class ComparisonPlot(Plot):
    """Exports a figure's own numbers, and not the strokes that draw its boxes."""

    numbers: Sequence[Sequence[object]] = ()

    def rows(self) -> Iterable[Iterable[object]]:
        return self.numbers

    def show_figure(self, figure: str, cost: str, table: TableCells, boxes: dict[str, Box]) -> None:
        self.numbers = table
        colours = method_colours(method_name(str(cells[0])) for cells in table[1:])
        axes, logarithmic = {
            "ecdf": ((cost, "Share of runs at the goal"), (True, False)),
            "fixed-target": (("Gap to the goal", f"{cost}, expected"), (False, True)),
            "fixed-budget": ((cost, "Mean gap to the goal"), (True, False)),
            "box": (("Method", cost), (False, True)),
        }[figure]
        series: list[Series] = []
        for place, (method, box) in enumerate(boxes.items()):
            series += _box_strokes(place, box, colours[method_name(method)])
        curves = {} if figure == "box" else _curves(table)
        for name, curve in curves.items():
            if figure == "ecdf":
                end = max(other.x[-1] for other in curves.values())
                curve = Curve(np.r_[curve.x[0], curve.x, end], np.r_[0, curve.y, curve.y[-1]])
            series.append(
                Series(name, *curve, colours[name], "steps" if figure == "ecdf" else "line")
            )
        self.set_series([])
        self.set_logarithmic(*logarithmic)
        self.name_axes(*axes)
        self.name_ticks("bottom", enumerate(colours) if figure == "box" else None)
        self.set_series(series)
        self.item.enableAutoRange()


class ComparePanel(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._loader, self._painter = studio.worker(self), studio.worker(self)
        self._editor = Editor(studio, self)
        self._ids: Sequence[int] = ()
        self.comparison: Comparison | None = None
        self.filter = text_field(
            "Stored runs whose instance, family, algorithm, bias or tag has these words",
            "Leave it empty for every stored run",
        )
        self.figure = Dropdown(FIGURES, FIGURE_HELP)
        self.cost = Dropdown(COSTS, "What a run's cost is counted in")
        self.plot = ComparisonPlot(studio, "", tools=[self.figure, self.cost])
        self.table = ResultTable(studio)
        exports = run_exports(self, self._editor, lambda: self._ids)
        exports["The table below…"] = partial(self.table.ask_export, "comparison")
        self.export_button = menu_button("Export runs", "Save these runs for other tools", exports)
        self.export_button.setEnabled(False)
        self.state = EmptyState(
            holder(column((self.plot, 3), (self.table, 1))),
            "Compare any stored runs",
            "Type a few words above, or select runs on the Experience page and press Compare.",
        )
        find = button("Compare", "Plot the runs that match", self._find, "primary")
        top = row((self.filter, 1), find, self.export_button)
        strips = JobStrip(self._loader), JobStrip(self._editor.worker)
        self.setLayout(column(top, *strips, (self.state, 1), margin=6))
        self.filter.returnPressed.connect(self._find)
        self.figure.currentIndexChanged.connect(self._draw)
        self.cost.currentIndexChanged.connect(self._draw)

    def compare(self, ids: Sequence[int]) -> None:
        self.filter.clear()
        self._load(RunFilter(ids=ids, deleted=None))

    def _find(self) -> None:
        self._load(RunFilter(text=self.filter.text()))

    def _load(self, which: RunFilter) -> None:
        def load(progress: Progress) -> tuple[list[int], Comparison, TableCells]:
            workspace = self._studio.workspace()
            ids = workspace.runs.ids(which, descending=False)
            comparison = Comparison(workspace, ids, progress)
            return ids, comparison, comparison.table()

        self._loader.start(load, self._show, message="Reading runs")

    def _show(self, loaded: tuple[list[int], Comparison, TableCells]) -> None:
        self._ids, self.comparison, table = loaded
        self.table.set_table(
            table[:1] + [[method_name(str(one[0])), *one[1:]] for one in table[1:]]
        )
        self.export_button.setEnabled(True)
        self.state.set_empty(False)
        self._draw()

    def _draw(self) -> None:
        comparison, figure, cost = self.comparison, self.figure.value, self.cost.value
        if comparison is None:
            return
        self.plot.title.setText(f"{self.figure.currentText()} of {len(self._ids):,} runs")
        show = partial(self.plot.show_figure, figure, self.cost.currentText())

        def work_out(_progress: Progress) -> tuple[TableCells, dict[str, Box]]:
            boxes = comparison.boxes(cost) if figure == "box" else {}
            return comparison.figure_table(figure, cost), boxes

        self._painter.start(work_out, lambda numbers: show(numbers[0], numbers[1]))


def _curves(table: TableCells) -> dict[str, Curve]:
    points: dict[str, list[list[object]]] = {}
    for method, *point in table[1:]:
        points.setdefault(method_name(str(method)), []).append(point)
    return {name: Curve(*np.array(own, float).T) for name, own in points.items()}


def _box_strokes(place: int, box: Box, colour: int) -> list[Series]:
    left, right = place - HALF_BOX, place + HALF_BOX
    lower, upper = box.lower_quartile, box.upper_quartile
    strokes: list[list[tuple[float, float]]] = [
        [(left, lower), (right, lower), (right, upper), (left, upper), (left, lower)],
        [(left, box.median), (right, box.median)],
        [(place, min(box.low, lower)), (place, lower)],
        [(place, upper), (place, max(box.high, upper))],
    ]
    x, y = np.concatenate([np.vstack([stroke, (np.nan, np.nan)]) for stroke in strokes]).T
    outliers = Series("", np.full(len(box.outliers), place), box.outliers, colour, "points")
    return [Series("", x, y, colour), outliers]
