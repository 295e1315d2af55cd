"""A workspace as a project: its list of instances, making a new one, and saving a copy."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from solver.operations.sources import InstanceSource
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.progress import Progress
from solver.runtime.saving import check_output, saving
from solver.store.workspace import NOTES, PROJECT, Workspace

# By key, the JSON of each `InstanceSource`.
Sources = Mapping[str, Any]
_LIST = "instances"


def listed_sources(workspace: Workspace) -> Sources | None:
    """None if the window has never listed anything in it."""
    document = workspace.documents(PROJECT).get(_LIST)
    return document and document["sources"]


def change_list(workspace: Workspace, added: Sources, removed: Collection[str] = ()) -> None:
    """The other entries stay, so that two windows on one project lose none of each other's."""

    def change(document: dict[str, Any] | None) -> dict[str, Any]:
        earlier = document["sources"] if document else {}
        sources = {key: one for key, one in earlier.items() if key not in removed} | dict(added)
        held = [one["stored"] for one in sources.values() if "stored" in one]
        return {"sources": sources, "instance_ids": held}

    workspace.documents(PROJECT).edit(_LIST, change)


def merge_notes(workspace: Workspace, seen: str, typed: str) -> str:
    """Replace the notes that were `seen`. Returns what another added since, which goes below."""

    def change(stored: str | None) -> str:
        known = {*seen.splitlines(), *typed.splitlines()}
        new = (line for line in (stored or "").splitlines() if line not in known)
        return "\n".join([typed, *new])

    return str(workspace.documents(PROJECT).edit(NOTES, change))[len(typed) :]


def create_project(path: AnyPath) -> None:
    _check_place(path)
    with saving(path) as scratch, Workspace(scratch) as workspace:
        change_list(workspace, {})


def save_copy(
    workspace: Workspace, path: AnyPath, progress: Progress | None = None
) -> list[InputError]:
    """Write the workspace as one file for someone else to open, while work on it goes on.

    Listed instances are read into the copy. The trash and the code of functions stay behind, and
    runs in progress are marked as interrupted. It never replaces a workspace.

    Returns:
        What is wrong with each listed file that could not be read into it.

    Example:
        >>> with Workspace("experience.db") as workspace:
        ...     save_copy(workspace, "for a colleague.db")
        []
    """
    progress = progress or Progress()
    _check_place(path)
    if re.fullmatch(
        re.escape(os.path.realpath(workspace.path)) + r"-run-\d+", os.path.realpath(path)
    ):
        raise InputError("is a name that the workspace uses; choose another file", path)
    with saving(path) as scratch:
        workspace.database.back_up(scratch, progress)
        # No run holds a lock beside the copy, so opening it marks those in progress.
        with Workspace(scratch) as copy:
            faults = _take_in_files(copy, path, progress)
            progress.report("Leaving out the trash")
            copy.empty_trash()
            copy.database.seal()
        progress.check()
    return faults


def _check_place(path: AnyPath) -> None:
    check_output(path, force=True)
    for log in (Path(f"{path}-wal"), Path(f"{path}-journal")):
        # SQLite would apply it to the new file.
        if os.path.lexists(log):
            raise InputError(
                f"has the log {log.name} of another database; choose another name", path
            )


def _take_in_files(copy: Workspace, output: AnyPath, progress: Progress) -> list[InputError]:
    sources = {key: InstanceSource(**one) for key, one in (listed_sources(copy) or {}).items()}
    check_output(output, [file for one in sources.values() for file in one.files], force=True)
    on_disk = {key: one for key, one in sources.items() if one.files and not one.function}
    taken, faults = {}, []
    for done, (key, source) in enumerate(on_disk.items()):
        progress.check()
        progress.report("Reading instances into the copy", done, len(on_disk))
        try:
            problem = source.load(key, progress.silent(), copy).problem
        except InputError as error:
            faults.append(error)
            continue
        stored = copy.instances.add(problem)
        taken[key] = InstanceSource(stored=stored, name=problem.name).to_json()
    if taken:
        change_list(copy, taken)
    return faults
