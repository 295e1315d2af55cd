"""What each problem of a series has cost and reached, as its bias grew."""

from functools import partial
from typing import cast

import numpy as np
from PySide6.QtWidgets import QLayout

from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import Dropdown
from gui.widgets.text import label
from solver.operations.series import SeriesStep, holdings, series_costs
from solver.search.algorithms import ALGORITHMS

COSTS = {"CPU seconds": "cpu_seconds", "Evaluations": "evaluations"}
QUALITIES = {"Best value": "best", "Gap (%)": "gap"}


class SeriesPlot(Plot):
    def __init__(self, studio: Studio) -> None:
        self.cost = Dropdown(COSTS | QUALITIES, "What each run cost, or how good its answer was")
        self.cost.setProperty("role", "minor")
        super().__init__(studio, "Cost per problem", tools=[self.cost])
        self.learned = label(role="muted", wrap=True)
        cast(QLayout, self.layout()).addWidget(self.learned)
        self.steps: list[SeriesStep] = []
        self._name: str | None = None
        self._is_of_functions = False
        self._worker = studio.worker(self)
        self.cost.currentIndexChanged.connect(self._plot)
        self._plot()

    def show_bias(self, name: str) -> None:
        self._worker.start(partial(self._read, name), partial(self._show, name))

    def _read(self, name: str, _progress: object) -> tuple[list[SeriesStep], list[str]]:
        workspace = self._studio.workspace()
        if not workspace.biases.exists(name):
            return [], []
        return series_costs(workspace, name), holdings(workspace.biases.row(name))

    def _show(self, name: str, series: tuple[list[SeriesStep], list[str]]) -> None:
        self.steps = steps = series[0]
        self.learned.setText("\n".join(f"Learned: {one}." for one in series[1]))
        if steps and name != self._name:
            algorithm = ALGORITHMS.get(steps[-1].run.algorithm)
            self._name = name
            self._is_of_functions = bool(algorithm and "terms" not in algorithm.takes)
            # Runs that all take their full time differ only in what they reach.
            is_timed = all(one.run.ending == "time limit" and one.gap is not None for one in steps)
            cost = "evaluations" if self._is_of_functions else "cpu_seconds"
            self.cost.select("gap" if is_timed else cost)
        self._plot()

    def _plot(self) -> None:
        measure, numbers = self.cost.value, range(1, len(self.steps) + 1)
        is_cost = measure in COSTS.values()
        self.title.setText("Cost per problem" if is_cost else "Quality per problem")
        if is_cost:
            costs = [getattr(step, measure) for step in self.steps]
            totals = [getattr(step.run, measure) for step in self.steps]
            series = [
                Series("until its best", numbers, costs, None, "line"),
                Series("whole run", numbers, totals, None, "dashed"),
            ]
        else:
            reached = [step.gap if measure == "gap" else step.run.best for step in self.steps]
            totals = costs = list(np.array(reached, float) * (100 if measure == "gap" else 1))
            series = [Series("at its end", numbers, costs, None, "line")]
        for name, colour, biased in (("no bias", 0, False), ("biased", 1, True)):
            own = [number for number in numbers if self.steps[number - 1].run.biased == biased]
            if own:
                series.append(Series(name, own, [costs[at - 1] for at in own], colour, "points"))
        self.set_series(series)
        is_calls = self._is_of_functions and self.cost.value == "evaluations"
        unit = "Calls" if is_calls else self.cost.currentText()
        self.name_axes("Problem, in the order solved", unit)
        self.name_ticks("bottom", ((number, str(number)) for number in numbers))
        known = [one for one in totals if np.isfinite(one)] or [0]
        low = min(known) if measure == "best" else 0
        span = (low, max(known) if max(known) > low else low + 1)
        self.item.setRange(xRange=(0.5, len(costs) + 0.5), yRange=span)
