"""Which algorithms win where: the concept lattice of a study's problems."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import in_words
from fca.advisor.thresholds import decisive_cuts, meets, sides
from fca.context.context import Context

# Three thresholds give at most 27 regions, which one diagram can label.
THRESHOLDS = 3


class Region(NamedTuple):
    """The cases that meet a premise, the algorithm that wins most of them, and how many."""

    premise: tuple[str, ...]
    cases: int
    best: str
    wins: int

    @property
    def where(self) -> str:
        return in_words(self.premise) if self.premise else "everywhere"


def winners(cases: Cases) -> np.ndarray:
    """(cases, algorithms): those that nothing beats. Where all tie or fail alike, none wins."""
    wins = cases.losses == np.nanmin(cases.losses, axis=1, keepdims=True)
    beats_another = (wins != cases.was_run).any(axis=1, keepdims=True)
    is_alone = cases.was_run.sum(axis=1, keepdims=True) == 1
    solves = cases.outcomes.solved > 0 if cases.outcomes else True
    return np.asarray(wins & (beats_another | is_alone & solves))


def threshold_context(cases: Cases, thresholds: int = THRESHOLDS) -> Context:
    """Cases by their side of the most decisive thresholds."""
    chosen = [side for cut in decisive_cuts(cases)[:thresholds] for side in sides(cases, cut)]
    columns = {cases.words(each): meets(cases.positions, each) for each in chosen}
    return context_of(cases.labels.tolist(), columns)


def winner_context(cases: Cases, thresholds: int = THRESHOLDS) -> Context:
    """`threshold_context`, with an attribute for each algorithm that ever wins."""
    context, wins = threshold_context(cases, thresholds), winners(cases)
    columns = dict(zip(context.attributes, context.incidence.T, strict=True))
    columns |= {
        f"{name} wins": wins[:, at] for at, name in enumerate(cases.algorithms) if wins[:, at].any()
    }
    return context_of(context.objects, columns, "Which algorithm wins where")


def regions(cases: Cases, context: Context, intents: np.ndarray) -> list[Region]:
    """For each of the context's `intents` (concepts, attributes), none of them empty."""
    wins, found = winners(cases), []
    for intent in intents:
        extent = context.incidence[:, intent].all(axis=1)
        best = int(np.lexsort((cases.filled[extent].sum(axis=0), -wins[extent].sum(axis=0)))[0])
        premise = tuple(context.attributes[at] for at in generator(context.incidence, intent))
        won = int(wins[extent, best].sum())
        found.append(Region(premise, int(extent.sum()), cases.algorithms[best], won))
    return found


def generator(incidence: np.ndarray, intent: np.ndarray) -> list[int]:
    """Few attributes that give an intent's concept: each time the one that rules out most."""
    chosen, extent = [], np.ones(len(incidence), bool)
    support = incidence[:, intent].all(axis=1).sum()
    while extent.sum() > support:
        left = np.where(intent, incidence[extent].sum(axis=0), len(extent) + 1)
        chosen.append(int(left.argmin()))
        extent &= incidence[:, chosen[-1]]
    return sorted(chosen)


def context_of(objects: Collection[str], columns: dict[str, np.ndarray], name: str = "") -> Context:
    incidence = np.array([*columns.values()], bool).reshape(len(columns), len(objects)).T
    return Context(tuple(objects), tuple(columns), incidence, name)
