"""Studies: named sets of problems, algorithms, results and features, none pooled with another."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from fca.advisor.features import NO_FEATURES, FeatureTable, plain_word, statable
from fca.advisor.knowledge import DIMENSION, Knowledge, built_in_results, knowledge_of
from fca.advisor.performance.feature_sheet import parse_features
from fca.advisor.performance.importing import import_whole
from fca.advisor.performance.layout import TableHints
from fca.advisor.performance.library import (
    BBOB,
    RACES,
    STANDING_STUDIES,
    TRIALS,
    Library,
    check_study_name,
    edit_study_keys,
    study_keys,
)
from fca.advisor.performance.results import Imported, Results
from fca.advisor.performance.upgrade import move_into_studies
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress
from solver.search.algorithms import algorithm_key
from solver.store.workspace import EXPERIMENTS, Workspace
from solver.tables.reading import Table, read_table


@dataclass(frozen=True, eq=False)
class Study:
    """`knowledge` has only the ticked ones of `algorithms`.

    `standing` are the results that the study has by itself, and `imported` those that were added.
    """

    name: str
    standing: list[Results]
    imported: Imported
    algorithms: tuple[str, ...]
    knowledge: Knowledge
    own_features: FeatureTable

    @property
    def sources(self) -> list[Results]:
        return [*self.standing, *self.imported.parts]

    @property
    def problems(self) -> set[str]:
        return {*self.knowledge.problems, *self.knowledge.features.values}


class Studies:
    """The studies of a workspace. The current one is that which was last chosen or added to."""

    def __init__(self, workspace: Workspace, titled: bool = False) -> None:
        """Stored races name their algorithms by key, for programs, unless they are `titled`."""
        self._titled = titled
        move_into_studies(workspace)
        self._workspace = workspace
        self._marks = workspace.documents("study")

    def names(self) -> list[str]:
        runs, experiments = self._workspace.runs, self._workspace.documents(EXPERIMENTS)
        held = {RACES: runs.contested(1), TRIALS: runs.contested(1, by_bias=True) or experiments}
        return [name for name in study_keys(self._workspace) if held.get(name, True)]

    @property
    def current(self) -> str:
        name = self._marks.get("current")
        return str(name) if name in study_keys(self._workspace) else BBOB

    def use(self, name: str) -> None:
        self._marks["current"] = self.library(name).study

    def library(self, name: str | None = None) -> Library:
        return Library(self._workspace, name or self.current)

    def load(self, name: str | None = None) -> Study:
        library = self.library(name)
        standing = self._standing(library.study)
        imported, own = library.imported(), library.features
        whole = Imported([*standing, *imported.parts])
        knowledge = knowledge_of(whole, own, library.kinds, library.scoring)
        left_out = library.left_out
        ticked = [name for name in knowledge.algorithms if name not in left_out]
        chosen = knowledge.select(ticked) if left_out and ticked else knowledge
        return Study(library.study, standing, imported, knowledge.algorithms, chosen, own)

    def having(self, features: Collection[str], algorithms: Collection[str] = ()) -> Study:
        """The current study, unless it lacks one of these and only one other study has them all."""

        def has_them(study: Study) -> bool:
            known = (*study.knowledge.features.features, DIMENSION)
            described = {*map(plain_word, features)} <= statable(known).keys()
            keys = set(map(algorithm_key, study.algorithms))
            return described and keys.issuperset(map(algorithm_key, algorithms))

        if has_them(current := self.load()):
            return current
        others = [*filter(has_them, map(self.load, self.names()))]
        return others[0] if len(others) == 1 else current

    def keep(self, imported: Imported, name: str | None = None) -> list[str]:
        """Add results to the named study, which may be new; else each group to a fitting one.

        Returns the studies added to, of which the last becomes the current one.
        """
        bbob, homes = self.library(BBOB), []
        for own, group in imported.by_study() if name is None else [(name, imported)]:
            group.check_alike()
            if name is None:
                library = bbob.home_of(own, group) if own else bbob
            else:
                known = name.casefold() in map(str.casefold, study_keys(self._workspace))
                library = self.library(name) if known else Library.create(self._workspace, name)
            for part in group.parts:
                library.add_results(part)
            homes.append(library.study)
            self.use(library.study)
        return homes

    def add_features(self, table: Table, name: str | None = None, must_match: bool = False) -> str:
        """Add them to the named study, else to the current one or the one with their problems.

        BBOB also takes those of problems that have no results yet, unless they `must_match`.
        """
        for candidate in [name] if name else dict.fromkeys([self.current, *self.names()]):
            study = self.load(candidate)
            features = parse_features(table, study.problems).without(*study.algorithms)
            if name or not study.problems.isdisjoint(features.values):
                break
        else:
            study = self.load()
        if must_match and study.problems.isdisjoint(features.values):
            raise InputError("holds neither results nor features of a study's problems", table.file)
        if study.name != BBOB and study.knowledge.problems:
            _check_overlap(features, study.knowledge, table.file)
        self.add_feature_values(study, features)
        return study.name

    def add_feature_values(self, study: Study, features: FeatureTable) -> None:
        for feature in features.features:
            if plain_word(feature.name) in ("", DIMENSION.name * bool(study.knowledge.dimensions)):
                raise InputError(f"a feature needs a name, other than {DIMENSION.name!r}")
        study.knowledge.features.extended(features)
        self.library(study.name).add_features(features)

    def create(self, name: str) -> None:
        self.use(Library.create(self._workspace, name).study)

    def join(self, names: Sequence[str], new: str) -> None:
        """A new study with all that these hold. They stay as they are."""
        studies = [self.load(name) for name in dict.fromkeys(names)]
        if len(studies) < 2:
            raise InputError("name at least two studies to join")
        check_study_name(new, study_keys(self._workspace))
        parts = [part for study in studies for part in study.sources]
        Imported(parts).check_alike()
        features = studies[0].own_features
        for study in studies[1:]:
            features = features.extended(study.own_features)
        library = Library.create(self._workspace, new)
        for part in parts:
            library.add_results(part)
        library.add_features(features)
        library.scoring = self.library(studies[0].name).scoring
        for study in studies:
            for algorithm, kinds in self.library(study.name).kinds.items():
                library.set_kinds(algorithm, kinds)
        self.use(new)

    def rename(self, name: str, new: str) -> None:
        old, was_current = self._own(name).study, self.library(name).study == self.current

        def rename(keys: dict[str, str]) -> dict[str, str]:
            check_study_name(new, keys.keys() - {old})
            return {new if each == old else each: key for each, key in keys.items()}

        edit_study_keys(self._workspace, rename)
        if was_current:
            self.use(new)

    def delete(self, name: str) -> None:
        library = self._own(name)
        edit_study_keys(
            self._workspace, lambda keys: {n: key for n, key in keys.items() if n != library.study}
        )
        library.clear()

    def _own(self, name: str) -> Library:
        if (library := self.library(name)).study in STANDING_STUDIES:
            raise InputError(f"{library.study} is always there, under that name")
        return library

    def _standing(self, name: str) -> list[Results]:
        if name == RACES:
            # It loads the solver, which no other study needs.
            from fca.advisor.races_study import stored_races

            return stored_races(self._workspace, self._titled)
        if name == TRIALS:
            from fca.advisor.discrete.bias_study import stored_bias_trials

            return stored_bias_trials(self._workspace, self._titled)
        return [built_in_results()] if name == BBOB else []


def read_study(
    results: AnyPath | Iterable[AnyPath],
    features: AnyPath | None = None,
    hints: TableHints | None = None,
    progress: Progress | None = None,
) -> Knowledge:
    """Results and features from files, for `recommend` and `evaluate`. Nothing is stored.

    Args:
        results: a long or wide table, an ASlib scenario, or COCO or IOHprofiler logs; or several.
        features: a table with a row a problem, unless the results hold the features too.
        hints: what the columns are, where the guess is wrong.
        progress: takes reports, and can cancel.

    Example:
        study = read_study("runtimes.csv", "features.csv")
        print(recommend(study, {"customers": 30}).summary)
    """
    imported, features = import_described(results, features, hints, progress)
    return with_features(knowledge_of(imported), features)


def import_described(
    results: AnyPath | Iterable[AnyPath],
    features: AnyPath | None,
    hints: TableHints | None,
    progress: Progress | None,
) -> tuple[Imported, Path | None]:
    """Results, among which is no column of `features`; and that file, unless it is theirs."""
    paths = [results] if isinstance(results, str | PathLike) else [*results]
    if not features or Path(features).resolve() in {Path(path).resolve() for path in paths}:
        return import_whole(paths, progress, hints), None
    hints = replace(hints or TableHints(), features=read_table(features).rows[0])
    return import_whole(paths, progress, hints), Path(features)


def with_features(knowledge: Knowledge, path: AnyPath | None) -> Knowledge:
    """With a table's features, in place of BBOB's. A column of results is never a feature."""
    if path is None:
        return knowledge
    features = parse_features(read_table(path), knowledge.problems).without(*knowledge.algorithms)
    _check_overlap(features, knowledge, path)
    base = NO_FEATURES if knowledge.on_bbob else knowledge.features
    return replace(knowledge, features=base.joined(features).completed())


def _check_overlap(features: FeatureTable, knowledge: Knowledge, file: AnyPath | None) -> None:
    if features.values.keys().isdisjoint(knowledge.problems):
        cause = f'names none of the problems in the results, such as "{knowledge.problems[0]}"'
        raise InputError(cause, file)
