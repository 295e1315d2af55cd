"""A table's column read as results: numbers, with words where a run failed."""

from functools import cached_property

import numpy as np

from fca.advisor.performance.vocabulary import means_failure, means_not_run, sense_of
from solver.experiments.performance import Sense
from solver.tables.columns import Column

# A run that is stopped at the limit is logged a little after it.
OVERRUN_FACTOR = 1.02
# Runtimes that can take fewer values than this, such as whole seconds, pile up by chance too.
FEWEST_FINE_LEVELS = 100
# With fewer values, even a pile that is no chance may be the usual runtime, and not a limit.
FEWEST_SURE_LEVELS = 10
# So many runtimes are not all multiples of a step by chance.
FEWEST_TO_SHOW_A_STEP = 8


class ResultColumn:
    def __init__(self, column: Column) -> None:
        self.column, self.words, self.distinct = column, column.words, set(column.present)

    @property
    def sense(self) -> Sense | None:
        """What its heading says that it measures; else runtimes, if its cells are durations."""
        return sense_of(self.column.name) or ("runtime" if self.column.unit else None)

    @cached_property
    def cells(self) -> list[str]:
        return self.column.cells()

    @cached_property
    def is_text(self) -> bool:
        """A few stray words do not make it so: they are faults, which reading then reports."""
        others = sum(not means_failure(cell) and not means_not_run(cell) for cell in self.words)
        return not self.distinct or 2 * others >= len(self.distinct)

    @property
    def values(self) -> np.ndarray:
        """NaN for a blank or a word."""
        return self.column.values

    @cached_property
    def _finite(self) -> np.ndarray:
        finite = self.values[np.isfinite(self.values)]
        return np.sort(finite) if len(finite) else np.zeros(1)

    @property
    def has_failures(self) -> bool:
        return any(map(means_failure, self.words))

    def stops_at(self, limit: float) -> bool:
        """Whether its largest values are the limit, or several lie just past it."""
        past = int((self._finite >= limit).sum())
        return self.top == limit or (past > 1 and self.top <= OVERRUN_FACTOR * limit)

    @property
    def bottom(self) -> float:
        return float(self._finite[0])

    @property
    def middle(self) -> float:
        return float(self._finite[len(self._finite) // 2])

    @property
    def top(self) -> float:
        return float(self._finite[-1])

    @property
    def is_whole(self) -> bool:
        return bool((self._finite == self._finite.round()).all())

    @property
    def is_flag(self) -> bool:
        return bool(self.distinct) and self.distinct <= {"0", "1", "0.0", "1.0"}

    @property
    def is_level(self) -> bool:
        """Whether nearly all values are about the same, as runtimes under a fixed budget are."""
        return bool(self._finite[len(self._finite) // 10] >= 0.8 * self.top)


def level_count(runtimes: np.ndarray) -> float:
    """How many values up to the longest there can be, in steps such as whole seconds."""
    if not 0 < runtimes.max(initial=0) < 1e12:
        return np.inf
    microseconds = (runtimes.clip(0) * 1e6).round().astype(np.int64)
    shows_step = len(runtimes) >= FEWEST_TO_SHOW_A_STEP and runtimes.min() < runtimes.max()
    step = np.gcd.reduce(microseconds, initial=0 if shows_step else 10**6)
    return float(microseconds.max() / step) if step else np.inf


def _may_pile_by_chance(runtimes: np.ndarray) -> bool:
    """Whether the longest is within two deviations of as common as any in the upper half."""
    if (levels := level_count(runtimes)) >= FEWEST_FINE_LEVELS:
        return False
    share, top = 1 / (levels // 2 + 1), runtimes.max()
    others, piled = (runtimes >= top / 2).sum() - 1, (runtimes == top).sum() - 1
    by_chance = others * share + 2 * np.sqrt(others * share * (1 - share))
    # Where all are equal, nothing shows that a run could have been shorter.
    return bool(piled <= by_chance or runtimes.min() == top)


def guess_limit(runtimes: np.ndarray) -> float | None:
    """The time limit, if the longest runtimes pile up at one value or just past a round one."""
    runtimes = runtimes[np.isfinite(runtimes)]
    if (top := float(runtimes.max(initial=0))) <= 0 or _may_pile_by_chance(runtimes):
        return None
    fractional = (runtimes != runtimes.round()).mean() > 0.5
    step = 10 ** (np.floor(np.log10(top)) - 1)
    limit = float(f"{np.floor(top / step + 1e-9) * step:.2g}")
    is_round = limit % 60 == 0 or f"{limit:e}"[:3] in ("1.0", "2.0", "3.0", "5.0")
    at_limit = int((runtimes >= limit).sum())
    just_below = int((runtimes >= limit * 0.9).sum()) - at_limit
    if is_round and top == limit and (at_limit > max(just_below, 1) or (fractional and top >= 10)):
        return limit
    if is_round and top <= OVERRUN_FACTOR * limit and at_limit > max(2 * just_below, 2):
        return limit
    piled = int((runtimes == top).sum())
    return top if piled > max(2, len(runtimes) / 50, (runtimes >= top / 2).sum() / 2) else None


def sums_up(column: np.ndarray, results: np.ndarray) -> bool:
    """Whether a column is a rounded mean, total or the like of `results` (columns, rows)."""
    complete = np.isfinite(results).all(axis=0) & np.isfinite(column)
    column, results = column[complete], results[:, complete]
    if not complete.any() or len(results) < 2:
        return False
    statistics = [f(results, axis=0) for f in (np.mean, np.median, np.sum, np.min, np.max, np.std)]
    statistics += [results.std(axis=0, ddof=1), np.exp(np.log(results.clip(1e-300)).mean(axis=0))]
    digits = next((count for count in range(6) if (column == column.round(count)).all()), 6)
    return any(np.allclose(column, each, 1e-2, 0.51 * 10.0**-digits) for each in statistics)
