import csv
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from fca.context.context import Context
from fca.context.formats import read_context
from fca.diagram.document import Document
from fca.implications.rules import Rule
from gui.panels.lattice.pasting import pasted
from solver.tables.reading import parse_pasted
from tests.diagram.contexts import places
from tests.fca.oracles import two_conexp_contexts
from tests.gui.lattices import INSTRUMENTS, LEFT, PLAIN, click_cell, drag, open_lattice, place_of

CONTROL = Qt.KeyboardModifier.ControlModifier
BIRDS = Context.from_sets(
    {"duck": ["flies", "swims"], "swan": ["flies", "swims"], "penguin": ["swims"], "kiwi": []}
)


@pytest.fixture
def page(user):
    page = user.visit("lattice")
    user.window.studio.open("lattice", BIRDS)
    user.settle()
    return page


def shown_rules(page):
    return [str(page.rules.rules[row]) for row in page.rules.table.rows]


def test_lattice_and_rules_follow_an_edit_and_the_arrangement_stays(user, page):
    drag(user, page.canvas, place_of(page.canvas, 1), 40, 0)
    before = places(page.canvas.diagram)
    user.click_tab(page.tabs, "Rules")
    user.settle()
    assert shown_rules(page) == ["flies → swims"]
    user.click_tab(page.tabs, "Table")
    click_cell(user, page.editor.table, 1, 1, twice=True)
    after = places(page.canvas.diagram)
    assert set(after) - set(before) == {frozenset(["flies"])}
    assert before.items() <= after.items()
    user.click_tab(page.tabs, "Rules")
    user.settle()
    assert shown_rules(page) == [] and "No rule" in page.rules.state.heading.text()
    user.click("Undo")
    user.settle()
    assert shown_rules(page) == ["flies → swims"] and places(page.canvas.diagram) == before
    user.click("Redo")
    user.settle()
    assert places(page.canvas.diagram) == after


def test_rules_filter_sort_and_show_their_evidence(user, page, answers, tmp_path):
    user.click_tab(page.tabs, "Rules")
    user.choose(page.rules.kind, "Both")
    user.type(page.rules.confidence, "60")
    user.settle()
    assert shown_rules(page) == ["flies → swims", "→ swims", "swims → flies"]
    header = page.rules.table.horizontalHeader()
    user.qtbot.mouseClick(header.viewport(), LEFT, PLAIN, QPoint(header.sectionPosition(3) + 20, 8))
    assert shown_rules(page) == ["swims → flies", "→ swims", "flies → swims"]
    user.type(page.rules.premise, "FLI")
    assert shown_rules(page) == ["flies → swims"]
    user.type(page.rules.premise, "")
    user.type(page.rules.conclusion, "FLI")
    assert shown_rules(page) == ["swims → flies"]
    user.type(page.rules.conclusion, "")
    user.type(page.rules.premise, "s")
    user.click_row(page.rules.table, 0)
    assert page.details.toPlainText().splitlines()[1:] == [
        "Counterexamples (1) penguin",
        "Supporting objects (2) duck, swan",
    ]
    answers.append(tmp_path / "rules.csv")
    user.click("Save as CSV…")
    user.settle()
    rows = list(csv.reader((tmp_path / "rules.csv").read_text().splitlines()))[1:]
    assert {Rule(row[0], row[1], int(row[2])) for row in rows} == {
        Rule("swims", "flies", 2),
        Rule("flies", "swims", 2),
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\t\r\n\t1\r\n", {"kiwi": ["flies"], "object 5": ["swims"]}),
        ("emu\t\tX\nkiwi\tx\t", {"kiwi": ["flies"], "emu": ["swims"]}),
        ("\tx\tswims\nkiwi\tTRUE\t1\n7\t0\t0", {"kiwi": ["swims", "x"], "7": []}),
        ("name,swims\nkiwi,yes", {"kiwi": ["swims"]}),
        ("emu\nrhea", {"emu": [], "rhea": []}),
        ("x\t?\tx\nx\tx\tx", None),
        ("\tlegs\nemu\t2", None),
    ],
)
def test_pasted_cells_go_where_a_user_expects(text, expected):
    context = pasted(BIRDS, parse_pasted(text), (3, 0))
    if expected is None:
        assert context is None
    else:
        intents = {name: list(BIRDS.intent([name])) for name in BIRDS.objects} | expected
        assert {name: list(context.intent([name])) for name in context.objects} == intents


def test_the_editor_adds_renames_pastes_and_removes(user, page, answers):
    table = page.editor.table
    answers.append("lays eggs")
    user.click("+ Attribute")
    click_cell(user, table, 0, 2)
    QApplication.clipboard().setText("X\nX\nX\nX\n")
    user.qtbot.keyClick(table, Qt.Key.Key_V, CONTROL)
    assert page.bench.context.extent(["lays eggs"]) == BIRDS.objects
    for name in ("swan", "=goose"):
        answers.append(name)
        user.qtbot.mouseDClick(table.verticalHeader().viewport(), LEFT, PLAIN, QPoint(10, 10))
    assert "already" in user.take_warning()
    user.qtbot.keyClick(table, Qt.Key.Key_A, CONTROL)
    user.qtbot.keyClick(table, Qt.Key.Key_C, CONTROL)
    block = parse_pasted(QApplication.clipboard().text())
    assert "'=goose" in QApplication.clipboard().text()
    assert pasted(Context.empty(), block, (0, 0)) == page.bench.context
    click_cell(user, table, 2, 0)
    user.pick("Edit", "Remove the selected objects")
    user.settle()
    assert page.canvas.diagram.part.context.objects == ("=goose", "swan", "kiwi")


def test_clarify_reduce_arrows_and_dual(user, page):
    user.click(page.editor.arrows)
    user.settle()
    model = page.editor.table.model()
    assert [model.index(3, column).data() for column in (0, 1)] == ["", "⤢"]
    for entry, objects in [
        ("Clarify", ("duck", "penguin", "kiwi")),
        ("Reduce", ("penguin", "kiwi")),
        ("Dual", ("flies", "swims")),
    ]:
        user.pick("Edit", entry)
        user.settle()
        assert page.canvas.diagram.part.context.objects == objects
        assert len(page.canvas.diagram.part) == 3


def test_edits_are_never_lost_without_a_question(user, page, answers, tmp_path):
    click_cell(user, page.editor.table, 3, 0, twice=True)
    edited = page.bench.context
    for replies in ([None], ["Save", None], ["Save", tmp_path / "missing" / "a.lattice"]):
        answers.extend(replies)
        assert not user.window.close()
    assert "cannot be saved" in user.take_warning()
    answers.append(None)
    open_lattice(user)
    assert page.bench.context is edited
    answers.extend(["Save", tmp_path / "birds.lattice"])
    open_lattice(user)
    assert Document.load(tmp_path / "birds.lattice").context == edited
    assert page.bench.context == read_context(INSTRUMENTS)
    assert user.window.close()


def test_reopening_the_file_being_saved_shows_what_was_saved(user, page, answers, tmp_path):
    answers.append(tmp_path / "birds.lattice")
    user.click("Save")
    click_cell(user, page.editor.table, 3, 0, twice=True)
    answers.append("Save")
    open_lattice(user, tmp_path / "birds.lattice")
    assert page.bench.context == Document.load(tmp_path / "birds.lattice").context != BIRDS


def test_edits_survive_a_crash(user, page, open_window, workspace_path):
    click_cell(user, page.editor.table, 3, 0, twice=True)
    user.wait(lambda: list(workspace_path.parent.rglob("drafts/[!.]*.lattice")))
    second = open_window()
    recovered = second.visit("lattice")
    second.click("Recover unsaved work")
    second.settle()
    assert recovered.bench.context == page.bench.context != BIRDS
    assert np.array_equal(recovered.canvas.diagram.positions, page.canvas.diagram.positions)


def test_a_bad_file_is_named_and_leaves_the_open_one_alone(user, page, tmp_path):
    for name, text in [("cut.cxt", "B\n\n3\n2\n\na\n"), ("cut.lattice", '{"format": ')]:
        (tmp_path / name).write_text(text)
        open_lattice(user, tmp_path / name)
        assert name in user.take_warning()
        assert page.bench.context == BIRDS


def test_the_window_asks_about_blank_rows_and_further_contexts(user, page, answers, tmp_path):
    def leave_blank_rows_out(form):
        user.wait(form.message.text)
        assert "4 objects" in form.message.text() and "line 4" in form.message.text()
        form.blank_rows.click()
        return True

    for name, text, answer, objects in [
        ("a.dat", "1 2\n\n1\n", "are objects", 3),
        ("a.cex", two_conexp_contexts(BIRDS, BIRDS.dual()), "Context 2", 2),
        ("a.csv", "a,b,c\nX,X,\nX,,X\n,,\nX,X,X\n", leave_blank_rows_out, 3),
    ]:
        (tmp_path / name).write_text(text)
        answers.append(answer)
        page.open_files([tmp_path / name])
        user.settle()
        assert len(page.bench.context.objects) == objects


def test_the_pages_leave_the_slow_import_of_numba_to_their_jobs():
    pages = "gui.panels.lattice.page, gui.panels.exploration.page"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {pages}; assert 'numba' not in sys.modules"],
        check=True,
    )
