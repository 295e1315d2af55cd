"""Keeps enough of a run to draw it, however many generations it takes."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from solver.experience.kind import Findings
from solver.experience.terms import found_terms
from solver.inspection.record import Snapshot
from solver.problems.walsh import Terms
from solver.search.model import Model
from solver.search.result import TRACE, Point

if TYPE_CHECKING:
    from solver.calling.callers import Call
    from solver.search.optimiser import Optimiser

MOST_POINTS = 600
MOST_MODELS = 100
MOST_NODES = 1_000_000
SECONDS_BETWEEN_NEWS = 0.1
# A function's terms take milliseconds to read, which is more than a call may take.
GROWTH_BETWEEN_TERMS = 1.15


class Recorder:
    """A run's `watch`. The job's thread writes; the GUI thread may read at any time.

    When a list is full, every other item goes, and from then on half as many are taken.
    """

    def __init__(self) -> None:
        self._points: list[Point] = []
        self._snapshots: list[Snapshot] = []
        self._point_step = self._model_step = 1
        self._seen = self._nodes = 0
        self._next_terms = 0.0
        # Of a user's function.
        self.failures: Sequence[Call] = ()
        self.calls: Sequence[Call] = ()
        self.findings: Findings = {}
        self._next_news = 0.0
        self._optimiser: Optimiser | None = None
        self._newest: Snapshot | None = None
        self.latest: Point | None = None

    def __call__(self, point: Point, optimiser: "Optimiser") -> None:
        self.latest, self._optimiser = point, optimiser
        if self._seen % self._point_step == 0:
            self._points.append(point)
            if len(self._points) > MOST_POINTS:
                self._points, self._point_step = self._points[::2], 2 * self._point_step
        if ledger := getattr(optimiser, "ledger", None):
            self.failures, self.calls = ledger.failures, ledger.calls
        if self._seen % self._model_step == 0 and self._seen >= self._next_terms:
            self._keep_model()
        self._seen += 1
        if (now := time.monotonic()) > self._next_news:
            self._next_news = now + SECONDS_BETWEEN_NEWS
            self._take_model()

    def finish(self) -> None:
        """Take the last model, and let go of the optimiser's memory."""
        self._take_model()
        self._optimiser = None

    def trace(self) -> np.ndarray:
        points = self._points[:]
        return np.array([*points, self.latest] if self.latest else [], TRACE)

    def snapshots(self) -> list[Snapshot]:
        kept, newest = self._snapshots[:], self._newest
        if newest and kept and newest.point.generation == kept[-1].point.generation:
            kept.pop()
        return [*kept, newest] if newest else kept

    def _take_model(self) -> Snapshot | None:
        model: Model | Terms | None = self._optimiser.model() if self._optimiser else None
        if model is None and self._optimiser and self.calls:
            self.findings = self._optimiser.findings()
            model = found_terms(self.findings)
            self._next_terms = GROWTH_BETWEEN_TERMS * self._seen
        if model is None or self.latest is None:
            return None
        if not (self._newest and _is_same_network(self._newest.model, model)):
            self._newest = Snapshot(self.latest, model)
        return self._newest

    def _keep_model(self) -> None:
        snapshot = self._take_model()
        if snapshot and not (self._snapshots and snapshot is self._snapshots[-1]):
            self._snapshots.append(snapshot)
            self._nodes += _weight(snapshot.model)
        if len(self._snapshots) > MOST_MODELS or self._nodes > MOST_NODES:
            self._snapshots, self._model_step = self._snapshots[::2], 2 * self._model_step
            self._nodes = sum(_weight(kept.model) for kept in self._snapshots)


def _weight(model: Model | Terms) -> int:
    """How much memory it takes, in nodes or terms."""
    return len(model) if isinstance(model, Terms) else len(model.trees)


def _is_same_network(one: Model | Terms, other: Model | Terms) -> bool:
    """A network lasts for several steps, while other methods take their turns."""
    if isinstance(one, Model) and isinstance(other, Model):
        return np.array_equal(one.ones, other.ones) and np.array_equal(one.tests, other.tests)
    return False
