"""The views of a model, as tabs. Only the one in sight is drawn."""

from PySide6.QtWidgets import QTabWidget, QWidget

from gui.panels.model.dendrogram import Dendrogram
from gui.panels.model.distances import DistanceView
from gui.panels.model.effects import EffectView, TermList
from gui.panels.model.frame import Frame
from gui.panels.model.matrix import MatrixView
from gui.panels.model.network import NetworkView
from gui.panels.model.tree import TreeView, trees_of
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.layout import column
from gui.widgets.text import ElidedLabel

TITLES = ("Network", "Matrix", "Levels", "Effects", "Terms", "Distances", "Tree")


class ModelViews(QWidget):
    def __init__(self, studio: Studio, choice: VariableChoice) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self._choice = choice
        self.network, self.matrix = NetworkView(studio), MatrixView(studio)
        self.distances, self.tree, self.terms = DistanceView(studio), TreeView(), TermList()
        self.levels, self.effects = Dendrogram(studio), EffectView(studio)
        self._views = (
            self.network,
            self.matrix,
            self.levels,
            self.effects,
            self.terms,
            self.distances,
            self.tree,
        )
        self._drawn: dict[QWidget, Frame] = {}
        # These say whose model this is, when two runs are side by side.
        self.heading = ElidedLabel(role="heading")
        self.caption = ElidedLabel(role="muted")
        self.tabs = QTabWidget()
        self.tabs.tabBar().setProperty("role", "minor")
        for view, title in zip(self._views, TITLES, strict=True):
            self.tabs.addTab(view, title)
        for picker in (self.network, self.matrix, self.levels, self.effects, self.tree):
            picker.picked.connect(self._pick)
        self.setLayout(column(self.heading, (self.tabs, 1), self.caption, spacing=0))
        self.tabs.currentChanged.connect(self._draw)
        choice.changed.connect(self._draw)

    def show_frame(self, frame: Frame, heading: str) -> None:
        self.frame, found = frame, frame.inspection
        has_links = len(found.hierarchy) or len(found.links.strengths)
        useful = {
            self.network: frame.places is not None,
            self.matrix: has_links or not found.effects.variances.any(),
            self.levels: len(found.hierarchy),
            self.effects: found.effects.variances.any(),
            self.terms: found.effects.terms,
            self.distances: found.histogram,
            self.tree: trees_of(frame),
        }
        self.tabs.blockSignals(True)
        for view, is_useful in useful.items():
            self.tabs.setTabVisible(self.tabs.indexOf(view), bool(is_useful))
        self.tabs.blockSignals(False)
        self.heading.setText(heading)
        self.heading.setVisible(bool(heading))
        self.caption.setText(frame.caption)
        self.caption.setVisible(bool(heading))
        self._draw()

    def open_best(self, *views: QWidget) -> None:
        """The first of these that has something to show."""
        shown = (view for view in views if self.tabs.isTabVisible(self.tabs.indexOf(view)))
        self.tabs.setCurrentWidget(next(shown, self.tabs.currentWidget()))

    def _draw(self) -> None:
        view = self._views[self.tabs.currentIndex()]
        if self.frame:
            if self._drawn.get(view) is not self.frame:
                self._drawn[view] = self.frame
                view.show_frame(self.frame)
            view.mark(self._choice.variable_of(self.frame.problem))

    def _pick(self, variable: int) -> None:
        """A second click on a variable lets go of it."""
        if self.frame:
            again = variable == self._choice.variable_of(self.frame.problem)
            self._choice.choose(self.frame.problem, None if again else variable)
