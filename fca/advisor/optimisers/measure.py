"""Measuring an optimiser on one BBOB function."""

import sys
from contextlib import redirect_stdout

import numpy as np

from fca.advisor.bbob import bbob_objective
from fca.advisor.objective import described, load_function, split_reference
from fca.advisor.optimisers.catalogue import OPTIMISERS, Strategy
from fca.advisor.optimisers.evaluator import RADIUS, Evaluator
from fca.advisor.optimisers.run import minimise
from fca.advisor.performance.runs import LoggedRun, tabulate
from fca.advisor.performance.table import Cell
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

DECADES = tuple(float(f"1e{power}") for power in range(3, -9, -1))


def measure(
    optimiser: str, function: int, dimension: int, runs: int, budget: int, progress: Progress
) -> list[Cell]:
    """ERTs over the instances 1 to `runs`, each given `budget` evaluations a variable."""
    finished = []
    # Standard output is for results, whatever a user's optimiser prints.
    with redirect_stdout(sys.stderr):
        name, strategy = optimiser_name(optimiser), find_strategy(optimiser)
        for instance in range(1, runs + 1):
            objective = bbob_objective(function, dimension, instance)
            seed = (instance * 100 + function) * 100 + dimension
            outcome = minimise(objective, strategy, budget * dimension, DECADES[-1], seed, progress)
            progress.check()
            spent, errors = np.array(outcome.trace).T
            finished.append(
                LoggedRun(name, function, dimension, spent, errors, outcome.evaluations)
            )
    return list(tabulate(finished, DECADES).cells())


def optimiser_name(optimiser: str) -> str:
    if optimiser in OPTIMISERS:
        return optimiser
    return split_reference(optimiser)[1] or load_function(optimiser).__name__


def find_strategy(optimiser: str) -> Strategy:
    """One of ours by name, or a user's `optimiser(function, lower, upper, budget, seed)`."""
    if optimiser in OPTIMISERS:
        return OPTIMISERS[optimiser].run
    if ".py" not in optimiser.lower():
        raise InputError(
            f"no optimiser {optimiser!r}; give file.py:name or {', '.join(OPTIMISERS)}"
        )
    own = load_function(optimiser)

    def restart_until_finished(evaluator: Evaluator, random: np.random.Generator) -> None:
        while True:
            spent, bound = evaluator.evaluations, np.full(evaluator.dimension, RADIUS)
            try:
                own(evaluator, -bound, bound, evaluator.budget - spent, int(random.integers(2**31)))
            except Exception as error:
                raise InputError(f"failed with {described(error)}", optimiser) from error
            if evaluator.evaluations == spent:
                raise InputError("returned without evaluating the function", optimiser)

    return restart_until_finished
