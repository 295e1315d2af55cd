"""Variables as dots and links as lines. A click picks the nearest variable."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QWidget

from gui.plots.figure import Figure
from gui.plots.legend import Key
from gui.studio import Studio
from gui.theme import themes
from gui.widgets.text import tip

if TYPE_CHECKING:
    from solver.inspection.interactions import Pairs

# Of one kind; beyond this, an even sample is drawn.
MOST_LINES = 20_000
MOST_SMOOTH_LINES = 3000
MOST_BOLD_LINES = 400
MOST_DOTS = 20_000
MOST_NAMED = 40
LEAST_ROOM_FOR_A_NAME = 45
REACH_PIXELS = 14


class Lines(NamedTuple):
    """An empty name stays out of the legend. `colour` names a field of the theme."""

    name: str
    pairs: "Pairs"
    colour: str
    faint: bool = False


class Dots(NamedTuple):
    name: str
    variables: np.ndarray
    colour: str
    # Larger, so that it shows as a ring around the dots that lie on it.
    is_halo: bool = False


class GraphFigure(Figure):
    picked = Signal(int)

    def __init__(self, studio: Studio, title: str, tools: Sequence[QWidget] = ()) -> None:
        super().__init__(studio, title, tools=tools)
        self.places = np.zeros((0, 2))
        self.lines: Sequence[Lines] = ()
        self.dots: Sequence[Dots] = ()
        self.marked: int | None = None
        self._names: Sequence[str] = ()
        self._layers: list[Any] = []
        self._marks: list[Any] = []
        self._legend = self.add_legend()
        self._resized = QTimer(self, singleShot=True, interval=50)
        self._resized.timeout.connect(self.redraw)
        self.item.hideAxis("left")
        self.item.hideAxis("bottom")
        self.item.setAspectLocked(True)
        self.view.scene().sigMouseMoved.connect(self._describe)
        self.view.scene().sigMouseClicked.connect(self._pick)

    def show_graph(
        self,
        places: np.ndarray | None,
        names: Sequence[str] = (),
        lines: Sequence[Lines] = (),
        dots: Sequence[Dots] = (),
    ) -> None:
        """Later layers lie on top. The zoom stays while the places do."""
        is_new = places is not self.places
        self.places = np.zeros((0, 2)) if places is None else places
        self._names, self.lines, self.dots = names, lines, dots
        if is_new:
            self.marked = None
        self.redraw()
        if is_new:
            self.item.enableAutoRange()

    def mark(self, variable: int | None) -> None:
        """Ring and name a variable, and draw its lines in bold."""
        self.marked = variable if len(self.places) else None
        marks = []
        if (variable := self.marked) is not None:
            text = themes.current.text
            for layer in self.lines:
                own = layer.pairs.chosen(layer.pairs.touching(variable))
                marks.append(self._strokes(own, self._pen(layer.colour, 2.5)))
            ring = {"size": 15, "brush": None, "pen": pg.mkPen(text, width=2 * self.density)}
            marks += [pg.ScatterPlotItem(pos=self.places[[variable]], **ring)]
            marks += [self._name(variable, text, themes.current.selection, 1.2)]
        self._marks = self._replace(self._marks, marks)

    def redraw(self) -> None:
        items, keys = [], []
        room = min(self.view.width(), self.view.height()) / np.sqrt(len(self.places) or 1)
        size = float(np.clip(room / 4.5, 2, 10))
        line_count = sum(len(layer.pairs.first) for layer in self.lines)
        is_sparse = (
            sum(len(one.pairs.first) for one in self.lines if not one.faint) <= MOST_BOLD_LINES
        )
        for layer in self.lines:
            pen = self._pen(layer.colour, 1.8 if is_sparse and not layer.faint else 1)
            keys.append(Key(layer.name, pen.color().name(), QPen(pen), None))
            if layer.faint or len(layer.pairs.first) > 8 * len(self.places):
                colour = pen.color()
                # The more lines meet at a dot, the less ink each gets.
                colour.setAlpha(int(np.clip(450 * len(self.places) / (line_count or 1), 12, 110)))
                pen.setColor(colour)
            items.append(self._strokes(layer.pairs, pen))
        for dots in self.dots:
            colour_name = getattr(themes.current, dots.colour)
            keys.append(Key(dots.name, colour_name, None, "o"))
            places = self.places[dots.variables[:: 1 + len(dots.variables) // MOST_DOTS]]
            looks = {"size": size * (1.9 if dots.is_halo else 1), "pen": None, "brush": colour_name}
            items.append(pg.ScatterPlotItem(pos=places, **looks))
        for item in items:
            # Most repaints are for the sake of a mark or a neighbour; exports must stay vectors.
            if not self.is_exporting:
                item.setCacheMode(item.CacheMode.DeviceCoordinateCache)
        if len(self.places) <= MOST_NAMED and room >= LEAST_ROOM_FOR_A_NAME:
            muted, ground = themes.current.muted, f"{themes.current.surface}b0"
            items += [self._name(place, muted, ground, 1.2) for place in range(len(self.places))]
        self._layers = self._replace(self._layers, items)
        self._legend.set_keys([key for key in keys if key.name])
        self.mark(self.marked)

    def rows(self) -> Iterator[list[object]]:
        yield ["kind", "variable", "other variable", "x", "y"]
        for dots in self.dots:
            for variable in dots.variables.tolist():
                place = self.places[variable].tolist()
                yield [_kind(dots.name, "variable"), self._names[variable], None, *place]
        for layer in self.lines:
            for one, other in zip(*(ends.tolist() for ends in layer.pairs), strict=True):
                yield [_kind(layer.name, "edge"), self._names[one], self._names[other], None, None]

    def resizeEvent(self, _event: object) -> None:
        self._resized.start()

    def _pen(self, colour: str, width: float) -> QPen:
        pen: QPen = pg.mkPen(QColor(getattr(themes.current, colour)), width=width * self.density)
        return pen

    def _strokes(self, pairs: "Pairs", pen: QPen) -> Any:
        ends = np.column_stack(pairs)[:: 1 + len(pairs.first) // MOST_LINES].ravel()
        smooth = len(pairs.first) <= MOST_SMOOTH_LINES
        item = pg.PlotCurveItem(*self.places[ends].T, connect="pairs", pen=pen, antialias=smooth)
        item.setSegmentedLineMode("on")
        return item

    def _name(self, variable: int, colour: str, ground: str | None, lift: float) -> Any:
        item = pg.TextItem(self._names[variable], colour, anchor=(0.5, lift), fill=ground)
        item.setPos(*self.places[variable])
        return item

    def _replace(self, old: list[Any], new: list[Any]) -> list[Any]:
        for item in old:
            self.item.vb.removeItem(item)
        for item in new:
            self.item.vb.addItem(item, ignoreBounds=old is self._marks)
        return new

    def _nearest(self, position: QPointF) -> int | None:
        if not len(self.places):
            return None
        point = self.item.vb.mapSceneToView(position)
        gaps = np.hypot(self.places[:, 0] - point.x(), self.places[:, 1] - point.y())
        is_near = gaps.min() <= REACH_PIXELS * self.item.vb.viewPixelSize()[0]
        return int(gaps.argmin()) if is_near else None

    def _describe(self, position: QPointF) -> None:
        variable = self._nearest(position)
        self.view.setToolTip("" if variable is None else tip(self._names[variable]))

    def _pick(self, click: Any) -> None:
        variable = self._nearest(click.scenePos())
        if variable is not None and click.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(variable)


def _kind(name: str, default: str) -> str:
    """A legend's entry without its count."""
    return name.split(" (")[0] or default
