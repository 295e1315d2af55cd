"""The columns and ratios on offer, and the few of them that are worth a trial."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import Feature, plain_word
from fca.advisor.knowledge import Knowledge
from fca.advisor.selector import MOST_CATEGORIES
from fca.advisor.suggesting.candidates import Candidates
from fca.advisor.suggesting.leaks import Leaks, likeness
from fca.advisor.suggesting.screen import Screen
from fca.advisor.suggesting.trials import Trial
from fca.advisor.thresholds import Threshold, cuts_explaining, meets, sides
from solver.runtime.errors import some_of
from solver.runtime.progress import Progress

# The place of a column, or those of a ratio's two.
Offer = tuple[int, ...]

# Past this many values of ratios, only the columns that explain most alone are paired.
MOST_RATIO_VALUES = 12_000_000
MOST_RATIOS = 50_000
RATIOS_AT_ONCE = 1000
# How many of those that pass the bar get a closer look, and how many of each kind a trial.
EXAMINED = 40
TRIED_COLUMNS = 3
TRIED_RATIOS = 2
# The rank correlation from which one candidate is a near copy of another.
NEAR_COPY = 0.9
# In deviance: Akaike's price for one more parameter.
PRICE_OF_A_RATIO = 2
# A threshold that explains less of the residuals is no match for the whole number.
SHARP_SHARE = 0.25


class Pool:
    """The study's own features count too, but only as parts of ratios.

    `values` is (columns, problems), with the problems in the order of the cases' groups.
    """

    def __init__(
        self,
        cases: Cases,
        knowledge: Knowledge,
        candidates: Candidates,
        rejected: Iterable[Collection[str]],
    ) -> None:
        self._cases = replace(cases, claims=(), outcomes=None).take(cases.first_rows)
        problems = self._cases.groups.tolist()
        self.notes, self.doubts = [*candidates.notes], dict[str, str]()
        names = {plain_word(each.name) for each in cases.features}
        offered, leaks, leaking = candidates.table, Leaks(knowledge, cases), []
        for feature, values in zip(offered.features, offered.matrix(problems).T, strict=True):
            if plain_word(feature.name) not in names:
                cause, self.doubts[feature.name] = leaks.judge(feature, values)
                leaking += [feature.name] * bool(cause)
                self.notes += [f"Left out {feature.name}: {cause}."] * bool(cause)
        if had := [each.name for each in offered.features if plain_word(each.name) in names]:
            self.notes.append(f"The study has these already: {some_of(had)}.")
        refused = [frozenset(map(plain_word, columns)) for columns in rejected]
        unwanted = [name for columns in refused if len(columns) == 1 for name in columns]
        offered = offered.without(*leaking, *had, *unwanted)
        known = knowledge.features
        made = [each for each in known.features if each.columns]
        self.table = known.without(*(each.name for each in made)).joined(offered)
        self.features, self.values = self.table.features, self.table.matrix(problems).T
        self.is_new = np.array([plain_word(each.name) not in names for each in self.features], bool)
        places = {plain_word(each.name): at for at, each in enumerate(self.features)}
        spent = [*refused, *([*map(plain_word, each.columns)] for each in made)]
        self._spent = {frozenset(places.get(name, -1) for name in columns) for columns in spent}
        self._pairs = self._all_pairs()

    @property
    def counts(self) -> tuple[int, int]:
        """How many columns and ratios there are to try."""
        return len(self._columns()), len(self._pairs)

    def spend(self, offer: Offer) -> None:
        self._spent.add(frozenset(offer))

    def feature(self, offer: Offer) -> Feature:
        if len(offer) == 1:
            return self.features[offer[0]]
        names = tuple(self.features[at].name for at in offer)
        return Feature(" / ".join(names), columns=names)

    def of(self, offer: Offer) -> np.ndarray:
        """Its value for each problem."""
        return self.values[offer[0]] if len(offer) == 1 else self._ratios(np.array([offer]))[0]

    def finalists(self, base: Trial, progress: Progress) -> list[Offer]:
        """The best of the columns and ratios that pass a bar: by a split, or among look-alikes."""
        screen = Screen(residuals := base.residuals, progress)
        rows, owners = self._splittable()
        shares = np.zeros(len(self.features))
        np.maximum.at(shares, owners, screen.shares(rows))
        columns = self._columns()
        rows = rows[np.isin(owners, columns)]
        bar = screen.bar(rows[screen.sample(len(rows))], len(rows))
        passed: list[Offer] = [
            (at,) for at in sorted(columns, key=lambda at: -shares[at]) if shares[at] > bar
        ]
        neighbours = base.neighbours()
        bar = neighbours.bar(len(columns))
        telling = [(at,) for at in columns if neighbours.agreement(self.values[at]) > bar]
        telling.sort(key=lambda offer: neighbours.error(self.of(offer)))
        passed = self._best_fitting(passed, residuals)
        ratios = self._best_fitting(self._passing_ratios(screen, shares), residuals)
        ratios = ratios or self._own_ratio(base.cases.group_means(base.results), progress)
        chosen = self._distinct([*passed[:1], *telling, *passed], TRIED_COLUMNS)
        return chosen + self._distinct(ratios, 1 if chosen else TRIED_RATIOS)

    def cut(self, offer: Offer, residuals: np.ndarray, rows: np.ndarray) -> Threshold | None:
        """Its threshold that explains most of the residuals of these problems."""
        return next(iter(cuts_explaining(self.alone(offer).take(rows), residuals[rows], 1)), None)

    def alone(self, offer: Offer) -> Cases:
        """A case for each problem, with this as the only feature."""
        positions = self.of(offer)[:, None]
        return replace(self._cases, features=(self.feature(offer),), positions=positions)

    def _columns(self) -> list[int]:
        new = np.flatnonzero(self.is_new).tolist()
        return [at for at in new if frozenset([at]) not in self._spent]

    def _all_pairs(self) -> np.ndarray:
        """Each once, over the column with fewer zeros, else the smaller; never over a negative."""
        numbers = [
            at
            for at, (feature, values) in enumerate(zip(self.features, self.values, strict=True))
            if not feature.levels and len(np.unique(values[~np.isnan(values)])) > 2
        ]
        # People speak of edges a vertex, not of vertices an edge.
        numbers.sort(key=lambda at: -np.nanmedian(self.values[at]))
        pairs = np.array(numbers, int)[np.column_stack(np.triu_indices(len(numbers), 1))]
        faults = np.where((self.values < 0).any(axis=1), np.inf, (self.values == 0).sum(axis=1))
        pairs = np.where(faults[pairs[:, :1]] < faults[pairs[:, 1:]], pairs[:, ::-1], pairs)
        return pairs[np.isfinite(faults[pairs[:, 1]])]

    def _ratios(self, pairs: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            ratios = self.values[pairs[:, 0]] / self.values[pairs[:, 1]]
        return np.where(np.isfinite(ratios), ratios, np.nan)

    def _splittable(self) -> tuple[np.ndarray, np.ndarray]:
        """The columns with their categories one-hot encoded, and which column each row is of."""
        rows, owners = [np.empty((0, self.values.shape[1]))], []
        for at, (feature, values) in enumerate(zip(self.features, self.values, strict=True)):
            own = values[None]
            if not feature.ordered:
                counts = np.bincount(values[~np.isnan(values)].astype(int))
                commonest = np.argsort(-counts, kind="stable")[:MOST_CATEGORIES, None]
                own = np.where(np.isnan(values), np.nan, values == commonest)
            rows.append(own)
            owners += [at] * len(own)
        return np.vstack(rows), np.array(owners, int)

    def _passing_ratios(self, screen: Screen, alone: np.ndarray) -> list[Offer]:
        if not len(pairs := self._pairs):
            return []
        # The bar is for all ratios, so that leaving some out by what they explain is safe.
        bar = screen.bar(self._ratios(pairs[screen.sample(len(pairs))]), len(pairs))
        most = min(MOST_RATIOS, MOST_RATIO_VALUES // self.values.shape[1])
        pairs = pairs[np.argsort(-alone[pairs].sum(axis=1), kind="stable")[:most]]
        parts = np.array_split(pairs, len(pairs) // RATIOS_AT_ONCE + 1)
        shares = np.concatenate([screen.shares(self._ratios(part)) for part in parts])
        best = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > bar)]
        offers = [*map(tuple, pairs[best[: EXAMINED + len(self._spent)]].tolist())]
        return [each for each in offers if frozenset(each) not in self._spent]

    def _own_ratio(self, results: np.ndarray, progress: Progress) -> list[Offer]:
        """Trees half learn a ratio of their own features, so little of it is left in residuals."""
        own = self._pairs[~self.is_new[self._pairs].any(axis=1)]
        if not 0 < len(own) <= RATIOS_AT_ONCE:
            return []
        best = tuple(own[Screen(results, progress).shares(self._ratios(own)).argmax()].tolist())
        return [] if frozenset(best) in self._spent else self._best_fitting([best], results)

    def _best_fitting(self, offers: Sequence[Offer], residuals: np.ndarray) -> list[Offer]:
        """In order of the fit of their exact thresholds.

        A ratio must fit better than either of its columns, by more than a choice of divisor buys.
        """
        misfit = cache(partial(self._misfit, residuals))
        price = 2 * np.log(max(len(self.features), 1)) + PRICE_OF_A_RATIO
        return [
            offer
            for offer in sorted(offers[:EXAMINED], key=misfit)
            if len(offer) == 1 or all(misfit(offer) + price < misfit((at,)) for at in offer)
        ]

    def _distinct(self, offers: Iterable[Offer], count: int) -> list[Offer]:
        """The first that are no near copies of those before."""
        chosen: list[Offer] = []
        for offer in offers:
            copies = (likeness(self.of(offer), self.of(each)) >= NEAR_COPY for each in chosen)
            if len(chosen) < count and offer not in chosen and not any(copies):
                chosen.append(offer)
        return chosen

    def is_sharp(self, offer: Offer, residuals: np.ndarray) -> bool:
        """Whether one threshold of it explains much of the residuals."""
        left = np.exp(self._misfit(residuals, offer) / len(residuals))
        return bool(left < (1 - SHARP_SHARE) * residuals.var(axis=0).sum() * len(residuals))

    def _misfit(self, residuals: np.ndarray, offer: Offer) -> float:
        """The deviance of the residuals about their means on either side of its best threshold."""
        rest, values = residuals - residuals.mean(axis=0), self.of(offer)
        if cut := self.cut(offer, residuals, known := ~np.isnan(values)):
            inside = meets(values[:, None], sides(self.alone(offer), cut)[0])
            for side in (inside, known & ~inside):
                rest[side] -= rest[side].mean(axis=0)
        return float(len(rest) * np.log(np.square(rest).sum() + 1e-12))
