"""Views, styles and arrangements as JSON."""

from dataclasses import asdict
from typing import Any

import numpy as np

from fca.context.context import is_name_list
from fca.diagram.arrangement import Arrangement
from fca.diagram.options import Style, View
from fca.diagram.part import MAX_DRAWN

_FARTHEST = 1e7


def view_to_dict(view: View) -> dict[str, Any]:
    return asdict(view) | {"hidden": sorted(view.hidden), "inner": sorted(view.inner)}


def view_from(entry: Any) -> View:
    entry = {"inner": [], "zoom": [], "without": []} | entry  # Version 1 has none of these.
    return View(
        typed(entry, "layout", str),
        typed(entry, "min_support", int),
        frozenset(_names(entry, "hidden")),
        None if entry["focus"] is None else _names(entry, "focus"),
        frozenset(_names(entry, "inner")),
        _names(entry, "zoom"),
        _names(entry, "without"),
    )


def style_from(entry: Any) -> Style:
    defaults = asdict(Style())
    return Style(**{key: typed(defaults | entry, key, type(defaults[key])) for key in defaults})


def arrangement_to_dict(arrangement: Arrangement) -> dict[str, Any]:
    labelled = np.argwhere(~np.isnan(arrangement.labels[:, :, 0])).tolist()
    return {
        "attributes": arrangement.attributes,
        "text_size": arrangement.text_size,
        "by_hand": arrangement.by_hand,
        "intents": [np.flatnonzero(intent).tolist() for intent in arrangement.intents],
        "positions": arrangement.positions.tolist(),
        "labels": [[node, side, *arrangement.labels[node, side]] for node, side in labelled],
    }


def arrangement_from(entry: Any) -> Arrangement:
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
    by_hand = typed(entry, "by_hand", bool)
    return Arrangement(attributes, intents, positions, labels, text_size, by_hand)


def typed(entry: Any, key: str, kind: type) -> Any:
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
