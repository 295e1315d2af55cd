"""The plot of how runs improve."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gui.panels.methods import method_colours
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.solve.verdict import are_twins
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import Dropdown, check_box
from solver.search.algorithms import method_name

MOST_RUNS = 16
# With more runs than this, means and the finders of improvements would crowd the plot.
MOST_DETAILED = 2
AXES = {"CPU seconds": "cpu_seconds", "Evaluations": "evaluations", "Generations": "generation"}
# Of one method; more would hide the curve.
MOST_MARKS = 25
FINDER_COLOURS = (2, 3, 5, 4, 6, 1)
# A function's values that fall by this factor get logarithmic axes.
LOGARITHMIC_FALL = 1000


class ProgressPlot(Plot):
    def __init__(self, studio: Studio, title: str = "") -> None:
        """Without a title, it takes the instance's name."""
        self._heading = title
        self.axis = Dropdown(AXES, "What to plot the values against", letters=9)
        self.axis.setProperty("role", "minor")
        self.violations = check_box("Violations", "Show the way to the first valid solution")
        super().__init__(studio, "", tools=[self.violations, self.axis])
        self._runs: Sequence[QueuedRun] = ()
        self._finished: dict[tuple[object, ...], list[Series]] = {}
        self._until: float | None = None
        self._is_one_moment = self._is_for_function = False
        self.axis.currentIndexChanged.connect(self._plot)
        self.violations.toggled.connect(self._plot)

    def show_runs(self, runs: Sequence[QueuedRun]) -> None:
        if self._runs and runs and runs[-1].problem is not self._runs[-1].problem:
            self.item.enableAutoRange()
        self._runs = runs[-MOST_RUNS:]
        if runs and runs[-1].problem.counts_calls != self._is_for_function:
            self._is_for_function = not self._is_for_function
            self.axis.select("evaluations" if self._is_for_function else "cpu_seconds")
        self._plot()

    def reveal(self, until: float | None) -> None:
        """Draw only up to this place along the bottom, on the axes of the whole runs."""
        if until != self._until:
            self._until = until
            self._plot()

    def _plot(self) -> None:
        traces = {run: run.trace() for run in self._runs}
        violations = [trace["violations"] for trace in traces.values() if len(trace)]
        is_none_valid = bool(violations and violations[-1][-1])
        self.violations.setVisible(any(one.any() for one in violations) and not is_none_valid)
        is_asked = self.violations.isChecked() and not self.violations.isHidden()
        measure = "violations" if is_none_valid or is_asked else "best"
        is_detailed = len(traces) <= MOST_DETAILED and measure == "best"
        known, self._finished = self._finished, {}
        colours = method_colours(run.method for run in traces)
        is_trial = len(traces) == 2 and are_twins(*traces)
        series = []
        for run, trace in traces.items():
            name = run.side if is_trial else run.method
            key = (run, name, colours[run.method], self.axis.value, measure, is_detailed)
            lines = known.get(key) or _lines(trace, *key)
            series += lines
            if run.result:
                self._finished[key] = lines
        if is_detailed:
            mixed = [
                one for run, one in traces.items() if (one["method"] != run.algorithm.name).any()
            ]
            series += _finders(mixed, self.axis.value)
        falls_far = self._is_for_function and _falls_far(series)
        self.set_logarithmic(falls_far and self.axis.value == "evaluations", falls_far)
        self.set_series(series if self._until is None else [_cut(s, self._until) for s in series])
        self._frame(series)
        self._name(measure)

    def _name(self, measure: str) -> None:
        if not self._runs:
            self.title.setText("Waiting for the first generation")
            self.mark_level("", None)
            return
        problem = self._runs[-1].problem
        names = {run.problem.name for run in self._runs}
        subject = problem.name if len(names) == 1 else f"{len(names)} instances"
        self.title.setText(self._heading or subject)
        across = self.axis.currentText()
        if self._is_for_function and self.axis.value == "evaluations":
            across = "Calls to the function"
        if measure == "violations":
            self.name_axes(across, "Constraints broken")
            self.mark_level("valid", 0)
            return
        self.name_axes(across, f"Best value ({problem.sense}imised)")
        optima = {run.problem.optimum for run in self._runs}
        self.mark_level("stated optimum", problem.optimum if len(optima) == 1 else None)

    def _frame(self, series: Sequence[Series]) -> None:
        """Around a run of one generation, pyqtgraph would show negative times."""
        self.keep_in_view(*_framed(series if self._until is not None else []))
        ends = {float(one.x[end]) for one in series if len(one.x) for end in (0, -1)}
        was_one_moment, self._is_one_moment = self._is_one_moment, len(ends) == 1
        if self._is_one_moment:
            self.item.setXRange(0, 2 * ends.pop() or 1)
        elif was_one_moment:
            self.item.enableAutoRange()


def _lines(
    trace: np.ndarray,
    run: QueuedRun,
    name: str,
    colour: int,
    axis: str,
    measure: str,
    with_mean: bool,
) -> list[Series]:
    x, y = trace[axis], trace[measure]
    lines = [Series(name, x, y, colour, "steps")]
    if with_mean and run.algorithm.accepts("population") and np.isfinite(trace["mean"]).any():
        # Each fresh population starts far below the best, whose curve it would flatten.
        mean = Series("population mean", x, trace["mean"], colour, "dashed", is_framed=False)
        lines.append(mean)
    if with_mean and np.isfinite(trace["bound"][:-1]).any():
        # A weak bound would flatten the curve, so only one that is within its span is framed.
        span = np.ptp(y[np.isfinite(y)]) if np.isfinite(y).any() else 0
        is_near = bool(np.nanmax(np.abs(trace["bound"] - np.nan_to_num(y[-1]))) <= span)
        lines.append(Series("bound", x, trace["bound"], colour, "dashed", is_framed=is_near))
    return [*lines, Series("", x[-1:], y[-1:], colour, "points")]


def _framed(series: Sequence[Series]) -> tuple[np.ndarray, np.ndarray]:
    """The points that decide the axes."""
    x, y = (
        np.concatenate([[], *(getattr(one, side) for one in series if one.is_framed)])
        for side in "xy"
    )
    return x[np.isfinite(y)], y[np.isfinite(y)]


def _falls_far(series: Sequence[Series]) -> bool:
    values = _framed(series)[1]
    above = values[values > 0]
    is_positive = len(above) and values.min() >= 0
    return bool(is_positive and values[0] > LOGARITHMIC_FALL * above.min())


def _cut(series: Series, until: float) -> Series:
    seen = np.asarray(series.x) <= until
    return replace(series, x=np.asarray(series.x)[seen], y=np.asarray(series.y)[seen])


def _finders(traces: Sequence[np.ndarray], axis: str) -> list[Series]:
    """A mark at each improvement, named after the method that made it."""
    if not traces:
        return []
    steps = np.concatenate([trace[np.diff(trace["best"], prepend=np.nan) != 0] for trace in traces])
    steps = steps[np.isfinite(steps["best"]) & (steps["method"] != "")]
    series = []
    for place, finder in enumerate(dict.fromkeys(steps["method"].tolist())):
        own, colour = steps[steps["method"] == finder], FINDER_COLOURS[place % len(FINDER_COLOURS)]
        own = own[:: math.ceil(len(own) / MOST_MARKS)]
        name = f"by {method_name(finder)}"
        series.append(Series(name, own[axis], own["best"], colour, "points"))
    return series
