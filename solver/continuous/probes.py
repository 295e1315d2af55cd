"""The first calls of a search, 2 a variable and 8 more, and what they show of the function."""

import math
from typing import NamedTuple

import numpy as np

from solver.continuous.evaluator import RADIUS, WORST, Evaluator

# Not a round number, which would step in time with a periodic function.
RADII = (1.8, 2.4)
LINE_STEPS = np.array([1e-7, 1e-3, 1e-2, 1e-1, 1.0])
# The axes take at most a third of the budget.
BUDGET_AN_AXIS = 6
# A rise this many times the ordinary is a penalty, and not the function's shape.
CLIFF = 1e5
# Where the start has no value: the points with one to choose among, and the calls that earn each.
FOOTHOLDS = 16
BUDGET_A_FOOTHOLD = 20

PROBED_FEATURES = {
    "interaction": "How far a move of all variables is from the sum of their own.",
    "parabola_error": "How far a parabola along each axis misses its own minimum.",
    "axis_scaling": "The ratio of the largest bend along an axis to the smallest.",
    "concave_share": "The share of the axes along which the function bends down.",
    "better_share": "The share of the probes that beat the start.",
    "bumpiness": "How much the bend along a line changes with the scale.",
    "flat_share": "The share of small steps that change nothing.",
}


class Probes(NamedTuple):
    origin: np.ndarray
    radius: float
    # The coarse calls, worst first, from which a model can be fitted.
    known: list[tuple[np.ndarray, float]]
    # In the order of PROBED_FEATURES.
    measures: list[float]


def probe(evaluator: Evaluator, random: np.random.Generator, budget: int) -> Probes:
    """Two steps along each axis, as COBYQA begins; two moves that they suggest; a short line."""
    origin, radius = evaluator.origin, random.uniform(*RADII)
    if (value := evaluator(origin)) >= WORST:
        origin, value = _foothold(evaluator, random, budget)
    axes = np.sort(random.permutation(evaluator.dimension)[: max(1, budget // BUDGET_AN_AXIS)])
    units, places = np.eye(evaluator.dimension)[axes], origin[axes]
    steps = np.array(
        [
            np.where(places + radius > RADIUS, -2 * radius, radius),
            np.where(places - radius < -RADIUS, 2 * radius, -radius),
        ]
    )
    around = origin + np.vstack(steps[:, :, None] * units)
    values = evaluator.each(around)
    rises = _without_cliffs(values.reshape(steps.shape) - value)
    bends = (rises[0] / steps[0] - rises[1] / steps[1]) / (steps[0] - steps[1])
    slopes = rises[0] / steps[0] - bends * steps[0]

    better = rises.argmin(axis=0), np.arange(len(axes))
    vertex = np.where(bends > 0, -slopes / (2 * bends), -2 * RADIUS * np.sign(slopes))
    vertex = vertex.clip(-RADIUS - places, RADIUS - places)
    moves = origin + np.array([steps[better], vertex]) @ units
    expected = np.array([rises[better].sum(), (slopes * vertex + bends * vertex**2).sum()])
    found = evaluator.each(moves)
    misses = np.abs(found - value - expected)
    interaction, parabola_error = misses / (np.abs(rises).mean(axis=0).sum() + misses + 1e-300)

    scaling = (np.abs(bends).max() + 1e-300) / (np.abs(bends).min() + 1e-300)
    measures = [interaction, parabola_error, scaling, (bends < 0).mean(), (rises < 0).mean()]
    calls = zip([origin, *around, *moves], [value, *values, *found], strict=True)
    known = sorted((call for call in calls if call[1] < WORST), key=lambda call: -call[1])
    return Probes(origin, radius, known, [*map(_rounded, measures + _line(evaluator, random))])


def _foothold(
    evaluator: Evaluator, random: np.random.Generator, budget: int
) -> tuple[np.ndarray, float]:
    """The best of some random positions.

    A function that has no value at the start may have its values in separate regions, and a
    search seldom leaves the one that it begins in.
    """
    wanted, found = min(FOOTHOLDS, 1 + budget // BUDGET_A_FOOTHOLD), 0
    while found < wanted and not (found and evaluator.evaluations > budget // 5):
        found += evaluator(random.uniform(-RADIUS, RADIUS, evaluator.dimension)) < WORST
    return evaluator.position, evaluator.best


def _without_cliffs(rises: np.ndarray) -> np.ndarray:
    """A penalty or an undefined value counts as an ordinary rise, or it would dwarf all else."""
    gentler = rises.min(axis=0)
    ordinary = np.abs(gentler[gentler < WORST / 2]).max(initial=0)
    return np.where(rises > (CLIFF * ordinary or WORST / 2), ordinary or 1, rises)


def _line(evaluator: Evaluator, random: np.random.Generator) -> list[float]:
    """On a smooth function the bend is the same at every small scale."""
    start, value = evaluator.position, evaluator.best
    direction = evaluator.start(random) - start
    direction /= np.linalg.norm(direction)
    rises = evaluator.each(start + LINE_STEPS[:, None] * direction) - value
    slopes = rises / LINE_STEPS
    bends = (slopes[1:] - slopes[0]) / LINE_STEPS[1:]
    bumpiness = np.ptp(bends) / (abs(bends[-1]) + 0.01 * abs(slopes[-1]) + 1e-300)
    return [bumpiness, (rises == 0).mean()]


def _rounded(measure: float) -> float:
    """To one digit, which is all that a rule needs; below 1e-9 there is only rounding."""
    if math.isnan(measure):
        return measure
    return float(f"{min(measure, 1e9):.0e}") if measure > 1e-9 else 0.0
