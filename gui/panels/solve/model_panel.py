"""A run's networks, generation by generation."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QTabWidget, QWidget

from gui.panels.solve.queue import Run
from gui.panels.solve.recorder import Snapshot
from gui.panels.solve.tree_view import TreeView
from gui.plots.heat_map import HeatMap
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import button
from gui.widgets.empty import EmptyState
from gui.widgets.layout import column, holder, row
from gui.widgets.text import ElidedLabel, counted
from solver.problems.problem import AnyProblem
from solver.search.model import Model

# About as many as there are pixels; larger instances are drawn in blocks of variables.
MOST_CELLS = 200
SHOW_MS = 4000
LONGEST_FRAME_MS = 400
SHORTEST_FRAME_MS = 100
NO_RUN = ("No model yet", "Solve an instance with hBOA to see the dependencies that it learns.")


class DependencyMatrix(HeatMap):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, "Splits per pair", "Variable split on", "Tree of variable")
        self._model: Model | None = None

    def show_model(self, model: Model) -> None:
        self._model = model
        block = -(-model.size // MOST_CELLS)
        firsts = range(0, model.size, block)
        trees, tests = model.splits()
        counts = np.zeros((len(firsts), len(firsts)), np.int32)
        np.add.at(counts, (trees // block, tests // block), 1)
        names = [str(first) for first in firsts]
        self.set_values(counts, names, names, (0, max(2, block)))
        step = max(10 ** len(str(model.size // 15)) // 2, 1)
        for side in ("left", "bottom"):
            self.name_ticks(
                side, ((at / block + 0.5, str(at)) for at in range(0, model.size, step))
            )

    def rows(self) -> Iterator[list[object]]:
        yield ["tree of variable", "variable split on", "splits"]
        if self._model:
            pairs = Counter(zip(*(part.tolist() for part in self._model.splits()), strict=True))
            yield from ([*pair, count] for pair, count in sorted(pairs.items()))


class ModelPanel(QWidget):
    replay_requested = Signal(object)

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._run: Run | None = None
        self._snapshots: list[Snapshot] = []
        self._shown: Snapshot | None = None
        self._worker = studio.worker(self)
        self.histogram = Plot(studio, "Splits by distance", "Distance", "Share of splits")
        self.matrix = DependencyMatrix(studio)
        self.tree = TreeView()
        self.tabs = QTabWidget()
        self.tabs.addTab(self.matrix, "Dependency matrix")
        self.tabs.addTab(self.tree, "Decision tree")
        self.caption = ElidedLabel(role="muted")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setToolTip("Go through the generations; at the right end it follows the run")
        self.slider.valueChanged.connect(self._draw)
        self.play_button = button("Play", "Go through the generations in turn", self.play, "quiet")
        self._player = QTimer(self)
        self._player.timeout.connect(self._advance)
        self.slider.sliderPressed.connect(self._player.stop)
        self.replay_button = button(
            "Replay", "Repeat this run from its seed", lambda: self.replay_requested.emit(self._run)
        )
        self.replay_button.hide()
        parts = column(
            self.caption,
            row(self.play_button, self.slider),
            (self.histogram, 2),
            (self.tabs, 3),
            spacing=4,
        )
        self.state = EmptyState(holder(parts), *NO_RUN, self.replay_button)
        self.setLayout(column(self.state))

    def show_run(self, run: Run | None) -> None:
        follows = run is not self._run or self.slider.value() == self.slider.maximum()
        snapshots = run.recorder.snapshots() if run and run.recorder else []
        if not snapshots and run and run.state == "running" and run.settings.algorithm == "hboa":
            return  # Between queued runs, the last model stays rather than flicker.
        self._run, self._snapshots = run, snapshots
        if not snapshots:
            self._worker.cancel()
            self._shown = None
            self._explain(run)
            return
        place = len(snapshots) - 1
        if not follows and self._shown:
            generations = [snapshot.point.generation for snapshot in snapshots]
            place = min(int(np.searchsorted(generations, self._shown.point.generation)), place)
        self.slider.blockSignals(True)
        self.slider.setMaximum(len(snapshots) - 1)
        self.slider.setValue(place)
        self.slider.blockSignals(False)
        self._draw()

    def play(self) -> None:
        """Most runs end too soon to be watched, so this shows one again, slowly."""
        frame = SHOW_MS // (self.slider.maximum() + 1)
        self._player.start(min(max(frame, SHORTEST_FRAME_MS), LONGEST_FRAME_MS))
        self.slider.setValue(0)

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.slider.value() == self.slider.maximum():
            self._player.stop()

    def showEvent(self, _event: object) -> None:
        self._draw()

    def _explain(self, run: Run | None) -> None:
        forgotten = False
        if run and run.settings.algorithm != "hboa":
            self.state.explain("No model", "Only hBOA builds models.")
        elif run and run.result and run.recorder:
            self.state.explain("No model", "This run ended before it needed one.")
        elif run and run.result and run.stored_id:
            forgotten = True
            self.state.explain("Models not kept", "Only the latest runs keep theirs in memory.")
        else:
            self.state.explain(*NO_RUN)
        self.replay_button.setVisible(forgotten)

    def _draw(self) -> None:
        if not (self._run and self._snapshots and self.isVisible()):
            return
        snapshot = self._snapshots[self.slider.value()]
        if snapshot is not self._shown:
            self._shown = snapshot
            job = partial(_distance_counts, self._run.problem, snapshot.model)
            self._worker.start(job, partial(self._show, snapshot))

    def _show(self, snapshot: Snapshot, counts: np.ndarray) -> None:
        point, model = snapshot
        splits = counted(int(counts.sum()), "split")
        self.caption.setText(
            f"Generation {point.generation:,}, population {point.population:,}, {splits}"
        )
        shares = counts / max(counts.sum(), 1)
        longest = max(len(np.trim_zeros(counts[:-1], "b")) - 1, 1)
        distances = np.arange(1, longest + 1)
        bars = [Series("", distances, shares[distances], 0, "bars")]
        ticks = [(float(distance), str(distance)) for distance in distances]
        if counts[-1]:
            beyond = longest + 1 + longest // 8
            bars.append(Series("no path", [beyond], shares[-1:], None, "bars"))
            ticks.append((beyond, "∞"))
        self.histogram.set_series(bars)
        self.histogram.name_ticks("bottom", ticks)
        self.matrix.show_model(model)
        self.tree.show_model(model)
        self.state.set_empty(False)


def _distance_counts(problem: AnyProblem, model: Model, _progress: object) -> np.ndarray:
    """How many splits span each distance; the last entry counts those with no path."""
    from solver.problems.distances import distances_between, interaction_graph

    distances = distances_between(interaction_graph(problem), *model.splits())
    return np.bincount(distances, minlength=problem.size + 1)
