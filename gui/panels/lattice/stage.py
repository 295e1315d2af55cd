"""The workbench's diagram with its tools, or the reason why there is none."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fca.diagram import editing, navigation
from fca.diagram.diagram import Diagram
from fca.diagram.options import LAYOUTS
from fca.diagram.part import MAX_DRAWN
from gui.panels.lattice.diagram_view import DiagramView
from gui.panels.lattice.drawing import TooLarge
from gui.panels.lattice.navigator import Navigator
from gui.panels.lattice.workbench import Workbench
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, menu_button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column
from gui.widgets.text import counted
from solver.runtime.errors import InputError

_STRETCHES = {"Wider": (1.25, 1), "Narrower": (0.8, 1), "Taller": (1, 1.25), "Flatter": (1, 0.8)}


class DiagramStage(QWidget):
    attributes_wanted = Signal()

    def __init__(self, studio: Studio, bench: Workbench) -> None:
        super().__init__()
        self._studio, self._bench = studio, bench
        self._offered = 0
        self.layout_choice = Dropdown(
            {wording: layout for layout, wording in LAYOUTS.items()},
            "Layered has few crossings. Additive has parallel edges, which show the structure.",
        )
        self.layout_choice.currentIndexChanged.connect(
            lambda: bench.set_view(layout=self.layout_choice.value)
        )
        self.tidy_button = menu_button("Tidy", "Rearrange the diagram", self._ways_to_tidy())
        self.neighbours = button(
            "Neighbours",
            "Show only the selected concept and those next to it, however large the lattice",
            self._toggle_neighbours,
        )
        self.neighbours.setCheckable(True)
        self.zoom_button = button(
            "Zoom into it",
            "Go on with only the selected concept's objects (or double-click it)",
            lambda: self._zoom_into(self.canvas.marks.selected or 0),
        )
        self.zoom_button.setEnabled(False)
        self.navigator = Navigator(bench, self.zoom_button, self.neighbours)
        self.view = DiagramView(studio, self.layout_choice, self.tidy_button)
        self.view.names_beyond = lambda *given: navigation.names_beyond(bench.document, *given)
        self.view.wanted.connect(
            lambda name: bench.look(navigation.revealing(bench.document, name))
        )
        self.canvas = self.view.canvas
        self.canvas.selected.connect(self._follow_selection)
        self._add_drag_modes()
        self.canvas.rearranged.connect(bench.rearranged)
        self.canvas.activated.connect(self._activate)
        self.iceberg_button = button("", "Draw the top of the lattice", self._take_offer, "primary")
        self._ways_out = [
            self.iceberg_button,
            button("Choose attributes", "Leave some out", self.attributes_wanted.emit),
            button("Step through it", "Walk from the top", lambda: bench.set_view(focus=())),
        ]
        self._again = button("Draw again", "Start the drawing over", bench.redraw)
        self.state = EmptyState(self.view, "", "", *self._ways_out, self._again)
        self.setLayout(
            column(self.navigator, (self.state, 1), JobStrip(bench.drawing.worker), spacing=6)
        )
        bench.changed.connect(self._follow)
        bench.drawn.connect(self._show)

    def clear(self) -> None:
        self.canvas.select(None)
        self.view.search.clear()
        self._explain("Drawing…", "", [])

    def go_to(self, node: int) -> None:
        if self._bench.document.view.focus is None:
            self.canvas.reveal(node)
            self.canvas.select(node)
        else:
            self._step_to(node)

    def _ways_to_tidy(self) -> dict[str, Callable[[], object]]:
        reshape = self._bench.reshape
        ways: dict[str, Callable[[], object]] = {
            "Lay out afresh": self._bench.lay_out_afresh,
            "Place the labels afresh": partial(reshape, Diagram.with_loose_labels, "the labels"),
        }
        for wording, (across, down) in _STRETCHES.items():
            stretch = partial(Diagram.stretched, across=across, down=down)
            ways[wording] = partial(reshape, stretch, "stretching")
        for how, wording in editing.ALIGNMENTS.items():
            ways[f"Selected nodes: {wording.lower()}"] = partial(self._align, how)
        ways["Put every node on the grid"] = partial(self._adjust, editing.snapped)
        return ways

    def _add_drag_modes(self) -> None:
        menu = self.tidy_button.menu()
        menu.addSeparator()
        for wording, mode in (
            ("Snap drags to the grid", "snaps_to_grid"),
            ("Keep edges parallel when dragging", "keeps_additive"),
        ):
            action = menu.addAction(wording)
            action.setCheckable(True)
            action.toggled.connect(partial(setattr, self.canvas, mode))

    def _align(self, how: str) -> None:
        if len(nodes := self.canvas.marks.selection) > 1:
            self._adjust(lambda diagram: editing.aligned(diagram, nodes, how))
        else:
            self._studio.notify(
                "First select several nodes: Shift-click, or Shift-drag around them."
            )

    def _adjust(self, change: Callable[[Diagram], Diagram]) -> None:
        if diagram := self._bench.diagram:
            self.canvas.rearrange(change(diagram).settled())

    def _follow_selection(self) -> None:
        diagram, nodes = self.canvas.diagram, self.canvas.marks.selection
        objects = diagram.part.supports[nodes[0]] if diagram and len(nodes) == 1 else 0
        self.zoom_button.setEnabled(bool(diagram and 0 < objects < diagram.part.context.shape[0]))

    def _activate(self, node: int) -> None:
        (self._zoom_into if self._bench.document.view.focus is None else self._step_to)(node)

    def _zoom_into(self, node: int) -> None:
        if diagram := self._bench.diagram:
            self.canvas.select(None)
            self._bench.look(navigation.zoomed_into(self._bench.document, diagram.part, node))

    def _follow(self) -> None:
        view = self._bench.document.view
        self.layout_choice.select_silently(view.layout)
        self.neighbours.setChecked(view.focus is not None)
        self.canvas.draggable = self._bench.diagram is not None
        self.view.name = self._bench.title

    def _show(self, outcome: object, is_new_picture: bool) -> None:
        if isinstance(outcome, Diagram):
            self.state.set_empty(False)
            self.view.show_diagram(outcome, refit=is_new_picture)
            self.canvas.draggable = True
            if is_new_picture and outcome.part.is_neighbourhood:
                self.canvas.select(outcome.part.find(self._bench.document.view.focus or ()))
            elif selection := self.canvas.marks.selection:
                self.canvas.select(*selection)
            self._follow_selection()
        elif isinstance(outcome, TooLarge):
            self._offered = outcome.support
            self.iceberg_button.setText(f"Show those with {outcome.support:,} objects or more")
            advice = (
                f"It has more than {counted(MAX_DRAWN, 'concept')}. Show only those with many "
                "objects, choose a column above, or step from one concept to the next."
            )
            self._explain("This lattice is too large to draw", advice, self._ways_out)
        elif isinstance(outcome, BaseException):
            self._explain("This cannot be drawn", str(outcome), [self._again])
            if not isinstance(outcome, InputError):
                self._studio.show_error(outcome)
        else:
            self._explain("Stopped", "The View tab can make the diagram smaller.", [self._again])

    def _explain(self, heading: str, advice: str, buttons: Sequence[QWidget]) -> None:
        self.state.explain(heading, advice)
        for one in (*self._ways_out, self._again):
            one.setVisible(one in buttons)

    def _take_offer(self) -> None:
        self._bench.set_view(min_support=self._offered)

    def _toggle_neighbours(self) -> None:
        if self._bench.document.view.focus is None:
            self._step_to(self.canvas.marks.selected or 0)
        else:
            self._bench.set_view(focus=None)

    def _step_to(self, node: int) -> None:
        if diagram := self.canvas.diagram:
            part = diagram.part
            self._bench.set_view(focus=part.context.attribute_names(part.intents[node]))
