"""Calling a function again where it was called before, to see whether stored calls still hold."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from solver.calling.callers import Call, Caller, ShouldStop

# Values that differ by this share of their size may be one sum, added up in another order.
_ROUNDING = 1e-12
# Noise below this share of the values' spread cannot mislead a search.
_NEGLIGIBLE_NOISE = 1e-6
# Stored points that are called again: at least, at most, and one more for so many stored.
_FEWEST_POINTS = 4
_MOST_POINTS = 10
_STORED_FOR_ANOTHER_POINT = 100
# The check takes at most this share of a small budget.
_SHARE_OF_BUDGET = 0.1
# With four points, noise alone exceeds this many times its own size once in a hundred checks.
_CHANGE_OVER_NOISE = 4


class Recheck(NamedTuple):
    calls: list[Call]
    # Each is empty, or says what shows it.
    change: str = ""
    noise: str = ""


def are_same(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_ROUNDING)


def shows_noise(first: float, second: float, calls: Sequence[Call]) -> bool:
    """Whether two values of one point differ enough to matter, beside the other calls' values."""
    if are_same(first, second) or not math.isfinite(first - second):
        return False
    values = np.array([call.outcome.value for call in calls])
    values = values[np.isfinite(values)]
    spread = np.median(np.abs(values - np.median(values))) if len(values) else 0.0
    return bool(abs(first - second) > _NEGLIGIBLE_NOISE * min(spread, abs(first)))


def noise_words(first: float, second: float) -> str:
    return f"The function is noisy: one point gave {first:.10g}, and then {second:.10g}."


def have_noise(calls: Sequence[Call]) -> bool:
    """Whether these calls themselves show noise, at a point that was called twice."""
    firsts: dict[bytes, float] = {}
    pairs = ((firsts.setdefault(point.tobytes(), got.value), got.value) for point, got in calls)
    return any(shows_noise(*pair, calls) for pair in pairs)


def recheck(
    caller: Caller, problem: Any, stored: Sequence[Call], budget: float, should_stop: ShouldStop
) -> Recheck:
    """Call the best stored point, and a few others; call them twice if any differs.

    `problem` is a `BlackBox`, and `stored` holds at least one success.
    """
    chosen, made = _chosen(stored, problem.sign, budget), list[Call]()

    def values() -> np.ndarray:
        arguments = [problem.space.argument(call.point) for call in chosen]
        outcomes = sorted(caller.outcomes(arguments, should_stop))
        made.extend(Call(chosen[index].point, outcome) for index, outcome in outcomes)
        return np.array([outcome.value for _, outcome in outcomes])

    before, first = np.array([call.outcome.value for call in chosen]), values()
    if all(map(are_same, before, first)):
        return Recheck(made)
    second = values()
    # One failure may be a mishap; two are the function's answer.
    first, second = (
        np.where(np.isnan(first), second, first),
        np.where(np.isnan(second), first, second),
    )
    pairs = list(zip(first.tolist(), second.tolist(), strict=True))
    noise = next((noise_words(*pair) for pair in pairs if shows_noise(*pair, stored)), "")
    with np.errstate(invalid="ignore"):
        moves = np.nan_to_num(np.abs((first + second) / 2 - before), nan=np.inf)
        moves[list(map(are_same, before, first))] = 0
        if noise and len(moves) > 1:
            # The best of many noisy calls was lucky, so its fall says nothing.
            moves[0] = 0
        # The mean of two calls, less a third, has 3/4 of the variance of two calls' difference.
        chance = 0.75 * np.nansum((first - second) ** 2)
    if (moves**2).sum() <= _CHANGE_OVER_NOISE**2 * chance:
        return Recheck(made, noise=noise)
    at = moves.argmax()
    now = "fails" if np.isnan(first[at]) else f"gives {first[at]:.10g}"
    change = f"The function has changed: a point that gave {before[at]:.10g} now {now}."
    return Recheck(made, f"{change} Its stored calls were not used.", noise)


def _chosen(stored: Sequence[Call], sign: int, budget: float) -> list[Call]:
    """The best, then others from the first call to the last."""
    good = [call for call in stored if not call.outcome.failure]
    count = min(_FEWEST_POINTS + len(good) // _STORED_FOR_ANOTHER_POINT, _MOST_POINTS)
    count = int(max(2, min(count, _SHARE_OF_BUDGET * budget))) if budget > 4 else 1
    best = max(good, key=lambda call: sign * call.outcome.value)
    others = [call for call in good if not np.array_equal(call.point, best.point)]
    places = np.linspace(0, len(others), min(count - 1, len(others)), endpoint=False)
    return [best, *(others[int(place)] for place in places)]
