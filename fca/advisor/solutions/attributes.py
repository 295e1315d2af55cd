"""Scaling solutions: conditions on their variables, and how near their values are to the best."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from solver.problems.space import Space, value_words

# The most thresholds on one number.
_CUTS = 7
# To become a round number, a real's threshold may move by this share of the range.
_LEEWAY = 0.02
# The shares of all solutions that the values "near the best" should take in.
_NEAR_SHARES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
# Rounding may take in many more, and then "near" says nothing.
_MOST_NEAR_SHARE = 0.75
_ROUND_STEPS = (1, 2, 5, 10)
# In percent: a nearness outside this range reads better as a plain value.
_LEAST_PERCENT = 0.01
_MOST_PERCENT = 50


class Condition(NamedTuple):
    """A variable's number is from `low` to `high`, of which one may be infinite."""

    variable: int
    low: float
    high: float
    words: str

    def holds(self, points: np.ndarray) -> np.ndarray:
        numbers = points[..., self.variable]
        return np.asarray((self.low <= numbers) & (numbers <= self.high))


class SolutionRule(NamedTuple):
    premise: Sequence[str]
    # The attribute of the context that it is about, and all of it in words.
    conclusion: str
    words: str
    # The solutions that meet the premise, and how many of them bear the rule out.
    cases: int
    hits: int
    # It holds beyond the solutions found: in all that are as good, or at all a function's points.
    is_proved: bool = False

    def __str__(self) -> str:
        return self.words + " (proved)" * bool(self.is_proved)


def conditions_on(space: Space, at: int, numbers: np.ndarray) -> list[Condition]:
    """Those that part these values. Unless it is a choice, they come as pairs of opposites."""
    variable, seen = space[at], np.unique(numbers).astype(float)
    name = variable.name if space.whole.names.given else f"variable {variable.name}"

    def condition(low: float, high: float, sign: str, number: float) -> Condition:
        return Condition(at, low, high, f"{name} {sign} {value_words(variable.value(number))}")

    if len(seen) < 2:
        return []
    if variable.type in ("bit", "choice"):
        return [condition(number, number, "=", number) for number in seen.tolist()]
    found: list[Condition] = []
    for below, above in _gaps(numbers, seen):
        if variable.type == "real":
            size = above if variable.log else seen[-1] - seen[0]
            cut = _round_near(below / 2 + above / 2, max((above - below) / 2, _LEEWAY * size))
            if not seen[0] < cut <= seen[-1] or (found and cut <= found[-1].low):
                continue
            found.append(condition(-math.inf, math.nextafter(cut, -math.inf), "<", cut))
            found.append(condition(cut, math.inf, "≥", cut))
        else:
            found.append(condition(-math.inf, below, "=≤"[below > variable.lower], below))
            found.append(
                condition(below + 1, math.inf, "=≥"[below + 1 < variable.upper], below + 1)
            )
    return found


def _gaps(numbers: np.ndarray, seen: np.ndarray) -> Iterator[tuple[float, float]]:
    """Neighbouring values: all of them, or those at even shares of the numbers."""
    places = np.arange(len(seen) - 1)
    if len(places) > _CUTS:
        marks = np.quantile(numbers, np.arange(1, _CUTS + 1) / (_CUTS + 1), method="lower")
        places = np.unique(seen.searchsorted(marks).clip(max=len(seen) - 2))
    return zip(seen[places].tolist(), seen[places + 1].tolist(), strict=True)


def _round_near(middle: float, leeway: float) -> float:
    shortened = (float(f"{middle:.{digits}g}") for digits in range(1, 11))
    return next((cut for cut in (0.0, *shortened) if abs(cut - middle) < leeway), middle)


def near_the_best(values: np.ndarray, sign: int, best: float) -> dict[str, np.ndarray]:
    """Attributes such as "within 2% of the best", the narrowest first."""
    losses, found = np.where(values == best, 0, sign * (best - values)), {}
    for loss in np.quantile(losses, _NEAR_SHARES, method="lower").tolist():
        percent = 100 * loss / abs(best) if best and math.isfinite(best) else math.inf
        if loss == 0:
            found["as good as the best"] = losses == 0
        elif _LEAST_PERCENT <= percent <= _MOST_PERCENT:
            percent = _rounded_up(percent)
            found[f"within {percent:g}% of the best"] = losses <= percent / 100 * abs(best)
        elif math.isfinite(loss):
            found[f"within {_rounded_up(loss):g} of the best"] = losses <= _rounded_up(loss)
    return {words: holds for words, holds in found.items() if holds.mean() <= _MOST_NEAR_SHARE}


def _rounded_up(number: float) -> float:
    power = math.floor(math.log10(number))
    return next(up for step in _ROUND_STEPS if (up := float(f"{step}e{power}")) >= number)
