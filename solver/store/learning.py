"""Jobs that build biases from stored runs: learn, extend, merge and rebuild."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import attrgetter

from solver.experience.bias import Bias, Experience, learn_bias
from solver.experience.categories import Scheme
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError, some_of
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import Pool, core_count
from solver.runtime.progress import Progress
from solver.search.settings import Settings
from solver.store.biases import BiasChanged, BiasRow
from solver.store.run_filter import RunFilter, RunRow
from solver.store.solving import LEARNING_RUNS, LEARNING_SETTINGS, repeated, solve_and_record
from solver.store.workspace import Workspace


def learn_from_problems(
    workspace: Workspace,
    name: str,
    problems: Sequence[AnyProblem],
    settings: Settings = LEARNING_SETTINGS,
    scheme: Scheme | None = None,
    progress: Progress | None = None,
    *,
    runs: int = LEARNING_RUNS,
) -> BiasRow:
    """Solve each problem several times, and learn a bias from those runs."""
    workspace.biases.check_name(name)
    run_ids = solve_for_experience(workspace, problems, settings, runs, progress)
    return learn_from_runs(workspace, name, run_ids, scheme, progress)


def solve_for_experience(
    workspace: Workspace,
    problems: Sequence[AnyProblem],
    settings: Settings = LEARNING_SETTINGS,
    runs: int = LEARNING_RUNS,
    progress: Progress | None = None,
) -> list[int]:
    """Store unbiased runs of every problem, made on all cores; returns their ids."""

    def run(problem: AnyProblem, settings: Settings, part: Progress) -> int:
        return solve_and_record(workspace, problem, settings, None, part).id

    jobs = {
        f"{index}/{repeat}": partial(run, problem, own)
        for index, problem in enumerate(problems)
        for repeat, own in enumerate(repeated(settings, runs))
    }
    with Pool(core_count()) as pool:
        return list(run_jobs(jobs, {}, pool, progress, label="Runs").values())


def learn_from_runs(
    workspace: Workspace,
    name: str,
    run_ids: Iterable[int],
    scheme: Scheme | None = None,
    progress: Progress | None = None,
    *,
    include_biased: bool = False,
) -> BiasRow:
    workspace.biases.check_name(name)
    rows, left_out = _teaching(workspace.runs.rows(run_ids), include_biased)
    bias = _learn(workspace, rows, scheme, progress, include_biased)
    return workspace.biases.add(name, bias, f"Learned from {_source(rows)}{left_out}", _ids(rows))


def extend_bias(
    workspace: Workspace,
    name: str,
    run_ids: Iterable[int],
    progress: Progress | None = None,
    *,
    include_biased: bool = False,
) -> BiasRow:
    """Add runs to a bias; those that it already holds are not counted again."""
    row = workspace.biases.row(name)
    bias = workspace.biases.load(row)
    offered, left_out = _teaching(workspace.runs.rows(run_ids), include_biased)
    rows = _unseen(offered, _kept_runs(workspace, row))
    if not rows:
        raise InputError(f"the bias {name!r} already holds all of these runs")
    extended = bias.merged(_learn(workspace, rows, _scheme(bias), progress, include_biased))
    return workspace.biases.update(
        row, extended, f"Extended by {_source(rows)}{left_out}", _ids(rows)
    )


def continue_series(workspace: Workspace, name: str, run_id: int) -> BiasRow | None:
    """Add a run to a bias, which is made if need be. None if the run has nothing to teach."""
    run = workspace.runs.row(run_id)
    if run.best is None or run.held:
        return None
    while True:
        # Another program may be adding to the same series.
        with suppress(BiasChanged):
            if not workspace.biases.exists(name):
                bias = _learn(workspace, [run], None, None)
                return workspace.biases.add(name, bias, f"Learned from {_source([run])}", [run_id])
            row = workspace.biases.row(name)
            bias, part = workspace.biases.load(row), _learn(workspace, [run], None, None)
            if _scheme(bias) not in (None, _scheme(part)):
                others = {key: kind for key, kind in part.kinds.items() if key != "splits"}
                part = replace(part, kinds=others)
            event = f"Extended by {_source([run])}"
            return workspace.biases.update(row, bias.merged(part), event, [run_id])


def merge_biases(
    workspace: Workspace, name: str, sources: Sequence[str], progress: Progress | None = None
) -> BiasRow:
    """A new bias with the experience of several; a run that they share counts once."""
    biases = workspace.biases
    biases.check_name(name)
    rows = [biases.row(source) for source in dict.fromkeys(sources)]
    if len(rows) < 2:
        raise InputError("a merge needs two different biases")
    if len({(row.categories, row.per_variable) for row in rows if row.models}) > 1:
        raise InputError("these biases keep different statistics; rebuild one to match the other")
    # Those that cannot be taken apart go first.
    rows.sort(key=lambda row: len(_kept_runs(workspace, row)) == row.runs)
    merged, held = biases.load(rows[0]), _kept_runs(workspace, rows[0])
    for row in rows[1:]:
        own = _kept_runs(workspace, row)
        new = _unseen(own, held)
        if len(new) == len(own):
            merged = merged.merged(biases.load(row))
        elif len(own) < row.runs:
            raise InputError(f"{row.name!r} shares runs with the others, and cannot be separated")
        elif new:
            part = _learn(workspace, new, _scheme(merged), progress, _counts_biased(row, own))
            merged = merged.merged(part)
        held += new
    origin = "Merged from " + ", ".join(repr(row.name) for row in rows)
    return biases.add(name, merged, origin, _ids(held))


def rebuild_bias(
    workspace: Workspace, name: str, source: str, scheme: Scheme, progress: Progress | None = None
) -> BiasRow:
    """A new bias from the runs of another, under other categories or statistics."""
    workspace.biases.check_name(name)
    row = workspace.biases.row(source)
    rows = _kept_runs(workspace, row)
    if len(rows) < row.runs:
        raise InputError(f"only {len(rows)} of the {row.runs} runs of {source!r} are stored here")
    bias = _learn(workspace, rows, scheme, progress, _counts_biased(row, rows))
    return workspace.biases.add(name, bias, f"Rebuilt from the runs of {source!r}", _ids(rows))


def _teaching(rows: Sequence[RunRow], include_biased: bool) -> tuple[list[RunRow], str]:
    """The runs that are worth learning from, and words on those left out."""
    flaws = [_flaw(row, include_biased) for row in rows]
    usable = [row for row, flaw in zip(rows, flaws, strict=True) if not flaw]
    counts = Counter(filter(None, flaws))
    left_out = ", ".join(f"{count:,} that {flaw}" for flaw, count in counts.items())
    if not usable:
        cause = f"every run is left out ({left_out})" if rows else "no runs were chosen"
        raise InputError(f"there is nothing to learn from: {cause}")
    return _unseen(usable, []), left_out and f"; left out {left_out}"


def _flaw(row: RunRow, include_biased: bool) -> str | None:
    if row.status != "finished":
        return "did not finish"
    if row.best is None:
        return "found no valid solution"
    if row.held:
        return "held some variables"
    if row.biased and not include_biased:
        return "had a bias, which distorts the models"
    return None if row.reached or row.target is None else "missed the target (give them more time)"


def _unseen(rows: Iterable[RunRow], seen: Iterable[RunRow]) -> list[RunRow]:
    """The same seed repeats the same run, whose models must not count twice."""
    identity = attrgetter("instance_id", "method", "seed", "population", "generations", "hc_steps")
    new = {identity(row): row for row in rows}
    for row in seen:
        new.pop(identity(row), None)
    return list(new.values())


def _kept_runs(workspace: Workspace, row: BiasRow) -> list[RunRow]:
    return workspace.runs.find(RunFilter(ids=workspace.biases.run_ids(row), deleted=None))


def _scheme(bias: Bias) -> Scheme | None:
    return bias.splits.scheme if bias.splits.models else None


def _counts_biased(row: BiasRow, runs: Iterable[RunRow]) -> bool:
    """Whether a bias took the splits of its biased runs too, which a series leaves out."""
    return row.models > sum(run.models for run in runs if not run.biased)


def _learn(
    workspace: Workspace,
    rows: Sequence[RunRow],
    scheme: Scheme | None,
    progress: Progress | None,
    include_biased: bool = False,
) -> Bias:
    watcher = progress or Progress()
    latest = {row.instance_id: row.id for row in sorted(rows, key=attrgetter("id"))}
    ordered = sorted(rows, key=lambda row: (latest[row.instance_id], row.id))

    def experiences() -> Iterator[Experience]:
        problem, loaded = None, None
        lessons = zip(ordered, workspace.runs.lessons(_ids(ordered)), strict=True)
        for done, (row, (splits, solution, findings)) in enumerate(lessons):
            if problem is None or loaded != row.instance_id:
                watcher.report("Learning", done, len(rows))
                loaded = row.instance_id
                problem = workspace.instances.get(loaded, row.instance)
            is_distorted = row.biased and not include_biased
            is_paper = row.fixed_population or row.algorithm == "paper"
            sized_itself = row.reached and not (is_paper or row.biased)
            population = row.population if sized_itself else None
            yield Experience(
                problem,
                None if is_distorted else splits,
                population,
                solution,
                findings,
                row.best or 0.0,
            )

    return learn_bias(experiences(), scheme, watcher.silent())


def _ids(rows: Iterable[RunRow]) -> list[int]:
    return [row.id for row in rows]


def _source(rows: Sequence[RunRow]) -> str:
    names = list({row.instance_id: repr(row.instance) for row in rows}.values())
    return f"{len(rows):,} run{'s' * (len(rows) > 1)} on {some_of(names, 3)}"
