"""Tests of interaction by four calls: at a point, after each of two flips, and after both."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import NamedTuple

from solver.functions.archive import Move, mask_of
from solver.functions.stages import Stages
from solver.functions.units import MOST_SETTINGS, Level, Optimum, Unit
from solver.problems.hierarchy import Group

# An interaction counts if it is this share of the two effects; a gentle bend of a sum gives less.
_LEAST_INTERACTION = 0.05
# How often units of different groups interact: in a hierarchy, and where groups are only chance.
_TRUE_RATE = 0.15
_CHANCE_RATE = 0.5
# In bits: controls go on until one of those is this much likelier, which errs 1 time in 250.
_CONTROL_ODDS = 8
# In variables: a block larger than the terms of the sparse sums that probing does best on.
_LARGE_BLOCK = 7


class Square(NamedTuple):
    neither: float
    first: float
    second: float
    both: float

    @property
    def synergy(self) -> float:
        """How much better the flips do together than apart, as a share of their own effects."""
        neither, first, second, both = self
        difference = neither + both - first - second
        effects = abs(neither - first) + abs(neither - second) + 1e-9 * abs(neither) + 1e-300
        return difference / effects if math.isfinite(difference) else 0.0

    @property
    def interacts(self) -> bool:
        return abs(self.synergy) > _LEAST_INTERACTION

    @property
    def is_linked(self) -> bool:
        return self.synergy > _LEAST_INTERACTION

    @property
    def is_whole(self) -> bool:
        """Either flip alone is worst, as is not so for a piece of a block."""
        return min(self.neither, self.both) > max(self.first, self.second)


def square(point: int, first: int, second: int) -> Generator[int, float, Square]:
    values = []
    for flips in (0, first, second, first ^ second):
        values.append((yield point ^ flips))
    return Square(*values)


def has_large_block(point: int, ranked: Sequence[int]) -> Generator[int, float, bool]:
    """Whether many of the first variables all interact with each other, and not with the last."""

    def interacts(one: int, other: int) -> Generator[int, float, bool]:
        return (yield from square(point, 1 << one, 1 << other)).interacts

    block: list[int] = []
    for variable in ranked[: _LARGE_BLOCK + len(ranked) // 8]:
        for other in block:
            if not (yield from interacts(variable, other)):
                break
        else:
            block.append(variable)
            # The control comes early, to spare calls where everything interacts.
            if len(block) == 4:
                hits = 0
                for inside, outside in zip(block, ranked[-4:], strict=True):
                    hits += yield from interacts(inside, outside)
                    if hits > 1:
                        return False
        if len(block) == _LARGE_BLOCK:
            return len(ranked) >= 2 * _LARGE_BLOCK
    return False


def stand_apart(level: Level, groups: Sequence[int], contexts: Sequence[Optimum]) -> Stages[bool]:
    """The control: whether units of different groups seldom interact, by Wald's sequential test.

    In a random function any two interact, so there a test that they pass shows nothing.
    """
    random, hits = level.random, []

    def control() -> Move:
        pair = (level.parts(groups[place]) for place in random.permutation(len(groups))[:2])
        first, second = (parts[random.integers(len(parts))].mask for parts in pair)
        point = contexts[int(random.integers(len(contexts)))].point
        hits.append((yield from square(point, first, second)).interacts)

    odds = 0.0
    while len(groups) > 1 and abs(odds) < _CONTROL_ODDS:
        yield [control() for _ in range(4)]
        odds = sum(hits) * math.log2(_TRUE_RATE / _CHANCE_RATE)
        odds += hits.count(False) * math.log2((1 - _TRUE_RATE) / (1 - _CHANCE_RATE))
    return bool(odds > 0)


def confirm(group: Group, level: Level, attempts: int, formed: list[Unit]) -> Move:
    """Form a remembered group anew, with today's settings, if its moves are whole.

    A climb may have left the group unsolved, so further attempts draw its parts anew. What they
    climb to is tried as a move too, in case the settings have changed.
    """
    mask, remembered = mask_of(group.variables), [mask_of(move) for move in group.moves]
    parts = level.parts(mask)
    if len(parts) < 2 or sum(part.mask for part in parts) != mask:
        return
    at, earlier = replace(level.optima[0]), list[int]()
    for _ in range(attempts):
        if earlier:
            yield from level.draw(at, parts)
            yield from level.sweep(at, parts)
        settings = [at.point & mask]
        for move in dict.fromkeys([*remembered, *(at.point ^ point for point in earlier)]):
            moved = [part for part in parts if part.mask & move]
            if moved[1:] and all((at.point ^ move) & one.mask in one.settings for one in moved):
                piece = move & moved[level.random.integers(len(moved))].mask
                if (yield from square(at.point, piece, move ^ piece)).is_whole:
                    settings.append((at.point ^ move) & mask)
        if len(settings) > 1:
            formed.append(Unit(mask, tuple(settings[:MOST_SETTINGS])))
            return
        earlier.append(at.point)
