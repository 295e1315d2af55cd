"""The concepts that a diagram shows: a whole lattice, an iceberg, or one concept's neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fca.context.context import Context
from fca.diagram.options import View
from fca.diagram.order import Order
from fca.lattice.concept import Concept, concept_of, lower_neighbours, upper_neighbours
from solver.runtime.progress import Progress

if TYPE_CHECKING:
    from fca.lattice.lattice import Lattice

MAX_DRAWN = 12_000
MAX_NEIGHBOURS = 200

Names = dict[int, list[str]]


@dataclass(frozen=True, eq=False)
class Part:
    """`intents` is (nodes, attributes); the names are the reduced labels, by node."""

    context: Context
    order: Order
    intents: np.ndarray
    supports: np.ndarray
    attribute_names: Names
    object_names: Names
    lattice: "Lattice | None" = None
    stability: np.ndarray | None = None

    def __len__(self) -> int:
        return self.order.size

    @property
    def is_whole(self) -> bool:
        """Whether every object has its node."""
        return sum(map(len, self.object_names.values())) == len(self.context.objects)

    def concept(self, node: int) -> Concept:
        return concept_of(self.context, self.intents[node])

    def find(self, attributes: Sequence[str]) -> int | None:
        """The node of the concept that these attributes generate, if it is shown."""
        if not set(attributes) <= set(self.context.attributes):
            return None
        intent = self.context.intent_mask(self.context.extent_mask(attributes))
        found = np.flatnonzero((self.intents == intent).all(axis=1))
        return int(found[0]) if len(found) else None

    def search(self, text: str) -> list[int]:
        """The nodes with a name that holds the text, those that match it exactly first."""
        text = text.strip().casefold()
        named = [*self.attribute_names.items(), *self.object_names.items()]
        found = [
            (name.casefold() != text, node)
            for node, names in named
            for name in names
            if text and text in name.casefold()
        ]
        return list(dict.fromkeys(node for _, node in sorted(found)))


def shown_context(context: Context, view: View) -> Context:
    shown = [name for name in context.attributes if name not in view.hidden]
    return context if len(shown) == len(context.attributes) else context.sub(attributes=shown)


def part_of(context: Context, view: View, progress: Progress, with_stability: bool = False) -> Part:
    """Raises `LatticeTooLarge` past `MAX_DRAWN` concepts."""
    from fca.lattice.lattice import build_lattice
    from fca.lattice.stability import stability

    context = shown_context(context, view)
    if view.focus is not None:
        return _neighbourhood(context, [name for name in view.focus if name in context.attributes])
    support = min(view.min_support, len(context.objects))
    lattice = build_lattice(context, support, MAX_DRAWN, progress)
    return Part(
        context,
        Order(len(lattice), lattice.covers),
        lattice.intent_masks(),
        lattice.supports,
        _by_node(context.attributes, lattice.attribute_concepts),
        _by_node(context.objects, lattice.object_concepts),
        lattice,
        stability(lattice, progress) if with_stability else None,
    )


def _by_node(names: Sequence[str], nodes: np.ndarray) -> Names:
    grouped: Names = {}
    for name, node in zip(names, nodes.tolist(), strict=True):
        if node >= 0:
            grouped.setdefault(node, []).append(name)
    return grouped


def _neighbourhood(context: Context, attributes: list[str]) -> Part:
    """Neighbours are labelled with the attributes that a step to them drops or adds."""
    centre = concept_of(context, attributes)
    above, below = (
        sorted(found(context, centre), key=lambda concept: -concept.support)[:MAX_NEIGHBOURS]
        for found in (upper_neighbours, lower_neighbours)
    )
    concepts, middle = [*above, centre, *below], len(above)
    edges = [sorted((node, middle)) for node in range(len(concepts)) if node != middle]
    intents = np.array([context.attribute_mask(concept.intent) for concept in concepts])
    names = {
        node: [
            f"{'−' if node < middle else '+'} {name}"
            for name in context.attribute_names(intent ^ intents[middle])
        ]
        for node, intent in enumerate(intents)
    }
    names[middle] = list(centre.intent)
    return Part(
        context,
        Order(len(concepts), np.array(edges, np.int64).reshape(-1, 2)),
        intents,
        np.array([concept.support for concept in concepts]),
        {node: listed for node, listed in names.items() if listed},
        {},
    )
