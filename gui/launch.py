"""Opens the window, or says what this machine lacks."""

import ctypes
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solver.runtime.errors import InputError
from solver.runtime.stopping import on_stop_request

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

QT_PACKAGES = (
    "libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
NO_DISPLAY = (
    "there is no display to open the window on. Run it from a desktop session or over `ssh -X`, "
    "or use the commands that `hboa-studio --help` lists."
)
# Qt takes the GIL back at every callback, and by default would wait 5 ms each time for a job.
SWITCH_INTERVAL = 0.0002
PRELOAD_AFTER_MS = 150


def launch(db: Path | None) -> int:
    """Show the window until it is closed, and return the exit status."""
    application = start_application()
    from PySide6.QtCore import QTimer

    from gui.pages import preload
    from gui.projects import first_window
    from gui.window import MainWindow, close_windows, show_error
    from gui.workers import Worker, wait_for_jobs

    window = first_window(MainWindow, db)
    sys.excepthook = lambda _kind, error, _trace: show_error(error)
    # A signal may arrive in the middle of any slot.
    with on_stop_request(lambda: QTimer.singleShot(0, application, close_windows)):
        window.show()
        QTimer.singleShot(PRELOAD_AFTER_MS, lambda: Worker(application).start(preload))
        status = application.exec()
        wait_for_jobs()
    return status


def start_application() -> "QApplication":
    _check_system()
    from PySide6.QtCore import qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    from gui.garbage import GarbageCollector

    qInstallMessageHandler(_exit_without_display)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    application.setApplicationName("hBOA Studio")
    GarbageCollector(application)
    sys.setswitchinterval(SWITCH_INTERVAL)
    return application


def _check_system() -> None:
    platform = _linux_platform() if sys.platform == "linux" else None
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401

        if platform == "xcb":
            # Left to itself, Qt aborts and blames libxcb-cursor whichever library is missing.
            plugins = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath)
            plugin = Path(plugins, "platforms", "libqxcb.so")
            if plugin.exists():
                ctypes.CDLL(str(plugin))
    except (ImportError, OSError) as error:
        raise InputError(missing_library(error)) from error


def _linux_platform() -> str:
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    if os.environ.get("DISPLAY"):
        return "xcb"
    raise InputError(NO_DISPLAY)


def missing_library(error: Exception) -> str:
    library = re.match(r"(lib\S+): cannot open", str(error))
    if not library:
        return f"Qt cannot be loaded ({error}). Try: pip install --upgrade PySide6-Essentials"
    return (
        f"the window needs the system library {library[1]}. On Debian or Ubuntu, this installs "
        f"all that it needs:\n  sudo apt-get install {QT_PACKAGES}"
    )


def _exit_without_display(kind: Any, _context: Any, message: str) -> None:
    """Qt aborts as soon as this returns from a fatal message, so no exception can get out."""
    if kind.name == "QtFatalMsg":
        print(f"Error: {NO_DISPLAY}", file=sys.stderr, flush=True)
        os._exit(2)
    if "xcb-cursor" not in message:
        print(message, file=sys.stderr)
