"""The learned network, drawn over the problem's interaction graph."""

import numpy as np

from gui.panels.model.frame import Frame
from gui.plots.graph import Dots, GraphFigure, Lines
from gui.studio import Studio
from gui.widgets.text import tip

# More dots than this would hide the links.
MOST_DOTTED = 1500
HELP = (
    "A true link joins variables that share a term, clause or constraint; a spurious one joins "
    "others. A missed link is such a pair that the model does not join directly."
)


class NetworkView(GraphFigure):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "Links learned")
        self.title.setToolTip(tip(HELP))

    def show_frame(self, frame: Frame) -> None:
        network, places, size = frame.network, frame.picture.places, frame.problem.size
        if places is None:
            self.show_graph(None)
            return
        true, spurious, missed = frame.link_names
        is_cluttered = size <= MOST_DOTTED and len(network.spurious.first) > size / 2
        lines = [
            Lines(missed, network.missed, "muted", faint=True),
            Lines(spurious, network.spurious, "bad", faint=is_cluttered),
            Lines(true, network.true, "accent"),
        ]
        dots = [Dots("", np.arange(size), "muted")] if size <= MOST_DOTTED else []
        self.show_graph(places, frame.problem.variable_names, lines, dots)
