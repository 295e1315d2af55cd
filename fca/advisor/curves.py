"""A study's results as curves: empirical distributions (ECDFs), and scaling with a feature."""

from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.knowledge import Knowledge
from fca.advisor.selector import shortlist

# A feature with more values than this is cut into so many bins of equal count.
BINS = 8
MOST_STEPS = 1000
# As many as there are colours to tell them apart.
MOST_CURVES = 7


class AlgorithmCurve(NamedTuple):
    algorithm: str
    x: np.ndarray
    y: np.ndarray


class Curves(NamedTuple):
    x: str
    y: str
    logarithmic: tuple[bool, bool]
    curves: list[AlgorithmCurve]


def ecdfs(knowledge: Knowledge) -> Curves:
    """The share of each algorithm's runs, or of its targets, that so much effort suffices for."""
    names = _shown(knowledge.cases)
    samples, *axes = knowledge.measure.efforts()
    own = [samples[knowledge.algorithms.index(name)] for name in names]
    positive = knowledge.table.sense in ("calls", "runtime")
    return Curves(axes[0], axes[1], (positive, False), _steps(names, own, positive))


def scaling_features(cases: Cases) -> list[int]:
    """The numeric features that vary, first those with which the best cost grows most steadily."""
    assert cases.outcomes
    least = np.nan_to_num(np.fmin.reduce(cases.outcomes.costs, axis=1), nan=np.inf)

    def steadiness(at: int) -> float:
        if cases.features[at].name in ("dimension", "size"):
            return np.inf
        return abs(float(_ranks(cases.positions[:, at]) @ _ranks(least)))

    numeric = [
        at for at, f in enumerate(cases.features) if not f.levels and len(cases.scales[at]) > 1
    ]
    return sorted(numeric, key=steadiness, reverse=True)


def scaling(knowledge: Knowledge, feature: int) -> Curves:
    """Each algorithm's median cost against a feature. A curve has a gap where most cases fail."""
    cases, names = knowledge.cases, _shown(knowledge.cases)
    assert cases.outcomes
    values, ends = cases.positions[:, feature], cases.scales[feature]
    costs = np.where(cases.outcomes.solved > 0.5, cases.outcomes.costs, np.inf)
    if knowledge.dimensions:
        costs = costs * cases.positions[:, -1:]
    if len(ends) > BINS:
        ends = np.unique(np.nanquantile(values, np.linspace(0, 1, BINS + 1)[1:], method="lower"))
    bins = [ends.searchsorted(values) == at for at in range(len(ends))]
    x = np.array([_median(values[rows]) for rows in bins])
    curves = [
        AlgorithmCurve(
            name, x, np.array([_median(costs[rows & cases.was_run[:, at], at]) for rows in bins])
        )
        for name, at in zip(names, map(cases.algorithms.index, names), strict=True)
    ]
    logarithmic = bool(x[0] > 0 and x[-1] >= 10 * x[0]), not cases.outcomes.is_gap
    label = cases.features[feature].label
    return Curves(
        label[:1].upper() + label[1:], f"Median {cases.outcomes.unit}", logarithmic, curves
    )


def _shown(cases: Cases) -> list[str]:
    """All of a few algorithms; of many, those that best make up for each other."""
    return [cases.algorithms[at] for at in sorted(shortlist(cases, MOST_CURVES))]


def _steps(names: list[str], samples: list[np.ndarray], positive: bool) -> list[AlgorithmCurve]:
    """In a sample, infinity is a failure and NaN was not run. All curves end together."""
    finite = np.concatenate([each[np.isfinite(each)] for each in samples])
    floor = finite[finite > 0].min(initial=1) if positive else 0
    curves = []
    for name, sample in zip(names, samples, strict=True):
        x = np.maximum(np.sort(sample[np.isfinite(sample)]), floor)
        y = np.arange(len(x) + 1) / (int((~np.isnan(sample)).sum()) or 1)
        kept = np.unique(np.linspace(0, len(x), MOST_STEPS).round().astype(int))
        x = np.append(np.append(x[:1] if len(x) else floor, x)[kept], finite.max(initial=floor))
        curves.append(AlgorithmCurve(name, x, np.append(y[kept], y[-1])))
    return curves


def _median(values: np.ndarray) -> float:
    return float(np.sort(values)[(len(values) - 1) // 2]) if len(values) else np.nan


def _ranks(values: np.ndarray) -> np.ndarray:
    """Centred; equal values share theirs."""
    ordered = np.sort(values)
    ranks = ordered.searchsorted(values) + ordered.searchsorted(values, "right")
    return np.asarray(ranks - ranks.mean())
