"""Rules in plain words, drawn from the concepts that the trees put a query in."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import in_words
from fca.advisor.trees import LEAF, Trees

MOST_VOTED_PREMISES = 150
# A further condition must raise a rule's confidence by this much.
PRICE_OF_A_CONDITION = 0.03

# (feature, lowest position, highest position), where either end may be infinite.
Condition = tuple[int, float, float]


def sentence(premise: tuple[str, ...], conclusion: str) -> str:
    return (
        f"If {in_words(premise)}, then {conclusion}." if premise else f"In general, {conclusion}."
    )


@dataclass(frozen=True)
class SelectionRule:
    """Of the cases that meet the premise, `support` bear the conclusion out and the rest do not."""

    premise: tuple[str, ...]
    conclusion: str
    support: int
    counterexamples: tuple[str, ...]

    @property
    def confidence(self) -> float:
        return self.support / max(self.support + len(self.counterexamples), 1)

    @property
    def text(self) -> str:
        return sentence(self.premise, self.conclusion)

    def __str__(self) -> str:
        total = self.support + len(self.counterexamples)
        return f"{self.text} It holds in {self.support} of {total} cases ({self.confidence:.0%})."


class Premise:
    """Conditions on features, less those that the others make needless, and their extent."""

    def __init__(self, cases: Cases, conditions: tuple[Condition, ...]) -> None:
        self._cases = cases
        meets = {
            (feature, low, high): (values >= low) & (values <= high)
            for feature, low, high in conditions
            for values in [cases.positions[:, feature]]
        }
        everything = np.ones(len(cases.positions), bool)
        self.extent = np.logical_and.reduce([everything, *meets.values()])
        for condition in reversed(conditions):
            others = [mask for other, mask in meets.items() if other != condition]
            if np.logical_and.reduce([everything, *others]).sum() == self.extent.sum():
                del meets[condition]
        self.words = tuple(cases.features[at].between(low, high) for at, low, high in meets)

    def rule(self, conclusion: str, holds: np.ndarray, known: np.ndarray) -> SelectionRule:
        """`holds` and `known` are over cases; one where the outcome is not known is left out."""
        tested = self.extent & known
        against = tuple(self._cases.labels[tested & ~holds].tolist())
        return SelectionRule(self.words, conclusion, int((tested & holds).sum()), against)


class Premises:
    """The premises that a query meets, from which each conclusion takes its best."""

    def __init__(self, cases: Cases, trees: Trees, query: np.ndarray) -> None:
        voted = _votes(cases, trees, query).most_common(MOST_VOTED_PREMISES)
        premises = (Premise(cases, conditions) for conditions, _ in voted)
        self._premises = [premise for premise in premises if premise.extent.any()]
        self._extents = np.array([premise.extent for premise in self._premises], np.float32)
        self._lengths = np.array([len(premise.words) for premise in self._premises])
        self._groups = np.array([len(set(cases.groups[each.extent])) for each in self._premises])

    def rule(self, conclusion: str, holds: np.ndarray, known: np.ndarray) -> SelectionRule | None:
        """The most confident rule, allowing for how few groups of cases it rests on."""
        tested, support = self._extents @ known, self._extents @ (holds & known)
        if not support.any():
            return None
        groups = self._groups * tested / self._extents.sum(axis=1)
        merit = (support / np.maximum(tested, 1) * groups + 0.5) / (groups + 1)
        merit = np.where(support > 0, merit - PRICE_OF_A_CONDITION * self._lengths, -np.inf)
        return self._premises[merit.argmax()].rule(conclusion, holds, known)


def _votes(cases: Cases, trees: Trees, query: np.ndarray) -> Counter[tuple[Condition, ...]]:
    """How many trees pass through each premise; a branch on an unknown feature adds nothing."""
    votes: Counter[tuple[Condition, ...]] = Counter({(): trees.roots})
    paths: list[tuple[int, float, tuple[Condition, ...]]]
    paths = [(root, 1.0, ()) for root in range(trees.roots)]
    values = query.tolist()
    while paths:
        node, flow, conditions = paths.pop()
        child, feature = int(trees.child[node]), int(trees.feature[node])
        if child == LEAF or flow < 0.1:
            continue
        if np.isnan(values[feature]):
            paths += [(each, flow * trees.share[each], conditions) for each in (child, child + 1)]
            continue
        conditions = _narrowed(cases, conditions, feature, values[feature], trees.threshold[node])
        votes[conditions] += 1
        paths.append((child + (values[feature] > trees.threshold[node]), flow, conditions))
    return votes


def _narrowed(
    cases: Cases, conditions: tuple[Condition, ...], feature: int, value: float, threshold: float
) -> tuple[Condition, ...]:
    """With the side of a threshold that a value is on, put in terms of the values that occur."""
    scale = cases.scales[feature]
    above = int(scale.searchsorted(threshold, "right"))
    ranges = {at: (low, high) for at, low, high in conditions}
    low, high = ranges.get(feature, (-np.inf, np.inf))
    if value > threshold:
        low = max(low, min([value, *scale[above : above + 1].tolist()]))
    else:
        high = min(high, max([value, *scale[above - 1 : above].tolist()]))
    ranges[feature] = low, high
    return tuple((at, *ends) for at, ends in sorted(ranges.items()))
