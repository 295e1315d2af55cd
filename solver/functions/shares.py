"""Dividing calls among kinds of move by stride scheduling, in favour of those that gain."""

from collections import defaultdict
from collections.abc import Mapping

# Of gains and calls, at each further call of the same kind.
_MEMORY = 0.98
_WORTH_OF_A_GAIN = 5
_PRIOR_CALLS = 20


class Shares:
    def __init__(self) -> None:
        # By kind: the calls that it has had, each over its share at the time.
        self._passes: dict[str, float] = {}
        self._shares: dict[str, float] = {}
        self._gains: dict[str, float] = defaultdict(float)
        self._all_gains: dict[str, float] = defaultdict(float)
        self._calls: dict[str, float] = defaultdict(float)

    def note(self, kind: str, calls: float) -> None:
        if kind in self._shares:
            self._passes[kind] += calls / self._shares[kind]
        self._gains[kind] *= _MEMORY
        self._calls[kind] = _MEMORY * self._calls[kind] + calls

    def note_gain(self, kind: str) -> None:
        self._gains[kind] += 1
        self._all_gains[kind] += kind in self._shares

    def merit(self, kind: str) -> float:
        """1 before any call; it rises with gains, most with recent ones, and falls without them."""
        recent = (1 + _WORTH_OF_A_GAIN * self._gains[kind]) / (1 + self._calls[kind] / _PRIOR_CALLS)
        return float(recent * min(1 + self._all_gains[kind], 9) ** 0.5)

    def choose(self, shares: Mapping[str, float]) -> str:
        now = min((self._passes[kind] for kind in shares if kind in self._shares), default=0.0)
        # A kind that was away saves up nothing, and one whose share has grown owes no more.
        self._passes = {
            kind: (self._passes[kind] - now) * min(1, self._shares[kind] / share)
            if kind in self._shares
            else 0.0
            for kind, share in shares.items()
        }
        self._shares = dict(shares)
        return min(shares, key=self._passes.__getitem__)
