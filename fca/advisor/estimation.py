"""Estimating a function's features, by comparing its measures with those of BBOB's functions."""

import functools
import math
from bisect import bisect
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fca.advisor.bbob import BBOB_FEATURES, BBOB_NAMES, bbob_objective
from fca.advisor.features import Feature, FeatureTable
from fca.advisor.measures import (
    Measures,
    latin_hypercube,
    probe_cost,
    probe_measures,
    sample_measures,
    sample_size,
)
from fca.advisor.samples import read_samples
from fca.advisor.trees import grow_trees, sample_groups
from resources import FOLDER
from solver.calling.callers import caller_for
from solver.calling.ledger import Ledger
from solver.problems.problem import BlackBox
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress
from solver.search.settings import Settings
from solver.store.resuming import stored_ledger
from solver.store.workspace import Workspace
from solver.tables.reading import read_table
from solver.tables.saving import save_csv

LANDSCAPES_FILE = FOLDER / "knowledge" / "landscapes.csv"
# Trees, whose votes give a level's confidence, and random splits tried at a node.
TREES = 60
CANDIDATE_SPLITS = 12
# A level is given only at a confidence where this share of held-out estimates was right.
WANTED_ACCURACY = 0.75
CONFIDENCES = (0.6, 0.7, 0.8, 0.9, 0.95)
# For any other feature, confident votes on held-out functions were mostly wrong.
TOLD_BY_SAMPLES = ("separability", "homogeneity", "global_local_contrast")
TOLD_BY_PROBES = ("multimodality", "global_structure")
# A model's error is measured down to -12. Any more than rounding could hide shallow minima.
EXACT_FIT = -11.9999
# log10 of the condition numbers at which scaling turns low, medium and high.
SCALINGS = (0.5, 2, 3)
ABSENT_IN_A_BOWL = ("multimodality", "global_structure", "basin_sizes", "global_local_contrast")


class Guess(NamedTuple):
    feature: str
    # None is "unknown".
    level: str | None
    # The share of the vote for the likeliest level, which is named however unsure it is.
    confidence: float
    likeliest: str | None = None

    def __str__(self) -> str:
        hint = f" (perhaps {self.likeliest})" if self.likeliest else ""
        level = f"{self.level} ({self.confidence:.0%} sure)" if self.level else f"unknown{hint}"
        return f"{BBOB_FEATURES.feature(self.feature).label}: {level}"


@dataclass(frozen=True)
class Estimate:
    guesses: list[Guess]
    evaluations: int
    dimension: int

    @property
    def values(self) -> dict[str, str]:
        return {guess.feature: guess.level for guess in self.guesses if guess.level}

    def values_among(self, functions: FeatureTable) -> dict[str, str]:
        """Those of the values that another table of features can make sense of."""
        levels = {feature.name: feature.levels for feature in functions.features}
        return {name: level for name, level in self.values.items() if level in levels.get(name, ())}


def estimate_features(
    objective: BlackBox,
    budget: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    workspace: Workspace | None = None,
    workers: int = 1,
    noisy: bool = False,
) -> Estimate:
    """Spend at most `budget` evaluations; by default 50 a variable and 500 to 800 on probes.

    A workspace stores each call, so that an estimate that was stopped carries on.
    """
    progress = progress or Progress()
    if objective.space.types != {"real"}:
        raise InputError(
            "features are estimated only where all variables are reals", objective.name
        )
    objective = replace(objective, noisy=noisy or objective.noisy)
    with ExitStack() as held:
        if workspace:
            settings = Settings(seed=seed, workers=workers)
            opened = stored_ledger(workspace, objective, settings, "repeat", progress, "estimate")
            ledger = held.enter_context(opened).ledger
        else:
            caller = caller_for(objective.function, workers, progress.should_stop)
            ledger = Ledger(held.enter_context(caller), objective)
        measures = measure_landscape(objective, ledger, budget, seed, progress)
    return Estimate(_guesses(measures), ledger.count, objective.size)


def estimate_from_samples(path: AnyPath) -> Estimate:
    """From a CSV file with a column for each variable and one for the value."""
    points, values = read_samples(path)
    count, dimension = points.shape
    # The known landscapes were measured on samples of this size.
    kept = np.random.default_rng(0).permutation(count)[: sample_size(dimension)]
    unit = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    return Estimate(_guesses(_if_enough(unit[kept], values[kept])), count, dimension)


def measure_landscape(
    objective: BlackBox, ledger: Ledger, budget: int | None, seed: int, progress: Progress
) -> Measures:
    """The measures that the budget allows."""
    dimension, random = objective.size, np.random.default_rng(seed)
    probes, wanted = probe_cost(dimension), sample_size(dimension)
    budget = wanted + probes if budget is None else min(budget, wanted + probes)
    if budget < _fewest_points(dimension):
        raise InputError(f"an estimate needs at least {_fewest_points(dimension)} evaluations")
    probing = budget - probes >= _fewest_points(dimension)

    def evaluate(points: np.ndarray) -> np.ndarray:
        space, values, workers = objective.space, [], ledger.caller.workers
        points = space.from_unit(points)
        for first in range(0, len(points), workers):
            values += ledger.fitness_of(points[first : first + workers], progress.should_stop)
            progress.check()
            if ledger.caller.keeps_failing:
                last = ledger.failures[-1].outcome.cause
                cause = f"too many calls in a row failed, the last with {last}"
                raise InputError(cause, objective.name)
            progress.report("Sampling the function", ledger.count, budget)
        return -np.array(values, float)

    points = latin_hypercube(budget - probes if probing else min(budget, wanted), dimension, random)
    with np.errstate(all="ignore"):
        values = evaluate(points)
        measures = _if_enough(points, values)
        if measures and probing:
            best = points[values.argmin()]
            measures |= probe_measures(_capped(evaluate, values), best, random)
    return measures


def _capped(
    evaluate: Callable[[np.ndarray], np.ndarray], sample: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Where the function is undefined, it counts as the worst value of the sample."""
    worst = sample[np.isfinite(sample)].max()
    return lambda points: np.nan_to_num(evaluate(points), posinf=worst)


def _fewest_points(dimension: int) -> int:
    return min(max(50, 10 * dimension), sample_size(dimension))


def _if_enough(points: np.ndarray, values: np.ndarray) -> Measures:
    finite = np.isfinite(values)
    if finite.sum() < _fewest_points(points.shape[1]) or not np.ptp(values[finite]):
        return {}
    return sample_measures(points[finite], values[finite])


def _guesses(measures: Measures) -> list[Guess]:
    names = tuple(name for name, value in measures.items() if math.isfinite(value))
    if not names:
        return [Guess(feature.name, None, 0.0) for feature in BBOB_FEATURES.features]
    query = np.array([[measures[name] for name in names]]).round(2)
    guesses = (estimator.guess(query)[0] for estimator in _estimators(names))
    certain = {name: Guess(name, level, 1.0, level) for name, level in _deduced(measures).items()}
    return [certain.get(guess.feature, guess) for guess in guesses]


def _deduced(measures: Measures) -> dict[str, str]:
    """What needs no vote, because a quadratic model fits the sample exactly."""
    if measures["separable_error"] <= EXACT_FIT:
        separability, scaling = "high", measures["axis_scaling"]
    elif measures.get("quadratic_error", 0) <= EXACT_FIT:
        separability, scaling = "none", measures["quadratic_scaling"]
    else:
        return {}
    levels = BBOB_FEATURES.feature("variable_scaling").levels
    known = {"separability": separability, "variable_scaling": levels[bisect(SCALINGS, scaling)]}
    # Both measures are 0 where the probes saw only a bowl, which has one minimum.
    if measures.get("concavity", 1) < 1e-6 and measures["far_concavity"] == 0:
        known |= dict.fromkeys(ABSENT_IN_A_BOWL, "none")
    return known


class Estimator:
    """Guesses one feature from measures, given those of functions whose features are known."""

    def __init__(
        self, feature: Feature, functions: np.ndarray, measures: np.ndarray, probed: bool
    ) -> None:
        self._feature = feature
        self._can_tell = feature.name in TOLD_BY_SAMPLES + TOLD_BY_PROBES * probed
        levels = BBOB_FEATURES.only([feature.name]).matrix(functions)
        steps = np.abs(levels - np.arange(len(feature.levels)))
        self._is_level = steps == 0
        random = np.random.default_rng(0)
        samples = sample_groups(functions, TREES, random)
        self._trees = grow_trees(measures, np.sqrt(steps), samples, CANDIDATE_SPLITS, random, 0)
        votes = self._trees.case_weights(measures, ~samples.T) @ self._is_level
        self._least_confidence = [
            _least_confidence(shares, right, functions)
            for shares, right in zip(votes.T, self._is_level.T, strict=True)
        ]

    def guess(self, measures: np.ndarray) -> list[Guess]:
        guesses = []
        for votes in self._trees.case_weights(measures) @ self._is_level:
            level, confidence = self._feature.levels[votes.argmax()], float(votes.max())
            sure = self._can_tell and confidence >= self._least_confidence[votes.argmax()]
            guesses.append(Guess(self._feature.name, level if sure else None, confidence, level))
        return guesses


def _least_confidence(votes: np.ndarray, right: np.ndarray, functions: np.ndarray) -> float:
    """The lowest share of held-out votes for a level that can be trusted, if any can."""
    for least in CONFIDENCES:
        sure = votes >= least
        # Instances of one function count as one witness, and one more is assumed against.
        witnesses = len(set(functions[sure]))
        if witnesses and right[sure].mean() * witnesses >= WANTED_ACCURACY * (witnesses + 1):
            return least
    return math.inf


@functools.cache
def _estimators(names: tuple[str, ...]) -> list[Estimator]:
    functions, columns = known_landscapes()
    measures = np.column_stack([columns[name] for name in names])
    probed = "interaction" in names
    return [Estimator(feature, functions, measures, probed) for feature in BBOB_FEATURES.features]


def known_landscapes() -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The BBOB function of each measured landscape, and a column for each measure."""
    header, *rows = read_table(LANDSCAPES_FILE).rows
    functions, _, *columns = np.array(rows).T
    return functions, {name: c.astype(float) for name, c in zip(header[2:], columns, strict=True)}


def save_landscapes(path: AnyPath, progress: Progress) -> None:
    """Measure three instances of each BBOB function, in five dimensions."""
    cases = [(f, d, i) for f in BBOB_NAMES for d in (2, 3, 5, 10, 20) for i in (1, 2, 3)]
    rows = []
    for seed, case in enumerate(cases):
        progress.report("Measuring landscapes", seed, len(cases))
        objective = bbob_objective(*case)
        ledger = Ledger(caller_for(objective.function), objective)
        measures = measure_landscape(objective, ledger, None, seed, progress.silent())
        rows.append([*case[:2], *(round(value, 2) + 0 for value in measures.values())])
    save_csv(path, [["function", "dimension", *measures], *rows])
