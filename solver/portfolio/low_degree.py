"""Exact reduction of an objective of pairs, by eliminating variables of low degree.

In spins s = 1 − 2x, four times the fitness is Σ w s_i s_j + Σ h s_i and a constant. A spin goes if
one of its terms outweighs the rest, or if it has three (the star-triangle transformation). Trees,
paths and small components vanish whole.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solver.problems.landscape import Landscape, row_numbers, symmetric_rows
from solver.problems.rows import row_sums, starts_of
from solver.runtime.kernel import inline, kernel
from solver.search import costs

# Another round must remove this share of the variables.
_LEAST_YIELD = 0.01


class Ising(NamedTuple):
    starts: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    fields: np.ndarray


class _Round(NamedTuple):
    """The terms of the spins that one round removed. No two of those are neighbours."""

    kept: np.ndarray
    removed: np.ndarray
    terms: Ising


def ising_of(land: Landscape) -> Ising:
    starts, weights = land.coupling_starts, land.coupling_weights
    fields = -2 * land.linear - row_sums(starts, weights)
    # What rounding leaves of terms that cancel would count as a neighbour.
    fields[np.abs(fields) <= 1e-14 * np.abs(land.linear)] = 0
    return Ising(starts, land.coupled, weights, fields)


class Reduction:
    """`land` is what remains, on the variables `kept`; it has the same best fitness."""

    def __init__(self, land: Landscape) -> None:
        self.land, self.kept = land, np.arange(len(land.linear))
        self._rounds: list[_Round] = []

    def reduce(self) -> Iterator[int]:
        """A round a step; yields its work."""
        ising = ising_of(self.land)
        constant = self.land.constant + spin_constant(ising)
        while size := len(ising.fields):
            is_removed = _choose(ising)
            removed, kept = np.flatnonzero(is_removed), np.flatnonzero(~is_removed)
            if len(removed) < _LEAST_YIELD * size:
                break
            self._rounds.append(_Round(kept, removed, _rows(ising, is_removed)))
            self.kept = self.kept[kept]
            first, second, weights, fields, gained = _remove(ising, is_removed)
            rows = _merged(*symmetric_rows(len(kept), first, second, weights, 1.0))
            ising, constant = Ising(*rows, fields), constant + gained / 4
            yield costs.SPIN_ROUND + costs.SPIN_ROUND_ENTRY * (size + len(ising.weights))
        if self._rounds:
            none = np.zeros(len(self.kept) + 1, np.int64)
            self.land = self.land._replace(
                constant=constant - spin_constant(ising),
                linear=-(ising.fields + row_sums(ising.starts, ising.weights)) / 2,
                coupling_starts=ising.starts,
                coupled=ising.neighbours,
                coupling_weights=ising.weights,
                member_starts=none,
                occurrence_starts=none,
            )

    def restored(self, solution: np.ndarray) -> np.ndarray:
        """Each removed variable takes its best value, given those that outlasted it."""
        for kept, removed, terms in reversed(self._rounds):
            fuller = np.zeros(len(kept) + len(removed), np.uint8)
            fuller[kept] = solution
            pulls = terms.weights * (1.0 - 2.0 * fuller[terms.neighbours])
            fuller[removed] = terms.fields + row_sums(terms.starts, pulls) < 0
            solution = fuller
        return solution


def spin_constant(ising: Ising) -> float:
    """What the form in spins adds to a landscape's constant: x = 0 must keep its fitness."""
    return -float(ising.fields.sum() + ising.weights.sum() / 2) / 4


def _rows(ising: Ising, chosen: np.ndarray) -> Ising:
    entries = chosen[row_numbers(ising.starts)]
    starts = starts_of(np.diff(ising.starts)[chosen])
    return Ising(starts, ising.neighbours[entries], ising.weights[entries], ising.fields[chosen])


@inline
def _strongest(ising: Ising, spin: int) -> int:
    """The entry that outweighs a spin's other terms; −1 for its field, or −2 if none does."""
    strongest, most = -1, abs(ising.fields[spin])
    total = most
    for entry in range(ising.starts[spin], ising.starts[spin + 1]):
        total += abs(ising.weights[entry])
        if abs(ising.weights[entry]) > most:
            strongest, most = entry, abs(ising.weights[entry])
    return strongest if 2 * most >= total else -2


@kernel
def _choose(ising: Ising) -> np.ndarray:
    """Greedily, removable spins of which no two are neighbours."""
    size = len(ising.fields)
    is_removed, is_held = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    for spin in range(size):
        first, end = ising.starts[spin], ising.starts[spin + 1]
        is_star = end - first + (ising.fields[spin] != 0) == 3
        if not is_held[spin] and (is_star or _strongest(ising, spin) >= -1):
            is_removed[spin] = True
            for entry in range(first, end):
                is_held[ising.neighbours[entry]] = True
    return is_removed


class _Terms(NamedTuple):
    """Pairs, and the sums of terms with fewer spins. Number −1 stands for a spin fixed at +1."""

    first: np.ndarray
    second: np.ndarray
    weights: np.ndarray
    fields: np.ndarray  # (spins + 1), the last being the constant


@inline
def _add(terms: _Terms, count: int, first: int, second: int, weight: float) -> int:
    if first == second:
        terms.fields[-1] += weight
    elif min(first, second) < 0:
        terms.fields[max(first, second)] += weight
    else:
        terms.first[count], terms.second[count], terms.weights[count] = first, second, weight
        return count + 1
    return count


@kernel
def _remove(
    ising: Ising, is_removed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float]:
    """The pairs, fields and constant that remain, with the spins numbered anew."""
    numbers, remaining, room = np.empty(len(is_removed), np.int32), 0, len(ising.weights) // 2
    for spin in range(len(is_removed)):
        numbers[spin] = remaining
        remaining += not is_removed[spin]
    terms = _Terms(
        np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room), np.zeros(remaining + 1)
    )
    count = 0
    for spin in range(len(is_removed)):
        # A kept spin stands for itself, and a dominated one for its leader times a sign.
        leader, sign = numbers[spin], 1.0
        if is_removed[spin]:
            strongest = _strongest(ising, spin)
            if strongest < -1:
                count = _add_triangle(ising, spin, numbers, terms, count)
                continue
            leader = -1 if strongest < 0 else numbers[ising.neighbours[strongest]]
            pull = ising.fields[spin] if strongest < 0 else ising.weights[strongest]
            sign = -1.0 if pull < 0 else 1.0
        count = _add(terms, count, leader, -1, sign * ising.fields[spin])
        for entry in range(ising.starts[spin], ising.starts[spin + 1]):
            other = ising.neighbours[entry]
            if is_removed[spin] or (other > spin and not is_removed[other]):
                count = _add(terms, count, leader, numbers[other], sign * ising.weights[entry])
    fields = terms.fields
    return terms.first[:count], terms.second[:count], terms.weights[:count], fields[:-1], fields[-1]


@inline
def _add_triangle(ising: Ising, spin: int, numbers: np.ndarray, terms: _Terms, count: int) -> int:
    """|a·u + b·v + c·w| as a constant and three pairs; the field may be the third term."""
    entry = ising.starts[spin]
    u, v = numbers[ising.neighbours[entry]], numbers[ising.neighbours[entry + 1]]
    a, b, c, w = ising.weights[entry], ising.weights[entry + 1], ising.fields[spin], -1
    if not c:
        c, w = ising.weights[entry + 2], numbers[ising.neighbours[entry + 2]]
    agreed, but_u, but_v, but_w = abs(a + b + c), abs(b + c - a), abs(a + c - b), abs(a + b - c)
    terms.fields[-1] += (agreed + but_u + but_v + but_w) / 4
    count = _add(terms, count, u, v, (agreed - but_u - but_v + but_w) / 4)
    count = _add(terms, count, u, w, (agreed - but_u + but_v - but_w) / 4)
    return _add(terms, count, v, w, (agreed + but_u - but_v - but_w) / 4)


@kernel
def _merged(
    starts: np.ndarray, neighbours: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In place, add up the entries of each pair, and drop those that cancel."""
    sums, first, listed = np.zeros(len(starts) - 1), 0, 0
    for spin in range(len(sums)):
        end = starts[spin + 1]
        for entry in range(first, end):
            sums[neighbours[entry]] += weights[entry]
        for entry in range(first, end):
            other = neighbours[entry]
            if sums[other]:
                neighbours[listed], weights[listed], sums[other] = other, sums[other], 0.0
                listed += 1
        starts[spin + 1], first = listed, end
    return starts, neighbours[:listed], weights[:listed]
