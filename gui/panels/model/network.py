"""The links that beat chance, drawn over the problem's true interactions."""

import numpy as np

from gui.panels.model.frame import Frame
from gui.plots.graph import Dots, GraphFigure, Lines
from gui.studio import Studio
from gui.widgets.text import tip

# More dots than this would hide the links.
MOST_DOTTED = 1500
HELP = (
    "Only links that beat chance are drawn. A true one joins variables whose effects do not simply "
    "add, or that share a constraint. A spurious one joins variables that only vary together."
)


class NetworkView(GraphFigure):
    def __init__(self, studio: Studio, counts: bool = True) -> None:
        super().__init__(studio, "Links learned")
        self.title.setToolTip(tip(HELP))
        self._counts = counts

    def show_frame(self, frame: Frame) -> None:
        links, size = frame.links, frame.problem.size
        if frame.places is None:
            self.show_graph(None)
            return
        true, spurious, missed = (
            f"{kind} ({len(own.strengths):,})" if kind and self._counts else kind
            for kind, own in frame.links_by_kind()
        )
        is_cluttered = size <= MOST_DOTTED and len(links.spurious.strengths) > size / 2
        lines = [
            Lines(missed, frame.missed.pairs, "muted", faint=True),
            Lines(spurious, links.spurious.pairs, "bad", faint=is_cluttered),
            Lines(true, links.true.pairs, "accent"),
        ]
        dots = [Dots("", np.arange(size), "muted")] if size <= MOST_DOTTED else []
        self.show_graph(frame.places, frame.problem.variable_names, lines, dots)
