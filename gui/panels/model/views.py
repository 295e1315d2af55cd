"""The views of a model, as tabs. Only the one in sight is drawn."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from gui.panels.model.dendrogram import Dendrogram
from gui.panels.model.distances import DistanceView
from gui.panels.model.effects import EffectView, TermList
from gui.panels.model.frame import Frame
from gui.panels.model.matrix import MatrixView
from gui.panels.model.network import NetworkView
from gui.panels.model.tree import TreeView, trees_of
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.layout import column, tabs
from gui.widgets.text import ElidedLabel

View = NetworkView | MatrixView | Dendrogram | EffectView | DistanceView | TermList | TreeView


class ModelViews(QWidget):
    """Two of these share out the views of one run; for two runs, each has them all."""

    def __init__(self, studio: Studio, choice: VariableChoice, is_left: bool) -> None:
        super().__init__()
        self._is_left = is_left
        self.frame: Frame | None = None
        self._choice = choice
        self.network, self.matrix = NetworkView(studio), MatrixView(studio)
        self.distances, self.tree, self.terms = DistanceView(studio), TreeView(), TermList()
        self.levels, self.effects = Dendrogram(studio), EffectView(studio)
        self._views: dict[str, View] = {
            "Network": self.network,
            "Matrix": self.matrix,
            "Levels": self.levels,
            "Effects": self.effects,
            "Distances": self.distances,
            "Terms": self.terms,
            "Tree": self.tree,
        }
        self._drawn: dict[QWidget, Frame] = {}
        # These say whose model this is, when two runs are side by side.
        self.heading = ElidedLabel(role="heading")
        self.caption = ElidedLabel(role="muted")
        self.tabs = tabs(self._views)
        self.tabs.tabBar().setProperty("role", "minor")
        for picker in (self.network, self.matrix, self.levels, self.effects, self.tree):
            picker.picked.connect(self._pick)
        self.setLayout(column(self.heading, (self.tabs, 1), self.caption, spacing=0))
        self.tabs.currentChanged.connect(self._draw)
        choice.changed.connect(self._draw)

    def show_frame(self, frame: Frame, heading: str) -> None:
        self.frame, found = frame, frame.inspection
        on_left = {
            self.network: frame.places is not None,
            self.levels: len(found.hierarchy),
            self.effects: found.effects.variances.any(),
            self.tree: trees_of(frame),
        }
        on_right = {
            self.matrix: (len(found.hierarchy) or len(found.links.strengths)) and not frame.is_blob,
            self.distances: frame.has_distances,
            self.terms: found.effects.terms,
        }
        own = on_left | on_right if heading else on_left if self._is_left else on_right
        with QSignalBlocker(self.tabs):
            for place, view in enumerate(self._views.values()):
                self.tabs.setTabVisible(place, bool(own.get(view)))
            self.setVisible(any(own.values()))
        self.heading.setText(heading)
        self.heading.setVisible(bool(heading))
        self.caption.setText(frame.caption)
        self.caption.setVisible(bool(heading))
        self._draw()

    def best_view(self, frame: Frame) -> QWidget:
        found = frame.inspection
        levels, is_estimate = len(found.hierarchy), not found.effects.is_exact
        if levels > 2 and not found.known:
            return self.levels
        if found.effects.variances.any() and (is_estimate or not levels or frame.is_blob):
            return self.effects
        return self.levels if frame.places is None else self.network

    def open_first(self) -> None:
        self.tabs.setCurrentIndex(next(filter(self.tabs.isTabVisible, range(len(self._views))), 0))

    def _draw(self) -> None:
        view = list(self._views.values())[self.tabs.currentIndex()]
        if self.frame and not self.isHidden():
            if self._drawn.get(view) is not self.frame:
                self._drawn[view] = self.frame
                view.show_frame(self.frame)
            view.mark(self._choice.variable_of(self.frame.problem))

    def _pick(self, variable: int) -> None:
        """A second click on a variable lets go of it."""
        if self.frame:
            again = variable == self._choice.variable_of(self.frame.problem)
            self._choice.choose(self.frame.problem, None if again else variable)
