"""Running keyed jobs on a pool, so that an interrupted batch repeats no finished work."""

import json
import time
from collections import deque
from collections.abc import Callable, Mapping, MutableMapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from solver.runtime.pools import Job, Pool
from solver.runtime.progress import Progress
from solver.runtime.saving import to_json


def run_jobs(
    jobs: Mapping[str, Job],
    saved: MutableMapping[str, Any],
    pool: Pool,
    progress: Progress | None = None,
    on_result: Callable[[str, Any], None] | None = None,
    label: str = "Jobs",
) -> dict[str, Any]:
    """Every job's result by key, in the jobs' order, as it reads back from JSON.

    A job whose key is in `saved` is not run; the others are put there as they finish, and
    then given to `on_result`. A job's error, or `Cancelled`, is raised here.
    """
    progress = progress or Progress()
    known = set(saved)
    results = {key: saved[key] for key in jobs if key in known}
    waiting = deque(key for key in jobs if key not in known)
    running: dict[Future[Any], str] = {}
    started, resumed = time.monotonic(), len(results)
    while waiting or running:
        message = f"{label}: {len(results)} of {len(jobs)}"
        if len(results) > resumed:
            pace = (time.monotonic() - started) / (len(results) - resumed)
            message += f", about {duration(pace * (len(jobs) - len(results)))} left"
        progress.report(message, len(results), len(jobs))
        progress.check()
        while waiting and len(running) < pool.slots:
            key = waiting.popleft()
            running[pool.submit(jobs[key])] = key
        finished = wait(running, 0.1, FIRST_COMPLETED).done
        # Successes first, so that a failure beside them loses nothing.
        for future in sorted(finished, key=lambda future: future.exception() is not None):
            key = running.pop(future)
            saved[key] = results[key] = json.loads(to_json(future.result()))
            if on_result:
                on_result(key, results[key])
    progress.report(f"{label}: done", len(jobs), len(jobs))
    return {key: results[key] for key in jobs}


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
