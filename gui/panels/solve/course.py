"""The plot of how runs improve."""

from collections.abc import Sequence

import numpy as np

from gui.panels.methods import method_colours
from gui.panels.solve.queue import Run
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import Dropdown

MOST_RUNS = 16
MOST_MEANS = 2
AXES = {"CPU seconds": "cpu_seconds", "Evaluations": "evaluations", "Generations": "generation"}


class CoursePlot(Plot):
    def __init__(self, studio: Studio) -> None:
        axis = Dropdown(AXES, "What to plot the values against")
        super().__init__(studio, "", axis.currentText(), "Value", [axis])
        self.axis = axis
        self._runs: Sequence[Run] = ()
        self._finished: dict[tuple[Run, int, str, bool], list[Series]] = {}
        self._is_one_moment = False
        axis.currentIndexChanged.connect(self._plot)

    def show_runs(self, runs: Sequence[Run]) -> None:
        if self._runs and runs and runs[-1].problem is not self._runs[-1].problem:
            self.item.enableAutoRange()
        self._runs = runs[-MOST_RUNS:]
        self._plot()

    def _plot(self) -> None:
        with_means = len(self._runs) <= MOST_MEANS
        known, self._finished = self._finished, {}
        colours = method_colours(run.method for run in self._runs)
        series = []
        for run in self._runs:
            key = (run, colours[run.method], self.axis.value, with_means)
            lines = known.get(key) or self._lines(*key)
            series += lines
            if run.result:
                self._finished[key] = lines
        self.set_series(series)
        self._frame(series)
        if not self._runs:
            self.title.setText("Waiting for the first generation")
            self.mark_level("optimum", None)
            return
        problem = self._runs[-1].problem
        names = {run.problem.name for run in self._runs}
        self.title.setText(problem.name if len(names) == 1 else f"{len(names)} instances")
        self.name_axes(self.axis.currentText(), f"Value ({problem.sense}imised)")
        optima = {run.problem.optimum for run in self._runs}
        self.mark_level("optimum", problem.optimum if len(optima) == 1 else None)

    def _frame(self, series: Sequence[Series]) -> None:
        """Around a run of one generation, pyqtgraph would show negative times."""
        ends = {float(one.x[end]) for one in series if len(one.x) for end in (0, -1)}
        was_one_moment, self._is_one_moment = self._is_one_moment, len(ends) == 1
        if self._is_one_moment:
            self.item.setXRange(0, 2 * ends.pop() or 1)
        elif was_one_moment:
            self.item.enableAutoRange()

    def _lines(self, run: Run, colour: int, axis: str, with_mean: bool) -> list[Series]:
        trace = run.trace()
        x = trace[axis]
        lines = [Series(run.method, x, trace["best"], colour, "steps")]
        if with_mean and np.isfinite(trace["mean"]).any():
            lines.append(Series(f"{run.method}, mean", x, trace["mean"], colour, "dashed"))
        if run.result:
            lines.append(Series("", x[-1:], trace["best"][-1:], colour, "points"))
        return lines
