"""What the rules say of a stored bias on one instance."""

import functools
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from fca.advisor.discrete.bias_rules import BiasRule, learn_rules
from fca.advisor.discrete.bias_trials import NEWEST_RUNS, remembered_starts, stored_trials
from solver.experiments.catalogue import experiment_names, saved_results
from solver.problems.problem import AnyProblem
from solver.search.algorithms import ALGORITHMS, default_algorithm
from solver.store.biases import BiasRow
from solver.store.workspace import Workspace

_CASE = attrgetter("method", "counts_calls", "is_near")


class BiasOffer(NamedTuple):
    """A bias that can apply with an algorithm, and the rule that speaks best of that, if any."""

    bias: str
    algorithm: str
    is_near: bool
    rule: BiasRule | None

    @property
    def helps(self) -> bool:
        return bool(self.rule and self.rule.verdict == "helps")

    @property
    def is_decided(self) -> bool:
        """Whether the workspace has tried it enough on such instances."""
        return bool(self.rule and self.rule.verdict != "too few instances")

    @property
    def speedup(self) -> float:
        return self.rule.speedup.value if self.rule and self.helps else 1.0

    @property
    def kappa(self) -> float | None:
        return self.rule.setting.kappa if self.rule and self.helps else None


def load_bias_rules(workspace: Workspace, family: str) -> list[BiasRule]:
    """Learned again only when the evidence has changed."""
    if not (biases := workspace.biases.find()):
        return []
    return _learned(
        workspace,
        family,
        tuple((row.id, row.name, row.version) for row in biases),
        tuple(run.id for run in workspace.runs.contested(NEWEST_RUNS, by_bias=True)),
        tuple((name, len(saved_results(workspace, name))) for name in experiment_names(workspace)),
    )


@functools.lru_cache(8)
def _learned(workspace: Workspace, family: str, *_evidence: object) -> list[BiasRule]:
    return learn_rules(stored_trials(workspace, family))


def bias_offers(
    workspace: Workspace,
    row: BiasRow,
    problem: AnyProblem,
    features: Sequence[float],
    rules: Sequence[BiasRule],
) -> Iterator[BiasOffer]:
    """None for a bias that has been neither learned nor tried on the instance's family."""
    rules = [rule for rule in rules if rule.is_about(row) and rule.covers(features)]
    if not (rules or problem.family in (row.families or [""])):
        return
    # The default, and any other that a rule speaks for.
    names = {default_algorithm(problem).name, *(rule.setting.method for rule in rules)}
    takers = [one for one in ALGORITHMS.values() if one.name in names]
    bias = workspace.biases.load(row)
    is_near = any(start.is_near for start in remembered_starts(bias, problem))
    for one in takers:
        if not (bias.refusal(problem, one.experience) or one.refusal(problem)):
            case = one.name, problem.counts_calls, is_near
            own = (rule for rule in rules if _CASE(rule.setting) == case)
            yield BiasOffer(row.name, one.name, is_near, min(own, key=_remoteness, default=None))


def _remoteness(rule: BiasRule) -> tuple[bool, ...]:
    """Trials of the bias itself outrank experiments. Of equals, the greatest help is first."""
    return rule.verdict == "too few instances", bool(rule.setting.recipe)


def why_no_bias(offers: Sequence[BiasOffer]) -> str:
    """Of offers of which none helps."""
    offer = max(offers, key=lambda one: len(one.rule.trials) if one.rule else 0)
    if offer.is_decided:
        return f"No bias is used. {offer.rule}"
    return (
        f"No bias is used: “{offer.bias}” fits, but too few paired runs show whether it helps "
        "on such instances. Choose it yourself, or test it under Experience or with "
        "“advise biases --test”."
    )
