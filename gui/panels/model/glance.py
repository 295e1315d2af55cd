"""A model in little room: its network, or its matrix where a network would be a blob."""

from PySide6.QtWidgets import QWidget

from gui.panels.model.effects import ImportancePlot
from gui.panels.model.frame import Frame
from gui.panels.model.matrix import MatrixView
from gui.panels.model.network import NetworkView
from gui.studio import Studio
from gui.widgets.layout import column, stack
from gui.widgets.text import ElidedLabel, counted, tip


class ModelGlance(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.network, self.matrix = NetworkView(studio, counts=False), MatrixView(studio)
        self.importance = ImportancePlot(studio)
        self.matrix.grouped.hide()
        self.views = stack(self.network, self.matrix, self.importance)
        self.verdict = ElidedLabel(role="muted")
        self.setLayout(column((self.views, 1), self.verdict, spacing=0))

    def show_frame(self, frame: Frame) -> None:
        found = frame.inspection
        view: NetworkView | MatrixView | ImportancePlot = self.network
        if frame.places is None:
            view = self.matrix if len(found.hierarchy) else self.importance
        self.setVisible(view is self.importance or not frame.is_blob)
        if self.isHidden():
            return
        view.show_frame(frame)
        self.views.setCurrentWidget(view)
        count = len(frame.links.strengths)
        words = f"{counted(count, 'link')} beyond chance" if count else "No link beats chance"
        self.verdict.setText(words + "; told the graph" * found.was_told_graph)
        self.verdict.setToolTip(tip(" ".join(found.notes)))
