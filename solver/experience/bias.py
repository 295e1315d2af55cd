"""A bias: everything that past runs have taught, kind by kind."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, NamedTuple, cast

import numpy as np

from solver.experience.categories import Scheme
from solver.experience.kind import ExperienceKind, Findings
from solver.experience.split_statistics import SplitStatistics
from solver.experience.splits import SplitCounts
from solver.problems.problem import AnyProblem
from solver.runtime.clock import imported
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

# The kinds of experience, by the names that they are stored under; each is imported on use.
KINDS = {
    "splits": "solver.experience.split_statistics:SplitStatistics",
    "solutions": "solver.experience.solutions:GoodSolutions",
    "terms": "solver.experience.terms:KnownTerms",
    "hierarchy": "solver.experience.hierarchy:KnownHierarchy",
    "models": "solver.experience.models:PastModels",
    "methods": "solver.experience.methods:PaidMethods",
    "basis": "solver.experience.last_solve:LastSolve",
}
# Runs of one instance share their distances in batches of about this many counts.
_BATCH = 2**19


class Experience(NamedTuple):
    """What one run has to teach. `Experience.of(problem, result)` takes all of it.

    Parameters:
        problem: what was solved.
        splits: the split counts of its models, if they are worth learning from.
        population: the size at which a run that sized itself reached its target.
        solution, value: its best solution, if that is valid, and what it is worth.
        findings: whatever else its optimiser left.

    Example:
        >>> lesson = Experience.of(problem, solve(problem))
    """

    problem: AnyProblem
    splits: SplitCounts | None = None
    population: int | None = None
    solution: np.ndarray | None = None
    findings: Findings = MappingProxyType({})
    value: float = 0.0

    @classmethod
    def of(cls, problem: AnyProblem, result: Any, include_biased: bool = False) -> "Experience":
        """A bias distorts the models that it helps to build, so their splits are left out."""
        settings = result.settings
        is_plain = not (settings.kappa or settings.max_distance)
        sized_itself = is_plain and result.reached and not settings.is_paper
        return cls(
            problem,
            result.splits if is_plain or include_biased else None,
            result.population if sized_itself else None,
            result.solution if result.valid else None,
            result.findings,
            result.best or 0.0,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Bias:
    name: str = ""
    runs: int = 0
    families: tuple[str, ...] = ()
    sizes: tuple[int, ...] = ()
    kinds: Mapping[str, ExperienceKind] = field(default_factory=dict)

    @property
    def splits(self) -> SplitStatistics:
        """The paper's part of the bias; empty if no run left a model."""
        return cast(SplitStatistics, self.kinds.get("splits") or SplitStatistics())

    def merged(self, later: "Bias") -> "Bias":
        if self.runs + later.runs >= 2**63:
            raise InputError("these biases hold counts too large to add up")
        kinds = dict(self.kinds)
        for name, kind in later.kinds.items():
            kinds[name] = kinds[name].merged(kind) if name in kinds else kind
        return replace(
            self,
            runs=self.runs + later.runs,
            families=tuple(sorted({*self.families, *later.families})),
            sizes=tuple(sorted({*self.sizes, *later.sizes})),
            kinds=kinds,
        )

    def refusal(self, problem: AnyProblem, wanted: Iterable[str] = KINDS) -> str | None:
        """Why none of the wanted kinds can apply to a problem; None if one can."""
        reasons = []
        for name in wanted:
            if name in self.kinds and self.kinds[name].stands_alone:
                if not (reason := self.kinds[name].refusal(problem)):
                    return None
                reasons.append(reason)
        return ", and ".join(reasons) or "it holds no models"

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "runs": self.runs,
            "families": list(self.families),
            "sizes": list(self.sizes),
            "kinds": {name: kind.to_dict() for name, kind in self.kinds.items()},
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Bias":
        try:
            # Version 1 held split counts alone, beside the name.
            kinds = data.get("kinds", {"splits": data})
            bias = cls(
                name=str(data["name"]),
                runs=int(data["runs"]),
                families=tuple(map(str, data["families"])),
                sizes=tuple(map(int, data["sizes"])),
                kinds={name: _kind(name).from_dict(own) for name, own in kinds.items()},
            )
            if bias.runs < 0 or not all(0 < size < 2**63 for size in bias.sizes):
                raise ValueError("its counts contradict one another")
        except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
            raise InputError(f"the bias is incomplete or damaged ({error})") from error
        return bias


def _kind(name: str) -> type[ExperienceKind]:
    return cast(type[ExperienceKind], imported(KINDS[name]))


def learn_bias(
    experiences: Iterable[Experience],
    scheme: Scheme | None = None,
    progress: Progress | None = None,
) -> Bias:
    """Build a bias from past runs.

    Parameters:
        experiences: one for each run, oldest first. It is quickest when an instance's are adjacent.
        scheme: how splits are grouped; by default by the first problem's distance matrix if it
            has one, and otherwise by distance in the interaction graph.
        progress: lets another thread cancel.

    Example:
        >>> bias = learn_bias([Experience.of(old, solve(old))])
        >>> solve(new, bias=bias)
    """
    progress = progress or Progress()
    bias = Bias()
    for batch in _batches(experiences):
        progress.check()
        problem = batch[0].problem
        # A run that cannot give the default scheme its distances still teaches the other kinds.
        is_chosen = bias.splits.models and bias.splits.scheme != Scheme.natural_for(problem)
        own = scheme or (bias.splits.scheme if is_chosen else None)
        kinds = {name: kind for name in KINDS if (kind := _kind(name).collect(batch, own))}
        if kinds:
            families = (problem.family,) if problem.family else ()
            part = Bias(runs=len(batch), families=families, sizes=(problem.size,), kinds=kinds)
            bias = bias.merged(part)
    return bias


def _batches(experiences: Iterable[Experience]) -> Iterator[list[Experience]]:
    batch: list[Experience] = []
    counts = 0
    for experience in experiences:
        if batch and (experience.problem is not batch[0].problem or counts > _BATCH):
            yield batch
            batch, counts = [], 0
        batch.append(experience)
        counts += len(experience.splits.counts) if experience.splits else 0
    if batch:
        yield batch
