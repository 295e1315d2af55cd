"""A matrix drawn as colours."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from gui.plots.figure import Figure
from gui.studio import Studio
from gui.theme import themes
from gui.widgets.text import tip


class HeatMap(Figure):
    """Row 0 is at the top. Pointing at a cell shows its value."""

    def __init__(self, studio: Studio, title: str, x: str = "", y: str = "") -> None:
        super().__init__(studio, title, x, y)
        self.values = np.zeros((0, 0))
        self._row_names: Sequence[str] = ()
        self._column_names: Sequence[str] = ()
        self._levels = (0.0, 1.0)
        self._image = pg.ImageItem(axisOrder="row-major")
        self.item.addItem(self._image)
        self.item.invertY(True)
        self.item.vb.setDefaultPadding(0)
        self._scale = pg.ColorBarItem(interactive=False, width=8, colorMapMenu=False)
        self._scale.setImageItem(self._image, insert_in=self.item)
        self._scale.axis.setWidth(30)
        self._scale.axis.setStyle(maxTickLevel=0, tickLength=3)
        self.view.scene().sigMouseMoved.connect(self._describe_cell)
        self.redraw()

    def set_values(
        self,
        values: np.ndarray,
        row_names: Sequence[str],
        column_names: Sequence[str],
        levels: tuple[float, float],
    ) -> None:
        """`levels` are the ends of the colour scale; below 0, it has a colour for each sign."""
        self.values, self._levels = values, levels
        if (row_names, column_names) != (self._row_names, self._column_names):
            self._row_names, self._column_names = row_names, column_names
            self.name_ticks("left", _ticks(row_names))
            self.name_ticks("bottom", _ticks(column_names))
        self.redraw()

    def redraw(self) -> None:
        theme = themes.current
        colours = [theme.surface, theme.accent, theme.text]
        if self._levels[0] < 0:
            colours = [theme.colour(1), theme.surface, theme.colour(0)]
        if self.values.size:
            self._image.setImage(self.values, autoLevels=False, levels=self._levels)
        else:
            self._image.clear()
        self._scale.setColorMap(pg.ColorMap(None, colours))
        self._scale.setLevels(self._levels)
        self._scale.axis.setTextPen(theme.muted)
        self._scale.axis.setPen(theme.border)

    def rows(self) -> Iterator[list[object]]:
        yield [f"{self.axis_names[1]} \\ {self.axis_names[0]}", *self._column_names]
        for name, values in zip(self._row_names, self.values, strict=True):
            yield [name, *values.tolist()]

    def _describe_cell(self, position: QPointF) -> None:
        point = self.item.vb.mapSceneToView(position)
        text = ""
        if 0 <= point.y() < self.values.shape[0] and 0 <= point.x() < self.values.shape[1]:
            row, column = int(point.y()), int(point.x())
            x, y = self.axis_names
            text = f"{y}: {self._row_names[row]}\n{x}: {self._column_names[column]}\n"
            text += f"{self.values[row, column]:.3g}"
        self.view.setToolTip(tip(text))


def _ticks(names: Sequence[str]) -> list[tuple[float, str]]:
    return [(place + 0.5, name) for place, name in enumerate(names)]
