"""One variable's decision tree, as an outline."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from gui.panels.model.frame import Frame
from gui.widgets.controls import button
from gui.widgets.copying import EXACT
from gui.widgets.layout import column, row
from gui.widgets.text import ElidedLabel
from solver.search.model import Model

HEADINGS = {
    "Where": "The values of other variables that lead to this node",
    "It is 1 in": "How many of those solutions have a 1 in this tree's variable",
    "Solutions": "How many of the selected solutions reach this node",
}


class TreeView(QWidget):
    """Shows the marked variable's tree, or else the largest."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._frame: Frame | None = None
        self.marked: int | None = None
        self.title = ElidedLabel(role="heading")
        largest = button("Largest", "Go to the tree with most splits", self._pick_largest, "quiet")
        self.outline = QTreeWidget()
        self.outline.setIndentation(12)
        self.outline.setHeaderLabels(list(HEADINGS))
        header = self.outline.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place, explanation in enumerate(HEADINGS.values()):
            self.outline.headerItem().setToolTip(place, explanation)
        self.setLayout(column(row((self.title, 1), largest), self.outline, spacing=2))

    def show_frame(self, frame: Frame) -> None:
        self._frame = frame

    def mark(self, variable: int | None) -> None:
        self.marked = variable
        self.outline.clear()
        if not (frame := self._frame) or not (model := trees_of(frame)):
            return
        names = frame.problem.variable_names
        root = _largest(model) if variable is None else variable
        partners = frame.inspection.links.pairs
        linked = set(np.concatenate(partners.chosen(partners.touching(root))).tolist())
        is_own = frame.moment and frame.moment.trees
        self.title.setText(f"{_called(names[root])} in {'this' if is_own else 'the last'} network")
        self.outline.addTopLevelItem(_branch(model, names, linked, root, "always"))
        self.outline.expandAll()

    def _pick_largest(self) -> None:
        if self._frame and (model := trees_of(self._frame)):
            self.picked.emit(_largest(model))


def trees_of(frame: Frame) -> Model | None:
    return (frame.moment and frame.moment.trees) or frame.inspection.trees


def _largest(model: Model) -> int:
    return int(np.bincount(model.trees).argmax())


def _called(name: str) -> str:
    return f"x{name}" if name.isdecimal() else name


def _branch(
    model: Model, names: Sequence[str], linked: set[int], node: int, condition: str
) -> QTreeWidgetItem:
    total = int(model.totals[node])
    share = f"{model.ones[node] / total:.0%}" if total else "–"
    item = QTreeWidgetItem([condition, share, f"{total:,}"])
    for place, number in ((1, float(model.ones[node] / total) if total else None), (2, total)):
        item.setData(place, EXACT, number)
        item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    if (tested := int(model.tests[node])) >= 0:
        for value in (0, 1):
            child = model.children[node] + value
            doubt = "" if tested in linked else " (may be chance)"
            test = f"{_called(names[tested])} = {value}{doubt}"
            item.addChild(_branch(model, names, linked, child, test))
    return item
