"""The groups as a tree, with the chosen level cut across it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal

from gui.panels.model.frame import Frame
from gui.plots.figure import Figure
from gui.studio import Studio
from gui.theme import themes
from gui.widgets.text import tip

MOST_NAMED = 24


class Dendrogram(Figure):
    picked = Signal(int)

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "Groups, level upon level", "Variables", "Level")
        self.frame: Frame | None = None
        self.below, self.above, self.cut = (pg.PlotCurveItem() for _ in range(3))
        self._dot = pg.ScatterPlotItem(size=9, pen=None)
        for item in (self.above, self.below, self.cut, self._dot):
            self.item.addItem(item)
        self.item.setMouseEnabled(y=False)
        self.view.scene().sigMouseMoved.connect(self._describe)
        self.view.scene().sigMouseClicked.connect(self._pick)

    def show_frame(self, frame: Frame) -> None:
        if not self.frame or self.frame.problem is not frame.problem:
            self.item.enableAutoRange()
        self.frame = frame
        self.redraw()

    def mark(self, variable: int | None) -> None:
        x = np.flatnonzero(self.frame.hierarchy.order == variable if self.frame else False)
        self._dot.setData(x, np.zeros(len(x)), brush=themes.current.text)

    def redraw(self) -> None:
        if not (frame := self.frame):
            return
        tree, theme, size = frame.hierarchy, themes.current, frame.problem.size
        # Of the branch that each variable is on: where its top is.
        x, y = np.argsort(tree.order).astype(float), np.zeros(size)
        strokes = [np.zeros((0, 2))]
        for level, labels in enumerate(tree.labels, 1):
            tops = np.unique(np.column_stack([labels, x, y]), axis=0)
            owners, branches = tops[:, 0].astype(int), np.bincount(tops[:, 0].astype(int))
            middles = np.bincount(owners, tops[:, 1]) / branches
            _, own_x, own_y = tops[branches[owners] > 1].T
            height, middle = np.full(len(own_x), level), middles[owners[branches[owners] > 1]]
            ends = own_x, own_y, own_x, height, own_x, height, middle, height
            strokes.append(np.column_stack(ends).reshape(-1, 2))
            x, y = middles[labels], np.where(branches[labels] > 1, level, y)
        parts = (strokes[: frame.level + 2], [strokes[0], *strokes[frame.level + 2 :]])
        colours = theme.accent, theme.muted
        for item, part, colour in zip((self.below, self.above), parts, colours, strict=True):
            pen = pg.mkPen(colour, width=self.density)
            item.setData(*np.vstack(part).T, connect="pairs", pen=pen)
        pen = pg.mkPen(theme.muted, width=self.density, style=Qt.PenStyle.DashLine)
        self.cut.setData([-0.5, size - 0.5], [frame.level + 1.3] * 2, pen=pen)
        levels = max(len(tree), len(frame.inspection.hierarchy))
        self.item.setYRange(0, levels + 0.4)
        self.name_ticks("left", ((level, str(level)) for level in range(1, levels + 1)))
        named = tree.order.tolist() if size <= MOST_NAMED else []
        self.name_ticks("bottom", enumerate(frame.problem.variable_names[one] for one in named))

    def rows(self) -> Iterator[list[object]]:
        return group_rows(self.frame) if self.frame else iter(())

    def _variable_at(self, position: QPointF) -> int | None:
        x = round(self.item.vb.mapSceneToView(position).x())
        is_inside = self.frame and 0 <= x < self.frame.problem.size
        return int(self.frame.hierarchy.order[x]) if self.frame and is_inside else None

    def _describe(self, position: QPointF) -> None:
        if self.frame and (variable := self._variable_at(position)) is not None:
            self.view.setToolTip(tip(self.frame.problem.variable_names[variable]))

    def _pick(self, click: Any) -> None:
        if (variable := self._variable_at(click.scenePos())) is not None:
            self.picked.emit(variable)


def group_rows(frame: Frame) -> Iterator[list[object]]:
    yield ["level", "group", "variable"]
    for level in range(len(frame.hierarchy)):
        for number, group in enumerate(frame.hierarchy.groups(level), 1):
            yield from ([level + 1, number, frame.problem.names[one]] for one in group.tolist())
