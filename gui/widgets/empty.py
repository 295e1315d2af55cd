"""What a panel shows until it has something to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.text import label


class EmptyState(QStackedWidget):
    """Says what to do next, in place of `content`, until `set_empty(False)`."""

    def __init__(self, content: QWidget, heading: str, advice: str, *buttons: QWidget) -> None:
        super().__init__()
        self.heading = label(heading, "heading", wrap=True)
        self.advice = label(advice, "muted", wrap=True)
        for text in (self.heading, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        offers = row(STRETCH, *buttons, STRETCH)
        self.addWidget(
            holder(column(STRETCH, self.heading, self.advice, offers, STRETCH, margin=8))
        )
        self.addWidget(content)

    @property
    def empty(self) -> bool:
        return self.currentIndex() == 0

    def set_empty(self, empty: bool) -> None:
        self.setCurrentIndex(0 if empty else 1)

    def explain(self, heading: str, advice: str) -> None:
        """Become empty, for a new reason."""
        self.heading.setText(heading)
        self.advice.setText(advice)
        self.set_empty(True)
