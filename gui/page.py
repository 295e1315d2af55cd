"""A page of the window: a central panel with docks around it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from gui.studio import Studio
from gui.widgets.layout import card

LEFT = Qt.DockWidgetArea.LeftDockWidgetArea
RIGHT = Qt.DockWidgetArea.RightDockWidgetArea
BOTTOM = Qt.DockWidgetArea.BottomDockWidgetArea


class Page(QMainWindow):
    """Subclasses build their panels in `__init__`; the window then restores the saved layout."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self.setWindowFlags(Qt.WindowType.Widget)
        # Docks get their first extents only if there is room for them by then.
        self.resize(1200, 700)
        self.setContentsMargins(8, 6, 8, 4)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setCorner(Qt.Corner.BottomLeftCorner, LEFT)
        self.setCorner(Qt.Corner.BottomRightCorner, RIGHT)

    def set_centre(self, panel: QWidget) -> None:
        self.setCentralWidget(card(panel))

    def add_dock(
        self, title: str, panel: QWidget, area: Qt.DockWidgetArea, extent: int = 300
    ) -> QDockWidget:
        """`extent` is the dock's first width, or its height at the bottom."""
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(card(panel))
        self.addDockWidget(area, dock)
        across = Qt.Orientation.Vertical if area == BOTTOM else Qt.Orientation.Horizontal
        self.resizeDocks([dock], [extent], across)
        return dock

    def add_action(self, text: str, act: Callable[[], object], shortcut: str = "") -> QAction:
        """An entry in this page's menu; its shortcut works while the page is shown."""
        action = QAction(text, self, shortcut=QKeySequence(shortcut))
        action.triggered.connect(self.studio.retried)
        action.triggered.connect(lambda: act())
        self.addAction(action)
        return action

    def open_files(self, paths: list[Path]) -> None:
        """Take files or folders that were dropped on the window or chosen in File > Open."""

    def receive(self, thing: object) -> None:
        """Take what another page passed to `Studio.open`."""

    def has_queue(self) -> bool:
        """Whether work is waiting that no worker has begun."""
        return False

    def may_close(self) -> bool:
        """The last chance to save something, or to ask the user and keep the window open."""
        return True
