"""One of several programs on a workspace: it stores and checks runs while a thread copies files.

python -m tests.store.sharing WORKSPACE NAME
"""

import itertools
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from solver.store.run_filter import RunFilter
from solver.store.workspace import Workspace


def read_folder(folder):
    for path in folder.iterdir():
        with suppress(OSError), path.open("rb") as stream:
            stream.read(100)


def keep_reading(folder):
    while True:
        read_folder(folder)
        time.sleep(0.0005)


def main(path, name):
    threading.Thread(target=keep_reading, args=[path.parent], daemon=True).start()
    seeds = itertools.count()
    while True:
        with Workspace(path) as workspace:
            problem, result = workspace.runs.problem(1), workspace.runs.result(1)
            for seed in itertools.islice(seeds, 7):
                settings = replace(result.settings, seed=seed)
                with workspace.runs.recording(problem, settings, None, [f"{name}-{seed}"]) as run:
                    workspace.runs.finish(run, replace(result, settings=settings))
                print(run, seed, flush=True)
                (row,) = workspace.runs.find(RunFilter(tag=f"{name}-{seed}"))
                assert (row.id, row.seed, row.status) == (run, seed, "finished")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
