"""The few thresholds of the features that matter to which algorithm is best."""

import functools
import heapq
from collections import Counter
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases, Condition
from fca.advisor.selector import shortlist

# More thresholds than these make rules too many to read.
MOST_CUTS = 10
MOST_CUTS_OF_A_FEATURE = 3
# A feature with so few values keeps them all, unless there are more such features than this.
FEW_VALUES = 8
FEW_FEATURES = 12
# A cut must explain this share of how the cases differ.
LEAST_SHARE = 0.02
# A threshold that is in use is preferred to a new one, if it explains nearly as much.
REUSE_SHARE = 0.8


class Threshold(NamedTuple):
    """Parts values up to `below` from those from `above`. For a category, both are that one."""

    feature: int
    below: float
    above: float


def sides(cases: Cases, cut: Threshold) -> list[Condition]:
    if not cases.features[cut.feature].ordered:
        return [(cut.feature, cut.below, cut.above)]
    return [(cut.feature, -np.inf, cut.below), (cut.feature, cut.above, np.inf)]


def meets(positions: np.ndarray, condition: Condition) -> np.ndarray:
    feature, low, high = condition
    return np.asarray((positions[..., feature] >= low) & (positions[..., feature] <= high))


@functools.lru_cache(8)
def decisive_cuts(cases: Cases) -> list[Threshold]:
    """The most telling first."""
    regrets = cases.regrets[:, shortlist(cases)]
    # Among algorithms that are far behind, it matters little which is furthest.
    far = np.quantile(regrets[regrets > 0], 0.75) if regrets.any() else 1
    return cuts_explaining(cases, np.minimum(regrets, far))


@functools.lru_cache(8)
def conditions(cases: Cases) -> list[Condition]:
    """What rules may say of a case: a side of a decisive cut, or of a value of a coarse feature."""
    cuts = [*decisive_cuts(cases)]
    coarse = [at for at, scale in enumerate(cases.scales) if 1 < len(scale) <= FEW_VALUES]
    for at in coarse if len(coarse) <= FEW_FEATURES else ():
        scale = cases.scales[at].tolist()
        ends = pairwise(scale) if cases.features[at].ordered else zip(scale, scale, strict=True)
        cuts += [Threshold(at, *pair) for pair in ends]
    return sorted({side for cut in cuts for side in sides(cases, cut)})


def cuts_explaining(cases: Cases, targets: np.ndarray, most: int = MOST_CUTS) -> list[Threshold]:
    """The splits of a regression tree on `targets` (cases, any), grown best first."""
    cuts: list[Threshold] = []
    least = LEAST_SHARE * targets.var(axis=0).sum() * len(targets)
    queue: list[tuple[float, int, Threshold, np.ndarray]] = []
    turns = count()

    def propose(rows: np.ndarray) -> None:
        gain, cut = _best_cut(cases, rows, targets[rows], cuts)
        # What the best of so many thresholds would explain by chance.
        chance = 2 * np.log(len(rows) * len(cases.features) + 1) * targets[rows].var(axis=0).max()
        if cut and (not cuts or gain > max(least, chance)):
            heapq.heappush(queue, (-gain, next(turns), cut, rows))

    propose(np.arange(len(targets)))
    while queue and len(cuts) < most:
        *_, cut, rows = heapq.heappop(queue)
        if cut not in cuts:
            if Counter(each.feature for each in cuts)[cut.feature] >= MOST_CUTS_OF_A_FEATURE:
                continue
            cuts.append(cut)
        inside = meets(cases.positions[rows], sides(cases, cut)[0])
        waiting = [entry[-1] for entry in queue] + [rows[inside], rows[~inside]]
        # The others choose again, now that they can use this cut too.
        queue.clear()
        for part in waiting:
            propose(part)
    return cuts


def _best_cut(
    cases: Cases, rows: np.ndarray, targets: np.ndarray, known: list[Threshold]
) -> tuple[float, Threshold | None]:
    centred, positions = targets - targets.mean(axis=0), cases.positions[rows]
    fewest = max(1, len(cases.positions) // 25)

    def gains(sums: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        rest = len(rows) - sizes
        explained = (sums**2).sum(axis=-1) * len(rows) / np.maximum(sizes * rest, 1)
        return np.where(np.minimum(sizes, rest) >= fewest, explained, 0)

    def gain_of(cut: Threshold) -> float:
        inside = meets(positions, sides(cases, cut)[0])
        return float(gains(centred[inside].sum(axis=0), inside.sum()))

    offers: list[tuple[float, Threshold]] = []
    for at, values in enumerate(positions.T if len(rows) > 1 else ()):
        if not cases.features[at].ordered:
            offers += [
                (gain_of(cut := Threshold(at, x, x)), cut) for x in cases.scales[at].tolist()
            ]
            continue
        order = np.argsort(values, kind="stable")
        ordered = values[order]
        own = gains(np.cumsum(centred[order], axis=0)[:-1], np.arange(1, len(rows)))
        place = int((own := own * (ordered[1:] > ordered[:-1])).argmax())
        if own[place] > 0:
            offers.append((float(own[place]), _between(cases, at, *ordered[place : place + 2])))
    offers += [(gain_of(cut) / REUSE_SHARE, cut) for cut in known]
    gain, best = max(offers, key=lambda offer: offer[0], default=(0, None))
    return (gain_of(best), best) if best and gain > 1e-12 else (0, None)


def _between(cases: Cases, feature: int, low: float, high: float) -> Threshold:
    """At the roundest number between two values, or at neighbours on a coarse scale."""
    scale = cases.scales[feature]
    if len(scale) > FEW_VALUES and not cases.features[feature].levels:
        for digits in range(1, 7):
            rounded = float(f"{low / 2 + high / 2:.{digits}g}")
            if low < rounded < high and rounded not in scale:
                return Threshold(feature, rounded, rounded)
    return Threshold(feature, float(low), float(scale[scale.searchsorted(low, "right")]))
