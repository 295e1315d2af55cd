"""Choosing an algorithm by a vote among trees of concepts, or else the single best."""

from dataclasses import dataclass

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.trees import Trees, grow_trees, sample_groups

TREES = 200
# Fewer trees are grown where there are so many cases that they would exceed this in all.
MAX_SAMPLED_CASES = 100_000
CANDIDATE_SPLITS = 16
SHORTLIST = 8
# The expected gain needed to leave the single best, as a share of the gap.
MARGINS = (0.15, 0.3, 0.6, 1.2, np.inf)
FEWEST_GROUPS = 4


@dataclass(frozen=True, eq=False)
class Selector:
    cases: Cases
    trees: Trees
    # In units of loss; infinite if the rules cannot be trusted at all.
    margin: float

    def expected(self, weights: np.ndarray) -> np.ndarray:
        """Losses (queries, algorithms); NaN for one that was seldom run on the cases that count."""
        coverage = weights @ self.cases.was_run
        tried = coverage >= coverage.max(axis=1, keepdims=True) / 2
        return np.where(tried, weights @ self.cases.filled, np.nan)

    def choose(self, expected: np.ndarray, allowed: np.ndarray | bool = True) -> np.ndarray:
        """An algorithm for each row of expected losses."""
        allowed = np.broadcast_to(allowed, expected.shape)
        known = allowed & ~np.isnan(expected)
        allowed = np.where(known.any(axis=1, keepdims=True), known, allowed)
        usual = np.where(allowed, self.cases.filled.mean(axis=0), np.inf).argmin(axis=1)
        expected = np.where(allowed, np.nan_to_num(expected), np.inf)
        gain = expected[np.arange(len(usual)), usual] - expected.min(axis=1)
        return np.where(gain > self.margin, expected.argmin(axis=1), usual)


def learn(cases: Cases, seed: int = 0) -> Selector:
    # Where one algorithm ran alone it would be the winner, however badly it did.
    contested = cases.was_run.sum(axis=1) > 1
    cases = cases.take(contested) if contested.any() else cases
    random = np.random.default_rng(seed)
    count = int(np.clip(MAX_SAMPLED_CASES // len(cases.groups), 20, TREES))
    samples = sample_groups(cases.group_numbers, count, random)
    losses = cases.filled[:, shortlist(cases)] / (cases.gap or 1)
    trees = grow_trees(cases.positions, losses, samples, CANDIDATE_SPLITS, random)
    testable = cases.gap > 0 and cases.group_numbers.max() + 1 >= FEWEST_GROUPS
    return Selector(cases, trees, _margin(cases, trees, samples) if testable else np.inf)


def shortlist(cases: Cases) -> list[int]:
    """The single best, then each time the algorithm that best makes up for those before it."""
    chosen = [cases.single_best]
    while len(chosen) < min(SHORTLIST, len(cases.algorithms)):
        together = np.minimum(cases.filled, cases.filled[:, chosen].min(axis=1, keepdims=True))
        chosen.append(int(together.mean(axis=0).argmin()))
    return chosen


def _margin(cases: Cases, trees: Trees, samples: np.ndarray) -> float:
    """The smallest margin that no larger one clearly beats, by trees that did not see the case."""
    expected = np.concatenate(
        [
            trees.case_weights(cases.positions[rows], ~samples.T[rows]) @ cases.filled
            for rows in np.array_split(np.arange(len(cases.groups)), len(cases.groups) // 500 + 1)
        ]
    )
    promised = expected[:, cases.single_best] - expected.min(axis=1)
    picked = cases.filled[np.arange(len(expected)), expected.argmin(axis=1)]
    gained = cases.filled[:, cases.single_best] - picked
    margins = cases.gap * np.array(MARGINS)
    by_group = np.array(
        [np.bincount(cases.group_numbers, gained * (promised > m)) for m in margins]
    )
    shortfalls = by_group[by_group.sum(axis=1).argmax()] - by_group
    noise = shortfalls.std(axis=1) * np.sqrt(shortfalls.shape[1])
    return float(margins[(shortfalls.sum(axis=1) <= noise).argmax()])
