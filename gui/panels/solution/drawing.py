"""A solution, drawn on its problem's graph."""

import numpy as np

from gui.panels.solution.reading import ShownSolution
from gui.plots.graph import Dots, GraphFigure, Lines
from gui.studio import Studio

# What a 0 and a 1 mean, by family.
MEANINGS = {
    "maxcut": ("one side", "other side"),
    "vertexcover": ("left out", "in the cover"),
    "spinglass": ("spin 0", "spin 1"),
}


class SolutionGraph(GraphFigure):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "On the graph")

    def show_solution(self, shown: ShownSolution) -> None:
        problem, values = shown.problem, shown.values
        interactions, places = shown.picture
        if places is None:
            self.show_graph(None)
            return
        edges, bits = interactions.pairs, shown.result.solution
        is_cut = (bits[edges.first] != bits[edges.second]) & (problem.family == "maxcut")
        lines = [Lines("", edges.chosen(~is_cut), "muted", faint=True)]
        if is_cut.any():
            lines.append(Lines(f"cut ({is_cut.sum():,})", edges.chosen(is_cut), "good"))
        dots = []
        if shown.is_changed.any():
            changed = np.flatnonzero(shown.is_changed)
            dots.append(Dots(f"changed ({len(changed):,})", changed, "bad", is_halo=True))
        meanings = MEANINGS.get(problem.family, ("set to 0", "set to 1"))
        for value, colour in enumerate(("dim", "accent")):
            own = np.flatnonzero(values == value)
            dots.append(Dots(f"{meanings[value]} ({len(own):,})", own, colour))
        self.show_graph(places, problem.variable_names, lines, dots)
