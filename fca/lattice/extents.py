"""Extents for the depth-first searches: bitsets of objects that list only their non-zero words."""

from typing import NamedTuple

import numpy as np

from solver.runtime.bits import ONE, ZERO, pack_rows, popcount
from solver.runtime.kernel import inline


class Extents(NamedTuple):
    """One extent for each depth of a search."""

    words: np.ndarray  # uint64 (depths, object words)
    places: np.ndarray  # uint32 (depths, object words): which word of the full bitset each is
    lengths: np.ndarray  # int64 (depths,)


def all_objects(objects: int, depths: int) -> Extents:
    """Room for a search whose depth 0 holds every object."""
    full = pack_rows(np.ones((1, objects), bool))[0]
    shape = depths, len(full)
    extents = Extents(np.empty(shape, np.uint64), np.empty(shape, np.uint32), np.zeros(depths, int))
    extents.words[0] = full
    extents.places[0] = np.arange(len(full))
    extents.lengths[0] = len(full)
    return extents


def similar_together(incidence: np.ndarray) -> np.ndarray:
    """An order of the objects in which extents fill few words."""
    if incidence.shape[0] <= 64 or incidence.shape[1] == 0:
        return np.arange(len(incidence))
    octets = np.ascontiguousarray(np.packbits(incidence, axis=1))
    return np.argsort(octets.view(f"S{octets.shape[1]}")[:, 0])


def enlarged(array: np.ndarray, length: int) -> np.ndarray:
    """A longer copy, whose new part is not yet written to and so takes no memory."""
    larger = np.empty((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


@inline
def has_bit(sets: np.ndarray, row: int, bit: int) -> bool:
    return bool(sets[row, bit >> 6] >> np.uint64(bit & 63) & ONE)


@inline
def set_bit(sets: np.ndarray, row: int, bit: int) -> None:
    sets[row, bit >> 6] |= ONE << np.uint64(bit & 63)


@inline
def copy_set(target: np.ndarray, target_row: int, source: np.ndarray, source_row: int) -> None:
    for word in range(target.shape[1]):
        target[target_row, word] = source[source_row, word]


@inline
def narrow(extents: Extents, depth: int, columns: np.ndarray, attribute: int) -> int:
    """Put the objects of `depth` that have the attribute at `depth + 1`, and count them."""
    length = support = 0
    for index in range(extents.lengths[depth]):
        place = extents.places[depth, index]
        word = extents.words[depth, index] & columns[attribute, place]
        extents.words[depth + 1, length] = word
        extents.places[depth + 1, length] = place
        length += word != ZERO
        support += popcount(word)
    extents.lengths[depth + 1] = length
    return support


@inline
def count_having(extents: Extents, depth: int, columns: np.ndarray, attribute: int) -> int:
    support = 0
    for index in range(extents.lengths[depth]):
        support += popcount(
            extents.words[depth, index] & columns[attribute, extents.places[depth, index]]
        )
    return support


@inline
def all_have(extents: Extents, depth: int, columns: np.ndarray, attribute: int) -> bool:
    for index in range(extents.lengths[depth]):
        if extents.words[depth, index] & ~columns[attribute, extents.places[depth, index]]:
            return False
    return True
