"""Close-by-One over the sets that the implications found so far leave closed.

Those sets are the intents and the pseudo-intents, and they are met in lectic order, so every
implication that applies to a set is known in time. As in a SAT solver, an implication *watches*
one attribute of its premise that the current set lacks, and is looked at only when that one is
added. Backtracking leaves the watches valid, and they drift to attributes that are seldom added.

An implication found earlier applies only to sets larger than its premise. Watchers are therefore
listed by *grade*, the premise's size, and a grade sleeps until the set outgrows it. That spares a
sparse context from comparing millions of short premises with each other.
"""

from typing import NamedTuple

import numpy as np

from fca.context.derivation import pack_columns
from fca.lattice.extents import (
    Extents,
    all_have,
    all_objects,
    copy_set,
    enlarged,
    has_bit,
    narrow,
    set_bit,
)
from solver.runtime.bits import ONE, ZERO, lowest_bit, pack_rows, popcount
from solver.runtime.kernel import inline, is_raised, kernel
from solver.runtime.progress import Progress

NONE = -1
_RARE = -2
_GRADES = 8
_BATCH = 50_000


class _Crosses(NamedTuple):
    """A context in which a cell may be unknown: possible, but not certain."""

    certain: np.ndarray  # uint64 (attributes, object words)
    possible: np.ndarray  # uint64 (attributes, object words)
    possible_rows: np.ndarray  # uint64 (objects, words)
    everything: np.ndarray  # uint64 (1, words): all attributes


class _Implications(NamedTuple):
    premises: np.ndarray  # uint64 (implications, words)
    closures: np.ndarray  # uint64 (implications, words): premise and conclusion
    supports: np.ndarray  # int32 (implications,)
    next_watcher: np.ndarray  # int32 (implications,): a linked list for each attribute
    first_watcher: np.ndarray  # int32 (attributes * _GRADES,); background rules have grade 0


class _IntentStack(NamedTuple):
    """The intents on the way to the current one, each with the attributes it may add."""

    sets: np.ndarray  # uint64 (depths, words)
    cursor: np.ndarray  # int64 (depths,)
    end: np.ndarray  # int64 (depths,)
    attributes: np.ndarray  # int32 (depths, attributes), descending
    witnesses: np.ndarray  # int32 (depths, attributes): an earlier attribute that each brings
    pending: np.ndarray  # uint64 (1, words): added attributes whose watchers are still to see


class PseudoIntentSearch:
    """Finds, in lectic order, what holds in the context but does not follow from `known`.

    All arguments are boolean, with attributes in search order. `known` is premises and closures,
    and `root` what they conclude from nothing. Sets lectically before `start` may be skipped.
    """

    def __init__(
        self,
        certain: np.ndarray,
        possible: np.ndarray,
        known: tuple[np.ndarray, np.ndarray],
        root: np.ndarray,
        min_support: int = 0,
        start: np.ndarray | None = None,
    ) -> None:
        objects, attributes = certain.shape
        columns = pack_columns(certain)
        self._crosses = _Crosses(
            columns,
            columns if possible is certain else pack_columns(possible),
            pack_rows(possible),
            pack_rows(np.ones((1, attributes), bool)),
        )
        depths = (min(objects, attributes) if possible is certain else attributes) + 4
        self._extents = all_objects(objects, depths)
        self._path = _root(root, depths)
        self._found = _watching(*known, root)
        self._start = pack_rows((root if start is None else start)[None])
        self._min_support = min(min_support, objects + 1)
        self._known = self._count = len(self._found.supports)
        self._depth = 0
        self.intents = 0

    @property
    def finished(self) -> bool:
        return self._depth < 0

    @property
    def count(self) -> int:
        return self._count - self._known

    def advance(self, progress: Progress, implications: int = _BATCH) -> None:
        """Search on for a moment, or until so many more implications are found."""
        progress.check()
        if self._count == len(self._found.supports):
            room = 3 * self._count + min(implications, 1024)
            lists = (enlarged(array, room) for array in self._found[:4])
            self._found = _Implications._make([*lists, self._found.first_watcher])
        self._depth, self._count, intents = _search(
            self._crosses,
            self._extents,
            self._path,
            self._found,
            self._start,
            self._min_support,
            self._depth,
            self._count,
            min(len(self._found.supports), self._count + implications),
            progress.cancel_flag,
        )
        self.intents += intents

    def implications(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Packed premises, packed closures, and supports."""
        new = slice(self._known, self._count)
        return self._found.premises[new], self._found.closures[new], self._found.supports[new]


def _root(root: np.ndarray, depths: int) -> _IntentStack:
    """Depth 0 is a stand-in whose one step, by no attribute, leads to the smallest set."""
    packed = pack_rows(root[None])
    cursor, end = np.zeros((2, depths), np.int64)
    attributes, witnesses = np.empty((2, depths, len(root) + 1), np.int32)
    attributes[0] = np.arange(len(root) - 1, -2, -1)
    witnesses[0] = NONE
    cursor[0], end[0] = len(root), len(root) + 1
    return _IntentStack(enlarged(packed, depths), cursor, end, attributes, witnesses, packed.copy())


def _watching(premises: np.ndarray, closures: np.ndarray, root: np.ndarray) -> _Implications:
    waiting = (premises & ~root).any(axis=1)
    premises, closures = premises[waiting], closures[waiting]
    following = np.full(len(premises), NONE, np.int32)
    first = np.full(len(root) * _GRADES, NONE, np.int32)
    if len(premises):
        watched = (premises & ~root).argmax(axis=1) * _GRADES
        order = np.argsort(watched)
        same = watched[order[1:]] == watched[order[:-1]]
        following[order[:-1][same]] = order[1:][same]
        heads = order[np.r_[True, ~same]]
        first[watched[heads]] = heads
    supports = np.zeros(len(premises), np.int32)
    return _Implications(pack_rows(premises), pack_rows(closures), supports, following, first)


@kernel
def _search(
    crosses: _Crosses,
    extents: Extents,
    path: _IntentStack,
    found: _Implications,
    start: np.ndarray,
    min_support: int,
    depth: int,
    count: int,
    stop: int,
    cancel_flag: np.ndarray,
) -> tuple[int, int, int]:
    """LinCbO with watched literals. Returns the depth (-1 at the end), and the counts of
    implications and of the intents met.
    """
    intents = 0
    while depth >= 0 and count < stop and intents < _BATCH and not is_raised(cancel_flag):
        slot = path.cursor[depth]
        if slot == path.end[depth]:
            depth -= 1
            continue
        path.cursor[depth] += 1
        attribute, witness = path.attributes[depth, slot], path.witnesses[depth, slot]
        if witness != NONE and not has_bit(path.sets, depth, witness):
            continue
        if attribute > _next_towards(start, path.sets, depth):
            continue
        support = _extend(crosses, extents, path, depth, attribute)
        witness = _RARE if support < min_support else _follow(path, depth + 1, found, attribute)
        if witness == NONE and _close(crosses, extents, path.sets, depth + 1, found, count):
            witness = _add_implication(path, depth + 1, found, count, attribute, support)
            count += 1
        path.witnesses[depth, slot] = witness
        if witness == NONE:
            _inherit_attributes(path, depth, slot)
            depth += 1
            intents += 1
    return depth, count, intents


@inline
def _first_outside(sets: np.ndarray, row: int, others: np.ndarray, other_row: int) -> int:
    for word in range(sets.shape[1]):
        outside = sets[row, word] & ~others[other_row, word]
        if outside:
            return int(64 * word + lowest_bit(outside))
    return NONE


@inline
def _next_towards(start: np.ndarray, sets: np.ndarray, depth: int) -> int:
    """The attribute to add on the way to `start`; past all attributes if it is not ahead."""
    if _first_outside(sets, depth, start, 0) == NONE:
        attribute = _first_outside(start, 0, sets, depth)
        if attribute != NONE:
            return attribute
    return int(64 * sets.shape[1])


@inline
def _extend(
    crosses: _Crosses, extents: Extents, path: _IntentStack, depth: int, attribute: int
) -> int:
    """Put the set with one more attribute at `depth + 1`, and return its support."""
    copy_set(path.sets, depth + 1, path.sets, depth)
    for word in range(path.sets.shape[1]):
        path.pending[0, word] = ZERO
    if attribute == NONE:
        copy_set(extents.words, 1, extents.words, 0)
        for index in range(extents.lengths[0]):
            extents.places[1, index] = index
        extents.lengths[1] = extents.lengths[0]
        return len(crosses.possible_rows)
    set_bit(path.sets, depth + 1, attribute)
    set_bit(path.pending, 0, attribute)
    return narrow(extents, depth, crosses.certain, attribute)


@inline
def _conclude(
    path: _IntentStack, depth: int, found: _Implications, rule: int, attribute: int
) -> int:
    """Add a conclusion, unless it brings something before `attribute`: then return that."""
    witness = _first_outside(found.closures, rule, path.sets, depth)
    if witness < attribute:
        return witness
    for word in range(path.sets.shape[1]):
        path.pending[0, word] |= found.closures[rule, word] & ~path.sets[depth, word]
        path.sets[depth, word] |= found.closures[rule, word]
    return NONE


@inline
def _size(sets: np.ndarray, depth: int) -> int:
    """How many attributes the set has beyond the top intent, which is at depth 1."""
    size = 0
    for word in range(sets.shape[1]):
        size += popcount(sets[depth, word] & ~sets[1, word])
    return size


@inline
def _follow(path: _IntentStack, depth: int, found: _Implications, attribute: int) -> int:
    """Close the set under the implications, or return an attribute that it must not gain."""
    awake = min(max(_size(path.sets, depth - 1), 1), _GRADES)
    while True:
        if awake < _GRADES and awake < _size(path.sets, depth):
            awake = min(_size(path.sets, depth), _GRADES)
            copy_set(path.pending, 0, path.sets, depth)
        added = _take_first(path.pending)
        if added == NONE:
            return NONE
        for grade in range(awake):
            witness = _wake_watchers(path, depth, found, added, grade, attribute)
            if witness != NONE:
                return witness


@inline
def _take_first(pending: np.ndarray) -> int:
    for word in range(pending.shape[1]):
        members = pending[0, word]
        if members:
            pending[0, word] = members & (members - ONE)
            return int(64 * word + lowest_bit(members))
    return NONE


@inline
def _wake_watchers(
    path: _IntentStack, depth: int, found: _Implications, added: int, grade: int, attribute: int
) -> int:
    """Each implication that watched `added` moves on to another attribute, or applies."""
    previous, rule = NONE, found.first_watcher[added * _GRADES + grade]
    while rule != NONE:
        following = found.next_watcher[rule]
        missing = _first_outside(found.premises, rule, path.sets, depth)
        if missing == NONE:
            witness = _conclude(path, depth, found, rule, attribute)
            if witness != NONE:
                return witness
            previous = rule
        else:
            if previous == NONE:
                found.first_watcher[added * _GRADES + grade] = following
            else:
                found.next_watcher[previous] = following
            _watch(found, rule, missing, grade)
        rule = following
    return NONE


@inline
def _watch(found: _Implications, rule: int, attribute: int, grade: int) -> None:
    found.next_watcher[rule] = found.first_watcher[attribute * _GRADES + grade]
    found.first_watcher[attribute * _GRADES + grade] = rule


@inline
def _close(
    crosses: _Crosses,
    extents: Extents,
    sets: np.ndarray,
    depth: int,
    found: _Implications,
    rule: int,
) -> bool:
    """Write the set's closure in the context as that of `rule`; say whether it is larger."""
    last = extents.lengths[depth] - 1
    if last < 0:
        copy_set(found.closures, rule, crosses.everything, 0)
        return _first_outside(found.closures, rule, sets, depth) != NONE
    # Two of the objects rule out most attributes before any column is read.
    one = 64 * np.int64(extents.places[depth, 0]) + lowest_bit(extents.words[depth, 0])
    other = 64 * np.int64(extents.places[depth, last]) + lowest_bit(extents.words[depth, last])
    larger = False
    for word in range(sets.shape[1]):
        closure = sets[depth, word]
        open_ = crosses.possible_rows[one, word] & crosses.possible_rows[other, word] & ~closure
        while open_:
            bit = lowest_bit(open_)
            open_ &= open_ - ONE
            if all_have(extents, depth, crosses.possible, 64 * word + bit):
                closure |= ONE << np.uint64(bit)
                larger = True
        found.closures[rule, word] = closure
    return larger


@inline
def _add_implication(
    path: _IntentStack, depth: int, found: _Implications, rule: int, attribute: int, support: int
) -> int:
    """Keep the set as a premise, and go on to its closure as `_follow` would."""
    copy_set(found.premises, rule, path.sets, depth)
    found.supports[rule] = support
    if attribute != NONE:
        _watch(found, rule, attribute, min(_size(path.sets, depth), _GRADES - 1))
    witness = _conclude(path, depth, found, rule, attribute)
    return _follow(path, depth, found, attribute) if witness == NONE else witness


@inline
def _inherit_attributes(path: _IntentStack, depth: int, slot: int) -> None:
    """The new intent may add the later attributes, less those that failed for good."""
    added = path.attributes[depth, slot]
    end = 0
    for earlier in range(slot):
        attribute, witness = path.attributes[depth, earlier], path.witnesses[depth, earlier]
        path.attributes[depth + 1, end] = attribute
        path.witnesses[depth + 1, end] = witness
        may_pass = (witness == NONE) | (witness >= max(added, 0))
        end += may_pass & (not has_bit(path.sets, depth + 1, attribute))
    path.cursor[depth + 1] = 0
    path.end[depth + 1] = end
