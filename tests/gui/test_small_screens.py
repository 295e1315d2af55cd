from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from gui.dialogs import ask_form
from gui.plots.plot import Plot


def test_a_dialog_is_as_wide_as_its_form(window):
    body, widths = QWidget(), []
    body.setMinimumWidth(window.screen().size().width() * 3 // 4)

    def look():
        dialog = QApplication.activeModalWidget()
        widths.append(dialog.width() - body.geometry().right())
        dialog.reject()

    QTimer.singleShot(0, look)
    ask_form(window, "Does it fit?", body)
    assert widths[0] > 0


def test_the_name_of_the_last_bar_is_always_shown(studio):
    plot = Plot(studio, "Splits by distance")
    plot.name_ticks("bottom", enumerate([*map(str, range(1, 12)), "12+"]))
    for pixels in (120, 160, 200, 900):
        ((_, ticks),) = plot.item.getAxis("bottom").tickValues(-0.5, 11.5, pixels)
        assert (ticks[0], ticks[-1]) == (0, 11)
