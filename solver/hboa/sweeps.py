"""The default hill climber, which moves 64 solutions at once and never downhill.

A sweep flips every variable that loses nothing by it, and so also walks along plateaus. A swing
flips a variable whatever it costs, lets its neighbours respond, and keeps the result where the
whole loses nothing.
"""

from typing import NamedTuple

import numpy as np

from solver.hboa.fields import Fields, sure_gain
from solver.problems.distances import Graph
from solver.problems.landscape import Landscape
from solver.runtime.bits import popcount
from solver.runtime.kernel import inline, kernel
from solver.runtime.vectors import LANES, add_where, exceeds, repeat

# A fixed number, since 64 solutions move together and plateaus never settle.
_SWEEPS = 5
# Passes over a swing's neighbours: the second lets them answer one another.
_RESPONSES = 2
# A swing costs as much as sweeping its neighbours, which does not pay where they are many.
_MOST_NEIGHBOURS = 12


class Swings(NamedTuple):
    """The variables that swing, and every variable's neighbours."""

    variables: np.ndarray
    starts: np.ndarray
    neighbours: np.ndarray


def swings_of(graph: Graph) -> Swings:
    degrees = np.diff(graph.starts)
    return Swings(np.flatnonzero(degrees <= _MOST_NEIGHBOURS), graph.starts, graph.neighbours)


def climb_in_sweeps(swings: Swings) -> float:
    """How many sweeps a whole climb costs as much as."""
    size = len(swings.starts) - 1
    responses = _RESPONSES * min(len(swings.neighbours) / size, _MOST_NEIGHBOURS)
    return _SWEEPS + (1 + responses) * len(swings.variables) / size


@kernel
def climb_by_sweeps(
    land: Landscape,
    fields: Fields,
    swings: Swings,
    columns: np.ndarray,
    first: int,
    end: int,
) -> int:
    """Climb solutions `first`, a multiple of 64, up to `end` in place; return the flips."""
    size = len(land.linear)
    bits, before = np.zeros(size + 1, np.uint64), np.empty(size, np.uint64)
    steps = 0
    for block in range(first // LANES, (end + LANES - 1) // LANES):
        for variable in range(size):
            bits[variable] = columns[variable, block]
        for sweep in range(_SWEEPS):
            steps += _sweep(land, fields, bits)
            # The last sweep tidies up after the swings.
            if sweep == _SWEEPS - 2:
                for variable in swings.variables:
                    neighbours = swings.neighbours[
                        swings.starts[variable] : swings.starts[variable + 1]
                    ]
                    steps += _swing(land, fields, bits, variable, neighbours, before)
        for variable in range(size):
            columns[variable, block] = bits[variable]
    return steps


@inline
def _not_negative(gain: np.ndarray) -> np.uint64:
    return exceeds(gain, repeat(np.int16(-1), LANES))


@inline
def _sweep(land: Landscape, fields: Fields, bits: np.ndarray) -> int:
    steps = 0
    for variable in range(len(land.linear)):
        flipped = _not_negative(sure_gain(land, fields, bits, variable))
        bits[variable] ^= flipped
        steps += popcount(flipped)
    return steps


@inline
def _swing(
    land: Landscape,
    fields: Fields,
    bits: np.ndarray,
    variable: int,
    neighbours: np.ndarray,
    before: np.ndarray,
) -> int:
    balance = sure_gain(land, fields, bits, variable)
    bits[variable] = ~bits[variable]
    for neighbour in neighbours:
        before[neighbour] = bits[neighbour]
    for _ in range(_RESPONSES):
        for neighbour in neighbours:
            gain = sure_gain(land, fields, bits, neighbour)
            flipped = _not_negative(gain)
            bits[neighbour] ^= flipped
            balance = add_where(balance, flipped, gain)
    kept = _not_negative(balance)
    bits[variable] ^= ~kept
    for neighbour in neighbours:
        bits[neighbour] = bits[neighbour] & kept | before[neighbour] & ~kept
    return popcount(kept)
