"""Close-by-One that remembers its steps, and so finds the covers without closing any set.

A *step* leads from a concept, by an attribute that some but not all of its objects have, to the
concept of the objects that have it. Steps commute: if C is the step from P by j, then the step
from C by k is the step by j from the step from P by k. The search takes attributes in order, so
for every k before j both are already stored. Two look-ups thus replace a closure, and if one
of them keeps C's support then C itself is not new. Only attributes after j need counting.
"""

from typing import NamedTuple

import numpy as np

from fca.context.derivation import pack_columns
from fca.lattice.extents import (
    Extents,
    all_objects,
    copy_set,
    count_having,
    enlarged,
    has_bit,
    narrow,
    set_bit,
    similar_together,
)
from fca.lattice.lower_bound import ConceptCountBound
from solver.runtime.bits import ONE, ZERO, pack_rows, popcount
from solver.runtime.kernel import inline, is_raised, kernel
from solver.runtime.progress import Progress

MAX_BYTES = 2**30
NONE = -1
_BATCH = 50_000


class Steps(NamedTuple):
    """Concepts in the order in which they were finished: each after all those below it."""

    intents: np.ndarray  # uint64 (concepts, words), attributes in the context's order
    supports: np.ndarray  # int32 (concepts,)
    exits: np.ndarray  # uint64 (concepts, words): the attributes with a step, in search order
    starts: np.ndarray  # int64 (concepts + 1,): where each concept's targets begin
    targets: np.ndarray  # int32 (steps,)
    order: np.ndarray  # int64 (attributes,): the context's attribute at each search position


class _Path(NamedTuple):
    """The unfinished concepts, one a depth. Each has steps in the slots `first` to `end`."""

    intents: np.ndarray  # uint64 (depths, words)
    supports: np.ndarray  # int64 (depths,)
    first: np.ndarray  # int64 (depths,)
    cursor: np.ndarray  # int64 (depths,): slots before it know their target
    end: np.ndarray  # int64 (depths,)
    attributes: np.ndarray  # int32 (depths, attributes)
    targets: np.ndarray  # int32 (depths, attributes); from the cursor on, the target's support


def find_steps(
    incidence: np.ndarray, min_support: int, limit: int, progress: Progress
) -> Steps | None:
    """The top and all concepts with `min_support` objects (at least one); None if too many."""
    objects, attributes = incidence.shape
    min_support = max(1, min(min_support, objects + 1))
    counts = incidence.sum(axis=0, dtype=np.int32)
    order = np.argsort(counts, kind="stable")
    ordered = incidence.take(order, axis=1)
    columns = pack_columns(ordered[similar_together(ordered)])
    depths = min(objects, attributes) + 2
    extents = all_objects(objects, depths)
    path = _top(counts, order, objects, min_support, depths)
    steps = _room_for_steps(path.intents.shape[1], order)
    bound = ConceptCountBound(incidence, min_support, limit)
    depth = found = 0
    while depth >= 0:
        progress.check()
        progress.report(f"Found {found:,} concepts")
        used = int(steps.starts[found])
        size = found * (16 * steps.intents.shape[1] + 12) + 4 * used
        if found >= limit or size > MAX_BYTES or bound.exceeds_limit(progress):
            return None
        steps = _with_room(steps, found, used + attributes)
        stop = min(limit, found + _BATCH, len(steps.supports))
        depth, found = _search(
            columns, extents, path, steps, min_support, depth, found, stop, progress.cancel_flag
        )
    return Steps(
        steps.intents[:found],
        steps.supports[:found],
        steps.exits[:found],
        steps.starts[: found + 1],
        steps.targets[: steps.starts[found]],
        order,
    )


def _top(
    counts: np.ndarray, order: np.ndarray, objects: int, min_support: int, depths: int
) -> _Path:
    intent = pack_rows((counts == objects)[None])
    supports, first, cursor, end = np.zeros((4, depths), np.int64)
    attributes, targets = np.empty((2, depths, len(order)), np.int32)
    exits = np.flatnonzero((counts[order] >= min_support) & (counts[order] < objects))
    supports[0], end[0] = objects, len(exits)
    attributes[0, : len(exits)] = exits
    targets[0, : len(exits)] = counts[order[exits]]
    return _Path(enlarged(intent, depths), supports, first, cursor, end, attributes, targets)


def _room_for_steps(words: int, order: np.ndarray, concepts: int = 4096) -> Steps:
    intents, exits = np.empty((2, concepts, words), np.uint64)
    supports, targets = np.empty(concepts, np.int32), np.empty(32 * concepts, np.int32)
    return Steps(intents, supports, exits, np.zeros(concepts + 1, np.int64), targets, order)


def _with_room(steps: Steps, found: int, targets: int) -> Steps:
    if found == len(steps.supports):
        steps = steps._replace(
            intents=enlarged(steps.intents, 3 * found),
            supports=enlarged(steps.supports, 3 * found),
            exits=enlarged(steps.exits, 3 * found),
            starts=enlarged(steps.starts, 3 * found + 1),
        )
    if targets > len(steps.targets):
        steps = steps._replace(
            targets=enlarged(steps.targets, min(6 * targets, targets + MAX_BYTES // 4))
        )
    return steps


@kernel
def _search(
    columns: np.ndarray,
    extents: Extents,
    path: _Path,
    steps: Steps,
    min_support: int,
    depth: int,
    found: int,
    stop: int,
    cancel_flag: np.ndarray,
) -> tuple[int, int]:
    """Close-by-One, until `stop` concepts are found or room runs out; depth -1 is the end."""
    while depth >= 0 and not is_raised(cancel_flag):
        if path.cursor[depth] < path.end[depth]:
            target = _look_up_earlier_steps(path, depth, steps)
            if target == NONE:
                _count_later_steps(columns, extents, path, depth, steps.order, min_support)
                depth += 1
                continue
        elif found == stop or steps.starts[found] + len(columns) > len(steps.targets):
            break
        else:
            _store(path, depth, steps, found)
            target = found
            found += 1
            depth -= 1
        if depth >= 0:
            path.targets[depth, path.cursor[depth]] = target
            path.cursor[depth] += 1
    return depth, found


@inline
def _step(steps: Steps, concept: int, attribute: int) -> int:
    # Unsigned indices spare numba's test for negative ones.
    row, word, bit = np.uint64(concept), attribute >> 6, ONE << np.uint64(attribute & 63)
    exits = steps.exits[row, np.uint64(word)]
    if not exits & bit:
        return concept if has_bit(steps.intents, concept, steps.order[attribute]) else NONE
    slot = steps.starts[row] + popcount(exits & (bit - ONE))
    for earlier in range(word):
        slot += popcount(steps.exits[row, earlier])
    return int(steps.targets[np.uint64(slot)])


@inline
def _look_up_earlier_steps(path: _Path, depth: int, steps: Steps) -> int:
    """The concept that the cursor's step leads to if it is known; else begin it one deeper."""
    cursor = first = path.cursor[depth]
    attribute, support = path.attributes[depth, cursor], path.targets[depth, cursor]
    # Backwards, since the more frequent attributes are the likelier to show that it is known.
    for slot in range(cursor - 1, path.first[depth] - 1, -1):
        target = _step(steps, path.targets[depth, slot], attribute)
        if target != NONE:
            if steps.supports[target] == support:
                return target
            first -= 1
            path.attributes[depth + 1, first] = path.attributes[depth, slot]
            path.targets[depth + 1, first] = target
    path.first[depth + 1] = first
    path.cursor[depth + 1] = cursor
    path.supports[depth + 1] = support
    return NONE


@inline
def _count_later_steps(
    columns: np.ndarray,
    extents: Extents,
    path: _Path,
    depth: int,
    order: np.ndarray,
    min_support: int,
) -> None:
    """Complete the new concept at `depth + 1`: its intent, and the steps still to take."""
    cursor = end = path.cursor[depth]
    child = depth + 1
    copy_set(path.intents, child, path.intents, depth)
    set_bit(path.intents, child, order[path.attributes[depth, cursor]])
    if cursor + 1 < path.end[depth]:
        narrow(extents, depth, columns, path.attributes[depth, cursor])
    for slot in range(cursor + 1, path.end[depth]):
        attribute = path.attributes[depth, slot]
        support = count_having(extents, child, columns, attribute)
        if support == path.supports[child]:
            set_bit(path.intents, child, order[attribute])
        elif support >= min_support:
            path.attributes[child, end] = attribute
            path.targets[child, end] = support
            end += 1
    path.end[child] = end


@inline
def _store(path: _Path, depth: int, steps: Steps, concept: int) -> None:
    copy_set(steps.intents, concept, path.intents, depth)
    steps.supports[concept] = path.supports[depth]
    for word in range(steps.exits.shape[1]):
        steps.exits[concept, word] = ZERO
    start = steps.starts[concept]
    for slot in range(path.first[depth], path.end[depth]):
        set_bit(steps.exits, concept, path.attributes[depth, slot])
        steps.targets[start] = path.targets[depth, slot]
        start += 1
    steps.starts[concept + 1] = start


def find_covers(steps: Steps, with_bottom: bool) -> np.ndarray:
    """(upper, lower) pairs, numbered from the top. `with_bottom` adds a last, empty concept."""
    concepts = len(steps.supports)
    sizes = np.bitwise_count(steps.intents).sum(axis=1, dtype=np.int32)
    covers = np.empty((len(steps.targets) + concepts, 2), np.int32)
    tally = np.zeros(concepts, np.int32)
    count = _list_covers(steps.starts, steps.targets, sizes, with_bottom, tally, covers)
    covers.resize((count, 2), refcheck=False)
    return covers


@kernel
def _list_covers(
    starts: np.ndarray,
    targets: np.ndarray,
    sizes: np.ndarray,
    with_bottom: bool,
    tally: np.ndarray,
    covers: np.ndarray,
) -> int:
    """Lindig's test: a target is a lower neighbour if every attribute it adds leads to it."""
    last = len(sizes) - 1
    count = 0
    for concept in range(last, -1, -1):
        start, end = starts[concept], starts[concept + 1]
        for slot in range(start, end):
            target = targets[slot]
            tally[target] += 1
            covers[count, 0] = last - concept
            covers[count, 1] = last - target
            count += tally[target] == sizes[target] - sizes[concept]
        for slot in range(start, end):
            tally[targets[slot]] = 0
        if with_bottom and start == end:
            covers[count, 0] = last - concept
            covers[count, 1] = last + 1
            count += 1
    return count
