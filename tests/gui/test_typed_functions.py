"""A function of reals, or of any types, on the same page as every other problem."""

import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog

from gui.memory import keep
from gui.widgets.layout import column
from tests.gui.solving import finish, open_instances, read_csv, show_tab, solve

CODE = """
import os, pathlib, time
pathlib.Path("imported").touch()

def bowl(x):
    with open("calls.log", "a") as log:
        print(*x, file=log)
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

def plant(v):
    fuel = {"coal": 3, "gas": 1, "oil": 2}[v["fuel"]]
    return fuel + abs(v["pumps"] - 4) + 2 * v["cooled"] + v["flow"]
"""
PLANT = """name,type,lower,upper,choices
cooled,bit,,,
fuel,choice,,,coal; gas; oil
pumps,integer,1,6,
flow,real,0.5,2,
"""
NAME, TYPE, LOWER, UPPER = range(4)


@pytest.fixture
def script(tmp_path):
    (tmp_path / "mine.py").write_text(CODE)
    return tmp_path / "mine.py"


def answer(user, name, takes="reals", edit=None):
    """Fills in the form as it is shown, by mouse and keyboard."""

    def fill(form):
        dialog = QDialog()
        dialog.setLayout(column(form))
        dialog.show()
        user.qtbot.waitExposed(dialog)
        if name:
            form.name.setCurrentText(name)
            user.choose(form.argument, takes)
        if edit:
            edit(form)
        form.setParent(None)
        dialog.close()
        return True

    return fill


def open_function(user, answers, script, name, calls, takes="reals", edit=None):
    answers.append(answer(user, name, takes, edit))
    page = open_instances(user, script)
    user.type(page.run.setup.budget.calls, calls)
    return page


def click_cell(user, table, row, column, modifier=Qt.KeyboardModifier.NoModifier):
    where = table.visualRect(table.model().index(row, column)).center()
    user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, where)


def type_over(user, table, text):
    user.qtbot.keyClick(table, Qt.Key.Key_F2)
    editor = table.indexWidget(table.currentIndex())
    user.type(editor, text)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()


def shown_values(page):
    model = page.run.solution.variables.table.model()
    return {model.index(at, 0).data(): model.index(at, 1).data() for at in range(model.rowCount())}


def test_the_calls_are_listed_with_their_variables(user, answers, script, tmp_path):
    (tmp_path / "plant.csv").write_text(PLANT)

    def edit(form):
        answers.append(tmp_path / "plant.csv")
        user.click(form.load_button)

    page = open_function(user, answers, script, "plant", 10, edit=edit)
    solve(user, page)
    show_tab(user, page, "Calls")
    header, *rows = page.run.calls.table.cells()
    assert header[:6] == ["Call", "Value", "cooled", "fuel", "pumps", "flow"] and len(rows) == 10
    for _, value, cooled, fuel, pumps, flow, *_ in rows:
        own = {"coal": 3, "gas": 1, "oil": 2}[fuel] + abs(pumps - 4) + 2 * cooled + flow
        assert value == pytest.approx(own)


def test_journey_name_the_variables_minimise_and_find_it_all_after_a_restart(
    user, open_window, answers, script, tmp_path
):
    def edit(form):
        click_cell(user, form.table, 0, NAME)
        QApplication.clipboard().setText("rate\t0\t4\nlag\t2\t4\nmass\t-1\t4")
        user.qtbot.keyClick(form.table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
        click_cell(user, form.table, 0, UPPER)
        click_cell(user, form.table, 2, UPPER, Qt.KeyboardModifier.ShiftModifier)
        type_over(user, form.table, "6,5")

    page = open_function(user, answers, script, "bowl", 60, edit=edit)
    assert not (tmp_path / "imported").exists()
    (run,) = solve(user, page)
    assert run.problem.space.upper.tolist() == [6.5] * 3
    assert page.run.live.plot.series[0].y[-1] == pytest.approx(4)
    assert "It holds in" in page.run.live.story.reasons.toPlainText()
    spent = [row[1] for row in page.run.live.story.methods.cells()[1:]]
    assert sum(map(int, spent)) == sum(one.work for one in run.result.methods) > 0
    show_tab(user, page, "Solution")
    assert shown_values(page)["lag"] == "2"
    answers.append(tmp_path / "best.csv")
    user.pick("Save solution", "Names")
    saved = {name: float(value) for name, value in read_csv(tmp_path / "best.csv")[1:]}
    assert saved == pytest.approx({"rate": 1, "lag": 2, "mass": 1})
    user.window.close()

    user, paid = open_window(), (tmp_path / "calls.log").read_text()
    listed = user.visit("experience").runs.table
    user.click_row(listed, 0)
    user.click("Replay")
    user.settle()
    page = user.window.pages["solve"]
    finish(user, page)
    assert page.run.queue.runs[0].result.values == run.result.values
    assert (tmp_path / "calls.log").read_text() == paid

    def check(form):
        assert form.table.rows[1] == {"name": "lag", "lower": "2", "upper": "6,5"}
        return False

    answers.append(check)
    user.pick("Edit", "Change a function")
    assert not answers
    user.choose(page.run.setup.algorithm, "Nelder")
    assert solve(user, page)[-1].result.settings.algorithm == "SciPy-Nelder-Mead"
    user.click("Auto")
    assert page.run.setup.algorithm.value == run.result.settings.algorithm


def test_a_run_that_the_window_closed_on_carries_on(user, open_window, answers, script, studio):
    page = open_function(user, answers, script, "slow", 10**6)
    user.click(page.run.solve_button)
    user.wait(lambda: page.run.queue.newest and page.run.queue.newest.figure("evaluations"))
    user.window.close()
    user.settle()

    user = open_window()
    page = user.visit("solve")
    (stopped,) = user.window.studio.workspace().runs.find()
    user.click(page.run.setup.more)
    user.type(page.run.setup.details.target, "1e-3")
    user.click(page.run.solve_button)
    finish(user, page)
    finished = page.run.queue.newest.result
    assert stopped.ending == "stopped" and finished.reached
    assert finished.reused >= stopped.evaluations


def test_a_run_is_paused_and_stopped_and_later_opens_without_a_replay(user, answers, script):
    page = open_function(user, answers, script, "slow", 10**6)
    user.click(page.run.solve_button)
    user.wait(lambda: "From call 1" in page.run.live.story.reasons.toPlainText())
    user.click("Pause")
    user.click("Resume")
    user.wait(lambda: page.run.queue.newest.figure("evaluations") > 30)
    user.click("Stop")
    finish(user, page)
    values = page.run.queue.newest.result.values
    show_tab(user, page, "Runs")
    user.click("Clear")
    script.unlink()
    user.click_row(user.visit("experience").runs.table, 0)
    user.click("Solution")
    user.settle()
    assert {name: float(text) for name, text in shown_values(page).items()} == pytest.approx(values)
    show_tab(user, page, "Watch")
    (run,) = page.run.live.runs
    assert run.recorder is None and page.run.live.glances[0].model.isVisible()
    assert "From call 1" in page.run.live.story.reasons.toPlainText()


def test_the_example_is_fitted_and_a_second_run_starts_from_its_answer(user):
    page = user.visit("solve")
    user.pick("Open", "An example function")
    user.click(page.run.setup.more)
    user.type(page.run.setup.details.target, "1e-12")
    (run,) = solve(user, page)
    assert run.result.values["frequency"] == pytest.approx(4.2, abs=1e-3)
    user.choose(page.run.setup.start, "Last answer")
    again = solve(user, page)[-1]
    assert again.result.reached and again.result.trace[0]["best"] == run.result.best


def test_faults_reach_the_user_and_a_crash_spares_the_window(user, answers, script):
    page = open_function(user, answers, script, "broken", 60)
    solve(user, page)
    assert "<b>no such thing</b>" in user.take_warning()
    open_function(user, answers, script, "fragile", 12)
    run = solve(user, page)[-1]
    show_tab(user, page, f"Calls ({run.failed_calls} failed)")
    assert "crashed" in page.run.calls.details.toPlainText()
    assert "x0 = " in page.run.calls.details.toPlainText()

    def misspell(form):
        click_cell(user, form.table, 1, LOWER)
        type_over(user, form.table, "low")

    def give_up(form):
        assert form.fault.text().startswith("x1: ") and "low" in form.fault.text()
        return False

    answers.extend([answer(user, "bowl", edit=misspell), give_up])
    user.drop(script)
    assert not answers
    script.write_text("def bowl(x:\n")
    user.drop(script)
    assert "mine.py, line 1: is not valid Python" in user.take_warning()


def test_estimates_go_to_the_advice_and_replace_those_of_another_function(
    user, answers, script, tmp_path
):
    open_function(user, answers, script, "bowl", "")
    user.pick("Estimate features", "By calling")
    user.settle()
    advice = user.window.pages["advise"].show_tab("advice")
    assert advice.fields.values["multimodality"] == "none"
    points = np.random.default_rng(0).uniform(-5, 5, (300, 3))
    samples = np.column_stack([points, (points.cumsum(axis=1) ** 2).sum(axis=1)])
    np.savetxt(tmp_path / "s.csv", samples, delimiter=";", header="a;b;c;f", comments="")
    user.visit("solve")
    answers.append(tmp_path / "s.csv")
    user.pick("Estimate features", "From samples")
    user.settle()
    assert advice.isVisible() and advice.fields.values["separability"] == "none"
    assert "multimodality" not in advice.fields.values


def test_typed_variables_are_loaded_and_answered_in_the_users_terms(
    user, answers, script, tmp_path
):
    def load(form):
        answers.append(tmp_path / "plant.csv")
        user.click(form.load_button)
        assert form.argument.currentText().startswith("A dict") and form.count.value() == 4
        user.choose(form.sense, "Minimise")

    (tmp_path / "plant.csv").write_text(PLANT)
    page = open_function(user, answers, script, "plant", 120, "array of bits", load)
    (run,) = solve(user, page)
    show_tab(user, page, "Solution")
    values = shown_values(page)
    assert values["fuel"] == run.result.values["fuel"] and values["pumps"].isdecimal()
    show_tab(user, page, "Calls")
    answers.append(tmp_path / "calls.csv")
    user.click("Save calls…")
    header, *rows = read_csv(tmp_path / "calls.csv")
    assert header[4:] == ["cooled", "fuel", "pumps", "flow"] and len(rows) == run.result.evaluations
    for _, value, _, _, cooled, fuel, pumps, flow in rows:
        cost = ["gas", "oil", "coal"].index(fuel) + 1 + abs(int(pumps) - 4) + 2 * int(cooled)
        assert float(value) == pytest.approx(cost + float(flow))


def test_no_call_breaks_a_constraint_and_a_bad_one_is_named(user, answers, script, tmp_path):
    def constrain(text):
        def edit(form):
            user.type(form.constraints, text)

        return answer(user, "bowl", edit=edit)

    def mend(form):
        assert "x0 + y <= 1" in form.fault.text()
        return constrain("x0 + x1 <= 1")(form)

    answers.extend([constrain("x0 + y <= 1"), mend])
    page = open_instances(user, script)
    user.type(page.run.setup.budget.calls, 25)
    solve(user, page)
    called = np.loadtxt(tmp_path / "calls.log")
    assert len(called) == 25 and called.sum(axis=1).max() <= 1 + 1e-9


def test_a_program_runs_only_on_solve_and_comes_back_after_a_restart(
    user, open_window, answers, tmp_path
):
    (tmp_path / "sim.py").write_text(
        "import sys\nprint(*sys.argv[1:], file=open('calls.log', 'a'))\n"
        "print('gain:', int(sys.argv[1]) - int(sys.argv[2]))"
    )
    command = f'"{sys.executable}" -S sim.py {{x0}} {{x1}}'

    def edit(form):
        user.type(form.command, command)
        user.type(form.folder, tmp_path)
        click_cell(user, form.table, 0, TYPE)
        click_cell(user, form.table, 1, TYPE, Qt.KeyboardModifier.ShiftModifier)
        type_over(user, form.table, "bit")

    user.visit("solve")
    answers.append(answer(user, None, edit=edit))
    user.pick("Open", "A program")
    user.window.close()

    def check(form):
        assert (form.command.text(), form.folder.text()) == (command, str(tmp_path))
        return False

    user = open_window()
    page = user.visit("solve")
    answers.append(check)
    user.pick("Edit", "Change a function")
    assert not answers and not (tmp_path / "calls.log").exists()
    assert tmp_path / "sim.py" in user.window.studio.inputs
    user.type(page.run.setup.budget.calls, 8)
    (run,) = solve(user, page)
    assert run.result.values == {"x0": 1, "x1": 0} and run.result.best == 1


def test_a_type_is_typed_over_several_rows(user, answers, script):
    def edit(form):
        click_cell(user, form.table, 0, TYPE)
        click_cell(user, form.table, 1, TYPE, Qt.KeyboardModifier.ShiftModifier)
        type_over(user, form.table, "bit")

    (problem,) = open_function(user, answers, script, "plant", 9, "dict", edit).library.problems()
    assert problem.space.by_name and problem.space.is_binary


def test_bounds_typed_into_the_released_version_come_back(user, studio, answers, script):
    old = {"variables": [["rate", "0", "4", "2"]], "noisy": True, "python": "", "budget": 60}
    keep(studio.preferences, "minimise/functions", {f"{script}:slow": old})
    answers.append(lambda _form: True)
    (problem,) = open_instances(user, script).library.problems()
    assert (problem.name, problem.sense, problem.noisy) == ("mine.py:slow", "min", True)
    assert problem.space.upper.tolist() == [4] and problem.space.point(problem.space.start) == [2]


def test_only_the_settings_that_apply_are_shown(user, answers, script):
    page = user.visit("solve")
    setup, details = page.run.setup, page.run.setup.details
    fields = {
        "seconds": details.time_limit,
        "population": details.population,
        "kappa": details.kappa,
        "bias": setup.bias,
        "calls": setup.budget.calls,
        "estimate": setup.estimate_button,
    }

    def shown():
        return {name for name, field in fields.items() if field.isVisible()}

    user.click(setup.more)
    assert shown() == {"seconds", "bias"}
    user.choose(setup.algorithm, "hBOA")
    assert shown() == {"seconds", "bias", "population"}
    user.choose(setup.algorithm, "as in the paper")
    assert "nothing is pruned" in setup.hint.text() and setup.hint.isVisible()
    user.choose(setup.algorithm, "Annealing")
    assert shown() == {"seconds"}
    open_function(user, answers, script, "bowl", 9)
    assert shown() == {"bias", "calls", "estimate"}
