"""Set HBOA_STUDIO_KILLS=50 for the long version of the kill tests."""

import json
import os
import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest

from solver.experiments.catalogue import experiment_names, load_plan, load_report
from solver.experiments.experiment import run_experiment
from solver.runtime.errors import InputError
from solver.store import database
from solver.store.database import Database, WorkspaceError
from solver.store.run_filter import RunFilter
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace
from tests.experiments.test_experiment import without_timings
from tests.store.samples import nk, nk_files, posix_only, start, wait_until

KILLS = int(os.environ.get("HBOA_STUDIO_KILLS", "2"))


def execute(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def assert_sound(path):
    assert execute(path, "pragma integrity_check") == [("ok",)]
    assert not execute(path, "pragma foreign_key_check")


@pytest.fixture
def stored(tmp_path):
    """A closed workspace with one run."""
    with Workspace(tmp_path / "stored.db") as workspace:
        solve_and_record(workspace, nk(0))
    return workspace.path


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: execute(path, "pragma user_version = 99"), "version 99.*upgrade"),
        (lambda path: execute(path, "pragma application_id = 0"), "another program's database"),
        (lambda path: path.write_text("my thesis\n" * 50), "not a workspace"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    ],
)
def test_an_unusable_file_is_refused_untouched(stored, spoil, cause):
    spoil(stored)
    before = stored.read_bytes()
    with pytest.raises(WorkspaceError, match=f"stored.db: .*{cause}"):
        Workspace(stored)
    assert stored.read_bytes() == before
    assert list(stored.parent.iterdir()) == [stored]


def test_a_file_upgraded_while_open_takes_no_more_writes(workspace):
    execute(workspace.path, "pragma user_version = 99")
    with pytest.raises(WorkspaceError, match="upgrade"):
        workspace.documents("notes")["a"] = 1


def test_a_damaged_run_is_never_read_as_a_result(stored):
    execute(stored, "update run_details set course = substr(course, 1, length(course) - 9)")
    with Workspace(stored) as workspace, pytest.raises(WorkspaceError, match="damaged"):
        workspace.runs.result(1)


def test_a_locked_file_can_be_read_and_explains_a_write(stored, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(stored)) as other, Workspace(stored) as workspace:
        other.execute("begin immediate")
        assert workspace.runs.count() == 1
        with pytest.raises(WorkspaceError, match="locked by another program"):
            workspace.runs.tag([1], "a")
        other.rollback()
        workspace.runs.tag([1], "a")


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = on", "read-only")]
)
def test_a_write_that_cannot_happen_harms_nothing(stored, monkeypatch, pragma, cause):
    connect = Database._connect

    def limited(self):
        connection = connect(self)
        connection.execute(f"pragma {pragma}")
        return connection

    monkeypatch.setattr(Database, "_connect", limited)
    with Workspace(stored) as workspace:
        with pytest.raises(WorkspaceError, match=cause):
            solve_and_record(workspace, nk(1, 200))
        assert workspace.runs.count() == 1
        assert workspace.runs.result(1).optimal
    assert_sound(stored)


def test_a_result_that_cannot_be_stored_is_still_printed(cli, tmp_path, workspace):
    execute(
        workspace.path,
        "create trigger fault before update on run_details begin select raise(abort, 'x'); end",
    )
    outcome = cli("solve", nk_files(tmp_path, 2), "--json", status=2)
    assert [(record["reached"], record["run"]) for record in outcome.records] == [(True, None)]
    assert workspace.runs.row(1).status == "interrupted"


def test_a_name_that_is_not_text_is_explained(workspace):
    with pytest.raises(InputError, match="is not valid text"):
        workspace.biases.get("\udcff")


def test_a_folder_that_cannot_be_made_is_explained(stored):
    with pytest.raises(WorkspaceError, match="its folder cannot be made"):
        Workspace(stored / "inside" / "new.db")


@posix_only
@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_keeps_prints_and_saves_the_best(workspace, tmp_path, request_to_stop):
    solve_and_record(workspace, nk(0))
    arguments = "solve", nk_files(tmp_path, 2), "--target", 99, "--time-limit", 300, "--json"
    listen = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with start(*arguments, "--out", tmp_path / "best", **listen) as process:
        wait_until(lambda: workspace.runs.count() == 2)
        process.send_signal(request_to_stop)
        record = json.loads(process.communicate()[0])
    assert (process.returncode, record["ending"]) == (130, "stopped")
    assert workspace.runs.result(record["run"]).bits == record["solution"]
    assert record["solution"] in next((tmp_path / "best").iterdir()).read_text()


def test_kills_during_runs_lose_nothing_finished(workspace, tmp_path):
    folder, draw = nk_files(tmp_path, 1), random.Random(0)
    for _ in range(KILLS):
        with start("solve", folder, "--runs", 100_000, "--json") as process:
            lines = [process.stdout.readline()]
            time.sleep(draw.uniform(0, 0.2))
            process.kill()
            lines += [line for line in process.stdout if line.endswith("\n")]
        with Workspace(workspace.path) as reopened:
            assert not reopened.runs.count(RunFilter(status="running"))
            for record in map(json.loads, lines):
                assert reopened.runs.result(record["run"]).bits == record["solution"]
    assert workspace.runs.count(RunFilter(status="interrupted")) <= KILLS
    assert_sound(workspace.path)


def test_a_killed_experiment_resumes_to_the_same_results(workspace):
    arguments = (
        "experiment",
        "paper",
        "--set",
        "nk:30",
        "--instances",
        8 * KILLS,
        "--name",
        "killed",
    )
    draw, kept = random.Random(0), {}

    def results():
        return load_report(workspace, "killed").results if experiment_names(workspace) else {}

    for _ in range(KILLS):
        with start(*arguments, "--kappa", 3, "--runs", 4, "--workers", 1) as process:
            wait_until(lambda kept=kept: len(results()) > len(kept) or process.poll() is not None)
            time.sleep(draw.uniform(0, 0.2))
            process.kill()
        assert kept.items() <= results().items()
        kept = results()
    assert_sound(workspace.path)
    plan = load_plan(workspace, "killed")
    resumed = run_experiment(workspace, plan, name="killed", workers=1).results
    assert kept
    assert kept.items() <= resumed.items()
    whole = run_experiment(workspace, plan, workers=1).results
    assert without_timings(resumed) == without_timings(whole)
