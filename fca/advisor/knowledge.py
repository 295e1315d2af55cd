"""What advice rests on: benchmark results, and features of the functions and algorithms."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fca.advisor.algorithms import BUILT_IN_KINDS
from fca.advisor.bbob import BBOB_FEATURES, function_title
from fca.advisor.cases import Cases, Claim
from fca.advisor.features import Feature, FeatureTable, Values, plain_word
from fca.advisor.performance.library import Library
from fca.advisor.performance.scenario import Scenario
from fca.advisor.performance.scores import Scores, Scoring, score
from fca.advisor.performance.sheet import read_table
from fca.advisor.performance.table import PerformanceTable
from fca.advisor.selector import Selector, learn
from resources import FOLDER
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace

BUILT_IN_FILE = FOLDER / "knowledge" / "bbob.csv"
DIMENSION = Feature("dimension", description="The number of variables.")
VERSION = 1


@dataclass(frozen=True, eq=False)
class Knowledge:
    table: PerformanceTable
    functions: FeatureTable = BBOB_FEATURES
    kinds: Mapping[str, frozenset[str]] = field(default_factory=BUILT_IN_KINDS.copy)
    scoring: Scoring = field(default_factory=Scoring)

    @functools.cached_property
    def scores(self) -> Scores:
        return score(self.table, self.scoring)

    @functools.cached_property
    def scored(self) -> np.ndarray:
        """The table's cases with a score, less those without features if others have some."""
        scored = self.scores.was_run.any(axis=0)
        if not scored.any():
            raise InputError("there are no benchmark results to learn from")
        described = np.array([bool(self.functions.values.get(str(f))) for f, _ in self.table.cases])
        return np.flatnonzero(scored & described if (scored & described).any() else scored)

    @functools.cached_property
    def cases(self) -> Cases:
        scores, penalty = self.scores, self.scoring.penalty
        places = [scores.cases[column] for column in self.scored]
        functions = [str(place.function) for place in places]
        missed, cost = scores.missed[:, self.scored].T, scores.cost[:, self.scored].T
        # pERT with the cost bent to stay under the penalty, so that a slow success beats a failure.
        pert = cost * (penalty / (cost + penalty)) + penalty * missed
        as_far = missed == np.where(np.isnan(cost), np.inf, missed).min(axis=1, keepdims=True)
        close = as_far & (cost <= 10 * np.where(as_far, cost, np.inf).min(axis=1, keepdims=True))
        return Cases(
            features=(*self.functions.features, DIMENSION),
            positions=np.column_stack(
                [self.functions.matrix(functions), [place.dimension for place in places]]
            ),
            algorithms=scores.algorithms,
            losses=np.log10(np.maximum(pert, 1e-12)),
            groups=np.array(functions),
            labels=np.array([f"{function_title(str(f))} in {d}-D" for f, d in places]),
            claims=(
                Claim("reaches every target", "misses a target", missed == 0),
                Claim(
                    "gets as far as any, at no more than ten times the least cost",
                    "falls short of the best, or costs over ten times as much",
                    close,
                ),
            ),
            noun="functions",
        )

    @functools.cached_property
    def selector(self) -> Selector:
        return learn(self.cases)


def scenario_cases(scenario: Scenario) -> Cases:
    """An ASlib scenario, with PAR10 as the loss."""
    if not scenario.feature_names:
        raise InputError("the scenario has no features to base advice on", scenario.name)
    if unused := np.isnan(scenario.runtimes).all(axis=0).sum():
        raise InputError(f"{unused} instances of the scenario have no runs", scenario.name)
    return Cases(
        features=tuple(map(Feature, scenario.feature_names)),
        positions=scenario.features,
        algorithms=scenario.algorithms,
        losses=scenario.par10.T,
        groups=np.array(scenario.instances),
        labels=np.array(scenario.instances),
        claims=(Claim("solves it in time", "runs out of time", scenario.solved.T),),
        noun="instances",
    )


@functools.cache
def built_in_table() -> PerformanceTable:
    return read_table(BUILT_IN_FILE)


def load_knowledge(workspace: Workspace, table: PerformanceTable | None = None) -> Knowledge:
    """A table, by default the built-in and imported results, with all that the user saved."""
    library = Library(workspace)
    edited = read_document(workspace, "kinds") or {}
    return Knowledge(
        library.table(built_in_table()) if table is None else table,
        BBOB_FEATURES.joined(saved_features(workspace)),
        BUILT_IN_KINDS | {algorithm: frozenset(kinds) for algorithm, kinds in edited.items()},
        library.scoring,
    )


def saved_features(workspace: Workspace) -> FeatureTable:
    saved = read_document(workspace, "features")
    return FeatureTable.from_dict(saved) if saved else FeatureTable((), {})


def save_feature(workspace: Workspace, feature: Feature, values: Values) -> None:
    """`values` are by function. A feature of the same name, built-in or saved, gives way."""
    check_feature_name(feature.name)
    table = saved_features(workspace).with_feature(feature, values)
    write_document(workspace, "features", table.to_dict())


def check_feature_name(name: str) -> None:
    if plain_word(name) in ("", DIMENSION.name):
        raise InputError(f"a feature needs a name, other than {DIMENSION.name!r}")


def delete_feature(workspace: Workspace, name: str) -> None:
    saved = saved_features(workspace)
    if len((rest := saved.without(name)).features) == len(saved.features):
        raise InputError(f"there is no saved feature {name!r}")
    write_document(workspace, "features", rest.to_dict())


def save_kinds(workspace: Workspace, algorithm: str, kinds: Iterable[str]) -> None:
    edited = read_document(workspace, "kinds") or {}
    edited[algorithm] = sorted({plain_word(kind) for kind in kinds} - {""})
    write_document(workspace, "kinds", edited)


def read_document(workspace: Workspace, name: str) -> Any:
    document = workspace.documents("advisor").get(name, {"version": VERSION, "content": None})
    if document["version"] > VERSION:
        raise InputError(f"holds {name} from a newer hBOA Studio; upgrade it", workspace.path)
    return document["content"]


def write_document(workspace: Workspace, name: str, content: Any) -> None:
    read_document(workspace, name)
    workspace.documents("advisor")[name] = {"version": VERSION, "content": content}
