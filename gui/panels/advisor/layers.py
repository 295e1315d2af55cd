"""A study's results as grids of algorithms against cases, for the heat map and the table."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fca.advisor.features import amount
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance.measures import Calls, Runs
from fca.advisor.performance.vocabulary import compact, function_label

SCORE = (
    "The expected calls a variable to the tightest target reached, plus a penalty for each target "
    "missed. Lower is better."
)


def _amount(value: float) -> str:
    return "failed" if np.isinf(value) else amount(value)


@dataclass(frozen=True, eq=False)
class Layer:
    """`values` are (algorithms, cases), NaN where not run. `names` are those of whole values."""

    title: str
    tooltip: str
    values: np.ndarray
    text: Callable[[float], str] = _amount
    logarithmic: bool = True
    names: tuple[str, ...] = ()
    on_map: bool = True

    def shades(self) -> tuple[np.ndarray, dict[float, str]]:
        """What to colour by, and the ticks of its scale; a failure is one step past the worst."""
        if self.names:
            return self.values, dict(enumerate(self.names))
        finite = self.values[np.isfinite(self.values)]
        if self.logarithmic:
            least = finite[finite > 0].min(initial=finite.max(initial=1) or 1)
            shades = np.log10(np.maximum(self.values, least))
            low, high = np.log10([least, finite.max(initial=least)])
            powers, step = range(math.floor(low), math.ceil(high) + 1), 1.0
            ticks = {float(n): amount(10.0**n) if abs(n) < 4 else f"1e{n}" for n in powers}
        else:
            shades, step = self.values, float(finite.max(initial=0)) / 4 or 1
            ticks = {at * step: self.text(at * step) for at in range(5)}
        if np.isinf(shades).any():
            ticks[max(ticks) + step] = "failed"
        return np.minimum(shades, max(ticks)), ticks


@dataclass(frozen=True, eq=False)
class Grids:
    """`problems` are short, and `labels` tell cases apart."""

    algorithms: tuple[str, ...]
    problems: list[str]
    labels: list[str]
    layers: list[Layer]


def grids_of(knowledge: Knowledge) -> Grids:
    measure, cases = knowledge.measure, knowledge.table.cases
    if isinstance(measure, Runs):
        names = [str(case.function) for case in cases]
        return Grids(knowledge.algorithms, [*map(knowledge.title, names)], names, _of_runs(measure))
    assert isinstance(measure, Calls)
    names = [function_label(case.function) for case in cases]
    return Grids(knowledge.algorithms, names, [*map(knowledge.label, cases)], _of_erts(measure))


def _of_erts(measure: Calls) -> list[Layer]:
    table, scores = measure.table, measure.scores
    classes = scores.scoring.classes
    grades = np.where(scores.was_run, scores.classes, np.nan)
    meanings = "\n".join(f"{each.label}: it {each.meaning}" for each in classes)
    names = tuple(each.label for each in classes)
    layers = [
        Layer("Score", SCORE, scores.pert),
        Layer("Outcome", meanings, grades, lambda grade: names[int(grade)], names=names),
    ]
    for target in (each for each in scores.scoring.targets if each in table.targets):
        tooltip = f"The expected calls to come within {compact(target)} of the optimum"
        erts = table.ert[..., table.targets.index(target)]
        layers.append(Layer(f"Calls to {compact(target)}", tooltip, erts))
    return layers


def _of_runs(measure: Runs) -> list[Layer]:
    unit, of_successes = measure.table.unit.capitalize(), "The mean of the runs that succeeded"
    means = np.where(measure.solved_share == 0, np.inf, measure.solved_means)
    shares = 1 - measure.solved_share
    failures = Layer(
        "Failures", "The share of its runs that failed", shares, "{:.0%}".format, False
    )
    if measure.table.sense == "runtime":
        return [Layer(unit or "Time", of_successes, means), failures]
    gaps, title, _ = measure.efforts()
    behind = "How far it is behind the best on the problem"
    return [
        Layer(title, behind, np.array(gaps), logarithmic=False),
        Layer(unit or "Quality", of_successes, means, "{:.6g}".format, on_map=False),
        failures,
    ]
