"""Scales saved under a name, for use in any table."""

import json
from pathlib import Path

import platformdirs

from fca.context.scaling import Scale
from solver.runtime.errors import InputError
from solver.runtime.files import read_text, reading_json
from solver.runtime.saving import DocumentFile, make_folder


def saved_scales() -> dict[str, Scale]:
    if not (path := _path()).exists():
        return {}
    with reading_json(path, "is a damaged list of scales"):
        entries = json.loads(read_text(path))
        return {name: Scale(kind, tuple(steps)) for name, (kind, *steps) in entries.items()}


def saved_scale(name: str) -> Scale:
    if name not in (scales := saved_scales()):
        raise InputError(f'no scale is saved as "{name}"; there are: {", ".join(scales) or "none"}')
    return scales[name]


def save_scale(name: str, scale: Scale) -> None:
    make_folder(_path().parent)
    file, scales = DocumentFile(_path()), saved_scales() | {name: scale}
    file.save(json.dumps({key: [each.kind, *each.values] for key, each in scales.items()}) + "\n")


def _path() -> Path:
    return platformdirs.user_data_path("hboa-studio") / "scales.json"
