"""The models of earlier functions, put in the terms of a new one's variables."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from solver.gaussian.encoding import Encoding
from solver.gaussian.model import PastModel
from solver.gaussian.process import Process, Shape, usual_shape
from solver.problems.space import Space
from solver.runtime.errors import InputError


class Landscape(NamedTuple):
    """What a search knew of its function when it ended."""

    space: Space
    # Some of its calls, the best first, and their fitness in standard deviations.
    points: np.ndarray
    values: np.ndarray
    log_relevance: np.ndarray
    log_noise: float


def places_in(old: Space, new: Space) -> np.ndarray:
    """For each new variable, its place among the old ones, or -1."""
    if not (old.names.given and new.names.given):
        return np.arange(len(new)) if len(old) == len(new) else np.full(len(new), -1)
    places = [old.names.positions.get(name, -1) for name in new.names]
    return np.array(
        [
            -1 if (old[p].type == "choice") != (new[at].type == "choice") else p
            for at, p in enumerate(places)
        ]
    )


def carried_over(
    landscapes: Sequence[Landscape], space: Space
) -> tuple[list[PastModel], np.ndarray | None]:
    """Each landscape's predictions, and how much each variable mattered in them."""
    related = [
        one for one in landscapes if 2 * (places_in(one.space, space) >= 0).sum() >= len(space)
    ]
    if not related:
        return [], None
    usual, relevance = usual_shape(len(space), False).log_relevance, []
    for one in related:
        places = places_in(one.space, space)
        relevance.append(np.where(places >= 0, one.log_relevance[places], usual))
    # Scales fitted to few calls are partly luck, so they count only as much as the usual ones.
    return [_model(one, space) for one in related], (np.mean(relevance, axis=0) + usual) / 2


def _model(landscape: Landscape, space: Space) -> PastModel:
    old, encoding = landscape.space, Encoding(landscape.space)
    shape = Shape(landscape.log_relevance, landscape.log_noise)
    process = Process(encoding.columns(landscape.points), encoding.owners, shape)
    process.observe(landscape.values, np.ones((len(landscape.values), 1)))
    places = places_in(old, space)
    shared = np.flatnonzero(places >= 0)
    # A choice's numbers then, by its numbers now; -1 for a value that is new.
    renumbered = {}
    for at in np.flatnonzero((places >= 0) & space.of_type("choice")).tolist():
        renumbered[at] = np.full(len(space[at].choices), -1.0)
        for number, value in enumerate(space[at].choices):
            with suppress(InputError):
                renumbered[at][number] = old[places[at]].number(value)

    def predict(points: np.ndarray) -> np.ndarray:
        then = np.tile(landscape.points[0], (len(points), 1))
        then[:, places[shared]] = points[:, shared]
        then = then.clip(old.lower, old.upper)
        for at, numbers in renumbered.items():
            then[:, places[at]] = numbers[points[:, at].astype(int)]
        return process.mean(encoding.columns(then))

    return predict
