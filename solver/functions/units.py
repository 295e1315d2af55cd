"""Climbing on one level of a hierarchy, where a step gives a whole unit another setting."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from solver.functions.archive import Move, members
from solver.problems.hierarchy import Group

# A unit keeps this many settings at most, since a climb spends a call on each.
MOST_SETTINGS = 8
# Climbs go on after their first pass while this share of such later steps gains.
_WORTHWHILE_GAINS = 0.02


@dataclass
class Optimum:
    """A point that climbs, level after level."""

    point: int
    fitness: float


class Unit(NamedTuple):
    """A variable, or a group that moves as a whole."""

    mask: int
    # Two or more good settings, as bits within the mask.
    settings: tuple[int, ...]

    def as_group(self, calls: int, evidence: float) -> Group:
        moves = {first ^ second for first, second in combinations(self.settings, 2)}
        return Group(members(self.mask), tuple(map(members, sorted(moves))), calls, evidence)


@dataclass(eq=False)
class Level:
    # Every variable is in one unit.
    units: list[Unit]
    optima: list[Optimum]
    # Those found on the way up to it.
    groups: list[Group]
    random: np.random.Generator

    def __post_init__(self) -> None:
        # The masks of the units that have been seen to change the fitness.
        self.active: set[int] = set()
        self.steps = self._later_steps = self._later_gains = 0

    def above(self, formed: list[Unit], groups: list[Group]) -> "Level":
        taken = sum(unit.mask for unit in formed)
        units = formed + [unit for unit in self.units if not unit.mask & taken]
        return Level(units, [*map(replace, self.optima)], self.groups + groups, self.random)

    def parts(self, mask: int) -> list[Unit]:
        return [unit for unit in self.units if unit.mask & mask]

    def sift(self, mask: int, formed: list[Unit]) -> Move:
        """Form a unit with the settings that the optima hold.

        A block that a climb left unsolved is on a plateau, so beyond the commonest two a setting
        is kept only if changing one of its parts loses.
        """
        holders = {optimum.point & mask: optimum for optimum in self.optima}
        ranked = [one for one, _ in Counter(one.point & mask for one in self.optima).most_common()]
        kept, parts = ranked[:2], self.parts(mask)
        for setting in ranked[2 : 2 * MOST_SETTINGS]:
            holder, part = holders[setting], parts[self.random.integers(len(parts))]
            other = next(one for one in part.settings if one != setting & part.mask)
            if (yield holder.point & ~part.mask | other) < holder.fitness:
                kept.append(setting)
        if len(kept) > 1:
            formed.append(Unit(mask, tuple(kept[:MOST_SETTINGS])))

    def draw(self, optimum: Optimum, units: Sequence[Unit]) -> Move:
        """Give these units random settings, at even odds, since the level below may deceive."""
        for (mask, settings), draw in zip(units, self.random.random(len(units)), strict=True):
            optimum.point = optimum.point & ~mask | settings[int(draw * len(settings))]
        optimum.fitness = yield optimum.point

    def climb(self, optimum: Optimum, units: Sequence[Unit]) -> Move:
        """Draw these units, and climb: a pass over them, and more over all while those pay."""
        yield from self.draw(optimum, units)
        before = optimum.fitness
        yield from self.sweep(optimum, units)
        while optimum.fitness > before and (
            self._later_steps < max(len(self.units), 16)
            or self._later_gains > _WORTHWHILE_GAINS * self._later_steps
        ):
            self._later_steps += len(self.units)
            before = optimum.fitness
            yield from self.sweep(optimum, self.units, is_later=True)

    def sweep(self, optimum: Optimum, units: Sequence[Unit], is_later: bool = False) -> Move:
        """Try each unit's other settings. Ties are taken, to cross plateaus."""
        for place in self.random.permutation(len(units)).tolist():
            mask, settings = units[place]
            others = [one for one in settings if one != optimum.point & mask]
            self.random.shuffle(others)
            self.steps += 1
            for setting in others:
                point = optimum.point & ~mask | setting
                if (fitness := (yield point)) != optimum.fitness:
                    self.active.add(mask)
                if fitness >= optimum.fitness:
                    self._later_gains += is_later and fitness > optimum.fitness
                    optimum.point, optimum.fitness = point, fitness
