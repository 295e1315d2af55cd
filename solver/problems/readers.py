"""Instance files: finding them, telling their format, reading and saving them."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from solver.problems.formats.entry import AmbiguousFormat
from solver.problems.formats.matrix import read_distance_matrix
from solver.problems.formats.native_writing import json_pieces
from solver.problems.formats.source import InstanceFile
from solver.problems.formats.table import FORMATS, choose_format, title_of
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, naming, plain_name
from solver.runtime.interrupts import abandonable
from solver.runtime.progress import Progress
from solver.runtime.saving import saving
from solver.tables.ordering import natural_key

__all__ = [
    "FORMATS",
    "AmbiguousFormat",
    "Batch",
    "instance_files",
    "read_distances",
    "read_problem",
    "read_problems",
    "save_problem",
]

_NOT_AN_INSTANCE = re.compile(
    r"\..*|(readme|licen[cs]e|sources)(\.txt)?|optima\.csv|thumbs\.db|desktop\.ini"
    r"|.*\.(md|rst|pdf|png|svg|jpe?g|py|pyc|sh|sol|log|db|db-wal|db-shm)|.*~"
)


def read_problem(
    path: AnyPath,
    format: str | None = None,
    maximize: bool = False,
    progress: Progress | None = None,
) -> Problem:
    """Read one instance file, compressed or not.

    `format` is needed only where content and name leave it open, which raises `AmbiguousFormat`.
    `maximize` sets the sense of a QUBO. Cancelling `progress` stops the reading.

    Example:
        >>> problem = read_problem("graph.edges", format="maxcut")
    """
    if format is not None and format.lower() not in FORMATS:
        raise InputError(f"no format {format!r}; choose from {', '.join(FORMATS)}")
    with naming(path):
        file = InstanceFile(path, progress or Progress())
        # JSON says what it is, so that one --format can serve a mixed batch.
        is_given = format and not file.start.startswith("{")

        def read() -> Problem:
            chosen = FORMATS[str(format).lower()] if is_given else choose_format(file)
            problem = chosen.read(file)
            if maximize and problem.sense != "max" and "maximize" not in chosen.options:
                raise InputError("is a minimisation by its format; only a QUBO can be maximised")
            return replace(problem, name=title_of(path), sense="max" if maximize else problem.sense)

        return read() if file.is_small else abandonable(read, file.progress)


def instance_files(paths: Iterable[AnyPath]) -> list[Path]:
    """Files as given, and the instances in folders and below, in natural order; each once.

    Notes and hidden files are left out of folders, and out of several files (a shell's `*`).
    """
    given = [Path(path) for path in paths]
    files: dict[str, Path] = {}
    for path in given:
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it never raises)
            found = sorted(_files_below(path), key=lambda one: natural_key(str(one)))
        else:
            is_note = _NOT_AN_INSTANCE.fullmatch(path.name.lower()) and os.path.lexists(path)
            found = [] if is_note and len(given) > 1 else [path]
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _files_below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        for name in names:
            # Reading a pipe or a device would never end.
            if not _NOT_AN_INSTANCE.fullmatch(name.lower()) and Path(parent, name).is_file():
                yield Path(parent, name)


@dataclass
class Batch:
    problems: dict[Path, Problem] = field(default_factory=dict)
    # One for each file that did not load, and for each folder without instances.
    errors: list[InputError] = field(default_factory=list)


def read_problems(
    paths: Iterable[AnyPath],
    format: str | None = None,
    maximize: bool = False,
    progress: Progress | None = None,
) -> Batch:
    """Read files and folders; a bad file is listed, and does not stop the others."""
    progress = progress or Progress()
    given = [Path(path) for path in paths]
    files = instance_files(given)
    empty = [path for path in given if not instance_files([path])] if files else given
    batch = Batch(errors=[InputError("holds no instances", path) for path in empty])
    for done, file in enumerate(files):
        progress.check()
        progress.report(f"Reading {file.name}", done, len(files))
        try:
            batch.problems[file] = read_problem(file, format, maximize, progress)
        except InputError as error:
            # The traceback would keep the file's whole text alive.
            batch.errors.append(error.with_traceback(None))
    progress.check()
    return batch


def save_problem(problem: Problem, path: AnyPath) -> None:
    """Save a problem at `path` in the product's own JSON format, with names and constraints.

    Example:
        >>> save_problem(generate("trap"), "trap.json")
    """
    if plain_name(path) != Path(path):
        raise InputError("instances are saved uncompressed; use the ending .json", path)
    with saving(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(json_pieces(problem))


def read_distances(path: AnyPath, size: int | None = None) -> np.ndarray:
    """A square matrix from CSV or plain text; given `size`, it must have that many rows."""
    with naming(path):
        matrix = read_distance_matrix(InstanceFile(path, Progress()))
        if size not in (None, len(matrix)):
            raise InputError(f"has {len(matrix):,} rows, but the instance has {size:,} variables")
    return matrix
