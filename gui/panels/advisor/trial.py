"""Runs of optimisers on the user's function, plotted as they go."""

import time
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from fca.advisor.objective import Objective
from fca.advisor.optimisers.run import Outcome, minimise
from gui import dialogs
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.layout import column
from gui.widgets.text import ElidedLabel, counted
from gui.workers import Channel
from solver.runtime.saving import save_csv

SECONDS_BETWEEN_FRAMES = 0.05
RUNS_SHOWN = 7
Trace = list[tuple[int, float]]


class TrialPanel(QWidget):
    """Runs on the same problem share the plot, so that they can be compared."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self.worker = studio.worker(self)
        self.outcomes: list[Outcome] = []
        self._problem: object = None
        self._traces: dict[str, Trace] = {}
        self._colours: dict[str, int] = {}
        self.stop_button = button("Stop", "End the run and keep its best", self.worker.stop)
        self.save_button = button(
            "Save best point", "Save the best point of these runs as CSV", self._save, "quiet"
        )
        tools = [self.stop_button, self.save_button]
        self.plot = Plot(studio, "Best value so far", "Evaluations", "Best value", tools)
        self.status = ElidedLabel()
        self.setLayout(column((self.plot, 1), self.status, spacing=6))
        self.worker.busy_changed.connect(self._set_busy)
        self.worker.reported.connect(lambda report: self.status.setText(report.message))

    def run(self, make: partial[Objective], algorithm: str, budget: int | None) -> None:
        if make.args != self._problem:
            self.clear()
        self._problem = make.args
        names = (f"{algorithm}, run {n + 1}" if n else algorithm for n in count())
        seed, name = next(each for each in enumerate(names) if each[1] not in self._colours)
        self._colours[name] = len(self._colours)
        self.worker.start(
            partial(_minimise, make, algorithm, budget, seed),
            partial(self._finish, name),
            each=partial(self._draw, name),
            failed=self._fail,
            message=f"Running {algorithm}…",
        )

    def clear(self) -> None:
        self.worker.cancel()
        self.outcomes, self._traces, self._colours = [], {}, {}
        self.plot.set_series([])

    def _set_busy(self, busy: bool) -> None:
        self.stop_button.setVisible(busy)
        self.save_button.setEnabled(bool(self.outcomes))

    def _draw(self, name: str, trace: Trace) -> None:
        self._traces[name] = trace
        series = []
        for label, points in list(self._traces.items())[-RUNS_SHOWN:]:
            evaluations, values = np.array(points).T
            series.append(Series(label, evaluations, values, self._colours[label], "steps"))
        lowest = min(points[-1][1] for points in self._traces.values())
        self.plot.set_logarithmic(x=True, y=lowest >= 0 and trace[0][1] > 0)
        self.plot.set_series(series)

    def _finish(self, name: str, outcome: Outcome) -> None:
        if not outcome.trace:
            self.status.setText("Stopped before the first value.")
            return
        self.outcomes.append(outcome)
        self.save_button.setEnabled(True)
        self._draw(name, [*outcome.trace, (outcome.evaluations, outcome.best)])
        spent = counted(outcome.evaluations, "evaluation") + " (stopped)" * outcome.stopped
        point = ", ".join(f"{value:.6g}" for value in outcome.point[:50])
        self.status.setText(f"{name}: {outcome.best:.10g} after {spent}, at ({point})")

    def _fail(self, error: BaseException) -> None:
        self.status.setText(f"The run failed: {error}")
        self._studio.show_error(error)

    def _save(self) -> None:
        best = min(self.outcomes, key=lambda outcome: outcome.best)
        if path := dialogs.save_file(self, "Save the best point", "best", {".csv": "CSV table"}):
            header = [*(f"x{index}" for index in range(len(best.point))), "value"]
            rows: list[list[Any]] = [header, [*best.point.tolist(), best.best]]
            self._studio.attempt(partial(save_csv, path, rows), f"Saved {path.name}")


def _minimise(
    make: Callable[[], Objective], algorithm: str, budget: int | None, seed: int, channel: Channel
) -> Outcome:
    trace: Trace = []
    next_frame = 0.0

    def watch(evaluations: int, best: float) -> None:
        nonlocal next_frame
        trace.append((evaluations, best))
        if time.monotonic() >= next_frame:
            next_frame = time.monotonic() + SECONDS_BETWEEN_FRAMES
            channel.send(trace.copy())

    return minimise(make(), algorithm, budget, seed=seed, progress=channel, watch=watch)
