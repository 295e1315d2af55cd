import numpy as np
from hypothesis import strategies

from fca.context.context import Context


def random_context(seed, objects, attributes, density=0.45):
    cells = np.random.default_rng(seed).random((objects, attributes)) < density
    names = [f"object {n}" for n in range(objects)], [f"has {n}" for n in range(attributes)]
    return Context(*names, cells)


contexts = strategies.builds(
    random_context,
    strategies.integers(0, 10**6),
    strategies.integers(0, 7),
    strategies.integers(0, 6),
)


def overlaps(diagram):
    """The pairs of a label and another label or a node that share some area."""
    labels = diagram.label_boxes
    boxes = np.vstack([labels, np.hstack([diagram.positions - 6, diagram.positions + 6])])
    meet = (labels[:, None, :2] < boxes[:, 2:]) & (labels[:, None, 2:] > boxes[:, :2])
    return int(meet.all(axis=2).sum()) - len(labels)


def nearest_foreign_edge(diagram):
    positions, nearest = diagram.positions, np.inf
    for upper, lower in diagram.part.order.edges:
        start, span = positions[upper], positions[lower] - positions[upper]
        others = np.delete(positions, [upper, lower], axis=0) - start
        along = np.clip(others @ span / (span @ span), 0, 1)
        nearest = min(nearest, np.hypot(*(others - np.outer(along, span)).T).min(initial=np.inf))
    return nearest


def keeps_the_order(diagram):
    """Every concept stands below each one whose intent is a proper part of its own."""
    intents, heights = diagram.part.intents, diagram.positions[:, 1]
    within = ~(intents[:, None] & ~intents).any(axis=2) & ~np.eye(len(intents), dtype=bool)
    return bool((heights[:, None] + 11.9 < heights)[within].all())


def places(diagram):
    part = diagram.part
    return {
        frozenset(part.context.attribute_names(intent)): tuple(position)
        for intent, position in zip(part.intents, diagram.positions.tolist(), strict=True)
    }
