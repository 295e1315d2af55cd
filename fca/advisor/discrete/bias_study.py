"""The trials of biases as a context for the lattice, and as a study for the advisor."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fca.advisor.discrete.bias_rules import NEAR, BiasRule, bias_words, outcome
from fca.advisor.discrete.bias_trials import stored_trials
from fca.advisor.discrete.shape import FEATURES
from fca.advisor.features import YES_NO, Feature, FeatureTable, worded_feature
from fca.advisor.performance.results import Results
from fca.advisor.thresholds import meets
from fca.advisor.winners import context_of
from fca.context.context import Context, numbered
from solver.experiments.performance import PerformanceTable
from solver.runtime.errors import InputError
from solver.search.algorithms import with_names
from solver.store.workspace import Workspace


def bias_context(rules: Sequence[BiasRule]) -> Context:
    """The trials behind some rules, with what the rules speak of and what came of each trial."""
    if not (trials := [trial for rule in rules for trial in rule.trials]):
        raise InputError("no bias has been tried beside runs without it yet")
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(trials), bool))
    for at, trial in enumerate(trials):
        own = trial.setting
        facts = [f"the bias is {bias_words(own)}", f"the algorithm is {with_names(own.method)}"]
        facts += [f"κ is {own.kappa:g}" if own.kappa else "κ is its own", *[NEAR] * own.is_near]
        for fact in [*facts, f"family is {own.family or 'unknown'}", f"it {outcome(trial)}"]:
            columns[fact][at] = True
    positions = np.array([trial.features for trial in trials])
    for rule in rules:
        columns |= {words: meets(positions, each) for each, words in rule.conditions.items()}
    names = numbered(trial.instance or "unnamed" for trial in trials)
    return context_of(names, columns, "When a bias helps")


def stored_bias_trials(workspace: Workspace, titled: bool = False) -> list[Results]:
    """Each method's seconds with and without each bias; a tie has those without."""
    trials = [trial for trial in stored_trials(workspace) if not trial.setting.counts_calls]
    if not trials:
        return []
    firsts = {trial.key: trial for trial in trials}
    places = {key: place for place, key in enumerate(firsts)}
    seconds: dict[tuple[str, int], float] = {}
    for trial in trials:
        own = trial.setting
        method = with_names(own.method) if titled else own.method
        biased = f"{method} + {own.bias}" + (f", κ = {own.kappa:g}" if own.kappa else "")
        plain = seconds.setdefault((method, places[trial.key]), trial.plain_cost)
        gain = 0 if trial.is_tie else trial.gain
        seconds[biased, places[trial.key]] = plain / math.exp(gain)
    contenders, cases = zip(*seconds, strict=True)
    algorithms, rows = np.unique(contenders, return_inverse=True)
    names = numbered(trial.instance or "unnamed" for trial in firsts.values())
    facts = {"sense": "runtime", "unit": "seconds", "cutoff": max(seconds.values())}
    runs = [rows, np.array(cases), np.array([*seconds.values()]), np.ones(len(rows))]
    table = PerformanceTable.of_runs(algorithms.tolist(), names, runs, name="Your trials", **facts)
    tried = dict(zip(names, firsts.values(), strict=True))
    numbers = np.array([trial.features for trial in tried.values()])
    features = FeatureTable.of_numbers(FEATURES, names, numbers)
    families = {name: one.setting.family for name, one in tried.items() if one.setting.family}
    nearness = {name: YES_NO[one.setting.is_near] for name, one in tried.items()}
    for feature, values in (
        (worded_feature("family", families.values()), families),
        (Feature("remembered_solution", YES_NO, f"Whether {NEAR}."), nearness),
    ):
        features = FeatureTable.of_feature(feature, values).joined(features) if values else features
    return [Results(table.name, tables=[table], features=features)]
