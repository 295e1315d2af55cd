"""Measuring an optimiser on one BBOB function."""

import pkgutil
import runpy
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import Any

import numpy as np

from fca.advisor.bbob import bbob_objective
from fca.advisor.performance.runs import LoggedRun, tabulate
from solver.calling.files import FileFunction, functions_in, is_function_reference
from solver.continuous.evaluator import RADIUS, Evaluator, Finished, Strategy
from solver.experiments.performance import Cell
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.real_methods import OPTIMISERS

OPTIMISER_ARGUMENTS = 5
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
            outcome = Evaluator.direct(objective, budget * dimension, DECADES[-1], progress)
            with suppress(Finished), np.errstate(all="ignore"):
                strategy(outcome, np.random.default_rng(seed))
            progress.check()
            spent, errors = np.array(outcome.trace).T
            finished.append(
                LoggedRun(name, function, dimension, spent, errors, outcome.evaluations)
            )
    return list(tabulate(finished, DECADES).cells())


def optimiser_name(optimiser: str) -> str:
    if optimiser in OPTIMISERS:
        return optimiser
    return own_optimiser(optimiser).name


def own_optimiser(reference: str) -> FileFunction:
    """Where a user's optimiser is; a file with only one needs no name."""
    if not is_function_reference(reference):
        cause = f"no optimiser {reference!r}; give file.py:name or {', '.join(OPTIMISERS)}"
        raise InputError(cause)
    return FileFunction.named(reference, arguments=OPTIMISER_ARGUMENTS)


def find_strategy(optimiser: str) -> Strategy:
    """One of ours by name, or a user's `optimiser(function, lower, upper, budget, seed)`."""
    if optimiser in OPTIMISERS:
        strategy: Strategy = pkgutil.resolve_name(OPTIMISERS[optimiser].run)
        return strategy
    own = _load(own_optimiser(optimiser))

    def restart_until_finished(evaluator: Evaluator, random: np.random.Generator) -> None:
        while True:
            spent, bound = evaluator.evaluations, np.full(evaluator.dimension, RADIUS)
            try:
                own(evaluator, -bound, bound, evaluator.budget - spent, int(random.integers(2**31)))
            except Exception as error:
                raise InputError(f"failed with {_described(error)}", optimiser) from error
            if evaluator.evaluations == spent:
                raise InputError("returned without evaluating the function", optimiser)

    return restart_until_finished


def _load(optimiser: FileFunction) -> Callable[..., Any]:
    """It calls us back, so it runs in the benchmark's worker process and not in a runner's."""
    # As under `python file.py`, the file may import its neighbours.
    if (folder := str(optimiser.file.parent)) not in sys.path:
        sys.path.append(folder)
    try:
        function: Callable[..., Any] | None = runpy.run_path(str(optimiser.file)).get(
            optimiser.name
        )
    except (Exception, SystemExit) as error:
        raise InputError(f"failed with {_described(error)}", optimiser.file) from error
    if not callable(function):
        defined = ", ".join(functions_in(optimiser.file, OPTIMISER_ARGUMENTS)) or "none"
        raise InputError(
            f"has no function {optimiser.name!r}; it defines {defined}", optimiser.file
        )
    return function


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
