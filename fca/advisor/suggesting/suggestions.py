"""Suggesting features one after another, each by what it adds to those before."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import NamedTuple

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.differences import check_new_name
from fca.advisor.features import YES_NO, Feature, FeatureTable, plain_word
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance.library import Library
from fca.advisor.suggesting.candidates import Candidates, read_candidates
from fca.advisor.suggesting.instances import files_in, measure_files
from fca.advisor.suggesting.pool import Offer, Pool
from fca.advisor.suggesting.trials import CLEAR_GAIN, Trial
from fca.advisor.thresholds import meets, sides
from fca.advisor.winners import winners
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress

SUGGESTIONS = 3
FEWEST_PROBLEMS = 10
# Of more cases, a random sample is used.
MOST_CASES = 2000
# In shares of the gap: the least worth suggesting, and what a ratio or a threshold must add.
LEAST_GAIN = 0.02
PRICE_OF_A_FORMULA = 0.03
THRESHOLD_FOLDS = 5
SHOWN_WINNERS = 8
ONLY_SHARPER = " Its own gain is small, but it clearly improves the forecast of results."


@dataclass(frozen=True)
class Suggestion:
    """A column, a ratio of two `columns`, or a threshold of either; `feature` is its name.

    `gain` is what it adds to the held-out gap closed, beyond the suggestions before it.
    `caution` is empty unless it may give the results away.
    """

    feature: str
    columns: tuple[str, ...]
    gain: float
    reason: str
    caution: str
    table: FeatureTable = field(repr=False)

    def named(self, knowledge: Knowledge, name: str | None = None) -> FeatureTable:
        """Its values, under a name that the study does not have yet."""
        name = self.feature if name is None else name.strip()
        check_new_name(name, knowledge)
        feature = self.table.features[0]
        if plain_word(name) != plain_word(self.feature):
            feature = replace(feature, columns=self.columns)
            if plain_word(name) in map(plain_word, self.columns):
                raise InputError(f"it is made from {name}, so it needs another name")
        return FeatureTable.of_feature(replace(feature, name=name), self.table.column(self.feature))

    def added_to(self, knowledge: Knowledge, name: str | None = None) -> Knowledge:
        """The study with this as a feature, which advice works out from its columns."""
        return replace(knowledge, features=knowledge.features.joined(self.named(knowledge, name)))


class Suggestions(list[Suggestion]):
    """The best first. `summary` says what was tried, and `notes` what was left out."""

    def __init__(self, found: Iterable[Suggestion], summary: str, notes: list[str]) -> None:
        super().__init__(found)
        self.summary, self.notes = summary, notes


class _Tried(NamedTuple):
    offer: Offer
    feature: Feature
    trial: Trial
    gain: float


def suggest(
    knowledge: Knowledge,
    candidates: AnyPath | Candidates | None = None,
    instances: AnyPath | None = None,
    count: int = SUGGESTIONS,
    rejected: Iterable[Collection[str]] = (),
    progress: Progress | None = None,
) -> Suggestions:
    """Features that would improve a study's advice by more than the luckiest of so many.

    Args:
        knowledge: a study, such as `read_study` gives. Ratios of its features are tried too.
        candidates: a table with a row a problem.
        instances: a folder of the problems' files, which are measured.
        count: the most to suggest.
        rejected: the `columns` of suggestions that are not wanted.
        progress: takes reports, and can cancel.

    Example:
        study = read_study("runtimes.csv", "features.csv")
        for each in suggest(study, "candidates.csv"):
            print(each.feature, each.gain)
            study = each.added_to(study)
    """
    progress = progress or Progress()
    if isinstance(candidates, str | PathLike):
        candidates = read_candidates(candidates, knowledge.problems)
    candidates = candidates or Candidates()
    if instances:
        files = files_in(instances, knowledge.problems)
        candidates = measure_files(files, progress).joined(candidates)
    cases = _cases(knowledge, candidates)
    if not cases.gap:
        name = cases.algorithms[cases.single_best]
        return Suggestions([], f"No feature can help: {name} is never beaten.", [])
    pool, found = Pool(cases, knowledge, candidates, rejected), list[Suggestion]()
    if not any(pool.counts):
        return Suggestions([], "There are no candidates to try yet.", pool.notes)
    tried = "Tried {:,} columns and {:,} ratios.".format(*pool.counts)
    start = base = Trial(cases, progress)
    for place in range(count):
        progress.report(f"Looking for suggestion {place + 1}", place, count)
        if base.gap_closed > 1 - LEAST_GAIN:
            break
        finalists = [_tried(pool, base, offer) for offer in pool.finalists(base, progress)]
        best = _best(pool, base, finalists) or _sharpest(base, finalists if found else [])
        if not best:
            break
        found.append(_suggestion(pool, base, best))
        pool.spend(best.offer)
        base = best.trial
    closed = f"Held-out advice closes {start.gap_closed:.2f} of the gap"
    verdict = f"{closed}, and {base.gap_closed:.2f} with what is suggested."
    if not found:
        verdict = f"None improves the advice by more than chance would. {closed}."
    return Suggestions(_with_shared_gains(found), f"{tried} {verdict}", pool.notes)


def values_by_winner(knowledge: Knowledge, suggestion: Suggestion) -> dict[str, np.ndarray]:
    """Its values in the cases that each algorithm wins, for those that win most."""
    cases = knowledge.cases
    values = suggestion.table.matrix(cases.groups.tolist())[:, 0]
    wins = winners(cases) & ~np.isnan(values)[:, None]
    leading = np.argsort(-wins.sum(axis=0), kind="stable")[:SHOWN_WINNERS]
    return {cases.algorithms[at]: values[wins[:, at]] for at in leading if wins[:, at].any()}


def rejections(library: Library) -> list[list[str]]:
    return library.read("rejected") or []


def reject(library: Library, suggestion: Suggestion) -> None:
    """It is not suggested again; and if it is one column, nor is anything made from it."""
    library.edit("rejected", lambda earlier: [*(earlier or ()), suggestion.columns])


def forget_rejections(library: Library) -> None:
    library.edit("rejected", lambda _: [])


def _cases(knowledge: Knowledge, candidates: Candidates) -> Cases:
    """Those that advice would learn from."""
    cases = knowledge.cases
    kept = cases.was_run.sum(axis=1) > 1
    described = np.array([bool(candidates.table.values.get(name)) for name in cases.groups])
    if described.any() and not knowledge.features.features:
        kept &= described
    turns = np.random.default_rng(0).random(len(cases.first_rows))[cases.group_numbers]
    cases = cases.take(kept & (turns <= np.sort(turns[kept])[:MOST_CASES].max(initial=0)))
    if len(cases.first_rows) < FEWEST_PROBLEMS:
        cause = f"suggesting needs at least {FEWEST_PROBLEMS} {cases.noun}"
        raise InputError(f"{cause} on which two algorithms ran, not {len(cases.first_rows)}")
    return cases


def _tried(pool: Pool, base: Trial, *offers: Offer) -> _Tried:
    trial = base.adding(*((pool.feature(each), pool.of(each)) for each in offers))
    return _Tried(offers[0], pool.feature(offers[0]), trial, trial.gap_closed - base.gap_closed)


def _best(pool: Pool, base: Trial, finalists: list[_Tried]) -> _Tried | None:
    """The one that gains most, where a formula must gain more than a plain column."""

    def merit(tried: _Tried) -> float:
        return tried.gain - PRICE_OF_A_FORMULA * (len(tried.offer) - 1)

    columns = {each.offer for each in finalists if len(each.offer) == 1}
    for tried in sorted(finalists, key=merit, reverse=True):
        parts, trial = [(at,) for at in tried.offer if pool.is_new[at]], tried.trial
        if merit(tried) < LEAST_GAIN:
            break
        if not trial.gains_clearly(base):
            tried = tried._replace(gain=trial.again.gap_closed - base.again.gap_closed)
            if merit(tried) < LEAST_GAIN or not trial.predicts_better(base):
                continue
        # Two columns that each matter make a good ratio, but are better apart.
        is_apart = len(parts) > 1 and not columns.isdisjoint(parts)
        if is_apart and _tried(pool, base, *parts).trial.gap_closed > trial.gap_closed + CLEAR_GAIN:
            continue
        sharper = _as_threshold(pool, base, tried)
        return sharper if sharper and sharper.trial.gains_clearly(trial) else tried
    return None


def _sharpest(base: Trial, finalists: list[_Tried]) -> _Tried | None:
    """The column that best forecasts the results, if it clearly improves on the base.

    An earlier suggestion was chosen for its gain, luck included, which hides that of the next.
    """
    clear = (
        each._replace(gain=max(each.gain, 0))
        for each in finalists
        if len(each.offer) == 1 and each.trial.predicts_better(base)
    )
    return min(clear, key=lambda each: np.square(each.trial.residuals).sum(), default=None)


def _as_threshold(pool: Pool, base: Trial, tried: _Tried) -> _Tried | None:
    """As a yes or no. In its trial, a problem's side is by a threshold found without it."""
    offer, feature, values = tried.offer, tried.feature, pool.of(tried.offer)
    known = ~np.isnan(values)
    if feature.levels or len(np.unique(values[known])) <= 2:
        return None
    if tried.trial.gap_closed > 1 - CLEAR_GAIN or not pool.is_sharp(offer, base.residuals):
        return None
    folds = np.random.default_rng(0).permutation(len(values)) % THRESHOLD_FOLDS
    marks = np.full(len(values), np.nan)
    for fold in range(THRESHOLD_FOLDS):
        if cut := pool.cut(offer, base.residuals, known & (folds != fold)):
            held = known & (folds == fold)
            marks[held] = values[held] >= cut.above
    if not (cut := pool.cut(offer, base.residuals, known)):
        return None
    name, columns = f"{feature.name} ≥ {cut.above:g}", feature.columns or (feature.name,)
    feature = Feature(name, YES_NO, columns=columns, threshold=cut.above)
    trial = base.adding((feature, marks))
    return _Tried(offer, feature, trial, trial.gap_closed - base.gap_closed)


def _suggestion(pool: Pool, base: Trial, tried: _Tried) -> Suggestion:
    feature, columns = tried.feature, tuple(pool.features[at].name for at in tried.offer)
    if feature.columns:
        feature = replace(feature, description=f"Worked out as {feature.label}.")
    table = pool.table.only(columns).joined(FeatureTable((feature,), {})).completed()
    return Suggestion(
        feature.name,
        columns,
        tried.gain,
        _reason(pool, base, tried.offer) + ONLY_SHARPER * (tried.gain < LEAST_GAIN),
        next(filter(None, map(pool.doubts.get, columns)), ""),
        table.only([feature.name]),
    )


def _reason(pool: Pool, base: Trial, offer: Offer) -> str:
    """The algorithm whose wins differ most between the sides of its best threshold."""
    alone, cases = pool.alone(offer), base.cases
    known = ~np.isnan(pool.of(offer))
    if not (cut := pool.cut(offer, base.residuals, known)):
        return ""
    wins, known = winners(cases), known[cases.group_numbers]
    claims = []
    for side in sides(alone, cut):
        inside = meets(alone.positions, side)[cases.group_numbers]
        here, there = wins[inside], wins[known & ~inside]
        for at, lead in enumerate(here.mean(axis=0) - there.mean(axis=0)):
            text = (
                f"Where {alone.words(side)}, {cases.algorithms[at]} wins {here[:, at].sum():,} of"
                f" {len(here):,} cases; elsewhere {there[:, at].sum():,} of {len(there):,}."
            )
            claims.append((lead, text))
    return max(claims)[1]


def _with_shared_gains(found: list[Suggestion]) -> list[Suggestion]:
    """One that gains more than those before it owes that to them, so they share it equally."""
    runs: list[list[float]] = []
    for each in found:
        runs.append([each.gain])
        while len(runs) > 1 and np.mean(runs[-1]) > np.mean(runs[-2]):
            runs[-2:] = [runs[-2] + runs[-1]]
    gains = (float(np.mean(run)) for run in runs for _ in run)
    return [replace(each, gain=gain) for each, gain in zip(found, gains, strict=True)]
