"""One study in the workspace: its results, its features, and how the user has it scored."""

import secrets
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

from fca.advisor.features import NO_FEATURES, FeatureTable, plain_word
from fca.advisor.performance.encoding import VERSION, decoded, encoded
from fca.advisor.performance.results import Imported, Results
from fca.advisor.performance.scores import Scoring
from solver.experiments.performance import PerformanceTable
from solver.runtime.errors import InputError
from solver.search.algorithms import algorithm_key, with_names
from solver.store.workspace import Workspace

BBOB, RACES, TRIALS = "BBOB", "Stored races", "Bias trials"
# What sets a study's documents apart. Those of BBOB are where the first release had all.
STANDING_STUDIES = {BBOB: "", RACES: " races", TRIALS: " bias trials"}
_KINDS = ("benchmark results", "benchmark settings", "advisor")


def study_keys(workspace: Workspace) -> dict[str, str]:
    return STANDING_STUDIES | dict(workspace.documents("study").get("keys", {}))


def edit_study_keys(
    workspace: Workspace, change: Callable[[dict[str, str]], dict[str, str]]
) -> None:
    workspace.documents("study").edit("keys", lambda keys: change(keys or {}))


def check_study_name(name: str, taken: Iterable[str]) -> None:
    if not name.strip():
        raise InputError("a study needs a name")
    if name.casefold() in {other.casefold() for other in (*taken, *STANDING_STUDIES)}:
        raise InputError(f'there is a study called "{name}" already')


class Library:
    """Each import is one document, so it is kept whole or not at all.

    Runs are kept as runs, so that their ERTs can be worked out for any targets later.
    """

    def __init__(self, workspace: Workspace, study: str = BBOB) -> None:
        keys = study_keys(workspace)
        names = {name.casefold(): name for name in keys}
        if study.casefold() not in names:
            raise InputError(f'there is no study "{study}"; the studies are {", ".join(keys)}')
        self.workspace, self.study = workspace, names[study.casefold()]
        self._results, self._settings, self._documents = (
            workspace.documents(kind + keys[self.study]) for kind in _KINDS
        )

    @classmethod
    def create(cls, workspace: Workspace, study: str) -> "Library":
        def add(keys: dict[str, str]) -> dict[str, str]:
            check_study_name(study, keys)
            return keys | {study: f" {secrets.token_hex(6)}"}

        edit_study_keys(workspace, add)
        return cls(workspace, study)

    def names(self) -> list[str]:
        return list(self._results)

    def get(self, name: str) -> Results:
        if name not in self._results:
            kept = ", ".join(self.names()) or "none"
            raise InputError(f"no results are kept under the name {name}; kept: {kept}")
        return decoded(name, self._checked(self._results[name]))

    def imported(self) -> Imported:
        return Imported([self.get(name) for name in self.names()])

    def add(self, imported: Imported) -> list[str]:
        """Keep results here, and return their names. In BBOB, others get studies of their own."""
        groups = imported.by_study() if self.study == BBOB else [(None, imported)]
        homes = [(self.home_of(name, group) if name else self, group) for name, group in groups]
        return [home.add_results(part) for home, group in homes for part in group.parts]

    def home_of(self, name: str, imported: Imported) -> "Library":
        """A new study of about this name, unless these very files were kept in one before."""
        origins = {part.origin for part in imported.parts}
        taken = {study.casefold() for study in study_keys(self.workspace)}
        for study in _numbered(name):
            if study.casefold() not in taken:
                return self._inheriting(study, imported)
            other = Library(self.workspace, study)
            earlier = other.imported().parts
            if other.study not in STANDING_STUDIES and origins >= {p.origin for p in earlier[:1]}:
                return other
        raise AssertionError("the names never run out")

    def _inheriting(self, study: str, imported: Imported) -> "Library":
        """Features that were saved here ahead of their problems' results go with those."""
        library = Library.create(self.workspace, study)
        named = {name for part in imported.parts for name in part.problems if not name.isdecimal()}
        library.add_features(self.features.of_problems(named))
        return library

    def add_table(self, name: str, table: PerformanceTable) -> str:
        return self.add_results(Results(name, tables=[table]))

    def add_results(self, results: Results) -> str:
        """Keep them under the name returned. They replace only an earlier state of their file."""
        if self.study in (RACES, TRIALS):
            raise InputError(f"{self.study} holds only your own runs; join it with another study")
        name = next(name for name in _numbered(results.name) if self._is_free_for(name, results))
        if self.study == BBOB and not all(table.holds_erts for table in results.tables):
            raise InputError(f"{results.name} holds no calls to targets; give it its own study")
        if self.study != BBOB:
            Imported([*(self.get(n) for n in self.names() if n != name), results]).check_alike()
        self.add_features(results.features)
        self._results[name] = encoded(results)
        return name

    def replace(self, name: str, results: Results) -> None:
        self._results[name] = encoded(results)

    def remove(self, name: str) -> None:
        self.get(name)
        del self._results[name]

    def clear(self) -> None:
        for documents in (self._results, self._settings, self._documents):
            documents.clear()

    @property
    def scoring(self) -> Scoring:
        saved = self._setting("scoring")
        return Scoring.from_dict(saved) if saved else Scoring()

    @scoring.setter
    def scoring(self, scoring: Scoring) -> None:
        self._save_setting("scoring", scoring.to_dict())

    @property
    def left_out(self) -> frozenset[str]:
        """The algorithms that advice ignores; a newly imported one is therefore included."""
        return frozenset(
            one for name in self._setting("left out") or () for one in self._names(name)
        )

    @left_out.setter
    def left_out(self, algorithms: Iterable[str]) -> None:
        self._save_setting("left out", sorted(algorithms))

    @property
    def features(self) -> FeatureTable:
        """Those that the user imported or added."""
        return _feature_table(self.read("features"))

    def edit_features(self, change: Callable[[FeatureTable], FeatureTable]) -> None:
        self.edit("features", lambda stored: change(_feature_table(stored)).to_dict())

    def add_features(self, added: FeatureTable) -> None:
        """Values of other problems and other features stay as they were."""
        if added.features:
            self.edit_features(lambda saved: saved.extended(added))

    def delete_feature(self, name: str) -> None:
        def delete(saved: FeatureTable) -> FeatureTable:
            if len((rest := saved.without(name)).features) == len(saved.features):
                raise InputError(f"{self.study} has no saved feature {name!r}")
            return rest

        self.edit_features(delete)

    @property
    def kinds(self) -> dict[str, frozenset[str]]:
        stored = self.read("kinds") or {}
        return {
            one: frozenset(kinds) for name, kinds in stored.items() for one in self._names(name)
        }

    def set_kinds(self, algorithm: str, kinds: Iterable[str]) -> None:
        words = sorted({plain_word(kind) for kind in kinds} - {""})
        self.edit(
            "kinds", lambda edited: (edited or {}) | dict.fromkeys(self._names(algorithm), words)
        )

    def read(self, name: str) -> Any:
        """One of the study's other documents, or None."""
        return self._content(self._documents.get(name))

    def edit(self, name: str, change: Callable[[Any], Any]) -> None:
        """Change such a document, with no other window or command in between."""
        self._documents.edit(
            name, lambda stored: {"version": VERSION, "content": change(self._content(stored))}
        )

    def _names(self, algorithm: str) -> list[str]:
        """One of our own goes by its key in programs, and by its title in the window."""
        key = algorithm_key(algorithm)
        return [key, with_names(key)] if self.study == RACES else [algorithm]

    def _content(self, document: dict[str, Any] | None) -> Any:
        return document and self._checked(document)["content"]

    def _is_free_for(self, name: str, results: Results) -> bool:
        if name not in self._results:
            return True
        earlier = self.get(name)
        return earlier.origin == results.origin and earlier.coverage <= results.coverage

    def _setting(self, name: str) -> Any:
        return self._checked(self._settings[name])["value"] if name in self._settings else None

    def _save_setting(self, name: str, value: Any) -> None:
        self._setting(name)
        self._settings[name] = {"version": VERSION, "value": value}

    def _checked(self, document: dict[str, Any]) -> dict[str, Any]:
        if document["version"] > VERSION:
            cause = "holds a study from a newer hBOA Studio; upgrade to use it"
            raise InputError(cause, self.workspace.path)
        return document


def _numbered(name: str) -> Iterable[str]:
    return (f"{name} ({n})" if n > 1 else name for n in count(1))


def _feature_table(stored: dict[str, Any] | None) -> FeatureTable:
    return FeatureTable.from_dict(stored) if stored else NO_FEATURES
