"""What the views share that look into a stored run once they are opened."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QWidget

from gui.panels.solve.queued_run import QueuedRun
from gui.studio import Studio
from gui.widgets.job_strip import JobStrip
from gui.widgets.text import label
from solver.operations.alternatives import DEFAULT_SECONDS
from solver.problems.problem import AnyProblem

# The least CPU seconds that a view may spend unasked; they settle a small model.
_FIRST_LOOK_SECONDS = 2.0
# Acts on a run's problem, in a form whose function can be called.
WithProblem = Callable[[AnyProblem, Callable[[AnyProblem], object]], None]


class Inquiry(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._run: QueuedRun | None = None
        self._has_looked = False
        self.worker = studio.worker(self)
        self.strip, self.summary = JobStrip(self.worker), label(wrap=True)
        self.setContentsMargins(0, 6, 0, 0)

    def show_run(self, run: QueuedRun | None) -> None:
        if run is not self._run:
            self._run, self._has_looked = run, False
            self.worker.cancel()
            self.summary.clear()
            self._clear()
        self.showEvent(None)

    def showEvent(self, _event: object) -> None:
        if self.isVisible() and self._run and not self._has_looked:
            self._has_looked = True
            self._first_look()

    @property
    def first_seconds(self) -> float:
        """A model that was slow to solve gives nothing in less time than that."""
        took = self._run.result.cpu_seconds if self._run and self._run.result else 0
        return min(max(_FIRST_LOOK_SECONDS, 2 * took), DEFAULT_SECONDS)

    def _start(self, job: Callable[..., Any], done: Callable[[Any], None], message: str) -> None:
        """The job is given the workspace, the run's number and its progress."""
        if self._run and (run_id := self._run.stored_id) is not None:
            workspace = self._studio.workspace
            self.worker.start(lambda part: job(workspace(), run_id, part), done, message=message)

    def _clear(self) -> None:
        raise NotImplementedError

    def _first_look(self) -> None:
        raise NotImplementedError
