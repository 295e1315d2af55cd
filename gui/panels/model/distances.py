"""How far apart the variables of a split are: in one network, and as the run goes on."""

import numpy as np
from PySide6.QtWidgets import QWidget

from gui.panels.model.frame import Frame
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.layout import column
from gui.widgets.text import tip

SHARE = "Share of splits"
# The plot over time joins all longer distances in one line.
NEAR = 3
HELP = (
    "Every split of hBOA's networks counts, also those made by chance. For a function that hBOA "
    "did not search, the network is learned from the better half of its calls."
)


class HistogramView(Plot):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "Splits by distance", "Distance between variables", SHARE)
        self.title.setToolTip(tip(HELP))
        self._frame: Frame | None = None
        self._tallest = 1.0

    def show_frame(self, frame: Frame) -> None:
        is_new = not self._frame or self._frame.inspection is not frame.inspection
        self._frame = frame
        if is_new and (histogram := frame.inspection.histogram):
            every = [histogram.shares(network) for network in range(len(histogram.splits))]
            every += [] if histogram.expected is None else [histogram.expected]
            self._tallest = np.nan_to_num(every).max() or 1.0
        self.mark(None)

    def mark(self, variable: int | None) -> None:
        if not (frame := self._frame) or not (histogram := frame.inspection.histogram):
            self.set_series([])
            return
        x, network = np.arange(len(histogram.labels)), frame.moment and frame.moment.network
        name = "whole run" if network is None else "this model"
        series = [Series(name, x, np.nan_to_num(histogram.shares(network)), 0, "bars")]
        if histogram.expected is not None:
            series.append(Series("the bias expects", x, histogram.expected, 1, "marked"))
        if variable is not None:
            name = f"variable {frame.problem.variable_names[variable]}"
            series.append(Series(name, x, histogram.shares(network, variable), 6, "points"))
        self.set_series(series)
        has_pathless = any(each.y[-1] > 0 for each in series)
        self.name_ticks("bottom", enumerate(histogram.labels[:-1] + ["∞"] * has_pathless))
        self.item.setYRange(0, self._tallest if variable is None else 1)


class DistanceView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.histogram = HistogramView(studio)
        self.timeline = Plot(studio, "Over the run", "Network", SHARE)
        self.setLayout(column(self.histogram, self.timeline, spacing=2))

    def mark(self, variable: int | None) -> None:
        self.histogram.mark(variable)

    def show_frame(self, frame: Frame) -> None:
        self.histogram.show_frame(frame)
        if not (histogram := frame.inspection.histogram):
            return
        networks = np.arange(len(histogram.splits))
        self.timeline.setVisible(len(networks) > 1)
        shares = np.array([histogram.shares(network) for network in networks.tolist()])
        lines = dict(zip(histogram.labels[:-1][:NEAR], shares.T, strict=False))
        lines[f"{NEAR + 1}+"] = shares[:, NEAR:-1].sum(axis=1)
        lines["no path"] = shares[:, -1]
        series = [
            Series(f"distance {name}" if name == "1" else name, networks + 1, line, colour)
            for colour, (name, line) in enumerate(lines.items())
            if np.nansum(line)
        ]
        if frame.moment and frame.moment.network is not None:
            series.append(Series("", [frame.moment.network + 1] * 2, [0, 1], None, "dashed"))
        self.timeline.set_series(series)
        self.timeline.item.setYRange(0, 1)
