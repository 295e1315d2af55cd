"""A Gaussian process with a Matérn 5/2 kernel and a scale for each variable."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

_ROOT_5 = 5**0.5
# The standard deviations of the priors, in natural logarithms: of the scale that all variables
# share, of each one's own about that, and of the noise's share of the variance.
_SHARED_SPREAD = 1.5
_OWN_SPREAD = 1.0
_NOISE_SPREAD = 3.0
_LOG_NOISE_RANGE = (-14.0, 1.0)
_LOG_SCALE_RANGE = (-10.0, 9.0)


class Shape(NamedTuple):
    """What is fitted: the logarithm of each variable's relevance (1 / scale²), and of the noise."""

    log_relevance: np.ndarray
    log_noise: float


def usual_shape(variables: int, is_noisy: bool) -> Shape:
    """With more variables, each matters less (Hvarfner, Hellsten and Nardi, 2024)."""
    return Shape(np.full(variables, np.log(2 / variables)), -2.0 if is_noisy else -7.0)


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.maximum(squares, 0)


def _matern(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The correlation, and its slope along the squared distance."""
    distances = _ROOT_5 * np.sqrt(squares)
    decay = np.exp(-distances)
    linear = (1 + distances) * decay
    return linear + 5 / 3 * squares * decay, -5 / 6 * linear


class Process:
    """Conditioned on some rows. Its mean is a weighted sum of `trends`, whose first is constant."""

    def __init__(self, rows: np.ndarray, owners: np.ndarray, shape: Shape) -> None:
        self.shape, self._owners = shape, owners
        # Centred, or rounding would swamp the distances within a small cloud.
        self._centre, self._stretch = rows.mean(axis=0), np.exp(shape.log_relevance / 2)[owners]
        self._rows = (rows - self._centre) * self._stretch
        matrix, self._slopes = _matern(squared_distances(self._rows, self._rows))
        matrix[np.diag_indices_from(matrix)] += np.exp(shape.log_noise)
        factor = np.linalg.cholesky(matrix)
        self._log_determinant = 2 * np.log(factor.diagonal()).sum()
        self._whitener = lapack.dtrtri(factor, lower=True)[0]

    def observe(self, values: np.ndarray, trends: np.ndarray) -> float:
        """Take these values. Returns minus the log-likelihood, at its best variance and weights."""
        basis, white = self._whitener @ trends, self._whitener @ values
        self.weights = np.linalg.lstsq(basis, white, rcond=1e-8)[0]
        residuals = white - basis @ self.weights
        self.variance = max(float(residuals @ residuals) / len(values), 1e-12)
        self._loads = self._whitener.T @ residuals
        return float(len(values) * np.log(self.variance) + self._log_determinant) / 2

    def predict(self, rows: np.ndarray, trends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation, without the noise."""
        near = self._correlations(rows)
        unexplained = 1 - ((near @ self._whitener.T) ** 2).sum(axis=1)
        deviations = np.sqrt(self.variance * unexplained.clip(min=1e-14))
        return trends @ self.weights + near @ self._loads, deviations

    def mean(self, rows: np.ndarray, trends: np.ndarray | None = None) -> np.ndarray:
        base = self.weights[0] if trends is None else trends @ self.weights
        return np.asarray(base + self._correlations(rows) @ self._loads)

    def slopes(self) -> tuple[np.ndarray, float]:
        """Of what `observe` returned, along each part of the shape."""
        pull = self._whitener.T @ self._whitener - np.outer(
            self._loads, self._loads / self.variance
        )
        weighted, rows = pull * self._slopes, self._rows
        by_column = weighted.sum(axis=1) @ rows**2 - (rows * (weighted @ rows)).sum(axis=0)
        return np.bincount(self._owners, by_column), pull.trace() * np.exp(self.shape.log_noise) / 2

    def _correlations(self, rows: np.ndarray) -> np.ndarray:
        return _matern(squared_distances((rows - self._centre) * self._stretch, self._rows))[0]


def fitted_shape(
    rows: np.ndarray,
    owners: np.ndarray,
    values: np.ndarray,
    trends: np.ndarray,
    start: Shape,
    prior: Shape,
    steps: int,
) -> Shape:
    """Some steps towards the likeliest shape, under log-normal priors round `prior`."""

    def cost(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        process = Process(rows, owners, Shape(numbers[:-1], numbers[-1]))
        misfit, (slopes, noise_slope) = process.observe(values, trends), process.slopes()
        offsets = numbers[:-1] - prior.log_relevance
        shared, noise = offsets.mean(), numbers[-1] - prior.log_noise
        own = offsets - shared
        doubt = own @ own / _OWN_SPREAD**2 + (shared / _SHARED_SPREAD) ** 2
        slopes += own / _OWN_SPREAD**2 + shared / _SHARED_SPREAD**2 / len(own)
        gradient = np.append(slopes, noise_slope + noise / _NOISE_SPREAD**2)
        return misfit + (doubt + (noise / _NOISE_SPREAD) ** 2) / 2, gradient

    bounds = [_LOG_SCALE_RANGE] * len(start.log_relevance) + [_LOG_NOISE_RANGE]
    options = {"maxfun": steps, "maxiter": steps, "maxls": 4, "ftol": 1e-4}
    first = np.append(*start)
    best = minimize(cost, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return Shape(best[:-1], float(best[-1]))
