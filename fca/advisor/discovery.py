"""Discovering features by attribute exploration of the dual context."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from fca.advisor.bbob import BBOB_FEATURES, function_title
from fca.advisor.differences import DISCOVERED
from fca.advisor.features import NO_FEATURES, YES_NO, Feature, FeatureTable, plain_word
from fca.advisor.knowledge import DIMENSION, Knowledge
from fca.advisor.lookalikes import lookalikes
from fca.advisor.performance.library import Library
from fca.advisor.thresholds import conditions, meets
from fca.context.context import Context
from fca.exploration.answers import Question
from fca.exploration.session import Exploration
from fca.exploration.wording import Wording
from solver.runtime.errors import InputError

# A person can mark no more problems than this for each answer.
MOST_PROBLEMS = 24
_QUESTION = "Does every feature of {premise} also hold for {conclusion}?"


class SessionChanged(InputError):
    """Another window or command has saved the session since it was opened here."""


class Discovery:
    """An exploration whose items are problems, and whose counterexamples are new features."""

    def __init__(
        self, start: FeatureTable, on_bbob: bool = True, titles: Mapping[str, str] | None = None
    ) -> None:
        """`titles` are what questions call the problems, where that is not their name."""
        self.start, self.on_bbob, self._titles = start, on_bbob, dict(titles or {})
        sets = {
            function_title(problem) if on_bbob else self._titles.get(problem, problem): [
                f"{each.label}: {row[each.name]}" for each in start.features if each.name in row
            ]
            for problem, row in start.values.items()
        }
        noun = "function" if on_bbob else "problem"
        wording = Wording(noun, f"{noun}s", "feature", "features", question=_QUESTION)
        self.exploration = Exploration(Context.from_sets(sets), "objects", wording=wording)
        # The features that this discovery has saved, and so may change or take back.
        self.saved_names: set[str] = set()
        # Names the saved state that this session continues or replaces.
        self.revision: str | None = None
        self._problems = dict(zip(self.exploration.items, start.values, strict=True))

    @classmethod
    def of(cls, knowledge: Knowledge) -> "Discovery":
        """Outside BBOB: on the problems that look most alike, by their decisive thresholds."""
        if knowledge.on_bbob:
            return cls(knowledge.features)
        cases = knowledge.selector.cases
        first_rows = {name: row for row, name in reversed([*enumerate(cases.groups.tolist())])}
        alike = [problem for pair in lookalikes(knowledge) for problem in pair[:2]]
        problems = [*dict.fromkeys([*alike, *sorted(first_rows)])][:MOST_PROBLEMS]
        met = {
            cases.words(each): meets(cases.positions, each)
            for each in conditions(cases)
            if cases.features[each[0]] is not DIMENSION
        }
        values = {p: {words: "yes" for words in met if met[words][first_rows[p]]} for p in problems}
        taken = [each for each in knowledge.features.features if each.name not in met]
        start = FeatureTable((*taken, *(Feature(words, YES_NO) for words in met)), values)
        return cls(start, False, {problem: knowledge.title(problem) for problem in problems})

    def problem(self, item: str) -> str:
        """The problem that the exploration calls `item`."""
        return self._problems[item]

    def asked(self, question: Question) -> list[str]:
        """The problems that a question names, those of its premise first."""
        return [*map(self.problem, (*question.premise, *question.conclusion))]

    def item(self, problem: str) -> str:
        """What the exploration calls a problem; one of BBOB's is given as 3 or f3."""
        for item, own in self._problems.items():
            if problem.casefold() in (own.casefold(), f"f{own}", item.casefold()):
                return item
        raise InputError(f"there is no problem {problem!r} in this exploration")

    @property
    def new_features(self) -> FeatureTable:
        """One whose name is in use gets a number, so that it replaces no other."""
        table = NO_FEATURES
        built_in = (DIMENSION, *BBOB_FEATURES.features * self.on_bbob)
        for example in self.exploration.examples:
            taken = {plain_word(f.name) for f in (*built_in, *self.start.features, *table.features)}
            names = (f"{example.name} ({n})" if n > 1 else example.name for n in count(1))
            name = next(name for name in names if plain_word(name) not in taken)
            values = {self.problem(item): "no" for item in example.lacks or ()}
            values |= {self.problem(item): "yes" for item in example.has}
            table = table.joined(FeatureTable.of_feature(Feature(name, YES_NO, DISCOVERED), values))
        return table

    def saver(self) -> Callable[[Library], None]:
        """What saves the session as it is now, even once further answers have changed it.

        Its features are saved with it, and one whose answer was undone goes away.
        """
        new = self.new_features
        names = {feature.name for feature in new.features}
        session = {"start": self.start.to_dict(), "exploration": self.exploration.to_dict()}
        session["titles"] = self._titles

        def with_new(saved: FeatureTable) -> FeatureTable:
            for name in self.saved_names:
                saved = saved.without(name)
            features = saved.joined(new)
            if len(features.features) < len(saved.features) + len(new.features):
                raise InputError("a feature of that name is saved already; undo, and rename it")
            return replace(features, values={p: row for p, row in features.values.items() if row})

        def save(library: Library) -> None:
            with_new(library.features)
            # In this order, a crash leaves no saved feature that the session cannot take back.
            self._store(library, session, self.saved_names | names)
            library.edit_features(with_new)
            if self.saved_names != names:
                self._store(library, session, names)

        return save

    def _store(self, library: Library, session: dict[str, Any], names: set[str]) -> None:
        revision = secrets.token_hex(8)

        def change(stored: dict[str, Any] | None) -> dict[str, Any]:
            if stored and stored.get("revision") != self.revision:
                raise SessionChanged("these questions were answered elsewhere in the meantime")
            return session | {"saved": sorted(names), "revision": revision, "bbob": self.on_bbob}

        library.edit("discovery", change)
        self.revision, self.saved_names = revision, set(names)


def resume_discovery(library: Library, knowledge: Knowledge) -> Discovery:
    """The study's saved session, or a new one if there is none."""
    if not (saved := library.read("discovery")):
        return Discovery.of(knowledge)
    start = FeatureTable.from_dict(saved["start"])
    discovery = Discovery(start, saved.get("bbob", True), saved.get("titles"))
    discovery.exploration = Exploration.from_dict(saved["exploration"])
    discovery.saved_names, discovery.revision = set(saved["saved"]), saved.get("revision")
    return discovery
