"""Saving a run's report."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from gui import dialogs
from gui.panels.solve.queued_run import QueuedRun
from gui.studio import Studio
from gui.widgets.job_strip import JobStrip
from solver.runtime.progress import Progress


class ReportStrip(JobStrip):
    """Shows how far the report is, which may first look for alternatives."""

    def __init__(self, studio: Studio, panel: QWidget) -> None:
        self._studio, self._writer = studio, studio.worker(panel)
        super().__init__(self._writer)

    def ask(self, run: QueuedRun | None) -> None:
        if not (run and run.result):
            return
        studio, kinds = self._studio, {".html": "Web page"}
        if path := dialogs.save_file(self, "Save a report", run.problem.name, kinds, studio.inputs):
            offer = "Show it", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))
            self._writer.start(
                lambda progress: self._write(run, path, progress),
                lambda _: studio.notify(f"Saved {path.name}", offer),
                message="Writing the report",
            )

    def _write(self, run: QueuedRun, path: Path, progress: Progress) -> None:
        from fca.advisor.solutions.rules import find_rules, solution_rules
        from solver.reports.page import report_run, save_report

        assert run.result
        if run.stored_id is None:
            save_report(path, run.problem, run.result, progress, find_rules=find_rules)
        else:
            workspace = self._studio.workspace()
            report_run(path, workspace, run.stored_id, progress, find_rules=solution_rules)
