"""The paired runs that tell whether a bias helps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from fca.advisor.discrete.bias_rules import BiasRule, bias_rules
from fca.advisor.discrete.choice import make_choice
from solver.experiments.race import RACE_RUNS, RACE_SETTINGS, Contender, run_race
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS
from solver.search.settings import Settings
from solver.store.run_filter import RunFilter
from solver.store.workspace import Workspace

# Of the stored instances, so many are tried at a time: twice what a rule needs.
STORED_INSTANCES = 8


def try_bias(
    workspace: Workspace,
    name: str,
    problems: Sequence[AnyProblem] = (),
    settings: Settings = RACE_SETTINGS,
    progress: Progress | None = None,
    *,
    algorithm: str | None = None,
    kappas: Sequence[float | None] = (None,),
    runs: int = RACE_RUNS,
) -> list[BiasRule]:
    """Store runs with and without a bias, and give its rules as they then stand.

    Args:
        workspace: holds the bias, and takes the runs.
        name: the stored bias.
        problems: by default the newest stored instances of its families that it has not met.
        settings: the target and the time limit of each run.
        progress: takes reports, and can cancel.
        algorithm: by default the one that Auto would give this bias to.
        kappas: the strengths to try; None is the bias's own.
        runs: of each side on each instance.

    Example:
        print(*try_bias(Workspace(), "rings", new_instances, kappas=[1, 3]), sep="\\n")
    """
    bias, progress = workspace.biases.get(name), progress or Progress()
    if algorithm and not ALGORITHMS[algorithm].accepts("bias"):
        raise InputError(f"{algorithm} takes no bias")
    for kappa in kappas:
        replace(settings, kappa=kappa)  # Refuses a bad one before any run.
    heats = defaultdict(list)
    for problem in problems or _unmet_instances(workspace, name):
        own = algorithm or make_choice(problem, workspace, name).algorithm
        if cause := bias.refusal(problem, ALGORITHMS[own].experience):
            raise InputError(f"the bias {name!r} cannot apply: {cause}", problem.name)
        heats[own].append(problem)
    for own, tried in heats.items():
        contenders = [Contender(own), *(Contender(own, name, kappa) for kappa in kappas)]
        run_race(workspace, tried, contenders, settings, progress, runs=runs, workers=1)
        progress.check()
    return bias_rules(workspace, name, progress)


def _unmet_instances(workspace: Workspace, name: str) -> list[AnyProblem]:
    row, runs = workspace.biases.row(name), workspace.runs
    taught = runs.find(RunFilter(ids=workspace.biases.run_ids(row), deleted=None))
    paired = [run for run in runs.contested(-1, by_bias=True) if run.bias == row.name]
    met, bias = {run.instance_id for run in taught + paired}, workspace.biases.load(row)
    found: list[AnyProblem] = []
    for run in runs.find(RunFilter(status="finished")):
        if run.instance_id not in met and run.family in (row.families or [""]):
            met.add(run.instance_id)
            problem = runs.problem(run.id)
            found += [problem] * (not problem.counts_calls and not bias.refusal(problem))
            if len(found) == STORED_INSTANCES:
                break
    if not found:
        raise InputError(f"no stored instance is new to {name!r}; choose files to try it on")
    return found
