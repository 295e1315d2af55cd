"""What past models say about where splits pay, as the paper's P_k(d)."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from solver.experience.categories import Scheme
from solver.experience.kind import ExperienceKind
from solver.experience.splits import SplitCounts
from solver.experience.tally import MOST_SPLITS, POOLED, Tally, distinct_rows, tally_splits
from solver.experience.terms import with_found_subsets
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError

# The bits that a bias's own past splits should cost on average, by default. The paper's trees may
# test any variable, and need firm restraint from fitting noise.
_SPLIT_BITS_PAPER = 13.0
# By strength, the links that matter spread over many categories, and fare worse under that.
_SPLIT_BITS_PAPER_BY_STRENGTH = 5.0
# A self-sizing run offers its trees only near variables, and does better with a light hand.
_SPLIT_BITS = 1.0
# Beyond this, runs need more evaluations again.
_LARGEST_KAPPA = 10
# In bits: a bias from a few like models is surer than it should be.
_LEAST_SURPRISE = 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class SplitStatistics(ExperienceKind):
    """Counts and not probabilities, so that biases merge exactly."""

    scheme: Scheme = field(default_factory=Scheme)
    tally: Tally = field(default_factory=Tally.empty)
    models: int = 0
    trees: int = 0
    sizes: tuple[int, ...] = ()
    # (variables, population) -> how many runs succeeded there.
    populations: dict[tuple[int, int], int] = field(default_factory=dict)

    @classmethod
    def collect(cls, runs: Sequence[Any], scheme: Scheme | None) -> Self | None:
        problem, runs = runs[0].problem, [run for run in runs if run.splits]
        for run in reversed(runs):
            problem = with_found_subsets(problem, run.findings)
        if not runs or (scheme is None and Scheme.natural_for(problem).refusal(problem)):
            return None
        scheme = scheme or Scheme.natural_for(problem)
        if refusal := scheme.refusal(problem):
            raise InputError(f"this bias cannot be learned: {refusal}", problem.name)
        splits = SplitCounts.joined([run.splits for run in runs])
        populations = Counter((problem.size, run.population) for run in runs if run.population)
        return cls(
            scheme=scheme,
            tally=tally_splits(problem, splits, scheme),
            models=len(splits),
            trees=len(splits) * problem.size,
            sizes=(problem.size,),
            populations=dict(populations),
        )

    def describe(self) -> str:
        return f"the splits of {self.models:,} model{'s' * (self.models != 1)}"

    def default_kappa(self, is_paper: bool) -> float:
        """The κ at which its own past splits would cost a set number of bits on average."""
        by_strength = self.scheme.categories == "strength"
        in_paper = _SPLIT_BITS_PAPER_BY_STRENGTH if by_strength else _SPLIT_BITS_PAPER
        bits = in_paper if is_paper else _SPLIT_BITS
        return round(min(bits / max(self.surprise, _LEAST_SURPRISE), _LARGEST_KAPPA), 1) or 0.1

    def merged(self, later: Self) -> Self:
        if self.scheme != later.scheme:
            raise InputError("biases that group their splits differently cannot be merged")
        sizes = tuple(sorted({*self.sizes, *later.sizes}))
        if self.scheme.per_variable and len(sizes) > 1:
            raise InputError(
                f"statistics per variable need one size, not {sizes[0]} and {sizes[1]}"
            )
        populations = dict(self.populations)
        for key, runs in later.populations.items():
            populations[key] = populations.get(key, 0) + runs
        if max([self.trees + later.trees, *populations.values()]) >= 2**63:
            raise InputError("these biases hold counts too large to add up")
        return replace(
            self,
            tally=self.tally.merged(later.tally),
            models=self.models + later.models,
            trees=self.trees + later.trees,
            sizes=sizes,
            populations=populations,
        )

    def refusal(self, problem: AnyProblem) -> str | None:
        """Why this bias cannot apply to a problem, if it cannot."""
        if not self.models:
            return "it holds no models"
        if self.scheme.per_variable and self.sizes != (problem.size,):
            return f"its statistics are per variable, for {self.sizes[0]} and not {problem.size}"
        # A run on a function finds the subsets that it lacks.
        finds_subsets = problem.counts_calls and self.scheme.categories in ("distance", "weighted")
        return None if finds_subsets else self.scheme.refusal(problem)

    def table(self) -> tuple[list[str], np.ndarray]:
        """Each category's label, and P[k - 1, category] over all trees, for the k seen."""
        tally, chances = self._pooled
        labels = ["no path" if math.isinf(label) else f"{label:g}" for label in tally.categories]
        return labels, chances[:-1, : max(1, np.count_nonzero(tally.at_least.sum(axis=0)))].T

    @cached_property
    def surprise(self) -> float:
        """The mean of −log2 P_k(d) over the splits that it was learned from."""
        tally, chances = self._pooled
        splits = tally.at_least.sum()
        return float(-(tally.at_least * np.log2(chances[:-1])).sum() / splits) if splits else 1.0

    def chances(self, trees: np.ndarray, categories: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For splits of these trees and categories: each one's row in P[row, k - 1], and P."""
        owners = trees if self.scheme.per_variable else np.full_like(trees, POOLED)
        variables, categories, rows = distinct_rows(owners, categories)
        pooled, pooled_chances = self._pooled
        chances = pooled_chances[self._nearest_row(pooled.categories, categories)]
        if self.scheme.per_variable:
            chances = _smoothed(self.tally.counts_of(variables, categories), self.models, chances)
        return rows, chances

    @cached_property
    def _pooled(self) -> tuple[Tally, np.ndarray]:
        """The pooled tally and its chances, with a last row for categories never seen."""
        tally = self.tally.pooled()
        at_least = np.vstack([tally.at_least, np.zeros(MOST_SPLITS)])
        return tally, _smoothed(at_least, self.trees, None)

    def _nearest_row(self, seen: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """A distance that was not seen takes the next one that was; the last row if none."""
        rows = seen.searchsorted(wanted)
        found = np.append(seen, np.nan)[rows]
        is_between = np.isfinite(found) & (self.scheme.categories != "pair")
        return np.where((found == wanted) | is_between, rows, len(seen))

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values; a category of null is "no path"."""
        rows = zip(*(part.tolist() for part in self.tally), strict=True)
        return {
            "scheme": asdict(self.scheme),
            "models": self.models,
            "trees": self.trees,
            "sizes": list(self.sizes),
            "populations": [[*key, runs] for key, runs in sorted(self.populations.items())],
            "tally": [
                [variable, None if math.isinf(category) else category, list(filter(None, counts))]
                for variable, category, counts in rows
            ],
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        statistics = cls(
            scheme=Scheme(**data["scheme"]),
            tally=Tally.of_rows(data["tally"]),
            models=int(data["models"]),
            trees=int(data["trees"]),
            sizes=tuple(map(int, data["sizes"])),
            populations={(int(n), int(size)): int(runs) for n, size, runs in data["populations"]},
        )
        if not statistics._is_consistent():
            raise ValueError("its counts contradict one another")
        return statistics

    def _is_consistent(self) -> bool:
        def never_rises(at_least: np.ndarray, samples: int) -> bool:
            return bool((np.diff(at_least, prepend=samples, append=0) <= 0).all())

        sized = [number for key, runs in self.populations.items() for number in (*key, runs)]
        return (
            0 <= self.models <= self.trees < 2**63
            and bool(self.sizes) == bool(self.models)
            and all(0 < number < 2**63 for number in (*self.sizes, *sized))
            and bool((self.tally.categories >= 0).all())
            and never_rises(self.tally.pooled().at_least, self.trees)
            and never_rises(
                self.tally.at_least, self.models if self.scheme.per_variable else self.trees
            )
        )


def _smoothed(at_least: np.ndarray, samples: int, fallback: np.ndarray | None) -> np.ndarray:
    """Equation 5 with one imagined sample, so that no chance is 0, 1 or undefined.

    The imagined sample has the chance in `fallback`, or else that of the split before.
    """
    chances = np.empty(at_least.shape)
    trials: np.ndarray | int = samples
    imagined: np.ndarray | float = 0.5
    for split in range(MOST_SPLITS):
        imagined = imagined if fallback is None else fallback[:, split]
        chances[:, split] = imagined = (at_least[:, split] + imagined) / (trials + 1)
        trials = at_least[:, split]
    return chances
