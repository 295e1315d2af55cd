"""Which series a problem belongs to, and what a new one is called."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import PurePath

from solver.problems.problem import AnyProblem
from solver.store.run_filter import RunFilter
from solver.store.workspace import Workspace

_NUMBERING = re.compile(r"-seed\d+$|[\d\W_]+$")
_LONGEST_STEM = 40


def series_stem(problem: AnyProblem) -> str:
    """Its file's name without the numbering: "depot" for depot4.lp."""
    return _stems(problem.name)[0][:_LONGEST_STEM] or problem.family or "series"


def series_for(workspace: Workspace, problem: AnyProblem, offered: str) -> str:
    """The bias that a run should add to: the one offered, unless that is of other problems.

    Then it is the problem's own series, which is new if there has been none.
    """
    return next(
        name
        for name in _names(offered, series_stem(problem))
        if not workspace.biases.exists(name) or belongs_to(workspace, name, problem)
    )


def belongs_to(workspace: Workspace, name: str, problem: AnyProblem) -> bool:
    """Whether a bias was learned on problems like this one."""
    row = workspace.biases.row(name)
    if problem.family not in (row.families or [""]):
        return False
    is_named = problem.variable_names.given
    if problem.family and not is_named:
        return True
    # Split counts apply to almost anything, so they show no kinship.
    telling = [kind for kind in row.holds if kind == "solutions"]
    if telling and workspace.biases.load(row).refusal(problem, telling):
        return False
    if is_named:
        return True
    # All that is left to go by is what its file and its function are called.
    runs = workspace.runs.find(RunFilter(ids=workspace.biases.run_ids(row), deleted=None))
    known = {stem for run in runs for stem in _stems(run.instance)}
    return not runs or not known.isdisjoint(_stems(problem.name))


def _names(offered: str, stem: str) -> Iterator[str]:
    yield from (offered, stem)
    yield from (f"{stem} {number}" for number in count(2))


def _stems(name: str) -> list[str]:
    """Of an instance's name; or of the file and the function in "file.py:function"."""
    file, colon, function = name.rpartition(":")
    parts = [PurePath(file).stem, function] if colon else [name]
    return [_NUMBERING.sub("", part) for part in parts]
