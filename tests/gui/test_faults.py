"""A bad workspace or destination gets a clear message, and the window goes on."""

import sqlite3
from contextlib import closing

import pytest

from tests.gui.solving import finish, open_instances, save_solution, solve, write_instances


@pytest.mark.parametrize("key", ["solve", "experience", "experiments"])
def test_a_damaged_workspace_is_named_and_left_as_it_is(user, workspace_path, key):
    workspace_path.write_bytes(b"not a database" * 100)
    user.visit(key)
    user.settle()
    assert user.warnings
    assert all(workspace_path.name in one and "went wrong" not in one for one in user.warnings)
    user.warnings.clear()
    assert workspace_path.read_bytes() == b"not a database" * 100


def test_a_locked_workspace_holds_up_a_run_but_not_the_window(user, workspace_path, tmp_path):
    write_instances(tmp_path / "nk", count=1)
    page = open_instances(user, tmp_path / "nk")
    solve(user, page)
    with closing(sqlite3.connect(workspace_path)) as other:
        other.execute("begin immediate")
        user.click(page.run.solve_button)
        user.click(user.window.rail["experience"])
        user.wait(lambda: user.window.pages["experience"].runs.table.rows)
        assert page.run.queue.busy
    finish(user, page)
    assert [run.result.optimal for run in page.run.queue.runs] == [True, True]


def test_saving_where_it_cannot_be_done_says_so_and_harms_nothing(
    user, answers, workspace_path, tmp_path
):
    write_instances(tmp_path / "nk", count=1)
    page = open_instances(user, tmp_path / "nk")
    solve(user, page)
    (tmp_path / "file").write_text("kept")
    answers.append(tmp_path / "file" / "best.sol")
    save_solution(user, page)
    assert "went wrong" not in user.take_warning()
    for kind in ("PNG", "SVG", "CSV"):
        answers.append(tmp_path / "file" / f"plot.{kind.lower()}")
        user.pick(page.run.runs.plot.export_button, kind)
        assert "went wrong" not in user.take_warning()
    assert (tmp_path / "file").read_text() == "kept"
