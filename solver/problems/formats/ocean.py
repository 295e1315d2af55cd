"""Binary quadratic models as dimod writes them: COO, and `to_serializable` as JSON."""

import json
import re
from collections.abc import Hashable
from typing import Any

import numpy as np

from solver.problems.building import binary_quadratic
from solver.problems.formats import edge_list
from solver.problems.formats.entry import FormatFit, InstanceFormat
from solver.problems.formats.source import InstanceFile, check_decoded
from solver.problems.limits import checked_size
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.runtime.files import reading_json

_VARTYPE = re.compile(r"^[ \t]*#.*vartype[ \t]*[:=][ \t]*(?:\w+\.)*(\w+)", re.I | re.MULTILINE)


def _vartype(file: InstanceFile) -> str | None:
    stated = _VARTYPE.search(file.start)
    return stated[1].lower() if stated else None


def _coo_fit(file: InstanceFile) -> FormatFit:
    return FormatFit.CERTAIN if _vartype(file) else FormatFit(file.suffix == ".coo")


def _read_coo(file: InstanceFile, vartype: str) -> Problem:
    if (vartype := _vartype(file) or vartype) not in ("binary", "spin"):
        raise InputError(f"has the vartype {vartype.upper()}; only BINARY and SPIN are supported")
    graph = edge_list.read(file, may_be_counted=False)
    return binary_quadratic(graph.names, graph.edges, graph.weights, spins=vartype == "spin")


def _is_serialised(file: InstanceFile) -> bool:
    signs = ('"BinaryQuadraticModel"', '"linear_biases"', '"bqm_schema"')
    return file.start.startswith("{") and any(sign in file.start[:2000] for sign in signs)


def _read_serialised(file: InstanceFile) -> Problem:
    text = file.whole()
    check_decoded(text)
    with reading_json(file.path, "is not a model as dimod's to_serializable writes it"):
        model = json.loads(text, parse_float=_checking(file))
        del text
        names = list(map(_label, model["variable_labels"]))
        size = checked_size(len(names))
        linear = np.array(model["linear_biases"], np.float64).reshape(size)
        pairs = np.array([model["quadratic_head"], model["quadratic_tail"]], np.int32).T
        biases = np.array(model["quadratic_biases"], np.float64).reshape(len(pairs))
        if not 0 <= pairs.min(initial=0) <= pairs.max(initial=0) < size:
            raise InputError(f"names a variable outside 0 to {size - 1:,}")
        spins = {"BINARY": False, "SPIN": True}[model["variable_type"]]
        edges = np.concatenate([np.arange(size, dtype=np.int32)[:, None].repeat(2, 1), pairs])
        weights, offset = np.append(linear, biases), float(model.get("offset", 0))
        return binary_quadratic(names, edges, weights, offset, spins)


def _checking(file: InstanceFile) -> Any:
    """A hook in Python lets other threads run during a long parse, and so lets it be stopped."""
    return None if file.is_small else lambda word: float(word)


def _label(label: Any) -> Hashable:
    return tuple(map(_label, label)) if isinstance(label, list) else label


DIMOD = InstanceFormat(
    name="dimod",
    description="dimod's binary quadratic model as JSON: minimise its energy",
    fit=lambda file: FormatFit.CERTAIN if _is_serialised(file) else FormatFit.NO,
    read=_read_serialised,
    options=("maximize",),
)
COO = InstanceFormat(
    name="coo",
    description="dimod's COO over bits: minimise Σ q·x_i·x_j",
    suffixes=(".coo",),
    fit=_coo_fit,
    read=lambda file: _read_coo(file, "binary"),
    options=("maximize",),
)
COO_SPIN = InstanceFormat(
    name="coo-spin",
    description="dimod's COO over spins: minimise Σ h·s_i + Σ J·s_i·s_j",
    suffixes=(".coo",),
    fit=_coo_fit,
    read=lambda file: _read_coo(file, "spin"),
    options=("maximize",),
)
