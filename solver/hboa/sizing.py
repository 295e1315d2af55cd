"""How large a population to try."""

from solver.experience.bias import Bias
from solver.problems.problem import AnyProblem
from solver.search.settings import MAX_POPULATION

TUNE = {
    "sweeps": 3,
    "every": 3,
    "pat": 14,
    "stall": 0.05,
    "grow": 2,
    "near": 16,
    "weight": 1.3,
    "window": 5,
    "N": 128,
}


def first_population(problem: AnyProblem, bias: Bias | None) -> int:
    return TUNE["N"]


def largest_population(variables: int) -> int:
    return min(MAX_POPULATION // 8, 2**29 // max(variables, 512))


def default_kappa(bias: Bias, fixed_population: bool) -> float:
    return 4.0
