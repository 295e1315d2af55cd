"""Small instances, and processes of the program, for the tests of runs and experiments."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from solver.problems.readers import save_problem
from solver.search.settings import Settings
from solver.store.workspace import Workspace

ROOT = Path(__file__).parents[2]
# Small instances need the paper's hBOA to be sure of building models.
MODELLING = Settings(population=600)
posix_only = pytest.mark.skipif(os.name != "posix", reason="it uses POSIX signals or limits")


@pytest.fixture
def workspace(workspace_path):
    with Workspace(workspace_path) as opened:
        yield opened


def nk(seed, size=40):
    # Late, so that the workers that import tests do not load numba for nothing.
    from solver.problems.generators import generate

    return generate("nk", seed, size=size, k=5)


def nk_files(folder, count, size=40):
    folder.mkdir(exist_ok=True)
    for seed in range(count):
        save_problem(nk(seed, size), folder / f"nk{seed}.json")
    return folder


def start(*arguments, **options):
    """The program as a process of its own."""
    command = [sys.executable, ROOT / "main.py", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, **pipes, **options)


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
