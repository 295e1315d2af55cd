"""Results as rows under a header: what commands print, the window shows and CSV files hold."""

import math
from typing import Any

TableCells = list[list[Any]]


class ObjectiveValue(float):
    """An objective value, whose last digits tell an optimum from a near miss."""


def exact(value: float | None) -> ObjectiveValue | int | None:
    return value if value is None or isinstance(value, int) else ObjectiveValue(value)


def cell_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, ObjectiveValue):
        return f"{value:.15g}" if value.is_integer() else f"{value:.12g}"
    if isinstance(value, float):
        return f"{value:.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
    return str(value)
