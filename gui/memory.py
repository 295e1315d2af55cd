"""What the window remembers between sessions: recent files, and what fields held."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QSettings, Signal, SignalInstance
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QSpinBox

MOST_RECENT = 10
Field = QLineEdit | QSpinBox | QAbstractButton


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
