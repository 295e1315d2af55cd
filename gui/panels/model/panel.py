"""A run's models, generation by generation; or two runs' side by side."""

import math
from dataclasses import replace
from functools import cached_property, partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSlider, QSplitter, QWidget

from gui.panels.model.frame import Frame, frame_of, why_none
from gui.panels.model.groups import GroupList
from gui.panels.model.views import ModelViews
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.variable_choice import VariableChoice
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import column, holder, row
from gui.widgets.text import ElidedLabel, label
from gui.workers import Channel

SHOW_MS = 6000
LONGEST_FRAME_MS = 400
SHORTEST_FRAME_MS = 100
NO_MODEL = "No model yet"
# A run under way is inspected again once it has made this many times as many evaluations.
GROWTH_BETWEEN_LOOKS = 1.1


class ModelPanel(QWidget):
    def __init__(self, studio: Studio, choice: VariableChoice) -> None:
        super().__init__()
        self._studio = studio
        self._worker = studio.worker(self)
        self._runs: list[QueuedRun] = []
        # What the job was last given, and the whole-run frames that came of it.
        self._asked: list[tuple[QueuedRun, bool, int]] = []
        self._frames: dict[QueuedRun, Frame] = {}
        # Runs of one kind leave the tabs as the user chose them.
        self._kind: tuple[int, QWidget] | None = None
        self._choice = choice
        self.groups = GroupList(studio, choice)
        self.caption = ElidedLabel(role="muted")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setToolTip("Go through the generations; the right end shows the whole run")
        self.play_button = button("Play", "Go through the generations in turn", self.play, "quiet")
        self.notes = label(role="muted", wrap=True)
        self._player = QTimer(self)
        self._parts = QSplitter(handleWidth=10)
        player = row(self.play_button, (self.slider, 1), (self.caption, 1))
        content = holder(column((self._parts, 1), self.notes, player, spacing=2))
        self.state = EmptyState(content, NO_MODEL, why_none(None))
        self.setLayout(column(self.state))
        self.setContentsMargins(0, 4, 0, 0)
        self.slider.valueChanged.connect(self._draw)
        self.slider.sliderPressed.connect(partial(self._set_playing, False))
        self.groups.level.valueChanged.connect(self._draw)
        self._player.timeout.connect(self._advance)

    @cached_property
    def left(self) -> ModelViews:
        """Like `right`, it is built when first shown: their plots would slow the page's opening."""
        return ModelViews(self._studio, self._choice, is_left=True)

    @cached_property
    def right(self) -> ModelViews:
        return ModelViews(self._studio, self._choice, is_left=False)

    def show_runs(self, run: QueuedRun | None, other: QueuedRun | None) -> None:
        self._runs = [one for one in (run, other) if run and one]
        self._refresh()

    def play(self) -> None:
        """Most runs end too soon to be watched, so this shows one again, slowly."""
        self._set_playing(not self._player.isActive())
        if self._player.isActive() and self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)

    def showEvent(self, _event: object) -> None:
        if not self._parts.count():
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
        runs = self._runs
        lacking = next((run for run in runs if run.figure("evaluations") is None), None)
        if lacking and lacking.state == "running" and self._frames:
            return  # Between queued runs, the last model stays rather than flicker.
        if lacking or not runs:
            self._asked, self._frames = [], {}
            self.state.explain(NO_MODEL, why_none(lacking))
            return
        asked = [(run, bool(run.result), _looks_due(run)) for run in runs]
        if asked != self._asked:
            self._asked = asked
            if not self._frames:
                self.state.explain("", "Drawing the model…")
            self._worker.start(partial(self._inspect, runs), self._show)

    def _inspect(self, runs: list[QueuedRun], progress: Channel) -> dict[QueuedRun, Frame]:
        workspace = self._studio.workspace()
        return {run: frame for run in runs if (frame := frame_of(workspace, run, progress))}

    def _show(self, frames: dict[QueuedRun, Frame]) -> None:
        if not frames:
            return
        first, is_new = next(iter(frames.values())), list(frames) != list(self._frames)
        follows = is_new or self.slider.value() == self.slider.maximum()
        self._frames = frames
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(frame.steps for frame in frames.values()))
            if follows:
                self.slider.setValue(self.slider.maximum())
        for control in (self.slider, self.play_button, self.caption):
            control.setVisible(self.slider.maximum() > 0)
        self.groups.setVisible(bool(len(first.inspection.hierarchy) or len(first.links.strengths)))
        self.groups.set_levels(len(first.inspection.hierarchy))
        self.notes.setText(" ".join(first.inspection.notes))
        self.state.set_empty(False)
        self._draw()
        if (kind := (len(frames), self.left.best_view(first))) != self._kind:
            self._kind = kind
            self.left.tabs.setCurrentWidget(kind[1])
            self.right.open_first()
        self._match_tabs(self.left.tabs.currentIndex())
        self._refresh()

    def _draw(self) -> None:
        """Two runs are shown at the same share of their length."""
        value, last = self.slider.value(), self.slider.maximum()
        level = self.groups.level.value() - 1
        frames = {}
        for run, whole in self._frames.items():
            place = value * whole.steps // last if value < last and whole.steps else None
            frames[run] = replace(whole, place=place, level=level)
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


def _looks_due(run: QueuedRun) -> int:
    return int(math.log(run.figure("evaluations") or 1, GROWTH_BETWEEN_LOOKS))
