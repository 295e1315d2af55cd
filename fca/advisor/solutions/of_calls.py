"""Rules on a function's calls: where its values are near the best, and where they never are."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import hypergeom

from fca.advisor.solutions.attributes import Condition, SolutionRule
from solver.runtime.progress import Progress

# The chance of claiming any rule where the values are noise.
_FALSE_ALARM = 0.01
_MOST_CONDITIONS = 3
# How many premises of each length are made longer.
_BEAM = 12
# A premise must bring at least this share of its calls near the best.
_LEAST_CONFIDENCE = 0.7
# A rule that shares more of its calls with a better one says the same.
_MOST_OVERLAP = 0.7


class _Candidate(NamedTuple):
    # The logarithm of the chance that noise would do as well.
    chance: float
    premise: tuple[int, ...]
    near: str
    is_never: bool = False


def rules_of_calls(
    conditions: Sequence[Condition],
    table: np.ndarray,
    nearness: Mapping[str, np.ndarray],
    has_all: bool,
    progress: Progress,
) -> Iterator[SolutionRule]:
    """The strongest of each level of nearness in turn. `table` is (calls, conditions).

    Each passes Fisher's exact test, with Bonferroni's correction for all possible premises.
    """
    by_level: list[list[_Candidate]] = []
    for near, is_near in nearness.items():
        share = _FALSE_ALARM / len(nearness) / (_MOST_CONDITIONS + 1)
        candidates = list(_leading_to(table, near, is_near, share, progress))
        never = np.flatnonzero(~table[is_near].any(axis=0))
        cases = table[:, never].sum(axis=0)
        chances = _chance(cases, cases, ~is_near).tolist()
        candidates += [
            _Candidate(chance, (at,), near, True)
            for at, chance in zip(never.tolist(), chances, strict=True)
            if chance <= math.log(share / len(conditions))
        ]
        by_level.append(sorted(candidates))
    extents: list[Any] = []
    said: set[tuple[bool, frozenset[int]]] = set()
    for _, premise, near, is_never in filter(None, chain.from_iterable(zip_longest(*by_level))):
        extent = table[:, premise].all(axis=1)
        about = is_never, frozenset(conditions[at].variable for at in premise)
        if about in said or any(
            (extent & one).sum() > _MOST_OVERLAP * (extent | one).sum() for one in extents
        ):
            continue
        extents.append(extent)
        said.add(about)
        cases, hits = int(extent.sum()), int((nearness[near][extent] != is_never).sum())
        names = [conditions[at].words for at in premise]
        often = (
            f"never {near}, in {cases:,} calls"
            if is_never
            else f"{near} in {hits:,} calls of {cases:,}"
        )
        words = f"{' and '.join(names)}: {often}"
        yield SolutionRule(names, near, words, cases, hits, has_all and hits == cases)


def _leading_to(
    table: np.ndarray, near: str, is_near: np.ndarray, share: float, progress: Progress
) -> Iterator[_Candidate]:
    count, beam = table.shape[1], list[tuple[int, ...]]([()])
    for length in range(1, min(_MOST_CONDITIONS, count) + 1):
        longer: dict[tuple[int, ...], tuple[float, float]] = {}
        for premise in beam:
            progress.check()
            extent = table[:, premise].all(axis=1)
            cases, hits = table[extent].sum(axis=0), table[extent & is_near].sum(axis=0)
            chances = _chance(hits, cases, is_near)
            gains = np.flatnonzero(hits * extent.sum() > cases * is_near[extent].sum())
            for at in gains[np.argsort(chances[gains])[:_BEAM]].tolist():
                longer[tuple(sorted({*premise, at}))] = float(chances[at]), hits[at] / cases[at]
        beam = sorted(longer, key=longer.__getitem__)[:_BEAM]
        for premise, (chance, confidence) in longer.items():
            is_strong = chance <= math.log(share / math.comb(count, length))
            if (
                is_strong
                and confidence >= _LEAST_CONFIDENCE
                and _needs_each(table, premise, is_near)
            ):
                yield _Candidate(chance, premise, near)


def _needs_each(table: np.ndarray, premise: tuple[int, ...], is_near: np.ndarray) -> bool:
    """A search keeps to the values of its best point, so an idle condition often comes along."""
    for at in premise:
        others = table[:, [other for other in premise if other != at]].all(axis=1)
        extent = others & table[:, at]
        chance = _chance(is_near[extent].sum(), extent.sum(), is_near[others])
        if chance > math.log(_FALSE_ALARM / table.shape[1]):
            return False
    return True


def _chance(hits: np.ndarray, cases: np.ndarray, is_hit: np.ndarray) -> np.ndarray:
    """The logarithm of the chance of so many hits, in so many calls drawn at random."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(hypergeom.sf(hits - 1, len(is_hit), is_hit.sum(), cases)))
