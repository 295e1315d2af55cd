"""What the calls near a point say of the function: its values, and where it has none."""

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import erfcx, ndtr

from solver.gaussian.encoding import Encoding
from solver.gaussian.process import Process, Shape, fitted_shape, squared_distances, usual_shape

# A past function's predicted fitness at some points, in standard deviations of its own values.
PastModel = Callable[[np.ndarray], np.ndarray]

# The work of a fit grows with the cube of the calls in it, so only the nearest are used.
_MOST_CALLS = 150
# The shape is fitted again once the calls have grown by this share, or by this many.
_REFIT_SHARE = 0.08
_REFIT_CALLS = 25
_FIT_STEPS = 12
# Values are taken as log(gap to the best + offset), the offset in units of the median gap. A
# small one tames a function that spans orders of magnitude; a large one changes next to nothing.
_OFFSETS = (0.03, 0.3, 3.0, 100.0)
# A past model is weighed by the calls once there are this many, and is trusted before.
_CALLS_TO_WEIGH = 6
# Its accuracy looks back about 30 calls, and is against the mean of so many latest ones.
_KEPT_EACH_CALL = 0.97
_LATEST_CALLS = 10
# The chance of a value falls with this power of the ratio of the squared distances to the nearest
# calls with and without one. Since the model promises most past an edge, that chance counts
# twice, and twice more for each of so many latest calls that had no value.
_EDGE_SHARPNESS = 2
_CALLS_FOR_CAUTION = 8


class LocalModel:
    def __init__(self, encoding: Encoding, prior: Shape, past: Sequence[PastModel]) -> None:
        self._encoding, self._prior, self._past = encoding, prior, past
        self.shape, self._fitted_at, self._offset = prior, 0, _OFFSETS[-2]
        self._past_weights = np.full(len(past), 1 / max(len(past), 1))
        self._process: Process | None = None
        self._known = np.zeros(0)
        self._validity = _Validity(encoding.owners)
        # Fading sums of squared errors on new calls: its own, and those of the latest calls' mean.
        self._errors, self._latest = np.ones(2), deque[float](maxlen=_LATEST_CALLS)

    @property
    def accuracy(self) -> float:
        """The share of the variance of new calls that it has foreseen, from 0 to 1."""
        return max(0.0, 1 - float(self._errors[0] / self._errors[1]))

    def judge(self, point: np.ndarray, fitness: float) -> None:
        """Hold a call against the last fit. Calls left out of a fit would flatter it."""
        if self._process and math.isfinite(fitness) and np.ptp(self._known):
            *latest, value = _warped(self._known, self._offset, [*self._latest, fitness])[0]
            [foreseen] = self._process.mean(self._encoding.columns(point[None])) + self._drift(
                point[None]
            )
            errors = np.array([foreseen, np.mean(latest)]) - value
            self._errors = _KEPT_EACH_CALL * self._errors + errors.clip(-3, 3) ** 2
        if math.isfinite(fitness):
            self._latest.append(fitness)

    def fit(
        self, points: np.ndarray, fitness: np.ndarray, centre: int, pending: np.ndarray
    ) -> None:
        """Points that are `pending` count as known, at their predicted values."""
        encoding, count = self._encoding, len(points)
        rows = encoding.columns(points)
        if count > _MOST_CALLS:
            distances = (rows - rows[centre]) ** 2 @ np.exp(self.shape.log_relevance)[
                encoding.owners
            ]
            near = np.argpartition(distances, _MOST_CALLS)[:_MOST_CALLS]
        else:
            near = np.arange(count)
        has_value = np.isfinite(fitness[near])
        is_due = count >= self._fitted_at + min(max(1, int(_REFIT_SHARE * count)), _REFIT_CALLS)
        self._validity.fit(
            rows[near], has_value, is_due, int(np.isinf(fitness[-_CALLS_FOR_CAUTION:]).sum())
        )
        near = near[has_value]
        points, rows, self._known = points[near], rows[near], fitness[near]
        if is_due:
            self._fitted_at = count
            self._refit(points, rows)
        values = self.warped(self._known)
        self._process = process = Process(rows, encoding.owners, self.shape)
        process.observe(values - self._drift(points), np.ones((len(rows), 1)))
        self.fitted = np.full(count, -np.inf)
        self.fitted[near] = process.mean(rows) + self._drift(points)
        if len(pending):
            awaited = encoding.columns(pending)
            believed = np.append(values - self._drift(points), process.mean(awaited))
            self._process = Process(np.vstack([rows, awaited]), encoding.owners, self.shape)
            self._process.observe(believed, np.ones((len(believed), 1)))
            self._process.variance = process.variance

    def warped(self, fitness: np.ndarray) -> np.ndarray:
        return _warped(fitness, self._offset)[0]

    def promise(self, points: np.ndarray, to_beat: float) -> np.ndarray:
        """The logarithm of the expected improvement, times the chance of having a value."""
        rows, ones = self._encoding.columns(points), np.ones((len(points), 1))
        assert self._process
        mean, deviation = self._process.predict(rows, ones)
        promise = _log_gain((mean + self._drift(points) - to_beat) / deviation) + np.log(deviation)
        return np.asarray(promise + self._validity.log_chance(rows))

    def _drift(self, points: np.ndarray) -> np.ndarray | float:
        weighted = zip(self._past_weights, self._past, strict=True)
        return sum(weight * model(points) for weight, model in weighted if weight)

    def _refit(self, points: np.ndarray, rows: np.ndarray) -> None:
        owners, ones = self._encoding.owners, np.ones((len(rows), 1))
        process = Process(rows, owners, self.shape)
        drift = self._drift(points)

        def misfit(offset: float) -> float:
            values, log_slope = _warped(self._known, offset)
            return process.observe(values - drift, ones) - log_slope

        self._offset = min(_OFFSETS, key=misfit)
        values = self.warped(self._known)
        if self._past and len(rows) >= _CALLS_TO_WEIGH:
            self._weigh_the_past(process, points, values)
        values = values - self._drift(points)
        self.shape = fitted_shape(rows, owners, values, ones, self.shape, self._prior, _FIT_STEPS)

    def _weigh_the_past(self, process: Process, points: np.ndarray, values: np.ndarray) -> None:
        """Each past model counts as far as it explains the new values, and never against itself."""
        predictions = np.column_stack([model(points) for model in self._past])
        ones = np.ones(len(points))
        unaided = process.observe(values, ones[:, None])
        evidence = np.zeros(len(self._past))
        for at, predicted in enumerate(predictions.T):
            gain = unaided - process.observe(values, np.column_stack([ones, predicted]))
            evidence[at] = max(gain, 0) * (process.weights[1] > 0)
        if not evidence.any():
            self._past_weights = evidence
            return
        blend = evidence / evidence.sum()
        gain = unaided - process.observe(values, np.column_stack([ones, predictions @ blend]))
        # Shrunk as by a normal prior: 2 * gain is the square of the weight over its error.
        self._past_weights = blend * max(process.weights[1], 0) * max(0, 1 - 0.5 / max(gain, 1e-9))


class _Validity:
    """Where the function has a value: a process on 1s and 0s, and the nearest call of each kind."""

    def __init__(self, owners: np.ndarray) -> None:
        self._owners = owners
        self._process: Process | None = None
        self._shape = self._prior = usual_shape(owners[-1] + 1, is_noisy=True)

    def fit(
        self, rows: np.ndarray, has_value: np.ndarray, is_due: bool, latest_failures: int
    ) -> None:
        self._caution = 2 + 2 * latest_failures
        self._process, self._rows, self._has_value = None, rows, has_value
        if has_value.all():
            return
        given = has_value.astype(float), np.ones((len(rows), 1))
        if is_due:
            self._shape = fitted_shape(
                rows, self._owners, *given, self._shape, self._prior, _FIT_STEPS
            )
        self._process = Process(rows, self._owners, self._shape)
        self._process.observe(*given)

    def log_chance(self, rows: np.ndarray) -> np.ndarray | float:
        if not self._process:
            return 0.0
        stretch = np.exp(self._shape.log_relevance / 2)[self._owners]
        squares = squared_distances(rows * stretch, self._rows * stretch) + 1e-18
        good, bad = (squares[:, kind].min(axis=1) for kind in (self._has_value, ~self._has_value))
        # Too smooth to see an edge, the process still knows which variables lead over it.
        chance = self._process.mean(rows).clip(1e-3, 1) / (1 + (good / bad) ** _EDGE_SHARPNESS)
        return np.asarray(self._caution * np.log(chance + 1e-300))


def _warped(
    known: np.ndarray, offset: float, others: Sequence[float] = ()
) -> tuple[np.ndarray, float]:
    """The known fitness standardised, or others on its scale; and that change's log-determinant."""
    gaps = known.max() - known
    unit = max(np.median(gaps[gaps > 0]), 1e-100) if gaps.any() else 1
    logs = -np.log(gaps / unit + offset)
    middle, spread = logs.mean(), logs.std() or 1.0
    slope = float(logs.sum() - len(logs) * np.log(spread))
    if len(others):
        gaps = (known.max() - np.array(others)) / unit
        # A value above the best known goes on along the tangent.
        logs = -np.log(gaps.clip(min=0) + offset) - gaps.clip(max=0) / offset
    return (logs - middle) / spread, slope


def _log_gain(lead: np.ndarray) -> np.ndarray:
    """log E[max(0, lead + N(0, 1))], which must not round to -inf far below 0."""
    behind = np.clip(-lead, 0, 1e4)
    tail = np.log1p(-behind * (np.pi / 2) ** 0.5 * erfcx(behind / 2**0.5) * (1 - 1e-15))
    ahead = np.maximum(lead, 0)
    near = np.log(ahead * ndtr(ahead) * (2 * np.pi) ** 0.5 + np.exp(-(ahead**2) / 2))
    return np.where(lead > 0, near, tail - behind**2 / 2)
