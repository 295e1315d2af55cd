"""The 24 noiseless BBOB functions and their high-level features."""

from typing import Any

import numpy as np

from fca.advisor.features import Feature, FeatureTable
from fca.advisor.objective import Objective
from solver.runtime.errors import InputError

# The features of the BBOB functions follow the classification of Mersmann et al.
_AMOUNTS = ("none", "low", "medium", "high")
_FEATURES = (
    Feature("multimodality", _AMOUNTS, "How many local minima the function has."),
    Feature(
        "global_structure",
        ("none", "weak", "medium", "strong"),
        "How clearly the local minima, taken alone, lead to the best; none if there is only one.",
    ),
    Feature("separability", ("none", "high"), "Whether each variable can be optimised alone."),
    Feature("variable_scaling", _AMOUNTS, "How much steeper some directions are than others."),
    Feature("homogeneity", ("medium", "high"), "How alike the function looks in all regions."),
    Feature("basin_sizes", _AMOUNTS[:3], "How much the basins of local minima differ in size."),
    Feature(
        "global_local_contrast",
        ("none", "yes"),
        "Whether the best minimum stands out from other local minima.",
    ),
)
_FUNCTIONS = """\
Sphere                  none   none   high none   high   none   none
Ellipsoid separable     none   none   high high   high   none   none
Rastrigin separable     high   strong high low    high   low    yes
Bueche-Rastrigin        high   strong high low    high   medium yes
Linear slope            none   none   high none   high   none   none
Attractive sector       none   none   none low    medium none   none
Step ellipsoid          none   none   none low    high   none   none
Rosenbrock              low    none   none none   medium low    yes
Rosenbrock rotated      low    none   none none   medium low    yes
Ellipsoid               none   none   none high   high   none   none
Discus                  none   none   none high   high   none   none
Bent cigar              none   none   none high   high   none   none
Sharp ridge             none   none   none low    medium none   none
Different powers        none   none   none low    medium none   none
Rastrigin               high   strong none low    high   low    yes
Weierstrass             high   medium none medium high   medium yes
Schaffer F7             high   medium none low    medium medium yes
Schaffer F7 ill-scaled  high   medium none high   medium medium yes
Griewank-Rosenbrock     high   strong none none   high   low    yes
Schwefel                medium medium none none   high   low    yes
Gallagher 101 peaks     medium none   none medium high   medium yes
Gallagher 21 peaks      low    none   none medium high   medium yes
Katsuura                high   none   none none   high   low    yes
Lunacek bi-Rastrigin    high   weak   none low    high   low    yes
"""
_ROWS = {
    str(number): line.rsplit(maxsplit=len(_FEATURES))
    for number, line in enumerate(_FUNCTIONS.splitlines(), 1)
}

BBOB_NAMES = {function: row[0] for function, row in _ROWS.items()}
BBOB_FEATURES = FeatureTable(
    _FEATURES,
    {
        function: {feature.name: level for feature, level in zip(_FEATURES, row[1:], strict=True)}
        for function, row in _ROWS.items()
    },
)
# coco-experiment ends the process, or gives NaN, outside this range.
DIMENSIONS = range(2, 41)


def function_title(function: str) -> str:
    return f"f{function} {BBOB_NAMES[function]}" if function in BBOB_NAMES else function


def coco_problem(function: int, dimension: int, instance: int) -> Any:
    try:
        import cocoex
    except ImportError as error:
        raise InputError(
            "the BBOB functions need coco-experiment, which has no wheel for this system. "
            "With a C compiler: pip install 'hboa-studio[bbob]'"
        ) from error
    return cocoex.BareProblem("bbob", function, dimension, instance)


def bbob_objective(function: str | int, dimension: int, instance: int = 1) -> Objective:
    """An instance, shifted so that its minimum is 0."""
    if str(function) not in BBOB_NAMES or dimension not in DIMENSIONS:
        raise InputError("BBOB has the functions 1 to 24, in 2 to 40 dimensions")
    problem = coco_problem(int(function), dimension, instance)
    minimum = problem.best_value()
    return Objective.within(
        lambda x: problem(x) - minimum, dimension, name=function_title(str(function))
    )


def surface(function: str, points: int = 120) -> tuple[np.ndarray, np.ndarray]:
    """An axis, and log10 of the height above the minimum at each (x, y) in two dimensions."""
    function_at = bbob_objective(function, 2).function
    assert callable(function_at)
    axis = np.linspace(-5, 5, points)
    heights = np.array([[function_at(np.array([x, y])) for y in axis] for x in axis])
    return axis, np.log10(np.maximum(heights, heights[heights > 0].min()))
