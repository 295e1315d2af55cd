"""Evolution strategies that adapt a covariance matrix, restarted until the search ends."""

import math
from collections import deque

import numpy as np

from fca.advisor.optimisers.evaluator import Evaluator, inside, is_flat

FIRST_STEP = 2.0
SMALLEST_STEP = 1e-12
LARGEST_AXIS_RATIO = 1e7
LARGEST_POPULATION = 4096


def cma_es(evaluator: Evaluator, random: np.random.Generator) -> None:
    """Active CMA-ES (Hansen's tutorial, 2016) that doubles its population at each restart."""
    population = 4 + int(3 * math.log(evaluator.dimension))
    while True:
        strategy = _Strategy(evaluator.start(random), population)
        bests: deque[float] = deque(maxlen=10 + 30 * evaluator.dimension // population)
        patience = 120 + 30 * evaluator.dimension**1.5 / population
        record, idle = math.inf, 0
        while strategy.is_sound() and idle < patience:
            best = strategy.advance(evaluator, random)
            record, idle = (best, 0) if best < record else (record, idle + 1)
            bests.append(best)
            if len(bests) == bests.maxlen and is_flat(list(bests)):
                break
        population = min(2 * population, LARGEST_POPULATION)


class _Strategy:
    """A normal distribution that moves and stretches towards the better of its samples."""

    def __init__(self, mean: np.ndarray, population: int) -> None:
        n = len(mean)
        raw = math.log((population + 1) / 2) - np.log(np.arange(1, population + 1))
        good, bad = np.maximum(raw, 0), np.maximum(-raw, 0)
        self.weights = good / good.sum()
        self.mass = mass = 1 / (self.weights**2).sum()
        self.step_rate = (mass + 2) / (n + mass + 5)
        self.damping = 1 + self.step_rate + 2 * max(0, math.sqrt((mass - 1) / (n + 1)) - 1)
        self.path_rate = (4 + mass / n) / (n + 4 + 2 * mass / n)
        self.rank_one = 2 / ((n + 1.3) ** 2 + mass)
        self.rank_many = min(
            1 - self.rank_one, 2 * (mass - 1.75 + 1 / mass) / ((n + 2) ** 2 + mass)
        )
        unlearning = min(
            1 + self.rank_one / self.rank_many,
            1 + 2 * bad.sum() ** 2 / (bad**2).sum() / (mass + 2),
            (1 - self.rank_one - self.rank_many) / (n * self.rank_many),
        )
        self.bad_weights = unlearning * bad / bad.sum()
        self.keep = 1 - self.rank_one - self.rank_many * (1 - unlearning)
        self.usual_length = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
        self.refresh = max(1, int(0.5 / (n * (self.rank_one + self.rank_many))))
        self.mean, self.step, self.generation = mean, FIRST_STEP, 0
        self.covariance, self.axes, self.scales = np.eye(n), np.eye(n), np.ones(n)
        self.step_path, self.path = np.zeros(n), np.zeros(n)

    def is_sound(self) -> bool:
        shortest, longest = self.scales[0], self.scales[-1]
        return bool(
            SMALLEST_STEP < self.step * longest < 1e4 and longest < LARGEST_AXIS_RATIO * shortest
        )

    def advance(self, evaluator: Evaluator, random: np.random.Generator) -> float:
        """One generation; returns its best value."""
        normals = random.standard_normal((len(self.weights), len(self.mean)))
        moves = (normals * self.scales) @ self.axes.T
        positions = self.mean + self.step * moves
        values = evaluator.each(positions)
        order = self._penalised(values, positions).argsort()
        self._learn(normals[order], moves[order])
        return float(values.min())

    def _penalised(self, values: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Outside the box the function is flat, so a slope is added that leads back in."""
        excess = positions - inside(positions)
        if not excess.any():
            return values
        spread = np.sort(values)[len(values) // 2] - values.min() or 1.0
        variances = self.step**2 * self.covariance.diagonal()
        return values + spread * (excess**2 / variances).mean(axis=1)

    def _learn(self, normals: np.ndarray, moves: np.ndarray) -> None:
        """Both arrays have a row a sample, best first."""
        n = len(self.mean)
        self.generation += 1
        move = self.weights @ moves
        self.mean = self.mean + self.step * move
        whitened = self.axes @ (self.weights @ normals)
        self.step_path = self._faded(self.step_path, whitened, self.step_rate)
        length = math.sqrt(self.step_path @ self.step_path) / self.usual_length
        warmed_up = math.sqrt(1 - (1 - self.step_rate) ** (2 * self.generation))
        steady = length / warmed_up < 1.4 + 2 / (n + 1)
        self.path = self._faded(self.path, move * steady, self.path_rate)
        weights = self.weights - self.bad_weights * n / (normals**2).sum(axis=1)
        self.covariance *= self.keep
        self.covariance += self.rank_one * self.path[:, None] * self.path
        self.covariance += (moves.T * (self.rank_many * weights)) @ moves
        self.step *= math.exp(min(1, self.step_rate / self.damping * (length - 1)))
        if self.generation % self.refresh == 0:
            variances, self.axes = np.linalg.eigh(self.covariance)
            self.scales = np.sqrt(np.maximum(variances, 0))

    def _faded(self, path: np.ndarray, move: np.ndarray, rate: float) -> np.ndarray:
        return (1 - rate) * path + math.sqrt(rate * (2 - rate) * self.mass) * move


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
