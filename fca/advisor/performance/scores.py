"""Penalised ERT (pERT), performance classes and ranks."""

import math
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fca.advisor.performance.vocabulary import compact
from solver.experiments.performance import Case, PerformanceTable
from solver.runtime.errors import InputError
from solver.tables.numbers import parse_number

TARGETS = (1e3, 1e1, 1e-1, 1e-3, 1e-5, 1e-8)
MAX_TARGETS = 100
# Published tables leave out a target this loose, so it counts as reached where it has no row.
EASY_TARGET = 1e3
NOT_RUN = -1


class PerformanceClass(NamedTuple):
    """Holds the results at least as good as this: fewer targets missed, or as many and as fast."""

    name: str
    missed: int
    cost: float = math.inf

    @property
    def meaning(self) -> str:
        reach = f"misses at most {self._targets}" if self.missed else "solves it"
        return reach + self._within

    @property
    def denial(self) -> str:
        if self.missed and self._within:
            return f"misses over {self._targets}, or as many but not{self._within}"
        return f"misses over {self._targets}" if self.missed else f"does not solve it{self._within}"

    @property
    def label(self) -> str:
        """A few plain words, unless the user has given the class a name of their own."""
        if not re.fullmatch(r"P\d+", self.name):
            return self.name
        reach = f"{self.missed} missed" if self.missed else "solved"
        return reach if math.isinf(self.cost) else f"{reach} in {self.cost:,.0f}"

    @property
    def _targets(self) -> str:
        return f"{self.missed} target{'s' * (self.missed != 1)}"

    @property
    def _within(self) -> str:
        return "" if math.isinf(self.cost) else f" within {self.cost:,.0f} calls a variable"


_MISSING = tuple(PerformanceClass(f"P{missed + 2}", missed) for missed in range(1, 7))
CLASSES = (
    PerformanceClass("P0", 0, 1e2),
    PerformanceClass("P1", 0, 1e4),
    PerformanceClass("P2", 0),
    *_MISSING,
)
# The paper gives no boundaries: these were fitted to its seven printed implications.
PAPER_CLASSES = (PerformanceClass("P0", 0), *_MISSING)


@dataclass(frozen=True)
class Scoring:
    """`classes` go from best to worst; the last also takes whatever is worse than it."""

    targets: tuple[float, ...] = TARGETS
    penalty: float = 1e6
    classes: tuple[PerformanceClass, ...] = CLASSES

    def __post_init__(self) -> None:
        object.__setattr__(self, "targets", tuple(sorted(set(self.targets), reverse=True)))
        if not 0 < len(self.targets) <= MAX_TARGETS:
            raise InputError(f"give between 1 and {MAX_TARGETS} targets")
        if not all(0 <= target < math.inf for target in self.targets):
            raise InputError("a target is a distance from the optimum: 0 or more, and finite")
        if not 0 < self.penalty < 1e300:
            raise InputError("the penalty must be a positive number")
        names = [each.name for each in self.classes]
        if not names or not all(names) or len(set(names)) < len(names):
            raise InputError("give at least one performance class, each with a name of its own")
        if not all(each.missed >= 0 and each.cost > 0 for each in self.classes):
            raise InputError("a class needs 0 or more missed targets and a positive cost")
        for better, worse in pairwise(self.classes):
            if better[1:] >= worse[1:]:
                raise InputError(f"class {worse.name} must allow worse results than {better.name}")

    def to_dict(self) -> dict[str, Any]:
        classes = [
            [name, missed, cost if cost < math.inf else None] for name, missed, cost in self.classes
        ]
        return asdict(self) | {"classes": classes}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Scoring":
        classes = tuple(
            PerformanceClass(name, missed, cost or math.inf)
            for name, missed, cost in data["classes"]
        )
        return cls(tuple(data["targets"]), data["penalty"], classes)


@dataclass(frozen=True, eq=False)
class Scores:
    """Arrays (algorithms, cases). Where an algorithm was not run they hold NaN or `NOT_RUN`.

    `cost` is the ERT at the tightest target reached, over the dimension. `classes` index
    `scoring.classes`. `unmeasured` are the targets left out because no result has them.
    """

    algorithms: tuple[str, ...]
    cases: tuple[Case, ...]
    scoring: Scoring
    unmeasured: tuple[float, ...]
    missed: np.ndarray
    cost: np.ndarray

    @property
    def was_run(self) -> np.ndarray:
        return np.asarray(self.missed != NOT_RUN)

    @property
    def pert(self) -> np.ndarray:
        return np.asarray(self.cost + self.scoring.penalty * self.missed)

    @property
    def classes(self) -> np.ndarray:
        index = np.zeros(self.missed.shape, np.int64)
        for _, missed, cost in self.scoring.classes[:-1]:
            index += (self.missed > missed) | ((self.missed == missed) & (self.cost > cost))
        return np.where(self.was_run, index, NOT_RUN)

    @property
    def ranks(self) -> np.ndarray:
        """0 for the best on a case, by targets reached and then by speed; ties share a rank."""
        missed = np.where(self.was_run, self.missed, np.inf)
        order = np.lexsort((self.cost, missed), axis=0)
        missed, cost = (np.take_along_axis(key, order, 0) for key in (missed, self.cost))
        differs = np.ones(order.shape, bool)
        differs[1:] = (missed[1:] != missed[:-1]) | (cost[1:] != cost[:-1])
        places = np.maximum.accumulate(differs * np.arange(len(order))[:, None])
        ranks = np.empty_like(order)
        np.put_along_axis(ranks, order, places, 0)
        return np.where(self.was_run, ranks, NOT_RUN)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """A header, and each algorithm and case that was run; the best has rank 1."""
        yield "algorithm", "function", "dimension", "pert", "missed", "class", "rank"
        ran, names = self.was_run, np.array([each.name for each in self.scoring.classes])
        arrays = self.pert, self.missed, names[self.classes], self.ranks + 1
        columns = (each.tolist() for each in (*np.nonzero(ran), *(one[ran] for one in arrays)))
        for row, case, *results in zip(*columns, strict=True):
            yield self.algorithms[row], *self.cases[case], *results


def parse_numbers(text: str) -> tuple[float, ...]:
    """A list as typed: "1e1, 1e-3", or "0,1; 0,001" with decimal commas."""
    if ";" not in text and re.search(r"(?<![\w.+-])0,\d+(?![\w.])", text):
        raise InputError("write numbers with a decimal point, or with semicolons between them")
    words = text.replace(";" if ";" in text else ",", " ").split()
    try:
        return tuple(parse_number(word, "," if "," in word else ".") for word in words)
    except InputError as error:
        raise InputError(f'"{text}" is not a number or a list such as 10, 0.5, 1e-3') from error


def score(table: PerformanceTable, scoring: Scoring | None = None) -> Scores:
    """pERT = ERT at the tightest target reached / dimension + penalty × targets not reached.

    A failure misses every target past the tightest that it is known to have reached. A result
    with no failure, and no row for the tightest target, counts as not run.
    """
    scoring = scoring or Scoring()
    measured = np.array(table.targets)[(~np.isnan(table.ert)).any(axis=(0, 1))].tolist()
    unmeasured = tuple(t for t in scoring.targets if t not in measured and t < EASY_TARGET)
    if measured and not set(measured) & set(scoring.targets):
        offered = ", ".join(map(compact, measured[:12]))
        raise InputError(f"the results have none of the chosen targets; they have {offered}")

    shape = table.ert.shape[:2]
    missed, ert = np.zeros(shape, np.int64), np.zeros(shape)
    settled, ever_failed = table.was_run, np.zeros(shape, bool)
    for target in (target for target in scoring.targets if target not in unmeasured):
        own = table.ert[..., table.targets.index(target)] if target in measured else np.nan
        failed = np.isinf(table.ert[..., np.array(table.targets) >= target]).any(axis=2)
        reached = np.isfinite(own) & ~failed
        missed = np.where(reached, 0, missed + (failed | (target < EASY_TARGET)))
        ert = np.where(reached, own, ert)
        ever_failed |= failed
        if target < EASY_TARGET:
            settled = reached | ever_failed
    cost = np.where(settled, ert / [case.dimension for case in table.cases], np.nan)
    missed[~settled] = NOT_RUN
    return Scores(table.algorithms, table.cases, scoring, unmeasured, missed, cost)
