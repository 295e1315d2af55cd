"""ConExp's object-attribute list (.oal): one object a line, as in "oak:tall;old"."""

import re

import numpy as np

from fca.context.context import Context
from fca.context.reading import distinct_names
from fca.context.sparse import SparseContext, from_pairs
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

_LINE = re.compile(r"[^:;,\t]+:[^:\t]*")
_LINES_SNIFFED = 200


def looks_like_oal(text: str) -> bool:
    lines = [line for line in text.splitlines()[:_LINES_SNIFFED] if _has_content(line)]
    return bool(lines) and all(map(_LINE.fullmatch, lines))


def parse_oal(text: str, progress: Progress) -> SparseContext:
    """A line with no name before its colon only declares attributes."""
    # People who type such a list by hand often use commas.
    separator = ";" if ";" in text else ","
    objects: dict[str, int] = {}
    rows, items = [], []
    for number, line in enumerate(text.split("\n"), 1):
        progress.check()
        if _has_content(line):
            name, colon, listed = map(str.strip, line.partition(":"))
            if not colon:
                raise InputError('write each line as "object:attribute;attribute"', place=number)
            names = [item for item in map(str.strip, listed.split(separator)) if item]
            row = objects.setdefault(name, len(objects)) if name else -1
            rows += [row] * len(names)
            items += names
    attributes, columns = distinct_names(items)
    pairs = np.array([rows, [columns[item] for item in items]], np.int64).T
    return from_pairs(list(objects), attributes, pairs[pairs[:, 0] >= 0])


def format_oal(context: Context) -> str:
    for names, marks in ((context.objects, ":\r\n"), (context.attributes, ";\r\n")):
        for name in names:
            if not name or name.startswith("#") or any(mark in name for mark in marks):
                raise InputError(f'an object-attribute list cannot hold the name "{name}"')
    if len(distinct_names(context.attributes)[0]) < context.shape[1]:
        raise InputError("an object-attribute list cannot tell names apart by their case")
    rows = zip(context.objects, map(context.attribute_names, context.incidence), strict=True)
    lines = [f"{name}:{';'.join(names)}" for name, names in rows]
    unused = context.attribute_names(context.incidence.sum(axis=0) == 0)
    if unused or not any(";" in line for line in lines):
        lines.append(f":{';'.join(unused)};")
    return "\n".join([*lines, ""])


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")
