"""Measures of the problems' own files, as candidate features."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from fca.advisor.features import NO_FEATURES, Feature, FeatureTable, Value, plain_word, statable
from fca.advisor.knowledge import Knowledge
from fca.advisor.suggesting.candidates import Candidates
from solver.problems.formats.table import has_instance_name, title_of
from solver.problems.readers import AmbiguousFormat, instance_files, read_problem
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress

COUNTS = (
    Feature("subfunctions", description="The number of terms or clauses."),
    Feature("constraints", description="The number of linear constraints."),
)


def files_near(origins: Iterable[AnyPath], problems: Sequence[str]) -> dict[str, Path]:
    """The problems' instance files, where they lie beside the results or one folder down."""
    files: list[Path] = []
    for path in dict.fromkeys(map(Path, filter(None, origins))):
        with suppress(OSError):
            folder = path if path.is_dir() else path.parent
            files += [*(folder / name for name in problems), *folder.glob("*"), *folder.glob("*/*")]
    # Reading a pipe or a device would never end.
    return _files_of(filter(has_instance_name, filter(os.path.isfile, files)), problems)


def files_in(folder: AnyPath, problems: Sequence[str]) -> dict[str, Path]:
    if not (files := _files_of(instance_files([folder]), problems)):
        raise InputError(f'holds no file named after a problem, such as "{problems[0]}"', folder)
    return files


def _files_of(files: Iterable[Path], problems: Sequence[str]) -> dict[str, Path]:
    """A problem's name is the end of its file's path, with or without the file's ending."""
    wanted = {name.replace("\\", "/").removeprefix("./").casefold(): name for name in problems}
    found: dict[str, Path] = {}
    for file in files:
        folders = file.parent.as_posix().casefold().split("/")
        for last in (file.name, file.stem, title_of(file)):
            for start in range(len(folders) + 1):
                if (ending := "/".join([*folders[start:], last.casefold()])) in wanted:
                    found.setdefault(wanted[ending], file)
    return found


def _measures() -> tuple[Feature, ...]:
    # It loads the solver's kernels, which tables do not need.
    from fca.advisor.discrete.shape import FEATURES

    return (*FEATURES, *COUNTS)


def _measure(file: AnyPath, progress: Progress | None) -> list[float]:
    from fca.advisor.discrete.shape import instance_features

    try:
        problem = read_problem(file, progress=progress)
    except AmbiguousFormat as doubt:
        # A graph has its shape, whichever problem is posed on it.
        problem = read_problem(file, next(iter(doubt.candidates)), progress=progress)
    counts = len(problem.tables) + len(problem.clauses), len(problem.constraints)
    return [*map(float, (*instance_features(problem), *counts))]


def measure_files(files: dict[str, Path], progress: Progress | None = None) -> Candidates:
    if not files:
        return Candidates()
    progress, rows, errors = progress or Progress(), {}, []
    for done, (name, file) in enumerate(files.items()):
        progress.check()
        progress.report(f"Measuring {file.name}", done, len(files))
        try:
            rows[name] = _measure(file, progress.silent())
        except InputError as error:
            errors.append(f"Not measured: {error}.")
    numbers = np.array([*rows.values()])
    table = FeatureTable.of_numbers(_measures(), rows, numbers) if rows else NO_FEATURES
    return Candidates(
        table, (f"Measured {len(rows):,} of {len(files):,} instance files.", *errors[:1])
    )


def stated_by(
    file: AnyPath, knowledge: Knowledge, progress: Progress | None = None
) -> dict[str, Value]:
    """Those measures of a new problem's file that a study uses, and what is made from them."""
    used = statable(knowledge.cases.features)
    keys = [plain_word(each.name) for each in _measures()]
    if used.keys().isdisjoint(keys):
        raise InputError("none of this study's features is a measure of instance files")
    measured = dict(zip(keys, _measure(file, progress), strict=True))
    made = {each.name: each.derived(measured) for each in knowledge.cases.features}
    known = {name: value for name, value in made.items() if value is not None}
    return {used[key]: value for key, value in measured.items() if key in used} | known
