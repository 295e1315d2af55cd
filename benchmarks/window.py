"""How quickly the window opens, how long it ever pauses, and what watching a run costs.

Each measurement is made in a new process with an empty workspace, on the display that Qt finds
(set QT_QPA_PLATFORM=offscreen if there is none). A pause is the longest time between two ticks of
a 2 ms timer on the GUI thread.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

REPEATS = 5
STORED_RUNS = 100_000
RUN_SECONDS = 4.0
QUEUED_RUNS = 200


class Probe:
    """The real window, driven from inside its process."""

    def __init__(self) -> None:
        import main  # noqa: F401 (part of what starting costs)
        from gui.launch import start_application

        self.application = start_application()
        from gui.window import MainWindow

        self.window = MainWindow()
        self.window.show()
        self.wait(lambda: self.window.windowHandle().isExposed())
        self.window.repaint()

    def wait(self, condition: Callable[[], object], interval: int = 2) -> float:
        """Run the event loop until the condition holds; returns the longest pause."""
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        loop, ticks = QEventLoop(), [time.perf_counter()]
        timer = QTimer(loop, interval=interval, timerType=Qt.TimerType.PreciseTimer)

        def tick() -> None:
            ticks.append(time.perf_counter())
            if condition():
                timer.stop()
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        return max(later - earlier for earlier, later in pairwise(ticks))

    def settle(self) -> float:
        from gui.workers import any_job_running

        return self.wait(lambda: not any_job_running())

    def preload(self) -> float:
        """What the program does behind its first screen; returns the longest pause."""
        from gui.pages import preload

        self.window.studio.worker(self.window).start(preload)
        return self.settle()

    def solve_page(self) -> Any:
        page = self.window.show_page("solve")
        self.window.repaint()
        return page

    def open(self, page: Any, **parameters: Any) -> Any:
        """An instance with no known optimum, so that a run lasts as long as it is told to."""
        from solver.operations.sources import InstanceSource, OpenInstance
        from solver.problems.generators import generate

        problem = generate(prove=False, **parameters)
        page.library.add([OpenInstance(problem.name, problem, InstanceSource(recipe=parameters))])
        self.settle()
        return problem

    def run(self, page: Any, runs: list[Any], interval: int = 2) -> float:
        page.run.start(runs)
        return self.wait(lambda: not page.run.queue.busy, interval)


def start_up(probe: Probe) -> dict[str, float]:
    from gui.pages import PAGES

    found = {"shown": time.time(), "preloading": probe.preload()}
    for entry in PAGES[1:]:
        started = time.perf_counter()
        probe.window.show_page(entry.key)
        probe.window.repaint()
        found[entry.title] = time.perf_counter() - started
        probe.settle()
    return found


def first_run(probe: Probe) -> dict[str, float]:
    """From the first screen to the end of a run on the example roster."""
    started = time.perf_counter()
    pause = probe.preload()
    page = probe.solve_page()
    pause = max(pause, probe.wait(page.library.selected))
    page.instances.filter.setText("roster")
    page.run.setup.details.seed.setText("1")
    pause = max(pause, probe.run(page, page.run.setup.runs()), probe.settle())
    return {"pause": pause, "seconds": time.perf_counter() - started}


def pauses(probe: Probe) -> dict[str, float]:
    from gui.panels.solve.queued_run import QueuedRun
    from solver.operations.solving import RunRequest
    from solver.search.settings import Settings

    page = probe.solve_page()
    probe.settle()
    found = {}
    for name, parameters in {
        "a 20×20 spin glass": {"kind": "spinglass", "side": 20},
        "NK with 2,000 variables": {"kind": "nk", "size": 2000, "k": 5},
    }.items():
        run = QueuedRun(
            probe.open(page, **parameters),
            RunRequest(settings=Settings(algorithm="hboa", time_limit=RUN_SECONDS)),
        )
        found[name] = probe.run(page, [run])
    problem = probe.open(page, kind="spinglass", side=20)
    runs = [
        QueuedRun(
            problem, RunRequest(settings=Settings(algorithm="hboa", seed=seed, generations=20))
        )
        for seed in range(QUEUED_RUNS)
    ]
    found[f"a queue of {QUEUED_RUNS} short runs"] = probe.run(page, runs)
    return found


def watching(probe: Probe) -> dict[str, float]:
    """The same seeded run, stored either way: in the window, and with nobody watching."""
    from gui.panels.solve.queued_run import QueuedRun
    from solver.operations.solving import RunRequest
    from solver.search.run import solve
    from solver.search.settings import Settings
    from solver.store.solving import solve_and_record

    page = probe.solve_page()
    probe.settle()
    problem = probe.open(page, kind="spinglass", side=20)
    generations = solve(problem, Settings(algorithm="hboa", time_limit=RUN_SECONDS)).generations
    settings = Settings(algorithm="hboa", time_limit=None, generations=generations)
    workspace = probe.window.studio.workspace()

    def cost(act: Callable[[], object]) -> float:
        started = time.process_time()
        act()
        return time.process_time() - started

    ratios = []
    for _ in range(3):
        plain = cost(lambda: solve_and_record(workspace, problem, settings))
        watched = cost(
            lambda: probe.run(
                page, [QueuedRun(problem, RunRequest(settings=settings))], interval=25
            )
        )
        page.run.runs.clear()
        ratios.append(watched / plain)
    return {"cpu": statistics.median(ratios) - 1}


def inspecting(probe: Probe) -> dict[str, float]:
    """Seconds from an action until its result is on screen, at 10,000 variables."""
    from gui.panels.solve.queued_run import QueuedRun
    from solver.operations.solving import RunRequest
    from solver.search.settings import Settings

    page = probe.solve_page()
    probe.settle()
    run, model, found = page.run, page.run.model, {}
    request = RunRequest(settings=Settings(algorithm="hboa", time_limit=RUN_SECONDS))

    def timed(*acts: Callable[[], object]) -> float:
        """The slowest of them."""
        seconds = []
        for act in acts:
            started = time.perf_counter()
            act()
            probe.settle()
            probe.window.repaint()
            seconds.append(time.perf_counter() - started)
        return max(seconds)

    for name, parameters in {
        "100×100 spin glass": {"kind": "spinglass", "side": 100},
        "NK 10,000": {"kind": "nk", "size": 10_000, "k": 5},
    }.items():
        problem = probe.open(page, **parameters)
        run.tabs.setCurrentWidget(run.runs)
        probe.run(page, [QueuedRun(problem, request)])
        steps = [partial(model.slider.setValue, place) for place in range(10)]
        picks = [partial(run.variable.choose, problem, place) for place in range(0, 10_000, 1000)]
        found |= {
            f"{name}: open the Solution tab": timed(
                partial(run.tabs.setCurrentWidget, run.solution)
            ),
            f"{name}: open the Model tab": timed(partial(run.tabs.setCurrentWidget, model)),
            f"{name}: go to another generation": timed(*steps),
            f"{name}: select a variable": timed(*picks),
            f"{name}: longest pause with Model open on a run": probe.run(
                page, [QueuedRun(problem, request)]
            ),
        }
    return found


def example_series(probe: Probe) -> dict[str, float]:
    probe.preload()
    started = time.perf_counter()
    run = probe.window.show_page("solve", "series").run
    probe.wait(lambda: run.queue.runs and not run.queue.busy, interval=25)
    probe.settle()
    return {"seconds": time.perf_counter() - started}


def browsing(probe: Probe) -> dict[str, float]:
    _store_many_runs()
    page = probe.window.show_page("experience")
    probe.settle()
    probe.window.show_page("home")
    page.runs.table.set_ids([])

    def timed(act: Callable[[], object], condition: Callable[[], object]) -> float:
        started = time.perf_counter()
        act()
        probe.wait(condition)
        probe.window.repaint()
        return time.perf_counter() - started

    table = page.runs.table
    return {
        "Open": timed(lambda: probe.window.show_page("experience"), lambda: table.rows),
        "Select all of": timed(table.selectAll, lambda: True),
        "Filter": timed(
            lambda: page.runs.filter.setText("instance-77"), lambda: len(table.rows) < STORED_RUNS
        ),
    }


def _store_many_runs() -> None:
    """Copies of one real run's row, under different names."""
    import sqlite3

    from solver.problems.generators import generate
    from solver.store.solving import solve_and_record
    from solver.store.workspace import Workspace

    with Workspace() as workspace:
        solve_and_record(workspace, generate("nk", size=30))
    with sqlite3.connect(workspace.path) as database:
        columns = [row[1] for row in database.execute("pragma table_info(runs)")]
        copied = ", ".join(name for name in columns if name not in ("id", "instance"))
        database.executemany(
            f"insert into runs (instance, {copied}) select ?, {copied} from runs where id = 1",
            [(f"instance-{number % 1000}",) for number in range(STORED_RUNS - 1)],
        )


PROBES = {
    one.__name__: one
    for one in (start_up, first_run, pauses, watching, inspecting, example_series, browsing)
}


def measure(name: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        own = {"HBOA_STUDIO_DB": str(Path(home, "workspace.db")), "XDG_CONFIG_HOME": home}
        started = time.time()
        output = subprocess.check_output([sys.executable, __file__, name], env=os.environ | own)
    found: dict[str, float] = json.loads(output)
    return found | ({"shown": found["shown"] - started} if "shown" in found else {})


def report() -> None:
    def show(what: str, figure: str) -> None:
        print(f"| {what} | {figure} |", flush=True)

    def milliseconds(seconds: float) -> str:
        return f"{1000 * seconds:.0f} ms"

    print("| measurement | result |\n|---|---|")
    first = measure("first_run")
    show("First run of a session", f"{first['seconds']:.1f} s")
    show("Longest pause meanwhile", milliseconds(first["pause"]))
    starts = [measure("start_up") for _ in range(REPEATS)]
    medians = {key: statistics.median(one[key] for one in starts) for key in starts[0]}
    show(f"Window on screen, median of {REPEATS}", milliseconds(medians.pop("shown")))
    show("Longest pause while pages load behind it", milliseconds(medians.pop("preloading")))
    for title, seconds in medians.items():
        show(f"First visit to {title}", milliseconds(seconds))
    for what, seconds in measure("pauses").items():
        show(f"Longest pause during {what}", milliseconds(seconds))
    cost = measure("watching")
    show("Watching a run: extra CPU time, all threads", f"{cost['cpu']:.1%}")
    for what, seconds in measure("inspecting").items():
        show(what, milliseconds(seconds))
    for what, seconds in measure("browsing").items():
        show(f"{what} {STORED_RUNS:,} stored runs", milliseconds(seconds))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        probe = Probe()
        print(json.dumps(PROBES[sys.argv[1]](probe)))
        probe.window.close()
    else:
        report()
