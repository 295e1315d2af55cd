"""Advice: the kind of algorithm that the rules imply, then a ranking with its reasons."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import (
    Feature,
    Values,
    amount,
    in_words,
    plain_word,
    positions,
    range_words,
)
from fca.advisor.knowledge import DIMENSION, Knowledge
from fca.advisor.rules import Premises, SelectionRule
from fca.advisor.selector import Selector
from fca.advisor.thresholds import FEW_FEATURES, cuts_explaining, decisive_cuts, sides
from solver.runtime.errors import InputError

# The share of the weight that the least like cases lose, where a feature is unknown.
STRAY_SHARE = 0.02


@dataclass(frozen=True)
class Ranked:
    """An algorithm or a kind, judged on cases like the query. NaN is unknown.

    `loss` is the expected log10 pERT, PAR10, or a gap in quality. `solves` is the share of those
    cases that it solves, and `cost` what it then typically needs, in the advice's `unit`.
    """

    name: str
    loss: float
    rules: list[SelectionRule]
    solves: float = np.nan
    cost: float = np.nan


@dataclass(frozen=True)
class Advice:
    summary: str
    thin: bool
    single_best: str
    kinds: list[Ranked]
    ranking: list[Ranked]
    unit: str

    @property
    def best(self) -> str:
        return self.ranking[0].name

    def standing(self, entry: Ranked) -> str:
        if np.isnan(entry.loss):
            return "not run on such cases"
        cost = "" if np.isnan(entry.cost) else f"; expected {self.unit}: {amount(entry.cost)}"
        return f"solves it in {entry.solves:.0%} of like cases{cost}"


def recommend(knowledge: Knowledge, features: Values, dimension: int | None = None) -> Advice:
    """Rank a study's algorithms for a problem, with the rules behind each.

    Args:
        knowledge: a study, such as `read_study` gives.
        features: the problem's, by name; those left out are unknown.
        dimension: its number of variables, where the results have one.

    Example:
        advice = recommend(read_study("runtimes.csv"), {"customers": 30})
        print(advice.best, *advice.ranking[0].rules)
    """
    selector = knowledge.selector
    cases = selector.cases
    if dimension is not None and dimension < 1:
        raise InputError("the dimension must be at least 1")
    if dimension and DIMENSION.name in (plain_word(each.name) for each in cases.features):
        features = {**features, DIMENSION.name: dimension}
    query = positions(cases.features, features)
    varies = np.array([len(scale) > 1 for scale in cases.scales], bool)
    unknown = np.isnan(query[varies])
    stated = not unknown.all()
    weights = selector.weights(query[None])[0]
    if stated and unknown.any() and cases.is_noisy:
        weights = _without_strays(weights)
    expected = selector.expected(weights[None])[0]
    merits, usual = selector.merits(weights[None])[0], int(selector.usual(weights[None])[0])
    best = int(selector.choose(weights[None])[0]) if stated else usual
    order = [best, *(each for each in merits.argsort(kind="stable").tolist() if each != best)]
    doubt = _doubt(selector, stated, merits[best] > np.nanmin(merits))
    # The thresholds that matter overall may not be those that part these two.
    contest = np.sign(cases.filled[:, [best]] - cases.filled[:, [usual]])
    further = [side for cut in cuts_explaining(cases, contest, 3) for side in sides(cases, cut)]
    premises = Premises(cases, query, further)
    unit, solves, costs = _outlook(knowledge, weights, query)
    ranking = []
    for place, at in enumerate(order):
        rules = []
        if not np.isnan(expected[at]):
            rules += _comparison(cases, premises, order, place, order.index(usual))
            rules += _claims(cases, premises, weights, at)
        outlook = (np.nan, np.nan) if np.isnan(expected[at]) else (solves[at], costs[at])
        ranking.append(Ranked(cases.algorithms[at], float(expected[at]), rules, *outlook))
    kinds = knowledge.kinds
    implied = [] if doubt else _kinds(cases, premises, weights, kinds, best)
    summary = _summary(cases, best, usual, implied * (cases.algorithms[best] in kinds), doubt)
    summary += _beyond_range(cases, query)
    return Advice(summary, bool(doubt), cases.algorithms[usual], implied, ranking, unit)


def features_to_ask(knowledge: Knowledge) -> list[tuple[Feature, str]]:
    """The features, each with its range in words. Of many, the decisive ones come first.

    After a ratio or a threshold come the columns that it is worked out from.
    """
    cases = knowledge.selector.cases
    order = [*range(len(cases.features))]
    if len(order) > FEW_FEATURES:
        order = [*dict.fromkeys([*(cut.feature for cut in decisive_cuts(cases)), *order])]
    if knowledge.dimensions:
        order.remove(sized := len(order) - 1)
        order = [sized] * (len(knowledge.dimensions) > 1) + order
    asked = {plain_word(cases.features[at].name): at for at in order}
    fields: dict[str, tuple[Feature, str]] = {}
    for key, at in asked.items():
        fields[key] = (feature := cases.features[at]), range_words(cases.scales[at])
        is_worked_out = len(feature.columns) > 1 or feature.threshold is not None
        for column in feature.columns * is_worked_out:
            if plain_word(column) not in asked:
                purpose = f"It gives {feature.label}."
                fields[plain_word(column)] = Feature(column, description=purpose), ""
    return [*fields.values()]


def _without_strays(weights: np.ndarray) -> np.ndarray:
    """Taking both branches leaks weight to unlike cases, where one timeout outweighs the rest."""
    ascending = np.sort(weights)
    least = ascending[np.searchsorted(ascending.cumsum(), STRAY_SHARE)]
    kept = np.where(weights >= least, weights, 0)
    return np.asarray(kept / kept.sum())


def _outlook(
    knowledge: Knowledge, weights: np.ndarray, query: np.ndarray
) -> tuple[str, list[float], list[float]]:
    """A unit, and each algorithm's share of successes and their typical cost, on like cases."""
    cases = knowledge.selector.cases
    assert cases.outcomes
    unit, solved, costs, is_gap = cases.outcomes

    def mean(values: np.ndarray) -> np.ndarray:
        known = weights @ ~np.isnan(values)
        return np.asarray(weights @ np.nan_to_num(values) / np.where(known > 0, known, np.nan))

    typical = mean(costs) if is_gap else np.exp(mean(np.log(np.maximum(costs, 1e-12))))
    if sizes := knowledge.dimensions:
        size = sizes[0] if len(sizes) == 1 and np.isnan(query[-1]) else query[-1]
        unit, typical = (
            (f"{unit} a variable", typical) if np.isnan(size) else (unit, typical * size)
        )
    return unit, mean(np.where(cases.was_run, solved, np.nan)).tolist(), typical.tolist()


def _doubt(selector: Selector, stated: bool, overruled: bool) -> str:
    if len(selector.cases.algorithms) == 1:
        return "there are results for only one algorithm"
    if not stated:
        return "no feature is known" if selector.cases.features else "the study has no features"
    if np.isinf(selector.margin):
        return f"on held-out {selector.cases.noun} the rules do no better than one algorithm"
    return "no rule promises a clear gain" if overruled else ""


def _summary(cases: Cases, best: int, fallback: int, kinds: list[Ranked], doubt: str) -> str:
    name, usual = cases.algorithms[best], cases.algorithms[fallback]
    overall = f"the single best algorithm over all {cases.noun}"
    if fallback != cases.single_best:
        overall += " among those run on such cases"
    level = (cases.filled == cases.filled[:, [best]]).all(axis=0)
    if level.sum() > 1 and best == fallback:
        tied = in_words(np.array(cases.algorithms)[level].tolist())
        return f"It is a tie: {tied} are level on all {cases.noun}. Use {name}, or any of them."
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
    if not (own < rivals).any() and not (own > rivals).any():
        conclusion = f"{cases.algorithms[algorithm]} and {cases.algorithms[rival]} tie"
        holds = own == rivals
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
