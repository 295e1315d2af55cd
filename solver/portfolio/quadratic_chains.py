"""Sixteen Metropolis chains at once, one in each SIMD lane, for an objective of pairs.

`spins[v, lane]` is what a flip would add to x_v (+1 or −1). A spin's local field is its own field
plus its neighbours' weighted spins, and a flip gains −spin · local field / 2.
"""

import numpy as np

from solver.portfolio.chains import NOISE, NOISE_LENGTH
from solver.portfolio.lanes import any_greater, doubled, plus_product, times, where_greater
from solver.portfolio.low_degree import Ising, ising_of, spin_constant
from solver.problems.landscape import Landscape, has_only_pairs
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_state, random_word
from solver.runtime.vectors import load, repeat, store
from solver.search import costs

WIDTH = 16
# Up to this many neighbours, updating them all costs less than a mispredicted branch.
_FEW_NEIGHBOURS = 6
# Single precision must still resolve the weak couplings.
_MAX_WEIGHT_RATIO = 1e4
# The weights that are enough to judge that by.
_SAMPLED_WEIGHTS = 2**16
# The chains that each resampling replaces: few, so that the rest stay diverse.
_RESAMPLED = 2
_NOISE = np.resize(-NOISE, NOISE_LENGTH + WIDTH).astype(np.float32)


def suits_lanes(land: Landscape) -> bool:
    if not has_only_pairs(land) or not land.coupling_weights.any():
        return False
    weights = land.coupling_weights
    stride = 1 + len(weights) // _SAMPLED_WEIGHTS
    sizes = np.abs(np.append(weights[::stride], land.linear[::stride]))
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
        size, entries = len(land.linear), len(land.coupled)
        self._ising = ising = ising_of(land)
        self._constant = land.constant + spin_constant(ising)
        self._state = random_state(seed)
        # A power of two keeps whole weights exact, and any weights within single precision's range.
        self._unit = 2.0 ** np.frexp(max(ising.weights.max(), -ising.weights.min()))[1]
        weights = np.multiply(ising.weights, 1 / self._unit, out=np.empty(entries, np.float32))
        fields = (ising.fields / self._unit).astype(np.float32)
        self._single = ising._replace(weights=weights, fields=fields)
        self._spins, self._local = _aligned(size), _aligned(size)
        # By degree, so that the processor foresees where each loop ends. Neighbours often have
        # consecutive numbers, and each would wait for the other's update.
        numbers = np.arange(size)
        keys = (numbers >> 12 << 24) + 3 * np.diff(ising.starts) + numbers % 3
        self._order = keys.argsort(kind="stable").astype(np.uint32)
        self._fitness, self._records = np.zeros(WIDTH), np.zeros(WIDTH)
        self.sweep_work = costs.sweep_in_lanes(size, entries)
        self.best_fitness = -np.inf
        self.restart(0.0)

    def solutions(self) -> np.ndarray:
        return np.ascontiguousarray((self._spins < 0).T[np.argsort(-self._fitness)]).view(np.uint8)

    def barriers(self) -> np.ndarray:
        return self._unit / 2 * (self._local[:, 0] * self._spins[:, 0]).astype(np.float64)

    def restart(self, hot: float, start: np.ndarray | None = None) -> None:
        if start is None:
            _randomise(self._state, self._spins.ravel())
        else:
            self._spins[:] = 1 - 2 * start[:, None].astype(np.float32)
        self._records[:] = 0
        self._refresh()

    def resample(self) -> None:
        ranking = self._records.argsort()
        for loser, winner in zip(ranking[:_RESAMPLED], ranking[::-1], strict=False):
            for lanes in (self._spins.T, self._local.T, self._fitness):
                lanes[loser] = lanes[winner]
        self._records[:] = 0

    def sweep(self, temperatures: np.ndarray) -> int:
        scaled = (2 / self._unit * temperatures).astype(np.float32)
        _sweep(self._single, self._spins, self._local, self._order, scaled, _NOISE, self._state)
        self._refresh()
        self._records += self._fitness
        lane = self._fitness.argmax()
        self.mean_fitness = self._constant + self._fitness.sum() / WIDTH
        self.best_fitness = self._constant + self._fitness[lane]
        self.best_solution = (self._spins[:, lane] < 0).view(np.uint8)
        return len(temperatures) * self._spins.size

    def _refresh(self) -> None:
        _refresh(self._ising, self._unit, self._spins, self._local, self._fitness)


@kernel
def _randomise(state: np.ndarray, spins: np.ndarray) -> None:
    for start in range(0, len(spins), WIDTH):
        bits = np.int64(random_word(state))
        for lane in range(WIDTH):
            spins[start + lane] = 1 - 2 * (bits >> lane & 1)


@kernel
def _refresh(
    ising: Ising, unit: float, spins: np.ndarray, local: np.ndarray, fitness: np.ndarray
) -> None:
    """In double precision, the local fields, and each lane's fitness less the constant."""
    sums, total = np.empty(WIDTH), repeat(0.0, WIDTH)
    for variable in range(len(spins)):
        field = repeat(ising.fields[variable], WIDTH)
        pulls = field
        for entry in range(ising.starts[variable], ising.starts[variable + 1]):
            other = doubled(load(spins, WIDTH * ising.neighbours[np.uint64(entry)], WIDTH))
            pulls = plus_product(pulls, other, repeat(ising.weights[np.uint64(entry)], WIDTH))
        own = doubled(load(spins, WIDTH * variable, WIDTH))
        total = plus_product(plus_product(total, own, pulls), own, field)
        store(sums, 0, pulls)
        for lane in range(WIDTH):
            local[variable, lane] = sums[lane] * (1 / unit)
    store(fitness, 0, times(total, repeat(1 / 8, WIDTH)))


@kernel
def _sweep(
    ising: Ising,
    spins: np.ndarray,
    local: np.ndarray,
    order: np.ndarray,
    temperatures: np.ndarray,
    noise: np.ndarray,
    state: np.ndarray,
) -> None:
    for temperature in temperatures:
        draw = random_word(state)
        for variable in order:
            draw = draw * np.uint64(6364136223846793005) + np.uint64(1)
            drawn = load(noise, np.int64(draw >> np.uint64(40)) & NOISE_LENGTH - 1, WIDTH)
            _offer(ising, spins, local, variable, times(drawn, repeat(temperature, WIDTH)))


@inline
def _offer(
    ising: Ising, spins: np.ndarray, local: np.ndarray, variable: int, affordable: object
) -> None:
    """Flip a variable in the lanes that can afford its loss."""
    spin = load(spins, WIDTH * variable, WIDTH)
    loss = times(spin, load(local, WIDTH * variable, WIDTH))
    first, end = ising.starts[variable], ising.starts[np.uint64(variable + 1)]
    if end - first <= _FEW_NEIGHBOURS or any_greater(affordable, loss):
        turned, twice_back = where_greater(affordable, loss, spin), repeat(np.float32(-2), WIDTH)
        store(spins, WIDTH * variable, plus_product(spin, turned, twice_back))
        change = times(turned, twice_back)
        for entry in range(np.uint64(first), np.uint64(end)):
            at, weight = WIDTH * ising.neighbours[entry], repeat(ising.weights[entry], WIDTH)
            store(local, at, plus_product(load(local, at, WIDTH), change, weight))
