"""One instance: its facts, and a picture of which variables interact."""

from collections.abc import Iterator, Sequence
from functools import partial

import pyqtgraph as pg
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from gui.panels.solve.graph_layout import Drawing, draw_graph
from gui.plots.figure import Figure
from gui.studio import Studio
from gui.theme import themes
from gui.widgets.empty import EmptyState
from gui.widgets.layout import column, holder
from gui.widgets.table import cell_text
from gui.widgets.text import counted, label
from gui.workers import Channel
from solver.problems.problem import AnyProblem

MOST_DOTS = 250


class GraphFigure(Figure):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "Interactions")
        self.drawing: Drawing | None = None
        self.item.hideAxis("left")
        self.item.hideAxis("bottom")
        self.item.setAspectLocked(True)
        self._edges = pg.PlotCurveItem()
        self._dots = pg.ScatterPlotItem(size=4, pen=None)
        self.item.addItem(self._edges)
        self.item.addItem(self._dots)
        # Painting a dense graph is slow, and most repaints are for a neighbour's sake.
        self._edges.setCacheMode(self._edges.CacheMode.DeviceCoordinateCache)

    def show_drawing(self, drawing: Drawing | None) -> None:
        self.drawing = drawing
        self.redraw()
        self.item.enableAutoRange()

    def redraw(self) -> None:
        self._edges.clear()
        self._dots.clear()
        if self.drawing is None:
            return
        places, edges, _ = self.drawing
        dotted = len(places) <= MOST_DOTS
        faint = QColor(themes.current.muted if dotted else themes.current.accent)
        faint.setAlpha(150 if len(edges) < 1000 else 45)
        ends = places[edges.ravel()].T
        self._edges.setData(*ends, connect="pairs", pen=pg.mkPen(faint), antialias=True)
        if dotted:
            self._dots.setData(pos=places, brush=themes.current.accent)

    def rows(self) -> Iterator[list[object]]:
        yield ["variable", "x", "y"]
        for variable, place in enumerate(self.drawing.places.tolist() if self.drawing else ()):
            yield [variable, *place]


class InstanceView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._problem: AnyProblem | None = None
        self._worker = studio.worker(self)
        self.facts = label(role="muted", wrap=True)
        self.graph = GraphFigure(studio)
        content = holder(column((self.graph, 1), self.facts, spacing=2))
        self.state = EmptyState(
            content, "", "Select an instance to see how its variables interact."
        )
        self.setLayout(column(self.state))

    def show_first(self, problems: Sequence[AnyProblem]) -> None:
        problem = problems[0] if problems else None
        several = f"First of {len(problems):,} selected"
        self.graph.title.setText(several if len(problems) > 1 else "Interactions")
        if problem is self._problem:
            return
        self._problem = problem
        self._worker.cancel()
        self.state.set_empty(problem is None)
        self.graph.show_drawing(None)
        if problem:
            self.facts.setText(_facts(problem, None))
            self._worker.start(partial(_draw, problem), partial(self._show_drawing, problem))

    def _show_drawing(self, problem: AnyProblem, drawing: Drawing) -> None:
        self.facts.setText(_facts(problem, drawing))
        self.graph.show_drawing(drawing)


def _draw(problem: AnyProblem, progress: Channel) -> Drawing:
    from gui.compiling import watching_compiler

    with watching_compiler(progress):
        return draw_graph(problem, progress)


def _facts(problem: AnyProblem, drawing: Drawing | None) -> str:
    size = counted(problem.size, "variable")
    if drawing:
        size += f", {counted(drawing.edge_count, 'edge')}"
        size += " (some drawn)" if len(drawing.edges) < drawing.edge_count else ""
    goal = "Maximise" if problem.sense == "max" else "Minimise"
    optimum = "unknown" if problem.optimum is None else cell_text(problem.optimum)
    own = "\nUses your own distances" if problem.distances is not None else ""
    return f"{size}\n{goal}; optimum {optimum}{own}"
