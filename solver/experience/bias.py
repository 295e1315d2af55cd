"""A bias: what past models say about where splits pay, as the paper's P_k(d)."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solver.experience.categories import Scheme
from solver.experience.splits import SplitCounts
from solver.experience.tally import MOST_SPLITS, POOLED, Tally, distinct_rows, tally_splits
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

__all__ = ["Bias", "Experience", "Scheme", "learn_bias"]

# Runs of one instance share their distances in batches of about this many counts.
_BATCH = 2**19


class Experience(NamedTuple):
    problem: AnyProblem
    splits: SplitCounts
    # The size at which a run that sized itself reached its target; None for any other run.
    population: int | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Bias:
    """Counts and not probabilities, so that biases merge exactly."""

    name: str = ""
    scheme: Scheme = field(default_factory=Scheme)
    tally: Tally = field(default_factory=Tally.empty)
    runs: int = 0
    models: int = 0
    trees: int = 0
    families: tuple[str, ...] = ()
    sizes: tuple[int, ...] = ()
    # (variables, population) -> how many runs succeeded there.
    populations: dict[tuple[int, int], int] = field(default_factory=dict)

    def merged(self, other: "Bias") -> "Bias":
        if self.scheme != other.scheme:
            raise InputError("biases that group their splits differently cannot be merged")
        sizes = tuple(sorted({*self.sizes, *other.sizes}))
        if self.scheme.per_variable and len(sizes) > 1:
            raise InputError(
                f"statistics per variable need one size, not {sizes[0]} and {sizes[1]}"
            )
        populations = dict(self.populations)
        for key, runs in other.populations.items():
            populations[key] = populations.get(key, 0) + runs
        if max(self.trees + other.trees, self.runs + other.runs, *populations.values()) >= 2**63:
            raise InputError("these biases hold counts too large to add up")
        return replace(
            self,
            tally=self.tally.merged(other.tally),
            runs=self.runs + other.runs,
            models=self.models + other.models,
            trees=self.trees + other.trees,
            families=tuple(sorted({*self.families, *other.families})),
            sizes=sizes,
            populations=populations,
        )

    def refusal(self, problem: AnyProblem) -> str | None:
        """Why this bias cannot apply to a problem, if it cannot."""
        if not self.models:
            return "it holds no models"
        if self.scheme.per_variable and self.sizes != (problem.size,):
            return f"its statistics are per variable, for {self.sizes[0]} and not {problem.size}"
        return self.scheme.refusal(problem)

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
            "name": self.name,
            "scheme": asdict(self.scheme),
            "runs": self.runs,
            "models": self.models,
            "trees": self.trees,
            "families": list(self.families),
            "sizes": list(self.sizes),
            "populations": [[*key, runs] for key, runs in sorted(self.populations.items())],
            "tally": [
                [variable, None if math.isinf(category) else category, list(filter(None, counts))]
                for variable, category, counts in rows
            ],
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Bias":
        try:
            bias = cls(
                name=str(data["name"]),
                scheme=Scheme(**data["scheme"]),
                tally=Tally.of_rows(data["tally"]),
                runs=int(data["runs"]),
                models=int(data["models"]),
                trees=int(data["trees"]),
                families=tuple(map(str, data["families"])),
                sizes=tuple(map(int, data["sizes"])),
                populations={
                    (int(n), int(size)): int(runs) for n, size, runs in data["populations"]
                },
            )
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"the bias is incomplete or damaged ({error})") from error
        if not bias._is_consistent():
            raise InputError("the bias's counts contradict one another")
        return bias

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


def learn_bias(
    experiences: Iterable[Experience],
    scheme: Scheme | None = None,
    progress: Progress | None = None,
) -> Bias:
    """Count the splits of past runs. It is quickest when an instance's runs are adjacent.

    Without a scheme, the first problem's distance matrix is used if it has one.
    """
    progress = progress or Progress()
    bias = None
    for batch in _batches(experience for experience in experiences if len(experience.splits)):
        progress.check()
        scheme = scheme or Scheme.natural_for(batch[0].problem)
        part = _bias_of(batch, scheme)
        bias = bias.merged(part) if bias else part
    return bias or Bias(scheme=scheme or Scheme())


def _batches(experiences: Iterable[Experience]) -> Iterator[list[Experience]]:
    batch: list[Experience] = []
    counts = 0
    for experience in experiences:
        if batch and (experience.problem is not batch[0].problem or counts > _BATCH):
            yield batch
            batch, counts = [], 0
        batch.append(experience)
        counts += len(experience.splits.counts)
    if batch:
        yield batch


def _bias_of(batch: list[Experience], scheme: Scheme) -> Bias:
    problem = batch[0].problem
    if refusal := scheme.refusal(problem):
        raise InputError(f"this bias cannot be learned: {refusal}", problem.name)
    splits = SplitCounts.joined([experience.splits for experience in batch])
    populations = [experience.population for experience in batch if experience.population]
    return Bias(
        scheme=scheme,
        tally=tally_splits(problem, splits, scheme),
        runs=len(batch),
        models=len(splits),
        trees=len(splits) * problem.size,
        families=(problem.family,) if problem.family else (),
        sizes=(problem.size,),
        populations={(problem.size, size): populations.count(size) for size in set(populations)},
    )
