"""Jobs that build biases from stored runs: learn, extend, merge and rebuild."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter

from solver.experience.bias import Bias, Experience, Scheme, learn_bias
from solver.experiments.jobs import run_jobs
from solver.experiments.pools import Pool, core_count
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.settings import Settings
from solver.store.biases import BiasRow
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
    rows = _teaching(workspace.runs.rows(run_ids), include_biased)
    bias = _learn(workspace, rows, scheme, progress)
    return workspace.biases.add(name, bias, f"Learned from {_source(rows)}", _ids(rows))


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
    offered = _teaching(workspace.runs.rows(run_ids), include_biased)
    rows = _unseen(offered, _kept_runs(workspace, row))
    if not rows:
        raise InputError(f"the bias {name!r} already holds all of these runs")
    extended = bias.merged(_learn(workspace, rows, bias.scheme, progress))
    return workspace.biases.update(row, extended, f"Extended by {_source(rows)}", _ids(rows))


def merge_biases(
    workspace: Workspace, name: str, sources: Sequence[str], progress: Progress | None = None
) -> BiasRow:
    """A new bias with the experience of several; a run that they share counts once."""
    biases = workspace.biases
    biases.check_name(name)
    rows = [biases.row(source) for source in dict.fromkeys(sources)]
    if len(rows) < 2:
        raise InputError("a merge needs two different biases")
    if len({(row.categories, row.per_variable) for row in rows}) > 1:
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
            merged = merged.merged(_learn(workspace, new, merged.scheme, progress))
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
    bias = _learn(workspace, rows, scheme, progress)
    return workspace.biases.add(name, bias, f"Rebuilt from the runs of {source!r}", _ids(rows))


def _teaching(rows: Sequence[RunRow], include_biased: bool) -> list[RunRow]:
    """The runs whose models are worth learning from."""
    modelled = [row for row in rows if row.algorithm == "hboa" and row.status == "finished"]
    plain = [row for row in modelled if include_biased or not row.biased]
    successful = [row for row in plain if row.reached or row.target is None]
    usable = [row for row in successful if row.models]
    for kept, cause in (
        (rows, "no runs were chosen"),
        (modelled, "none of the runs is a finished run of hBOA"),
        (plain, "the runs were themselves biased, which distorts their models"),
        (successful, "no run reached its target; give them more time, or use smaller instances"),
        (usable, "the runs ended before hBOA built a model; use a smaller population"),
    ):
        if not kept:
            raise InputError(f"there is nothing to learn from: {cause}")
    return _unseen(usable, [])


def _unseen(rows: Iterable[RunRow], seen: Iterable[RunRow]) -> list[RunRow]:
    """The same seed repeats the same run, whose models must not count twice."""
    identity = attrgetter("instance_id", "seed", "bias", "population", "generations", "hc_steps")
    new = {identity(row): row for row in rows}
    for row in seen:
        new.pop(identity(row), None)
    return list(new.values())


def _kept_runs(workspace: Workspace, row: BiasRow) -> list[RunRow]:
    return workspace.runs.find(RunFilter(ids=workspace.biases.run_ids(row), deleted=None))


def _learn(
    workspace: Workspace, rows: Sequence[RunRow], scheme: Scheme | None, progress: Progress | None
) -> Bias:
    watcher = progress or Progress()

    def experiences() -> Iterator[Experience]:
        ordered = sorted(rows, key=attrgetter("instance_id", "id"))
        problem, loaded = None, None
        counted = zip(ordered, workspace.runs.each_splits(_ids(ordered)), strict=True)
        for done, (row, splits) in enumerate(counted):
            if problem is None or loaded != row.instance_id:
                watcher.report("Counting splits", done, len(rows))
                loaded = row.instance_id
                problem = workspace.instances.get(loaded, row.instance)
            assert splits
            sized_itself = row.reached and not row.fixed_population and not row.biased
            yield Experience(problem, splits, row.population if sized_itself else None)

    return learn_bias(experiences(), scheme, watcher.silent())


def _ids(rows: Iterable[RunRow]) -> list[int]:
    return [row.id for row in rows]


def _source(rows: Sequence[RunRow]) -> str:
    names = list({row.instance_id: repr(row.instance) for row in rows}.values())
    others = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return f"{len(rows):,} run{'s' * (len(rows) > 1)} on {', '.join(names[:3])}{others}"
