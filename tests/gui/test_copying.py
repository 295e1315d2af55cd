import csv
import io

import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QListView,
    QListWidget,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QTreeView,
    QTreeWidget,
    QTreeWidgetItem,
)

from gui.pages import PAGES
from gui.widgets.table import Column, RecordTable
from solver.problems.examples import FOLDER
from tests.gui.solving import open_instances, solve

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
AWKWARD = ["=1+1", "@SUM(A1)", "-a", "two\tcells", "two\nlines", "a\rb", '"quoted"', "<b>x"]


def copied(user, view, everything=False):
    """What a spreadsheet reads after Ctrl+C."""
    view.setFocus()
    user.wait(view.hasFocus)
    QApplication.clipboard().setText("stale")
    for key in [Qt.Key.Key_A] * everything + [Qt.Key.Key_C]:
        user.qtbot.keyClick(view, key, CONTROL)
    text = QApplication.clipboard().text()
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))


def placed(user, view):
    view.setParent(user.window)
    view.resize(600, 400)
    view.show()
    return view


def test_text_stays_text_and_numbers_keep_every_digit(user):
    columns = [
        Column("=Name", lambda at: AWKWARD[at]),
        Column("Value", lambda at: -1 / (3 + at), text="{:.2f}".format, numeric=True),
        Column("Count", lambda at: 10**6 + at if at else None),
        Column("State", lambda at: at, text=lambda _: "tight"),
    ]
    table = placed(user, RecordTable(columns, key=int, single=True))
    table.set_rows(range(len(AWKWARD)))
    header, *rows = copied(user, table)
    assert header == ["'=Name", "Value", "Count", "State"]
    assert [row[0] for row in rows] == ["'" + one for one in AWKWARD[:3]] + AWKWARD[3:]
    assert [float(row[1]) for row in rows] == [-1 / (3 + at) for at in range(len(AWKWARD))]
    assert [row[2:] for row in rows[:2]] == [["", "tight"], ["1000001", "tight"]]

    user.click_row(table, 1)
    user.click_row(table, 2, SHIFT)
    user.click_row(table, 5, CONTROL)
    table.select(table.selected())
    table.set_rows(table.rows)
    assert table.selected() == [1] and copied(user, table) == [rows[1], rows[2], rows[5]]
    next(one for one in table.actions() if "headings" in one.text()).trigger()
    assert QApplication.clipboard().text().startswith("'=Name\tValue")

    usual = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    try:
        assert copied(user, table)[0][1] == "-0,25"
    finally:
        QLocale.setDefault(usual)


def test_cells_lists_and_trees(user):
    cells = placed(user, QTableWidget(2, 3))
    for place, text in enumerate(["-1.5", "b", "c", "d", "-e", "f"]):
        cells.setItem(*divmod(place, 3), QTableWidgetItem(text))
    for place in ((0, 0), (1, 1)):
        cells.item(*place).setSelected(True)
    assert copied(user, cells) == [["-1.5", ""], ["", "'-e"]]

    names = placed(user, QListWidget())
    names.addItems(["=a", "hidden", "c"])
    names.item(1).setHidden(True)
    assert copied(user, names, everything=True) == [["'=a"], ["c"]]
    user.click_row(names, 2)
    assert copied(user, names) == [["c"]]

    tree = placed(user, QTreeWidget())
    tree.setHeaderLabels(["Where", "Ticked"])
    QTreeWidgetItem(QTreeWidgetItem(tree, ["top"]), ["=x"]).setCheckState(1, Qt.CheckState.Checked)
    assert copied(user, tree) == [["Where", "Ticked"], ["top", ""], ["  '=x", "yes"]]


def bring_forward(view):
    part = view
    while parent := part.parentWidget():
        if isinstance(tabs := parent.parentWidget(), QTabWidget) and tabs.indexOf(part) >= 0:
            tabs.setCurrentWidget(part)
        if part.isHidden() or isinstance(part, QDockWidget):
            part.show()
            part.raise_()
        part = parent


@pytest.mark.parametrize("key", [entry.key for entry in PAGES])
def test_every_view_of_every_page_copies(user, key):
    if key in ("solve", "experience"):
        solve(user, open_instances(user, FOLDER / "roster.lp"))
    page = user.visit(key)
    kinds = (QTableView, QTreeView, QListView)
    views = [view for kind in kinds for view in page.findChildren(kind)]
    views = [view for view in views if view.window() is user.window and view.isEnabled()]
    assert views or key == "home"
    for view in views:
        bring_forward(view)
        user.settle()
        bring_forward(view)
        rows = copied(user, view, everything=True)
        assert rows != [["stale"]] and len(rows) >= view.model().rowCount(), view
