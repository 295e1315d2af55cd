"""Choosing by a list of rules: the leaves of one tree, since a choice must cost microseconds."""

import functools
import math
import operator
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases, Condition
from fca.advisor.discrete.bias_offers import BiasOffer, bias_offers, load_bias_rules, why_no_bias
from fca.advisor.discrete.records import Record, race_cases, shipped_records, stored_records
from fca.advisor.discrete.shape import DECIMALS, FEATURES, instance_features, known_features
from fca.advisor.features import in_words
from fca.advisor.rules import Premise
from fca.advisor.trees import LEAF, Trees, grow_trees
from solver.operations.solving import AlgorithmChoice
from solver.problems.problem import AnyProblem, Problem
from solver.proofs.methods import is_in_reach
from solver.runtime.clock import work_time
from solver.search.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, default_algorithm
from solver.store.run_filter import RunRow
from solver.store.workspace import Workspace

NEWEST_RUNS = 2000
CANDIDATE_SPLITS = 1000
# A split must save this much log10 time, summed over its instances.
LEAST_GAIN = 0.2
# Times within this factor count as level.
LEVEL_FACTOR = 2
# Another must be so many times as fast as the default, which suits more instances.
CLEAR_LEAD = 1.5
# Up to these sizes, degrees and treewidth estimates, a proof takes well under a second.
QUICK_PROOFS = ((1000, 10, 40), (math.inf, math.inf, 16))
_TO_PROVE = "With no target a search would use all its time; exact stops once it has a proof."
_FACTS = f"The instance has {in_words([each.label + ' {:,}' for each in FEATURES])}."


class Branch(NamedTuple):
    """Where the conditions hold: the algorithms in order of preference, each with its rule."""

    conditions: tuple[Condition, ...]
    ranking: list[tuple[str, str]]
    # Each one's mean log10 seconds, less the default's allowance.
    losses: dict[str, float]


def make_choice(
    problem: AnyProblem, workspace: Workspace, bias: str | None = None
) -> AlgorithmChoice:
    """Its `cpu_seconds` is all the work on the instance; loading and learning rules is start-up."""
    branches, rules = load_branches(workspace), load_bias_rules(workspace, problem.family)
    stored = [row for row in workspace.biases.find() if bias is None or row.name == bias.strip()]
    started = work_time()
    values, default = known_features(problem), default_algorithm(problem).name
    offers = [one for row in stored for one in bias_offers(workspace, row, problem, values, rules)]
    # The one rule that ships: a remembered solution pays, unless the workspace's pairs say not.
    for one in sorted(offers, key=lambda one: -one.speedup):
        if one.is_near and one.algorithm == default and (one.helps or not one.is_decided):
            reason = f"An instance much like this was solved before, and {default} goes on from it."
            reason += f" {one.rule}" if one.helps else f" The bias “{one.bias}” remembers it."
            return AlgorithmChoice(default, one.bias, reason, work_time() - started, one.kappa)
    algorithm, reason, losses = _decide(problem, values, branches, needs_bias=bias is not None)
    offers = [one for one in offers if one.algorithm in losses]

    def loss(offer: BiasOffer) -> float:
        return losses[offer.algorithm] - math.log10(offer.speedup)

    best = min((offer for offer in offers if offer.helps), key=loss, default=None)
    kappa = None
    if best and loss(best) < losses[algorithm]:
        if best.algorithm != algorithm:
            reason += f" But with a bias, {best.algorithm} should be faster than {algorithm}."
        algorithm, bias, kappa = best.algorithm, best.bias, best.kappa
        reason += f" {best.rule}"
    elif bias is not None:
        reason += f" The bias “{bias}” is your choice."
        reason += "".join(
            f" {one.rule}" for one in offers if one.rule and one.algorithm == algorithm
        )
    elif best:
        reason += f" “{best.bias}” helps {best.algorithm}, but not enough to overtake {algorithm}."
    elif offers:
        reason += f" {why_no_bias(offers)}"
    return AlgorithmChoice(algorithm, bias, reason, work_time() - started, kappa)


def _decide(
    problem: AnyProblem, values: list[float], branches: list[Branch], needs_bias: bool
) -> tuple[str, str, dict[str, float]]:
    """An algorithm and why; and the losses of all that a bias could still put first."""
    default = default_algorithm(problem).name
    if problem.counts_calls:
        reason = f"The races are on files; {default} is made for a Python function."
    elif problem.needs != {"terms", "bit"}:
        reason = f"It has constraints or numbers, for which {default} has a search of its own."
    elif math.isnan(values[-1]):
        reason = f"It is far larger than any instance raced, and {default} suits any."
    else:
        reason, branch = _FACTS.format(*values), _branch(branches, values)
        is_open = problem.optimum is None and not needs_bias
        if is_open and _is_quick_to_prove(values) and is_in_reach(problem.known_terms):
            return "exact", f"{reason} {_TO_PROVE}", {"exact": 0}
        for algorithm, rule in branch.ranking:
            refusal = ALGORITHMS[algorithm].refusal(problem)
            if needs_bias and not ALGORITHMS[algorithm].accepts("bias"):
                refusal = "it takes no bias"
            if not refusal:
                return algorithm, f"{reason} {rule}", branch.losses
            reason += f" The rules put {algorithm} first, but {refusal}."
    return default, reason, {default: 0}


def _is_quick_to_prove(values: list[float]) -> bool:
    size, _, degree, _, width, *_ = values
    return any(all(map(operator.le, (size, degree, width), most)) for most in QUICK_PROOFS)


def _branch(branches: list[Branch], values: list[float]) -> Branch:
    for branch in branches[:-1]:
        if all(low <= values[feature] <= high for feature, low, high in branch.conditions):
            return branch
    return branches[-1]


def load_branches(workspace: Workspace) -> list[Branch]:
    """The rules from the shipped races and the workspace's own."""
    return _learned(_stored(workspace, tuple(workspace.runs.contested(NEWEST_RUNS))))


@functools.lru_cache(1)
def _stored(workspace: Workspace, runs: tuple[RunRow, ...]) -> tuple[Record, ...]:
    return stored_records(workspace, runs)


@functools.lru_cache(1)
def _learned(stored: tuple[Record, ...]) -> list[Branch]:
    instance_features(Problem(size=1))  # Loads the kernels.
    return learn_branches(race_cases(shipped_records() + stored))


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
        yield _leaf(cases, conditions, extent)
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


def _leaf(cases: Cases, conditions: tuple[Condition, ...], extent: np.ndarray) -> Branch:
    """The default suits instances unlike those raced too, so another must beat it clearly."""
    is_default = np.array(cases.algorithms) == DEFAULT_ALGORITHM
    losses = cases.filled[extent].mean(axis=0) - is_default * math.log10(CLEAR_LEAD)
    # One that was never raced, being new, has no rule to stand on.
    order = [column for column in losses.argsort() if cases.was_run[:, column].any()]
    premise, ranking = Premise(cases, conditions), []
    for place, contender in enumerate(order):
        name, rivals = cases.algorithms[contender], cases.filled[:, order[place:]]
        close = rivals[:, 0] <= rivals.min(axis=1) + math.log10(LEVEL_FACTOR)
        among = "fastest of the others" if place else "fastest"
        conclusion = f"{name} takes at most {LEVEL_FACTOR} times as long as the {among}"
        ranking.append((name, str(premise.rule(conclusion, close, cases.was_run[:, contender]))))
    return Branch(conditions, ranking, {cases.algorithms[at]: losses[at] for at in order})
