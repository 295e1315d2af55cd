"""An experiment's results so far: the paper's two figures, the speedups and the failures."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QWidget

from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import Dropdown
from gui.widgets.layout import column, holder, row, splitter, tabs
from gui.widgets.result_table import ResultTable
from gui.widgets.text import label
from solver.experiments.report import ExperimentReport, KappaOutcome, kappa_words
from solver.experiments.tables import TableCells
from solver.operations.speedups import MEASURES

STRENGTH = "Strength of the bias, κ"
VIEWS = {
    **{f"{words[0].upper()}{words[1:]} by κ": (key, "kappa") for key, words in MEASURES.items()},
    "All four by κ": (None, "kappa"),
    "CPU time by size": ("cpu_seconds", "size"),
}


class Digest(NamedTuple):
    """What is drawn of a report, worked out on the job's thread."""

    report: ExperimentReport
    shares: dict[str, tuple[np.ndarray, np.ndarray]]
    speedups: TableCells
    failures: TableCells
    notes: list[str]

    @classmethod
    def of(cls, report: ExperimentReport) -> "Digest":
        failures: TableCells = [
            ["study", "instance", "side", "cause"],
            *map(list, report.failures()),
        ]
        return cls(report, report.split_shares(), report.table(), failures, report.notes())


class ReportView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.report: ExperimentReport | None = None
        self.view = Dropdown(VIEWS, "Which speedups to plot; the bars are 95% intervals", 16)
        self.splits = Plot(
            studio, "Splits by distance", "Distance between variables", "Share of splits"
        )
        self.splits.item.setYRange(0, 1)
        self.speedups = Plot(studio, "Speedup", STRENGTH, "Speedup", [self.view])
        self.speedups.mark_level("no gain", 1)
        self.table, self.failures = ResultTable(studio), ResultTable(studio)
        self.tabs = tabs({"Speedups": self.table, "Failures": self.failures})
        self.verdict = label(wrap=True)
        plots = holder(row((self.splits, 2), (self.speedups, 3), spacing=16))
        tables = holder(column(self.verdict, (self.tabs, 1), spacing=4))
        halves = splitter({plots: 310, tables: 230}, upright=True, childrenCollapsible=False)
        self.setLayout(column(halves))
        self.view.currentIndexChanged.connect(self._plot_speedups)

    def show_digest(self, digest: Digest) -> None:
        self.report = digest.report
        curves = enumerate(digest.shares.items())
        self.splits.set_series([Series(name, *xy, place, "marked") for place, (name, xy) in curves])
        self.table.set_table(digest.speedups)
        self.failures.set_table(digest.failures)
        self.tabs.setTabText(1, f"Failures ({len(digest.failures) - 1:,})")
        self.verdict.setText(" ".join([digest.report.verdict(), *digest.notes]))
        self._plot_speedups()

    def _plot_speedups(self) -> None:
        if self.report is None:
            return
        measure, across = self.view.value
        curves: dict[str, list[tuple[KappaOutcome, str]]] = {}
        several = len({study.family for study in self.report.plan.studies}) > 1
        for one in self.report.outcomes:
            if across == "size":
                family = f"{one.study.family}, " if several else ""
                curves.setdefault(f"{family}κ = {kappa_words(one.kappa)}", []).append(
                    (one, measure)
                )
            elif measure:
                curves.setdefault(one.study.label, []).append((one, measure))
            elif one.study == self.report.plan.studies[-1]:
                for key, words in MEASURES.items():
                    curves.setdefault(words, []).append((one, key))
        kappas = self.report.plan.kappas
        # A κ that the bias chooses has no place on the axis, so it stands after the others.
        places = {kappa: kappa or max(filter(None, kappas), default=0) + 1 for kappa in kappas}
        ticks = [(place, kappa_words(kappa)) for kappa, place in places.items()]

        def x(one: KappaOutcome) -> float:
            return one.study.variables if across == "size" else places[one.kappa]

        self.speedups.name_ticks("bottom", None if across == "size" else ticks)
        gain = f"Speedup in {MEASURES[measure]} (×)" if measure else "Speedup over no bias (×)"
        self.speedups.name_axes("Variables" if across == "size" else STRENGTH, gain)
        study = "" if measure else f" on {self.report.plan.studies[-1].label}"
        self.speedups.title.setText(f"Speedup{study}")
        series = [_curve(*curve, x, place) for place, curve in enumerate(curves.items())]
        if measure:
            series += _controls(self.report, measure, across, sorted(places.values()))
        self.speedups.set_series(series)


def _controls(
    report: ExperimentReport, measure: str, across: str, kappas: list[float]
) -> list[Series]:
    """Dashed, and level across κ, since nothing is learned."""
    name, controls = "no learning: a fixed cut-off", list(report.controls.values())
    if across == "size":
        points = sorted((one.study.variables, one.speedups[measure].value) for one in controls)
        sizes, gains = [size for size, _ in points], [gain for _, gain in points]
        return [Series(name, sizes, gains, None, "marked")] if points else []
    ends = [kappas[0] - 0.3, kappas[-1] + 0.3]
    return [
        Series(name, ends, [one.speedups[measure].value] * 2, colour, "dashed")
        for one in controls
        for colour in [report.plan.studies.index(one.study)]
    ]


def _curve(
    name: str,
    points: Sequence[tuple[KappaOutcome, str]],
    x: Callable[[KappaOutcome], float],
    colour: int,
) -> Series:
    rows = sorted((x(one), *one.speedups[measure][:3]) for one, measure in points)
    places, values, low, high = np.array(rows).T
    return Series(name, places, values, colour, "marked", low, high)
