"""All of a study's problems, grouped by the winner that its features fail to explain."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import amount, in_words
from fca.advisor.knowledge import Knowledge
from fca.advisor.selector import batches, shortlist

# A miss must cost this share of what a typical wrong choice costs.
LEAST_REGRET = 0.03
SHOWN_ALGORITHMS = 6
# A time of 0 counts as this share of a negligible one, so that every factor is finite.
LEAST_TIME = 1e-4


class Figure(float):
    """A number that sorts and copies, with the words that show it."""

    text: str

    @classmethod
    def of(cls, number: float, text: str) -> "Figure":
        figure = cls(number)
        figure.text = text
        return figure


class Standing(NamedTuple):
    """`advised` is the choice without this problem's results; `lost` is in shares of the gap."""

    problem: str
    winner: str
    advised: str
    cost: Figure
    lost: float


class Group(NamedTuple):
    """Problems whose `winner` the advice misses, the costliest first; or, with None, the rest."""

    winner: str | None
    standings: list[Standing]

    @property
    def lost(self) -> float:
        return sum(each.lost for each in self.standings)

    @property
    def question(self) -> str:
        count = len(self.standings)
        these = "this problem" if count == 1 else f"these {count:,} problems"
        if self.winner is None:
            return f"On {these} the features point to the winner, or to one nearly as good."
        advised = [name for name, _ in Counter(s.advised for s in self.standings).most_common()]
        named = in_words(advised[:2] + ["another"] * (len(advised) > 2), "or")
        return (
            f"{self.winner} wins on {these}, yet the features point to {named}."
            f" What sets {'it' if count == 1 else 'them'} apart?"
        )


class Standings(dict[str, Standing]):
    """By problem. One that has several dimensions is judged by its mean over them."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._cases = cases = knowledge.cases
        self._is_sized = max(knowledge.dimensions, default=1) > 1
        self._rows = defaultdict[str, list[int]](list)
        for row, problem in enumerate(cases.groups.tolist()):
            self._rows[problem].append(row)
        chosen = _held_out_choices(knowledge)
        losses = cases.group_means(cases.filled)
        best = np.where(cases.group_means(cases.was_run) > 0, losses, np.inf).argmin(axis=1)

        def behind(values: np.ndarray) -> np.ndarray:
            rows = np.arange(len(chosen))
            gaps = values[rows, chosen] - values[rows, best[cases.group_numbers]]
            return cases.group_means(gaps).clip(0)

        is_missed = behind(cases.regrets) > least_regret(cases)
        lost = behind(cases.filled) / (cases.gap * len(best) or 1)
        # Regrets damp short times, so that their factors are not those of the results shown.
        offset = cases.log_offset
        costs = behind(np.log10(cases.filled.clip(offset * LEAST_TIME)) if offset else cases.filled)
        for at, problem in enumerate(cases.groups[cases.first_rows].tolist()):
            # Of several choices, the worst is the one that needs explaining.
            advised = max(chosen[self._rows[problem]], key=losses[at].__getitem__)
            names = cases.algorithms[best[at]], cases.algorithms[advised]
            self[problem] = Standing(problem, *names, cost_of(cases, costs[at]), float(lost[at]))
        self._missed = set(cases.groups[cases.first_rows][is_missed].tolist())

    def groups(self) -> list[Group]:
        """Each problem is in one. The costliest comes first, and the explained problems last."""
        members = defaultdict[str | None, list[Standing]](list)
        for each in sorted(self.values(), key=lambda each: -each.lost):
            members[each.winner if each.problem in self._missed else None].append(each)
        groups = (Group(*each) for each in members.items())
        return sorted(groups, key=lambda group: (group.winner is None, -group.lost))

    def algorithms(self, standings: Iterable[Standing]) -> list[str]:
        """Those whose results are worth showing beside these: their winners and choices first."""
        named = Counter(name for each in standings for name in (each.winner, each.advised))
        leading = [self._cases.algorithms[at] for at in shortlist(self._cases, SHOWN_ALGORITHMS)]
        return [*dict.fromkeys([*dict(named.most_common()), *leading])][:SHOWN_ALGORITHMS]

    def result(self, problem: str, algorithm: str) -> Figure:
        """What its successes cost: infinite if there is none, and NaN if it was not run."""
        cases, rows = self._cases, np.array(self._rows[problem], int)
        at, outcomes = cases.algorithms.index(algorithm), cases.outcomes
        if not outcomes or not (rows := rows[cases.was_run[rows, at]]).size:
            return Figure.of(math.nan, "not run")
        if not (solved := outcomes.solved[rows, at]).any():
            return Figure.of(math.inf, "fails")
        cost = float(np.nanmean(outcomes.costs[rows, at]))
        return Figure.of(cost, amount(cost) + f" ({solved.mean():.0%})" * bool(solved.min() < 1))

    @property
    def unit(self) -> str:
        """That of the results."""
        unit = self._cases.outcomes.unit if self._cases.outcomes else ""
        return unit + "/variable" * self._is_sized

    @property
    def legend(self) -> str:
        return f"Results: {self.unit}; in brackets the share solved, where some runs failed."


def unexplained(knowledge: Knowledge) -> list[Group]:
    """A study's problems, grouped by the winner that held-out advice misses.

    Args:
        knowledge: a study, such as `read_study` gives.

    Example:
        for group in unexplained(read_study("runtimes.csv")):
            print(group.question, [each.problem for each in group.standings])
    """
    return Standings(knowledge).groups()


def least_regret(cases: Cases) -> float:
    wrong = cases.regrets[cases.regrets > 0]
    return LEAST_REGRET * float(np.median(wrong)) if len(wrong) else 0.0


def cost_of(cases: Cases, regret: float) -> Figure:
    """As a factor, or as a gap where results are qualities."""
    if not cases.outcomes or not cases.outcomes.is_gap:
        return Figure.of(10**regret, f"{amount(10**regret)} times as much")
    if cases.outcomes.unit.startswith("%"):
        return Figure.of(percent := 100 * (10**regret - 1), f"{amount(percent)}% more")
    return Figure.of(regret, f"{amount(regret)} more")


def _held_out_choices(knowledge: Knowledge) -> np.ndarray:
    """For every case, even one that the selector left out of its sample."""
    cases, selector = knowledge.cases, knowledge.selector
    learned = np.isin(cases.labels, selector.cases.labels)
    chosen = np.zeros(len(learned), np.intp)
    chosen[learned] = selector.held_out_choices
    for rows in () if learned.all() else batches(np.flatnonzero(~learned), cases):
        chosen[rows] = selector.choose(selector.weights(cases.positions[rows]), cases.was_run[rows])
    return chosen
