"""The main window: a rail of pages, the menus, and messages."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDockWidget,
    QFrame,
    QMainWindow,
    QStackedWidget,
    QToolButton,
)

from gui import dialogs
from gui.memory import RecentFile
from gui.page import Page
from gui.pages import PAGES, pages_for
from gui.projects import Projects
from gui.studio import Studio, project_name
from gui.theme import DARK, LIGHT, icon, themes
from gui.widgets.copying import offer_copying
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, holder, row
from gui.widgets.message_bar import MessageBar
from gui.workers import Worker, wait_for_jobs
from solver.store.location import is_workspace

ENTRIES = {entry.key: entry for entry in PAGES}
FIRST_SIZE = QSize(1280, 720)
RAIL_WIDTH = 86
READ_ONLY = "is read-only, so it can only be looked at. To work on it, save a copy and open that."


def close_windows() -> None:
    for window in MainWindow.all_open():
        window.close_over_dialogs()


def show_error(error: BaseException) -> None:
    """In the window that the user is at."""
    for window in sorted(MainWindow.all_open(), key=MainWindow.isActiveWindow)[-1:]:
        window.studio.show_error(error)


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, db: Path | None = None) -> None:
        super().__init__()
        self.studio = Studio(db, self)
        self.settings = self.studio.preferences
        self.pages: dict[str, Page] = {}
        self.current = ""
        self._first_layouts: dict[str, QByteArray] = {}
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        themes.apply(DARK if self.settings.value("dark", system_is_dark, bool) else LIGHT)

        name = project_name(self.studio.path).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}{' (read-only)' * self.studio.is_read_only} — hBOA Studio")
        offer_copying()
        self.setWindowIcon(icon("lattice", LIGHT.accent))
        self.setAcceptDrops(True)
        self._stack = QStackedWidget()
        self.rail = {key: self._rail_button(key, place) for place, key in enumerate(ENTRIES, 1)}
        rail = QFrame()
        rail.setProperty("role", "rail")
        rail.setFixedWidth(RAIL_WIDTH)
        rail.setLayout(column(*self.rail.values(), STRETCH, margin=5, spacing=3))
        self.messages = MessageBar()
        self.projects = Projects(self)
        strips = JobStrip(self.projects.opener), JobStrip(self.projects.copier)
        for strip in strips:
            strip.setContentsMargins(12, 0, 8, 0)
        pages = column((self._stack, 1), *strips, self.messages, spacing=0)
        self.setCentralWidget(holder(row(rail, pages, spacing=0)))
        self._build_menus()

        self.studio.noticed.connect(self.messages.notify)
        self.studio.warned.connect(self.messages.warn)
        self.studio.retried.connect(self.messages.withdraw_warning)
        self.studio.page_requested.connect(self.show_page)
        self.studio.recent.chosen.connect(self._open_recent)
        themes.changed.connect(self._draw_rail)
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))
        self.restoreGeometry(self._saved("geometry"))
        self.show_page("home")
        if self.studio.is_read_only:
            self.studio.warn(f"{self.studio.path} {READ_ONLY}")

    @classmethod
    def all_open(cls) -> list["MainWindow"]:
        widgets = QApplication.topLevelWidgets()
        return [one for one in widgets if isinstance(one, cls) and one.isVisible()]

    def show_page(self, key: str, thing: object = None) -> Page:
        page = self.pages.get(key) or self._build(key)
        self.current = key
        # Otherwise the largest page would set the smallest size of the window.
        if self._stack.currentWidget() is not page:
            if previous := self._stack.currentWidget():
                self._stack.removeWidget(previous)
            self._stack.addWidget(page)
            page.resize(self._stack.size())
            page.show()
            page.setFocus()
        self.messages.follow(page, ENTRIES[key].purpose)
        self._draw_rail()
        self._fill_page_menus(page)
        if thing is not None:
            page.receive(thing)
        return page

    def open_files(self, paths: list[Path]) -> None:
        if not paths:
            return
        if len(paths) == 1 and (paths[0].suffix.lower() == ".db" or is_workspace(paths[0])):
            self.projects.open(paths[0])
            return
        entries = pages_for(paths, self.current)
        options = {f"{entry.title}: {entry.purpose.lower()}": entry.key for entry in entries}
        key: str | None = entries[0].key
        if len(entries) > 1:
            key = dialogs.choose(self, f"What would you like to do with {paths[0].name}?", options)
        if key:
            self.open_on(key, paths)

    def open_on(self, key: str, paths: list[Path]) -> None:
        page = self.show_page(key)
        self.studio.retried.emit()
        self.studio.note_opened(key, paths)
        page.open_files(paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        urls = event.mimeData().urls()
        paths = [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
        # A question asked during the drop would freeze the program that the files came from.
        QTimer.singleShot(0, self, partial(self.open_files, paths))

    def is_working(self) -> bool:
        """Whether closing it would cut something short."""
        busy = any(worker.busy for worker in self.findChildren(Worker))
        return busy or any(page.has_queue() for page in self.pages.values())

    def close_over_dialogs(self) -> None:
        """Cancel any open question, and close."""
        for dialog in self.findChildren(QDialog):
            if dialog.isVisible():
                dialog.reject()
        # Whatever asked goes on first, with the workspace still open.
        QTimer.singleShot(0, self, self.close)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(page.may_close() for page in self.pages.values()):
            event.ignore()
            return
        self.settings.setValue("geometry", self.saveGeometry())
        for key, page in self.pages.items():
            self.settings.setValue(f"layout/{key}", page.saveState())
        for worker in self.findChildren(Worker):
            worker.cancel()
        self.hide()
        wait_for_jobs(self.studio)
        self.studio.close()
        self.closed.emit()

    def _build(self, key: str) -> Page:
        page = self.pages[key] = ENTRIES[key].load()(self.studio)
        self._first_layouts[key] = page.saveState()
        page.restoreState(self._saved(f"layout/{key}"))
        return page

    def _saved(self, key: str) -> QByteArray:
        value = self.settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def _rail_button(self, key: str, place: int) -> QToolButton:
        button = QToolButton()
        button.setText(ENTRIES[key].title)
        button.setToolTip(f"{ENTRIES[key].purpose} (Ctrl+{place})")
        button.setCheckable(True)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setIconSize(QSize(22, 22))
        button.setFixedWidth(RAIL_WIDTH - 11)
        button.clicked.connect(lambda: self.show_page(key))
        return button

    def _draw_rail(self) -> None:
        for key, button in self.rail.items():
            button.setChecked(key == self.current)
            button.setIcon(icon(key, themes.current.accent if key == self.current else None))

    def _build_menus(self) -> None:
        file = self.menuBar().addMenu("&File")
        file.addAction("&Open files…", QKeySequence("Ctrl+O"), self._choose_files)
        file.addAction("Open &folder…", QKeySequence("Ctrl+Shift+O"), self._choose_folder)
        self.recent_menu = file.addMenu("&Recent files")
        self.recent_menu.aboutToShow.connect(self._list_recent)
        file.addSeparator()
        self.projects.fill(file)
        file.addSeparator()
        file.addAction("&Quit", QKeySequence("Ctrl+Q"), close_windows)
        self._page_menu = self.menuBar().addMenu("")
        view = self.menuBar().addMenu("&View")
        for place, entry in enumerate(PAGES, 1):
            action = view.addAction(entry.title)
            action.setShortcut(QKeySequence(f"Ctrl+{place}"))
            action.triggered.connect(self.rail[entry.key].click)
        view.addSeparator()
        self._panels_menu = view.addMenu("&Panels")
        view.addAction("&Reset this page's layout", self._reset_layout)
        dark = view.addAction("&Dark colours")
        dark.setShortcut(QKeySequence("Ctrl+Shift+D"))
        dark.setCheckable(True)
        dark.setChecked(themes.current.dark)
        dark.toggled.connect(self._set_dark)
        self.menuBar().addMenu("&Help").addAction("&About", partial(dialogs.about, self))

    def _fill_page_menus(self, page: Page) -> None:
        docks = [dock.toggleViewAction() for dock in page.findChildren(QDockWidget)]
        for menu, actions in ((self._page_menu, page.actions()), (self._panels_menu, docks)):
            for action in menu.actions():
                menu.removeAction(action)
            menu.addActions(actions)
            menu.menuAction().setVisible(bool(actions))
        self._page_menu.setTitle(ENTRIES[self.current].title)

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        recent = self.studio.recent
        for item in recent.items():
            action = self.recent_menu.addAction(str(item.path).replace("&", "&&"))
            action.triggered.connect(partial(self._open_recent, item))
        self.recent_menu.addSeparator()
        self.recent_menu.addAction("Clear this list", recent.clear).setEnabled(bool(recent.items()))

    def _open_recent(self, item: RecentFile, _checked: bool = False) -> None:
        self.open_on(item.page if item.page in ENTRIES else "solve", [item.path])

    def _choose_files(self) -> None:
        self.open_files(dialogs.open_files(self, "Open files"))

    def _choose_folder(self) -> None:
        if folder := dialogs.open_folder(self, "Open a folder"):
            self.open_files([folder])

    def _reset_layout(self) -> None:
        self.pages[self.current].restoreState(self._first_layouts[self.current])

    def _set_dark(self, dark: bool) -> None:
        self.settings.setValue("dark", dark)
        themes.apply(DARK if dark else LIGHT)
