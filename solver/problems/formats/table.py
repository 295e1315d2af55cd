"""The table of instance formats, which commands and dialogs read, and how one is chosen."""

import re

from solver.problems.formats import clauses, edge_list, edges, lp, mps, native, nk, ocean, opb
from solver.problems.formats.entry import AmbiguousFormat, FormatFit, InstanceFormat
from solver.problems.formats.source import InstanceFile
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, plain_name

# Of two formats that are certain of a file, the earlier one reads it.
FORMATS = {
    format.name: format
    for format in (
        ocean.DIMOD,
        native.JSON,
        opb.OPB,
        lp.LP,
        mps.MPS,
        clauses.CNF,
        clauses.WCNF,
        edges.VERTEX_COVER,
        edges.MAX_CUT,
        edges.ISING,
        edges.QUBO,
        edges.MATRIX,
        ocean.COO,
        ocean.COO_SPIN,
        nk.NK,
        nk.NK_WRAP,
        nk.NK_CUT,
    )
}
# These say how a file is laid out, but not which problem it holds.
_LAYOUT_SUFFIXES = (".npy", ".mtx", *edge_list.SUFFIXES)
_OWN_SUFFIXES = (suffix for each in FORMATS.values() for suffix in each.suffixes)
SUFFIXES = tuple(dict.fromkeys([*_OWN_SUFFIXES, *_LAYOUT_SUFFIXES]))


def title_of(path: AnyPath) -> str:
    """A file's name without its extension; the `.0` of `g05_60.0` is not one."""
    name = plain_name(path)
    return name.stem if name.suffix.lower() in (*SUFFIXES, ".txt", ".csv", ".xlsx") else name.name


def formats_named(path: AnyPath) -> list[InstanceFormat]:
    """The formats that a file's name suggests: by its suffix, else by a library's naming."""
    suffix, title = plain_name(path).suffix.lower(), title_of(path).lower()
    return [each for each in FORMATS.values() if suffix in each.suffixes] or [
        each for each in FORMATS.values() if each.titles and re.fullmatch(each.titles, title)
    ]


def has_instance_name(path: AnyPath) -> bool:
    return plain_name(path).suffix.lower() in SUFFIXES or bool(formats_named(path))


def choose_format(file: InstanceFile) -> InstanceFormat:
    """The content decides where it can, and the name where the content leaves a choice."""
    fits = {}
    for format in FORMATS.values():
        if (fit := format.fit(file)) == FormatFit.CERTAIN:
            return format
        if fit:
            fits[format] = fit
    named = formats_named(file.path)
    usual = [] if named else [format for format in fits if fits[format] == FormatFit.USUAL]
    # A file that fits nothing goes to the reader that its name suggests, which says what is wrong.
    candidates = [each for each in named if each in fits] or usual or list(fits) or named[:1]
    if not candidates:
        raise InputError(f"is in an unknown format; the known ones are {', '.join(FORMATS)}")
    if len(candidates) > 1:
        raise AmbiguousFormat.among(*candidates)
    return candidates[0]
