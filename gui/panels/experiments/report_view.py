"""An experiment's results so far: the paper's two figures, the speedups and the failures."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import Dropdown
from gui.widgets.layout import column, holder, row
from gui.widgets.result_table import ResultTable
from gui.widgets.text import counted, label
from solver.experiments.report import Outcome, Report, kappa_words
from solver.experiments.tables import Table
from solver.operations.speedups import MEASURES

VIEWS = {
    **{f"{words[0].upper()}{words[1:]} by κ": (key, "kappa") for key, words in MEASURES.items()},
    "All four by κ": (None, "kappa"),
    "CPU time by size": ("cpu_seconds", "size"),
}


class Digest(NamedTuple):
    """What is drawn of a report, worked out on the job's thread."""

    report: Report
    shares: dict[str, tuple[np.ndarray, np.ndarray]]
    speedups: Table
    failures: Table
    notes: list[str]

    @classmethod
    def of(cls, report: Report) -> "Digest":
        failures: Table = [["study", "instance", "side", "cause"], *map(list, report.failures())]
        return cls(report, report.split_shares(), report.table(), failures, report.notes())


class ReportView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.report: Report | None = None
        self.view = Dropdown(VIEWS, "Which speedups to plot; the bars are 95% intervals")
        self.view.setMinimumContentsLength(16)
        self.splits = Plot(studio, "Splits by distance", "Distance", "Share of splits")
        self.speedups = Plot(studio, "Speedup", "κ", "Unbiased ÷ biased", [self.view])
        self.speedups.mark_level("no gain", 1)
        self.table, self.failures = ResultTable(studio), ResultTable(studio)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.table, "Speedups")
        self.tabs.addTab(self.failures, "Failures")
        self.verdict = label(wrap=True)
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(holder(row((self.splits, 2), (self.speedups, 3), spacing=16)))
        halves.addWidget(holder(column(self.verdict, (self.tabs, 1), spacing=4)))
        halves.setSizes([310, 230])
        self.setLayout(column(halves))
        self.view.currentIndexChanged.connect(self._plot_speedups)

    def show_digest(self, digest: Digest) -> None:
        self.report = digest.report
        curves = enumerate(digest.shares.items())
        self.splits.set_series([Series(name, *xy, place, "marked") for place, (name, xy) in curves])
        self.table.set_table(digest.speedups)
        self.failures.set_table(digest.failures)
        self.tabs.setTabText(1, f"Failures ({len(digest.failures) - 1:,})")
        self.verdict.setText(" ".join([_verdict(digest.report), *digest.notes]))
        self._plot_speedups()

    def _plot_speedups(self) -> None:
        if self.report is None:
            return
        measure, across = self.view.value
        curves: dict[str, list[tuple[Outcome, str]]] = {}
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

        def x(one: Outcome) -> float:
            return one.study.variables if across == "size" else places[one.kappa]

        self.speedups.name_ticks("bottom", None if across == "size" else ticks)
        self.speedups.name_axes("Variables" if across == "size" else "κ", "Unbiased ÷ biased")
        study = "" if measure else f" on {self.report.plan.studies[-1].label}"
        self.speedups.title.setText(f"Speedup{study}")
        self.speedups.set_series(
            [_curve(name, points, x, place) for place, (name, points) in enumerate(curves.items())]
        )


def _curve(
    name: str, points: Sequence[tuple[Outcome, str]], x: Callable[[Outcome], float], colour: int
) -> Series:
    rows = sorted((x(one), *one.speedups[measure][:3]) for one, measure in points)
    places, values, low, high = np.array(rows).T
    return Series(name, places, values, colour, "marked", low, high)


def _verdict(report: Report) -> str:
    state = "" if report.finished else f"So far ({len(report.results):,} of {report.jobs:,} jobs): "
    known = [one for one in report.outcomes if np.isfinite(one.speedups["cpu_seconds"].value)]
    if not known:
        return state + ("No instance could be compared." if report.finished else "no speedups yet.")
    best = max(known, key=lambda one: one.speedups["cpu_seconds"].value)
    compared = counted(best.compared, "instance")
    gain = best.speedups["cpu_seconds"]
    doubt = "" if gain.low > 1 or gain.high < 1 else " That is within noise."
    return (
        f"{state}The best CPU-time speedup is {gain}, at "
        f"κ = {kappa_words(best.kappa)} on {best.study.label} ({compared}).{doubt}"
    )
