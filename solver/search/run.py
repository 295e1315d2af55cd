"""The loop that runs any optimiser to its end."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from solver.experience.bias import Bias
from solver.hboa.sizing import default_kappa
from solver.problems.problem import AnyProblem, BlackBox
from solver.runtime.clock import work_time
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from solver.search.deadline import Deadline
from solver.search.optimiser import Optimiser, Task
from solver.search.registry import optimiser_for, prepare, warm_up
from solver.search.result import Ending, Point, Result
from solver.search.settings import Settings
from solver.search.trace import Trace

__all__ = ["Watch", "solve", "warm_up"]

Watch = Callable[[Point, Optimiser], None]

# Files print their optima to about ten digits.
_STATED_PRECISION = 1e-9


def solve(
    problem: AnyProblem,
    settings: Settings | None = None,
    bias: Bias | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
) -> Result:
    """Run one search. A cancelled run returns the best solution so far.

    `watch` is called after every generation; its time is not counted as the run's.
    """
    settings = _completed(settings or Settings(), problem, bias)
    progress = progress or Progress()
    prepare(problem, settings, bias)

    started, deadline = work_time(), Deadline(problem, settings.time_limit)
    goal = _goal(problem, settings.target)
    optimiser = optimiser_for(Task(problem, settings, bias, progress, goal, deadline))
    trace = Trace(problem)
    ending: Ending | None = None
    while not ending:
        try:
            optimiser.step()
        except Cancelled:
            # Only a user's function can leave a first step, and then there is no result.
            if trace.last.generation < 0:
                raise
            ending = "time limit" if deadline.has_passed() else "stopped"
            break
        stepped = work_time()
        point = trace.add(optimiser, stepped - started)
        if watch:
            with deadline.held():
                watch(point, optimiser)
            started += work_time() - stepped
        progress.report(problem.name or "Solving", point.cpu_seconds, settings.time_limit)
        ending = _ending(optimiser, point)
    return _result(optimiser, trace, ending, started)


def _completed(settings: Settings, problem: AnyProblem, bias: Bias | None) -> Settings:
    """Check that the parts fit together, and fill in the target and κ."""
    if settings.algorithm != "hboa" and (bias or settings.population or settings.max_distance):
        raise InputError(f"a bias or a population is for hboa, not {settings.algorithm}")
    if bias and (refusal := bias.refusal(problem)):
        name = f"the bias {bias.name!r}" if bias.name else "the bias"
        raise InputError(f"{name} cannot apply: {refusal}", problem.name)
    kappa = (settings.kappa or default_kappa(bias, bool(settings.population))) if bias else None
    target = problem.optimum if settings.target is None else settings.target
    return replace(settings, target=target, kappa=kappa)


def _slack(problem: AnyProblem, value: float) -> float:
    """How far a fitness may fall short of a stated value and still equal it."""
    is_exact = not problem.scale.rounding and value == round(value)
    return 0.0 if is_exact else max(problem.scale.rounding, _STATED_PRECISION * abs(value))


def _goal(problem: AnyProblem, target: float | None) -> float:
    """The fitness of a valid solution that meets the target or cannot be bettered."""
    floor, ceiling, rounding = problem.scale
    wanted = math.inf if target is None else problem.sign * target - _slack(problem, target)
    return max(floor - rounding, min(wanted, ceiling - rounding))


def _ending(optimiser: Optimiser, point: Point) -> Ending | None:
    task = optimiser.task
    _, ceiling, rounding = task.problem.scale
    if optimiser.proved or optimiser.best_fitness >= ceiling - rounding:
        return "proved"
    if optimiser.best_fitness >= task.goal:
        return "target"
    should_stop = task.should_stop()
    if task.progress.cancelled:
        return "stopped"
    if optimiser.finished:
        return "converged"
    if task.settings.generations is not None and point.generation >= task.settings.generations:
        return "generations"
    return "time limit" if should_stop else None


def _result(optimiser: Optimiser, trace: Trace, ending: Ending, started: float) -> Result:
    problem, settings = optimiser.task.problem, optimiser.task.settings
    solution = optimiser.best_solution.astype(np.uint8)
    violations = problem.violations(solution)
    # Sums kept up flip by flip drift, so the value is worked out afresh where that is free.
    is_costly = isinstance(problem, BlackBox)
    value = problem.sign * optimiser.best_fitness if is_costly else problem.evaluate(solution)
    target, optimum = settings.target, problem.optimum
    proved = ending == "proved"
    reached = not violations and (
        proved if target is None else problem.sign * (target - value) <= _slack(problem, target)
    )
    is_stated = optimum is not None and abs(value - optimum) <= _slack(problem, optimum)
    # A population that missed its target learned noise.
    splits = optimiser.splits() if reached or target is None else None
    last = trace.last
    return Result(
        settings=settings,
        solution=solution,
        best=None if violations else value + 0.0,
        violations=violations,
        reached=reached,
        optimal=not violations and (proved or is_stated),
        ending=ending,
        cpu_seconds=work_time() - started,
        evaluations=last.evaluations,
        hc_steps=optimiser.hc_steps,
        generations=last.generation,
        population=last.population,
        trace=trace.array(),
        splits=splits,
    )
