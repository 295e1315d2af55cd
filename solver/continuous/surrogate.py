"""The `cma` library and its quadratic surrogate. It is slow to import, so import this late."""

import functools
import warnings
from collections.abc import Iterable

import numpy as np
from scipy.linalg import lstsq

from solver.continuous.evaluator import Evaluator

# It warns of a missing matplotlib, and of states that end a run here anyway.
warnings.filterwarnings("ignore", module=r"cma\.")

from cma import CMAEvolutionStrategy  # noqa: E402
from cma.fitness_models import LQModel, SurrogatePopulation  # noqa: E402

__all__ = ["CMAEvolutionStrategy", "Screening"]


class Screening:
    """lq-CMA-ES (Hansen, 2019): call the best of a population until the model ranks them well."""

    def __init__(self, evaluator: Evaluator, known: Iterable[tuple[np.ndarray, float]]) -> None:
        self._evaluator, self.model = evaluator, QuadraticModel()
        self._population = SurrogatePopulation(self._value, self.model)
        self._uncalled: dict[bytes, np.ndarray] = {}
        self._called: dict[bytes, float] = {}
        for position, value in known:
            self.model.add_data_row(position, value)

    def values(self, positions: np.ndarray, mean: np.ndarray) -> np.ndarray:
        """True values if all had to be called, and else the model's."""
        self._uncalled, self._called = {each.tobytes(): each for each in positions}, {}
        spare = self._evaluator.workers - 1
        self._population.settings.min_evals_percent = max(2, 100 * spare / len(positions) + 1e-9)
        self.model.centre_on(mean)
        return np.array(self._population(positions))

    def _value(self, position: np.ndarray) -> float:
        """The library asks for one at a time, so spare workers call those that may come next."""
        if (key := position.tobytes()) not in self._called:
            batch = [self._uncalled.pop(key)]
            if spare := self._evaluator.workers - 1:
                likeliest = sorted(self._uncalled.values(), key=self.model.eval)[:spare]
                batch += [self._uncalled.pop(each.tobytes()) for each in likeliest]
            values = self._evaluator.each(np.array(batch)).tolist()
            self._called.update(zip((each.tobytes() for each in batch), values, strict=True))
        return self._called[key]


class QuadraticModel(LQModel):
    """The library's model with its hot spots vectorised, which halves the cost of a call."""

    _coefficients_count: int

    def add_data_row(self, x: np.ndarray, f: float) -> None:
        if not self.isin(x):
            super().add_data_row(x, f)

    def expand_x(self, x: np.ndarray) -> np.ndarray:
        first, second = _factors(len(x), tuple(self.types))
        padded = np.concatenate([[1], x + self._xoffset])
        return np.asarray(padded[first] * padded[second])

    def eval(self, x: np.ndarray) -> float:
        return float(self.expand_x(x) @ self.coefficients) if self.count else 0.0

    @property
    def coefficients(self) -> np.ndarray:
        if self._coefficients_count < self.count:
            self._coefficients_count = self.count
            rows = self.Y.argsort()[: self.settings.n_for_model_building(self)]
            weights = _weights(self.settings.max_weight, len(rows))
            terms = self.Z[rows] * weights[:, None]
            sizes = np.abs(terms).max(axis=0) + 1e-300
            values = (self.Y[rows] - self.Y[rows[0]]) * weights
            fit = lstsq(terms / sizes, values, check_finite=False, lapack_driver="gelsy")
            self._coefficients = fit[0] / sizes
        return np.asarray(self._coefficients)

    def centre_on(self, position: np.ndarray) -> None:
        """Far from the origin, rounding would swamp the quadratic terms of a small cloud."""
        self._xoffset = -position
        if self.count:
            first, second = _factors(len(position), tuple(self.types))
            padded = np.column_stack([np.ones(self.size), self.X - position])
            self.Z = padded[:, first] * padded[:, second]
            self._coefficients_count = self._xopt_count = -1

    def kendall(self, number: int) -> float:
        """Kendall's rank correlation between the newest values and the model's."""
        true, modelled = self.Y[:number], self.Z[:number] @ self.coefficients
        if len(true) < 3:
            return 0.0
        agreement = np.sign(true[:, None] - true) * np.sign(modelled[:, None] - modelled)
        return float(agreement.sum() / (len(true) * (len(true) - 1)))


@functools.cache
def _weights(largest: float, count: int) -> np.ndarray:
    return np.linspace(largest, 1, count)


@functools.cache
def _factors(dimension: int, types: tuple[str, ...]) -> np.ndarray:
    """For each term in the library's order, its two factors in (1, x1, x2, ...)."""
    pairs = [(0, variable) for variable in range(dimension + 1)]
    if "quadratic" in types:
        pairs += [(variable, variable) for variable in range(1, dimension + 1)]
        if "full" in types:
            pairs += zip(*np.add(np.triu_indices(dimension, 1), 1), strict=True)
    return np.array(pairs).T
