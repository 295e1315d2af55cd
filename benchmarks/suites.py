"""Suites of continuous functions with known minima, for `continuous.py`. It needs `ioh`."""

from collections.abc import Callable
from typing import NamedTuple

import ioh
import numpy as np


class Case(NamedTuple):
    name: str
    function: Callable[[np.ndarray], float]
    lower: np.ndarray
    upper: np.ndarray
    minimum: float


def ackley(x):
    bowl = 20 - 20 * np.exp(-0.2 * np.sqrt((x**2).mean()))
    return bowl + np.e - np.exp(np.cos(2 * np.pi * x).mean())


def alpine(x):
    return np.abs(x * np.sin(x) + 0.1 * x).sum()


def branin(x):
    valley = x[1] - 5.1 / (4 * np.pi**2) * x[0] ** 2 + 5 / np.pi * x[0] - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0]) + 10


def dixon_price(x):
    return (x[0] - 1) ** 2 + (np.arange(2, len(x) + 1) * (2 * x[1:] ** 2 - x[:-1]) ** 2).sum()


def eggholder(x):
    a, b = x[0], x[1] + 47
    return -b * np.sin(np.sqrt(abs(b + a / 2))) - a * np.sin(np.sqrt(abs(a - b)))


def goldstein_price(x):
    a, b = x
    first = (a + b + 1) ** 2 * (19 - 14 * a + 3 * a * a - 14 * b + 6 * a * b + 3 * b * b)
    second = (2 * a - 3 * b) ** 2 * (18 - 32 * a + 12 * a * a + 48 * b - 36 * a * b + 27 * b * b)
    return (1 + first) * (30 + second)


def griewank(x):
    return (x**2).sum() / 4000 - np.cos(x / np.sqrt(np.arange(1, len(x) + 1))).prod() + 1


def michalewicz(x):
    return -(np.sin(x) * np.sin(np.arange(1, len(x) + 1) * x**2 / np.pi) ** 20).sum()


def powell(x):
    a, b, c, d = x.reshape(-1, 4).T
    return ((a + 10 * b) ** 2 + 5 * (c - d) ** 2 + (b - 2 * c) ** 4 + 10 * (a - d) ** 4).sum()


def salomon(x):
    return 1 - np.cos(2 * np.pi * np.linalg.norm(x)) + 0.1 * np.linalg.norm(x)


def shekel(x):
    peaks = np.array([[4, 4, 4, 4], [1, 1, 1, 1], [8, 8, 8, 8], [6, 6, 6, 6], [3, 7, 3, 7]])
    return -(1 / (((x - peaks) ** 2).sum(axis=1) + np.array([0.1, 0.2, 0.2, 0.4, 0.4]))).sum()


def styblinski_tang(x):
    return (x**4 - 16 * x**2 + 5 * x).sum() / 2


def trid(x):
    return ((x - 1) ** 2).sum() - (x[1:] * x[:-1]).sum()


def largest_deviation(x):
    return np.abs(x).max()


# The dimension, the usual bounds, the minimum, and whether the box must be moved off centre.
CLASSIC = {
    ackley: (10, -32.768, 32.768, 0, True),
    alpine: (5, -10, 10, 0, True),
    branin: (2, [-5, 0], [10, 15], 5 / (4 * np.pi), False),
    dixon_price: (6, -10, 10, 0, True),
    eggholder: (2, -512, 512, -959.640662720851, False),
    goldstein_price: (2, -2, 2, 3, False),
    griewank: (5, -600, 600, 0, True),
    michalewicz: (5, 0, np.pi, -4.687658179088148, False),
    powell: (8, -4, 5, 0, True),
    salomon: (3, -100, 100, 0, True),
    shekel: (4, 0, 10, -10.153199679058229, False),
    styblinski_tang: (8, -5, 5, -39.16616570377142 * 8, False),
    trid: (10, -100, 100, -210, True),
    largest_deviation: (6, -100, 100, 0, True),
}


def classic(seed: int) -> list[Case]:
    """A box that is centred on the minimum is moved by up to 30% of its width."""
    random, cases = np.random.default_rng(seed), []
    for function, (n, low, high, minimum, is_moved) in CLASSIC.items():
        lower, upper = np.full(n, low, float), np.full(n, high, float)
        shift = is_moved * random.uniform(-0.3, 0.3, n) * (upper - lower)
        cases.append(Case(function.__name__, function, lower + shift, upper + shift, minimum))
    return cases


def _of_ioh(problems) -> list[Case]:
    return [
        Case(str(number), each, each.bounds.lb, each.bounds.ub, each.optimum.y)
        for number, each in enumerate(problems, 1)
    ]


def cec_2022(_seed: int) -> list[Case]:
    numbers = sorted(ioh.problem.CEC2022.problems)
    return _of_ioh(ioh.problem.CEC2022.create(number, 1, 10) for number in numbers)


def bbob(seed: int) -> list[Case]:
    return _of_ioh(ioh.problem.BBOB.create(number, 50 + seed, 5) for number in range(1, 25))


def many_affine(seed: int) -> list[Case]:
    return _of_ioh(ioh.problem.ManyAffine(100 * seed + number, 5) for number in range(12))


SUITES = {"CEC 2022": cec_2022, "classic": classic, "BBOB": bbob, "ManyAffine": many_affine}
