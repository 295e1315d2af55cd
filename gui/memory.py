"""What the window remembers between sessions: recent files, and what fields held."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
from PySide6.QtCore import QObject, QSettings, Signal, SignalInstance
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QSpinBox

from solver.store.location import usual_path

MOST_RECENT = 10
Field = QLineEdit | QSpinBox | QAbstractButton
_OF_A_PROJECT = ("recent", "instances/", "solve/", "function/", "explore/")
_HANDED_ON = "projects/begun"


def preferences() -> QSettings:
    """This user's, whatever the project: colours, layout, and which code they have let run."""
    return _settings("window")


def project_settings(workspace: Path) -> QSettings:
    """This user's in one project: what its fields held, and its recent files."""
    name = hashlib.sha256(os.fsencode(os.path.realpath(workspace))).hexdigest()[:16]
    own, common = _settings(f"projects/{name}"), preferences()
    # Version 0.2 kept one set for all. It goes to the first project opened, and the default one.
    if not own.allKeys() and (workspace == usual_path() or not common.contains(_HANDED_ON)):
        for key in common.allKeys():
            if key.startswith(_OF_A_PROJECT):
                own.setValue(key, common.value(key))
    keep(common, _HANDED_ON, True)
    return own


def _settings(name: str) -> QSettings:
    file = platformdirs.user_config_path("hboa-studio") / f"{name}.ini"
    return QSettings(str(file), QSettings.Format.IniFormat)


def recall(settings: QSettings, key: str, default: Any) -> Any:
    """What `keep` stored, or the default if that is missing, damaged or of another type."""
    try:
        value = json.loads(str(settings.value(key)))
    except ValueError:
        return default
    return value if type(value) is type(default) else default


def keep(settings: QSettings, key: str, value: object) -> None:
    settings.setValue(key, json.dumps(value))


def remember_fields(settings: QSettings, group: str, fields: Mapping[str, Field]) -> None:
    """Fill in the fields as they were left, and keep every change."""
    for name, field in fields.items():
        set_field(field, recall(settings, f"{group}/{name}", field_value(field)))
        change_signal(field).connect(partial(keep, settings, f"{group}/{name}"))


def field_value(field: Field) -> Any:
    return field.metaObject().userProperty().read(field)


def set_field(field: Field, value: Any) -> None:
    field.metaObject().userProperty().write(field, value)


def change_signal(field: Field) -> SignalInstance:
    if isinstance(field, QLineEdit):
        return field.textChanged
    return field.valueChanged if isinstance(field, QSpinBox) else field.toggled


class RecentFile(NamedTuple):
    page: str
    path: Path


class RecentFiles(QObject):
    changed = Signal()
    # Emit a `RecentFile` to open it again.
    chosen = Signal(object)

    def __init__(self, settings: QSettings, parent: QObject) -> None:
        super().__init__(parent)
        self._settings = settings

    def items(self) -> list[RecentFile]:
        """The newest first."""
        pages = recall(self._settings, "recent", {})
        return [RecentFile(str(page), Path(path)) for path, page in pages.items()]

    def add(self, page: str, paths: Sequence[Path]) -> None:
        new = [RecentFile(page, path) for path in paths[:MOST_RECENT]]
        self._store([*new, *(item for item in self.items() if item.path not in paths)])

    def clear(self) -> None:
        self._store([])

    def _store(self, items: list[RecentFile]) -> None:
        keep(self._settings, "recent", {str(path): page for page, path in items[:MOST_RECENT]})
        self.changed.emit()
