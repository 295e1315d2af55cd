"""How a table's results are judged: as calls to targets, as runtimes, or as qualities."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fca.advisor.cases import Claim, Outcomes
from fca.advisor.performance.scores import Scores, Scoring, score
from fca.advisor.performance.sheet import ert_rows
from solver.experiments.performance import MISS_FACTOR, RUN_SENSES, PerformanceTable

# Runtimes this far below the typical best one differ by noise alone.
NEGLIGIBLE_TIME = 0.1

Rows = Iterable[Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Measure(ABC):
    """Arrays are (algorithms, cases), NaN where not run. `columns` are the cases in use."""

    table: PerformanceTable
    scoring: Scoring

    @property
    @abstractmethod
    def losses(self) -> np.ndarray:
        """What advice is scored by."""

    @property
    def learned(self) -> np.ndarray:
        """The losses that advice learns from."""
        return self.losses

    @property
    def charged(self) -> np.ndarray:
        """The losses of a selector, which unlike a single algorithm pays for features."""
        return self.losses

    def log_offset(self, columns: np.ndarray) -> float | None:
        return None

    @abstractmethod
    def outcomes(self, columns: np.ndarray | slice) -> Outcomes: ...

    @abstractmethod
    def claims(self, columns: np.ndarray) -> tuple[Claim, ...]: ...

    @abstractmethod
    def in_plain_units(self, losses: np.ndarray) -> tuple[np.ndarray, str]: ...

    @abstractmethod
    def efforts(self) -> tuple[list[np.ndarray], str, str]:
        """Each algorithm's sample for an ECDF, infinite for a failure; and the axes' names."""

    @abstractmethod
    def result_rows(self) -> Rows:
        """A header, and rows that read back as this table."""

    @abstractmethod
    def score_rows(self) -> Rows: ...


class Calls(Measure):
    @cached_property
    def scores(self) -> Scores:
        return score(self.table, self.scoring)

    @property
    def losses(self) -> np.ndarray:
        return _log(self.scores.pert)

    @property
    def learned(self) -> np.ndarray:
        """With the cost bent to stay under the penalty, so that a slow success beats a failure."""
        cost, penalty = self.scores.cost, self.scoring.penalty
        return _log(cost * (penalty / (cost + penalty)) + penalty * self.scores.missed)

    def outcomes(self, columns: np.ndarray | slice) -> Outcomes:
        solved = self.scores.missed[:, columns].T == 0
        return Outcomes("calls", solved, np.where(solved, self.scores.cost[:, columns].T, np.nan))

    def claims(self, columns: np.ndarray) -> tuple[Claim, ...]:
        missed, cost = self.scores.missed[:, columns].T, self.scores.cost[:, columns].T
        as_far = missed == np.where(np.isnan(cost), np.inf, missed).min(axis=1, keepdims=True)
        close = as_far & (cost <= 10 * np.where(as_far, cost, np.inf).min(axis=1, keepdims=True))
        words = "gets as far as any, in at most ten times the fewest calls"
        denial = "falls short of the best, or needs over ten times its calls"
        return _solves(missed == 0), Claim(words, denial, close)

    def in_plain_units(self, losses: np.ndarray) -> tuple[np.ndarray, str]:
        return 10**losses, "Calls a variable, plus penalties"

    def efforts(self) -> tuple[list[np.ndarray], str, str]:
        erts = self.table.ert[..., np.isin(self.table.targets, self.scoring.targets)]
        costs = erts / np.array([[case.dimension] for case in self.table.cases])
        return [*map(np.ravel, costs)], "Expected calls a variable", "Share of targets reached"

    def result_rows(self) -> Rows:
        return ert_rows(self.table)

    def score_rows(self) -> Rows:
        return self.scores.rows()


class Runs(Measure):
    """Results of single runs."""

    @cached_property
    def solved(self) -> np.ndarray:
        """For each run."""
        return np.asarray(self.table.entries["successes"] > 0)

    @cached_property
    def solved_share(self) -> np.ndarray:
        return self.table.means(self.solved)

    @cached_property
    def solved_means(self) -> np.ndarray:
        """The mean value of the runs that succeeded; NaN if none did."""
        return self.table.means(self.table.entries["value"], self.solved)

    @property
    def description(self) -> str:
        table, failures = self.table, np.count_nonzero(~self.solved)
        size = "{:,} algorithms on {:,} problems".format(*table.shape)
        limit = f" (time limit {table.cutoff:g})" * (table.sense == "runtime")
        failed = f"{failures:,} failed{limit}" if failures else "none failed"
        return f"{RUN_SENSES[table.sense]}; {size}, in {len(self.solved):,} runs, of which {failed}"

    def claims(self, columns: np.ndarray) -> tuple[Claim, ...]:
        losses, solves = self.losses[:, columns].T, _solves(self.solved_share[:, columns].T > 0.5)
        close = self._closeness(losses, np.nanmin(losses, axis=1, keepdims=True))
        close = close._replace(holds=close.holds & solves.holds)
        return (close,) if self.solved.all() else (solves, close)

    def result_rows(self) -> Iterator[tuple[object, ...]]:
        table, timed = self.table, self.table.sense == "runtime"
        heading = {"min": "cost", "max": "quality"}.get(table.sense, f"runtime {table.unit}")
        yield "instance", "algorithm", heading.strip(), "status", *["cutoff"] * timed
        for row, column, _, value, solved, *_ in table.entries.tolist():
            result = "" if np.isnan(value) else value, "ok" if solved else "failed"
            names = table.cases[column].function, table.algorithms[row]
            yield *names, *result, *[table.cutoff] * timed

    def score_rows(self) -> Iterator[tuple[object, ...]]:
        """A row for each algorithm, the best first."""
        table, timed = self.table, self.table.sense == "runtime"
        losses, means = _row_means(self.losses), _row_means(self.solved_means)
        own = [table.entries["algorithm"] == row for row in range(len(table.algorithms))]
        yield "scenario", "algorithm", "par10" if timed else "mean", "solved", "runs"
        for row in np.argsort(losses, kind="stable"):
            counts = int(self.solved[own[row]].sum()), int(own[row].sum())
            figure = float((losses if timed else means)[row])
            yield table.name, table.algorithms[row], figure, *counts

    @abstractmethod
    def _closeness(self, losses: np.ndarray, least: np.ndarray) -> Claim: ...


class Runtimes(Runs):
    @cached_property
    def losses(self) -> np.ndarray:
        """PAR10, the mean runtime with a failure as ten times the cutoff. Ties share theirs."""
        penalty = MISS_FACTOR * self.table.cutoff
        losses = self.table.means(np.where(self.solved, self.table.entries["value"], penalty))
        places = self.table.grid("place", 0)[..., 0]
        for place in range(1, places.max(initial=0) + 1):
            tied = places == place
            shared = np.where(tied, losses, 0).sum(axis=0) / np.maximum(tied.sum(axis=0), 1)
            losses = np.where(tied, shared, losses)
        return losses

    @property
    def charged(self) -> np.ndarray:
        costs = [self.table.feature_costs.get(case.function, 0) for case in self.table.cases]
        charged, cutoff = self.losses + costs, self.table.cutoff
        penalised = np.where(charged > cutoff, MISS_FACTOR * cutoff, charged)
        return penalised if any(costs) else self.losses

    def log_offset(self, columns: np.ndarray) -> float:
        least = np.nanmin(self.losses[:, columns], axis=0)
        times = least[(least > 0) & (least < MISS_FACTOR * self.table.cutoff)]
        return NEGLIGIBLE_TIME * float(np.median(times)) if len(times) else 1

    def outcomes(self, columns: np.ndarray | slice) -> Outcomes:
        shares, means = self.solved_share[:, columns].T, self.solved_means[:, columns].T
        return Outcomes(self.table.unit or "time", shares, means)

    def in_plain_units(self, losses: np.ndarray) -> tuple[np.ndarray, str]:
        unit = self.table.unit.capitalize() or "Time"
        return np.maximum(losses, 1e-6), f"{unit}; a failure is 10 × the limit"

    def efforts(self) -> tuple[list[np.ndarray], str, str]:
        entries = self.table.entries
        times = np.where(self.solved, entries["value"], np.inf)
        samples = [times[entries["algorithm"] == row] for row in range(self.table.shape[0])]
        return samples, self.table.unit.capitalize() or "Time", "Share of runs solved"

    def _closeness(self, losses: np.ndarray, least: np.ndarray) -> Claim:
        words = "takes at most twice the least time", "takes over twice the least time"
        return Claim(*words, losses <= 2 * least)


class Qualities(Runs):
    @cached_property
    def is_relative(self) -> bool:
        """Whether qualities compare by their ratio, which lets problems differ in scale."""
        values = self.table.entries["value"][self.solved]
        return bool((values > 0).all() or (values < 0).all())

    @cached_property
    def losses(self) -> np.ndarray:
        """How far a quality is behind the best on its problem."""
        table = self.table
        values = np.where(self.solved, table.entries["value"], np.nan)
        if self.is_relative:
            values = np.sign(values) * np.log10(np.abs(values))
        values = -values if table.sense == "max" else values
        best = np.fmin.reduce(table.means(values, self.solved), axis=0)
        behind = values - best[table.entries["case"]]
        failure = 2 * behind[self.solved].max(initial=0) or 1
        return table.means(np.where(self.solved, behind, failure))

    def outcomes(self, columns: np.ndarray | slice) -> Outcomes:
        solved, losses = self.solved_share[:, columns].T, self.losses[:, columns].T
        gaps, unit = self.in_plain_units(losses)
        return Outcomes(unit.lower(), solved, np.where(solved > 0, gaps, np.nan), is_gap=True)

    def in_plain_units(self, losses: np.ndarray) -> tuple[np.ndarray, str]:
        if self.is_relative:
            return 100 * (10**losses - 1), "% behind the best"
        return losses, "Gap to the best"

    def efforts(self) -> tuple[list[np.ndarray], str, str]:
        gaps, unit = self.in_plain_units(self.losses)
        return [*np.where(self.solved_share == 0, np.inf, gaps)], unit, "Share of problems"

    def _closeness(self, losses: np.ndarray, least: np.ndarray) -> Claim:
        near = losses <= least + np.nanmedian(losses - least) / 4
        return Claim("is close to the best", "falls short of the best", near)


def measure_of(table: PerformanceTable, scoring: Scoring) -> Measure:
    return Calls(table, scoring) if table.holds_erts else runs_of(table)


def runs_of(table: PerformanceTable) -> Runs:
    return (Runtimes if table.sense == "runtime" else Qualities)(table, Scoring())


def _solves(holds: np.ndarray) -> Claim:
    return Claim("solves it", "does not solve it", holds)


def _log(pert: np.ndarray) -> np.ndarray:
    return np.asarray(np.log10(np.maximum(pert, 1e-12)))


def _row_means(values: np.ndarray) -> np.ndarray:
    known = (~np.isnan(values)).sum(axis=1)
    return np.asarray(np.nansum(values, axis=1) / np.where(known > 0, known, np.nan))
