"""Sixteen Metropolis chains at once, one in each SIMD lane, for an objective of pairs.

`directions[v, lane]` is what a flip would add to x_v (+1 or −1) and `fields[v, lane]` is the
slope of fitness along x_v, so that their product is the flip's gain.
"""

import numpy as np

from solver.portfolio.chains import NOISE, NOISE_LENGTH, sweeps_in_a_step
from solver.portfolio.lanes import any_greater, bits_of, plus_product, times, where_greater
from solver.problems.landscape import Landscape
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_state, random_word
from solver.runtime.vectors import load, repeat, store

WIDTH = 16
# Up to this many neighbours, updating them all costs less than a mispredicted branch.
_FEW_NEIGHBOURS = 6
# Single precision must still resolve the weak couplings.
_MAX_WEIGHT_RATIO = 1e4
_NOISE = np.resize(NOISE, NOISE_LENGTH + WIDTH).astype(np.float32)


def suits_lanes(land: Landscape) -> bool:
    if len(land.values) or len(land.clause_costs) or not land.coupling_weights.any():
        return False
    sizes = np.abs(np.append(land.coupling_weights, land.linear))
    sizes = sizes[sizes > land.tolerance]
    return bool(len(sizes) and (sizes * _MAX_WEIGHT_RATIO < sizes.max()).mean() < 0.05)


def _aligned(rows: int) -> np.ndarray:
    """Zeros (rows, WIDTH) with each row on one cache line."""
    spare = np.zeros((rows + 1) * WIDTH, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + rows * WIDTH].reshape(rows, WIDTH)


class QuadraticChains:
    width = WIDTH

    def __init__(self, land: Landscape, seed: int) -> None:
        size = len(land.linear)
        self._land = land
        self._state = random_state(seed)
        # A power of two keeps whole weights exact, and any weights within single precision's range.
        self._unit = 2.0 ** np.frexp(np.abs(land.coupling_weights).max())[1]
        self._weights = (land.coupling_weights / self._unit).astype(np.float32)
        self._directions, self._fields = _aligned(size), _aligned(size)
        self._fitness = np.zeros(WIDTH)
        self.sweeps_a_step = sweeps_in_a_step(3 * size + len(land.coupled) // 3)
        self.best_fitness = -np.inf
        self.restart(0.0)

    def solutions(self) -> np.ndarray:
        return (self._directions.T[np.argsort(-self._fitness)] < 0).astype(np.uint8, order="C")

    def barriers(self) -> np.ndarray:
        return -self._unit * (self._fields[:, 0] * self._directions[:, 0]).astype(np.float64)

    def restart(self, hot: float) -> None:
        _randomise(self._state, self._directions.ravel())
        self._refresh()

    def sweep(self, temperatures: np.ndarray) -> int:
        land, scaled = self._land, (temperatures / self._unit).astype(np.float32)
        graph = land.coupling_starts, land.coupled, self._weights
        _sweep(*graph, self._directions, self._fields, scaled, _NOISE, self._state)
        self._refresh()
        lane = self._fitness.argmax()
        self.mean_fitness = land.constant + self._fitness.sum() / WIDTH
        self.best_fitness = land.constant + self._fitness[lane]
        self.best_solution = (self._directions[:, lane] < 0).view(np.uint8)
        return len(temperatures) * self._fields.size

    def _refresh(self) -> None:
        land = self._land
        graph = land.coupling_starts, land.coupled, land.coupling_weights
        _refresh(*graph, land.linear, self._unit, self._directions, self._fields, self._fitness)


@kernel
def _randomise(state: np.ndarray, directions: np.ndarray) -> None:
    for start in range(0, len(directions), WIDTH):
        bits = np.int64(random_word(state))
        for lane in range(WIDTH):
            directions[start + lane] = 1 - 2 * (bits >> lane & 1)


@kernel
def _refresh(
    starts: np.ndarray,
    coupled: np.ndarray,
    weights: np.ndarray,
    linear: np.ndarray,
    unit: float,
    directions: np.ndarray,
    fields: np.ndarray,
    fitness: np.ndarray,
) -> None:
    """Recompute the fields, and each lane's fitness less the constant, in double precision."""
    sums = np.empty(WIDTH)
    fitness.fill(0.0)
    for variable in range(len(linear)):
        pulls = repeat(0.0, WIDTH)
        for entry in range(starts[variable], starts[variable + 1]):
            other = bits_of(load(directions, WIDTH * coupled[entry], WIDTH))
            pulls = plus_product(pulls, other, repeat(weights[entry], WIDTH))
        store(sums, 0, pulls)
        for lane in range(WIDTH):
            fields[variable, lane] = (linear[variable] + sums[lane]) * (1 / unit)
            fitness[lane] += (linear[variable] + sums[lane] / 2) * (directions[variable, lane] < 0)


@kernel
def _sweep(
    starts: np.ndarray,
    coupled: np.ndarray,
    weights: np.ndarray,
    directions: np.ndarray,
    fields: np.ndarray,
    temperatures: np.ndarray,
    noise: np.ndarray,
    state: np.ndarray,
) -> None:
    for temperature in temperatures:
        draw = random_word(state)
        # Neighbours often have consecutive numbers, and each would wait for the other's update.
        for first in range(3):
            for variable in range(first, len(directions), 3):
                draw = draw * np.uint64(6364136223846793005) + np.uint64(1)
                drawn = load(noise, np.int64(draw >> np.uint64(40)) % NOISE_LENGTH, WIDTH)
                thresholds = times(drawn, repeat(temperature, WIDTH))
                _offer(starts, coupled, weights, directions, fields, variable, thresholds)


@inline
def _offer(
    starts: np.ndarray,
    coupled: np.ndarray,
    weights: np.ndarray,
    directions: np.ndarray,
    fields: np.ndarray,
    variable: int,
    thresholds: object,
) -> None:
    """Flip a variable in the lanes where its gain exceeds the threshold."""
    direction = load(directions, WIDTH * variable, WIDTH)
    gains = times(direction, load(fields, WIDTH * variable, WIDTH))
    first, end = starts[np.uint64(variable)], starts[np.uint64(variable + 1)]
    if end - first <= _FEW_NEIGHBOURS or any_greater(gains, thresholds):
        change = where_greater(gains, thresholds, direction)
        turned = plus_product(direction, change, repeat(np.float32(-2), WIDTH))
        store(directions, WIDTH * variable, turned)
        for entry in range(first, end):
            at = WIDTH * coupled[np.uint64(entry)]
            weight = repeat(weights[np.uint64(entry)], WIDTH)
            store(fields, at, plus_product(load(fields, at, WIDTH), change, weight))
