"""Expected improvement within a trust region that grows, shrinks and restarts (TuRBO's rule)."""

import math
from collections.abc import Sequence

import numpy as np

from solver.gaussian.encoding import Encoding
from solver.gaussian.model import LocalModel, PastModel
from solver.gaussian.process import Shape, usual_shape
from solver.problems.problem import BlackBox

# Calls spread over the whole space before the model leads.
_FIRST_CALLS = 6
# The region's half-width, as a share of an ordered variable's range; past the last it restarts.
_FIRST_RADIUS = 0.6
_LARGEST_RADIUS = 0.8
_SMALLEST_RADIUS = 0.01
# The share of the bits and choices that may change, over the radius; two always may.
_CHANGES_OVER_RADIUS = 1.5
# Gains in a row that double the radius.
_GAINS_TO_GROW = 2
# Misses in a row that halve it: one for two variables, since each is a way to miss, within these.
_MISSES_TO_SHRINK = (4, 12)
# A restart begins at least this mean squared distance a variable from the best point.
_RESTART_DISTANCE = 0.08
# A gain counts once it is this share of the way from the median value to the best.
_LEAST_GAIN = 1e-4
# The search for the most promising point: its rounds, their candidates, and those kept.
_ROUNDS = 6
_CANDIDATES = 120
_KEPT = 5
# A penalty such as the largest float would overflow the model.
_LARGEST_FITNESS = 1e100
# The awaited points that a proposal keeps away from; each makes the model larger.
_MOST_PENDING = 32
# The calls that a bias keeps of a function.
_REMEMBERED_CALLS = 120


class GaussianSearch:
    """Points are float arrays. A call that gave no value has the fitness -inf."""

    def __init__(
        self,
        problem: BlackBox,
        seed: int,
        past: Sequence[PastModel] = (),
        relevance: np.ndarray | None = None,
    ) -> None:
        self._encoding = encoding = Encoding(problem.space)
        self._region, self._is_noisy = problem.region, problem.noisy
        self._random = np.random.default_rng([seed, 1])
        prior = usual_shape(problem.size, problem.noisy)
        if relevance is not None:
            prior = Shape(relevance, prior.log_noise)
        self.model = LocalModel(encoding, prior, past)
        # Past best points lie close together, and show nothing of what has changed elsewhere.
        self._first_calls = _FIRST_CALLS + len(past)
        self._points, self._fitness = np.zeros((64, problem.size)), np.zeros(64)
        self._count = 0
        # Points that were called or asked for, and those still awaited.
        self._taken: set[bytes] = set()
        self._pending: dict[bytes, np.ndarray] = {}
        self._design: list[np.ndarray] = []
        # The best call of this region, and the regions' so far.
        self._centre: int | None = None
        self._radius, self._gains, self._misses = _FIRST_RADIUS, 0, 0
        self._is_restarting = False

    @property
    def calls(self) -> tuple[np.ndarray, np.ndarray]:
        return self._points[: self._count], self._fitness[: self._count]

    def ask(self) -> np.ndarray | None:
        """A point that is neither known nor awaited; None if none can be found."""
        is_early = self._count + len(self._pending) < self._first_calls
        point = None if is_early or self._centre is None else self._most_promising()
        point = self._spread_out() if point is None else point
        if point is not None:
            self.expect(point)
        return point

    def mutation(self) -> np.ndarray | None:
        """The best point with a few variables changed, whatever the model says."""
        points, fitness = self.calls
        if self._centre is None:
            return self.ask()
        latest_best = len(fitness) - 1 - fitness[::-1].argmax()
        best = np.tile(points[self._centre if self._is_noisy else latest_best], (8, 1))
        reach = np.full(points.shape[1], self._radius)
        for changes in (1, 1, 3, points.shape[1]):
            if len(found := self._allowed(self._varied(best, changes, reach))):
                return self.expect(found[0])
        return self.ask()

    def allowed_start(self, point: np.ndarray) -> np.ndarray | None:
        """The start, within the constraints; None if that has been asked for."""
        point = (
            self._encoding.canonical(self._region.mended(point) if self._region else point) + 0.0
        )
        return None if point.tobytes() in self._taken else self.expect(point)

    def leader(self) -> tuple[np.ndarray, float]:
        """The centre of the region, and the mean of its calls."""
        points, fitness = self.calls
        point = points[self._centre]
        return point, float(fitness[(points == point).all(axis=1) & np.isfinite(fitness)].mean())

    def summary(self) -> dict[str, np.ndarray]:
        """For a bias: the best calls and a spread of the others, and the shape of their model."""
        points, fitness = self.calls
        order = np.argsort(-fitness, kind="stable")[: np.isfinite(fitness).sum()]
        if len(order) < _FIRST_CALLS or not np.ptp(fitness[order]):
            return {}
        best, others = np.split(order, [_REMEMBERED_CALLS // 2])
        kept = np.append(best, others[:: 1 + 2 * len(others) // _REMEMBERED_CALLS])
        values = self.model.warped(fitness[kept])
        return {"points": points[kept], "values": values, "shape": np.append(*self.model.shape)}

    def expect(self, point: np.ndarray) -> np.ndarray:
        """Another method has asked for this point."""
        self._taken.add(point.tobytes())
        self._pending[point.tobytes()] = point
        return point

    def forget(self, point: np.ndarray | None) -> None:
        """No value will come for this point."""
        if point is not None:
            self._pending.pop(point.tobytes(), None)

    def tell(self, point: np.ndarray, fitness: float, is_own: bool = False) -> None:
        """Only its own proposals resize the region."""
        if fitness > -math.inf:
            fitness = min(max(fitness, -_LARGEST_FITNESS), _LARGEST_FITNESS)
        self._pending.pop(point.tobytes(), None)
        self._taken.add(point.tobytes())
        self.model.judge(point, fitness)
        if self._count == len(self._points):
            self._points, self._fitness = (
                np.concatenate([a, a]) for a in (self._points, self._fitness)
            )
        at, self._count = self._count, self._count + 1
        self._points[at], self._fitness[at] = point, fitness
        before = -math.inf if self._centre is None else self._fitness[self._centre]
        is_restart = is_own and self._is_restarting and fitness > -math.inf
        if (
            fitness > (before if is_own else self._fitness[:at].max(initial=-math.inf))
            or is_restart
        ):
            self._centre, self._is_restarting = at, False
        if is_own and not is_restart and self._count > self._first_calls and before > -math.inf:
            values = self.calls[1][-256:]
            values = values[np.isfinite(values)]
            spread = before - np.median(values) if len(values) else 0
            self._resize(fitness > before + _LEAST_GAIN * abs(spread))

    def _resize(self, has_gained: bool) -> None:
        self._gains, self._misses = (self._gains + 1, 0) if has_gained else (0, self._misses + 1)
        if self._gains == _GAINS_TO_GROW:
            self._radius, self._gains = min(2 * self._radius, _LARGEST_RADIUS), 0
        elif self._misses >= np.clip(self._points.shape[1] // 2, *_MISSES_TO_SHRINK):
            self._radius, self._misses = self._radius / 2, 0
        if self._radius < _SMALLEST_RADIUS:
            self._radius, self._is_restarting = _FIRST_RADIUS, True

    def _most_promising(self) -> np.ndarray | None:
        """By a short evolution of candidates, from the centre outwards."""
        model, random, (points, fitness) = self.model, self._random, self.calls
        assert self._centre is not None
        pending = list(self._pending.values())[-_MOST_PENDING:]
        model.fit(points, fitness, self._centre, np.reshape(pending, (-1, points.shape[1])))
        if self._is_noisy:
            self._centre = int(model.fitted.argmax())
        centre, radius = points[self._centre], 1.0 if self._is_restarting else self._radius
        reach, to_beat = self._reach(radius), model.fitted[self._centre]
        kept, promises = np.zeros((0, len(centre))), np.zeros(0)
        parents = np.tile(centre, (2 * _CANDIDATES, 1))
        for turn in range(_ROUNDS):
            # Half of the candidates move little, and at first the others move right across.
            bold = 2 if turn else radius * len(centre)
            changes = np.where(random.random((len(parents), 1)) < 0.5, 0.3, bold)
            found = self._varied(parents, changes, reach / (1 + turn))
            is_inside = self._is_inside(found, centre, reach, radius)
            found = self._allowed(found[is_inside] if is_inside.any() else found)
            if len(found := found[self._is_far(found)] if self._is_restarting else found):
                kept = np.vstack([kept, found])
                promises = np.append(promises, model.promise(found, to_beat))
                best = np.unique(-promises, return_index=True)[1][:_KEPT]
                kept, promises = kept[best], promises[best]
                parents = kept[(len(kept) * random.random(_CANDIDATES) ** 2).astype(int)]
        return kept[0] if len(kept) else None

    def _reach(self, radius: float) -> np.ndarray:
        """The region is wider along the ordered variables that matter less."""
        log_scales, is_ordered = -self.model.shape.log_relevance / 2, self._encoding.is_ordered
        typical = log_scales[is_ordered].mean() if is_ordered.any() else 0
        return np.minimum(radius * np.exp(log_scales - typical), 1)

    def _is_inside(
        self, points: np.ndarray, centre: np.ndarray, reach: np.ndarray, radius: float
    ) -> np.ndarray:
        encoding, is_unordered = self._encoding, ~self._encoding.is_ordered
        is_near = np.abs(encoding.unit(points) - encoding.unit(centre)) <= reach
        is_next = encoding.is_integer & (np.abs(points - centre) <= 1)
        most_changes = max(2, round(_CHANGES_OVER_RADIUS * radius * is_unordered.sum()))
        has_few_changes = (points != centre)[:, is_unordered].sum(axis=1) <= most_changes
        return np.asarray((is_near | is_next | is_unordered).all(axis=1) & has_few_changes)

    def _is_far(self, points: np.ndarray) -> np.ndarray:
        columns, best = self._encoding.columns, self._points[self.calls[1].argmax()]
        distances = ((columns(points) - columns(best[None])) ** 2).sum(axis=1)
        return np.asarray(distances >= _RESTART_DISTANCE * points.shape[1])

    def _varied(
        self, points: np.ndarray, changes: np.ndarray | float, reach: np.ndarray
    ) -> np.ndarray:
        """Each with one variable that applies changed, and on average `changes` more."""
        random, space = self._random, self._encoding.space
        draws = random.random(points.shape) + ~space.applies(points)
        which = (draws == draws.min(axis=1, keepdims=True)) | (draws < changes / len(space))
        return self._encoding.moved(points, which, reach, random)

    def _allowed(self, points: np.ndarray) -> np.ndarray:
        if self._region:
            points = self._region.roughly_mended(points, self._random) + 0.0
        if self._is_noisy:
            return points[[point.tobytes() not in self._pending for point in points]]
        return points[[point.tobytes() not in self._taken for point in points]]

    def _spread_out(self) -> np.ndarray | None:
        for count in (max(self._first_calls, 8), 64, 4096):
            while self._design:
                point = self._design.pop()
                point = self._region.mended(point) + 0.0 if self._region else point
                if point.tobytes() not in (self._pending if self._is_noisy else self._taken):
                    return point
            design = self._encoding.random_points(count, self._random)
            self._design = list(self._allowed(design) if count > 8 else design)[:64]
        return self._design.pop() if self._design else None
