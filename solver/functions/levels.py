"""Learning a hierarchy: climb, join the units that agree, climb by those groups, and so on up."""

import math
from collections.abc import Iterator

from solver.functions.archive import Archive, Move, mask_of
from solver.functions.linkage import Cluster, Linkage
from solver.functions.squares import confirm, stand_apart
from solver.functions.stages import StageRunner, Stages
from solver.functions.units import Level, Optimum, Unit
from solver.problems.hierarchy import GroupTree

# Scoring every pair of more would take longer than the rest of the search.
MAX_VARIABLES = 2000
# Its share of the calls beside the other moves' 5 or so, once the function is made of blocks.
_SHARE = 80.0
# A hierarchy has this share of its variables in whole blocks at once; a rugged function, a fifth.
_USUAL_IN_BLOCKS = 0.55
# In calls a variable: a look that has shown no blocks by now dwindles.
_LOOKING_CALLS = 24
# The local optima that a level needs at least. With fewer, two blocks often agree by chance.
_LEAST_OPTIMA = 10
# A level that has groups usually shows its first within this many optima.
_USUAL_OPTIMA = 12
# The most that are kept, which bounds the time to score them.
_MOST_OPTIMA = 256
# A level is done when its optima have grown by this share, and by two, without a new link.
_QUIET_GROWTH = 0.25
# The control waits for this many clusters if it can: a few may well be neighbours in the hierarchy.
_FEW_GROUPS = 6
# What is left of its share after an ascent that gained nothing. The next costs twice as much.
_PROMISE_AFTER_FAILURE = 1 / 8
# The remembered groups that are tried first. Unless a third of them hold, the rest are dropped.
_SAMPLED_GROUPS = 9
# Attempts at each remembered group: a climb leaves up to half of all-or-nothing blocks unsolved.
_ATTEMPTS = 6
# In calls a variable: after this, a third of a cold run, remembered groups start no more ascents.
_RECALL_CALLS = 10


class Levels:
    """An ascent goes up from a level as far as groups are found.

    A wrong group, or a good setting that was missed, spoils the levels above it. So each ascent
    from single variables is followed by another, from twice as many local optima.
    """

    def __init__(self, archive: Archive, remembered: GroupTree | None) -> None:
        self._archive, self._random = archive, archive.random
        singles = [Unit(1 << one, (0, 1 << one)) for one in range(archive.size)]
        self._ground = Level(singles, [], [], archive.random)
        # The level whose groups are reported.
        self._shown = self._ground
        self._repeats, self._worth = 0, 1.0
        # Whether a test of interaction says anything about this function; None until known.
        self._trusts_tests: bool | None = None
        # The share of the variables that matter which the first level has put in whole blocks.
        self._in_blocks = 0.0
        self.has_recalled = False
        self.is_recalling = bool(remembered)
        self.runner = StageRunner(self._ascents(remembered))

    def hierarchy(self) -> GroupTree:
        return GroupTree(self._archive.size, tuple(self._shown.groups))

    def share(self, looking: float) -> float:
        """Its share of the calls, given that for a look. Optima that repeat make both fall."""
        looking /= 1 + (self._ground.steps / (_LOOKING_CALLS * self._archive.size)) ** 4
        blocks = _SHARE * min(self._in_blocks / _USUAL_IN_BLOCKS, 1) ** 5
        return (blocks or looking) * self._worth / (1 + self._repeats**2)

    def _ascents(self, remembered: GroupTree | None) -> Stages[None]:
        archive, ground = self._archive, self._ground
        ground.optima.append(Optimum(archive.best, archive.best_fitness))
        yield [ground.sweep(ground.optima[0], ground.units)]
        limit = len(archive) + _RECALL_CALLS * archive.size
        recalled = (yield from self._recall(remembered)) if remembered else []
        self.has_recalled = bool(self._shown.groups)
        self._in_blocks = self.hierarchy().coverage
        self.is_recalling = self._in_blocks >= _USUAL_IN_BLOCKS
        # Where the top leads nowhere, a remembered group is wrong: go on from below it.
        while recalled and len(archive) < limit:
            yield from self._ascend(recalled.pop(), _LEAST_OPTIMA)
        self.is_recalling = False
        while True:
            before = archive.best_fitness
            yield from self._ascend(ground, max(2 * len(ground.optima), _LEAST_OPTIMA))
            worth = max(self._worth * _PROMISE_AFTER_FAILURE, 1e-6)
            self._worth = 1.0 if archive.best_fitness > before else worth

    def _ascend(self, level: Level, least: int) -> Stages[None]:
        archive, began = self._archive, len(self._archive)
        while clusters := (yield from self._link(level, least, len(archive) - began)):
            formed: list[Unit] = []
            yield [level.sift(mask, formed) for mask in clusters]
            # A piece of a block is worth moving, but it is neither shown nor remembered.
            whole = [unit for unit in formed if clusters[unit.mask].is_whole]
            level = level.above(
                formed, [unit.as_group(len(archive), clusters[unit.mask].gain) for unit in whole]
            )
            self._reach(level)
            yield [level.climb(optimum, formed) for optimum in level.optima]

    def _reach(self, level: Level) -> None:
        """A later ascent has more evidence, so it is shown once it has come about as far."""
        if len(level.units) <= len(self._shown.units) + self._archive.size // 16:
            self._shown = level

    def _link(self, level: Level, least: int, calls_below: int) -> Stages[dict[int, Cluster]]:
        """Add optima until the clusters are complete. A dead end has none."""
        linkage, optima = Linkage(level), level.optima
        patience, climbs = 2 * max(len(optima), _USUAL_OPTIMA), 0
        limit = len(self._archive) + calls_below / 2
        while True:
            if len(optima) >= min(least, _MOST_OPTIMA):
                yield from linkage.grow(self._trusts_tests is not False)
            quiet_at = linkage.linked_at + max(2, _QUIET_GROWTH * linkage.linked_at)
            is_done = len(optima) >= quiet_at or not linkage.loose or climbs > _MOST_OPTIMA
            masks = list(linkage.clusters)
            if self._trusts_tests is None and masks and (is_done or len(masks) >= _FEW_GROUPS):
                self._trusts_tests = yield from stand_apart(level, masks, linkage.contexts)
                if not self._trusts_tests:
                    linkage, masks = Linkage(level), []
            if level is self._ground and masks and self._trusts_tests is not None:
                self._in_blocks = linkage.whole_variables() / len(level.active)
            is_spent = climbs > (patience if len(self._archive) > limit else _MOST_OPTIMA)
            if is_done if masks else is_spent and level is not self._ground:
                yield [linkage.divide(mask) for mask in masks]
                return linkage.clusters
            wanted = 1 + len(optima) // 16
            yield self._climbs(level, wanted)
            climbs += wanted

    def _climbs(self, level: Level, wanted: int) -> Iterator[Move]:
        """As many as wanted, and more if workers ask for them before the first has ended."""
        ended = self.runner.ended
        for count in range(max(wanted, _USUAL_OPTIMA)):
            if count < wanted or self.runner.ended == ended:
                yield self._new_optimum(level)

    def _new_optimum(self, level: Level) -> Move:
        optimum = Optimum(0, -math.inf)
        yield from level.climb(optimum, level.units)
        # A function with few optima would otherwise seem to link whatever they agree on.
        is_repeat = level is self._ground and optimum in level.optima
        if is_repeat or not math.isfinite(optimum.fitness):
            self._repeats += level is self._ground
        else:
            level.optima.append(optimum)
            del level.optima[:-_MOST_OPTIMA]

    def _recall(self, remembered: GroupTree) -> Stages[list[Level]]:
        """Take one optimum up through the remembered groups that hold, unless too few do."""
        level, levels = self._ground, []
        for height in range(1, remembered.levels.max() + 1):
            places = self._random.permutation((remembered.levels == height).nonzero()[0])
            groups, formed = [remembered.groups[place] for place in places], list[Unit]()
            if height == 1:
                sample, groups = groups[:_SAMPLED_GROUPS], groups[_SAMPLED_GROUPS:]
                yield [confirm(group, level, 1, formed) for group in sample]
                if 3 * len(formed) < len(sample):
                    break
                held = [unit.mask for unit in formed]
                self._trusts_tests = yield from stand_apart(level, held, level.optima)
                groups += [group for group in sample if mask_of(group.variables) not in held]
            yield [confirm(group, level, _ATTEMPTS, formed) for group in groups]
            shown = formed if self._trusts_tests else []
            level = level.above(formed, [unit.as_group(len(self._archive), 0.0) for unit in shown])
            self._reach(level)
            yield [level.sweep(level.optima[0], formed)]
            levels.append(level)
        return levels
