"""Projects keep their own work, and somebody else's runs none of its code."""

import os
import sqlite3
import sys
from contextlib import closing
from dataclasses import asdict

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QTableView, QTabWidget

from gui import dialogs
from gui.memory import keep, preferences
from gui.projects import first_window
from gui.window import MainWindow
from solver import Settings, Workspace, save_copy
from solver.operations.functions import FunctionInstance
from solver.operations.projects import change_list, create_project
from solver.store.location import usual_path
from solver.store.solving import solve_and_record
from tests.gui.conftest import QUESTIONS, User, flush_deletions
from tests.gui.solving import open_instances, solve, write_instances


@pytest.fixture
def arrive(qtbot, open_window):
    """Gives the `User` of a project's window, which the product has opened."""
    users = []

    def at(path):
        (window,) = (one for one in MainWindow.all_open() if one.studio.path == path)
        users.append(User(qtbot, window))
        users[-1].settle()
        return users[-1]

    yield at
    for window in MainWindow.all_open():
        window.close()
    flush_deletions()
    assert [warning for user in users for warning in user.warnings] == []


def file_menu(user, *entries):
    bar = user.window.menuBar()
    menu = bar.actions()[0].menu()
    for entry in entries:
        menu.popup(bar.mapToGlobal(bar.rect().bottomLeft()))
        action = next(one for one in menu.actions() if entry in one.text().replace("&", ""))
        if action.menu():
            menu.hide()
            menu = action.menu()
        else:
            where = menu.actionGeometry(action).center()
            user.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=where)


def switch(user, *entries):
    opener, opened = user.window.projects.opener, []
    opener.busy_changed.connect(opened.append)
    file_menu(user, *entries)
    user.wait(lambda: False in opened)


def names(page):
    return [one.problem.name for one in page.library.instances.values()]


def test_each_project_keeps_its_own_work(user, arrive, answers, tmp_path, workspace_path):
    (problem,) = write_instances(tmp_path / "nk", count=1)
    page = open_instances(user, tmp_path / "nk")
    solve(user, page)
    user.type(page.run.setup.details.target, 12)
    file_menu(user, "Project notes")
    user.qtbot.keyClicks(user.window.pages["home"].notes, "<b>first</b>")
    answers.append(tmp_path / "depots.db")
    switch(user, "New project")

    user = arrive(tmp_path / "depots.db")
    assert MainWindow.all_open() == [user.window]
    assert user.window.windowTitle() == "depots — hBOA Studio"
    assert not user.window.pages["home"].notes.toPlainText()
    page = user.visit("solve")
    assert not (names(page) or page.run.setup.details.target.text())
    assert not (user.window.studio.recent.items() or user.visit("experience").runs.table.rows)
    switch(user, "Recent projects", str(workspace_path))

    user = arrive(workspace_path)
    assert user.window.pages["home"].notes.toPlainText() == "<b>first</b>"
    page = user.visit("solve")
    assert names(page) == [problem.name] and page.run.setup.details.target.text() == "12"
    assert len(user.visit("experience").runs.table.rows) == 1


def test_the_last_project_reopens_unless_another_is_named(
    user, arrive, answers, tmp_path, workspace_path, monkeypatch
):
    def start(db=None):
        window = first_window(MainWindow, db)
        found = window.studio.path, window.messages.shown
        window.close()
        return found

    answers.append(last := tmp_path / "last.db")
    switch(user, "New project")
    arrive(last).window.close()
    assert start() == (workspace_path, None)
    monkeypatch.delenv("HBOA_STUDIO_DB")
    assert start(tmp_path / "other.db") == (tmp_path / "other.db", None)
    assert start() == (last, None)
    with Workspace() as of_the_shell:
        assert of_the_shell.path == usual_path()
    last.unlink()
    path, message = start()
    assert path == usual_path() and "last.db" in message.text and not last.exists()
    user.settle()


def test_runs_go_on_in_their_own_window_and_are_copied_as_interrupted(
    user, arrive, answers, tmp_path
):
    write_instances(tmp_path / "nk", count=2, known=False, size=200, k=5)
    page = open_instances(user, tmp_path / "nk")
    user.choose(page.run.setup.algorithm, "Local search")
    user.click(page.run.setup.more)
    user.type(page.run.setup.details.time_limit, "")
    user.click(page.run.solve_button)
    user.wait(lambda: page.run.queue.newest and page.run.queue.newest.figure("best"))
    user.click("Pause")
    answers.append(copy := tmp_path / "copy.db")
    file_menu(user, "Save a copy")
    user.wait(lambda: not user.window.projects.copier.busy)
    answers.append(copy)
    switch(user, "Open project")
    (other,) = set(MainWindow.all_open()) - {user.window}
    assert [run.status for run in other.studio.workspace().runs.find()] == ["interrupted"]
    other.close()
    assert [run.state for run in page.run.queue.runs] == ["running", "queued"]
    user.click("Stop")
    user.settle()
    assert [run.status for run in user.window.studio.workspace().runs.find()] == ["finished"]


def test_an_unsaved_lattice_is_asked_about_first(user, answers, tmp_path):
    create_project(tmp_path / "other.db")
    (tmp_path / "a.cxt").write_text("B\n\n1\n1\n\ng\nm\nX\n")
    bench = open_instances(user, tmp_path / "a.cxt").bench
    bench.open(bench.document, "draft", is_saved=False)
    user.settle()
    answers.append(None)
    user.drop(tmp_path / "other.db")
    user.settle()
    assert not answers and MainWindow.all_open() == [user.window]


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("missing", "cannot be opened"),
        ("empty", "not an hBOA Studio project"),
        ("text", "not an hBOA Studio project"),
        ("foreign", "not an hBOA Studio project"),
        ("newer", "upgrade"),
    ],
)
def test_a_file_that_is_no_project_is_left_untouched(user, answers, tmp_path, kind, words):
    file = tmp_path / "bad.db"
    if kind in ("empty", "text"):
        file.write_text("notes\n" * 50 * (kind == "text"))
    elif kind != "missing":
        if kind == "newer":
            create_project(file)
        with closing(sqlite3.connect(file)) as raw:
            raw.execute("pragma user_version = 99")
    before = {one: one.read_bytes() for one in tmp_path.iterdir()}
    answers.append(file)
    switch(user, "Open project")
    warning = user.take_warning()
    assert words in warning and "bad.db" in warning and MainWindow.all_open() == [user.window]
    assert {one: one.read_bytes() for one in tmp_path.iterdir()} == before


def test_a_read_only_project_says_so(user, arrive, answers, tmp_path, monkeypatch):
    create_project(file := tmp_path / "fixed.db")
    before, access = file.read_bytes(), os.access
    # An administrator could write it whatever its mode.
    monkeypatch.setattr(os, "access", lambda path, mode: path != file and access(path, mode))
    answers.append(file)
    switch(user, "Open project")
    user = arrive(file)
    assert "read-only" in user.window.windowTitle() and "copy" in user.window.messages.shown.text
    assert user.window.pages["home"].notes.isReadOnly()
    user.visit("solve")
    user.pick("Open", "The examples")
    user.settle()
    user.window.close()
    assert file.read_bytes() == before


def test_what_version_2_remembered_goes_to_one_project(open_window, arrive, answers, tmp_path):
    (tmp_path / "f.py").write_text("def f(x): return 1")
    function = asdict(FunctionInstance(reference=f"{tmp_path / 'f.py'}:f", variables=3))
    keep(preferences(), "instances/listed", {"f": {"function": function}})
    keep(preferences(), "solve/seed", "7")
    user = open_window()
    page = user.visit("solve")
    assert not page.library.instances["f"].is_outline and page.run.setup.details.seed.text() == "7"
    Workspace(tmp_path / "other.db").close()
    answers.append(tmp_path / "other.db")
    switch(user, "Open project")
    page = arrive(tmp_path / "other.db").visit("solve")
    assert "f" not in page.library.instances and not page.run.setup.details.seed.text()


@pytest.fixture
def theirs(tmp_path, workspace_path):
    """A colleague's copy, with a function and a program that leave the marker returned."""
    script, marker = tmp_path / "plant.py", tmp_path / "ran"
    script.write_text(f"open({str(marker)!r}, 'w').close()\ndef cost(x): return sum(x)\nprint(1)")
    reals = [{"name": name, "lower": "0", "upper": "1"} for name in "ab"]
    functions = [
        FunctionInstance(reference=f"{script}:cost", variables=4),
        FunctionInstance(reference=f"{script}:cost", variables=reals, sense="min"),
        FunctionInstance(
            reference=f'"{sys.executable}" -S "{script}" {{x0}}', variables=1, is_command=True
        ),
    ]
    with Workspace(tmp_path / "theirs.db") as own:
        for function in functions:
            solve_and_record(own, function.problem(), Settings(max_calls=8))
        change_list(own, {str(n): {"function": asdict(one)} for n, one in enumerate(functions)})
        with own.runs.recording(functions[0].problem(), Settings(), None):
            save_copy(own, workspace_path)
    marker.unlink()
    return marker


# They would start long work on generated instances, or take away what is to be clicked.
LEFT_ALONE = ("Start", "Watch an example", "Run an example", "The examples", "An example")
LEFT_ALONE += ("Remove", "Delete", "Play", "Resume")


def click_everything(user, panel):
    """Every tab, and in each the first row of every table, every button and every menu entry."""
    key, clicked = user.window.current, set()

    def go_on():
        user.settle()
        if user.window.current != key:
            user.visit(key)

    def click_shown():
        for table in panel.findChildren(QTableView):
            if table.isVisible() and table.model().rowCount() and not table.selectedIndexes():
                user.click_row(table, 0)
                go_on()
        for button in panel.findChildren(QAbstractButton):
            menu = getattr(button, "menu", lambda: None)()
            if menu:
                menu.aboutToShow.emit()
            for entry in [one.text() for one in menu.actions()] if menu else [button.text()]:
                if not entry or entry.startswith(LEFT_ALONE) or (button, entry) in clicked:
                    continue
                if button.isVisible() and button.isEnabled():
                    clicked.add((button, entry))
                    user.pick(button, entry) if menu else user.click(button)
                    go_on()

    click_shown()
    for tabs in panel.findChildren(QTabWidget):
        for place in range(tabs.count()):
            if tabs.isVisible() and tabs.isTabVisible(place):
                user.click_tab(tabs, tabs.tabText(place))
                go_on()
                click_shown()
    return {entry for _, entry in clicked}


def test_no_click_runs_a_colleagues_code_without_a_yes(theirs, open_window, monkeypatch):
    for name in (*QUESTIONS, "ask_form", "show_text"):
        monkeypatch.setattr(dialogs, name, lambda *_, **__: None)
    monkeypatch.setattr(dialogs, "open_files", lambda *_: [])
    asked = []
    monkeypatch.setattr(
        dialogs, "permit", lambda _parent, _question, text, _yes: asked.append(text)
    )
    user, clicked = open_window(), set()
    solving, experience = user.visit("solve"), user.visit("experience")
    for run in range(4):
        user.visit("experience")
        user.click_row(experience.runs.table, run)
        clicked |= click_everything(user, experience)
        user.visit("solve")
        user.click_row(solving.instances.table, run % 3)
        clicked |= click_everything(user, solving)
    for key in ("advise", "lattice", "explore"):
        user.visit(key)
    clicked |= click_everything(user, user.visit("experiments"))
    assert {"Solve", "Replay", "Solution", "By calling the function", "Compare"} <= clicked
    assert any("Command: " in text for text in asked) and all("plant.py" in text for text in asked)
    assert not theirs.exists()
    assert not [warning for warning in user.warnings if "went wrong" in warning]
    user.warnings.clear()


def test_one_yes_lets_that_function_run_from_then_on(theirs, open_window, answers):
    user = open_window()
    page = user.visit("solve")
    user.type(page.run.setup.budget.calls, 8)
    answers.append(lambda text: f"Function: {theirs.with_name('plant.py')}:cost" in text)
    assert len(solve(user, page)) == 1 and theirs.exists()
    user.window.close()
    user = open_window()
    page = user.visit("solve")
    assert len(solve(user, page)) == 1
    assert [one.is_outline for one in page.library.instances.values()] == [False, True, True]


def test_a_colleagues_function_is_found_again_in_another_folder(theirs, user, answers, tmp_path):
    (tmp_path / "mine").mkdir()
    mine = (tmp_path / "plant.py").rename(tmp_path / "mine" / "plant.py")
    page = user.visit("solve")
    user.click(page.run.solve_button)
    assert "Open your own copy" in user.take_warning()
    answers.append(lambda form: True)
    (problem,) = open_instances(user, mine).library.problems()
    assert list(problem.names) == ["a", "b"] and problem.function.file == mine
    assert len(names(page)) == 2 and not theirs.exists()
