"""What runs show, in words: a result's claim, and whether a bias has helped."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from solver.operations.speedups import speedup
from solver.search.result import Result, gap_between
from solver.store.run_filter import RunFilter, RunRow
from solver.store.workspace import Workspace

_FEWEST_PAIRS = 3


def claim_words(run: Result | RunRow) -> str:
    stated = f"{run.stated_optimum:.15g}" if run.stated_optimum is not None else ""
    proved = "proved optimal, and " * (run.ending == "proved")
    return {
        "proved": "proved optimal",
        "tolerance": "optimal within HiGHS's tolerances",
        "held": "the best possible with these values held"
        + ", within HiGHS's tolerances" * (run.ending == "tolerance"),
        "matches": "matches the stated optimum",
        "beats": f"{proved}beats the stated optimum {stated}: the file is wrong",
        "refutes": f"{proved}short of the stated optimum {stated}: the file is wrong",
    }.get(run.claim or "", "")


def bound_words(best: float | None, bound: float) -> str:
    gap = gap_between(best, bound)
    return f"bound {bound:.8g}" + ("" if gap is None else f", gap {100 * gap:.3g}%")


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
    both = [(one, other) for one, other, _ in pairs if one.reached and other.reached]
    if tone and cost == "cpu_seconds":
        share = speedup(*zip(*((b.evaluations, a.evaluations) for a, b in both), strict=True))
        text += f" That is CPU time; it took {share.value:.2f}× the evaluations."
    if leads:
        text += (
            f" {'In' if costs else 'in'} {_pairs(len(leads))} a run reached no target; "
            f"the biased one ended better in {leads.count(1):,} and worse in {leads.count(-1):,}."
        )
    return BiasVerdict(f"With “{name}”: {text.strip()}", tone)


def bias_origin(workspace: Workspace, name: str, run_id: int) -> str:
    """What a run's bias had learned from, and so whether the run was a fair test of it."""
    if not workspace.biases.exists(name):
        return ""
    ids = [one for one in workspace.biases.run_ids(workspace.biases.row(name)) if one < run_id]
    seen = {row.instance_id for row in workspace.runs.find(RunFilter(ids=ids, deleted=None))}
    if workspace.runs.row(run_id).instance_id in seen:
        return "The bias has seen this very instance, so this is no fair test of it."
    others = f"{len(seen):,} other instance{'s' * (len(seen) > 1)}"
    return f"The bias was learned from {others}." if seen else ""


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
