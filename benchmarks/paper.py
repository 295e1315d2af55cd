"""Where the time of the paper's hBOA goes, and its soft bias beside the best fixed cut-off.

    python benchmarks/paper.py parts EXPERIMENT
    python benchmarks/paper.py cutoff maxsat

`parts` repeats the timed runs of a finished experiment in the workspace, at its first κ.
Seeds from 1000 were not used for tuning.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from statistics import fmean, geometric_mean
from typing import Any
from unittest.mock import patch

import numpy as np

from solver.commands.tables import print_table
from solver.experiments.catalogue import load_report
from solver.experiments.experiment import held_out_biases, run_experiment
from solver.experiments.plan import Plan, generate_instance, stored_studies
from solver.experiments.report import comparing_key, learning_key
from solver.experiments.trials import Bench, Side
from solver.hboa.climbers import AdditiveClimber
from solver.hboa.learning import Learner
from solver.hboa.optimisers import PaperHboa
from solver.operations.speedups import speedup
from solver.problems import families
from solver.problems.problem import Problem
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings
from solver.store.workspace import Workspace

PARTS = {
    "model building": (Learner, "learn"),
    "climbing and evaluating": (AdditiveClimber, "improve"),
    "preparing the prior": (PaperHboa, "_prior"),
}
FIRST_SEED = 1000
# The default solver's time for a target.
TARGET_SECONDS = 0.2


def timed_parts(bench: Bench, side: Side, run: int) -> Counter[str] | None:
    """The seconds and counts of one run, if it succeeds."""
    spent: Any = Counter()
    counts: Counter[str] = Counter()

    def timing(part: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any) -> Any:
            started = time.thread_time()
            answer = method(*arguments)
            spent[part] += time.thread_time() - started
            if isinstance(learner := arguments[0], Learner):
                totals = learner.network.view().totals
                counts.update({"leaves": len(totals), "solutions in leaves": int(totals.sum())})
            return answer

        return timed

    with ExitStack() as stack:
        for part, (owner, name) in PARTS.items():
            stack.enter_context(patch.object(owner, name, timing(part, getattr(owner, name))))
        result = bench.run(f"timing {run}", side)
    spent["the rest"] = result.cpu_seconds - spent.total()
    spent["CPU time"] = result.cpu_seconds
    counts.update({"evaluations": result.evaluations, "climbing steps": result.hc_steps})
    spent.update(counts, population=result.population, generations=result.generations)
    return spent if result.reached else None


def parts(name: str) -> Iterator[list[str]]:
    with Workspace() as workspace:
        report = load_report(workspace, name)
    plan, pairs = report.plan, []
    for instance, bias in held_out_biases(plan, plan.studies[0], report.results):
        trial = report.results[comparing_key(0, instance)]
        target = report.results[learning_key(instance)]["target"]
        problem = generate_instance(instance, prove=False)
        bench = Bench(plan.procedure, instance.key, problem, target, Progress())
        sides = (
            Side(population=round(trial["base"]["population"])),
            Side(bias, plan.kappas[0], population=round(trial["biased"][0]["population"])),
        )
        if not pairs:
            for side in sides:
                bench.run("loading the kernels", side)
        runs = [[timed_parts(bench, side, run) for side in sides] for run in range(plan.runs)]
        pairs.append([list(filter(None, own)) for own in zip(*runs, strict=True)])
    yield ["", "base", "biased", "speedup", "mean of the ratios", "share of the base's time"]
    total = geometric_mean(fmean(run["CPU time"] for run in base) for base, _ in pairs)
    for measure in pairs[0][0][0]:
        base, biased = np.array(
            [[fmean(r[measure] for r in own) for own in two] for two in pairs]
        ).T
        is_time = measure in (*PARTS, "the rest", "CPU time")
        means = geometric_mean(base), geometric_mean(biased)
        shown = (f"{1000 * mean:,.1f} ms" if is_time else f"{mean:,.1f}" for mean in means)
        ratios = str(speedup(list(base), list(biased))), f"{np.mean(base / biased):.2f}"
        yield [measure, *shown, *ratios, f"{means[0] / total:.0%}" * is_time]


def heavy_max_sat(seed: int, size: int) -> Problem:
    """Eight clauses of three literals a variable. One weight in w is above w."""
    random, count = np.random.default_rng(seed), 8 * size
    variables = np.array([random.choice(size, 3, replace=False) for _ in range(count)])
    weights = np.ceil(1 / random.random(count))
    literals = (variables + 1) * random.choice([-1, 1], variables.shape)
    return families.max_sat(size, np.full(count, 3), literals.ravel(), weights)


def levy_glass(seed: int, size: int) -> Problem:
    """All pairs are coupled, with either sign. One coupling in w is stronger than w."""
    random, edges = np.random.default_rng(seed), np.transpose(np.triu_indices(size, 1))
    couplings = random.choice([-1, 1], len(edges)) / random.random(len(edges))
    return families.spin_glass(size, edges, couplings)


FAMILIES = {"maxsat": heavy_max_sat, "levy": levy_glass}


def instances(family: str, size: int, count: int) -> list[Problem]:
    problems = (FAMILIES[family](FIRST_SEED + seed, size) for seed in range(count))
    limit = Settings(time_limit=TARGET_SECONDS)
    return [replace(one, optimum=solve(one, limit).best) for one in problems]


def beside_cutoffs(problems: list[Problem], runs: int) -> list[list[Any]]:
    with Workspace() as workspace:
        studies = stored_studies(workspace, problems)
        plan = Plan(
            studies=studies, categories="strength", kappas=(None,), runs=runs, max_population=2048
        )
        report = run_experiment(workspace, plan, workers=1)
    print(
        report.name, "evaluations over the control:", report.outcomes[0].over_control["evaluations"]
    )
    return report.table()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["parts", "cutoff"])
    parser.add_argument("name", help=f"an experiment, or one of {', '.join(FAMILIES)}")
    parser.add_argument("--size", type=int, default=80)
    parser.add_argument("--instances", type=int, default=18)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    if options.table == "parts":
        print_table(list(parts(options.name)))
        return
    problems = instances(options.name, options.size, options.instances)
    print_table(beside_cutoffs(problems, options.runs))


if __name__ == "__main__":
    main()
