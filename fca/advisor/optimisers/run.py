"""Running an optimiser on a function."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fca.advisor.objective import Objective
from fca.advisor.optimisers.catalogue import OPTIMISERS, Strategy, runnable
from fca.advisor.optimisers.evaluator import Evaluator, Finished
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

EVALUATIONS_PER_VARIABLE = 10_000


@dataclass(frozen=True, eq=False)
class Outcome:
    # Where another implementation was asked for, this names ours.
    algorithm: str
    best: float
    point: np.ndarray
    evaluations: int
    # (evaluations, best) at each improvement.
    trace: list[tuple[int, float]]
    reached: bool
    stopped: bool


def minimise(
    objective: Objective,
    algorithm: str | Strategy,
    budget: int | None = None,
    target: float | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    watch: Callable[[int, float], None] | None = None,
) -> Outcome:
    """Search until the budget of evaluations is spent, the target is met or the job is cancelled.

    `watch(evaluations, best)` is called at each improvement.
    """
    if isinstance(algorithm, str):
        name = _own_name(algorithm)
        strategy = OPTIMISERS[name].run
    else:
        name, strategy = algorithm.__name__, algorithm
    if budget is None:
        budget = EVALUATIONS_PER_VARIABLE * objective.dimension
    if budget < 1:
        raise InputError("the budget must be at least one evaluation")
    progress = progress or Progress()
    goal = -math.inf if target is None else target
    evaluator = Evaluator(objective, budget, goal, progress, watch)
    with suppress(Finished), np.errstate(all="ignore"):
        strategy(evaluator, np.random.default_rng(seed))
    if evaluator.fault:
        raise evaluator.fault
    if not evaluator.trace and not progress.cancelled:
        raise InputError(f"the function gave no finite value in {evaluator.evaluations:,} calls")
    reached = evaluator.best <= goal
    found = evaluator.best, evaluator.point, evaluator.evaluations, evaluator.trace
    return Outcome(name, *found, reached, progress.cancelled)


def _own_name(algorithm: str) -> str:
    name = runnable(algorithm)
    if name is None:
        raise InputError(f"{algorithm!r} cannot be run from here; choose {', '.join(OPTIMISERS)}")
    return name
