"""A context with its diagram's settings and arrangements, and the file that keeps them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from fca.context.context import Context, is_name_list
from fca.diagram.arrangement import Arrangement
from fca.diagram.diagram import Diagram, draw
from fca.diagram.options import Style, View
from fca.diagram.part import MAX_DRAWN
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, plain_name, read_text
from solver.runtime.progress import Progress
from solver.runtime.saving import save_text

SUFFIX = ".lattice"
FORMAT = "hboa-studio lattice"
VERSION = 1
_FARTHEST = 1e7


@dataclass(frozen=True, eq=False)
class Document:
    """It has an arrangement for the present view, and for each view that was tidied by hand."""

    context: Context
    view: View = field(default_factory=View)
    style: Style = field(default_factory=Style)
    arrangements: Mapping[View, Arrangement] = field(default_factory=dict)

    def draw(self, progress: Progress | None = None) -> Diagram:
        return draw(self.context, self.view, self.style, self.arrangements.get(self.view), progress)

    def arranged(self, arrangement: Arrangement | None) -> "Document":
        """With this arrangement for the present view; None asks for a new layout."""
        kept = {
            view: earlier
            for view, earlier in self.arrangements.items()
            if earlier.by_hand and view != self.view
        }
        return replace(self, arrangements=kept | ({self.view: arrangement} if arrangement else {}))

    def save(self, path: AnyPath) -> None:
        content = {
            "format": FORMAT,
            "version": VERSION,
            "context": self.context.to_dict(),
            "view": _view_to_dict(self.view),
            "style": asdict(self.style),
            "arrangements": [
                {"view": _view_to_dict(view), **_arrangement_to_dict(arrangement)}
                for view, arrangement in self.arrangements.items()
            ],
        }
        save_text(path, json.dumps(content) + "\n")

    @classmethod
    def load(cls, path: AnyPath) -> "Document":
        text = read_text(path)
        try:
            return _document_from(json.loads(text))
        except json.JSONDecodeError as error:
            raise InputError(f"is not a saved lattice: {error.msg}", path, error.lineno) from error
        except InputError as error:
            raise InputError(error.cause, path) from error
        except KeyError as error:
            raise InputError(f"is damaged: it lacks the entry {error}", path) from error
        except (TypeError, ValueError, IndexError, OverflowError, RecursionError) as error:
            raise InputError(f"is damaged: {error}", path) from error


def is_document(path: AnyPath) -> bool:
    return plain_name(path).suffix.lower() == SUFFIX


def _document_from(content: Any) -> Document:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("is not a lattice saved by hBOA Studio")
    if _typed(content, "version", int) > VERSION:
        raise InputError("was saved by a newer hBOA Studio; upgrade to open it")
    style = {
        key: _typed(content["style"], key, type(default))
        for key, default in asdict(Style()).items()
    }
    return Document(
        Context.from_dict(content["context"]),
        _view_from(content["view"]),
        Style(**style),
        {_view_from(entry["view"]): _arrangement_from(entry) for entry in content["arrangements"]},
    )


def _view_to_dict(view: View) -> dict[str, Any]:
    return asdict(view) | {"hidden": sorted(view.hidden)}


def _view_from(entry: Any) -> View:
    return View(
        _typed(entry, "layout", str),
        _typed(entry, "min_support", int),
        frozenset(_names(entry, "hidden")),
        None if entry["focus"] is None else _names(entry, "focus"),
    )


def _arrangement_to_dict(arrangement: Arrangement) -> dict[str, Any]:
    labelled = np.argwhere(~np.isnan(arrangement.labels[:, :, 0])).tolist()
    return {
        "attributes": arrangement.attributes,
        "text_size": arrangement.text_size,
        "by_hand": arrangement.by_hand,
        "intents": [np.flatnonzero(intent).tolist() for intent in arrangement.intents],
        "positions": arrangement.positions.tolist(),
        "labels": [[node, side, *arrangement.labels[node, side]] for node, side in labelled],
    }


def _arrangement_from(entry: Any) -> Arrangement:
    attributes, positions = _names(entry, "attributes"), _lengths(entry["positions"], 2)
    if not 0 < len(positions) <= MAX_DRAWN or len(entry["intents"]) != len(positions):
        raise ValueError("an arrangement needs one position for each intent")
    intents = np.zeros((len(positions), len(attributes)), bool)
    for row, columns in zip(intents, entry["intents"], strict=True):
        row[np.array(columns, int)] = True
    labels, listed = np.full((len(positions), 2, 4), np.nan), _lengths(entry["labels"], 6)
    labels[listed[:, 0].astype(int), listed[:, 1].astype(int)] = listed[:, 2:]
    if not 1 <= (text_size := float(entry["text_size"])) < _FARTHEST:
        raise ValueError("the text size is out of range")
    by_hand = _typed(entry, "by_hand", bool)
    return Arrangement(attributes, intents, positions, labels, text_size, by_hand)


def _typed(entry: Any, key: str, kind: type) -> Any:
    if type(entry[key]) is not kind:
        raise ValueError(f'"{key}" must be of type {kind.__name__}')
    return entry[key]


def _names(entry: Any, key: str) -> tuple[str, ...]:
    if not is_name_list(entry[key]):
        raise ValueError(f'"{key}" must be a list of names')
    return tuple(entry[key])


def _lengths(rows: Any, columns: int) -> np.ndarray:
    lengths = np.array(rows, float).reshape(len(rows), columns)
    if not (np.abs(lengths) < _FARTHEST).all():
        raise ValueError("a position is not a number, or lies too far out")
    return lengths
