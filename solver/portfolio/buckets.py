"""Bucket elimination of bounded width: the best choice of blocks to flip.

Blocks go in order of fewest neighbours. Where none is left within the width, one is frozen as it
is, so the result is exact over the rest and never worse than flipping nothing.
"""

from typing import NamedTuple

import numpy as np

from solver.portfolio.factors import (
    MESSAGE,
    POINT,
    SPENT,
    TABLE,
    Blocks,
    Factors,
    add_entry,
    open_factor,
)
from solver.runtime.kernel import inline, inner, kernel

MAX_WIDTH = 14
# The scratch space of one elimination: 32 MiB of messages, and 64 MiB of decisions.
_MOST_MESSAGE_CELLS = 2**22
_MOST_DECISIONS = 2**26
_DONE = -1


class Buckets(NamedTuple):
    # Per block: a lower bound on its neighbours, or `_DONE`, and its links in that bound's queue.
    degrees: np.ndarray
    before: np.ndarray
    after: np.ndarray
    # Per block: its bit in the bucket at hand, 0 between uses, and whether it is flipped.
    bits: np.ndarray
    flipped: np.ndarray
    # Per elimination: the block, and where its decisions begin.
    order: np.ndarray
    decision_starts: np.ndarray
    # Per width: the front of its queue, and a chain of message space to use again.
    fronts: np.ndarray
    spare: np.ndarray
    # The bucket at hand: the block's neighbours, and its table with the block as the top bit.
    scope: np.ndarray
    strides: np.ndarray
    indices: np.ndarray
    table: np.ndarray
    messages: np.ndarray
    decisions: np.ndarray


def new_buckets(size: int) -> Buckets:
    cells = 2 << MAX_WIDTH
    per_block = [np.zeros(size, np.int32) for _ in range(7)]
    per_width = [np.empty(MAX_WIDTH + 2, np.int32) for _ in range(2)]
    at_hand = [
        np.empty(size, np.int32),
        np.empty(MAX_WIDTH + 1, np.uint32),
        np.empty(cells, np.uint32),
        np.empty(cells),
        np.empty(min(size << MAX_WIDTH, _MOST_MESSAGE_CELLS)),
        np.empty(min(size << MAX_WIDTH, _MOST_DECISIONS), np.uint8),
    ]
    return Buckets._make(per_block + per_width + at_hand)


@kernel
def eliminate(
    values: np.ndarray, factors: Factors, buckets: Buckets, count: int, width: int
) -> tuple[float, int, int]:
    """Fill `flipped` for `count` blocks; return the gain, the blocks frozen and the cells read."""
    for degree in range(MAX_WIDTH + 2):
        buckets.fronts[degree] = buckets.spare[degree] = -1
    for block in range(count):
        buckets.flipped[block] = 0
        _enqueue(buckets, block, 0)
    first_message, gain = factors.counts[0], 0.0
    degree = eliminated = frozen = cells = message_cells = decided = 0
    while eliminated + frozen < count:
        while buckets.fronts[degree] < 0:
            degree += 1
        block = buckets.fronts[degree]
        _dequeue(buckets, block)
        found = _list_scope(factors, buckets, block, width + 1 if degree <= width else count)
        if found > degree <= width:
            _enqueue(buckets, block, found)
            continue
        size = 1 << min(found, width)
        has_room = message_cells + size <= len(buckets.messages)
        is_eliminated = found <= width and has_room and decided + size <= len(buckets.decisions)
        if is_eliminated:
            cells += _sum_bucket(values, factors, buckets, block, found)
            offset = buckets.spare[found]
            if offset >= 0:
                buckets.spare[found] = int(buckets.messages[offset])
            else:
                offset, message_cells = message_cells, message_cells + size
            gain += _pass_message(factors, buckets, found, offset, decided)
            buckets.order[eliminated], buckets.decision_starts[eliminated] = block, decided
            eliminated, decided = eliminated + 1, decided + size
        else:
            frozen += 1
        for other in buckets.scope[:found]:
            bound = max(buckets.degrees[other] - 1, found - 1 if is_eliminated else 0)
            _dequeue(buckets, other)
            _enqueue(buckets, other, bound)
            degree = min(degree, bound)
    for turn in range(eliminated - 1, -1, -1):
        message, cell = first_message + turn, buckets.decision_starts[turn]
        for entry in range(factors.starts[message], factors.starts[message + 1]):
            cell += factors.masks[entry] * buckets.flipped[factors.blocks[entry]]
        buckets.flipped[buckets.order[turn]] = buckets.decisions[cell]
    return gain, frozen, cells


@kernel
def flip_blocks(blocks: Blocks, flipped: np.ndarray, solution: np.ndarray) -> None:
    for block in range(len(blocks.starts) - 1):
        for variable in blocks.variables[blocks.starts[block] : blocks.starts[block + 1]]:
            solution[variable] ^= flipped[block]


@inline
def _enqueue(buckets: Buckets, block: int, degree: int) -> None:
    """At the front, so that elimination goes on where it was, and sweeps a ring or a strip."""
    front = buckets.fronts[degree]
    buckets.degrees[block], buckets.before[block], buckets.after[block] = degree, -1, front
    buckets.fronts[degree] = block
    if front >= 0:
        buckets.before[front] = block


@inline
def _dequeue(buckets: Buckets, block: int) -> None:
    before, after = buckets.before[block], buckets.after[block]
    if before >= 0:
        buckets.after[before] = after
    else:
        buckets.fronts[buckets.degrees[block]] = after
    if after >= 0:
        buckets.before[after] = before
    buckets.degrees[block] = _DONE


@inner
def _list_scope(factors: Factors, buckets: Buckets, block: int, most: int) -> int:
    """List up to `most` of a block's neighbours, and drop spent factors from its chain."""
    found, previous, entry = 0, -1, factors.first_entries[block]
    while entry >= 0 and found < most:
        factor, following = factors.owners[entry], factors.next_entries[entry]
        if factors.kinds[factor] != SPENT:
            previous = entry
            for at in range(factors.starts[factor], factors.starts[factor + 1]):
                other = np.uint32(factors.blocks[np.uint32(at)])
                if buckets.degrees[other] != _DONE and not buckets.bits[other] and found < most:
                    buckets.bits[other], buckets.scope[found] = 1, other
                    found += 1
        elif previous >= 0:
            factors.next_entries[previous] = following
        else:
            factors.first_entries[block] = following
        entry = following
    for index in range(found):
        buckets.bits[buckets.scope[index]] = 0
    return found


@inner
def _sum_bucket(
    values: np.ndarray, factors: Factors, buckets: Buckets, block: int, found: int
) -> int:
    """Add up and spend the factors of a block; return the cells read."""
    half, cells = 1 << found, 0
    table = buckets.table[: 2 * half]
    buckets.scope[found] = block
    for bit in range(found + 1):
        buckets.bits[buckets.scope[bit]] = bit + 1
    gain = factors.gains[block]
    for cell in range(len(table)):
        table[cell] = gain if cell >= half else 0.0
    entry = factors.first_entries[block]
    while entry >= 0:
        factor, entry = factors.owners[entry], factors.next_entries[entry]
        kind, offset = factors.kinds[factor], factors.offsets[factor]
        if kind == SPENT:
            continue
        if kind == POINT:
            _add_point(factors, buckets, factor, table)
        else:
            source = values if kind == TABLE else buckets.messages
            _add_table(factors, buckets, factor, source[offset:], table, found + 1)
        if kind == MESSAGE:
            width = factors.starts[factor + 1] - factors.starts[factor]
            buckets.messages[offset], buckets.spare[width] = buckets.spare[width], offset
        factors.kinds[factor] = SPENT
        cells += len(table)
    for bit in range(found + 1):
        buckets.bits[buckets.scope[bit]] = 0
    return cells


@inline
def _add_point(factors: Factors, buckets: Buckets, factor: int, table: np.ndarray) -> None:
    ones = zeros = 0
    for entry in range(factors.starts[factor], factors.starts[factor + 1]):
        bit = 1 << buckets.bits[factors.blocks[entry]] >> 1
        if not factors.masks[entry]:
            zeros |= bit
        elif bit:
            ones |= bit
        else:
            return  # It needs a frozen block flipped.
    if not ones & zeros:
        weight = factors.weights[factor]
        for cell in range(len(table)):
            table[cell] += weight if cell & (ones | zeros) == ones else 0.0


@inline
def _add_table(
    factors: Factors,
    buckets: Buckets,
    factor: int,
    source: np.ndarray,
    table: np.ndarray,
    bits: int,
) -> None:
    strides, indices = buckets.strides, buckets.indices
    for bit in range(bits):
        strides[bit] = 0
    for entry in range(factors.starts[factor], factors.starts[factor + 1]):
        place = buckets.bits[factors.blocks[entry]]
        if place:
            strides[place - 1] ^= factors.masks[entry]
    indices[0] = factors.bases[factor]
    for bit in range(bits):
        half = np.int64(1) << bit
        stride, doubled = strides[bit], indices[half : 2 * half]
        for cell in range(len(doubled)):
            doubled[cell] = indices[cell] ^ stride
    for cell in range(len(table)):
        table[cell] += source[indices[cell]]


@inline
def _pass_message(
    factors: Factors, buckets: Buckets, found: int, offset: int, decided: int
) -> float:
    """Maximise over the top bit, relative to flipping nothing. A tie flips, to cross plateaus."""
    half = 1 << found
    kept, flipped, origin = buckets.table[:half], buckets.table[half:], buckets.table[0]
    message, decisions = buckets.messages[offset:], buckets.decisions[decided:]
    for cell in range(half):
        message[cell] = (flipped[cell] if flipped[cell] > kept[cell] else kept[cell]) - origin
        decisions[cell] = flipped[cell] >= kept[cell]
    open_factor(factors, MESSAGE, offset, 0, 0.0)
    for bit in range(found):
        add_entry(factors, buckets.scope[bit], 1 << bit)
    return float(message[0])
