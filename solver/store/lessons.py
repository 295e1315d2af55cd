"""Models from an instance so easy that hBOA's first population solves it, and builds none."""

from dataclasses import replace

from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.search.result import Result
from solver.search.run import solve
from solver.search.settings import Settings

# The paper's hBOA leans more on its models: (population a variable, hill climbing), in turn.
_ATTEMPTS = ((2, True), (8, True), (16, False))
_MAX_POPULATION = 4096
# Instances this easy need few; a run that needs more has lost its way.
_GENERATIONS = 40


def solve_with_models(problem: AnyProblem, settings: Settings, progress: Progress) -> Result | None:
    """A successful run that built models, if one of a few attempts gives one."""
    for factor, climbs in _ATTEMPTS:
        own = replace(
            settings,
            population=min(factor * problem.size, _MAX_POPULATION),
            hill_climbing=climbs and settings.hill_climbing,
            time_limit=None,
            generations=_GENERATIONS,
        )
        result = solve(problem, own, None, progress.silent())
        progress.check()
        if result.reached and result.splits:
            return result
    return None
