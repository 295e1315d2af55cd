"""A model of a function, fitted to its calls: main effects, and interactions that beat chance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from solver.inspection.basis import HIGHEST_DEGREE, Basis, Grids, called_grids
from solver.inspection.effects import Accuracy, Effects, Term
from solver.inspection.evidence import FALSE_ALARM, squared_distances
from solver.inspection.selection import NEGLIGIBLE, Feature, clusters_of, select, table_of
from solver.problems.space import Space
from solver.runtime.progress import Progress

LEAST_CALLS = 8
# Of more calls, stretches spread over the run are read.
MOST_CALLS = 4000
_STRETCH = 50
# With more columns than this, only main effects are fitted.
MOST_COLUMNS = 1500
_CALLS_A_COLUMN = 4
# The run is cut into periods, which are dealt out to the folds.
_PERIODS = 12
_FOLDS = 4
_LEAST_CHECKED = 20
_CAPPED_SHARE = 0.1
# In jackknife errors over the folds; an effect of less is called unsure.
_SURE = 2
_PENALTIES = np.geomspace(1e-13, 1e4, 52)


class Surface:
    def __init__(
        self,
        space: Space,
        points: np.ndarray,
        values: np.ndarray,
        sign: int,
        groups: Sequence[Sequence[int]] | None,
        progress: Progress,
        grids: Grids | None = None,
    ) -> None:
        """`groups` are sets of bits that are worth a test; with None, no interaction is sought."""
        numbers = max(int(space.of_type("integer", "real").sum()), 1)
        degree = np.clip(len(points) // (_CALLS_A_COLUMN * numbers), 2, HIGHEST_DEGREE)
        self.basis = basis = Basis(space, int(degree), grids or called_grids(space, points))
        columns, self._mean = basis.of(points), values.mean()
        self._scale = np.abs(values - self._mean).max() or 1.0
        scaled = (values - self._mean) / self._scale
        # Each with the call by which it beat chance.
        self.features: dict[Feature, int] = {}
        self.groups = [*groups] if groups and space.is_binary else []
        if groups is not None and columns.shape[1] <= MOST_COLUMNS:
            self.groups += clusters_of(columns, sign * scaled) if space.is_binary else []
            self.features = select(basis, columns, sign * scaled, self.groups, progress)
        self._columns, self._scaled = columns, scaled
        self.keep(self.features)

    def keep(self, features: dict[Feature, int]) -> None:
        """Fit the main effects and these interactions."""
        self.features, basis, scaled = features, self.basis, self._scaled
        table = self._table(self._columns)
        self._centre = table.mean(axis=0)
        # Curvature is shrunk more than slopes are, and a confirmed interaction hardly at all.
        priors = np.append(1 / basis.degrees.clip(1) ** 1.5, np.full(len(self.features), 10))
        weights, has_trend = _ridge((table - self._centre) * priors, scaled)
        self._weights, self.beats_chance = priors * weights, has_trend or bool(features)

    def _table(self, columns: np.ndarray) -> np.ndarray:
        return np.hstack([columns, table_of(list(self.features), columns)])

    def predict(self, points: np.ndarray) -> np.ndarray:
        table = self._table(self.basis.of(points))
        return np.asarray(self._mean + (table - self._centre) @ self._weights * self._scale)

    def variables_of(self, feature: Feature) -> tuple[int, ...]:
        return tuple(self.basis.owners[list(feature.columns)].tolist())

    def effects(self) -> Effects:
        basis, space = self.basis, self.basis.space
        main, joint = np.split(self._weights.copy(), [len(basis.owners)])
        variances, slopes, curves, terms = np.zeros(len(space)), np.zeros(len(space)), {}, []
        for feature, weight in zip(self.features, joint.tolist(), strict=True):
            variance, variables = weight**2, self.variables_of(feature)
            if feature.patterns:
                # A pattern's indicator has a part that is linear in its bits.
                linear = np.sum(feature.patterns, axis=0) * 0.5 ** len(variables)
                main[list(variables)] += weight * linear
                chance = len(feature.patterns) * 0.5 ** len(variables)
                variance *= chance * (1 - chance) - linear @ linear
            variances[list(variables)] += variance / len(variables)
            terms.append(Term(variables, self._words(feature), weight * self._scale, variance))
        is_bit = space.of_type("bit")
        slopes[is_bit] = 2 * main[is_bit[basis.owners]]
        variances += slopes**2 / 4
        for at, grid in basis.grids.items():
            changes = basis.along(at, grid) @ main[basis.owners == at]
            curves[at] = (
                [space[at].value(number) for number in grid.tolist()],
                changes * self._scale,
            )
            variances[at] += changes.var()
        terms = [term._replace(share=term.share / (variances.sum() or 1)) for term in terms]
        terms.sort(key=lambda term: -term.share)
        return Effects(variances, slopes * self._scale, terms, curves, is_exact=False)

    def _words(self, feature: Feature) -> str:
        names = [self.basis.columns[column].words for column in feature.columns]
        if not feature.patterns:
            return " × ".join(names)
        setting = zip(names, feature.patterns[0], strict=True)
        opposite = ", or the opposite" * (len(feature.patterns) > 1)
        return ", ".join(f"{name} = {int(spin > 0)}" for name, spin in setting) + opposite


def read_calls(count: int) -> np.ndarray:
    """Which of a run's calls a model is fitted to."""
    if count <= MOST_CALLS:
        return np.arange(count)
    firsts = np.linspace(0, count - _STRETCH, MOST_CALLS // _STRETCH).astype(np.int64)
    return np.unique(firsts[:, None] + np.arange(_STRETCH))


def checked_effects(
    surface: Surface,
    points: np.ndarray,
    values: np.ndarray,
    sign: int,
    groups: Sequence[Sequence[int]] | None,
    progress: Progress,
) -> Effects:
    """With the accuracy of the whole method, selection included, on calls that it has not seen.

    Each fold of the calls is held out in turn. Since a near copy is no test, only the half of it
    that lies farthest from the fitted calls is scored, and the nearest of those is a rival guess.
    An approximate `surface` loses the interactions that most folds do not find again.
    """
    basis, guesses, refitted = surface.basis, [], []
    places = basis.places(basis.of(points))
    found_again: Counter[tuple[int, ...]] = Counter()
    folds = np.arange(len(points)) * min(_PERIODS, len(points)) // len(points) % _FOLDS
    for fold in range(_FOLDS):
        held, seen = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        apart = squared_distances(places[held], places[seen])
        far = np.argsort(apart.min(axis=1), kind="stable")[len(held) // 2 :]
        other = Surface(
            basis.space, points[seen], values[seen], sign, groups, progress, basis.grids
        )
        refitted.append(other.effects())
        found_again.update({feature.columns for feature in other.features})
        mean, nearest = (
            np.full(len(far), values[seen].mean()),
            values[seen][apart[far].argmin(axis=1)],
        )
        guesses.append([other.predict(points[held[far]]), mean, nearest] - values[held[far]])
    errors = np.hstack(guesses)
    own, *rivals = np.square(errors / np.ptp(values)).sum(axis=1).tolist()
    left = own / min(rivals) if min(rivals) else 1.0
    typical = float(np.median(np.abs(errors[0])))
    accuracy = Accuracy(
        1 - left, typical * bool(typical > NEGLIGIBLE * np.ptp(values)), errors.shape[1]
    )
    is_exact = left < NEGLIGIBLE and accuracy.calls >= _LEAST_CHECKED
    is_exact &= bool(np.abs(surface.predict(points) - values).max() < 1e-6 * np.ptp(values))
    if not is_exact:
        # A model that predicts nothing may rest on one extreme call, which one fold lacks. And a
        # product may stand in for a curve that the polynomials miss.
        least = _FOLDS if left >= 1 else _FOLDS / 2 + bool(basis.grids)
        firm = surface.features.items()
        surface.keep({one: call for one, call in firm if found_again[one.columns] >= least})
    effects = replace(surface.effects(), accuracy=accuracy, is_exact=is_exact)
    if not is_exact:
        effects = replace(effects, unsure=_unsure(effects, refitted, typical))
    # A few disastrous calls can hide all else. A cap would feign interactions, so none is sought.
    capped = sign * np.maximum(sign * values, np.quantile(sign * values, _CAPPED_SHARE))
    if left >= 1 and groups is not None and not surface.features and np.ptp(capped):
        other = Surface(basis.space, points, capped, sign, None, progress)
        milder = checked_effects(other, points, capped, sign, None, progress)
        if other.beats_chance and milder.accuracy and milder.accuracy.explained > 0:
            return replace(milder, is_exact=False, cap=sign * (sign * capped).min().item())
    if surface.beats_chance or is_exact:
        return effects
    return replace(Effects.unknown(len(basis.space)), accuracy=accuracy)


def _unsure(effects: Effects, refitted: list[Effects], error: float) -> list[int]:
    """The variables whose effect depends on which calls are left out, or is below the `error`."""
    unsure = []
    for at in range(len(effects.variances)):
        changes = effects.curve(at)[1]
        ends, span = [changes.argmin(), changes.argmax()], np.ptp(changes)
        shares = [np.diff(one.curve(at)[1][ends]) / (span or 1) for one in refitted]
        if span < error or _SURE * np.sqrt(_FOLDS - 1) * np.std(shares) > 1:
            unsure.append(at)
    return unsure


def _ridge(table: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, bool]:
    """Ridge regression, with the penalty that best predicts each call from all the others.

    Also whether the table explains the target's ranks beyond chance, by a likelihood ratio.
    """
    is_tall = len(table) >= table.shape[1]
    sizes, directions = np.linalg.eigh(table.T @ table if is_tall else table @ table.T)
    seen = sizes > 1e-13 * sizes.max()
    sizes, directions = sizes[seen], directions[:, seen]
    axes = table @ directions / np.sqrt(sizes) if is_tall else directions
    parts = target @ axes
    penalties = len(table) * _PENALTIES
    kept = sizes[:, None] / (sizes[:, None] + penalties)
    leverages = axes**2 @ kept + 1 / len(table)
    errors = (target[:, None] - axes @ (parts[:, None] * kept)) / (1 - leverages).clip(1e-9)
    # Where a fit passes through every call, those errors are only rounding.
    costs = np.square(errors).sum(axis=0) + np.where(leverages.mean(axis=0) > 0.99, np.inf, 0)
    weights = parts / (sizes + penalties[costs.argmin()])
    weights = directions @ (weights * np.sqrt(sizes)) if is_tall else table.T @ (axes @ weights)
    ordered = np.sort(target)
    ranks = ordered.searchsorted(target) + ordered.searchsorted(target, "right") - len(target)
    left = 1 - (ranks @ axes) ** 2 @ kept / max(ranks @ ranks, 1)
    volumes = np.log1p(sizes[:, None] / penalties).sum(axis=0)
    ratios = -(len(target) - 1) * np.log(left.clip(NEGLIGIBLE)) - volumes
    return weights, bool(ratios.max() > ndtri(FALSE_ALARM) ** 2)
