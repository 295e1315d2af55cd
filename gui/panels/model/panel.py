"""A run's models, generation by generation; or two runs' side by side."""

from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QSplitter, QWidget

from gui.panels.model.frame import Frame
from gui.panels.model.groups import GroupList
from gui.panels.model.views import ModelViews
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.solve.recorder import Snapshot
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import column, holder, row
from gui.widgets.text import ElidedLabel
from gui.workers import Channel
from solver.problems.problem import BlackBox
from solver.problems.walsh import Terms
from solver.search.algorithms import ALGORITHMS

if TYPE_CHECKING:
    from solver.experience.split_statistics import SplitStatistics

SHOW_MS = 6000
LONGEST_FRAME_MS = 400
SHORTEST_FRAME_MS = 100
NO_RUN = ("No model yet", "Solve an instance to see which variables the search ties together.")
Models = list[tuple[QueuedRun, list[Snapshot]]]


class ModelPanel(QWidget):
    replay_requested = Signal(object)

    def __init__(self, studio: Studio, choice: VariableChoice) -> None:
        super().__init__()
        self._studio = studio
        self._worker = studio.worker(self)
        self._runs: list[QueuedRun] = []
        # What the job was last given, and the whole-run frames that came of it.
        self._asked: list[tuple[QueuedRun, int]] = []
        self._frames: dict[QueuedRun, Frame] = {}
        self._play_when_done = False
        self._choice = choice
        self.groups = GroupList(studio, choice)
        self.caption = ElidedLabel(role="muted")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setToolTip("Go through the generations; the right end shows the whole run")
        self.play_button = button("Play", "Go through the generations in turn", self.play, "quiet")
        self.replay_button = button("Replay", "Repeat this run from its seed", self._replay)
        self.replay_button.hide()
        self._player = QTimer(self)
        self._parts = QSplitter(handleWidth=10)
        player = row(self.play_button, (self.slider, 1), (self.caption, 1))
        content = holder(column((self._parts, 1), player, spacing=2))
        self.state = EmptyState(content, *NO_RUN, self.replay_button)
        self.setLayout(column(self.state))
        self.setContentsMargins(0, 4, 0, 0)
        self.slider.valueChanged.connect(self._draw)
        self.slider.sliderPressed.connect(partial(self._set_playing, False))
        self._player.timeout.connect(self._advance)

    @cached_property
    def left(self) -> ModelViews:
        """Like `right`, it is built when first shown: their plots would slow the page's opening."""
        return ModelViews(self._studio, self._choice)

    @cached_property
    def right(self) -> ModelViews:
        return ModelViews(self._studio, self._choice)

    def show_runs(self, run: QueuedRun | None, other: QueuedRun | None) -> None:
        self._runs = [one for one in (run, other) if run and one]
        self._refresh()

    def play(self) -> None:
        """Most runs end too soon to be watched, so this shows one again, slowly."""
        self._set_playing(not self._player.isActive())
        if self._player.isActive() and self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)

    def play_when_done(self) -> None:
        """For the run that is about to start."""
        self._play_when_done, self._frames = True, {}

    def showEvent(self, _event: object) -> None:
        if not self._parts.count():
            self.right.tabs.setCurrentWidget(self.right.matrix)
            for views in (self.left, self.right):
                views.tabs.currentChanged.connect(self._match_tabs)
                self._parts.addWidget(views)
            self._parts.addWidget(self.groups)
            self._parts.setSizes([350, 350, 200])
        self._refresh()

    def _refresh(self) -> None:
        """A job under way is left to end, or a long run would never be drawn."""
        if not self.isVisible() or self._worker.busy:
            return
        models = [(run, run.snapshots()) for run in self._runs]
        lacking = next((run for run, snapshots in models if not snapshots), None)
        if (
            lacking
            and lacking.state == "running"
            and lacking.algorithm.shows_model
            and self._frames
        ):
            return  # Between queued runs, the last model stays rather than flicker.
        if lacking or not models:
            self._asked, self._frames = [], {}
            self._explain(lacking)
            return
        asked = [
            (run, snapshots[-1].point.generation + bool(run.result)) for run, snapshots in models
        ]
        if asked != self._asked:
            self._asked = asked
            if not self._frames:
                self.state.explain("", "Drawing the model…")
                self.replay_button.hide()
            self._worker.start(partial(self._picture, models), self._show)

    def _picture(self, models: Models, progress: Channel) -> dict[QueuedRun, Frame]:
        from solver.inspection.pictures import picture_models
        from solver.runtime.compiling import watching_compiler

        frames = {}
        with watching_compiler(progress):
            for run, snapshots in models:
                bias = self._splits_of_bias(run)
                splits = [snapshot.dependencies() for snapshot in snapshots]
                last_counts = isinstance(snapshots[-1].model, Terms)
                picture = picture_models(run.problem, splits, bias, progress, last_counts)
                frames[run] = Frame(run.problem, snapshots, picture)
        return frames

    def _splits_of_bias(self, run: QueuedRun) -> "SplitStatistics | None":
        """As the run used it; a series has added to it since."""
        workspace, name = self._studio.workspace(), run.request.bias
        if name and run.stored_id is not None:
            bias = workspace.runs.bias(run.stored_id)
        else:
            bias = workspace.biases.get(name) if name and workspace.biases.exists(name) else None
        return bias.splits if bias else None

    def _show(self, frames: dict[QueuedRun, Frame]) -> None:
        is_new = list(frames) != list(self._frames)
        follows = is_new or self.slider.value() == self.slider.maximum()
        was_pair, self._frames = len(self._frames) > 1, frames
        self.slider.blockSignals(True)
        self.slider.setMaximum(max(len(frame.snapshots) for frame in frames.values()))
        if follows:
            self.slider.setValue(self.slider.maximum())
        self.slider.blockSignals(False)
        self._match_tabs(self.left.tabs.currentIndex())
        if was_pair and len(frames) == 1:
            self.right.tabs.setCurrentIndex(0 if self.left.tabs.currentIndex() else 1)
        self.state.set_empty(False)
        self._draw()
        self._refresh()
        if self._play_when_done and not self._worker.busy and all(run.result for run in frames):
            self._play_when_done = False
            self.play()

    def _draw(self) -> None:
        """Two runs are shown at the same share of their length."""
        value, last = self.slider.value(), self.slider.maximum()
        frames = {
            run: whole
            if value == last
            else replace(whole, place=value * len(whole.snapshots) // last)
            for run, whole in self._frames.items()
        }
        if not frames:
            return
        runs = list(frames)
        for views, run in ((self.left, runs[0]), (self.right, runs[-1])):
            views.show_frame(frames[run], run.title if len(runs) > 1 else "")
        self.groups.show_frame(frames[runs[0]])
        self.caption.setText(frames[runs[0]].caption if len(runs) == 1 else "")

    def _match_tabs(self, index: int) -> None:
        if len(self._frames) > 1:
            self.left.tabs.setCurrentIndex(index)
            self.right.tabs.setCurrentIndex(index)

    def _set_playing(self, playing: bool) -> None:
        self.play_button.setText("Hold" if playing else "Play")
        self._player.stop()
        if playing:
            frame = SHOW_MS // (self.slider.maximum() + 1)
            self._player.start(min(max(frame, SHORTEST_FRAME_MS), LONGEST_FRAME_MS))

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._set_playing(False)

    def _replay(self) -> None:
        for run in self._runs:
            if not run.recorder:
                self.replay_requested.emit(run)

    def _explain(self, run: QueuedRun | None) -> None:
        forgotten = bool(run and run.stored_id and run.algorithm.shows_model and not run.recorder)
        is_function = bool(run and isinstance(run.problem, BlackBox))
        forgotten &= not is_function
        if forgotten:
            self.state.explain("Models not kept", "Only the latest runs keep theirs in memory.")
        elif run and run.result:
            why = "It ended before it needed one."
            if not ALGORITHMS["hboa"].can_take(run.problem):
                why = "hBOA, which builds the models, does not work on linear constraints."
            if is_function:
                why = "No structure was found in the function within these calls."
            if not run.algorithm.shows_model:
                why = f"{run.algorithm.title} builds none; the default algorithm and hBOA do."
            self.state.explain(f"No model in run {run.stored_id or ''}", why)
        else:
            self.state.explain(*NO_RUN)
        self.replay_button.setVisible(forgotten)
