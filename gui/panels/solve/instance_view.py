"""One instance: its facts, and a picture of which variables interact."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QWidget

from gui.plots.graph import Dots, GraphFigure, Lines
from gui.studio import Studio
from gui.widgets.empty import EmptyState
from gui.widgets.layout import STRETCH, column, holder
from gui.widgets.table import cell_text
from gui.widgets.text import counted, label
from gui.workers import Channel
from solver.problems.problem import AnyProblem

if TYPE_CHECKING:
    from solver.inspection.pictures import ProblemPicture

MOST_DOTS = 250


class InstanceView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._problem: AnyProblem | None = None
        self._worker = studio.worker(self)
        self.facts = label(role="muted", wrap=True)
        self.graph = GraphFigure(studio, "Interactions")
        content = holder(column((self.graph, 100), self.facts, STRETCH, spacing=2))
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
        self.graph.show_graph(None)
        if problem:
            self.facts.setText(_facts(problem, None))
            self._worker.start(partial(picture, problem), partial(self._draw, problem))

    def _draw(self, problem: AnyProblem, drawn: "ProblemPicture") -> None:
        self.facts.setText(_facts(problem, drawn))
        self.graph.setVisible(drawn.places is not None and not drawn.is_blob)
        if drawn.places is not None and not drawn.is_blob:
            dotted = problem.size <= MOST_DOTS
            edges = Lines("", drawn.interactions.pairs, "muted" if dotted else "accent", faint=True)
            dots = [Dots("", np.arange(problem.size), "accent")] if dotted else []
            self.graph.show_graph(drawn.places, problem.variable_names, [edges], dots)


def picture(problem: AnyProblem, progress: Channel) -> "ProblemPicture":
    from solver.inspection.pictures import picture_problem

    return picture_problem(problem, progress)


def _facts(problem: AnyProblem, drawn: "ProblemPicture | None") -> str:
    parts, known = [counted(problem.shown, "variable")], problem.known_terms
    if len(problem.constraints):
        parts.append(counted(len(problem.constraints), "constraint"))
    elif hard := int(known.clauses.hard.sum()):
        parts.append(counted(hard, "hard clause"))
    elif drawn and drawn.places is not None:
        parts.append(counted(len(drawn.interactions.keys), "edge"))
    goal = "Maximise" if problem.sense == "max" else "Minimise"
    optimum = "unknown" if problem.optimum is None else cell_text(problem.optimum)
    lines = [", ".join(parts), f"{goal}; optimum {optimum}"]
    if problem.counts_calls:
        lines[1] = f"{goal} a {'noisy ' * getattr(problem, 'noisy', False)}function"
    if problem.distances is not None:
        lines.append("Uses your own distances")
    if drawn and drawn.interactions.is_too_large:
        lines.append("Too large to draw")
    elif drawn and drawn.is_blob:
        lines.append("Too tangled to draw")
    elif drawn and drawn.places is None:
        lines.append("Once it is solved, the Model tab shows which variables interact.")
    return "\n".join(lines)
