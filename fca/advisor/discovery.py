"""Discovering features: exploration of the dual context, and signs that one is missing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, count, groupby
from typing import Any, NamedTuple

import numpy as np

from fca.advisor.bbob import BBOB_FEATURES, function_title
from fca.advisor.evaluation import Evaluation, evaluate
from fca.advisor.features import YES_NO, Feature, FeatureTable, plain_word
from fca.advisor.knowledge import (
    DIMENSION,
    Knowledge,
    read_document,
    saved_features,
    write_document,
)
from fca.context.context import Context
from fca.exploration.session import Exploration
from fca.exploration.wording import Wording
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace

WORDING = Wording(
    "function",
    "functions",
    "feature",
    "features",
    question="Does every feature of {premise} also hold for {conclusion}?",
)
# In log10 pERT: sharing an algorithm costs two functions at least 12%.
LEAST_REGRET = 0.05


def feature_context(functions: FeatureTable) -> Context:
    """Functions by the values of their features."""
    sets = {
        function_title(function): [
            f"{feature.label}: {row[feature.name]}"
            for feature in functions.features
            if feature.name in row
        ]
        for function, row in functions.values.items()
    }
    return Context.from_sets(sets)


class Discovery:
    """An exploration whose items are functions, and whose counterexamples are new features."""

    def __init__(self, functions: FeatureTable) -> None:
        self.start = functions
        self.exploration = Exploration(feature_context(functions), "objects", wording=WORDING)
        # The features that this discovery has saved, and so may change or take back.
        self.saved_names: set[str] = set()
        self._functions = dict(zip(self.exploration.items, functions.values, strict=True))

    def function(self, item: str) -> str:
        """The function that the exploration calls `item`."""
        return self._functions[item]

    def item(self, function: str) -> str:
        """What the exploration calls a function, which is given as 3 or f3."""
        for item, own in self._functions.items():
            if function.casefold() in (own.casefold(), f"f{own}"):
                return item
        raise InputError(f"there is no function {function!r} in this exploration")

    @property
    def new_features(self) -> FeatureTable:
        """One whose name is in use gets a number, so that it replaces no other."""
        table = FeatureTable((), {})
        for example in self.exploration.examples:
            others = (DIMENSION, *BBOB_FEATURES.features, *self.start.features, *table.features)
            taken = {plain_word(feature.name) for feature in others}
            names = (f"{example.name} ({n})" if n > 1 else example.name for n in count(1))
            name = next(name for name in names if plain_word(name) not in taken)
            values = {self.function(item): "no" for item in example.lacks or ()}
            values |= {self.function(item): "yes" for item in example.has}
            table = table.with_feature(Feature(name, YES_NO, "A feature you discovered."), values)
        return table

    @property
    def functions(self) -> FeatureTable:
        return self.start.joined(self.new_features)

    def saver(self) -> Callable[[Workspace], None]:
        """What saves the session as it is now, even once further answers have changed it.

        Its features are saved with it, and one whose answer was undone goes away.
        """
        new = self.new_features
        names = {feature.name for feature in new.features}
        session = {"start": self.start.to_dict(), "exploration": self.exploration.to_dict()}

        def save(workspace: Workspace) -> None:
            others = saved_features(workspace)
            for name in self.saved_names:
                others = others.without(name)
            features = others.joined(new)
            if len(features.features) < len(others.features) + len(new.features):
                raise InputError("a feature of that name is saved already; undo, and rename it")
            # In this order, a crash leaves no saved feature that the session cannot take back.
            self.saved_names |= names
            write_document(workspace, "discovery", session | {"saved": sorted(self.saved_names)})
            write_document(workspace, "features", features.to_dict())
            if self.saved_names != names:
                self.saved_names = set(names)
                write_document(workspace, "discovery", session | {"saved": sorted(names)})

        return save

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Discovery":
        discovery = cls(FeatureTable.from_dict(data["start"]))
        discovery.exploration = Exploration.from_dict(data["exploration"])
        discovery.saved_names = set(data["saved"])
        return discovery


def save_discovery(workspace: Workspace, discovery: Discovery) -> None:
    discovery.saver()(workspace)


def resume_discovery(workspace: Workspace, functions: FeatureTable) -> Discovery:
    """The saved session, or a new one on these functions if there is none."""
    saved = read_document(workspace, "discovery")
    return Discovery.from_dict(saved) if saved else Discovery(functions)


class Conflict(NamedTuple):
    """`regret` is the mean log10 pERT that the two lose by having to share one algorithm."""

    first: str
    second: str
    first_winner: str
    second_winner: str
    regret: float

    @property
    def text(self) -> str:
        first, second = function_title(self.first), function_title(self.second)
        return (
            f"{first} and {second} share every feature, yet {self.first_winner} wins on the first"
            f" and {self.second_winner} on the second. One algorithm for both costs"
            f" {10**self.regret:,.1f} times as much."
        )


def conflicts(knowledge: Knowledge) -> list[Conflict]:
    """Functions that share all features yet differ in the winner, the costliest first."""
    cases = knowledge.cases

    def features_of(function: str) -> str:
        return repr(sorted(knowledge.functions.values[function].items()))

    rows: dict[str, dict[float, int]] = {}
    for row, function in enumerate(cases.groups.tolist()):
        if knowledge.functions.values.get(function):
            rows.setdefault(function, {})[cases.positions[row, -1]] = row
    found = []
    for _, alike in groupby(sorted(rows, key=features_of), features_of):
        for pair in combinations(alike, 2):
            if not (dimensions := rows[pair[0]].keys() & rows[pair[1]].keys()):
                continue
            means = cases.filled[[[rows[each][d] for d in dimensions] for each in pair]].mean(
                axis=1
            )
            regret = float(means.mean(axis=0).min() - means.min(axis=1).mean())
            if regret >= LEAST_REGRET:
                first, second = (cases.algorithms[at] for at in np.argmin(means, axis=1))
                found.append(Conflict(*pair, first, second, regret))
    return sorted(found, key=lambda conflict: -conflict.regret)


@dataclass(frozen=True)
class Effect:
    without: Evaluation
    with_it: Evaluation
    text: str


def feature_effect(knowledge: Knowledge, name: str, progress: Progress | None = None) -> Effect:
    """Whether a feature improves the advice on held-out functions."""
    label = knowledge.functions.feature(name).label
    without = evaluate(replace(knowledge, functions=knowledge.functions.without(name)), progress)
    with_it = evaluate(knowledge, progress)
    before, after = round(without.gap_closed, 2), round(with_it.gap_closed, 2)
    verdict = "improved" if after > before else "got worse" if after < before else "did not change"
    text = (
        f"With “{label}”, held-out advice {verdict}: it closes {after:.2f} of the gap, against"
        f" {before:.2f} without."
    )
    low, high = with_it.interval
    if before != after and low <= before <= high:
        text += f" Chance could explain this: the 95% interval is {low:.2f} to {high:.2f}."
    return Effect(without, with_it, text)
