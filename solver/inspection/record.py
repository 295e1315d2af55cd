"""What a run leaves to be inspected, whether it is under way, has ended or was stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from solver.calling.callers import Call
from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts
from solver.problems.problem import AnyProblem
from solver.problems.walsh import Terms
from solver.search.model import Model
from solver.search.result import Point
from solver.search.settings import Settings

if TYPE_CHECKING:
    from solver.experience.split_statistics import SplitStatistics
    from solver.store.workspace import Workspace


class Snapshot(NamedTuple):
    point: Point
    # hBOA's network, or the terms that were found in a user's function.
    model: Model | Terms


@dataclass(frozen=True, eq=False)
class Record:
    problem: AnyProblem
    settings: Settings
    findings: Findings = field(default_factory=dict)
    splits: SplitCounts | None = None
    calls: Sequence[Call] = ()
    # Of the bias, as the run used it.
    expected: "SplitStatistics | None" = None
    # Only for a run that was watched.
    snapshots: Sequence[Snapshot] = ()
    has_ended: bool = True

    @classmethod
    def stored(cls, workspace: "Workspace", run_id: int) -> "Record":
        runs, calls = workspace.runs, workspace.calls.of_run(run_id)
        result, bias = runs.result(run_id, named=False), runs.bias(run_id)
        # A later run may have gone on from this one's calls.
        own = calls[: result.evaluations]
        expected = bias.splits if bias else None
        return cls(
            runs.problem(run_id), result.settings, result.findings, result.splits, own, expected
        )

    @property
    def watched(self) -> list[tuple[Point, Model]]:
        return [(point, model) for point, model in self.snapshots if isinstance(model, Model)]

    def networks(self) -> SplitCounts | None:
        """Of all populations if the run was watched, and otherwise of its last."""
        if self.watched:
            return splits_in([model for _, model in self.watched])
        untaught = self.findings.get("splits")
        return self.splits or (SplitCounts(**untaught) if untaught else None)

    def elites(self) -> np.ndarray:
        """The good solutions that the run met, a row each."""
        packed = self.findings.get("elites", {}).get("solutions", np.zeros((0, 1), np.uint8))
        return np.unpackbits(packed, axis=1, count=self.problem.size)


def splits_in(networks: Sequence[Model]) -> SplitCounts:
    return SplitCounts.of_models([network.splits() for network in networks], networks[0].size)
