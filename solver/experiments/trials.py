"""The jobs of an experiment, each on one instance. They run on any worker, without a workspace."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from solver.experience.bias import Bias, Experience, learn_bias
from solver.experience.categories import Scheme
from solver.experiments.bisection import bisect
from solver.experiments.plan import Instance, Procedure, generate_instance
from solver.experiments.seeds import derived_seed
from solver.operations.speedups import MEASURES
from solver.operations.targets import Target, best_known, solve_within
from solver.problems.distances import distances_between, interaction_graph
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.search.result import Result
from solver.search.settings import Settings

# Fresh runs at a bisected population sometimes fail; this many times `runs` may be tried.
_FRESH_ATTEMPTS = 3
_NO_TARGET = "no solver found a valid solution to aim for"


@dataclass(frozen=True)
class Bench:
    """Runs of hBOA on one instance, to one target."""

    procedure: Procedure
    key: str
    problem: AnyProblem
    target: float
    progress: Progress

    def run(
        self, purpose: str, population: int | None, bias: Bias | None, kappa: float | None
    ) -> Result:
        settings = Settings(
            algorithm="hboa",
            seed=derived_seed(self.procedure.seed, self.key, purpose),
            target=self.target,
            time_limit=None,
            population=population,
            hill_climbing=self.procedure.hill_climbing,
            kappa=kappa,
            pruning=self.procedure.pruning,
        )
        budget = None if population else self.procedure.max_evaluations
        return solve_within(self.problem, settings, bias, self.progress, budget)

    def smallest_population(
        self, bias: Bias | None = None, kappa: float | None = None
    ) -> tuple[int, list[Result]] | None:
        def attempt(population: int, run: int) -> Result:
            return self.run(f"bisection {population} {run}", population, bias, kappa)

        # Both sides start alike, since the start has a slight pull on where bisection ends.
        guess = 2 * self.problem.size
        return bisect(attempt, self.procedure.runs, guess, self.procedure.max_population)


def learn_instance(
    procedure: Procedure, instance: Instance, problem: AnyProblem | None, progress: Progress
) -> dict[str, Any]:
    """Without bias: an instance's target, its population, and what its models teach."""
    problem = problem or generate_instance(instance, progress=progress)
    target, optimal = find_target(problem, procedure, instance.key, progress)
    if target is None:
        return {"failure": _NO_TARGET}
    facts: dict[str, Any] = {"target": target, "optimal": optimal, "population": None}
    bench = Bench(procedure, instance.key, problem, target, progress)
    if procedure.bisected:
        found = bench.smallest_population()
        if not found:
            return facts | {"failure": _too_hard(procedure)}
        facts["population"], results = found
    else:
        results = [bench.run(f"learning {run}", None, None, None) for run in range(procedure.runs)]
    experiences = [
        Experience(
            problem, result.splits, None if result.settings.population else result.population
        )
        for result in results
        if result.reached and result.splits
    ]
    if experiences:
        scheme = Scheme(procedure.categories, procedure.per_variable)
        facts["bias"] = learn_bias(experiences, scheme).to_dict()
    return facts | {"splits": _splits_by_distance(problem, experiences)}


def bisect_instance(
    procedure: Procedure,
    key: str,
    problem: AnyProblem,
    bias: Bias | None,
    kappa: float | None,
    progress: Progress,
) -> dict[str, Any]:
    """The smallest reliable population, and the mean costs of its runs."""
    if refusal := bias and bias.splits.refusal(problem):
        return {"failure": f"the bias cannot apply: {refusal}"}
    target, _ = find_target(problem, procedure, key, progress)
    if target is None:
        return {"failure": _NO_TARGET}
    found = Bench(procedure, key, problem, target, progress).smallest_population(bias, kappa)
    return {"target": target} | _costs(procedure, found[1] if found else [])


def find_target(problem: AnyProblem, procedure: Procedure, key: str, progress: Progress) -> Target:
    seed = derived_seed(procedure.seed, key, "target")
    limits = Settings(seed=seed, time_limit=None, generations=procedure.target_steps)
    return best_known(problem, limits, progress)


def _splits_by_distance(problem: AnyProblem, experiences: Sequence[Experience]) -> list[int]:
    """Entry d counts the splits at distance d; entry 0, those between unconnected variables."""
    if not experiences:
        return []
    trees, parents, counts = (
        np.concatenate([getattr(experience.splits, part) for experience in experiences])
        for part in ("trees", "parents", "counts")
    )
    distances = distances_between(interaction_graph(problem), trees, parents)
    return [int(count) for count in np.bincount(distances % problem.size, counts)]


@dataclass
class _Side:
    bias: Bias | None
    kappa: float | None
    population: int | None
    results: list[Result]


def compare_instance(
    procedure: Procedure,
    instance: Instance,
    problem: AnyProblem | None,
    learned: dict[str, Any],
    bias: Bias,
    kappas: Sequence[float | None],
    progress: Progress,
) -> dict[str, Any]:
    """The costs of the base and of each κ, on one worker and on seeds that chose no population."""
    problem = problem or generate_instance(instance, prove=False)
    if refusal := bias.splits.refusal(problem):
        return {"failure": f"the bias cannot apply: {refusal}"}
    bench = Bench(procedure, instance.key, replace(problem), learned["target"], progress)
    sides = [_Side(None, None, learned["population"], [])]
    for kappa in kappas:
        found = bench.smallest_population(bias, kappa) if procedure.bisected else None
        sides.append(_Side(bias, kappa, found[0] if found else None, []))
    timed = [side for side in sides if side.population or not procedure.bisected]
    for run in range(procedure.runs * (_FRESH_ATTEMPTS if procedure.bisected else 1)):
        # Sides take turns, and each goes first in turn, so that a machine's drift hits all alike.
        for side in np.roll(np.array(timed), run):
            if sum(result.reached for result in side.results) < procedure.runs:
                # A new object each time, so that no run is spared its preparation by a cache.
                fresh = replace(bench, problem=replace(problem))
                result = fresh.run(f"timing {run}", side.population, side.bias, side.kappa)
                side.results.append(replace(result, splits=None))
    costs = [_costs(procedure, side.results) for side in sides]
    values = [result.best for side in sides for result in side.results if result.best is not None]
    margin = 1e-9 * max(1.0, abs(bench.target))
    beaten = any(problem.sign * (value - bench.target) > margin for value in values)
    return {"base": costs[0], "biased": costs[1:], "beaten": beaten}


def _costs(procedure: Procedure, results: Sequence[Result]) -> dict[str, Any]:
    """Means a success. Bisection makes the sides equally reliable; elsewhere failures count."""
    successes = [result for result in results if result.reached]
    if not results:
        return {"failure": _too_hard(procedure)}
    if not successes:
        return {"failure": f"none of {len(results)} runs reached the target"}
    counted = successes if procedure.bisected else results
    costs = {
        measure: sum(getattr(result, measure) for result in counted) / len(successes)
        for measure in MEASURES
    }
    return costs | {
        "population": fmean(result.population for result in successes),
        "cpu_with_failures": sum(result.cpu_seconds for result in results) / len(successes),
        "successes": len(successes),
        "runs": len(results),
    }


def _too_hard(procedure: Procedure) -> str:
    return f"bisection failed: a population of {procedure.max_population:,} is not enough"
