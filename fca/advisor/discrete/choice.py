"""Choosing by a list of rules: the leaves of one tree, since a choice must cost microseconds."""

import functools
import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.discrete.records import (
    BIASED,
    CONTENDERS,
    Record,
    race_cases,
    shipped_records,
    stored_records,
)
from fca.advisor.discrete.shape import DECIMALS, FEATURES, instance_features
from fca.advisor.features import in_words
from fca.advisor.rules import Condition, Premise, Rule
from fca.advisor.trees import LEAF, Trees, grow_trees
from solver.portfolio.proofs import proof
from solver.problems.problem import AnyProblem, Problem
from solver.runtime.errors import InputError
from solver.search.settings import ALGORITHMS
from solver.store.fitting import Offer, offer_biases
from solver.store.run_filter import RunRow
from solver.store.solving import Choice
from solver.store.workspace import Workspace

NEWEST_RUNS = 2000
CANDIDATE_SPLITS = 1000
# A split must save this much log10 time, summed over its instances.
LEAST_GAIN = 0.75


class Branch(NamedTuple):
    """Where these conditions hold: the contenders, fastest first, and the rule for each."""

    conditions: tuple[Condition, ...]
    rules: dict[str, Rule]


class Rulebook(NamedTuple):
    """For when no stored bias fits an instance, and for when one does."""

    plain: list[Branch]
    biased: list[Branch]


def make_choice(problem: AnyProblem, workspace: Workspace) -> Choice:
    """Its `cpu_seconds` is all the work on the instance; loading and learning rules is start-up."""
    rulebook = load_rulebook(workspace)
    started = time.thread_time()
    algorithm, offer, reason = _decide(problem, workspace, rulebook)
    if offer:
        reason += f" The bias “{offer.row.name}” fits: it was {offer.reason}."
    return Choice(
        algorithm, offer.row.name if offer else None, reason, time.thread_time() - started
    )


def _decide(
    problem: AnyProblem, workspace: Workspace, rulebook: Rulebook
) -> tuple[str, Offer | None, str]:
    if not isinstance(problem, Problem):
        reason = "A Python function has no structure to measure, and hBOA learns it as it goes."
        return "hboa", _fitting_bias(problem, workspace), reason
    values = instance_features(problem)
    facts = [f"{each.label} {value:g}" for each, value in zip(FEATURES, values, strict=True)]
    reason = f"The instance has {in_words(facts)}."
    contender, rule = next(_ranked(rulebook.biased, values))
    if contender == BIASED and (offer := _fitting_bias(problem, workspace)):
        return "hboa", offer, f"{reason} {rule}"
    ranked = _ranked(rulebook.plain, values)
    contender, rule = next(ranked)
    if contender == "exact" and not _is_in_reach(problem):
        reason += " It is out of reach of exact, which the rules put first."
        contender, rule = next(ranked)
    offer = _fitting_bias(problem, workspace) if contender == "hboa" else None
    return contender, offer, f"{reason} {rule}"


def _ranked(branches: list[Branch], values: list[float]) -> Iterator[tuple[str, Rule]]:
    for conditions, rules in branches:
        if all(low <= values[feature] <= high for feature, low, high in conditions):
            yield from rules.items()


def _fitting_bias(problem: AnyProblem, workspace: Workspace) -> Offer | None:
    """Only one learned on the instance's family: any other may slow the run."""
    if not any(problem.family in row.families for row in workspace.biases.find()):
        return None
    offer = offer_biases(workspace, problem)[0]
    return offer if problem.family and offer.same_family and not offer.refusal else None


def _is_in_reach(problem: Problem) -> bool:
    try:
        proof(problem)
    except InputError:
        return False
    return True


def load_rulebook(workspace: Workspace) -> Rulebook:
    """The rules from the shipped races and the workspace's own."""
    return _rulebook(_stored(workspace, tuple(workspace.runs.contested(NEWEST_RUNS))))


@functools.lru_cache(1)
def _stored(workspace: Workspace, runs: tuple[RunRow, ...]) -> tuple[Record, ...]:
    return stored_records(workspace, runs)


@functools.lru_cache(1)
def _rulebook(stored: tuple[Record, ...]) -> Rulebook:
    instance_features(Problem(size=1))  # Loads the kernels.
    records = shipped_records() + stored
    return Rulebook(
        *(learn_branches(race_cases(records, each)) for each in (ALGORITHMS, CONTENDERS))
    )


def learn_branches(cases: Cases) -> list[Branch]:
    everything = np.ones((1, len(cases.labels)), bool)
    random = np.random.default_rng(0)
    tree = grow_trees(
        cases.positions, cases.filled, everything, CANDIDATE_SPLITS, random, LEAST_GAIN
    )
    return list(_branches(cases, tree, 0, everything[0], {}))


def _branches(
    cases: Cases, tree: Trees, node: int, extent: np.ndarray, ranges: dict[int, tuple[float, float]]
) -> Iterator[Branch]:
    if tree.child[node] == LEAF:
        conditions = tuple((feature, *ends) for feature, ends in sorted(ranges.items()))
        yield Branch(conditions, _rules(cases, conditions, extent))
        return
    feature = int(tree.feature[node])
    values = cases.positions[:, feature]
    is_low = values <= tree.threshold[node]
    seen = values[extent & is_low].max(), values[extent & ~is_low].min()
    below, above = _boundary(*seen, 10.0 ** -DECIMALS[feature])
    low, high = ranges.get(feature, (-math.inf, math.inf))
    for side, (part, ends) in enumerate([(is_low, (low, below)), (~is_low, (above, high))]):
        child = tree.child[node] + side
        yield from _branches(cases, tree, child, extent & part, ranges | {feature: ends})


def _boundary(below: float, above: float, step: float) -> tuple[float, float]:
    """Neighbouring values of a feature, midway on a log scale between two that were seen."""
    middle = max(round(below / step), math.ceil(math.sqrt(below * above) / step - 1e-9) - 1)
    return round(middle * step, 2), round((middle + 1) * step, 2)


def _rules(cases: Cases, conditions: tuple[Condition, ...], extent: np.ndarray) -> dict[str, Rule]:
    premise, rules = Premise(cases, conditions), {}
    order = cases.filled[extent].mean(axis=0).argsort()
    for place, contender in enumerate(order[:2]):
        name, rivals = cases.algorithms[contender], cases.filled[:, order[place:]]
        close = rivals[:, 0] <= rivals.min(axis=1) + math.log10(1.5)
        among = "fastest of the others" if place else "fastest"
        conclusion = f"{name} is the {among}, or takes at most half as long again"
        rules[name] = premise.rule(conclusion, close, cases.was_run[:, contender])
    return rules
