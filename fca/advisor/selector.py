"""Choosing an algorithm by a vote among trees of concepts, or else the single best."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.trees import Trees, grow_trees, sample_groups

TREES = 200
# Fewer trees are grown where there are so many cases that they would exceed this in all.
MAX_SAMPLED_CASES = 150_000
# Of more cases, a random sample is learned from.
MOST_CASES = 10_000
CANDIDATE_SPLITS = 16
SHORTLIST = 8
# The quantile of regrets past which they count alike.
FAR_BEHIND = 0.6
# The effect size needed to leave the single best: the mean gain on like cases, over its deviation.
MARGINS = (0.1, 0.2, 0.4, 0.8)
# Where results are not noisy, this multiple of the single best's gap stands in for the deviation.
FIXED_DEVIATION = 1.5
# The standard errors by which the rules must beat the single best on held-out cases.
LEAST_EVIDENCE = 1.0
# A mean of runtimes rests on a few timeouts, so their logarithms get this share of the say.
LOG_SHARE = 0.3
FEWEST_GROUPS = 4
# The commonest categories of a feature, each of which a tree can split off.
MOST_CATEGORIES = 12
# Held-out evidence is gathered on at most this many cases.
MOST_TESTED_CASES = 4000
MOST_WEIGHTS = 2_000_000


@dataclass(frozen=True, eq=False)
class Selector:
    cases: Cases
    trees: Trees
    # Which cases each tree learned from (trees, cases).
    samples: np.ndarray
    # Infinite if the rules cannot be trusted at all.
    margin: float

    def weights(self, positions: np.ndarray) -> np.ndarray:
        """How much each case counts for each query (queries, cases)."""
        return self.trees.case_weights(_splittable(self.cases, positions))

    def expected(self, weights: np.ndarray) -> np.ndarray:
        """Losses (queries, algorithms); NaN for one that was seldom run on the cases that count."""
        return np.where(self._tried(weights), weights @ self.cases.filled, np.nan)

    def merits(self, weights: np.ndarray) -> np.ndarray:
        """As `expected`, but of what choices go by."""
        return np.where(self._tried(weights), weights @ self.stakes, np.nan)

    def usual(self, weights: np.ndarray, allowed: np.ndarray | bool = True) -> np.ndarray:
        """For each query, the single best of the algorithms that were run on such cases."""
        means = self.cases.filled.mean(axis=0)
        return np.where(self._eligible(weights, allowed), means, np.inf).argmin(axis=1)

    def choose(self, weights: np.ndarray, allowed: np.ndarray | bool = True) -> np.ndarray:
        """An algorithm for each query."""
        usual = self.usual(weights, allowed)
        challenger, effect = self.challenge(weights, usual, allowed)
        return np.where(effect > self.margin, challenger, usual)

    def challenge(
        self, weights: np.ndarray, usual: np.ndarray, allowed: np.ndarray | bool = True
    ) -> tuple[np.ndarray, np.ndarray]:
        """The algorithm that does best on like cases, and its effect size against `usual`."""
        merits = np.where(self._eligible(weights, allowed), weights @ self.stakes, np.inf)
        best = merits.argmin(axis=1)
        gains = self.stakes.T[usual] - self.stakes.T[best]
        mean, square = ((weights * each).sum(axis=1) for each in (gains, gains**2))
        deviation = np.sqrt(np.maximum(square - mean**2, 1e-12))
        return best, mean / (deviation if self.cases.is_noisy else FIXED_DEVIATION)

    @cached_property
    def stakes(self) -> np.ndarray:
        """What a choice loses (cases, algorithms), in units of the single best's gap."""
        cases = self.cases
        linear = (cases.filled - cases.filled.min(axis=1, keepdims=True)) / (cases.gap or 1)
        return np.asarray((1 - LOG_SHARE) * linear + LOG_SHARE * _scaled_regrets(cases))

    @cached_property
    def held_out_choices(self) -> np.ndarray:
        """The choice for each case, by the trees that did not learn from it."""
        batches = _out_of_bag(self, np.arange(len(self.cases.groups)))
        return np.concatenate([self.choose(w, self.cases.was_run[rows]) for rows, w in batches])

    def held_out_weights(self) -> np.ndarray:
        """How much each case counts for each other (cases, cases), by those trees."""
        batches = _out_of_bag(self, np.arange(len(self.cases.groups)))
        return np.concatenate([weights for _, weights in batches])

    def _tried(self, weights: np.ndarray) -> np.ndarray:
        if self.cases.was_run.all():
            return np.ones((len(weights), len(self.cases.algorithms)), bool)
        coverage = weights @ self.cases.was_run
        return np.asarray(coverage >= coverage.max(axis=1, keepdims=True) / 2)

    def _eligible(self, weights: np.ndarray, allowed: np.ndarray | bool) -> np.ndarray:
        known = self._tried(weights) & allowed
        return np.where(known.any(axis=1, keepdims=True), known, allowed)


def learn(cases: Cases, seed: int = 0) -> Selector:
    # Where one algorithm ran alone it would be the winner, however badly it did.
    contested = cases.was_run.sum(axis=1) > 1
    cases = cases.take(contested) if contested.any() and not contested.all() else cases
    random = np.random.default_rng(seed)
    if len(cases.groups) > MOST_CASES:
        turns = random.random(cases.group_numbers.max() + 1)[cases.group_numbers]
        cases = cases.take(turns <= np.quantile(turns, MOST_CASES / len(turns)))
    count = int(np.clip(MAX_SAMPLED_CASES // len(cases.groups), 40, TREES))
    count //= 2 if cases.is_noisy else 1
    samples = sample_groups(cases.group_numbers, count, random)
    selector = Selector(cases, _grow(cases, samples, random), samples, np.inf)
    testable = cases.gap > 0 and cases.group_numbers.max() + 1 >= FEWEST_GROUPS
    return replace(selector, margin=_margin(selector)) if testable else selector


def _grow(cases: Cases, samples: np.ndarray, random: np.random.Generator) -> Trees:
    positions = _splittable(cases, cases.positions)
    regrets = _scaled_regrets(cases)[:, shortlist(cases)]
    if not cases.is_noisy:
        return grow_trees(positions, regrets, samples, CANDIDATE_SPLITS, random)
    # Here a split counts mainly by how alike it makes results, and all far behind are alike.
    far = np.quantile(regrets[regrets > 0], FAR_BEHIND) if regrets.any() else 1
    regrets = np.minimum(regrets / far, 1)
    return grow_trees(positions, regrets, samples, 2 * CANDIDATE_SPLITS, random, likeness=1)


def _scaled_regrets(cases: Cases) -> np.ndarray:
    return np.asarray(cases.regrets / (cases.regrets[:, cases.single_best].mean() or 1))


def shortlist(cases: Cases, length: int = SHORTLIST) -> list[int]:
    """The single best, then each time the algorithm that best makes up for those before it."""
    chosen = [cases.single_best]
    while len(chosen) < min(length, len(cases.algorithms)):
        together = np.minimum(cases.filled, cases.filled[:, chosen].min(axis=1, keepdims=True))
        totals = together.sum(axis=0)
        totals[chosen] = np.inf
        chosen.append(int(totals.argmin()))
    return chosen


def _splittable(cases: Cases, positions: np.ndarray) -> np.ndarray:
    """Columns for the trees: the features that vary, with categories one-hot encoded."""
    columns = []
    # By name, so that the order of a table's columns changes nothing.
    for at, feature in sorted(enumerate(cases.features), key=lambda each: each[1].name):
        known, scale, values = cases.positions[:, at], cases.scales[at], positions[:, at]
        if len(scale) > 1 and feature.ordered:
            columns.append(values)
        elif len(scale) > 1:
            counts = np.bincount(known[~np.isnan(known)].astype(int))
            commonest = np.argsort(-counts, kind="stable")[: min(len(scale), MOST_CATEGORIES)]
            columns += [np.where(np.isnan(values), np.nan, values == each) for each in commonest]
    return np.column_stack(columns or [np.zeros(len(positions))])


def _out_of_bag(selector: Selector, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of these cases, with their weights by the trees that did not learn from them."""
    cases, unseen = selector.cases, ~selector.samples.T
    positions = _splittable(cases, cases.positions)
    voters = unseen | ~unseen.any(axis=1, keepdims=True)
    for batch in batches(rows, cases):
        yield batch, selector.trees.case_weights(positions[batch], voters[batch])


def batches(rows: np.ndarray, cases: Cases) -> list[np.ndarray]:
    """So few queries at a time that their weights stay small."""
    return np.array_split(rows, min(len(rows), len(rows) * len(cases.groups) // MOST_WEIGHTS + 1))


def exceeds(gains: np.ndarray, errors: float) -> np.ndarray:
    """Whether their sums along the last axis are so many standard errors above 0."""
    return np.asarray(gains.sum(axis=-1) > errors * gains.std(axis=-1) * np.sqrt(gains.shape[-1]))


def _margin(selector: Selector) -> float:
    """The smallest margin that clearly beats the single best, and no other clearly beats.

    A case is judged by the trees, and against the single best, that did not see its group.
    """
    cases, groups = selector.cases, selector.cases.group_numbers
    by_group = np.zeros((groups.max() + 1, len(cases.algorithms)))
    np.add.at(by_group, groups, cases.filled)
    usual = (by_group.sum(axis=0) - by_group).argmin(axis=1)[groups]
    gained = np.zeros((len(MARGINS), len(by_group)))
    tested = np.arange(0, len(groups), len(groups) // MOST_TESTED_CASES + 1)
    for rows, weights in _out_of_bag(selector, tested):
        best, effect = selector.challenge(weights, usual[rows])
        gains = selector.stakes[rows, usual[rows]] - selector.stakes[rows, best]
        gained += [np.bincount(groups[rows], gains * (effect > m), len(by_group)) for m in MARGINS]

    is_beaten = exceeds(gained[gained.sum(axis=1).argmax()] - gained, 1)
    fits = exceeds(gained, LEAST_EVIDENCE) & ~is_beaten
    return MARGINS[fits.argmax()] if fits.any() else np.inf
