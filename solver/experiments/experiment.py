"""Running an experiment: learn from every instance, then compare with and without the bias."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import chain, zip_longest
from typing import Any

from solver.experience.bias import Bias
from solver.experiments.catalogue import load_report, register, saved_results
from solver.experiments.control import best_cutoff
from solver.experiments.plan import Instance, InstanceSet, Plan, Procedure, content_key
from solver.experiments.report import ExperimentReport, comparing_key, learning_key
from solver.experiments.tables import TableCells, exact
from solver.experiments.trials import bisect_instance, compare_instance, learn_instance
from solver.operations.speedups import MEASURES
from solver.problems.problem import AnyProblem, Problem
from solver.runtime.compiling import compile_all
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import Job, Pool, open_pool
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace

# Working out a report after every job would slow a long experiment.
_UPDATE_SECONDS = 0.5


def run_experiment(
    workspace: Workspace,
    plan: Plan,
    progress: Progress | None = None,
    on_update: Callable[[ExperimentReport], None] | None = None,
    *,
    name: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> ExperimentReport:
    """Run a plan, or what is left of it. `on_update` gets the report as it grows."""
    name = register(workspace, plan, name)
    stored = load_report(workspace, name)
    if stored.finished:
        return stored
    results, saved = dict(stored.results), saved_results(workspace, name)
    next_update = 0.0

    def update(key: str, result: Any) -> None:
        nonlocal next_update
        results[key] = result
        if on_update and time.monotonic() >= next_update:
            report = ExperimentReport(name, plan, dict(results))
            # Worked out here, and not on the thread that draws them.
            report.outcomes  # noqa: B018
            on_update(report)
            next_update = time.monotonic() + _UPDATE_SECONDS

    procedure, instances = plan.procedure, plan.instances()
    problems = {
        key: workspace.instances.get(one.stored, one.name)
        for key, one in instances.items()
        if one.stored is not None
    }
    learning: dict[str, Job] = {
        learning_key(one): partial(learn_instance, procedure, one, problems.get(key))
        for key, one in instances.items()
    }
    with _pool(workers, scheduler, progress) as pool:
        results |= run_jobs(learning, saved, pool, progress, update, "Step 1 of 2, learning")
        comparing = _comparing_jobs(plan, problems, results)
        results |= run_jobs(comparing, saved, pool, progress, update, "Step 2 of 2, comparing")
    return ExperimentReport(name, plan, results)


def bisect_problems(
    problems: Sequence[Problem],
    bias: Bias | None = None,
    progress: Progress | None = None,
    *,
    kappa: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **choices: Any,
) -> TableCells:
    """Bisection alone, with a row for each problem; `choices` are fields of `Procedure`."""
    job = partial(bisect_instance, Procedure(**choices))
    jobs: dict[str, Job] = {
        str(number): partial(job, content_key(problem), problem, bias, kappa)
        for number, problem in enumerate(problems)
    }
    with _pool(workers, scheduler, progress) as pool:
        results = run_jobs(jobs, {}, pool, progress, label="Instances").values()
    columns = [*MEASURES, "failure"]
    return [["instance", "target", *columns]] + [
        [problem.name, exact(result.get("target")), *map(result.get, columns)]
        for problem, result in zip(problems, results, strict=True)
    ]


def _pool(workers: int | None, scheduler: str | None, progress: Progress | None) -> Pool:
    """Each of its processes would otherwise compile the same kernels, and show nothing of it."""
    if not scheduler:
        compile_all(progress)
    return open_pool(workers, scheduler)


def _comparing_jobs(
    plan: Plan, problems: Mapping[str, AnyProblem], results: Mapping[str, Any]
) -> dict[str, Job]:
    procedure = plan.procedure

    def jobs(number: int, study: InstanceSet) -> Iterator[tuple[str, Job]]:
        cutoffs = held_out_cutoffs(plan, study, results)
        for instance, bias in held_out_biases(plan, study, results):
            learned: dict[str, Any] = {**results[learning_key(instance)], "bias": None}
            job: Job
            if "failure" in learned or bias is None:
                cause = learned.get("failure", "the other instances gave no model to learn from")
                job = partial(_failure, cause)
            else:
                arguments = instance, problems.get(instance.key), learned, bias, plan.kappas
                job = partial(compare_instance, procedure, *arguments, cutoffs[instance])
            yield comparing_key(number, instance), job

    # Studies take turns, so that every curve fills in and the time left is a fair guess.
    turns = zip_longest(*(jobs(number, study) for number, study in enumerate(plan.studies)))
    return dict(filter(None, chain.from_iterable(turns)))


def held_out_biases(
    plan: Plan, study: InstanceSet, results: Mapping[str, Any]
) -> Iterator[tuple[Instance, Bias | None]]:
    """Each instance of a study, with a bias that neither it nor its fold has informed."""

    def taught_by(instances: Iterable[Instance]) -> Bias | None:
        learned = [results[learning_key(one)] for one in sorted(instances, key=lambda i: i.key)]
        return _merged(Bias.from_dict(one["bias"]) for one in learned if "bias" in one)

    if study.training:
        bias = taught_by(study.training)
        yield from ((instance, bias) for instance in study.instances)
        return
    folds = plan.folds_of(study)
    parts = [taught_by(fold) for fold in folds]
    for number, fold in enumerate(folds):
        bias = _merged(part for other, part in enumerate(parts) if part and other != number)
        yield from ((instance, bias) for instance in fold)


def held_out_cutoffs(
    plan: Plan, study: InstanceSet, results: Mapping[str, Any]
) -> dict[Instance, int | None]:
    """Each instance's control, chosen on the same instances that its bias is learned from."""
    folds = [list(study.instances)] if study.training else plan.folds_of(study)
    places: dict[Instance, int | None] = {}
    for fold in folds:
        training = study.training or set(study.instances).difference(fold)
        places |= dict.fromkeys(fold, best_cutoff(results[learning_key(one)] for one in training))
    return places


def _merged(biases: Iterable[Bias]) -> Bias | None:
    remaining = iter(biases)
    first = next(remaining, None)
    return first and reduce(Bias.merged, remaining, first)


def _failure(cause: str, _progress: Progress) -> dict[str, str]:
    return {"failure": cause}
