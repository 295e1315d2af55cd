"""A race: chosen algorithms on chosen instances, to see which gets there first."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

from solver.experiments.standings import Standing, count_firsts, first_placed, load_gaps, standings
from solver.experiments.tables import TableCells, exact
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import Job, Pool, core_count
from solver.runtime.progress import Cancelled, Progress
from solver.search.algorithms import ALGORITHMS
from solver.search.settings import Settings
from solver.store.database import WorkspaceError
from solver.store.run_filter import method_words
from solver.store.solving import repeated, solve_and_record
from solver.store.workspace import Workspace

RACE_SETTINGS = Settings(time_limit=5.0)
RACE_RUNS = 3


class Contender(NamedTuple):
    algorithm: str
    bias: str | None = None
    # None leaves it to the race's settings.
    kappa: float | None = None

    def __str__(self) -> str:
        return method_words(self.algorithm, self.bias, self.kappa, None, None, True)


CONTENDERS = tuple(
    Contender(one.name)
    for one in ALGORITHMS.values()
    if "terms" in one.takes and not (one.is_exact or one.is_paper)
)


class InstanceRanking(NamedTuple):
    instance: str
    # Best first.
    standings: list[Standing]

    @property
    def winners(self) -> list[str]:
        """Several tie."""
        return first_placed(self.standings)

    def verdict(self, contender: str) -> str:
        return "no" if contender not in self.winners else "tie" if self.winners[1:] else "yes"


@dataclass(frozen=True)
class Race:
    tag: str
    run_ids: list[int]
    # One for each instance on which every run has ended.
    heats: list[InstanceRanking]

    def table(self) -> TableCells:
        header = ["instance", "algorithm", "wins", "at the goal", "expected CPU seconds"]
        return [[*header, "best", "mean gap", "refused"]] + [
            [
                *(ranking.instance, one.contender, ranking.verdict(one.contender)),
                f"{one.successes} of {one.runs}",
                *(one.expected_seconds, exact(one.best), one.mean_gap, one.refusal),
            ]
            for ranking in self.heats
            for one in ranking.standings
        ]

    def summary(self) -> TableCells:
        """Most wins first. The ratio is a geometric mean, over instances that it solved."""
        wins, ties = count_firsts(ranking.winners for ranking in self.heats)
        ratios: dict[str, list[float]] = defaultdict(list)
        for ranking in self.heats:
            for one in ranking.standings:
                fastest = ranking.standings[0].expected_seconds
                solved = [one.expected_seconds / fastest if fastest else 1.0] * bool(one.successes)
                ratios[one.contender] += solved
        rows: TableCells = [["algorithm", "wins", "ties", "instances solved", "time over the best"]]
        for name in sorted(ratios, key=lambda name: (-wins[name], -ties[name])):
            ratio = geometric_mean(ratios[name]) if ratios[name] else None
            rows.append([name, wins[name], ties[name], len(ratios[name]), ratio])
        return rows


def run_race(
    workspace: Workspace,
    problems: Sequence[AnyProblem],
    contenders: Sequence[Contender] = CONTENDERS,
    settings: Settings = RACE_SETTINGS,
    progress: Progress | None = None,
    on_update: Callable[[Race], None] | None = None,
    *,
    runs: int = RACE_RUNS,
    workers: int | None = None,
) -> Race:
    """Every run is stored under the race's tag. A cancelled race gives its finished instances."""
    contenders = list(dict.fromkeys(contenders))
    if not problems or not contenders:
        raise InputError("a race needs an instance and an algorithm")
    biases = {one.bias: workspace.biases.get(one.bias) for one in contenders if one.bias}
    race = Race(f"race {datetime.now():%Y-%m-%d %H:%M:%S}", [], [])

    def run(problem: AnyProblem, who: Contender, own: Settings, part: Progress) -> int | str:
        """The run's id, or why it was refused."""
        bias = biases[who.bias] if who.bias else None
        own = replace(own, algorithm=who.algorithm, kappa=who.kappa or own.kappa if bias else None)
        try:
            # A copy, so that no run gains by what an earlier one worked out.
            fresh = replace(problem)
            return solve_and_record(workspace, fresh, own, bias, part, tags=[race.tag]).id
        except WorkspaceError:
            raise
        except InputError as refusal:
            return refusal.cause

    jobs: dict[str, Job] = {
        f"{number} {lane} {repeat}": partial(run, problem, who, own)
        for number, problem in enumerate(problems)
        for repeat, own in enumerate(repeated(settings, runs))
        for lane, who in enumerate(contenders)
    }
    outcomes: list[list[list[int | str]]] = [[[] for _ in contenders] for _ in problems]
    heats: dict[int, InstanceRanking] = {}

    def update(key: str, outcome: int | str) -> None:
        nonlocal race
        number, lane, _ = map(int, key.split())
        outcomes[number][lane].append(outcome)
        if all(len(lane) == runs for lane in outcomes[number]):
            ids = [one for lane in outcomes[number] for one in lane if isinstance(one, int)]
            lanes = dict(zip(map(str, contenders), outcomes[number], strict=True))
            heats[number] = InstanceRanking(problems[number].name, _ranked(workspace, ids, lanes))
            race = Race(race.tag, race.run_ids + ids, [heats[done] for done in sorted(heats)])
            if on_update:
                on_update(race)

    try:
        with Pool(workers or core_count()) as pool:
            run_jobs(jobs, {}, pool, progress, update, "Runs")
    except Cancelled:
        if not heats:
            raise
    return race


def _ranked(
    workspace: Workspace, ids: list[int], lanes: dict[str, list[int | str]]
) -> list[Standing]:
    runs = load_gaps(workspace, workspace.runs.rows(ids))
    heat = {who: [run for run in runs if run.row.id in lane] for who, lane in lanes.items()}
    refusals = {who: one for who, lane in lanes.items() for one in lane if isinstance(one, str)}
    return [one._replace(refusal=refusals.get(one.contender)) for one in standings(heat)]
