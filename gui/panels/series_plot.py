"""What each problem of a series has cost, as its bias grew."""

from functools import partial

from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import Dropdown
from solver.operations.series import SeriesStep, series_costs
from solver.search.algorithms import ALGORITHMS

COSTS = {"CPU seconds": "cpu_seconds", "Evaluations": "evaluations"}


class SeriesPlot(Plot):
    def __init__(self, studio: Studio) -> None:
        self.cost = Dropdown(COSTS, "What a run's cost is counted in", letters=8)
        self.cost.setProperty("role", "minor")
        super().__init__(studio, "Cost per problem", tools=[self.cost])
        self.steps: list[SeriesStep] = []
        self._name: str | None = None
        self._is_of_functions = False
        self._worker = studio.worker(self)
        self.cost.currentIndexChanged.connect(self._plot)
        self._plot()

    def show_bias(self, name: str) -> None:
        self._worker.start(partial(self._read, name), partial(self._show, name))

    def _read(self, name: str, _progress: object) -> list[SeriesStep]:
        workspace = self._studio.workspace()
        return series_costs(workspace, name) if workspace.biases.exists(name) else []

    def _show(self, name: str, steps: list[SeriesStep]) -> None:
        self.steps = steps
        if steps and name != self._name:
            algorithm = ALGORITHMS.get(steps[-1].run.algorithm)
            self._name = name
            self._is_of_functions = bool(algorithm and algorithm.takes == ("functions",))
            self.cost.select("evaluations" if self._is_of_functions else "cpu_seconds")
        self._plot()

    def _plot(self) -> None:
        costs = [getattr(step, self.cost.value) for step in self.steps]
        numbers = range(1, len(costs) + 1)
        totals = [getattr(step.run, self.cost.value) for step in self.steps]
        series = [
            Series("until its best", numbers, costs, None, "line"),
            Series("whole run", numbers, totals, None, "dashed"),
        ]
        for name, colour, biased in (("no bias", 0, False), ("biased", 1, True)):
            own = [number for number in numbers if self.steps[number - 1].run.biased == biased]
            if own:
                series.append(Series(name, own, [costs[at - 1] for at in own], colour, "points"))
        self.set_series(series)
        is_calls = self._is_of_functions and self.cost.value == "evaluations"
        unit = "Calls" if is_calls else self.cost.currentText()
        self.name_axes("Problem, in the order solved", unit)
        self.name_ticks("bottom", ((number, str(number)) for number in numbers))
        self.item.setRange(xRange=(0.5, len(costs) + 0.5), yRange=(0, max(totals, default=0) or 1))
