"""A table's column read as results: numbers, with words where a run failed."""

from functools import cached_property

import numpy as np

from fca.advisor.performance.vocabulary import means_failure, means_not_run
from solver.tables.columns import Column

# A run that is stopped at the limit is logged a little after it.
OVERRUN = 1.02


class ResultColumn:
    def __init__(self, column: Column) -> None:
        self.column, self.words, self.distinct = column, column.words, set(column.present)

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
        return self.top == limit or (past > 1 and self.top <= OVERRUN * limit)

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


def guess_limit(runtimes: np.ndarray) -> float | None:
    """The time limit, if the longest runtimes pile up at one value or just past a round one."""
    runtimes = runtimes[np.isfinite(runtimes)]
    if (top := float(runtimes.max(initial=0))) <= 0:
        return None
    fractional = (runtimes != runtimes.round()).mean() > 0.5
    step = 10 ** (np.floor(np.log10(top)) - 1)
    limit = float(f"{np.floor(top / step + 1e-9) * step:.2g}")
    is_round = limit % 60 == 0 or f"{limit:e}"[:3] in ("1.0", "2.0", "3.0", "5.0")
    at_limit = int((runtimes >= limit).sum())
    just_below = int((runtimes >= limit * 0.9).sum()) - at_limit
    if is_round and top == limit and (at_limit > max(just_below, 1) or (fractional and top >= 10)):
        return limit
    if is_round and top <= OVERRUN * limit and at_limit > max(2 * just_below, 2):
        return limit
    piled = int((runtimes == top).sum())
    return top if piled > max(2, len(runtimes) / 50, (runtimes >= top / 2).sum() / 2) else None
