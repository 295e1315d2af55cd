"""Which file is the workspace, and whether a file is one. The window asks before it loads more."""

import os
from pathlib import Path

import platformdirs

from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, system_reason
from solver.store.schema import APPLICATION_ID

# Where SQLite's header keeps the application's id.
_ID_BYTES = slice(68, 72)


def usual_path() -> Path:
    return platformdirs.user_data_path("hboa-studio") / "workspace.db"


def named_path(path: AnyPath | None = None) -> Path | None:
    """The workspace that the caller or HBOA_STUDIO_DB names, if either does."""
    chosen = path or os.environ.get("HBOA_STUDIO_DB")
    return Path(chosen).expanduser().absolute() if chosen else None


def default_path() -> Path:
    return named_path() or usual_path()


def is_read_only(path: Path) -> bool:
    """Writing needs the folder too, for the log."""
    places = (path, path.resolve().parent) if os.path.exists(path) else ()  # noqa: PTH110
    return not all(os.access(place, os.W_OK) for place in places)


def check_workspace(path: Path) -> None:
    """Refuse a file that is missing or is no workspace, which `Workspace` might make into one."""
    try:
        path.stat()
        header = b""
        # Reading a pipe or a device would never end.
        if path.is_file():
            with path.open("rb") as stream:
                header = stream.read(_ID_BYTES.stop)
    except OSError as error:
        raise InputError(f"cannot be opened: {system_reason(error)}", path) from error
    if not header.startswith(b"SQLite") or int.from_bytes(header[_ID_BYTES]) != APPLICATION_ID:
        raise InputError("is not an hBOA Studio project", path)


def is_workspace(path: Path) -> bool:
    try:
        check_workspace(path)
    except InputError:
        return False
    return True
