"""Descents by SciPy's SLSQP and COBYQA: one from a given position, or restarted."""

import math
from contextlib import suppress

import numpy as np

from solver.continuous.evaluator import RADIUS, WORST, Evaluator, inside

# SLSQP's work an iteration grows with the cube of the dimension; L-BFGS-B takes over above this.
SLSQP_DIMENSION = 100
# Steps of finite differences, in the box's units, that balance rounding against curvature.
FORWARD_STEP = 1e-8
CENTRAL_STEP = 1e-6
# The first step's length, in the box's units, since SLSQP starts from a unit Hessian. One that is
# too long costs a call or two to cut back; one that is too short takes many iterations to grow.
FORWARD_STRIDE = 1e5
CENTRAL_STRIDE = 10.0
FIRST_RADIUS = 2.0


class _Settled(Exception):
    """Ends one descent from inside SciPy."""


def slsqp(evaluator: Evaluator, random: np.random.Generator) -> None:
    while True:
        follow_slope(evaluator, evaluator.start(random))


def cobyqa(evaluator: Evaluator, random: np.random.Generator) -> None:
    while True:
        follow_model(evaluator, evaluator.start(random), FIRST_RADIUS, 200 * evaluator.dimension)


def follow_slope(evaluator: Evaluator, start: np.ndarray) -> None:
    """SLSQP on forward differences; then, if it leads, on central ones, which are more exact."""
    if (value := evaluator(start)) >= WORST:
        return
    before = evaluator.best
    position, value = _Descent(evaluator, start, value, central=False).run()
    if evaluator.best < before or evaluator.is_level(value):
        _Descent(evaluator, position, value, central=True).run()


class _Descent:
    """Hands SciPy the function in units that suit it, and ends the descent once it stalls."""

    def __init__(self, evaluator: Evaluator, start: np.ndarray, value: float, central: bool):
        self._evaluator, self._central = evaluator, central
        self._best = self._latest = start, value
        self._origin, self._unit = value, 1.0
        self._iterates = [value]
        self._gradient = start, self._differences(start, value)

    def run(self) -> tuple[np.ndarray, float]:
        from scipy.optimize import minimize

        start, gradient = self._gradient
        stride = CENTRAL_STRIDE if self._central else FORWARD_STRIDE
        self._unit = float(np.linalg.norm(gradient)) / stride
        n = len(start)
        if 0 < self._unit < math.inf:
            with suppress(_Settled):
                minimize(
                    self._value,
                    start,
                    jac=self._slope,
                    method="SLSQP" if n <= SLSQP_DIMENSION else "L-BFGS-B",
                    bounds=self._evaluator.bounds,
                    tol=1e-30,
                    options={"maxiter": 60 + 15 * n},
                )
        return self._best

    def _value(self, position: np.ndarray) -> float:
        if not np.array_equal(position, self._latest[0]):
            if not np.abs(position - self._gradient[0]).max() > 1e-11:
                raise _Settled
            self._latest = position.copy(), self._evaluator(position)
            self._best = min(self._best, self._latest, key=lambda pair: pair[1])
        return (self._latest[1] - self._origin) / self._unit

    def _slope(self, position: np.ndarray) -> np.ndarray:
        if not np.array_equal(position, self._gradient[0]):
            self._value(position)
            self._iterates.append(self._best[1])
            if self._has_stalled():
                raise _Settled
            self._gradient = position.copy(), self._differences(*self._latest)
        return self._gradient[1] / self._unit

    def _has_stalled(self) -> bool:
        *earlier, value = self._iterates
        if len(earlier) >= 2 and earlier[-2] - value <= 1e-14 * abs(value):
            return True
        return len(earlier) >= 4 and self._evaluator.is_hopeless(value, earlier[-4] - value)

    def _differences(self, position: np.ndarray, value: float) -> np.ndarray:
        if self._central:
            steps = CENTRAL_STEP * np.eye(len(position))
            ahead, behind = inside(position + steps), inside(position - steps)
            rises = np.subtract(*np.split(self._evaluator.each(np.vstack([ahead, behind])), 2))
            return np.asarray(rises / (ahead - behind).diagonal())
        inwards = np.copysign(FORWARD_STEP, -position)
        return np.asarray((self._evaluator.each(position + np.diag(inwards)) - value) / inwards)


def follow_model(evaluator: Evaluator, start: np.ndarray, radius: float, calls: int) -> None:
    """COBYQA: a trust region on quadratic models that interpolate earlier calls."""
    from scipy.optimize import minimize

    options = {"initial_tr_radius": min(radius, RADIUS), "final_tr_radius": 1e-9, "maxfev": calls}
    with suppress(np.linalg.LinAlgError):
        minimize(evaluator, start, method="COBYQA", bounds=evaluator.bounds, options=options)
