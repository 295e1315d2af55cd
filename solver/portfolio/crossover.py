"""Partition crossover: the better of two solutions in each part where they differ."""

from typing import NamedTuple

import numpy as np

from solver.problems.distances import Graph
from solver.problems.landscape import Landscape, Position, flip, place
from solver.runtime.kernel import inline, inner, kernel


class Scratch(NamedTuple):
    """The interaction graph in compressed rows, and working arrays (variables)."""

    starts: np.ndarray
    neighbours: np.ndarray
    # The variables that may change, and beside each the first move of a tabu walk that may flip it.
    region: np.ndarray
    free_at: np.ndarray
    # The solution to cross the incumbent with; true only within the region.
    found: np.ndarray
    group: np.ndarray
    # All 0 between uses.
    marked: np.ndarray


def new_scratch(graph: Graph) -> Scratch:
    kinds = (np.int32, np.int64, np.uint8, np.int32, np.uint8)
    return Scratch(graph.starts, graph.neighbours, *(np.zeros(graph.size, kind) for kind in kinds))


@kernel
def cross(land: Landscape, position: Position, scratch: Scratch, other: np.ndarray) -> float:
    """Take the parts in which another solution is no worse; return the new fitness."""
    for variable in range(len(other)):
        scratch.region[variable], scratch.found[variable] = variable, other[variable]
    return placed(land, position) + cross_region(land, position, scratch, len(other))


@inner
def placed(land: Landscape, position: Position) -> float:
    """`place`, compiled once for all its callers."""
    return place(land, position)


@inner
def move_to(
    land: Landscape, position: Position, solution: np.ndarray, variables: np.ndarray, count: int
) -> float:
    gain = 0.0
    for variable in variables[:count]:
        if position.solution[variable] != solution[variable]:
            gain += flip(land, position, variable)
    return gain


@inner
def cross_region(land: Landscape, incumbent: Position, scratch: Scratch, count: int) -> float:
    """Partition crossover with `scratch.found`; returns the incumbent's gain.

    The variables that differ fall into groups that share no subfunction, so each group can be
    taken or left by itself.
    """
    found, group, total = scratch.found, scratch.group, 0.0
    for variable in scratch.region[:count]:
        scratch.marked[variable] = found[variable] != incumbent.solution[variable]
    for variable in scratch.region[:count]:
        if scratch.marked[variable]:
            members = _gather_group(scratch, variable)
            gain = move_to(land, incumbent, found, group, members)
            if gain < -land.tolerance:
                for member in group[:members]:
                    found[member] ^= 1
                gain += move_to(land, incumbent, found, group, members)
            total += gain
    return total


@inline
def _gather_group(scratch: Scratch, first: int) -> int:
    """Unmark the marked variables connected to one, list them in `group`, and count them."""
    group, marked = scratch.group, scratch.marked
    group[0], marked[first] = first, 0
    count, visited = 1, 0
    while visited < count:
        for entry in range(scratch.starts[group[visited]], scratch.starts[group[visited] + 1]):
            other = scratch.neighbours[entry]
            if marked[other]:
                marked[other], group[count] = 0, other
                count += 1
        visited += 1
    return count
