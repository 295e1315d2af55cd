import csv
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QSpinBox,
)

from fca.advisor.knowledge import built_in_table
from fca.advisor.performance.library import Library
from fca.advisor.performance.sheet import read_table
from gui import dialogs
from gui.panels.advisor.page import TABS
from gui.panels.advisor.tick_list import SearchableTicks
from solver.store.workspace import Workspace
from tests.performance.archive_server import archive  # noqa: F401
from tests.performance.writers import DAT, INFO, RUNS, below, coco_files, tarred, write


def visit(user, key):
    page = user.visit("advise")
    user.click_tab(page.tabs, TABS[key][1])
    user.settle()
    return page.show_tab(key)


def questions(user):
    discovery = visit(user, "discovery")
    user.click_tab(discovery.ways, "Questions")
    user.settle()
    return discovery.questions


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


@pytest.fixture
def small(user, answers, tmp_path):
    """Knowledge that is quick to evaluate: two algorithms on five functions in 2-D."""
    rows = [
        f"{name},{function},2,1e-8,{10 if (name == 'Smooth') == (function in (1, 2, 10)) else 1e4}"
        for name in ("Smooth", "Rugged")
        for function in (1, 2, 10, 11, 16)
    ]
    table = "\n".join(["algorithm,function,dimension,target,ERT", *rows])
    results = visit(user, "results")
    user.drop(write(tmp_path, {"small.csv": table}) / "small.csv")
    user.settle()
    user.pick("Tick", "Only those of the selected source")
    user.settle()
    return results


def test_journey_import_coco_results_and_get_advice(user, answers, tmp_path):
    experiment = {}
    for function in range(1, 25):
        files = coco_files("Climber", [([(1, 9.0), (2, 0.0)], 2)], function=function)
        experiment |= below(f"f{function}", files)
    write(tmp_path, {"climber.tgz": tarred(experiment)})
    results = visit(user, "results")
    answers.append([tmp_path / "climber.tgz"])
    user.pick("Add results", "Import files")
    user.settle()
    assert results.sources.selected.summary == "1 algorithm, 24 runs"

    advice = visit(user, "advice")
    user.type(advice.fields.fields["dimension"], 2)
    user.settle()
    assert advice.best.text() == "Recommended: Climber"
    assert "Confidence" in texts(advice.reasons)


def test_journey_discover_a_feature_quit_halfway_and_resume(user, open_window, answers, small):
    pytest.importorskip("cocoex")
    wizard = (discovery := questions(user)).wizard
    user.pick("Start over", "From the paper's example")
    user.settle()
    assert discovery.landscapes.functions[:2] == ["3", "16"]
    assert {"3", "16"} <= set(discovery.landscapes.images)
    user.click(wizard.no_button)
    user.type(wizard.form.name, "one funnel")
    for function, state in (("f16 Weierstrass", "lacks"), ("f1 Sphere", "has")):
        where = wizard.form.cell(function, state)
        user.qtbot.mouseClick(wizard.form.table.viewport(), Qt.MouseButton.LeftButton, pos=where)
    user.click("No to the rest")
    user.click(wizard.form.add_button)
    user.settle()
    assert "With “one funnel”, held-out advice" in visit(user, "discovery").own.effect.text()
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    user.qtbot.keyClick(user.window, Qt.Key.Key_Y, Qt.KeyboardModifier.AltModifier)
    user.settle()
    question = wizard.question.text()
    user.window.close()

    user = open_window()
    wizard = questions(user).wizard
    assert (wizard.question.text(), len(wizard.session.answers)) == (question, 2)
    assert "one funnel" in visit(user, "advice").fields.fields
    assert any("one funnel" in name for name in _attributes_in_lattice(user))
    visit(user, "discovery")
    for _ in range(2):
        user.click(wizard.undo_button)
        user.settle()
    assert "one funnel" not in visit(user, "advice").fields.fields


def _attributes_in_lattice(user):
    visit(user, "rules")
    opened = []
    user.window.studio.page_requested.connect(lambda page, thing: opened.append(thing))
    user.click("Open in Lattice")
    user.settle()
    assert user.window.pages["lattice"].isVisible()
    assert user.window.pages["lattice"].bench.diagram is not None
    return opened[0].context.attributes


def test_the_first_start_advises_and_follows_what_is_stated(user):
    advice = visit(user, "advice")
    assert len(advice.ranking.rows) == len(built_in_table().algorithms)
    general = advice.advice.best
    user.choose(advice.fields.fields["separability"], "high")
    user.settle()
    assert advice.advice.best != general
    assert "separability is high" in texts(advice.reasons)
    user.click("Clear")
    user.settle()
    assert advice.advice.best == general


def test_imports_list_their_faults_and_outlast_a_restart(user, open_window, tmp_path, monkeypatch):
    files = coco_files()
    files[INFO] = files[INFO].replace("3:200|2.0e+01", "3")
    write(tmp_path, below("exdata", files) | {"page.tgz": "<html>"})
    visit(user, "results")
    user.drop(tmp_path / "exdata", tmp_path / "page.tgz")
    user.settle()
    assert "page.tgz: is a web page" in user.take_warning()
    user.window.close()

    user, shown = open_window(), []
    monkeypatch.setattr(dialogs, "show_text", lambda parent, heading, text: shown.append(text))
    results = visit(user, "results")
    user.click_row(results.sources.table, 1)
    user.click("Show notes")
    assert shown[0].startswith(f"Note: {DAT}, run {len(RUNS)} (instance 3): it never finished")
    user.click("Remove")
    user.settle()
    assert "Climber" not in results.grids.algorithms
    user.click("Undo")
    user.settle()
    assert "Climber" in results.grids.algorithms


def test_scoring_is_edited_shown_and_saved(user, answers, tmp_path):
    results = visit(user, "results")
    user.drop(write(tmp_path / "exdata", coco_files()))
    user.settle()
    user.type(results.algorithms.ticks.search, "climb")
    user.pick("Tick", "Only those found")

    def mistype(form):
        form.targets.setText("30, 0")
        form.penalty.setText("lots")
        return True

    def correct(form):
        assert "lots" in form.problem.text()
        form.penalty.setText("1000")
        form.classes.item(3, 0).setText("near")
        return True

    answers.extend([mistype, correct])
    user.click("Scoring…")
    user.settle()
    pert = 41 / 3 / 2 + 1000
    assert results.map.layer.values.tolist() == [[pytest.approx(pert)]]
    user.choose(results.map.measure, "Outcome")
    assert list(results.map.rows())[1] == ["Climber", "near"]
    user.choose(results.view, "Table")
    user.settle()
    assert results.table.isVisible()
    assert results.table.cells()[1][-4:] == [pytest.approx(pert), 3, 41 / 3, np.inf]
    for entry in ("Results", "Scores"):
        answers.append(tmp_path / f"{entry}.csv")
        user.pick("Save as CSV", entry)
        user.settle()
    assert [cell.ert for cell in read_table(tmp_path / "Results.csv").cells()] == [41 / 3, np.inf]
    assert next(csv.DictReader((tmp_path / "Scores.csv").read_text().split()))["class"] == "near"


def test_ticks_and_algorithm_features_flow_into_the_rules(user, answers):
    algorithms = visit(user, "results").algorithms
    first, second = built_in_table().algorithms[:2]
    for place, offset in ((1, 10), (0, 120)):
        row = algorithms.ticks.list.visualItemRect(algorithms.ticks.list.item(place))
        where = QPoint(row.left() + offset, row.center().y())
        user.qtbot.mouseClick(
            algorithms.ticks.list.viewport(), Qt.MouseButton.LeftButton, pos=where
        )
        user.settle()

    def add_a_kind(form):
        form.findChild(QLineEdit).setText("Fancy")
        return True

    answers.append(add_a_kind)
    user.click("Edit kinds")
    user.settle()
    assert "fancy" in algorithms.kinds.text()
    rules = visit(user, "rules")
    assert rules.table.rows
    assert not any(second in words for rule in rules.table.rows for words in rule.premise)
    user.choose(rules.kind, "Canonical basis")
    user.settle()
    user.type(rules.search, "fancy")
    assert any(f"the algorithm is {first}" in rule.conclusion for rule in rules.table.rows)
    user.type(rules.search, "no such words")
    assert rules.state.empty


def test_a_rule_opens_as_a_small_lattice(user):
    rule, opened = visit(user, "rules").table.selected()[0], []
    user.window.studio.page_requested.connect(lambda page, thing: opened.append(thing))
    user.click("Draw this rule")
    user.settle()
    assert set(opened[0].context.attributes) == {*rule.premise, *rule.conclusion}
    assert len(rule.supporters(opened[0].context)) == rule.support


def test_evaluation_is_of_the_ticked_algorithms(user, small):
    evaluation = visit(user, "evaluation")
    assert (evaluation.single.text(), len(evaluation.choices.rows)) == ("Smooth", 5)


def test_twins_with_different_winners_lead_to_a_feature(user, answers, small):
    discovery = visit(user, "discovery")
    assert sorted(discovery.unexplained.landscapes.functions) == ["10", "11"]

    def name_it(form):
        form.name.setText("many scales")
        return True

    answers.append(name_it)
    user.click("Name the difference")
    user.settle()
    assert discovery.own.table.cells()[1] == ["many scales", "yes for 1", 5]
    answers.append(True)
    user.click("Delete")
    user.settle()
    assert discovery.own.state.empty


def test_two_windows_do_not_overwrite_each_others_answers(user, open_window, small):
    first, other = questions(user).wizard, open_window()
    second = questions(other).wizard
    for _ in range(2):
        user.click(first.yes_button)
        user.settle()
    other.click(second.skip_button)
    other.settle()
    assert "answered elsewhere" in other.take_warning()
    assert second.session.answers == first.session.answers and len(first.session.answers) == 2


def test_data_sets_are_chosen_from_cocos_archive(user, answers, archive):  # noqa: F811
    def tick_one(form):
        ticks = form.findChild(SearchableTicks)
        ticks.search.setText("tuned")
        ticks.tick_only(ticks.names(found=True))
        return True

    results = visit(user, "results")
    answers.extend(["Published", tick_one])
    user.pick("Study", "New empty")
    user.settle()
    assert archive.asked == [] and results.state.empty
    user.pick("Add results", "Download")
    user.settle()
    assert results.grids.algorithms == ("Tuned",) and len(archive.asked) == 2


def test_benchmarking_ones_own_optimiser(user, answers, tmp_path):
    pytest.importorskip("cocoex")
    code = "def centre(function, lower, upper, budget, seed):\n    function((lower + upper) / 2)"
    results = visit(user, "results")

    def keep_it_small(form):
        for box in form.findChildren(QCheckBox):
            box.setChecked(box.text() == "2")
        for number in form.findChildren(QSpinBox):
            number.setValue(1)
        return True

    answers.extend([write(tmp_path, {"own.py": code}) / "own.py", keep_it_small])
    user.pick("Add results", "Benchmark your own")
    user.settle()
    assert results.sources.selected.algorithms == ("centre",)
    assert len(results.shown.knowledge.table.select(["centre"]).cases) == 24


def test_a_damaged_workspace_still_advises(user, workspace_path):
    user.settle()
    workspace_path.write_bytes(b"not a database" * 100)
    advice = visit(user, "advice")
    assert workspace_path.name in user.take_warning()
    assert advice.ranking.rows


def test_a_locked_workspace_holds_up_saves_but_not_the_window(user, workspace_path):
    algorithms = visit(user, "results").algorithms
    with closing(sqlite3.connect(workspace_path, isolation_level=None)) as other:
        other.execute("begin immediate")
        for place in (0, 1):
            algorithms.ticks.list.item(place).setCheckState(Qt.CheckState.Unchecked)
    user.window.close()
    with Workspace(workspace_path) as workspace:
        assert Library(workspace).left_out == set(built_in_table().algorithms[:2])


def test_a_change_that_cannot_be_saved_is_reported_and_taken_back(
    user, workspace_path, monkeypatch
):
    monkeypatch.setattr("solver.store.database.LOCK_WAIT_SECONDS", 0.01)
    first = visit(user, "results").algorithms.ticks.list.item(0)
    with closing(sqlite3.connect(workspace_path, isolation_level=None)) as other:
        other.execute("begin immediate")
        first.setCheckState(Qt.CheckState.Unchecked)
        user.settle()
    assert "not saved" in user.take_warning()
    assert first.checkState() == Qt.CheckState.Checked


def test_every_tab_fits_and_every_control_has_a_tooltip(user, small):
    for key in TABS:
        tab = visit(user, key)
        assert (user.window.width(), user.window.height()) == (1280, 720)
        kinds = (QAbstractButton, QComboBox, QSpinBox)
        controls = [each for kind in kinds for each in tab.findChildren(kind) if each.isVisible()]
        assert [control for control in controls if not control.toolTip()] == []
