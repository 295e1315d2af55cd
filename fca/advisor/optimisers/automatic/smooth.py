"""Random smooth functions to learn from, since BBOB roughens nearly all of its own on purpose.

Each is made for a dimension, and is a function of the offset from its minimum, where it is 0.
"""

from collections.abc import Callable

import numpy as np

Shape = Callable[[np.ndarray], float]

_PROFILES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (
    lambda z: z**2,
    lambda z: z**2 + z**4,
    lambda z: np.expm1(z / 3) - z / 3,
    lambda z: np.log1p(z**2),
    lambda z: np.hypot(1, z) - 1,
)


def bowl(dimension: int, random: np.random.Generator) -> Shape:
    """One minimum, with rotated axes of unequal weight."""
    profile, turn = _PROFILES[random.integers(len(_PROFILES))], _rotation(dimension, random)
    weights = np.logspace(0, random.uniform(0, 4), dimension)
    return lambda offset: float(weights @ profile(turn @ offset))


def fit(dimension: int, random: np.random.Generator) -> Shape:
    """Nonlinear least squares, which may have other local minima."""
    response = (np.tanh, np.sin, lambda z: z + z**2, np.exp)[random.integers(4)]
    mixing = random.normal(size=(3 * dimension, dimension)) / np.sqrt(dimension)
    mixing *= random.uniform(0.2, 0.8) * 10 ** random.uniform(-0.5, 0, dimension)
    inputs = random.normal(size=len(mixing))
    measured = response(inputs)
    return lambda offset: float(((response(inputs + mixing @ offset) - measured) ** 2).sum())


def ripples(dimension: int, random: np.random.Generator) -> Shape:
    """A bowl with waves, along the axes or not, under a power that hides whether it is a sum."""
    turn = _rotation(dimension, random) if random.random() < 0.35 else np.eye(dimension)
    frequencies = random.uniform(0.8, 5) * random.uniform(0.7, 1.3, dimension)
    height, power = 10 ** random.uniform(-0.3, 1.3), random.choice([1, 1, 0.7, 1.3])

    def shape(offset: np.ndarray) -> float:
        z = turn @ offset
        return float((z @ z + height * (1 - np.cos(frequencies * z)).sum()) ** power)

    return shape


def _rotation(dimension: int, random: np.random.Generator) -> np.ndarray:
    return np.asarray(np.linalg.qr(random.normal(size=(dimension, dimension))).Q)


SMOOTH_FAMILIES = (bowl, fit, ripples)
