"""An algorithm selection scenario: runtimes or qualities of algorithms on a set of instances."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from fca.advisor.performance.table import MAX_CELLS, positions_in, require
from solver.runtime.errors import InputError

TIMEOUT_FACTOR = 10

Sense = Literal["runtime", "min", "max"]
SENSES: dict[Sense, str] = {
    "runtime": "runtimes",
    "min": "qualities, lower is better",
    "max": "qualities, higher is better",
}


@dataclass(frozen=True, eq=False)
class Scenario:
    """Run `i` is of algorithm `cells[0, i]` on instance `cells[1, i]`; a cell may have several.

    `unit` says what the `values` are. `cutoff` is the time limit, or else the longest runtime.
    `feature_costs` and `folds` are by instance; folds count from 1, and are 0 if none are given.
    """

    name: str
    algorithms: tuple[str, ...]
    instances: tuple[str, ...]
    sense: Sense
    unit: str
    cutoff: float
    cells: np.ndarray
    values: np.ndarray
    solved: np.ndarray
    feature_costs: np.ndarray
    folds: np.ndarray

    def __post_init__(self) -> None:
        if len(self.algorithms) * len(self.instances) > MAX_CELLS:
            raise InputError(f"algorithms × instances is past the limit of {MAX_CELLS:,} cells")

    @cached_property
    def counts(self) -> np.ndarray:
        """The runs (algorithms, instances)."""
        return self._sums(np.ones(len(self.values)))

    @cached_property
    def solved_share(self) -> np.ndarray:
        return self._means(self.solved)

    @cached_property
    def par10(self) -> np.ndarray:
        """Mean runtimes, in which a failure counts as ten times the cutoff; NaN if not run."""
        return self._means(np.where(self.solved, self.values, TIMEOUT_FACTOR * self.cutoff))

    @cached_property
    def solved_means(self) -> np.ndarray:
        """The mean value of the runs that succeeded; NaN if none did."""
        return _ratio(self._sums(np.where(self.solved, self.values, 0)), self._sums(self.solved))

    @cached_property
    def is_relative(self) -> bool:
        """Whether qualities compare by their ratio, which lets instances differ in scale."""
        values = self.values[self.solved]
        return self.sense != "runtime" and bool((values > 0).all() or (values < 0).all())

    @cached_property
    def losses(self) -> np.ndarray:
        """PAR10, or how far a quality is behind the best on its instance; NaN if not run."""
        if self.sense == "runtime":
            return self.par10
        values = np.where(self.solved, self.values, np.nan)
        if self.is_relative:
            values = np.sign(values) * np.log10(np.abs(values))
        values = -values if self.sense == "max" else values
        best = np.fmin.reduce(self._means(values, self.solved), axis=0)
        behind = values - best[self.cells[1]]
        failure = 2 * behind[self.solved].max(initial=0) or 1
        return self._means(np.where(self.solved, behind, failure))

    def as_gaps(self, losses: np.ndarray) -> np.ndarray:
        """Losses of qualities, in `gap_unit`."""
        return np.asarray(100 * (10**losses - 1) if self.is_relative else losses)

    @property
    def gap_unit(self) -> str:
        return "% behind the best" if self.is_relative else "gap to the best"

    def rows(self) -> Iterator[tuple[object, ...]]:
        """A long table of the runs, which reads back as this scenario."""
        timed = self.sense == "runtime"
        measure = {"runtime": f"runtime {self.unit}", "min": "cost", "max": "quality"}[self.sense]
        yield "instance", "algorithm", measure.strip(), "status", *["cutoff"] * timed
        runs = zip(self.cells.T.tolist(), self.values.tolist(), self.solved, strict=True)
        for (row, column), value, solved in runs:
            result = "" if np.isnan(value) else value, "ok" if solved else "failed"
            yield self.instances[column], self.algorithms[row], *result, *[self.cutoff] * timed

    @property
    def description(self) -> str:
        size = f"{len(self.algorithms):,} algorithms on {len(self.instances):,} problems"
        text = f"{SENSES[self.sense]}; {size}, in {len(self.values):,} runs"
        if self.solved.all():
            return f"{text}, of which none failed"
        limit = f" (time limit {self.cutoff:g})" * (self.sense == "runtime")
        return f"{text}, of which {np.count_nonzero(~self.solved):,} failed{limit}"

    def summary(self) -> list[dict[str, Any]]:
        """A record for each algorithm, the best first."""
        ran = self.counts > 0
        losses = _ratio(np.nansum(self.losses, axis=1), ran.sum(axis=1))
        means = _ratio(np.nansum(self.solved_means, axis=1), (self.solved_share > 0).sum(axis=1))
        name, figures = ("par10", losses) if self.sense == "runtime" else ("mean", means)
        solved = np.bincount(self.cells[0], self.solved, len(self.algorithms))
        return [
            {"scenario": self.name, "algorithm": self.algorithms[row], name: float(figures[row])}
            | {"solved": int(solved[row]), "runs": int(self.counts[row].sum())}
            for row in np.argsort(losses, kind="stable")
        ]

    def select(self, algorithms: Collection[str] | None = None) -> "Scenario":
        if algorithms is None:
            return self
        require("algorithm", algorithms, self.algorithms)
        names = tuple(dict.fromkeys(algorithms))
        rows = np.full(len(self.algorithms), -1)
        rows[positions_in(names, self.algorithms)] = np.arange(len(names))
        cells = np.array([rows[self.cells[0]], self.cells[1]])
        kept = cells[0] >= 0
        values, solved = self.values[kept], self.solved[kept]
        return replace(self, algorithms=names, cells=cells[:, kept], values=values, solved=solved)

    def _sums(self, weights: np.ndarray) -> np.ndarray:
        shape = len(self.algorithms), len(self.instances)
        flat = self.cells[0].astype(np.int64) * shape[1] + self.cells[1]
        return np.bincount(flat, weights, shape[0] * shape[1]).reshape(shape)

    def _means(self, values: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        if among is None:
            return _ratio(self._sums(values), self.counts)
        return _ratio(self._sums(np.where(among, values, 0)), self._sums(among))


def pool(scenarios: Sequence[Scenario]) -> Scenario:
    """All their runs in one scenario. Folds are kept if every instance has one."""
    first = scenarios[0]
    if len(scenarios) == 1:
        return first
    for other in scenarios:
        units = {first.unit, other.unit} - {""}
        if other.sense != first.sense or (first.sense == "runtime" and len(units) > 1):
            one, two = (
                f"{each.name} holds {SENSES[each.sense]}" + f" ({each.unit})" * bool(each.unit)
                for each in (first, other)
            )
            raise InputError(f"{one} and {two}; keep them in separate studies")
    algorithms = tuple(dict.fromkeys(name for each in scenarios for name in each.algorithms))
    instances = tuple(dict.fromkeys(name for each in scenarios for name in each.instances))
    cells, costs, folds = [], np.zeros(len(instances)), np.zeros(len(instances), np.int64)
    for each in scenarios:
        columns = positions_in(each.instances, instances)
        rows = positions_in(each.algorithms, algorithms)
        cells.append([rows[each.cells[0]], columns[each.cells[1]]])
        costs[columns] = np.maximum(costs[columns], each.feature_costs)
        folds[columns] = np.maximum(folds[columns], each.folds)
    return Scenario(
        first.name,
        algorithms,
        instances,
        first.sense,
        max(each.unit for each in scenarios),
        max(each.cutoff for each in scenarios),
        np.hstack(cells),
        np.concatenate([each.values for each in scenarios]),
        np.concatenate([each.solved for each in scenarios]),
        costs,
        folds * folds.all(),
    )


def _ratio(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))
