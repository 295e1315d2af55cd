"""The runs of this session, carried out one after another."""

import time
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from gui.panels.solve.queued_run import QueuedRun
from gui.panels.solve.recorder import Recorder
from gui.studio import Studio
from gui.workers import Channel
from solver.operations.series_choice import series_for
from solver.operations.solving import carry_out
from solver.runtime.compiling import COMPILING
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Report
from solver.search.real_methods import SWITCHING
from solver.search.result import Point, Result
from solver.store.database import WorkspaceError
from solver.store.solving import Unsaved, replay

if TYPE_CHECKING:
    from solver.search.optimiser import Adviser, Optimiser

# Older runs give up their recordings, and then show what was stored with them.
RUNS_WITH_MODELS = 12


class RunQueue(QObject):
    # Something about some run is new; this comes far more often than it is worth drawing.
    changed = Signal()
    # The queue has started, paused, resumed or come to an end.
    state_changed = Signal()

    def __init__(self, studio: Studio, parent: QObject) -> None:
        super().__init__(parent)
        self._studio = studio
        self.runs: list[QueuedRun] = []
        # The run under way, or else the last one.
        self.newest: QueuedRun | None = None
        self.paused = False
        self._waiting: deque[QueuedRun] = deque()
        self._with_models: deque[QueuedRun] = deque()
        self._worker = studio.worker(self)
        self._worker.reported.connect(self._note)
        # Says how far compilation is, while a run waits for it.
        self.compiling = ""

    @property
    def busy(self) -> bool:
        return self._worker.busy or bool(self._waiting)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def add(self, runs: Iterable[QueuedRun]) -> None:
        for run in runs:
            run.state = "queued"
            self._waiting.append(run)
            if run.result is None:
                self.runs.append(run)
        self._advance()
        self.state_changed.emit()

    def adopt(self, stored: Iterable[QueuedRun]) -> list[QueuedRun]:
        """List finished runs from the workspace; one that is listed already stands for itself."""
        listed = {run.stored_id: run for run in self.runs}
        runs = [listed.get(run.stored_id, run) for run in stored]
        self.runs += [run for run in runs if run.stored_id not in listed]
        self.state_changed.emit()
        return runs

    def set_paused(self, paused: bool) -> None:
        self.paused = paused
        self._worker.set_paused(paused)
        self._advance()
        self.state_changed.emit()

    def stop(self) -> None:
        """End the current run with its best so far, and forget those that have not begun."""
        for run in self._waiting:
            run.state = "done"
        unborn = {run for run in self._waiting if run.result is None}
        self.runs = [run for run in self.runs if run not in unborn]
        self._waiting.clear()
        self.paused = False
        self._worker.stop()
        self.state_changed.emit()

    def remove(self, runs: Iterable[QueuedRun]) -> None:
        gone = set(runs)
        self.runs = [run for run in self.runs if run not in gone]
        self._waiting = deque(run for run in self._waiting if run not in gone)
        self._with_models = deque(run for run in self._with_models if run not in gone)
        if self.newest in gone:
            self._worker.stop()
            self.newest = next((run for run in self.runs[::-1] if run.state != "queued"), None)
        self.paused &= self.busy
        self.state_changed.emit()

    def _advance(self) -> None:
        if self._worker.busy or self.paused or not self._waiting:
            return
        run = self.newest = self._waiting.popleft()
        run.state, run.started = "running", time.time()
        self._with_models.append(run)
        if len(self._with_models) > RUNS_WITH_MODELS:
            oldest = self._with_models.popleft()
            oldest.recorder = oldest.recorder if oldest in self._with_models else None
        job = partial(self._carry_out, run)
        self._worker.start(job, partial(self._finish, run), failed=partial(self._fail, run))

    def _note(self, report: Report) -> None:
        self.compiling = report.message if report.message.startswith(COMPILING) else ""
        self.changed.emit()

    def _carry_out(self, run: QueuedRun, progress: Channel) -> tuple[int, Result] | None:
        """On the job's thread. None if it was stopped before its first generation."""
        workspace = self._studio.workspace()
        run.recorder = recorder = Recorder()

        def watch(point: Point, optimiser: "Optimiser") -> None:
            recorder(point, optimiser)
            run.stages = optimiser.stages

        try:
            if run.stored_id is not None:
                adviser = _adviser() if run.algorithm.name == SWITCHING else None
                result = replay(workspace, run.stored_id, progress, watch, adviser=adviser)
                return run.stored_id, result
            if run.may_leave_series and (offered := run.request.bias):
                run.request = replace(run.request, bias=series_for(workspace, run.problem, offered))
            recorded = carry_out(workspace, run.problem, run.request, progress, watch, _adviser)
            run.lacked_bias = run.request.learn and not workspace.runs.row(recorded.id).bias
            return recorded
        except Cancelled:
            return None
        finally:
            recorder.finish()

    def _finish(self, run: QueuedRun, outcome: tuple[int | None, Result] | None) -> None:
        run.state = "done"
        if outcome:
            run.stored_id, result = outcome
            run.result = run.result or replace(result, splits=None)
        elif not run.result:
            self.remove([run])
        self._go_on()

    def _fail(self, run: QueuedRun, error: BaseException) -> None:
        if isinstance(error, InputError) and not error.file:
            error.file = run.problem.name
        self._studio.show_error(error)
        if isinstance(error, WorkspaceError):
            self.stop()  # Every other run would fail the same way.
        if isinstance(error, Unsaved):
            self._finish(run, (None, error.result))
        else:
            run.state, run.error = "failed", str(error)
            self._go_on()

    def _go_on(self) -> None:
        self.compiling = ""
        self.changed.emit()
        self._advance()
        if not self.busy:
            self.paused = False
            self.state_changed.emit()
            self._studio.workspace_changed.emit()


def _adviser() -> "Adviser":
    from fca.advisor.optimisers.automatic.steering import shipped_rules

    return shipped_rules()
