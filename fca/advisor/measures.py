"""Numbers that describe a landscape, from a sample of it and from a few probes.

Points lie in the unit cube. No measure depends on the offset or the units of the values.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

Evaluate = Callable[[np.ndarray], np.ndarray]
Measures = dict[str, float]

# Chords through the best point, and calls on each: enough to count a few dozen bumps.
LINES = 4
LINE_POINTS = 60
SWAPS = 12
CURVATURE_VARIABLES = 20


def sample_size(dimension: int) -> int:
    return min(max(200, 50 * dimension), 3000)


def latin_hypercube(count: int, dimension: int, random: np.random.Generator) -> np.ndarray:
    strata = random.permuted(np.tile(np.arange(count), (dimension, 1)), axis=1).T
    return (strata + random.random((count, dimension))) / count


def sample_measures(points: np.ndarray, values: np.ndarray) -> Measures:
    """Fitness-distance correlation, dispersion, nearest better points and model fits."""
    order = values.argsort()
    points, values = points[order], _standardised(values[order])
    count = len(values)
    ranks = np.searchsorted(values, values) / count
    squares = (points**2).sum(axis=1)
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0))
    best = max(3, count // 10)
    dispersion = distances[:best, :best].mean() / distances.mean()
    to_best = np.linalg.norm(points - points[:best].mean(axis=0), axis=1)
    np.fill_diagonal(distances, np.inf)
    nearest_better = np.where(np.tri(count, dtype=bool), distances, np.inf).min(axis=1)[1:]
    return {
        "fitness_distance": _correlation(ranks, to_best),
        "dispersion": float(dispersion),
        "nearest_better": float(distances.min(axis=1)[1:].mean() / nearest_better.mean()),
        "neighbour_correlation": _correlation(ranks, ranks[distances.argmin(axis=1)]),
        "skewness": float((values**3).mean()),
        **_model_fits(points - 0.5, values, ranks),
    }


def _model_fits(points: np.ndarray, values: np.ndarray, ranks: np.ndarray) -> Measures:
    count, dimension = points.shape
    linear = np.column_stack([np.ones(count), points])
    separable = np.column_stack([linear, points**2])
    separable_error, coefficients = _fit(separable, values)
    fits = {
        "linear_error": _fit(linear, values)[0],
        "separable_error": separable_error,
        "separable_rank_error": _fit(separable, ranks)[0],
        "axis_scaling": _log_ratio(np.abs(coefficients[-dimension:])),
    }
    first, second = np.triu_indices(dimension, 1)
    if 2 * (separable.shape[1] + len(first)) <= count:
        error, coefficients = _fit(
            np.column_stack([separable, points[:, first] * points[:, second]]), values
        )
        hessian = np.diag(2 * coefficients[dimension + 1 : 2 * dimension + 1])
        hessian[second, first] = coefficients[2 * dimension + 1 :]
        fits["quadratic_error"] = error
        fits["interaction_gain"] = separable_error - error
        fits["quadratic_scaling"] = _log_ratio(np.abs(np.linalg.eigvalsh(hessian)))
    return fits


def _fit(terms: np.ndarray, values: np.ndarray) -> tuple[float, np.ndarray]:
    """log10 of the share of variance that least squares leaves, and the coefficients."""
    coefficients = np.linalg.lstsq(terms, values)[0]
    variance = ((terms @ coefficients - values) ** 2).sum() / (len(values) - terms.shape[1])
    return float(np.log10(variance / values.var() + 1e-12)), coefficients


def probe_cost(dimension: int) -> int:
    bent = min(dimension, CURVATURE_VARIABLES)
    return 2 * LINES * LINE_POINTS + 4 * SWAPS + 1 + bent * (bent + 3) // 2


def probe_measures(evaluate: Evaluate, best: np.ndarray, random: np.random.Generator) -> Measures:
    """What only chosen points can show: bumps along lines, interaction, and curvature."""
    far, near = (_lines(evaluate, best, reach, random) for reach in (1.0, 0.05))
    return {
        **{f"far_{name}": value for name, value in far.items()},
        **{f"near_{name}": value for name, value in near.items()},
        "interaction": _interaction(evaluate, len(best), random),
        **_curvature(evaluate, best),
    }


def _lines(
    evaluate: Evaluate, best: np.ndarray, reach: float, random: np.random.Generator
) -> Measures:
    """Local minima and roughness along chords through the best point."""
    along = np.linspace(-1, 1, LINE_POINTS)
    minima, roughness, concave = [], [], []
    for direction in random.standard_normal((LINES, len(best))):
        walls = np.sort([-best / direction, (1 - best) / direction], axis=0)
        steps = reach * np.interp(along, [-1, 1], [walls[0].max(), walls[1].min()])
        values = _standardised(evaluate(best + steps[:, None] * direction))
        slopes = np.diff(values)
        minima.append((np.diff(np.sign(slopes[slopes != 0])) > 0).sum())
        roughness.append(np.log10(np.abs(np.diff(values, 3)).mean() + 1e-9))
        # Bumps still bend the line where a steep slope leaves them no minimum.
        concave.append((np.diff(slopes) < -1e-9).mean())
    lines = {"minima": minima, "roughness": roughness, "concavity": concave}
    return {name: float(np.mean(each)) for name, each in lines.items()}


def _interaction(evaluate: Evaluate, dimension: int, random: np.random.Generator) -> float:
    """Swapping variables between two points leaves their sum alone if the function separates."""
    first, second = random.random((2, SWAPS, dimension))
    swapped = random.permuted(np.tile(np.arange(dimension) % 2 == 0, (SWAPS, 1)), axis=1)
    corners = first, second, np.where(swapped, second, first), np.where(swapped, first, second)
    values = _standardised(evaluate(np.concatenate(corners))).reshape(4, SWAPS)
    return float(np.log10(np.abs(values[0] + values[1] - values[2] - values[3]).mean() + 1e-9))


def _curvature(evaluate: Evaluate, best: np.ndarray) -> Measures:
    """The eigenvalues of a Hessian taken with wide steps, which pass over small bumps."""
    width, count = 0.1, min(len(best), CURVATURE_VARIABLES)
    centre, steps = best.clip(width, 1 - width), width * np.eye(count, len(best))
    pairs = [first + second for first, second in combinations(steps, 2)]
    values = _standardised(evaluate(centre + np.vstack([0 * best, *steps, *-steps, *pairs])))
    ahead, behind, diagonal = np.split(values[1:] - values[0], [count, 2 * count])
    first, second = np.triu_indices(count, 1)
    hessian = np.diag(ahead + behind)
    hessian[second, first] = diagonal - ahead[first] - ahead[second]
    bends = np.linalg.eigvalsh(hessian)
    return {
        "curvature_scaling": _log_ratio(np.abs(bends)),
        "concavity": float(-bends[bends < 0].sum() / (np.abs(bends).sum() + 1e-9)),
    }


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = values - values.min()
    centred = centred / (centred.max() or 1)
    return np.asarray((centred - centred.mean()) / (centred.std() or 1))


def _log_ratio(sizes: np.ndarray) -> float:
    return float(np.log10((sizes.max() + 1e-9) / (sizes.min() + 1e-9)))


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float((_standardised(first) * _standardised(second)).mean())
