"""Stored runs side by side: runtime distributions, fixed-target and fixed-budget curves, boxes."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solver.experiments.tables import TableCells
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.store.run_filter import RunRow
from solver.store.workspace import Workspace

COSTS = {"cpu_seconds": "CPU seconds", "evaluations": "evaluations"}
_CURVE_POINTS = 60


class Curve(NamedTuple):
    x: np.ndarray
    y: np.ndarray


class Box(NamedTuple):
    """Whiskers reach the furthest values within 1.5 times the quartiles' spread."""

    low: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float
    outliers: np.ndarray


@dataclass(frozen=True, eq=False)
class RunGaps:
    """A run's trace, with its gap to the instance's goal at each point: 0 once it is there."""

    row: RunRow
    trace: np.ndarray
    gaps: np.ndarray

    def cost_to(self, gap: float, cost: str) -> float:
        """Infinite if the run never came this close."""
        close = np.flatnonzero(self.gaps <= gap)
        return float(self.trace[cost][close[0]]) if len(close) else math.inf

    @property
    def final_gap(self) -> float:
        return float(self.gaps[-1]) if len(self.gaps) else math.inf


def expected_cost(runs: Sequence[RunGaps], gap: float, cost: str) -> float:
    """ERT: the cost of all runs, each until it came within `gap` or ended, per success."""
    hits = [run.cost_to(gap, cost) for run in runs]
    successes = sum(map(math.isfinite, hits))
    spent = sum(min(hit, getattr(one.row, cost)) for hit, one in zip(hits, runs, strict=True))
    return spent / successes if successes else math.inf


def load_gaps(
    workspace: Workspace, run_ids: Iterable[int], progress: Progress | None = None
) -> list[RunGaps]:
    """The finished runs among these.

    An instance's goal is its runs' hardest target or, with none, the best value that they found.
    """
    progress = progress or Progress()
    rows = [row for row in workspace.runs.rows(run_ids) if row.status == "finished"]
    targets, bests = defaultdict(list), defaultdict(list)
    for row in rows:
        if row.target is not None:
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


class Comparison:
    """Runs grouped by method. Gaps are in the instances' own units; `cost` is a key of COSTS."""

    def __init__(
        self, workspace: Workspace, run_ids: Iterable[int], progress: Progress | None = None
    ) -> None:
        self.groups: dict[str, list[RunGaps]] = {}
        for run in load_gaps(workspace, run_ids, progress):
            self.groups.setdefault(run.row.method, []).append(run)
        if not self.groups:
            raise InputError("there are no finished runs to compare")

    def ecdf(self, cost: str = "cpu_seconds") -> dict[str, Curve]:
        """The share of runs that had reached the goal, against cost: a step at each point."""
        curves = {}
        for method, runs in self.groups.items():
            hits = np.sort([run.cost_to(0, cost) for run in runs])
            hits = hits[np.isfinite(hits)]
            curves[method] = Curve(hits, np.arange(1, len(hits) + 1) / len(runs))
        return curves

    def fixed_target(self, cost: str = "cpu_seconds") -> dict[str, Curve]:
        """The expected cost of coming within each gap, as far as some run did."""
        seen = np.concatenate([run.gaps for run in self._runs()])
        levels = np.unique(seen[np.isfinite(seen)])
        levels = levels[:: max(1, len(levels) // _CURVE_POINTS)]
        return {
            method: _finite(levels, np.array([expected_cost(runs, gap, cost) for gap in levels]))
            for method, runs in self.groups.items()
        }

    def fixed_budget(self, cost: str = "cpu_seconds") -> dict[str, Curve]:
        """The mean gap left at each budget, from where every run has a valid solution."""
        spent = np.concatenate([run.trace[cost] for run in self._runs()])
        spent = spent[spent > 0] if spent.any() else np.ones(1)
        budgets = np.geomspace(spent.min(), spent.max(), _CURVE_POINTS)

        def gaps(run: RunGaps) -> np.ndarray:
            points_within = np.searchsorted(run.trace[cost], budgets, "right")
            return np.append(math.inf, run.gaps)[points_within]

        return {
            method: _finite(budgets, np.mean([gaps(run) for run in runs], axis=0))
            for method, runs in self.groups.items()
        }

    def boxes(self, measure: str = "cpu_seconds") -> dict[str, Box]:
        """Of what the runs spent in all (any of the four measures), or of their final "gap"."""
        boxes = {}
        for method, runs in self.groups.items():
            values = np.array(
                [one.final_gap if measure == "gap" else getattr(one.row, measure) for one in runs]
            )
            if len(values := values[np.isfinite(values)]):
                lower, median, upper = np.percentile(values, [25, 50, 75])
                reach = 1.5 * (upper - lower)
                inside = (values >= lower - reach) & (values <= upper + reach)
                low, high = float(values[inside].min()), float(values[inside].max())
                boxes[method] = Box(low, lower, median, upper, high, values[~inside])
        return boxes

    def table(self) -> TableCells:
        header = ["method", "instances", "runs", "at the goal", "mean gap"]
        rows: TableCells = [[*header, *(f"expected {words}" for words in COSTS.values())]]
        for method, runs in self.groups.items():
            gaps = [run.final_gap for run in runs]
            instances = len({run.row.instance_id for run in runs})
            costs = [expected_cost(runs, 0, cost) for cost in COSTS]
            rows.append([method, instances, len(gaps), gaps.count(0), float(np.mean(gaps)), *costs])
        return rows

    def figure_table(self, figure: str, cost: str = "cpu_seconds") -> TableCells:
        """The data of "ecdf", "fixed-target", "fixed-budget" or "box"."""
        if figure == "box":
            boxes = self.boxes(cost).items()
            return [["method", *Box._fields[:-1]], *([method, *box[:-1]] for method, box in boxes)]
        curves, axes = {
            "ecdf": (self.ecdf, [cost, "share"]),
            "fixed-target": (self.fixed_target, ["gap", f"expected_{cost}"]),
            "fixed-budget": (self.fixed_budget, [cost, "mean_gap"]),
        }[figure]
        rows: TableCells = [["method", *axes]]
        for method, curve in curves(cost).items():
            rows += [[method, *point] for point in zip(*curve, strict=True)]
        return rows

    def _runs(self) -> list[RunGaps]:
        return [run for runs in self.groups.values() for run in runs]


def _finite(x: np.ndarray, y: np.ndarray) -> Curve:
    return Curve(x[np.isfinite(y)], y[np.isfinite(y)])
