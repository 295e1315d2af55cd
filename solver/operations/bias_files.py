"""Biases as files, to share between workspaces."""

import json
from pathlib import Path

from solver.experience.bias import Bias
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, plain_name, read_text, reading_json
from solver.runtime.saving import save_text, to_json
from solver.store.biases import BiasRow
from solver.store.names import is_one_line
from solver.store.workspace import Workspace

FORMAT = "hboa-studio bias"
VERSION = 3
# The year 3000, past which some systems cannot print a date.
_LAST_TIME = 32_500_000_000


def export_bias(workspace: Workspace, name: str, path: AnyPath) -> None:
    if plain_name(path) != Path(path):
        raise InputError("biases are saved uncompressed; use the ending .json", path)
    row = workspace.biases.row(name)
    content = {"history": row.history, "bias": workspace.biases.load(row).to_dict()}
    save_text(path, to_json({"format": FORMAT, "version": VERSION, **content}) + "\n")


def import_bias(workspace: Workspace, path: AnyPath, name: str | None = None) -> BiasRow:
    """Add an exported bias, under its own name unless another is given."""
    text = read_text(path)
    with reading_json(path, "is a damaged bias"):
        content = json.loads(text)
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError("is not an exported bias")
        if content["version"] > VERSION:
            raise InputError("was exported by a newer hboa-studio; upgrade to import it")
        bias = Bias.from_dict(content["bias"])
        history = [(float(when), str(what)) for when, what in content["history"]]
        if not all(0 <= when < _LAST_TIME for when, _ in history):
            raise ValueError("its history has an impossible date")
        if not is_one_line("".join([bias.name, *bias.families, *(what for _, what in history)])):
            raise ValueError("it holds text that cannot be shown")
    origin = f"Imported from {Path(path).name!r}"
    return workspace.biases.add(
        name or bias.name.strip() or Path(path).stem, bias, origin, earlier=history
    )
