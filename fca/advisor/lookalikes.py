"""Where a feature is missing: problems that look alike, yet have different winners."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.knowledge import DIMENSION, Knowledge
from fca.advisor.thresholds import decisive_cuts, meets, sides
from fca.advisor.unexplained import Standings, cost_of, least_regret

MOST_PAIRS = 50
# Partners are sought for this many of the problems on which advice loses most.
MOST_LOSERS = 200
NEIGHBOURS = 6
# How much a feature counts for likeness if no decisive threshold is one of its own.
MINOR_WEIGHT = 0.25
# The mean distance between two ranks from 0 to 1, which stands in for an unknown one.
UNKNOWN_DISTANCE = 1 / 3
THRESHOLD_DISTANCE = 0.4


class Lookalikes(NamedTuple):
    """`regret` is what the two lose on average by sharing one algorithm, and `cost` says it.

    `likeness` is 1 if they share every feature, and 0 if they differ as much as any two.
    """

    first: str
    second: str
    first_winner: str
    second_winner: str
    regret: float
    cost: str
    likeness: float

    def text(self, knowledge: Knowledge) -> str:
        first, second = knowledge.title(self.first), knowledge.title(self.second)
        alike = "share every feature" if self.likeness == 1 else "look alike"
        return (
            f"{first} and {second} {alike}, yet {self.first_winner} wins on the first and"
            f" {self.second_winner} on the second. One algorithm for both costs {self.cost}."
        )


def lookalikes(knowledge: Knowledge) -> list[Lookalikes]:
    """Pairs on which held-out advice loses most come first. No problem is in more than one."""
    selector = knowledge.selector
    cases, groups = selector.cases, selector.cases.group_numbers
    names, first_rows = np.unique(cases.groups, return_index=True)
    if len(names) < 2 or not cases.regrets.any():
        return []
    regrets = cases.group_means(cases.regrets)
    lost = cases.group_means(cases.regrets[np.arange(len(groups)), selector.held_out_choices])
    lost = lost - regrets.min(axis=1)
    regrets -= regrets.min(axis=1, keepdims=True)
    losers = np.argsort(-lost, kind="stable")[:MOST_LOSERS]
    distances = _distances(cases, first_rows, losers, bool(knowledge.dimensions))
    usual = float(distances.mean()) or 1.0
    distances[np.arange(len(losers)), losers] = np.inf
    least = least_regret(cases)
    offers = []
    for one, apart in zip(losers.tolist(), distances, strict=True):
        near = np.flatnonzero(apart <= np.sort(apart)[min(NEIGHBOURS, len(names) - 1) - 1])
        shared = (regrets[one] + regrets[near]).min(axis=1) / 2
        likeness = np.clip(1 - apart[near] / usual, 0, 1)
        merits = np.minimum(shared, (lost[one] + lost[near]) / 2) * likeness
        offers += [
            (-merit, -regret, *sorted((one, other)), alike)
            for merit, regret, other, alike in zip(
                merits, shared, near.tolist(), likeness, strict=True
            )
            if regret > least and alike > 0
        ]
    found: list[Lookalikes] = []
    used: set[int] = set()
    for _, regret, one, other, alike in sorted(offers):
        if used.isdisjoint((one, other)) and len(found) < MOST_PAIRS:
            used.update((one, other))
            first, second = (cases.algorithms[regrets[at].argmin()] for at in (one, other))
            pair = str(names[one]), str(names[other])
            cost = cost_of(cases, -regret).text
            found.append(Lookalikes(*pair, first, second, float(-regret), cost, float(alike)))
    return found


def lookalike(knowledge: Knowledge, standings: Standings, problem: str) -> str | None:
    """The problem most like this one among those that its advised algorithm does win."""
    cases, own = knowledge.selector.cases, standings[problem]
    names = cases.groups[cases.first_rows].tolist()
    rivals = np.flatnonzero([standings[name].winner == own.advised for name in names])
    if own.winner == own.advised or problem not in names or not len(rivals):
        return None
    rows = cases.first_rows[[names.index(problem), *rivals]]
    distances = _distances(cases, rows, np.zeros(1, int), bool(knowledge.dimensions))[0, 1:]
    return str(names[rivals[distances.argmin()]])


def side_by_side(
    knowledge: Knowledge, standings: Standings, pair: Sequence[str]
) -> list[tuple[str, ...]]:
    """Rows of (what, the first's, the second's): the winners' results, then the features."""
    cases, won = knowledge.cases, [standings[problem].winner for problem in pair]
    rows = [int(np.argmax(cases.groups == problem)) for problem in pair]
    table = [("Winner", *won)]
    for name in dict.fromkeys(won):
        results = (standings.result(problem, name).text for problem in pair)
        table.append((f"{name} ({standings.unit})", *results))
    decisive = [cut.feature for cut in decisive_cuts(knowledge.selector.cases)]
    for at in dict.fromkeys([*decisive, *range(len(cases.features))]):
        if (feature := cases.features[at]) is not DIMENSION:
            table.append((feature.label, *map(feature.text, cases.positions[rows, at])))
    return table


def _distances(cases: Cases, rows: np.ndarray, chosen: np.ndarray, sized: bool) -> np.ndarray:
    """(chosen, rows): the weighted root mean square difference of the features' ranks."""
    decisive = {cut.feature for cut in decisive_cuts(cases)}
    minor = MINOR_WEIGHT * min(1, 4 / max(len(cases.features), 1))
    squares, total = np.zeros((len(chosen), len(rows))), 0.0
    for at, feature in enumerate(cases.features[: len(cases.features) - sized]):
        values, scale = cases.positions[rows, at], cases.scales[at]
        if len(scale) < 2:
            continue
        ranks = np.where(np.isnan(values), np.nan, scale.searchsorted(values) / (len(scale) - 1))
        apart = np.abs(ranks[chosen, None] - ranks)
        apart = np.nan_to_num(apart if feature.ordered else np.sign(apart), nan=UNKNOWN_DISTANCE)
        weight = 1 if at in decisive else minor
        squares += weight * apart**2
        total += weight
    # Problems on either side of a decisive threshold are told apart already, however near it.
    for cut in decisive_cuts(cases):
        if not (sized and cut.feature == len(cases.features) - 1):
            inside = meets(cases.positions[rows], sides(cases, cut)[0])
            squares += THRESHOLD_DISTANCE**2 * (inside[chosen, None] != inside)
    return np.sqrt(squares / (total or 1))
