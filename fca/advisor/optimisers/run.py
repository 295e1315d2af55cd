"""Minimising a function: automatically, or with a named optimiser."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from fca.advisor.calls import FunctionCalls
from fca.advisor.objective import Objective
from fca.advisor.optimisers.automatic.portfolio import RememberingEvaluator
from fca.advisor.optimisers.automatic.steering import steer
from fca.advisor.optimisers.catalogue import OPTIMISERS, Strategy, runnable
from fca.advisor.optimisers.evaluator import Evaluator, Finished
from fca.advisor.optimisers.results import Minimisation, Stage, StoredRun
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from solver.store.workspace import Workspace

AUTO = "auto"
DEFAULT_CALLS_A_VARIABLE = 1000


def minimise(
    objective: Objective,
    algorithm: str | Strategy = AUTO,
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
) -> Minimisation:
    """Minimise a continuous function in at most `budget` calls, or until it is at most `target`.

    By default rules choose the optimiser, change it as the run goes, and say why in `stages`.
    `workers` calls run at once. A `workspace` stores every call and the result, and the same
    settings then resume the run, unless the function is `noisy`. `watch(evaluations, best)` is
    told of each improvement, and `announce(stage)` of each choice.

        valley = Objective.within(lambda x: (x[0] - 1) ** 2 + 100 * (x[1] - x[0] ** 2) ** 2, 2)
        result = minimise(valley, budget=500)
        print(result.best, result.point, *result.stages)
    """
    name = _own_name(algorithm) if isinstance(algorithm, str) else algorithm.__name__
    budget = DEFAULT_CALLS_A_VARIABLE * objective.dimension if budget is None else budget
    if budget < 1:
        raise InputError("the budget must be at least one call")
    if target is not None and math.isnan(target):
        raise InputError("the target must be a number")
    progress, goal = progress or Progress(), -math.inf if target is None else target
    random, stages = np.random.default_rng(seed), []

    def begin(stage: Stage) -> None:
        stages.append(stage)
        if announce:
            announce(stage)

    with FunctionCalls(objective, progress, workspace, workers, seed, noisy) as calls:
        settings = [name, seed, workers]
        stored = workspace and StoredRun(workspace, objective, calls.identity, settings)
        kind = RememberingEvaluator if name == AUTO else Evaluator
        evaluator = kind(objective, calls, budget, goal, progress, watch)
        with suppress(Finished), np.errstate(all="ignore"):
            if isinstance(evaluator, RememberingEvaluator):
                budgets = stored.plan(budget) if stored and not noisy else [budget]
                steer(evaluator, random, budgets, begin)
            else:
                strategy = OPTIMISERS[name].run if isinstance(algorithm, str) else algorithm
                strategy(evaluator, random)
    if not evaluator.trace:
        if progress.cancelled:
            raise Cancelled
        raise evaluator.fault or calls.error(
            f"gave no finite value in {evaluator.evaluations:,} calls"
        )
    result = Minimisation(
        algorithm=name,
        best=evaluator.best,
        point=evaluator.point,
        evaluations=evaluator.evaluations,
        trace=evaluator.trace,
        reached=evaluator.best <= goal,
        stopped=progress.cancelled,
        budget=budget,
        seed=seed,
        variables=objective.variables,
        stages=stages,
        reused=calls.reused,
        failures=calls.failures,
        failure=calls.last_failure.failure if calls.last_failure else None,
        gave_up=evaluator.fault is not None,
    )
    if stored:
        stored.keep(result)
    return result


def _own_name(algorithm: str) -> str:
    name = AUTO if algorithm.casefold() == AUTO else runnable(algorithm)
    if name is None:
        choices = ", ".join([AUTO, *OPTIMISERS])
        raise InputError(f"{algorithm!r} cannot be run from here; choose {choices}")
    return name
