"""The window follows files on disk, and reopens as it was left."""

import os
import time

from PySide6.QtCore import Qt

from gui.panels.instances import loading
from gui.widgets.job_strip import JobStrip
from tests.gui.solving import open_instances, solve, write_instances


def test_a_file_changed_on_disk_is_solved_as_it_now_is(user, tmp_path):
    file = tmp_path / "pair.wcnf"
    file.write_text("3 1 0\n5 -1 0\n")
    page = open_instances(user, file)
    solve(user, page, seconds=0.05)
    # As a tool that keeps dates would copy it: neither its size nor its date changes.
    before = file.stat()
    (tmp_path / "new").write_text("4 1 0\n5 -1 0\n")
    os.utime(tmp_path / "new", ns=(before.st_atime_ns, before.st_mtime_ns))
    (tmp_path / "new").replace(file)
    assert [run.result.best for run in solve(user, page)] == [3, 4]
    file.write_text("4 1 0\n5 x 0\n")
    assert len(solve(user, page)) == 2 and "pair.wcnf" in user.take_warning()


def test_instances_settings_and_recent_files_come_back(open_window, answers, tmp_path):
    def two_traps(form):
        form.kind.select("trap")
        form.count.setValue(2)
        return True

    user = open_window()
    (tmp_path / "model.txt").write_text("3 2\n1 2 1\n2 3 -1\n")
    answers.extend(["QUBO: maximise", two_traps])
    page = open_instances(user, tmp_path / "model.txt")
    user.click("Generate…")
    user.settle()
    user.click_row(page.instances.table, 2)
    user.choose(page.run.setup.algorithm, "Annealing")
    user.click(page.run.setup.more)
    user.type(page.run.setup.details.time_limit, 7)
    facts = lambda one: (one.name, one.sense, one.optimum, one.tables.values.tolist())  # noqa: E731
    left = [facts(one.problem) for one in page.library.instances.values()]
    user.window.close()

    user = open_window()
    assert user.button("model.txt").toolTip()
    page = user.visit("solve")
    assert [facts(one.problem) for one in page.library.instances.values()] == left
    (run,) = page.run.setup.runs()
    assert (run.problem.name, run.settings.algorithm) == (left[2][0], "anneal")
    assert run.settings.time_limit == 7 and page.run.setup.more.text() == "Settings (1)"


def test_a_file_that_has_gone_is_named_and_the_others_reopen(open_window, tmp_path):
    user = open_window()
    gone, kept = write_instances(tmp_path / "nk", count=2)
    open_instances(user, tmp_path / "nk")
    user.window.close()
    (tmp_path / "nk" / f"{gone.name}.json").unlink()
    user = open_window()
    user.click("nk")
    user.settle()
    assert [one.name for one in user.window.pages["solve"].library.problems()] == [kept.name]
    assert gone.name in user.take_warning()


def test_damaged_settings_are_passed_over(user, studio):
    for key in (
        "recent",
        "solve/seed",
        "solve/repeats",
        "export/millimetres",
        "instances/selected",
    ):
        studio.settings.setValue(key, "[1, {")
    studio.settings.setValue("instances/listed", '{"a": {"colour": 1}, "b": {}, "c": 2}')
    assert not user.visit("solve").library.instances
    assert "2 instances could not be reopened" in user.take_warning()


def test_solve_and_experiments_share_one_list(user, tmp_path):
    problems = write_instances(tmp_path / "nk")
    solving = open_instances(user, tmp_path / "nk")
    table = user.visit("experiments").instances.table
    assert [one.problem.name for one in table.selected()] == [one.name for one in problems]
    user.click_row(table, 0)
    user.qtbot.keyClick(table, Qt.Key.Key_Delete)
    user.click_row(table, 1)
    user.visit("solve")
    assert [run.problem.name for run in solving.run.setup.runs()] == [problems[2].name]
    assert len(solving.instances.table.rows) == 2


def test_no_export_may_replace_a_file_that_was_opened(user, studio, tmp_path):
    (problem,) = write_instances(tmp_path / "nk", count=1)
    open_instances(user, tmp_path / "nk")
    assert tmp_path / "nk" / f"{problem.name}.json" in studio.inputs


def test_reading_can_be_stopped(user, tmp_path, monkeypatch):
    def endless(_paths, _format, _maximize, progress):
        while True:
            progress.check()
            time.sleep(0.001)

    monkeypatch.setattr(loading, "read_problems", endless)
    (tmp_path / "large.wcnf").touch()
    user.drop(tmp_path / "large.wcnf")
    instances = user.window.pages["solve"].instances
    user.wait(lambda: any(strip.isVisible() for strip in instances.findChildren(JobStrip)))
    user.click(instances.findChild(JobStrip).stop_button)
    user.settle()
    assert not instances.library.instances
