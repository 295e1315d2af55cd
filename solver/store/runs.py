"""Stored runs: recording, browsing, tagging and deleting them."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from solver.calling.ledger import CallSummary
from solver.experience.kind import Findings
from solver.experience.splits import SplitCounts
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.saving import to_json
from solver.search.result import TRACE, Point, Result, Stage
from solver.search.scheduler import Contribution
from solver.search.settings import Settings
from solver.store.arrays import arrays_from_bytes, packed_arrays
from solver.store.biases import bias_to_bytes, load_version
from solver.store.calls import Calls
from solver.store.database import IN_LIST, Database, WorkspaceError, id_list, insert
from solver.store.instances import Instances, numbering_of, problem_to_bytes, store_once
from solver.store.liveness import RunLock
from solver.store.names import checked_name
from solver.store.run_filter import RunFilter, RunRow

if TYPE_CHECKING:
    from solver.experience.bias import Bias

ALL_RUNS = RunFilter()
# CPU seconds; waiting for the disk would outlast a shorter run.
_WORTH_A_FLUSH = 0.1
_FETCHED_TOGETHER = 64
_OUTCOME = (
    *("best", "reached", "optimal", "claim", "stated_optimum", "ending", "cpu_seconds"),
    *("evaluations", "hc_steps", "generations", "population"),
)
_ACCOUNT = ("cause", "conflict", "bound", "methods", "stages", "notes", "held")
_TAGS = "(select group_concat(tag, char(10)) from tags where run_id = runs.id)"
_COLUMNS = {name: name for name in RunRow._fields} | {"tags": _TAGS}
_SELECTED = ", ".join([*_COLUMNS.values(), "whole_best"])
_BEST = RunRow._fields.index("best")
_FLAGS = [RunRow._fields.index(name) for name in ("hill_climbing", "reached", "optimal", "held")]


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def recording(
        self, problem: AnyProblem, settings: Settings, bias: "Bias | None", tags: Iterable[str] = ()
    ) -> Iterator[int]:
        """Yield a new run's id for `finish`. A crash interrupts it; a refusal leaves no trace."""
        tags = [checked_name(tag, "a tag") for tag in tags]
        instance, version = problem_to_bytes(problem), bias and bias_to_bytes(bias)
        with ExitStack() as held:
            with self._database.writing(flush=False) as connection:
                row = _opening(problem, settings) | {
                    "instance_id": store_once(
                        connection, "instances", instance, numbering_of(problem)
                    ),
                    "bias_version": version and store_once(connection, "bias_versions", version),
                    "bias": bias and bias.name,
                }
                run_id = insert(connection, "runs", row)
                details = {"run_id": run_id, "settings": to_json(asdict(settings))}
                insert(connection, "run_details", details)
                sql = "insert or ignore into tags values (?, ?)"
                connection.executemany(sql, [(run_id, tag) for tag in tags])
                # Taken before the commit, so that nobody sees the run without its lock.
                lock = RunLock(self._database.path, run_id)
                held.callback(lock.release)
                lock.acquire()
            # A large instance's bytes would otherwise be held through the search.
            del instance
            try:
                yield run_id
            except BaseException as error:
                refused = isinstance(error, InputError) and not isinstance(error, WorkspaceError)
                sql = "delete from runs" if refused else "update runs set status = 'interrupted'"
                with suppress(WorkspaceError):
                    self._database.change(f"{sql} where id = ? and status = 'running'", [run_id])
                raise

    def finish(self, run_id: int, result: Result) -> None:
        outcome = {name: _storable(getattr(result, name)) for name in _OUTCOME} | {
            "whole_best": str(result.best) if _is_vast(result.best) else None,
            "status": "finished",
            "seed": int(result.settings.seed),
            "kappa": result.settings.kappa,
            "target": _storable(result.settings.target),
            "models": len(result.splits or ()),
        }
        trace = {name: result.trace[name] for name in Point._fields}
        details = [
            to_json(asdict(result.settings)),
            int(result.violations),
            packed_arrays(trace | {"solution": result.solution}),
            packed_arrays(vars(result.splits)) if result.splits else None,
            _packed(result.findings),
            to_json(
                {name: told for name in _ACCOUNT if (told := getattr(result, name)) not in ((), {})}
            ),
        ]
        with self._database.writing(flush=result.cpu_seconds >= _WORTH_A_FLUSH) as connection:
            connection.execute(
                f"update runs set {', '.join(f'{name} = ?' for name in outcome)} where id = ?",
                [*outcome.values(), run_id],
            )
            connection.execute(
                "update run_details set settings = ?, violations = ?, course = ?, splits = ?,"
                " findings = ?, account = ? where run_id = ?",
                [*details, run_id],
            )

    def add_findings(self, run_id: int, more: Findings) -> None:
        """What was found out about a finished run afterwards; it replaces its own kind."""
        with self._database.writing() as connection:
            findings = {**self._findings(self._details(run_id, "findings")[0]), **more}
            sql = "update run_details set findings = ? where run_id = ?"
            connection.execute(sql, [_packed(findings), run_id])

    def mark_abandoned(self) -> None:
        """Mark as interrupted the runs whose process has gone."""
        running = "select id from runs where status = 'running'"
        if not self._database.rows(running):
            return
        with self._database.writing() as connection:
            for (run_id,) in connection.execute(running).fetchall():
                lock = RunLock(self._database.path, run_id)
                if lock.acquire():
                    lock.release()
                    sql = "update runs set status = 'interrupted' where id = ?"
                    connection.execute(sql, [run_id])

    def find(
        self,
        which: RunFilter = ALL_RUNS,
        order: str = "id",
        descending: bool = True,
        limit: int | None = None,
    ) -> list[RunRow]:
        """Rows sorted by any field of `RunRow`; newest first by default."""
        query, values = _query(_SELECTED, which, order, descending)
        rows = self._database.rows(f"{query} limit ?", [*values, -1 if limit is None else limit])
        return [_run_row(list(row)) for row in rows]

    def ids(
        self, which: RunFilter = ALL_RUNS, order: str = "id", descending: bool = True
    ) -> list[int]:
        """The ids that `find` would give: a long table takes these, then the rows on screen."""
        return self._database.column(*_query("id", which, order, descending))

    def count(self, which: RunFilter = ALL_RUNS) -> int:
        where, values = which.where()
        return int(self._database.column(f"select count(*) from runs where {where}", values)[0])

    def contested(self, limit: int, by_bias: bool = False) -> list[RunRow]:
        """The newest finished runs on instances tried by two algorithms, or with a bias and not."""
        rivalry = (
            "count(bias) not in (0, count(*))" if by_bias else "min(algorithm) != max(algorithm)"
        )
        ids = self._database.column(
            "select id from runs where status = 'finished' and deleted is null and +instance_id in"
            " (select instance_id from runs"
            "  where status = 'finished' and deleted is null and not held group by instance_id"
            f" having {rivalry}) order by id desc limit ?",
            [limit],
        )
        return self.rows(ids)

    def rows(self, ids: Iterable[int]) -> list[RunRow]:
        """The rows of these runs, in the order given."""
        ids = list(ids)
        found = {row.id: row for row in self.find(RunFilter(ids=ids, deleted=None))}
        try:
            return [found[run_id] for run_id in ids]
        except KeyError as missing:
            raise InputError(f"has no run {missing}", self._database.path) from None

    def row(self, run_id: int) -> RunRow:
        return self.rows([run_id])[0]

    def result(self, run_id: int, named: bool = True) -> Result:
        """`named=False` spares reading the instance, for its variables, and a function's calls."""
        row, arrays = self.row(run_id), self._trace_and_solution(run_id)
        problem = self.problem(run_id) if named else None
        made = Calls(self._database).of_run(run_id) if problem and problem.counts_calls else []
        return Result(
            space=problem.space if problem else None,
            settings=self.settings(run_id),
            solution=arrays["solution"],
            violations=self._details(run_id, "violations")[0],
            trace=_trace(arrays),
            splits=self.splits(run_id),
            findings=self._findings(self._details(run_id, "findings")[0]),
            **{name: getattr(row, name) for name in _OUTCOME},
            calls=CallSummary.of(made) if made else None,
            **_account(self._details(run_id, "account")[0]),
        )

    def trace(self, run_id: int) -> np.ndarray:
        return _trace(self._trace_and_solution(run_id))

    def settings(self, run_id: int) -> Settings:
        return Settings(**json.loads(self._details(run_id, "settings")[0]))

    def splits(self, run_id: int) -> SplitCounts | None:
        return self._splits(self._details(run_id, "splits")[0])

    def lessons(
        self, ids: Sequence[int]
    ) -> Iterator[tuple[SplitCounts | None, np.ndarray, Findings]]:
        """The splits, solution and findings of finished runs in turn, fetched a few at a time."""
        sql = f"select run_id, splits, course, findings from run_details where run_id {IN_LIST}"
        for start in range(0, len(ids), _FETCHED_TOGETHER):
            some = ids[start : start + _FETCHED_TOGETHER]
            blobs = {run_id: rest for run_id, *rest in self._database.rows(sql, [id_list(some)])}
            for run_id in some:
                if run_id not in blobs:
                    raise InputError(f"has no run {run_id}", self._database.path)
                splits, trace, findings = blobs[run_id]
                solution = self._arrays(trace)["solution"]
                yield self._splits(splits), solution, self._findings(findings)

    def problem(self, run_id: int) -> AnyProblem:
        row = self.row(run_id)
        return Instances(self._database).get(row.instance_id, row.instance)

    def bias(self, run_id: int) -> "Bias | None":
        """The bias exactly as the run used it."""
        version, name = self._details(run_id, "bias_version, bias")
        return None if version is None else load_version(self._database, version, name)

    def bias_version(self, run_id: int) -> int:
        """Of a biased run: the `BiasRow.version` that it used."""
        return int(self._details(run_id, "bias_version")[0])

    def tags(self) -> list[str]:
        return self._database.column(
            "select distinct tag from tags join runs on id = run_id"
            " where deleted is null order by tag"
        )

    def tag(self, ids: Iterable[int], tag: str) -> None:
        sql = f"insert or ignore into tags select id, ? from runs where id {IN_LIST}"
        self._database.change(sql, [checked_name(tag, "a tag"), id_list(ids)])

    def untag(self, ids: Iterable[int], tag: str) -> None:
        sql = f"delete from tags where tag = ? and run_id {IN_LIST}"
        self._database.change(sql, [tag.strip(), id_list(ids)])

    def delete(self, ids: Iterable[int]) -> int:
        """Move runs to the trash; returns how many."""
        sql = f"update runs set deleted = ? where deleted is null and id {IN_LIST}"
        return self._database.change(sql, [time.time(), id_list(ids)])

    def restore(self, ids: Iterable[int] | None = None) -> int:
        """Take these runs out of the trash or, by default, those deleted last."""
        sql = "update runs set deleted = null where"
        if ids is None:
            return self._database.change(f"{sql} deleted = (select max(deleted) from runs)")
        return self._database.change(f"{sql} deleted is not null and id {IN_LIST}", [id_list(ids)])

    def _trace_and_solution(self, run_id: int) -> dict[str, np.ndarray]:
        status, blob = self._details(run_id, "status, course")
        if blob is None:
            raise InputError(f"run {run_id} has no result: it is {status}")
        return self._arrays(blob)

    def _arrays(self, blob: bytes) -> dict[str, np.ndarray]:
        return arrays_from_bytes(self._database.unpacked(blob))

    def _splits(self, blob: bytes | None) -> SplitCounts | None:
        return SplitCounts(**self._arrays(blob)) if blob else None

    def _findings(self, blob: bytes | None) -> Findings:
        findings: dict[str, dict[str, np.ndarray]] = {}
        for key, array in (self._arrays(blob) if blob else {}).items():
            kind, _, name = key.partition(".")
            findings.setdefault(kind, {})[name] = array
        return findings

    def _details(self, run_id: int, columns: str) -> Any:
        sql = f"select {columns} from runs join run_details on run_id = id where id = ?"
        for row in self._database.rows(sql, [int(run_id)]):
            return row
        raise InputError(f"has no run {run_id}", self._database.path)


def _opening(problem: AnyProblem, settings: Settings) -> dict[str, Any]:
    """What is known of a run as it starts."""
    return {
        "created": time.time(),
        "status": "running",
        # A file's name may hold bytes that are not text.
        "instance": problem.name.encode(errors="replace").decode(),
        "family": problem.family,
        "size": int(problem.size),
        "sense": problem.sense,
        "algorithm": settings.algorithm,
        "seed": int(settings.seed),
        "max_distance": settings.max_distance,
        "fixed_population": settings.population and int(settings.population),
        "hill_climbing": bool(settings.hill_climbing),
        "held": bool(problem.held),
    }


def _packed(findings: Findings) -> bytes | None:
    found = {
        f"{kind}.{name}": array
        for kind, arrays in findings.items()
        for name, array in arrays.items()
    }
    return packed_arrays(found) if found else None


def _is_vast(value: Any) -> bool:
    return isinstance(value, int) and abs(value) > 2**53


def _storable(value: Any) -> Any:
    return float(value) if _is_vast(value) else np.asarray(value).item()


def _query(columns: str, which: RunFilter, order: str, descending: bool) -> tuple[str, list[Any]]:
    where, values = which.where()
    direction = "desc" if descending else "asc"
    ordering = f"{_COLUMNS[order]} {direction} nulls last, id {direction}"
    return f"select {columns} from runs where {where} order by {ordering}", values


def _run_row(values: list[Any]) -> RunRow:
    if whole_best := values.pop():
        values[_BEST] = int(whole_best)
    for flag in _FLAGS:
        values[flag] = None if values[flag] is None else bool(values[flag])
    values[-1] = tuple(values[-1].split("\n")) if values[-1] else ()
    return RunRow._make(values)


def _account(text: str) -> dict[str, Any]:
    account: dict[str, Any] = json.loads(text)
    for name, kind in (("methods", Contribution), ("stages", Stage)):
        account[name] = [kind(*fields) for fields in account.get(name, ())]
    return account


def _trace(arrays: dict[str, np.ndarray]) -> np.ndarray:
    trace = np.zeros(len(arrays["best"]), TRACE)
    trace["bound"] = np.nan
    for name in arrays.keys() & Point._fields:
        trace[name] = arrays[name]
    return trace
