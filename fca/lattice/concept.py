"""Single concepts and their neighbours, for walking through a lattice too large to build."""

from dataclasses import dataclass

import numpy as np

from fca.context.context import Context, Selection


@dataclass(frozen=True)
class Concept:
    extent: tuple[str, ...]
    intent: tuple[str, ...]

    @property
    def support(self) -> int:
        return len(self.extent)


def concept_of(context: Context, attributes: Selection = ()) -> Concept:
    """The largest concept with these attributes; by default the top."""
    objects = context.extent_mask(attributes)
    return Concept(context.object_names(objects), context.intent(objects))


def lower_neighbours(context: Context, concept: Concept) -> list[Concept]:
    """The concepts directly below, largest first."""
    steps = _next_attributes(context.incidence, context.object_mask(concept.extent))
    intent = np.flatnonzero(context.attribute_mask(concept.intent)).tolist()
    found = [concept_of(context, [*intent, attribute]) for attribute in steps]
    return sorted(found, key=lambda lower: -lower.support)


def upper_neighbours(context: Context, concept: Concept) -> list[Concept]:
    """The concepts directly above, largest first."""
    intent = context.attribute_mask(concept.intent)
    steps = _next_attributes(context.incidence.T, intent)
    found = [concept_of(context, intent & context.incidence[step]) for step in steps]
    return sorted(found, key=lambda upper: -upper.support)


def _next_attributes(incidence: np.ndarray, extent: np.ndarray) -> list[int]:
    """One attribute for each maximal proper part of the extent that an attribute cuts out."""
    columns = incidence[extent].T
    counts = columns.sum(axis=1)
    packed = np.packbits(columns, axis=1)
    order = np.argsort(-counts, kind="stable")
    remaining = order[counts[order] < columns.shape[1]]
    maximal = []
    while len(remaining):
        maximal.append(int(remaining[0]))
        remaining = remaining[(packed[remaining] & ~packed[remaining[0]]).any(axis=1)]
    return maximal
