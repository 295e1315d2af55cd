"""HiGHS's process: it can be left at any moment, and only its CPU time counts."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from solver.constrained import lockstep, mip
from solver.constrained.bounds import Bounds
from solver.constrained.formula import formula_of
from solver.runtime.clock import work_time
from solver.search.run import solve
from solver.search.settings import Settings
from tests.constrained.test_runs import knapsack


@pytest.fixture
def servers(monkeypatch):
    """Those that the test has used."""
    used, free_server = [], lockstep._free_server
    monkeypatch.setattr(lockstep, "_free_server", lambda: used.append(free_server()) or used[-1])
    return used


def job(**changes):
    bounds = Bounds(formula_of(knapsack()), 0, lambda: False)
    return mip._job(mip.Program.of(bounds.formula), bounds, True)._replace(**changes)


def test_a_stop_while_highs_is_silent_ends_its_process(servers):
    for _ in lockstep.pauses(job(work=(0, 0, 0)), lambda: True):
        pass
    assert servers[0].process.returncode is not None


def test_a_finished_server_takes_the_next_job(servers):
    for _ in range(2):
        lower, upper, *rest = (easy := job()).rows
        *_, last = lockstep.pauses(easy._replace(rows=(lower, 0 * upper, *rest)), lambda: False)
        assert last.state == "ended" and not last.solution.any()
    assert servers[0] is servers[1]


def test_a_run_goes_on_if_highs_dies(servers):
    def kill(*_):
        for server in servers:
            server.process.kill()

    result = solve(knapsack(), Settings(generations=30, time_limit=None), watch=kill)
    assert servers and (result.ending, result.valid) == ("generations", True)


@pytest.mark.skipif(os.name != "posix", reason="it suspends a process")
def test_waiting_for_highs_is_not_cpu_time(servers):
    reports = lockstep.pauses(job(), lambda: False)
    first, began = next(reports), work_time()
    servers[0].process.send_signal(signal.SIGSTOP)
    wake = threading.Timer(0.5, servers[0].process.send_signal, [signal.SIGCONT])
    wake.start()
    second = next(reports)
    assert work_time() - began - (second.seconds - first.seconds) < 0.19
    wake.join()
    reports.close()


def test_an_exit_in_the_middle_of_a_job_is_clean(tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit('imported from the working folder')")
    script = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})\n"
        "from tests.constrained.test_lockstep import job, lockstep\n"
        "reports = lockstep.pauses(job(), lambda: False)\n"
        "print(next(reports).state); sys.exit(7)"
    )
    command = [sys.executable, "-P", "-c", script]
    # The pipes close only once the server, which shares one, has gone too.
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (7, "paused\n", "")
