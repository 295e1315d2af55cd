"""A real scheduler and two worker processes, all on the loopback address."""

import subprocess
import sys
import threading
from functools import partial

import pytest

from solver.experiments.experiment import run_experiment
from solver.experiments.plan import Plan, stored_studies
from solver.runtime.errors import InputError
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import open_pool
from solver.runtime.progress import Cancelled, Progress
from tests.experiments.test_experiment import without_timings
from tests.experiments.test_jobs import linger, refuse
from tests.store.samples import ROOT, nk, wait_until

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    options = {"scheduler_kwargs": {"dashboard": False}, "silence_logs": "critical"}
    with distributed.LocalCluster(n_workers=0, **loopback, **options) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        command += [
            "--no-nanny",
            "--nthreads",
            "1",
            "--local-directory",
            tmp_path_factory.mktemp("dask"),
        ]
        workers = [subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) for _ in "ab"]
        try:
            wait_until(lambda: len(scheduler.scheduler.workers) == 2)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_errors_come_back_and_a_cancel_reaches_the_worker(cluster, tmp_path):
    address, _ = cluster
    progress = Progress()

    def cancel_once_started():
        wait_until(lambda: any(tmp_path.iterdir()))
        progress.cancel()

    with open_pool(scheduler=address) as pool:
        with pytest.raises(InputError, match=r"a\.txt, line 3: is wrong"):
            run_jobs({"bad": refuse}, {}, pool)
        threading.Thread(target=cancel_once_started).start()
        with pytest.raises(Cancelled):
            run_jobs({"long": partial(linger, tmp_path)}, {}, pool, progress)
    wait_until((tmp_path / "cancelled").exists, 30)


def test_an_experiment_survives_a_killed_worker_with_identical_results(cluster, workspace):
    address, workers = cluster
    studies = stored_studies(workspace, [nk(seed) for seed in range(6)])
    plan = Plan(studies=studies, kappas=(3.0,), folds=3, runs=3)
    local = run_experiment(workspace, plan, name="local", workers=1)
    remote = run_experiment(
        workspace, plan, None, lambda _: workers[0].kill(), name="remote", scheduler=address
    )
    assert workers[0].wait(5)
    assert remote.finished
    assert without_timings(remote.results) == without_timings(local.results)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_an_address_that_is_no_scheduler_is_explained():
    with pytest.raises(InputError, match="no Dask scheduler answers at nonsense://127"):
        open_pool(scheduler="nonsense://127.0.0.1")
