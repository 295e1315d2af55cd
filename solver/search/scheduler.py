"""Sharing a run's work among its methods, by counted work and never by the clock."""

import bisect
import math
from collections import defaultdict
from collections.abc import Generator, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

Method = TypeVar("Method", bound=Hashable)
# A method as a generator: it yields each short step's work, and returns once it has no more.
Steps = Generator[float, None, Any]

# A gain is recent until the run is this many times as old, so memory grows with the run.
_RECENT_AGE_RATIO = 3
# What `merit` keeps of a method's past at each of its turns: it looks back about 50 of them.
_KEPT_EACH_TURN = 0.98
# The merit that a fresh improvement adds: enough to outweigh the 100 calls before it.
_MERIT_OF_AN_IMPROVEMENT = 5
# The calls without an improvement that halve a method's merit.
_CALLS_TO_HALVE_MERIT = 20
# The most that old improvements multiply merit by, so that no method is shut out for good.
_MOST_LASTING_MERIT = 3


class Contribution(NamedTuple):
    """What one method cost a run, and what it brought."""

    method: str
    # In nominal nanoseconds, or in calls where the problem is a function.
    work: float
    # The fitness that it added to a valid best solution, and how often it found a new best.
    gain: float
    improvements: int


@dataclass
class _Account:
    work: float = 0.0
    improvements: int = 0
    # The run's work at each gain, and the gain.
    gains: list[tuple[float, float]] = field(default_factory=list)
    fading_work: float = 0.0
    fading_improvements: float = 0.0
    # Those made while it competed for turns.
    contested_improvements: int = 0


class Scheduler(Generic[Method]):
    """Stride scheduling: the method that is furthest behind its share of the work goes next.

    The caller gives the shares afresh for each turn, so methods may join, leave and be favoured
    at any time. A method is a name, or anything whose `str` is one.

    Example:
        >>> method = scheduler.choose({"flip": 2 * scheduler.merit("flip"), "swap": 1})
        >>> scheduler.charge(method, work=1)
        >>> scheduler.credit(method, gain=0.5)
    """

    def __init__(self, favours: Mapping[str, float] | None = None) -> None:
        self.work = 0.0
        # By name, a factor for each share: what a bias has learned.
        self._favours = favours
        self._accounts: dict[Method, _Account] = defaultdict(_Account)
        self._shares: dict[Method, float] = {}
        # For those that compete: the work that each is ahead by, over its share.
        self._passes: dict[Method, float] = {}

    def choose(self, shares: Mapping[Method, float]) -> Method:
        """Shares are above 0. Of methods that are level, the first goes."""
        if favours := self._favours:
            shares = {one: share * favours.get(str(one), 1) for one, share in shares.items()}
        passes, before = self._passes, self._shares
        now = min((passes[method] for method in shares if method in passes), default=0.0)
        # A method that was away saves up nothing, and one whose share has grown owes no more.
        self._passes = {
            method: (passes[method] - now) * min(1, before[method] / share)
            if method in passes
            else 0.0
            for method, share in shares.items()
        }
        self._shares = dict(shares)
        return min(shares, key=self._passes.__getitem__)

    def charge(self, method: Method, work: float) -> None:
        """Count a turn's work, whether or not `choose` gave the turn."""
        account = self._accounts[method]
        self.work += work
        account.work += work
        account.fading_work = _KEPT_EACH_TURN * account.fading_work + work
        account.fading_improvements *= _KEPT_EACH_TURN
        if method in self._shares:
            self._passes[method] += work / self._shares[method]

    def credit(self, method: Method, gain: float) -> None:
        """Count a new best solution. The first, whose gain is not finite, gains nothing."""
        account = self._accounts[method]
        account.improvements += 1
        account.fading_improvements += 1
        account.contested_improvements += method in self._shares
        if 0 < gain < math.inf:
            account.gains.append((self.work, gain))

    def recent_gain(self, method: Method) -> float:
        """What it has gained in the last two thirds of the run."""
        gains = self._accounts[method].gains
        since = self.work / _RECENT_AGE_RATIO
        if not gains or gains[-1][0] < since:
            return 0.0
        return sum(gain for _, gain in gains[bisect.bisect_left(gains, (since, 0.0)) :])

    def merit(self, method: Method) -> float:
        """A factor for its share, where work is calls.

        It is 1 at first; it rises with improvements, most with recent ones, and falls without.
        """
        account = self._accounts[method]
        earned = 1 + _MERIT_OF_AN_IMPROVEMENT * account.fading_improvements
        lasting = min(math.sqrt(1 + account.contested_improvements), _MOST_LASTING_MERIT)
        return earned / (1 + account.fading_work / _CALLS_TO_HALVE_MERIT) * lasting

    def contributions(self) -> list[Contribution]:
        """For each method that has worked or improved."""
        return merged(
            Contribution(
                str(method), own.work, sum(gain for _, gain in own.gains), own.improvements
            )
            for method, own in self._accounts.items()
            if own.work or own.improvements
        )


def merged(contributions: Iterable[Contribution]) -> list[Contribution]:
    """One for each name, the hardest worker first."""
    totals: dict[str, Contribution] = {}
    for name, work, gain, improvements in contributions:
        so_far = totals.get(name, Contribution(name, 0.0, 0.0, 0))
        totals[name] = Contribution(
            name, so_far.work + work, so_far.gain + gain, so_far.improvements + improvements
        )
    return sorted(totals.values(), key=lambda one: -one.work)
