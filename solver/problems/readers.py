"""Instance files: finding them, telling their format, reading and saving them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from solver.problems.formats import clauses, edges, native, nk
from solver.problems.formats.matrix import parse_distances
from solver.problems.formats.names import FORMATS, AmbiguousFormat
from solver.problems.formats.text import Text, is_number
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, plain_name, read_text
from solver.runtime.progress import Progress
from solver.runtime.saving import save_text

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

_READERS: dict[str, Callable[[Text], Problem]] = {
    "ising": edges.read_ising,
    "maxcut": edges.read_max_cut,
    "qubo": edges.read_qubo,
    "nk": nk.read_nk,
    "nk-wrap": partial(nk.read_nk, wraps=True),
    "nk-cut": partial(nk.read_nk, wraps=False),
    "cnf": clauses.read_cnf,
    "wcnf": clauses.read_wcnf,
    "vertexcover": edges.read_vertex_cover,
}
_SUFFIXES = {
    ".json": "json",
    ".ising": "ising",
    ".maxcut": "maxcut",
    ".mc": "maxcut",
    ".rud": "maxcut",
    ".rudy": "maxcut",
    ".qubo": "qubo",
    ".sparse": "qubo",
    ".nk": "nk",
    ".cnf": "cnf",
    ".wcnf": "wcnf",
    ".gph": "vertexcover",
    ".gr": "vertexcover",
}
# How the Gset and Biq Mac libraries name their max-cut instances.
_MAX_CUT_NAME = re.compile(
    r"g\d{1,2}|(g05|pm1[sd]|p?w0[159])_\d+\.\d|(t[23]g\d+|ising\d\.\d-\d+)_\d{4}|.*max[-_ ]?cut.*"
)
_NOT_AN_INSTANCE = re.compile(
    r"\..*|(readme|licen[cs]e|sources)(\.txt)?|optima\.csv|thumbs\.db|desktop\.ini"
    r"|.*\.(md|rst|pdf|png|svg|jpe?g|py|pyc|sh|sol|log|db|db-wal|db-shm)|.*~"
)


def read_problem(path: AnyPath, format: str | None = None, maximize: bool = False) -> Problem:
    """Read one instance, compressed or not. `maximize` sets the sense of a QUBO.

    Raises `AmbiguousFormat` if neither content nor name settles the format and none is given.
    """
    if format is not None and format.lower() not in FORMATS:
        raise InputError(f"no format {format!r}; choose from {', '.join(FORMATS)}")
    name = plain_name(path)
    with _naming(path):
        problem = _parse(read_text(path), name, format and format.lower(), maximize)
    return replace(problem, name=_title(name))


def _title(name: Path) -> str:
    """A file's name without its extension; the `.0` of `g05_60.0` is not one."""
    return name.stem if name.suffix.lower() in (*_SUFFIXES, ".txt") else name.name


@contextmanager
def _naming(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.file = path
        raise


def _parse(content: str, name: Path, format: str | None, maximize: bool) -> Problem:
    opening = re.search(r"\S", content)
    if opening is None:
        raise InputError("is empty")
    if opening.group() == "<":
        raise InputError("is a web page or XML, not an instance; a download may have failed")
    if opening.group() == "{" or (format or _SUFFIXES.get(name.suffix.lower())) == "json":
        problem = native.from_json(content)
    else:
        text = Text(content)
        format = format or _detect(text, name)
        problem = _READERS[format](text)
        if maximize and format == "qubo":
            problem = replace(problem, sense="max")
    if maximize and problem.sense != "max":
        raise InputError("is a minimisation by its format; only a QUBO file can be maximised")
    return problem


def _detect(text: Text, name: Path) -> str:
    """The content decides where it can, and the name where the content leaves a choice."""
    first, *below = (line.words for line in text.head)
    named = _SUFFIXES.get(name.suffix.lower())
    if named is None and _MAX_CUT_NAME.fullmatch(_title(name).lower()):
        named = "maxcut"
    kind = first[1] if first[0] == "p" and len(first) > 1 else None
    if kind in ("cnf", "wcnf", "qubo"):
        return kind
    if kind in edges.GRAPH_HEADERS:
        weighted = any(len(words) == 4 for words in below)
        # Clique and colouring files look the same, and mean neither of our problems.
        other = kind == "col" or name.suffix.lower() in (".clq", ".col")
        usual = None if weighted or other else "vertexcover"
        return _choose(named or usual, ["vertexcover", "maxcut"])
    if edges.has_ground_state(text) or edges.has_energy_per_spin(text):
        return "ising"
    if named in ("cnf", "wcnf", "nk"):
        return named
    if any(words[0] == "h" for words in (first, *below)):
        return "wcnf"
    counts = sum(map(is_number, first))
    if counts == 2 and is_number(first[0]):
        pairs = bool(below) and len(below[-1]) == 2
        return _choose(named, ["vertexcover", "maxcut"] if pairs else ["maxcut", "ising", "qubo"])
    if counts > 2 and all(words[-1].endswith("0") for words in below) and first[-1] == "0":
        return "wcnf"
    if counts >= 3 and any(len(words) != 3 for words in below):
        return "nk"
    cause = "is not in a known instance format: expected a header such as 'n m' or 'p cnf n m'"
    raise InputError(cause, place=text.head[0].number)


def _choose(named: str | None, candidates: list[str]) -> str:
    if named not in candidates:
        raise AmbiguousFormat(candidates)
    return named


def instance_files(paths: Iterable[AnyPath]) -> list[Path]:
    """Files as given, and the instances in folders and below, in natural order; each once.

    Notes and hidden files are left out of folders, and out of several files (a shell's `*`).
    """
    given = [Path(path) for path in paths]
    files: dict[str, Path] = {}
    for path in given:
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it never raises)
            found = sorted(_files_below(path), key=_natural_order)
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


def _natural_order(path: Path) -> list[str | int]:
    parts = re.split(r"([0-9]+)", str(path).lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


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
            batch.problems[file] = read_problem(file, format, maximize)
        except InputError as error:
            # The traceback would keep the file's whole text alive.
            batch.errors.append(error.with_traceback(None))
    return batch


def save_problem(problem: Problem, path: AnyPath) -> None:
    """Save an instance in the product's own JSON format."""
    if plain_name(path) != Path(path):
        raise InputError("instances are saved uncompressed; use the ending .json", path)
    save_text(path, native.to_json(problem))


def read_distances(path: AnyPath, size: int | None = None) -> np.ndarray:
    """A square matrix from CSV or plain text; given `size`, it must have that many rows."""
    with _naming(path):
        matrix = parse_distances(read_text(path))
        if size not in (None, len(matrix)):
            raise InputError(f"has {len(matrix):,} rows, but the instance has {size:,} variables")
    return matrix
