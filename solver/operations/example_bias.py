"""The first example's pair of runs: hBOA at a fixed population, without a bias and with one."""

from dataclasses import replace

from solver.problems.examples import RECIPES
from solver.problems.generators import generate
from solver.runtime.progress import Progress
from solver.search.settings import Settings
from solver.store.learning import learn_from_runs
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace

# Large enough that runs without a bias reach the optimum too.
POPULATION = 1500
# Twice what a run usually takes, so that a rare miss ends soon.
MOST_GENERATIONS = 60
TEACHERS = 3
# The teachers' optima are not proved, so they stop about halfway there.
TEACHING_GENERATIONS = 12


def example_settings(seed: int) -> Settings:
    return Settings(
        algorithm="hboa", population=POPULATION, generations=MOST_GENERATIONS, seed=seed
    )


def learn_example_bias(workspace: Workspace, name: str, seed: int, progress: Progress) -> None:
    """From runs on other instances of the first example's kind; they and the bias are stored."""
    kind, shown, _, parameters = RECIPES[0]
    settings, runs = replace(example_settings(seed), generations=TEACHING_GENERATIONS), []
    for other in range(shown + 1, shown + 1 + TEACHERS):
        problem = generate(kind, other, prove=False, **parameters)
        runs.append(solve_and_record(workspace, problem, settings, None, progress).id)
        progress.check()
    learn_from_runs(workspace, name, runs)
