"""A run's recorded models, as the live view shows them."""

from dataclasses import replace

from gui.panels.model.distances import DistanceView
from gui.panels.model.frame import Frame as WholeFrame
from gui.panels.model.network import NetworkView
from gui.panels.solve.queued_run import QueuedRun
from gui.studio import Studio
from solver.runtime.progress import Progress
from solver.search.result import Point
from solver.store.workspace import Workspace


class Frame(WholeFrame):
    def at(self, point: Point) -> "Frame":
        seen = sum(one.point.generation <= point.generation for one in self.snapshots)
        return replace(self, place=max(seen - 1, 0))


class HistogramView(DistanceView):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.timeline.hide()

    @property
    def series(self) -> object:
        return self.histogram.series


class ModelGlance(NetworkView):
    pass


def frame_of(workspace: Workspace, run: QueuedRun, progress: Progress) -> Frame | None:
    from solver.inspection.pictures import picture_models

    if not (snapshots := run.snapshots()):
        return None
    name = run.request.bias
    bias = workspace.biases.get(name).splits if name and workspace.biases.exists(name) else None
    splits = [snapshot.dependencies() for snapshot in snapshots]
    return Frame(run.problem, snapshots, picture_models(run.problem, splits, bias, progress))


def why_none(_run: QueuedRun) -> str:
    return "This run has no model to show."
