"""What a run that sizes itself tries at each population size, and what a bias predicts."""

import math

import numpy as np

from solver.experience.bias import Bias

# One word of solutions: a smaller population would be no quicker.
SMALLEST_POPULATION = 64
_LARGEST_POPULATION = 2**17
MOST_BITS = 2**29
_GROWTH_WITH_SIZE = 1.5
_SPLIT_BITS, _SPLIT_BITS_PAPER = 1.0, 13.0
_LARGEST_KAPPA = 10


def largest_population(variables: int) -> int:
    return min(_LARGEST_POPULATION, MOST_BITS // variables)


def predicted_population(bias: Bias, variables: int) -> int:
    """Scale up what the bias's runs needed beyond the smallest size, where easy runs stay."""
    if not bias.populations:
        return SMALLEST_POPULATION
    size, population = np.exp(
        np.average(np.log(list(bias.populations)), axis=0, weights=list(bias.populations.values()))
    )
    excess = max(0.0, population - SMALLEST_POPULATION) * (variables / size) ** _GROWTH_WITH_SIZE
    # Half of it, since starting too large costs more than one doubling.
    words = 1 + round(float(excess) / 2 / SMALLEST_POPULATION)
    return min(words * SMALLEST_POPULATION, largest_population(variables))


def candidate_count(population: int) -> int:
    """How many near variables a tree considers: more as the data can tell more apart."""
    return round(4 * math.cbrt(population))


def replacement_window(population: int, variables: int) -> int:
    return max(5, min(variables, population // 256))


def default_kappa(bias: Bias, is_paper: bool) -> float:
    """The κ at which the bias's own past splits would cost a set number of bits on average.

    The paper's trees may test any variable, and need firm restraint from fitting noise. A
    self-sizing run offers its trees only near variables, and does better with a light hand.
    """
    bits = _SPLIT_BITS_PAPER if is_paper else _SPLIT_BITS
    return round(min(bits / max(bias.surprise, 0.5), _LARGEST_KAPPA), 1) or 0.1
