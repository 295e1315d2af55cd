"""Finding more solutions without a solver: by flips, by joining changes, or by trying all."""

import heapq
import math
from collections.abc import Callable
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from solver.alternatives.mirroring import anchors_of, connected_parts
from solver.alternatives.pool import Pool
from solver.experience.kind import Findings
from solver.problems.explanation import Explanation
from solver.problems.problem import Problem
from solver.problems.terms import Clauses, Tables

ShouldStop = Callable[[], bool]
# Solutions times the terms and rows of each, up to which all are tried; that takes about a second.
_MOST_CELLS = 1e8
_BLOCK_CELLS = 2**20
# How many of the cheapest flips are forced in turn, and how many flips may follow each.
_MOST_KICKS = 300
_MOST_FLIPS_AFTER_A_KICK = 12


class Surroundings:
    """Looks around each listed solution once."""

    def __init__(self, pool: Pool, should_stop: ShouldStop) -> None:
        self._pool, self._should_stop = pool, should_stop
        self._flipped: set[bytes] = set()
        self._joined: set[int] = set()

    def search(self) -> None:
        pool, before = self._pool, None
        while before != (before := [one.fitness for one in pool.listed]):
            if pool.is_complete or self._should_stop():
                return
            if pool.problem.space.is_binary:
                self._flip()
            self._join()

    def kick(self) -> None:
        """Force one flip on the best solution, and let the other variables settle."""
        pool = self._pool
        best = max(pool.listed, key=lambda one: one.fitness).solution
        gains = _gains(pool.problem, best)
        for forced in np.argsort(-gains)[: min(_MOST_KICKS, np.isfinite(gains).sum())].tolist():
            solution, variable = best.copy(), forced
            for _ in range(_MOST_FLIPS_AFTER_A_KICK):
                if self._should_stop():
                    return
                solution[variable] ^= 1
                gains = _gains(pool.problem, solution := pool.problem.completed(solution))
                gains[forced] = -math.inf
                if gains[variable := int(gains.argmax())] <= 0:
                    break
            pool.add(solution)

    def borrow(self, findings: Findings) -> None:
        """From each elite of a search, take one by one the unconnected changes that it makes."""
        pool, problem = self._pool, self._pool.problem
        best, seen = max(pool.listed, key=lambda one: one.fitness).solution, set[bytes]()
        for packed in findings.get("elites", {}).get("solutions", ()):
            differs = pool.turned(np.unpackbits(packed, count=problem.size)) != best
            parts = connected_parts(problem, differs)
            for part in np.unique(parts[differs]).tolist():
                if self._should_stop():
                    return
                if (key := np.flatnonzero(parts == part).tobytes()) not in seen:
                    seen.add(key)
                    changed = best ^ (parts == part)
                    if pool.exceeds(pool.fitness(changed), pool.threshold):
                        pool.add(changed)

    def _flip(self) -> None:
        """Best first, until no flip of a listed solution would be listed."""
        pool, order = self._pool, count()
        waiting: list[tuple[float, int, np.ndarray, int]] = []
        while not self._should_stop():
            for fitness, solution in pool.listed:
                if (key := solution.tobytes()) not in self._flipped and not self._should_stop():
                    self._flipped.add(key)
                    gains = _gains(pool.problem, solution)
                    for at in np.argsort(-gains, kind="stable")[: 2 * pool.count].tolist():
                        heapq.heappush(waiting, (-fitness - gains[at], next(order), solution, at))
            if not (waiting and pool.exceeds(-waiting[0][0], pool.threshold)):
                return
            *_, solution, at = heapq.heappop(waiting)
            pool.add(solution ^ (np.arange(len(solution)) == at))

    def _join(self) -> None:
        """Two changes to the answer that touch different variables can often both be made."""
        pool = self._pool
        (own_fitness, own), *others = pool.listed
        changes = [(one.solution != own)[: pool.problem.shown] & pool.is_discrete for one in others]
        marks = [hash(one.solution.tobytes()) for one in others]
        for a, first in enumerate(others):
            for b, second in enumerate(others[:a]):
                if not pool.exceeds(first.fitness + second.fitness - own_fitness, pool.threshold):
                    break
                if marks[a] + marks[b] not in self._joined and not (changes[a] & changes[b]).any():
                    self._joined.add(marks[a] + marks[b])
                    pool.add(first.solution + second.solution - own)
                if self._should_stop():
                    return


def _gains(problem: Problem, solution: np.ndarray) -> np.ndarray:
    """Of each flip; minus infinity for one that is not allowed."""
    answer = Explanation(problem, solution)
    gains = -answer.flip_costs
    if len(problem.constraints) or problem.clauses.hard.any():
        gains[answer.flip_breaks > 0] = -math.inf
    gains[problem.held_numbers[0]] = -math.inf
    return gains


def try_all(pool: Pool, should_stop: ShouldStop) -> None:
    """Complete the pool by enumeration, if the problem is small enough for that."""
    problem, size = pool.problem, pool.problem.size
    settled = [problem.held_numbers[0], *([] if pool.parts is None else [anchors_of(pool.parts)])]
    free = np.setdiff1d(np.arange(problem.shown), np.concatenate(settled))
    width = size + len(problem.tables.large) + len(problem.clauses) + len(problem.constraints)
    # Floats cannot rank whole values past 2^53.
    if (problem.is_whole and problem.scale.rounding) or len(free) > math.log2(_MOST_CELLS / width):
        return
    fitness_of, total = _rough_fitness(problem), 1 << len(free)
    numbers, fitness = np.zeros(0, int), np.zeros(0)

    def solutions(numbers: np.ndarray) -> np.ndarray:
        bits = np.repeat(pool.own[:, None], len(numbers), axis=1)
        bits[free] = numbers >> np.arange(len(free))[:, None] & 1
        bits[problem.shown :] = _broken(problem.definitions, bits)
        return bits

    for start in range(0, total, step := max(1, _BLOCK_CELLS // width)):
        if should_stop():
            return
        block = np.arange(start, min(start + step, total))
        numbers, fitness = (
            np.append(numbers, block),
            np.append(fitness, fitness_of(solutions(block))),
        )
        best = np.argpartition(-fitness, min(pool.count, len(fitness) - 1))[: pool.count + 1]
        numbers, fitness = numbers[best], fitness[best]
    for solution in solutions(numbers[np.isfinite(fitness)]).T:
        pool.add(solution)
    pool.lower_ceiling(float(fitness.min()) if total > len(fitness) else -math.inf)


def _rough_fitness(problem: Problem) -> Callable[[np.ndarray], np.ndarray]:
    """In floats, for solutions that are columns; minus infinity for one that is not valid."""
    size, clauses, rows = problem.size, problem.clauses, problem.constraints
    terms, large = problem.tables.quadratic(size), problem.tables.large
    pairs = csr_array((terms.weights, (terms.first, terms.second)), (size, size))
    shifts = np.repeat(large.starts[1:], large.orders) - 1 - np.arange(len(large.variables))
    indices = _matrix(large, 1 << shifts, size)
    sums = csr_array((rows.coefficients, rows.variables, rows.starts), (len(rows), size))
    lower, upper = (rows.lower - rows.tolerances)[:, None], (rows.upper + rows.tolerances)[:, None]

    def fitness(bits: np.ndarray) -> np.ndarray:
        broken, activities = _broken(clauses, bits), sums @ bits
        values = problem.constant + terms.constant + (clauses.weights * ~clauses.hard) @ broken
        values += ((pairs @ bits + terms.linear[:, None]) * bits).sum(axis=0)
        values += large.values[large.value_starts[:-1, None] + indices @ bits].sum(axis=0)
        is_outside = ((activities < lower) | (activities > upper)).any(axis=0)
        return np.where(
            is_outside | broken[clauses.hard].any(axis=0), -np.inf, problem.sign * values
        )

    return fitness


def _matrix(terms: Tables | Clauses, entries: np.ndarray, size: int) -> csr_array:
    return csr_array((entries, terms.variables, terms.starts), (len(terms), size))


def _broken(clauses: Clauses, bits: np.ndarray) -> np.ndarray:
    signs = _matrix(clauses, 2 * clauses.wanted.astype(np.int32) - 1, len(bits))
    return np.asarray(signs @ bits == signs.minimum(0).sum(axis=1)[:, None])
