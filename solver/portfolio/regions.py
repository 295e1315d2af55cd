"""Large neighbourhood search: a region of the incumbent at a time gets its best values."""

from collections.abc import Sequence

import numpy as np

from solver.experience.kind import Start
from solver.portfolio.arena import START, Arena
from solver.portfolio.recombination import is_sparse
from solver.problems.distances import grow_ball
from solver.problems.landscape import fitness_of, has_only_pairs
from solver.runtime.kernel import kernel
from solver.search.scheduler import Steps

# The most variables in a table of elimination: for one of many regions,
_WIDTH = 8
# and for the one try at the whole problem, which may cost more.
_WHOLE_WIDTH = 12
# In variables. Each region draws one, since no size suits every instance.
_REGION_SIZES = (128, 512, 4096)
# The most variables in one elimination, which keeps a step short.
_MOST_WHOLE = 20_000
# Recombination tells parents apart by the bits of a byte.
_MOST_PARENTS = 8
# A step's nanoseconds, and for each variable, so that offering its solution is a small part of it.
_STEP_WORK = 1e6
_STEP_WORK_A_VARIABLE = 50
# Around changes, each region is this many times as large as the last.
_WIDENING = 8
# Holding the variables furthest from any change cuts rings, which halves the width.
_MOST_REPAIRED = 0.94


def search(arena: Arena) -> Steps:
    """It ends at once if the whole problem is narrow enough to be one region."""
    if not is_sparse(arena.graph):
        return
    recombiner, size = arena.recombiner, arena.problem.size
    random, solution = np.random.default_rng(arena.seed), arena.best_solution.copy()
    # Annealing reduces and recombines a narrow objective of pairs, and most others are wide.
    if size <= _MOST_WHOLE and not has_only_pairs(arena.land):
        move = recombiner.optimise(solution, np.arange(size), _WHOLE_WIDTH)
        yield _offered(arena, solution)
        if move.is_exact:
            return
    known = arena.best_solution
    while True:
        if known is not arena.best_solution:
            solution = arena.best_solution.copy()
        while recombiner.work < max(_STEP_WORK, _STEP_WORK_A_VARIABLE * size):
            centre = random.integers(size, size=1)
            recombiner.optimise(
                solution, _ball(arena, centre, random.choice(_REGION_SIZES)), _WIDTH
            )
            arena.count(1)
        work, known = _offered(arena, solution), arena.best_solution
        yield work


def repair(arena: Arena, starts: Sequence[Start]) -> Steps:
    """Re-optimise ever wider regions around the variables whose terms have changed since a start.

    The first start has changed least. The others may hold parts that are right again.
    """
    solution, changed = starts[0]
    assert changed is not None
    arena.offer_summed(solution, fitness_of(arena.land, solution), START)
    yield 0
    if not is_sparse(arena.graph):
        return
    centres = np.flatnonzero(changed)
    most, size = _MOST_REPAIRED * len(changed), float(len(centres))
    while 0 < size < most:
        size, solution = min(size * _WIDENING, most), arena.best_solution.copy()
        for part in np.array_split(centres, 1 + int(size) // _MOST_WHOLE):
            region = _ball(arena, part, int(size * len(part) / len(centres)))
            arena.recombiner.optimise(solution, region, _WIDTH)
            yield _offered(arena, solution)
    others = [start.solution for start in starts[1:_MOST_PARENTS]]
    yield _offered(arena, arena.recombiner.child([arena.best_solution, *others]))


def _offered(arena: Arena, solution: np.ndarray) -> float:
    arena.count(1)
    arena.offer_summed(solution, arena.recombiner.fitness(solution))
    return arena.recombiner.take_work()


def _ball(arena: Arena, centres: np.ndarray, size: int) -> np.ndarray:
    return _grown(arena.graph.starts, arena.graph.neighbours, centres, int(size))


@kernel
def _grown(
    starts: np.ndarray, neighbours: np.ndarray, centres: np.ndarray, size: int
) -> np.ndarray:
    ball, marked = np.empty(len(starts), np.int32), np.zeros(len(starts), np.uint8)
    for index in range(len(centres)):
        ball[index] = centres[index]
    return ball[: grow_ball(starts, neighbours, ball, len(centres), size, marked)]
