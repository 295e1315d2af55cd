"""What an experiment has found so far: speedups, failures and the paper's two figures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solver.experiments.plan import Instance, Plan, Study
from solver.experiments.tables import Table, exact
from solver.operations.speedups import MEASURES, Speedup, speedup
from solver.runtime.files import AnyPath
from solver.runtime.saving import make_folder, save_csv

_COSTS = (*MEASURES, "cpu_with_failures")


def learning_key(instance: Instance) -> str:
    return f"learn/{instance.key}"


def comparing_key(study_number: int, instance: Instance) -> str:
    return f"compare/{study_number}/{instance.key}"


def kappa_words(kappa: float | None) -> str:
    return "auto" if kappa is None else f"{kappa:g}"


class Failure(NamedTuple):
    study: str
    instance: str
    # "base", a κ in words, or "" for the whole instance.
    side: str
    cause: str

    def __str__(self) -> str:
        return f"{', '.join(filter(None, [self.instance, self.side]))}: {self.cause}"


@dataclass(frozen=True)
class Outcome:
    """One study at one κ: a point of the paper's figure 2."""

    study: Study
    kappa: float | None
    # Instances with both sides measured, and those on which a side failed.
    compared: int
    failed: int
    # By measure, and "cpu_with_failures", which charges each side for its failed runs too.
    speedups: dict[str, Speedup]
    # The share of the timed runs that reached the target: without bias, and with.
    success_rates: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Report:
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
    def outcomes(self) -> list[Outcome]:
        """Every study at every κ, in the plan's order."""
        return [
            self._outcome(number, study, place)
            for number, study in enumerate(self.plan.studies)
            for place in range(len(self.plan.kappas))
        ]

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
        sides = ["base", *(f"κ = {kappa_words(kappa)}" for kappa in self.plan.kappas)]
        for number, study in enumerate(self.plan.studies):
            for instance in study.training:
                if cause := self._learned(instance).get("failure"):
                    failures.append(Failure(study.label, instance.name, "training", cause))
            for instance, trial in self._trials(number, study):
                if "failure" in trial:
                    failures.append(Failure(study.label, instance.name, "", trial["failure"]))
                    continue
                for side, costs in zip(sides, [trial["base"], *trial["biased"]], strict=True):
                    if "failure" in costs:
                        failures.append(Failure(study.label, instance.name, side, costs["failure"]))
        return failures

    def notes(self) -> list[str]:
        """What a reader of the speedups must know about the targets."""
        notes = []
        for number, study in enumerate(self.plan.studies):
            unproved = sum(self._learned(one).get("optimal") is False for one in study.instances)
            beaten = sum(trial.get("beaten", False) for _, trial in self._trials(number, study))
            if unproved or beaten:
                notes.append(
                    f"{study.label}: {unproved} of {len(study.instances)} targets are the best "
                    f"value found, not a proved optimum; a timed run beat {beaten}."
                )
        return notes

    def table(self) -> Table:
        """The speedups to read: each with its 95% interval."""
        header = ["instances", "κ", "compared", "failed", *MEASURES.values(), "p (CPU time)"]
        rows: Table = [[*header, "CPU time with failed runs", "runs that succeed"]]
        for one in self.outcomes:
            rates = "{:.0%} base, {:.0%} biased".format(*one.success_rates) if one.compared else ""
            rows.append(
                [
                    *(one.study.label, kappa_words(one.kappa), one.compared, one.failed),
                    *(str(one.speedups[measure]) for measure in MEASURES),
                    one.speedups["cpu_seconds"].p_value,
                    *(str(one.speedups["cpu_with_failures"]), rates),
                ]
            )
        return rows

    def speedup_table(self) -> Table:
        """The speedups to compute with: one number a cell."""
        header = ["study", "variables", "kappa", "compared", "failed", "measure"]
        return [[*header, "speedup", "low", "high", "p_value"]] + [
            [
                *(one.study.label, one.study.variables, kappa_words(one.kappa)),
                *(one.compared, one.failed, measure, *figures),
            ]
            for one in self.outcomes
            for measure, figures in one.speedups.items()
        ]

    def instance_table(self) -> Table:
        """Each side's costs on each instance."""
        columns = [*_COSTS, "successes", "runs", "failure"]
        rows: Table = [["study", "instance", "target", "kappa", *columns]]
        sides = ["base", *map(kappa_words, self.plan.kappas)]
        for number, study in enumerate(self.plan.studies):
            for instance, trial in self._trials(number, study):
                known = [study.label, instance.name, exact(self._learned(instance).get("target"))]
                costs = [trial] if "failure" in trial else [trial["base"], *trial["biased"]]
                for side, own in zip(sides, costs, strict=False):
                    rows.append([*known, side, *map(own.get, columns)])
        return rows

    def _learned(self, instance: Instance) -> dict[str, Any]:
        return self.results.get(learning_key(instance)) or {}

    def _trials(self, number: int, study: Study) -> list[tuple[Instance, dict[str, Any]]]:
        keyed = [(instance, comparing_key(number, instance)) for instance in study.instances]
        return [(instance, self.results[key]) for instance, key in keyed if key in self.results]

    def _outcome(self, number: int, study: Study, place: int) -> Outcome:
        trials = [trial for _, trial in self._trials(number, study)]
        pairs = [(trial["base"], trial["biased"][place]) for trial in trials if "base" in trial]
        pairs = [pair for pair in pairs if not any("failure" in side for side in pair)]
        base, biased = ([pair[side] for pair in pairs] for side in (0, 1))
        speedups = {
            measure: speedup([one[measure] for one in base], [one[measure] for one in biased])
            for measure in _COSTS
        }
        rates = _success_rate(base), _success_rate(biased)
        kappa = self.plan.kappas[place]
        return Outcome(study, kappa, len(pairs), len(trials) - len(pairs), speedups, rates)


def export_report(report: Report, folder: AnyPath) -> None:
    """Save speedups.csv (figure 2), splits.csv (figure 1) and instances.csv."""
    splits: Table = [["study", "distance", "share"]]
    for label, curve in report.split_shares().items():
        splits += [[label, *point] for point in zip(*curve, strict=True)]
    make_folder(folder)
    save_csv(Path(folder, "speedups.csv"), report.speedup_table())
    save_csv(Path(folder, "splits.csv"), splits)
    save_csv(Path(folder, "instances.csv"), report.instance_table())


def _success_rate(costs: list[dict[str, Any]]) -> float:
    runs = sum(one["runs"] for one in costs)
    return sum(one["successes"] for one in costs) / runs if runs else np.nan
