"""Choosing by a list of rules: the leaves of one tree, since a choice must cost microseconds."""

import functools
import math
import operator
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
from fca.advisor.rules import Condition, Premise
from fca.advisor.trees import LEAF, Trees, grow_trees
from solver.operations.solving import AlgorithmChoice
from solver.problems.problem import AnyProblem, Problem
from solver.problems.proofs.methods import is_in_reach
from solver.runtime.clock import work_time
from solver.search.algorithms import ALGORITHMS
from solver.store.fitting import BiasFit, offer_biases
from solver.store.run_filter import RunRow
from solver.store.workspace import Workspace

NEWEST_RUNS = 2000
CANDIDATE_SPLITS = 1000
# A split must save this much log10 time, summed over its instances.
LEAST_GAIN = 0.2
# Times within this factor count as level.
LEVEL = 1.5
# A bias costs a fraction of a millisecond, which only runs of this many seconds win back.
LONG_RUN = 0.02
# Up to these sizes, degrees and treewidth estimates, a proof takes well under a second.
QUICK_PROOFS = ((1000, 10, 40), (math.inf, math.inf, 16))
_TO_PROVE = "With no target a search would use all its time; exact stops once it has a proof."
_FACTS = f"The instance has {in_words([each.label + ' {:,}' for each in FEATURES])}."


class Branch(NamedTuple):
    """Where the conditions hold: every contender's mean loss, and why the first two lead."""

    conditions: tuple[Condition, ...]
    losses: dict[str, float]
    leaders: list[tuple[str, str]]


class Rulebook(NamedTuple):
    """For when no stored bias fits an instance, and for when one does; and the races behind it."""

    plain: list[Branch]
    biased: list[Branch]
    races: Cases


def make_choice(problem: AnyProblem, workspace: Workspace) -> AlgorithmChoice:
    """Its `cpu_seconds` is all the work on the instance; loading and learning rules is start-up."""
    rulebook = load_rulebook(workspace)
    is_familiar = any(problem.family in row.families for row in workspace.biases.find())
    started = work_time()
    if isinstance(problem, Problem):
        values = instance_features(problem)
        algorithm, offer, reason = _decide(problem, values, rulebook, workspace, is_familiar)
        reason = f"{_FACTS.format(*values)} {reason}"
    else:
        algorithm, reason = "hboa", "Only hBOA can optimise a Python function."
        offer = _fitting_bias(problem, workspace) if is_familiar else None
    if offer:
        reason += f" The bias “{offer.row.name}” fits: it was {offer.reason}."
    elif is_familiar:
        reason += " No stored bias is expected to pay here."
    name = offer.row.name if offer else None
    return AlgorithmChoice(algorithm, name, reason, work_time() - started)


def _decide(
    problem: Problem, values: list[float], rules: Rulebook, workspace: Workspace, is_familiar: bool
) -> tuple[str, BiasFit | None, str]:
    if problem.optimum is None and _is_quick_to_prove(values) and is_in_reach(problem):
        return "exact", None, _TO_PROVE
    leaders = _branch(rules.plain, values).leaders
    algorithm, reason = leaders[0]
    if is_familiar:
        branch = _branch(rules.biased, values)
        wins = branch.leaders[0][0] == BIASED
        harmless = 10 ** (branch.losses[BIASED] - branch.losses["hboa"]) <= LEVEL
        is_long = problem.optimum is None or _hboa_seconds(rules.races, values) >= LONG_RUN
        if (wins or (algorithm == "hboa" and harmless and is_long)) and (
            offer := _fitting_bias(problem, workspace)
        ):
            return "hboa", offer, branch.leaders[0][1] if wins else reason
    if algorithm == "exact" and not is_in_reach(problem):
        algorithm, reason = leaders[1]
        reason = f"It is out of reach of exact, which the rules put first. {reason}"
    return algorithm, None, reason


def _is_quick_to_prove(values: list[float]) -> bool:
    size, _, degree, _, width, *_ = values
    return any(all(map(operator.le, (size, degree, width), most)) for most in QUICK_PROOFS)


def _hboa_seconds(races: Cases, values: list[float]) -> float:
    """Its time on the most similar instance raced, and more in proportion for a larger one."""
    nearest = np.abs(np.log1p(races.positions) - np.log1p(values)).sum(axis=1).argmin()
    seconds = 10 ** races.filled[nearest, races.algorithms.index("hboa")]
    return float(seconds * max(1, values[0] / races.positions[nearest, 0]))


def _branch(branches: list[Branch], values: list[float]) -> Branch:
    for branch in branches[:-1]:
        if all(low <= values[feature] <= high for feature, low, high in branch.conditions):
            return branch
    return branches[-1]


def _fitting_bias(problem: AnyProblem, workspace: Workspace) -> BiasFit | None:
    """Only one learned on the instance's family: any other may slow the run."""
    offer = offer_biases(workspace, problem)[0]
    return offer if problem.family and offer.same_family and not offer.refusal else None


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
    plain, biased = (race_cases(records, each) for each in (tuple(ALGORITHMS), CONTENDERS))
    return Rulebook(learn_branches(plain), learn_branches(biased), biased)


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
    premise, losses, leaders = Premise(cases, conditions), cases.filled[extent].mean(axis=0), []
    order = losses.argsort()
    for place, contender in enumerate(order[:2]):
        name, rivals = cases.algorithms[contender], cases.filled[:, order[place:]]
        close = rivals[:, 0] <= rivals.min(axis=1) + math.log10(LEVEL)
        among = "fastest of the others" if place else "fastest"
        conclusion = f"{name} takes at most {LEVEL} times as long as the {among}"
        leaders.append((name, str(premise.rule(conclusion, close, cases.was_run[:, contender]))))
    return Branch(conditions, dict(zip(cases.algorithms, losses.tolist(), strict=True)), leaders)
