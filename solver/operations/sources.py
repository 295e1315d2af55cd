"""Where an open instance came from, so that it can be read again: when it changes, or next time."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from solver.operations.functions import FunctionInstance
from solver.problems.examples import FOLDER, example_files
from solver.problems.generators import generate
from solver.problems.problem import AnyProblem
from solver.problems.readers import read_distances, read_problem
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace

Stamp = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, kw_only=True)
class InstanceSource:
    """A file, function, recipe or stored instance, with the user's changes. All is plain JSON."""

    file: str | None = None
    format: str | None = None
    maximize: bool = False
    # The fields of a `FunctionInstance`.
    function: dict[str, Any] = field(default_factory=dict)
    # The arguments of `generate`, and the optimum that it proved.
    recipe: dict[str, Any] = field(default_factory=dict)
    optimum: float | None = None
    # In the workspace, where a copy of a project keeps what were files.
    stored: int | None = None
    name: str | None = None
    is_reversed: bool = False
    distance_file: str | None = None

    @property
    def python_file(self) -> Path | None:
        is_python = self.function and not self.function.get("is_command")
        return Path(self.function["reference"].rpartition(":")[0]) if is_python else None

    @property
    def files(self) -> list[Path]:
        return [Path(name) for name in (self.file, self.python_file, self.distance_file) if name]

    @property
    def signature(self) -> str:
        """Of all that decides what a function runs; a variable's choices may be arguments."""
        return hashlib.sha256(json.dumps(self.function, sort_keys=True).encode()).hexdigest()

    def moved_to(self, file: Path) -> dict[str, Any]:
        """Its function's fields, for a file of the same name elsewhere; otherwise none."""
        old, _, name = self.function.get("reference", "").rpartition(":")
        if not self.python_file or PureWindowsPath(old).name != file.name:
            return {}
        place = {"reference": f"{file.absolute()}:{name}", "interpreter": None, "folder": None}
        return self.function | place

    def outline(self, key: str) -> "OpenInstance":
        """A function that is listed but cannot be called until it is loaded."""
        return OpenInstance(key, FunctionInstance(**self.function).outline(), self, None)

    def stamp(self) -> Stamp:
        """It differs once a file has been written to, replaced or removed."""
        return tuple(map(_stamp, self.files))

    def load(
        self, key: str, progress: Progress, workspace: Workspace | None = None
    ) -> "OpenInstance":
        stamp = self.stamp()
        problem: AnyProblem
        if self.function:
            problem = FunctionInstance(**self.function).problem()
        elif self.file:
            problem = read_problem(self.file, self.format, self.maximize, progress)
        elif self.stored and workspace:
            problem = workspace.instances.get(self.stored, self.name or key)
        else:
            problem = replace(generate(prove=False, **self.recipe), optimum=self.optimum)
        if self.is_reversed:
            problem = replace(problem, sense="min" if problem.sign > 0 else "max", optimum=None)
        if self.distance_file:
            problem = replace(problem, distances=read_distances(self.distance_file, problem.size))
        return OpenInstance(key, problem, self, stamp)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, {})}


@dataclass(frozen=True, eq=False)
class OpenInstance:
    # Its file's full path, or its generator's name for it.
    key: str
    problem: AnyProblem
    source: InstanceSource
    # Taken just before it was read; None for an outline.
    stamp: Stamp | None = ()

    @property
    def files(self) -> list[Path]:
        """With a program and its scripts."""
        function = getattr(self.problem, "function", None)
        return self.source.files + getattr(function, "sources", [])

    @property
    def is_outline(self) -> bool:
        return self.stamp is None

    @property
    def is_stale(self) -> bool:
        return self.source.stamp() != self.stamp


def examples() -> list[Path]:
    """The one to watch, a model with names and constraints, and the other generated ones."""
    first, *others = example_files()
    return [first, FOLDER / "roster.lp", *others]


def _stamp(file: Path) -> tuple[int, ...]:
    try:
        facts = file.stat()
    except (OSError, ValueError):
        return ()
    return facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino
