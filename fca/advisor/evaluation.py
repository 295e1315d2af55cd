"""Scoring the advisor on functions that it has not seen."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.knowledge import Knowledge, scenario_cases
from fca.advisor.performance.scenario import TIMEOUT_FACTOR, Scenario
from fca.advisor.performance.table import Function
from fca.advisor.selector import learn
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

RESAMPLES = 2000
# Past this many functions they are held out in batches; a scenario without folds gets ten.
MAX_FOLDS = 100
SCENARIO_FOLDS = 10


class Pick(NamedTuple):
    function: Function
    dimension: int | None
    algorithm: str


@dataclass(frozen=True)
class Evaluation:
    """`gap_closed` is 0 for the single best and 1 for the best choice in every case.

    `interval` is its 95% bootstrap interval over functions. The losses are means. Where the
    single best was not run, the next best stands in; `departures` are the choices that differ.
    """

    gap_closed: float
    interval: tuple[float, float]
    single_best: str
    loss: float
    single_best_loss: float
    virtual_best_loss: float
    departures: int
    choices: list[Pick]

    def __str__(self) -> str:
        return (
            f"On held-out cases the advice closes {self.gap_closed:.2f} of the gap between the"
            f" single best algorithm, {self.single_best}, and a perfect choice"
            " (95% interval {:.2f} to {:.2f}).".format(*self.interval)
        )


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Cases, their folds, and the losses (cases, algorithms) by which any selector is scored.

    `charged` is `losses` for a selector, which unlike a single algorithm pays for features.
    """

    cases: Cases
    places: list[tuple[Function, int | None]]
    folds: np.ndarray
    losses: np.ndarray
    charged: np.ndarray

    @classmethod
    def of(cls, knowledge: Knowledge | Scenario) -> "CrossValidation":
        if isinstance(knowledge, Scenario):
            return cls._of_scenario(knowledge)
        cases, losses = knowledge.cases, knowledge.scores.loss[:, knowledge.scored].T
        places = [knowledge.table.cases[column] for column in knowledge.scored]
        return cls(cases, [*places], cases.group_numbers % MAX_FOLDS, losses, losses)

    @classmethod
    def _of_scenario(cls, scenario: Scenario) -> "CrossValidation":
        cases = scenario_cases(scenario)
        folds = scenario.folds
        if not folds.any():
            folds = np.random.default_rng(0).permutation(len(folds)) % SCENARIO_FOLDS
        charged = cases.losses + np.nan_to_num(scenario.feature_costs)[:, None]
        charged[charged > scenario.cutoff] = TIMEOUT_FACTOR * scenario.cutoff
        places: list[tuple[Function, int | None]] = [(name, None) for name in scenario.instances]
        return cls(cases, places, folds, cases.losses, charged)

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
                Pick(*place, cases.algorithms[at])
                for place, at in zip(self.places, chosen, strict=True)
            ],
        )


def _share(gains: np.ndarray, gaps: np.ndarray) -> float:
    return float(gains.sum() / gaps.sum()) if gaps.any() else 0.0


def evaluate(knowledge: Knowledge | Scenario, progress: Progress | None = None) -> Evaluation:
    """Hold out each function in turn, or each fold of a scenario, and learn from the rest."""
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
        expected = selector.expected(selector.trees.case_weights(cases.positions[held]))
        chosen[held] = selector.choose(expected, cases.was_run[held])
    return validation.score(chosen)
