"""What a run that sizes itself tries at each population size, and what a bias predicts."""

import math

from solver.experience.bias import Bias

# One word of solutions: a smaller population would be no quicker.
SMALLEST_POPULATION = 64
_LARGEST_POPULATION = 2**17
_MOST_BITS = 2**29
_GROWTH_WITH_SIZE = 1.25
_SPLIT_BITS, _SPLIT_BITS_PAPER = 1.0, 13.0
_LARGEST_KAPPA = 10


def largest_population(variables: int) -> int:
    return min(_LARGEST_POPULATION, _MOST_BITS // variables)


def predicted_population(bias: Bias, variables: int) -> int:
    """Scale up what the bias's runs needed; those that needed no more than the least say little."""
    runs = sum(bias.populations.values())
    logs = sum(
        count * math.log(_scaled(population, variables / size))
        for (size, population), count in bias.populations.items()
    )
    words = round(math.exp(logs / runs) / SMALLEST_POPULATION) if runs else 1
    return min(max(words, 1) * SMALLEST_POPULATION, largest_population(variables))


def _scaled(population: int, ratio: float) -> float:
    growth: float = ratio**_GROWTH_WITH_SIZE
    return (
        population * growth
        if population > SMALLEST_POPULATION
        else population * min(growth, ratio**0.5)
    )


def candidate_count(population: int) -> int:
    """How many near variables a tree considers: more as the data can tell more apart."""
    return round(4 * math.cbrt(population))


def replacement_window(population: int, variables: int) -> int:
    return max(5, min(variables, population // 64))


def hopeless_odds(population: int) -> float:
    """It falls as populations grow, so that a bias never rules a dependency out for good."""
    return (20 / population) ** 2


def default_kappa(bias: Bias, is_paper: bool) -> float:
    """The κ at which the bias's own past splits would cost a set number of bits on average.

    The paper's trees may test any variable, and need firm restraint from fitting noise. A
    self-sizing run offers its trees only near variables, and does better with a light hand.
    """
    bits = _SPLIT_BITS_PAPER if is_paper else _SPLIT_BITS
    return round(min(bits / max(bias.surprise, 0.5), _LARGEST_KAPPA), 1) or 0.1
