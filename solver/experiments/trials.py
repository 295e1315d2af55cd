"""The jobs of an experiment, each on one instance. They run on any worker, without a workspace."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from solver.experience.bias import Bias, Experience, learn_bias
from solver.experience.categories import Scheme
from solver.experience.splits import SplitCounts
from solver.experiments.bisection import bisect
from solver.experiments.control import cutoffs_for, measured_by_strength
from solver.experiments.plan import Instance, Procedure, generate_instance
from solver.experiments.seeds import derived_seed
from solver.operations.speedups import MEASURES
from solver.operations.targets import Target, best_known, solve_within
from solver.problems.distances import distances_between, interaction_graph
from solver.problems.problem import AnyProblem
from solver.runtime.clock import work_time
from solver.runtime.progress import Progress
from solver.search.goal import shortfall
from solver.search.result import Result
from solver.search.settings import Settings

# Fresh runs at a bisected population sometimes fail; this many times `runs` may be tried.
_FRESH_ATTEMPTS = 3
# A cut-off may need this many times the unbiased population, and evaluations.
_CUTOFF_ALLOWANCE = 4
_NO_TARGET = "no solver found a valid solution to aim for"


class Side(NamedTuple):
    """One of the ways in which an instance is solved."""

    bias: Bias | None = None
    kappa: float | None = None
    cutoff: float | None = None
    by_strength: bool = False
    population: int | None = None
    # A run fails past this many.
    evaluations: int | None = None


UNBIASED = Side()


@dataclass(frozen=True)
class Bench:
    """Runs on one instance, to one target."""

    procedure: Procedure
    key: str
    problem: AnyProblem
    target: float
    progress: Progress

    def run(self, purpose: str, side: Side) -> Result:
        settings = Settings(
            algorithm=self.procedure.algorithm,
            seed=derived_seed(self.procedure.seed, self.key, purpose),
            target=self.target,
            time_limit=None,
            population=side.population,
            hill_climbing=self.procedure.hill_climbing,
            kappa=side.kappa,
            pruning=self.procedure.pruning,
            max_distance=side.cutoff,
        )
        budget = side.evaluations or (None if side.population else self.procedure.max_evaluations)
        # A bias pays for its distances in every run, and so does the control.
        started = work_time()
        problem = measured_by_strength(self.problem) if side.by_strength else self.problem
        measuring = work_time() - started
        result = solve_within(problem, settings, side.bias, self.progress, budget)
        return replace(result, cpu_seconds=result.cpu_seconds + measuring)

    def smallest_population(
        self, side: Side = UNBIASED, limit: int | None = None
    ) -> tuple[int, list[Result]] | None:
        def attempt(population: int, run: int) -> Result:
            return self.run(f"bisection {population} {run}", side._replace(population=population))

        # All sides start alike, since the start has a slight pull on where bisection ends.
        guess, most = 2 * self.problem.size, self.procedure.max_population
        return bisect(attempt, self.procedure.runs, guess, min(limit or most, most))

    def try_cutoff(
        self, cutoff: float, by_strength: bool, base: Sequence[Result]
    ) -> dict[str, Any]:
        """Its costs. One that cuts real dependencies is given up early: it would not be chosen."""
        budget = _CUTOFF_ALLOWANCE * max(result.evaluations for result in base)
        which = {"cutoff": cutoff, "by_strength": by_strength}
        side = Side(cutoff=cutoff, by_strength=by_strength, evaluations=budget)
        if self.procedure.bisected:
            found = self.smallest_population(side, _CUTOFF_ALLOWANCE * base[0].population)
            results = found[1] if found else []
        else:
            runs = (self.run(f"learning {run}", side) for run in range(len(base)))
            results = list(takewhile(attrgetter("reached"), runs))
        if len(results) < self.procedure.runs:
            return which | {"failure": f"a cut-off of {cutoff:g} missed the target"}
        return which | _costs(self.procedure, results)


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
        results = [bench.run(f"learning {run}", UNBIASED) for run in range(procedure.runs)]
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
    if procedure.control:
        cutoffs = [(cutoff, False) for cutoff in cutoffs_for(problem)]
        if procedure.categories == "strength":
            cutoffs += [(cutoff, True) for cutoff in cutoffs_for(measured_by_strength(problem))]
        tried = {one: bench.try_cutoff(*one, results) for one in dict.fromkeys(cutoffs)}
        facts["cutoffs"] = [tried[one] for one in cutoffs]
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
    found = Bench(procedure, key, problem, target, progress).smallest_population(Side(bias, kappa))
    return {"target": target} | _costs(procedure, found[1] if found else [])


def find_target(problem: AnyProblem, procedure: Procedure, key: str, progress: Progress) -> Target:
    seed = derived_seed(procedure.seed, key, "target")
    limits = Settings(seed=seed, time_limit=None, generations=procedure.target_steps)
    return best_known(problem, limits, progress)


def _splits_by_distance(problem: AnyProblem, experiences: Sequence[Experience]) -> list[int]:
    """Entry d counts the splits at distance d; entry 0, those between unconnected variables."""
    if not experiences:
        return []
    splits = SplitCounts.joined([one.splits for one in experiences if one.splits])
    distances = distances_between(interaction_graph(problem), splits.trees, splits.parents)
    return [int(count) for count in np.bincount(distances % problem.size, splits.counts)]


def compare_instance(
    procedure: Procedure,
    instance: Instance,
    problem: AnyProblem | None,
    learned: dict[str, Any],
    bias: Bias,
    kappas: Sequence[float | None],
    cutoff_place: int | None,
    progress: Progress,
) -> dict[str, Any]:
    """The costs of every side, on one worker and on seeds that chose no population."""
    problem = problem or generate_instance(instance, prove=False)
    if refusal := bias.splits.refusal(problem):
        return {"failure": f"the bias cannot apply: {refusal}"}
    bench = Bench(procedure, instance.key, replace(problem), learned["target"], progress)
    sides = [Side(population=learned["population"])]
    for kappa in kappas:
        found = bench.smallest_population(Side(bias, kappa)) if procedure.bisected else None
        sides.append(Side(bias, kappa, population=found[0] if found else None))
    control = None if cutoff_place is None else learned["cutoffs"][cutoff_place]
    if control and "failure" not in control:
        population = round(control["population"]) if procedure.bisected else None
        sides.append(
            Side(None, None, control["cutoff"], control.get("by_strength", False), population)
        )
    results = _take_turns(bench, sides)
    base, *others = (_costs(procedure, own) for own in results)
    values = [result.best for own in results for result in own if result.best is not None]
    beaten = any(shortfall(problem, value, bench.target) < 0 for value in values)
    trial = {"base": base, "biased": others[: len(kappas)], "beaten": beaten}
    if control:
        trial["control"] = control | (others[-1] if len(others) > len(kappas) else {})
    return trial


def _take_turns(bench: Bench, sides: Sequence[Side]) -> list[list[Result]]:
    """Each side goes first in turn, so that a machine's drift hits all alike."""
    procedure = bench.procedure
    results: list[list[Result]] = [[] for _ in sides]
    timed = [place for place, side in enumerate(sides) if side.population or not procedure.bisected]
    for run in range(procedure.runs * (_FRESH_ATTEMPTS if procedure.bisected else 1)):
        for place in np.roll(timed, run):
            if sum(result.reached for result in results[place]) < procedure.runs:
                # A new object each time, so that no run is spared its preparation by a cache.
                fresh = replace(bench, problem=replace(bench.problem))
                results[place].append(
                    replace(fresh.run(f"timing {run}", sides[place]), splits=None)
                )
    return results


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
