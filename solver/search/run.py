"""The loop that runs any optimiser to its end."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import numpy.ma  # `np.unique` would import it within a run's time.

from solver.calling.ledger import Ledger
from solver.experience.bias import Bias
from solver.experience.kind import Findings
from solver.experience.methods import payoffs
from solver.experience.splits import SplitCounts
from solver.problems.holding import conflict_with_holds, folded
from solver.problems.problem import AnyProblem, Problem
from solver.problems.space import Values
from solver.runtime.clock import imported, work_time
from solver.runtime.compiling import watching_compiler
from solver.runtime.errors import InputError
from solver.runtime.files import naming
from solver.runtime.progress import Cancelled, Progress
from solver.search.algorithms import (
    ALGORITHMS,
    DEFAULT_ALGORITHM,
    NEAREST_AS_GOOD,
    ON_FUNCTIONS,
    default_algorithm,
    option_refusal,
)
from solver.search.deadline import Deadline
from solver.search.goal import Goal, claim_for, shortfall
from solver.search.model import network_findings
from solver.search.optimiser import Adviser, Infeasible, Optimiser, Task
from solver.search.parallel import Crew
from solver.search.result import Conflict, Ending, Point, Result, gap_between
from solver.search.settings import Settings
from solver.search.trace import Trace

Watch = Callable[[Point, Optimiser], None]
_NOT_MINIMAL = "The search for a conflict was cut short, so fewer constraints may clash too."
_NOT_REPEATABLE = "Some methods were being compiled and joined late, so this seed will not repeat."


def solve(
    problem: AnyProblem,
    settings: Settings | None = None,
    bias: Bias | None = None,
    progress: Progress | None = None,
    watch: Watch | None = None,
    ledger: Ledger | None = None,
    adviser: Adviser | None = None,
    *,
    is_for_reading: bool = True,
    must_repeat: bool = True,
) -> Result:
    """Run one search. A cancelled run returns the best solution so far.

    Parameters:
        problem: a `Problem`, or a `BlackBox` around your own function.
        settings: the algorithm, seed and limits; the defaults suit any problem.
        bias: experience from earlier runs.
        progress: lets another thread watch, pause or cancel.
        watch: called after every generation; its time is not counted as the run's.
        ledger: for a function, where its calls go; a workspace gives one that stores them.
        adviser: for a function of reals, rules that choose its methods; `fca.minimise` gives ours.
        is_for_reading: False skips naming what clashes, and undoing needless changes under holds.
        must_repeat: False lets other methods search while one is still being compiled.

    Example:
        >>> solve(generate("nk", size=100, k=5), Settings(seed=1)).optimal
        True
    """
    settings = completed(settings or Settings(), problem, bias)
    progress = progress or Progress()
    searched = folded(problem) if isinstance(problem, Problem) else problem
    task = Task(searched, settings, bias, progress, math.inf, ledger=ledger, adviser=adviser)
    # A short limit would be spent on whichever method happened to be ready.
    if not must_repeat and settings.has_default_limit and settings.searches == 1:
        task = replace(task, passed_over=set())
    with watching_compiler(progress):
        result = _search(task, watch, is_for_reading)
    if not problem.held:
        return result
    if is_for_reading and isinstance(problem, Problem) and len(problem.constraints):
        result = _near_the_start(problem, result, progress)
    return _under_holds(problem, result)


def _near_the_start(problem: Problem, result: Result, progress: Progress) -> Result:
    if not result.valid or result.settings.start is None:
        return result
    start = problem.completed(problem.space.point(result.settings.start))
    nearest = imported(NEAREST_AS_GOOD)
    return replace(result, solution=nearest(problem, result.solution, start, progress.should_stop))


def _under_holds(problem: AnyProblem, result: Result) -> Result:
    """Nothing is claimed that could be taken for an optimum of the problem without its holds."""
    is_closed = result.valid and result.ending in ("proved", "tolerance")
    result = replace(result, held=problem.held, optimal=False, claim="held" if is_closed else "")
    if not isinstance(problem, Problem):
        return result
    solution = problem.with_held_values(result.solution)
    violations = problem.violations(solution)
    return replace(
        result,
        solution=solution,
        violations=violations,
        best=None if violations else problem.evaluate(solution) + 0,
        conflict=conflict_with_holds(problem, result.conflict),
    )


def _search(task: Task, watch: Watch | None, is_for_reading: bool) -> Result:
    problem, settings = task.problem, task.settings
    started, deadline = work_time(), Deadline(problem, settings.time_limit)
    algorithm = ALGORITHMS[settings.algorithm]
    is_in_doubt = algorithm.is_exact and settings.target == problem.optimum
    goal = Goal(problem, None if is_in_doubt else settings.target)
    task = replace(task, goal=goal.fitness, deadline=deadline)
    if settings.searches > 1:
        with Crew(task) as crew:
            result = _run(crew, goal, watch, started, is_for_reading)
        return crew.with_all_costs(result)
    if not problem.counts_calls:
        return _run(algorithm.start(task), goal, watch, started, is_for_reading)
    with imported(ON_FUNCTIONS)(task) as optimiser:
        result = _run(optimiser, goal, watch, started)
        return replace(result, calls=optimiser.ledger.summary(), notes=optimiser.ledger.notes)


def _run(
    optimiser: Optimiser,
    goal: Goal,
    watch: Watch | None,
    started: float,
    is_for_reading: bool = False,
) -> Result:
    problem, deadline = optimiser.task.problem, optimiser.task.deadline
    trace = Trace(problem)
    ending: Ending | None = None
    cause = ""
    try:
        while not ending:
            optimiser.step()
            stepped = work_time()
            point = trace.add(optimiser, stepped - started)
            if watch:
                with deadline.held():
                    watch(point, optimiser)
                started += work_time() - stepped
            optimiser.report(point)
            ending = _ending(optimiser, goal, point)
    except Cancelled:
        if trace.last.generation < 0:
            raise
        ending = "time limit" if deadline.has_passed() else optimiser.ending or "stopped"
    except Infeasible as infeasible:
        if ALGORITHMS[optimiser.task.settings.algorithm].is_exact:
            raise
        ending, cause = "infeasible", infeasible.cause
        trace.add(optimiser, work_time() - started)
    if optimiser.close():
        trace.add(optimiser, work_time() - started, is_step=False)
    conflict = (
        optimiser.conflict() if is_for_reading and ending.endswith("infeasible") else Conflict()
    )
    notes = [_NOT_MINIMAL] if conflict.names and not conflict.is_minimal else []
    notes += [_NOT_REPEATABLE] if optimiser.task.passed_over else []
    result = _result(optimiser, trace, ending, started)
    return replace(result, cause=cause, conflict=conflict.names, notes=tuple(notes))


def completed(settings: Settings, problem: AnyProblem, bias: Bias | None) -> Settings:
    """Check that the parts fit together, and fill in the algorithm, the target and κ."""
    options = settings.options + ["bias"] * (bias is not None)
    algorithm = ALGORITHMS[settings.algorithm]
    if algorithm.name == DEFAULT_ALGORITHM:
        algorithm = default_algorithm(problem, options)
    if cause := option_refusal(algorithm, options):
        raise InputError(cause)
    if not algorithm.can_take(problem):
        raise InputError(str(algorithm.refusal(problem)), problem.name)
    if bias and (cause := bias.refusal(problem, algorithm.experience)):
        name = f"the bias {bias.name!r}" if bias.name else "the bias"
        raise InputError(f"{name} cannot apply: {cause}", problem.name)
    settings = replace(settings, start=_plain_start(settings.start, problem))
    if algorithm.calls_a_variable and not settings.max_calls:
        settings = replace(settings, max_calls=algorithm.calls_a_variable * problem.size)
    if settings.max_calls and not problem.counts_calls:
        raise InputError("a number of calls is for a Python function", problem.name)
    if settings.gap is not None and problem.counts_calls:
        raise InputError("a function has no bound, and so no gap to stop at", problem.name)
    if settings.searches > 1 and problem.counts_calls:
        raise InputError("a function is called on several cores by workers", problem.name)
    if algorithm.is_exact:
        settings = replace(settings, searches=1)
    if settings.max_calls and settings.has_default_limit:
        settings = replace(settings, time_limit=None)
    kappa = None
    if bias and "splits" in algorithm.experience and not bias.splits.refusal(problem):
        kappa = settings.kappa or bias.splits.default_kappa(settings.is_paper)
    target = problem.optimum if settings.target is None else settings.target
    return replace(settings, algorithm=algorithm.name, target=target, kappa=kappa)


def _plain_start(start: Values | None, problem: AnyProblem) -> Values | None:
    """The given start, or else that of the variables themselves, as a stored run keeps it."""
    if start is None and not (start := problem.space.start):
        return None
    if isinstance(start, str) and len(start) == problem.size:
        start = start[: problem.shown]
    with naming(problem.name):
        point = problem.space.point(start)
    if isinstance(problem, Problem):
        point = problem.with_held_values(point)
    return problem.space.plain(point)


def _ending(optimiser: Optimiser, goal: Goal, point: Point) -> Ending | None:
    task = optimiser.task
    if optimiser.proved:
        return "proved"
    if ending := goal.ending(optimiser.best_solution, optimiser.best_fitness):
        return ending
    should_stop = task.should_stop()
    if task.progress.cancelled:
        return "stopped"
    if optimiser.finished or optimiser.ending:
        return optimiser.ending or "converged"
    gap, enough = gap_between(point.best, point.bound), task.settings.gap
    if gap is not None and enough is not None and gap <= enough:
        return "gap"
    if task.settings.generations is not None and point.generation >= task.settings.generations:
        return "generations"
    return "time limit" if should_stop else None


def _result(optimiser: Optimiser, trace: Trace, ending: Ending, started: float) -> Result:
    problem, settings = optimiser.task.problem, optimiser.task.settings
    solution = optimiser.best_solution.astype(np.uint8 if problem.space.is_binary else float)
    violations = problem.violations(solution)
    # Sums kept up flip by flip drift, so the value is worked out afresh where that is free.
    is_costly = problem.counts_calls
    value = problem.sign * optimiser.best_fitness if is_costly else problem.evaluate(solution)
    target, proved = settings.target, ending == "proved"
    reached = not violations and (
        ending in ("proved", "tolerance", "gap")
        if target is None
        else shortfall(problem, value, target) <= 0
    )
    claim = "" if violations else claim_for(problem, value, proved)
    if ending == "tolerance" and not claim:
        claim = "tolerance"
    bound = (
        None if math.isnan(trace.last.bound) or ending.endswith("infeasible") else trace.last.bound
    )
    # A population that missed its target learned noise, and one that found nothing valid too.
    splits = optimiser.splits() if reached or (target is None and not violations) else None
    last, points, methods = trace.last, trace.array(), optimiser.contributions()
    # Where a run is closed, proving took its time, and who found what matters little.
    is_closed = ending in ("proved", "tolerance")
    paid = {} if is_closed else payoffs(problem, points, {one.method: one.work for one in methods})
    return Result(
        settings=settings,
        solution=solution,
        space=problem.space,
        bound=value if is_closed else bound,
        methods=methods,
        stages=tuple(optimiser.stages),
        best=None if violations else value + 0,
        violations=violations,
        reached=reached,
        optimal=not violations and (proved or claim == "matches"),
        claim=claim,
        stated_optimum=problem.optimum,
        ending=ending,
        cpu_seconds=work_time() - started,
        evaluations=last.evaluations,
        hc_steps=optimiser.hc_steps,
        generations=last.generation,
        population=last.population,
        trace=points,
        splits=splits,
        findings={**optimiser.findings(), **_networks(optimiser, splits), **paid},
    )


def _networks(optimiser: Optimiser, taught: SplitCounts | None) -> Findings:
    """Networks are kept for inspection also where no bias should learn from them."""
    untaught = None if taught else optimiser.splits()
    return network_findings(optimiser.model(), untaught) if taught or untaught else {}
