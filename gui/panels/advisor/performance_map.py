"""A heat map of algorithms against functions."""

from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from fca.advisor.bbob import function_title
from fca.advisor.performance.scores import Scores
from fca.advisor.performance.table import PerformanceTable, compact, ert_text, function_label
from gui.plots.figure import Figure
from gui.studio import Studio
from gui.theme import themes
from gui.widgets.controls import Dropdown
from gui.widgets.text import tip

# Readable by the colour-blind, and with no grey in it.
COLOURS = "viridis"
NOT_RUN_GREY = "#b9bec6"
PERT, CLASS = "pERT", "Class"
LONGEST_NAME = 24


class PerformanceMap(Figure):
    def __init__(self, studio: Studio) -> None:
        self.measure = Dropdown({PERT: PERT, CLASS: CLASS}, "What the colours stand for")
        self.measure.setMinimumContentsLength(10)
        super().__init__(studio, "Bright is better; grey was not run", tools=[self.measure])
        self.values = np.zeros((0, 0))
        self._results: tuple[PerformanceTable, Scores] | None = None
        self._image = pg.ImageItem(axisOrder="row-major")
        self.item.addItem(self._image)
        self.item.vb.setBackgroundColor(NOT_RUN_GREY)
        self.item.invertY(True)
        self.item.setContentsMargins(0, 10, 0, 0)
        self.item.vb.setDefaultPadding(0)
        colours = pg.colormap.get(COLOURS)
        reverse = pg.ColorMap(None, colours.getColors()[::-1])
        self._scale = pg.ColorBarItem(
            interactive=False, width=10, colorMap=reverse, colorMapMenu=False
        )
        self._scale.setImageItem(self._image, insert_in=self.item)
        self._scale.axis.setWidth(46)
        self.measure.currentIndexChanged.connect(self.redraw)
        self.view.scene().sigMouseMoved.connect(self._describe_cell)

    def show_results(self, table: PerformanceTable, scores: Scores) -> None:
        self._results = table, scores
        targets = (target for target in scores.scoring.targets if target in table.targets)
        erts = {f"ERT at {compact(target)}": target for target in targets}
        self.measure.set_options({PERT: PERT, CLASS: CLASS} | erts)
        several = len(table.dimensions) > 1
        self.name_axes("Function" + ", with its dimensions from left to right" * several, "")
        self._name_cells(table)
        self.redraw()
        self.item.autoRange()

    def redraw(self) -> None:
        self._scale.axis.setTextPen(themes.current.muted)
        self._scale.axis.setPen(themes.current.border)
        if not self._results:
            return
        table, scores = self._results
        if self.measure.value == CLASS:
            self.values = shades = np.where(scores.was_run, scores.classes, np.nan)
            ticks = dict(enumerate(each.name for each in scores.scoring.classes))
        else:
            self.values = scores.pert
            if self.measure.value != PERT:
                self.values = table.ert[..., table.targets.index(self.measure.value)]
            shades, ticks = _logarithmic(self.values)
        levels = (min(ticks), max(max(ticks), min(ticks) + 1))
        self._image.setImage(shades, autoLevels=False, levels=levels)
        self._scale.setLevels(levels)
        self._scale.axis.setTicks([list(ticks.items())])

    def rows(self) -> Iterator[list[object]]:
        if self._results:
            table = self._results[0]
            yield ["algorithm", *(f"{function_label(f)} {size}-D" for f, size in table.cases)]
            for name, values in zip(table.algorithms, self.values.tolist(), strict=True):
                yield [name, *map(self._exported, values)]

    def _exported(self, value: float) -> object:
        if np.isnan(value) or not self._results:
            return None
        classes = self._results[1].scoring.classes
        return classes[int(value)].name if self.measure.value == CLASS else value

    def _name_cells(self, table: PerformanceTable) -> None:
        columns: dict[str, list[int]] = {}
        for place, case in enumerate(table.cases):
            columns.setdefault(function_label(case.function), []).append(place)
        across = [((at[0] + at[-1] + 1) / 2, name) for name, at in columns.items()]
        down = [(at + 0.5, name[:LONGEST_NAME]) for at, name in enumerate(table.algorithms)]
        self.name_ticks("bottom", across)
        self.name_ticks("left", down)

    def _describe_cell(self, position: QPointF) -> None:
        point, text = self.item.vb.mapSceneToView(position), ""
        rows, columns = self.values.shape
        if self._results and 0 <= point.y() < rows and 0 <= point.x() < columns:
            (table, scores), at = self._results, (int(point.y()), int(point.x()))
            function, dimension = table.cases[at[1]]
            text = (
                f"{table.algorithms[at[0]]} on {function_title(str(function))} in {dimension}-D\n"
            )
            if np.isnan(value := self.values[at]):
                text += "Not run"
            elif self.measure.value == CLASS:
                grade = scores.scoring.classes[int(value)]
                text += f"{grade.name}: {grade.meaning}"
            else:
                text += f"{self.measure.currentText()}: {ert_text(value)}"
        self.view.setToolTip(tip(text))


def _logarithmic(values: np.ndarray) -> tuple[np.ndarray, dict[int, str]]:
    """Powers of ten and their names; a failure is one step past the slowest success."""
    powers = np.log10(np.maximum(values, 1))
    finite = powers[np.isfinite(powers)]
    top = int(np.ceil(finite.max(initial=1)))
    ticks = {power: f"1e{power}" for power in range(int(finite.min(initial=top)), top + 1)}
    if np.isinf(powers).any():
        ticks[top + 1] = "failed"
    return np.minimum(powers, top + 1), ticks
