"""Stability: how little a concept depends on its particular objects."""

import math

import numpy as np

from fca.lattice.extents import has_bit
from fca.lattice.lattice import MAX_CONCEPTS, Lattice
from fca.lattice.search import find_steps
from solver.runtime.bits import pack_rows
from solver.runtime.errors import InputError
from solver.runtime.kernel import kernel
from solver.runtime.progress import Progress


def stability(lattice: Lattice, progress: Progress | None = None) -> np.ndarray:
    """For each concept, the share of its extent's subsets that still have exactly its intent.

    This is a Möbius inversion over the whole lattice, one attribute at a time, so an iceberg
    needs the concepts below it too.
    """
    progress = progress or Progress()
    incidence = lattice.context.incidence
    steps = find_steps(incidence, 1, MAX_CONCEPTS, progress)
    if steps is None:
        raise InputError("stability needs the whole lattice, which is too large")
    shares = np.ones(len(steps.supports))
    # The empty subset has every attribute, and no step leads to its concept.
    incomplete = np.bitwise_count(steps.intents).sum(axis=1) < incidence.shape[1]
    shares -= np.ldexp(1.0, -steps.supports)
    slots = steps.starts[:-1].copy()
    earlier = np.zeros((1, incidence.shape[1]), bool)
    for position, attribute in enumerate(steps.order):
        progress.check()
        progress.report("Computing stability", position, len(steps.order))
        arrays = steps.intents, steps.supports, steps.exits, steps.targets
        _subtract_steps(*arrays, slots, position, pack_rows(earlier)[0], shares)
        earlier[0, attribute] = True
    shares += np.where(incomplete, 0, np.ldexp(1.0, -steps.supports))
    result = np.ones(len(lattice))
    concepts = lattice.locate(steps.intents)
    result[concepts[concepts >= 0]] = shares[concepts >= 0]
    return result.clip(0, 1)


@kernel
def _subtract_steps(
    intents: np.ndarray,
    supports: np.ndarray,
    exits: np.ndarray,
    targets: np.ndarray,
    slots: np.ndarray,
    position: int,
    earlier: np.ndarray,
    shares: np.ndarray,
) -> None:
    """One pass of the fast Möbius transform: take out the subsets whose first additional
    attribute is the one at `position`.
    """
    for concept in range(len(shares)):
        if has_bit(exits, concept, position):
            target = targets[slots[concept]]
            slots[concept] += 1
            is_first = True
            for word in range(len(earlier)):
                is_first &= not intents[target, word] & ~intents[concept, word] & earlier[word]
            if is_first:
                shares[concept] -= math.ldexp(shares[target], supports[target] - supports[concept])
