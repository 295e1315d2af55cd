"""The result of minimising a function, and the results that a workspace keeps."""

import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fca.advisor.objective import Objective
from solver.calling.callers import FileFunction
from solver.calling.identity import digest_of
from solver.store.documents import Documents
from solver.store.workspace import Workspace


class Stage(NamedTuple):
    """After so many calls an optimiser took over, for this reason."""

    evaluations: int
    optimiser: str
    reason: str

    def __str__(self) -> str:
        return f"From call {self.evaluations + 1:,}: {self.optimiser}. {self.reason}"


@dataclass(frozen=True, eq=False)
class Minimisation:
    # Where another implementation was asked for, this names ours.
    algorithm: str
    best: float
    point: np.ndarray
    evaluations: int
    # (evaluations, best) at each improvement.
    trace: list[tuple[int, float]]
    reached: bool
    stopped: bool
    budget: int
    seed: int
    variables: tuple[str, ...]
    # What the rules chose, in an automatic run.
    stages: list[Stage] = field(default_factory=list)
    # The evaluations that were read from the workspace, and so cost nothing.
    reused: int = 0
    failures: int = 0
    # The traceback of the last failed call.
    failure: str | None = None
    gave_up: bool = False

    @property
    def values(self) -> dict[str, float]:
        return dict(zip(self.variables, self.point.tolist(), strict=True))

    @property
    def found_by(self) -> str:
        """The optimiser that came to the best value, but for the last digits."""
        near = self.best + 1e-12 * min(self.trace[0][1] - self.best, 1 + abs(self.best))
        arrival = next(call for call, value in self.trace if value <= near)
        begun = [stage for stage in self.stages if stage.evaluations < arrival]
        return begun[-1].optimiser if begun else self.algorithm

    @property
    def summary(self) -> str:
        notes = [f"{self.reused:,} of them reused"] * bool(self.reused) + ["stopped"] * self.stopped
        aside = f" ({'; '.join(notes)})" if notes else ""
        return f"{self.found_by} found {self.best:.10g} in {self.evaluations:,} calls{aside}"

    @property
    def failure_words(self) -> str:
        ending = " So many failed in a row that the run ended early." * self.gave_up
        return f"{self.failures:,} of the calls failed.{ending}"


class StoredRun:
    """One search in a workspace. With the same settings and a larger budget, it is the same one."""

    def __init__(
        self, workspace: Workspace, objective: Objective, identity: str, settings: list[Any]
    ) -> None:
        start = None if objective.start is None else objective.start.tolist()
        self._documents = _documents(workspace, objective)
        self._key = digest_of(repr([identity, _box(objective), start, settings]))
        fresh = {"identity": identity, "box": _box(objective), "budgets": [], "result": None}
        self._record = self._documents.get(self._key, fresh)

    def plan(self, budget: int) -> list[int]:
        """The budgets that it has been given in turn, which a replay must follow."""
        earlier = self._record["budgets"]
        if budget > max(earlier, default=0):
            earlier.append(budget)
            self._save()
        return [each for each in earlier if each < budget] + [budget]

    def keep(self, result: Minimisation) -> None:
        """A shorter replay does not replace what the search has found."""
        kept = self._record["result"]
        if not kept or result.best <= kept["best"]:
            self._record["result"] = vars(result)
            self._save()

    def _save(self) -> None:
        self._documents[self._key] = self._record | {"time": time.time()}


def stored_results(workspace: Workspace, objective: Objective) -> list[Minimisation]:
    """The runs within the same bounds, oldest first, on the version of the function last run."""
    records = sorted(_documents(workspace, objective).values(), key=lambda each: each["time"])
    return [
        _read(each["result"])
        for each in records
        if each["result"]
        and (each["identity"], each["box"]) == (records[-1]["identity"], _box(objective))
    ]


def seed_for(results: list[Minimisation], algorithm: str, budget: int) -> int:
    """That of the algorithm's last run if there is more of it to do, or else a new one."""
    own = [result for result in results if result.algorithm == algorithm]
    if own and (own[-1].stopped or own[-1].gave_up or own[-1].budget < budget):
        return own[-1].seed
    return max((result.seed + 1 for result in own), default=0)


def _documents(workspace: Workspace, objective: Objective) -> Documents:
    function = objective.function
    title = function.reference if isinstance(function, FileFunction) else objective.name
    return workspace.documents(f"minimised {title}")


def _box(objective: Objective) -> list[list[float]]:
    return [objective.lower.tolist(), objective.upper.tolist()]


def _read(fields: dict[str, Any]) -> Minimisation:
    typed: dict[str, Any] = {
        "point": np.array(fields["point"]),
        "trace": list(map(tuple, fields["trace"])),
        "variables": tuple(fields["variables"]),
        "stages": [Stage(*stage) for stage in fields["stages"]],
    }
    return Minimisation(**fields | typed)
