"""How far apart the variables of a split are: in one model, and as the run goes on."""

import numpy as np
from PySide6.QtWidgets import QWidget

from gui.panels.model.frame import Frame
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.layout import column

SHARE = "Share of splits"
# The plot over time joins all longer distances in one line.
NEAR = 3


class DistanceView(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._frame: Frame | None = None
        self.marked: int | None = None
        self.histogram = Plot(studio, "Splits by distance", "Distance between variables", SHARE)
        self.timeline = Plot(studio, "Over the run", "Generation", SHARE)
        self.setLayout(column(self.histogram, self.timeline, spacing=2))

    def show_frame(self, frame: Frame) -> None:
        is_new = not self._frame or self._frame.problem is not frame.problem
        self._frame, self.marked = frame, None if is_new else self.marked
        self._draw_timeline(frame)
        self.mark(self.marked)

    def mark(self, variable: int | None) -> None:
        self.marked, frame = variable, self._frame
        if not frame or not (histogram := frame.picture.histogram):
            return
        x = np.arange(len(histogram.labels))
        shares = histogram.whole_run if frame.place is None else histogram.by_model[frame.place]
        name = "whole run" if frame.place is None else "this model"
        series = [Series(name, x, np.nan_to_num(shares), 0, "bars")]
        if histogram.expected is not None:
            series.append(Series("the bias expects", x, histogram.expected, 1, "marked"))
        if variable is not None:
            linkage = frame.picture.linkage
            own = histogram.of_links(
                linkage.weights(frame.place) * linkage.links.touching(variable)
            )
            series.append(
                Series(f"variable {frame.problem.variable_names[variable]}", x, own, 6, "points")
            )
        self.histogram.set_series(series)
        self.histogram.name_ticks("bottom", enumerate([*histogram.labels[:-1], "∞"]))
        self.histogram.item.setYRange(0, 1)

    def _draw_timeline(self, frame: Frame) -> None:
        if not (histogram := frame.picture.histogram):
            return
        generations = [snapshot.point.generation for snapshot in frame.snapshots]
        shares, labels = histogram.by_model, histogram.labels
        lines = dict(zip(labels[:-1][:NEAR], shares.T, strict=False))
        lines[f"{NEAR + 1}+"] = shares[:, NEAR:-1].sum(axis=1)
        lines["no path"] = shares[:, -1]
        style = "line" if len(generations) > 1 else "points"
        series = [
            Series(f"distance {name}" if name == "1" else name, generations, line, colour, style)  # type: ignore[arg-type]
            for colour, (name, line) in enumerate(lines.items())
            if np.nansum(line)
        ]
        if frame.place is not None:
            series.append(Series("", [generations[frame.place]] * 2, [0, 1], None, "dashed"))
        self.timeline.set_series(series)
        self.timeline.item.setYRange(0, 1)
