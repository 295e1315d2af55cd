import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

CODE = """
import os, time

def bowl(x):
    return float(((x - 1) ** 2).sum()) + 3

def slow(x):
    time.sleep(0.01)
    return float(abs(x - 1).max())

def broken(x):
    raise KeyError("<b>no such thing</b>")

def fragile(x):
    if x[0] > 1.5:
        os.abort()
    return bowl(x)
"""


@pytest.fixture
def script(tmp_path):
    (tmp_path / "mine.py").write_text(CODE)
    return tmp_path / "mine.py"


def visit(user):
    page = user.visit("advise")
    user.click_tab(page.tabs, "Minimise a function")
    user.settle()
    return page.show_tab("minimise")


def choose(user, answers, script, name):
    answers.extend([script, name])
    user.pick("Choose", "Python function")
    user.settle()


def click_cell(user, table, row, column, modifier=Qt.KeyboardModifier.NoModifier):
    where = table.visualRect(table.model().index(row, column)).center()
    user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, where)


def type_over(user, table, text):
    user.qtbot.keyClick(table, Qt.Key.Key_F2)
    editor = table.indexWidget(table.currentIndex())
    user.type(editor, text)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()


def story(tab):
    return " ".join(label.text() for label in tab.runs.story.findChildren(QLabel))


def test_journey_name_the_variables_minimise_and_find_it_all_after_a_restart(
    user, open_window, answers, script, tmp_path
):
    tab = visit(user)
    choose(user, answers, script, "bowl")
    table = tab.function.table
    click_cell(user, table, 0, 0)
    QApplication.clipboard().setText("rate\t0\t4\nlag\t2\t4\nmass\t-1\t4")
    user.qtbot.keyClick(table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    click_cell(user, table, 0, 2)
    click_cell(user, table, 2, 2, Qt.KeyboardModifier.ShiftModifier)
    type_over(user, table, "6,5")
    user.type(tab.function.budget, 60)
    user.click("Minimise")
    user.settle()
    assert tab.runs.plot.series[0].y[-1] == pytest.approx(4)
    assert "lag = 2" in story(tab) and "It holds in" in story(tab)
    answers.append(tmp_path / "best.csv")
    user.click("Save best point")
    header, numbers = (tmp_path / "best.csv").read_text().split()
    assert header == "rate,lag,mass,value"
    assert list(map(float, numbers.split(","))) == pytest.approx([1, 2, 1, 4])
    choose(user, answers, script, "slow")
    assert tab.state.empty
    choose(user, answers, script, "bowl")
    assert len(tab.runs.results) == 1
    user.window.close()

    user = open_window()
    tab = visit(user)
    assert tab.function.table.rows[1] == ["lag", "2", "6,5", ""] and "lag = 2" in story(tab)
    user.choose(tab.function.algorithm, "Nelder")
    user.click("Minimise")
    user.settle()
    assert [run.algorithm for run in tab.runs.results] == ["auto", "SciPy-Nelder-Mead"]


def test_a_run_that_the_window_closed_on_carries_on(user, open_window, answers, script):
    tab = visit(user)
    choose(user, answers, script, "slow")
    user.type(tab.function.budget, 10**6)
    user.click("Minimise")
    user.wait(lambda: not tab.state.empty and tab.runs.plot.series)
    user.window.close()
    user.settle()

    user = open_window()
    tab = visit(user)
    (stopped,) = tab.runs.results
    user.type(tab.function.target, "1e-3")
    user.click("Carry on")
    user.settle()
    (finished,) = tab.runs.results
    assert stopped.stopped and finished.reached and finished.reused >= stopped.evaluations


def test_the_example_is_fitted(user):
    tab = visit(user)
    user.pick("Choose", "An example")
    user.type(tab.function.target, "1e-12")
    user.click("Minimise")
    user.settle()
    assert tab.runs.results[0].values["frequency"] == pytest.approx(4.2, abs=1e-3)


def test_faults_reach_the_user_and_a_crash_spares_the_window(user, answers, script):
    tab = visit(user)
    choose(user, answers, script, "broken")
    user.click("Minimise")
    user.settle()
    assert "<b>no such thing</b>" in user.take_warning()
    choose(user, answers, script, "fragile")
    user.type(tab.function.budget, 4)
    user.click("Minimise")
    user.settle()
    assert "crashed" in story(tab)
    click_cell(user, tab.function.table, 1, 1)
    type_over(user, tab.function.table, "low")
    user.click("Minimise")
    assert "x1, lower bound" in user.take_warning()
    script.write_text("def bowl(x:\n")
    user.drop(script)
    assert "mine.py, line 1: is not valid Python" in user.take_warning()


def test_dropping_a_script_does_not_run_it(user, tmp_path):
    (tmp_path / "f.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\ndef f(x): return 0")
    tab = visit(user)
    user.drop(tmp_path / "f.py")
    user.settle()
    assert tab.function.name.text() == "f in f.py" and not (tmp_path / "ran").exists()


def test_estimates_go_to_the_advice_and_replace_those_of_another_function(
    user, answers, script, tmp_path
):
    visit(user)
    choose(user, answers, script, "bowl")
    user.pick("Estimate features", "By calling")
    user.settle()
    page = user.window.pages["advise"]
    advice = page.show_tab("advice")
    assert advice.fields.values["multimodality"] == "none"
    points = np.random.default_rng(0).uniform(-5, 5, (300, 3))
    samples = np.column_stack([points, (points.cumsum(axis=1) ** 2).sum(axis=1)])
    np.savetxt(tmp_path / "s.csv", samples, delimiter=";", header="a;b;c;f", comments="")
    visit(user)
    answers.append(tmp_path / "s.csv")
    user.pick("Estimate features", "From samples")
    user.settle()
    assert advice.isVisible() and advice.fields.values["separability"] == "none"
    assert "multimodality" not in advice.fields.values
