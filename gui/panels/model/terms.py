"""The terms that a search has found in a user's function, the heaviest first."""

import numpy as np
from PySide6.QtWidgets import QWidget

from gui.panels.model.frame import Frame
from gui.widgets.layout import column
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import ElidedLabel
from solver.problems.walsh import Terms

WEIGHT_HELP = (
    "The function is a constant plus these weights, each times the product of its variables, "
    "where a 1 counts as +1 and a 0 as −1"
)


class TermList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._frame: Frame | None = None
        self.title = ElidedLabel(role="heading")
        self.table = RecordTable(
            [
                Column("Variables", lambda term: term[0]),
                Column("Weight", lambda term: term[1], WEIGHT_HELP, "{:.4g}".format, True, 80),
            ]
        )
        self.setLayout(column(self.title, self.table, spacing=6))

    def show_frame(self, frame: Frame) -> None:
        self._frame = frame

    def mark(self, variable: int | None) -> None:
        """List only that variable's terms."""
        if not self._frame or not isinstance(terms := self._frame.snapshot.model, Terms):
            return
        names, sign = self._frame.problem.variable_names, self._frame.problem.sign
        self.title.setText("All terms" if variable is None else f"Terms with {names[variable]}")
        self.table.set_rows(
            (" × ".join(names[one] for one in terms.scopes[term]), sign * terms.weights.item(term))
            for term in np.argsort(-np.abs(terms.weights)).tolist()
            if variable is None or variable in terms.scopes[term]
        )
