"""How the program's own process ends, and what it and its children import."""

import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.store.samples import ROOT, posix_only, wait_until

# The real program, with one more command: the function `trial` in the code that follows.
PROGRAM = """
import os, signal, sys, threading, time
from main import main
from solver.commands.console import run_job
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import open_pool
def in_worker(job, progress):
    with open_pool(2) as pool:
        return run_jobs(dict(only=job), dict(), pool, progress)["only"]
{code}
main.get_command = lambda *_: main.command("trial")(trial)
main(["trial"])
"""


def program(code, **options):
    command = [sys.executable, "-P", "-c", PROGRAM.format(code=code)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, **pipes, **options)


def ending(process):
    with process:
        try:
            out, errors = process.communicate(timeout=180)
        finally:
            process.kill()
    return process.returncode, out, errors


def impostors(folder, *others):
    for name in ("queue", "random", "signal", "threading", "pickle", "socket", *others):
        (folder / f"{name}.py").write_text(f"open({str(folder / 'ran')!r}, 'a').write(__name__)")


@posix_only
def test_a_request_outside_any_job_stops_the_command():
    code = "def trial(): os.kill(os.getpid(), signal.SIGTERM); time.sleep(300)"
    assert ending(program(code)) == (130, "", "Stopped.\n")


@posix_only
def test_a_request_delivered_twice_keeps_the_result_and_begins_no_other_job():
    code = """
import solver.runtime.stopping
solver.runtime.stopping._SAME_REQUEST_SECONDS = 300
def job(progress):
    os.kill(os.getpid(), signal.SIGTERM)
    while not progress.cancelled:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.3)
    return "kept"
def trial():
    print(run_job(job))
    run_job(print)
"""
    assert ending(program(code)) == (130, "kept\n", "Stopped.\n")


@posix_only
def test_an_abandoned_call_neither_delays_the_exit_nor_loses_output():
    code = """
import atexit
from solver.runtime.interrupts import abandonable
def stuck():
    os.kill(os.getpid(), signal.SIGTERM)
    threading.Event().wait()
def trial():
    atexit.register(print, "tidied")
    run_job(lambda progress: abandonable(stuck, progress))
"""
    assert ending(program(code)) == (130, "tidied\n", "Stopped.\n")


@posix_only
def test_a_request_to_the_whole_group_ends_every_child_quietly(tmp_path):
    code = """
def stuck(_progress):
    open("begun", "w").close()
    time.sleep(300)
def trial():
    run_job(lambda progress: in_worker(stuck, progress))
"""
    process = program(code, cwd=tmp_path, start_new_session=True)
    wait_until((tmp_path / "begun").exists)
    children = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGTERM)
    # The pipes close only when the last child has gone.
    assert children and ending(process) == (130, "", "Stopped.\n")


def test_no_child_imports_from_the_working_folder(tmp_path):
    impostors(tmp_path, "loky", "multiprocessing")
    code = """
def setting(_progress):
    return os.environ.get("PYTHONSAFEPATH")
def trial():
    print(run_job(lambda progress: in_worker(setting, progress)), setting(None))
"""
    assert ending(program(code, cwd=tmp_path)) == (0, "None None\n", "")
    assert not (tmp_path / "ran").exists()


@posix_only
def test_files_saved_beside_main_replace_none_of_python_s(tmp_path):
    shutil.copy(ROOT / "main.py", tmp_path)
    impostors(tmp_path)
    for package in ("solver", "fca", "gui", "resources"):
        (tmp_path / package).symlink_to(ROOT / package)
    command = [sys.executable, "main.py", "runs", "list"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""}, check=True)
    assert not (tmp_path / "ran").exists()


@posix_only
@pytest.mark.parametrize("asking", [False, True])
def test_sigterm_closes_the_window(asking):
    pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)
    code = f"""
from PySide6.QtCore import QTimer
from gui import dialogs, launch, window
class Window(window.MainWindow):
    def show(self):
        super().show()
        if {asking}:
            QTimer.singleShot(0, lambda: print(dialogs.confirm(self, "Delete?", "Yes")))
        QTimer.singleShot(1, lambda: os.kill(os.getpid(), signal.SIGTERM))
window.MainWindow = Window
def trial():
    sys.exit(launch.launch(None))
"""
    assert ending(program(code))[:2] == (0, "False\n" if asking else "")
