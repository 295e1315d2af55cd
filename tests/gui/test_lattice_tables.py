"""Values, scales, nesting, zooming and questions, by real clicks."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from fca import Context, Document, build_lattice
from fca.diagram.editing import GRID
from gui.panels.exploration.amending import NO, YES
from tests.diagram.contexts import keeps_the_order, places
from tests.gui.lattices import LEFT, PLAIN, click_cell, drag, label_of, open_lattice, place_of
from tests.gui.test_exploration_wizard import NUMBERS, answer, begin
from tests.gui.test_lattice_diagram import pixels

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def page(user, answers):
    page = user.visit("lattice")
    answers.append(lambda form: True)
    user.pick("Examples", "tents.xlsx")
    user.settle()
    return page


def enter(user, field, text):
    user.type(field, text)
    user.qtbot.keyClick(field, Qt.Key.Key_Return)
    user.settle()


def show(user, page, outer, inner):
    user.choose(page.stage.navigator.inner, "nothing")
    user.choose(page.stage.navigator.outer, outer)
    user.choose(page.stage.navigator.inner, inner)
    user.settle()


def test_the_tutorial_from_a_spreadsheet_to_a_black_and_white_pdf(
    user, page, answers, tmp_path, open_window
):
    canvas, values = page.canvas, page.values
    assert (
        canvas.diagram.part.factors and page.bench.document.table.scales["use"].kind == "multiple"
    )
    click_cell(user, values.grid, 0, 2)
    user.choose(values.scale.kind, "ordinal-down")
    enter(user, values.scale.steps, "2, 5")
    show(user, page, "shape", "weight kg")
    shown = canvas.diagram.part.context
    assert shown.attributes[-2:] == ("weight kg ≤ 2", "weight kg ≤ 5")
    assert canvas.diagram.part.realised.sum() == len(build_lattice(shown))

    user.pick("Tidy", "Snap drags")
    before, top = canvas.diagram, canvas.diagram.part.find(["shape = dome"])
    spots = before.centres[top // 3] + before.oval_radii * [
        (x, y) for x in (-0.6, 0.6) for y in (-0.6, 0.6)
    ]
    inside = next(spot for spot in spots if before.label_at(*spot) is None)
    drag(user, canvas, canvas.to_screen(*inside).toPoint(), -30, 0)
    moved = (canvas.diagram.positions != before.positions).any(axis=1)
    assert np.flatnonzero(moved).tolist() == [top, top + 1, top + 2]
    assert np.allclose((canvas.diagram.positions[top] + 1) % GRID, 1)
    drag(user, canvas, label_of(canvas, "shape = ridge")[1], 15, -10)
    user.click_tab(page.tabs, "View")
    user.click(page.view_panel.black_and_white)
    user.choose(page.view_panel.typeface, "Serif")
    user.settle()
    tuned = canvas.diagram
    assert keeps_the_order(tuned) and tuned.by_hand and not tuned.part.realised.all()

    for kind in ("PDF", "PNG"):
        answers.append(tmp_path / f"tents.{kind.lower()}")
        user.pick("Export", kind)
        user.settle()
    assert (tmp_path / "tents.pdf").read_bytes().startswith(b"%PDF")
    colours = pixels(QImage(str(tmp_path / "tents.png")))[:, :, :3]
    assert np.ptp(colours, axis=2).max() == 0 and np.ptp(colours) == 255
    answers.append(tmp_path / "tents.lattice")
    user.click("Save")
    assert user.window.close()
    reopened = open_lattice(open_window(), tmp_path / "tents.lattice")
    assert places(reopened.canvas.diagram) == places(tuned)
    assert reopened.values.grid.model().index(0, 2).data() == "1.2"


def test_values_rows_and_saved_scales_reach_the_lattice(user, page, answers):
    grid = page.values.grid
    show(user, page, "shape", "nothing")
    click_cell(user, grid, 0, 0, twice=True)
    enter(user, QApplication.focusWidget() or grid.focusWidget(), "tipi")
    assert page.canvas.diagram.part.context.extent(["shape = tipi"]) == ("Lark",)
    names = grid.verticalHeader()
    rows = [QPoint(10, names.sectionViewportPosition(row) + 12) for row in (0, 2)]
    drag(user, names.viewport(), rows[0], 0, rows[1].y() - rows[0].y() + 8)
    user.settle()
    assert page.bench.context.objects[:3] == ("Swift", "Wren", "Lark")
    click_cell(user, grid, 0, 2)
    user.choose(page.values.scale.kind, "custom")
    assert "Not applied" in page.values.note.text()
    enter(user, page.values.scale.steps, "small=<3")
    answers.append("small things")
    user.pick("Reuse", "Save")
    click_cell(user, grid, 0, 4)
    page.values.scale.reuse.menu().aboutToShow.emit()
    user.pick("Reuse", "Use “small things")
    user.settle()
    assert len(page.bench.context.extent(["sleeps: small", "weight kg: small"])) == 6
    assert len(page.canvas.diagram.part.context.attributes) == 4


def test_ask_zoom_and_step_back(user, page):
    user.click_tab(page.tabs, "Ask")
    enter(user, page.ask.field, "winter")
    assert "Petrel, Ptarmigan, Raven" in page.ask.answer.toPlainText()
    user.click_row(page.ask.splits, [row[0] for row in page.ask.splits.rows].index("shape = dome"))
    assert page.ask.query.objects == ("Ptarmigan", "Raven")
    enter(user, page.ask.field, "not winter")
    user.click("Zoom to these")
    user.settle()
    node = page.canvas.diagram.part.find(["shape = dome"])
    user.qtbot.mouseDClick(page.canvas, LEFT, PLAIN, place_of(page.canvas, node))
    user.settle()
    assert page.canvas.diagram.part.context.objects == ("Wren", "Robin", "Plover")
    user.click(page.stage.navigator.crumbs[1])
    user.settle()
    assert page.canvas.diagram.part.context.shape[0] == 9
    user.click_tab(page.tabs, "Rules")
    user.settle()
    assert page.rules.table.rows and not any("≥ low" in str(rule) for rule in page.rules.rules)


def test_select_several_nodes_for_join_meet_and_alignment(user, page):
    show(user, page, "use", "nothing")
    canvas = page.canvas
    nodes = [canvas.diagram.part.find([f"use = {use}"]) for use in ("hiking", "cycling")]
    drag(user, canvas, place_of(canvas, nodes[1]), 0, -20)
    for node in nodes:
        user.qtbot.mouseClick(canvas, LEFT, SHIFT, place_of(canvas, node))
    assert "Meet's objects (2) Lark, Wren" in page.details.toPlainText()
    user.pick("Tidy", "Selected nodes: in a row")
    assert np.ptp(canvas.diagram.positions[nodes, 1]) == pytest.approx(0)
    user.qtbot.keyClick(canvas, Qt.Key.Key_Escape)
    user.pick("Tidy", "Keep edges parallel")
    before = canvas.diagram
    drag(user, canvas, place_of(canvas, nodes[0]), 25, 0)
    moved = (canvas.diagram.positions != before.positions).any(axis=1)
    assert np.array_equal(moved, before.part.order.ideal(nodes[0]))
    drag(user, canvas, QPoint(1, 1), canvas.width() - 3, canvas.height() - 3, SHIFT)
    assert len(canvas.marks.selection) == len(canvas.diagram.part)


def test_a_name_beyond_the_neighbours_is_found(user):
    page = user.visit("lattice")
    page.show_context(Context.from_sets({"a": "x", "b": [*"xy"], "c": [*"xyz"], "d": []}))
    user.settle()
    user.click("Neighbours")
    user.settle()
    user.type(page.stage.view.search, "z")
    assert page.stage.view.summary.text().startswith("1 match")
    enter(user, page.stage.view.search, "z")
    assert page.canvas.diagram.part.concept(page.canvas.marks.selected).extent == ("c",)


def test_two_windows_never_overwrite_each_other_unasked(user, answers, tmp_path, open_window):
    path, second = tmp_path / "a.lattice", open_window()
    Document(NUMBERS).save(path)
    for row, each in enumerate((user, second)):
        click_cell(each, open_lattice(each, path).editor.table, row, 0, twice=True)
    user.click("Save")
    first = path.read_text()
    answers.extend(["another name", tmp_path / "b.lattice"])
    second.click("Save")
    assert path.read_text() == first
    assert Document.load(tmp_path / "b.lattice").context.incidence[:2, 0].tolist() == [False, False]


def test_amend_an_exploration_and_report_it(user, answers, tmp_path):
    wizard = begin(user, answers).wizard
    user.type(wizard.note, "the first number")
    answer(user, wizard, NUMBERS)

    def correct(form):
        form.ticks.items_by_name["square"].setCheckState(NO)
        return True

    def add(form):
        form.name.setText("small")
        form.ticks.items_by_name["1"].setCheckState(YES)
        return True

    user.click_tab(wizard.record, "Table")
    answers.extend([correct, add, tmp_path / "report.html"])
    for text in ("Correct an example…", "New attribute…", "Report…"):
        user.click(text)
        user.settle()
    assert wizard.standing.context.intent(["1"]) == ("odd", "small")
    assert "the first number" in (tmp_path / "report.html").read_text()
