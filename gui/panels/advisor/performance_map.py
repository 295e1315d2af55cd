"""A heat map of algorithms against problems."""

from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from gui.panels.advisor.layers import Grids, Layer
from gui.plots.figure import Figure
from gui.studio import Studio
from gui.theme import themes
from gui.widgets.controls import Dropdown
from gui.widgets.text import tip

# Readable by the colour-blind, and with no grey in it.
COLOURS = "viridis"
NOT_RUN_GREY = "#b9bec6"
LONGEST_NAME = 24


class PerformanceMap(Figure):
    def __init__(self, studio: Studio) -> None:
        self.measure = Dropdown({}, "What the colours stand for", letters=12)
        super().__init__(studio, "Bright is better; grey was not run", tools=[self.measure])
        self._grids: Grids | None = None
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
        self.measure.currentIndexChanged.connect(self.redraw)
        self.view.scene().sigMouseMoved.connect(self._describe_cell)

    @property
    def layer(self) -> Layer | None:
        layers = self._grids.layers if self._grids else ()
        return next((each for each in layers if each.title == self.measure.value), None)

    def show_grids(self, grids: Grids) -> None:
        self._grids = grids
        self.measure.set_options({each.title: each.title for each in grids.layers if each.on_map})
        columns: dict[str, list[int]] = {}
        for place, problem in enumerate(grids.problems):
            columns.setdefault(problem, []).append(place)
        several = len(columns) < len(grids.problems)
        self.name_axes("Problem" + ", with its dimensions from left to right" * several, "")
        across = [((at[0] + at[-1] + 1) / 2, name[-LONGEST_NAME:]) for name, at in columns.items()]
        self.name_ticks("bottom", across)
        self.name_ticks(
            "left", [(at + 0.5, x[:LONGEST_NAME]) for at, x in enumerate(grids.algorithms)]
        )
        self.redraw()
        self.item.autoRange()

    def redraw(self) -> None:
        self._scale.axis.setTextPen(themes.current.muted)
        self._scale.axis.setPen(themes.current.border)
        if layer := self.layer:
            shades, ticks = layer.shades()
            levels = (min(ticks), max(ticks) + (len(ticks) == 1))
            self._image.setImage(shades, autoLevels=False, levels=levels)
            self._scale.setLevels(levels)
            self._scale.axis.setWidth(
                max(map(self.fontMetrics().horizontalAdvance, ticks.values())) + 12
            )
            self._scale.axis.setTicks([list(ticks.items())])

    def rows(self) -> Iterator[list[object]]:
        if self._grids and (layer := self.layer):
            yield ["algorithm", *self._grids.labels]
            shown = layer.text if layer.names else float
            for name, values in zip(self._grids.algorithms, layer.values.tolist(), strict=True):
                yield [name, *(None if np.isnan(value) else shown(value) for value in values)]

    def _describe_cell(self, position: QPointF) -> None:
        point, text = self.item.vb.mapSceneToView(position), ""
        if (grids := self._grids) and (layer := self.layer):
            rows, columns = layer.values.shape
            if 0 <= point.y() < rows and 0 <= point.x() < columns:
                value = layer.values[row := int(point.y()), column := int(point.x())]
                result = "Not run" if np.isnan(value) else f"{layer.title}: {layer.text(value)}"
                text = f"{grids.algorithms[row]} on {grids.labels[column]}\n{result}"
        self.view.setToolTip(tip(text))
