"""Trials of a bias: what it changed on an instance it had not seen, beside runs without it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean, median_low
from typing import Any, NamedTuple

import numpy as np

from fca.advisor.discrete.records import is_cold
from fca.advisor.discrete.shape import known_features
from solver.experience.bias import Bias
from solver.experience.kind import Start
from solver.experiments.catalogue import experiment_names, load_plan, saved_results
from solver.experiments.performance import MISS_FACTOR
from solver.experiments.plan import Instance, Plan, generate_instance
from solver.experiments.report import comparing_key
from solver.experiments.standings import (
    CLOCK_DEVIATION,
    SET_UP_SECONDS,
    RunGaps,
    load_gaps,
    log_seconds,
    longest_seconds,
    standings,
)
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.store.biases import BiasRow
from solver.store.run_filter import RunFilter, RunRow, method_words
from solver.store.workspace import Workspace

# Older runs and further instances would cost Auto more time than they could change a rule.
NEWEST_RUNS = 2000
MOST_INSTANCES_OF_A_STUDY = 50
# An experiment keeps only means. Two of them tie within this many standard errors of the clock.
TIE_ERRORS = 2


class Setting(NamedTuple):
    """What was tried. Trials are pooled only if all of this is the same."""

    # A stored bias's name, or for an experiment what its biases were learned on.
    bias: str
    # The algorithm, with any option that Auto would not set.
    method: str
    # None is the bias's own choice.
    kappa: float | None
    family: str
    # Whether the bias remembered the solution of an instance much like the one tried.
    is_near: bool = False
    counts_calls: bool = False
    # Of an experiment: the `BiasRow.kind`, family and size of the biases that it stands for.
    recipe: tuple[str, str, int] | None = None


class Trial(NamedTuple):
    setting: Setting
    # Tells instances apart, whatever their names.
    key: int | str
    instance: str
    features: tuple[float, ...]
    # The typical seconds, or calls, without the bias; and the log of that over those with it.
    plain_cost: float
    gain: float
    is_tie: bool


def stored_trials(
    workspace: Workspace, family: str | None = None, progress: Progress | None = None
) -> list[Trial]:
    """One for each setting and instance, from paired runs and experiments; or of one family."""
    progress = progress or Progress()
    repeats: dict[tuple[Setting, int | str], list[Trial]] = defaultdict(list)
    for source in (_from_runs, _from_experiments):
        for trial in source(workspace, family, progress):
            repeats[trial.setting, trial.key].append(trial)
    return [
        own[0]._replace(gain=fmean(t.gain for t in own), is_tie=all(t.is_tie for t in own))
        for own in repeats.values()
    ]


def remembered_starts(bias: Bias, problem: AnyProblem) -> list[Start]:
    return [start for kind in bias.kinds.values() for start in kind.starts(problem)]


def _from_runs(workspace: Workspace, family: str | None, progress: Progress) -> Iterator[Trial]:
    heats: dict[int, dict[str, list[RunRow]]] = defaultdict(lambda: defaultdict(list))
    biases = workspace.biases.find()
    for row in workspace.runs.contested(NEWEST_RUNS, by_bias=True) if biases else ():
        if family in (None, row.family) and row.ending != "stopped":
            settings = workspace.runs.settings(row.id)
            if is_cold(settings):
                # All but the seed and the bias's own options: algorithm, target and limits.
                alike = replace(settings, seed=0, kappa=None, pruning=True)
                heats[row.instance_id][repr(alike)].append(row)
    lineage = _Lineage(workspace, biases)
    for done, (key, own) in enumerate(heats.items()):
        progress.check()
        progress.report("Comparing runs", done, len(heats))
        if paired := [rows for rows in own.values() if len({row.bias is None for row in rows}) > 1]:
            problem = workspace.instances.get(key)
            features = tuple(known_features(problem))
            for rows in () if problem.held else paired:
                tried = {row.id: lineage.setting(row, problem) for row in rows if row.bias}
                fair = [row for row in rows if not row.bias or tried[row.id]]
                sides: dict[Setting | None, list[RunGaps]] = defaultdict(list)
                for run in _timed(workspace, fair, problem):
                    sides[tried.get(run.row.id)].append(run)
                for setting, runs in sides.items():
                    if setting:
                        outcome = _compare(sides[None], runs)
                        yield Trial(setting, key, runs[0].row.instance, features, *outcome)


class _Lineage:
    """Which of today's biases a run used, and what that had seen by then."""

    def __init__(self, workspace: Workspace, biases: Sequence[BiasRow]) -> None:
        self._workspace, self._biases = workspace, biases
        self._teachers = {
            row.id: workspace.runs.find(RunFilter(ids=workspace.biases.run_ids(row), deleted=None))
            for row in biases
        }
        self._loaded: dict[int, Bias] = {}
        self._starts: dict[tuple[int, int], list[Start]] = {}

    def setting(self, run: RunRow, problem: AnyProblem) -> Setting | None:
        """None if the run is no evidence: its bias is gone, or had seen the instance."""
        runs = self._workspace.runs
        version = runs.bias_version(run.id)
        heirs = [row for row in self._biases if row.version == version or _grew_from(row, run)]
        if not heirs:
            return None
        row = min(heirs, key=lambda row: row.name != run.bias)
        if any(t.instance_id == run.instance_id and t.id < run.id for t in self._teachers[row.id]):
            return None
        if (place := (version, run.instance_id)) not in self._starts:
            # Only the latest is kept: a long series has a version for each run.
            self._loaded = {version: self._loaded.get(version) or runs.bias(run.id) or Bias()}
            self._starts = {place: remembered_starts(self._loaded[version], problem)}
        starts = self._starts[place]
        # An imported bias has no runs here, and a copy of a file may state another optimum.
        if any(start.changed is not None and not start.changed.any() for start in starts):
            return None
        settings = runs.settings(run.id)
        own_kappa = run.kappa and self._loaded[version].splits.default_kappa(settings.is_paper)
        options = run.max_distance, run.fixed_population, run.hill_climbing
        method = method_words(run.algorithm, None, None, *options)
        return Setting(
            row.name,
            method + ", no pruning" * (not settings.pruning),
            None if run.kappa == own_kappa else run.kappa,
            run.family,
            any(start.is_near for start in starts),
            problem.counts_calls,
        )


def _grew_from(bias: BiasRow, run: RunRow) -> bool:
    """Whether the run used an earlier state of this bias, and not another of the same name."""
    named_at = max(when for when, what in bias.history if not what.startswith("Extended"))
    return bias.name == run.bias and named_at <= run.created


def _timed(workspace: Workspace, rows: Sequence[RunRow], problem: AnyProblem) -> list[RunGaps]:
    """Timed to their end if all got there, and otherwise to a value that half of them found."""
    runs = load_gaps(workspace, rows)
    if all(row.reached for row in rows):
        runs = [RunGaps(run.row, run.trace[-1:], np.zeros(1)) for run in runs]
    elif gaps := [run.final_gap for run in runs if math.isfinite(run.final_gap)]:
        runs = [replace(run, gaps=np.maximum(run.gaps - median_low(gaps), 0)) for run in runs]
    if not problem.counts_calls:
        return runs
    for run in runs:
        run.trace["cpu_seconds"] = run.trace["evaluations"]
    return [replace(run, row=run.row._replace(cpu_seconds=run.row.evaluations)) for run in runs]


def _compare(plain: list[RunGaps], biased: list[RunGaps]) -> tuple[float, float, bool]:
    heat = {"plain": plain, "biased": biased}
    without, with_it = (
        float(np.logaddexp(log_seconds(runs, longest_seconds(heat)), np.log(SET_UP_SECONDS)).mean())
        for runs in heat.values()
    )
    shared = {run.row.seed for run in plain} & {run.row.seed for run in biased}
    works = [{run.work for run in runs if run.row.seed in shared} for runs in heat.values()]
    if shared and works[0] == works[1] and all(run.row.seed in shared for run in biased):
        return math.exp(without), 0.0, True
    return math.exp(without), without - with_it, standings(heat)[1].place == 1


def _from_experiments(
    workspace: Workspace, family: str | None, progress: Progress
) -> Iterator[Trial]:
    @cache
    def measured(stored: int | None, generator: str, size: int) -> tuple[str, tuple[float, ...]]:
        """One generated instance stands for all of its size, since making each takes long."""
        if stored is None:
            one = Instance("", "", None, generator, size)
            problem: AnyProblem = generate_instance(one, prove=False)
        else:
            problem = workspace.instances.get(stored)
        return problem.family, tuple(known_features(problem))

    for name in experiment_names(workspace):
        progress.report(f"Reading {name}")
        plan, results = load_plan(workspace, name), saved_results(workspace, name)
        for trial in _of_plan(plan, results.get, lambda i: measured(i.stored, i.family, i.size)):
            progress.check()
            if family in (None, trial.setting.family):
                yield trial


def _of_plan(
    plan: Plan,
    result: Callable[[str], Any],
    measured: Callable[[Instance], tuple[str, tuple[float, ...]]],
) -> Iterator[Trial]:
    name = "hboa at a bisected population" if plan.bisected else plan.algorithm
    method = method_words(name, None, None, None, None, plan.hill_climbing)
    method += ", no pruning" * (not plan.pruning)
    kind = f"{plan.categories}, {'per variable' if plan.per_variable else 'pooled'}"
    for number, study in enumerate(plan.studies):
        taught, (size, *_) = measured((study.training or study.instances)[0])
        bias = f"a bias learned on {taught or 'instances'} of {size:,.0f} variables ({kind})"
        for instance in study.instances[:MOST_INSTANCES_OF_A_STUDY]:
            if "base" not in (sides := result(comparing_key(number, instance)) or {}):
                continue
            family, features = measured(instance)
            key = instance.stored or instance.key
            for kappa, biased in zip(plan.kappas, sides["biased"], strict=True):
                setting = Setting(bias, method, kappa, family, recipe=(kind, taught, int(size)))
                if outcome := _compare_means(sides["base"], biased, plan.runs):
                    yield Trial(setting, key, instance.name, features, *outcome)


def _compare_means(
    plain: dict[str, Any], biased: dict[str, Any], runs: int
) -> tuple[float, float, bool] | None:
    costs = [side.get("cpu_seconds", math.nan) + SET_UP_SECONDS for side in (plain, biased)]
    if np.isnan(costs).all():
        return None
    without, with_it = np.nan_to_num(costs, nan=MISS_FACTOR * np.nanmax(costs)).tolist()
    if all(plain.get(work) == biased.get(work) for work in ("evaluations", "hc_steps")):
        return without, 0.0, True
    gain = math.log(without / with_it)
    return without, gain, abs(gain) <= TIE_ERRORS * CLOCK_DEVIATION * math.sqrt(2 / runs)
