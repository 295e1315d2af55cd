"""The Watch tab: convergence, the distance histogram and the model, of one run or of two."""

import time
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from gui.panels.model.distances import HistogramView
from gui.panels.model.frame import Frame, frame_of, why_none
from gui.panels.model.glance import ModelGlance
from gui.panels.solve.player import Player
from gui.panels.solve.progress_plot import ProgressPlot
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.solve.story import RunStory
from gui.panels.solve.verdict import Verdict, are_twins
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import column, holder, row
from gui.widgets.table import cell_text
from gui.widgets.text import ElidedLabel, counted, duration, label
from gui.workers import Channel
from solver.operations.verdicts import bias_origin
from solver.search.result import Point

# While a run goes on, its pictures may take this share of the time.
PICTURE_SHARE = 0.03
# In seconds. The first picture may also have compiled, or laid out a graph.
LONGEST_WAIT = 4.0
INVITATION = (
    "Select one or more instances and press Solve. It needs no settings.\n"
    "Or see first how hBOA learns, and what its experience is worth."
)
Frames = dict[QueuedRun, Frame | None]


class RunGlance(QWidget):
    """One run's histogram beside its model."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.name, self.standing = label(role="heading"), ElidedLabel(role="muted")
        self.histogram, self.model = HistogramView(studio), ModelGlance(studio)
        self.state = EmptyState(holder(row((self.histogram, 1), (self.model, 1))), "", "")
        self._frame: Frame | None = None
        self.setLayout(column(row(self.name, (self.standing, 1)), (self.state, 1), spacing=0))

    def show_frame(self, frame: Frame | None, run: QueuedRun) -> None:
        if frame is None:
            self.state.explain("", why_none(run) if run.state == "failed" else "No model yet")
        elif frame is not self._frame:
            self.histogram.setVisible(frame.has_distances)
            self.histogram.show_frame(frame)
            self.model.show_frame(frame)
        self._frame = frame
        self.state.set_empty(frame is None)


class LiveView(QWidget):
    def __init__(self, studio: Studio, verdict: Verdict) -> None:
        super().__init__()
        self._studio = studio
        self._worker = studio.worker(self)
        self.runs: Sequence[QueuedRun] = ()
        self._frames: Frames = {}
        self._asked: Sequence[tuple[object, ...]] = []
        self._next_picture = 0.0
        self._to_play: QueuedRun | None = None
        self.plot = ProgressPlot(studio, "Convergence")
        self.player, self.story = Player(), RunStory()
        self.verdict, self.comparison = verdict, label(role="muted", wrap=True)
        # Built when first needed: their plots would slow the page's opening.
        self.glances: list[RunGlance] = []
        self._glances = column(spacing=4)
        self._views = row((self.plot, 5), (self._glances, 8), spacing=12)
        self._trial = holder(column(self.comparison, verdict, spacing=0))
        parts = (self._views, 1), self.player, self.story, self._trial
        self.example_button = button(
            "Watch hBOA with and without a bias",
            "Learn a bias on three spin glasses, and try it on a fourth",
            partial(studio.open, "solve", "watch"),
        )
        content = holder(column(*parts, spacing=4))
        self.state = EmptyState(content, "Ready to solve", INVITATION, self.example_button)
        self.setLayout(column(self.state))
        self.setContentsMargins(0, 4, 0, 0)
        self.player.moved.connect(self._draw)
        self.plot.axis.currentIndexChanged.connect(lambda: self._set_moments(False))

    def show_runs(self, runs: Sequence[QueuedRun]) -> None:
        """None, one or two. Of twins, the one without a bias comes first."""
        is_same, self.runs = list(runs) == list(self.runs), runs
        self.state.set_empty(not runs)
        if not runs:
            self._worker.cancel()
            self._frames, self._asked = {}, []
        while len(self.glances) < len(runs):
            self.glances.append(RunGlance(self._studio))
            self._glances.addWidget(self.glances[-1], 1)
        self.plot.show_runs([run for run in runs if run.result or run.recorder])
        self.story.show_run(runs[0] if len(runs) == 1 else None)
        self._trial.setVisible(_is_trial(runs))
        self._set_moments(is_same)
        self._ask_for_frames()

    def play_when_done(self, run: QueuedRun) -> None:
        self._to_play = run

    def _set_moments(self, keeps_place: bool) -> None:
        """Two runs share one clock: whatever the plot has along its bottom."""
        ends = [run.trace()[self.plot.axis.value] for run in self.runs]
        self.player.set_moments(np.unique(np.concatenate([[], *ends])), keeps_place)
        self._draw()

    def _ask_for_frames(self) -> None:
        """A job under way is left to end, or a long run would never be drawn."""
        asked = [(run, run.state, run.figure("evaluations")) for run in self.runs]
        is_running = any(run.state == "running" for run in self.runs)
        is_early = is_running and time.monotonic() < self._next_picture
        if asked and asked != self._asked and not self._worker.busy and not is_early:
            self._asked = asked
            self._worker.start(partial(self._picture, self.runs), self._take)

    def _picture(self, runs: Sequence[QueuedRun], progress: Channel) -> tuple[Frames, str]:
        began, workspace, last = time.thread_time(), self._studio.workspace(), runs[-1]
        frames = {run: frame_of(workspace, run, progress) for run in runs}
        name, number = last.request.bias, last.stored_id
        origin = bias_origin(workspace, name, number) if name and number else ""
        wait = min((time.thread_time() - began) / PICTURE_SHARE, LONGEST_WAIT)
        self._next_picture = time.monotonic() + wait
        return frames, _comparison(last, origin)

    def _take(self, pictures: tuple[Frames, str]) -> None:
        self._frames, comparison = pictures
        self.comparison.setText(comparison)
        if all(run.state == "running" for run in self.runs) and not self._was_blank():
            return  # The run's next news draws it.
        self._draw()
        self._ask_for_frames()
        is_ready = not self._worker.busy and all(run.result for run in self.runs)
        if self._to_play in self.runs and is_ready:
            self._to_play = None
            self.player.play()

    def _draw(self) -> None:
        moment, axis = self.player.moment, self.plot.axis.value
        self.plot.reveal(moment)
        for place, glance in enumerate(self.glances):
            glance.setVisible(place < len(self.runs))
        for glance, run in zip(self.glances, self.runs, strict=False):
            trace, frame = run.trace(), self._frames.get(run)
            seen = trace if moment is None else trace[trace[axis] <= moment]
            point = Point(*seen[-1].item()) if len(seen) else None
            glance.name.setText(self._name(run))
            glance.name.setVisible(len(self.runs) > 1)
            glance.standing.setText(_standing(run, point, len(seen) == len(trace)))
            if frame and moment is not None and len(trace):
                frame = frame.at(point or Point(*trace[0].item()))
            # Between queued runs, the last picture stays rather than flicker.
            if run in self._frames or glance.state.empty:
                glance.show_frame(frame, run)
        has_both = any(
            one.histogram.isVisibleTo(self) and one.model.isVisibleTo(self) for one in self.glances
        )
        self._views.setStretch(0, 5 if self.plot.violations.isHidden() else 7)
        self._views.setStretch(1, 8 if has_both else 4)

    def _was_blank(self) -> bool:
        return any(glance.state.empty for glance in self.glances[: len(self.runs)])

    def _name(self, run: QueuedRun) -> str:
        return run.side if _is_trial(self.runs) else run.title.partition(":")[0]


def _is_trial(runs: Sequence[QueuedRun]) -> bool:
    return len(runs) == 2 and are_twins(*runs)


def _standing(run: QueuedRun, point: Point | None, is_last: bool) -> str:
    if point is None:
        return "Starting" if run.state in ("running", "done") else run.state.capitalize()
    cost = f"{counted(point.evaluations, 'evaluation')}, {duration(point.cpu_seconds)}"
    where = f"Generation {point.generation:,}, {cost}"
    if run.problem.counts_calls:
        where = counted(point.evaluations, "call")
    is_over = is_last and run.result
    return f"{where}: {run.outcome if is_over else f'best {cell_text(point.best)}'}"


def _comparison(biased: QueuedRun, origin: str) -> str:
    size = biased.settings.population
    alike = f"seed and population of {size:,}" if size else "seed and settings"
    return f"Both runs are of {biased.algorithm.title}, with the same instance, {alike}. {origin}"
