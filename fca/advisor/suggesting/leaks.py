"""Candidates that give the results away, and so cannot be known of a new problem."""

from itertools import combinations, compress

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import Feature, plain_word
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance import vocabulary
from fca.advisor.performance.measures import Runs
from fca.advisor.selector import shortlist

# Rank correlations with a result. Past the first, a column that is named like one is one;
# past the second, any column earns a warning.
NAMED_LIKENESS = 0.9
SUSPECT_LIKENESS = 0.98
# A first look ranks each among all its values, which understates a likeness.
ROUGH_LIKENESS = 0.8
# With fewer different values than this, a feature can be in a result's order by chance.
FEWEST_VALUES = 12
_RESULT_WORDS = {"time", "runtime", "seconds", "par10", "gap", "regret", *vocabulary.RESULT} - {"y"}
_WINNER_WORDS = {"winner", "fastest", "vbs", "oracle", "speedup"}


class Leaks:
    def __init__(self, knowledge: Knowledge, cases: Cases) -> None:
        """A candidate's values will be for the groups of these cases."""
        self._algorithms = {plain_word(name) for name in cases.algorithms}
        self._single = {f"the results of {name}" for name in cases.algorithms}
        own = cases.group_means(cases.losses)
        if isinstance(measure := knowledge.measure, Runs):
            # As a table would hold them: without penalties, and not as gaps to the best.
            places = {str(case.function): at for at, case in enumerate(knowledge.table.cases)}
            own = measure.solved_means.T[[places[name] for name in cases.groups[cases.first_rows]]]
        results = {f"the results of {name}": own[:, at] for at, name in enumerate(cases.algorithms)}
        results["the least results"] = np.fmin.reduce(own, axis=1)
        results["the largest results"] = np.fmax.reduce(own, axis=1)
        results["the mean results"] = own.mean(axis=1)
        for one, other in combinations(shortlist(cases, 4), 2):
            pair = f"{cases.algorithms[one]} and {cases.algorithms[other]}"
            results[f"the difference between {pair}"] = own[:, one] - own[:, other]
            with np.errstate(all="ignore"):
                results[f"the ratio of {pair}"] = own[:, one] / own[:, other]
        self._results = {name: np.where(np.isinf(x), np.nan, x) for name, x in results.items()}
        self._ranks = np.array([*map(_ranks, self._results.values())])

    def judge(self, feature: Feature, values: np.ndarray) -> tuple[str, str]:
        """Why it must be left out, and why it is suspect; either may be empty."""
        words = set(vocabulary.words_of(feature.name))
        if words & _WINNER_WORDS or (feature.levels and self._are_algorithms(feature.levels)):
            return "it names a result", ""
        alike = {} if feature.levels else self._alike(values)
        if not alike:
            return "", ""
        closest = max(alike, key=alike.__getitem__)
        copies = [name for name in alike if _is_in_order(values, self._results[name])]
        # What orders the results of several algorithms at once is their cause.
        if copies and len(self._single.intersection(copies)) < 2:
            return f"it repeats {copies[0]}", ""
        named = (set(vocabulary.words_of(name)) for name in self._algorithms)
        is_named = any(own and own <= words for own in named)
        if is_named or words & _RESULT_WORDS:
            return f"it repeats {closest}", ""
        doubt = (
            f"{feature.name} follows {closest} closely: use it only if it is known before a run."
        )
        return "", doubt * (alike[closest] > SUSPECT_LIKENESS)

    def _alike(self, values: np.ndarray) -> dict[str, float]:
        """The results that these follow, each with its likeness."""
        alike = {}
        rough = _correlations(_ranks(values), self._ranks)
        for name in compress(self._results, rough > ROUGH_LIKENESS):
            known = ~np.isnan(values + (result := self._results[name]))
            if min(len(np.unique(each[known])) for each in (values, result)) >= FEWEST_VALUES:
                alike[name] = likeness(values, result)
        return {name: each for name, each in alike.items() if each > NAMED_LIKENESS}

    def _are_algorithms(self, levels: tuple[str, ...]) -> bool:
        return 2 * len(self._algorithms.intersection(levels)) > len(levels) > 1


def likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The size of their rank correlation, where both are known."""
    known = ~np.isnan(first + second)
    return float(_correlations(_ranks(first[known]), _ranks(second[known])[None])[0])


def _ranks(values: np.ndarray) -> np.ndarray:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.where(np.isnan(values), np.nan, (counts.cumsum() - counts / 2)[places])


def _correlations(own: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Their sizes, with each row where both are known."""
    known = ~np.isnan(own + rows)
    count = np.maximum(known.sum(axis=1, keepdims=True), 1)
    x, y = (np.where(known, each, 0) for each in (own, rows))
    x, y = (known * (each - each.sum(axis=1, keepdims=True) / count) for each in (x, y))
    spreads = np.linalg.norm(x, axis=1) * np.linalg.norm(y, axis=1)
    return np.asarray(np.abs((x * y).sum(axis=1)) / np.where(spreads, spreads, np.inf))


def _is_in_order(values: np.ndarray, result: np.ndarray) -> bool:
    """Whether they only rise, or only fall, with the result; rounding may have made ties."""
    known = ~np.isnan(values + result)
    both_ways = (values[known], -values[known])
    return any((np.diff(x[np.lexsort((x, result[known]))]) >= 0).all() for x in both_ways)
