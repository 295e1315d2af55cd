"""Functions to learn from: affine mixtures of BBOB's, and smooth ones."""

import math
from typing import NamedTuple

import numpy as np

from fca.advisor.bbob import coco_problem
from fca.advisor.objective import Objective
from fca.advisor.optimisers.automatic.smooth import SMOOTH_FAMILIES, Shape

# A mixture stays within one family, and variants of one function share a family. So a family
# that is held out leaves no trace in the others.
FAMILIES = (
    (1, 5, 21, 22),
    (2, 10, 11, 16),
    (3, 4, 15, 24),
    (8, 9, 19, 20),
    (6, 14, 17, 18),
    (7, 12, 13, 23),
)
# How many training functions there are of each kind. The shipped turns were measured on these.
MIXTURES = 264
SMOOTH_FUNCTIONS = 90
DIMENSIONS = (2, 3, 5, 5, 10, 3, 5, 10, 2, 5, 10, 3, 20)
# Clear of the instances that benchmarks use.
FIRST_INSTANCE = 1000
# The share of mixtures that are one BBOB function alone.
PURE_SHARE = 0.45
# The share of functions that start near their minimum.
GOOD_START_SHARE = 0.15


class TrainingFunction(NamedTuple):
    objective: Objective
    minimum: float
    family: int


def training_function(number: int) -> TrainingFunction:
    return _mixture(number) if number < MIXTURES else _smooth(number)


def _smooth(number: int) -> TrainingFunction:
    random = np.random.default_rng(number)
    kind, dimension = number % len(SMOOTH_FAMILIES), DIMENSIONS[number % len(DIMENSIONS)]
    shape, optimum = SMOOTH_FAMILIES[kind](dimension, random), random.uniform(-4, 4, dimension)
    scale, minimum = 10 ** random.uniform(-1, 1), random.choice([0, random.uniform(-100, 100)])
    name = f"{SMOOTH_FAMILIES[kind].__name__} {number} in {dimension}-D"
    objective = _boxed(lambda x: minimum + scale * shape(x - optimum), name, optimum, random)
    return TrainingFunction(objective, minimum, len(FAMILIES) + kind)


def _mixture(number: int) -> TrainingFunction:
    """One function, or a weighted geometric mean of two whose minima are moved together."""
    random = np.random.default_rng(number)
    family, dimension = number % len(FAMILIES), DIMENSIONS[number % len(DIMENSIONS)]
    first = number // len(FAMILIES) % len(FAMILIES[family])
    second = (first + random.integers(1, len(FAMILIES[family]))) % len(FAMILIES[family])
    functions = FAMILIES[family][first], FAMILIES[family][second]
    weight = 1.0 if random.random() < PURE_SHARE else round(random.uniform(0.5, 1), 2)
    main, other = (
        coco_problem(function, dimension, FIRST_INSTANCE + number) for function in functions
    )
    optimum = np.array(main.best_parameter())
    shift, minimum, others = other.best_parameter() - optimum, main.best_value(), other.best_value()

    def mixed(x: np.ndarray) -> float:
        errors = max(main(x) - minimum, 0), max(other(x + shift) - others, 1e-12)
        return float(minimum + math.pow(errors[0], weight) * math.pow(errors[1], 1 - weight))

    name = f"{weight:.2f} f{functions[0]} + {1 - weight:.2f} f{functions[1]}"
    name = f"{f'f{functions[0]}' if weight == 1 else name} in {dimension}-D"
    objective = _boxed(main if weight == 1 else mixed, name, optimum, random)
    return TrainingFunction(objective, minimum, family)


def _boxed(
    function: Shape, name: str, optimum: np.ndarray, random: np.random.Generator
) -> Objective:
    """Now and then with a start near the minimum, as a user may know one."""
    start, size = None, len(optimum)
    if random.random() < GOOD_START_SHARE:
        start = (optimum + 10 ** random.uniform(-1, 0) * random.normal(size=size)).clip(-5, 5)
    return Objective.within(function, size, start=start, name=name)
