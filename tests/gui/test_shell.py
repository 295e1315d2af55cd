import subprocess
import sys
import threading
import time

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QDockWidget,
    QLineEdit,
    QPushButton,
    QRadioButton,
    QSlider,
    QTabWidget,
)

from gui import dialogs
from gui.dialogs import ask_form, choose
from gui.pages import PAGES, pages_for
from gui.panels.experience.bias_actions import RecipeForm
from gui.panels.instances.generator_form import GeneratorForm
from gui.theme import DARK, LIGHT
from gui.widgets.controls import number_in
from gui.widgets.table import Column, RecordTable
from solver.runtime.errors import InputError

CONTROLS = (QComboBox, QAbstractSpinBox, QCheckBox, QPushButton, QLineEdit, QSlider)


def test_the_first_screen_builds_no_other_page_and_leads_to_solving(user, window):
    assert list(window.pages) == ["home"]
    user.click("Solve an instance")
    assert window.current == "solve" and window.rail["solve"].isChecked()


def unexplained(panel):
    """The controls without a tooltip, but for those that are part of another control."""
    return [
        (type(field).__name__, field.property("text"))
        for kind in CONTROLS
        for field in panel.findChildren(kind)
        if not (field.toolTip() or isinstance(field.parent(), CONTROLS))
    ]


@pytest.mark.parametrize("key", [entry.key for entry in PAGES])
def test_a_page_fits_a_small_screen_and_every_control_has_a_tooltip(user, window, key):
    page = user.visit(key)
    for tabs in page.findChildren(QTabWidget):
        for place in range(tabs.count()):
            tabs.setCurrentIndex(place)
    user.settle()
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 680
    assert unexplained(page) == []


def test_every_control_in_a_dialog_has_a_tooltip():
    assert unexplained(GeneratorForm()) == unexplained(RecipeForm("name", True)) == []


def test_preloading_makes_no_qt_object_off_the_gui_thread():
    script = """if True:
        import gc, gui.window, gui.pages
        from PySide6.QtCore import QObject
        count = lambda: sum(issubclass(type(one), QObject) for one in gc.get_objects())
        before = count()
        gui.pages.preload(gui.pages.Progress())
        assert count() == before
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_layout_and_colours_come_back_next_time(open_window):
    user = open_window()
    user.visit("experience").findChild(QDockWidget, "Biases").close()
    menu_actions = [
        one for menu in user.window.menuBar().actions() for one in menu.menu().actions()
    ]
    next(one for one in menu_actions if "Dark" in one.text()).trigger()
    user.window.close()

    user = open_window()
    assert QApplication.palette().color(QPalette.ColorRole.Window).name() == DARK.window
    dock = user.visit("experience").findChild(QDockWidget, "Biases")
    assert not dock.isVisible()
    menu_actions = [
        one for menu in user.window.menuBar().actions() for one in menu.menu().actions()
    ]
    next(one for one in menu_actions if "Reset" in one.text()).trigger()
    assert dock.isVisible()


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_has_the_contrast_that_wcag_asks(theme):
    def luminance(colour):
        channels = QColor(colour).getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    texts = (theme.text, theme.muted, theme.accent, theme.good, theme.bad)
    pairs = [(text, ground) for text in texts for ground in (theme.surface, theme.window)]
    for pair in [*pairs, (theme.on_accent, theme.accent), (theme.text, theme.selection)]:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


@pytest.mark.parametrize(
    ("names", "current", "expected"),
    [
        (["a.wcnf.gz"], "home", ["solve"]),
        (["G1"], "lattice", ["solve"]),
        (["a.json"], "experiments", ["experiments"]),
        (["a.CXT"], "solve", ["lattice"]),
        (["a.csv"], "home", ["solve", "lattice", "advise"]),
        (["a.xlsx"], "lattice", ["lattice"]),
        (["a.ods"], "solve", ["solve"]),
        (["a.txt"], "lattice", ["lattice"]),
        (["a.txt"], "home", ["solve"]),
        (["a.lp"], "lattice", ["solve"]),
        (["a.py"], "home", ["solve"]),
        (["a.csv"], "advise", ["advise"]),
        (["set/a.txt", "set/b.txt", "set/optima.csv"], "advise", ["solve"]),
        (["set/f1.info", "set/data/a.dat", "set/data/b.dat"], "home", ["advise"]),
        (["set/IOHprofiler_f1.json", "set/data/a.dat"], "solve", ["advise"]),
    ],
)
def test_files_go_to_the_page_that_reads_them(tmp_path, names, current, expected):
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert [entry.key for entry in pages_for(list(tmp_path.iterdir()), current)] == expected


def test_a_job_runs_off_the_gui_thread_and_reports_on_it(user, studio, window):
    worker, seen = studio.worker(window), []

    def job(progress):
        progress.send({"thread": threading.get_ident()})
        return "result"

    def note(item):
        seen.append((item, threading.get_ident()))

    worker.start(job, note, each=note)
    user.settle()
    (sent, first), (result, second) = seen
    assert result == "result" and first == second == threading.get_ident() != sent["thread"]


def test_a_replaced_or_cancelled_job_lands_nothing_but_a_stopped_one_does(user, studio, window):
    worker, seen = studio.worker(window), []

    def until_told(name):
        def job(progress):
            while not progress.should_stop():
                time.sleep(0.001)
            progress.send(name)
            return name

        worker.start(job, seen.append, each=seen.append)

    until_told("replaced")
    until_told("cancelled")
    worker.cancel()
    until_told("stopped")
    worker.stop()
    user.settle()
    assert seen == ["stopped", "stopped"]


def test_an_error_in_a_worker_is_shown_as_text_and_the_worker_goes_on(user, studio, window):
    worker, seen = studio.worker(window), []

    def fail(_progress):
        raise RuntimeError("<b>bold</b>")

    worker.start(fail)
    user.settle()
    assert "Traceback" in user.take_warning()
    assert "<b>bold</b>" in window.messages.message.text()
    assert window.messages.message.textFormat() == Qt.TextFormat.PlainText
    user.click("Dismiss")
    worker.start(lambda _: 7, seen.append)
    user.settle()
    assert seen == [7] and not window.messages.shown


def test_the_real_dialog_returns_the_option_that_was_clicked(user, window, qtbot, monkeypatch):
    def answer():
        dialog = QApplication.activeModalWidget()
        user.click(dialog.findChildren(QRadioButton)[1])
        user.click(next(one for one in dialog.findChildren(QPushButton) if one.text() == "OK"))

    monkeypatch.setattr(dialogs, "ask_form", ask_form)
    QTimer.singleShot(0, answer)
    assert choose(window, "Which?", {"One": 1, "Two": 2}) == 2


def test_a_table_sorts_by_value_with_gaps_last_and_keeps_its_selection(user, qtbot):
    table = RecordTable([Column("Value", lambda row: row[0], numeric=True)])
    qtbot.addWidget(table)
    table.show()
    table.set_rows([(10,), (None,), (9,), (float("nan"),), (100,)])
    user.click_row(table, 2)
    header = table.horizontalHeader()
    for expected in ([9, 10, 100], [100, 10, 9]):
        qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton)
        assert [row[0] for row in table.rows[:3]] == expected
        assert table.selected() == [(9,)]
    table.close()


def test_typed_numbers_mean_what_was_meant_or_are_refused():
    for text, number in {" 2,5": 2.5, "−3": -3, "1e3": 1000, "0,125": 0.125, "": None}.items():
        assert number_in(QLineEdit(text), "target") == number
    for text in ("1,000", "nan", "inf", "ten"):
        with pytest.raises(InputError, match="target"):
            number_in(QLineEdit(text), "target")


def test_a_warning_covers_nothing_stays_with_its_page_and_goes_with_a_retry(user, window, tmp_path):
    page = user.visit("solve")
    user.click(page.run.setup.more)
    user.type(page.run.setup.details.time_limit, "soon")
    user.click(page.run.solve_button)
    assert user.take_warning() == window.messages.shown.text
    QApplication.processEvents()
    foot = page.mapTo(window, page.rect().bottomLeft()).y()
    assert window.messages.mapTo(window, window.messages.rect().topLeft()).y() > foot
    user.visit("experience")
    assert not window.messages.shown
    user.visit("solve")
    assert "soon" in window.messages.shown.text
    user.type(page.run.setup.details.time_limit, "0.01")
    user.click(page.run.solve_button)
    assert not window.messages.shown


def test_a_jobs_warning_goes_when_it_is_started_again(user, studio, window):
    worker = studio.worker(window)
    worker.start(lambda _: 1 / 0)
    user.settle()
    assert "ZeroDivision" in user.take_warning() and window.messages.shown
    worker.start(lambda _: 1)
    user.settle()
    assert not window.messages.shown


@pytest.mark.parametrize("width", [260, 520])
def test_no_cell_is_cut_while_there_is_room_and_no_number_ever(qtbot, width):
    row = ("a", "the limit of generations was reached", -14.2345678192484)
    table = RecordTable(
        [
            Column("Short", lambda row: row[0]),
            Column("Long", lambda row: row[1], width=60),
            Column("Number", lambda row: row[2], numeric=True, width=50),
        ]
    )
    qtbot.addWidget(table)
    table.resize(width, 100)
    table.show()
    table.set_rows([row])
    whole = [table.columnWidth(place) >= table.sizeHintForColumn(place) for place in range(3)]
    assert whole == [True, width > 300, True]
    assert table.horizontalHeader().length() == table.viewport().width()
    table.close()
