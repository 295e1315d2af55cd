"""Sparse ridge regression on Walsh terms, by forward and backward selection."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, lapack

from solver.problems.walsh import Scope, padded, products

# Rounds of forward selection in one fit. Each can raise a term's order by one.
_ROUNDS = 3
# A term must explain this many times the noise, for each nat in choosing it from its rivals.
_BAR_A_NAT = 1.3
# Terms of three variables or more have many more rivals, so this share of their gain counts.
_HIGHER_ORDER_CREDIT = 0.6
# The strongest terms that may be extended by a variable; a fit's time grows with them.
_MOST_PARENTS = 256
# The extensions that are scored exactly.
_SHORTLIST = 96
# In variables: larger terms need more calls than a trend has.
_HIGHEST_ORDER = 6


class Fit(NamedTuple):
    scopes: list[Scope]
    # The constant, then each term's weight. Their covariance is `noise * root @ root.T`.
    weights: np.ndarray
    root: np.ndarray
    noise: float
    residuals: np.ndarray
    columns: np.ndarray

    def left_out_errors(self) -> np.ndarray:
        leverages = np.square(self.columns @ self.root).sum(axis=1)
        return self.residuals / np.maximum(1 - leverages, 1e-6)


def ridge_fit(spins: np.ndarray, values: np.ndarray, scopes: Sequence[Scope], ridge: float) -> Fit:
    columns = products(spins, padded([(), *scopes], spins.shape[1] - 1)).astype(float)
    gram = columns.T @ columns
    gram[np.arange(1, len(gram)), np.arange(1, len(gram))] += ridge
    root, _ = lapack.dtrtri(cholesky(gram, check_finite=False))
    middle = values.mean()
    weights = root @ (root.T @ (columns.T @ (values - middle)))
    residuals = values - middle - columns @ weights
    weights[0] += middle
    freedom = len(values) - len(gram) + ridge * np.square(root[1:]).sum()
    noise = float(residuals @ residuals) / max(freedom, 0.5)
    return Fit(list(scopes), weights, root, noise, residuals, columns)


def sparse_fit(
    spins: np.ndarray,
    values: np.ndarray,
    scopes: Sequence[Scope],
    kept: int,
    ridge: float,
    most: int,
) -> Fit:
    """Begin with these terms, of which the first `kept` stay, and end with at most `most`."""
    fit = ridge_fit(spins, values, scopes, ridge)
    # A term must explain more than the luckiest of its rivals would by chance.
    bar = _BAR_A_NAT * math.log(spins.shape[1] * min(len(scopes) + 1, _MOST_PARENTS))
    floor = 1e-14 * float(values.var())
    for _ in range(_ROUNDS):
        room = most - len(fit.scopes)
        if fit.noise <= floor or not (new := _forward(fit, spins, ridge, bar, floor, room)):
            break
        fit = ridge_fit(spins, values, fit.scopes + new, ridge)
    needed = _backward(fit, kept, 0.6 * bar * max(fit.noise, floor))
    return fit if len(needed) == len(fit.scopes) else ridge_fit(spins, values, needed, ridge)


def _shortlist(fit: Fit, spins: np.ndarray) -> list[Scope]:
    """The products of a chosen term and one more variable that follow the residuals best."""
    strengths = np.abs(fit.weights[1:])
    strengths[[len(scope) == 1 for scope in fit.scopes]] += strengths.max(initial=0)
    parents = np.argsort(-strengths)[:_MOST_PARENTS]
    # Calls crowd round the best point, where a product differs from its factors only once centred.
    left, right = fit.columns[:, 1 + parents].astype(np.float32), spins.astype(np.float32)
    left -= left.mean(axis=0)
    right[:, :-1] -= right[:, :-1].mean(axis=0)
    residuals = (fit.residuals / np.abs(fit.residuals).max()).astype(np.float32)
    scores = np.square(left.T @ (right * residuals[:, None]))
    scores /= np.square(left).T @ np.square(right) + 1
    known = {(), *fit.scopes}
    found: dict[Scope, None] = {}
    for place in np.argsort(-scores[:, :-1], axis=None)[: 4 * _SHORTLIST].tolist():
        parent, variable = divmod(place, spins.shape[1] - 1)
        scope = tuple(sorted({*fit.scopes[parents[parent]]} ^ {variable}))
        if scope not in known and len(scope) <= _HIGHEST_ORDER:
            found[scope] = None
    singles = [(one,) for one in range(spins.shape[1] - 1) if (one,) not in known]
    return list(dict.fromkeys([*found][:_SHORTLIST] + singles))


def _forward(
    fit: Fit, spins: np.ndarray, ridge: float, bar: float, floor: float, room: int
) -> list[Scope]:
    """Orthogonal least squares: take the term that explains most of what the others leave."""
    candidates = _shortlist(fit, spins)
    if not candidates or room <= 0:
        return []
    columns = products(spins, padded(candidates, spins.shape[1] - 1)).astype(float)
    explained = fit.root.T @ (fit.columns.T @ columns)
    gram = columns.T @ columns - explained.T @ explained + ridge * np.eye(len(candidates))
    pulls = columns.T @ fit.residuals
    squares = float(fit.residuals @ fit.residuals)
    freedom = squares / fit.noise
    credits = np.array([1.0 if len(scope) < 3 else _HIGHER_ORDER_CREDIT for scope in candidates])
    chosen: list[Scope] = []
    while len(chosen) < min(room, freedom / 3):
        gains = np.square(pulls) / np.maximum(gram.diagonal(), 1e-4)
        best = int((gains * credits).argmax())
        squares -= gains[best]
        if gains[best] * credits[best] < bar * max(squares / (freedom - len(chosen)), floor):
            break
        chosen.append(candidates[best])
        along = gram[best] / max(gram[best, best], 1e-4)
        pulls -= along * pulls[best]
        gram -= np.outer(along, gram[best])
        pulls[best] = 0
    return list(dict.fromkeys(chosen))


def _backward(fit: Fit, kept: int, bar: float) -> list[Scope]:
    """Drop the term that is least missed, while that is less than `bar`."""
    weights, root = fit.weights[1 + kept :].copy(), fit.root[1 + kept :]
    inverse = root @ root.T
    stays = np.ones(len(weights), np.bool_)
    while stays.any():
        costs = np.square(weights) / np.where(stays, inverse.diagonal(), 1)
        worst = int(np.where(stays, costs, np.inf).argmin())
        if costs[worst] > bar:
            break
        along = inverse[worst] / inverse[worst, worst]
        weights -= along * weights[worst]
        inverse -= np.outer(along, inverse[worst])
        stays[worst] = False
    return fit.scopes[:kept] + [fit.scopes[kept + term] for term in np.flatnonzero(stays)]
