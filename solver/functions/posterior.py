"""Bayesian linear regression on Walsh terms, a call at a time, and Thompson sampling from it."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.blas import dsymv, dsyrk

from solver.functions.archive import point_of, spins_of
from solver.functions.tabu import TermIncidence, tabu_search
from solver.problems.landscape import by_variable, row_numbers
from solver.problems.walsh import Scope, Terms, products
from solver.runtime.random import random_state

_ENSEMBLE = 24
# Updates of the covariance are applied this many at once, since memory limits their speed.
_BLOCK = 32


class Posterior:
    """A Kalman filter on the weights. The first weight is the constant.

    Samples mix an ensemble of deviations that every update carries along, which spares
    factorising the covariance (randomised maximum likelihood).
    """

    def __init__(
        self,
        size: int,
        scopes: Sequence[Scope],
        mean: np.ndarray,
        root: np.ndarray,
        noise: float,
        random: np.random.Generator,
    ) -> None:
        """The covariance is `root @ root.T`, and `noise` is the variance of a call."""
        self._shape = shape = Terms(size, scopes, mean[1:])
        self._mean, self._noise, self._random = mean.copy(), noise, random
        self._covariance = np.asfortranarray(root @ root.T)
        self._pending, self._held = np.zeros((_BLOCK, len(mean))), 0
        self._deviations = (root @ random.standard_normal((root.shape[1], _ENSEMBLE))).T.copy()
        self._least_variance = 1e-10 * float(self._covariance.trace())
        member_starts, entries = by_variable(shape.variables, size)
        member_terms = row_numbers(shape.starts)[entries]
        self._incidence = TermIncidence(shape.starts, shape.variables, member_starts, member_terms)
        self._state = random_state(int(random.integers(2**62)))
        # How many calls told it something new.
        self.rank = 0

    def terms(self) -> Terms:
        return Terms(self._shape.size, self._shape.scopes, self._mean[1:].copy())

    def observe(self, point: int, fitness: float) -> tuple[float, float]:
        """Returns the error of its prediction, and the variance that it expected of that error."""
        signs = np.append(1.0, self._signs(point))
        pending = self._pending[: self._held]
        pull = dsymv(1.0, self._covariance, signs) - (pending @ signs) @ pending
        error, variance = fitness - signs @ self._mean, signs @ pull + self._noise
        if variance <= self._least_variance:
            return error, 0.0
        self.rank += 1
        self._mean += pull * (error / variance)
        self._pending[self._held] = pull / variance**0.5
        self._held = (self._held + 1) % _BLOCK
        if not self._held:
            dsyrk(-1.0, self._pending.T, 1.0, self._covariance, overwrite_c=True)
        noises = self._random.normal(0, self._noise**0.5, _ENSEMBLE)
        self._deviations -= np.outer((self._deviations @ signs + noises) / variance, pull)
        return error, variance

    def doubt(self, point: int) -> float:
        """Roughly the variance of its prediction; 0 where a call would teach it nothing."""
        variance = np.square(self._deviations @ np.append(1.0, self._signs(point))).mean()
        return float(variance) if variance > self._least_variance else 0.0

    def proposal(self, start: int, boldness: float, moves: int) -> int:
        """The best point near `start`, under weights drawn `boldness` deviations from the mean."""
        mix = self._random.standard_normal(_ENSEMBLE) * (boldness / _ENSEMBLE**0.5)
        values = (self._mean + mix @ self._deviations)[1:] * self._signs(start)
        size, flips = self._shape.size, np.zeros(moves, np.int64)
        scratch = np.zeros(size), np.zeros(size, np.int64)
        count = tabu_search(self._incidence, values, *scratch, flips, self._state)
        return start ^ point_of(np.bincount(flips[:count], minlength=size) & 1)

    def _signs(self, point: int) -> np.ndarray:
        return products(spins_of([point], self._shape.size), self._shape.places)[0]
