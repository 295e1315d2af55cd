"""Stored runs measured against their instance's goal, and how the methods stand on an instance."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np

from solver.experiments.ert import Descent, expected_costs
from solver.experiments.performance import MISS_FACTOR
from solver.runtime.progress import Progress
from solver.store.run_filter import RunRow
from solver.store.workspace import Workspace

# The clock's resolution, in seconds.
SHORTEST_SECONDS = 1e-5

Key = TypeVar("Key")


@dataclass(frozen=True, eq=False)
class RunGaps:
    """A run's trace, with its gap to the instance's goal at each point: 0 once it is there."""

    row: RunRow
    trace: np.ndarray
    gaps: np.ndarray

    def descent(self, cost: str) -> Descent:
        return Descent(self.trace[cost], self.gaps, getattr(self.row, cost))

    @property
    def final_gap(self) -> float:
        return float(self.gaps[-1]) if len(self.gaps) else math.inf

    @property
    def reached(self) -> bool:
        return self.final_gap == 0

    @property
    def seconds(self) -> float:
        """Until it reached the goal, or ended."""
        return max(float(self.descent("cpu_seconds").until(0)[0]), SHORTEST_SECONDS)


# Each contender's runs on one instance.
Heat = Mapping[str, Sequence[RunGaps]]


def load_gaps(
    workspace: Workspace,
    rows: Iterable[RunRow],
    progress: Progress | None = None,
    to_best: bool = False,
) -> list[RunGaps]:
    """The finished runs among these.

    An instance's goal is its runs' hardest target. With none, or with `to_best`, it is the best
    value that they found.
    """
    progress = progress or Progress()
    rows = [row for row in rows if row.status == "finished"]
    targets, bests = defaultdict(list), defaultdict(list)
    for row in rows:
        if row.target is not None and not to_best:
            targets[row.instance_id].append(row.sign * row.target)
        if row.best is not None:
            bests[row.instance_id].append(row.sign * row.best)
    runs = []
    for done, row in enumerate(rows):
        progress.check()
        progress.report("Reading runs", done, len(rows))
        goal = max(targets[row.instance_id] or bests[row.instance_id], default=0.0)
        trace = workspace.runs.trace(row.id)
        gaps = np.nan_to_num(goal - row.sign * trace["best"], nan=math.inf, posinf=math.inf)
        gaps[gaps <= 1e-9 * max(1.0, abs(goal))] = 0
        if row.reached and row.target == row.sign * goal:
            # The solver allows for a target that a file states in fewer digits.
            gaps[gaps <= gaps.min(initial=math.inf)] = 0
        runs.append(RunGaps(row, trace, np.minimum.accumulate(gaps)))
    return runs


def grouped(runs: Iterable[RunGaps], key: Callable[[RunRow], Key]) -> dict[Key, list[RunGaps]]:
    groups: dict[Key, list[RunGaps]] = {}
    for run in runs:
        groups.setdefault(key(run.row), []).append(run)
    return groups


def expected_cost(runs: Iterable[RunGaps], cost: str) -> float:
    """The ERT to the goal."""
    return float(expected_costs((run.descent(cost) for run in runs), 0)[0])


def log_seconds(runs: Iterable[RunGaps], limit: float) -> np.ndarray:
    """The log of each run's time to the goal, or of the penalty for a miss."""
    on_time = ((run.seconds, run.reached and run.seconds <= limit) for run in runs)
    return np.log([seconds if reached else MISS_FACTOR * limit for seconds, reached in on_time])


def longest_seconds(heat: Heat) -> float:
    """What stands in for the time limit among stored runs."""
    return max(
        SHORTEST_SECONDS, *(run.row.cpu_seconds or 0 for own in heat.values() for run in own)
    )


class Standing(NamedTuple):
    """One contender on one instance."""

    contender: str
    runs: int
    successes: int
    expected_seconds: float
    best: float | None
    mean_gap: float
    refusal: str | None = None

    @classmethod
    def of(cls, contender: str, runs: Sequence[RunGaps]) -> "Standing":
        values = [run.row.best for run in runs if run.row.best is not None]
        return cls(
            contender=contender,
            runs=len(runs),
            successes=sum(run.reached for run in runs),
            expected_seconds=expected_cost(runs, "cpu_seconds"),
            best=max(values, key=lambda value: runs[0].row.sign * value, default=None),
            mean_gap=fmean(run.final_gap for run in runs) if runs else math.inf,
        )

    @property
    def merit(self) -> tuple[float, float]:
        """Least for the winner: by time to the goal, then by how close it came."""
        return self.expected_seconds, self.mean_gap


def standings(heat: Heat) -> list[Standing]:
    """The best first."""
    return sorted(map(Standing.of, heat, heat.values()), key=lambda one: one.merit)
