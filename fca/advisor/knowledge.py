"""What advice rests on: a study's results, and features of its problems and algorithms."""

import functools
import posixpath
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fca.advisor.algorithms import BUILT_IN_KINDS
from fca.advisor.bbob import BBOB_FEATURES, function_title
from fca.advisor.cases import Cases, Claim, Outcomes
from fca.advisor.features import NO_FEATURES, Feature, FeatureTable
from fca.advisor.performance.library import Library
from fca.advisor.performance.results import Imported, on_bbob
from fca.advisor.performance.scenario import TIMEOUT_FACTOR, Scenario
from fca.advisor.performance.scores import Scores, Scoring, score
from fca.advisor.performance.sheet import read_table
from fca.advisor.performance.table import Function, PerformanceTable, merge
from fca.advisor.performance.upgrade import move_into_studies
from fca.advisor.selector import Selector, learn
from resources import FOLDER
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace

BUILT_IN_FILE = FOLDER / "knowledge" / "bbob.csv"
DIMENSION = Feature("dimension", description="The number of variables.")
# Runtimes this far below the typical best one differ by noise alone.
NEGLIGIBLE_TIME = 0.1

Kinds = Mapping[str, frozenset[str]]
Place = tuple[Function, int | None]


class _Learning(ABC):
    @property
    @abstractmethod
    def cases(self) -> Cases: ...

    @functools.cached_property
    def selector(self) -> Selector:
        return learn(self.cases)


@dataclass(frozen=True, eq=False)
class Knowledge(_Learning):
    """Expected calls to targets, by function and dimension."""

    table: PerformanceTable
    features: FeatureTable = BBOB_FEATURES
    kinds: Kinds = field(default_factory=BUILT_IN_KINDS.copy)
    scoring: Scoring = field(default_factory=Scoring)

    @property
    def algorithms(self) -> tuple[str, ...]:
        return self.table.algorithms

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(map(str, self.table.functions))

    @property
    def dimensions(self) -> tuple[int, ...]:
        return self.table.dimensions

    @functools.cached_property
    def on_bbob(self) -> bool:
        return on_bbob(self.table.functions)

    def title(self, problem: str) -> str:
        return function_title(problem) if self.on_bbob else problem

    def select(
        self, algorithms: Sequence[str] | None = None, dimensions: Collection[int] | None = None
    ) -> "Knowledge":
        if algorithms is None and dimensions is None:
            return self
        return replace(self, table=self.table.select(algorithms, dimensions=dimensions))

    @functools.cached_property
    def scores(self) -> Scores:
        return score(self.table, self.scoring)

    @functools.cached_property
    def scored(self) -> np.ndarray:
        """The table's cases with a score, less those without features if others have some."""
        functions = [str(case.function) for case in self.table.cases]
        return _informative(self.scores.was_run, functions, self.features)

    @property
    def places(self) -> list[Place]:
        return [self.table.cases[column] for column in self.scored]

    @functools.cached_property
    def cases(self) -> Cases:
        scores, penalty = self.scores, self.scoring.penalty
        functions = [str(function) for function, _ in self.places]
        sizes = np.array([size for _, size in self.places], float)
        missed, cost = scores.missed[:, self.scored].T, scores.cost[:, self.scored].T
        # pERT with the cost bent to stay under the penalty, so that a slow success beats a failure.
        pert = cost * (penalty / (cost + penalty)) + penalty * missed
        as_far = missed == np.where(np.isnan(cost), np.inf, missed).min(axis=1, keepdims=True)
        close = as_far & (cost <= 10 * np.where(as_far, cost, np.inf).min(axis=1, keepdims=True))
        features, several = self.features.without(DIMENSION.name), len(self.dimensions) > 1
        return Cases(
            features=(*features.features, DIMENSION),
            positions=np.column_stack([features.matrix(functions), sizes]),
            algorithms=scores.algorithms,
            losses=np.log10(np.maximum(pert, 1e-12)),
            groups=np.array(functions),
            labels=np.array([self.title(str(f)) + f" in {d}-D" * several for f, d in self.places]),
            claims=(
                Claim("solves it", "does not solve it", missed == 0),
                Claim(
                    "gets as far as any, in at most ten times the fewest calls",
                    "falls short of the best, or needs over ten times its calls",
                    close,
                ),
            ),
            noun="functions" if self.on_bbob else "problems",
            outcomes=Outcomes("calls", missed == 0, np.where(missed == 0, cost, np.nan)),
        )


@dataclass(frozen=True, eq=False)
class ScenarioKnowledge(_Learning):
    """Runtimes or qualities, by problem."""

    scenario: Scenario
    features: FeatureTable = NO_FEATURES
    kinds: Kinds = field(default_factory=dict)
    dimensions: tuple[int, ...] = field(default=(), init=False)
    on_bbob: bool = field(default=False, init=False)

    @property
    def algorithms(self) -> tuple[str, ...]:
        return self.scenario.algorithms

    @property
    def problems(self) -> tuple[str, ...]:
        return self.scenario.instances

    def title(self, problem: str) -> str:
        """Of a path only its last part, unless another problem ends in the same."""
        last = posixpath.basename(problem)
        return last if last and self._last_parts[last] == 1 else problem

    @functools.cached_property
    def _last_parts(self) -> Counter[str]:
        return Counter(map(posixpath.basename, self.problems))

    def select(
        self, algorithms: Sequence[str] | None = None, dimensions: Collection[int] | None = None
    ) -> "ScenarioKnowledge":
        if dimensions is not None:
            raise InputError("these results have no dimensions to choose from")
        return replace(self, scenario=self.scenario.select(algorithms)) if algorithms else self

    @functools.cached_property
    def scored(self) -> np.ndarray:
        """The instances with a run; unless it is a benchmark with folds, only described ones."""
        features = NO_FEATURES if self.scenario.folds.any() else self.features
        return _informative(self.scenario.counts, self.problems, features)

    @property
    def places(self) -> list[Place]:
        return [(self.problems[column], None) for column in self.scored]

    @functools.cached_property
    def cases(self) -> Cases:
        scenario, names = self.scenario, [self.problems[column] for column in self.scored]
        losses, solved, means = (
            each[:, self.scored].T
            for each in (scenario.losses, scenario.solved_share, scenario.solved_means)
        )
        least, offset = np.nanmin(losses, axis=1, keepdims=True), None
        succeeds = Claim("solves it", "does not solve it", solved > 0.5)
        if scenario.sense == "runtime":
            times = least[(least > 0) & (least < TIMEOUT_FACTOR * scenario.cutoff)]
            offset = NEGLIGIBLE_TIME * float(np.median(times)) if len(times) else 1
            near = succeeds.holds & (losses <= 2 * least)
            close = Claim(
                "takes at most twice the least time", "takes over twice the least time", near
            )
            outcomes = Outcomes(scenario.unit or "time", solved, means)
        else:
            near = succeeds.holds & (losses <= least + np.nanmedian(losses - least) / 4)
            close = Claim("is close to the best", "falls short of the best", near)
            gaps = np.where(solved > 0, scenario.as_gaps(losses), np.nan)
            outcomes = Outcomes(scenario.gap_unit, solved, gaps, is_gap=True)
        return Cases(
            features=self.features.features,
            positions=self.features.matrix(names),
            algorithms=scenario.algorithms,
            losses=losses,
            groups=np.array(names),
            labels=np.array([*map(self.title, names)]),
            claims=(close,) if scenario.solved.all() else (succeeds, close),
            noun="problems",
            outcomes=outcomes,
            log_offset=offset,
            is_noisy=True,
        )


AnyKnowledge = Knowledge | ScenarioKnowledge


def _informative(ran: np.ndarray, problems: Sequence[str], features: FeatureTable) -> np.ndarray:
    scored = np.asarray(ran.any(axis=0))
    if not scored.any():
        raise InputError("there are no results to learn from yet")
    described = scored & np.array([bool(features.values.get(problem)) for problem in problems])
    return np.flatnonzero(described if described.any() else scored)


@functools.cache
def built_in_table() -> PerformanceTable:
    return read_table(BUILT_IN_FILE)


def knowledge_of(
    imported: Imported,
    features: FeatureTable = NO_FEATURES,
    kinds: Kinds | None = None,
    scoring: Scoring | None = None,
) -> AnyKnowledge:
    """Results with their own features, BBOB's if they are on it, and then `features`."""
    features, scoring = imported.features.joined(features), scoring or Scoring()
    if scenario := imported.scenario():
        return ScenarioKnowledge(scenario, features, kinds or {})
    table = imported.table(scoring.targets)
    if on_bbob(table.functions):
        features = BBOB_FEATURES.joined(features)
    return Knowledge(table, features, {**BUILT_IN_KINDS, **(kinds or {})}, scoring)


def load_knowledge(workspace: Workspace) -> Knowledge:
    """The BBOB study: the built-in results and those kept, with all that the user saved."""
    move_into_studies(workspace)
    library = Library(workspace)
    table = merge([built_in_table(), library.imported().table(library.scoring.targets)])
    features = BBOB_FEATURES.joined(library.features)
    knowledge = Knowledge(table, features, BUILT_IN_KINDS | library.kinds, library.scoring)
    return knowledge.select(ticked(table.algorithms, library))


def ticked(algorithms: Sequence[str], library: Library) -> list[str] | None:
    """Those that advice may name; None for all."""
    left_out = library.left_out
    return [name for name in algorithms if name not in left_out] or None if left_out else None
