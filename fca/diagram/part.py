"""The concepts that a diagram shows: a whole lattice, an iceberg, or one concept's neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fca.context.context import Context
from fca.diagram.options import View
from fca.diagram.order import Order
from fca.lattice.concept import Concept, concept_of, lower_neighbours, upper_neighbours
from fca.lattice.query import Query
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

if TYPE_CHECKING:
    from fca.lattice.lattice import Lattice

MAX_DRAWN = 12_000
MAX_NEIGHBOURS = 200
_MANY_OBJECTS = 2000

Names = dict[int, list[str]]


@dataclass(frozen=True, eq=False)
class Part:
    """`intents` is (nodes, attributes); the names are the reduced labels, by node.

    Where many objects are alike, `lattice` is built from one of each kind.
    """

    context: Context
    order: Order
    intents: np.ndarray
    supports: np.ndarray
    attribute_names: Names
    object_names: Names
    lattice: "Lattice | None" = None
    stability: np.ndarray | None = None
    # For a nested diagram: the outer and the inner part. Node n pairs their `divmod(n, inner)`.
    factors: "tuple[Part, Part] | None" = None
    # The node of each object, or -1.
    object_nodes: np.ndarray | None = None
    min_support: int = 0

    def __len__(self) -> int:
        return self.order.size

    @property
    def is_neighbourhood(self) -> bool:
        return self.lattice is None and self.factors is None

    @cached_property
    def realised(self) -> np.ndarray:
        """Which nodes are concepts. In a nested diagram, some have only a lower node's objects."""
        realised, order = self.supports >= self.min_support, self.order
        realised[order.upper[self.supports[order.upper] == self.supports[order.lower]]] = False
        return np.asarray(realised)

    @property
    def is_whole(self) -> bool:
        """Whether every object has its node."""
        return sum(map(len, self.object_names.values())) == len(self.context.objects)

    def has_the_nodes_of(self, other: "Part") -> bool:
        same_names = self.context.attributes == other.context.attributes
        return same_names and np.array_equal(self.intents, other.intents)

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
        if not (text := text.strip().casefold()):
            return []
        named = [*self.attribute_names.items(), *self.object_names.items()]
        found = [
            (name.casefold() != text, node)
            for node, names in named
            for name in names
            if text in name.casefold()
        ]
        if not found and not self.is_whole:
            return self._lowest_with(text)
        return list(dict.fromkeys(node for _, node in sorted(found)))

    def _lowest_with(self, text: str) -> list[int]:
        """The lowest nodes that hold an object of this name, which has no node of its own."""
        rows = (row for row, name in enumerate(self.context.objects) if name.casefold() == text)
        if (row := next(rows, None)) is None:
            return []
        holds = ~(self.intents & ~self.context.incidence[row]).any(axis=1)
        holds[self.order.upper[holds[self.order.lower]]] = False
        return np.flatnonzero(holds).tolist()

    def join_and_meet(self, nodes: Sequence[int]) -> tuple[Concept, Concept]:
        """The least concept above all these nodes, and the greatest below them."""
        closed = [self.context.attribute_mask(self.concept(node).intent) for node in nodes]
        join, meet = np.all(closed, axis=0), np.any(closed, axis=0)
        return concept_of(self.context, join), concept_of(self.context, meet)


def shown_context(context: Context, view: View) -> Context:
    shown = np.array([name not in view.hidden for name in context.attributes], bool)
    is_zoomed = bool(view.zoom or view.without)
    objects = Query(context, view.zoom, view.without).mask if is_zoomed else None
    return context if shown.all() and not is_zoomed else context.sub(objects, shown)


def part_of(context: Context, view: View, progress: Progress, with_stability: bool = False) -> Part:
    """Raises `LatticeTooLarge` past `MAX_DRAWN` concepts."""
    context = shown_context(context, view)
    if view.focus is not None:
        return _neighbourhood(context, [name for name in view.focus if name in context.attributes])
    support = min(view.min_support, len(context.objects))
    inner = np.array([name in view.inner for name in context.attributes], bool)
    if inner.all() or not inner.any():
        part = _lattice_part(context, support, progress, with_stability)
    else:
        sides = (context.sub(attributes=side) for side in (~inner, inner))
        part = _product(context, inner, *(_lattice_part(side, support, progress) for side in sides))
    if view.zoom or view.without:
        # Zooming leaves many attributes with no object, and their names would bury the bottom.
        used = set(context.attribute_names(np.asarray(context.column_bits.any(axis=1))))
        names = {node: [n for n in row if n in used] for node, row in part.attribute_names.items()}
        part = replace(part, attribute_names={node: row for node, row in names.items() if row})
    assert part.object_nodes is not None
    return replace(part, object_names=_by_node(context.objects, part.object_nodes))


def _lattice_part(
    context: Context, support: int, progress: Progress, with_stability: bool = False
) -> Part:
    from fca.context.reduction import row_groups
    from fca.lattice.lattice import build_lattice
    from fca.lattice.stability import stability

    distinct, groups = context, np.arange(context.shape[0])
    if context.shape[0] > _MANY_OBJECTS and not (support or with_stability):
        firsts, groups = row_groups(context.incidence)
        distinct = Context(map(str, firsts), context.attributes, context.incidence[firsts])
    lattice = build_lattice(distinct, support, MAX_DRAWN, progress)
    intents = lattice.intent_masks()
    return Part(
        context,
        Order(len(lattice), lattice.covers),
        intents,
        lattice.supports if distinct is context else _supports(context, intents),
        _by_node(context.attributes, lattice.attribute_concepts),
        {},
        lattice,
        stability(lattice, progress) if with_stability else None,
        object_nodes=lattice.object_concepts[groups],
        min_support=support,
    )


def _product(context: Context, is_inner: np.ndarray, outer: Part, inner: Part) -> Part:
    """The direct product of two lattices, in which that of the whole context is embedded."""
    size, step = len(outer) * len(inner), len(inner)
    if size > MAX_DRAWN:
        raise InputError(f"nested, this has {size:,} nodes; the limit is {MAX_DRAWN:,}")
    grid = np.zeros((len(outer), step, context.shape[1]), bool)
    grid[:, :, ~is_inner], grid[:, :, is_inner] = outer.intents[:, None], inner.intents
    intents = grid.reshape(size, -1)
    within = inner.order.edges + step * np.arange(len(outer))[:, None, None]
    between = step * outer.order.edges + np.arange(step)[:, None, None]
    names = {node * step: listed for node, listed in outer.attribute_names.items()}
    names |= {node: names.get(node, []) + listed for node, listed in inner.attribute_names.items()}
    ours, theirs = outer.object_nodes, inner.object_nodes
    assert ours is not None and theirs is not None
    return Part(
        context,
        Order(size, np.vstack([within.reshape(-1, 2), between.reshape(-1, 2)])),
        intents,
        _supports(context, intents),
        names,
        {},
        factors=(outer, inner),
        object_nodes=np.where((ours < 0) | (theirs < 0), -1, ours * step + theirs),
        min_support=outer.min_support,
    )


def _supports(context: Context, intents: np.ndarray) -> np.ndarray:
    from fca.context.derivation import derive
    from solver.runtime.bits import pack_rows

    blocks = np.array_split(pack_rows(intents), 1 + len(intents) // 256)
    extents = (derive(block, context.column_bits, context.shape[0]) for block in blocks)
    return np.concatenate([np.bitwise_count(bits).sum(axis=1, dtype=np.int32) for bits in extents])


def _by_node(names: Sequence[str], nodes: np.ndarray) -> Names:
    order = np.argsort(nodes.astype(np.int16), kind="stable")
    starts = np.flatnonzero(np.diff(nodes[order], prepend=-1))
    groups = np.split(np.array(names, object)[order], starts)[1:]
    return dict(zip(nodes[order[starts]].tolist(), (g.tolist() for g in groups), strict=True))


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
