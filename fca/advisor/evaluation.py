"""Scoring the advisor on problems that it has not seen."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.knowledge import Knowledge
from fca.advisor.selector import batches, learn
from solver.experiments.performance import Case, Function
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

RESAMPLES = 2000
# Past this many problems they are held out in folds.
MOST_HELD_OUT_SINGLY = 30
FOLDS = 10


class Pick(NamedTuple):
    function: Function
    dimension: int | None
    algorithm: str


@dataclass(frozen=True)
class Evaluation:
    """`gap_closed` is 0 for the single best and 1 for the best choice in every case.

    `interval` is its 95% bootstrap interval over problems. The losses are means. Where the
    single best was not run, the next best stands in; `departures` are the choices that differ.
    `falls_back` says that advice from the whole study is always its single best.
    """

    gap_closed: float
    interval: tuple[float, float]
    single_best: str
    loss: float
    single_best_loss: float
    virtual_best_loss: float
    departures: int
    choices: list[Pick]
    falls_back: bool = False

    def __str__(self) -> str:
        low, high = self.interval
        fallback = f" The rules are not clearly better, so the advice is {self.single_best}."
        return (
            f"On held-out cases the advice closes {self.gap_closed:.2f} of the gap between the"
            f" single best algorithm, {self.single_best}, and a perfect choice"
            f" (95% interval {low:.2f} to {high:.2f}).{fallback * self.falls_back}"
        )


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Cases, their folds, and the losses (cases, algorithms) by which any selector is scored.

    `charged` is `losses` for a selector, which unlike a single algorithm pays for features.
    """

    cases: Cases
    places: list[Case]
    folds: np.ndarray
    losses: np.ndarray
    charged: np.ndarray

    @classmethod
    def of(cls, knowledge: Knowledge) -> "CrossValidation":
        cases = knowledge.cases
        groups = int(cases.group_numbers.max()) + 1
        turns = np.random.default_rng(0).permutation(groups)
        folds = (turns if groups <= MOST_HELD_OUT_SINGLY else turns % FOLDS)[cases.group_numbers]
        if own := knowledge.table.folds:
            folds = np.array([own[case.function] for case in knowledge.places])
        measure = knowledge.measure
        losses, charged = (
            each[:, knowledge.scored].T for each in (measure.losses, measure.charged)
        )
        return cls(cases, knowledge.places, folds, losses, charged)

    def score(self, chosen: np.ndarray) -> Evaluation:
        """Score a choice for each case against the single best of all cases, in hindsight."""
        cases, rows = self.cases, np.arange(len(chosen))
        means = replace(cases, losses=self.losses).filled.mean(axis=0)
        usual = np.where(cases.was_run, means, np.inf).argmin(axis=1)
        single = self.losses[rows, usual]
        advised, virtual = self.charged[rows, chosen], np.nanmin(self.losses, axis=1)
        gains, gaps = (np.bincount(cases.group_numbers, single - x) for x in (advised, virtual))
        random = np.random.default_rng(0)
        draws = (random.integers(len(gaps), size=len(gaps)) for _ in range(RESAMPLES))
        low, high = np.quantile([_share(gains[at], gaps[at]) for at in draws], [0.025, 0.975])
        return Evaluation(
            _share(gains, gaps),
            (float(low), float(high)),
            cases.algorithms[means.argmin()],
            float(advised.mean()),
            float(single.mean()),
            float(virtual.mean()),
            int((chosen != usual).sum()),
            [
                Pick(place.function, place.dimension or None, cases.algorithms[at])
                for place, at in zip(self.places, chosen, strict=True)
            ],
        )


def _share(gains: np.ndarray, gaps: np.ndarray) -> float:
    return float(gains.sum() / gaps.sum()) if gaps.any() else 0.0


def evaluate(knowledge: Knowledge, progress: Progress | None = None) -> Evaluation:
    """Score a study's advice on problems that it has not learned from.

    Args:
        knowledge: a study, such as `read_study` gives.
        progress: takes reports, and can cancel.

    Example:
        print(evaluate(read_study("runtimes.csv")).gap_closed)
    """
    progress = progress or Progress()
    validation = CrossValidation.of(knowledge)
    cases, folds = validation.cases, np.unique(validation.folds)
    if len(folds) < 2:
        raise InputError(f"holding one out needs results on at least two {cases.noun}")
    chosen = np.zeros(len(validation.folds), np.intp)
    for done, fold in enumerate(folds):
        progress.check()
        progress.report(f"Holding out {cases.noun}", done, len(folds))
        held = validation.folds == fold
        selector = learn(cases.take(~held))
        for rows in batches(np.flatnonzero(held), cases):
            chosen[rows] = selector.choose(
                selector.weights(cases.positions[rows]), cases.was_run[rows]
            )
    return replace(validation.score(chosen), falls_back=bool(np.isinf(knowledge.selector.margin)))
