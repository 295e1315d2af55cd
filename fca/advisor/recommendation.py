"""Advice: the kind of algorithm that the rules imply, then a ranking with its reasons."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import Values, in_words, positions
from fca.advisor.knowledge import DIMENSION, Knowledge, scenario_cases
from fca.advisor.performance.scenario import Scenario
from fca.advisor.rules import Premises, SelectionRule
from fca.advisor.selector import Selector, learn
from solver.runtime.errors import InputError


@dataclass(frozen=True)
class Ranked:
    """An algorithm or a kind; `loss` is its expected log10 pERT, or PAR10 in a scenario.

    An algorithm without results on cases like the query has NaN and no rules, and comes last.
    """

    name: str
    loss: float
    rules: list[SelectionRule]


@dataclass(frozen=True)
class Advice:
    summary: str
    thin: bool
    single_best: str
    kinds: list[Ranked]
    ranking: list[Ranked]

    @property
    def best(self) -> str:
        return self.ranking[0].name


def recommend(
    knowledge: Knowledge | Scenario, features: Values, dimension: int | None = None
) -> Advice:
    """Advice for a function with these features; those left out are unknown."""
    if isinstance(knowledge, Scenario):
        return _advise(learn(scenario_cases(knowledge)), features, {})
    if dimension is not None:
        if dimension < 1:
            raise InputError("the dimension must be at least 1")
        features = {**features, DIMENSION.name: dimension}
    return _advise(knowledge.selector, features, knowledge.kinds)


def _advise(selector: Selector, features: Values, kinds: Mapping[str, frozenset[str]]) -> Advice:
    cases = selector.cases
    query = positions(cases.features, features)
    weights = selector.trees.case_weights(query[None])[0]
    expected = selector.expected(weights[None])[0]
    stated = not np.isnan(query).all()
    usual = int(replace(selector, margin=np.inf).choose(expected[None])[0])
    best = int(selector.choose(expected[None])[0]) if stated else usual
    order = [best, *(each for each in expected.argsort(kind="stable").tolist() if each != best)]
    doubt = _doubt(selector, stated, expected[best] > np.nanmin(expected))
    premises = Premises(cases, selector.trees, query)
    ranking = []
    for place, algorithm in enumerate(order):
        rules = []
        if not np.isnan(expected[algorithm]):
            rules += _comparison(cases, premises, order, place, order.index(usual))
            rules += _claims(cases, premises, weights, algorithm)
        ranking.append(Ranked(cases.algorithms[algorithm], float(expected[algorithm]), rules))
    implied = [] if doubt else _kinds(cases, premises, weights, kinds, best)
    summary = _summary(
        cases, best, usual, implied if cases.algorithms[best] in kinds else [], doubt
    )
    summary += _beyond_range(cases, query)
    return Advice(summary, bool(doubt), cases.algorithms[usual], implied, ranking)


def _doubt(selector: Selector, stated: bool, overruled: bool) -> str:
    if len(selector.cases.algorithms) == 1:
        return "there are results for only one algorithm"
    if not stated:
        return "no feature is known"
    if np.isinf(selector.margin):
        return f"the results do not show rules that hold for unseen {selector.cases.noun}"
    return "no rule promises a clear gain" if overruled else ""


def _summary(cases: Cases, best: int, fallback: int, kinds: list[Ranked], doubt: str) -> str:
    name, usual = cases.algorithms[best], cases.algorithms[fallback]
    overall = f"the single best algorithm over all {cases.noun}"
    if fallback != cases.single_best:
        overall += " among those run on such cases"
    if doubt:
        return f"The evidence is thin: {doubt}. Use {name}, {overall}."
    names = [each.name for each in kinds]
    kind = f"The rules point to an algorithm that is {in_words(names)}. " if names else ""
    if name == usual:
        return f"{kind}Use {name}, which is also {overall}."
    return f"{kind}Use {name}: here it is expected to beat {usual}, {overall}."


def _beyond_range(cases: Cases, query: np.ndarray) -> str:
    outside = [
        feature.label
        for feature, value, scale in zip(cases.features, query, cases.scales, strict=True)
        if not feature.levels and len(scale) and (value < scale[0] or value > scale[-1])
    ]
    return f" No comparison covers this {in_words(outside, 'or')}." if outside else ""


def _comparison(
    cases: Cases, premises: Premises, order: list[int], place: int, usual: int
) -> list[SelectionRule]:
    """Against the single best, at place `usual`, for those above it; else against the first."""
    if len(order) == 1:
        return []
    algorithm = order[place]
    wins = place < max(usual, 1)
    rival = order[max(usual, 1) if wins else 0]
    own, rivals = cases.losses[:, algorithm], cases.losses[:, rival]
    verb, holds = ("beats", own < rivals) if wins else ("does not beat", own >= rivals)
    conclusion = f"{cases.algorithms[algorithm]} {verb} {cases.algorithms[rival]}"
    rule = premises.rule(conclusion, holds, ~np.isnan(own + rivals))
    return [rule] if rule and rule.confidence >= 0.5 else []


def _claims(
    cases: Cases, premises: Premises, weights: np.ndarray, algorithm: int
) -> list[SelectionRule]:
    """Each claim or its denial, whichever the cases most like the query bear out."""
    ran, rules = cases.was_run[:, algorithm], []
    for claim in cases.claims:
        holds = claim.holds[:, algorithm] & ran
        likely = weights @ holds >= weights @ ran / 2
        conclusion = f"{cases.algorithms[algorithm]} {claim.words if likely else claim.denial}"
        rules.append(premises.rule(conclusion, holds if likely else ~holds, ran))
    return [rule for rule in rules if rule]


def _kinds(
    cases: Cases,
    premises: Premises,
    weights: np.ndarray,
    kinds: Mapping[str, frozenset[str]],
    best: int,
) -> list[Ranked]:
    """The kinds that most of the winners of like cases are of, where the first choice agrees."""
    known = [at for at, name in enumerate(cases.algorithms) if name in kinds]
    losses = np.nan_to_num(cases.losses[:, known], nan=np.inf)
    subject = "the best algorithm" + (" of a known kind" * (len(known) < len(cases.algorithms)))
    all_kinds = frozenset().union(*(kinds[cases.algorithms[at]] for at in known))
    entries = []
    for kind in sorted(kinds.get(cases.algorithms[best], all_kinds)):
        members = np.array([kind in kinds[cases.algorithms[at]] for at in known])
        if members.all():
            continue
        inside, outside = losses[:, members].min(axis=1), losses[:, ~members].min(axis=1)
        contested = np.isfinite(inside + outside)
        wins = contested & (inside < outside)
        rule = premises.rule(f"{subject} is {kind}", wins, contested)
        if rule and weights @ wins > weights @ contested / 2:
            loss = (weights @ cases.filled[:, known][:, members]).min()
            entries.append(Ranked(kind, float(loss), [rule]))
    return sorted(entries, key=lambda entry: -entry.rules[0].confidence)
