"""Choosing the run that the Solution and Model tabs show, and one to set beside it."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui.panels.solve.queued_run import QueuedRun
from gui.widgets.controls import Dropdown
from gui.widgets.layout import holder, row
from gui.widgets.text import label

MOST_LISTED = 100


class RunPicker(QWidget):
    picked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.run = Dropdown({}, "The run to show", letters=21)
        self.other = Dropdown({"no other run": None}, "A run to compare it with", letters=12)
        self._listed: tuple[object, ...] = ()
        for choice in (self.run, self.other):
            choice.setProperty("role", "minor")
            choice.currentIndexChanged.connect(self.picked)
        self._beside = holder(row(label("beside", "muted"), self.other, spacing=6))
        self.setLayout(row(self.run, self._beside, spacing=6))

    def show_runs(
        self, runs: Sequence[QueuedRun], focus: QueuedRun | None, other: QueuedRun | None
    ) -> None:
        begun = [run for run in runs if run.state != "queued"][-MOST_LISTED:]
        options = {run.title: run for run in (*reversed(begun), focus, other) if run}
        if (options, focus) != self._listed:
            self._listed = options, focus
            self.run.set_options(options)
            others = {title: run for title, run in options.items() if run is not focus}
            self.other.set_options({"no other run": None} | others)
            self._beside.setVisible(bool(others))
        self.run.select_silently(focus)
        self.other.select_silently(other)
