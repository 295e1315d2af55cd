"""Rules in plain words, drawn from the concepts that a query falls under."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fca.advisor.cases import Cases, Condition
from fca.advisor.features import in_words
from fca.advisor.thresholds import conditions, meets

LONGEST_PREMISE = 3
# Longer premises are left out where they and the cases would make more pairs than this.
MOST_CELLS = 4_000_000
# A further condition must raise a rule's confidence by this much.
PRICE_OF_A_CONDITION = 0.03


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

    def __init__(self, cases: Cases, parts: tuple[Condition, ...]) -> None:
        self._cases = cases
        masks = {condition: meets(cases.positions, condition) for condition in parts}
        everything = np.ones(len(cases.positions), bool)
        self.extent = np.logical_and.reduce([everything, *masks.values()])
        for condition in reversed(parts):
            others = [mask for other, mask in masks.items() if other != condition]
            if np.logical_and.reduce([everything, *others]).sum() == self.extent.sum():
                del masks[condition]
        self.words = tuple(map(cases.words, masks))

    def rule(self, conclusion: str, holds: np.ndarray, known: np.ndarray) -> SelectionRule:
        """`holds` and `known` are over cases; one where the outcome is not known is left out."""
        tested = self.extent & known
        against = tuple(self._cases.labels[tested & ~holds].tolist())
        return SelectionRule(self.words, conclusion, int((tested & holds).sum()), against)


class Premises:
    """The premises that a query meets, from which each conclusion takes its best.

    They join up to three conditions on the thresholds that matter, and on `further` ones.
    """

    def __init__(self, cases: Cases, query: np.ndarray, further: Iterable[Condition] = ()) -> None:
        self._cases = cases
        met = [each for each in dict.fromkeys([*conditions(cases), *further]) if meets(query, each)]
        masks = np.array([meets(cases.positions, each) for each in met], bool)
        masks = masks.reshape(len(met), len(cases.positions))
        joined: list[tuple[int, ...]] = []
        for length in range(LONGEST_PREMISE + 1):
            if length < 2 or math.comb(len(met), length) * len(cases.positions) <= MOST_CELLS:
                joined += combinations(range(len(met)), length)
        extents = np.array([masks[list(each)].all(axis=0) for each in joined])
        kept = np.flatnonzero(extents.any(axis=1))
        self._premises = [_merged([met[at] for at in joined[each]]) for each in kept]
        self._extents = extents[kept].astype(np.float32)
        self._lengths = np.array([len(joined[each]) for each in kept])
        # Each case counts for its share of its group.
        self._groups = self._extents @ (1 / np.bincount(cases.group_numbers))[cases.group_numbers]

    def rule(self, conclusion: str, holds: np.ndarray, known: np.ndarray) -> SelectionRule | None:
        """The most confident rule, allowing for how few groups of cases it rests on."""
        tested, support = self._extents @ known, self._extents @ (holds & known)
        if not support.any():
            return None
        groups = self._groups * tested / self._extents.sum(axis=1)
        merit = (support / np.maximum(tested, 1) * groups + 0.5) / (groups + 1)
        merit = np.where(support > 0, merit - PRICE_OF_A_CONDITION * self._lengths, -np.inf)
        return Premise(self._cases, self._premises[merit.argmax()]).rule(conclusion, holds, known)


def _merged(parts: list[Condition]) -> tuple[Condition, ...]:
    """With one condition for each feature."""
    ranges: dict[int, tuple[float, float]] = {}
    for feature, low, high in parts:
        lowest, highest = ranges.get(feature, (low, high))
        ranges[feature] = max(low, lowest), min(high, highest)
    return tuple((feature, *ends) for feature, ends in sorted(ranges.items()))
