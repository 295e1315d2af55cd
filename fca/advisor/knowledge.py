"""What advice rests on: a study's results, and features of its problems and algorithms."""

import functools
import posixpath
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fca.advisor.algorithms import BUILT_IN_KINDS
from fca.advisor.bbob import BBOB_FEATURES, function_title
from fca.advisor.cases import Cases
from fca.advisor.features import NO_FEATURES, Feature, FeatureTable
from fca.advisor.performance.library import BBOB
from fca.advisor.performance.measures import Measure, measure_of
from fca.advisor.performance.results import Imported, Results, on_bbob
from fca.advisor.performance.scores import Scoring
from fca.advisor.performance.sheet import read_table
from fca.advisor.selector import Selector, learn
from resources import FOLDER
from solver.experiments.performance import Case, PerformanceTable
from solver.runtime.errors import InputError
from solver.search.algorithms import algorithm_key
from solver.store.workspace import Workspace

BUILT_IN_FILE = FOLDER / "knowledge" / "bbob.csv"
DIMENSION = Feature("dimension", description="The number of variables.")

Kinds = Mapping[str, frozenset[str]]


@dataclass(frozen=True, eq=False)
class Knowledge:
    """A table of results, with what is known of its problems and algorithms."""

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
        """Of a path only its last part, unless another problem ends in the same."""
        if self.on_bbob:
            return function_title(problem)
        last = posixpath.basename(problem)
        return last if last and self._last_parts[last] == 1 else problem

    def label(self, case: Case) -> str:
        return self.title(str(case.function)) + f" in {case.dimension}-D" * (self._sizes > 1)

    @functools.cached_property
    def _sizes(self) -> int:
        return len(self.dimensions)

    @functools.cached_property
    def _last_parts(self) -> Counter[str]:
        return Counter(map(posixpath.basename, self.problems))

    def select(
        self, algorithms: Sequence[str] | None = None, dimensions: Collection[int] | None = None
    ) -> "Knowledge":
        if algorithms is None and dimensions is None:
            return self
        # One of our own algorithms answers to its key and to its title.
        own = {algorithm_key(name): name for name in self.algorithms}
        own |= {name: name for name in self.algorithms}
        named = algorithms and [own.get(n) or own.get(algorithm_key(n), n) for n in algorithms]
        return replace(self, table=self.table.select(named, dimensions=dimensions))

    @functools.cached_property
    def measure(self) -> Measure:
        return measure_of(self.table, self.scoring)

    @functools.cached_property
    def scored(self) -> np.ndarray:
        """The table's cases with a loss; of those only the described, if any are.

        A benchmark with folds of its own is used whole.
        """
        scored = np.asarray(~np.isnan(self.measure.losses).all(axis=0))
        if not scored.any():
            raise InputError("there are no results to learn from yet")
        values = {} if self.table.folds else self.features.values
        described = scored & [bool(values.get(str(case.function))) for case in self.table.cases]
        return np.flatnonzero(described if described.any() else scored)

    @property
    def places(self) -> list[Case]:
        return [self.table.cases[column] for column in self.scored]

    @functools.cached_property
    def cases(self) -> Cases:
        measure, columns, places = self.measure, self.scored, self.places
        problems, sized = [str(case.function) for case in places], self.table.holds_erts
        features = self.features.without(DIMENSION.name) if sized else self.features
        sizes = [np.array([case.dimension for case in places], float)] * sized
        return Cases(
            features=(*features.features, *[DIMENSION] * sized),
            positions=np.column_stack([features.matrix(problems), *sizes]),
            algorithms=self.algorithms,
            losses=measure.learned[:, columns].T,
            groups=np.array(problems),
            labels=np.array([*map(self.label, places)]),
            claims=measure.claims(columns),
            noun="functions" if self.on_bbob else "problems",
            outcomes=measure.outcomes(columns),
            log_offset=measure.log_offset(columns),
            is_noisy=not sized,
        )

    @functools.cached_property
    def selector(self) -> Selector:
        return learn(self.cases)


@functools.cache
def built_in_table() -> PerformanceTable:
    return read_table(BUILT_IN_FILE)


def built_in_results() -> Results:
    return Results("Built-in", tables=[built_in_table()])


def knowledge_of(
    imported: Imported,
    features: FeatureTable = NO_FEATURES,
    kinds: Kinds | None = None,
    scoring: Scoring | None = None,
) -> Knowledge:
    """Results with their own features, BBOB's if they are on it, and then `features`."""
    features, scoring = imported.features.joined(features), scoring or Scoring()
    imported.check_alike()
    table = imported.table(scoring.targets)
    if on_bbob(table.functions):
        features = BBOB_FEATURES.joined(features)
    built_in = BUILT_IN_KINDS if table.holds_erts else {}
    return Knowledge(table, features.completed(), {**built_in, **(kinds or {})}, scoring)


def load_knowledge(workspace: Workspace) -> Knowledge:
    """The BBOB study: the built-in results and those kept, with all that the user saved."""
    from fca.advisor.studies import Studies  # It builds on this module.

    return Studies(workspace).load(BBOB).knowledge
