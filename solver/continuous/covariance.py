"""CMA-ES from the `cma` library: one run, and the ways of restarting it."""

import math
from collections import deque
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np

from solver.continuous.evaluator import Evaluator, inside, is_flat

FIRST_STEP = 2.0
SMALLEST_STEP = 1e-11
LARGEST_AXIS_RATIO = 1e7
LARGEST_POPULATION = 4096
# The surrogate costs about half a millisecond a call, and more with the sixth power of the
# dimension. Whoever can afford more calls than these has a cheaper function than that.
MOST_SURROGATE_VARIABLES = 20
MOST_SURROGATE_CALLS = 20_000
# Above this, only the diagonal of the covariance matrix is learned.
FULL_MATRIX_DIMENSION = 100


def population_size(dimension: int, doublings: float = 0) -> int:
    usual = 4 + int(3 * math.log(dimension))
    return int(min(usual * 2.0 ** min(doublings, 12), LARGEST_POPULATION))


def ipop(evaluator: Evaluator, random: np.random.Generator, surrogate: bool = False) -> None:
    """Each restart doubles the population (Auger and Hansen, 2005)."""
    for doublings in count():
        evolve(evaluator, random, evaluator.start(random), FIRST_STEP, doublings, surrogate)


def ipop_with_surrogate(evaluator: Evaluator, random: np.random.Generator) -> None:
    ipop(evaluator, random, surrogate=True)


def bipop(evaluator: Evaluator, random: np.random.Generator) -> None:
    """Runs with ever larger populations share the calls with small, local ones (Hansen, 2009)."""
    owed = 0
    for doublings in count():
        before = evaluator.evaluations
        evolve(evaluator, random, evaluator.start(random), FIRST_STEP, doublings)
        owed += (evaluator.evaluations - before) * (doublings > 0)
        while owed > 0:
            before, step = evaluator.evaluations, FIRST_STEP * 100 ** -random.random()
            size = (doublings - 1) * random.random() ** 2
            evolve(evaluator, random, evaluator.start(random), step, size)
            owed -= evaluator.evaluations - before


def evolve(
    evaluator: Evaluator,
    random: np.random.Generator,
    mean: np.ndarray,
    step: float,
    doublings: float,
    surrogate: bool = False,
    known: Iterable[tuple[np.ndarray, float]] = (),
) -> None:
    """One run of active CMA-ES, until it converges or stalls. `known` primes the surrogate."""
    from solver.continuous.surrogate import CMAEvolutionStrategy, Screening

    n, size = evaluator.dimension, population_size(evaluator.dimension, doublings)
    size += -size % evaluator.workers
    options = {
        "popsize": size,
        "CMA_diagonal": n > FULL_MATRIX_DIMENSION,
        # Left alone, it would draw from numpy's global generator, which the function may use.
        "randn": lambda *shape: random.standard_normal(shape),
        "seed": math.nan,
        "CMA_mirrors": 0,
        "verbose": -9,
        # Otherwise a file in the working folder could change these options.
        "signals_filename": "",
    }
    strategy = CMAEvolutionStrategy(mean, step, options)
    surrogate &= n <= MOST_SURROGATE_VARIABLES
    screening = Screening(evaluator, known if surrogate else ())
    stall = _Stall(evaluator, size)
    while _is_sound(strategy):
        asked = strategy.ask()
        positions = inside(np.array(asked))
        if surrogate := surrogate and evaluator.evaluations < MOST_SURROGATE_CALLS:
            values = screening.values(positions, strategy.mean)
        else:
            values = evaluator.each(positions)
        strategy.tell(asked, _penalised(values, asked - positions, strategy.stds).tolist())
        if surrogate and np.isfinite(vertex := screening.model.xopt).all():
            strategy.inject([inside(vertex)])
        if stall.is_over(values):
            return


def _is_sound(strategy: Any) -> bool:
    return bool(
        SMALLEST_STEP < strategy.stds.max() < 1e4
        and strategy.sm.condition_number < LARGEST_AXIS_RATIO**2
    )


def _penalised(values: np.ndarray, excess: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """Outside the box the function is flat, so a slope is added that leads back in."""
    if not excess.any():
        return values
    spread = np.sort(values)[len(values) // 2] - values.min() or abs(values.min()) or 1.0
    return np.asarray(values + spread * ((excess / deviations) ** 2).mean(axis=1))


class _Stall:
    """Tells when a run has converged, stagnates, or is settling above the best value known."""

    def __init__(self, evaluator: Evaluator, population: int) -> None:
        n = evaluator.dimension
        self._evaluator = evaluator
        self._bests: deque[float] = deque(maxlen=10 + 30 * n // population)
        self._patience = 120 + 30 * n**1.5 / population
        self._record, self._idle = math.inf, 0

    def is_over(self, values: np.ndarray) -> bool:
        best = float(values.min())
        self._idle = self._idle + 1 if best >= self._record else 0
        self._record = min(best, self._record)
        self._bests.append(best)
        if len(self._bests) < (self._bests.maxlen or 0):
            return False
        change = max(self._bests) - min(self._bests)
        return (
            self._idle >= self._patience
            or is_flat(list(self._bests))
            or self._evaluator.is_hopeless(self._record, change)
        )
