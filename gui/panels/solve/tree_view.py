"""One variable's decision tree, as an outline."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from gui.widgets.controls import button, whole_number
from gui.widgets.layout import STRETCH, column, form, row
from solver.search.model import Model

HEADINGS = {
    "Where": "The values of other variables that lead to this node",
    "1s": "How many of those solutions have a 1 in this tree's variable",
    "Of": "How many of the selected solutions reach this node",
}


class TreeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._model: Model | None = None
        self.variable = whole_number(0, 0, 0, "Whose tree to show; variables count from 0")
        self.variable.setMinimumWidth(70)
        largest = button("Largest", "Go to the tree with most splits", self._go_to_largest, "quiet")
        self.outline = QTreeWidget()
        self.outline.setIndentation(12)
        self.outline.setHeaderLabels(list(HEADINGS))
        header = self.outline.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place, explanation in enumerate(HEADINGS.values()):
            self.outline.headerItem().setToolTip(place, explanation)
        choice = row(form({"Variable": self.variable}), largest, STRETCH)
        self.setLayout(column(choice, self.outline, margin=4))
        self.variable.valueChanged.connect(self._fill)

    def show_model(self, model: Model) -> None:
        self._model = model
        self.variable.setMaximum(model.size - 1)
        self._fill()

    def showEvent(self, _event: object) -> None:
        self._fill()

    def _go_to_largest(self) -> None:
        if self._model:
            trees = self._model.trees.tolist()
            self.variable.setValue(Counter(trees).most_common(1)[0][0])

    def _fill(self) -> None:
        if self._model and self.isVisible():
            self.outline.clear()
            self.outline.addTopLevelItem(_branch(self._model, self.variable.value(), "always"))
            self.outline.expandAll()


def _branch(model: Model, node: int, condition: str) -> QTreeWidgetItem:
    total = int(model.totals[node])
    share = f"{model.ones[node] / total:.0%}" if total else "–"
    item = QTreeWidgetItem([condition, share, f"{total:,}"])
    for place in (1, 2):
        item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    if (tested := model.tests[node]) >= 0:
        for value in (0, 1):
            item.addChild(_branch(model, model.children[node] + value, f"x{tested} = {value}"))
    return item
