"""A function round a base point as a sparse polynomial in its flips (the Möbius transform).

A monomial is a set of variables, held as a mask, whose coefficient counts when all are flipped.
One call gives a coefficient once those of its subsets are known.
"""

from collections.abc import Iterator

import numpy as np

from solver.functions.archive import bits_of, members
from solver.problems.walsh import MAX_ORDER, Scope, Terms


class Polynomial:
    def __init__(self, size: int, base: int, constant: float) -> None:
        self.size, self.base, self._constant = size, base, constant
        # Per variable, the mask of those that share a monomial with it.
        self.neighbours = [0] * size
        self._numbers: dict[int, int] = {}
        self._holding: list[list[int]] = [[] for _ in range(size)]
        self._places = np.full((MAX_ORDER, 64), size)
        self._coefficients = np.zeros(64)
        self.order = 1
        self._walsh: dict[int, float] = {}
        self._scopes: dict[int, Scope] = {}
        # Counts changes.
        self.version = 0

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, monomial: int) -> bool:
        return monomial in self._numbers

    def at(self, flips: int) -> tuple[float, int]:
        """The value with these variables flipped, and how many monomials it took."""
        flipped = bits_of(flips | 1 << self.size, self.size + 1).view(np.bool_)
        active = flipped.take(self._places[: self.order, : len(self)]).all(axis=0)
        value = self._constant + float(self._coefficients[: len(self)] @ active)
        return value, int(np.count_nonzero(active))

    def add(self, monomial: int, amount: float) -> None:
        if monomial not in self:
            self._make_room(monomial)
        self._coefficients[self._numbers[monomial]] += amount
        # A flip is (1 - spin * base's spin) / 2.
        share = amount / (1 << monomial.bit_count())
        for part in _subsets(monomial):
            sign = -1 if (part & self.base).bit_count() & 1 else 1
            self._walsh[part] = self._walsh.get(part, 0.0) + sign * share
        self.version += 1

    def _make_room(self, monomial: int) -> None:
        number, variables = len(self), members(monomial)
        if number == len(self._coefficients):
            self._places = np.hstack([self._places, np.full_like(self._places, self.size)])
            self._coefficients = np.append(self._coefficients, np.zeros(number))
        self._numbers[monomial] = number
        self._places[: len(variables), number] = variables
        self.order = max(self.order, len(variables))
        for variable in variables:
            self.neighbours[variable] |= monomial ^ 1 << variable
            self._holding[variable].append(monomial)

    def supersets(self, monomial: int) -> list[int]:
        """The monomials that contain this one, smallest first."""
        holding = self._holding[monomial.bit_length() - 1]
        found = (other for other in holding if other & monomial == monomial and other != monomial)
        return sorted(found, key=int.bit_count)

    def extensions(self, monomial: int) -> Iterator[int]:
        """Sets of one more variable, all of whose largest subsets are monomials (as in Apriori)."""
        variables, shared = members(monomial), -1
        for variable in variables:
            shared &= self.neighbours[variable]
        for added in members(shared) if 1 < len(variables) < MAX_ORDER else ():
            larger = monomial | 1 << added
            if all(larger ^ 1 << variable in self for variable in variables):
                yield larger

    def terms(self, least: float) -> Terms:
        """As Walsh terms, without those that cancel to less than `least`."""
        kept = {part: weight for part, weight in self._walsh.items() if abs(weight) > least}
        self._scopes.update((part, members(part)) for part in kept.keys() - self._scopes.keys())
        scopes = [self._scopes[part] for part in kept]
        return Terms(self.size, scopes, np.fromiter(kept.values(), float))


def _subsets(mask: int) -> Iterator[int]:
    part = mask
    while part:
        yield part
        part = part - 1 & mask
