"""Lattices for the `concepts` package, whose objects offer join, meet, generators and graphviz."""

from typing import Any

import numpy as np

from fca.context.context import numbered
from fca.lattice.lattice import Lattice
from solver.runtime.errors import InputError


def to_concepts(lattice: Lattice) -> Any:
    """A `concepts.Context` whose `lattice` is already filled in.

    That package needs all names to differ, so an attribute named like an object is numbered.

    >>> birds = Context.from_sets({"duck": ["bird", "swims"], "owl": ["bird"], "eel": ["swims"]})
    >>> labelled = to_concepts(build_lattice(birds)).lattice
    >>> (labelled["duck",] | labelled["eel",]).intent
    ('swims',)
    """
    import concepts

    context = lattice.context
    if 0 in context.shape:
        raise InputError("the concepts package needs at least one object and one attribute")
    if lattice.bottom is None:
        raise InputError("the concepts package needs the whole lattice, not an iceberg")
    records = [
        (_members(extent), _members(intent), lattice.upper(i).tolist(), lattice.lower(i).tolist())
        for i, (extent, intent) in enumerate(
            zip(lattice.extent_masks(), lattice.intent_masks(), strict=True)
        )
    ]
    data = {
        "objects": context.objects,
        "properties": numbered(context.objects + context.attributes)[len(context.objects) :],
        "context": [_members(row) for row in context.incidence],
        "lattice": records,
    }
    return concepts.Context.fromdict(data, raw=True)


def _members(mask: np.ndarray) -> list[int]:
    return np.flatnonzero(mask).tolist()
