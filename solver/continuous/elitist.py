"""The (1+1)-CMA-ES, which the `cma` library does not have."""

import math

import numpy as np

from solver.continuous.covariance import FIRST_STEP
from solver.continuous.evaluator import Evaluator, inside

SMALLEST_STEP = 1e-12


def one_plus_one(evaluator: Evaluator, random: np.random.Generator) -> None:
    """(1+1)-CMA-ES with Cholesky updates (Suttorp, Hansen and Igel, 2009)."""
    while True:
        _climb(evaluator, random)


def _climb(evaluator: Evaluator, random: np.random.Generator) -> None:
    n = evaluator.dimension
    wanted_success, damping, path_rate, rate = 2 / 11, 1 + n / 2, 2 / (n + 2), 2 / (n * n + 6)
    position, step, success = evaluator.start(random), FIRST_STEP, wanted_success
    factor, inverse, path = np.eye(n), np.eye(n), np.zeros(n)
    value, idle = evaluator(position), 0
    while idle < 50 + 30 * n and SMALLEST_STEP < step < 1e8:
        move = factor @ random.standard_normal(n)
        candidate = inside(position + step * move)
        tried = evaluator(candidate)
        success += ((tried <= value) - success) / 12
        idle = idle + 1 if tried >= value - 1e-13 * abs(value) else 0
        if tried < value:
            path *= 1 - path_rate
            keep = 1 - rate
            if success < 0.44:
                path += math.sqrt(path_rate * (2 - path_rate)) * move
            else:
                keep += rate * path_rate * (2 - path_rate)
            _stretch(factor, inverse, path, keep, rate)
        if tried <= value:
            position, value = candidate, tried
        step *= math.exp((success - wanted_success) / (damping * (1 - wanted_success)))


def _stretch(
    factor: np.ndarray, inverse: np.ndarray, path: np.ndarray, keep: float, rate: float
) -> None:
    """Update a factor of C, and its inverse, to those of keep * C + rate * path path'."""
    whitened = inverse @ path
    length = whitened @ whitened
    if length > 0:
        root = math.sqrt(1 + rate / keep * length)
        factor += (root - 1) / length * path[:, None] * whitened
        inverse -= (1 - 1 / root) / length * whitened[:, None] * (whitened @ inverse)
        factor *= math.sqrt(keep)
        inverse /= math.sqrt(keep)
