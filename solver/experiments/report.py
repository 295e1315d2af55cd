"""What an experiment has found so far: speedups, failures and the paper's two figures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, zip_longest
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solver.experiments.plan import Instance, InstanceSet, Plan
from solver.experiments.tables import TableCells, exact
from solver.operations.speedups import MEASURES, Speedup, speedup
from solver.runtime.files import AnyPath
from solver.runtime.saving import make_folder
from solver.tables.saving import save_csv

_COSTS = (*MEASURES, "cpu_with_failures")
_PRUNED = (
    "The bias prunes candidates, as the control does and the paper does not: "
    "only a test as in the paper compares with its figures."
)
REPORT_FILES = ("speedups.csv", "splits.csv", "instances.csv")
# The costs of two sides on one instance.
Pair = tuple[dict[str, Any], dict[str, Any]]


def learning_key(instance: Instance) -> str:
    return f"learn/{instance.key}"


def comparing_key(study_number: int, instance: Instance) -> str:
    return f"compare/{study_number}/{instance.key}"


def kappa_words(kappa: float | None) -> str:
    return "auto" if kappa is None else f"{kappa:g}"


class Failure(NamedTuple):
    study: str
    instance: str
    # "base", a κ in words, "control", or "" for the whole instance.
    side: str
    cause: str

    def __str__(self) -> str:
        return f"{', '.join(filter(None, [self.instance, self.side]))}: {self.cause}"


@dataclass(frozen=True)
class KappaOutcome:
    """One study at one κ, which is a point of the paper's figure 2; or its control."""

    study: InstanceSet
    kappa: float | None
    # Instances with both sides measured, and those on which a side failed.
    compared: int
    failed: int
    # By measure, and "cpu_with_failures", which charges each side for its failed runs too.
    speedups: dict[str, Speedup]
    # The share of the timed runs that reached the target: without bias, and with.
    success_rates: tuple[float, float]
    # By measure, the control's cost over the bias's: what learning adds. NaN without a control.
    over_control: dict[str, Speedup]
    # Of a control: those that the training folds chose, and whether any is by strength.
    cutoffs: Sequence[float] = ()
    by_strength: bool = False

    @property
    def side(self) -> str:
        return "control" if self.cutoffs else kappa_words(self.kappa)

    def __str__(self) -> str:
        distance = "distance by strength" if self.by_strength else "distance"
        cutoffs = " or ".join(f"{cutoff:g}" for cutoff in self.cutoffs)
        return f"{distance} ≤ {cutoffs}" if cutoffs else self.side


@dataclass(frozen=True, eq=False)
class ExperimentReport:
    name: str
    plan: Plan
    # The finished jobs' results, by key.
    results: Mapping[str, Any]

    @property
    def jobs(self) -> int:
        return len(self.plan.instances()) + sum(len(one.instances) for one in self.plan.studies)

    @property
    def finished(self) -> bool:
        return len(self.results) >= self.jobs

    @cached_property
    def outcomes(self) -> list[KappaOutcome]:
        """Every study at every κ, in the plan's order."""
        return [
            _outcome(study, kappa, [trial for _, trial in self._trials(number, study)], place)
            for number, study in enumerate(self.plan.studies)
            for place, kappa in enumerate(self.plan.kappas, 1)
        ]

    @cached_property
    def controls(self) -> dict[InstanceSet, KappaOutcome]:
        """Of the studies that have one so far."""
        controls = {}
        for number, study in enumerate(self.plan.studies):
            if trials := [trial for _, trial in self._trials(number, study) if "control" in trial]:
                controls[study] = replace(
                    _outcome(study, None, trials, -1),
                    cutoffs=sorted({trial["control"]["cutoff"] for trial in trials}),
                    by_strength=any(trial["control"].get("by_strength") for trial in trials),
                )
        return controls

    def verdict(self) -> str:
        """The best speedup, and how much of it is owed to learning."""
        state = "" if self.finished else f"So far ({len(self.results):,} of {self.jobs:,} jobs): "
        known = [one for one in self.outcomes if np.isfinite(one.speedups["cpu_seconds"].value)]
        if not known:
            return state + (
                "No instance could be compared." if self.finished else "no speedups yet."
            )
        best = max(known, key=lambda one: one.speedups["cpu_seconds"].value)
        gain, added = best.speedups["cpu_seconds"], best.over_control["cpu_seconds"]
        words = (
            f"{state}The best CPU-time speedup is {gain}, at κ = {kappa_words(best.kappa)} on "
            f"{best.study.label} ({best.compared:,} instance{'s' * (best.compared != 1)})."
        )
        words += "" if gain.low > 1 or gain.high < 1 else " That is within noise."
        if np.isfinite(added.value):
            control = self.controls[best.study]
            meaning = (
                "adds" if added.low > 1 else "loses" if added.high < 1 else "adds nothing clear"
            )
            words += (
                f" The control, {control}, learns nothing and gives "
                f"{control.speedups['cpu_seconds']}. Against it, learning {meaning}: {added}."
            )
        return words

    def split_shares(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Figure 1: for each study, distances and the share of unbiased splits made at each."""
        shares = {}
        for study in self.plan.studies:
            rows = [self._learned(instance).get("splits", []) for instance in study.instances]
            totals = np.array([sum(column) for column in zip_longest(*rows, fillvalue=0)])
            if totals.any():
                shares[study.label] = np.arange(1, len(totals)), totals[1:] / totals.sum()
        return shares

    def failures(self) -> list[Failure]:
        failures = []
        sides = ["base", *(f"κ = {kappa_words(kappa)}" for kappa in self.plan.kappas), "control"]
        for number, study in enumerate(self.plan.studies):
            for instance in study.training:
                if cause := self._learned(instance).get("failure"):
                    failures.append(Failure(study.label, instance.name, "training", cause))
            for instance, trial in self._trials(number, study):
                if "failure" in trial:
                    failures.append(Failure(study.label, instance.name, "", trial["failure"]))
                    continue
                for side, costs in zip(sides, _sides(trial), strict=False):
                    if "failure" in costs:
                        failures.append(Failure(study.label, instance.name, side, costs["failure"]))
        return failures

    def notes(self) -> list[str]:
        """What a reader of the speedups must know about the targets and the bias."""
        notes = [_PRUNED] if self.plan.bisected and self.plan.pruning else []
        for number, study in enumerate(self.plan.studies):
            unproved = sum(self._learned(one).get("optimal") is False for one in study.instances)
            beaten = sum(trial.get("beaten", False) for _, trial in self._trials(number, study))
            if unproved or beaten:
                notes.append(
                    f"{study.label}: {unproved} of {len(study.instances)} targets are the best "
                    f"value found, not a proved optimum; a timed run beat {beaten}."
                )
        return notes

    def table(self) -> TableCells:
        """The speedups to read: each with its 95% interval."""
        header = ["instances", "κ", "compared", "failed", *MEASURES.values(), "p (CPU time)"]
        header.insert(5, "CPU time over the control")
        rows: TableCells = [[*header, "CPU time with failed runs", "runs that succeed"]]
        for one in self._rows():
            rates = "{:.0%} base, {:.0%} biased".format(*one.success_rates) if one.compared else ""
            figures = [str(one.speedups[measure]) for measure in _COSTS]
            figures.insert(1, "" if one.cutoffs else str(one.over_control["cpu_seconds"]))
            side = f"control: {one}" if one.cutoffs else one.side
            known = one.study.label, side, one.compared, one.failed
            p_value = one.speedups["cpu_seconds"].p_value
            rows.append([*known, *figures[:-1], p_value, figures[-1], rates])
        return rows

    def speedup_table(self) -> TableCells:
        """The speedups to compute with: one number a cell."""
        header = ["study", "variables", "kappa", "compared", "failed", "measure"]
        rows: TableCells = [[*header, "speedup", "low", "high", "p_value"]]
        for one in self._rows():
            speedups = dict(one.speedups)
            if not one.cutoffs and one.study in self.controls:
                speedups |= {f"{key}_over_control": own for key, own in one.over_control.items()}
            known = [one.study.label, one.study.variables, one.side, one.compared, one.failed]
            rows += [[*known, measure, *figures] for measure, figures in speedups.items()]
        return rows

    def _rows(self) -> Iterator[KappaOutcome]:
        for study, outcomes in groupby(self.outcomes, attrgetter("study")):
            yield from outcomes
            if study in self.controls:
                yield self.controls[study]

    def instance_table(self) -> TableCells:
        """Each side's costs on each instance."""
        columns = [*_COSTS, "successes", "runs", "failure"]
        rows: TableCells = [["study", "instance", "target", "kappa", *columns]]
        sides = ["base", *map(kappa_words, self.plan.kappas), "control"]
        for number, study in enumerate(self.plan.studies):
            for instance, trial in self._trials(number, study):
                known = [study.label, instance.name, exact(self._learned(instance).get("target"))]
                costs = [trial] if "failure" in trial else _sides(trial)
                for side, own in zip(sides, costs, strict=False):
                    rows.append([*known, side, *map(own.get, columns)])
        return rows

    def _learned(self, instance: Instance) -> dict[str, Any]:
        return self.results.get(learning_key(instance)) or {}

    def _trials(self, number: int, study: InstanceSet) -> list[tuple[Instance, dict[str, Any]]]:
        keyed = [(instance, comparing_key(number, instance)) for instance in study.instances]
        return [(instance, self.results[key]) for instance, key in keyed if key in self.results]


def _outcome(
    study: InstanceSet, kappa: float | None, trials: list[dict[str, Any]], place: int
) -> KappaOutcome:
    """For the side at this place among a trial's."""
    pairs = _solved((one["base"], _sides(one)[place]) for one in trials if "base" in one)
    rivals = _solved((one["control"], _sides(one)[place]) for one in trials if "control" in one)
    rates = _success_rate([one for one, _ in pairs]), _success_rate([one for _, one in pairs])
    failed = len(trials) - len(pairs)
    return KappaOutcome(
        study, kappa, len(pairs), failed, _speedups(pairs), rates, _speedups(rivals)
    )


def _sides(trial: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [trial["base"], *trial["biased"], *filter(None, [trial.get("control")])]


def _solved(pairs: Iterable[Pair]) -> list[Pair]:
    return [pair for pair in pairs if not any("failure" in side for side in pair)]


def _speedups(pairs: list[Pair]) -> dict[str, Speedup]:
    return {
        measure: speedup([one[measure] for one, _ in pairs], [one[measure] for _, one in pairs])
        for measure in _COSTS
    }


def export_report(report: ExperimentReport, folder: AnyPath) -> None:
    """Save speedups.csv (figure 2), splits.csv (figure 1) and instances.csv."""
    splits: TableCells = [["study", "distance", "share"]]
    for label, curve in report.split_shares().items():
        splits += [[label, *point] for point in zip(*curve, strict=True)]
    make_folder(folder)
    tables = report.speedup_table(), splits, report.instance_table()
    for name, table in zip(REPORT_FILES, tables, strict=True):
        save_csv(Path(folder, name), table)


def _success_rate(costs: list[dict[str, Any]]) -> float:
    runs = sum(one["runs"] for one in costs)
    return sum(one["successes"] for one in costs) / runs if runs else np.nan
