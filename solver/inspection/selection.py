"""The interactions that a function's calls show beyond chance.

An adaptive search makes neighbouring calls near copies. So the regression is on steps, each from
a call's nearest earlier one, where whatever the two share cancels.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special
from scipy.cluster import hierarchy

from solver.inspection.basis import Basis
from solver.inspection.evidence import FALSE_ALARM, nearest_earlier
from solver.runtime.progress import Progress

# Each round offers the regression this many more pairs, and as many patterns.
_OFFERED = 200
_ROUNDS = 5
# A term must show in this many steps, however well it fits them.
_LEAST_STEPS = 3
# Steps that change at most so many variables count as one walk, within each period of the run.
_SMALL_STEP = 3
_PERIODS = 16
# A sum of squares below this share of its first size is rounding error.
NEGLIGIBLE = 1e-10
# A cluster of bits is tried as a group if it lies this many times as far from others as it is wide.
_LEAST_GAP = 1.1


class Feature(NamedTuple):
    """The product of two columns; or, with `patterns`, 1 where bits match any of those."""

    columns: tuple[int, ...]
    patterns: tuple[tuple[int, ...], ...] = ()

    def of(self, columns: np.ndarray) -> np.ndarray:
        own = columns[:, self.columns]
        if not self.patterns:
            return np.asarray(own.prod(axis=1))
        matches = own @ np.transpose(self.patterns) == len(self.columns)
        return np.asarray(matches.any(axis=1), float)


def table_of(features: Sequence[Feature], columns: np.ndarray) -> np.ndarray:
    return np.reshape([feature.of(columns) for feature in features], (-1, len(columns))).T


def select(
    basis: Basis,
    columns: np.ndarray,
    fitness: np.ndarray,
    groups: Sequence[Sequence[int]],
    progress: Progress,
) -> dict[Feature, int]:
    """The features that beat chance, each with the call by which its evidence was in."""
    steps = _Steps(basis.places(columns), columns, fitness)
    left = steps.beyond_main_effects(fitness[:, None])[:, 0]
    if steps.freedom <= _LEAST_STEPS or left @ left <= NEGLIGIBLE * np.sum(steps.of(fitness) ** 2):
        return {}
    pairs, patterns = _Pairs(basis, columns, steps), _patterns(columns, fitness, groups)
    changes, tried = steps.of(table_of(patterns, columns)), pairs.count + len(patterns)
    chosen: list[Feature] = []
    residuals = left
    for _ in range(_ROUNDS):
        progress.check()
        best = _largest(residuals @ changes, np.square(changes).sum(axis=0))
        offered = [*chosen, *pairs.promising(residuals), *(patterns[at] for at in best)]
        offered, before = list(dict.fromkeys(offered)), chosen
        table = steps.beyond_main_effects(table_of(offered, columns))
        kept = _stepwise(table, left, len(chosen), steps.freedom, 2 * math.log(tried + 2))
        chosen, table = [offered[at] for at in kept], table[:, kept]
        residuals = _residuals(table, left)
        if chosen == before or residuals @ residuals <= NEGLIGIBLE * (left @ left):
            break
    calls = _confirmed(table, left, residuals, steps, FALSE_ALARM / max(tried, 1)).tolist()
    found = {feature: call for feature, call in zip(chosen, calls, strict=True) if call}
    # Patterns may only stand in for a sum of pairs, and would then tie more than interacts.
    if residuals @ residuals <= NEGLIGIBLE * (left @ left) and any(one.patterns for one in found):
        plain = select(basis, columns, fitness, (), progress)
        rest = _residuals(steps.beyond_main_effects(table_of(list(plain), columns)), left)
        return plain if rest @ rest <= NEGLIGIBLE * (left @ left) else found
    return found


def _residuals(table: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.asarray(target - table @ np.linalg.solve(table.T @ table, target @ table))


class _Steps:
    def __init__(self, places: np.ndarray, columns: np.ndarray, fitness: np.ndarray) -> None:
        self.parents, lengths = nearest_earlier(places)
        # What a model lacks adds more error to a long step than to a short one.
        self.weights = 1 / np.sqrt(lengths.astype(float) + np.median(lengths) + 1e-3)
        calls = sparse.eye_array(len(places), format="csr")
        self.matrix = sparse.csr_array((calls[1:] - calls[self.parents]) * self.weights[:, None])
        self.repeats = _repeats(places, self.parents, fitness)
        main = self.of(columns)
        sizes, directions = np.linalg.eigh(main.T @ main)
        seen = sizes > 1e-11 * sizes.max()
        self._main = main @ (directions[:, seen] / np.sqrt(sizes[seen]))
        self.freedom = len(main) - int(seen.sum())

    def of(self, table: np.ndarray) -> np.ndarray:
        return np.asarray(self.matrix @ table)

    def beyond_main_effects(self, table: np.ndarray) -> np.ndarray:
        changes = self.of(table)
        left = changes - self._main @ (self._main.T @ changes)
        is_left = np.square(left).sum(axis=0) > NEGLIGIBLE * np.square(changes).sum(axis=0)
        return np.asarray(left * is_left)


def _repeats(places: np.ndarray, parents: np.ndarray, fitness: np.ndarray) -> list[Any]:
    """Two ways in which steps repeat one piece of news, as (steps, clusters) matrices.

    A search makes the same move to the same effect again and again. And while it takes only small
    steps, most variables stand still, and any of those could seem to matter.
    """
    moved = places[1:] != places[parents]
    moves = moved @ np.random.default_rng(0).integers(2**40, size=moved.shape[1])
    effects = np.abs(fitness[1:] - fitness[parents]).astype(np.float32)
    origins = np.arange(len(places))
    for step in np.flatnonzero(moved.sum(axis=1) <= min(_SMALL_STEP, moved.shape[1] / 4)).tolist():
        origins[step + 1] = origins[parents[step]]
    periods = np.arange(len(moves)) * _PERIODS // len(moves)
    keys = (np.column_stack(pair) for pair in ((moves, effects), (origins[1:], periods)))
    each = sparse.eye_array(len(moves), format="csr")
    return [each[np.unique(key, axis=0, return_inverse=True)[1]] for key in keys]


class _Pairs:
    """Screens the products of all pairs of columns at once."""

    def __init__(self, basis: Basis, columns: np.ndarray, steps: _Steps) -> None:
        self._paired, self._steps = basis.paired, steps
        self._columns = columns[:, basis.paired].astype(np.float32)
        owners = basis.owners[basis.paired]
        weights = steps.weights[:, None].astype(np.float32)
        later, earlier = self._columns[1:], self._columns[steps.parents]
        squares = [one.T @ one for one in (later**2 * weights, earlier**2 * weights)]
        both, is_pair = later * earlier * weights, owners[:, None] < owners
        self._sizes = (squares[0] + squares[1] - 2 * both.T @ both) * is_pair
        self.count = int(is_pair.sum())

    def promising(self, residuals: np.ndarray) -> list[Feature]:
        pulls = (self._steps.matrix.T @ residuals).astype(np.float32)
        best = _largest(((self._columns.T * pulls) @ self._columns).ravel(), self._sizes.ravel())
        ends = self._paired[np.column_stack(np.divmod(best, len(self._paired)))]
        return [Feature(tuple(pair)) for pair in ends.tolist()]


def _largest(products: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    varying = np.flatnonzero(sizes > 1e-5 * sizes.max(initial=0))
    falling = np.argsort(-np.abs(products[varying]) / np.sqrt(sizes[varying]))
    return varying[falling[:_OFFERED]]


def clusters_of(columns: np.ndarray, fitness: np.ndarray) -> list[list[int]]:
    """Sets of bits that keep equal or opposite in the better calls, more than with other bits."""
    columns = columns[fitness >= np.median(fitness)]
    varying = np.flatnonzero(np.ptp(columns, axis=0))
    if len(varying) < 2:
        return []
    apart = 1 - np.abs(np.corrcoef(columns[:, varying].T))[np.triu_indices(len(varying), 1)]
    members = [([variable], math.inf) for variable in varying.tolist()]
    found = []
    for one, other, height, _ in hierarchy.average(apart.clip(0)).tolist():
        parts = members[int(one)], members[int(other)]
        found += [part for part, width in parts if height > _LEAST_GAP * width]
        members.append((sorted(parts[0][0] + parts[1][0]), height))
    return [*found, members[-1][0]]


def _patterns(
    columns: np.ndarray, fitness: np.ndarray, groups: Sequence[Sequence[int]]
) -> list[Feature]:
    """For each group: its setting in the best call, its usual one, their opposites, and either."""
    features = []
    for group in (tuple(group) for group in groups if len(group) > 2):
        aligned = columns[:, group] * columns[:, group[:1]]
        for setting in (aligned[fitness.argmax()], np.where(aligned.sum(axis=0) < 0, -1, 1)):
            pattern, opposite = (tuple((sign * setting).astype(int).tolist()) for sign in (1, -1))
            # Of three bits, "either" is only a sum of their pairs.
            options = ((pattern, opposite), (pattern,), (opposite,))[len(group) == 3 :]
            features += [Feature(group, patterns) for patterns in options]
    return list(dict.fromkeys(features))


def _stepwise(
    table: np.ndarray, target: np.ndarray, first: int, freedom: int, bar: float
) -> list[int]:
    """Efroymson's selection by the sweep operator, starting from the `first` columns."""
    whole = np.column_stack([table, target])
    whole /= np.linalg.norm(whole, axis=0).clip(1e-300)
    matrix, is_in = whole.T @ whole, np.zeros(table.shape[1], np.bool_)
    for turn in range(first + 4 * _OFFERED * bool(len(is_in))):
        pivots, spare = np.abs(matrix.diagonal()[:-1]), freedom - is_in.sum()
        gains = matrix[:-1, -1] ** 2 / np.where(pivots > 1e-7, pivots, np.inf)
        gain = gains[best := int(np.argmax(gains * ~is_in))] * ~is_in[best]
        loss = gains[worst := int(np.argmin(np.where(is_in, gains, np.inf)))]
        error = max(matrix[-1, -1], NEGLIGIBLE)
        if turn < first:
            at = turn
        elif is_in[worst] and loss * spare < bar * error:
            at = worst
        elif spare > _LEAST_STEPS and gain * (spare - 1) > bar * max(error - gain, NEGLIGIBLE):
            at = best
        else:
            break
        pivot, column = matrix[at, at], matrix[at].copy()
        matrix -= np.outer(column, column / pivot)
        matrix[at] = matrix[:, at] = column / abs(pivot)
        matrix[at, at], is_in[at] = -1 / pivot, ~is_in[at]
    return list(np.flatnonzero(is_in).tolist())


def _confirmed(
    table: np.ndarray, target: np.ndarray, residuals: np.ndarray, steps: _Steps, chance: float
) -> np.ndarray:
    """For each column, the call by which it beat chance, or 0.

    Its t-test takes the largest of the plain, the robust and the cluster-robust errors, and has
    only as many degrees of freedom as there are clusters in which the column changes.
    """
    if not table.shape[1]:
        return np.zeros(0, np.int64)
    # A column's weight is its row of `levers` times the target.
    levers = np.linalg.solve(table.T @ table, table.T)
    spare, squares = steps.freedom - table.shape[1], levers**2
    sizes = squares.sum(axis=1)
    # Steps that share a call share its noise.
    by_call = np.square(levers @ steps.matrix).sum(axis=1)
    sharing = (by_call / (2 * squares @ steps.weights**2)).clip(1)
    errors = [
        sharing * sizes * np.mean(residuals**2 + NEGLIGIBLE * target**2),
        sharing * (squares @ residuals**2),
        *(np.square((levers * residuals) @ each).sum(axis=1) for each in steps.repeats),
    ]
    ratios = np.abs(levers @ target) / np.sqrt(np.max(errors, axis=0) * len(target) / spare)
    support = sizes**2 / np.square(squares).sum(axis=1) / sharing
    news = [sizes**2 / np.square(squares @ each).sum(axis=1) for each in steps.repeats]
    freedom = (np.min([support, *news], axis=0) - 1).clip(2, spare)
    # The share of its evidence that would have been enough.
    needed = (special.stdtrit(freedom, chance / 2) / ratios) ** 2
    needed = np.maximum(needed, _LEAST_STEPS / support)
    calls = 2 + (squares.cumsum(axis=1) < (needed * sizes)[:, None]).sum(axis=1)
    return np.where(needed < 1, calls, 0)
