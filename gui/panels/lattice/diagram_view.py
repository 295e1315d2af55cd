"""The canvas with its search field, zoom buttons and export."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fca.diagram.diagram import Diagram
from fca.diagram.export import DIAGRAM_FORMATS, save_diagram
from fca.diagram.figure import Marks
from fca.diagram.part import Part
from gui.panels.lattice.canvas import Canvas
from gui.panels.lattice.rendering import render
from gui.panels.lattice.viewport import ZOOM_STEP
from gui.studio import Studio
from gui.widgets.controls import button, menu_button, text_field
from gui.widgets.layout import column, row
from gui.widgets.text import ElidedLabel, counted, tip

_CROWDED_CONCEPTS = 1000
_GESTURES = (
    "Click a node for its concept. Drag a node or a label to move it: with Shift all below it "
    "follows, with Ctrl all above. Drag the background to pan, and scroll to zoom."
)


class DiagramView(QWidget):
    # Enter was pressed for an attribute that the diagram does not label.
    wanted = Signal(str)

    def __init__(self, studio: Studio, *tools: QWidget) -> None:
        super().__init__()
        # The attributes that hold a text, but have no label here.
        self.names_beyond: Callable[[Part, str], list[str]] = lambda _part, _text: []
        self._studio, self._exporter = studio, studio.worker(self)
        self.name = "lattice"
        self.canvas = Canvas()
        self.canvas.rearranged.connect(self._summarise)
        self.search = text_field("Find a name", "Marks its nodes; Enter goes to the next one")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._mark_found)
        self.search.returnPressed.connect(self._go_to_found)
        self.summary = ElidedLabel(role="muted")
        self.export_button = menu_button(
            "Export",
            "Save the diagram as it is now, on a white ground",
            {f"{kind}…": partial(self.export, suffix) for suffix, kind in DIAGRAM_FORMATS.items()},
        )
        zoom = [
            button("−", "Zoom out (−)", partial(self.canvas.zoom, 1 / ZOOM_STEP), "quiet"),
            button("+", "Zoom in (+)", partial(self.canvas.zoom, ZOOM_STEP), "quiet"),
            button("Fit", "Show the whole diagram (0)", self.canvas.fit, "quiet"),
        ]
        top = row((self.search, 1), *tools, self.export_button, spacing=6)
        bottom = row((self.summary, 1), *zoom, spacing=0)
        self.setLayout(column(top, (self.canvas, 1), bottom, spacing=4))

    def show_diagram(self, diagram: Diagram, *, refit: bool) -> None:
        """The selection stays with its intent, if that is still a concept."""
        old, nodes = self.canvas.diagram, self.canvas.marks.selection
        if old is not None and not old.part.has_the_nodes_of(diagram.part):
            names = (old.part.context.attribute_names(old.part.intents[node]) for node in nodes)
            nodes = tuple(node for node in map(diagram.part.find, names) if node is not None)
        found = tuple(diagram.part.search(self.search.text()))
        marks = Marks(nodes[0] if nodes else None, found, nodes[1:])
        self.canvas.show_diagram(diagram, marks, refit=refit)
        self._summarise()

    def export(self, suffix: str) -> None:
        if diagram := self.canvas.diagram:
            kinds = {suffix: DIAGRAM_FORMATS[suffix]}
            write = partial(save_diagram, diagram, marks=self.canvas.marks, render=render)
            self._studio.export(self, "Export the diagram", self.name, kinds, write, self._exporter)

    def _mark_found(self, text: str) -> None:
        if diagram := self.canvas.diagram:
            found = tuple(diagram.part.search(text))
            self.canvas.set_marks(replace(self.canvas.marks, found=found))
            self._summarise()

    def _go_to_found(self) -> None:
        self._mark_found(self.search.text())
        found, node = self.canvas.marks.found, self.canvas.marks.selected
        if found:
            node = found[(found.index(node) + 1) % len(found) if node in found else 0]
            self.canvas.reveal(node)
            self.canvas.select(node)
        elif self.canvas.diagram:
            for name in self.names_beyond(self.canvas.diagram.part, self.search.text())[:1]:
                self.wanted.emit(name)

    def _summarise(self) -> None:
        assert self.canvas.diagram
        part = self.canvas.diagram.part
        text = f"{counted(len(part), 'concept')}, {counted(len(part.order.edges), 'edge')}"
        if part.factors:
            text = f"{counted(int(part.realised.sum()), 'concept')}; small dots are unrealised"
        if part.is_neighbourhood:
            text = "One concept and its neighbours. Double-click a neighbour to step to it."
        elif part.min_support:
            text += f"; each has at least {counted(part.min_support, 'object')}"
        elif len(part) > _CROWDED_CONCEPTS:
            text += "; an iceberg or fewer attributes would be easier to read"
        if _has_edge_through_node(self.canvas.diagram):
            text += "; an edge runs through a node that it does not join"
        if self.search.text().strip():
            here = len(self.canvas.marks.found)
            if not here and (beyond := self.names_beyond(part, self.search.text())):
                text = f"{counted(len(beyond), 'match', 'matches')}. Enter goes to “{beyond[0]}”."
            else:
                text = f"{counted(here, 'match', 'matches')}. {text}"
        self.summary.setText(text)
        self.summary.setToolTip(tip(_GESTURES))


def _has_edge_through_node(diagram: Diagram) -> bool:
    """A reader would take it for two edges, and so misread the order."""
    from fca.diagram.measures import touches

    is_checked = (
        diagram.by_hand and not diagram.part.factors and len(diagram.part) <= _CROWDED_CONCEPTS
    )
    return is_checked and touches(diagram.part.order, diagram.positions) > 0
