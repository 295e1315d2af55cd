import gc
from collections import deque

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication

from gui import dialogs
from gui.window import MainWindow
from gui.workers import any_job_running

QUESTIONS = ("open_files", "open_file", "open_folder", "save_file", "ask_text", "choose", "confirm")
# Long enough for kernels to compile on a busy machine.
PATIENCE_MS = 240_000


def flush_deletions():
    QApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(autouse=True)
def no_leaks(qapp):
    """Fails a test that leaves a thread or a window behind."""
    # As in the product, garbage is collected only on the GUI thread.
    gc.disable()
    yield
    flush_deletions()
    gc.enable()
    assert not any_job_running()
    assert [widget for widget in qapp.topLevelWidgets() if widget.isVisible()] == []
    assert not any(isinstance(widget, MainWindow) for widget in qapp.topLevelWidgets())


@pytest.fixture(autouse=True)
def answers(monkeypatch):
    """Append what the user will answer to each coming dialog; an unexpected one fails the test.

    For `choose`, give part of an option's wording. For `ask_form`, give a function that fills in
    the form's body and returns whether to accept; for `permit`, one that reads its text.
    """
    queue = deque()

    def answerer(name):
        def answer(parent, question, *rest, **_):
            assert queue, f"nobody answers {name}: {question}"
            reply = queue.popleft()
            if name == "choose" and reply is not None:
                return next(value for wording, value in rest[0].items() if reply in wording)
            return reply(rest[0]) if name in ("ask_form", "permit") else reply

        return answer

    for name in (*QUESTIONS, "ask_form", "permit"):
        monkeypatch.setattr(dialogs, name, answerer(name))
    return queue


class User:
    """Works a window by mouse and keyboard."""

    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.warnings = []
        window.studio.warned.connect(lambda text, details: self.warnings.append(text + details))

    def visit(self, key):
        self.click(self.window.rail[key])
        self.settle()
        return self.window.pages[key]

    def button(self, text):
        buttons = self.window.findChildren(QAbstractButton)
        found = [one for one in buttons if one.text() == text and one.isVisible()]
        assert len(found) == 1, f"{len(found)} visible buttons say {text!r}"
        return found[0]

    def click(self, button):
        """Clicks a button, or the one visible button with that text."""
        button = self.button(button) if isinstance(button, str) else button
        assert button.isVisible() and button.isEnabled(), button.text()
        where = button.rect().center()
        where.setX(min(where.x(), 8))
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=where)

    def pick(self, button, entry):
        """Picks from a button's menu the entry that begins with these words."""
        button = self.button(button) if isinstance(button, str) else button
        assert button.isVisible() and button.isEnabled()
        menu = button.menu()
        action = next(one for one in menu.actions() if one.text().startswith(entry))
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))
        where = menu.actionGeometry(action).center()
        self.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=where)

    def choose(self, box, words):
        """Picks from a drop-down list the entry that contains these words."""
        place = box.findText(words, Qt.MatchFlag.MatchContains)
        assert box.isVisible() and box.isEnabled() and place >= 0, words
        for _ in range(abs(place - box.currentIndex())):
            key = Qt.Key.Key_Down if place > box.currentIndex() else Qt.Key.Key_Up
            self.qtbot.keyClick(box, key)
        assert words.lower() in box.currentText().lower()

    def click_row(self, table, place, modifier=Qt.KeyboardModifier.NoModifier):
        index = table.model().index(place, 0)
        table.scrollTo(index)
        where = table.visualRect(index).center()
        self.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, where)

    def click_tab(self, tabs, title):
        bar = tabs.tabBar()
        place = [bar.tabText(index) for index in range(bar.count())].index(title)
        self.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(place).center())

    def type(self, field, text):
        assert field.isVisible() and field.isEnabled()
        field.selectAll()
        self.qtbot.keyClick(field, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(field, str(text))

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        where = self.window.rect().center()
        rest = (
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(where), *rest))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(where), *rest))
        QApplication.processEvents()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Waits until every job has ended and delivered its result."""
        QApplication.processEvents()
        self.wait(lambda: not any_job_running())

    def take_warning(self):
        """The one warning shown since the last call; any not taken fails the test."""
        assert len(self.warnings) == 1, self.warnings
        return self.warnings.pop()


@pytest.fixture
def open_window(qtbot, workspace_path, answers):
    """Opens a window at 1280×720 and returns its `User`; call it again to restart."""
    users = []

    def start():
        window = MainWindow(workspace_path)
        window.resize(1280, 720)
        window.show()
        qtbot.waitExposed(window)
        window.activateWindow()
        users.append(User(qtbot, window))
        return users[-1]

    yield start
    for user in users:
        for page in user.window.pages.values():
            page.may_close = lambda: True
        user.window.close()
        user.window.deleteLater()
    flush_deletions()
    assert [warning for user in users for warning in user.warnings] == []


@pytest.fixture
def user(open_window):
    return open_window()


@pytest.fixture
def window(user):
    return user.window


@pytest.fixture
def studio(window):
    return window.studio
