"""Choosing by a list of rules: the leaves of one tree, since a choice must cost microseconds."""

import functools
import math
import operator
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases, Condition
from fca.advisor.discrete.records import RACED, Record, race_cases, shipped_records, stored_records
from fca.advisor.discrete.shape import DECIMALS, FEATURES, instance_features
from fca.advisor.features import in_words
from fca.advisor.rules import Premise
from fca.advisor.trees import LEAF, Trees, grow_trees
from solver.experience.bias import Bias
from solver.operations.solving import AlgorithmChoice
from solver.problems.problem import AnyProblem, Problem
from solver.proofs.methods import is_in_reach
from solver.runtime.clock import work_time
from solver.search.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, default_algorithm
from solver.store.fitting import BiasFit, offer_biases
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
# Measuring takes several words for each of these, and no race comes near it.
MOST_READS = 2_000_000
# Up to these sizes, degrees and treewidth estimates, a proof takes well under a second.
QUICK_PROOFS = ((1000, 10, 40), (math.inf, math.inf, 16))
_TO_PROVE = "With no target a search would use all its time; exact stops once it has a proof."
_FACTS = f"The instance has {in_words([each.label + ' {:,}' for each in FEATURES])}."


class Branch(NamedTuple):
    """Where the conditions hold: the algorithms in order of preference, each with its rule."""

    conditions: tuple[Condition, ...]
    ranking: list[tuple[str, str]]


def make_choice(problem: AnyProblem, workspace: Workspace) -> AlgorithmChoice:
    """Its `cpu_seconds` is all the work on the instance; loading and learning rules is start-up."""
    branches = load_branches(workspace)
    is_familiar = any(problem.family in row.families for row in workspace.biases.find())
    started = work_time()
    offer = _fitting_bias(problem, workspace) if is_familiar else None
    if offer and _has_near_solution(problem, workspace.biases.load(offer.row)):
        algorithm = default_algorithm(problem).name
        reason = f"An instance much like this was solved before, and {algorithm} goes on from it."
    else:
        algorithm, reason = _decide(problem, branches)
    if offer and not ALGORITHMS[algorithm].accepts("bias"):
        offer, reason = None, f"{reason} No stored bias is expected to pay here."
    if offer:
        reason += f" The bias “{offer.row.name}” fits: it was {offer.reason}."
    name = offer.row.name if offer else None
    return AlgorithmChoice(algorithm, name, reason, work_time() - started)


def _decide(given: AnyProblem, branches: list[Branch]) -> tuple[str, str]:
    default, problem = default_algorithm(given).name, given.known_terms
    if given.counts_calls:
        return default, f"The races are on files; {default} is made for a Python function."
    if len(problem.constraints):
        return default, f"It has linear constraints, for which {default} has a search of its own."
    if len(problem.tables.variables) + len(problem.clauses.variables) > MOST_READS:
        return default, f"It is far larger than any instance raced, and {default} suits any."
    values = instance_features(problem)
    reason = _FACTS.format(*values)
    if problem.optimum is None and _is_quick_to_prove(values) and is_in_reach(problem):
        return "exact", f"{reason} {_TO_PROVE}"
    for algorithm, rule in _branch(branches, values).ranking:
        if not (refusal := ALGORITHMS[algorithm].refusal(problem)):
            return algorithm, f"{reason} {rule}"
        reason += f" The rules put {algorithm} first, but {refusal}."
    return default, reason


def _is_quick_to_prove(values: list[float]) -> bool:
    size, _, degree, _, width, *_ = values
    return any(all(map(operator.le, (size, degree, width), most)) for most in QUICK_PROOFS)


def _has_near_solution(problem: AnyProblem, bias: Bias) -> bool:
    starts = (start for kind in bias.kinds.values() for start in kind.starts(problem))
    return not problem.counts_calls and any(start.is_near for start in starts)


def _branch(branches: list[Branch], values: list[float]) -> Branch:
    for branch in branches[:-1]:
        if all(low <= values[feature] <= high for feature, low, high in branch.conditions):
            return branch
    return branches[-1]


def _fitting_bias(problem: AnyProblem, workspace: Workspace) -> BiasFit | None:
    """Only one learned on the instance's family: any other may slow the run."""
    offer = offer_biases(workspace, problem)[0]
    return offer if problem.family and offer.same_family and not offer.refusal else None


def load_branches(workspace: Workspace) -> list[Branch]:
    """The rules from the shipped races and the workspace's own."""
    return _learned(_stored(workspace, tuple(workspace.runs.contested(NEWEST_RUNS))))


@functools.lru_cache(1)
def _stored(workspace: Workspace, runs: tuple[RunRow, ...]) -> tuple[Record, ...]:
    return stored_records(workspace, runs)


@functools.lru_cache(1)
def _learned(stored: tuple[Record, ...]) -> list[Branch]:
    instance_features(Problem(size=1))  # Loads the kernels.
    return learn_branches(race_cases(shipped_records() + stored, RACED))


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
    return Branch(conditions, ranking)
