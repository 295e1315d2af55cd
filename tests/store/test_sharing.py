"""Reading or copying the workspace's files harms nothing. HBOA_STUDIO_KILLS=50 runs longer."""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from solver.search.settings import Settings
from solver.store.run_filter import RunFilter
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace
from tests.store.samples import ROOT, nk, posix_only, wait_until
from tests.store.sharing import read_folder
from tests.store.test_faults import KILLS, assert_sound

OURS = """
from solver.store.workspace import Workspace
with Workspace(path) as workspace:
    workspace.documents("notes")["theirs"] = 1
"""
# As an older release or a database browser does.
PLAIN_SQLITE = """
import sqlite3
connection = sqlite3.connect(path)
connection.execute("insert into documents values ('notes', 'theirs', '1')")
connection.commit()
connection.close()
"""


def elsewhere(path, code):
    command = [sys.executable, "-c", f"import sys; path = sys.argv[1]\n{code}", path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.parametrize("visitor", [OURS, PLAIN_SQLITE], ids=["ours", "plain"])
def test_a_visitor_after_a_read_leaves_the_log_alone(workspace, visitor):
    notes = workspace.documents("notes")
    notes["before"] = 1
    read_folder(workspace.path.parent)
    assert not elsewhere(workspace.path, visitor)
    assert "theirs" in notes and Path(f"{workspace.path}-wal").exists()
    notes["after"] = 1
    assert not elsewhere(workspace.path, visitor.replace("theirs", "last"))
    workspace.close()
    assert set(notes) == {"before", "theirs", "after", "last"}
    assert_sound(workspace.path)


def test_a_read_during_a_write_lets_no_other_writer_in(workspace):
    impatient = f"from solver.store import database; database.LOCK_WAIT_SECONDS = 0.05\n{OURS}"
    with workspace.database.writing():
        read_folder(workspace.path.parent)
        assert "locked by another program" in elsewhere(workspace.path, impatient)


def test_a_query_keeps_its_view_while_another_program_writes(workspace):
    notes = workspace.documents("notes")
    notes.update({f"{number:02}": "x" * 5000 for number in range(20)})
    workspace.close()
    rewrite = OURS + "    workspace.documents('notes').clear(); workspace.empty_trash()"
    with workspace.database.reading() as connection:
        rows = connection.execute("select content from documents")
        first = rows.fetchone()
        read_folder(workspace.path.parent)
        assert not elsewhere(workspace.path, rewrite)
        assert rows.fetchall() == [first] * 19


def test_a_run_whose_files_were_read_is_still_alive(workspace):
    with workspace.runs.recording(nk(0), Settings(seed=1), None) as run_id:
        read_folder(workspace.path.parent)
        assert not elsewhere(workspace.path, OURS)
        assert workspace.runs.row(run_id).status == "running"


@posix_only
def test_a_forked_child_does_not_keep_a_dead_writer_s_lock(workspace):
    dies_writing = """
import os, sys
from solver.store.workspace import Workspace
with Workspace(sys.argv[1]).database.writing():
    if not os.fork():
        print(flush=True)
        sys.stdin.read()
    os._exit(0)
"""
    command, pipe = [sys.executable, "-c", dies_writing, workspace.path], subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe) as parent:
        assert parent.stdout.readline() and parent.wait() == 0
        workspace.documents("notes")["a"] = 1


def test_a_copy_of_the_file_alone_is_whole(workspace, tmp_path):
    def copied():
        return Workspace(shutil.copy(workspace.path, tmp_path / f"{time.monotonic_ns()}.db"))

    for count in (1, 2, 3):
        solve_and_record(workspace, nk(count))
        with copied() as copy:
            assert copy.runs.count(RunFilter(status="finished")) == count
    for number in range(100):
        workspace.runs.tag([1], f"tag {number}")
    wait_until(lambda: not workspace.database._log._unmerged)
    with copied() as copy:
        assert len(copy.runs.tags()) == 100


def test_closing_leaves_one_file_and_no_descriptor(tmp_path):
    import psutil

    with Workspace(tmp_path / "w.db") as workspace, Workspace(workspace.path) as second:
        solve_and_record(second, nk(0))
    assert os.listdir(tmp_path) == ["w.db"]  # noqa: PTH208
    assert not [file for file in psutil.Process().open_files() if str(tmp_path) in file.path]


def test_programs_that_read_write_and_get_killed_lose_no_run(workspace):
    solve_and_record(workspace, nk(0))
    workspace.close()
    draw, living, stored = random.Random(0), {}, {}

    def kill(name):
        with living.pop(name) as process:
            lines = [process.stdout.readline()]
            time.sleep(draw.uniform(0, 0.3))
            process.kill()
            lines += [line for line in process.stdout if line.endswith("\n")]
            assert not process.stderr.read()
        for run_id, seed in map(str.split, lines):
            assert int(run_id) not in stored
            stored[int(run_id)] = (int(seed), (f"{name}-{seed}",))

    programs = KILLS + 3
    try:
        for name in range(programs):
            command = [sys.executable, "-m", "tests.store.sharing", workspace.path, str(name)]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            living[name] = subprocess.Popen(command, cwd=ROOT, text=True, **pipes)
            if len(living) == 3:
                kill(draw.choice(list(living)))
        while living:
            kill(draw.choice(list(living)))
    finally:
        for process in living.values():
            process.kill()
    with Workspace(workspace.path) as reopened:
        rows = reopened.runs.rows(stored)
        assert {row.id: (row.seed, row.tags) for row in rows if row.status == "finished"} == stored
        # Each may have died with a run that it had not yet told us of.
        assert 0 <= reopened.runs.count() - 1 - len(stored) <= programs
        assert not reopened.runs.count(RunFilter(status="running"))
    assert_sound(workspace.path)
