"""The canvas with its search field, zoom buttons and export."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from fca.diagram.diagram import Diagram
from fca.diagram.export import FORMATS, save_figure
from fca.diagram.figure import Marks, figure_of
from gui import dialogs
from gui.panels.lattice.canvas import ZOOM_STEP, Canvas
from gui.panels.lattice.rendering import render
from gui.studio import Studio
from gui.widgets.controls import button, menu_button, text_field
from gui.widgets.layout import column, row
from gui.widgets.text import ElidedLabel, counted, tip

_CROWDED = 1000
_GESTURES = (
    "Click a node for its concept. Drag a node or a label to move it: with Shift all below it "
    "follows, with Ctrl all above. Drag the background to pan, and scroll to zoom."
)


class DiagramView(QWidget):
    def __init__(self, studio: Studio, *tools: QWidget) -> None:
        super().__init__()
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
            "Save the diagram as it is now, in colours for paper",
            {f"{kind}…": partial(self.export, suffix) for suffix, kind in FORMATS.items()},
        )
        zoom = [
            button("−", "Zoom out (−)", partial(self.canvas.zoom, 1 / ZOOM_STEP), "quiet"),
            button("+", "Zoom in (+)", partial(self.canvas.zoom, ZOOM_STEP), "quiet"),
            button("Fit", "Show the whole diagram (0)", self.canvas.fit, "quiet"),
        ]
        self.setLayout(
            column(
                row((self.search, 1), *tools, self.export_button, spacing=6),
                (self.canvas, 1),
                row((self.summary, 1), *zoom, spacing=0),
                spacing=4,
            )
        )

    def show_diagram(self, diagram: Diagram, *, refit: bool) -> None:
        """The selection stays with its intent, if that is still a concept."""
        old, node = self.canvas.diagram, self.canvas.marks.selected
        if old is not None and node is not None:
            node = diagram.part.find(old.part.context.attribute_names(old.part.intents[node]))
        found = tuple(diagram.part.search(self.search.text()))
        self.canvas.show_diagram(diagram, Marks(node, found), refit=refit)
        self._summarise()

    def export(self, suffix: str) -> None:
        diagram, marks = self.canvas.diagram, self.canvas.marks
        if diagram is None:
            return
        kinds = {suffix: FORMATS[suffix]}
        if path := dialogs.save_file(self, "Export the diagram", self.name, kinds):
            self._exporter.start(
                lambda _: save_figure(figure_of(diagram, marks), path, render),
                lambda _: self._studio.notify(f"Saved {path.name}"),
            )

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

    def _summarise(self) -> None:
        assert self.canvas.diagram
        part = self.canvas.diagram.part
        text = f"{counted(len(part), 'concept')}, {counted(len(part.order.edges), 'edge')}"
        if part.lattice is None:
            text = "One concept and its neighbours. Double-click a neighbour to step to it."
        elif part.lattice.min_support:
            text += f"; each has at least {counted(part.lattice.min_support, 'object')}"
        elif len(part) > _CROWDED:
            text += "; an iceberg or fewer attributes would be easier to read"
        if _has_edge_through_node(self.canvas.diagram):
            text += "; an edge runs through a node that it does not join"
        if self.search.text().strip():
            text = f"{counted(len(self.canvas.marks.found), 'match', 'matches')}. {text}"
        self.summary.setText(text)
        self.summary.setToolTip(tip(_GESTURES))


def _has_edge_through_node(diagram: Diagram) -> bool:
    """A reader would take it for two edges, and so misread the order."""
    from fca.diagram.measures import touches

    is_checked = diagram.by_hand and len(diagram.part) <= _CROWDED
    return is_checked and touches(diagram.part.order, diagram.positions) > 0
