"""A copy of a project is sound, whole, and no more than the user expects."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing
from dataclasses import asdict

import pytest

from solver import InputError, Progress, Settings, Workspace, generate, save_copy, save_problem
from solver.operations.functions import FunctionInstance
from solver.operations.projects import change_list, listed_sources, merge_notes
from solver.operations.sources import InstanceSource
from solver.runtime.progress import Cancelled
from solver.store import database
from solver.store.arrays import arrays_from_bytes
from solver.store.instances import problem_to_bytes
from solver.store.run_filter import RunFilter
from solver.store.solving import solve_and_record

TRAP = generate("trap", 0, prove=False, size=10, k=5)
QUICK = Settings(algorithm="ils", generations=1)


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "own" / "work.db") as opened:
        yield opened


@pytest.fixture
def copy(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "copy.db"


def test_a_run_in_progress_is_interrupted_in_the_copy_alone(workspace, copy):
    finished = solve_and_record(workspace, TRAP, QUICK)
    with workspace.runs.recording(TRAP, QUICK, None) as running:
        save_copy(workspace, copy)
        assert workspace.runs.row(running).status == "running"
    with closing(sqlite3.connect(copy)) as raw:
        assert raw.execute("select status from runs").fetchall() == [
            ("finished",),
            ("interrupted",),
        ]
        assert raw.execute("pragma journal_mode").fetchone() == ("delete",)
    assert list(copy.parent.iterdir()) == [copy]
    with Workspace(copy) as theirs:
        assert theirs.runs.result(finished.id).best == finished.result.best


def test_it_is_of_one_moment_while_another_thread_writes(workspace, copy, monkeypatch):
    monkeypatch.setattr(database, "_PAGES_A_STEP", 1)
    workspace.notes = "before"

    class Meddling(Progress):
        def report(self, message, *_):
            if message == "Copying":
                writer = threading.Thread(target=setattr, args=(workspace, "notes", "after"))
                writer.start()
                writer.join()

    save_copy(workspace, copy, Meddling())
    with Workspace(copy) as theirs:
        assert (workspace.notes, theirs.notes) == ("after", "before")
        assert theirs.database.column("pragma integrity_check") == ["ok"]


def test_what_was_deleted_is_nowhere_in_its_bytes(workspace, copy):
    with workspace.database.reading() as connection:
        connection.execute("pragma secure_delete = off")
    workspace.notes = "withdrawn remark " * 2000
    workspace.notes = "public remark"
    kept, trashed = (solve_and_record(workspace, TRAP, QUICK, tags=[t]) for t in ("a", "hush"))
    workspace.runs.delete([trashed.id])
    workspace.close()
    assert b"withdrawn" in workspace.path.read_bytes()
    save_copy(workspace, copy)
    content = copy.read_bytes()
    assert b"public" in content and b"withdrawn" not in content and b"hush" not in content
    with Workspace(copy) as theirs:
        assert theirs.runs.ids(RunFilter(deleted=None)) == [kept.id]
    assert workspace.runs.restore() == 1


def test_listed_files_go_into_it_and_outlast_its_trash(workspace, copy, tmp_path):
    save_problem(TRAP, file := tmp_path / "monday.json")
    sources = {"a": {"file": str(file), "is_reversed": True}, "b": {"file": "gone.lp"}}
    original = InstanceSource(**sources["a"]).load("a", Progress()).problem
    change_list(workspace, sources)
    with pytest.raises(InputError, match="one of the inputs"):
        save_copy(workspace, file)
    (fault,) = save_copy(workspace, copy)
    file.unlink()
    with Workspace(copy) as theirs:
        theirs.empty_trash()
        problem = (
            InstanceSource(**listed_sources(theirs)["a"]).load("a", Progress(), theirs).problem
        )
    assert problem.name == "monday" and problem_to_bytes(problem) == problem_to_bytes(original)
    assert "gone.lp" in str(fault) and listed_sources(workspace) == sources


@pytest.mark.parametrize("name", ["work.db", "work.db-wal", "work.db-shm", "work.db-run-1", "link"])
def test_it_never_replaces_the_workspace_or_its_companions(workspace, name):
    workspace.notes = "kept"
    (workspace.path.parent / "link").hardlink_to(workspace.path)
    with pytest.raises(InputError, match="workspace"):
        save_copy(workspace, workspace.path.parent / name)
    assert workspace.notes == "kept"


def test_it_is_not_put_beside_the_log_of_another_database(workspace, copy):
    copy.with_name("copy.db-wal").touch()
    with pytest.raises(InputError, match="log"):
        save_copy(workspace, copy)


def test_a_read_only_workspace_is_copied_and_left_as_it_is(workspace, copy, monkeypatch):
    workspace.notes = "kept"
    workspace.close()
    before = workspace.path.read_bytes()
    # An administrator could write it whatever its mode.
    monkeypatch.setattr(os, "access", lambda path, _mode: path != workspace.path)
    with Workspace(workspace.path) as fixed:
        save_copy(fixed, copy)
        with pytest.raises(InputError, match="read-only"):
            fixed.notes = "changed"
        assert list(workspace.path.parent.iterdir()) == [workspace.path]
    with Workspace(copy) as theirs:
        assert theirs.notes == "kept" and workspace.path.read_bytes() == before


def test_stopping_leaves_nothing(workspace, copy):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        save_copy(workspace, copy, progress)
    assert not list(copy.parent.iterdir())
    workspace.notes = "still writable"


def test_notes_typed_in_two_places_are_both_kept(workspace):
    assert merge_notes(workspace, "", "plan\nold") == ""
    workspace.notes += "\ntheirs"
    assert merge_notes(workspace, "plan\nold", "plan\nmine") == "\ntheirs"
    assert workspace.notes == "plan\nmine\ntheirs"


def test_stored_bytes_are_never_taken_for_objects():
    with pytest.raises(InputError, match="damaged"):
        arrays_from_bytes(b'[["a", [1], "<f8", "|O"]]\n' + bytes(8))


def test_the_shell_copies_and_reads_a_project_without_running_its_code(cli, tmp_path, copy):
    script, marker = tmp_path / "plant.py", tmp_path / "ran"
    script.write_text(f"open({str(marker)!r}, 'w').close()\ndef cost(x): return int(x.sum())")
    cli("solve", f"{script}:cost", "--variables", 6, "--max-calls", 30)
    with Workspace() as own:
        own.notes = "Week 3\x1b[2J"
        function = FunctionInstance(reference=f"{script}:cost", variables=6)
        change_list(own, {"f": {"function": asdict(function)}})
    marker.unlink()
    assert cli("project", "copy", copy, "--json").records == [{"file": str(copy), "left_out": []}]
    shown = cli("project", "show", "--db", copy).output
    assert "Runs: 1." in shown and "Week 3" in shown and "\x1b" not in shown
    for words in (["list"], ["show", 1], ["replay", 1], ["model", 1], ["solution", 1]):
        cli("runs", *words, "--db", copy)
    cli("runs", "alternatives", 1, "--db", copy)
    cli("runs", "report", 1, "-o", tmp_path / "report.html", "--db", copy)
    assert not marker.exists()
    shutil.copy(script, tmp_path / "taken")
    assert "--force" in cli("project", "copy", tmp_path / "taken", status=2).output
    assert "typo.db" in cli("project", "show", "--db", tmp_path / "typo.db", status=2).output
    assert not (tmp_path / "typo.db").exists()
