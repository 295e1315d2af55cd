"""What a run that sizes itself tries at each population size, and what a bias predicts."""

import math
from functools import partial

import numpy as np

from solver.experience.split_statistics import SplitStatistics
from solver.problems.problem import AnyProblem

# One word of solutions: a smaller population would be no quicker.
SMALLEST_POPULATION = 64
# In solutions, and in the bits of a whole population, which then takes 64 MiB.
_LARGEST_POPULATION = 2**17
MOST_BITS = 2**29
# The population that a problem needs is taken to grow with this power of its variables.
_GROWTH_WITH_SIZE = 1.5
# Of what a bias predicts, since starting too large costs more than one doubling.
_PREDICTED_SHARE = 0.5
# Candidates for a tree, times the cube root of the population: more data can tell more apart.
_CANDIDATES = 4
# In members. A window costs time for each offspring, so it is narrower than the paper's.
_LEAST_WINDOW = 5
_MEMBERS_A_RIVAL = 256
# Past this, one generation outlasts a usual run.
MAX_VARIABLES = 50_000
# Where every variable is a candidate for every tree, memory grows with their square.
MAX_VARIABLES_ALL_PAIRS = 5_000
# So does ruling out cycles. Past this many variables, a tree tests only earlier ones of an order.
MOST_UNORDERED = 5_000


def refusal(problem: AnyProblem, is_paper: bool = False) -> str | None:
    has_all_pairs = is_paper or problem.counts_calls
    limit = MAX_VARIABLES_ALL_PAIRS if has_all_pairs else MAX_VARIABLES
    how = " as in the paper, at a fixed population or on a Python function" * has_all_pairs
    cause = f"hBOA{how} takes at most {limit:,} variables; try Annealing or Local search"
    return cause if problem.size > limit else None


paper_refusal = partial(refusal, is_paper=True)


def largest_population(variables: int) -> int:
    return min(_LARGEST_POPULATION, MOST_BITS // variables)


def predicted_population(bias: SplitStatistics, variables: int) -> int:
    """Scale up what the bias's runs needed beyond the smallest size, where easy runs stay."""
    if not bias.populations:
        return SMALLEST_POPULATION
    size, population = np.exp(
        np.average(np.log(list(bias.populations)), axis=0, weights=list(bias.populations.values()))
    )
    excess = max(0.0, population - SMALLEST_POPULATION) * (variables / size) ** _GROWTH_WITH_SIZE
    words = 1 + round(_PREDICTED_SHARE * float(excess) / SMALLEST_POPULATION)
    return min(words * SMALLEST_POPULATION, largest_population(variables))


def candidate_count(population: int) -> int:
    return round(_CANDIDATES * math.cbrt(population))


def paper_window(population: int, variables: int) -> int:
    """hBOA's usual window: a twentieth of the population, and at most the variables."""
    return max(1, min(variables, population // 20))


def replacement_window(population: int, variables: int) -> int:
    return max(_LEAST_WINDOW, min(variables, population // _MEMBERS_A_RIVAL))
