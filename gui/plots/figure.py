"""The frame that all plots share: a title, axes in the theme's colours, and exports."""

import html
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QEvent, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from gui.plots.axis import Axis
from gui.plots.export import PNG_SCALE, SceneExporter, pixels_for
from gui.plots.export_size import ask_export_size, export_size, size_words
from gui.plots.legend import Legend
from gui.studio import Studio
from gui.theme import LIGHT, themes
from gui.widgets.controls import menu_button
from gui.widgets.layout import column, row
from gui.widgets.text import ElidedLabel
from solver.tables.saving import save_csv

EXPORTS = {".pdf": "PDF document", ".svg": "SVG drawing", ".png": "PNG image", ".csv": "CSV table"}
SIDES = ("bottom", "left")
# Axes and legends learn their extents only as they are painted.
LAYOUT_PASSES = 3


class Figure(QWidget):
    """A titled pyqtgraph plot, `item`, with an Export button. Subclasses supply `rows`."""

    def __init__(
        self, studio: Studio, title: str, x: str = "", y: str = "", tools: Sequence[QWidget] = ()
    ) -> None:
        super().__init__()
        self._studio = studio
        self._export_density = 0
        self.title = ElidedLabel(title, "heading")
        self.view = pg.PlotWidget(enableMenu=False, axisItems={side: Axis(side) for side in SIDES})
        self.view.setMinimumSize(160, 110)
        self.item = self.view.getPlotItem()
        self.item.layout.setContentsMargins(1, 8, 8, 1)
        exports = {f"{kind}…": partial(self._ask_export, end) for end, kind in EXPORTS.items()}
        self.export_button = menu_button(
            "Export", "Save this plot or its numbers", exports, "quiet"
        )
        menu = self.export_button.menu()
        menu.addSeparator()
        self._size_action = menu.addAction("Size…", self._ask_size)
        menu.aboutToShow.connect(self._name_size)
        header = row((self.title, 1), *tools, self.export_button)
        self.setLayout(column(header, (self.view, 1), spacing=2))
        self.axis_names = (x, y)
        self._colour_frame()
        themes.changed.connect(self._recolour)

    def add_legend(self) -> Legend:
        """It takes the row of pyqtgraph's title, since Qt draws the title."""
        legend = Legend()
        self.item.layout.removeItem(self.item.titleLabel)
        self.item.layout.setRowMaximumHeight(0, self.view.maximumHeight())
        self.item.layout.addItem(legend, 0, 1)
        return legend

    def name_axes(self, x: str, y: str) -> None:
        if (x, y) != self.axis_names:
            self.axis_names = (x, y)
            self._colour_frame()

    def name_ticks(self, side: str, ticks: Iterable[tuple[float, str]] | None) -> None:
        """Put names at these places of the bottom or left axis; None brings back numbers."""
        self.item.getAxis(side).name_ticks(None if ticks is None else dict(ticks))

    @property
    def density(self) -> float:
        """Pens are measured in the device's pixels: this many make one of the layout's."""
        return self._export_density or self.devicePixelRatioF()

    @property
    def is_exporting(self) -> bool:
        return self._export_density > 0

    def rows(self) -> Iterable[Iterable[object]]:
        """The numbers shown, under a header."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw again, for a new theme or density."""

    def export(self, path: Path) -> None:
        if path.suffix.lower() == ".csv":
            save_csv(path, self.rows())
            return
        size = pixels_for(self.view, export_size(self._studio.preferences))
        with self._as_on_paper(size, PNG_SCALE if path.suffix.lower() == ".png" else 1):
            SceneExporter(self.view).save(path)

    @contextmanager
    def _as_on_paper(self, size: QSize, density: int) -> Iterator[None]:
        """In light colours, and laid out afresh, so that a small figure keeps readable text."""
        theme, on_screen = themes.current, QSize(self.view.size())
        themes.current, self._export_density = LIGHT, density
        try:
            self._recolour()
            for _ in range(LAYOUT_PASSES):
                self._resize_view(size)
                self.view.grab()
                QCoreApplication.sendPostedEvents(self.item, QEvent.Type.LayoutRequest)
            yield
        finally:
            themes.current, self._export_density = theme, 0
            self._resize_view(on_screen)
            self._recolour()

    def _resize_view(self, size: QSize) -> None:
        self.view.resize(size)
        # A hidden widget would get its event only when shown.
        self.view.resizeEvent(QResizeEvent(size, size))

    def _ask_export(self, suffix: str) -> None:
        kinds = {suffix: EXPORTS[suffix]}
        self._studio.export(self, "Export the plot", self.title.text(), kinds, self.export)

    def _ask_size(self) -> None:
        ask_export_size(self, self._studio.preferences)

    def _name_size(self) -> None:
        self._size_action.setText(f"Size: {size_words(export_size(self._studio.preferences))}…")

    def _recolour(self) -> None:
        self._colour_frame()
        self.redraw()

    def _colour_frame(self) -> None:
        theme = themes.current
        self.view.setBackground(theme.surface)
        for side, name in zip(SIDES, self.axis_names, strict=True):
            axis = self.item.getAxis(side)
            axis.setPen(theme.muted if self.is_exporting else theme.border, width=self.density)
            axis.setTextPen(theme.muted)
            axis.setLabel(html.escape(name), color=theme.muted)
