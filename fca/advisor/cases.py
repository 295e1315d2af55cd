"""Benchmark results as the rule learner sees them, whatever was benchmarked."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fca.advisor.features import Feature

# (feature, lowest position, highest position), where either end may be infinite.
Condition = tuple[int, float, float]


class Claim(NamedTuple):
    """What a rule may conclude of an algorithm; `holds` is (cases, algorithms)."""

    words: str
    denial: str
    holds: np.ndarray


class Outcomes(NamedTuple):
    """Results as a user thinks of them, (cases, algorithms): how often and at what cost.

    A cost is that of the successes, or NaN. `is_gap` says that it is a distance to the best.
    """

    unit: str
    solved: np.ndarray
    costs: np.ndarray
    is_gap: bool = False


@dataclass(frozen=True, eq=False)
class Cases:
    """`positions` is (cases, features) and `losses` is (cases, algorithms); NaN is unknown.

    Cases of one group, such as a function in several dimensions, are not independent evidence:
    they are sampled and held out together. `noun` is what the groups are, in the plural.
    `log_offset` marks losses that span magnitudes, such as runtimes: it is added before a log.
    `is_noisy` marks losses that are a few runs on one instance, not means over many.
    """

    features: tuple[Feature, ...]
    positions: np.ndarray
    algorithms: tuple[str, ...]
    losses: np.ndarray
    groups: np.ndarray
    labels: np.ndarray
    claims: tuple[Claim, ...]
    noun: str
    outcomes: Outcomes | None = None
    log_offset: float | None = None
    is_noisy: bool = False

    def take(self, rows: np.ndarray) -> "Cases":
        return replace(
            self,
            positions=self.positions[rows],
            losses=self.losses[rows],
            groups=self.groups[rows],
            labels=self.labels[rows],
            claims=tuple(claim._replace(holds=claim.holds[rows]) for claim in self.claims),
            outcomes=self.outcomes
            and self.outcomes._replace(
                solved=self.outcomes.solved[rows], costs=self.outcomes.costs[rows]
            ),
        )

    def group_means(self, values: np.ndarray) -> np.ndarray:
        """From (cases, any) to (groups, any), in the order of `group_numbers`."""
        if len(self.first_rows) == len(values):
            return np.asarray(values[self.first_rows], float)
        sums = np.zeros((len(self.first_rows), *values.shape[1:]))
        np.add.at(sums, self.group_numbers, values)
        return np.asarray((sums.T / np.bincount(self.group_numbers)).T)

    def words(self, condition: Condition) -> str:
        """The one wording of a condition, for rules, advice and labels alike."""
        feature, low, high = condition
        return self.features[feature].between(low, high, self.scales[feature])

    @cached_property
    def was_run(self) -> np.ndarray:
        return np.asarray(~np.isnan(self.losses))

    @cached_property
    def filled(self) -> np.ndarray:
        """The losses with a guess for what was not run.

        That is not a failure, but earns no credit either: it counts as the case's average,
        or worse if the algorithm is worse than average elsewhere.
        """
        usual = np.nanmean(self.losses, axis=1, keepdims=True)
        offsets = np.nansum(self.losses - usual, axis=0) / np.maximum(self.was_run.sum(axis=0), 1)
        return np.where(self.was_run, self.losses, usual + np.maximum(offsets, 0))

    @cached_property
    def regrets(self) -> np.ndarray:
        """How far each algorithm is behind a case's best, on a scale on which cases compare."""
        losses = self.filled
        if self.log_offset is not None:
            losses = np.log10(losses + self.log_offset)
        return np.asarray(losses - losses.min(axis=1, keepdims=True))

    @cached_property
    def single_best(self) -> int:
        return int(self.filled.mean(axis=0).argmin())

    @cached_property
    def gap(self) -> float:
        """What always knowing the best algorithm would gain over the single best."""
        return float((self.filled[:, self.single_best] - self.filled.min(axis=1)).mean())

    @cached_property
    def scales(self) -> list[np.ndarray]:
        """Each feature's known positions, in order."""
        return [np.unique(column[~np.isnan(column)]) for column in self.positions.T]

    @cached_property
    def group_numbers(self) -> np.ndarray:
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def first_rows(self) -> np.ndarray:
        """A case of each group, in the order of `group_numbers`."""
        return np.unique(self.groups, return_index=True)[1]
