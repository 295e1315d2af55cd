import zipfile

import numpy as np
import pytest
from PySide6.QtCore import Qt

from gui.panels.scheme import SCHEMES
from solver.search.settings import Settings
from solver.store.learning import learn_from_runs
from solver.store.run_filter import RunFilter
from solver.store.solving import solve_and_record
from tests.gui.solving import finish, read_csv, write_instances

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def workspace(studio, tmp_path):
    workspace = studio.workspace()
    for problem in write_instances(tmp_path / "nk", count=4):
        solve_and_record(workspace, problem, Settings(seed=1))
    return workspace


@pytest.fixture
def page(user, workspace):
    return user.visit("experience")


def recipe(name, scheme="Distance, pooled"):
    def fill(form):
        form.name.setText(name)
        form.scheme.select(SCHEMES[scheme])
        return True

    return fill


def names(page):
    return [bias.name for bias in page.biases.table.rows]


def test_an_empty_workspace_says_what_to_do(user):
    page = user.visit("experience")
    assert page.runs.state.empty and page.biases.state.empty
    user.click("Solve an instance")
    assert user.window.current == "solve"


def test_runs_are_sorted_tagged_filtered_deleted_and_brought_back(user, page, workspace, answers):
    table = page.runs.table
    assert table.rows == [4, 3, 2, 1]
    table.horizontalHeader().setSortIndicator(6, Qt.SortOrder.AscendingOrder)
    user.settle()
    assert table.rows == sorted(table.rows, key=lambda run_id: workspace.runs.row(run_id).best)
    user.click_row(table, 0)
    user.click_row(table, 2, CTRL)
    chosen = table.selected()
    answers.append("keep 100%")
    user.pick("Tag", "Add")
    user.settle()
    user.type(page.runs.filter, "100%")
    user.wait(lambda: table.rows == chosen)
    assert table.model().index(0, 10).data() == "keep 100%"
    user.click("Delete")
    user.settle()
    assert page.runs.state.empty and workspace.runs.count() == 2
    user.click("Undo")
    user.settle()
    assert table.rows == chosen


def test_the_trash_restores_or_is_emptied_on_confirmation(user, page, workspace, answers):
    workspace.runs.delete([1, 2])
    user.choose(page.runs.view, "Trash")
    user.settle()
    user.click_row(page.runs.table, 0)
    user.click("Restore")
    answers.append(True)
    user.click("Empty the trash…")
    user.settle()
    assert workspace.runs.ids(RunFilter(deleted=None)) == [4, 3, 2]


def test_replay_repeats_the_stored_run_on_the_solve_page(user, page, workspace):
    user.click_row(page.runs.table, 1)
    user.click("Replay")
    solving = user.window.pages["solve"]
    user.wait(lambda: solving.run.queue.runs)
    finish(user, solving)
    result, stored = solving.run.queue.runs[0].result, workspace.runs.result(3)
    assert (result.bits, result.evaluations) == (stored.bits, stored.evaluations)
    assert workspace.runs.count() == 4


def test_runs_export(user, page, answers, tmp_path):
    answers.extend([tmp_path / "runs.csv", tmp_path / "runs.zip"])
    user.pick(page.runs.export_button, "Runs as a CSV")
    user.pick(page.runs.export_button, "Runs for IOH")
    user.settle()
    assert len(read_csv(tmp_path / "runs.csv")) == 5
    with zipfile.ZipFile(tmp_path / "runs.zip") as archive:
        assert sum(name.endswith(".dat") for name in archive.namelist()) == 4


def test_a_bias_is_learned_extended_renamed_exported_deleted_and_imported(
    user, page, workspace, answers, tmp_path
):
    def edit(entry, *replies):
        answers.extend(replies)
        user.pick(page.biases.edit_button, entry)
        user.settle()

    user.click_row(page.runs.table, 0)
    answers.append(recipe("first"))
    user.pick("New bias", "From the runs")
    user.settle()
    assert np.array_equal(
        page.biases.heat_map.values, workspace.biases.get("first").splits.table()[1]
    )
    user.click_row(page.runs.table, 1)
    edit("Extend with the runs")
    edit("Rename", "<i>mine</i>")
    assert [(bias.name, bias.runs) for bias in page.biases.table.rows] == [("<i>mine</i>", 2)]
    story = page.biases.story.toPlainText()
    assert all(words in story for words in ("<i>mine</i>", "Learned from", "Extended", "Renamed"))
    edit("Export", tmp_path / "bias.json")
    edit("Delete")
    assert names(page) == []
    user.visit("home")
    user.drop(tmp_path / "bias.json")
    user.settle()
    answers.append("mine")
    user.pick("New bias", "Restore")
    user.settle()
    assert names(page) == ["<i>mine</i>", "<i>mine</i> 2"]


def test_two_biases_are_compared_merged_and_rebuilt(user, workspace, answers):
    learn_from_runs(workspace, "a", [1, 2])
    learn_from_runs(workspace, "b", [3, 4])
    page = user.visit("experience")
    user.click_row(page.biases.table, 1, CTRL)
    user.settle()
    first, second = (workspace.biases.get(name).splits.table()[1][0, 0] for name in "ab")
    assert page.biases.heat_map.values[0, 0] == pytest.approx(np.log2(second / first))
    answers.extend(["both", recipe("weighted", "Weighted distance, per variable")])
    for entry in ("Merge", "Count its runs"):
        user.pick(page.biases.edit_button, entry)
        user.settle()
    rebuilt = workspace.biases.row("weighted")
    assert (rebuilt.runs, rebuilt.categories, rebuilt.per_variable) == (4, "weighted", True)


def test_a_bias_from_a_folder_and_the_users_own_distances(user, page, workspace, answers, tmp_path):
    places = np.arange(40)
    np.savetxt(tmp_path / "distances.csv", np.abs(places[:, None] - places), "%d", ",")
    own = recipe("own", "Your distance matrix, pooled")
    answers.extend([tmp_path / "nk", own, tmp_path / "distances.csv"])
    user.pick("New bias", "From a folder")
    user.settle()
    assert names(page) == ["own"] and workspace.biases.row("own").categories == "matrix"
    assert len(page.runs.table.rows) == 4 + 12


def test_a_bias_is_tested_on_instances_it_has_not_seen_and_drawn(user, page, workspace):
    learn_from_runs(workspace, "rings", [1])
    user.window.studio.workspace_changed.emit()
    user.settle()
    helping = page.biases.helping
    assert "no rule" in helping.finding.text()
    assert not helping.lattice_button.isEnabled()
    user.pick("Test it", "On stored")
    user.wait(lambda: helping.rules)
    assert "too early to say" in helping.finding.text()
    assert "On 3 instances" in helping.finding.text()
    assert workspace.runs.count(RunFilter(bias="rings")) == 9
    user.click("Open in Lattice")
    user.settle()
    assert user.window.current == "lattice"
