"""One Metropolis chain on any additive objective, through its incremental gains."""

from typing import NamedTuple

import numpy as np

from solver.portfolio.chains import NOISE, NOISE_LENGTH
from solver.portfolio.hard_clauses import is_violated, raise_cost, relax, with_hard_cost
from solver.problems.landscape import Landscape, Position, flip, flip_work, new_position, place
from solver.runtime.kernel import inline, kernel
from solver.runtime.random import random_below, random_state
from solver.search import costs

# The sweeps in which a broken hard clause may mend before it gets dearer.
_SWEEPS_A_RAISE = 2
# Once one variable in this many has flipped, it is as quick to look at all hard clauses.
_FEW_FLIPS = 8


class _Best(NamedTuple):
    """The best valid solution, and the flips made since: replaying them is cheaper than a copy."""

    solution: np.ndarray
    fitness: np.ndarray  # (1)
    trail: np.ndarray  # (variables)


class LandscapeChain:
    width = 1

    def __init__(self, land: Landscape, penalty: float, seed: int, goal: float) -> None:
        size = len(land.linear)
        self._true_land, self._land = land, with_hard_cost(land, 0.0)
        self._hard = np.flatnonzero(land.clause_hard)
        self._penalty, self._goal = penalty, goal
        self._random, self._state = np.random.default_rng(seed), random_state(seed)
        self._position = new_position(land)
        self._best = _Best(np.zeros(size, np.uint8), np.full(1, -np.inf), np.zeros(size, np.int32))
        self.sweep_work = size * costs.flip_offer(flip_work(land)) + len(self._hard)
        self.best_fitness = -np.inf
        self.restart(0.0)

    def solutions(self) -> np.ndarray:
        return self._position.solution[None]

    def barriers(self) -> np.ndarray:
        if len(self._hard):
            # Until the first anneal, their working costs are 0.
            self._sweep(self._land, np.zeros(4))
        return -self._position.gains

    def restart(self, hot: float, start: np.ndarray | None = None) -> None:
        solution = self._position.solution
        solution[:] = self._random.integers(2, size=len(solution)) if start is None else start
        relax(self._land, least=min(4 * hot, self._penalty), share=0.5)

    def resample(self) -> None:
        """One solution has no rival."""

    def sweep(self, temperatures: np.ndarray) -> int:
        quench = temperatures == 0
        if not (len(self._hard) and quench.any()):
            return self._sweep(self._land, temperatures)
        # Under the true penalties, a quench repairs whatever is still broken.
        offered = self._sweep(self._land, temperatures[~quench])
        return offered + self._sweep(self._true_land, temperatures[quench])

    def _sweep(self, land: Landscape, temperatures: np.ndarray) -> int:
        position, best = self._position, self._best
        sweeps, fitness = _metropolis(
            land,
            position,
            best,
            self._hard,
            self._penalty,
            temperatures,
            NOISE,
            self._state,
            self._goal,
        )
        broken = self._hard[position.true_counts[self._hard] == 0]
        self.mean_fitness = fitness - (self._penalty - land.clause_costs[broken]).sum()
        if best.fitness[0] > -np.inf:
            self.best_fitness, self.best_solution = best.fitness[0], best.solution
        else:
            self.best_fitness, self.best_solution = self.mean_fitness, position.solution
        return sweeps * len(position.solution)


@kernel
def _metropolis(
    land: Landscape,
    position: Position,
    best: _Best,
    hard: np.ndarray,
    penalty: float,
    temperatures: np.ndarray,
    noise: np.ndarray,
    state: np.ndarray,
    goal: float,
) -> tuple[int, float]:
    """Return the sweeps made, and the last solution's fitness under the working costs."""
    size, fitness = len(position.solution), place(land, position)
    flips, suspect = size + 1, 0
    for sweep, temperature in enumerate(temperatures):
        offset, stride = random_below(state, NOISE_LENGTH), random_below(state, NOISE_LENGTH) | 1
        for variable in range(size):
            drawn = noise[np.uint64(offset + stride * variable) % np.uint64(NOISE_LENGTH)]
            if position.gains[variable] < temperature * drawn:
                continue
            fitness += flip(land, position, variable)
            best.trail[min(flips, size - 1)] = variable
            flips += 1
            if fitness > best.fitness[0] + land.tolerance:
                is_near = len(hard) > 0 and _FEW_FLIPS * flips <= size
                is_valid = is_near and _has_broken_none(land, position, best.trail[:flips])
                suspect = -1 if is_valid else _violated(position, hard, suspect)
                if suspect < 0:
                    _keep(best, position.solution, fitness, flips)
                    flips = 0
        if best.fitness[0] >= goal:
            return sweep + 1, fitness
        if sweep % _SWEEPS_A_RAISE == 0:
            for clause in hard:
                if is_violated(land, position, clause):
                    fitness -= raise_cost(land, position, clause, penalty)
    return len(temperatures), fitness


@inline
def _has_broken_none(land: Landscape, position: Position, flipped: np.ndarray) -> bool:
    """Of the hard clauses of the variables flipped since a valid solution, the latest first."""
    for variable in flipped[::-1]:
        for entry in range(land.occurrence_starts[variable], land.occurrence_starts[variable + 1]):
            if is_violated(land, position, land.occurrence_clauses[entry]):
                return False
    return True


@inline
def _violated(position: Position, hard: np.ndarray, suspect: int) -> int:
    """The place in `hard` of a broken clause, or −1. The last one found is usually still broken."""
    for index in range(max(suspect, 0), len(hard)):
        if position.true_counts[hard[index]] == 0:
            return index
    for index in range(suspect):
        if position.true_counts[hard[index]] == 0:
            return index
    return -1


@inline
def _keep(best: _Best, solution: np.ndarray, fitness: float, flips: int) -> None:
    best.fitness[0] = fitness
    if flips > len(solution):
        for variable in range(len(solution)):
            best.solution[variable] = solution[variable]
    else:
        for index in range(flips):
            best.solution[best.trail[index]] ^= 1
