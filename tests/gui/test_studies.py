"""A user's own results in the window."""

import re

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QTabBar

from gui.panels.advisor.page import TABS
from tests.advisor.routing import LIMIT, feature_rows, long_rows, planted_routes, save, wide_rows
from tests.gui.test_advisor import questions, texts, visit
from tests.performance.writers import aslib_files, write

FEATURES, RUNS = planted_routes()
JARGON = re.compile(
    r"BBOB|COCO|p?ERT\b|\bP\d\b|[Mm]ultimodal|Rastrigin|\bf\d+\b|\b\d+-D\b|[Dd]imension"
)


def on_screen(widget):
    words = [texts(widget)]
    for child in widget.findChildren(QAbstractButton) + widget.findChildren(QComboBox):
        if child.isVisible():
            words.append(child.currentText() if isinstance(child, QComboBox) else child.text())
    for bar in widget.findChildren(QTabBar):
        words += map(bar.tabText, range(bar.count() * bar.isVisible()))
    for view in filter(QAbstractItemView.isVisible, widget.findChildren(QAbstractItemView)):
        words.append(str(view.cells()) if hasattr(view, "cells") else "")
    return " ".join(words)


def accept(form):
    return True


def every_view(user):
    """Visits each, and yields its tab."""
    for key in TABS:
        yield visit(user, key)
    results = visit(user, "results")
    for view in ("Table", "ECDF", "Scaling"):
        user.choose(results.view, view)
        user.settle()
        yield results
    yield questions(user)


@pytest.fixture
def blind(user, answers, tmp_path):
    """The routes, without their tightness."""
    user.visit("advise")
    answers.append(accept)
    features = save(tmp_path / "features.csv", feature_rows(FEATURES, (0, 2)))
    user.drop(features, save(tmp_path / "routes.csv", long_rows(RUNS)))
    user.settle()


def test_journey_from_a_runtime_table_to_explained_advice(user, open_window, answers, tmp_path):
    advice = visit(user, "advice")
    answers.extend([[save(tmp_path / "routes.csv", wide_rows(FEATURES, RUNS))], accept])
    user.click("Import results…")
    user.settle()
    user.type(advice.fields.fields["stops"], 400)
    user.type(advice.fields.fields["tightness"], "0,2")
    user.settle()
    assert advice.best.text() == "Recommended: Tabu"
    assert re.search(
        "If stops is at least .* and tightness is at most .*, then Tabu", texts(advice)
    )
    user.type(advice.fields.fields["stops"], "many")
    user.settle()
    assert "Stops is a number" in texts(advice)
    user.choose(advice.example, "route-01")
    user.settle()
    assert advice.fields.values["depot"] == "east"
    for tab in every_view(user):
        assert not getattr(tab, "state", advice.state).empty, texts(tab)
        assert not JARGON.findall(on_screen(user.window))
        assert (user.window.width(), user.window.height()) == (1280, 720)
    user.window.close()
    assert "stops" in visit(open_window(), "advice").fields.fields


def test_the_preview_shows_its_guess_and_takes_corrections(user, answers, tmp_path):
    def correct(form):
        user.wait(lambda: "Read as" in form.verdict.text())
        assert f"time limit {LIMIT}" in form.verdict.text() and "depot" in form.verdict.text()
        form.show()
        user.choose(form.roles[3], "Ignored")
        user.choose(form.roles[4], "Feature")
        user.type(form.cutoff, "soon")
        form.study.setEditText("Mine")
        return True

    def correct_again(form):
        assert "must be a number" in form.verdict.text()
        form.cutoff.setText("100")
        return True

    page = user.visit("advise")
    answers.extend([correct, correct_again])
    user.drop(save(tmp_path / "routes.csv", wide_rows(FEATURES, RUNS)))
    user.settle()
    knowledge = page.model.study.knowledge
    assert (page.bar.chooser.value, knowledge.algorithms) == ("Mine", ("Tabu", "Genetic"))
    assert knowledge.table.cutoff == 100 and "depot" not in page.show_tab("advice").fields.fields


def test_the_import_converts_units_and_sees_errors_and_summaries(user, answers, tmp_path):
    rows = [
        ("instance", "Slow (min)", "Slow error", "Quick (ms)"),
        *(("p", 1.5, "", 700), ("q", 0.5, "Bus error", 300), ("Average", 1.0, "", 500)),
    ]
    page = user.visit("advise")
    answers.append(accept)
    user.drop(save(tmp_path / "mixed.csv", rows))
    user.settle()
    knowledge = page.model.study.knowledge
    assert (knowledge.algorithms, knowledge.problems) == (("Slow", "Quick"), ("p", "q"))
    assert knowledge.measure.losses.round(9).tolist() == [[90, 900], [0.7, 0.3]]


def test_features_are_added_to_a_table_that_has_none(user, answers, tmp_path):
    advice = visit(user, "advice")
    answers.append(accept)
    user.drop(save(tmp_path / "routes.csv", long_rows(RUNS)))
    user.settle()
    assert "the study has no features" in advice.summary.text()
    answers.append(save(tmp_path / "f.csv", feature_rows(FEATURES)))
    user.click("Add features…")
    user.settle()
    assert [*advice.fields.fields] == ["stops", "tightness", "depot"]


def test_every_tab_works_on_a_scenario(user, tmp_path):
    user.visit("advise")
    user.drop(write(tmp_path / "scenario", aslib_files(60)))
    user.settle()
    for tab in every_view(user):
        assert not hasattr(tab, "state") or not tab.state.empty, texts(tab)
    evaluation = visit(user, "evaluation")
    assert (evaluation.gap.text(), evaluation.interval.text()) == ("1.00", "1.00 to 1.00")


def test_a_node_of_the_lattice_names_its_winner(user, blind):
    tab = visit(user, "winners")
    diagram, lattice = tab.diagram, tab.diagram.lattice
    node = next(at for at, names in lattice.names.items() if "stops is at most" in names[0])
    scene = diagram.item.vb.mapViewToScene(QPointF(*lattice.positions[node]))
    where = diagram.view.mapFromScene(scene)
    user.qtbot.mouseClick(diagram.view.viewport(), Qt.MouseButton.LeftButton, pos=where)
    (region,) = tab.table.selected()
    assert region.best == "Exact" and region.where.startswith("stops is at most")
    user.click("Open in Lattice")
    user.settle()
    assert user.window.pages["lattice"].isVisible()


def test_a_pasted_column_closes_the_gap(user, answers, blind):
    discovery = visit(user, "discovery")
    assert discovery.unexplained.sides.rows[0][0] == "Winner"

    def paste(form):
        form.name.setText("tightness")
        form.ways.setCurrentIndex(1)
        form.values.setPlainText("\n".join(str(row[1]) for row in FEATURES.values()))
        return True

    answers.append(paste)
    user.click("Name the difference")
    user.settle()
    assert "With “tightness”, held-out advice improved" in discovery.own.effect.text()
    assert discovery.own.table.cells()[-1][2] == len(FEATURES)


def test_studies_are_chosen_renamed_joined_and_deleted(user, answers, blind, tmp_path):
    page = user.window.pages["advise"]
    answers.extend(["Old", accept])
    user.pick("Study", "Rename")
    user.settle()
    user.drop(
        save(tmp_path / "new.csv", [("instance", "solver", "time"), ("route-00", "Greedy", 1)])
    )
    user.settle()

    def join(form):
        form.findChildren(QAbstractButton)[1].setChecked(True)
        form.findChild(QLineEdit).setText("Both")
        return True

    answers.extend([join, True])
    user.pick("Study", "Join")
    user.settle()
    assert (page.bar.chooser.value, len(page.model.study.algorithms)) == ("Both", 4)
    user.pick("Study", "Delete")
    user.settle()
    user.choose(page.bar.chooser, "Old")
    user.settle()
    assert page.model.names == ["BBOB", "Old", "new"] and len(page.model.study.algorithms) == 3


ODD_STUDIES = {
    "one run": "instance,solver,time\np,a,1\n",
    "nothing solved": "instance,n,solver,time\np,1,a,timeout\np,1,b,timeout\nq,2,a,timeout\n",
    "all alike": "instance,n,a_time,b_time\n" + "".join(f"p{n},{n},0,0\n" for n in range(9)),
    "qualities": "instance,kind,n,a_cost,b_cost\n"
    + "".join(
        f"p{n},{'xyz'[n % 3]},{n or ''},{n - 4},{'crash' if n == 2 else 1}\n" for n in range(9)
    ),
    "calls": "algorithm,function,dimension,target,ERT\na,mine,3,1e-8,inf\nb,mine,3,1e-8,7\n",
}


@pytest.mark.parametrize("study", ODD_STUDIES)
def test_an_odd_study_gets_an_answer_or_a_reason_on_every_tab(user, answers, tmp_path, study):
    page = user.visit("advise")
    answers.append(accept)
    user.drop(write(tmp_path, {"odd.csv": ODD_STUDIES[study]}) / "odd.csv")
    user.settle()
    assert page.model.name == "odd" and page.show_tab("advice").advice.best in "ab"
    for tab in every_view(user):
        assert not user.warnings and "…" not in texts(getattr(tab, "state", tab)), texts(tab)
