"""A concept's minimal generators: the smallest sets of its attributes that give its objects.

A generator must rule out every other object, so these are the minimal transversals of what those
objects lack. They are listed by MMCS (Murakami and Uno), with iterative deepening.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fca.context.context import Context, Selection

MOST_GENERATORS = 20
# On 64-bit words, so that an answer comes at once; a step costs some even on a short set.
_MOST_OPERATIONS = 5_000_000
_STEP_OPERATIONS = 60
_MOST_SORTED_CELLS = 4_000_000


class Generators(NamedTuple):
    """`sets` come smallest first. There can be exponentially many, so they may not be complete."""

    sets: list[tuple[str, ...]]
    is_complete: bool


def minimal_generators(
    context: Context, attributes: Selection, most: int = MOST_GENERATORS
) -> Generators:
    """For the concept that these attributes generate. The work allowed grows with `most`."""
    extent = context.extent_bits(attributes)
    intent = np.flatnonzero(~(extent & ~context.column_bits).any(axis=1))
    search = _TransversalSearch(context, intent, _MOST_OPERATIONS * most / MOST_GENERATORS)
    found: list[tuple[int, ...]] = []
    for size in range(len(intent) + 1):
        search.was_cut = False
        for chosen in search.of_size(size):
            found.append(chosen)
            if len(found) > most:
                break
        if len(found) > most or search.work < 0 or not search.was_cut:
            break
    is_complete = len(found) <= most and search.work >= 0
    sets = sorted(found[:most] or [search.any_one()], key=lambda chosen: (len(chosen), chosen))
    names = [tuple(context.attributes[intent[place]] for place in chosen) for chosen in sets]
    return Generators(names, is_complete)


class _TransversalSearch:
    """Sets of objects are Python integers; an attribute *covers* the objects that lack it."""

    def __init__(self, context: Context, intent: np.ndarray, work: float) -> None:
        self.work, self.was_cut = work, False
        objects, bits = context.shape[0], context.column_bits[intent].view(np.uint8)
        self._order = np.arange(objects)
        if 0 < objects * len(intent) <= _MOST_SORTED_CELLS:
            # The objects that lack least come last, and so are branched on first.
            has = np.unpackbits(bits, axis=1, count=objects, bitorder="little")
            self._order = np.argsort(has.sum(axis=0, dtype=np.uint16), kind="stable")
            bits = np.packbits(has.take(self._order, axis=1), axis=1, bitorder="little")
        everything = (1 << objects) - 1
        self._covers = [everything & ~int.from_bytes(row.tobytes(), "little") for row in bits]
        self._incidence, self._intent = context.incidence, intent
        self._outside = 0
        for covered in self._covers:
            self._outside |= covered
        self._cost = objects // 64 + _STEP_OPERATIONS

    def of_size(self, size: int) -> Iterator[tuple[int, ...]]:
        return self._extend({}, self._outside, set(range(len(self._covers))), size)

    def any_one(self) -> tuple[int, ...]:
        """Greedily, for when the search has run out of work."""
        later = [0]
        for covered in reversed(self._covers):
            later.append(later[-1] | covered)
        chosen, done = [], 0
        for place, covered in enumerate(self._covers):
            if done | later[-place - 2] != self._outside:
                chosen.append(place)
                done |= covered
        return tuple(chosen)

    def _extend(
        self, critical: dict[int, int], uncovered: int, candidates: set[int], room: int
    ) -> Iterator[tuple[int, ...]]:
        """`critical` has, for each chosen attribute, the objects that it alone covers."""
        if not uncovered or not room:
            self.was_cut |= bool(uncovered)
            if not uncovered and not room:
                yield tuple(sorted(critical))
            return
        row = self._incidence[self._order[uncovered.bit_length() - 1], self._intent]
        branches = [place for place in np.flatnonzero(~row).tolist() if place in candidates]
        candidates = candidates.difference(branches)
        self.work -= 10 * _STEP_OPERATIONS
        for place in branches:
            self.work -= self._cost * (len(critical) + 2)
            if self.work < 0:
                return
            covered = self._covers[place]
            kept = self._outside ^ covered
            remaining = {chosen: alone & kept for chosen, alone in critical.items()}
            if all(remaining.values()):
                remaining[place] = uncovered & covered
                yield from self._extend(remaining, uncovered & kept, candidates, room - 1)
            candidates.add(place)
