"""Minimising a function: a run of the solver, in which the advisor's rules choose the methods."""

import math
from collections.abc import Callable
from dataclasses import replace

from fca.advisor.optimisers.automatic.steering import shipped_rules
from solver.problems.problem import BlackBox
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.algorithms import DEFAULT_ALGORITHM
from solver.search.optimiser import Optimiser
from solver.search.real_methods import OPTIMISERS, runnable
from solver.search.result import Point, Result, Stage
from solver.search.run import solve
from solver.search.settings import Settings
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace

AUTO = "auto"


def minimise(
    objective: BlackBox,
    algorithm: str = AUTO,
    budget: int | None = None,
    target: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    watch: Callable[[int, float], None] | None = None,
    *,
    workspace: Workspace | None = None,
    workers: int = 1,
    noisy: bool = False,
    announce: Callable[[Stage], None] | None = None,
) -> Result:
    """Minimise a function in at most `budget` calls, or until it is at most `target`.

    By default rules choose the optimiser, change it as the run goes, and say why in `stages`.
    `workers` calls run at once. A `workspace` stores every call and the run, and the same
    settings then resume it, unless the function is `noisy`. `watch(evaluations, best)` is
    told of each improvement, and `announce(stage)` of each choice.

        valley = Objective.within(lambda x: (x[0] - 1) ** 2 + 100 * (x[1] - x[0] ** 2) ** 2, 2)
        result = minimise(valley, budget=500)
        print(result.best, result.point, *result.stages)
    """
    is_auto = algorithm.casefold() == AUTO
    if not (name := DEFAULT_ALGORITHM if is_auto else runnable(algorithm)):
        choices = ", ".join([AUTO, *OPTIMISERS])
        raise InputError(f"{algorithm!r} cannot be run from here; choose {choices}")
    settings = Settings(algorithm=name, seed=seed, target=target, max_calls=budget, workers=workers)
    problem = replace(objective, sense="min", noisy=noisy or objective.noisy)
    adviser = shipped_rules() if is_auto else None
    best, announced = math.inf, 0

    def tell(point: Point, optimiser: Optimiser) -> None:
        nonlocal best, announced
        for stage in optimiser.stages[announced:] if announce else ():
            announce(stage)  # type: ignore[misc]
            announced += 1
        if watch and point.best < best:
            watch(point.evaluations, best := point.best)

    if not workspace:
        return solve(problem, settings, None, progress, tell, adviser=adviser)
    return solve_and_record(
        workspace, problem, settings, None, progress, tell, resume="repeat", adviser=adviser
    ).result
