"""What differs on Windows."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from solver import Settings, generate, solve
from solver.runtime.cpu import thread_seconds

ROOT = Path(__file__).parents[2]
TICK = 0.015625


@pytest.fixture
def ticking(monkeypatch):
    fine = time.thread_time
    monkeypatch.setattr(time, "thread_time", lambda: fine() // TICK * TICK)
    thread_seconds()


def test_runs_shorter_than_a_tick_get_times_of_their_own(ticking):
    problem = generate("nk", size=30)
    times = [solve(problem, Settings(seed=seed)).cpu_seconds for seed in range(8)]
    assert min(times) > 0 and len(set(times)) == len(times)


def test_a_ticking_clock_does_not_count_sleep(monkeypatch):
    wall, cpu = [time.perf_counter()], time.thread_time()
    monkeypatch.setattr(time, "thread_time", lambda: cpu)
    monkeypatch.setattr(time, "perf_counter", lambda: wall[0])
    started = thread_seconds()
    wall[0] += 0.002
    assert thread_seconds() - started == pytest.approx(0.002)
    wall[0] += 5
    assert thread_seconds() - started == pytest.approx(0.002)


def python(*words, **environment):
    own = os.environ | environment
    return subprocess.run([sys.executable, *words], cwd=ROOT, env=own, capture_output=True)


def test_redirected_output_is_utf_8_whatever_the_code_page():
    run = python("main.py", "crossval", "--help", PYTHONIOENCODING="cp1252")
    assert run.returncode == 0 and "κ" in run.stdout.decode()
