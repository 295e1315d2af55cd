"""How commands choose among stored runs."""

import re
from collections.abc import Sequence
from typing import Any

import click

from solver.commands.options import AlgorithmName, combined
from solver.commands.parameters import one_of
from solver.runtime.errors import InputError
from solver.store.run_filter import RunFilter
from solver.store.workspace import Workspace

_RANGE = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")

tag_option = click.option("--tag", help="Only stored runs with this tag.")
selection_options = combined(
    click.argument("ids", metavar="[IDS]...", nargs=-1),
    click.option("--match", "text", default="", help="Only runs in which these words appear."),
    tag_option,
    click.option("--family", help="Only this family."),
    click.option("--size", type=click.IntRange(1, 2**31), help="Only this many variables."),
    click.option("--algorithm", type=AlgorithmName(), help="Only this algorithm."),
    click.option("--bias", metavar="NAME", help="Only runs under this bias."),
    click.option("--biased/--unbiased", default=None, help="Only runs with, or without, a bias."),
    click.option("--reached/--missed", default=None, help="By whether the target was reached."),
    click.option(
        "--status",
        type=one_of(["finished", "running", "interrupted"]),
        help="Only runs in this state.",
    ),
)


def run_filter(workspace: Workspace, ids: Sequence[str], **conditions: Any) -> RunFilter:
    """`ids` holds numbers, ranges such as 10-20, or the word all; a single number must exist."""
    words = ",".join(ids).replace(",", " ").lower().split()
    if not ids or words == ["all"]:
        return RunFilter(**conditions)
    chosen: list[int] = []
    every = workspace.runs.ids(RunFilter(deleted=None)) if any("-" in one for one in ids) else []
    for word in words:
        match = _RANGE.fullmatch(word)
        if not match:
            raise InputError(f"{word!r} is not a run's number, a range such as 10-20, or all")
        if match[2]:
            low, high = sorted(map(int, match.groups()))
            chosen += [run_id for run_id in every if low <= run_id <= high]
        else:
            chosen.append(workspace.runs.row(int(word)).id)
    return RunFilter(ids=chosen, **conditions)
