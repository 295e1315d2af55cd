"""Speedups over paired instances."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# The paper's four measures of cost.
MEASURES = {
    "cpu_seconds": "CPU time",
    "evaluations": "evaluations",
    "hc_steps": "hill-climbing steps",
    "population": "population",
}


class Speedup(NamedTuple):
    """A geometric mean of ratios, with its 95% interval; NaN for what too few pairs leave open."""

    value: float
    low: float
    high: float
    # Two-sided, against no speedup.
    p_value: float

    def __str__(self) -> str:
        if math.isnan(self.low):
            return "" if math.isnan(self.value) else f"{self.value:.2f}"
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def speedup(base: Sequence[float], biased: Sequence[float]) -> Speedup:
    """The interval and the test are Student's, paired, on the logarithms of the costs.

    A pair with a cost of zero, such as the climbing steps of runs that do not climb, has no ratio.
    """
    from scipy.special import stdtr, stdtrit

    logs = np.log([one / other for one, other in zip(base, biased, strict=True) if one and other])
    if len(logs) < 2:
        return Speedup(math.exp(logs[0]) if len(logs) else math.nan, math.nan, math.nan, math.nan)
    mean, error = float(logs.mean()), float(logs.std(ddof=1)) / math.sqrt(len(logs))
    margin = float(stdtrit(len(logs) - 1, 0.975)) * error
    p_value = 2 * float(stdtr(len(logs) - 1, -abs(mean) / error)) if error else float(mean == 0)
    return Speedup(math.exp(mean), math.exp(mean - margin), math.exp(mean + margin), p_value)
