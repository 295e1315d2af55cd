"""Proposals from a regression on the calls so far, for a function that is no exact sum."""

import math

import numpy as np

from solver.functions.archive import Archive, Move, spins_of
from solver.functions.posterior import Posterior
from solver.functions.regression import Fit, ridge_fit, sparse_fit
from solver.problems.walsh import Expected, Scope, Terms

MAX_VARIABLES = 1000
# The calls, and the interactions, in one fit, which keep it near a tenth of a second.
_MOST_CALLS = 1600
_MOST_INTERACTIONS = 500
# Terms are chosen anew when the calls have grown by this factor, so fits cost little in all.
_REFIT_GROWTH = 1.2
# Or after this many calls, by which the search has moved on.
_MOST_CALLS_UNFITTED = 400
# Calls whose spins correlate by more than this are a crowd.
_CROWD_CORRELATION = 0.7
# With this many calls a variable apart from crowds, those alone choose the terms.
_SURVEY_CALLS = 3
# In deviations: how far drawn weights lie from the mean. No one width suits all functions.
_DRAW_WIDTHS = (0.3, 0.6, 1.0, 1.5)


class Trend:
    def __init__(self, archive: Archive, expected: Expected | None) -> None:
        self._archive = archive
        self._singles: list[Scope] = [(variable,) for variable in range(archive.size)]
        self._interactions: list[Scope] = []
        if expected:
            scopes, strengths = (
                expected.terms.scopes,
                np.hypot(expected.terms.weights, expected.spreads),
            )
            ranked = (scopes[term] for term in np.argsort(-strengths, kind="stable"))
            self._interactions = [one for one in ranked if len(one) > 1][:_MOST_INTERACTIONS]
        # Remembered terms are not judged until there are calls enough to do so.
        self._trusted = len(self._interactions)
        self._ridge = 1.0
        self._posterior: Posterior | None = None
        self._fitted_at = self._observed = 0
        self._top, self._bottom, self._unit, self._bend = 0.0, 0.0, 1.0, 0.0

    def move(self) -> Move:
        archive, random = self._archive, self._archive.random
        posterior = self._up_to_date()
        boldness = random.choice(_DRAW_WIDTHS)
        moves = int((3 * archive.size) ** random.uniform(0.4, 1))
        for _ in range(6):
            point = posterior.proposal(archive.best, boldness, moves)
            if archive.noisy or point not in archive.fitness:
                yield point
                return
            boldness *= 1.6

    def favourite(self) -> int:
        return self._up_to_date().proposal(self._archive.best, 0.0, 3 * self._archive.size)

    def terms(self) -> Terms | None:
        """In the function's own units, as they are near the best point."""
        if not self._posterior:
            return None
        terms = self._posterior.terms()
        return Terms(terms.size, terms.scopes, terms.weights * self._unit)

    def _up_to_date(self) -> Posterior:
        archive = self._archive
        due = min(
            _REFIT_GROWTH * self._fitted_at + 8,
            self._fitted_at + _MOST_CALLS_UNFITTED + archive.size,
        )
        if not self._posterior or len(archive) > due:
            self._posterior = self._refit()
            self._fitted_at = self._observed = len(archive)
        news = self._warped(np.array(archive.values[self._observed :]))
        for point, value in zip(archive.points[self._observed :], news.tolist(), strict=True):
            self._posterior.observe(point, value)
        self._observed = len(archive)
        return self._posterior

    def _warped(self, values: np.ndarray) -> np.ndarray:
        """A bend draws poor values together, so that penalties do not rule the fit."""
        gaps = (self._top - values.clip(self._bottom, self._top + 1e6 * self._unit)) / self._unit
        return -np.arcsinh(gaps * self._bend) / self._bend if self._bend else -gaps

    def _refit(self) -> Posterior:
        archive = self._archive
        values = np.array(archive.values)
        rows = np.arange(len(values))
        if len(rows) > _MOST_CALLS:
            half = _MOST_CALLS // 2
            others = rows[-half:] if archive.noisy else np.argsort(values)[-half:]
            rows = np.union1d(others, archive.random.choice(rows, half, replace=False))
        values, spins = values[rows], spins_of([archive.points[row] for row in rows], archive.size)
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        self._top, self._bottom = float(finite.max()), float(finite.min())
        gaps = self._top - finite[finite < self._top]
        self._unit = float(np.quantile(gaps, 0.25)) if len(gaps) else 1.0

        is_early = len(archive) < 2 * (archive.size + self._trusted)
        kept = archive.size + self._trusted * is_early
        most = archive.size + min(len(rows) // 3, _MOST_INTERACTIONS)
        scopes = self._singles + self._interactions
        # Calls that crowd together err together, and make chance terms look sure.
        apart = self._apart(spins)
        is_surveyed = len(apart) > _SURVEY_CALLS * archive.size
        if is_surveyed:
            self._bend = 0.0
            scopes = sparse_fit(
                spins[apart], self._warped(values[apart]), scopes, kept, self._ridge, most
            ).scopes
        fits = {}
        for self._bend in (0.0, 1.0):
            warped = self._warped(values)
            fit = ridge_fit(spins, warped, scopes, self._ridge)
            fits[_skill(fit, warped)] = self._bend, fit
        self._bend, fit = fits[max(fits)]
        if not is_surveyed:
            fit = sparse_fit(spins, self._warped(values), scopes, kept, self._ridge, most)
        self._interactions = fit.scopes[archive.size :]
        noise = max(fit.noise, 1e-6)
        # MacKay's update of the ridge.
        determined = len(fit.scopes) - self._ridge * np.square(fit.root[1:]).sum()
        ridge = noise * determined / max(float(np.square(fit.weights[1:]).sum()), 1e-12)
        self._ridge = min(max(ridge, 1e-2), 30.0)
        root = fit.root * math.sqrt(noise)
        return Posterior(archive.size, fit.scopes, fit.weights, root, noise, archive.random)

    def _apart(self, spins: np.ndarray) -> np.ndarray:
        """Rows that hold about one call of each crowd."""
        signs = spins.astype(np.float32)
        crowds = (signs @ signs.T > _CROWD_CORRELATION * signs.shape[1]).sum(axis=1)
        return np.flatnonzero(self._archive.random.random(len(crowds)) * crowds < 1)


def _skill(fit: Fit, values: np.ndarray) -> float:
    """Spearman's correlation over the better half of the calls."""
    good = values >= np.median(values)
    predictions = (values - fit.left_out_errors())[good]
    ranks = [np.sort(part).searchsorted(part) for part in (values[good], predictions)]
    return float(np.corrcoef(ranks)[0, 1]) if all(part.any() for part in ranks) else 0.0
