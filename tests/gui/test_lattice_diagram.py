import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QWheelEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from fca.context.context import Context
from fca.lattice.concept import concept_of, lower_neighbours
from gui.panels.lattice.opening import EXAMPLES
from tests.diagram.contexts import keeps_the_order, overlaps, places
from tests.gui.lattices import LEFT, PLAIN, drag, label_of, open_lattice, place_of


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    shape = image.height(), image.width(), 4
    return np.frombuffer(image.constBits(), np.uint8).reshape(shape).astype(int)


def test_scale_a_spreadsheet_tidy_its_lattice_and_export_it(user, answers, tmp_path, open_window):
    sheet = tmp_path / "Räder 2024.csv"
    rows = (EXAMPLES / "bicycles.csv").read_text().replace(",", ";").replace(".", ",")
    sheet.write_text(f"Our bicycles\n\n{rows}", encoding="utf-8-sig", newline="\r\n")

    def scale(form):
        def set_scale(column, kind, steps=""):
            user.click_row(form.columns, form.columns.rows.index(column))
            user.choose(form.scale.kind, kind)
            if steps:
                user.type(form.scale.steps, steps)

        form.show()
        assert form.reading.scales["weight kg"].kind == "intervals"
        for column in ("frame", "gears"):
            set_scale(column, "ignore")
        set_scale("electric", "cross:")
        set_scale("weight kg", "ordinal-down", "10, 15")
        set_scale("comfort", "ordinal:", "low, medium")
        user.wait(lambda: "not among low, medium" in form.result.advice.text())
        user.type(form.scale.steps, "low, medium, high")
        user.wait(lambda: "comfort ≥ high" in form.preview.content.attributes)
        form.hide()
        return True

    page = user.visit("lattice")
    answers.extend([sheet, scale])
    user.click("Open a file…")
    user.settle()
    assert page.bench.context.extent(["weight kg ≤ 10"]) == ("Racer", "Track", "Gravel")
    assert page.bench.context.intent(["Cargo"]) == (
        "brakes = disc", "comfort ≥ low", "comfort ≥ medium", "electric"
    )  # fmt: skip

    canvas = page.canvas
    user.choose(page.stage.layout_choice, "Additive")
    user.settle()
    user.pick("Tidy", "Wider")
    user.settle()
    node = label_of(canvas, "electric")[0].node
    drag(user, canvas, place_of(canvas, node), 25, 5)
    drag(user, canvas, label_of(canvas, "Track")[1], -20, 12)
    tidied = canvas.diagram
    assert keeps_the_order(tidied) and overlaps(tidied) == 0

    for kind, suffix in (("SVG", "svg"), ("PDF", "pdf"), ("PNG", "png"), ("TikZ", "tex")):
        answers.append(tmp_path / f"figure.{suffix}")
        user.pick("Export", kind)
        user.settle()
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert r"comfort \ensuremath{\geq} high" in (tmp_path / "figure.tex").read_text()
    png = QImage(str(tmp_path / "figure.png"))
    svg = QImage(png.size(), png.format())
    with QPainter(svg) as painter:
        QSvgRenderer(str(tmp_path / "figure.svg")).render(painter, QRectF(svg.rect()))
    screen, inked = pixels(canvas.grab().toImage()), pixels(png)[:, :, :3].min(axis=2) < 250
    assert (np.abs(pixels(png) - pixels(svg)).max(axis=2) > 100).sum() < 0.1 * inked.sum()
    for node in tidied.part.attribute_names:
        above_centre = tidied.positions[node] - (0, 3)
        x, y = ((above_centre - tidied.bounds[:2]) * png.width() / tidied.bounds[2]).astype(int)
        shown = canvas.to_screen(*above_centre)
        assert png.pixelColor(x, y).name() == svg.pixelColor(x, y).name() == "#0072b2"
        assert screen[int(shown.y()), int(shown.x()), :3].tolist() == [0x00, 0x72, 0xB2]

    answers.extend(["Save", tmp_path / "bicycles.lattice"])
    assert user.window.close()
    reopened = open_lattice(open_window(), tmp_path / "bicycles.lattice").canvas.diagram
    assert places(reopened) == places(tidied)
    assert np.array_equal(reopened.label_boxes, tidied.label_boxes)


def test_the_ostrich_sits_at_the_bird_concept(user, shared):
    page = open_lattice(user, shared / "contexts" / "ConExp Animals Example.cex")
    ostrich, where = label_of(page.canvas, "ostrich")
    assert ostrich.node == label_of(page.canvas, "bird")[0].node
    user.qtbot.mouseClick(page.canvas, LEFT, PLAIN, where)
    assert page.canvas.marks.selected == ostrich.node
    attributes, objects = page.details.toPlainText().splitlines()[:2]
    assert attributes == "Attributes (1) bird"
    assert objects == "Objects (3) finch, eagle, ostrich"


def test_a_click_lights_exactly_the_filter_and_the_ideal(user):
    canvas = open_lattice(user).canvas
    part = canvas.diagram.part
    node = max(part.attribute_names, key=lambda node: part.intents[node].sum() == 2)
    user.qtbot.mouseClick(canvas, LEFT, PLAIN, place_of(canvas, node))
    canvas.grab()
    user.wait(lambda: canvas.backdrop.is_sharp)
    screen, intent = canvas.grab().toImage(), set(part.concept(node).intent)
    lit = {}
    for other in part.object_names:
        point = canvas.to_screen(*canvas.diagram.positions[other] + (0, 3))
        lit[other] = screen.pixelColor(int(point.x()), int(point.y())).name() == "#e69f00"
        theirs = set(part.concept(other).intent)
        assert lit[other] == (theirs <= intent or intent <= theirs)
    assert set(lit.values()) == {True, False}


def test_a_drag_follows_the_pointer_and_stops_at_the_order(user):
    page = open_lattice(user)
    canvas, node = page.canvas, 2
    first, start = canvas.diagram, canvas.on_screen(node)
    drag(user, canvas, start.toPoint() + QPoint(3, -2), 30, 0)
    assert (canvas.on_screen(node) - start).toTuple() == pytest.approx((30, 0))
    drag(user, canvas, place_of(canvas, node), 0, -500)
    assert keeps_the_order(canvas.diagram)
    before = canvas.diagram.positions
    drag(user, canvas, place_of(canvas, node), 20, 20, Qt.KeyboardModifier.ShiftModifier)
    moved = (canvas.diagram.positions != before).any(axis=1)
    assert np.array_equal(moved, first.part.intents[:, first.part.intents[node]].all(axis=1))
    for _ in range(3):
        user.click("Undo")
    user.settle()
    assert places(canvas.diagram) == places(first) and page.bench.history.is_saved


def test_an_edge_dragged_through_a_node_is_pointed_out(user):
    page = open_lattice(user)
    canvas, summary = page.canvas, page.stage.view.summary
    assert "runs through" not in summary.text()
    node = canvas.diagram.part.order.children(0)[0]
    other = canvas.diagram.part.order.children(0)[1]
    step = place_of(canvas, other) - place_of(canvas, node)
    drag(user, canvas, place_of(canvas, node), step.x(), step.y())
    assert "runs through a node" in summary.text()


def test_zoom_pan_and_search(user):
    page = open_lattice(user)
    canvas = page.canvas
    anchor, scale = canvas.on_screen(3), canvas.scale
    rest = QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(canvas, QWheelEvent(anchor, QPointF(), *rest, False))
    assert canvas.scale > 2 * scale
    assert canvas.on_screen(3).toTuple() == pytest.approx(anchor.toTuple())
    user.click("Fit")
    drag(user, canvas, QPoint(2, 2), 3000, 40)
    assert (canvas.on_screen(3) - anchor).toTuple() == pytest.approx((3000, 40))
    name = page.bench.context.objects[-1]
    user.type(page.stage.view.search, name.upper())
    user.qtbot.keyClick(page.stage.view.search, Qt.Key.Key_Return)
    assert canvas.marks.selected == label_of(canvas, name)[0].node
    assert canvas.rect().contains(place_of(canvas, canvas.marks.selected))


def test_a_hidden_attribute_leaves_the_arrangement_to_come_back_to(user):
    page = open_lattice(user)
    drag(user, page.canvas, place_of(page.canvas, 1), 30, 0)
    arranged, listed = places(page.canvas.diagram), page.view_panel.attributes
    user.click_tab(page.tabs, "View")
    tick = listed.visualItemRect(listed.topLevelItem(0)).topLeft() + QPoint(10, 8)
    for shown in (slice(1, None), slice(None)):
        user.qtbot.mouseClick(listed.viewport(), LEFT, PLAIN, tick)
        user.settle()
        assert page.canvas.diagram.part.context.attributes == page.bench.context.attributes[shown]
    assert places(page.canvas.diagram) == arranged
    user.choose(page.view_panel.below, "Stability")
    user.settle()
    assert sum(label.below for label in page.canvas.diagram.labels) == len(arranged)


def test_a_huge_lattice_offers_a_threshold_and_can_be_walked(user, shared):
    page = open_lattice(user, shared / "contexts" / "chess.dat")
    assert page.canvas.diagram.part.factors
    user.choose(page.stage.navigator.inner, "nothing")
    user.choose(page.stage.navigator.outer, "all columns")
    user.settle()
    assert "too large" in page.stage.state.heading.text()
    user.click(page.stage.iceberg_button)
    user.settle()
    assert 20 < len(page.canvas.diagram.part) <= 80
    user.click_tab(page.tabs, "View")
    user.type(page.view_panel.support, "2877")
    user.qtbot.keyClick(page.view_panel.support, Qt.Key.Key_Return)
    user.settle()
    assert len(page.canvas.diagram.part) == 499
    user.qtbot.keyClick(page.view_panel.slider, Qt.Key.Key_Home)
    user.settle()
    user.click("Step through it")
    user.settle()
    context, canvas = page.bench.context, page.canvas
    below = lower_neighbours(context, concept_of(context))
    assert len(canvas.diagram.part) == 1 + len(below)
    user.qtbot.mouseDClick(canvas, LEFT, PLAIN, place_of(canvas, 1))
    user.settle()
    assert canvas.diagram.part.concept(canvas.marks.selected) == below[0]


def test_names_are_never_markup(user):
    page = user.visit("lattice")
    page.show_context(Context(["<img src=x>"], ["<b>a</b>"], [[True]]), "<i>title</i>")
    user.settle()
    user.qtbot.mouseClick(page.canvas, LEFT, PLAIN, place_of(page.canvas, 0))
    assert page.details.toPlainText().startswith("Attributes (1) <b>a</b>\nObjects (1) <img src=x>")
