"""SciPy's optimisers, restarted from random points until the search ends."""

from typing import Any

import numpy as np

from solver.continuous.evaluator import Evaluator

# DIRECT reserves memory for every evaluation that it is allowed.
DIRECT_MAX_COORDINATES = 2 * 10**7


def _scipy() -> Any:
    from scipy import optimize

    return optimize


def descend(evaluator: Evaluator, start: np.ndarray) -> tuple[np.ndarray, float]:
    """One run of BFGS on finite differences, in the form that respects bounds."""

    def value_and_slope(position: np.ndarray) -> tuple[float, np.ndarray]:
        value = evaluator(position)
        inwards = np.copysign(1e-8, -position)
        return value, (evaluator.each(position + np.diag(inwards)) - value) / inwards

    result = _scipy().minimize(
        value_and_slope,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=evaluator.bounds,
        options={"gtol": 0, "ftol": 0, "maxcor": 30, "maxfun": 1000},
    )
    return result.x, float(result.fun)


def bfgs(evaluator: Evaluator, random: np.random.Generator) -> None:
    while True:
        descend(evaluator, evaluator.start(random))


def nelder_mead(evaluator: Evaluator, random: np.random.Generator) -> None:
    n = evaluator.dimension
    options = {"adaptive": n > 2, "xatol": 1e-9, "fatol": np.inf, "maxfev": 2000 * n}
    while True:
        start = evaluator.start(random)
        simplex = np.vstack([start, start - 2 * np.diag(np.sign(start))])
        _scipy().minimize(
            evaluator, start, method="Nelder-Mead", options=options | {"initial_simplex": simplex}
        )


def powell(evaluator: Evaluator, random: np.random.Generator) -> None:
    options = {"xtol": 1e-6, "ftol": 1e-13}
    while True:
        _scipy().minimize(evaluator, evaluator.start(random), method="Powell", options=options)


def differential_evolution(evaluator: Evaluator, random: np.random.Generator) -> None:
    while True:
        _scipy().differential_evolution(
            lambda columns: evaluator.each(columns.T),
            evaluator.bounds,
            popsize=max(5, 20 // evaluator.dimension),
            maxiter=evaluator.budget,
            tol=1e-13,
            polish=False,
            updating="deferred",
            vectorized=True,
            rng=random,
        )


def direct(evaluator: Evaluator, random: np.random.Generator) -> None:
    """It draws no random numbers, so a restart would only repeat it."""
    limit = min(evaluator.budget, DIRECT_MAX_COORDINATES // evaluator.dimension)
    _scipy().direct(
        evaluator,
        evaluator.bounds,
        eps=1e-12,
        maxfun=limit,
        maxiter=limit,
        vol_tol=0,
        len_tol=1e-13,
    )
