"""The lattice tab: which algorithm wins where."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from fca.advisor.knowledge import Knowledge
from fca.advisor.studies import Study
from fca.advisor.winners import THRESHOLDS, Region, regions, threshold_context, winner_context
from fca.diagram.diagram import draw
from fca.diagram.document import Document
from fca.diagram.options import Style, View
from fca.lattice.lattice import support_for
from gui.panels.advisor.model import StudyModel, Tab
from gui.plots.figure import SIDES, Figure
from gui.plots.plot import SYMBOLS
from gui.studio import Studio
from gui.theme import themes
from gui.widgets.controls import button, whole_number
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import card, column, holder
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel
from gui.workers import Channel
from solver.runtime.errors import InputError

READING = (
    "Each node is the problems that meet the conditions at and above it. Its colour is the "
    "algorithm that wins most of them, and its number that share."
)
DRAWN_CONCEPTS = 60
WINS = "How often nothing beats it"
COLUMNS = (
    Column("Where", lambda region: region.where, "What these problems share"),
    Column("Best", lambda region: region.best, "The algorithm that wins most of them"),
    Column("Wins", lambda region: region.wins / region.cases, WINS, "{:.0%}".format, True, 56),
    Column("Cases", lambda region: region.cases, "How many there are", numeric=True, width=56),
)


@dataclass(frozen=True, eq=False)
class WinnerLattice:
    """Only the concepts that hold problems. `names` are the conditions that enter at a node."""

    regions: list[Region]
    positions: np.ndarray
    edges: np.ndarray
    names: dict[int, list[str]]


class WinnerDiagram(Figure):
    picked = Signal(object)

    def __init__(self, studio: Studio, *tools: QWidget) -> None:
        super().__init__(studio, "Which algorithm wins where", tools=tools)
        self.lattice: WinnerLattice | None = None
        self._selected: Region | None = None
        for side in SIDES:
            self.item.hideAxis(side)
        self.item.invertY(True)
        self._legend = self.item.addLegend(offset=(4, 1), colCount=len(SYMBOLS))

    def show_lattice(self, lattice: WinnerLattice) -> None:
        self.lattice, self._selected = lattice, None
        self.redraw()
        bottom = lattice.positions[:, 1].max()
        self.item.setRange(xRange=(0, 1), yRange=(-0.15 * (bottom + 1), bottom + 0.35), padding=0)

    def select(self, region: Region | None) -> None:
        self._selected = region
        self.redraw()

    def redraw(self) -> None:
        self.item.clear()
        self._legend.clear()
        if not (lattice := self.lattice):
            return
        theme, most = themes.current, lattice.regions[0].cases
        ends = lattice.positions[lattice.edges.ravel()]
        self.item.plot(
            *ends.T, connect="pairs", pen=pg.mkPen(theme.border, width=self.density), antialias=True
        )
        self._legend.setLabelTextColor(theme.text)
        for at, best in enumerate(dict.fromkeys(region.best for region in lattice.regions)):
            own = [node for node, region in enumerate(lattice.regions) if region.best == best]
            shown = [lattice.regions[node] for node in own]
            look = {"brush": theme.colour(at), "symbol": SYMBOLS[at % len(SYMBOLS)]}
            rims = [theme.text if one is self._selected else theme.surface for one in shown]
            nodes = pg.ScatterPlotItem(
                *lattice.positions[own].T,
                size=[12 + 20 * (region.cases / most) ** 0.5 for region in shown],
                pen=[pg.mkPen(rim, width=2) for rim in rims],
                data=own,
                antialias=True,
                **look,
            )
            nodes.sigClicked.connect(self._pick)
            self.item.addItem(nodes)
            self._legend.addItem(pg.ScatterPlotItem(pen=None, size=12, **look), html.escape(best))
        for node, region in enumerate(lattice.regions):
            self._write(f"{region.wins / region.cases:.0%}", node, (0.5, -0.5), theme.muted)
            if names := lattice.names.get(node):
                text = "\n".join(name.replace(" is ", "\nis ", 1) for name in names)
                self._write(text, node, (0.5, 1.35), theme.text)

    def rows(self) -> Iterator[tuple[object, ...]]:
        yield "where", "cases", "best", "wins"
        for region in self.lattice.regions if self.lattice else ():
            yield region.where, *region[1:]

    def _write(self, text: str, node: int, anchor: tuple[float, float], colour: str) -> None:
        assert self.lattice
        item = pg.TextItem(text, colour, anchor=anchor)
        item.setPos(*self.lattice.positions[node])
        item.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.item.addItem(item, ignoreBounds=True)

    def _pick(self, _item: object, points: np.ndarray, _event: object) -> None:
        assert self.lattice
        self.picked.emit(self.lattice.regions[points[0].data()])


class LatticeTab(Tab):
    def __init__(self, model: StudyModel) -> None:
        super().__init__(model)
        self._opener = self.studio.worker(self)
        cutting = "How many of the most decisive to cut at"
        self.thresholds = whole_number(THRESHOLDS, 1, 4, cutting, "Thresholds: {}")
        self.open_button = button(
            "Open in Lattice", "Edit and export it, with the winners as attributes", self._open
        )
        self.diagram = WinnerDiagram(self.studio, self.thresholds, self.open_button)
        self.table = RecordTable(COLUMNS, single=True)
        self.table.setMaximumHeight(150)
        content = column((self.diagram, 1), ElidedLabel(READING, "muted"), self.table)
        self.state = EmptyState(holder(content), "Finding the thresholds that matter…", "")
        self.setLayout(column(card(column(JobStrip(self.worker), (self.state, 1)))))
        self.thresholds.valueChanged.connect(self.refresh)
        self.diagram.picked.connect(lambda region: self.table.select([region]))
        self.table.selection_changed.connect(
            lambda: self.diagram.select(next(iter(self.table.selected()), None))
        )

    def show_study(self, study: Study) -> None:
        job = partial(_lattice, study.knowledge, self.thresholds.value())
        self.fill(job, self._show, "Drawing the lattice")

    def _show(self, lattice: WinnerLattice) -> None:
        self.diagram.show_lattice(lattice)
        self.table.set_rows(
            sorted(lattice.regions, key=lambda each: (len(each.premise), -each.cases))
        )

    def _open(self) -> None:
        if self.model.study:
            job = partial(_document, self.model.study.knowledge, self.thresholds.value())
            self._opener.start(job, partial(self.studio.open, "lattice"))


def _lattice(knowledge: Knowledge, thresholds: int, progress: Channel) -> WinnerLattice:
    context = threshold_context(knowledge.cases, thresholds)
    if not context.attributes:
        raise InputError("no feature sets problems with different winners apart")
    bare = Style("none", attributes=False)
    diagram = draw(context, View(min_support=1), bare, progress=progress)
    found = regions(knowledge.cases, context, diagram.part.intents)
    return WinnerLattice(
        found, _spread(diagram.positions), diagram.part.order.edges, diagram.part.attribute_names
    )


def _spread(positions: np.ndarray) -> np.ndarray:
    """Each row over the whole width, in its order, which leaves room for the conditions."""
    rows = np.unique(positions[:, 1].round(3), return_inverse=True)[1]
    spread = np.column_stack([np.zeros(len(rows)), rows])
    for nodes in (np.flatnonzero(rows == row) for row in range(rows.max() + 1)):
        spread[nodes[positions[nodes, 0].argsort()], 0] = (np.arange(len(nodes)) + 0.5) / len(nodes)
    return spread


def _document(knowledge: Knowledge, thresholds: int, progress: Channel) -> Document:
    context = winner_context(knowledge.cases, thresholds)
    return Document(context, View(min_support=support_for(context, DRAWN_CONCEPTS, progress)))
