"""Stored runs side by side: runtime distributions, fixed-target and fixed-budget curves, boxes."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from solver.experiments.ert import expected_costs
from solver.experiments.standings import (
    RunGaps,
    count_firsts,
    expected_cost,
    first_placed,
    grouped,
    load_gaps,
    standings,
)
from solver.experiments.tables import TableCells
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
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


class Comparison:
    """Runs grouped by method. Gaps are in the instances' own units; `cost` is a key of COSTS."""

    def __init__(
        self, workspace: Workspace, run_ids: Iterable[int], progress: Progress | None = None
    ) -> None:
        self.runs = load_gaps(workspace, workspace.runs.rows(run_ids), progress)
        self.groups = grouped(self.runs, lambda row: row.method)
        if not self.groups:
            raise InputError("there are no finished runs to compare")

    def ecdf(self, cost: str = "cpu_seconds") -> dict[str, Curve]:
        """The share of runs that had reached the goal, against cost: a step at each point."""
        curves = {}
        for method, runs in self.groups.items():
            hits = np.sort([float(run.descent(cost).until(0)[0]) for run in runs if run.reached])
            curves[method] = Curve(hits, np.arange(1, len(hits) + 1) / len(runs))
        return curves

    def fixed_target(self, cost: str = "cpu_seconds") -> dict[str, Curve]:
        """The expected cost of coming within each gap, as far as some run did."""
        seen = np.concatenate([run.gaps for run in self.runs])
        levels = np.unique(seen[np.isfinite(seen)])
        levels = levels[:: max(1, len(levels) // _CURVE_POINTS)]
        return {
            method: _finite(levels, expected_costs((run.descent(cost) for run in runs), levels)[0])
            for method, runs in self.groups.items()
        }

    def fixed_budget(self, cost: str = "cpu_seconds") -> dict[str, Curve]:
        """The mean gap left at each budget, from where every run has a valid solution."""
        spent = np.concatenate([run.trace[cost] for run in self.runs])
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
        """Wins and ties are as in a race, on the instances that several methods ran on."""
        header = ["method", "instances", "runs", "at the goal", "mean gap"]
        header += [*(f"expected {words}" for words in COSTS.values()), "wins", "ties"]
        by_instance = grouped(self.runs, lambda row: row.instance_id).values()
        heats = (grouped(own, lambda row: row.method) for own in by_instance)
        wins, ties = count_firsts(first_placed(standings(h)) for h in heats if len(h) > 1)
        rows: TableCells = [header]
        for method, runs in self.groups.items():
            gaps = [run.final_gap for run in runs]
            instances = len({run.row.instance_id for run in runs})
            costs = [expected_cost(runs, cost) for cost in COSTS]
            rows.append([method, instances, len(gaps), gaps.count(0), float(np.mean(gaps)), *costs])
            rows[-1] += wins[method], ties[method]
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


def _finite(x: np.ndarray, y: np.ndarray) -> Curve:
    return Curve(x[np.isfinite(y)], y[np.isfinite(y)])
