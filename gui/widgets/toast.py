"""Messages that float over the foot of the window, and never block it."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from gui import dialogs
from gui.studio import ToastButton
from gui.widgets.controls import button
from gui.widgets.layout import row
from gui.widgets.text import label, set_role

NOTICE_MS = 5000
OFFER_MS = 12000
# Clear of the buttons at the foot of a page.
LIFT = 56
WIDEST = 720
MOST_CHARACTERS = 420


class Toast(QFrame):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.offer_button = button("", "", self._take_offer, "quiet")
        self.dismiss_button = button("Dismiss", "Hide this message", self.hide, "quiet")
        self.setLayout(row((self.message, 1), self.offer_button, self.dismiss_button, margin=10))
        self._window = window
        self._offer: ToastButton | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        window.installEventFilter(self)
        self.hide()

    def notify(self, text: str, offer: ToastButton | None) -> None:
        self._show(text, offer, "toast")
        self._timer.start(OFFER_MS if offer else NOTICE_MS)

    def warn(self, text: str, details: str) -> None:
        if len(text) > MOST_CHARACTERS:
            text, details = text[:MOST_CHARACTERS] + "…", f"{text}\n\n{details}"
        offer = ("Details", lambda: dialogs.show_text(self._window, "Details", details))
        self._show(text, offer if details else None, "error")
        self._timer.stop()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _show(self, text: str, offer: ToastButton | None, role: str) -> None:
        self._offer = offer
        self.message.setText(text)
        self.offer_button.setText(offer[0] if offer else "")
        self.offer_button.setVisible(offer is not None)
        set_role(self, role)
        self.show()
        self._place()
        self.raise_()

    def _place(self) -> None:
        wanted = self.fontMetrics().horizontalAdvance(self.message.text()) + 120
        wanted += self.offer_button.sizeHint().width() if self._offer else 0
        width = min(wanted, WIDEST, self._window.width() - 40)
        height = self.heightForWidth(width)
        left, top = (self._window.width() - width) // 2, self._window.height() - height - LIFT
        self.setGeometry(left, top, width, height)

    def _take_offer(self) -> None:
        self.hide()
        if self._offer:
            self._offer[1]()
