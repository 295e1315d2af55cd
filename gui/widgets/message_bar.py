"""The line at the foot of the window. It has its own room, so that it covers nothing."""

from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from gui import dialogs
from gui.studio import MessageButton
from gui.widgets.controls import button
from gui.widgets.layout import row
from gui.widgets.text import label, set_role

NOTICE_MS = 6000
OFFER_MS = 15000
MOST_CHARACTERS = 420


class Message(NamedTuple):
    text: str
    offer: MessageButton | None
    role: str


class MessageBar(QFrame):
    """A notice passes. A warning stays with its page, until the user tries something there."""

    def __init__(self) -> None:
        super().__init__()
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.offer_button = button("", "Act on this message", self._take_offer, "quiet")
        self.dismiss_button = button("Dismiss", "Hide this message", self.clear, "quiet")
        parts = row((self.message, 1), self.offer_button, self.dismiss_button)
        parts.setContentsMargins(12, 0, 8, 0)
        self.setLayout(parts)
        self.message.setMinimumHeight(self.fontMetrics().height() + 10)
        self.shown: Message | None = None
        self._page: QWidget | None = None
        self._hint = ""
        self._warnings: dict[QWidget | None, Message] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.clear)
        self._show(None)

    def follow(self, page: QWidget, hint: str) -> None:
        """Show this page's warning if it has one, and otherwise the hint."""
        if page is not self._page:
            self._page, self._hint = page, hint
            self._show(self._warnings.get(page))

    def notify(self, text: str, offer: MessageButton | None) -> None:
        self._warnings.pop(self._page, None)
        self._show(Message(text, offer, "notice"))
        self._timer.start(OFFER_MS if offer else NOTICE_MS)

    def warn(self, text: str, details: str) -> None:
        if len(text) > MOST_CHARACTERS:
            text, details = text[:MOST_CHARACTERS] + "…", f"{text}\n\n{details}"
        offer = ("Details", lambda: dialogs.show_text(self, "Details", details))
        self._warnings[self._page] = Message(text, offer if details else None, "error")
        self._show(self._warnings[self._page])

    def withdraw_warning(self) -> None:
        if self._page in self._warnings:
            self.clear()

    def clear(self) -> None:
        self._warnings.pop(self._page, None)
        self._show(None)

    def _show(self, message: Message | None) -> None:
        self._timer.stop()
        self.shown = message
        text, offer, role = message or (self._hint, None, "idle")
        self.message.setText(text)
        self.offer_button.setText(offer[0] if offer else "")
        self.offer_button.setVisible(offer is not None)
        self.dismiss_button.setVisible(message is not None)
        set_role(self, role)
        set_role(self.message, "" if message else "muted")
        if self._page and role == "error":
            self._withdraw_on_any_button(self._page)

    def _withdraw_on_any_button(self, page: QWidget) -> None:
        """A press comes before the click, so a retry that fails brings its own warning."""
        for one in page.findChildren(QPushButton):
            if not one.isCheckable():
                one.pressed.connect(self.withdraw_warning, Qt.ConnectionType.UniqueConnection)

    def _take_offer(self) -> None:
        shown = self.shown
        if shown and shown.offer:
            if shown.role != "error":
                self.clear()
            shown.offer[1]()
