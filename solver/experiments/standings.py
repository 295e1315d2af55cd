"""Stored runs measured against their instance's goal, and how the methods stand on an instance."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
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
# Setting a run up varies by about so many seconds, which are added before times are compared.
SET_UP_SECONDS = 1e-3
# The same work takes times whose logs have about this deviation, on a machine in ordinary use.
CLOCK_DEVIATION = 0.2
# Two contenders tie unless their difference is beyond chance at this two-sided level.
CONFIDENCE = 0.95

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

    @property
    def work(self) -> tuple[object, ...]:
        """The same for two runs that took the same steps to the goal, whatever the clock said."""
        point = self.trace[self.gaps == 0][:1] if self.reached else self.trace[-1:]
        counts = point[["generation", "evaluations"]].tolist()
        return self.row.algorithm, self.row.seed, self.final_gap, *counts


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
    """One contender on one instance. Those that tie share their `place`, which counts from 1."""

    contender: str
    runs: int
    successes: int
    expected_seconds: float
    best: float | None
    mean_gap: float
    refusal: str | None = None
    place: int = 0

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
    """The best first. Each ties with one that did the same work, or with a leader it is near."""
    ranked: list[Standing] = []
    leaders: list[Standing] = []
    work = {name: {run.work for run in runs} for name, runs in heat.items()}
    for one in sorted(map(Standing.of, heat, heat.values()), key=lambda one: one.merit):
        twins = (other for other in ranked if work[other.contender] == work[one.contender])
        near = (other for other in leaders if _are_level(heat, one.contender, other.contender))
        tie = next(chain(twins, near), None)
        ranked.append(one._replace(place=tie.place if tie else len(leaders) + 1))
        leaders += [] if tie else ranked[-1:]
    return sorted(ranked, key=lambda one: one.place)


def first_placed(ranked: Sequence[Standing]) -> list[str]:
    """The winner, or those that tie for it; none if no run found a valid solution."""
    return [one.contender for one in ranked if one.place == 1 and one.best is not None]


def count_firsts(firsts: Iterable[Sequence[str]]) -> tuple[Counter[str], Counter[str]]:
    """Each contender's wins and ties, from the `first_placed` of several instances."""
    wins, ties = Counter[str](), Counter[str]()
    for names in firsts:
        (ties if len(names) > 1 else wins).update(names)
    return wins, ties


def _are_level(heat: Heat, *pair: str) -> bool:
    """Whether chance explains how two differ in time to the goal, and in how close they came."""
    if not all(heat[name] for name in pair):
        return False
    limit = longest_seconds(heat)
    logs = (np.logaddexp(log_seconds(heat[name], limit), np.log(SET_UP_SECONDS)) for name in pair)
    gaps = [np.array([run.final_gap for run in heat[name]]) for name in pair]
    # A run with no valid solution is well behind any that has one.
    worst = 2 * max(own[np.isfinite(own)].max(initial=0) for own in gaps) or 1
    capped = [np.minimum(own, worst) for own in gaps]
    return _within_noise([*logs], CLOCK_DEVIATION) and _within_noise(capped, 0)


def _within_noise(samples: list[np.ndarray], least_deviation: float) -> bool:
    """Student's t test on two samples, whose deviation is known to be at least the one given."""
    from scipy.special import ndtri, stdtrit

    first, second = samples
    freedom, quantile = len(first) + len(second) - 2, (1 + CONFIDENCE) / 2
    margin = ndtri(quantile) * least_deviation
    if freedom:
        variance = sum(own.var() * len(own) for own in samples) / freedom
        margin = max(margin, stdtrit(freedom, quantile) * math.sqrt(variance))
    difference = abs(first.mean() - second.mean())
    is_rounding = math.isclose(first.mean(), second.mean())
    return bool(is_rounding or difference <= margin * math.sqrt(1 / len(first) + 1 / len(second)))
