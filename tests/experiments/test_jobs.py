import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from solver.runtime.errors import InputError
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import open_pool
from solver.runtime.progress import Cancelled, Progress
from tests.store.samples import ROOT, wait_until


def square(number, progress):
    print("a job may print")
    return {"square": np.int64(number) ** 2, "pair": (number, float("inf"))}


def refuse(progress):
    raise InputError("is wrong", "a.txt", 3)


def die_once(marker, progress):
    if not marker.exists():
        marker.touch()
        os._exit(1)
    return "survived"


def die(progress):
    os._exit(1)


def linger(folder, progress):
    (folder / str(os.getpid())).touch()
    while not progress.should_stop():
        time.sleep(0.01)
    (folder / "cancelled").touch()


def is_alive(pid):
    try:
        return "zombie" not in Path("/proc", pid, "status").read_text()
    except OSError:
        return False


SQUARES = {str(number): partial(square, number) for number in range(7)}
EXPECTED = {str(n): {"square": n * n, "pair": [n, float("inf")]} for n in range(7)}


@pytest.mark.parametrize("workers", [1, 2])
def test_results_are_the_same_on_any_pool_and_errors_arrive_whole(workspace, workers):
    with open_pool(workers) as pool:
        results = run_jobs(SQUARES, workspace.documents("jobs"), pool)
        with pytest.raises(InputError, match=r"a\.txt, line 3: is wrong"):
            run_jobs({"bad": refuse}, {}, pool)
    assert list(results.items()) == list(EXPECTED.items())
    assert dict(workspace.documents("jobs")) == EXPECTED


def test_a_cancelled_batch_resumes_without_repeating_a_job(workspace):
    saved, arrived, reports = workspace.documents("jobs"), [], []
    progress = Progress(reports.append, interval=0)

    def stop_at_three(key, result):
        arrived.append(key)
        if len(arrived) == 3:
            progress.cancel()

    with open_pool(1) as pool:
        with pytest.raises(Cancelled):
            run_jobs(SQUARES, saved, pool, progress, stop_at_three)
        assert run_jobs(SQUARES, saved, pool, None, stop_at_three) == EXPECTED
    assert arrived == list(SQUARES)
    assert reports[1].message.endswith("s left")


def test_a_dead_worker_is_replaced_but_not_for_ever(tmp_path):
    with open_pool(2) as pool:
        jobs = SQUARES | {"fatal": partial(die_once, tmp_path / "died")}
        assert run_jobs(jobs, {}, pool) == EXPECTED | {"fatal": "survived"}
        with pytest.raises(InputError, match="died 3 times"):
            run_jobs({"fatal": die}, {}, pool)


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="it reads /proc")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_workers_end_with_their_parent(tmp_path, ending):
    script = f"""
from tests.experiments.test_jobs import *
signal.signal(signal.SIGINT, signal.default_int_handler)
with open_pool(2) as pool:
    run_jobs(dict.fromkeys("abc", partial(linger, Path({str(tmp_path)!r}))), {{}}, pool)
"""
    parent = subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
    finally:
        parent.send_signal(ending)
        parent.wait()
    wait_until(lambda: not any(is_alive(marker.name) for marker in tmp_path.iterdir()), 20)
