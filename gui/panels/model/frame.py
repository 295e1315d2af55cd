"""What the views of a model are given to draw."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np

from gui.panels.solve.queued_run import QueuedRun
from gui.widgets.text import counted
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.search.result import Point
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from solver.inspection.groups import Hierarchy
    from solver.inspection.inspection import Inspection, Links, Moment
    from solver.inspection.record import Record


# About as many as can be told apart along the side of a matrix.
MOST_CELLS = 160


@dataclass(frozen=True, eq=False)
class Frame:
    """One moment of a run, or with `place` None the whole of it."""

    inspection: "Inspection"
    # Where to draw each variable; None if a drawing would show nothing, or only a blob.
    places: np.ndarray | None
    place: int | None = None
    # Of the hierarchy, from 0.
    level: int = 0

    def at(self, point: Point) -> "Frame":
        """As it stood at a point of the run's trace."""
        return replace(self, place=self.inspection.moment_at(point))

    @property
    def problem(self) -> AnyProblem:
        return self.inspection.problem

    @property
    def is_blob(self) -> bool:
        """Nothing was found, and what the problem states would fill any picture evenly."""
        is_dense = self.places is None and self.problem.size > MOST_CELLS
        return is_dense and not len(self.inspection.links.strengths)

    @cached_property
    def has_distances(self) -> bool:
        """Where no split has a path, as among a function's first calls, there is only one bar."""
        histogram = self.inspection.histogram
        return bool(histogram and (histogram.expected is not None or histogram.shares()[-1] != 1))

    @property
    def steps(self) -> int:
        return len(self.inspection.moments)

    @property
    def moment(self) -> "Moment | None":
        return None if self.place is None else self.inspection.moments[self.place]

    @cached_property
    def links(self) -> "Links":
        return self.inspection.links_at(self.place)

    @cached_property
    def missed(self) -> "Links":
        return self.inspection.missed(self.place)

    @cached_property
    def hierarchy(self) -> "Hierarchy":
        return self.inspection.hierarchy_at(self.place)

    @property
    def link_kinds(self) -> tuple[str, str, str]:
        """What a legend calls the true, spurious and missed links; "" to leave them out."""
        return ("true", "spurious", "not learned") if self.inspection.known else ("found", "", "")

    def links_by_kind(self) -> Iterator[tuple[str, "Links"]]:
        return zip(
            self.link_kinds, (self.links.true, self.links.spurious, self.missed), strict=True
        )

    @property
    def caption(self) -> str:
        links = counted(len(self.links.strengths), "link")
        return f"{self.moment.words if self.moment else 'Whole run'}: {links} beyond chance"


# The live view and the Model tab share the frame of a run that has ended, while either shows it.
_frames: WeakValueDictionary[QueuedRun, Frame] = WeakValueDictionary()


def frame_of(workspace: Workspace, run: QueuedRun, progress: Progress) -> Frame | None:
    """A job. None until the run has made a step."""
    from solver.inspection.layout import lay_out
    from solver.inspection.pictures import is_blob, picture_problem
    from solver.inspection.runs import inspect

    if (frame := _frames.get(run)) or not (record := _record_of(workspace, run)):
        return frame
    inspection, places = inspect(record, progress), None
    lines = inspection.known.pairs if inspection.known else inspection.links.pairs
    if len(lines.first) and inspection.known:
        picture = picture_problem(run.problem, progress)
        places = None if picture.is_blob else picture.places
    elif len(lines.first):
        places = lay_out(lines.matrix(run.problem.size), progress)
    frame = Frame(inspection, None if places is None or is_blob(places, lines) else places)
    if record.has_ended:
        _frames[run] = frame
    return frame


def why_none(run: QueuedRun | None) -> str:
    if run and run.state == "failed":
        return "The run failed before it found anything."
    return "Solve an instance to see which variables the search ties together."


def _record_of(workspace: Workspace, run: QueuedRun) -> "Record | None":
    from solver.inspection.record import Record

    result, recorder, stored, name = run.result, run.recorder, run.stored_id, run.request.bias
    if name and stored is not None:
        bias = workspace.runs.bias(stored)  # A series has added to it since.
    else:
        bias = workspace.biases.get(name) if name and workspace.biases.exists(name) else None
    snapshots = recorder.snapshots() if recorder else []
    expected = bias.splits if bias else None
    record = Record(run.problem, run.settings, expected=expected, snapshots=snapshots)
    if result:
        splits = result.splits or (None if stored is None else workspace.runs.splits(stored))
        calls = result.calls.made[: result.evaluations] if result.calls else ()
        return replace(
            record, settings=result.settings, findings=result.findings, splits=splits, calls=calls
        )
    if recorder and recorder.latest:
        return replace(record, findings=recorder.findings, calls=recorder.calls[:], has_ended=False)
    return None
