"""What runs show, in words: a result's claim, and whether a bias has helped."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from solver.operations.speedups import speedup
from solver.search.result import Result
from solver.store.run_filter import RunRow

_FEWEST_PAIRS = 3


def claim_words(run: Result | RunRow) -> str:
    stated = f"{run.stated_optimum:.15g}" if run.stated_optimum is not None else ""
    proved = "proved optimal, and " * (run.ending == "proved")
    return {
        "proved": "proved optimal",
        "matches": "matches the stated optimum",
        "beats": f"{proved}beats the stated optimum {stated}: the file is wrong",
        "refutes": f"{proved}short of the stated optimum {stated}: the file is wrong",
    }.get(run.claim or "", "")


class RunPair(NamedTuple):
    """Two runs on one problem, alike but for the bias."""

    plain: Result
    biased: Result
    # The problem's: what to multiply a value by, so that more is better.
    sign: int


class BiasVerdict(NamedTuple):
    text: str
    # "good", "bad", or "" for what may be chance.
    tone: str = ""


def judge_bias(name: str, pairs: Sequence[RunPair], cost: str = "cpu_seconds") -> BiasVerdict:
    """By `cost`, or "evaluations", where both runs reached their target; otherwise by value."""
    costs: list[tuple[float, float]] = []
    leads: list[int] = []
    for plain, biased, sign in pairs:
        if plain.reached and biased.reached:
            costs.append((getattr(plain, cost), getattr(biased, cost)))
        else:
            before, after = (
                -math.inf if one.best is None else sign * one.best for one in (plain, biased)
            )
            leads.append((after > before) - (after < before))
    text, tone = _by_cost(costs) if costs else BiasVerdict("")
    if leads:
        text += (
            f" {'In' if costs else 'in'} {_pairs(len(leads))} a run reached no target; "
            f"the biased one ended better in {leads.count(1):,} and worse in {leads.count(-1):,}."
        )
    return BiasVerdict(f"With “{name}”: {text.strip()}", tone)


def _by_cost(costs: Sequence[tuple[float, float]]) -> BiasVerdict:
    gain = speedup(*zip(*costs, strict=True))
    if math.isnan(gain.value):
        return BiasVerdict("the runs were too short to time.")
    is_faster = gain.value >= 1
    value, *ends = (one if is_faster else 1 / one for one in gain[:3])
    change = f"{value:.2f}× {'faster' if is_faster else 'slower'} over {_pairs(len(costs))}"
    if len(costs) < _FEWEST_PAIRS or math.isnan(gain.low):
        return BiasVerdict(f"{change}, too few to tell that from chance.")
    if min(ends) <= 1:
        return BiasVerdict(
            f"no clear difference over {len(costs):,} pairs; a speedup of {gain} is within noise."
        )
    interval = f"95% interval {min(ends):.2f} to {max(ends):.2f}"
    return BiasVerdict(f"{change} ({interval}).", "good" if is_faster else "bad")


def _pairs(count: int) -> str:
    return f"{count:,} pair{'s' * (count != 1)}"
