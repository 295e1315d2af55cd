"""A worker's progress, time left and Stop button."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from gui.widgets.controls import button
from gui.widgets.layout import column, row
from gui.widgets.text import ElidedLabel, duration, label
from gui.workers import Worker
from solver.runtime.progress import Report

STEPS = 1000
# Quick jobs end before the strip appears, so that the layout does not flicker.
DELAY_MS = 250
SECONDS_BEFORE_ESTIMATE = 2


class JobStrip(QWidget):
    """Shown only while its worker is busy."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.message = ElidedLabel(role="muted")
        self.time_left = label(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.stop_button = button("Stop", "Stop this job", worker.stop, "quiet")
        words = row((self.message, 1), self.time_left, self.stop_button)
        self.setLayout(column(words, self.bar, spacing=2))
        self.hide()
        self._first: tuple[float, Report] | None = None
        self._delay = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._delay.timeout.connect(self.show)
        worker.busy_changed.connect(self._set_busy)
        worker.reported.connect(self._show_report)

    def _set_busy(self, busy: bool) -> None:
        self._first = None
        if busy:
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _show_report(self, report: Report) -> None:
        self.message.setText(report.message)
        self.bar.setMaximum(STEPS if report.total else 0)
        self.time_left.setText(self._estimate(report))
        if report.total:
            self.bar.setValue(int(STEPS * min(report.done / report.total, 1)))

    def _estimate(self, report: Report) -> str:
        """From the pace since the first report, which leaves out work done before a resume."""
        if report.message.endswith(" left"):
            return ""
        now = time.monotonic()
        if not self._first or self._first[1].total != report.total:
            self._first = (now, report)
        elapsed, advanced = now - self._first[0], report.done - self._first[1].done
        if not report.total or advanced <= 0 or elapsed < SECONDS_BEFORE_ESTIMATE:
            return ""
        left = elapsed * (report.total - report.done) / advanced
        return f"about {duration(max(round(left), 1))} left"
